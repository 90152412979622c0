"""On a terminal there is colour, progress and a hidden prompt."""
import os
import pty
import re
import select
import signal
import subprocess

from harness import ENVIRONMENT, PROGRAM, write


class Terminal:
    def __init__(self, *args, **variables):
        self.fd, far = pty.openpty()
        self.process = subprocess.Popen([PROGRAM, *args], stdin=far, stdout=far, stderr=far,
                                        env=ENVIRONMENT | {"TERM": "xterm"} | variables)
        os.close(far)
        self.shown = b""

    def read(self):
        assert select.select([self.fd], [], [], 120)[0], self.shown
        try:
            more = os.read(self.fd, 65536)
        except OSError:
            return False
        self.shown += more
        return True

    def until(self, pattern):
        while not re.search(pattern, self.shown):
            assert self.read(), self.shown

    def answer(self, prompt, text):
        self.until(prompt)
        os.write(self.fd, text + b"\n")

    def finish(self, status=0):
        while self.read():
            pass
        os.close(self.fd)
        assert self.process.wait() == status, self.shown
        return self.shown


def test_hits_are_coloured_unless_no_color_is_set(archive, share):
    write(share / "memo.txt", "pay the piper")
    archive.ingest(share)
    search = ("-C", archive.path, "search", "piper")

    assert re.search(rb"\x1b\[[\d;]+mpiper\x1b\[", Terminal(*search).finish())
    assert b"\x1b" not in Terminal(*search, NO_COLOR="1").finish()


def test_a_caret_marks_where_a_query_cannot_be_read(archive):
    for command, query in (("search", "a AND (b"), ("explain", "word OR " * 40 + "(b" + " c" * 40)):
        shown = Terminal("-C", archive.path, command, query).finish(2).decode().splitlines()

        assert shown[1].index("^") == shown[0].index("(b") and len(shown[0]) <= 80
        assert "never closed" in shown[2]


def test_long_work_shows_its_pace_and_can_be_stopped(archive, share):
    huge = write(share / "huge.bin", "")
    os.truncate(huge, 500 * 10**9)
    terminal = Terminal("-C", archive.path, "ingest", share)

    terminal.until(rb"B/s, [\d: hmin]+ left")
    terminal.process.send_signal(signal.SIGINT)

    assert b"the same command carries on" in terminal.finish(status=1)
    os.truncate(huge, 10)
    assert archive.ingest(share)["stored"] == 1


def test_a_typed_passphrase_is_confirmed_and_not_shown(tmp_path):
    def init(second, status):
        terminal = Terminal("init", tmp_path / "archive", "--passphrase")
        terminal.answer(b"New passphrase", b"correct horse")
        terminal.answer(b"again", second)
        return terminal.finish(status)
    assert b"differ" in init(b"correct hoarse", 2)
    assert b"horse" not in init(b"correct horse", 0)

    terminal = Terminal("-C", tmp_path / "archive", "status")
    terminal.answer(b"Passphrase", b"correct horse")

    assert b"Documents" in terminal.finish()
