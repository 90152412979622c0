"""Opens a collector's pouch as docs/format-collectors.md describes it. It holds all in memory."""
import io
import json
from dataclasses import dataclass, field
from typing import Iterator, Optional

import zstandard
from nacl import bindings

from evidence import (Address, Cover, Cursor, Message, PublicKey, derive, elements, leaf, need,
                      sha256)

MAGIC = b"MUNPOUCH\1"
FRAME = 262144
CARRIED = ("crawl-started", "crawl-finished", "captured", "changed", "vanished", "returned",
           "renamed", "excluded", "failed", "extracted", "custodian-corrected", "custodians-merged")


@dataclass
class Event:
    entry: Message
    docket: Optional[Message] = None
    objects: list[bytes] = field(default_factory=list)  # with the byte before each text


@dataclass
class Instalment:
    end: int
    cover: bytes
    events: list[Event]


def unseal(data: bytes, storage_key: bytes) -> tuple[bytes, bytes]:
    """The pouch's own key, and its stream."""
    cursor = Cursor(data)
    need(cursor.take(9) == MAGIC, "not a pouch")
    pair = bindings.crypto_box_seed_keypair(derive(storage_key, "muniment pouches"))
    key = bindings.crypto_box_seal_open(cursor.take(80), *pair)
    state = bindings.crypto_secretstream_xchacha20poly1305_state()
    bindings.crypto_secretstream_xchacha20poly1305_init_pull(state, cursor.take(24), key)
    frames = [bindings.crypto_secretstream_xchacha20poly1305_pull(state, data[at:at + FRAME + 17])
              for at in range(cursor.at, len(data), FRAME + 17)]
    need(frames[-1][1] == bindings.crypto_secretstream_xchacha20poly1305_TAG_FINAL, "cut short")
    packed = io.BytesIO(b"".join(frame for frame, _ in frames))
    return key, zstandard.ZstdDecompressor().stream_reader(packed).readall()


def take_objects(cursor: Cursor, action: Optional[str], detail: Message) -> Iterator[bytes]:
    def take(address: bytes) -> bytes:
        wanted = Address.parse(address)
        data = cursor.take(wanted.size)
        need(sha256(data) == wanted.hash, "an object has another hash")
        return data

    if action == "captured":
        yield take(detail.data(13))
        for each in map(Message, elements(detail.data(19))):
            if each.text(1) == "bundle" and detail.data(9).startswith(b"production:"):
                yield take(bytes.fromhex(each.data(2)[:-1].decode()))
    for item in map(Message, elements(detail.data(2))) if action == "extracted" else ():
        if item.number(1):
            yield take(item.data(5))
        if item.data(8):
            manner = cursor.take(1)
            yield manner + (take(item.data(8)) if manner == b"\0" else b"")


class Pouch:
    """Reading it checks every signature and hash."""

    def __init__(self, data: bytes, storage_key: bytes, collector: PublicKey):
        self.key, stream = unseal(data, storage_key)
        cursor = Cursor(stream)
        self.statement, self.cover = cursor.element(), cursor.element()
        title, *lines = collector.open_note(self.statement.decode())
        self.claims = {key: json.loads(value) for key, value in (s.split(" ", 1) for s in lines)}
        need(title == "muniment pouch 1" and self.claims["key_sha256"] == sha256(self.key).hex(),
             "the preface is another pouch's")
        self.checkpoint = collector.open_checkpoint(self.claims["checkpoint"])
        Cover(self.cover, *self.checkpoint)
        self.instalments = []
        while (waybill := Message(cursor.element())).data(3):
            cover = Cover(waybill.data(4), *self.checkpoint)
            events = [self.take_event(cursor, Message(raw), cover)
                      for raw in elements(waybill.data(3))]
            self.instalments.append(Instalment(waybill.number(2), waybill.data(4), events))
        self.obstacle = waybill.text(5)
        need(not cursor.more(), "bytes follow the last waybill")

    @staticmethod
    def take_event(cursor: Cursor, entry: Message, cover: Cover) -> Event:
        number = entry.number(1)
        need(cover.nodes.get((number, number + 1)) == leaf(entry.raw), "an entry is not signed")
        if entry.text(6) not in CARRIED or not entry.data(9):
            return Event(entry)
        docket = Message(cursor.element())
        need(not docket.data(2) or sha256(docket.data(2)) == entry.data(9)[:32], "a wrong detail")
        whole = docket.data(2) and not docket.data(5)
        return Event(entry, docket, list(take_objects(cursor, entry.text(6),
                                                      Message(docket.data(2)))) if whole else [])
