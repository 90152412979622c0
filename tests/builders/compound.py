"""Writes compound files (MS-CFB) and their property sets (MS-OLEPS)."""
import struct
import uuid

SECTOR, MINI_SECTOR, CUTOFF = 512, 64, 4096
FREE, END, TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
CLASS = "/class"  # the key of a storage's class id, given as a string
SUMMARY, DOCUMENT_SUMMARY = "\5SummaryInformation", "\5DocumentSummaryInformation"


def padded(data, unit, filler=b"\0"):
    return data + filler * (-len(data) % unit)


class Sectors:
    def __init__(self, size):
        self.size, self.data, self.table = size, bytearray(), []

    def add(self, data):
        if not data:
            return END
        first = len(self.table)
        self.data += padded(data, self.size)
        self.table += [*range(first + 1, len(self.data) // self.size), END]
        return first

    def packed_table(self):
        return padded(struct.pack(f"<{len(self.table)}I", *self.table), SECTOR, b"\xff")


def compound(tree):
    """`tree` maps names to bytes for a stream, or to a dict for a storage. Up to 7 MB."""
    large, small, entries = Sectors(SECTOR), Sectors(MINI_SECTOR), []

    def enter(name, content):
        entry = dict(name=name, kind=2, left=FREE, right=FREE, child=FREE, id=bytes(16), start=0,
                     size=0, index=len(entries))
        entries.append(entry)
        if isinstance(content, dict):
            names = sorted(set(content) - {CLASS}, key=lambda each: (len(each), each.upper()))
            entry.update(kind=1, child=link([enter(each, content[each]) for each in names]))
            if CLASS in content:
                entry["id"] = uuid.UUID(content[CLASS]).bytes_le
        else:
            sectors = small if len(content) < CUTOFF else large
            entry.update(start=sectors.add(bytes(content)), size=len(content))
        return entry

    def link(siblings):
        if not siblings:
            return FREE
        middle = len(siblings) // 2
        siblings[middle].update(left=link(siblings[:middle]), right=link(siblings[middle + 1:]))
        return siblings[middle]["index"]

    enter("Root Entry", tree).update(kind=5, start=large.add(small.data), size=len(small.data))
    small_table = small.packed_table()
    small_start = large.add(small_table)
    directory = large.add(b"".join(
        struct.pack("<64sHBBIII16s20xIQ", each["name"].encode("utf-16-le"),
                    len(each["name"].encode("utf-16-le")) + 2, each["kind"], 1, each["left"],
                    each["right"], each["child"], each["id"], each["start"], each["size"])
        for each in entries))
    first, count = len(large.table), -(-len(large.table) // 127)
    large.table += [TABLE] * count
    header = struct.pack(f"<8s16x5H10x8I{count}I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3,
                         0xFFFE, 9, 6, count, directory, 0, CUTOFF, small_start,
                         len(small_table) // SECTOR, END, 0, *range(first, first + count))
    return padded(header, SECTOR, b"\xff") + bytes(large.data) + large.packed_table()


def filetime(moment):
    return int(moment.timestamp() + 11644473600) * 10_000_000


def section(properties, code_page):
    """`properties` maps ids to a str, an int or a datetime; and 0 to the names of custom ids."""
    def counted(text):
        data = text.encode(f"cp{code_page}") + b"\0"
        return struct.pack("<I", len(data)) + data

    def typed(value):
        if isinstance(value, dict):
            return struct.pack("<I", len(value)) + b"".join(
                struct.pack("<I", key) + counted(name) for key, name in value.items())
        if isinstance(value, str):
            return struct.pack("<I", 30) + counted(value)
        if isinstance(value, int):
            return struct.pack("<Ii", 3, value)
        return struct.pack("<IQ", 64, filetime(value))

    values = {1: struct.pack("<II", 2, code_page)}
    values |= {key: padded(typed(value), 4) for key, value in properties.items()}
    offset, index = 8 + 8 * len(values), b""
    for key, value in values.items():
        index += struct.pack("<II", key, offset)
        offset += len(value)
    return struct.pack("<II", offset, len(values)) + index + b"".join(values.values())


def property_set(sections):
    offset, index = 28 + 20 * len(sections), b""
    for kind, data in sections.items():
        index += uuid.UUID(kind).bytes_le + struct.pack("<I", offset)
        offset += len(data)
    head = struct.pack("<HHI16xI", 0xFFFE, 0, 0x20005, len(sections))
    return head + index + b"".join(sections.values())


def summary(code_page=1252, company="", custom=None, **named):
    """Both summary streams, to be merged into a tree."""
    ids = dict(title=2, subject=3, author=4, keywords=5, comments=6, saved_by=8, created=12,
               saved=13, pages=14)
    second = {"d5cdd502-2e9c-101b-9397-08002b2cf9ae": section({15: company}, code_page)}
    if custom:
        second["d5cdd505-2e9c-101b-9397-08002b2cf9ae"] = section(
            {0: dict(enumerate(custom, 2)), **dict(enumerate(custom.values(), 2))}, code_page)
    first = section({ids[name]: value for name, value in named.items()}, code_page)
    return {SUMMARY: property_set({"f29f85e0-4ff9-1068-ab91-08002b27b3d9": first}),
            DOCUMENT_SUMMARY: property_set(second)}
