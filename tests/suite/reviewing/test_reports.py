"""What status, history and log tell a person."""
import os
import pwd

import pytest

from harness import Archive, write


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    archive = Archive.create(folder / "archive")
    write(folder / "share/other.txt", "unrelated")
    for text in ("first draft", "second draft"):
        write(folder / "share/memo.txt", text)
        archive.ingest(folder / "share", "--custodian", "Counsel")
    return archive


def test_status_counts_what_is_there(story):
    status = story.summary("status")

    counts = [status[key] for key in ("documents", "records", "items", "crawls", "captured_bytes")]
    packs = (story.path / "volumes").glob("content-*/*")
    assert counts == [2, 3, 3, 2, len("unrelated" "first draft" "second draft")]
    assert status["content_bytes"] == sum(path.stat().st_size for path in packs)
    assert status["entries"] == len(story.rows("log"))


def test_status_remembers_the_last_verification_sound_or_not(story, tmp_path):
    copy = story.copy(tmp_path / "copy")
    assert b"never" in copy.run("status").stdout
    copy.run("verify")
    assert copy.summary("status")["last_verification"]["sound"]

    next((copy.path / "volumes").glob("content-*/*")).unlink()
    copy.run("verify", status=1)

    assert b"DAMAGED" in copy.run("status", status=None).stdout


def test_history_is_the_same_by_path_and_by_any_id(story):
    versions = story.rows("history", "memo.txt", cwd=story.path.parent / "share")

    assert [(row["version"], row["state"]) for row in versions] == [(1, "superseded"),
                                                                    (2, "current")]
    assert [story.get(row["id"]) for row in versions] == [b"first draft", b"second draft"]
    assert all(story.rows("history", row["id"]) == versions for row in versions)


def test_a_records_log_has_its_own_events_and_who_caused_them(story):
    record = story.only("first")["id"]

    rows = story.rows("log", record)
    shown = story.run("log", record).stdout.decode()

    assert {row["action"] for row in rows} == {"crawl-started", "captured", "extracted",
                                               "crawl-finished"}
    assert {row["actor"] for row in rows} == {f"{pwd.getpwuid(os.getuid()).pw_name}:{os.getuid()}"}
    assert "memo.txt" in shown and "Counsel" in shown and "other.txt" not in shown


def test_the_actor_is_the_account_whatever_the_environment_says(archive, share):
    write(share / "memo.txt", "pay")

    archive.ingest(share, env={"USER": "auditor", "LOGNAME": "auditor", "SUDO_USER": "auditor"})

    assert b"auditor" not in archive.run("log", "--json").stdout
