"""What a worker and a filter cannot do. Each attempt is first shown to work outside the sandbox."""
import os
import shutil
import signal
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from builders.archives import zip_by_hand, zip_member
from harness import ENVIRONMENT, PROGRAM, Archive, Item, wait_for, write

# Runs each line of its input, and says how that went.
ATTEMPTS = """
import os, socket, sys
for line in sys.stdin:
    try:
        exec(line)
        print("done")
    except OSError:
        print("refused")
"""


@pytest.fixture
def attempts(tmp_path):
    return write(tmp_path / "attempts.py", ATTEMPTS)


def outside(attempts, lines):
    return subprocess.run([sys.executable, attempts], input="\n".join(lines), text=True,
                          capture_output=True, check=True).stdout.split()


def inside(archive, share, attempts, lines):
    archive.configure(f"filter .try = {sys.executable} {attempts}")
    path = write(share / "a.try", "\n".join(lines))
    archive.ingest(share)
    item = Item(archive, str(path))
    assert item.reason is None, item.message
    return item.text.split()


def processes_with(word):
    def has_word(path):
        try:
            return word.encode() in path.read_bytes()
        except OSError:
            return False
    return [int(path.parent.name) for path in Path("/proc").glob("[0-9]*/cmdline")
            if has_word(path)]


def test_a_worker_reaches_neither_the_keys_nor_the_network(archive):
    done = subprocess.run([PROGRAM.with_name("muniment-worker"), "--check-sandbox",
                           archive.path / "keys/signing.key"], capture_output=True, text=True,
                          env=ENVIRONMENT)
    assert done.returncode == 0
    assert done.stdout.splitlines()[1:] == [
        "reading the file: refused", "writing the file: refused",
        "making a network socket: refused", "making a local socket: refused",
        "running a program: refused"]


def test_a_filter_cannot_use_the_network(archive, share, attempts):
    local = f"\0muniment-test-{uuid.uuid4()}"
    with socket.create_server(("127.0.0.1", 0)) as stream, \
            socket.socket(type=socket.SOCK_DGRAM) as datagrams, \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as neighbour:
        datagrams.bind(("127.0.0.1", 0))
        neighbour.bind(local)
        lines = [f"socket.socket().connect({stream.getsockname()})",
                 f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()})",
                 f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {local!r})"]
        assert inside(archive, share, attempts, lines) == ["refused"] * 3
        for listener in stream, datagrams, neighbour:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept() if listener is stream else listener.recv(1)
        assert outside(attempts, lines) == ["done"] * 3


def test_a_filter_cannot_read_the_archive_or_change_other_files(archive, share, attempts, tmp_path):
    key, other = str(archive.path / "keys/signing.key"), write(tmp_path / "other", "kept")
    lines = [f"open({key!r}, 'rb').read()", f"os.listdir({str(archive.path / 'ledger')!r})",
             f"open({str(other)!r}).read()", f"open({str(other)!r}, 'a')",
             f"os.truncate({str(other)!r}, 0)", f"os.open({str(other)!r}, os.O_TRUNC)",
             f"open({str(tmp_path / 'new')!r}, 'w')", f"os.unlink({str(other)!r})"]
    before = other.stat()

    said = inside(archive, share, attempts,
                  [*lines, f"os.chmod({str(other)!r}, 0); open('own', 'w')"])

    assert said == ["refused"] * len(lines) + ["done"]
    assert (other.read_text(), other.stat().st_mode) == ("kept", before.st_mode)
    assert outside(attempts, lines) == ["done"] * len(lines)


def test_naming_a_key_in_the_command_does_not_open_it(archive, read, tmp_path):
    """Also where keys/ is a link to elsewhere."""
    shutil.move(archive.path / "keys", tmp_path / "keys")
    (archive.path / "keys").symlink_to(tmp_path / "keys")
    archive.configure(f"filter .a = cat {archive.path}/keys/signing.key\n"
                      f"filter .b = cat {tmp_path}/keys/signing.key\n"
                      f"filter .c = cat {archive.path}/ledger/head")
    for item in read({"x.a": "a", "x.b": "b", "x.c": "c"}):
        assert item.text == "" and "Permission denied" in item.message


def test_an_archive_among_the_system_folders_is_out_of_reach(tmp_path, share, attempts):
    """In a namespace of the test's own, where /opt is one of its folders."""
    system = tmp_path / "opt"
    write(system / "tools/data", "for filters")
    archive = Archive.create(system / "archive")
    archive.configure(f"filter .try = {sys.executable} {attempts}")
    path = write(share / "a.try", "open('/opt/tools/data')\nopen('/opt/archive/keys/signing.key')")
    mounted = ("unshare", "-rm", "sh", "-c", 'mount --bind "$0" /opt && exec "$@"', system)
    if not os.path.isdir("/opt") or any(Path(each).resolve().is_relative_to("/opt")
                                        for each in (PROGRAM, tmp_path, sys.executable)) \
            or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace, and nothing of its own in /opt")

    Archive(Path("/opt/archive")).ingest(share, prefix=mounted)

    assert Item(archive, str(path)).text.split() == ["done", "refused"]


def test_a_filter_cannot_reach_another_process(archive, share, attempts):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        lines = [f"os.kill({other.pid}, 0)", f"open('/proc/{other.pid}/cmdline').read()",
                 f"os.pidfd_open({other.pid})"]
        assert inside(archive, share, attempts, lines) == ["refused"] * 3
        assert outside(attempts, lines) == ["done"] * 3


@pytest.mark.parametrize("end", ["exit", "limit", "killed"])
def test_nothing_outlasts_a_filter(archive, share, tmp_path, end):
    mark = f"1000.{uuid.uuid4().int % 10 ** 12}"
    script = write(tmp_path / "spawn.sh", f"echo words | tee kept; setsid sleep {mark} &\n"
                   + ("" if end == "exit" else f"sleep {mark}"))
    archive.configure(f"extract.seconds = {1 if end == 'limit' else 600}\nfilter .a = sh {script}")
    write(share / "x.a", "x")
    scratch = archive.path / "state/scratch"

    with archive.start("ingest", share) as ingest:
        if end == "killed":
            wait_for(lambda: len(processes_with(mark)) == 2)
            assert list(scratch.glob("filter-*/kept"))
            ingest.send_signal(signal.SIGKILL)
            wait_for(lambda: not os.listdir(scratch))
        ingest.communicate()

    assert (processes_with(mark), os.listdir(scratch)) == ([], [])
    assert end == "killed" or archive.count("words") == 1


def test_a_killed_launcher_takes_its_filter_along_and_costs_one_item(archive, share, tmp_path):
    mark = f"1000.{uuid.uuid4().int % 10 ** 12}"
    script = write(tmp_path / "spawn.sh", f"sleep {mark} & sleep {mark}")
    archive.configure(f"extract.workers = 1\nfilter .a = sh {script}\nfilter .b = cat")
    hanging, later = write(share / "x.a", "x"), write(share / "y.b", "words")

    with archive.start("ingest", share) as ingest:
        wait_for(lambda: len(processes_with(mark)) == 2)
        (shell,) = processes_with(str(script))
        launcher = int(Path(f"/proc/{shell}/stat").read_text().split()[3])
        os.kill(launcher, signal.SIGKILL)
        ingest.communicate()

    wait_for(lambda: not processes_with(mark))
    assert [Item(archive, str(path)).reason for path in (hanging, later)] == ["crashed", None]


def test_without_landlock_no_program_runs(archive, share, tmp_path):
    archive.configure("filter .a = cat")
    paths = (write(share / "x.a", "words"),
             write(share / "wide.zip", zip_by_hand(zip_member(b"a", b"words", method=9))))

    archive.ingest(share, env={"LSAN_OPTIONS": "detect_leaks=0"}, prefix=(
        "strace", "-f", "-o", tmp_path / "trace", "-etrace=landlock_create_ruleset",
        "-einject=landlock_create_ruleset:error=ENOSYS"))

    for item in (Item(archive, str(path)) for path in paths):
        assert item.reason == "unsupported" and "Landlock" in item.message
    assert archive.count("words") == 0
