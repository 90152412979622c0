"""Documents that outside programs read, a site's own filters, and kinds that are switched off."""
import os
import sys

from builders import wordperfect
from builders.archives import zip_of
from builders.compound import compound, summary
from builders.wordperfect import BOLD, END_BOLD, TAB
from harness import Item, write


def script(path, text):
    write(path, text).chmod(0o755)
    return path


def test_wordperfect(read):
    body = (wordperfect.header(b"Privileged") + b"The in" + BOLD + b"demn" + END_BOLD + b"ity"
            + wordperfect.footnote(b"See the (first) schedule") + b" survives" + TAB
            + b"closing.\nopenComment()\n")
    plain, wrapped = read({
        "plain": wordperfect.document(body),
        "wrapped": compound({"PerfectOffice_MAIN": wordperfect.document(body),
                             **summary(author="Counsel")})})
    for item in plain, wrapped:
        assert (item.reason, item.type) == (None, "application/vnd.wordperfect")
        assert "The indemnity survives\tclosing.\n" in item.text
        assert {"Privileged", "See the (first) schedule", "openComment()"} <= set(
            item.text.splitlines())
    assert wrapped.properties["author"] == ["Counsel"]


def test_encrypted_documents_are_listed_as_such(read):
    locked = wordperfect.document(b"noise", key=0x1234)
    for item in read({"wpd": locked, "wrapped": compound({"PerfectOffice_MAIN": locked}),
                      "vsd": compound({"VisioDocument": b"noise", "\6DataSpaces": {"a": b"b"}})}):
        assert item.reason == "encrypted", item.name


def test_damaged_visio_and_publisher_keep_their_summary(read):
    visio, publisher = read({
        "vsd": compound({"VisioDocument": b"noise", **summary(title="Floor plan")}),
        "pub": compound({"Contents": b"\xe8\xac\x2c\0noise", **summary(title="Floor plan")})})
    assert (visio.type, publisher.type) == ("application/vnd.visio", "application/x-mspublisher")
    for item in visio, publisher:
        assert (item.reason, item.properties["title"]) == ("corrupt", ["Floor plan"])
        assert "ended with status" in item.message


def test_a_filter_gets_a_path_or_standard_input(archive, read):
    archive.configure("filter .rev = rev {}\nfilter .up = tr a-z A-Z\n"
                      "filter .end = basename {}\nfilter .part = dd if={} status=none")
    large = b"words " * 300000 + b"last"
    items = read({"a.rev": "olleh\n", "b.UP": "quiet", "$(id); c.end": "x", "d.part": "whole",
                  "large.up": large, "large.part": large + b"!"})
    assert [item.text for item in items] == [
        "hello\n", "QUIET", "input.end\n", "whole", large.upper().decode(), large.decode() + "!"]
    assert all(item.reason is None and item.extractor.startswith("filter/") for item in items)


def test_a_filter_goes_before_the_reader_of_its_type_also_inside_archives(archive, read):
    archive.configure("filter text/html = wc -c")
    page, packed = read({"page": "<html>words", "a.zip": zip_of({"page": b"<html>more words"})})
    assert (page.type, page.text, packed.inside()[0].text) == ("text/html", "11\n", "16\n")


def test_a_filter_may_be_a_script_that_writes_and_prints_any_encoding(archive, read, tmp_path):
    shell = script(tmp_path / "bin/convert",
                   '#!/bin/sh -e\ncopy=$(mktemp)\ncp -p "$1" "$copy"\ntimeout 60 cat "$copy"\n')
    python = write(tmp_path / "convert.py", "import sys\nsys.stdout.buffer.write("
                   "open(sys.argv[1]).read().encode('utf-16'))")
    archive.configure(f"filter .a = {shell} {{}}\nfilter .b = {sys.executable} {python} {{}}")
    text = "Le procès-verbal de la réunion a été signé à Genève."
    for item in read({"x.a": text.encode("cp1252"), "x.b": text}):
        assert (item.reason, item.text) == (None, text)


def test_each_failure_of_a_filter_costs_its_own_item_and_keeps_the_text(archive, read):
    cases = {"missing": ("no-such-program {}", "unsupported", "it is not installed", ""),
             "denied": ("/etc/passwd", "unsupported", "Permission denied", ""),
             "fails": ("sh -c 'echo so far; echo bad table >&2; exit 3'", "corrupt",
                       "status 3: bad table", "so far\n"),
             "crashes": ("sh -c 'echo so far; kill -SEGV $$'", "crashed", "signal 11", "so far\n"),
             "hangs": ("sh -c 'echo so far; sleep 1000'", "limit", "extract.seconds", "so far\n"),
             "endless": ("yes abc", "limit", "extract.text", "abc\n" * 250),
             "empty": ("echo", "unsupported", "printed no text", "\n")}
    archive.configure("extract.seconds = 2\nextract.text = 1000\nfilter .good = cat\n" + "".join(
        f"filter .{name} = {command}\n" for name, (command, *_) in cases.items()))
    *items, good = read({f"a.{name}": name for name in cases} | {"z.good": "fine"})
    for item, (_, reason, message, text) in zip(items, cases.values()):
        assert (item.reason, item.text) == (reason, text) and message in item.message, item.name
    assert (good.reason, good.text) == (None, "fine")
    assert os.listdir(archive.path / "state/scratch") == []


def test_a_filter_has_the_limit_on_memory(archive, read):
    archive.configure(f"extract.memory = 100MB\nfilter .a = {sys.executable} -c "
                      "'print(len(bytearray(int(input()))))'")
    small, large = read({"small.a": "10000000", "large.a": "200000000"})
    assert (small.reason, small.text) == (None, "10000000\n")
    assert large.reason and "MemoryError" in large.message


def test_a_folder_left_by_a_power_cut_is_removed(archive, read):
    left = write(archive.path / "state/scratch/filter-abcdef/input", "a copy").parent
    os.utime(left, (0, 0))
    archive.configure("filter .a = cat")
    read({"x.a": "words"})
    assert not left.exists()


def test_kinds_are_switched_off_by_type_or_ending_and_on_again(archive, read):
    archive.configure("extract.off = application/zip .log text/h*\nfilter .log = cat")
    *off, kept = read({"packed": zip_of({"a.txt": b"quokka"}), "a.LOG": "quokka too",
                       "page": "<html>quokka", "a.txt": "a quokka"})
    assert [(item.reason, item.text, item.children) for item in off] == [
        ("switched-off", "", [])] * 3
    assert (kept.reason, archive.count("quokka")) == (None, 1)

    archive.configure("extract.off =")
    archive.run("reprocess")

    assert archive.count("quokka") == 4
    assert Item(archive, off[0].id).reason is None
