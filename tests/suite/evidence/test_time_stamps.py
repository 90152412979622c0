"""RFC 3161 time stamps, against `openssl ts` behind a local server."""
import subprocess
from datetime import datetime, timezone

import pytest

from evidence_tools import Forger, message, snapshot, verified
from harness import days_later, write
from reader.evidence import Message
from servers import Authority, free_port, serving


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("authority"), days=30)
    with serving(authority) as authority.url:
        authority.options = ("--url", authority.url, "--authority", authority.root)
        yield authority


def test_a_stamp_is_kept_in_the_ledger_and_checked_by_verify_and_by_openssl(
        site, authority, tmp_path):
    archive, size = site.archive, site.archive.summary("checkpoint")["entries"]
    first = archive.summary("stamp", "take", *authority.options)
    assert archive.summary("stamp", "take") == first
    site.add("note.txt", b"a short note")
    archive.run("key", "rotate")

    second = archive.summary("stamp", "take")

    assert first["entries"] == size and "Test stamps" in first["signer"]
    assert abs(datetime.fromisoformat(first["time"]) - datetime.now(timezone.utc)).seconds < 300
    assert archive.rows("stamp", "list") == [first, second] and verified(archive)
    for options in (), ("--public-key", site.public, "--authority", authority.root):
        report = archive.summary("verify", *options, **days_later(400))
        assert (report["time_stamps"], report["stamped_entries"]) == (2, second["entries"])
    archive.run("stamp", "export", str(first["entry"]), tmp_path / "out")
    subprocess.run(["openssl", "ts", "-verify", "-data", "checkpoint.txt", "-in", "stamp.tsr",
                    "-CAfile", authority.root], cwd=tmp_path / "out", check=True,
                   capture_output=True)
    site.replicate()
    assert site.restore().summary("verify")["time_stamps"] == 2


def test_an_auditor_s_own_certificates_count_and_not_the_ledger_s(archive, authority, tmp_path):
    archive.run("stamp", "take", *authority.options)
    other = Authority(tmp_path / "other")
    bundle = other.root.read_text() + "\nThe second:\n" + authority.root.read_text()

    assert "trusted authority" in archive.printed("verify", "--authority", other.root, status=1)
    for content in (bundle.replace("\n", "\r\n").encode("utf-16"),
                    authority.openssl("x509", "-in", "root.pem", "-outform", "DER")):
        archive.run("verify", "--authority", write(tmp_path / "roots", content))
    assert "no certificate" in archive.refusal("verify", "--authority", write(tmp_path / "x", "x"))


def test_a_stamp_cannot_be_moved_to_another_history(archive, authority):
    archive.run("stamp", "take", *authority.options)
    forger = Forger(archive)
    stamp = Message(forger.ledger.entries[-1].data(8))

    forger.append("time-stamped", message(stamp.fields | {2: 2}))
    forger.sign()

    assert "of another checkpoint" in archive.printed("verify", status=1)


def test_a_reply_that_does_not_hold_is_not_recorded(archive, authority, tmp_path):
    replies = []

    def replay(request, body):
        replies.append(authority(request, body))
        return replies[0]

    def said(answer, root=authority.root):
        with serving(answer) as url:
            return archive.warned("stamp", "take", "--url", url, "--authority", root, status=1)

    before = snapshot(archive)
    assert "trusted authority" in said(replay, Authority(tmp_path / "other").root)
    assert "another request" in said(replay)
    assert "not an RFC 3161 reply" in said(lambda *_: (200, b"<html>Please log in</html>"))
    assert "answered 403" in said(lambda *_: (403, b""))
    assert "refused, with status 2" in said(lambda request, _: authority(request, b"junk"))
    assert "no time stamp was had" in archive.warned(
        "stamp", "take", "--url", f"http://127.0.0.1:{free_port()}", "--authority", authority.root,
        status=1)
    assert "needs --url" in archive.refusal("stamp", "take")
    assert snapshot(archive) == before


def test_a_clock_that_is_wrong_is_pointed_out(archive, authority):
    assert "ahead of the authority's" in archive.warned("stamp", "take", *authority.options,
                                                        **days_later(2))
