"""Indexing and searching with the postings on two OpenSearch nodes, beside the embedded index."""
import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, Row, Side, megabytes_in, run, timed
from opensearch import Cluster, is_installed, link_or_copy
from search import QUERIES, WILD, medians, term_list

# As a node in service would run: both compilers, and the usual collector.
JAVA = ["-Xms1g", "-Xmx1g"]
NESTED = "(memory W/3 allocation) W/10 fail*"
PEER = "the embedded index"


def sample(bench: Bench) -> Path:
    """CLUSTER_FILES of the text files, evenly spread; all of them unless it is set."""
    whole = bench.corpus / "text"
    files = sorted(path for path in whole.rglob("*") if path.is_file())
    count = int(os.environ.get("CLUSTER_FILES") or len(files))
    if count >= len(files):
        return whole
    folder = bench.fresh("sample")
    for path in (files[at * len(files) // count] for at in range(count)):
        target = folder / path.relative_to(whole)
        target.parent.mkdir(parents=True, exist_ok=True)
        link_or_copy(path, target)
    return folder


def cluster(bench: Bench) -> Iterator[Row]:
    if not is_installed():
        sys.exit("There is no OpenSearch in build/opensearch; scripts/opensearch takes micromamba")
    folder, remote, embedded = sample(bench), bench.fresh("remote"), bench.fresh("embedded")

    def both(*args: str | Path) -> tuple[Command, Command]:
        return [bench.program, "-C", remote, *args], [bench.program, "-C", embedded, *args]

    with Cluster(JAVA) as nodes:
        for archive in (remote, embedded):
            run([bench.program, "init", archive])
        (remote / "config/settings.conf").write_text(nodes.settings(partitions=2, mirrors=1))
        run(both("config", "apply")[0])
        ours, theirs = (timed(Side(command))[0] for command in both("ingest", folder, "--no-ocr"))
        yield Row("Ingest, in 2 partitions with a mirror each", ours, PEER, theirs, "s")
        nodes.ask("POST", "/_flush")
        yield Row("Index on all disks", megabytes_in(remote / "index", *map(nodes.data, (0, 1))),
                  PEER, megabytes_in(embedded / "index"), "MB",
                  remark=f"{megabytes_in(remote / 'index'):.1f} MB of it local")

        kinds = {kind: [query for query, _ in pairs] for kind, pairs in QUERIES.items()}
        for kind, queries in (kinds | {"Nested": [NESTED], "Wide patterns": [WILD]}).items():
            for query in queries:
                ours_found, theirs_found = map(run, both("search", query, "--count"))
                assert ours_found == theirs_found, query
            times = [medians(*both("search", query, "--limit", "10", "--no-snippets"),
                             bench.runs * (10 if kind in kinds else 1)) for query in queries]
            yield Row(f"{kind}: the best 10", 1000 * statistics.mean(a for a, _ in times), PEER,
                      1000 * statistics.mean(b for _, b in times), "ms",
                      remark="; ".join(f"{query} {1000 * a:.0f}/{1000 * b:.0f}"
                                       for query, (a, b) in zip(queries, times)))

        terms = bench.scratch / "terms.txt"
        terms.write_text("".join(f"{term}\n" for term, _ in term_list(bench.corpus / "text")))
        ours, theirs = medians(*both("terms", terms), bench.runs)
        yield Row("A report of 200 terms", ours, PEER, theirs, "s")
