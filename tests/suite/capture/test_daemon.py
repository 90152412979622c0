"""The daemon: its schedules, its sharing of time, its ends, its figures and its unit."""
import contextlib
import re
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from builders.pictures import encode, tiff, writing
from crawling import add_farm, events, running, source_row
from disposal_tools import DUE, Dated
from harness import FAKETIME, PROGRAM, ROOT, Archive, files_under, wait_for, write
from servers import Authority, free_port, serving

NO_CHORES = [f"--{chore}=never" for chore in ("ocr", "retention", "verify")]
BRISK = ("daemon", "--turn", "300ms", *NO_CHORES)


def captured(archive, part=""):
    return [row for row in events(archive, "captured") if part in row["path"]]


def add_backlog(archive, share, name, *options):
    """1,000 files that take 100 seconds."""
    for number in range(1000):
        write(share / name / f"{number:03}.txt", f"{name} {number} ".ljust(1000, "x"))
    archive.run("source", "add", name, share / name, "--bandwidth", "10kB/s", *options)


def add_small(archive, share, name, *options):
    write(share / name / "first.txt", f"first of {name}")
    archive.run("source", "add", name, share / name, *options)


def scrape(port, path="/metrics"):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}{path}", timeout=30) as reply:
        assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        return reply.read().decode()


def figures(port):
    """By series, without the prefix; none while nothing listens."""
    with contextlib.suppress(urllib.error.URLError):
        return {name: int(value)
                for name, value in re.findall(r"^muniment_(.*) (\d+)$", scrape(port), re.M)}
    return {}


def test_each_schedule_runs_when_it_is_due_and_outlives_a_restart(tmp_path, farm, kind):
    archive = Dated.create(tmp_path / "archive")
    library = farm.site("/sites/legal").library("Contracts")
    library.save("a.txt", b"first")
    add_farm(archive, farm, kind, library.url, "--incremental", "every 2 days",
             "--full", "every 5 days")
    seen = []
    for archive.day in 0, 1, 3, 4, 6:
        library.save("a.txt", b"day %d" % archive.day)
        seen.append([(row["mode"], row["stored"])
                     for row in archive.rows("daemon", "--once", *NO_CHORES)])
    assert seen == [[("full", 2)], [], [("incremental", 2)], [], [("full", 2)]]


def test_continuous_crawls_bring_changes_and_quiet_ones_write_nothing(archive, farm, kind):
    library = farm.site("/sites/legal").library("Contracts")
    add_farm(archive, farm, kind, library.url, "--continuous", "every second")
    port = free_port()
    with running(archive, *BRISK, "--metrics", str(port)):
        wait_for(lambda: figures(port).get('source_crawls_total{source="legal"}', 0) >= 3)
        assert len(archive.rows("crawls")) == 1
        library.save("a.txt", b"brand new")
        wait_for(lambda: archive.rows("search", "brand", status=(0, 1)))
    assert [row["mode"] for row in archive.rows("crawls")] == ["full", "incremental"]


def hours_around(hours, zone=timezone.utc):
    middle = datetime.now(zone) + timedelta(hours=hours)
    return f"{middle - timedelta(hours=1):%H:%M}-{middle + timedelta(hours=1):%H:%M}"


def test_hours_pauses_and_never_bind_the_daemon_and_hours_bind_no_person(archive, share):
    hours = hours_around(0, timezone(timedelta(hours=9)))
    add_small(archive, share, "open", "--hours", hours, "--zone", "Asia/Tokyo")
    add_small(archive, share, "shut", "--hours", hours)
    add_small(archive, share, "manual", "--full", "never", "--incremental", "never")
    add_small(archive, share, "paused")
    archive.run("source", "pause", "paused")
    assert [row["source"] for row in archive.rows("daemon", "--once", *NO_CHORES)] == ["open"]
    assert source_row(archive, "shut")["next_crawl"][11:16] == hours[:5]
    assert archive.summary("crawl", "shut")["stored"] == 1


@pytest.mark.full
def test_a_crawl_ends_with_its_hours(archive, share):
    add_backlog(archive, share, "big", "--hours", "05:00-07:00")
    said = archive.warned("daemon", "--once", *NO_CHORES, status=1, env={
        "TZ": "UTC", "NO_FAKE_STAT": "1"}, prefix=(
        FAKETIME, "-m", "--exclude-monotonic", "-f",
        f"{int(86400 - time.time() % 86400) + 7 * 3600 - 3:+}"))
    assert "its hours have ended" in said and 0 < len(captured(archive)) < 1000
    assert source_row(archive, "big")["state"] == "unfinished"


def test_a_backlog_keeps_no_fresh_change_waiting(archive, share, farm):
    library = farm.site("/sites/legal").library("Contracts")
    add_farm(archive, farm, "sharepoint", library.url, "--continuous", "every second",
             "--priority", "low")
    add_small(archive, share, "watched", "--continuous", "yes", "--priority", "low")
    archive.run("crawl")
    add_backlog(archive, share, "big", "--priority", "high", "--continuous", "yes")
    with running(archive, *BRISK):
        wait_for(lambda: captured(archive, "/big/"))
        library.save("fresh.txt", b"remote")
        write(share / "watched/fresh.txt", "watched")
        write(share / "big/zz/fresh.txt", "at the end of its own backlog")
        wait_for(lambda: len(captured(archive, "fresh.txt")) == 3)
        so_far = len(captured(archive, "/big/"))
        wait_for(lambda: len(captured(archive, "/big/")) > so_far)
    assert len(captured(archive, "/big/")) < 1000


def test_a_watched_change_and_a_command_do_not_wait_for_a_turn(archive, share, tmp_path):
    add_small(archive, share, "watched", "--continuous", "yes")
    archive.run("crawl")
    add_backlog(archive, share, "big")
    with running(archive, "daemon", "--turn", "1 hour", *NO_CHORES):
        wait_for(lambda: captured(archive, "/big/"))
        write(share / "watched/fresh.txt", "zebra")
        wait_for(lambda: archive.rows("search", "zebra", status=(0, 1)))
        so_far = len(captured(archive, "/big/"))
        wait_for(lambda: len(captured(archive, "/big/")) > so_far)
        archive.ingest(write(tmp_path / "loose.txt", "by hand"))
    assert len(captured(archive, "/big/")) < 1000


def test_other_commands_work_during_a_backlog(archive, share, tmp_path):
    add_backlog(archive, share, "big")
    with running(archive, *BRISK):
        wait_for(lambda: archive.rows("search", "big", status=(0, 1)))
        archive.run("hold", "place", "suit", "--source", "big", "--reason", "suit")
        archive.run("verify")
        assert archive.ingest(write(tmp_path / "loose.txt", "by hand"))["stored"] == 1
        so_far = len(captured(archive, "/big/"))
        assert so_far < 1000
        wait_for(lambda: len(captured(archive, "/big/")) > so_far)
        assert "in use by" in archive.refusal("daemon")


def test_a_held_custodian_goes_before_a_backlog_of_higher_priority(archive, share):
    add_backlog(archive, share, "big", "--priority", "high")
    add_small(archive, share, "zoe", "--priority", "low", "--custodian", "Zoe")
    with running(archive, *BRISK):
        wait_for(lambda: len(captured(archive, "/big/")) > 10)
        assert not captured(archive, "/zoe/")
        archive.run("hold", "place", "suit", "--custodian", "zoe", "--reason", "suit")
        wait_for(lambda: captured(archive, "/zoe/"))
    assert len(captured(archive, "/big/")) < 1000


@pytest.mark.full
def test_a_held_source_that_is_always_due_keeps_out_no_other(archive, share):
    add_small(archive, share, "other", "--incremental", "every second")
    archive.run("crawl")
    add_backlog(archive, share, "big", "--custodian", "Zoe", "--incremental", "every second")
    archive.run("hold", "place", "suit", "--custodian", "Zoe", "--reason", "suit")
    with running(archive, "daemon", "--turn", "1100ms", *NO_CHORES):
        wait_for(lambda: len(archive.rows("crawls")) > 3)
        write(share / "other/fresh.txt", "fresh")
        wait_for(lambda: captured(archive, "fresh.txt"), 30)


@pytest.mark.full
def test_backlogs_of_one_priority_take_turns(archive, share):
    for name in "a", "b":
        add_backlog(archive, share, name)
    with running(archive, *BRISK):
        wait_for(lambda: len(archive.rows("crawls")) >= 4)
    assert [row["source"] for row in archive.rows("crawls")][:4] == ["a", "b", "a", "b"]


def test_sources_are_added_changed_and_removed_while_it_runs(archive, share):
    port = free_port()
    with running(archive, *BRISK, "--metrics", str(port)):
        wait_for(lambda: figures(port))
        write(share / "hr/later.log", "wider")
        add_small(archive, share, "hr", "--types", "txt")
        wait_for(lambda: source_row(archive, "hr")["state"] == "idle")
        assert len(captured(archive)) == 1
        archive.run("source", "change", "hr", "--types", "")
        wait_for(lambda: figures(port).get('source_crawls_total{source="hr"}') == 2)
        assert archive.count("wider") == 1
        archive.run("source", "remove", "hr", "--reason", "closed")
        wait_for(lambda: 'source="hr"' not in scrape(port))


def test_a_running_backlog_takes_up_a_change_of_its_source(archive, share):
    add_backlog(archive, share, "big")
    with running(archive, *BRISK):
        wait_for(lambda: captured(archive))
        archive.run("source", "change", "big", "--rules", r"exclude regex /[2-9]\d\d\.txt$",
                    "--bandwidth", "")
        wait_for(lambda: source_row(archive, "big")["state"] == "idle")
    assert len(captured(archive)) == 200


@pytest.mark.full
def test_a_refused_login_is_not_tried_again_until_the_source_changes(archive, farm, share):
    library = farm.site("/sites/legal").library("Contracts")
    library.save("a.txt", b"guarded")
    add_farm(archive, farm, "sharepoint", library.url, "--continuous", "every second")
    wrong = write(share / "wrong", "wrong")
    archive.run("source", "change", "legal", "--password", f"file {wrong}")
    add_small(archive, share, "clock", "--incremental", "every second")
    port = free_port()
    with running(archive, *BRISK, "--metrics", str(port)):
        wait_for(lambda: figures(port).get('source_crawls_total{source="clock"}', 0) >= 7)
        now = figures(port)
        assert (now['source_crawls_total{source="legal"}'], now['source_up{source="legal"}']) == (
            1, 0)
        right = write(share / "right", farm.password)
        archive.run("source", "change", "legal", "--password", f"file {right}")
        wait_for(lambda: captured(archive, "/Contracts/"))


def test_an_unmounted_folder_does_not_put_off_the_changes_in_another(archive, share):
    add_small(archive, share, "hr", share / "unmounted", "--continuous", "yes")
    with running(archive, *BRISK):
        wait_for(lambda: source_row(archive, "hr")["state"] == "failing")
        write(share / "hr/fresh.txt", "fresh")
        wait_for(lambda: captured(archive, "fresh.txt"))
    assert source_row(archive, "hr")["trouble"]


def children(process):
    return [child for task in Path(f"/proc/{process.pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_its_end_stops_its_jobs_and_the_next_goes_on(archive, share, end):
    add_backlog(archive, share, "big")
    with running(archive, "daemon", *NO_CHORES) as process:
        wait_for(lambda: captured(archive))
        getattr(process, end)()
        assert process.wait(30) == (0 if end == "terminate" else -9)
    assert source_row(archive, "big")["state"] == "unfinished"
    archive.run("source", "change", "big", "--bandwidth", "")
    archive.run("daemon", "--once")
    assert len(captured(archive)) == 1000 == archive.count("big")


def test_a_job_that_is_killed_is_told_of_and_done_again(archive, share):
    add_backlog(archive, share, "big")
    with running(archive, "daemon", *NO_CHORES) as process:
        wait_for(lambda: captured(archive))
        archive.run("source", "change", "big", "--bandwidth", "")
        subprocess.run(["kill", "-KILL", *children(process)], check=True)
        wait_for(lambda: source_row(archive, "big")["state"] == "idle")
    assert "ended with signal 9" in process.said and len(captured(archive)) == 1000


def test_scans_are_read_unless_that_is_turned_off(archive, share):
    write(share / "scans/a.png", encode(writing("payment received"), "PNG"))
    archive.run("source", "add", "scans", share / "scans", "--priority", "high")
    add_backlog(archive, share, "big", "--priority", "low")
    with running(archive, *BRISK) as process:
        wait_for(lambda: captured(archive, "/big/"))
        add_small(archive, share, "small")
        wait_for(lambda: captured(archive, "/small/"))
        archive.run("source", "pause", "big")
        wait_for(lambda: not any(children(process) or time.sleep(0.05) for _ in range(10)))
    assert archive.count("big") == len(captured(archive, "/big/"))
    assert [row["reason"] for row in archive.rows("exceptions")] == ["needs-ocr"]
    archive.run("daemon", "--once")
    assert archive.count("payment") == 1


@pytest.mark.full
def test_a_scan_that_takes_longer_than_a_turn_is_read_in_the_end(archive, share):
    pages = [writing(f"payment {page} received") for page in range(150)]
    write(share / "hr/long.tif", tiff(*pages))
    add_small(archive, share, "hr", "--incremental", "every second")
    archive.run("crawl", "--no-ocr")
    with running(archive, "daemon", "--turn", "100ms", "--retention=never", "--verify=never"):
        wait_for(lambda: archive.rows("search", "payment", status=(0, 1)), 200)


def in_copy(archive):
    """How many of the ledger's entries."""
    return len(archive.rows("log")) - archive.rows("copies", "list")[0]["entries_behind"]


def test_copies_stamps_witnesses_and_checks_are_kept_up(archive, share, tmp_path):
    archive = Dated(archive.path)
    authority = Authority(tmp_path / "authority")
    (tmp_path / "witness").mkdir()
    with serving(authority) as url:
        archive.run("stamp", "take", "--url", url, "--authority", authority.root)
        archive.run("replicate", tmp_path / "copy")
        archive.run("witness", "add", tmp_path / "witness")
        published = len(files_under(tmp_path / "witness"))
        add_small(archive, share, "hr")
        assert "Sound" in archive.printed("daemon", "--once")
        assert archive.printed("daemon", "--once") == ""
    record = captured(archive)[0]["entry"]
    assert archive.rows("stamp", "list")[-1]["entries"] > record
    assert in_copy(archive) > record
    assert len(files_under(tmp_path / "witness")) > published

    # The authority has gone, and so has the source.
    archive.day = 8
    shutil.rmtree(share / "hr")
    add_small(archive, share, "later")
    done = archive.run("daemon", "--once", status=1)
    assert b"2 jobs need attention" in done.stderr and b"Sound" in done.stdout
    assert in_copy(archive) > captured(archive, "/later/")[0]["entry"]


def test_the_retention_job_proposes_and_runs_only_what_is_approved(tmp_path, share):
    archive = Dated.create(tmp_path / "archive")
    for content in "old", "new":
        archive.save(share, {"a.txt": content})
    archive.day = DUE
    archive.run("daemon", "--once", "--run-approved", status=None)
    (plan,) = archive.rows("dispose", "list")
    archive.run("dispose", "approve", plan["plan"])
    for options, left in ((), 1), (("--run-approved",), 0):
        archive.day += 2
        archive.run("daemon", "--once", *options, status=None)
        assert archive.count("old") == left


def test_keys_with_a_passphrase_are_unlocked_from_a_file(tmp_path, share):
    archive = Archive.create(tmp_path / "archive")
    add_small(archive, share, "hr")
    words = write(tmp_path / "words", "open sesame\n")
    archive.run("key", "passphrase", "--new-passphrase-file", words)
    assert "--passphrase-file" in archive.refusal("daemon")
    assert "each job can read" in archive.refusal("daemon", "--passphrase-file", "/dev/stdin")
    assert "is wrong" in archive.refusal(
        "daemon", "--passphrase-file", write(tmp_path / "wrong", "none"))
    assert archive.summary("daemon", "--once", "--passphrase-file", "words", *NO_CHORES,
                           cwd=tmp_path)["stored"] == 1
    assert "Sound" in archive.printed("daemon", "--once",
                                      env={"MUNIMENT_PASSPHRASE_FILE": str(words)})


def test_the_figures_are_in_prometheus_s_format_and_on_loopback(archive, share):
    add_small(archive, share, 'Ana\'s "b\\c" é')
    port = free_port()
    with running(archive, "daemon", "--metrics", str(port)):
        wait_for(lambda: figures(port).get('task_succeeded_timestamp_seconds{task="verify"}')
                 and figures(port)[r'''source_crawls_total{source="Ana's \"b\\c\" é"}'''])
        text, now = scrape(port), figures(port)
        assert f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
        with pytest.raises(urllib.error.HTTPError, match="404"):
            scrape(port, "/")
    family = r'# HELP (\w+) .+\n# TYPE \1 (gauge|counter)\n(\1(\{\w+="([^"\\\n]|\\.)*"\})? \d+\n)*'
    assert re.fullmatch(f"(?:{family})+", text)
    fresh = now[r'''source_fresh_timestamp_seconds{source="Ana's \"b\\c\" é"}''']
    assert 0 <= time.time() - fresh < 300 and now["ledger_entries"] > 3


def test_bad_options_are_refused(archive):
    assert "--verify" in archive.refusal("daemon", "--verify", "sometimes")
    assert "--turn" in archive.refusal("daemon", "--turn", "0s")
    assert "HOST:PORT" in archive.refusal("daemon", "--metrics", "127.0.0.1:99999")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "taken" in archive.refusal("daemon", "--metrics", str(taken.getsockname()[1]))


def test_the_unit_is_sound_and_its_command_runs(archive, share, tmp_path):
    text = (ROOT / "packaging/muniment@.service.in").read_text()
    unit = write(tmp_path / "muniment@.service",
                 text.replace("@PREFIX@/bin/muniment", str(PROGRAM)))
    add_small(archive, share, "hr")
    name, content = re.search(r"^SetCredential=(.*):(.*)", text, re.M).groups()
    write(tmp_path / name, content)
    words = re.search(r"^ExecStart=\S+ -C %f (.*)", text, re.M)[1].split()
    archive.run(*(word.replace("%d", str(tmp_path)).replace("$MUNIMENT_OPTIONS", "--once")
                  for word in words))
    assert archive.count("first") == 1
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    done = subprocess.run(["systemd-analyze", "verify", "--man=no",
                           unit.with_name("muniment@srv-archive.service")], capture_output=True)
    assert done.returncode == 0 and b"muniment" not in done.stderr, done.stderr
