"""Outlook items, and their forms as MSG (MS-OXMSG) and TNEF (MS-OXTNEF).

An item maps properties to values. A property is an id, or a set and a number or name. A value is
a str, Ansi, bytes, an int, a datetime, a list of str or bytes, a Message or a Storage.
"""
import struct
import uuid
import zlib
from datetime import datetime, timezone

from builders.compound import compound, filetime, padded

CLASS, SUBJECT, SENT, RECEIVED, HEADERS = 0x1A, 0x37, 0x39, 0xE06, 0x7D
BODY, RTF, HTML, CODE_PAGE, INTERNET_CODE_PAGE, LOCALE = (0x1000, 0x1009, 0x1013, 0x3FFD, 0x3FDE,
                                                          0x3FF1)
NAME, DATA, METHOD, FILE_NAME, MIME_TYPE = 0x3001, 0x3701, 0x3705, 0x3707, 0x370E
APPOINTMENT, TASK, ADDRESS, COMMON, CUSTOM = (
    uuid.UUID(f"{first:08x}-0000-0000-c000-000000000046")
    for first in (0x62002, 0x62003, 0x62004, 0x62008, 0x20329))
TO, CC, BCC = 1, 2, 3
OBJECT, MULTIPLE = 0xD, 0x1000


class Ansi(bytes):
    """A string in a code page."""


class Storage(dict):
    """An OLE object, as a tree for compound()."""


class Message(dict):
    def __init__(self, properties, recipients=(), attachments=()):
        super().__init__({CLASS: "IPM.Note"} | properties)
        self.recipients, self.attachments = recipients, attachments


def recipient(kind, name, address, internet=None):
    return {0xC15: kind, NAME: name, 0x3003: address} | ({0x39FE: internet} if internet else {})


def attachment(name, content, more=None):
    method = 5 if isinstance(content, Message) else 6 if isinstance(content, Storage) else 1
    return {METHOD: method, FILE_NAME: name, DATA: content} | (more or {})


def one_off(name, address):
    return (bytes(4) + bytes.fromhex("812b1fa4bea310199d6e00dd010f5402") + b"\0\0\1\x80"
            + f"{name}\0SMTP\0{address}\0".encode("utf-16-le"))


def checksum(data):
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


def compressed_rtf(rtf):
    """Literals, but for the start, which the dictionary has."""
    start = rb"{\rtf1\ansi"
    assert rtf.startswith(start)
    tokens = [struct.pack(">H", len(start) - 2), *(bytes([c]) for c in rtf[len(start):]),
              struct.pack(">H", (207 + len(rtf)) % 4096 << 4)]
    runs = b""
    for at in range(0, len(tokens), 8):
        run = tokens[at:at + 8]
        runs += bytes([sum((len(each) - 1) << bit for bit, each in enumerate(run))]) + b"".join(run)
    return struct.pack("<II4sI", len(runs) + 12, len(rtf), b"LZFu", checksum(runs)) + runs


def typed(value):
    """The type and the bytes. A list gives a list of bytes, and an object stays as it is."""
    if isinstance(value, list):
        return typed(value[0])[0] | MULTIPLE, [typed(each)[1] for each in value]
    if isinstance(value, dict):
        return OBJECT, value
    if isinstance(value, str):
        return 0x1F, value.encode("utf-16-le")
    if isinstance(value, bytes):
        return 0x1E if isinstance(value, Ansi) else 0x102, value
    if isinstance(value, int):
        return 3, struct.pack("<I", value)
    return 0x40, struct.pack("<Q", filetime(value))


class Names:
    """Gives named properties their ids, in the three streams that MSG and PST share."""

    def __init__(self):
        self.ids, self.entries, self.strings = {}, b"", b""
        self.sets = [APPOINTMENT, TASK, ADDRESS, COMMON]

    def id(self, key):
        if isinstance(key, int):
            return key
        if key not in self.ids:
            group, name = key
            kind = (2 if group == CUSTOM else 3 + self.sets.index(group)) << 1
            if isinstance(name, str):
                text = name.encode("utf-16-le")
                name, kind = len(self.strings), kind | 1
                self.strings += padded(struct.pack("<I", len(text)) + text, 4)
            self.entries += struct.pack("<IHH", name, kind, len(self.ids))
            self.ids[key] = 0x8000 + len(self.ids)
        return self.ids[key]

    def streams(self):
        return {2: b"".join(each.bytes_le for each in self.sets), 3: self.entries, 4: self.strings}


def msg_storage(item, names, header=bytes(8)):
    tree, table = {}, header
    for key, value in item.items():
        kind, data = typed(value)
        tag = names.id(key) << 16 | kind
        stream = f"__substg1.0_{tag:08X}"
        if kind in (3, 0x40):
            table += struct.pack("<II8s", tag, 6, data)
            continue
        table += struct.pack("<IIQ", tag, 6, 0xFFFFFFFF if kind == OBJECT else len(data))
        if kind & MULTIPLE:
            tree |= {f"{stream}-{number:08X}": each for number, each in enumerate(data)}
            data = b"".join(struct.pack("<I", len(each)) for each in data)
        tree[stream] = msg_message(data, names, 24) if isinstance(data, Message) else data
    return tree | {"__properties_version1.0": table}


def msg_message(message, names, header_size):
    counts = len(message.recipients), len(message.attachments)
    tree = msg_storage(message, names, padded(struct.pack("<8x4I", *counts, *counts), header_size))
    for kind, members in (("recip", message.recipients), ("attach", message.attachments)):
        for number, member in enumerate(members):
            tree[f"__{kind}_version1.0_#{number:08X}"] = msg_storage(member, names)
    return tree


def msg_tree(message):
    names = Names()
    tree = msg_message(message, names, 32)
    return tree | {"__nameid_version1.0": {f"__substg1.0_{number:04X}0102": data
                                           for number, data in names.streams().items()}}


def msg(message):
    return compound(msg_tree(message))


def counted(data):
    return struct.pack("<I", len(data)) + padded(data, 4)


def tnef_properties(item):
    result = struct.pack("<I", len(item))
    for key, value in item.items():
        kind, data = typed(value)
        result += struct.pack("<HH", kind, key if isinstance(key, int) else 0x8000)
        if not isinstance(key, int):
            group, name = key
            result += group.bytes_le + (struct.pack("<II", 0, name) if isinstance(name, int) else
                                        b"\1\0\0\0" + counted(f"{name}\0".encode("utf-16-le")))
        if kind == OBJECT:
            data = bytes(16) + (tnef(data) if isinstance(data, Message) else compound(data))
        values = data if kind & MULTIPLE else [data]
        result += data if kind in (3, 0x40) else (struct.pack("<I", len(values))
                                                  + b"".join(map(counted, values)))
    return result


def tnef_stream(*attributes):
    """Each is a level, an id and bytes."""
    return b"\x78\x9f\x3e\x22\1\0" + b"".join(
        struct.pack("<BII", level, kind, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)
        for level, kind, data in attributes)


def tnef(message):
    rows = struct.pack("<I", len(message.recipients))
    attributes = [(1, 0x69003, tnef_properties(message)),
                  (1, 0x69004, rows + b"".join(map(tnef_properties, message.recipients)))]
    for each in message.attachments:
        attributes += [(2, 0x69002, bytes(14)), (2, 0x69005, tnef_properties(each))]
    return tnef_stream(*attributes)


def varied():
    """An item with some of everything."""
    inner = Message({SUBJECT: "Inner", BODY: Ansi(b"caf\xe9"), CODE_PAGE: 1252},
                    attachments=[attachment("deep.txt", b"deep words")])
    return Message(
        {SUBJECT: "Über", SENT: datetime(2019, 3, 15, tzinfo=timezone.utc), BODY: "plain",
         HTML: b"<p>html <img src='cid:a'>", RTF: compressed_rtf(rb"{\rtf1\ansi rich}"),
         HEADERS: "To: =?utf-8?b?w6k=?= <t@example.org>\r\nX-Note: a\r\n b\r\n", 0x42: "Author",
         0x65: "/O=FIRM/CN=A", (CUSTOM, "Keywords"): ["red", "blue"],
         (ADDRESS, 0x8054): [one_off("Member", "m@example.org")]},
        [recipient(TO, "Name", "/O=FIRM/CN=B", "b@example.org")],
        [attachment("inner", inner), attachment("é.png", b"data", {0x3712: "a"}),
         attachment("object", Storage({"Contents": b"words"}))])


def fuzz_seeds():
    yield msg(varied())
    yield tnef(varied())
