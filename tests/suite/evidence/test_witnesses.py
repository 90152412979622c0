"""Checkpoints kept elsewhere catch a rollback or a fork."""
import shutil

import pytest

from harness import Archive, files_under, flip
from servers import WebWitness, free_port, serving


@pytest.fixture(params=["folder", "web"])
def witness(request, tmp_path):
    """Its address."""
    if request.param == "folder":
        yield str(tmp_path / "witness")
    else:
        with serving(WebWitness()) as url:
            yield url + "/checkpoints"


def grow(archive, *names):
    for name in names:
        archive.run("matter", "create", name)


def test_a_rollback_and_a_fork_are_caught(archive, witness, tmp_path):
    unwitnessed = archive.copy(tmp_path / "unwitnessed")
    archive.run("witness", "add", witness)
    old = archive.copy(tmp_path / "old")
    for name in "ABCDE":
        grow(archive, name)
        assert archive.summary("witness", "publish")["added"]
    assert not archive.summary("witness", "publish")["added"]

    (heard,) = archive.summary("verify")["witnesses"]

    assert (heard["checkpoints"], heard["entries"]) == (7, 7)
    assert "rolled back" in old.printed("verify", status=1)
    old.run("verify", "--no-witness")
    key = archive.printed("public-key").strip()
    unwitnessed.run("verify", "--public-key", key, "--witness", witness, status=1)
    grow(old, *"UVWXYZ")
    assert "rewritten" in old.warned("witness", "publish", status=1)
    assert "rewritten" in old.warned("witness", "check", status=1)
    assert archive.summary("witness", "check")["checkpoints"] == 7


def test_a_witness_goes_on_through_a_rotation_and_serves_several_archives(
        archive, witness, tmp_path):
    other = Archive.create(tmp_path / "other")
    for each in archive, other:
        each.run("witness", "add", witness)
    archive.run("key", "rotate")
    archive.run("witness", "publish")

    assert [each.summary("witness", "check")["checkpoints"] for each in (archive, other)] == [3, 2]


def test_what_a_restore_lost_is_a_fault_until_it_is_confirmed_and_is_told_ever_after(site, witness):
    site.archive.run("witness", "add", witness)
    site.replicate()
    grow(site.archive, "A", "B", "C")
    seen = site.archive.summary("witness", "publish")["entries"]
    restored = site.restore()

    assert "the rest is lost" in restored.printed("verify", status=1)
    restored.run("witness", "publish", status=1)

    restored.run("confirm-restore", "--reason", "checked with Legal")

    restored.run("witness", "publish")
    assert restored.summary("verify")["witnesses"][0]["lost"] == seen
    assert "restore has given up" in restored.printed("verify")
    site.archive.run("verify", status=1)


@pytest.mark.parametrize("harm, cause", [
    (lambda folder: files_under(folder)[0].unlink(), "has been removed"),
    (lambda folder: flip(files_under(folder)[0], 30), "checkpoint"),
    (shutil.rmtree, "not mounted, or was emptied")])
def test_a_witness_that_was_tampered_with_does_not_pass(archive, tmp_path, harm, cause):
    archive.run("witness", "add", tmp_path / "witness")
    harm(tmp_path / "witness")

    done = archive.run("verify", status=1)

    assert cause in (done.stdout + done.stderr).decode()


def test_one_that_is_gone_is_not_begun_again_and_can_be_removed(archive, tmp_path):
    for name in "gone", "kept":
        archive.run("witness", "add", tmp_path / name)
    shutil.rmtree(tmp_path / "gone")
    grow(archive, "A")

    assert archive.summary("witness", "publish", status=1)["address"] == str(tmp_path / "kept")

    assert not (tmp_path / "gone").exists() and "not mounted" in archive.printed("health", status=1)
    archive.run("witness", "remove", tmp_path / "gone", "--reason", "the auditor left")
    assert len(archive.summary("verify")["witnesses"]) == 1


def test_a_place_that_cannot_be_a_witness_is_not_recorded(archive):
    assert "rolled back with it" in archive.refusal("witness", "add", archive.path / "state/w")
    assert "no login" in archive.refusal("witness", "add", "http://me:secret@127.0.0.1:1/")
    assert "cannot reach" in archive.warned("witness", "add", f"http://127.0.0.1:{free_port()}",
                                            status=1)
    for answer, cause in [(lambda *_: (200, b"Please log in"), "login page"),
                          (lambda request, _: (404 if request.command == "GET" else 200, b""),
                           "does not read back"), (lambda *_: (403, b""), "answered 403")]:
        with serving(answer) as url:
            assert cause in archive.warned("witness", "add", url, status=1)

    assert archive.rows("witness", "list") == []
