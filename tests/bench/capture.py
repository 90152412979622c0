"""Speed and memory of capture and verification."""
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from measure import Bench, Row, Side, megabytes_in, peak_megabytes, race, run, timed

MEMORY_MOST = 500


def ingest(bench: Bench, folder: Path) -> Side:
    return Side(bench.muniment("ingest", folder, "--no-ocr"), bench.new_archive)


def backup(bench: Bench, folder: Path) -> Side:
    return Side(bench.restic("backup", folder), bench.new_repository)


def store(*sides: Side) -> None:
    for side in sides:
        side.prepare()
        run(side.command)


def require_all_indexed(bench: Bench, folder: Path) -> None:
    status = json.loads(run(bench.muniment("status", "--json")))
    files = sum(path.is_file() for path in folder.rglob("*"))
    assert status["records"] == files and status["searchable"], status


def omindex(bench: Bench, folder: Path) -> Side:
    return Side(["omindex", "--db", bench.fresh("xapian"), "--url", "/", "--stemmer=none", folder])


def postings_megabytes(archive: Path) -> float:
    """The segments' blocks: each word's items and positions in all fields, and the dictionaries."""
    total = 0
    for path in (archive / "index").glob("shard-*.db"):
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as shard:
            total += shard.execute("SELECT total(length(data)) FROM blocks").fetchone()[0]
    return total / 1e6


def text(bench: Bench) -> Iterator[Row]:
    """TEXT names a folder within the corpus's text, for a smaller run."""
    folder, archive = bench.corpus / "text" / os.environ.get("TEXT", ""), bench.scratch / "archive"
    ours = Side(bench.muniment("ingest", folder), bench.new_archive)
    row = race("Store, sign and index the text files", ours,
               "restic backup", backup(bench, folder), bench.runs, 1)
    require_all_indexed(bench, folder)
    yield row
    yield Row("Their postings", postings_megabytes(archive), "the text", megabytes_in(folder), "MB",
              0.4, remark=f"with rows and the catalog, {megabytes_in(archive / 'index'):.0f} MB")
    yield Row(row.what, row.ours, "omindex", timed(omindex(bench, folder))[0], "s", 0.1,
              remark="one run of omindex")
    bench.fresh("xapian")


def pdf(bench: Bench) -> Iterator[Row]:
    folder = bench.corpus / "pdf"
    script = 'find "$1" -type f -print0 | xargs -0 -P"$(nproc)" -I{} pdftotext -q {} -'
    row = race("Store, sign and index the PDFs", ingest(bench, folder),
               "pdftotext on every core", Side(["sh", "-c", script, "sh", folder]), bench.runs, 1.1)
    require_all_indexed(bench, folder)
    yield row


def unchanged(bench: Bench) -> Iterator[Row]:
    folder = bench.corpus / "text"
    store(ingest(bench, folder))
    yield race("Crawl with no change", Side(bench.muniment("ingest", folder)), "find -printf",
               Side(["find", folder, "-printf", r"%s %T@ %C@\n"]), 5 * bench.runs, 3)


def verify(bench: Bench) -> Iterator[Row]:
    store(ingest(bench, bench.corpus), backup(bench, bench.corpus))
    yield race("Verify the whole corpus", Side(bench.muniment("verify")),
               "restic check --read-data", Side(bench.restic("check", "--read-data")),
               bench.runs, 1)


def memory_of(what: str, ours: Side, peer: str, theirs: Side) -> Row:
    return Row(f"Memory to {what}", peak_megabytes(ours), peer, peak_megabytes(theirs), "MB",
               most=MEMORY_MOST)


def memory(bench: Bench) -> Iterator[Row]:
    for what, name in ("ingest the text files", "text"), ("ingest the PDFs", "pdf"):
        folder = bench.corpus / name
        yield memory_of(what, ingest(bench, folder), "restic backup", backup(bench, folder))

    folder = bench.fresh("random")
    folder.mkdir()
    with open(folder / "random.bin", "wb") as file:
        for _ in range(500):
            file.write(os.urandom(10_000_000))
    yield memory_of("ingest 5 GB of random bytes", ingest(bench, folder),
                    "restic backup", backup(bench, folder))
    bench.fresh("random")
    yield memory_of("verify them", Side(bench.muniment("verify")),
                    "restic check --read-data", Side(bench.restic("check", "--read-data")))
    record = json.loads(run(bench.muniment("search", "name:random.bin", "--json")))["id"]
    yield memory_of("get them back", Side(bench.muniment("get", record)), "restic dump",
                    Side(bench.restic("dump", "latest", folder / "random.bin")))
