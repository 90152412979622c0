"""Any change to evidence is detected and named, and never made worse."""
import shutil
import sqlite3

import pytest

from evidence_tools import Forger, snapshot
from harness import Archive, files_under, flip, write
from samples import noise

FILES = {"memo.txt": b"pay 100", "raw.bin": noise(300, 1), "large.bin": noise(1_100_000, 2)}


@pytest.fixture
def filled(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    for name, content in FILES.items():
        write(share / name, content)
    archive.ingest(share)
    return archive


def public(archive):
    return "--public-key", archive.path / "keys/public.key"


@pytest.mark.parametrize("stride", [41, pytest.param(1, marks=pytest.mark.full)])
def test_a_flipped_bit_anywhere(archive, share, stride):
    write(share / "memo.txt", "pay 100")
    archive.ingest(share)
    flipped = 0
    for path in archive.evidence():
        size = path.stat().st_size
        for at in {*range(0, size, stride), size - 1}:
            flip(path, at)
            archive.run("verify", status=1)
            archive.run("verify", *public(archive), status=1)
            flip(path, at)
            flipped += 1
    print("FLIPPED", flipped)
    assert flipped > 1500 // stride
    archive.run("verify")


@pytest.mark.parametrize("harm", [
    lambda path: path.unlink(), lambda path: path.write_bytes(b""),
    lambda path: path.write_bytes(path.read_bytes()[:-1]),
    lambda path: path.write_bytes(b"x" + path.read_bytes())],
    ids=["removed", "emptied", "cut", "shifted"])
def test_a_file_that_is_harmed_is_named(filled, harm):
    assert len(filled.evidence()) >= 6
    for path in filled.evidence():
        whole = path.read_bytes()
        harm(path)
        for options in (), public(filled):
            done = filled.run("verify", *options, status=1)
            assert path.name.encode() in done.stdout + done.stderr
        path.write_bytes(whole)
    filled.run("verify")


def test_swapped_packs(filled):
    first, second = sorted(filled.path.glob("volumes/content-*/000001.pack"))[:2]
    one, other = first.read_bytes(), second.read_bytes()
    first.write_bytes(other)
    second.write_bytes(one)

    filled.run("verify", *public(filled), status=1)


def test_only_the_affected_document_is_named_and_withheld(filled, share):
    flip(max(filled.evidence(), key=lambda path: path.stat().st_size))

    report = filled.summary("verify", status=1)

    assert [row["path"] for row in report["affected"]] == [str(share / "large.bin")]
    assert filled.summary("status", status=None)["last_verification"]["sound"] is False
    filled.run("get", filled.only("name:large.bin")["id"], status=1)
    assert filled.contents("pay") == [FILES["memo.txt"]]


def test_a_damaged_copy_is_not_relied_on_for_a_new_record(filled, share):
    flip(max(filled.evidence(), key=lambda path: path.stat().st_size))
    write(share / "twin.bin", FILES["large.bin"])

    filled.ingest(share)

    assert filled.contents("name:twin.bin") == [FILES["large.bin"]]


def test_a_writer_leaves_damaged_bytes_as_they_are(filled, share, tmp_path):
    write(share / "later.txt", "later")
    for name in snapshot(filled):
        archive = filled.copy(tmp_path / "work")
        flip(archive.path / name)
        damaged = (archive.path / name).read_bytes()

        archive.run("ingest", share, status=None)

        assert (archive.path / name).read_bytes().startswith(damaged), name
        archive.run("verify", status=1)


def test_an_older_copy_and_a_fork_fail_against_a_checkpoint(filled, share, tmp_path):
    older = filled.copy(tmp_path / "older")
    write(share / "later.txt", "later")
    filled.ingest(share)
    checkpoint = write(tmp_path / "checkpoint", filled.run("checkpoint").stdout)

    filled.run("verify", "--checkpoint", checkpoint)
    older.run("verify")
    older.run("verify", "--checkpoint", checkpoint, status=1)
    older.ingest(share)
    older.ingest(share)
    older.run("verify", "--checkpoint", checkpoint, status=1)


def test_an_old_head_put_back_does_not_make_later_evidence_look_like_leftovers(filled, share):
    head = (filled.path / "ledger/head").read_bytes()
    write(share / "later.txt", "later")
    filled.ingest(share)
    (filled.path / "ledger/head").write_bytes(head)
    before = snapshot(filled)

    assert b"rolled back" in filled.run("ingest", share, status=1).stderr
    shutil.rmtree(filled.path / "index")
    assert b"head is older" in filled.run("ingest", share, status=1).stderr
    assert snapshot(filled) == before


def test_a_newer_format_is_refused_untouched(filled, share):
    forger = Forger(filled)
    forger.put("muniment head ", "muniment head 2")
    forger.sign()
    before = snapshot(filled, "")

    for args in ("ingest", share), ("search", "pay"), ("verify",), ("rebuild",), ("status",):
        assert "newer" in filled.refusal(*args)
    assert snapshot(filled, "") == before


def test_a_version_that_is_not_signed_is_damage(filled):
    head = filled.path / "ledger/head"
    head.write_bytes(head.read_bytes().replace(b"muniment head 1", b"muniment head 2"))

    filled.run("verify", status=1)


def test_an_unknown_action_can_be_read_past_but_stops_all_writing(filled, share):
    forger = Forger(filled)
    forger.append("from-the-future")
    forger.put("action created", "action created\naction from-the-future")
    forger.sign()
    before = snapshot(filled)

    assert "cannot vouch" in filled.refusal("verify")
    assert b"from-the-future" in filled.run("log").stdout
    assert "newer" in filled.refusal("ingest", share)
    assert snapshot(filled) == before


@pytest.mark.parametrize("harm", [
    lambda path: path.unlink(), lambda path: path.write_bytes(b""),
    lambda path: path.write_bytes(noise(path.stat().st_size)),
    lambda path: [flip(path, at) for at in range(4000, path.stat().st_size, 4096)]],
    ids=["removed", "emptied", "overwritten", "flipped"])
def test_a_harmed_index_never_gives_fewer_hits_as_if_they_were_all(filled, tmp_path, harm):
    for path in filled.path.glob("index/*.db"):
        sqlite3.connect(path).execute("PRAGMA wal_checkpoint(TRUNCATE)").connection.close()
    names = [path.name for path in files_under(filled.path / "index") if path.suffix == ".db"]
    assert len(names) >= 2
    for name in names:
        archive = filled.copy(tmp_path / "work")
        harm(archive.path / "index" / name)

        done = archive.run("search", "pay", "--count", status=(0, 1))

        assert done.stdout == b"1\n" if done.returncode == 0 else b"rebuild" in done.stderr
        archive.run("rebuild")
        assert archive.count("pay") == 1


def test_the_index_and_state_can_be_lost(filled, share):
    shutil.rmtree(filled.path / "index")
    shutil.rmtree(filled.path / "state")

    assert filled.ingest(share)["unchanged"] == len(FILES)
    assert filled.count("pay") == 1
