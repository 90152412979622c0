"""What `show`, `text` and `exceptions` say of items, and the fields that find them."""
import hashlib

import pytest

from harness import Item, write
from samples import mail, noise, pdf

UNKNOWN = b"\0\1\2" + noise(500)
PROSE = {
    "en": "The parties agree that the goods shall be delivered before the end of the month. ",
    "de": "Die Parteien vereinbaren, dass die Waren vor dem Ende des Monats geliefert werden. ",
    "fr": "Les parties conviennent que les marchandises seront livrées avant la fin du mois. ",
    "ru": "Стороны договорились, что товары будут доставлены до конца месяца. ",
    "he": "הצדדים מסכימים כי הסחורה תימסר לפני סוף החודש הנוכחי. ",
    "ja": "当事者は、商品が月末までに引き渡されることに合意する。",
}


def test_each_item_is_found_by_each_of_its_hashes(archive, read):
    terms = pdf("terms")
    message = read({"m.eml": bytes(mail("cover", [("terms.pdf", terms), ("raw", UNKNOWN)]))})
    twin = read({"copy.pdf": terms})

    for item in message, *message.inside(), twin:
        for kind in "md5", "sha1", "sha256":
            expected = hashlib.new(kind, item.content).hexdigest()
            assert getattr(item, kind) == expected and item.has(f"{kind}:{expected.upper()}")


def test_the_language_is_that_of_most_of_the_text(archive, read):
    documents = {f"{code}.txt": text * 3 for code, text in PROSE.items()}
    read(documents | {"mixed.txt": PROSE["en"] * 20 + PROSE["de"] * 300, "digits.txt": "12 34"})

    for code in PROSE:
        assert archive.names(f"language:{code}") == [f"{code}.txt"] + ["mixed.txt"] * (code == "de")
    assert archive.names("NOT language:*") == ["digits.txt"]


def test_pages_are_compared_as_numbers(archive, read):
    read({f"{count}.pdf": pdf(*["page"] * count) for count in (1, 2, 10)} | {"a.txt": "page"})

    assert archive.names("pages>=2") == ["10.pdf", "2.pdf"]
    assert archive.names("pages:..2") == ["1.pdf", "2.pdf"]


def test_show_gives_the_family_and_what_is_inside(archive, read):
    inner = mail("forwarded", [("deep.bin", UNKNOWN)])
    message = read({"m.eml": bytes(mail("cover", [("inner.eml", inner)], Subject="Quarterly"))},
                   "--custodian", "Counsel")
    (deep,) = message.inside()[0].inside()

    assert (deep.family, deep.parent, deep.custodian, deep.reason, deep.size) == (
        message.id, message.children[0]["id"], "Counsel", "unsupported", len(UNKNOWN))
    assert message.properties["subject"] == ["Quarterly"]
    shown = archive.run("show", message.id).stdout.decode()
    assert all(word in shown for word in ("Quarterly", "inner.eml", message.md5, "Counsel"))


def test_text_is_whole_also_as_json(archive, read):
    text = 'quote " backslash \\x41 tab \t 語' * 60_000
    item = read({"long.txt": text})

    assert item.text == text
    assert archive.summary("text", item.id) == {
        "id": item.id, "reason": None, "message": None, "text": text, "highlights": [], "offset": 0,
        "size": len(text.encode()), "next": None, "next_hit": None}


def test_text_warns_when_it_is_not_all(archive, read):
    item = read({"a.bin": UNKNOWN})

    done = archive.run("text", item.id)

    assert done.stdout == b"" and b"unsupported" in done.stderr
    assert "no item" in archive.refusal("text", item.id + ".1")


def test_a_twin_takes_nothing_from_where_the_other_sits(archive, read):
    archive.configure("extract.off = .log")
    read({"first.txt": "same words"})

    assert read({"second.log": "same words"}).reason == "switched-off"
    assert Item(archive, read({"third.txt": "same words"}).id).has("same words")


@pytest.fixture
def flawed(archive, tmp_path):
    for source, custodian, files in (
            ("disk", "Lee", {"a": UNKNOWN, "b": UNKNOWN, "c": b"%PDF-1.4\n"}),
            ("share", None, {"d": UNKNOWN, "fine": b"words"})):
        for name, content in files.items():
            write(tmp_path / source / name, content)
        archive.ingest(tmp_path / source, "--source", source,
                       *(["--custodian", custodian] if custodian else []))
    return archive


def test_exceptions_are_grouped(flawed):
    assert flawed.rows("exceptions", "--summary") == [
        {"reason": "corrupt", "source": "disk", "custodian": "Lee", "count": 1},
        {"reason": "unsupported", "source": "disk", "custodian": "Lee", "count": 2},
        {"reason": "unsupported", "source": "share", "custodian": None, "count": 1}]
    assert flawed.rows("exceptions", "--by", "Custodian") == [{"custodian": None, "count": 1},
                                                              {"custodian": "Lee", "count": 3}]
    assert b"2  disk  Lee" in flawed.run("exceptions").stdout
    for keys in "owner", "", "reason,":
        assert "--by" in flawed.refusal("exceptions", "--by", keys)


def test_exceptions_are_narrowed(flawed):
    def names(*args):
        return [row["name"] for row in flawed.rows("exceptions", *args)]

    assert names("--custodian", "lee", "--reason", "unsupported") == ["a", "b"]
    assert names("--source", "share") == ["d"]


@pytest.mark.parametrize("line, cause", [
    ("extract.off = video", "'video'"), ("ocr.languages = English", "'English'"),
    ("ocr.languages =", "empty"), ("filter .x = ", "empty"), ("filter = cat", "no kind"),
    ("filter .x = cat 'open", "quote"), ("filter .x = a\nfilter *.X = b", "two filters")])
def test_a_wrong_setting_names_its_cause(archive, line, cause):
    write(archive.path / "config/settings.conf", line)
    assert cause in archive.refusal("config", "apply")


def test_lists_and_filters_are_shown_as_they_are_read(archive):
    archive.configure("Extract.Off = Video/*, *.DWG # heavy\nocr.languages = eng+DEU\n"
                      "Filter  .X = sed 's/#=/ /' {}")

    settings = archive.summary("config", "show")

    assert (settings["extract.off"], settings["ocr.languages"], settings["filter"]) == (
        ["video/*", ".dwg"], ["eng", "deu"], {".x": "sed 's/#=/ /' {}"})
    archive.configure(archive.run("config", "show").stdout)
    assert archive.summary("config", "show") == settings
