"""Writes PowerPoint's binary files (MS-PPT)."""
import struct
import zlib

from builders import ole
from builders.compound import compound
from builders.ole import atom, container, counted, wide

TITLE, BODY, NOTES, OTHER = 0, 1, 2, 4
SLIDES, MASTERS, NOTE_PAGES = 0, 1, 2
HIDDEN = atom(0x3F9, struct.pack("<10xH4x", 4))


def text(words, kind=OTHER):
    return atom(0xF9F, struct.pack("<I", kind)) + (
        atom(0xFA8, words.encode()) if words.isascii() else atom(0xFA0, wide(words)))


def text_box(words, kind=OTHER):
    return ole.shape({}, container(0xF00D, text(words, kind)))


def page(*shapes, kind=0x3EE, more=b""):
    return container(kind, container(0x40C, container(0xF002, *shapes)), more)


def string(words, instance=0):
    return atom(0xFBA, wide(words), instance)


def comment(author, words):
    records = container(0x2EE0, string(author), string(words, 1))
    return container(0x1388, container(0x138A, string("___PPT10"), atom(0x138B, records)))


def listing(instance, outlines):
    """`outlines` maps the objects' numbers to their titles and bodies."""
    return container(0xFF0, *(atom(0x3F3, struct.pack("<I16x", number)) + outline
                              for number, outline in outlines.items()), instance=instance)


def document(*records):
    return container(0x3E8, *records)


def storage(tree):
    content = compound(tree)
    return atom(0x1011, struct.pack("<I", len(content)) + zlib.compress(content), 1)


def presentation(*edits, pictures=(), cipher=None, more=None):
    """Each edit maps numbers to objects. Object 1 is the document."""
    stream, last, lock = b"", 0, 99
    for objects in edits:
        directory = b""
        if cipher:
            objects = {number: cipher.encrypt(number, each) for number, each in objects.items()}
            objects[lock] = atom(0x2F14, cipher.header, version=15)
        for number, each in objects.items():
            directory += struct.pack("<II", 1 << 20 | number, len(stream))
            stream += each
        edit = struct.pack("<8xIII8x", last, len(stream), 1)
        stream += atom(0x1772, directory)
        last = len(stream)
        stream += atom(0xFF5, edit + (struct.pack("<I", lock) if cipher else b""))
    if cipher:
        pictures = [cipher.encrypt(0, field) for blip in pictures
                    for field in (blip[:8], blip[8:24], blip[24:25], blip[25:])]
    user = atom(0xFF6, struct.pack("<III", 20, 0xE391C05F, last) + counted(b""))
    return compound({"PowerPoint Document": stream, "Current User": user,
                     "Pictures": b"".join(pictures), **(more or {})})


def fuzz_seeds():
    blip = ole.bitmap_blip(b"picture")
    objects = {1: document(container(0x40B, ole.drawing_group(ole.blip_entry(blip, 0))),
                           listing(SLIDES, {2: text("Title", TITLE)})),
               2: page(text_box("Слова"), more=HIDDEN + comment("A", "Why")),
               3: storage(ole.package("a.txt", b"words"))}
    yield presentation(objects, {2: page(text_box("Later"))}, pictures=[blip])
    cipher = ole.Cipher("/01Hannes Ruescher/01", 40)
    yield presentation(objects, pictures=[blip], cipher=cipher,
                       more={"EncryptedSummary": cipher.bundle({"\5Summary": b"\xfe\xff"})})
