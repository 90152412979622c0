"""Stems in many languages, KQL's properties, and explain."""
import pytest

from harness import Archive, write
from samples import mail

TEXTS = {
    "en": "The committee applied the rules to the contracts that were signed by Mr Smyth in 1994.",
    "fr": "Les règles sont appliquées par la commission depuis que les contrats ont été signés, "
          "et nous avons négocié avec les sociétés qui ne sont pas encore dans le groupe.",
    "es": "La aplicación de las normas fue aprobada por el consejo, que también negoció los "
          "contratos con las empresas de la región durante el último año.",
    "pt": "As negociações com as empresas não foram concluídas, e o conselho não pagará os "
          "valores que estão previstos nos contratos até ao fim do próximo ano.",
    "it": "Il consiglio verserà le somme previste dai contratti, che sono stati firmati dalle "
          "società del gruppo prima della fine dello scorso anno.",
    "de": "Die Verträge wurden von den Häusern unterschrieben, nachdem der Vorstand über die "
          "Zahlungen und die neuen Preise entschieden hatte.",
    "sv": "Företagen har skrivit under avtalen, och styrelsen kommer att betala för alla "
          "tjänsterna som vi har beställt under det senaste året.",
    "ru": "Красивый дом был продан компанией после того, как договоры были подписаны.",
    "mixed": "Please read the attached note, which the lawyers in our other offices have sent to "
             "us this morning: appliquées, ולחוזים, وبالكتاب, красивой.",
}


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firm")
    for name, text in TEXTS.items():
        write(folder / "share" / f"{name}.txt", text)
    write(folder / "share/one.eml", bytes(mail("Lunch?", Subject="Q3 – “final” plan",
                                               Cc="Kim <kim@example.org>")))
    write(folder / "share/two.eml", bytes(mail("Dinner", Subject="Re: Q3 – “final” plan")))
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    return archive


def stems(archive, *args):
    return " ".join(name.split(".")[0] for name in archive.names(*args))


@pytest.mark.parametrize("query, names", [
    ("applying~", "en"), ("appliquer~", "fr"), ("négociées~", "es fr pt"), ("aplicaciones~", "es"),
    ("negociação~ AND language:pt", "pt"), ("pagar~ W/2 valor~", "pt"), ("versare~ le", "it"),
    ("Vertrag~ PRE/4 Haus~", "de"), ("tjänst~", "sv"), ("красивая~", "mixed ru"),
    ("חוזה~", "mixed"), ("החוזה~", "mixed"), ("الكتاب~", "mixed"), ("appliquées~", "fr mixed"),
    ("Please PRE/30 appliquer~", ""),
])
def test_forms_meet_in_the_language_of_the_item_or_the_script(firm, query, names):
    assert stems(firm, query) == names


@pytest.mark.parametrize("query, word", [
    ("appliquer~", "appliquées"), ("#smith", "Smyth"), ("1990~~1999", "1994"),
    ("comm%itee", "committee"), ('"##zahl.+n"', "Zahlungen"),
])
def test_the_word_that_was_found_is_highlighted(firm, query, word):
    assert f"m{word}\x1b[" in firm.printed("search", query, "--color", "always")


def test_an_option_stems_every_word(firm):
    assert stems(firm, "apply rule", "--syntax", "kql") == ""
    assert stems(firm, "apply rule", "--syntax", "kql", "--stem") == "en"


@pytest.mark.parametrize("query, names", [
    ("participants:kim@example.org", "one"), ("participants:sender@example.com", "one two"),
    ("recipients:sender@example.com", ""), ("kind:email -lunch", "two"),
    ("filename:de filename:sv filetype=txt", "de sv"), ("filetype<>txt", "one two"),
    ('subject="q3 - ""final"" plan"', "one"), ('subject="r*plan"', "two"), ("subject=plan", ""),
    ("sent=2019-03-16 AND dinner", "two"), ("lastmodifiedtime>2020 smyth", "en"), ("cc:*", "one"),
])
def test_purviews_properties_are_understood(firm, query, names):
    assert stems(firm, query, "--syntax", "kql") == names


def test_explain_counts_each_part_and_each_word(firm):
    query = "contra* AND NOT (smyth OR name:fr*)"
    told = firm.summary("explain", query)

    assert told["reading"] == query and told["hits"] == 3
    assert [(part["depth"], part["part"], part["hits"]) for part in told["parts"]] == [
        (0, "AND", 3), (1, "contra*", 5), (1, "NOT", 9), (2, "OR", 2), (3, "smyth", 1),
        (3, "name:fr*", 1)]
    assert {each["term"]: [(word["word"], word["items"]) for word in each["words"]]
            for each in told["expansions"]} == {
        "contra*": [("contracts", 1), ("contratos", 2), ("contrats", 1), ("contratti", 1)],
        "fr*": [("fr", 1)]}
    assert " 2  contratos\n" in firm.printed("explain", query)


def test_nothing_outside_the_scope_is_shown(firm):
    done = firm.run("explain", "contra* OR contratoz", "--within", "name:en")

    assert b"contracts" in done.stdout and b"contratos" not in done.stdout + done.stderr


@pytest.mark.parametrize("query, warning", [
    ("comittee OR rules", "did you mean 'committee' (in 1)?"), ("yrules", "did you mean 'rules'"),
    ("comimtee", "did you mean 'committee'"),
    ("subject:smyth", "'smyth' is in the subject of no item"), ("zz*", "stands for no word"),
    ("$1994", "without $"), ("committee contracts", "never the phrase"),
])
def test_explain_warns_of_likely_mistakes(firm, query, warning):
    assert warning in firm.warned("explain", query)


def test_explain_never_cuts_a_broad_expansion(archive, share):
    write(share / "list.txt", " ".join(f"part{n}" for n in range(3000)))
    archive.ingest(share)

    told = archive.summary("explain", "part*")

    assert len(told["expansions"][0]["words"]) == 3000 and "very broad" in told["warnings"][0]


def test_a_search_without_hits_suggests_a_spelling(firm):
    assert "did you mean 'signed'" in firm.warned("search", "sigend")
    assert "did you mean" not in firm.warned("search", "sigend OR signed")
