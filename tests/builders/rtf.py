"""RTF, and the OLE 1 objects in it."""
import struct

FONTS = (r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset128 Mincho;}"
         r"{\f3\fcharset2 Wingdings;}{\f4 Courier;}}")


def document(body, header=r"\ansi\ansicpg1252"):
    return (r"{\rtf1" + header + r"\deff0" + FONTS + body + "}").encode("latin-1")


def escaped(text, encoding):
    return "".join(f"\\'{byte:02x}" for byte in text.encode(encoding))


def counted(content, unit=1):
    return struct.pack("<I", len(content) // unit) + content


def package(name, content):
    narrow = name.encode("cp1252", "replace") + b"\0"
    path = b"C:\\Deals\\" + narrow
    return (b"\2\0" + narrow + path + b"\0\0\3\0" + counted(path) + counted(content) +
            counted(name.encode("utf-16le"), 2) * 3)


def ole1(kind, native, topic=b"", linked=False):
    return (struct.pack("<II", 0x501, 1 if linked else 2) + counted(kind + b"\0") +
            counted(topic) + counted(b"") + counted(native))


def embedded(data, result=""):
    return r"{\object\objemb{\*\objdata " + data.hex() + r"}{\result " + result + "}}"


def fuzz_seeds():
    yield document(embedded(ole1(b"Package", package("a.txt", b"words"))) +
                   r"{\pict\dibitmap0 28000000}{\pict\pngblip\bin2 ab}\u-10179?\u-8704?")
    yield document(r"{\info{\upr{\title a}{\*\ud{\title b}}}{\creatim\yr2020\mo1\dy2}}{\f2\'82\'a0}"
                   r"{\footnote a{\field{\*\fldinst b}}}{\deleted c}{\sp{\sn pibName}{\sv d}}\par")
    yield document(r"{\*\htmltag <p>}\htmlrtf x\htmlrtf0 y", r"\fromhtml1")
