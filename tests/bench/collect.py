"""Taking in a collector from a disk, beside capturing and reading the same files directly."""
import os
import shutil
from collections.abc import Iterator

from capture import ingest, require_all_indexed
from measure import Bench, Row, Side, megabytes_in, race, run, timed


def collect(bench: Bench) -> Iterator[Row]:
    """COLLECT names another folder of the corpus than text/."""
    folder = bench.corpus / os.environ.get("COLLECT", "text")
    collector, disk, empty = (bench.fresh(name) for name in ("collector", "disk", "empty"))
    for archive in collector, empty:
        run([bench.program, "init", archive])
    run([bench.program, "-C", collector, "ingest", folder, "--no-ocr"])
    key = run([bench.program, "-C", empty, "public-key", "--receiving"]).decode()
    wall, cpu = timed(Side([bench.program, "-C", collector, "hand-over", disk, "--to", key]))
    run([bench.program, "-C", empty, "source", "add", "north", disk,
         "--public-key", collector / "keys/public.key"])

    def start_afresh() -> None:
        shutil.copytree(empty, bench.fresh("archive"))

    intake = Side(bench.muniment("crawl"), start_afresh)
    row = race("Take in a collector's disk", intake, "a direct ingest", ingest(bench, folder),
               bench.runs, 1)
    timed(intake)
    require_all_indexed(bench, folder)
    ours, theirs = (megabytes_in(archive / "ledger", archive / "volumes")
                    for archive in (bench.scratch / "archive", collector))
    row.remark += (f"; the hand-over took {wall:.3g} s ({cpu:.3g} s of CPU) and wrote "
                   f"{megabytes_in(disk):.0f} MB; evidence of {ours:.0f} MB for {theirs:.0f} MB")
    yield row
