"""Reads a Muniment archive without Muniment. Status 1 means damage, and 2 a refusal."""
import argparse
import json
import os
import sys
from pathlib import Path

from nacl.exceptions import CryptoError
from zstandard import ZstdError

import copies
import evidence
import matters
import pouches


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 tests/reader", description=__doc__,
                                     epilog="A passphrase is read from $MUNIMENT_PASSPHRASE.")
    commands = parser.add_subparsers(dest="command", required=True)
    opening = argparse.ArgumentParser(add_help=False)
    opening.add_argument("archive", type=Path)
    opening.add_argument("--recovery-key", type=Path, help="use it in place of keys/storage.key")
    opening.add_argument("--key", type=Path, help="use it in place of keys/public.key")
    verify = commands.add_parser("verify", parents=[opening], help="check all evidence")
    verify.add_argument("--public", action="store_true", help="with the public key alone")
    verify.add_argument("--checkpoint", type=Path, help="one that the ledger must extend")
    commands.add_parser("list", parents=[opening], help="print the records, as lines of JSON")
    commands.add_parser("matters", parents=[opening], help="print matters, tags and owners")
    commands.add_parser("get", parents=[opening], help="print an item's bytes").add_argument("id")
    packs = commands.add_parser("packs", parents=[opening], help="name the packs of some records")
    packs.add_argument("ids", nargs="+")
    proof = commands.add_parser("proof", help="check a file that `muniment prove` wrote")
    proof.add_argument("file", type=Path)
    proof.add_argument("--key", type=Path, required=True, help="the archive's public.key")
    pouch = commands.add_parser("pouch", parents=[opening], help="check one that is sealed to it")
    pouch.add_argument("file", type=Path)
    pouch.add_argument("--collector", type=Path, required=True, help="that archive's public.key")
    assemble = commands.add_parser("assemble", help="put a copy's pieces together as an archive")
    assemble.add_argument("copy", type=Path)
    assemble.add_argument("out", type=Path)
    medium = commands.add_parser("medium", help="check a volume's label, and list its records")
    medium.add_argument("folder", type=Path)
    for option in "--key", "--recovery-key":
        medium.add_argument(option, type=Path, required=True)
    return parser.parse_args()


def storage_key(ledger: evidence.Ledger, args: argparse.Namespace) -> bytes:
    if args.recovery_key:
        return evidence.recover(ledger.path, args.recovery_key.read_text())
    passphrase = os.environb.get(b"MUNIMENT_PASSPHRASE")
    return evidence.open_key(ledger.path / "keys/storage.key", passphrase)


def open_store(ledger: evidence.Ledger, args: argparse.Namespace) -> evidence.Store:
    return evidence.Store(ledger, storage_key(ledger, args))


def run(args: argparse.Namespace) -> None:
    if args.command == "proof":
        print(json.dumps(evidence.check_proof(args.file, evidence.PublicKey(args.key))))
        return
    if args.command == "assemble":
        copies.assemble(args.copy, args.out)
        return
    if args.command == "medium":
        for row in copies.medium_records(args.folder, evidence.PublicKey(args.key),
                                         args.recovery_key.read_text()):
            print(json.dumps(row))
        return
    ledger = evidence.Ledger(args.archive, args.key)
    if args.command == "verify":
        ledger.verify(args.checkpoint)
        if not args.public:
            open_store(ledger, args).verify()
        print(json.dumps({"entries": len(ledger.entries),
                          "records": len(ledger.having("captured"))}))
    elif args.command == "list":
        for record in open_store(ledger, args).records():
            print(json.dumps(record))
    elif args.command == "packs":
        numbers = {int(record.split("-")[1]) for record in args.ids}
        print("\n".join(sorted(open_store(ledger, args).packs_of(numbers))))
    elif args.command == "pouch":
        pouch = pouches.Pouch(args.file.read_bytes(), storage_key(ledger, args),
                              evidence.PublicKey(args.collector))
        print(json.dumps({"records": sum(event.entry.text(6) == "captured"
                                         for each in pouch.instalments for event in each.events)}))
    elif args.command == "matters":
        for row in matters.standing(open_store(ledger, args)):
            print(json.dumps(row))
    else:
        store = open_store(ledger, args)
        sys.stdout.buffer.write(store.read(store.address(args.id)))


def main() -> int:
    try:
        run(parse())
    except (evidence.Refusal, evidence.Offline) as refusal:
        print(f"refused: {refusal}", file=sys.stderr)
        return 2
    except (evidence.Damage, CryptoError, ZstdError, OSError, ValueError) as damage:
        print(f"damaged: {damage}", file=sys.stderr)
        return 1
    return 0


sys.exit(main())
