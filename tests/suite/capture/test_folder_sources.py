"""Folders as named sources: permissions, moves, orders and continuous capture."""
import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from crawling import counts, crawl, events, paths, running, source_row, state
from harness import UNPRIVILEGED, Item, wait_for, write

NO_CHORES = [f"--{chore}=never" for chore in ("ocr", "retention", "verify")]


def set_acl(path, *words):
    if not shutil.which("setfacl") or subprocess.run(["setfacl", *words, path]).returncode:
        pytest.skip("there are no ACLs here")


def test_owners_and_acls_are_recorded_and_a_change_is_no_new_version(archive, share):
    file = write(share / "pay.txt", "salaries")
    file.chmod(0o600)
    set_acl(file, "-m", "u:54321:rw,g:54322:r")
    archive.run("source", "add", "hr", share)
    crawl(archive)

    def rights():
        return {grant.get("who"): grant["rights"] for grant in Item(archive, file).access}

    assert Item(archive, file).source_properties["file owner"] == [pwd.getpwuid(os.getuid())[0]]
    assert (rights()["54321"], rights()["54322"], rights()[None]) == (
        ["read", "write"], ["read"], [])
    set_acl(file, "-n", "-x", "g:54322")
    assert counts(crawl(archive)) == {"unchanged": 1} and "54322" not in rights()
    set_acl(file, "-m", "m::r")
    assert counts(crawl(archive)) == {"unchanged": 1} and rights()["54321"] == ["read"]
    crawl(archive, "--reread")
    set_acl(file, "-b")
    file.chmod(0o604)
    crawl(archive)
    assert [row["mode"] for row in events(archive, "changed")] == ["0660", "0640", "0604"]
    assert len(archive.rows("history", file)) == 1


def test_what_a_new_rule_leaves_out_is_not_gone(archive, share):
    files = [write(share / name, name) for name in ("a.txt", "old/b.txt", "c.tmp")]
    archive.run("source", "add", "hr", share)
    crawl(archive)
    archive.run("source", "change", "hr", "--rules", "exclude old", "--skip-types", "tmp")
    assert counts(crawl(archive)) == {"unchanged": 1, "excluded": 2}
    assert {state(archive, file) for file in files} == {"current"}


@pytest.mark.parametrize("mount_point", [True, False])
def test_an_unmounted_share_is_no_mass_deletion(archive, share, mount_point):
    lost = write(share / "a/lost.txt", "lost")
    write(share / "b/kept.txt", "kept")
    archive.run("source", "add", "hr", share / "a", share / "b")
    crawl(archive)
    fresh = source_row(archive, "hr")["fresh"]
    (share / "a").rename(share / "away")
    if mount_point:
        (share / "a").mkdir()
    write(share / "b/new.txt", "new")

    assert counts(crawl(archive, status=1)) == {"stored": 1, "unchanged": 1}
    archive.run("crawl", "hr", "--only", lost, status=1)

    row = source_row(archive, "hr")
    assert (state(archive, lost), row["state"], row["fresh"]) == ("current", "failing", fresh)
    (share / "away").rename(share / "a")
    assert counts(crawl(archive)) == {"unchanged": 3}
    assert source_row(archive, "hr")["state"] == "idle"


def test_a_look_at_some_paths_judges_no_others(archive, share):
    for name in "hr/a.txt", "hr-legal/b.txt", "c.txt":
        write(share / name, name)
    archive.run("source", "add", "hr", share)
    crawl(archive)
    shutil.rmtree(share / "hr")
    shutil.rmtree(share / "hr-legal")
    write(share / "d.txt", "d").chmod(0)
    assert counts(crawl(archive, "hr", "--only", share / "hr", "--only", share / "hr/a.txt")) == {
        "vanished": 1}
    crawl(archive, "hr", "--only", share / "d.txt", status=1, prefix=UNPRIVILEGED)
    assert source_row(archive, "hr")["failed"] == 1
    assert "--only" in archive.refusal("crawl", "hr", "--only", share.parent)


def test_a_move_keeps_history_holds_rules_and_custodians(archive, tmp_path):
    old, new = tmp_path / "old share", tmp_path / "new"
    for name in "ana/same.txt", "ana/edited.txt", "tmp/junk.txt":
        write(old / name, f"first of {name}")
    archive.run("source", "add", "hr", old, "--rules", f"exclude {old}/tmp",
                "--custodians", f"{old}/* -> \\1")
    crawl(archive)
    archive.run("hold", "place", "suit", "--source", old / "ana", "--reason", "suit")
    shutil.copytree(old, new)
    shutil.rmtree(old)
    write(new / "ana/edited.txt", "second")
    write(new / "ana/later.txt", "later")
    assert "no start address" in archive.refusal("source", "move", "hr", tmp_path / "old", new)

    archive.run("source", "move", "hr", old, new, "--reason", "new server")

    assert counts(crawl(archive)) == {"stored": 3, "renamed": 2, "excluded": 1}
    assert [row["path"] for row in archive.rows("history", new / "ana/edited.txt")] == [
        f"{old}/ana/edited.txt", f"{new}/ana/edited.txt"]
    held = archive.rows("hold", "show", "suit", "--records")
    assert sorted(row["path"] for row in held) == paths(archive) and len(held) == 5
    assert {row["custodian"] for row in held} == {"ana"}
    assert counts(crawl(archive)) == {"unchanged": 3, "excluded": 1}


def slow_source(archive, share, *starts):
    """200 files in share/slow, which take 20 seconds until the bandwidth is raised."""
    for number in range(200):
        write(share / f"slow/{number:03}.txt", f"{number} ".ljust(1000, "x"))
    archive.run("source", "add", "hr", *starts, share / "slow", "--bandwidth", "10kB/s")


def interrupt(archive, order, *words):
    """Crawls until something of the slow folder is stored, and gives the order."""
    with running(archive, "crawl", *words) as process:
        wait_for(lambda: any("/slow/" in row["path"] for row in events(archive, "captured")))
        assert source_row(archive, "hr")["state"] == "crawling"
        assert "being crawled" in archive.refusal("source", "remove", "hr", "--reason", "done")
        assert archive.summary("source", order, "hr")["was_running"]
        assert process.wait(30) == 1
    assert "lost no place" in process.said
    archive.run("source", "change", "hr", "--bandwidth", "")


@pytest.mark.parametrize("order", ["pause", "stop"])
def test_pause_and_stop_lose_nothing(archive, share, order):
    write(share / "first/a.txt", "a")
    slow_source(archive, share, share / "first")
    interrupt(archive, order)
    assert source_row(archive, "hr")["state"] == {"pause": "paused", "stop": "unfinished"}[order]
    if order == "pause":
        assert source_row(archive, "hr")["next_crawl"] is None
        assert "source resume" in archive.refusal("crawl", "hr")
        archive.run("source", "resume", "hr")
    write(share / "first/b.txt", "b")
    report = crawl(archive)
    assert report["seen"] == 202 == len(events(archive, "captured")) and report["unchanged"] > 1


def test_a_walk_in_two_turns_remembers_what_failed_in_the_first(archive, share):
    slow_source(archive, share, share / "unmounted")
    interrupt(archive, "stop", "--scheduled")
    assert crawl(archive, "--scheduled", status=1)["seen"] == 200
    row = source_row(archive, "hr")
    assert row["fresh"] is None and "unmounted" in row["trouble"]


def test_a_held_custodian_s_files_come_first(archive, share):
    for name in "ana", "zoe":
        write(share / name / "a.txt", name)
    archive.run("source", "add", "hr", share, "--custodians", f"{share}/* -> \\1")
    archive.run("hold", "place", "suit", "--custodian", "Zoe", "--reason", "suit")
    assert counts(crawl(archive)) == {"stored": 2}
    assert [row["custodian"] for row in events(archive, "captured")] == ["zoe", "ana"]


def arrives(archive, path, content):
    write(path, content)
    wait_for(lambda: archive.rows("search", content, status=(0, 1)), 30)


def walks(archive):
    return sum(row["mode"] != "partial" for row in archive.rows("crawls"))


@pytest.fixture
def watched(archive, share):
    """The daemon, once it has walked a share that it will not walk again by the clock."""
    write(share / "x/first.txt", "first")
    archive.run("source", "add", "hr", share, "--continuous", "yes", "--rules", "exclude *.tmp")
    with running(archive, "daemon", *NO_CHORES) as process:
        wait_for(lambda: source_row(archive, "hr")["fresh"] and walks(archive))
        arrives(archive, share / "ready.txt", "ready")
        yield process


def test_changes_are_captured_as_they_happen_without_a_walk(archive, share, watched):
    before = walks(archive)
    write(share / "junk.tmp", "junk")
    write(share / os.fsdecode(b"--caf\xe9\n.txt"), "oddname")
    arrives(archive, share / "new/deep/er/a.txt", "nested")
    (share / "new").rename(share / "moved")
    (share / "x/first.txt").unlink()
    (share / "ready.txt").chmod(0o600)
    wait_for(lambda: events(archive, "renamed") and events(archive, "vanished")
             and events(archive, "changed"), 30)
    arrives(archive, share / "moved/deep/er/a.txt", "edited")
    assert [row["path"] for row in archive.rows("history", share / "moved/deep/er/a.txt")] == [
        f"{share}/{folder}/deep/er/a.txt" for folder in ("new", "moved", "moved")]
    assert (archive.count("oddname"), archive.count("junk"), walks(archive)) == (1, 0, before)


def test_a_folder_that_leaves_and_comes_back_is_watched_whole(archive, share, watched):
    away = (share / "x").rename(share.parent / "away")
    write(away / "inner/a.txt", "outside")
    wait_for(lambda: events(archive, "vanished"), 30)
    away.rename(share / "x")
    wait_for(lambda: archive.rows("search", "outside", status=(0, 1)), 30)
    arrives(archive, share / "x/inner/b.txt", "afterwards")


def test_news_that_the_kernel_drops_is_made_up_for_by_a_walk(archive, share, watched):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    junk = [write(share / f"{name}.tmp", "") for name in "ab"]
    watched.send_signal(signal.SIGSTOP)
    try:
        for number in range(room + 100):
            os.utime(junk[number % 2])
        write(share / "unheard/a.txt", "unheard")
    finally:
        watched.send_signal(signal.SIGCONT)
    wait_for(lambda: archive.rows("search", "unheard", status=(0, 1)), 30)
    arrives(archive, share / "unheard/b.txt", "afterwards")


def test_a_timed_walk_captures_what_the_watcher_did_not_hear(archive, share):
    """As on a network mount, a write through a link elsewhere gives the folder no event."""
    outside = write(share.parent / "outside.txt", "first")
    os.link(outside, share / "a.txt")
    archive.run("source", "add", "hr", share, "--continuous", "every 2 seconds")
    with running(archive, "daemon", *NO_CHORES):
        wait_for(lambda: walks(archive) >= 2, 30)
        arrives(archive, outside, "unheard")
    assert walks(archive) == len(archive.rows("crawls"))
