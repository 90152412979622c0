"""A reader written from docs/format.md agrees with the program, also on a frozen archive."""
import base64
import json
import os
import shutil

import pytest

from evidence_tools import assert_only_grew, read, sha256, snapshot, verified
from harness import ROOT, Archive, Item, call, flip, write
from reader import evidence
from samples import mail, noise, pdf, prose

FROZEN = ROOT / "tests/fixtures/format-1"


def listing(archive, *args, **options):
    lines = read("list", archive.path, *args, **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def contents(store):
    return [store.read(store.address(record["id"])) for record in store.records()]


def addresses(store):
    return [evidence.Address.parse(store.address(record["id"])) for record in store.records()]


def test_an_empty_archive(archive):
    assert json.loads(read("verify", archive.path).stdout) == {"entries": 1, "records": 0}
    assert listing(archive) == []
    read("get", archive.path, "1-0", status=2)


def test_the_reader_lists_what_the_program_finds_and_gives_it_back(archive, share):
    os.utime(write(share / "old.txt", "memo one"), (-1, -1))
    write(share / "sub/twin.txt", "memo one")
    write(share / "memo.txt", "")
    archive.ingest(share, "--custodian", "Accounts")

    records = listing(archive)

    keys = ("id", "path", "version", "sha256", "custodian")
    assert len(records) == 3
    assert (sorted([record[key] for key in keys] for record in records)
            == sorted([hit[key] for key in keys] for hit in archive.rows("search", "memo")))
    assert [record["modified"] for record in records if "old" in record["path"]] == [-1_000_000]
    for record in records:
        with open(record["path"], "rb") as original:
            assert read("get", archive.path, record["id"]).stdout == original.read()


def test_objects_that_end_on_and_around_a_frame(archive, share):
    sizes = [511, 512, *range(evidence.FRAME - 24, evidence.FRAME + 2), 3 * evidence.FRAME]
    for size in sizes:
        write(share / f"{size:07}.bin", noise(size, size))
    archive.ingest(share)

    store = verified(archive)

    assert sorted(contents(store), key=len) == [noise(size, size) for size in sizes]
    payloads = {len(store.payload(address)) for address in addresses(store)}
    assert {evidence.FRAME - 1, evidence.FRAME, evidence.FRAME + 1} <= payloads


def test_a_chain_of_patches_starts_again_at_the_greatest_depth(archive, share):
    versions = [noise(4000) + noise(10 * n, 1) for n in range(35)]
    for version in versions:
        write(share / "report.bin", version)
        archive.ingest(share)

    store = verified(archive)

    assert contents(store) == versions
    assert [store.decode(address)[1] for address in addresses(store)] == [*range(33), 0, 1]


def test_an_object_that_spans_volumes(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    write(share / "large.bin", noise(2_500_000))
    archive.ingest(share)

    store = verified(archive)

    assert contents(store) == [noise(2_500_000)]
    assert [extent[1] for extent in addresses(store)[0].extents] == [1, 2, 3]
    assert len(store.ledger.head("sealed")) == 2


def test_a_ledger_of_several_segments_and_its_proofs(archive, share, tmp_path):
    for n in range(4200):
        write(share / f"{n}.txt", "same")
    early = write(tmp_path / "early", archive.run("checkpoint").stdout)
    archive.ingest(share)

    counts = json.loads(read("verify", archive.path, "--checkpoint", early).stdout)

    assert counts["records"] == 4200 and counts["entries"] > 2 * evidence.SEGMENT
    captures = evidence.Ledger(archive.path).having("captured")
    for entry in captures[0], captures[4094], captures[-1]:
        proof = write(tmp_path / "proof", archive.run("prove", f"1-{entry.number(1)}").stdout)
        shown = json.loads(read("proof", proof, "--key", archive.path / "keys/public.key").stdout)
        assert shown["sha256"] == sha256(b"same")
    for name in "roots", "00000001.entries":
        flip(archive.path / "ledger" / name)
        read("verify", archive.path, "--public", status=1)
        assert name.encode() in archive.run("verify", status=1).stdout
        flip(archive.path / "ledger" / name)


def test_odd_names(archive, share):
    names = [b"caf\xe9", b"line\nbreak", b"back\\xe9slash", b" -*\x01\x7f", "\u65e5".encode() * 85]
    for name in names:
        write(share / os.fsdecode(name), name)
    archive.ingest(share)

    found = {os.fsencode(os.path.basename(record["path"])): record["sha256"]
             for record in listing(archive)}

    assert found == {name: sha256(name) for name in names}


def test_mail_with_attachments(archive, share):
    invoice = pdf("forty lanterns")
    inner = mail("forwarded words", [("invoice.pdf", invoice)])
    write(share / "outer.eml", bytes(mail("cover", [("inner.eml", inner), ("raw", noise(900))])))
    archive.ingest(share)
    found = archive.only("lanterns")["id"]

    store = verified(archive)

    items = store.items(store.ledger.having("captured")[0].number(1))
    parents = {item.text(3): items[item.number(2)].text(3) for item in items[1:]}
    assert parents == {"inner.eml": None, "invoice.pdf": "inner.eml", "raw": None}
    assert read("get", archive.path, found).stdout == invoice
    assert b"forty lanterns" in store.read(items[int(found.split(".")[1])].data(8))


def test_each_key_opens_what_it_should(tmp_path, share):
    phrase = ("--passphrase-file", write(tmp_path / "phrase", "s\u00e9same ouvre toi\n"))
    archive = Archive.create(tmp_path / "archive", *phrase, "--recovery-key", tmp_path / "key")
    write(share / "memo.txt", "pay 100")
    archive.ingest(share, *phrase)

    read("verify", archive.path, env={"MUNIMENT_PASSPHRASE": "s\u00e9same ouvre toi"})
    read("verify", archive.path, env={"MUNIMENT_PASSPHRASE": "sesame"}, status=2)
    read("verify", archive.path, status=2)
    (archive.path / "keys/storage.key").unlink()
    read("verify", archive.path, "--public")
    (record,) = listing(archive, "--recovery-key", tmp_path / "key")
    assert record["sha256"] == sha256(b"pay 100")


@pytest.fixture
def frozen(tmp_path):
    shutil.copytree(FROZEN / "archive", tmp_path / "frozen")
    return Archive(tmp_path / "frozen")


def test_the_reader_rejects_damage_to_any_file(frozen):
    assert len(frozen.evidence()) >= 6
    for path in frozen.evidence():
        whole = path.read_bytes()
        flip(path)
        read("verify", frozen.path, "--public", status=1)
        path.write_bytes(whole[:-1])
        read("verify", frozen.path, "--public", status=1)
        path.write_bytes(whole)
    read("verify", frozen.path)


def test_the_reader_gives_no_damaged_document(frozen):
    (scan,) = [record for record in listing(frozen) if record["path"].endswith("scan.bin")]
    flip(max(frozen.evidence(), key=lambda path: path.stat().st_size))
    assert read("get", frozen.path, scan["id"], status=1).stdout == b""


def test_the_reader_rejects_a_ledger_that_does_not_extend_a_checkpoint(frozen, share, tmp_path):
    other = frozen.copy(tmp_path / "other")
    write(share / "memo.txt", "memo")
    other.ingest(share)
    checkpoint = write(tmp_path / "checkpoint", other.run("checkpoint").stdout)
    for _ in "shorter", "forked":
        read("verify", frozen.path, "--checkpoint", checkpoint, status=1)
        frozen.ingest(share)


@pytest.mark.parametrize("member, change", [
    ("id", lambda old: old + "0"), ("sha256", lambda old: sha256(b"other")),
    ("salt", lambda old: base64.b64encode(bytes(16)).decode()), ("path", lambda old: old[1:]),
    ("path", lambda old: old[::-1]), ("detail", lambda old: "AAAA" + old),
    ("checkpoint", lambda old: old.replace("\n", "\n1", 1)), ("note", lambda old: "unproved")])
def test_the_reader_rejects_a_changed_proof(tmp_path, member, change):
    proof = json.loads((FROZEN / "proof.json").read_text())
    changed = write(tmp_path / "proof", json.dumps(proof | {member: change(proof.get(member))}))
    read("proof", changed, "--key", FROZEN / "archive/keys/public.key", status=1)


def frozen_records():
    return sorted(json.loads((FROZEN / "records.json").read_text()), key=str)


def test_the_reader_reads_the_frozen_archive(frozen):
    read("verify", frozen.path, "--checkpoint", FROZEN / "checkpoint.txt")
    read("proof", FROZEN / "proof.json", "--key", frozen.path / "keys/public.key")

    records = listing(frozen, "--recovery-key", FROZEN / "recovery.txt")

    keys = ("path", "version", "sha256", "custodian")
    assert sorted(({key: row[key] for key in keys} for row in records), key=str) == frozen_records()


def test_the_frozen_archive_holds_each_encoding_and_a_made_up_origin(frozen):
    store = verified(frozen)
    assert {store.payload(address)[0] for address in addresses(store)} == {0, 1, 2}
    assert len(store.ledger.head("action")) == 14  # all but `failed`
    assert {(entry.text(4), entry.text(5)) for entry in store.ledger.entries} == {
        ("archivist:1000", None)}
    crawls = map(store.message, store.ledger.having("crawl-started"))
    assert {(crawl.text(4), crawl.text(6)) for crawl in crawls} == {("/srv/share", "records")}


def test_the_program_reads_the_frozen_archive_without_changing_it(frozen):
    before = snapshot(frozen, "ledger", "volumes", "keys")

    frozen.run("verify", "--checkpoint", FROZEN / "checkpoint.txt")
    call("check-proof", FROZEN / "proof.json", "--public-key", frozen.path / "keys/public.key")
    assert frozen.summary("rebuild")["records"] == len(frozen_records())

    assert [hit["version"] for hit in frozen.rows("search", '"petty cash"')] == [1, 2, 3]
    assert frozen.only("men\u00fc")["custodian"] == "Finance"
    assert frozen.only("lanterns")["custodian"] == "Legal"
    assert frozen.contents("lanterns") == [pdf("Invoice for forty lanterns")]
    assert (sorted(sha256(frozen.get(record["id"])) for record in listing(frozen))
            == sorted(record["sha256"] for record in frozen_records()))
    assert snapshot(frozen, "ledger", "volumes", "keys") == before


def test_the_program_appends_to_the_frozen_archive(frozen, share):
    before = snapshot(frozen)
    write(share / "new.txt", "newcomer " + prose(200))

    assert frozen.ingest(share)["stored"] == 1

    assert_only_grew(before, frozen)
    assert frozen.count("newcomer OR procedure") == 4
    frozen.run("verify", "--checkpoint", FROZEN / "checkpoint.txt")
    assert len(verified(frozen).records()) == len(frozen_records()) + 1


def test_reprocess_reads_again_what_an_older_extractor_read(frozen):
    frozen.run("rebuild")
    before = Item(frozen, frozen.only("lanterns")["id"])

    frozen.run("reprocess")

    after = Item(frozen, frozen.only("lanterns")["id"])
    assert (before.extractor, after.id) == ("pdf/1", before.id) and after.extractor != "pdf/1"
    assert frozen.summary("reprocess")["changed"] == 0


def test_a_frozen_archive_whose_items_were_read_again(tmp_path):
    archive = Archive(FROZEN.with_name("format-1-read-again") / "archive").copy(tmp_path / "copy")
    archive.run("rebuild")
    archive.run("verify")
    verified(archive)

    copy = Item(archive, archive.only("retyped")["id"])
    assert (copy.parent, copy.attached) == (archive.only("lanterns")["id"], "typed from paper")
    gone = Item(archive, archive.only("flattened")["id"] + ".1")
    assert (gone.superseded, gone.content) == (True, b"superseded words")
    assert (archive.count("superseded"), archive.rows("exceptions")) == (0, [])


def test_a_frozen_archive_gives_the_hits_of_its_receipt(tmp_path):
    archive = Archive(FROZEN.with_name("format-1-review") / "archive").copy(tmp_path / "copy")
    archive.run("rebuild")
    archive.run("verify")
    verified(archive)
    acme = ("--matter", "Acme")

    (receipt,) = archive.rows("receipt", "list", *acme)

    assert archive.summary("receipt", "rerun", receipt["id"], *acme)["new_reading"] is None
    assert sorted(hit["name"] for hit in archive.rows("receipt", "hits", receipt["id"], *acme)) == [
        "copy.eml", "invoice.pdf", "order.txt", "procedure.txt"]
    assert archive.count("tag:hot", *acme) == 0


def test_a_frozen_archive_keeps_its_policy_holds_and_what_it_destroyed(tmp_path):
    folder = FROZEN.with_name("format-1-disposal")
    archive = Archive(folder / "archive").copy(tmp_path / "copy")
    archive.run("rebuild")
    archive.run("verify", "--checkpoint", folder / "checkpoint.txt")
    verified(archive)
    call("check-certificate", folder / "certificate.json",
         "--public-key", archive.path / "keys/public.key")

    kept = json.loads((folder / "records.json").read_text())
    assert (sorted(sha256(archive.get(hit["id"])) for hit in archive.rows("search", "ext:txt"))
            == sorted(record["sha256"] for record in kept))
    plan = archive.summary("dispose", "plan")["plan"]
    assert {row["path"].rpartition("/")[2]: row["standing"]
            for row in archive.rows("dispose", "show", plan, "--records")} == {
        "held.txt": "held", "struck.txt": "due", "deferred.txt": "deferred",
        "contract.txt": "review"}
    assert [request["state"] for request in archive.rows("erase", "list")] == ["done"]
    assert archive.summary("status")["cap"] == 2_000_000


@pytest.mark.parametrize("origin", ["archive", "copy"])
def test_a_frozen_archive_that_was_restored_and_its_copy_and_medium(tmp_path, origin):
    folder, archive = tmp_path / "frozen", Archive(tmp_path / "frozen/archive")
    shutil.copytree(FROZEN.with_name("format-1-restored"), folder)
    key = ("--public-key", write(tmp_path / "key", (archive.path / "keys/public.key").read_bytes()))
    if origin == "copy":
        shutil.rmtree(archive.path)
        call("restore", folder / "copy", archive.path, "--recovery-key", folder / "recovery.txt")
    archive.run("rebuild")

    call("check-drill", folder / "drill.txt", *key)
    call("check-proof", folder / "proof.json", *key)
    call("check-volume", folder / "disk", *key, "--recovery-key", folder / "recovery.txt")
    audit = archive.summary("verify", *key, "--checkpoint", folder / "checkpoint.txt", "--witness",
                            folder / "witness", "--authority", folder / "root.pem")
    assert (audit["time_stamps"], audit["offline_volumes"], len(audit["witnesses"])) == (1, 1, 1)
    assert "the bank" in archive.warned("get", archive.only("fifty")["id"], status=1)
    archive.run("volume", "attach", "1", folder / "disk")
    assert ([sha256(content) for content in archive.contents("ext:txt")]
            == [record["sha256"] for record in json.loads((folder / "records.json").read_text())])
    assert [hold["name"] for hold in archive.rows("hold", "list")] == ["suit"]
    assert archive.summary("replicate", folder / "copy")["troubles"] == [] and verified(archive)
