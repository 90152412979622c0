"""Volumes go offline and come back, and all but their bytes can be had meanwhile."""
import json
import os
import shutil
import subprocess

import pytest

from evidence_tools import Forger, read, sha256, snapshot, traces, verified
from harness import LONG_AGO, Archive, call, files_under, flip, write
from samples import noise
from sites import FIRST, SECOND, holdings, tree
from strikes import THINNING


def states(archive):
    return {row["volume"]: row["state"] for row in archive.rows("volume", "list")}


def check_volume(site, *options, **more):
    return call("check-volume", site.disk, "--public-key", site.public, *options, **more)


def test_sealing_sends_later_records_to_a_new_volume(site):
    assert site.archive.summary("volume", "seal")["volume"] == "content-000002"
    assert "sealed already" in site.archive.refusal("volume", "seal")
    site.archive.run("volume", "seal", "register-1")
    site.add("note.txt", b"a short note")

    assert states(site.archive) == {
        "content-000001": "sealed", "content-000002": "sealed", "content-000003": "open",
        "register-000001": "sealed", "register-000002": "open"}
    verified(site.archive)


def test_a_volume_goes_to_the_vault_and_comes_back(site):
    archive, before = site.archive, holdings(site.archive)
    doomed = archive.only("doomedword")["id"]
    archive.run("volume", "export", "content-000001", site.disk, "--label", "D-1")
    archive.run("volume", "detach", "1", "--place", "the vault", "--person", "the courier")
    site.disk.rename(site.folder / "away")

    assert os.listdir(archive.path / "volumes/content-000001") == ["MANIFEST"]
    assert states(archive)["content-000001"] == "offline"
    archive.run("rebuild")
    assert archive.count("memo") == 3 and b"doomedword" in archive.run("text", doomed).stdout
    assert archive.summary("hold", "place", "suit", "--query", "doomedword", "--reason", "r")
    for item in doomed, archive.only("attached")["id"]:
        assert "content-000001 (on D-1, at the vault, with the courier)" in archive.warned(
            "get", item, status=1)
    assert archive.summary("verify")["offline_volumes"] == 1
    archive.run("verify", "--public-key", site.public)
    assert "offline" in archive.printed("status")
    verified(archive)
    assert "mount the medium D-1, at the vault" in archive.refusal("volume", "attach", "1")

    archive.run("volume", "move", "d-1", "--place", "the court")
    archive.run("volume", "attach", "1", site.folder / "away", "--place", "the server room")

    assert holdings(archive) == (before[0], ["suit"]) and verified(archive)
    handovers = [(row["action"], row["label"], row["place"], row["actor"] != "")
                 for row in archive.rows("log") if "label" in row]
    assert handovers == [("volume-exported", "D-1", None, True),
                         ("volume-detached", "D-1", "the vault", True),
                         ("medium-moved", "D-1", "the court", True),
                         ("volume-attached", "D-1", "the server room", True)]


def test_what_is_offline_is_neither_damage_nor_a_reason_for_a_false_version(site):
    site.take_offline()

    assert site.archive.ingest(site.share, "--reread")["stored"] == 0
    assert "content-000001 (on D-1" in site.archive.warned("reprocess", "--query", "size>=0")
    assert "damaged" not in [row["reason"] for row in site.archive.rows("exceptions")]

    site.add("twin.txt", FIRST)
    site.add("memo.txt", SECOND + b" more")
    assert site.archive.contents("name:twin.txt OR more") == [FIRST, SECOND + b" more"]


@pytest.mark.parametrize("command, cause", [
    ("export register-1 DISK --label L", "never goes offline"),
    ("export 2 DISK --label L", "volume seal"), ("export 9 DISK --label L", "no volume"),
    ("export tape DISK --label L", "not a volume"), ("export 1 DISK", "--label"),
    ("export 1 ARCHIVE/state --label L", "in an archive"), ("detach 1", "not been exported"),
    ("attach 1 ARCHIVE", "not offline"), ("move L --place here", "no medium"),
    ("forget L", "--reason")])
def test_a_mistake_is_refused(site, command, cause):
    before = snapshot(site.archive)
    words = command.replace("DISK", str(site.disk)).replace("ARCHIVE", str(site.archive.path))

    assert cause in site.archive.refusal("volume", *words.split())
    assert snapshot(site.archive) == before and not site.disk.exists()


def test_a_volume_leaves_only_when_its_export_reads_back(site):
    site.archive.run("volume", "export", "1", site.disk, "--label", "D-1")
    before, exported = snapshot(site.archive), tree(site.disk)
    detach = ("volume", "detach", "1", "--place", "the vault")

    for name in "000001.pack", "MANIFEST", "DETAILS", "LABEL":
        for harm in flip, os.unlink:
            harm(site.disk / "content-000001" / name)
            assert "stays" in site.archive.warned(*detach, status=1)
            write(site.disk / "content-000001" / name, exported[f"content-000001/{name}"])
    assert "--place" in site.archive.warned("volume", "detach", "1", status=2)
    pack = site.disk / "content-000001/000001.pack"
    pack.unlink()
    pack.symlink_to(site.archive.path / "volumes/content-000001/000001.pack")
    assert "own file" in site.archive.refusal(*detach)
    shutil.rmtree(site.disk)
    assert "mount the medium" in site.archive.refusal(*detach)

    assert snapshot(site.archive) == before


def test_a_damaged_volume_is_not_exported_and_another_archive_s_is_not_replaced(site, tmp_path):
    other = Archive.create(tmp_path / "other")
    other.ingest(site.share)
    other.run("volume", "seal")
    other.run("volume", "export", "1", tmp_path / "theirs", "--label", "X")
    before = tree(tmp_path / "theirs")

    assert "not an export of this archive" in site.archive.refusal(
        "volume", "export", "1", tmp_path / "theirs", "--label", "D-1")
    assert tree(tmp_path / "theirs") == before

    site.take_offline()
    assert "another archive's" in site.archive.refusal("volume", "attach", "1", tmp_path / "theirs")
    site.archive.run("volume", "attach", "1")
    flip(site.archive.path / "volumes/content-000001/000001.pack")
    assert "repair" in site.archive.warned("volume", "export", "1", site.disk, "--label", "D-1",
                                           status=1)
    check_volume(site)


def test_a_medium_is_checked_with_the_public_key_alone_and_with_sha256sum(site, tmp_path):
    site.archive.run("key", "rotate")
    site.take_offline()
    sealed = site.archive.rows("volume", "list")[0]["manifest_sha256"]
    shutil.rmtree(site.archive.path)
    folder = site.disk / "content-000001"

    assert json.loads(check_volume(site, "--json").stdout)["sound"]
    subprocess.run(["sha256sum", "--check", "--quiet", "MANIFEST"], cwd=folder, check=True)
    assert sha256((folder / "MANIFEST").read_bytes()) == sealed
    for name in "MANIFEST", "DETAILS":
        assert sha256((folder / name).read_bytes()) in (folder / "LABEL").read_text()
    other = Archive.create(tmp_path / "other").printed("public-key").strip()
    call("check-volume", folder, "--public-key", other, status=1)
    assert not any(word in content for content in tree(site.disk).values()
                   for word in (b"doomedword", b"secretname"))


def test_a_medium_and_the_recovery_key_give_its_records_back(site, tmp_path):
    site.take_offline()
    shutil.rmtree(site.archive.path)

    report = json.loads(check_volume(site, "--recovery-key", site.key, "--out", tmp_path / "out",
                                     "--json").stdout)

    assert sorted(map(type(tmp_path).read_bytes, files_under(tmp_path / "out"))) == sorted(
        [FIRST, SECOND, site.files["secretname.eml"]])
    assert {row["custodian"] for row in report["written"]} == {"Ana"}
    listed = read("medium", site.disk / "content-000001", "--key", site.public, "--recovery-key",
                  site.key).stdout.splitlines()
    assert [json.loads(row)["path"] for row in listed] == [row["path"] for row in report["written"]]


@pytest.mark.parametrize("stride", [97 * THINNING, pytest.param(1, marks=pytest.mark.full)])
def test_a_flipped_bit_anywhere_on_a_medium(site, stride):
    site.take_offline()
    files = tree(site.disk)
    places = [(name, at) for name, content in files.items() if not name.endswith("README.txt")
              for at in range(len(content))]

    for name, at in places[::stride]:
        flip(site.disk / name, at)
        check_volume(site, status=1)
        write(site.disk / name, files[name])
    print("FLIPPED", len(places[::stride]))
    assert len(places) > 3000


def test_one_damaged_pack_keeps_no_other_offline(site):
    site.archive.run("volume", "seal")
    site.archive.run("volume", "export", "2", site.disk, "--label", "D-2")
    site.archive.run("volume", "detach", "2", "--place", "the vault")
    flip(max(files_under(site.disk), key=os.path.getsize))

    assert "repair" in site.archive.warned("volume", "attach", "2", status=1)

    assert site.archive.contents("lunch") == [b"lunch menu"]


def test_a_record_across_two_volumes_names_both(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    archive.ingest(write(share / "large.bin", noise(2_200_000)).parent)
    for volume in "1", "2":
        archive.run("volume", "export", volume, tmp_path / "disk", "--label", f"D-{volume}")
        archive.run("volume", "detach", volume, "--place", "the vault")

    said = archive.run("get", archive.only("large")["id"], status=1)

    assert said.stdout == b"" and b"(on D-1, at the vault) and content-000002" in said.stderr


def test_a_head_cannot_call_a_lost_volume_offline(site):
    forger = Forger(site.archive)
    forger.lines.append("offline content-000001 3")
    forger.sign()
    (site.archive.path / "volumes/content-000001/000001.pack").unlink()

    assert "untrue" in site.archive.printed("verify", "--public-key", site.public, status=1)


def test_records_stay_pending_until_their_media_are_fetched(site):
    archive = site.archive
    site.take_offline()

    plan = archive.summary("dispose", "plan")
    archive.run("dispose", "approve", plan["plan"])

    assert (plan["due"], plan["pending"]) == (1, 1)
    assert [(row["volume"], row["records"]) for row in plan["media"]] == [("content-000001", 1)]
    assert "(on D-1, at the vault)" in archive.printed("dispose", "show", plan["plan"])
    assert "stays pending" in archive.refusal("dispose", "run", plan["plan"])
    assert archive.count("doomedword") == 1

    archive.run("volume", "attach", "1")
    assert archive.summary("dispose", "run", plan["plan"])["destroyed"] == 1
    assert traces(archive, "doomedword") == []


def test_what_is_here_goes_and_what_is_offline_waits_for_the_next_plan(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", prefix=LONG_AGO)
    for word in "first", "second", "third":
        archive.ingest(write(share / "memo.txt", f"memo {word}").parent, prefix=LONG_AGO)
        archive.run("volume", "seal", prefix=LONG_AGO)
    archive.run("volume", "export", "1", tmp_path / "disk", "--label", "D-1")
    archive.run("volume", "detach", "1", "--place", "the vault")
    waiting = archive.only("first")["id"]
    plan = archive.summary("dispose", "plan")["plan"]
    archive.run("dispose", "approve", plan)

    report = archive.summary("dispose", "run", plan)

    assert (report["destroyed"], report["pending"], report["gone"]) == (1, 1, 0)
    certificate = archive.summary("certificate", plan, "--pdf", tmp_path / "certificate.pdf")
    assert certificate["pending"]["ids"] == [waiting] and certificate["copies"] == []
    assert {"id": waiting, "standing": "pending"}.items() <= archive.rows(
        "dispose", "show", plan, "--records")[0].items()
    assert archive.summary("dispose", "plan")["pending"] == 1 and archive.count("memo") == 2


def test_a_medium_with_destroyed_records_is_tracked_until_it_is_refreshed_or_gone(site, tmp_path):
    archive = site.archive
    for label, folder in ("D-1", site.disk), ("D-2", tmp_path / "twin"):
        archive.run("volume", "export", "1", folder, "--label", label)
    plan = site.dispose()["plan"]

    def named():
        return [row["name"] for row in archive.summary("certificate", plan)["copies"]]

    assert named() == ["D-1", "D-2"]
    assert "export it again" in archive.warned("volume", "detach", "1", "--place", "p", status=2)
    assert "is the medium D-1" in archive.refusal("volume", "export", "1", site.disk,
                                                  "--label", "N")

    site.take_offline()

    assert named() == ["D-2"] and os.listdir(site.disk) == ["content-000001"]
    assert json.loads(check_volume(site, "--recovery-key", site.key, "--json").stdout)[
        "records_read"] == 2
    assert "earlier form" in archive.refusal("volume", "attach", "1", tmp_path / "twin")
    assert "only medium" in archive.refusal("volume", "forget", "D-1", "--reason", "lost")
    archive.run("volume", "forget", "D-2", "--reason", "shredded")
    assert named() == []


def test_a_later_record_that_shares_its_bytes_must_be_on_the_medium_too(site):
    site.archive.run("volume", "export", "1", site.disk, "--label", "D-1")
    site.add("twin.txt", FIRST)

    assert "export it again" in site.archive.warned("volume", "detach", "1", "--place", "p",
                                                    status=2)
