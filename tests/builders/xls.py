"""Writes Excel's binary files (MS-XLS)."""
import struct

from builders import ole
from builders.compound import compound
from builders.ole import counted, wide

CONTINUE = 0x3C


def record(kind, body=b""):
    return struct.pack("<H", kind) + counted(body, "<H")


def string(text, form="<H"):
    body = b"\0" + text.encode() if text.isascii() else b"\1" + wide(text)
    return struct.pack(form, len(wide(text)) // 2) + body


def cell(kind, row, value, style=0):
    return record(kind, struct.pack("<3H", row, 0, style) + value)


def label(row, text, style=0):
    return cell(0x204, row, string(text), style)


def number(row, value, style=0):
    return cell(0x203, row, struct.pack("<d", value), style)


def shared(row, index):
    return cell(0xFD, row, struct.pack("<I", index))


def formula(row, result, tokens=b"\x1e\1\0"):
    is_text = isinstance(result, str)
    value = bytes(6) + b"\xff\xff" if is_text else struct.pack("<d", result)
    return (cell(0x06, row, value + bytes(6) + counted(tokens, "<H"))
            + (record(0x207, string(result)) if is_text else b""))


def shared_strings(count, first, *continued):
    return (record(0xFC, struct.pack("<II", count, count) + first)
            + b"".join(record(CONTINUE, each) for each in continued))


def styles(formats):
    """A style for each format, which is a code or the number of a built-in one."""
    return b"".join(
        record(0xE0, struct.pack("<HH16x", 0, each)) if isinstance(each, int)
        else record(0x41E, struct.pack("<H", key) + string(each))
        + record(0xE0, struct.pack("<HH16x", 0, key)) for key, each in enumerate(formats, 164))


def text_box(text):
    return (record(0x1B6, struct.pack("<10xHH4x", len(text), 16))
            + record(CONTINUE, string(text)[2:]) + record(CONTINUE, bytes(16)))


def comment(author, text):
    return text_box(text) + record(0x1C, bytes(8) + string(author) + b"\0")


def defined_name(name, tokens):
    return record(0x18, struct.pack("<3xBH8x", len(name), len(tokens)) + string(name)[2:] + tokens)


def substream(kind, records, version=8):
    start = struct.pack("<HH", 0x600 if version == 8 else 0x500, kind)
    return record(0x809, start + bytes(12 if version == 8 else 4)) + records + record(0x0A)


def encrypted(stream, encrypt):
    """`encrypt` is given the offset and the bytes of a record's body."""
    result, at = bytearray(stream), 0
    while at < len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        at, clear = at + 4, {0x809: size, 0x2F: size, 0x85: 4}.get(kind, 0)
        result[at + clear:at + size] = encrypt(at, stream[at:at + size])[clear:]
        at += size
    return bytes(result)


def stream(sheets, common=b"", hidden=(), version=8, cipher=None):
    """`sheets` maps names to records; `common` has the records of the whole workbook."""
    bodies = [substream(0x10, each, version) for each in sheets.values()]
    lock = record(0x2F, b"\1\0" + cipher.header) if cipher else b""

    def opening(offset):
        entries = b""
        for name, body in zip(sheets, bodies):
            coded = string(name, "B") if version == 8 else counted(name.encode(), "B")
            entries += record(0x85, struct.pack("<IBx", offset, name in hidden) + coded)
            offset += len(body)
        return substream(5, lock + entries + common, version)

    whole = opening(len(opening(0))) + b"".join(bodies)
    if not cipher:
        return whole
    mixed = cipher.encrypt_blocks(1024, whole)
    return encrypted(whole, lambda at, body: mixed[at:at + len(body)])


def workbook(sheets, common=b"", more=None, **options):
    name = "Book" if options.get("version") == 5 else "Workbook"
    return compound({name: stream(sheets, common, **options), **(more or {})})


def obfuscated(sheets):
    """Hidden by XOR under the password "abc", whose key and verifier are given here."""
    key, verifier = 0x514A, 0xCC1A
    padded = b"abc" + bytes.fromhex("bbffffbaffffb98000be0f00bf")

    def rotate(byte, bits):
        return (byte << bits | byte >> 8 - bits) & 255

    mask = [rotate(byte ^ key >> i % 2 * 8 & 255, 2) for i, byte in enumerate(padded)]
    clear = stream(sheets, record(0x2F, struct.pack("<3H", 0, key, verifier)))
    lock = clear.index(struct.pack("<HH", 0x2F, 6))
    mixed = encrypted(clear, lambda at, body: bytes(
        rotate(byte ^ mask[(at + len(body) + i) % 16], 5) for i, byte in enumerate(body)))
    return compound({"Workbook": clear[:lock] + mixed[lock:]})


def biff2(text, value, code):
    return (record(0x09, struct.pack("<HH", 2, 0x10)) + record(0x1E, counted(b"General", "B"))
            + record(0x1E, counted(code, "B")) + record(0x04, bytes(7) + counted(text, "B"))
            + record(0x03, struct.pack("<HH3Bd", 0, 1, 0, 1, 0, value)) + record(0x0A))


def fuzz_seeds():
    codes = ["#,##0.00;[Red](0.0%);# ?/8;@", "[$-409]d mmm yy h:mm:ss.0 AM/PM", "[<5]##0.0E+0", 12]
    cells = b"".join(number(0, 1234.5, style) for style in range(len(codes)))
    cells += shared(1, 0) + formula(2, "text", b"\x17" + string("a", "B")) + comment("A", "Why")
    cells += record(0x14, string('&L&"Arial"&12Top')) + record(0x1B8, bytes(8) + ole.hyperlink("a"))
    common = styles(codes) + shared_strings(1, b"\4\0\0ab", b"\1" + wide("cd"))
    common += record(0xEB, ole.drawing_group(ole.blip_entry(ole.bitmap_blip(b"picture"))))
    yield stream({"One": cells}, common)
    yield workbook({"One": cells}, common, more={"MBD1": ole.package("a.txt", b"words")})
    yield stream({"One": label(0, "Secret")}, cipher=ole.Cipher("VelvetSweatshop"))
    yield stream({"One": cell(0x204, 0, counted(b"Old", "<H"))}, version=5)
    yield biff2(b"Older", 2.5, b"0.00")
