"""Two versions' texts in aligned rows."""
import random

import pytest


def compare(archive, read, old, new, *options):
    first, second = read({"old.txt": old, "new.txt": new})
    return archive.summary("diff", first.id, second.id, "--side-by-side", *options)


def shown(row):
    return (row["kind"], *("".join(f"[{piece['text']}]" if piece["changed"] else piece["text"]
                                   for piece in row[side]) for side in ("left", "right")))


def test_paragraphs_stand_beside_their_counterparts(archive, read):
    table = compare(archive, read,
                    "Title\nThe price is forty dollars.\nGone clause\n  Wrapped in\none way.\nEnd.",
                    "Title\r\n\r\nThe price is fifty dollars.\r\n  Wrapped in one\r\nway.\r\n"
                    "End. More.\r\nNew line\r\n")
    assert list(map(shown, table.pop("rows"))) == [
        ("same", "Title", "Title"),
        ("changed", "The price is [forty] dollars.", "The price is [fifty] dollars."),
        ("removed", "[Gone clause]", ""),
        ("same", "  Wrapped in\none way.", "  Wrapped in one\r\nway."),
        ("changed", "End.", "End. [More.]"),
        ("added", "", "[New line]")]
    assert table | {"from": 0, "to": 0} == {
        "from": 0, "to": 0, "changes": 3, "words_removed": 3, "words_added": 5,
        "same_bytes": False, "members": [], "truncated": False}


def test_what_is_far_from_a_change_is_folded(archive, read):
    lines = [f"line {n}" for n in range(30)]
    texts = "\n".join(lines), "\n".join(lines).replace("line 12", "row 12")
    rows = compare(archive, read, *texts, "--context", "1")["rows"]
    assert [(row["kind"], row["skipped"]) for row in rows] == [
        ("gap", 11), ("same", 0), ("changed", 0), ("same", 0), ("gap", 16)]
    assert len(compare(archive, read, *texts, "--full")["rows"]) == 30
    assert [row["skipped"] for row in compare(archive, read, texts[0], texts[0])["rows"]] == [30]


@pytest.mark.parametrize("seed, gaps", [(1, " \n"), (2, "      \n\u00a0\f"), (3, " "), (4, [""])])
def test_the_rows_hold_both_texts_whole(archive, read, seed, gaps):
    chance = random.Random(seed)
    old = [chance.choice(["a", "été", "東", "1,5", ".", f"w{n}"]) for n in range(6000)]
    new = list(old)
    for size in [1, 2, 5, 40, 3000] * 3:
        start = chance.randrange(len(new))
        new[start:start + chance.randrange(size)] = [f"n{n}" for n in range(chance.randrange(size))]
    texts = ["".join(word + chance.choice(gaps) for word in words) for words in (old, new)]
    rows = compare(archive, read, *texts, "--full")["rows"]

    def letters(pieces):
        return "".join("".join(piece["text"] for piece in pieces).split())

    for side, text in zip(("left", "right"), texts):
        assert "".join(letters(row[side]) for row in rows) == "".join(text.split())
    for row in rows:
        left, right = (letters(piece for piece in row[side] if not piece["changed"])
                       for side in ("left", "right"))
        assert left == right and len(letters(row["left"]) + letters(row["right"])) < 33_000


def test_a_long_table_is_cut_and_says_so(archive, read):
    table = compare(archive, read, "", "new\n" * 10_001)
    assert table["truncated"] and len(table["rows"]) == 10_000 and table["words_added"] == 10_001
    assert "--json" in archive.refusal("diff", table["from"], table["to"], "--side-by-side")
