"""What binary Office files share: Office Art, embedded objects, macros and RC4."""
import hashlib
import struct
import uuid
import zlib

from builders.compound import compound, summary

SALT, VERIFIER = bytes(range(16)), bytes(range(16, 32))


def wide(text):
    return text.encode("utf-16-le")


def counted(data, form="<I", unit=1):
    return struct.pack(form, len(data) // unit) + data


def atom(kind, body=b"", instance=0, version=0):
    return struct.pack("<HH", instance << 4 | version, kind) + counted(body)


def container(kind, *children, instance=0):
    return atom(kind, b"".join(children), instance, 15)


def shape(properties, *more):
    """`properties` maps ids to a number, or to bytes."""
    table = b"".join(struct.pack("<HI", key | 0x8000, len(value)) if isinstance(value, bytes)
                     else struct.pack("<HI", key, value) for key, value in properties.items())
    values = b"".join(value for value in properties.values() if isinstance(value, bytes))
    return container(0xF004, atom(0xF00B, table + values, len(properties), 3), *more)


def bitmap_blip(content):
    return atom(0xF01E, bytes(16) + b"\xff" + content, 0x6E0)


def metafile_blip(content):
    packed = zlib.compress(content)
    header = struct.pack("<I24xIBB", len(content), len(packed), 0, 0xFE)
    return atom(0xF01A, bytes(32) + header + packed, 0x3D5)


def blip_entry(blip, offset=None):
    """With an offset, the picture itself is in another stream."""
    return atom(0xF007, struct.pack("<20xIII4x", len(blip), 1, offset or 0)
                + (blip if offset is None else b""), 6, 2)


def drawing_group(*entries):
    return container(0xF000, container(0xF001, *entries))


def hyperlink(address):
    return (uuid.UUID("79eac9d0-baf9-11ce-8c82-00aa004ba90b").bytes_le + struct.pack("<II", 2, 3)
            + uuid.UUID("79eac9e0-baf9-11ce-8c82-00aa004ba90b").bytes_le
            + counted(wide(address + "\0")))


def package(name, content):
    """The storage of a file that was embedded through the Packager."""
    path = "C:\\Private\\" + name
    label, source = (each.encode("cp1252", "replace") + b"\0" for each in (name, path))
    return {"\1Ole10Native": counted(
        b"\2\0" + label + source + b"\0\0\3\0" + counted(source) + counted(content)
        + b"".join(counted(wide(each), unit=2) for each in (path, name, path)))}


def vba_compress(data):
    packed = b"\1"
    for start in range(0, len(data), 4096):
        chunk, at, tokens = data[start:start + 4096], 0, []
        while at < len(chunk):
            earlier = chunk.rfind(chunk[at:at + 4], 0, at) if at + 4 <= len(chunk) else -1
            shift = 16 - max((at - 1).bit_length(), 4)
            tokens.append(chunk[at:at + 1] if earlier < 0
                          else struct.pack("<H", (at - earlier - 1) << shift | 1))
            at += 1 if earlier < 0 else 4
        groups = [tokens[i:i + 8] for i in range(0, len(tokens), 8)]
        body = b"".join(bytes([sum((len(token) - 1) << bit for bit, token in enumerate(group))])
                        + b"".join(group) for group in groups)
        packed += struct.pack("<H", 0xB000 | len(body) - 1) + body
    return packed


def vba_project(source, code_page=1252):
    records = [(3, struct.pack("<H", code_page)), (0x1A, b"Module1"), (0x32, wide("Module1")),
               (0x31, struct.pack("<I", 5)), (0x2B, b"")]
    directory = struct.pack("<HI6x", 9, 4) + b"".join(
        struct.pack("<H", kind) + counted(body) for kind, body in records)
    text = f'Attribute VB_Name = "Module1"\r\n{source}'.encode(f"cp{code_page}")
    return {"VBA": {"dir": vba_compress(directory), "Module1": b"pcode" + vba_compress(text)}}


def rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, j = bytearray(data), 0
    for at in range(len(data)):
        i = (at + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result[at] ^= state[(state[i] + state[j]) % 256]
    return bytes(result)


class Cipher:
    """RC4 CryptoAPI with a key of so many bits, or else the RC4 of Office 97."""

    def __init__(self, password, bits=None):
        self.bits = bits
        if bits:
            self.secret = hashlib.sha1(SALT + wide(password)).digest()
            proof = self.encrypt(0, VERIFIER + hashlib.sha1(VERIFIER).digest())
            self.header = (struct.pack("<HHI", 2, 2, 4)
                           + counted(struct.pack("<6I10x", 4, 0, 0x6801, 0x8004, bits, 1))
                           + counted(SALT) + proof[:16] + counted(proof[16:]))
        else:
            short = hashlib.md5(wide(password)).digest()[:5]
            self.secret = hashlib.md5((short + SALT) * 16).digest()[:5]
            self.header = (struct.pack("<HH", 1, 1) + SALT
                           + self.encrypt(0, VERIFIER + hashlib.md5(VERIFIER).digest()))

    def encrypt(self, block, data):
        key = hashlib.new("sha1" if self.bits else "md5", self.secret + struct.pack("<I", block))
        return rc4(key.digest()[:(self.bits or 128) // 8].ljust(16, b"\0"), data)

    def encrypt_blocks(self, size, data):
        return b"".join(self.encrypt(at // size, data[at:at + size])
                        for at in range(0, len(data), size))

    def bundle(self, streams):
        """The stream that holds an encrypted summary."""
        body, index = b"", struct.pack("<I", len(streams))
        for block, (name, data) in enumerate(streams.items()):
            index += struct.pack("<IIHBB4x", 8 + len(body), len(data), block, len(name), 1)
            index += wide(name + "\0")
            body += self.encrypt(block, data)
        head = struct.pack("<II", 8 + len(body), len(index))
        return self.encrypt(0, head) + body + self.encrypt(0, index)


def fuzz_seeds():
    yield compound(package("a.txt", b"words") | summary(title="Title", custom={"Name": "value"}))
    yield compound(vba_project("Sub Run()\r\nEnd Sub\r\n") | {"Form": {"f": b"", "o": b"Caption"}})
    yield compound({"CONTENTS": b"%PDF-1.4"})
