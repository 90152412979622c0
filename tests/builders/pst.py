"""Writes as much of a PST or OST (MS-PST) as a reader needs: no allocation maps, no folder tables,
and no encoding of blocks."""
import struct
import zlib
from dataclasses import dataclass

from builders import mapi
from builders.compound import compound, padded

ROOT, FOLDER, MESSAGE = 0x122, 2, 4
BLOCK_TREE, NODE_TREE = 0x80, 0x81


@dataclass(frozen=True)
class Form:
    version: int
    word: str
    page: int
    block_unit: int


ANSI, UNICODE, OST = Form(14, "I", 512, 64), Form(23, "Q", 512, 64), Form(36, "Q", 4096, 512)


class Heap:
    """A node's heap, of one block. What is too large for it goes into subnodes."""

    def __init__(self, writer):
        self.writer, self.items, self.subnodes = writer, [], {}

    def add(self, data):
        if len(data) > 1000:
            return self.subnode(0x1F, self.writer.data(data), 0)
        if data:
            self.items.append(data)
        return len(self.items) << 5 if data else 0

    def subnode(self, kind, data, subnodes, number=None):
        number = number or (0x400 + len(self.subnodes)) << 5 | kind
        self.subnodes[number] = data, subnodes
        return number

    def cell(self, value):
        kind, data = mapi.typed(value)
        if kind == 3:
            return kind, data
        if isinstance(data, mapi.Message):
            # An id within a node may be that of any message outside it.
            number = self.subnode(MESSAGE, *self.writer.message(data), 0x10001 << 5 | MESSAGE)
            data = struct.pack("<II", number, 0)
        elif kind == mapi.OBJECT:
            data = struct.pack("<II", self.subnode(0x1F, self.writer.data(compound(data)), 0), 0)
        elif kind & mapi.MULTIPLE:
            offsets = [4 + 4 * len(data) + sum(map(len, data[:i])) for i in range(len(data))]
            data = struct.pack(f"<{len(data) + 1}I", len(data), *offsets) + b"".join(data)
        return kind, struct.pack("<I", self.add(data))

    def index(self, key_size, value_size, records):
        self.items += [records] if records else []
        first = len(self.items) << 5 if records else 0
        return self.add(struct.pack("<4BI", 0xB5, key_size, value_size, 0, first))

    def finish(self, kind, root):
        offsets = [12]
        for item in self.items:
            offsets.append(offsets[-1] + len(item))
        body = padded(b"".join(self.items), 2)
        block = (struct.pack("<HBBI4x", 12 + len(body), 0xEC, kind, root) + body
                 + struct.pack(f"<HH{len(offsets)}H", len(self.items), 0, *offsets))
        return self.writer.block(block), self.writer.subnodes(self.subnodes)


class Writer:
    def __init__(self, form=UNICODE):
        self.form, self.file, self.names = form, bytearray(0x4400), mapi.Names()
        self.word = struct.calcsize(form.word)
        self.blocks, self.nodes, self.last = [], [], 0
        self.numbers = {FOLDER: 0x400, MESSAGE: 0x10000}
        self.names.id((mapi.CUSTOM, "Keywords"))
        self.nodes.append((ROOT, *self.properties({mapi.NAME: ""}), ROOT))

    def words(self, *numbers):
        return struct.pack(f"<{len(numbers)}{self.form.word}", *numbers)

    def trailer(self, first, data, number):
        crc = struct.pack("<I", mapi.checksum(data))
        return first + b"\0\0" + (self.words(number) + crc if self.form == ANSI
                                  else crc + self.words(number))

    def block(self, data, internal=False):
        self.last += 4
        number, size = self.last | internal << 1, len(data)
        if self.form == OST and len(zlib.compress(data)) < size:
            data = zlib.compress(data)
        trailer = self.trailer(struct.pack("<H", len(data)), data, number)
        trailer += struct.pack("<HH4x", 2, size) if self.form == OST else b""
        self.blocks.append((number, len(self.file), len(data) | 2 << 16))
        self.file += data + bytes(-(len(data) + len(trailer)) % self.form.block_unit) + trailer
        return number

    def data(self, data):
        most = 65512 if self.form == OST else 8176
        parts = [self.block(data[at:at + most]) for at in range(0, len(data), most)]
        return parts[0] if len(parts) == 1 else self.block(
            struct.pack("<BBHI", 1, 1, len(parts), len(data)) + self.words(*parts), True)

    def subnodes(self, nodes):
        entries = b"".join(self.words(number, *nodes[number]) for number in sorted(nodes))
        head = padded(struct.pack("<BBH", 2, 0, len(nodes)), self.word)
        return self.block(head + entries, True) if nodes else 0

    def properties(self, item, heap=None):
        heap = heap or Heap(self)
        cells = sorted((self.names.id(key), *heap.cell(value)) for key, value in item.items())
        records = b"".join(struct.pack("<HH4s", *cell) for cell in cells)
        return heap.finish(0xBC, heap.index(2, 6, records))

    def table(self, rows):
        """`rows` maps ids to items whose values are strings, bytes or numbers."""
        heap = Heap(self)
        rows = {number: {0x67F2: number, 0x67F3: 0} | row for number, row in rows.items()}
        kinds = {key: mapi.typed(value)[0] for row in rows.values() for key, value in row.items()}
        matrix, flags = b"", (len(kinds) + 7) // 8
        for row in rows.values():
            matrix += b"".join(heap.cell(row[key])[1] if key in row else bytes(4) for key in kinds)
            present = "".join("01"[key in row] for key in kinds).ljust(8 * flags, "0")
            matrix += int(present, 2).to_bytes(flags, "big")
        index = heap.index(4, 4, b"".join(struct.pack("<II", number, place)
                                          for place, number in enumerate(rows)))
        columns = sorted((key << 16 | kind, 4 * place, 4, place)
                         for place, (key, kind) in enumerate(kinds.items()))
        width = 4 * len(kinds)
        head = struct.pack("<BB4HIII", 0x7C, len(kinds), width, width, width, width + flags, index,
                           heap.add(matrix), 0)
        return heap.finish(0x7C, heap.add(head + b"".join(struct.pack("<IHBB", *column)
                                                          for column in columns)))

    def message(self, message):
        heap = Heap(self)
        if message.recipients:
            heap.subnodes[0x692] = self.table(dict(enumerate(message.recipients, 1)))
        numbers = [heap.subnode(5, *self.properties(each)) for each in message.attachments]
        if numbers:
            heap.subnodes[0x671] = self.table({number: {} for number in numbers})
        return self.properties(message, heap)

    def node(self, kind, blocks, parent):
        self.numbers[kind] += 1
        self.nodes.append((self.numbers[kind] << 5 | kind, *blocks, parent))
        return self.nodes[-1][0]

    def add(self, content, parent=ROOT):
        """`content` is a list of messages, and of dicts that map folders' names to content."""
        for each in content:
            if isinstance(each, mapi.Message):
                self.node(MESSAGE, self.message(each), parent)
                continue
            for name, inner in each.items():
                count = sum(isinstance(item, mapi.Message) for item in inner)
                folder = self.properties({mapi.NAME: name, 0x3602: count})
                self.add(inner, self.node(FOLDER, folder, parent))
        return self

    def tree(self, kind, entries, level=0):
        """Writes its pages, and returns the root's id and offset."""
        space = {ANSI: 496, UNICODE: 488, OST: 4056}[self.form]
        size = self.word * len(entries[0])
        room, above = space // size, []
        for at in range(0, len(entries), room):
            part = entries[at:at + room]
            counts = struct.pack({ANSI: "4B", UNICODE: "4B4x", OST: "<HHBB10x"}[self.form],
                                 len(part), room, size, level)
            page = padded(b"".join(self.words(*entry) for entry in part), space) + counts
            self.file += bytes(-len(self.file) % self.form.page)
            self.last += 4
            above.append((part[0][0], self.last, len(self.file)))
            self.file += padded(page + self.trailer(bytes([kind, kind]), page, self.last),
                                self.form.page)
        return above[0][1:] if len(above) == 1 else self.tree(kind, above, level + 1)

    def save(self):
        """The file as it is now. More may be added after, which leaves these pages out of date."""
        names = (0x61, *self.properties({1: 251} | self.names.streams()), 0)
        roots = (*self.tree(NODE_TREE, sorted([names, *self.nodes])),
                 *self.tree(BLOCK_TREE, self.blocks))
        header = bytearray(564)
        header[:16] = struct.pack("<4s4x2sHHBB", b"!BDN", b"SO" if self.form == OST else b"SM",
                                  self.form.version, 19, 1, 1)
        root = 168 if self.form == ANSI else 184
        header[root:root + 8 * self.word] = self.words(len(self.file), 0, 0, 0, *roots)
        header[460 if self.form == ANSI else 512] = 0x80
        header[4:8] = struct.pack("<I", mapi.checksum(header[8:479]))
        header[524:528] = struct.pack("<I", mapi.checksum(header[8:524]))
        self.file[:564] = header
        return bytes(self.file)


def pst(content, form=UNICODE):
    return Writer(form).add(content).save()


def fuzz_seeds():
    for form in (ANSI, UNICODE, OST):
        yield pst([{"Inbox": [mapi.varied()]}], form)
