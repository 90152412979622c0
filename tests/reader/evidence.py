"""Reads and verifies an archive as docs/format.md describes it. Shares no code with the program."""
import base64
import contextlib
import hashlib
import hmac
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

import zstandard
from nacl import bindings, pwhash, signing
from nacl.exceptions import CryptoError

SEGMENT = 4096
FRAME = 262144
KINDS = ("content", "register")
PUBLIC_ACTIONS = ("created", "vanished", "renamed", "destroyed", "disposal-finished", "cap-changed",
                  "volume-sealed", "key-changed", "restored", "copy-refreshed", "time-stamped")


class Damage(Exception):
    """The evidence is not what was signed, or not what the format allows."""


class Gone(Damage):
    """A disposal has removed an object from its pack."""


class Offline(Exception):
    """An object lies in a volume that is on its media."""


class Refusal(Exception):
    """Nothing is known to be wrong with the evidence, but this cannot be done."""


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise Damage(complaint)


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def unbase64(text: str) -> bytes:
    data = base64.b64decode(text, validate=True)
    need(base64.b64encode(data).decode() == text, "base64 with stray bits")
    return data


def unseal(key: bytes, nonce: bytes, sealed: bytes, additional: bytes = b"") -> bytes:
    return bindings.crypto_aead_xchacha20poly1305_ietf_decrypt(sealed, additional, nonce, key)


class Cursor:
    def __init__(self, data: bytes):
        self.data, self.at = data, 0

    def more(self) -> bool:
        return self.at < len(self.data)

    def take(self, count: int) -> bytes:
        need(self.at + count <= len(self.data), "a value runs past its end")
        self.at += count
        return self.data[self.at - count:self.at]

    def varint(self) -> int:
        value = shift = 0
        while True:
            (byte,) = self.take(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                need((byte or not shift) and value < 2**64, "a malformed varint")
                return value
            shift += 7

    def element(self) -> bytes:
        return self.take(self.varint())


def elements(data: bytes) -> Iterator[bytes]:
    cursor = Cursor(data)
    while cursor.more():
        yield cursor.element()


class Message:
    def __init__(self, data: bytes):
        self.raw = data
        self.fields = {}
        cursor = Cursor(data)
        while cursor.more():
            field, kind = divmod(cursor.varint(), 8)
            need(kind in (0, 2) and field not in self.fields, "a malformed message")
            self.fields[field] = cursor.element() if kind else cursor.varint()

    def number(self, field: int) -> int:
        return self.fields.get(field, 0)

    def time(self, field: int) -> Optional[int]:
        value = self.fields.get(field)
        return value - 2**64 if value and value >= 2**63 else value

    def data(self, field: int) -> bytes:
        return self.fields.get(field, b"")

    def text(self, field: int) -> Optional[str]:
        value = self.fields.get(field)
        if value is None:
            return None
        need(value.endswith(b"\0"), "a text without its zero byte")
        return value[:-1].decode(errors="surrogateescape")

    def members(self, field: int) -> list[int]:
        cursor, numbers, at = Cursor(self.data(field)), [], 0
        while cursor.more():
            start = at + cursor.varint()
            at = start + cursor.varint()
            numbers += range(start, at)
        return numbers

    def ids(self, field: int) -> list[tuple[int, int]]:
        cursor, items, record, number = Cursor(self.data(field)), [], 0, 0
        while cursor.more():
            records, step = cursor.varint(), cursor.varint()
            need(records or step, "an item is listed twice")
            record, number = record + records, step if records else number + step
            items.append((record, number))
        return items


def leaf(entry: bytes) -> bytes:
    return sha256(b"\0" + entry)


def left_share(count: int) -> int:
    return 1 << (count - 1).bit_length() - 1


def tree(hashes: list[bytes]) -> bytes:
    if len(hashes) < 2:
        return hashes[0] if hashes else sha256(b"")
    split = left_share(len(hashes))
    return sha256(b"\1" + tree(hashes[:split]) + tree(hashes[split:]))


def climb(start: bytes, index: int, count: int, path: list[bytes]) -> bytes:
    need(index < count and bool(path) == (count > 1), "the path has the wrong length")
    if count == 1:
        return start
    split = left_share(count)
    if index < split:
        return sha256(b"\1" + climb(start, index, split, path[:-1]) + path[-1])
    return sha256(b"\1" + path[-1] + climb(start, index - split, count - split, path[:-1]))


class Cover:
    """Nodes of a tree, by their first entry and the one after their last."""

    def __init__(self, data: bytes, size: int, root: bytes):
        cursor, self.nodes, end = Cursor(data), {}, 0
        while cursor.more():
            first, end = end, end + cursor.varint()
            self.nodes[first, end] = cursor.take(32)
        need(end == size and self.node(0, size) == root, "a cover leads to another root")

    def node(self, first: int, end: int) -> bytes:
        if (first, end) in self.nodes:
            return self.nodes[first, end]
        need(end - first > 1, "a cover lacks a node")
        middle = first + left_share(end - first)
        return sha256(b"\1" + self.node(first, middle) + self.node(middle, end))


class PublicKey:
    def __init__(self, path: Path | str):
        """Takes a file, or the key itself."""
        self.line = path if isinstance(path, str) else path.read_text().removesuffix("\n")
        self.origin, key_id, key = self.line.split("+", 2)
        self.id, key = bytes.fromhex(key_id), unbase64(key)
        need(key[0] == 1 and sha256(self.origin.encode() + b"\n" + key)[:4] == self.id,
             f"{getattr(path, 'name', 'a key')} is malformed")
        self.key = signing.VerifyKey(key[1:])

    def line_of(self, key: bytes) -> str:
        key_id = sha256(self.origin.encode() + b"\n\1" + key)[:4]
        return f"{self.origin}+{key_id.hex()}+{base64.b64encode(bytes([1]) + key).decode()}"

    def follow(self, lineage: bytes) -> bytes:
        """The last key of a lineage that has this one."""
        cursor, key = Cursor(lineage), bytes(self.key)
        if lineage:
            passed = cursor.take(32)
            while passed != key:
                need(cursor.more(), "a lineage lacks this key")
                passed = cursor.take(104)[:32]
        while cursor.more():
            successor, since = cursor.take(32), int.from_bytes(cursor.take(8), "little")
            text = (f"muniment key succession 1\n{self.line_of(key)}\n{self.line_of(successor)}\n"
                    f"{since}\n")
            signing.VerifyKey(key).verify(text.encode(), cursor.take(64))
            key = successor
        return key

    def check(self, text: str, signature: bytes, lineage: bytes = b"") -> None:
        signing.VerifyKey(self.follow(lineage)).verify(text.encode(), signature)

    def lineage_of(self, note: str) -> bytes:
        line = re.search(rf"\n\u2014 {re.escape(self.origin)}/keys (\S+)\n\Z", note)
        return unbase64(line[1]) if line else b""

    def open_note(self, note: str) -> list[str]:
        text, _, lines = note.rpartition("\n\n")
        signed = re.fullmatch(r"\u2014 (\S+) (\S+)\n(\u2014 \1/keys \S+\n)?", lines)
        lineage = self.lineage_of(note)
        key_id = self.line_of(self.follow(lineage)).split("+")[1]
        need(signed and signed[1] == self.origin and unbase64(signed[2])[:4].hex() == key_id,
             "a note is not signed with this key")
        self.check(text + "\n", unbase64(signed[2])[4:], lineage)
        return text.split("\n")

    def open_checkpoint(self, note: str) -> tuple[int, bytes]:
        origin, size, root = self.open_note(note)
        need(origin == self.origin, "the checkpoint is another archive's")
        return int(size), unbase64(root)


@dataclass
class Address:
    hash: bytes
    size: int
    extents: list[tuple[int, ...]]

    @classmethod
    def parse(cls, data: bytes) -> "Address":
        cursor = Cursor(data)
        address = cls(cursor.take(32), cursor.varint(), [])
        while cursor.more() or not address.extents:
            address.extents.append(tuple(cursor.varint() for _ in range(5)))
        return address


class Ledger:
    """What the public key alone gives. Opening it checks the head and every entry."""

    def __init__(self, path: Path, public_key: Optional[Path] = None):
        self.path = path
        self.public = PublicKey(public_key or path / "keys/public.key")
        note = (path / "ledger/head").read_bytes().decode()
        first, *lines = self.public.open_note(note)
        self.lineage = self.public.lineage_of(note)
        version = re.fullmatch(r"muniment head (\d+)", first)
        need(version, "ledger/head is not a head")
        if version[1] != "1":
            raise Refusal(f"the archive has format {version[1]}")
        self.lines = [line.split(" ") for line in lines]
        need(self.head("keys") == [[sha256(self.lineage).hex()]] * bool(self.lineage),
             "the head has another lineage")
        self.offline = {volume for volume, _ in self.head("offline")}
        self.entries = self.read_entries()
        disposals = [Message(entry.data(8)) for entry in self.having("destroyed")]
        self.destroyed = {number for body in disposals for number in body.members(3)}
        self.also = {number for body in disposals for number in body.members(4)}
        self.unfinished = any(state == "unfinished" for _, state in self.head("destroyed"))

    def erased(self, entry: Message) -> bool:
        record = entry.number(1 if entry.text(6) == "captured" else 7)
        return bool(entry.data(9)) and (record in self.destroyed or entry.number(1) in self.also)

    def file(self, volume: str, name: str) -> Path:
        draft = self.path / "volumes" / volume / (name + ".next")
        return draft if self.unfinished and draft.exists() else draft.with_name(name)

    def head(self, word: str) -> list[list[str]]:
        return [line[1:] for line in self.lines if line[0] == word]

    def read_entries(self) -> list[Message]:
        ((size, root, signature),) = self.head("checkpoint")
        ((tail_length, tail_root),) = self.head("tail")
        size, root, full = int(size), bytes.fromhex(root), int(size) // SEGMENT
        self.public.check(f"{self.public.origin}\n{size}\n{base64.b64encode(root).decode()}\n",
                          unbase64(signature), self.lineage)
        stored = (self.path / "ledger/roots").read_bytes() if full else b""
        roots = [stored[32 * n:32 * n + 32] for n in range(full)]
        roots += [bytes.fromhex(tail_root)] if size % SEGMENT else []
        need(tree(roots) == root, "ledger/roots does not lead to the checkpoint")
        entries = []
        for n, expected in enumerate(roots):
            name = f"ledger/{n:08}.entries"
            data = (self.path / name).read_bytes()
            found = list(elements(data if n < full else data[:int(tail_length)]))
            need(tree([leaf(entry) for entry in found]) == expected, f"{name} has another root")
            entries += map(Message, found)
        need([entry.number(1) for entry in entries] == list(range(size)), "misnumbered entries")
        return entries

    def having(self, action: str) -> list[Message]:
        return [entry for entry in self.entries if entry.text(6) == action]

    def packs(self) -> Iterator[tuple[str, str, Optional[int], str, bool]]:
        """Of each pack: its volume, file, signed length, hash, and whether more may follow."""
        for volume, expected in self.head("sealed"):
            manifest = self.file(volume, "MANIFEST").read_bytes()
            need(sha256(manifest).hex() == expected, f"{volume}/MANIFEST has another hash")
            for line in manifest.decode().splitlines():
                digest, name = line.split("  ")
                yield volume, name, None, digest, False
        for volume, name, length, digest, state in self.head("pack"):
            yield volume, name, int(length), digest, state == "open"

    def verify(self, checkpoint: Optional[Path] = None) -> None:
        first = self.entries[0]
        need(first.text(6) == "created" and Message(first.data(8)).text(2) == self.public.line,
             "entry 0 names another key")
        need({entry.text(6) for entry in self.entries} == {name for name, in self.head("action")},
             "the head lists other actions")
        bodies = [Message(entry.data(8)) for entry in self.having("volume-sealed")]
        need({body.text(2): body.data(3).hex() for body in bodies} == dict(self.head("sealed")),
             "the head lists other sealed volumes")
        chain = [entry.number(1) for entry in self.having("destroyed")]
        need([Message(self.entries[number].data(8)).number(2) for number in chain]
             + [int(number) for number, _ in self.head("destroyed") or [[0, ""]]] == [0] + chain,
             "the head does not lead through the disposals")
        changes = [Message(entry.data(8)).text(3) for entry in self.entries
                   if entry.text(6) in ("key-changed", "restored")]
        need([self.public.line, *filter(None, changes)][-1]
             == self.public.line_of(self.public.follow(self.lineage)), "a retired key has signed")
        for volume, name, length, digest, may_grow in self.packs():
            if volume in self.offline:
                continue
            data = self.file(volume, name).read_bytes()
            need(sha256(data[:length] if may_grow else data).hex() == digest,
                 f"{volume}/{name} has another hash")
            kind, number = volume.split("-")
            need(data[:7] in (b"MUNPACK", b"MUNTHIN") and data[7:8] == kind[0].upper().encode()
                 and data[16:24] == int(number).to_bytes(8, "little")
                 and data[24:32] == int(name.removesuffix(".pack")).to_bytes(8, "little"),
                 f"{volume}/{name} has another pack's header")
        if checkpoint:
            size, root = self.public.open_checkpoint(checkpoint.read_text())
            need(size <= len(self.entries)
                 and tree([leaf(entry.raw) for entry in self.entries[:size]]) == root,
                 "the ledger does not extend the checkpoint")


def open_key_line(line: str, key: Optional[bytes]) -> bytes:
    """`key` is the passphrase, or the key that it is sealed under."""
    magic, how, *words = line.split(" ")
    need(magic == "muniment-key-1" and how in ("plain", "sealed", "argon2id"),
         "a key file is malformed")
    value = unbase64(words[-1])
    if how == "plain":
        return value
    if key is None:
        raise Refusal("the storage key needs a passphrase")
    if how == "argon2id":
        key = pwhash.argon2id.kdf(32, key, unbase64(words[2]), int(words[0]), int(words[1]))
    try:
        return unseal(key, value[:24], value[24:])
    except CryptoError:
        raise Refusal("a key does not open with this passphrase or key") from None


def open_key(path: Path, key: Optional[bytes]) -> bytes:
    return open_key_line(path.read_text().removesuffix("\n"), key)


def recovery_bytes(recovery_key: str) -> bytes:
    return bytes.fromhex(recovery_key.strip().removeprefix("MUNIMENT-RECOVERY-").replace("-", ""))


def recover(path: Path, recovery_key: str) -> bytes:
    return open_key(path / "keys/recovery.wrapped", recovery_bytes(recovery_key))


def derive(storage_key: bytes, name: str) -> bytes:
    return hmac.digest(storage_key, name.encode(), "sha256")


def objects_of(action: str, message: Message) -> set[bytes]:
    items = map(Message, elements(message.data(2))) if action == "extracted" else ()
    addresses = {item.data(field) for item in items for field in (5, 8)}
    if action == "captured" and message.data(9).startswith(b"production:"):
        addresses |= {bytes.fromhex(each.data(2)[:-1].decode())
                      for each in map(Message, elements(message.data(19)))
                      if each.text(1) == "bundle"}
    return (addresses | {message.data(13)} if action == "captured" else addresses) - {b""}


class Store:
    """What the storage key adds. Holds one object and its base in memory at a time."""

    def __init__(self, ledger: Ledger, storage_key: bytes):
        self.ledger = ledger
        self.key = derive(storage_key, "muniment objects")
        self.key_id = derive(storage_key, "muniment key id")[:8]
        self.lengths = {(volume, name): length for volume, name, length, *_ in ledger.packs()}
        self.maps, self.instalments = {}, {}

    def extent(self, kind: int, volume: int, pack: int, offset: int, length: int) -> bytes:
        place = (f"{KINDS[kind]}-{volume:06}", f"{pack:06}.pack")
        need(place in self.lengths, f"{'/'.join(place)} is not evidence")
        if place[0] in self.ledger.offline:
            raise Offline(f"{place[0]} is offline")
        with self.ledger.file(*place).open("rb") as file:
            header = file.read(32)
            need(header[8:16] == self.key_id, f"{'/'.join(place)} has another key")
            if header.startswith(b"MUNTHIN"):
                offset, length = self.locate(place, offset, length)
            need(offset + length <= (self.lengths[place] or 2**64),
                 f"an object lies outside the signed part of {'/'.join(place)}")
            file.seek(offset)
            return file.read(length)

    def runs(self, place: tuple[str, str]) -> list[tuple[int, int, int, int]]:
        """Of a thinned pack: each run's offset, length, recoded length and place in the file."""
        if place not in self.maps:
            data = self.ledger.file(*place).read_bytes()
            size = int.from_bytes(data[-8:], "little")
            first, second = (self.open_frames(Cursor(data[:-16][-copy * size:])) for copy in (2, 1))
            need(first == second and first[:32] == data[:32], "a pack has another's map")
            cursor, runs, end, position = Cursor(first[32:]), [], 0, 32
            while cursor.more():
                offset, length, recoded = end + cursor.varint(), cursor.varint(), cursor.varint()
                runs.append((offset, length, recoded, position))
                end, position = offset + length, position + (recoded or length)
            need(position + 2 * size + 16 == len(data), "a map does not cover its pack")
            self.maps[place] = runs
        return self.maps[place]

    def locate(self, place: tuple[str, str], offset: int, length: int) -> tuple[int, int]:
        for start, size, recoded, position in self.runs(place):
            if start <= offset and offset + length <= start + size:
                return position + offset - start, recoded or length
        raise Gone(f"{'/'.join(place)} no longer has an object")

    def payload(self, address: Address) -> bytes:
        cursor = Cursor(b"".join(self.extent(*extent) for extent in address.extents))
        payload = self.open_frames(cursor)
        need(not cursor.more(), "bytes follow the last frame")
        return payload

    def open_frames(self, cursor: Cursor) -> bytes:
        return self.frames(self.key, cursor)

    @staticmethod
    def frames(key: bytes, cursor: Cursor) -> bytes:
        object_id, frames, last = cursor.take(16), [], False
        while not last:
            header = cursor.take(4)
            last, length = divmod(int.from_bytes(header, "little"), 2**31)
            need(length <= FRAME if last else length == FRAME, "a frame of the wrong length")
            nonce = object_id + len(frames).to_bytes(8, "little")
            frames.append(unseal(key, nonce, cursor.take(length + 16), header))
        return b"".join(frames)

    def decode(self, address: Address) -> tuple[bytes, int]:
        """The plain bytes and the depth."""
        cursor = Cursor(self.payload(address))
        (encoding,), depth, dictionary = cursor.take(1), 0, None
        need(encoding <= 2, "an unknown encoding")
        if encoding == 2:
            depth, base = cursor.varint(), Address.parse(cursor.element())
            need(len({extent[:2] for extent in address.extents + base.extents}) == 1
                 and max(address.size, base.size) <= 64_000_000, "a patch with a wrong base")
            known, base_depth = self.decode(base)
            need(base_depth < depth <= 32, "a patch of the wrong depth")
            dictionary = zstandard.ZstdCompressionDict(known, zstandard.DICT_TYPE_RAWCONTENT)
        plain = cursor.data[cursor.at:]
        if encoding:
            decoder = zstandard.ZstdDecompressor(dictionary, max_window_size=2**27)
            plain = decoder.stream_reader(io.BytesIO(plain)).readall()
        need((sha256(plain), len(plain)) == (address.hash, address.size), "a wrong object")
        return plain, depth

    def read(self, address: bytes) -> bytes:
        return self.decode(Address.parse(address))[0]

    def message(self, entry: Message) -> Message:
        return Message(self.read(entry.data(9)) if entry.data(9) else entry.data(8))

    def items(self, record: int) -> list[Message]:
        """The newest description of each, superseded or not, in the order of their numbers."""
        described = (Message(item) for entry in self.ledger.having("extracted")
                     if entry.number(7) == record for item in elements(self.message(entry).data(2)))
        return [item for _, item in sorted({item.number(1): item for item in described}.items())]

    def records(self) -> list[dict]:
        records, before, newest = {}, {}, {}
        for entry in self.ledger.entries:
            action, number = entry.text(6), entry.number(1)
            if action == "captured":
                before[number] = entry.number(7)
                if entry.number(11):
                    before[entry.number(11)] = number
            if self.ledger.erased(entry):
                continue
            if action == "captured":
                detail = self.message(entry)
                document = (detail.text(9), detail.text(10))
                if not entry.number(11):
                    before[number] = before[number] or newest.get(document, 0)
                    newest[document] = number
                content = Address.parse(detail.data(13))
                records[entry.number(1)] = {
                    "id": f"M{entry.number(2)}-{entry.number(1)}", "space": document[0],
                    "path": document[1], "version": 0, "size": content.size,
                    "sha256": content.hash.hex(), "modified": detail.time(3),
                    "custodian": detail.text(12)}
            elif action == "custodian-corrected":
                records[entry.number(7)]["custodian"] = self.message(entry).text(3)
            elif action == "custodians-merged":
                detail = self.message(entry)
                for record in records.values():
                    if record["custodian"] == detail.text(2):
                        record["custodian"] = detail.text(3)
        for number, record in records.items():
            while number:
                record["version"] += 1
                number = before[number]
        return list(records.values())

    def address(self, item_id: str) -> bytes:
        parts = re.fullmatch(r"M?(\d+)-(\d+)(?:\.([1-9]\d*))?", item_id)
        for entry in self.ledger.having("captured") if parts else ():
            if (entry.number(2), entry.number(1)) == (int(parts[1]), int(parts[2])):
                if self.ledger.erased(entry):
                    raise Refusal(f"{item_id} was destroyed")
                if not parts[3]:
                    return self.message(entry).data(13)
                for item in self.items(entry.number(1)):
                    if item.number(1) == int(parts[3]):
                        return item.data(5)
        raise Refusal(f"there is no {item_id}")

    def packs_of(self, records: set[int]) -> set[str]:
        """Where their details, bytes and texts lie, as VOLUME/FILE."""
        addresses = set()
        for entry in self.ledger.entries:
            action = entry.text(6)
            if entry.number(1 if action == "captured" else 7) in records:
                addresses |= {entry.data(9)} | objects_of(action, self.message(entry))
        return {f"{KINDS[kind]}-{volume:06}/{pack:06}.pack" for address in addresses - {b""}
                for kind, volume, pack, *_ in Address.parse(address).extents}

    def instalment(self, number: int) -> tuple[Message, Cover]:
        if number not in self.instalments:
            detail = self.message(self.ledger.entries[number])
            checkpoint = PublicKey(detail.text(4)).open_checkpoint(detail.text(5))
            self.instalments[number] = detail, Cover(detail.data(8), *checkpoint)
        return self.instalments[number]

    def verify_instalment(self, entry: Message) -> None:
        detail, cover = self.instalment(entry.number(1))
        first, earlier = detail.number(6), entry.number(7)
        while first and self.instalment(earlier)[0].number(6) > first:
            earlier = self.ledger.entries[earlier].number(7)
        need(not first or self.instalment(earlier)[1].node(0, first) == cover.node(0, first),
             f"entry {entry.number(1)} does not follow on")

    def verify_original(self, entry: Message, message: Message) -> None:
        number, theirs, detail = entry.number(13), Message(message.data(30)), message.data(31)
        _, cover = self.instalment(entry.number(12))
        need(cover.nodes.get((number, number + 1)) == leaf(theirs.raw)
             and theirs.text(6) == entry.text(6) and sha256(detail) == theirs.data(9)[:32]
             and {address[:32] for address in objects_of(theirs.text(6), Message(detail))}
             == {address[:32] for address in objects_of(entry.text(6), message)},
             f"entry {entry.number(1)} is not what its collector signed")

    def verify(self) -> None:
        addresses = set()
        for entry in self.ledger.entries:
            if self.ledger.erased(entry):
                with contextlib.suppress(Gone):
                    self.message(entry)
                    raise Damage(f"the detail of entry {entry.number(1)} was not erased")
                continue
            action, message = entry.text(6), self.message(entry)
            need(action in PUBLIC_ACTIONS or len(message.data(1)) == 16, "an unsalted detail")
            addresses |= objects_of(action, message)
            if entry.number(12) and (message.data(30) or action in ("captured", "extracted")):
                self.verify_original(entry, message)
            if action == "collected":
                self.verify_instalment(entry)
            elif action == "captured":
                need(sha256(message.data(14) + message.data(13)[:32]) == entry.data(10),
                     f"entry {entry.number(1)} commits to other content")
            elif action == "hashes-listed":
                hashes = sum(len(self.read(block[33:])) // 33 for page in elements(message.data(4))
                             for block in elements(self.read(page[33:])))
                need(hashes == message.number(3), f"entry {entry.number(1)} miscounts its hashes")
            elif action == "crawl-finished":
                need(sum(len(message.members(field)) for field in (5, 6, 7, 8))
                     == message.number(4), f"crawl {entry.number(7)} does not add up")
        for address in addresses:
            with contextlib.suppress(Offline):
                self.read(address)


def check_proof(path: Path, public: PublicKey) -> dict:
    return check_claims(json.loads(path.read_text()), public)


def check_claims(proof: dict, public: PublicKey) -> dict:
    version = 3 if "collected" in proof else 2 if "item" in proof else 1
    need(set(proof) - {"detail", "item", "collected"}
         == {"format", "id", "sha256", "salt", "entry", "path", "checkpoint"}
         and proof["format"] == f"muniment-proof-{version}", "not a proof")
    size, root = public.open_checkpoint(proof["checkpoint"])
    entry = Message(unbase64(proof["entry"]))
    need(entry.text(6) == "captured"
         and proof["id"].removeprefix("M") == f"{entry.number(2)}-{entry.number(1)}",
         "the entry is not that record's")
    steps = [bytes.fromhex(step) for step in proof["path"]]
    need(climb(leaf(entry.raw), entry.number(1), size, steps) == root, "the path leads elsewhere")
    salt = unbase64(proof["salt"])
    need(len(salt) == 16 and sha256(salt + bytes.fromhex(proof["sha256"])) == entry.data(10),
         "the entry commits to other content")
    need("detail" not in proof or sha256(unbase64(proof["detail"])) == entry.data(9)[:32],
         "the entry has another detail")
    if "collected" in proof:
        title, *lines = public.open_note(proof["collected"])
        stated = {key: json.loads(value) for key, value in (line.split(" ", 1) for line in lines)}
        theirs = check_claims(stated["proof"], PublicKey(stated["public_key"]))
        need(title == "muniment collected 1" and stated["id"] == proof["id"]
             and theirs["id"].endswith(f"-{entry.number(13)}")
             and theirs["sha256"] == proof["sha256"], "the collector's proof is another record's")
    proven = proof
    if "item" in proof:
        title, *lines = public.open_note(proof["item"])
        proven = {key: json.loads(value) for key, value in (line.split(" ", 1) for line in lines)}
        need(title == "muniment item 1" and proven["id"].startswith(proof["id"] + ".")
             and proven["record_sha256"] == proof["sha256"], "the item is not that record's")
    return {"id": proven["id"], "sha256": proven["sha256"], "time": entry.time(3)}
