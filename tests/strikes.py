"""Kills a command, or fails its writes. strace does it, so the program has no hooks for it."""
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from evidence_tools import snapshot
from harness import SANITIZED, call

CALLS = "write,pwrite64,fsync,fdatasync,ftruncate,rename"
ALL_CALLS = CALLS + ",renameat2,link,unlink,mkdir"
# LeakSanitizer cannot work in a traced process.
TRACED = {"LSAN_OPTIONS": "detect_leaks=0"}
THINNING = 3 if SANITIZED else 1
FAULTS = {"kill": "signal=KILL:when={}", "error": "error=EIO:when={}",
          "full disk": "error=ENOSPC:when={}+"}


def traced(archive, log, *args, options=(), status=0, calls=CALLS):
    # With a filter strace stops at these calls alone, which halves its cost, but sends no signal.
    if not any(":signal=" in str(option) for option in options):
        options = ("--seccomp-bpf", *options)
    prefix = ("strace", "-f", "-y", "-s0", "-qq", "-o", log, "-e", f"trace={calls}", *options)
    return archive.run(*args, prefix=prefix, env=TRACED, status=status)


def killed_at(path, at_call, *args):
    prefix = ("strace", "-f", "-qq", "-o", os.devnull, "-P", path, "-e",
              f"inject={at_call}:signal=KILL")
    call(*args, prefix=prefix, env=TRACED, status=-9)


def calls_in(log, root):
    """(thread, call, path below `root`) in the order in which they began."""
    pattern = rf'^(\d+) +(\w+)\((?:AT_FDCWD<[^>]*>, )?(?:\d+<|"){re.escape(str(root))}/([^>"]*)[>"]'
    return re.findall(pattern, log.read_text(), re.M)


class Stage:
    """Needs `folder`, `log`, and the archive `before` the command."""

    calls = CALLS

    def fresh(self):
        return self.before.copy(self.folder / "work")

    def root(self, archive):
        return archive.path

    def points(self, *args):
        """Each (path, call, n): the nth such call of a thread, which is how strace counts."""
        archive = self.fresh()
        traced(archive, self.log, *args, calls=self.calls)
        return sorted({(path, name, n + 1) for (_, name, path), count
                       in Counter(calls_in(self.log, self.root(archive))).items()
                       for n in range(count)})

    def strike(self, archive, point, fault, *args):
        """The command's result, or None if this run did not come to that point."""
        path, name, n = point
        options = ("-P", self.root(archive) / path, "-e",
                   f"inject={name}:{FAULTS[fault].format(n)}")
        done = traced(archive, self.log, *args, options=options, status=(0, 1, -9),
                      calls=self.calls)
        return done if done.returncode < 0 or "(INJECTED)" in self.log.read_text() else None

    def count_synced_commits(self, *args):
        """A kill leaves the page cache whole, so only this order speaks for a power cut."""
        archive = self.fresh()
        known = set(snapshot(archive))
        traced(archive, self.log, *args)
        unsynced, commits = {}, 0

        for thread, name, path in calls_in(self.log, archive.path):
            mine = unsynced.setdefault(thread, set())
            if not path.startswith(("ledger", "volumes")):
                continue
            if name in ("fsync", "fdatasync"):
                mine.discard(path)
            elif name == "rename":
                assert path not in mine
                if path == "ledger/head.new":
                    assert mine == set()
                    commits += 1
                mine.add(str(Path(path).parent))
            else:
                mine.add(path)
                if path not in known and path.endswith((".pack", ".pack.next")):
                    known.add(path)
                    mine.add(str(Path(path).parent))
                    mine |= {"volumes"} if path.endswith(".pack") else set()

        assert not any(unsynced.values())
        return commits


class Yard(Stage):
    """A folder with an archive, and its copies and media, that is put back for each run."""

    calls = ALL_CALLS

    def __init__(self, folder, archive):
        self.folder, self.archive = folder, archive
        self.log, self.saved = folder.with_name("trace"), folder.with_name("saved")
        subprocess.run(["cp", "-a", folder, self.saved], check=True)

    def fresh(self):
        subprocess.run(["sh", "-ec", 'rm -rf "$1"; cp -a "$0" "$1"', self.saved, self.folder],
                       check=True)
        return self.archive

    def root(self, archive):
        return self.folder

    def unsynced_at_each(self, *args):
        """(call, the path that it makes or removes, what was then unsynced); and last the exit."""
        traced(self.fresh(), self.log, *args, calls=self.calls, options=("--successful-only",))
        below, unsynced = re.escape(str(self.folder)), set()
        for name, rest in re.findall(r"^\d+ +(\w+)\((.*)", self.log.read_text(), re.M):
            paths = [path or "." for path in re.findall(rf'[<"]{below}(?:/([^>"]*))?[>"]', rest)]
            if not paths:
                continue
            yield name, paths[-1], set(unsynced)
            if name in ("fsync", "fdatasync"):
                unsynced.discard(paths[0])
            elif name in ("write", "pwrite64", "ftruncate"):
                unsynced.add(paths[0])
            else:
                assert name == "unlink" or paths[0] not in unsynced, paths
                unsynced.discard(paths[0])
                unsynced.add(str(Path(paths[-1]).parent))
        yield "exit", "", unsynced


def strike_each(scene, points, fault, check, *args):
    struck = 0
    for point in points:
        archive = scene.fresh()
        print(fault, "at", point)
        if done := scene.strike(archive, point, fault, *args):
            struck += 1
            check(archive, done)
    print("STRUCK", struck)
    return struck
