"""Several machines feed one archive, which checks and keeps their proofs."""
import json
import os
import shutil
import ssl
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest

from builders.archives import zip_of
from builders.pictures import encode, writing
from collecting import Collector, answers, erase, sealed
from crawling import add_farm, counts, crawl, events, left_out, saved, secret, source_row, state
from evidence_tools import message, read, traces, verified
from harness import (LONG_AGO, Archive, call, days_later, files_under, flip, open_folder, write)
from reader.evidence import Message
from samples import mail, noise
from serving import Server
from strikes import TRACED


@pytest.fixture
def north(archive):
    return Collector.beside(archive)


def day(days):
    return f"{datetime.now(timezone.utc) + timedelta(days):%F}"


def test_the_archive_answers_as_if_it_had_crawled_the_documents_itself(archive, north, tmp_path):
    share = north.share
    (share / "link").symlink_to("nowhere")
    first = north.save({
        "lease.txt": "rent one", "old.txt": "moving rent", "gone.txt": "lunch", "empty": "",
        "big.bin": noise(1_200_000), "scan.png": encode(writing("payment received"), "PNG"),
        "note.eml": bytes(mail("see the rent", [("a.zip", zip_of({"in.txt": b"inner rent"}))])),
    }, "--no-ocr")
    north.hand_over()
    assert b"lease" not in b"".join(path.read_bytes() for path in files_under(north.disk))
    assert counts(crawl(archive, "north")) == counts(first) == {"stored": 7, "excluded": 1}
    assert [row["reason"] for row in archive.rows("exceptions") if row["name"] == "scan.png"] == [
        "needs-ocr"]
    assert counts(crawl(archive, "north")) == {}

    (share / "old.txt").rename(share / "new.txt")
    (share / "gone.txt").unlink()
    second = north.save({"lease.txt": "rent two"}, **days_later(2))
    north.run("ocr", **days_later(2))
    north.run("custodian", "correct", "Bo", north.only("name:note.eml")["id"], "--reason", "Slip",
              **days_later(2))
    assert counts(north.carry(**days_later(5))) == counts(second)
    assert (second["renamed"], second["vanished"]) == (1, 1)

    for _ in range(2):
        for words in (["size>=0"], ["rent", "--latest"], ["size>=0", "--as-of", day(1)],
                      ["size>=0", "--as-of", day(3)], ["payment"], ["custodian:bo"], ["source:hr"],
                      ["captured:" + north.only("two")["captured"][:10]]):
            assert answers(archive, *words) == answers(north, *words) != []
        archive.run("rebuild", **days_later(5))
    for name in ("lease.txt", "new.txt", "gone.txt"):
        ours, theirs = ([(row["version"], row["state"], row["captured"], row["since"])
                         for row in each.rows("history", share / name)]
                        for each in (archive, north))
        assert ours == theirs
    assert archive.get(archive.only("name:big.bin")["id"]) == noise(1_200_000)
    assert all(row["collected"]["entry"] for row in events(archive, "extracted"))
    ours, theirs = ([[row[key] for key in ("started", "seen", "stored", "unchanged", "excluded")]
                     for row in each.rows("crawls", "--source", "hr")] for each in (archive, north))
    assert ours == theirs and len(ours) == 2
    assert "Sound" in archive.printed("verify", **days_later(5))
    assert len(verified(archive).records()) == 9
    (pouch,) = files_under(north.disk)
    assert json.loads(read("pouch", archive.path, pouch, "--collector", north.key).stdout) == {
        "records": 2}


def test_the_proofs_outlast_the_collector_and_go_with_the_record(tmp_path):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "recovery")
    north = Collector.beside(archive)
    north.save({"xqzplan.txt": "xqzsecret plan", "note.eml": bytes(mail("hi", [("a.txt", b"in")]))})
    north.run("key", "rotate")
    north.carry()
    theirs, their_key = north.only("xqzsecret"), north.key.read_text().strip()

    archive.run("replicate", tmp_path / "copy")
    call("restore", tmp_path / "copy", tmp_path / "back", "--recovery-key", tmp_path / "recovery")
    back, key = Archive(tmp_path / "back"), archive.path / "keys/public.key"
    away = north.path.rename(tmp_path / "away")
    ours = back.only("xqzsecret")["id"]
    chain = {"public_key": their_key, "id": theirs["id"]}
    assert chain.items() <= back.summary("show", ours)["collector"].items()
    assert {"collected", "crawl-started", "captured", "extracted"} <= {
        row["action"] for row in back.rows("trail", ours)}
    for name, words in (("bare", [ours]), ("item", [back.only("name:a.txt")["id"]]),
                        ("whole", [ours, "--details"])):
        back.run("prove", *words, "-o", tmp_path / name)
        read("proof", tmp_path / name, "--key", key)
        checked = json.loads(call("check-proof", tmp_path / name, "--public-key", key,
                                  "--json").stdout)
    assert (chain | {"captured": theirs["captured"]}).items() <= checked["collector"].items()
    bare, item = (json.loads((tmp_path / name).read_text()) for name in ("bare", "item"))
    assert "xqzplan" not in str(bare) and "detail" not in bare["collected"]
    write(tmp_path / "swapped", json.dumps(bare | {"collected": item["collected"]}))
    assert b"not of the record" in call("check-proof", tmp_path / "swapped", "--public-key", key,
                                        status=1).stderr

    out = tmp_path / "production"
    archive.run("produce", "first", "--query", "xqzsecret", "--prefix", "ABC", "--out", out)
    assert their_key in call("verify-production", out, "--public-key", key, "--bates",
                             "ABC-0000001", "--json").stdout.decode()
    subprocess.run([sys.executable, next(out.rglob("verify-production.py")), out, key], check=True)

    away.rename(north.path)
    north.run("custodian", "correct", "Xqzbo", theirs["id"], "--reason", "Slip")
    north.save({"later.txt": "more"})
    north.hand_over()
    assert counts(crawl(back, "north"))["stored"] == 1
    back.run("confirm-restore", "--reason", "Checked")
    plan = erase(back, "name:xqz*")
    north.main = back
    assert ("collector", "north") in [(copy["kind"], copy["name"])
                                      for copy in back.summary("certificate", plan)["copies"]]
    (north.share / "xqzplan.txt").chmod(0o600)
    north.save({"copy.txt": "xqzsecret plan"})
    north.wipe_disk()
    north.hand_over("--from", "0")
    assert counts(crawl(back, "north")) == {"unchanged": 3, "excluded": 1}
    assert back.count("plan") == 0
    assert traces(back, "xqzplan", "xqzsecret", "Xqzbo") == []
    north.erase("name:xqz*")
    north.carry()
    assert "collector" not in [copy["kind"] for copy in back.summary("certificate", plan)["copies"]]
    back.run("verify")
    verified(back)


def test_over_the_network_a_token_opens_only_this_feed(archive, north, tmp_path):
    certificate, key = tmp_path / "site.pem", tmp_path / "site.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    north.save({"a.txt": "first by disk"})
    north.carry()
    north.save({"b.txt": "then by wire"})
    north.run("user", "add", "main", "--role", "receiver", "--no-password")
    token = north.summary("token", "issue", "Main", "--user", "main")
    login = "--token", secret(archive, token["secret"])
    assert "https" in archive.refusal("source", "change", "north", "--start",
                                      "http://collector.invalid", *login)

    with Server(north, "--certificate", certificate, "--key", key,
                tls=ssl.create_default_context(cafile=certificate)) as server:
        archive.run("source", "change", "north", "--start", server.address, *login, "--tries", "1")
        assert "certificate" in north.complaint()
        archive.run("source", "change", "north", "--ca", certificate)
        assert "works" in archive.printed("source", "test", "north")
        assert counts(crawl(archive, "north")) == {"stored": 1, "unchanged": 1}
        north.save({"c.txt": "and by the daemon"})
        archive.run("daemon", "--once", **days_later(1))
        assert answers(archive) == answers(north) and archive.count("by") == 3
        size = archive.printed("checkpoint")
        archive.run("crawl", "north", "--scheduled", **days_later(1))
        assert archive.printed("checkpoint") == size

        client = server.client(Authorization=f"Bearer {token['secret']}")
        for route in ("/search", "/sources", "/session", f"/items/{north.only('wire')['id']}/text"):
            assert "your role" in client.refusal(403, "GET", route)
        north.run("token", "revoke", token["id"])
        assert "revoked" in north.complaint()
    assert "download" in {row["kind"] for row in events(north, "accessed")}


def test_two_collectors_with_one_path_are_kept_apart_and_their_permissions_hold(archive):
    share = open_folder()
    north, south = (Collector.beside(archive, name, share) for name in ("north", "south"))
    north.save({"plan.txt": "northern plan"})
    south.save({"plan.txt": "southern plan"})
    north.hand_over(), south.hand_over()
    archive.run("crawl")
    assert [hit["version"] for hit in archive.rows("search", "plan", "--latest")] == [1, 1]
    assert "already" in archive.refusal("source", "add", "again", north.disk, "--public-key",
                                        north.key)
    archive.run("user", "add", "eve", "--role", "employee", "--account", "[hr] eve",
                "--no-password")
    archive.run("hold", "place", "suit", "--source", "hr", "--reason", "Filed")
    assert len(archive.rows("hold", "show", "suit", "--records")) == 2

    def found():
        return [word for word in ("northern", "southern")
                if archive.count(word, "--as-user", "eve")]

    assert found() == ["northern", "southern"]
    (share / "plan.txt").chmod(0o600)
    south.save({})
    south.carry()
    assert found() == ["northern"]
    (share / "plan.txt").chmod(0o644)
    south.save({})
    south.carry()
    north.run("source", "remove", "hr", "--reason", "Closed")
    north.carry()
    assert found() == ["southern"]

    south.erase("southern")
    (share / "plan.txt").chmod(0o600)
    south.save({})
    south.carry()
    assert found() == [] and archive.count("southern") == 1
    (share / "plan.txt").chmod(0o644)
    south.save({"plan.txt": "southern plan again"})
    south.carry()
    assert found() == ["southern"]
    archive.run("source", "remove", "south", "--reason", "Closed")
    assert found() == []
    archive.run("source", "add", "south", open_folder())
    assert found() == []


def first(pouch, action):
    return next(event for each in pouch.instalments for event in each.events
                if event.entry.text(6) == action)


def changed(original, old, new):
    assert old in original.raw
    return Message(original.raw.replace(old, new))


def other_content(pouch):
    first(pouch, "captured").objects[0] = b"pay 900"


def other_attachment(pouch):
    event = next(event for each in pouch.instalments for event in each.events
                 if b"inside" in event.objects)
    event.objects[event.objects.index(b"inside")] = b"INSIDE"


def other_text(pouch):
    event = next(event for each in pouch.instalments for event in each.events
                 if b"inside" in event.objects)
    event.objects[0] = event.objects[0].replace(b"body", b"BODY")


def other_custodian(pouch):
    event = first(pouch, "captured")
    event.docket = changed(event.docket, b"Ana\0", b"Eve\0")


def other_entry(pouch):
    event = first(pouch, "captured")
    event.entry = changed(event.entry, b"captured\0", b"excluded\0")


def no_entry(pouch):
    pouch.instalments[1].events.pop(1)


def no_instalment(pouch):
    del pouch.instalments[0]


def no_reading(pouch):
    event = first(pouch, "extracted")
    event.docket, event.objects = Message(message({4: 1})), []


def no_end(pouch):
    del pouch.instalments[1:]


def other_hashes(pouch):
    pouch.instalments[1].cover = pouch.instalments[1].cover[:-1] + bytes(
        [pouch.instalments[1].cover[-1] ^ 1])


def other_preface(pouch):
    pouch.statement = pouch.statement.replace(b"\nready ", b"\nlater 1\nready ")


def long_preface(pouch):
    pouch.statement += b"\n" * 5_000_000


TAMPERINGS = {
    other_preface: "forged", no_instalment: "have not come", other_hashes: "do not lead",
    other_entry: "not the one that it signed", no_entry: "is left out", no_reading: "is left out",
    other_custodian: "not the one that the entry commits to", other_content: "do not have the hash",
    other_attachment: "do not have the hash", other_text: "do not have the hash",
    no_end: "have not come", long_preface: "over 4 MB"}


def test_a_pouch_that_was_changed_is_refused_with_the_cause(archive, north, tmp_path):
    north.save({"a.txt": "pay 100", "b.eml": bytes(mail("body", [("c.txt", b"inside")]))})
    (path,) = north.hand_over()
    good = path.read_bytes()

    for tampering, cause in TAMPERINGS.items():
        pouch = north.open_pouch(path)
        tampering(pouch)
        path.write_bytes(sealed(pouch, north.receiving))
        assert cause in north.complaint(), tampering.__name__
        path.write_bytes(good)
    path.write_bytes(sealed(north.open_pouch(path), north.receiving, key=os.urandom(32)))
    assert "for another pouch" in north.complaint()
    path.write_bytes(good[:-20])
    assert "cut short" in north.complaint()
    north.run("hand-over", "--one", path.with_name("x"), "--to",
              north.printed("public-key", "--receiving"))
    path.with_name("x").rename(path)
    assert "sealed to another archive" in north.complaint()
    stranger = Archive.create(tmp_path / "stranger")
    stranger.run("hand-over", "--one", path.with_name("x"), "--to", north.receiving)
    path.with_name("x").rename(path)
    assert "it is from the archive" in north.complaint()
    assert "mistyped" in north.refusal("hand-over", north.disk, "--to", north.receiving[:-1])

    path.write_bytes(good)
    assert counts(crawl(archive, "north")) == {"stored": 2}
    assert answers(archive) == answers(north)
    verified(archive)


def test_a_gap_a_rollback_a_fork_and_a_restore_are_never_silent(archive, north, tmp_path):
    north.save({"a.txt": "one"})
    north.carry()
    older = north.copy(tmp_path / "older")
    north.run("replicate", tmp_path / "copy")
    north.save({"b.txt": "two"})
    (skipped,) = north.hand_over()
    skipped.rename(tmp_path / "in the van")
    north.save({"c.txt": "three"})
    north.hand_over()
    assert "have not come" in north.complaint()
    assert "have not come" in archive.printed("source", "test", "north", status=1)
    (tmp_path / "in the van").rename(north.disk / "ZZ.POUCH")
    assert crawl(archive, "north")["stored"] == 2
    assert counts(crawl(archive, "north")) == {}

    older.wipe_disk()
    older.hand_over()
    assert "rolled back" in north.complaint()
    for number in range(4):
        older.save({f"{number}.txt": "fork"})
    older.wipe_disk()
    older.hand_over()
    assert "history was rewritten" in north.complaint()

    shutil.rmtree(north.path)
    call("restore", tmp_path / "copy", north.path, "--recovery-key", tmp_path / "north.recovery")
    north.save({"d.txt": "four"})
    north.wipe_disk()
    north.hand_over()
    assert "was restored from a copy" in north.complaint()
    archive.run("source", "change", "north", "--public-key",
                north.printed("public-key", "--current").strip())
    crawl(archive, "north")
    assert [row[:4] for row in answers(archive, "size>0", "--latest") if row[2] == 1] == [
        row[:4] for row in answers(north) if row[1] not in ("b.txt", "c.txt")]
    north.run("key", "rotate")
    north.save({"b.txt": "two again"})
    assert north.carry()["stored"] == 1
    assert archive.only("again")["version"] == 3
    archive.run("verify")
    verified(archive)


def test_what_the_collector_could_not_give_is_reported(archive, north, tmp_path):
    north.save({"doomed.txt": "doomed", "broken.pdf": b"%PDF-1.4 nothing"})
    north.erase("doomed")
    (north.share / "doomed.txt").unlink()
    assert counts(north.carry(status=1)) == {"stored": 1, "failed": 1}
    assert archive.rows("crawls")[0]["seen"] == 2
    assert "destroyed a version" in str(archive.rows("crawls", "--errors"))
    assert [row["name"] for row in archive.rows("exceptions")] == ["broken.pdf"]

    north.save({"vault.txt": "in the vault"})
    north.run("volume", "seal")
    north.run("volume", "export", "content-000001", tmp_path / "medium", "--label", "TAPE-7")
    north.run("volume", "detach", "content-000001", "--place", "the vault")
    north.save({"after.txt": "after it"})
    north.hand_over(status=1)
    assert "TAPE-7" in north.complaint()
    north.hand_over("--pass-over", status=1)
    assert counts(crawl(archive, "north", status=1)) == {"stored": 1, "unchanged": 1, "failed": 1}
    assert "offline" in left_out(archive, "failed")[str(north.share / "vault.txt")]

    shutil.rmtree(north.share)
    north.run("crawl", "hr", status=1)
    north.hand_over()
    assert "a crawl at the collector has failed" in north.complaint()
    assert "is it mounted" in archive.run("health", status=1).stdout.decode()
    assert "failed" in archive.warned("hold", "place", "suit", "--source", "hr",
                                      "--reason", "Filed")
    verified(archive)


def test_a_reading_or_a_correction_here_stands(archive, north):
    north.save({"a.txt": "one", "scan.png": encode(writing("payment received"), "PNG")}, "--no-ocr")
    north.carry()
    archive.run("ocr")
    archive.run("custodian", "correct", "Bo", archive.only("one")["id"], "--reason", "Slip")
    north.run("ocr")
    north.save({"a.txt": "two"})
    north.save({"a.txt": "three"})

    assert counts(north.carry()) == {"stored": 2, "unchanged": 1, "excluded": 1}
    assert archive.count("payment") == 1
    assert archive.count("custodian:bo") == 3

    north.run("custodian", "correct", "Cy", north.only("three")["id"], "--reason", "Slip")
    north.erase("name:a.txt")
    north.save({"a.txt": "four"})
    assert counts(north.carry(status=1)) == {"stored": 1, "unchanged": 1, "failed": 1}
    assert archive.only("four")["custodian"] == "Bo"
    erase(archive, "four")
    assert archive.count("name:a.txt") == 0
    verified(archive)


def test_a_source_with_a_history_keeps_its_order_labels_and_links(archive, north, farm, legal):
    library = legal.library("Contracts")
    add_farm(north, farm, "sharepoint", legal.url)
    lease = saved(library, "lease.txt", b"rent one", b"rent two", b"rent three", b"rent four")
    farm.garble(lease, b"", "1.0"), farm.garble(lease, b"", "3.0")
    crawl(north, "legal", status=1)
    assert counts(north.carry(status=1)) == {"stored": 2, "failed": 2}
    farm.mend()
    crawl(north, "legal")
    north.save({"link.eml": bytes(mail(f"see {lease.encoded_url}"))})
    north.carry()

    ours, theirs = ([(row["version"], row["label"], row["state"], row["effective"])
                     for row in each.rows("history", lease.url)] for each in (archive, north))
    assert ours == theirs and [row[1] for row in ours] == ["1.0", "2.0", "3.0", "4.0"]
    assert answers(archive, "see", "--linked") == answers(north, "see", "--linked")
    assert len(answers(archive, "see", "--linked")) == 2
    ours, theirs = (each.summary("show", lease.url) for each in (archive, north))
    for key in ("access", "readers", "source_properties", "effective"):
        assert ours[key] == theirs[key] is not None


def test_a_received_production_keeps_its_bundle(archive, north, tmp_path):
    write(tmp_path / "in/a.txt", "the native")
    write(tmp_path / "in/a.ocr", "the delivered text")
    north.run("ingest", "--load-file",
              write(tmp_path / "in/load.csv", "BEGBATES,NATIVEPATH,TEXTPATH\nABC-1,a.txt,a.ocr\n"))
    north.carry()
    assert answers(archive, "delivered") == answers(north, "delivered") != []
    archive.run("verify")
    verified(archive)


def test_periods_run_from_the_capture_there_unless_that_clock_had_gone_back(archive, tmp_path):
    old = Collector.create(tmp_path / "old", prefix=LONG_AGO)
    old.share, old.disk, old.main, old.name = tmp_path / "share", tmp_path / "disk", archive, "old"
    old.receiving = archive.printed("public-key", "--receiving").strip()
    old.disk.mkdir()
    archive.run("source", "add", "old", old.disk, "--public-key", old.path / "keys/public.key")

    def save(name, **clock):
        for text in ("draft", "final"):
            os.utime(write(old.share / name, f"{text} {name}"), (1e9, 1e9))
            old.ingest(old.share, **clock)

    save("true.txt", **days_later(-2990))
    old.ingest(old.share)
    save("lagging.txt", **days_later(-2990))
    old.carry()

    plan = archive.summary("dispose", "plan")
    assert [row["path"] for row in archive.rows("dispose", "show", plan["plan"], "--records")] == [
        str(old.share / "true.txt")]
    assert source_row(archive, "old")["fresh"]


def test_what_is_not_yet_read_waits_for_the_next_hand_over(archive, north):
    write(north.share / "a.txt", "one")
    north.run("crawl", "hr", env=TRACED, status=-9, prefix=(
        "strace", "-f", "-qq", "-o", os.devnull, "-e", "trace=socketpair",
        "-e", "inject=socketpair:signal=KILL"))
    north.hand_over()
    assert "not yet read" in crawl(archive, "north")["note"]
    assert archive.summary("status")["searchable"]
    north.save({})
    north.hand_over()
    assert crawl(archive, "north")["stored"] == 1
    assert state(archive, north.share / "a.txt") == "current"


def test_a_kill_at_any_commit_stores_nothing_twice(archive, north, tmp_path):
    for text in ("one", "two"):
        north.save({"a.txt": text, f"{text}.txt": text})
    north.hand_over()
    expected, kills = answers(north), 0
    for when in range(1, 30):
        work = archive.copy(tmp_path / "work")
        done = work.run("crawl", "north", env=TRACED, status=(0, -9), prefix=(
            "strace", "-f", "-qq", "-o", os.devnull, "-P", work.path / "ledger/head.new",
            "-e", "trace=rename", "-e", f"inject=rename:signal=KILL:when={when}"))
        if done.returncode == 0:
            break
        kills += 1
        shutil.rmtree(work.path / "state")
        crawl(work, "north")
        assert answers(work) == expected
        verified(work)
    assert 5 <= kills < 29


@pytest.mark.full
def test_many_records_under_a_small_cap_and_a_damaged_disk(tmp_path):
    archive = Archive.create(tmp_path / "archive", "--cap", "2MB")
    north = Collector.beside(archive)
    north.save({f"{number // 100}/{number}.txt": noise(150, number).hex()
                for number in range(6000)})
    north.save({"0/0.txt": "changed"})
    (path,) = north.hand_over()
    flip(path, path.stat().st_size * 3 // 4)
    said = archive.warned("crawl", "north", status=1)
    assert "changed or cut short" in said and 0 < archive.summary("status")["records"] < 6000

    place = archive.printed("source", "test", "north").split("place ")[1].split(";")[0]
    north.wipe_disk()
    north.hand_over("--from", place)
    crawl(archive, "north")
    assert answers(archive) == answers(north)
    assert [row["unchanged"] for row in archive.rows("crawls", "--source", "hr")] == [0, 5999]
    archive.run("verify")
    verified(archive)
