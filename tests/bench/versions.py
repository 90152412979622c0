"""The room that 21 versions of a 10 MB PDF take, beside git."""
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Row, megabytes_in, run

VERSIONS = 21
SIZE = 10_000_000
QPDF = ["qpdf", "--no-warn", "--warning-exit-0", "--deterministic-id"]


def join_pdfs(bench: Bench, out: Path) -> None:
    """The corpus's first PDFs of under 1 MB, as many as make 10 MB."""
    sources = [path for path in sorted((bench.corpus / "pdf").iterdir())
               if path.stat().st_size < SIZE / 10]
    for count in range(1, len(sources) + 1):
        if sum(source.stat().st_size for source in sources[:count]) < SIZE * 0.8:
            continue
        run([*QPDF, "--empty", "--pages", *sources[:count], "--", out])
        if out.stat().st_size >= SIZE:
            return


def save_incrementally(path: Path, chance: random.Random) -> None:
    """Appends a note and a cross-reference section for it, as a viewer's Save does."""
    old = path.read_bytes()
    trailer = old[old.rindex(b"trailer"):]
    number, root, previous = (int(re.findall(key + rb"\s+(\d+)", trailer)[0])
                              for key in (b"/Size", b"/Root", b"startxref"))
    note = (f"{number} 0 obj\n<< /Type /Annot /Subtype /Text /Rect [9 9 30 30] "
            f"/Contents <{chance.randbytes(1000).hex()}> >>\nendobj\n")
    path.write_bytes(old + (
        f"{note}xref\n{number} 1\n{len(old):010} 00000 n \ntrailer\n<< /Size {number + 1} "
        f"/Root {root} 0 R /Prev {previous} >>\nstartxref\n{len(old) + len(note)}\n%%EOF\n"
    ).encode())


def rewrite(path: Path, chance: random.Random) -> None:
    """Removes an early page and writes the file anew, which renumbers nearly every object."""
    page = chance.randint(2, 20)
    run([*QPDF, path, "--pages", ".", f"1-{page - 1},{page + 1}-z", "--", "--replace-input"])


def versions(bench: Bench) -> Iterator[Row]:
    first = bench.scratch / "first.pdf"
    join_pdfs(bench, first)
    for how, edit in ("saved incrementally", save_incrementally), ("rewritten", rewrite):
        folder, repository, chance = bench.fresh("share"), bench.fresh("git"), random.Random(1)
        folder.mkdir()
        shutil.copy(first, folder / "report.pdf")
        git = ["git", f"--git-dir={repository}", f"--work-tree={folder}",
               "-c", "user.name=bench", "-c", "user.email=bench@localhost"]
        run([*git, "init"])
        bench.new_archive()
        # Text is not counted, and reading all of it 42 times would take most of the benchmark.
        (bench.scratch / "archive/config/settings.conf").write_text("extract.text = 1kB\n")
        run(bench.muniment("config", "apply"))
        for version in range(VERSIONS):
            if version:
                edit(folder / "report.pdf", chance)
            run(bench.muniment("ingest", folder, "--no-ocr"))
            run([*git, "add", "--all"])
            run([*git, "commit", "--message", "Edit"])
        run([*git, "gc", "--aggressive", "--prune=now"])
        history = run(bench.muniment("history", folder / "report.pdf", "--json"))
        assert len(history.splitlines()) == VERSIONS
        ours = megabytes_in(bench.scratch / "archive/ledger", bench.scratch / "archive/volumes")
        yield Row(f"{VERSIONS} versions of a PDF, {how}", ours, "git gc --aggressive",
                  megabytes_in(repository / "objects"), "MB", 1.15,
                  remark=f"the first is {first.stat().st_size / 1e6:.1f} MB")
