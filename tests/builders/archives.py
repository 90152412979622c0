"""Writes archives and compressed streams. Members are given as {path: bytes}."""
import bz2
import gzip
import io
import lzma
import shutil
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

WHEN = (2019, 3, 4, 5, 6, 8)
SECONDS = 1551675968
DOS_TIME = (2019 - 1980) << 25 | 3 << 21 | 4 << 16 | 5 << 11 | 6 << 5 | 4
PROGRAM = b"MZ\x90\0" + bytes(60) + b"code with PK\3\4, Rar!\x1a\7\0 and 7z\xbc\xaf\x27\x1c" * 3


def zip_of(members, method=zipfile.ZIP_DEFLATED, comment=b""):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as made:
        made.comment = comment
        for path, content in members.items():
            made.writestr(zipfile.ZipInfo(path, WHEN), content, method)
    return out.getvalue()


class ZipCrypto:
    def __init__(self, password):
        self.keys = [0x12345678, 0x23456789, 0x34567890]
        for byte in password:
            self.update(byte)

    def update(self, byte):
        def step(key, value):
            return zlib.crc32(bytes([value]), key ^ 0xffffffff) ^ 0xffffffff
        first = step(self.keys[0], byte)
        second = ((self.keys[1] + (first & 0xff)) * 134775813 + 1) & 0xffffffff
        self.keys = [first, second, step(self.keys[2], second >> 24)]

    def apply(self, data, decrypting=False):
        out = bytearray()
        for byte in data:
            key = self.keys[2] | 2
            out.append(byte ^ (key * (key ^ 1) >> 8 & 0xff))
            self.update(out[-1] if decrypting else byte)
        return bytes(out)


def zip_member(name, content=b"", *, method=8, packed=None, password=None, streamed=False,
               extra=b"", comment=b"", mode=0o100644, listed=True):
    """For zip_by_hand. `name` is bytes; `streamed` puts the sizes after the data."""
    crc = zlib.crc32(content)
    if packed is None:
        packed = zlib.compress(content)[2:-4] if method in (8, 9) else content
    if password:
        check = DOS_TIME >> 8 & 0xff if streamed else crc >> 24
        packed = ZipCrypto(password).apply(bytes(range(11)) + bytes([check]) + packed)
    start = struct.pack("<HHHI", 20, bool(password) | streamed << 3, method, DOS_TIME)
    sizes = struct.pack("<III", crc, len(packed), len(content))
    lengths = struct.pack("<HH", len(name), len(extra))
    local = (b"PK\3\4" + start + (bytes(12) if streamed else sizes) + lengths + name + extra
             + packed + (b"PK\7\10" + sizes if streamed else b""))
    record = (b"PK\1\2\x14\3" + start + sizes + lengths
              + struct.pack("<HHHI", len(comment), 0, 0, mode << 16))
    return local, record if listed else None, name + extra + comment


def zip_by_hand(*members, disk=0):
    body, records = bytearray(), []
    for local, record, tail in members:
        if record:
            records.append(record + struct.pack("<I", len(body)) + tail)
        body += local
    directory, count = b"".join(records), len(records) & 0xffff
    return bytes(body) + directory + struct.pack("<4sHHHHIIH", b"PK\5\6", disk, disk, count, count,
                                                 len(directory), len(body), 0)


def seven_zip(members, *options, onto=None):
    """Made by 7-Zip itself: a 7z unless the options say -tzip. `onto` is one to add to."""
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "made.archive")
        if onto:
            made.write_bytes(onto)
        for path, content in members.items():
            file = Path(folder, "in", path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        kind = [] if "-tzip" in options else ["-t7z"]
        subprocess.run([shutil.which("7zz") or "7z", "a", "-mx1", *kind, *options, made, "."],
                       cwd=Path(folder, "in"), check=True, capture_output=True,
                       env={"LANG": "C.UTF-8"})
        return made.read_bytes()


def tar_of(members, form=tarfile.PAX_FORMAT, encoding="utf-8"):
    """In place of bytes, a member may have its type and the target of its link."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form, encoding=encoding) as made:
        for path, content in members.items():
            info = tarfile.TarInfo(path)
            info.mtime = SECONDS
            if isinstance(content, bytes):
                info.size = len(content)
                made.addfile(info, io.BytesIO(content))
            else:
                info.type, info.linkname = content
                made.addfile(info)
    return out.getvalue()


def cpio_of(members):
    out = b""
    for number, (path, content) in enumerate([*members.items(), ("TRAILER!!!", b"")], 1):
        name = path.encode() + b"\0"
        fields = (number, 0o100644, 0, 0, 1, SECONDS, len(content), 0, 0, 0, 0, len(name), 0)
        out += b"070701" + b"".join(b"%08X" % field for field in fields) + name
        out += bytes(-len(out) % 4) + content + bytes(-len(content) % 4)
    return out


def ar_of(members):
    """With the names in a table, as GNU ar writes long ones."""
    def entry(name, content):
        return (b"%-16s%-12d%-6d%-6d%-8d%-10d`\n" % (name, SECONDS, 0, 0, 644, len(content))
                + content + b"\n" * (len(content) % 2))
    table, body = b"", b""
    for path, content in members.items():
        body += entry(b"/%d" % len(table), content)
        table += path.encode() + b"/\n"
    return b"!<arch>\n" + entry(b"//", table) + body


def cab_of(members, continued=False):
    files, data = b"", b""
    for path, content in members.items():
        files += struct.pack("<IIHHHH", len(content), len(data), 0, DOS_TIME >> 16,
                             DOS_TIME & 0xffff, 0x80) + path.replace("/", "\\").encode() + b"\0"
        data += content
    following = b"next.cab\0disk\0" if continued else b""
    start = 44 + len(following)
    return (struct.pack("<4sIIIIIBBHHHHH", b"MSCF", 0, start + len(files) + 8 + len(data), 0, start,
                        0, 3, 1, 1, len(members), continued * 2, 0, 0) + following
            + struct.pack("<IHH", start + len(files), 1, 0) + files
            + struct.pack("<IHH", 0, len(data), len(data)) + data)


def lha_of(members):
    out = b""
    for path, content in members.items():
        crc = 0
        for byte in content:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0xa001 * (crc & 1)
        name = path.replace("/", "\\").encode()
        header = (struct.pack("<5sIIIBBB", b"-lh0-", len(content), len(content), DOS_TIME, 0x20, 0,
                              len(name)) + name + struct.pack("<H", crc))
        out += bytes([len(header), sum(header) & 0xff]) + header + content
    return out + b"\0"


def rar4_of(members, comment=b"", locked=(), flags=0):
    def block(kind, bits, body):
        header = struct.pack("<BHH", kind, bits, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xffff) + header

    def file(kind, path, content):
        name = path.replace("/", "\\").encode()
        return block(kind, 0x8000 | 4 * (path in locked),
                     struct.pack("<IIBIIBBHI", len(content), len(content), 2, zlib.crc32(content),
                                 DOS_TIME, 29, 0x30, len(name), 0x20) + name) + content
    return (b"Rar!\x1a\7\0" + block(0x73, flags, bytes(6))
            + (file(0x7a, "CMT", comment) if comment else b"")
            + b"".join(file(0x74, *member) for member in members.items()) + block(0x7b, 0, b""))


def rar5_of(members, comment=b"", locked=(), flags=0):
    """Names and contents are under 100 bytes."""
    def block(body):
        header = bytes([len(body)]) + body
        return struct.pack("<I", zlib.crc32(header)) + header

    def file(kind, path, content):
        name = path.encode()
        extra = bytes([36, 1, 0, 0, 15]) + bytes(32) if path in locked else b""
        return block(bytes([kind, *([3, len(extra)] if extra else [2]), len(content), 6,
                            len(content), 0x20]) + struct.pack("<II", SECONDS, zlib.crc32(content))
                     + bytes([0, 0, len(name)]) + name + extra) + content
    return (b"Rar!\x1a\7\1\0" + block(bytes([1, 0, flags]))
            + (file(3, "CMT", comment) if comment else b"")
            + b"".join(file(2, *member) for member in members.items()) + block(b"\5\0\0"))


def zstd(content):
    """This and lz4 store their content, of under 64 KiB, as it is."""
    return b"\x28\xb5\x2f\xfd\0\x38" + (len(content) << 3 | 1).to_bytes(3, "little") + content


def lz4(content):
    return b"\4\x22\x4d\x18\x60\x40\x82" + struct.pack("<I", len(content) | 1 << 31) + content \
        + bytes(4)


def lzip(content):
    packed = lzma.compress(content, lzma.FORMAT_ALONE, preset=0)[13:]
    return b"LZIP\1\x12" + packed + struct.pack("<IQQ", zlib.crc32(content), len(content),
                                                len(packed) + 26)


def compress(content):
    """For under 250 bytes, each of which gets a code of nine bits."""
    codes = sum(byte << 9 * at for at, byte in enumerate(content))
    return b"\x1f\x9d\x90" + codes.to_bytes((9 * len(content) + 7) // 8, "little")


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "zst": zstd, "lz4": lz4, "lz": lzip,
               "xz": lambda content: lzma.compress(content, preset=0)}


def apple_double(attributes, fork=b""):
    info = bytes(34) + b"ATTR" + bytes(32) + attributes
    resources = struct.pack(">IIII", 256, 256 + len(fork), len(fork), 30) + bytes(240) + fork
    return (b"\0\5\x16\7\0\2\0\0Mac OS X        "
            + struct.pack(">HIIIIII", 2, 9, 50, len(info), 2, 50 + len(info), len(resources))
            + info + resources)


def fuzz_seeds():
    members = {"a/one.txt": b"first words " * 5, "two.txt": b"second"}
    for write in zip_of, tar_of, cpio_of, cab_of, lha_of:
        yield write(members)
    yield ar_of({"one.txt": b"words"})
    for write in rar4_of, rar5_of:
        yield write(members, b"a comment", locked=["two.txt"])
        yield PROGRAM + write(members)
    for method in zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA:
        yield PROGRAM + zip_of(members, method, b"a comment")
    yield zip_by_hand(zip_member(b"\x8e\x99", b"words", streamed=True, listed=False),
                      zip_member(b"link", b"target", mode=0o120777), zip_member(b"empty/"),
                      zip_member(b"wide", b"words", method=9),
                      zip_member(b"locked", b"words", password=b"secret"))
    for pack in COMPRESSORS.values():
        yield pack(b"words") + pack(b"more")
        yield pack(tar_of(members, tarfile.GNU_FORMAT)[:2560])
    yield compress(b"words")
    yield seven_zip(members, "-mhc=off")
    yield apple_double(b"com.apple.quarantine\0words", b"fork")
    listing = (b"Path = a\nFolder = +\n\nPath = a/b\nSize = 5\nModified = 2019-03-04 05:06:08\n"
               b"Attributes = A\nCRC = %08X\nEncrypted = -\nBlock = 0\n" % zlib.crc32(b"words"))
    # What 7-Zip prints in successive runs, as tests/fuzz/script.h has it.
    yield b" %s\0 words\0 words" % listing
    yield b"?\0?\0 %s\0 words\0 words" % listing.replace(b"= -", b"= +")
