"""EMF, EMF+ and WMF pictures."""
from struct import pack


def dib(side=40):
    """The header with its colours, and the pixels, of a white square."""
    return (pack("<IiiHH24x", 40, side, side, 1, 1) + b"\0\0\0\0\xff\xff\xff\0",
            b"\xff" * ((side + 31) // 32 * 4 * side))


def padded(content, unit):
    return content + bytes(-len(content) % unit)


def emf_record(kind, fields):
    return pack("<II", kind, 8 + len(padded(fields, 4))) + padded(fields, 4)


def emf(*records):
    return b"".join([emf_record(1, pack("<32x4sI40x", b" EMF", 0x10000)), *records,
                     emf_record(14, bytes(12))])


def emf_text(text, x, y, encoding="utf-16le", options=0):
    """Each letter is 10 wide."""
    string = padded(text.encode(encoding), 4)
    fields = pack("<28xiiIII16xI", x, y, len(text), 76, options, 76 + len(string))
    return emf_record(84 if encoding == "utf-16le" else 83,
                      fields + string + pack("<I", 10) * len(text))


def emf_font(character_set):
    return (emf_record(82, pack("<Ii19xB68x", 1, -20, character_set)) +
            emf_record(37, pack("<I", 1)))


def emf_bitmap(info, pixels):
    return emf_record(81, pack("<40xIIII16x", 80, len(info), 80 + len(info), len(pixels)) +
                      info + pixels)


def emf_plus(kind, data, flags=0):
    record = pack("<HHII", kind, flags, 12 + len(padded(data, 4)), len(data)) + padded(data, 4)
    return emf_record(70, pack("<I4s", 4 + len(record), b"EMF+") + record)


def plus_text(text):
    return emf_plus(0x401c, pack("<8xI16x", len(text)) + text.encode("utf-16le"))


def plus_image(content):
    """A compressed image, in two records."""
    whole = pack("<4xI16xI", 1, 1) + content
    return b"".join(emf_plus(0x4008, pack("<I", len(whole)) + part, 0x8500)
                    for part in (whole[:32], whole[32:]))


def wmf_record(function, fields):
    return pack("<IH", 3 + len(padded(fields, 2)) // 2, function) + padded(fields, 2)


def wmf(*records, placeable=0):
    return b"".join([b"\xd7\xcd\xc6\x9a" + bytes(placeable - 4) if placeable else b"",
                     pack("<HHH12x", 1, 9, 0x300), *records, wmf_record(0, b"")])


def wmf_text(string, x, y):
    return wmf_record(0x521, pack("<H", len(string)) + padded(string, 2) + pack("<hh", y, x))


def wmf_spaced_text(string, x, y):
    return wmf_record(0xa32, pack("<hhHH8x", y, x, len(string), 4) + padded(string, 2) +
                      pack("<H", 10) * len(string))


def wmf_font(character_set):
    """A pen, and then the font, which so takes the second place."""
    return (wmf_record(0x2fa, bytes(10)) +
            wmf_record(0x2fb, pack("<h11xB36x", -20, character_set)) +
            wmf_record(0x12d, pack("<H", 1)))


def wmf_enhanced(content):
    return wmf_record(0x626, pack("<HH4s14xIIII", 15, 34 + len(content), b"WMFC", 1, len(content),
                                  0, len(content)) + content)


def fuzz_seeds():
    drawing = emf(emf_font(204), emf_text("ab", 0, 0), emf_text("c", 20, 0, "ascii"),
                  emf_bitmap(*dib()), plus_text("d"), plus_image(b"some bytes"))
    yield drawing
    yield wmf(wmf_font(0), wmf_text(b"a", 0, 0), wmf_spaced_text(b"bc", 9, 0),
              wmf_record(0xf43, bytes(22) + b"".join(dib())), wmf_enhanced(drawing))
