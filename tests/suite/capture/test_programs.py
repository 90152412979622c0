"""Programs that print documents as JSON lines."""
import base64
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from crawling import counts, crawl, left_out, paths, running, secret, state, versions
from harness import ENVIRONMENT, PROGRAM, ROOT, script_of, wait_for, write
from samples import pdf

TOP = "program://feed"
END, ALL = {"type": "end"}, {"type": "end", "complete": True}


def document(path, text="words", **more):
    return {"type": "document", "path": path, "text": text} | more


def cursor(text):
    return {"type": "cursor", "cursor": text}


class Feed:
    """A source whose program notes what it is told, prints a file, and runs some commands."""

    def __init__(self, archive, folder):
        self.archive, self.folder = archive, folder
        self.program = write(folder / "muniment-connector-feed", f"""#!/bin/sh
            cat >'{folder}/told'; . '{folder}/before'; cat '{folder}/lines'; . '{folder}/after'""")
        self.program.chmod(0o755)
        archive.run("source", "add", "feed", TOP, "--command", f"'{self.program}'")

    def prints(self, *lines, before="", after=""):
        write(self.folder / "lines", b"".join(
            line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n"
            for line in lines))
        write(self.folder / "before", before)
        write(self.folder / "after", after)

    def crawl(self, *lines, full=False, status=0, **script):
        self.prints(*lines, **script)
        return counts(crawl(self.archive, *["--full"] * full, status=status))

    @property
    def told(self):
        return json.loads((self.folder / "told").read_text())


@pytest.fixture
def feed(archive, tmp_path):
    return Feed(archive, tmp_path / "the feed")


def test_the_manuals_example_runs_as_it_stands(archive, tmp_path):
    manual = (ROOT / "docs/programs.md").read_text()
    write(tmp_path / "tickets.py", re.search(r"```python\n(.*?)```", manual, re.S)[1])
    export = "number,serial,queue,state,owner,changed,text\n7,{}\n8,{}\n"
    write(tmp_path / "tickets.csv", export.format("1,it,open,ana,2024-03-01,printer jams",
                                                  "2,hr,open,bo,2024-03-02,leave"))
    done = subprocess.run(["bash", "-ec", script_of(manual)], cwd=tmp_path, capture_output=True,
                          text=True, env=ENVIRONMENT | {
                              "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
                              "MUNIMENT_ARCHIVE": str(archive.path)})
    assert done.returncode == 0 and "program://desk/it/7.txt" in done.stdout, done.stderr
    assert archive.only("leave")["custodian"] == "bo"
    assert archive.summary("source", "survey", "desk")["documents"] == 2
    assert counts(crawl(archive)) == {}

    write(tmp_path / "tickets.csv", export.format("3,repairs,closed,ana,2024-03-05,printer mended",
                                                  "4,hr,deleted,bo,2024-03-06,"))
    assert counts(crawl(archive)) == {"stored": 1, "renamed": 1, "vanished": 1}
    assert versions(archive, "program://desk/repairs/7.txt") == [
        ("1", b"printer jams"), ("3", b"printer mended")]
    assert counts(crawl(archive, "--full")) == {"unchanged": 1}


def test_content_history_fields_and_permissions(archive, feed, tmp_path):
    kept = write(tmp_path / "kept.txt", "outside")
    rights = [{"group": "staff"}, {"user": "CORP\\bo", "deny": True}]
    lines = [b"\xef\xbb\xbf" + json.dumps(document("/a/../b\n.txt", "x\0😀")).encode() + b"\r\n\r\n",
             document("scan.pdf", None, base64=base64.b64encode(pdf("lanterns")).decode()),
             document("own.txt", None, file="made"), document("kept.txt", None, file=str(kept)),
             document("memo.txt", "third", version="3", time="2024-03-01T10:00+01:00", author="Ana",
                      permissions=rights,
                      earlier=[{"version": "1", "text": "first", "time": "2024-01-01"},
                               {"version": "2", "text": "second", "time": "2024-02-01"}]),
             document("card.txt", fields={"z": [1, 0.1], "a": True}),
             b" \n", json.dumps(ALL).encode()]
    assert feed.crawl(*lines, before="echo inside >made") == {"stored": 8}
    assert archive.contents("inside OR outside") == [b"inside\n", b"outside"] and kept.exists()
    assert versions(archive, f"{TOP}/a/%2E%2E/b%0A.txt") == [(None, "x\0😀".encode())]
    assert archive.names("lanterns OR property.z:0.1") == ["card.txt", "scan.pdf"]
    assert archive.contents("name:memo", "--as-of", "2024-02-02") == [b"second"]
    for user, found in ("ana", ["memo.txt"]), ("bo", []):
        archive.run("user", "add", user, "--role", "employee", "--account", f"CORP\\{user}",
                    "--group", "staff", "--password-file",
                    write(tmp_path / "typed", "a long enough password\n"))
        assert archive.names("size>0", "--latest", "--as-user", user) == found

    lines[5] = document("card.txt", fields={"a": True, "z": [1, 0.1]})
    rights.clear()
    assert feed.crawl(*lines, before="echo inside >made") == {"unchanged": 8}
    assert archive.names("size>0", "--as-user", "ana") == []
    lines[5] = document("card.txt", fields={"a": True})
    assert feed.crawl(*lines, before="echo other >made") == {"stored": 2, "unchanged": 6}


def test_a_version_that_comes_late_takes_its_place(archive, feed):
    first, second, third = ({"version": str(n), "text": str(n), "time": f"2024-0{n}-01"}
                            for n in (1, 2, 3))
    assert feed.crawl(document("a", **first), END) == {"stored": 1}
    assert feed.crawl(document("a", **third), END) == {"stored": 1}
    assert feed.crawl(document("a", **third, earlier=[first, second]), END) == {
        "stored": 1, "unchanged": 2}
    assert versions(archive, f"{TOP}/a") == [("1", b"1"), ("2", b"2"), ("3", b"3")]


def test_only_a_whole_run_from_the_top_takes_anything_for_gone(archive, feed):
    a, b, c, d = map(document, ("a", "b", "locked/c", "private/d"))
    assert feed.crawl(a, b, c, d, cursor("1"), ALL) == {"stored": 4}
    assert feed.crawl(a, ALL) == {"unchanged": 1} and feed.told["cursor"] == "1"
    assert feed.crawl(a, END, full=True) == {"unchanged": 1} and feed.told["cursor"] is None
    for lines, after, cause in (
            ((a,), "", "without an 'end'"),
            ((a, ALL), "echo disk full >&2; exit 3", "3; it said: disk"),
            ((a, ALL), "kill -KILL $$", "signal 9"), ((a, ALL, b), "", "line 3 comes after"),
            ((a, b'{"type": "docu\n', ALL), "", "line 2: it is not JSON")):
        assert feed.crawl(*lines, after=after, status=1) == {"unchanged": 1, "failed": 1}
        assert cause in "".join(left_out(archive, "failed").values())
    assert feed.crawl(ALL, status=1) == {"failed": 1}
    for top in "/", ".":
        assert feed.crawl(a, {"type": "failed", "path": top, "reason": "refused"}, ALL,
                          status=1) == {"unchanged": 1, "failed": 1}
    assert feed.crawl(a, {"type": "failed", "path": "locked/", "reason": "refused"},
                      {"type": "excluded", "path": "private", "reason": "personal"}, ALL,
                      status=1) == {"unchanged": 1, "failed": 1, "excluded": 1, "vanished": 1}
    assert state(archive, f"{TOP}/b") == "vanished"
    assert feed.crawl({"type": "gone", "path": "a"}, END) == {"vanished": 1}


def test_wrong_lines_fail_by_number_and_hold_the_cursor_back(archive, feed):
    wrong = {
        "'permisions' does not belong": {"permisions": []},
        "'denied' does not belong": {"permissions": [{"user": "bo", "denied": True}]},
        "one of 'user', 'group', 'everyone'": {"permissions": [{"everyone": False}]},
        "one of 'text', 'base64', 'file'": {"file": "x"},
        "base64: it must be": {"text": None, "base64": "!"},
        "No such file": {"text": None, "file": "absent"},
        "no ordinary file": {"text": None, "file": "."},
        "time: cannot read": {"time": "03/04/2019"},
        "id: it must be a string": {"id": 7},
        "fields: it must be": {"fields": {"a": {"b": 1}}},
        "one label": {"version": "1", "earlier": [{"version": "1", "text": ""}]},
        "an earlier line has this path or id": {"id": "taken"}}
    lines = [document(str(number), **more) for number, more in enumerate(wrong.values(), 3)]
    good = document("good", id="taken")
    assert feed.crawl(good, cursor("before"), *lines, good, document("last"), cursor("after"), END,
                      status=1) == {"stored": 2, "failed": len(wrong)}
    failed = left_out(archive, "failed")
    for number, cause in enumerate(wrong, 3):
        assert re.match(f"line {number}: .*{cause}", failed[f"{TOP}/{number}"])
    assert feed.crawl(document("good", "other"), document("good", "another"), END, status=1) == {
        "stored": 1, "failed": 1}
    assert feed.told["cursor"] == "before"

    assert feed.crawl(after="yes", status=1) == {"failed": 100}
    assert feed.crawl(after="cat /dev/zero", status=1) == {"failed": 1}
    assert "line 1 is over the limit" in left_out(archive, "failed")[TOP]


def test_the_secret_comes_on_standard_input_and_is_in_no_message(archive, feed):
    password = 'open "sesame" 4711'
    archive.run("source", "change", "feed", "--password", secret(archive, password))
    feed.crawl(status=1, after=f"""cat '{feed.folder}/told' >&2; echo '{password}' >&2
                                   cat /proc/$$/cmdline /proc/$$/environ >'{feed.folder}/seen'""")
    assert feed.told["password"] == password and b"4711" not in (feed.folder / "seen").read_bytes()
    cause = left_out(archive, "failed")[TOP]
    assert cause.count("(the password)") == 2 and "4711" not in cause
    assert "no shell" in archive.refusal("source", "change", "feed", "--command", "a | b")
    assert "whole path" in archive.refusal("source", "change", "feed", "--command", "./a")


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_it_dies_with_the_crawl_and_the_next_goes_on_from_its_cursor(archive, feed, ending):
    pids = feed.folder / "pids"
    feed.prints(document("a"), cursor("after a"), document("b"),
                before=f"sleep 600 & echo $$ $! >'{pids}'", after="wait")
    with running(archive, "crawl") as process:
        wait_for(lambda: archive.run("history", f"{TOP}/b", status=None).returncode == 0)
        process.send_signal(ending)
        process.wait()
    wait_for(lambda: all(map(has_ended, pids.read_text().split())))
    feed.crawl(document("b"), document("c"), END)

    # A kill may fall between the ledger's commit and the cursor's.
    assert feed.told["cursor"] == "after a" or ending == signal.SIGKILL
    assert archive.count("words") == 3


def test_a_silent_program_times_out(archive, feed):
    archive.run("source", "change", "feed", "--timeout", "1 second")
    feed.prints(after="sleep 600")
    assert "within the timeout of 1 s" in archive.warned("crawl", status=1)


def test_ingest_runs_the_program_of_that_name(archive, feed):
    feed.prints(document("a"), END)
    assert "muniment-connector-feed" in archive.warned("ingest", f"{TOP}/once", status=1)
    archive.ingest(f"{TOP}/once", env={"PATH": f"{feed.folder}:{os.environ['PATH']}"})
    assert paths(archive) == [f"{TOP}/once/a"] and feed.told["address"] == f"{TOP}/once"
