"""Keys change, and all that was signed or stored before stays good."""
import json

import pytest

from evidence_tools import Forger, assert_only_grew, read, snapshot, verified
from harness import Archive, call, flip, write
from sites import holdings
from strikes import THINNING


def papers(site, plan, name):
    """Each thing that the archive signs, with the command that checks it."""
    archive, path = site.archive, site.folder / name
    archive.run("prove", archive.only("lunch")["id"], "-o", f"{path}.proof")
    archive.run("receipt", "issue", "lunch", "-o", f"{path}.receipt")
    archive.run("certificate", plan, "--out", f"{path}.json", "--pdf", f"{path}.pdf")
    return [("check-proof", f"{path}.proof"), ("receipt", "check", f"{path}.receipt"),
            ("check-certificate", f"{path}.json"), ("check-certificate", f"{path}.pdf")]


def test_the_same_public_key_checks_what_was_signed_before_and_after(site):
    archive, plan = site.archive, site.dispose()["plan"]
    old, checkpoint, before = papers(site, plan, "old"), site.checkpoint(), snapshot(archive)
    retired = (archive.path / "keys/signing.key").read_bytes()

    for _ in range(2):
        archive.run("key", "rotate", "--reason", "yearly")

    assert_only_grew(before, archive)
    assert archive.run("public-key").stdout == site.public.read_bytes()
    assert retired not in snapshot(archive, "keys").values() and len(snapshot(archive, "keys")) == 4
    keys = [row["public_key"] for row in archive.rows("key", "list")]
    assert len(set(keys)) == 3 and archive.printed("public-key", "--current").strip() == keys[2]
    new = papers(site, plan, "new")
    for command in old + new:
        call(*command, "--public-key", site.public)
    for command in new:
        call(*command, "--public-key", keys[2])
    for command in old:
        call(*command, "--public-key", keys[2], status=1)
    for key in keys:
        archive.run("verify", "--public-key", key, "--checkpoint", checkpoint)
    archive.run("receipt", "rerun", site.folder / "old.receipt")
    read("verify", archive.path, "--checkpoint", checkpoint)
    read("proof", site.folder / "new.proof", "--key", site.public)


def test_a_retired_key_cannot_sign_for_the_archive(site):
    forger = Forger(site.archive)
    site.archive.run("key", "rotate")
    current = site.archive.printed("public-key", "--current").strip()
    forger.lines = Forger(site.archive).lines
    forger.lines = [line for line in forger.lines if not line.startswith("keys ")]

    forger.sign()

    site.archive.run("verify", "--public-key", current, status=1)
    assert "not signed by the key of entry" in site.archive.printed(
        "verify", "--public-key", site.public, status=1)
    site.archive.run("ingest", site.share, status=2)


def test_a_key_that_nobody_endorsed_is_not_followed(site, tmp_path):
    site.archive.run("key", "rotate")
    head = (site.archive.path / "ledger/head").read_bytes()

    for at in range(head.rindex("\u2014".encode()), len(head), THINNING * 3):
        flip(site.archive.path / "ledger/head", at)
        site.archive.run("checkpoint", status=1)
        write(site.archive.path / "ledger/head", head)


def test_the_passphrase_is_set_changed_forgotten_and_removed(site, tmp_path):
    archive = site.archive
    first, second = (write(tmp_path / name, f"{name} words\n") for name in ("first", "second"))

    archive.run("key", "passphrase", "--new-passphrase-file", first)
    assert "passphrase" in archive.refusal("search", "lunch")
    assert "no terminal" in archive.refusal("key", "passphrase", "--passphrase-file", first)
    archive.run("key", "passphrase", "--passphrase-file", first, "--new-passphrase-file", second)
    assert "is wrong" in archive.refusal("search", "lunch", "--passphrase-file", first)
    assert archive.count("lunch", "--passphrase-file", second) == 1

    (archive.path / "keys/storage.key").unlink()
    archive.run("key", "passphrase", "--recovery-key", site.key, "--none")

    assert len(verified(archive).ledger.having("key-changed")) == 3


def test_a_new_recovery_key_opens_the_copy_once_that_is_up_to_date(site, tmp_path):
    site.replicate()
    old = site.key
    assert "outside" in site.archive.refusal("key", "recovery", "-o", site.archive.path / "key")
    site.archive.refusal("key", "recovery", "-o", old)

    site.archive.run("key", "recovery", "-o", tmp_path / "new")

    site.archive.run("verify")
    site.restore(name="by-old")
    site.replicate()
    site.restore(status=2)
    site.key = tmp_path / "new"
    restored = site.restore()
    assert holdings(restored) == holdings(site.archive)
    restored.run("verify")
    shown = json.loads(restored.run("key", "recovery", "--json").stdout)["recovery_key"]
    read("verify", restored.path, "--recovery-key", write(tmp_path / "shown", shown))
    flip(restored.path / "keys/recovery.wrapped")
    assert "recovery key would not work" in restored.printed("verify", status=1)


@pytest.mark.full
def test_rotations_are_limited_so_that_a_restore_always_has_room(tmp_path):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "key")
    for _ in range(200):
        archive.run("key", "rotate")

    assert "200 times" in archive.refusal("key", "rotate")
    archive.run("replicate", tmp_path / "copy")
    call("restore", tmp_path / "copy", tmp_path / "restored", "--recovery-key", tmp_path / "key")
