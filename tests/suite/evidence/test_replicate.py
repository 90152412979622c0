"""A copy in a folder: what is sent, what is refused, and what is removed."""
import os
import shutil

import pytest

from evidence_tools import read, traces
from harness import Archive, files_under, flip, write
from samples import noise
from sites import BODY, holdings, tree


def test_a_copy_holds_no_readable_content_or_name(site):
    site.archive.run("hold", "place", "secretsuit", "--all", "--reason", "secretreason")
    site.replicate()

    everything = b"".join(name.encode() + content for name, content in tree(site.copy).items())
    for secret in (b"doomedword", b"secretname", b"secretsuit", b"secretreason", b"lunch",
                   BODY[:32].encode(), noise(200_000)[:16], str(site.share).encode(),
                   (site.archive.path / "keys/storage.key").read_bytes().split()[-1]):
        assert secret not in everything


def test_a_repeat_changes_nothing_here_or_there(site):
    first = site.replicate()
    before, checkpoint = tree(site.copy), site.archive.printed("checkpoint")

    again = site.replicate()

    assert first["packs_sent"] == len(list(site.archive.path.glob("volumes/*/*.pack")))
    assert (again["packs_sent"], again["bytes_sent"], again["bytes_read"]) == (0, 0, 0)
    assert tree(site.copy) == before and site.archive.printed("checkpoint") == checkpoint


def test_only_what_has_grown_is_sent_and_no_name_is_overwritten(site):
    site.replicate()
    before = tree(site.copy)
    site.add("note.txt", b"a short note")

    report = site.replicate()

    after = tree(site.copy)
    assert 0 < report["bytes_sent"] < 3000
    assert all(name.startswith("snapshots/") for name in before.keys() - after.keys())
    assert all(after[name] == before[name] for name in before.keys() & after.keys())
    assert holdings(site.restore("--checkpoint", site.checkpoint())) == holdings(site.archive)


def test_the_independent_reader_puts_a_copy_together(site, tmp_path):
    site.replicate()
    site.add("note.txt", b"a short note")
    site.archive.run("key", "rotate")
    site.replicate()

    read("assemble", site.copy, tmp_path / "assembled")

    read("verify", tmp_path / "assembled", "--recovery-key", site.key, "--checkpoint",
         site.checkpoint())


@pytest.mark.full
def test_a_large_pack_goes_in_several_pieces(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "key")
    archive.ingest(write(share / "large.bin", noise(140_000_000)).parent)

    archive.run("replicate", tmp_path / "copy")

    assert len(list((tmp_path / "copy").glob("volumes/content-000001/000001.pack.*"))) == 2
    assert archive.summary("drill", tmp_path / "copy")["content_bytes_read"] > 140_000_000


def test_what_is_not_this_archive_s_copy_is_left_as_it_is(site, tmp_path):
    other = Archive.create(tmp_path / "other")
    other.run("replicate", tmp_path / "theirs")
    write(tmp_path / "full/precious.txt", "keep me")
    before = tree(tmp_path)

    for place, cause in [("theirs", "another archive"), ("full", "not empty"),
                         ("other", "not empty"), ("full/precious.txt", "is a file"),
                         ("archive/state/copy", "lost with the archive")]:
        assert cause in site.archive.refusal("replicate", tmp_path / place)
    assert "neither a folder" in site.archive.refusal("replicate", "ftp://host/folder")
    assert "no copy yet" in site.archive.refusal("replicate")
    assert "is a copy" in Archive(tmp_path / "theirs").refusal("search", "memo")

    after = tree(tmp_path)
    assert all(after[name] == content for name, content in before.items() if "state" not in name)
    assert site.archive.rows("copies", "list") == []


def test_an_archive_that_was_rolled_back_or_forked_may_not_write_to_the_copy(site, tmp_path):
    site.replicate()
    old = site.archive.copy(tmp_path / "old")
    site.archive.run("matter", "create", "Acme")
    site.replicate()
    before = tree(site.copy)

    assert "rolled back" in old.refusal("replicate", site.copy)
    for name in "Bolt", "Crate":
        old.run("matter", "create", name)
    assert "another history" in old.refusal("replicate", site.copy)
    assert tree(site.copy) == before


def test_a_disk_that_is_not_mounted_is_not_filled_in_its_place(site, tmp_path):
    first = site.replicate()["copy"]
    site.copy.rename(tmp_path / "unplugged")

    assert "mount its disk" in site.archive.refusal("replicate", site.copy)
    assert not site.copy.exists()

    second = site.replicate("--anew")["copy"]
    assert [row["id"] for row in site.archive.rows("copies", "list")] == [first, second]
    assert site.archive.summary("replicate", tmp_path / "unplugged")["copy"] == first
    assert site.archive.rows("copies", "list")[0]["address"] == str(tmp_path / "unplugged")


def test_one_copy_that_fails_holds_up_no_other(site, tmp_path):
    site.archive.run("replicate", tmp_path / "gone")
    site.replicate()
    shutil.rmtree(tmp_path / "gone")
    site.add("note.txt", b"a short note")

    site.archive.run("replicate", status=1)

    gone, kept = site.archive.rows("copies", "list")
    assert "now holds nothing" in gone["trouble"] and gone["entries_behind"] > 0
    assert (kept["trouble"], kept["entries_behind"]) == (None, 0)


@pytest.mark.parametrize("harm, options", [
    (os.unlink, ()), (lambda path: os.truncate(path, 40), ()), (flip, ("--read-all",))])
@pytest.mark.parametrize("start", ["ledger/", "volumes/content-000001/0", "snapshots/"])
def test_damage_in_the_copy_is_sent_again_under_another_name(site, start, harm, options):
    site.replicate()
    site.add("note.txt", b"a short note")
    site.replicate()
    harm(site.pieces(start)[0])
    damaged = tree(site.copy)

    site.replicate(*options)

    after = tree(site.copy)
    assert len(after.keys() - damaged.keys()) == (2 if start == "snapshots/" else 1)
    assert all(after[name] == damaged[name] for name in damaged.keys() & after.keys())
    assert holdings(site.restore()) == holdings(site.archive)


def test_damage_in_the_archive_never_replaces_what_the_copy_has_sound(site):
    site.replicate()
    flip(site.archive.path / "volumes/content-000001/000001.pack")
    before = tree(site.copy)

    report = site.replicate("--read-all", status=1)

    assert "repair" in report["troubles"][0] and tree(site.copy) == before


def test_a_damaged_pack_blocks_no_other_and_is_itself_copied_for_what_it_has(site):
    flip(site.archive.path / "volumes/content-000001/000001.pack", 100)

    assert "no sound one either" in site.replicate(status=1)["troubles"][0]

    restored = site.restore(status=1)
    assert restored.contents("lunch OR attached") == [b"memo attached", b"lunch menu"]


def test_a_damaged_ledger_is_not_copied(site):
    site.replicate()
    site.add("note.txt", b"a short note")
    flip(site.archive.path / "ledger/00000000.entries")
    before = tree(site.copy)

    site.archive.run("replicate", site.copy, status=1)

    assert tree(site.copy) == before


def test_destroyed_records_are_tracked_until_each_copy_is_rid_of_them(site, tmp_path):
    first = site.replicate()["copy"]
    second = site.archive.summary("replicate", tmp_path / "second")["copy"]
    untouched = site.pieces("volumes/content-000002")
    plan = site.dispose()["plan"]
    third = site.archive.summary("replicate", tmp_path / "third")

    def named():
        return [row["name"] for row in site.archive.summary("certificate", plan)["copies"]]

    assert named() == [first, second] and not third["holds_destroyed"]
    assert f"the copy {first}, at {site.copy}" in site.archive.printed("certificate", plan)
    assert [row["holds_destroyed"] for row in site.archive.rows("copies", "list")] == [
        True, True, False]

    report = site.replicate()

    assert report["removed"] > 2 and not report["holds_destroyed"] and named() == [second]
    assert site.pieces("volumes/content-000002") == untouched
    assert len(site.pieces("volumes/content-000001/000001")) == 1
    assert len(site.pieces("volumes/register-000001/000001")) == 1
    restored = site.restore("--checkpoint", site.checkpoint())
    assert traces(restored, "doomedword", "later") == ["later"]

    site.archive.run("copies", "forget", second, "--reason", "shredded")
    assert named() == [] and files_under(tmp_path / "second")


def test_a_retired_pack_stays_until_its_replacement_is_in_the_copy(site):
    site.replicate()
    (former,) = site.pieces("volumes/content-000001/000001")
    plan = site.dispose()["plan"]
    flip(site.archive.path / "volumes/content-000001/000001.pack")

    assert site.replicate(status=1)["holds_destroyed"]

    assert former.exists() and site.archive.summary("certificate", plan)["copies"]


def test_an_offline_volume_that_the_copy_lacks_is_named(site):
    site.take_offline()

    assert "lacks content-000001" in site.replicate(status=1)["troubles"][0]

    site.archive.run("volume", "attach", "1")
    site.replicate()
    site.archive.run("volume", "detach", "1")
    assert site.replicate("--read-all")["troubles"] == []


def test_a_copy_can_be_made_during_an_ingest(site):
    for n in range(300):
        write(site.share / f"more/{n}.txt", f"more {n} {noise(2000, n).hex()}")

    with site.archive.start("ingest", site.share) as ingest:
        site.replicate()
        ingest.communicate()

    restored = site.restore()
    assert restored.count("size>=0") == restored.summary("status")["records"] + 1
