"""A collector beside the archive that takes it in, and pouches that a test has changed."""
import shutil
import sys

import zstandard
from nacl import bindings

from crawling import crawl
from evidence_tools import message, storage_key, varint
from harness import ROOT, Archive, write
from reader import evidence

sys.path.append(str(ROOT / "tests/reader"))
import pouches  # noqa: E402

SAID = ("path", "name", "version", "custodian", "source", "sha256", "date", "captured", "size")


class Collector(Archive):
    """It crawls `share` as the source 'hr', and is the source `name` of `main`."""

    @classmethod
    def beside(cls, main, name="north", share=None):
        folder = main.path.parent
        self = cls.create(folder / name, "--recovery-key", folder / f"{name}.recovery")
        self.main, self.name, self.disk = main, name, folder / "disk"
        self.share = share or folder / f"{name}-share"
        self.share.mkdir(exist_ok=True)
        self.disk.mkdir(exist_ok=True)
        self.key = self.path / "keys/public.key"
        self.receiving = main.printed("public-key", "--receiving").strip()
        self.run("source", "add", "hr", self.share, "--custodian", "Ana")
        main.run("source", "add", name, self.disk, "--public-key", self.key)
        return self

    def copy(self, path):
        twin = Collector(super().copy(path).path)
        vars(twin).update(vars(self) | {"path": path})
        return twin

    def save(self, documents, *options, **settings):
        for name, content in documents.items():
            write(self.share / name, content)
        return crawl(self, "hr", *options, **settings)

    def hand_over(self, *options, **settings):
        """The paths of the pouches."""
        said = self.summary("hand-over", self.disk, "--to", self.receiving, *options, **settings)
        return [self.disk / name for name in said["pouches"]]

    def carry(self, **settings):
        """The numbers of the crawl that takes in a new disk."""
        self.wipe_disk()
        self.hand_over()
        return crawl(self.main, self.name, **settings)

    def wipe_disk(self):
        shutil.rmtree(self.disk)
        self.disk.mkdir()

    def complaint(self):
        """Of a crawl that must fail, and store nothing."""
        before = self.main.summary("status")["records"]
        said = self.main.warned("crawl", self.name, status=1)
        assert self.main.summary("status")["records"] == before
        return said

    def open_pouch(self, path):
        return pouches.Pouch(path.read_bytes(), storage_key(self.main),
                             evidence.PublicKey(self.key))

    def erase(self, query):
        erase(self, query)


def erase(archive, query):
    """Destroys every version of what the query finds, and gives the plan's id."""
    plan = archive.summary("erase", "request", query, "--reason", "Art. 17", "--query", query)
    archive.run("dispose", "approve", plan["plan"])
    archive.run("dispose", "run", plan["plan"])
    return plan["plan"]


def answers(archive, query="size>=0", *options):
    """The hits, without what belongs to one archive."""
    hits = archive.rows("search", query, *options)
    return sorted((tuple(hit[key] for key in SAID) for hit in hits), key=repr)


def element(data):
    return varint(len(data)) + data


def stream_of(pouch):
    out = element(pouch.statement) + element(pouch.cover)
    for each in pouch.instalments:
        entries = b"".join(element(event.entry.raw) for event in each.events)
        out += element(message({2: each.end, 3: entries, 4: each.cover}))
        out += b"".join(element(event.docket.raw) + b"".join(event.objects)
                        for event in each.events if event.docket)
    return out + element(b"")


def sealed(pouch, receiving, key=None):
    """With its own key, it is what a dishonest collector could write."""
    key = key or pouch.key
    state = bindings.crypto_secretstream_xchacha20poly1305_state()
    nonce = bindings.crypto_secretstream_xchacha20poly1305_init_push(state, key)
    packed = zstandard.compress(stream_of(pouch))
    assert len(packed) <= pouches.FRAME
    return (pouches.MAGIC + bindings.crypto_box_seal(key, bytes.fromhex(receiving.split("-")[3]))
            + nonce + bindings.crypto_secretstream_xchacha20poly1305_push(
                state, packed, tag=bindings.crypto_secretstream_xchacha20poly1305_TAG_FINAL))
