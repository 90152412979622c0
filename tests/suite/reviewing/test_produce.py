"""Productions: their files, numbers and profiles, and what happens when one is cut short."""
import json
import os
import shutil
import subprocess
import sys

import pytest

from builders.archives import zip_of
from evidence_tools import verified
from harness import ROOT, Archive, Item, call, files_under, flip, write
from production_checker import Production, dat, number, table
from production_tools import ADVICE, LEDGER, NATIVES_ONLY
from samples import mail, pdf
from strikes import killed_at

CORPUS = ROOT.parent / "shared/corpus/files"


def spans(production):
    return [(row["FILENAME"], number(row["BEGBATES"]), number(row["ENDBATES"]))
            for row in production.rows]


def listed(archive):
    return [(row["first"], row["last"], row["state"])
            for row in archive.rows("productions", "list", "--matter", "Acme")]


def test_a_production_with_its_families_images_natives_and_text(suit):
    made = suit.produce("--legend", "CONFIDENTIAL", query="deal")
    assert spans(made) == [("contract.pdf", 1, 3), ("ledger.csv", 4, 4), ("note.eml", 5, 5),
                           ("advice on merger.txt", 6, 6), ("agenda.txt", 7, 7)]
    contract, ledger, note, advice, _ = made.rows
    assert [row["FILENAME"] for row in made.rows if row["NATIVEPATH"]] == ["ledger.csv"]
    assert made.native(ledger) == LEDGER and "native" in made.seen(ledger)
    assert {key: note[key] for key in ("CC", "SUBJECT", "DATESENT", "TIMESENT", "TIMEZONE")} == {
        "CC": "Ana Lee <ana@corp.example>", "SUBJECT": "The deal", "DATESENT": "03/16/2019",
        "TIMESENT": "04:30:00", "TIMEZONE": "UTC"}
    assert (advice["PARENTBATES"], advice["CUSTODIAN"], advice["DATESENT"]) == (
        "ABC-0000005", "Ana", "")
    assert made.text(advice).strip() == ADVICE.decode() and made.log == made.report == []
    assert all(word in made.seen(contract, 1) for word in ("4455667788", "CONFIDENTIAL", "0000002"))
    assert all(word in made.seen(note) for word in ("sender@example.com", "agenda.txt", "papers"))
    assert "ABC-0000001 to ABC-0000007" in (made.folder / "declaration.txt").read_text()
    suit.archive.run("receipt", "rerun", made.folder / "search-receipt.txt", "--matter", "Acme")
    assert verified(suit.archive)


def test_any_page_s_number_finds_its_document(suit):
    suit.produce()
    archive = suit.archive
    for _ in range(2):
        for query in ("bates:ABC-0000002", "bates:abc0000003", "bates:ABC-2", "bates:ABC-*2"):
            assert archive.names(query) == ["contract.pdf"]
        assert [archive.count(f"bates:{text}") for text in ("ABC*", "ABC-8", "ABCD-1")] == [5, 0, 0]
        archive.run("rebuild")
    assert "ABC-0000001 to ABC-0000007" in archive.printed("log", "--matter", "Acme")


def test_the_next_production_continues_the_numbers_and_leaves_out_what_has_gone(suit):
    suit.produce(query="Quixote")
    second = suit.produce()
    assert spans(second)[0] == ("ledger.csv", 4, 4) and second.volume == "VOL002"
    assert second.said["produced_before"] == 1 and "produced already" in suit.refusal()
    assert "are spent" in suit.refusal("--again", "--first", "7")
    assert spans(suit.produce("--again", "--first", "0100", query="Quixote")) == [
        ("contract.pdf", 100, 102)]
    suit.archive.run("matter", "create", "Bolt")
    other = suit.archive.summary("produce", "x", "--matter", "Bolt", "--query", "Quixote",
                                 "--prefix", "abc_", "--out", suit.folder())
    assert other["first"] == "ABC-0000103"


def test_by_tag_by_saved_search_without_families_and_by_version(suit):
    def names(*words):
        out = suit.folder()
        suit.archive.run("produce", out.name, "--matter", "Acme", "--prefix", "ABC", "--out", out,
                         "--again", *suit.profile(NATIVES_ONLY), *words)
        return [row["FILENAME"] for row in suit.load(out).rows]

    suit.tag("agenda.txt", "Hot doc")
    suit.archive.run("saved", "add", "prices", "price", "--matter", "Acme")
    suit.add({"ledger.csv": LEDGER + b"5,600,ask\n"})
    assert names("--tag", "hot doc") == ["note.eml", "advice on merger.txt", "agenda.txt"]
    assert names("--tag", "Hot doc", "--no-families") == ["agenda.txt"]
    assert names("--saved", "prices") == ["ledger.csv"] * 2
    assert names("--saved", "prices", "--latest") == ["ledger.csv"]


def test_duplicates_go_once_and_name_all_their_custodians(suit):
    suit.add({"copy.eml": suit.mail}, "Bo")
    made = suit.produce("--dedupe", "global", *suit.profile(NATIVES_ONLY), query="papers")
    assert [row["ALLCUSTODIANS"] for row in made.rows] == ["Ana; Bo"] * 3


def test_a_mailbox_is_never_produced_whole_and_children_follow_their_parents(suit):
    inner = mail("inner wanted", [("deep.txt", b"deep")])
    wanted = mail("wanted", [("inner.eml", inner), ("pack.zip", zip_of({"z.txt": b"zipped"})),
                             ("last.txt", b"last")])
    suit.add({"box.mbox": b"".join(b"From a Mon Jan  1 00:00:00 2019\n" + bytes(each) + b"\n"
                                   for each in (wanted, mail("unrelated private")))})
    made = suit.produce(*suit.profile(NATIVES_ONLY), query='wanted OR name:="box.mbox"')
    assert [row["FILENAME"] for row in made.rows[1:]] == [
        "inner.eml", "deep.txt", "pack.zip", "z.txt", "last.txt"]
    assert made.files_with("unrelated") == [] and "mailboxes" in made.said["warnings"][0]
    assert "only mailboxes" in suit.refusal(query='name:="box.mbox"')


def test_what_cannot_be_rendered_gets_a_slip_sheet_its_native_and_a_line(suit):
    broken = b"%PDF-1.4\n" + b"rubbish " * 50
    suit.add({"broken.pdf": broken, "empty.txt": b""})
    made = suit.produce(query="name:broken OR name:empty")
    row = made.row("broken.pdf")
    assert made.native(row) == broken and "could not be shown" in " ".join(made.seen(row).split())
    assert [line["BEGBATES"] for line in made.report] == [row["BEGBATES"]]
    assert made.text(made.row("empty.txt")) == ""


def test_names_and_values_stay_text(suit):
    subject = "=cmd|' /c calc'!A1 þ ® \x14 \"x\""
    attachments = [(name, name.encode()) for name in ("../../up.txt", "a.b/../c", "-2+3.t\\xt")]
    suit.add({"odd.eml": bytes(mail("awkward", attachments, Subject=subject)),
              "line\nbreak\udcff.txt": "awkward"})
    made = suit.produce(*suit.profile(NATIVES_ONLY + "load files = both"), query="awkward")
    assert made.row("odd.eml")["SUBJECT"].split() == "'=cmd|' /c calc'!A1 þ (R) \"x\"".split()
    assert made.row("line®break\\xff.txt") and made.row("'-2+3.t\\xt")
    sheet = table(made.folder / "VOL001.csv")
    assert [row["BEGBATES"] for row in sheet] == list(made.by_number)
    assert not any(value.startswith(tuple("=+-@")) for row in sheet for value in row.values())
    assert not list(suit.share.parent.glob("*.txt"))


def test_a_profile_sets_fields_dates_zone_numbers_and_folders(suit):
    out = suit.folder()
    suit.archive.run(*suit.words(out, *suit.profile(
        "\ufeffDate-Format = DD.MM.YYYY\r\nzone = America/New_York\r\n\r\nseparator = _\r\n"
        "first number = 1,000\r\npadding = 5\r\nfolder size = 2\r\nvolume = ACME\r\n"
        "legend = \"Eyes only\"\r\nnatives = all\r\n"
        "fields = Prod Beg: begbates; Sent: sent; TIMEZONE\r\n"
        "  CONFIDENTIALITY, Kids: childbates\r\n  Kind: type, NATIVEPATH\r\n")))
    assert dat(out / "ACME001.dat")[2] == {
        "Prod Beg": "ABC_01004", "Sent": "16.03.2019 00:30:00",
        "TIMEZONE": "America/New_York", "CONFIDENTIALITY": "Eyes only", "Kind": "message/rfc822",
        "Kids": "ABC_01005; ABC_01006", "NATIVEPATH": "ACME001\\NATIVES\\002\\ABC_01004.eml"}
    assert [len(files_under(folder)) for folder in sorted(out.glob("*/IMAGES/*"))] == [2, 2, 2, 1]


def test_the_profile_for_the_sec(suit):
    out = suit.folder()
    suit.archive.run(*suit.words(out, "--profile", "SEC", query="papers"))
    note, advice, _ = dat(out / "VOL001.dat")
    assert (note["FIRSTBATES"], note["DATE_SENT"], note["TIME_SENT"], note["TIME_ZONE"]) == (
        "ABC-0000001", "03/16/2019", "04:30:00", "UTC")
    assert (advice["ATTACHRANGE"], advice["PARENT_BATES"]) == (
        "ABC-0000001 - ABC-0000003", "ABC-0000001") and note["LINK"].endswith(".eml")


def test_a_searchable_pdf_for_each_document(suit):
    made = suit.produce(*suit.profile("images = pdf"))
    text = subprocess.run(["pdftotext", made.pages["ABC-0000001"][0], "-"], capture_output=True)
    assert b"Quixote" in text.stdout and b"ABC-0000003" in text.stdout


@pytest.mark.parametrize("text, cause", [
    ("imgaes = pdf", "line 1: imgaes: there is no such key; is it 'images'?"),
    ("\nimages = png", "line 2: images: 'png' is none of"), (" \n", "is empty"),
    ("padding = 1\nfirst number = 8", "digits"),
    ("fields = BEGBATES, SUBJCT", "SUBJCT"), ("fields = A: date subject", "no time"),
    ("fields = FROM, from", "twice"), ("volume = ../x", "volume"), ("date format = d/m/y", "like"),
    ("zone = Mars", "Mars")])
def test_a_wrong_profile_spends_nothing(suit, text, cause):
    assert cause in suit.refusal(*suit.profile(text)) and listed(suit.archive) == []


def test_what_else_is_refused(suit):
    archive, used = suit.archive, write(suit.folder() / "old.txt", "mine").parent
    assert "not empty" in archive.refusal(*suit.words(used))
    assert "in the archive" in archive.refusal(*suit.words(archive.path / "out"))
    assert "no document" in suit.refusal(query="unicorn")
    assert "cannot be a prefix" in suit.refusal("--prefix", "../A")
    assert "--prefix" in archive.refusal("produce", "x", "--query", "deal", "--out", suit.folder())
    assert listed(archive) == [] and len(files_under(used)) == 1
    suit.produce(name="first", query="Quixote")
    assert "is finished" in suit.refusal(name="FIRST")


def test_a_draft_spends_no_numbers_and_tells_what_to_look_at(suit):
    suit.add({"copy.csv": LEDGER, "broken.pdf": b"%PDF-1.4 rubbish"}, "Bo")
    suit.tag("agenda.txt", "Hot"), suit.tag("copy.csv", "Hot")
    before, out = [path.read_bytes() for path in suit.archive.evidence()], suit.folder()
    said = suit.archive.summary(*suit.words(out, "--draft"))
    assert (said["documents"], said["pages"], said["first"]) == (7, 9, "DRAFT-0000001")
    assert [row["id"] for row in said["troubles"]] == [suit.id("broken.pdf")]
    assert [(row["kind"], row["item"], row["other"]) for row in said["disagreements"]] == [
        ("duplicate", suit.id("ledger.csv"), suit.id("copy.csv")),
        ("family", suit.id("agenda.txt"), suit.id("note.eml"))]
    assert len(Production(out).rows) == 7
    call("verify-production", out, "--public-key", suit.key, status=2)
    counted = suit.archive.summary("produce", "x", "--draft", "--query", "size>=0")
    assert counted["pages"] == 9
    assert [path.read_bytes() for path in suit.archive.evidence()] == before


def test_offline_volumes_are_named_before_any_number_is_spent(site, tmp_path):
    site.take_offline()
    words = ("produce", "x", "--query", "doomedword", "--prefix", "A", "--out", tmp_path / "out",
             "--profile", "sec")
    assert "content-000001 (on D-1" in site.archive.refusal(*words)
    assert site.archive.rows("productions", "list") == []
    assert "D-1" in site.archive.summary(*words, "--draft")["offline"]


@pytest.mark.parametrize("path, at_call", [
    ("UNFINISHED.new", "write"), ("VOL001/IMAGES/001/ABC-0000002.tif", "write"),
    ("VOL001/TEXT/001/ABC-0000007.txt", "write"), ("VOL001.dat", "write"), ("SIGNATURE", "write"),
    ("UNFINISHED", "unlink")])
def test_a_killed_production_goes_on_with_the_same_numbers(suit, path, at_call):
    out = suit.folder()
    killed_at(out / path, at_call, "-C", suit.archive.path, *suit.words(out))
    call("verify-production", out, "--public-key", suit.key, status=(1, 2))
    for image in out.glob("*/IMAGES/*/*1.tif"):
        flip(image)
    suit.add({"late.txt": "came since"})
    assert spans(suit.produce(query="since")) == [("late.txt", 8, 8)]
    assert suit.archive.summary(*suit.words(out))["resumed"]
    assert spans(suit.load(out))[-1] == ("agenda.txt", 7, 7)
    assert listed(suit.archive)[0] == ("ABC-0000001", "ABC-0000007", "finished")


def test_an_abandoned_production_s_numbers_stay_spent(suit):
    out = suit.folder()
    killed_at(out / "VOL001.dat", "write", "-C", suit.archive.path, *suit.words(out))
    suit.archive.run("productions", "abandon", out.name, "--matter", "Acme", "--reason", "slip")
    assert "not empty" in suit.archive.refusal(*suit.words(out))
    assert spans(suit.produce(name=out.name))[0] == ("contract.pdf", 8, 10)


def test_what_only_an_unfinished_production_has_is_not_left_out_unsaid(suit):
    out, words = suit.folder(), suit.profile(NATIVES_ONLY)
    killed_at(out / "VOL001.dat", "write", "-C", suit.archive.path,
              *suit.words(out, *words, query="Quixote"))
    (warning,) = suit.produce(*words).said["warnings"]
    assert f"'{out.name}'" in warning and "unfinished" in warning


def test_productions_at_once_share_no_number(suit):
    folders = [suit.folder() for _ in range(3)]
    running = [suit.archive.start(*suit.words(out, "--again")) for out in folders]
    assert [(process.communicate(), process.returncode)[1] for process in running] == [0] * 3
    assert sorted(spans(suit.load(out))[0][1] for out in folders) == [1, 8, 15]


def test_after_a_restore_numbering_waits_for_a_person(site, tmp_path):
    words = ("--query", "lunch", "--prefix", "A", "--again", "--out")
    site.archive.run("produce", "one", *words, tmp_path / "one")
    site.replicate()
    restored = site.restore()
    assert "confirm" in restored.refusal("produce", "two", *words, tmp_path / "two")
    assert restored.summary("confirm-restore", "--reason", "checked")["bates"] == ["A-0000001"]
    assert restored.summary("produce", "two", *words, tmp_path / "two")["first"] == "A-0000002"
    for check in CHECKS.values():
        assert check(tmp_path / "two", site.public) == 0


def test_a_disposal_leaves_the_numbers_spent_and_no_redacted_word(site, tmp_path):
    archive, words = site.archive, ("--prefix", "A", "--out")
    archive.run("produce", "one", "--query", "memo AND size>1000", *words, tmp_path / "one")
    archive.run("redact", "add", archive.only("doomedword")["id"], "--pattern", "doomedword",
                "--reason", "secret")
    site.dispose()
    assert archive.rows("redact", "list") == [] and verified(archive)
    assert not any(b"doomedword" in path.read_bytes() for path in files_under(archive.path))
    assert len(archive.rows("productions", "show", "one")) == 2
    assert archive.summary("produce", "two", "--query", "lunch", *words,
                           tmp_path / "two")["first"] == "A-0000003"


def test_a_review_export_has_stable_numbers_and_its_tags_come_back(suit):
    suit.tag("advice on merger.txt")
    out, archive = suit.folder(), suit.archive
    archive.run("produce", "review", "--review", "--matter", "Acme", "--query", "papers",
                "--out", out)
    rows = dat(out / "VOL001.dat")
    assert [(row["CONTROLNUMBER"], row["PARENTID"], row["TAGS"]) for row in rows[:2]] == [
        (suit.id("note.eml"), "", ""),
        (suit.id("advice on merger.txt"), suit.id("note.eml"), "Privileged: Attorney-client")]
    assert (out / rows[1]["NATIVEPATH"].replace("\\", "/")).read_bytes() == ADVICE
    assert listed(archive) == [] and CHECKS["program"](out, suit.key) == 0
    coded = write(out.parent / "coded.dat", (out / "VOL001.dat").read_text().replace(
        "Privileged: Attorney-client", "Responsive"))
    archive.run("tag", "overlay", coded, "--matter", "Acme")
    assert archive.names("tag:Responsive", "--matter", "Acme") == ["advice on merger.txt"]


CHECKS = {
    "program": lambda out, key: call("verify-production", out, "--public-key", key,
                                     status=None).returncode,
    "script": lambda out, key: subprocess.run(
        [sys.executable, ROOT / "scripts/verify-production.py", out, key],
        capture_output=True, timeout=30).returncode}


def test_the_other_side_notices_any_change(suit, tmp_path):
    suit.archive.run("key", "rotate", "--reason", "yearly")
    good = suit.produce(*suit.profile(NATIVES_ONLY), query="papers").folder
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=good, check=True)
    said = json.loads(call("verify-production", good, "--public-key", suit.key, "--bates",
                           "ABC-0000003", "--json").stdout)["document"]
    agenda = Item(suit.archive, suit.id("agenda.txt"))
    assert (said["id"], said["item_sha256"], said["sha256"]) == (
        agenda.id, agenda.sha256, Item(suit.archive, suit.id("note.eml")).sha256)
    other = write(tmp_path / "other", Archive.create(tmp_path / "a2").run("public-key").stdout)
    assert all((check(good, suit.key), check(good, other)) == (0, 1) for check in CHECKS.values())
    harms = [(flip, path.relative_to(good)) for path in files_under(good)]
    harms += [(lambda path: path.unlink(), "VOL001/TEXT/001/ABC-0000002.txt"),
              (lambda path: write(path, "more"), "VOL001/TEXT/001/ABC-0000009.txt"),
              (lambda path: path.symlink_to(good / "VOL001"), "VOL002"), (os.mkfifo, "pipe")]
    for harm, path in harms:
        shutil.rmtree(tmp_path / "bad", ignore_errors=True)
        harm(shutil.copytree(good, tmp_path / "bad") / path)
        assert [check(tmp_path / "bad", suit.key) for check in CHECKS.values()] == [1, 1], path


@pytest.mark.parametrize("name", ["SIGNATURE", "SHA256SUMS", "manifest.json", "proofs.jsonl"])
def test_a_pipe_in_a_file_s_place_does_not_hang_the_check(suit, name):
    out = suit.produce(*suit.profile(NATIVES_ONLY), query="price").folder
    (out / name).unlink()
    os.mkfifo(out / name)
    assert all(check(out, suit.key) in (1, 2) for check in CHECKS.values())


def received(made, path):
    """An archive that has taken it in, with the same numbers, natives, families and subjects."""
    theirs = Archive.create(path)
    report = theirs.ingest("--load-file", made.folder / "VOL001.dat", "--source", "acme",
                           "--no-ocr")
    assert (report["stored"], report["failed"]) == (len(made.rows) + 2, 0)
    for row in made.rows:
        hit = theirs.only(f"bates:{row['ENDBATES']}")
        assert hit["custodian"] == (row["CUSTODIAN"] or None)
        assert not row["NATIVEPATH"] or theirs.get(hit["id"]) == made.native(row)
        assert theirs.count(f"family:{hit['id']} AND bates:ABC*") == sum(
            other["BEGATTACH"] == row["BEGATTACH"] for other in made.rows)
        stated = Item(theirs, hit["id"]).source_properties.get("SUBJECT", [""])
        assert stated == [row["SUBJECT"].replace("®", "\n").removeprefix("'").strip()]
    return theirs


def test_it_comes_back_in_unchanged(suit, tmp_path):
    suit.add({"sheet.pdf": pdf("more of the deal"),
              "odd.eml": bytes(mail("awkward", Subject="=Þór þ and \"x\"; y"))})
    suit.tag("sheet.pdf")
    theirs = received(suit.produce(), tmp_path / "theirs")
    assert theirs.count("bates:ABC-0000002 AND Quixote") == 1
    assert theirs.count('bates:ABC* AND date:2019-03-16 AND subject:"the deal"') == 1


@pytest.mark.full
@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared/corpus")
def test_a_production_of_real_files(suit, tmp_path):
    suit.archive.ingest(CORPUS, "--custodian", "Public", "--no-ocr")
    made = suit.produce()
    assert len(made.rows) > 300 and CHECKS["script"](made.folder, suit.key) == 0
    received(made, tmp_path / "theirs")
