"""Measures the program beside its peers. docs/performance.md has the method and the figures."""
import argparse
import os
import sys
import tempfile
from pathlib import Path

import capture
import cluster
import collect
import copies
import crawl
import formats
import growth
import mail
import millions
import people
import produce
import retention
import rows
import search
import smb
import versions
import web
from measure import SHARED, Bench, Row, run

GOALS = {"text": capture.text, "pdf": capture.pdf, "unchanged": capture.unchanged,
         "verify": capture.verify, "versions": versions.versions, "memory": capture.memory,
         "formats": formats.mixed, "ocr": formats.ocr, "containers": formats.containers,
         "search": search.search, "retention": retention.retention, "copies": copies.copies,
         "crawl": crawl.crawl, "produce": produce.produce, "web": web.web,
         "rows": rows.rows, "smb": smb.smb, "people": people.people, "imap": mail.imap,
         "growth": growth.growth, "millions": millions.millions, "collect": collect.collect,
         "cluster": cluster.cluster}
MAKE_CORPUS = SHARED / "checks/make-corpus"


def find_corpus(build: Path) -> Path:
    corpus = Path(os.environ.get("CORPUS") or build / "corpus").resolve()
    if not corpus.exists() and MAKE_CORPUS.exists():
        print(f"Making the corpus in {corpus}", flush=True)
        run([sys.executable, MAKE_CORPUS, f"{corpus}.new"])
        os.rename(f"{corpus}.new", corpus)
    if not all((corpus / name).is_dir() for name in ("text", "pdf")):
        sys.exit(f"{corpus} lacks the folders text/ and pdf/; name one that has them as CORPUS=DIR")
    return corpus


def show(row: Row) -> None:
    goal = f"{row.most:g} {row.unit}" if row.most else f"{row.most_ratio or 0:g} times"
    verdict = f"at most {goal}: {'met' if row.met else 'MISSED'}"
    verdict = verdict if row.most or row.most_ratio else "no goal"
    print(f"{row.what}: {row.ours:.4g} {row.unit}; {row.peer}: {row.theirs:.4g} {row.unit}; "
          f"{row.ours / row.theirs:.2f} times; {verdict}"
          + (f"\n    {row.remark}" if row.remark else ""), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser("make bench", description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("goals", nargs="*", metavar="GOAL", help=", ".join(GOALS))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_intermixed_args()
    if set(options.goals) - set(GOALS) or options.runs < 1:
        parser.error(f"RUNS is at least 1, and GOAL is among: {' '.join(GOALS)}")
    program = options.program.resolve()
    corpus = find_corpus(program.parent)
    missed = 0
    # Beside the build, since /tmp is often in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=program.parent) as scratch:
        bench = Bench(program, corpus, Path(scratch), options.runs)
        for name in options.goals or GOALS:
            for row in GOALS[name](bench):
                show(row)
                missed += not row.met
    return 1 if missed else 0


sys.exit(main())
