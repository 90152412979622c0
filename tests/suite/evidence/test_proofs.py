"""A proof shows one record to someone who has only the public key."""
import base64
import hashlib
import json
import shutil
from types import SimpleNamespace

import pytest

from harness import Archive, call, refusal, write


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    """What a third party is handed. The archive itself is gone."""
    folder = tmp_path_factory.mktemp("court")
    archive = Archive.create(folder / "archive")
    for number in range(9):
        write(folder / f"share/exhibit{number}.txt", f"statement {number}")
    archive.ingest(folder / "share", "--custodian", "Treasurer")
    record = archive.only("exhibit4")["id"]
    archive.run("prove", record, "-o", folder / "bare.json")
    archive.run("prove", record, "--details", "-o", folder / "full.json")
    key = write(folder / "public.key", archive.run("public-key").stdout)
    shutil.rmtree(archive.path)
    return SimpleNamespace(record=record, key=key, bare=folder / "bare.json",
                           full=folder / "full.json", share=folder / "share")


def check(court, proof, *args, **options):
    return call("check-proof", proof, "--public-key", court.key, *args, **options)


def test_a_proof_names_the_record_and_its_hash(court):
    shown = json.loads(check(court, court.bare, "--json").stdout)

    assert shown["id"] == court.record
    assert shown["sha256"] == hashlib.sha256(b"statement 4").hexdigest()
    assert court.bare.stat().st_size < 2000


def test_a_proof_tells_the_document_from_any_other(court):
    check(court, court.bare, "--file", court.share / "exhibit4.txt")

    done = check(court, court.bare, "--file", court.share / "exhibit5.txt", status=1)

    assert b"is not the record" in done.stderr


def test_details_are_disclosed_only_on_request(court):
    bare, full = (check(court, proof).stdout for proof in (court.bare, court.full))

    assert b"exhibit4" in full and b"Treasurer" in full
    assert b"exhibit4" not in bare and "detail" not in json.loads(court.bare.read_text())


def altered_base64(text):
    raw = bytearray(base64.b64decode(text))
    raw[-3] ^= 1
    return base64.b64encode(raw).decode()


@pytest.mark.parametrize("member, alter", [
    ("id", lambda text: text + "0"),
    ("sha256", lambda text: hashlib.sha256(b"forged").hexdigest()),
    ("salt", altered_base64), ("entry", altered_base64), ("detail", altered_base64),
    ("path", lambda path: path[:-1]), ("path", lambda path: path[::-1]),
    ("path", lambda path: path + path[:1]),
    ("checkpoint", lambda text: text.replace("\n", "\n1", 1)),
])
def test_an_altered_proof_does_not_hold(court, tmp_path, member, alter):
    proof = json.loads(court.full.read_text())
    proof[member] = alter(proof[member])

    done = check(court, write(tmp_path / "forged.json", json.dumps(proof)), status=1)

    assert done.stdout == b"" and b"does not hold" in done.stderr


def test_a_proof_does_not_hold_under_another_key(court, archive):
    other = archive.run("public-key").stdout.decode().strip()

    assert call("check-proof", court.bare, "--public-key", other, status=1).stdout == b""


def test_a_proof_survives_being_saved_on_windows(court, tmp_path):
    text = json.dumps(json.loads(court.bare.read_text()), indent=2).replace("\n", "\r\n")

    check(court, write(tmp_path / "proof.json", text.encode("utf-16")))


def test_what_is_no_proof_or_has_no_key_is_refused(court):
    assert "key" in refusal("check-proof", court.bare)
    assert "proof" in refusal("check-proof", court.key, "--public-key", court.key)
    assert "key" in refusal("check-proof", court.bare, "--public-key", court.bare)
