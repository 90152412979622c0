"""Writes Word's binary files (MS-DOC)."""
import struct

from builders import ole
from builders.compound import compound, padded, summary
from builders.ole import counted, wide

DELETED, INSERTED, HIDDEN, FORM_FIELD = b"\0\x08\1", b"\1\x08\1", b"\x3c\x08\1", b"\6\x08\1"
BOLD = b"\x35\x08\1"
CHARACTER_PAGES, FONTS, PIECES, COMMENTERS, DRAWINGS, REVISERS = 12, 15, 33, 36, 50, 51
STYLES, PARAGRAPH_PAGES, BOOKMARKS, LIST_DEFINITIONS, LIST_INSTANCES = 1, 13, 21, 73, 74
LEGAL = 4
START = 1024


def data_at(offset):
    return struct.pack("<HI", 0x6A03, offset)


def strings(*texts):
    return b"".join(counted(wide(text), "<H", 2) for text in texts)


def data_block(body):
    """A picture's records or a form field, as the data stream holds them."""
    return struct.pack("<IHH60x", 68 + len(body), 68, 0x64) + body


def drop_down(choices, chosen):
    empty = bytes(4)
    return data_block(struct.pack("<IH4x", 0xFFFFFFFF, 2 | chosen << 2) + empty + bytes(2)
                      + empty * 5 + struct.pack("<3H", 0xFFFF, len(choices), 0) + strings(*choices))


def character_page(bounds, modifiers):
    page, top = bytearray(512), 510
    page[:4 * len(bounds)] = struct.pack(f"<{len(bounds)}I", *bounds)
    for i, each in enumerate(modifiers):
        if each:
            top = (top - len(each) - 1) & ~1
            page[top:top + len(each) + 1] = counted(each, "B")
            page[4 * len(bounds) + i] = top // 2
    page[511] = len(modifiers)
    return bytes(page)


def paragraph_page(bounds, paragraphs):
    """Each paragraph is (style, modifiers)."""
    page, top = bytearray(512), 510
    page[:4 * len(bounds)] = struct.pack(f"<{len(bounds)}I", *bounds)
    for i, (style, modifiers) in enumerate(paragraphs):
        body = struct.pack("<H", style) + modifiers
        entry = bytes([len(body) // 2 + 1] if len(body) % 2 else [0, len(body) // 2]) + body
        top -= len(entry)
        page[top:top + len(entry)] = entry
        page[4 * len(bounds) + 13 * i] = top // 2
    page[511] = len(paragraphs)
    return bytes(page)


def in_list(number):
    return struct.pack("<Hh", 0x460B, number)


def at_level(level):
    return struct.pack("<HB", 0x260A, level)


def styles(*modifiers):
    """Each is based on the one before."""
    return {STYLES: counted(struct.pack("<HH", len(modifiers), 10), "<H") + b"".join(
        counted(struct.pack("<2xH6x", (i - 1 & 0xFFF) << 4 | 1) + strings("Name") + bytes(2)
                + counted(bytes(2) + each, "<H"), "<H") for i, each in enumerate(modifiers))}


def lists(definitions, instances):
    """A definition is levels of (pattern, numeral, flags); an instance is (definition, start)."""
    def level(pattern="", numeral=0, flags=0):
        return struct.pack("<IBB22x", 1, numeral, flags) + strings(pattern)

    return {
        LIST_DEFINITIONS: struct.pack("<H", len(definitions))
        + b"".join(struct.pack("<I24x", i) for i in range(len(definitions)))
        + b"".join(level(*each) for levels in definitions for each in (levels + [()] * 9)[:9]),
        LIST_INSTANCES: struct.pack("<I", len(instances))
        + b"".join(struct.pack("<I8xB3x", number, bool(start)) for number, start in instances)
        + b"".join(bytes(4) + (struct.pack("<II", start, 0x10) if start else b"")
                   for _, start in instances)}


def fonts(*names):
    return struct.pack("<HH", len(names), 0) + b"".join(
        counted(bytes(39) + wide(name + "\0"), "B") for name in names)


def piece_table(pieces, groups=()):
    """Each piece is (characters, place, modifier)."""
    ends = [sum(piece[0] for piece in pieces[:i]) for i in range(len(pieces) + 1)]
    return b"".join(b"\1" + counted(group, "<H") for group in groups) + b"\2" + counted(
        struct.pack(f"<{len(ends)}I", *ends)
        + b"".join(struct.pack("<HIH", 0, place, modifier) for _, place, modifier in pieces))


def streams(*runs, comments="", tables=None, data=b"", cipher=None, fast_saved=False,
            paragraphs=()):
    """A run is text, or (text, modifiers). A fast save stores the runs in reverse, and keeps
    their modifiers with the pieces. With `paragraphs`, each run is one."""
    runs = [(run, b"") if isinstance(run, str) else run for run in (*runs, comments) if run]
    body, pieces, bounds = b"", [], [START]
    for i, (text, _) in list(enumerate(runs))[::-1 if fast_saved else 1]:
        narrow = all(c < "\x80" or c in "é’" for c in text)
        place = 1 << 30 | bounds[-1] * 2 if narrow else bounds[-1]
        pieces.append((len(wide(text)) // 2, place, i << 1 | 1 if fast_saved else 0))
        body += text.encode("cp1252") if narrow else wide(text)
        bounds.append(START + len(body))
    body = padded(body, 512)
    modifiers = [each for _, each in runs]
    tables = {PIECES: piece_table(pieces[::-1], modifiers) if fast_saved else piece_table(pieces),
              CHARACTER_PAGES: struct.pack("<3I", START, bounds[-1], (START + len(body)) // 512),
              **(tables or {})}
    body += character_page(bounds, [b""] * len(runs) if fast_saved else modifiers)
    if paragraphs:
        tables[PARAGRAPH_PAGES] = struct.pack("<3I", START, bounds[-1], (START + len(body)) // 512)
        body += paragraph_page(bounds, paragraphs)

    header, table = bytearray(START), cipher.header if cipher else b""
    flags = 0x1200 | 4 * fast_saved | 0x100 * bool(cipher)
    struct.pack_into("<HHHHHHHI", header, 0, 0xA5EC, 0xC1, 0, 0x409, 0, flags, 0xBF, len(table))
    total = sum(piece[0] for piece in pieces)
    struct.pack_into("<5I", header, 0x4C, total - len(comments), 0, 0, 0, len(comments))
    for index, content in tables.items():
        struct.pack_into("<II", header, 0x9A + 8 * index, len(table), len(content))
        table += content
    main = bytes(header) + body
    if cipher:
        main = main[:68] + cipher.encrypt_blocks(512, main)[68:]
        table = cipher.header + cipher.encrypt_blocks(512, table)[len(cipher.header):]
        data = cipher.encrypt_blocks(512, data)
    return {"WordDocument": main, "1Table": table, "Data": data}


def document(*runs, more=None, **options):
    return compound(streams(*runs, **options) | (more or {}))


def old_stream(runs, mark=0xA5DC, revision=101, language=0x409, character_sets=(), widened=False):
    """Word 6's stream, or Word 2's file. A run is (bytes, modifiers)."""
    header, text = bytearray(START), b"".join(each for each, _ in runs)
    struct.pack_into("<6H12xI", header, 0, mark, revision, 0, language, 0, 0x1000 * widened, START)
    struct.pack_into("<I", header, 0x34, len(text) >> widened)
    main = padded(bytes(header) + text, 512)
    if revision < 101:
        return main
    bounds = [START + sum(len(each) for each, _ in runs[:i]) for i in range(len(runs) + 1)]
    tables = {CHARACTER_PAGES: struct.pack("<IIH", START, bounds[-1], len(main) // 512),
              FONTS: bytes(2) + b"".join(counted(bytes([0, 0, 0, each, 0]) + b"Font\0", "B")
                                         for each in character_sets)}
    main = bytearray(main + character_page(bounds, [each for _, each in runs]))
    for index, content in tables.items():
        struct.pack_into("<II", main, 0x58 + 8 * index, len(main), len(content))
        main += content
    return bytes(main)


def old_document(*runs, **options):
    return compound({"WordDocument": old_stream(runs, **options)})


def fuzz_seeds():
    runs = ["Pay ", ("ten", DELETED), ("два", INSERTED), ("\1", data_at(0)), "\x13 A\x14\x15\r"]
    drawings = ole.drawing_group(ole.blip_entry(ole.metafile_blip(b"picture")))
    yield document(*runs, comments="Why\r", data=data_block(ole.bitmap_blip(b"picture")),
                   tables={DRAWINGS: drawings + b"\0" + ole.shape({0x382: ole.hyperlink("a")})},
                   more={"ObjectPool": {"_1": streams("Inner\r")}, **summary(title="Title")})
    yield document(("\1", data_at(0) + FORM_FIELD), data=drop_down(["a", "b"], 1), fast_saved=True)
    yield document("A\r", ("(\r", b"\x09\x6a\0\0\x61\xf0"), paragraphs=[(1, at_level(1)), (0, b"")],
                   tables=lists([[("\0", 6), ("\0.\1", 3)]], [(0, 4)]) | styles(in_list(1), b"")
                   | {FONTS: fonts("Symbol")})
    yield document("Secret\r", cipher=ole.Cipher("password", 128))
    yield old_document((b"Old \xe0\r", b"\x5d\1\0"), character_sets=[0, 204])
    yield old_stream([(b"Older\r", b"")], 0xA5DB, 45)
