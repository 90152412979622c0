"""Speed and memory of searching, each as a whole process."""
import random
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from capture import ingest, omindex, require_all_indexed, store
from measure import Bench, Command, Row, run

MEMORY_MOST = 300
# Ours and Xapian's.
QUERIES = {
    "Words": [(word, word) for word in ("the", "license", "interrupt", "warranty", "zebra")],
    "Phrases": [(f'"{words}"', f'"{words}"') for words in (
        "of the", "free software", "return value", "without any warranty", "device tree node")],
    "W/n": [(f"{a} W/5 {b}", f"{a} NEAR/5 {b}") for a, b in (
        ("the", "of"), ("memory", "allocation"), ("file", "system"), ("license", "terms"),
        ("interrupt", "handler"))],
}
# We always count exactly. Unless told to, quest stops early and gives an estimate.
PEERS: dict[str, list[str]] = {"quest": [], "quest counting all hits": ["-c", "1000000"]}
WILD = "*tion W/5 con*"


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def medians(ours: Command, theirs: Command, runs: int) -> tuple[float, float]:
    turns = [(seconds(ours), seconds(theirs)) for _ in range(runs + 1)][1:]
    return statistics.median(a for a, _ in turns), statistics.median(b for _, b in turns)


def megabytes(command: Command) -> float:
    """These end too soon to be watched, so the kernel's own record of the peak is taken."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def term_list(folder: Path) -> list[tuple[str, str]]:
    """200 terms of the kinds that lawyers agree on, from the corpus's commoner words."""
    choose = random.Random(1)
    counts: Counter[str] = Counter()
    for path in choose.sample(sorted(path for path in folder.rglob("*") if path.is_file()), 500):
        counts.update(set(re.findall("[a-z]{5,12}", path.read_text(errors="replace"))))
    words = sorted(word for word, count in counts.items() if count >= 5)
    forms = [("{0}", "{0}"), ("{0:.5}*", "{0:.5}*"), ('"{0} {1}"', '"{0} {1}"'),
             ("{0} W/10 {1}", "{0} NEAR/10 {1}"),
             ("({0:.5}* OR {1}) W/25 {2:.5}*", "({0:.5}* OR {1}) AND {2:.5}*")]
    triples = [choose.sample(words, 3) for _ in range(40)]
    return [(ours.format(*three), theirs.format(*three))
            for three in triples for ours, theirs in forms]


def search(bench: Bench) -> Iterator[Row]:
    folder, database = bench.corpus / "text", bench.scratch / "xapian"
    store(ingest(bench, folder), omindex(bench, folder))
    require_all_indexed(bench, folder)
    quest: Command = ["quest", "-d", database, "-s", "none", "-f", "boolean,phrase,wildcard"]
    commands: list[tuple[Command, Command]] = []
    for kind, queries in QUERIES.items():
        pairs: list[tuple[Command, Command]] = [
            (bench.muniment("search", ours, "--limit", "10", "--no-snippets"), [*quest, theirs])
            for ours, theirs in queries]
        commands += pairs
        for peer, more in PEERS.items():
            times = [medians(ours, [*theirs, *more], 10 * bench.runs) for ours, theirs in pairs]
            yield Row(f"{kind}: the best 10", 1000 * statistics.mean(a for a, _ in times), peer,
                      1000 * statistics.mean(b for _, b in times), "ms", 1,
                      remark="; ".join(f"{query[0]} {1000 * a:.1f}/{1000 * b:.1f}"
                                       for query, (a, b) in zip(queries, times)))

    commands.append((bench.muniment("search", WILD, "--limit", "10"), [*quest, "con*"]))
    ours, theirs = medians(*commands[-1], bench.runs)
    yield Row(WILD, ours, "quest, for con* alone", theirs, "s", most=1)

    terms, lists = term_list(folder), [bench.scratch / "ours.txt", bench.scratch / "theirs.txt"]
    for side, path in enumerate(lists):
        path.write_text("".join(f"{term[side]}\n" for term in terms))
    commands.append((bench.muniment("terms", lists[0]),
                     ["xargs", "-a", lists[1], "-d", "\n", "-n", "1", *quest, "-c", "1000000"]))
    assert run(commands[-1][0]).count(b"read as") == len(terms)
    ours, theirs = medians(*commands[-1], bench.runs)
    yield Row("A report of 200 terms", ours, "quest, counting each", theirs, "s", most=10)

    yield Row("Memory of the largest of these", max(megabytes(pair[0]) for pair in commands),
              "quest", max(megabytes(pair[1]) for pair in commands), "MB", most=MEMORY_MOST)
