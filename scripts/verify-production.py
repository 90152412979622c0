#!/usr/bin/env python3
"""Checks a Muniment production. It needs the package 'cryptography', and nothing of Muniment's.

    python3 verify-production.py FOLDER PUBLIC-KEY-FILE

Get the key by another way than the production itself, and read this script before you trust it.
"""
import hashlib
import json
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def need(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"The production does not hold: {ascii(complaint)[1:-1]}")


def sha256(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def hash_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def check_signature(key: bytes, text: str, signature: bytes) -> None:
    try:
        Ed25519PublicKey.from_public_bytes(key).verify(signature, text.encode())
    except InvalidSignature:
        need(False, "a signature is not by that key")


def open_note(note: str, origin: str, key: bytes) -> list[str]:
    """The lines of a signed note. Each later key of the archive is endorsed by the one before."""
    def spelt(public: bytes) -> str:
        number = sha256(origin.encode(), b"\n\1", public)[:4].hex()
        return f"{origin}+{number}+{b64encode(bytes([1]) + public).decode()}"

    text, _, rest = note.partition("\n\n")
    signed = {line.split()[1]: b64decode(line.split()[2]) for line in rest.splitlines()}
    lineage = signed.get(f"{origin}/keys", b"")
    for at in range(32, len(lineage), 104):
        new, entry = lineage[at:at + 32], int.from_bytes(lineage[at + 32:at + 40], "little")
        if key == (lineage[at - 104:at - 72] if at > 32 else lineage[:32]):
            claim = f"muniment key succession 1\n{spelt(key)}\n{spelt(new)}\n{entry}\n"
            check_signature(key, claim, lineage[at + 40:at + 104])
            key = new
    check_signature(key, text + "\n", signed.get(origin, b"")[4:])
    return text.split("\n")


def fields_of(entry: bytes) -> dict[int, int | bytes]:
    """A ledger entry is in the wire format of Protocol Buffers."""
    stream, fields = iter(entry), dict[int, int | bytes]()

    def varint(byte: int) -> int:
        return byte if byte < 128 else byte & 127 | varint(next(stream)) << 7

    for tag in map(varint, stream):
        value = varint(next(stream))
        fields[tag >> 3] = bytes(next(stream) for _ in range(value)) if tag & 7 else value
    return fields


def climb(node: bytes, index: int, count: int, path: list[bytes]) -> bytes:
    """The root that an RFC 6962 inclusion proof leads to."""
    if count == 1 or not path:
        return node if count == 1 and not path else b""
    left = 1 << (count - 1).bit_length() - 1
    if index < left:
        return sha256(b"\1", climb(node, index, left, path[:-1]), path[-1])
    return sha256(b"\1", path[-1], climb(node, index - left, count - left, path[:-1]))


def key_of(public: str) -> tuple[str, bytes]:
    origin, _, encoded = public.strip().split("+", 2)
    return origin, b64decode(encoded)[1:]


def check_capture(proof: dict[str, Any], checkpoint: list[str], name: str) -> None:
    entry, (_, size, root) = b64decode(proof["entry"]), checkpoint
    fields, record = fields_of(entry), proof["id"].partition(".")[0]
    number, path = int(record.split("-")[1]), list(map(bytes.fromhex, proof["path"]))
    need(fields[6] == b"captured\0" and record == f"M{fields[2]!r}-{fields[1]!r}"
         and climb(sha256(b"\0", entry), number, int(size), path) == b64decode(root),
         f"{name} does not lead to a capture in the signed ledger")
    need("sha256" not in proof
         or sha256(b64decode(proof["salt"]), bytes.fromhex(proof["sha256"])) == fields[10],
         f"{name} has a hash that its ledger entry does not commit to")


def check_collected(proof: dict[str, Any], statement: list[str], name: str) -> None:
    """The archive vouches for the key of the machine that captured it, whose proof follows."""
    claims = {key: json.loads(value) for key, value in (s.split(" ", 1) for s in statement[1:])}
    theirs = claims["proof"]
    need(statement[0] == "muniment collected 1" and claims["id"] == proof["id"].partition(".")[0]
         and theirs["sha256"] == proof["sha256"], f"{name} has another record's collector")
    check_capture(theirs, open_note(theirs["checkpoint"], *key_of(claims["public_key"])), name)


def check(folder: Path, public: str) -> str:
    origin, key = key_of(public)
    for each in folder.rglob("*"):
        need(not each.is_symlink() and (each.is_dir() or each.is_file()), f"{each} is no file")
    signed = open_note((folder / "SIGNATURE").read_text("utf-8"), origin, key)
    need(signed[0] == "muniment production 1"
         and f'sums_sha256 "{hash_of(folder / "SHA256SUMS")}"' in signed, "SHA256SUMS was changed")
    sums = {line[66:]: line[:64] for line in (folder / "SHA256SUMS").read_text().splitlines()}
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
    for name in sorted((found | set(sums)) - {"SIGNATURE", "SHA256SUMS"}):
        need(name in found and hash_of(folder / name) == sums.get(name),
             f"{name} is missing, changed or added")

    manifest = json.loads((folder / "manifest.json").read_bytes())
    checkpoint = open_note(manifest["checkpoint"], origin, key)
    count = 0
    with (folder / "proofs.jsonl").open() as lines:
        for count, proof in enumerate(map(json.loads, lines), 1):
            name, item = proof["first"], "." in proof["id"]
            check_capture(proof, checkpoint, name)
            if "collected" in proof:
                check_collected(proof, open_note(proof["collected"], origin, key), name)
            need("native" not in proof
                 or sums[proof["native"]] == proof["item_sha256" if item else "sha256"],
                 f"{name} has a native that is not the captured document")
    need(count == manifest["documents"], "there is not a proof for each document")
    return f"It holds: {count} documents, {manifest['first']} to {manifest['last']}, from {origin}."


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        print(check(Path(sys.argv[1]), Path(sys.argv[2]).read_text("utf-8-sig")))
    except (OSError, ValueError, LookupError) as error:
        need(False, f"it, or the key, cannot be read: {error}")
