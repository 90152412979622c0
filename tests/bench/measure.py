"""Times commands, and finds what a command and all of its children hold in memory."""
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
PAGE = resource.getpagesize()
SHARED = Path(os.environ.get("SHARED") or Path(__file__).resolve().parents[3] / "shared")


@dataclass
class Bench:
    program: Path
    corpus: Path
    scratch: Path
    runs: int

    def fresh(self, name: str) -> Path:
        """A path in the scratch folder with nothing at it."""
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def muniment(self, *args: str | Path) -> Command:
        return [self.program, "-C", self.scratch / "archive", *args]

    def restic(self, *args: str | Path) -> Command:
        return ["restic", "-q", "-r", self.scratch / "restic", "--cache-dir",
                self.scratch / "restic-cache", "--password-command", "echo bench", *args]

    def new_archive(self) -> None:
        run([self.program, "init", self.fresh("archive")])

    def new_repository(self) -> None:
        self.fresh("restic")
        self.fresh("restic-cache")
        run(self.restic("init"))


@dataclass
class Row:
    """One goal: our figure against the peer's, or against a fixed ceiling."""
    what: str
    ours: float
    peer: str
    theirs: float
    unit: str
    most_ratio: float | None = None
    most: float | None = None
    remark: str = ""

    @property
    def met(self) -> bool:
        ratio = float("inf") if self.most_ratio is None else self.most_ratio
        return self.ours <= (self.most or ratio * self.theirs)


@dataclass
class Side:
    command: Command
    prepare: Callable[[], None] = lambda: None


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: bytes
    items: int = 0


def run(command: Command) -> bytes:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def timed(side: Side) -> tuple[float, float]:
    """Seconds on the clock, and on all cores together."""
    side.prepare()
    os.sync()
    before, start = os.times(), time.perf_counter()
    subprocess.run(side.command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    wall, after = time.perf_counter() - start, os.times()
    return wall, (after.children_user + after.children_system
                  - before.children_user - before.children_system)


def race(what: str, ours: Side, peer: str, theirs: Side, runs: int, most_ratio: float) -> Row:
    """Medians. The sides take turns, after one run each that warms the page cache."""
    our_runs, their_runs = zip(*[(timed(ours), timed(theirs)) for _ in range(runs + 1)][1:])
    our_walls, their_walls = [run[0] for run in our_runs], [run[0] for run in their_runs]
    cores = sum(run[1] for run in our_runs) / sum(our_walls)
    return Row(what, statistics.median(our_walls), peer, statistics.median(their_walls), "s",
               most_ratio, remark=f"{min(our_walls):.3g}-{max(our_walls):.3g} s against "
               f"{min(their_walls):.3g}-{max(their_walls):.3g} s; {cores:.1f} cores busy")


def resident(pid: int) -> int:
    """Of a process and all below it. Shared pages count once for each, so this errs high."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
                    for child in path.read_text().split()]
    except OSError:
        return 0
    return pages * PAGE + sum(map(resident, children))


def peak_megabytes(side: Side) -> float:
    side.prepare()
    peak = 0
    with subprocess.Popen(side.command, stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident(process.pid))
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, list(map(str, side.command)))
    return peak / 1e6


def cost_of(bench: Bench, command: Command) -> Cost:
    """Memory is the exact peak of the largest process, or the sampled sum of all if that is more.

    GNU time starts the command, since the kernel would count this interpreter's memory too.
    """
    usage, output, peak = bench.scratch / "usage", bench.scratch / "output", 0
    os.sync()
    start = time.perf_counter()
    with open(output, "wb") as out, subprocess.Popen(
            ["time", "-f", "%U %S %M", "-o", usage, *command], stdin=subprocess.DEVNULL,
            stdout=out) as process:
        while process.poll() is None:
            peak = max(peak, resident(process.pid))
            time.sleep(min(0.05, 0.002 + (time.perf_counter() - start) / 200))
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")
    user, system, kilobytes = map(float, usage.read_text().split())
    return Cost(seconds, user + system, max(peak, kilobytes * 1024) / 1e6, output.read_bytes())


def megabytes_in(*folders: Path) -> float:
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*")
               if path.is_file()) / 1e6
