"""Ten million items on one machine: their capture, their room, and searches of them."""
import json
import os
import random
import shutil
import statistics
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from generated import Generated
from growth import cost_of, short_medians
from measure import Bench, Command, Row, megabytes_in, run
from search import QUERIES, megabytes, seconds, term_list

ITEMS = int(os.environ.get("ITEMS") or 10_000_000)
# A folder in which the archive outlasts the run, so that the next need not fill it.
KEEP = os.environ.get("KEEP")
PEER = "grep, for one word"
SECONDS_MOST, MEMORY_MOST, NEW_MOST = 1, 1000, 5


@dataclass
class Filling:
    items: int = 0
    megabytes: float = 0
    seconds: float = 0
    processor_seconds: float = 0
    memory: float = 0
    scan_seconds: float = 0
    scan_memory: float = 0
    first_year: float = 0  # the processors' microseconds an item
    last_year: float = 0


def capture(bench: Bench, folder: Path, filling: Filling) -> float:
    """Gives the processors' seconds."""
    cost = cost_of(bench, bench.muniment("crawl", folder.name))
    filling.seconds += cost.seconds
    filling.memory = max(filling.memory, cost.megabytes)
    return cost.processor_seconds


def fill(bench: Bench) -> Filling:
    """A source for each year's mailboxes and one for its files, which are deleted once captured."""
    mail = Generated(bench, "mailboxes", ITEMS * 935 // 1000)
    share = Generated(bench, "share", ITEMS * 45 // 1000, words=100)
    filling = Filling()
    bench.new_archive()
    for year in mail.years:
        items, spent = 0, 0.0
        for corpus in mail, share:
            folder = bench.fresh(f"{corpus.kind}-{year}")
            written = corpus.write(folder, year=year)
            run(bench.muniment("source", "add", folder.name, folder,
                               "--custodians", rf"{folder}/*/** -> \1"))
            scan = cost_of(bench, ["env", "LC_ALL=C", "grep", "-rciw", "license", folder])
            filling.scan_seconds += scan.processor_seconds
            filling.scan_memory = max(filling.scan_memory, scan.megabytes)
            spent += capture(bench, folder, filling)
            items += written.files + written.attachments
            filling.megabytes += written.bytes / 1e6
            if corpus is mail:
                items += written.messages
            else:
                edited = corpus.write(folder, year=year, edits=1)
                spent += capture(bench, folder, filling)
                items += edited.files
                filling.megabytes += edited.bytes / 1e6
            shutil.rmtree(folder)
        filling.items += items
        filling.processor_seconds += spent
        filling.last_year = 1e6 * spent / items
        filling.first_year = filling.first_year or filling.last_year
        print(f"    {year}: {items:,} items in {spent:.0f} s of the processors", flush=True)
    return filling


def custodians(bench: Bench) -> list[str]:
    rows = map(json.loads, run(bench.muniment("custodian", "list", "--json")).splitlines())
    return [row["name"] for row in rows if row["name"]]


def queries(bench: Bench) -> dict[str, list[str]]:
    """Twenty of each kind, from the commonest words there are to rare ones."""
    choose = random.Random(1)
    drawn = [ours for ours, _ in term_list(bench.corpus / "text")]
    words, prefixes, phrases, pairs, nested = (drawn[form::5] for form in range(5))
    people = custodians(bench)
    sha256 = json.loads(run(bench.muniment("search", "zebra", "--limit", "1", "--json")))["sha256"]

    def fields(word: str) -> list[str]:
        person, year = choose.choice(people), choose.randrange(2018, 2025)
        return [f'{word} AND custodian:="{person}"', f"{word} AND date:{year}-03..{year}-09",
                f'{word} AND source:="mailboxes-{year}"',
                f'from:"{person}@example.com" AND {word}',
                f"subject:{word}", f"{word} AND size>2kB"]

    common = fields("the")
    assert all(int(run(bench.muniment("search", text, "--count"))) for text in common), common
    usual = {kind: [ours for ours, _ in both] for kind, both in QUERIES.items()}
    return {
        "Words": usual["Words"] + ["of", "a", "the AND NOT of"] + words[:7] + prefixes[:5],
        "Phrases": usual["Phrases"] + ['"in the"', '"one of the"', '"to be"'] + phrases[:12],
        "Proximity": usual["W/n"] + ['terminat* W/5 "of the"'] + pairs[:7] + nested[:7],
        "Fields": common + fields("license") + fields(words[0])
        + [f"sha256:{sha256}", "type:message/rfc822 AND date:2020"]}


def first_page(bench: Bench, query: str, *options: str) -> Command:
    return bench.muniment("search", query, "--page", "1", *options)


def searches(bench: Bench, filling: Filling) -> Iterator[Row]:
    memory = 0.0
    for kind, texts in queries(bench).items():
        memory = max(memory, *(megabytes(first_page(bench, text)) for text in texts))
        turns = sorted((seconds(first_page(bench, text)), text)
                       for _ in range(bench.runs) for text in texts)
        times = [spent for spent, _ in turns]
        yield Row(f"{kind}: the first page and the exact count, p95",
                  times[-(-95 * len(times) // 100) - 1], PEER, filling.scan_seconds, "s",
                  most=SECONDS_MOST, remark=f"median {statistics.median(times):.3g} s; "
                  f"the slowest {times[-1]:.3g} s, for {turns[-1][1]}")
    others = [first_page(bench, "the", *options) for options in (
        ["--facets"], ["--sort", "date:desc"], ["--latest"], ["--families"])]
    others.append(first_page(bench, "*tion"))
    yield Row("Memory of the largest of these", memory, PEER, filling.scan_memory, "MB",
              most=MEMORY_MOST, remark="with no goal: " + "; ".join(
                  f"{' '.join(map(str, [command[4], *command[7:]]))} {megabytes(command):.0f} MB, "
                  f"{seconds(command):.2g} s" for command in others))


def new_document(bench: Bench, filling: Filling) -> Iterator[Row]:
    """From the writing of a file, through `ingest`, until a search has found it."""
    folder, times = bench.fresh("new"), []
    folder.mkdir()
    for _ in range(bench.runs):
        word, start = f"new{time.time_ns()}", time.perf_counter()
        (folder / f"{word}.txt").write_text(word)
        run(bench.muniment("ingest", folder))
        assert int(run(bench.muniment("search", word, "--count"))) == 1
        times.append(time.perf_counter() - start)
    yield Row("A new document, until a search finds it", max(times), PEER, filling.scan_seconds,
              "s", most=NEW_MOST)


def millions(bench: Bench) -> Iterator[Row]:
    assert ITEMS >= 100_000, "ITEMS is at least 100000, so that every year has files"
    bench = replace(bench, scratch=Path(KEEP).resolve()) if KEEP else bench
    archive, figures = bench.scratch / "archive", bench.scratch / "filling.json"
    if not figures.exists():
        bench.scratch.mkdir(exist_ok=True)
        figures.write_text(json.dumps(asdict(fill(bench))))
    filling = Filling(**json.loads(figures.read_text()))
    old = int(run(bench.muniment("search", 'source:="mailboxes-*" OR source:="share-*"', "--count")))
    assert old == filling.items, f"{old} items were found of {filling.items}"
    yield Row(f"Processor time an item to capture {filling.items:,}, in the last of seven years",
              filling.last_year, "in the first", filling.first_year, "µs", 1.25,
              remark=f"{filling.megabytes:.0f} MB in {filling.seconds:.0f} s, with "
              f"{filling.processor_seconds:.0f} s of the processors and {filling.memory:.0f} MB of memory; MB on disk: " + ", ".join(
                  f"{name} {megabytes_in(archive / name):.0f}"
                  for name in ("ledger", "volumes", "index")))
    yield from searches(bench, filling)
    yield from new_document(bench, filling)
    person = custodians(bench)[0]
    short, = short_medians((bench, bench.scratch / "mailboxes-2018" / person), runs=bench.runs)
    print("    " + "; ".join(f"{what} {spent:.0f} ms" for what, spent in short.items()))
    bench.fresh("new")
    if not KEEP:
        figures.unlink()
