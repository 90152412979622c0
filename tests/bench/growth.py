"""How time and memory change when the archive grows from once to ten times the corpus."""
import json
import os
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from generated import Generated
from measure import Bench, Cost, Row, cost_of, run
from retention import later

SMALL, LARGE = map(float, (os.environ.get("SIZES") or "1 10").split())
FILES, MESSAGES, CUSTODIANS = 44_000, 4_000, 20
MOST_RATIO = 1.25
# A fourteenth of the files, and a seventh of the mailboxes.
PRODUCED = "modified:2021-07-01..2021-12-31"
# Half a month of them. Images take far longer than all else.
IMAGED = "modified:2022-03-01..2022-03-15"
SHORT_RUNS = 15


@dataclass
class Archive:
    bench: Bench
    share: Path
    costs: dict[str, Cost] = field(default_factory=dict)


def capture(archive: Archive, size: float) -> None:
    """Larger sizes have more custodians. The second crawl makes a tenth into versions."""
    bench, people = archive.bench, round(CUSTODIANS * max(size, 1))
    files = Generated(bench, "share", round(FILES * size), people, edited_percent=12)
    files.write(archive.share)
    Generated(bench, "mailboxes", round(MESSAGES * size), people).write(archive.share)
    bench.new_archive()
    run(bench.muniment("source", "add", "share", archive.share, "--custodians",
                       rf"{archive.share}/*/** -> \1"))
    first = cost_of(bench, bench.muniment("crawl", "share"))
    files.write(archive.share, edits=1)
    second = cost_of(bench, bench.muniment("crawl", "share"))
    status = json.loads(run(bench.muniment("status", "--json")))
    assert status["searchable"] and not status["exceptions"], status
    archive.costs["ingest"] = Cost(
        first.seconds + second.seconds, first.processor_seconds + second.processor_seconds,
        max(first.megabytes, second.megabytes), b"", status["items"])


def first_hit(bench: Bench, query: str) -> str:
    found = run(bench.muniment("search", query, "--limit", "1", "--json"))
    return str(json.loads(found.splitlines()[0])["id"])


def kinds_of_hold(bench: Bench, folder: Path) -> dict[str, list[str]]:
    """Each covers the same however many other custodians there are."""
    name = folder.name
    return {"custodian": ["--custodian", name], "folder": ["--source", str(folder)],
            "id": ["--ids", first_hit(bench, f'custodian:"{name}"')],
            "custodian and dates": ["--custodian", name, "--from", "2020", "--to", "2021"],
            "query": ["--query", f'from:"{name}" AND the']}


def short_commands(bench: Bench, folder: Path) -> Iterator[dict[str, float]]:
    """Gives the milliseconds of each command, for one more round each time it is asked.

    The archive is the bench's. `folder` is where one custodian's mailboxes were captured from,
    and has that custodian's name. Every hold is released again.
    """
    message = first_hit(bench, f'custodian:"{folder.name}" AND path:mbox AND subject:re')
    assert "." in message, message
    record = first_hit(bench, "ext:txt").split(".")[0]
    commands = {"start a command": ["checkpoint"], "get a record": ["get", record],
                "get a message in a mailbox": ["get", message]}
    for kind, terms in kinds_of_hold(bench, folder).items():
        commands[f"place a hold by {kind}"] = ["hold", "place", "brief", "--reason", "suit", *terms]
    while True:
        times = {}
        for what, words in commands.items():
            start = time.perf_counter()
            run(bench.muniment(*words))
            times[what] = 1000 * (time.perf_counter() - start)
            if words[0] == "hold":
                run(bench.muniment("hold", "release", "brief", "--reason", "settled"))
        yield times


def short_medians(*archives: tuple[Bench, Path], runs: int = SHORT_RUNS) -> list[dict[str, float]]:
    """For each archive, as short_commands takes it. They take turns, after a round to warm up."""
    rounds = [short_commands(*archive) for archive in archives]
    taken = zip(*[[next(each) for each in rounds] for _ in range(runs + 1)][1:])
    return [{what: statistics.median(times[what] for times in own) for what in own[0]}
            for own in taken]


def place_holds(archive: Archive) -> None:
    bench, folders = archive.bench, sorted(archive.share.iterdir())
    for number, folder in enumerate(folders[:5] + folders[-5:]):
        terms = list(kinds_of_hold(bench, folder).values())[number % 5]
        run(bench.muniment("hold", "place", f"hold{number}", "--reason", "suit", *terms))
    run(bench.muniment("hold", "place", "words", "--reason", "suit", "--query", "contract*"))


def plan(archive: Archive) -> Cost:
    """Eight years on, the superseded versions are past their period."""
    cost = cost_of(archive.bench, later(archive.bench, "dispose", "plan", "--json"))
    made = json.loads(cost.output)
    assert made["due"] > made["held"] > 0, made
    return cost


def produce(archive: Archive, name: str, query: str, *options: str | Path) -> Cost:
    bench = archive.bench
    run(bench.muniment("tag", "add", "Privileged", "--no-matter", "--query",
                       f"{query} AND (privileged OR attorney)"))
    cost = cost_of(bench, bench.muniment(
        "produce", name, "--query", query, "--prefix", name.upper(), *options, "--accept-repeats",
        "--out", bench.scratch / name, "--json"))
    return replace(cost, items=json.loads(cost.output)["documents"])


def grow(bench: Bench, name: str, size: float) -> Archive:
    bench = replace(bench, scratch=bench.fresh(name))
    bench.scratch.mkdir()
    archive = Archive(bench, bench.scratch / "share")
    capture(archive, size)
    items = archive.costs["ingest"].items
    for command in "verify", "rebuild":
        archive.costs[command] = replace(cost_of(bench, bench.muniment(command)), items=items)
    profile = bench.scratch / "natives.profile"
    profile.write_text("images = none\n")
    archive.costs["a production of images"] = produce(archive, "images", IMAGED)
    archive.costs["a production of natives"] = produce(archive, "natives", PRODUCED, "--profile",
                                                       profile)
    return archive


def growth(bench: Bench) -> Iterator[Row]:
    both = small, large = grow(bench, "small", SMALL), grow(bench, "large", LARGE)
    short = short_medians(*((each.bench, min(each.share.iterdir())) for each in both))
    # Last, since it leaves a time eight years on in the ledger.
    for each in both:
        place_holds(each)
        each.costs["a plan"] = replace(plan(each), items=each.costs["ingest"].items)

    size, peer = f"at {LARGE:g} times the corpus", f"at {SMALL:g}"
    for what, ours in large.costs.items():
        theirs = small.costs[what]
        yield Row(f"Time an item of {what} {size}", 1e6 * ours.seconds / ours.items, peer,
                  1e6 * theirs.seconds / theirs.items, "µs", MOST_RATIO,
                  remark="; ".join(f"{cost.items:,} items in {cost.seconds:.3g} s, with "
                                   f"{cost.processor_seconds:.3g} s of the processors"
                                   for cost in (ours, theirs)))
        yield Row(f"Memory of {what} {size}", ours.megabytes, peer, theirs.megabytes, "MB",
                  MOST_RATIO)
    for what, milliseconds in short[1].items():
        yield Row(f"Time to {what} {size}", milliseconds, peer, short[0][what], "ms", MOST_RATIO)
    bench.fresh("small")
    bench.fresh("large")
