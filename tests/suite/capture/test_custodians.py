"""Collections arrive with a manifest, and custodians are put right by ledger events."""
import hashlib
import shutil

from harness import write


def owners(archive, *options):
    return [(hit["name"], hit["custodian"]) for hit in archive.rows("search", "needle", *options)]


def manifest(tmp_path, *rows, title=""):
    lines = [f"{path},{who},{hashlib.sha256(text.encode()).hexdigest()}\n"
             for path, who, text in rows]
    return write(tmp_path / "list.csv", title + "Path,Custodian,SHA-256\n" + "".join(lines))


def test_a_manifest_gives_custodians_medium_and_deliverer(archive, share, tmp_path):
    write(share / "a.txt", "needle a")
    write(share / "mail/b.txt", "needle b")
    listing = manifest(tmp_path, ("a.txt", "Lee", "needle a"), ("mail\\b.txt", "Roy", "needle b"),
                       title="Medium: USB disk 17\nDelivered by: Courier 4\n")

    assert archive.ingest(share, "--manifest", listing)["stored"] == 2

    assert owners(archive) == [("a.txt", "Lee"), ("b.txt", "Roy")]
    story = archive.run("log", share / "a.txt").stdout.decode()
    assert "USB disk 17" in story and "Courier 4" in story
    (crawl,) = archive.rows("crawls")
    assert crawl["manifest_sha256"] == hashlib.sha256(listing.read_bytes()).hexdigest()


def test_a_delivery_that_differs_from_its_manifest_fails(archive, share, tmp_path):
    write(share / "good.txt", "needle good")
    write(share / "altered.txt", "needle altered")
    write(share / "extra.txt", "needle extra")
    listing = manifest(tmp_path, ("good.txt", "Lee", "needle good"),
                       ("altered.txt", "Lee", "needle original"), ("lost.txt", "Lee", "lost"))

    report = archive.ingest(share, "--manifest", listing, status=1)

    assert [report[key] for key in ("stored", "failed", "unlisted")] == [2, 2, 1]
    assert archive.names("needle") == ["extra.txt", "good.txt"]
    altered, lost = archive.rows("crawls", "--list", "failed")
    for text in (b"needle original", b"needle altered"):
        assert hashlib.sha256(text).hexdigest() in altered["reason"]
    assert lost["path"] == f"{share}/lost.txt" and "line 4" in lost["reason"]


def test_a_bad_manifest_is_refused_before_anything_is_stored(archive, share, tmp_path):
    write(share / "a.txt", "needle")
    listing = write(tmp_path / "list.csv", "Path,SHA-256\na.txt,12345\n")
    assert "line 2" in archive.refusal("ingest", share, "--manifest", listing)
    assert archive.rows("crawls") == []


def test_two_disks_mounted_at_one_place_do_not_mix(archive, share):
    for disk in ("one", "two"):
        write(share / "memo.txt", f"needle {disk}")
        archive.ingest(share, "--medium", f"disk {disk}", "--custodian", disk)
    assert owners(archive, "--latest") == [("memo.txt", "one"), ("memo.txt", "two")]


def test_a_correction_is_an_event_that_survives_a_rebuild(archive, share):
    write(share / "a.txt", "needle a")
    write(share / "b.txt", "needle b")
    archive.ingest(share, "--custodian", "Roy")
    record = archive.only("name:a")["id"]
    assert "--reason" in archive.refusal("custodian", "correct", "Lee", record)

    archive.run("custodian", "correct", "Lee", record, "--reason", "wrong label on the disk")

    shutil.rmtree(archive.path / "index")
    archive.run("rebuild")
    assert owners(archive) == [("a.txt", "Lee"), ("b.txt", "Roy")]
    assert archive.names("custodian:lee") == ["a.txt"]
    last = archive.run("log", record).stdout.decode().splitlines()[-1]
    assert all(word in last for word in ("Roy", "Lee", "wrong label on the disk"))


def test_a_merger_moves_old_and_new_records(archive, share):
    write(share / "x/a.txt", "needle a")
    write(share / "y/b.txt", "needle b")
    archive.ingest(share / "x", "--custodian", "A. Lee")
    archive.ingest(share / "y", "--custodian", "Lee")

    archive.run("custodian", "merge", "A. Lee", "Lee", "--reason", "one person")
    write(share / "x/c.txt", "needle c")
    archive.ingest(share / "x", "--custodian", "A. Lee")

    assert archive.rows("custodian", "list") == [{"name": "Lee", "records": 3}]
    assert "no record" in archive.refusal("custodian", "merge", "Roy", "Lee", "--reason", "x")


def test_moves_reach_every_message_of_a_large_mailbox(archive, share):
    """Its messages fill more than one tile of the index, and share the last with other records."""
    write(share / "x/big.mbox", "".join(
        f"From a@example.com Mon Jan  1 00:00:00 2018\nFrom: a@example.com\nSubject: s\n"
        f"Date: 1 Jan {2018 + n // 4000} 12:00 +0000\n\nneedle {n}\n\n" for n in range(4200)))
    for name in "ab":
        write(share / f"y/{name}.txt", f"needle {name}")
    archive.ingest(share / "x", "--custodian", "A. Lee")
    archive.ingest(share / "y", "--custodian", "Roy")

    archive.run("custodian", "merge", "A. Lee", "Lee", "--reason", "one person")
    archive.run("custodian", "correct", "Lee", archive.only("name:b.txt")["id"], "--reason", "his")

    facets = archive.summary("search", "needle", "--by", "custodian,year")["facets"]
    assert [[tuple(part.values()) for part in facets[name]] for name in ("custodian", "year")] == [
        [("Lee", 4201), ("Roy", 1)], [("2018", 4000), ("2019", 200), (None, 2)]]
    assert archive.count('needle AND custodian:="Lee" AND NOT date:2018') == 201
    assert archive.count('needle AND custodian:="A. Lee"') == 0
    assert archive.names("custodian:roy") == ["a.txt"]


def test_a_crawl_fills_a_blank_custodian_and_replaces_none(archive, share):
    write(share / "a.txt", "needle")
    archive.ingest(share)
    archive.ingest(share, "--custodian", "Lee")
    assert b"custodian correct" in archive.run("ingest", share, "--custodian", "Roy").stderr
    assert owners(archive) == [("a.txt", "Lee")]


def test_a_document_keeps_its_custodian_through_versions_and_renames(archive, share):
    write(share / "a.txt", "needle 1")
    archive.ingest(share, "--custodian", "Lee")
    write(share / "a.txt", "needle 2")
    archive.ingest(share)
    (share / "a.txt").rename(share / "b.txt")
    archive.ingest(share)
    assert owners(archive) == [("a.txt", "Lee"), ("a.txt", "Lee"), ("b.txt", "Lee")]


def test_crawls_that_repeat_the_wrong_name_never_undo_a_correction(archive, share):
    write(share / "a.txt", "needle 0")
    archive.ingest(share, "--custodian", "Roy")
    archive.run("custodian", "correct", "Lee", "--path", share, "--reason", "wrong label")

    name = "a.txt"
    for step in range(1, 7):
        if step == 3:
            name = (share / name).rename(share / "b.txt").name
        else:
            write(share / name, f"needle {step}")
        archive.ingest(share, "--custodian", "Roy")

    assert archive.rows("custodian", "list") == [{"name": "Lee", "records": 7}]


def test_a_new_owner_gets_the_later_versions_alone(archive, share):
    for owner in ("Roy", "Lee", "Roy"):
        write(share / "a.txt", f"needle {owner}")
        archive.ingest(share, "--custodian", owner)
    assert [owner for _, owner in owners(archive)] == ["Roy", "Lee", "Roy"]
