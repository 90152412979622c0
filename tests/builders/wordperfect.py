"""Writes WordPerfect 5.1 documents."""
import struct

from builders.compound import compound

BOLD, END_BOLD, TAB = b"\xc3\x0c\xc3", b"\xc4\x0c\xc4", b"\xc1\2\0\0\0\0\0\0\xc1"


def document(body, key=0):
    return b"\xffWPC" + struct.pack("<IBBBBHH", 16, 1, 0x0a, 0, 1, key, 0) + body


def group(code, kind, content):
    size = struct.pack("<H", len(content) + 4)
    return bytes([code, kind]) + size + content + size + bytes([kind, code])


def footnote(text):
    return group(0xd6, 0, b"\0\1\0\0" + bytes(11) + text)


def header(text):
    return group(0xd5, 0, bytes(7) + b"\1" + bytes(10) + text)


def fuzz_seeds():
    yield document(b"Some words" + footnote(b"a note"))
    yield compound({"PerfectOffice_MAIN": document(b"Some words")})
    yield compound({"VisioDocument": b"Visio (TM) Drawing\r\n"})
    yield compound({"Contents": b"\xe8\xac\x2c\0"})
    # What wpd2raw and its siblings print.
    yield (b"setDocumentMetaData(dc:creator: A, meta:creation-date: 2019-03-04T05:06:08)\n"
           b"startDocument()\nstartPage(draw:name: One)\nopenComment()\n  insertText(text: a\nb)\n"
           b"closeComment()\nopenLink(xlink:href: x)\ninsertTab()\ncloseParagraph()\n"
           b"insertBinaryObject(office:binary-data: d29yZHM=)\nsetStyle(draw:fill-image: YQ==)\n")
