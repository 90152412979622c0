"""Near-duplicates, against a plain comparison of all pairs."""
import functools
import random

import pytest

from harness import Archive, write


def corpus():
    chance = random.Random(4)

    def words(count):
        return [f"w{chance.randrange(5000)}" for _ in range(count)]

    texts = {}
    for family in range(12):
        text = words(chance.choice([30, 200, 900]))
        for version in range(5):
            texts[f"f{family}v{version}"] = text
            at = chance.randrange(len(text))
            text = text[:at] + words(chance.randrange(1, 2 + len(text) // 15)) + text[at + 1:]
    boilerplate = words(100)
    texts |= {f"form{i}": boilerplate + words(25) for i in range(80)}
    texts["form0twin"] = texts["form0"][:-1]
    return texts | {"short": ["two", "words"], "shorter": ["two"]}


TEXTS = corpus()
RUNS = {name: {tuple(text[i:i + 5]) for i in range(max(len(text) - 4, 1))}
        for name, text in TEXTS.items()}


@functools.cache
def percent(a, b):
    both = len(RUNS[a] & RUNS[b])
    return 100 * both // (len(RUNS[a]) + len(RUNS[b]) - both)


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    folder = tmp_path_factory.mktemp("near")
    for name, text in TEXTS.items():
        write(folder / "share/texts" / name, " ".join(text))
    write(folder / "share/loud", "TWO,\nWords!")
    write(folder / "share/marks", "... ---")
    machinery = "".join(f"List-{word}: the same for all\n" for word in TEXTS["form0"])
    for name, body in (("yes", "Yes, we accept."), ("no", "No.")):
        write(folder / "share" / name, f"From: a@x.example\nTo: b@x.example\n{machinery}\n{body}")
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "size>0")}
    return archive


@pytest.mark.parametrize("name, least", [("f0v2", 50), ("f1v0", 10), ("form0", 90), ("form1", 60)])
def test_similar_gives_all_with_their_exact_likeness(held, name, least):
    rows = held.rows("similar", held.ids[name], f"{least}%")
    assert rows and {row["name"]: row["percent"] for row in rows} == {
        other: percent(name, other) for other in TEXTS
        if other != name and percent(name, other) >= least}
    assert [row["percent"] for row in rows] == sorted((row["percent"] for row in rows))[::-1]


@pytest.mark.parametrize("least", [50, 85])
def test_groups_hold_what_is_near_and_leave_no_near_pair_apart(held, least):
    rows = held.rows("duplicates", "--near", str(least), "--within", "path:texts")
    names = {each: name for name, each in held.ids.items()}
    led = {row["name"]: names[row["principal"]] for row in rows if row["id"] != row["principal"]}
    assert led and len({row["id"] for row in rows}) == len(rows)
    for row in rows:
        principal = names[row["principal"]]
        assert row["percent"] == percent(row["name"], principal) >= least
        assert len(TEXTS[principal]) >= len(TEXTS[row["name"]])
    rest = [name for name in TEXTS if name not in led]
    assert [(a, b) for a in rest for b in rest if a < b and percent(a, b) >= least] == []


def test_case_and_punctuation_do_not_count_nor_a_mails_machinery(held):
    assert [(row["name"], row["percent"]) for row in held.rows("similar", held.ids["short"])] == [
        ("loud", 100)]
    assert held.rows("similar", held.ids["yes"], "80") == []


def test_what_cannot_be_compared_is_said(held):
    assert b"1 item has no text to compare" in held.run("duplicates", "--near").stderr
    assert "no text" in held.refusal("similar", held.ids["marks"])
    assert "50 to 100" in held.refusal("duplicates", "--near", "0.9")
    assert "goes with --near" in held.refusal("duplicates", "90")
