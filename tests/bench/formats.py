"""Speed and memory of reading business files, scans and very large containers."""
import base64
import csv
import json
import random
import zipfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from capture import backup, ingest, memory_of, require_all_indexed, store
from measure import SHARED, Bench, Command, Row, Side, race, run

FILES = 2000
PAGES = 24
SAMPLES = SHARED / "corpus"


def recoll(bench: Bench, folder: Path) -> Side:
    """With no stemming or spelling tables, which Muniment does not make either."""
    def prepare() -> None:
        bench.fresh("recoll").mkdir()
        (bench.scratch / "recoll/recoll.conf").write_text(
            f"topdirs = {folder}\nnoaspell = 1\nindexstemminglanguages =\nloglevel = 0\n"
            "pyloglevel = 0\nidxflushmb = 50\n")
    script = 'PATH=/usr/bin:/bin recollindex -c "$1" 2>/dev/null'
    return Side(["sh", "-c", script, "sh", bench.scratch / "recoll"], prepare)


def read_by_both(bench: Bench) -> list[Path]:
    """The samples in which each program, without OCR, finds at least one expected phrase."""
    store(ingest(bench, SAMPLES / "files"), recoll(bench, SAMPLES / "files"))
    both = set()
    with open(SAMPLES / "expected.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            phrase, name = f'"{row["value"]}"', f'/{row["file"]}'.encode()
            searches: list[Command] = [
                bench.muniment("search", phrase, "--json", "--no-snippets"),
                ["recollq", "-c", bench.scratch / "recoll", "-b", phrase]]
            if row["kind"] != "encrypted" and all(name in run(search) for search in searches):
                both.add(row["file"])
    return [SAMPLES / "files" / name for name in sorted(both)]


def distinct(content: bytes, number: int) -> bytes:
    """The same document with another hash: a new comment, spare sector or white space."""
    mark = f"{number:016b}".translate(str.maketrans("01", " \n")).encode()
    if content.startswith(b"PK\3\4") and content[-22:].startswith(b"PK\5\6"):
        return content[:-2] + len(mark).to_bytes(2, "little") + mark
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return content + mark.ljust(512, b"\0")
    if content.startswith(b"\xff\xfe"):
        return content + mark.decode().encode("utf-16-le")
    return content + mark


def mixed(bench: Bench) -> Iterator[Row]:
    samples = read_by_both(bench)
    folder = bench.fresh("mixed")
    folder.mkdir()
    for number, sample in zip(range(FILES), cycle(samples)):
        (folder / f"{number}-{sample.name}").write_bytes(distinct(sample.read_bytes(), number))
    row = race(f"Store, sign and index {FILES} files made from {len(samples)} of many formats",
               ingest(bench, folder), "recollindex", recoll(bench, folder), bench.runs, 1 / 5)
    require_all_indexed(bench, folder)
    yield row


def ocr(bench: Bench) -> Iterator[Row]:
    folder = bench.fresh("scans")
    folder.mkdir()
    sources = sorted(path for path in (bench.corpus / "pdf").iterdir()
                     if int(run(["qpdf", "--warning-exit-0", "--show-npages", path])) >= 10)
    for source in sources[:PAGES]:
        run(["pdftoppm", "-r", "300", "-gray", "-png", "-f", "10", "-l", "10", source,
             folder / source.stem])
    script = ('find "$1" -type f -print0 | OMP_THREAD_LIMIT=1 '
              'xargs -0 -P"$(nproc)" -I{} tesseract {} - 2>/dev/null')
    row = race(f"Store, read and index {PAGES} scanned pages",
               Side(bench.muniment("ingest", folder), bench.new_archive),
               "tesseract on every core", Side(["sh", "-c", script, "sh", folder]), bench.runs, 1.1)
    assert int(run(bench.muniment("search", "extractor:tesseract", "--count"))) == PAGES
    yield row


def write_mbox(path: Path, texts: list[Path]) -> int:
    """2 GB of messages, every fifth with a file attached. Returns how many items that makes."""
    chance, items = random.Random(1), 1
    with open(path, "wb") as mbox:
        for number, text in enumerate(cycle(texts)):
            if mbox.tell() >= 2e9:
                break
            parts = [text.read_bytes()] + [chance.randbytes(100_000)] * (number % 5 == 0)
            mbox.write(f"From a@example.com Fri Mar 15 09:30:00 2019\nFrom: a@example.com\n"
                       f"To: b@example.org\nSubject: Note {number}\nMIME-Version: 1.0\n"
                       "Content-Type: multipart/mixed; boundary=b\n\n".encode())
            for kind, part in zip(("text/plain", "application/octet-stream"), parts):
                mbox.write(f"--b\nContent-Type: {kind}\nContent-Transfer-Encoding: base64\n\n"
                           .encode() + base64.encodebytes(part))
            mbox.write(b"--b--\n\n")
            items += len(parts)
    return items


def write_zip(path: Path, texts: list[Path]) -> int:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, text in zip(range(200_000), cycle(texts)):
            archive.writestr(f"folder-{number // 500}/note-{number}.txt",
                             b"Note %d\n" % number + text.read_bytes()[:1000])
    return 1 + 200_000


def containers(bench: Bench) -> Iterator[Row]:
    texts = sorted(path for path in (bench.corpus / "text").rglob("*") if path.is_file())
    for what, make in ("a 2 GB mbox", write_mbox), ("a ZIP of 200,000 members", write_zip):
        folder = bench.fresh("container")
        folder.mkdir()
        items = make(folder / "container", texts)
        row = memory_of(f"ingest {what}", ingest(bench, folder),
                        "restic backup", backup(bench, folder))
        assert json.loads(run(bench.muniment("status", "--json")))["items"] >= items
        yield row
    bench.fresh("container")
