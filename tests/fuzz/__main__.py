"""Fuzzes the parsers of queries, and extractors from what tests/builders gives in fuzz_seeds()."""
import argparse
import hashlib
import importlib
import os
import subprocess
import sys
from pathlib import Path

import query_seeds

TESTS = Path(__file__).resolve().parent.parent
LARGEST = 256 * 1024


def document_seeds():
    sys.path.insert(0, str(TESTS))
    for path in sorted(TESTS.glob("builders/*.py")):
        yield from getattr(importlib.import_module(f"builders.{path.stem}"), "fuzz_seeds", list)()


def write_seeds(folder, seeds):
    folder.mkdir(exist_ok=True)
    for seed in seeds:
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    return folder


def fuzz(build, name, seconds):
    corpus, findings = build / "corpus" / name, build / "findings"
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    program, seeds, largest = "muniment-fuzzer", build / "seeds", LARGEST
    if name in query_seeds.SEEDS:
        program, largest = "muniment-query-fuzzer", 1024
        seeds = write_seeds(build / f"seeds-{name}", query_seeds.SEEDS[name])
    with open(build / f"{name}.log", "w+", errors="replace") as log:
        status = subprocess.call(
            [build / program, f"-max_total_time={seconds}", f"-max_len={largest}",
             "-timeout=20", "-rss_limit_mb=2500", f"-artifact_prefix={findings}/{name}-", corpus,
             seeds, *filter(None, [os.environ.get("SEEDS")])],
            env=os.environ | {"FUZZ_FORMAT": name}, stderr=log)
        log.seek(0)
        last = [line.strip() for line in log if line.startswith(("Done", "SUMMARY"))][-1:]
    tried = any(corpus.iterdir())
    verdict = f"FAILED, see {log.name}" if status else "no finding" if tried else "NO SEED MATCHES"
    print(f"{name}: {verdict}; {''.join(last)}", flush=True)
    return status == 0 and tried


parser = argparse.ArgumentParser("make fuzz", description=__doc__)
parser.add_argument("build", type=Path)
parser.add_argument("formats", nargs="*", metavar="FORMAT")
parser.add_argument("--time", type=int, default=30, help="seconds for each")
options = parser.parse_intermixed_args()
os.environ["G_SLICE"] = "always-malloc"
# As in a worker, a library that asks for gigabytes is refused. Our own code then aborts: a finding.
os.environ.setdefault("ASAN_OPTIONS", "allocator_may_return_null=1:max_allocation_size_mb=2000")
labels = subprocess.check_output([options.build / "muniment-fuzzer"], text=True)
known = [label.split("/")[0] for label in labels.split()] + list(query_seeds.SEEDS)
if set(options.formats) - set(known):
    parser.error(f"FORMAT is among: {' '.join(known)}")
write_seeds(options.build / "seeds", document_seeds())
sys.exit(not all([fuzz(options.build, name, options.time) for name in options.formats or known]))
