"""What is derived from the evidence, and the commands that read it, once records are destroyed."""
import hashlib
import re
import shutil
import sqlite3
import subprocess

import pytest

from harness import ENVIRONMENT, PROGRAM, Archive, files_under, flip, write
from samples import mail, noise, prose


def destroy(archive, *args):
    done = subprocess.run([PROGRAM.parent / "tests/destroy", archive.path, *args],
                          capture_output=True, env=ENVIRONMENT, timeout=300)
    assert done.returncode == 0, done.stderr


def holding(archive, *needles):
    return [(path.name, needle) for path in files_under(archive.path)
            for content in [path.read_bytes()] for needle in needles if needle in content]


def hash_forms(content):
    """Raw, in hex, and as the integer that SQLite makes of its first eight bytes."""
    sha256 = hashlib.sha256(content).digest()
    return (sha256[:8], sha256.hex().encode(), sha256[:8][::-1], hashlib.md5(content).digest(),
            hashlib.sha1(content).digest())


def ids_of(archive, path):
    return [row["id"] for row in archive.rows("history", path)]


def totals(archive):
    status = archive.summary("status")
    return [status[key] for key in ("documents", "records", "captured_bytes", "items",
                                    "exceptions", "pending", "crawls")]


def content_size(archive):
    return sum(path.stat().st_size for path in archive.path.glob("volumes/content-*/*.pack"))


def rebuilt(archive, folder):
    copy = archive.copy(folder / "rebuilt")
    shutil.rmtree(copy.path / "index")
    copy.run("rebuild")
    return copy


ATTACHED, SHARED = b"ledger of xqzattachedqzx 4111 1111 1111 1111", b"a sharedword list"
LETTER = bytes(mail("the xqzbodyqzx offer", [("xqzenclosureqzx.txt", ATTACHED),
                                             ("shared.txt", SHARED), ("blob.bin", noise(900))]))
# A dictionary leaves out the start that a word shares with the one before.
TRACES = (b"bodyqzx", b"attachedqzx", b"enclosureqzx", b"letterqzx", b"noteqzx", b"keeperqzx",
          b"singleqzx", b"middleqzx", *hash_forms(LETTER), *hash_forms(ATTACHED))


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    """Versions, a rename, twins, tags and receipts; `doomed` are the ids to destroy."""
    folder = tmp_path_factory.mktemp("purge")
    share, archive = folder / "share", Archive.create(folder / "archive")
    write(share / "xqzletterqzx.eml", LETTER)
    write(share / "z-kept.eml", bytes(mail("other offer", [("shared.txt", SHARED)])))
    for name, text in (("twin-a.txt", "twinword"), ("twin-b.txt", "twinword"),
                       ("old-name.txt", "moving"), ("sop.txt", "procedure one"),
                       ("ends.txt", "ending first")):
        write(share / name, text)
    archive.ingest(share, "--custodian", "Ann")
    write(share / "sop.txt", "procedure xqzmiddleqzx")
    write(share / "ends.txt", "ending second")
    (share / "old-name.txt").rename(share / "new-name.txt")
    archive.ingest(share)
    write(share / "sop.txt", "procedure three")
    archive.ingest(share)
    archive.ingest(write(folder / "xqzsingleqzx.txt", "alone"))
    ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "size>0")}
    archive.sop, archive.ends = (ids_of(archive, share / name) for name in ("sop.txt", "ends.txt"))
    letter = ids["xqzletterqzx.eml"]
    archive.run("tag", "add", "hot", letter, "--note", "xqznoteqzx")
    archive.run("tag", "add", "all", "--query", "procedure")
    archive.run("custodian", "correct", "xqzkeeperqzx", letter, "--reason", "misfiled")
    archive.receipts = [archive.summary("receipt", "issue", *asked)["id"] for asked in (
        ["offer"], ["twinword", "--dedupe", "global"], [f"id:{letter} OR moving"])]
    archive.share, archive.ids = share, ids
    archive.doomed = [letter, ids["twin-a.txt"], ids["new-name.txt"], archive.sop[1],
                      archive.ends[1], ids["xqzsingleqzx.txt"]]
    return archive


def copy_of(archive, folder):
    copy = archive.copy(folder / "archive")
    vars(copy).update(vars(archive) | {"path": copy.path})
    return copy


@pytest.fixture(scope="module")
def after(before, tmp_path_factory):
    archive = copy_of(before, tmp_path_factory.mktemp("purged"))
    write(archive.path / "state/muniment-stand-in-killed/shard-000001.db", "xqzbodyqzx")
    write(archive.path / "state/scratch/worker/page", "xqzbodyqzx")
    destroy(archive, *archive.doomed)
    return archive


def answers(archive):
    asked = [("search", "size>0"), ("search", "size>0", "--latest"), ("search", "*"),
             ("search", "procedure OR ending", "--as-of", "2999-01-01"), ("exceptions",),
             ("history", archive.share / "sop.txt"), ("history", archive.share / "ends.txt"),
             ("history", archive.share / "old-name.txt"), ("crawls",), ("tag", "list"),
             ("timeline", "procedure"), ("custodian", "list"), ("log", archive.doomed[0])]
    return [archive.rows(*words) for words in asked] + [totals(archive)]


def test_no_file_keeps_a_word_a_name_or_a_hash(before, after):
    at_first = {needle for _, needle in holding(before, *TRACES)}

    assert set(TRACES) - at_first == {hash_forms(LETTER)[1], hash_forms(ATTACHED)[1]}
    assert holding(after, *TRACES) == []
    assert after.count("xqz*") == 0 and after.count('"4111 1111"') == 0
    after.run("verify")


def test_survivors_keep_their_versions_and_a_rebuild_agrees(before, after, tmp_path):
    def standing(archive, name):
        return [(row["version"], row["state"], row["since"])
                for row in archive.rows("history", archive.share / name)]

    was, now = standing(before, "sop.txt"), standing(after, "sop.txt")
    again = rebuilt(after, tmp_path)
    again.share, again.doomed = after.share, after.doomed

    assert (now[0], now[1][:2], now[2]) == (was[0], (2, "destroyed"), was[2])
    assert standing(after, "ends.txt")[0] == standing(before, "ends.txt")[0]
    assert after.names("size>0", "--latest") == [
        "shared.txt", "sop.txt", "twin-b.txt", "z-kept.eml"]
    assert totals(after)[:2] == [5, 6]
    assert answers(again) == answers(after)


def test_what_survivors_share_is_still_stored_and_read_once(after, tmp_path):
    archive = copy_of(after, tmp_path)
    stored = content_size(archive)
    write(tmp_path / "more/a.txt", "twinword")
    write(tmp_path / "more/b.txt", SHARED)

    archive.ingest(tmp_path / "more")

    assert content_size(archive) == stored
    assert archive.contents("twinword OR sharedword") == [b"twinword", SHARED] * 2
    part = after.path / "index/catalog-000001.db"
    with sqlite3.connect(f"file:{part}?immutable=1", uri=True) as catalog:
        key = int.from_bytes(hashlib.sha256(SHARED).digest()[:8], "little", signed=True)
        readings = catalog.execute("SELECT 1 FROM objects WHERE hash = ? AND reading", [key])
        assert len(readings.fetchall()) == 1


def test_commands_say_that_a_record_was_destroyed(after, tmp_path):
    gone, copy = after.doomed[0], write(tmp_path / "copy.txt", "text")
    for words in (["get", gone], ["get", gone + ".1"], ["text", gone], ["show", gone + ".2"],
                  ["history", gone], ["prove", gone], ["diff", gone], ["diff", after.sop[2]],
                  ["attach", gone, copy, "--reason", "decrypted"], ["tag", "add", "hot", gone],
                  ["custodian", "correct", "Bo", gone, "--reason", "misfiled"],
                  ["similar", gone], ["thread", gone]):
        assert "was destroyed at 2" in after.warned(*words, status=1), words

    for field in ("id", "family", "thread", "duplicate"):
        done = after.run("search", f"{field}:{gone} OR twinword", "--count")
        assert done.stdout == b"1\n" and b"was destroyed at" in done.stderr
    assert "under the plan" in after.printed("history", gone, status=1)
    assert "three" in after.printed("diff", after.sop[2], "--from", "1")
    assert after.rows("timeline", "procedure", "--changed") == []
    assert [(row["tag"], row["items"], row["superseded"]) for row in after.rows("tag", "list")] == [
        ("all", 2, 0)]


def test_the_log_and_the_crawls_tell_what_was_erased(after):
    log = after.rows("log")
    (destruction,) = (row for row in log if row["action"] == "destroyed")
    own = after.rows("log", after.doomed[0])

    assert sorted(destruction["ids"]) == sorted(after.doomed)
    assert sorted(row["id"] for row in log if row["action"] == "captured" and row.get("erased")
                  ) == sorted(after.doomed)
    assert [row["action"] for row in own] == ["captured", "extracted", "tagged",
                                              "custodian-corrected", "destroyed"]
    assert all(row["summary"] for row in log)
    assert [row["address"] for row in after.rows("crawls")] == [str(after.share)] * 3 + [None]
    assert after.printed("crawls", "--list", "stored").split() == [
        after.doomed[-1], "(since", "destroyed)"]


def test_a_receipt_names_what_was_destroyed_since(after):
    def changes(receipt):
        rerun = after.summary("receipt", "rerun", receipt)
        return {key: value for key, value in rerun.items() if isinstance(value, list) and value}

    ids = after.ids
    assert changes(after.receipts[0]) == {"destroyed": [after.doomed[0]]}
    assert changes(after.receipts[1]) == {"destroyed": [ids["twin-a.txt"]],
                                          "destroyed_gained": [ids["twin-b.txt"]]}
    assert sorted(changes(after.receipts[2])["destroyed"]) == sorted(
        [after.doomed[0], ids["new-name.txt"]])
    assert "the same" not in after.printed("receipt", "rerun", after.receipts[0])


def test_an_index_from_before_shows_nothing_destroyed(before, after, tmp_path):
    archive = copy_of(after, tmp_path)
    shutil.rmtree(archive.path / "index")
    shutil.copytree(before.path / "index", archive.path / "index")

    found = archive.rows("search", "size>0", status=1)

    assert [hit["id"] for hit in found] == [hit["id"] for hit in after.rows("search", "size>0")]
    (tmp_path / "empty").mkdir()
    archive.ingest(tmp_path / "empty", "--allow-empty")
    assert totals(archive)[:-1] == totals(after)[:-1]
    assert archive.count("xqz*") == 0


@pytest.mark.parametrize("harm", ["removed", "damaged"])
def test_a_missing_or_damaged_index_is_made_again(before, after, tmp_path, harm):
    archive = copy_of(before, tmp_path)
    shard = archive.path / "index/shard-000001.db"
    if harm == "removed":
        shutil.rmtree(archive.path / "index")
    else:
        flip(shard, shard.read_bytes().index(b"xqzletterqzx.eml"))

    destroy(archive, *archive.doomed)

    assert holding(archive, *TRACES) == []
    assert totals(archive) == totals(after)


def test_only_the_files_that_held_a_record_are_written(tmp_path):
    share, archive = tmp_path / "share", Archive.create(tmp_path / "archive", "--cap", "1MB")
    deep = share.joinpath(*["-" * 250] * 12)
    for n in range(200):
        write(deep / f"{n:03}-small.txt", f"common alpha{n} beta " + prose(400, n))
    write(deep / "000-huge.txt", "xqzhugeqzx common " + prose(70_000))
    write(deep / "001-large.txt", "common giant omega " + prose(30_000, 1))
    archive.ingest(share)
    for word in ("alpha2", "alpha3"):
        copy = write(tmp_path / "copy.txt", f"xqz{word}copyqzx")
        archive.run("attach", archive.only(word)["id"], copy, "--reason", "repaired")
    doomed = [hit["id"] for hit in archive.rows("search", "xqzhugeqzx OR alpha2")]
    files = {path: path.read_bytes() for path in archive.path.glob("index/*.db")}

    destroy(archive, *doomed)

    same = {path.name for path, content in files.items() if path.read_bytes() == content}
    assert any(name.startswith("catalog") for name in same) and "catalog-000001.db" not in same
    bystanders = {path.name for path in sorted(archive.path.glob("index/shard-??????.db"))[:-1]
                  if path in files and not re.search(b"000-huge|002-small", files[path])}
    assert bystanders and bystanders <= same
    assert any(".1.db" in path.name for path in files)
    assert holding(archive, b"hugeqzx", b"000-huge", b"002-small", b"2copyqzx") == []
    assert max(path.stat().st_size for path in files_under(archive.path / "index")) <= 1_000_000
    again = rebuilt(archive, tmp_path)
    for query, hits in (("common", 200), ('"alpha3 beta"', 1), ("alpha2", 0),
                        ("giant W/1 omega", 1), ("w1f*", None)):
        found = [sorted(hit["id"] for hit in each.rows("search", query, "--no-snippets"))
                 for each in (archive, again)]
        assert found[0] == found[1] and hits in (None, len(found[0]))
    assert totals(archive) == totals(again)


def test_a_tombstone_keeps_the_same_bytes_from_their_path(archive, share, read):
    first, _ = read({"xqzbarredqzx.txt": "unwanted", "other.txt": "wanted"})
    destroy(archive, "--bar", first.id)
    write(share / "elsewhere.txt", "unwanted")

    reports = [archive.ingest(share) for _ in range(2)]

    assert [(r["stored"], r["excluded"], r["barred"], r["vanished"]) for r in reports] == [
        (1, 1, 1, 0), (0, 1, 1, 0)]
    assert [row["path"] for row in archive.rows("crawls", "--list", "excluded")] == [first.id]
    assert archive.ingest(first.path)["barred"] == 1
    assert holding(archive, b"barredqzx") == [] and "barredqzx" not in archive.printed("log")
    assert archive.ingest(share, "--readmit")["stored"] == 1
    assert archive.ingest(share, "--reread")["unchanged"] == 3
    assert [(row["version"], row["state"]) for row in archive.rows("history", first.path)] == [
        (1, "destroyed"), (2, "current")]


def test_a_ban_holds_under_any_name_and_other_bytes_are_captured(archive, share, read, tmp_path):
    read({"a.txt": "first"})
    second = read({"a.txt": "unwanted"})
    destroy(archive, "--ban", second.id)
    write(share / "b.txt", "unwanted")
    write(share / "c.txt", "unwanted")

    report = archive.ingest(share)

    assert (report["excluded"], report["stored"], report["vanished"]) == (3, 0, 0)
    write(share / "a.txt", "first")
    assert archive.ingest(share)["stored"] == 1
    for each in (archive, rebuilt(archive, tmp_path)):
        history = each.rows("history", share / "a.txt")
        assert [(row["version"], row["state"]) for row in history] == [
            (1, "superseded"), (2, "destroyed"), (3, "current")]
        assert totals(each)[:2] == [1, 2]
