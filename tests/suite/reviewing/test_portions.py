"""An item's text in portions, with a query's hits marked."""
import random
import re

import pytest


def marked(portion):
    return [portion["text"][start:end] for start, end in portion["highlights"]]


def test_highlights_count_characters_and_follow_the_query(archive, read):
    text = "\U0001f600 Café terminated.\r\nA material\n  breach; no breach. 東京"
    item = read({"a.txt": text})
    assert archive.summary("text", item.id) == {
        "id": item.id, "reason": None, "message": None, "text": text, "highlights": [],
        "offset": 0, "size": len(text.encode()), "next": None, "next_hit": None}
    for query, words in {"cafe OR terminate~": ["Café", "terminated"], "東京": ["東京"],
                         '"material breach"': ["material\n  breach"],
                         "breach W/1 no": ["breach", "no", "breach"],
                         "caf* AND NOT breach": ["Café"], "size>0": [], " ": []}.items():
        for limit in (), ("--limit", "1000"):
            assert marked(archive.summary("text", item.id, "--query", query, *limit)) == words


@pytest.mark.parametrize("seed, words, limit", [
    (1, 30, 7), (2, 400, 150), pytest.param(3, 300_000, 170_000, marks=pytest.mark.full),
    (4, 60_000, 130_000)])
def test_portions_add_up_to_the_text_and_lead_from_hit_to_hit(archive, read, seed, words, limit):
    chance = random.Random(seed)
    parts = [chance.choice(["été", "plain", "red", "x" * 9, "\U0001f600"]) for _ in range(words)]
    for place in chance.sample(range(words // 3), 4) + [words - 1, words * 4 // 5]:
        parts[place] = "red\nfox"
    text = "".join(part + chance.choice("   \n") for part in parts)
    item = read({"a.txt": text})
    portions, offset = [], 0
    while offset is not None:
        portions.append(archive.summary("text", item.id, "--query", '"red fox"',
                                        "--offset", str(offset), "--limit", str(limit)))
        assert portions[-1]["offset"] == offset and len(portions[-1]["text"].encode()) <= limit
        offset = portions[-1]["next"]
    assert "".join(portion["text"] for portion in portions) == text
    for place, portion in enumerate(portions):
        assert portion["highlights"] == [list(found.span())
                                         for found in re.finditer("red\nfox", portion["text"])]
        later = [each["offset"] for each in portions[place + 1:] if each["highlights"]]
        assert portion["next_hit"] == (later[0] if later else None)
    assert sum(len(portion["highlights"]) for portion in portions) == text.count("fox")


def test_an_offset_splits_no_character_and_must_lie_in_the_text(archive, read):
    item, empty = read({"a.txt": "été ici", "b.txt": ""})
    for limit in (), ("--limit", "99"):
        portion = archive.summary("text", item.id, "--offset", "1", "--query", "ici", *limit)
        assert (portion["offset"], portion["text"], marked(portion)) == (2, "té ici", ["ici"])
        assert archive.summary("text", item.id, "--offset", "9", *limit)["text"] == ""
        assert archive.summary("text", empty.id, "--query", "a", *limit)["size"] == 0
    done = archive.run("text", item.id, "--limit", "6")
    assert done.stdout.decode() == "été " and b"--offset 6" in done.stderr
    assert "only 9 bytes" in archive.refusal("text", item.id, "--offset", "10")
    assert "at most" in archive.refusal("text", item.id, "--limit", "10000001")
    assert archive.refusal("text", item.id, "--query", "(a AND")
