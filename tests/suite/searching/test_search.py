"""Searching from the command line. The operators' fine points are in unit/test_query*.c."""
import hashlib
import shutil
import time

import pytest

from harness import Archive, write
from samples import mail, noise

TEXTS = {
    "minutes.txt": "The board discussed price fixing in the Baltic market.",
    "denial.txt": "No price was ever agreed, and the fixings were ordered late.",
    "menu.txt": "Crème brûlée at a fixed price.",
}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for name, text in TEXTS.items():
        write(folder / "sales" / name, text)
    write(folder / "legal/advice.eml", bytes(mail("Say nothing of the market.", Subject="Baltic")))
    write(folder / "legal/firmware.bin", b"\0\1\2" + noise(500))
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "sales", "--custodian", "Sales Desk")
    archive.ingest(folder / "legal", "--custodian", "Counsel")
    return archive


@pytest.mark.parametrize("query, names", [
    ("price", "denial.txt menu.txt minutes.txt"),
    ("price fixing", "minutes.txt"),
    ("“price fixing”", "minutes.txt"),
    ("price AND NOT fixing", "denial.txt menu.txt"),
    ("board OR nothing", "advice.eml minutes.txt"),
    ("price W/1 fix*", "menu.txt minutes.txt"),
    ("price W/6 fix*", "denial.txt menu.txt minutes.txt"),
    ("price PRE/1 fix*", "minutes.txt"),
    ("*ixing?", "denial.txt"),
    ("CREME BRULEE", "menu.txt"),
    ("market AND custodian:counsel", "advice.eml"),
    ("subject:baltic", "advice.eml"),
    ("from:sender@example.com AND date:2019-03-16", "advice.eml"),
    ("firmware", "firmware.bin"),
    ("path:legal AND size>400", "firmware.bin"),
    ("reason:unsupported", "firmware.bin"),
    ("NOT price", "advice.eml firmware.bin"),
    ("sha256:" + hashlib.sha256(TEXTS["menu.txt"].encode()).hexdigest(), "menu.txt"),
    ("zebra", ""),
])
def test_a_query_finds_exactly_its_items(office, query, names):
    assert office.names(query) == names.split()
    assert office.count(query) == len(names.split())


def test_a_hit_describes_its_item(office):
    hit = office.only("brulee")

    content = TEXTS["menu.txt"].encode()
    assert hit["path"] == str(office.path.parent / "sales/menu.txt")
    assert (hit["size"], hit["sha256"]) == (len(content), hashlib.sha256(content).hexdigest())
    assert (hit["version"], hit["custodian"], hit["parent"]) == (1, "Sales Desk", None)
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["brûlée"]


def test_only_the_words_that_made_the_hit_are_highlighted(archive, share):
    write(share / "long.txt", "price alone. " + "filler " * 500 + "then price fixing began")
    archive.ingest(share)

    shown = archive.run("search", "price W/2 fixing").stdout.decode()

    assert "[price] [fixing] began" in shown and "alone" not in shown


def test_colour_is_off_in_a_pipe_unless_asked_for(office):
    assert b"\x1b" not in office.run("search", "board").stdout
    assert b"mboard\x1b[" in office.run("search", "board", "--color", "always").stdout


def test_a_document_cannot_steer_the_terminal(archive, share):
    write(share / "a\x1b]0;x\x07\u202e.txt", "needle \x1b[2J\x9b2J\r done")
    archive.ingest(share)

    for command in (["search", "needle"], ["log"], ["crawls", "--list", "stored"]):
        shown = archive.run(*command).stdout.decode()
        assert ".txt" in shown and not set(shown) & set("\x1b\x07\x9b\r\u202e")


def test_every_search_says_what_it_could_not_search(office):
    said = office.run("search", "zebra").stderr.decode()

    assert "0 hits in 5 items; 1 could not be wholly searched" in said


def test_a_limit_shortens_the_list_and_not_the_count(office):
    done = office.run("search", "price", "--limit", "1", "--json")

    assert len(done.stdout.splitlines()) == 1
    assert b"showing 1 to 1 of 3" in done.stderr and b"3 hits in" in done.stderr


def test_a_mix_of_operators_shows_how_it_was_read(office):
    done = office.run("search", "price AND board OR creme", "--count")

    assert done.stdout == b"2\n" and b"(board OR creme)" in done.stderr


@pytest.mark.parametrize("query, cause", [
    ("(price", "bracket"), ('"price', "quot"), ("price AND", "missing"), ("a W/ b", "W/"),
    ("colour:red", "colour"), ("date:2019-13", "2019-13"), ("size>large", "large"), ("", "empty"),
    ("(" * 5000 + "a" + ")" * 5000, "deep"),
], ids=lambda text: text[:16])
def test_a_bad_query_is_refused_with_its_cause(office, query, cause):
    assert cause in office.refusal("search", query)


def test_earlier_versions_are_searched_unless_left_out(archive, share):
    write(share / "terms.txt", "payment in thirty days")
    write(share / "gone.txt", "payment in kind")
    archive.ingest(share)
    between = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
    time.sleep(2.1)
    write(share / "terms.txt", "payment in ninety days")
    (share / "gone.txt").unlink()
    archive.ingest(share)

    assert archive.count("payment") == 3
    assert archive.count("thirty", "--latest") == 0
    assert archive.contents("payment", "--as-of", "2999-01-01") == [b"payment in ninety days"]
    assert sorted(archive.contents("payment", "--as-of", between)) == [
        b"payment in kind", b"payment in thirty days"]
    assert archive.count("payment", "--as-of", "2001-01-01") == 0


def test_a_rebuild_needs_no_content_and_gives_the_same_hits(office, tmp_path):
    copy = office.copy(tmp_path / "copy")
    shutil.rmtree(copy.path / "index")
    shutil.rmtree(copy.path / "volumes/content-000001")
    assert b"rebuild" in copy.run("search", "price", status=1).stderr

    copy.run("rebuild")

    assert copy.rows("search", "price OR market") == office.rows("search", "price OR market")
    assert copy.rows("exceptions") == office.rows("exceptions")
