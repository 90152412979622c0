"""Damage is mended from a copy, a medium or a backup, and only with what was signed."""
import os

import pytest

from evidence_tools import snapshot, verified
from harness import Archive, flip, write
from sites import FIRST, holdings, tree

HARMS = [flip, os.unlink, lambda path: os.truncate(path, 20),
         lambda path: write(path, b"junk" + path.read_bytes())]


@pytest.mark.parametrize("harm", HARMS)
def test_each_file_in_turn(site, tmp_path, harm):
    site.replicate()
    names = [*snapshot(site.archive), "keys/public.key", "keys/signing.key",
             "keys/recovery.wrapped"]

    for name in names:
        archive = site.archive.copy(tmp_path / "work")
        harm(archive.path / name)
        archive.run("verify", status=(1, 2))

        report = archive.summary("repair", site.copy)

        assert (report["mended"], report["lost"]) == ([name], [])
        assert len(verified(archive).ledger.having("repaired")) == 1
        assert archive.count("memo") == 3
    assert len(names) > 8


def test_a_sound_archive_is_not_touched(site):
    site.replicate()
    before = snapshot(site.archive)

    assert site.archive.summary("repair", site.copy)["mended"] == []
    assert snapshot(site.archive) == before


@pytest.mark.parametrize("name", ["ledger/00000000.entries", "volumes/register-000001/000001.pack"])
def test_a_file_that_has_grown_since_the_copy_keeps_its_later_part(site, tmp_path, name):
    site.replicate()
    site.add("note.txt", b"a short note")
    expected = holdings(site.archive)
    beyond = site.archive.copy(tmp_path / "beyond")
    flip(site.archive.path / name, 100)
    flip(beyond.path / name, -5)
    damaged = snapshot(beyond)

    assert site.archive.summary("repair", site.copy)["mended"] == [name]
    assert holdings(site.archive) == expected and verified(site.archive)

    assert beyond.summary("repair", site.copy, status=1)["lost"] == [name]
    assert snapshot(beyond) == damaged


@pytest.mark.parametrize("name", ["ledger/head", "keys/public.key",
                                  "volumes/content-000001/000001.pack"])
def test_nothing_is_mended_that_could_go_unrecorded(site, name):
    site.replicate()
    flip(site.archive.path / name)
    before = tree(site.archive.path)[name]
    (site.archive.path / "state/repair.json.new").mkdir()

    site.archive.run("repair", site.copy, status=1)

    assert tree(site.archive.path)[name] == before
    (site.archive.path / "state/repair.json.new").rmdir()
    assert site.archive.summary("repair", site.copy)["mended"] == [name]


def test_an_older_head_is_never_put_back(site):
    site.replicate()
    site.add("note.txt", b"a short note")
    flip(site.archive.path / "ledger/head")
    before = snapshot(site.archive)

    assert "of another moment" in site.archive.warned("repair", site.copy, status=1)
    assert snapshot(site.archive) == before


def test_the_roots_and_full_segments_of_a_long_ledger(tmp_path, share):
    archive = Archive.create(tmp_path / "archive")
    for n in range(2100):
        write(share / f"{n}.txt", "same")
    archive.ingest(share)
    archive.run("replicate", tmp_path / "copy")
    names = ["ledger/roots", "ledger/00000000.entries"]
    for name in names:
        flip(archive.path / name)

    assert archive.summary("repair", tmp_path / "copy")["mended"] == names
    archive.run("verify")
    assert archive.summary("replicate", tmp_path / "copy")["bytes_sent"] < 2000


def test_what_a_copy_has_damaged_or_destroyed_is_not_taken(site):
    site.replicate()
    site.dispose()
    flip(site.pieces("volumes/content-000002")[0])
    names = ["volumes/content-000001/000001.pack", "volumes/content-000002/000001.pack"]
    for name in names:
        flip(site.archive.path / name, 50)
    before = snapshot(site.archive)

    assert sorted(site.archive.summary("repair", site.copy, status=1)["lost"]) == names
    assert snapshot(site.archive) == before


def test_another_archive_s_copy_is_refused(site, tmp_path):
    Archive.create(tmp_path / "other").run("replicate", tmp_path / "theirs")
    flip(site.archive.path / "ledger/head")
    before = tree(site.archive.path)

    assert "another archive" in site.archive.refusal("repair", tmp_path / "theirs")
    assert tree(site.archive.path) == before


@pytest.mark.parametrize("source", ["disk", "disk/content-000001", "backup"])
def test_a_medium_or_a_plain_backup_serves_too(site, tmp_path, source):
    site.archive.run("volume", "export", "1", site.disk, "--label", "D-1")
    site.archive.copy(tmp_path / "backup")
    flip(site.archive.path / "volumes/content-000001/000001.pack", 100)

    site.archive.run("repair", tmp_path / source)

    assert site.archive.contents("doomedword") == [FIRST]


def test_what_was_read_while_it_was_damaged_is_read_again(site):
    site.replicate()
    flip(site.archive.path / "volumes/content-000002/000001.pack", 60)
    site.archive.run("reprocess", site.archive.only("name:plain.txt")["id"], status=None)

    site.archive.run("repair", site.copy)

    assert "damaged" not in [row["reason"] for row in site.archive.rows("exceptions")]
    assert site.archive.contents("lunch") == [b"lunch menu"]
