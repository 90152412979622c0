"""timeline and diff."""
import csv
import io
import zipfile

import pytest

from harness import Archive, write

CLAUSE = "The supplier shall indemnify the buyer."
DRAFTS = ["Terms. The price is 1,250.00 a unit. The term is one year.\n",
          f"Terms. The price is 1,250.00 a unit. {CLAUSE} The term is one year.\n",
          f"Terms. The price is 1,950.00\na unit. {CLAUSE} The term is one year.\n",
          "Terms. The price is 1,950.00 a unit. The term is one year.\n",
          f"{CLAUSE} Terms. The price is 1,950.00 a unit. The term is one year.\n"]


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()


BUNDLES = [{"a/note.txt": "a kickback", "b/note.txt": "a kickback", "c.txt": "one kickback"},
           {"a/note.txt": "a discount", "b/note.txt": "a kickback"}]


@pytest.fixture(scope="module")
def drafts(tmp_path_factory):
    top = tmp_path_factory.mktemp("drafts")
    archive, share = Archive.create(top / "archive"), top / "share"
    write(share / "steady.txt", "we indemnify nobody")
    write(share / "doomed.txt", "indemnify me")
    locked = ["they indemnify us", b"%PDF-1.4 cut short", "nothing"]
    for number, text in enumerate(DRAFTS):
        if number == 3:
            (share / "draft.txt").rename(share / "final.txt")
            (share / "doomed.txt").unlink()
            archive.ingest(share)
        write(share / ("draft.txt" if number < 3 else "final.txt"), text)
        write(share / "locked", locked[min(number, 2)])
        write(share / "bundle.zip", zipped(BUNDLES[min(number, 1)]))
        archive.ingest(share)
    archive.share = share
    return archive


def courses(archive, *args):
    return [(row["name"], [(event["event"], event["step"]) for event in row["events"]])
            for row in archive.rows("timeline", *args)]


def test_a_timeline_follows_each_document_through_renames_and_gaps(drafts):
    assert dict(courses(drafts, "indemnify")) == {
        "final.txt": [("appeared", 2), ("vanished", 5), ("appeared", 6)],
        "steady.txt": [("appeared", 1)],
        "doomed.txt": [("appeared", 1), ("deleted", 1)],
        "locked": [("appeared", 1), ("unknown", 2), ("vanished", 3)]}
    assert "steady.txt" not in dict(courses(drafts, "indemnify", "--changed"))


def test_a_version_outside_the_scope_is_not_taken_for_a_vanishing(drafts):
    assert courses(drafts, "indemnify", "--within", "version:3 AND ext:txt") == [
        ("final.txt", [("appeared", 2), ("vanished", 5), ("appeared", 6)])]


def test_the_latest_versions_choose_documents_whose_match_has_gone(drafts):
    assert courses(drafts, "kickback OR they", "--latest") == courses(drafts, "kickback OR they")
    assert courses(drafts, "indemnify", "--within", "name:steady") == [
        ("steady.txt", [("appeared", 1)])]


def test_items_inside_a_file_have_timelines_of_their_own(drafts):
    assert courses(drafts, "kickback") == [("note.txt", [("appeared", 1), ("vanished", 2)]),
                                           ("note.txt", [("appeared", 1)]),
                                           ("c.txt", [("appeared", 1), ("dropped", 2)])]


def test_a_timeline_for_people_and_for_spreadsheets(drafts):
    done = drafts.run("timeline", "shall W/1 indemnify")
    table = drafts.run("timeline", "shall indemnify", "--csv").stdout.decode("utf-8-sig")

    assert b"final.txt  6 versions\n  appeared  v2" in done.stdout
    assert b"supplier [shall] [indemnify] the" in done.stdout
    assert b"1 document had a match" in done.stderr
    assert [row["event"] for row in csv.DictReader(io.StringIO(table))] == [
        "appeared", "vanished", "appeared"]


def changes(archive, *args):
    return [(row["removed"], row["added"]) for row in archive.rows("diff", *args)]


def test_diff_gives_whole_sentences_and_amounts_and_ignores_line_breaks(drafts):
    final = drafts.share / "final.txt"

    assert changes(drafts, final) == [("", CLAUSE)]
    assert changes(drafts, final, "--to", "2") == [("", CLAUSE)]
    assert changes(drafts, drafts.share / "draft.txt") == [("1,250.00", "1,950.00")]
    assert changes(drafts, final, "--from", "v1", "--to", "5") == [("1,250.00", "1,950.00")]
    assert (f"a unit. [-{CLAUSE}-] The term is one year.\n".encode()
            in drafts.run("diff", final, "--to", "5").stdout)
    assert b"same bytes" in drafts.run("diff", final, "--to", "4").stderr


def test_diff_finds_the_same_member_in_the_version_before(drafts):
    assert changes(drafts, drafts.only("discount")["id"]) == [("kickback", "discount")]


def test_diff_lists_what_differs_inside(drafts):
    rows = drafts.rows("diff", drafts.share / "bundle.zip")

    assert [(row["member"], row["name"]) for row in rows] == [("changed", "note.txt"),
                                                              ("removed", "c.txt")]
    assert changes(drafts, rows[0]["from"], rows[0]["to"]) == [("kickback", "discount")]


def test_diff_says_when_a_text_is_not_whole(drafts):
    assert b"may not be whole (corrupt)" in drafts.run("diff", drafts.share / "locked").stderr


def test_diff_refuses_what_has_no_two_versions(drafts):
    assert "first version" in drafts.refusal("diff", drafts.share / "steady.txt")
    assert "6 versions" in drafts.refusal("diff", drafts.share / "final.txt", "--from", "7")
    assert "does not hold" in drafts.refusal("diff", drafts.only("one kickback")["id"], "--to", "2")


def test_diff_of_two_documents_keeps_text_as_text(read, archive):
    filler = "そして長い文章が続きます。" * 30
    old, new = read({"a.txt": f"東京都の天気{filler}end", "b.txt": f"京都府の天気{filler}\x1b[2Jend"})

    rows = archive.rows("diff", old.id, new.id)
    shown = archive.run("diff", old.id, new.id).stdout.decode()

    assert [(row["removed"], row["added"], row["to_offset"]) for row in rows[:2]] == [
        ("東", "", 0), ("", "府", 2)]
    assert "[-東-]京都{+府+}の天気" in shown and "\x1b" not in shown and "\\xe" not in shown
    assert filler not in shown
    assert filler in archive.run("diff", old.id, new.id, "--full").stdout.decode()
