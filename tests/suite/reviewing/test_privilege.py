"""What is withheld, redacted or clawed back is nowhere in a production."""
import hashlib
import json
import os
import signal
import subprocess
import time

import pytest

from builders import mapi, ooxml
from builders.archives import zip_of
from builders.internet_mail import enveloped
from harness import ENVIRONMENT, PROGRAM, call
from production_checker import dat, number
from production_tools import ADVICE, NATIVES_ONLY
from samples import mail, pdf
from strikes import TRACED, killed_at

ALL_NATIVES = "natives = all\n"


def standings(production):
    return [(number(row["BEGBATES"]), row["TREATMENT"], row["BASIS"]) for row in production.log]


def findings(suit, out, *words, **options):
    said = suit.archive.summary(*suit.words(out, *words, **options), status=1)
    assert not said["finished"] and not (out / "SIGNATURE").exists()
    return [(row["where"], row["of"]) for row in said["findings"]]


def test_a_privileged_attachment_is_a_slip_sheet_and_its_parent_has_no_native(suit):
    suit.tag("advice on merger.txt", "Privileged: Attorney-client",
             "--note", "=Advice on a contract")
    made = suit.produce(*suit.profile(ALL_NATIVES), query="papers")
    note, advice, agenda = made.rows
    assert [bool(row["NATIVEPATH"]) for row in made.rows] == [False, False, True]
    assert {key for key, value in advice.items() if value} == {
        "BEGBATES", "ENDBATES", "BEGATTACH", "ENDATTACH", "PARENTBATES", "CUSTODIAN",
        "ALLCUSTODIANS", "TIMEZONE", "PGCOUNT", "WITHHELD", "REDACTED", "TEXTPATH"}
    assert "withheld" in made.seen(advice) and "zebrafish" not in made.seen(advice)
    assert "agenda.txt" in made.seen(note) and "merger" not in made.seen(note)
    assert made.files_with("zebrafish") == made.files_with("merger") == []
    assert standings(made) == [(2, "Withheld", "Attorney-client")]
    assert made.log[0]["DESCRIPTION"] == "'=Advice on a contract"
    for name in ("advice on merger.txt", "note.eml"):
        hidden = suit.archive.summary("show", suit.id(name))
        assert made.files_with(hidden["sha256"]) == made.files_with(hidden["md5"]) == []


def test_a_privileged_mail_is_logged_and_its_attachments_go_by_their_own_tags(suit):
    suit.archive.run("tag", "add", "privileged", suit.id("note.eml"), "--no-matter")
    made = suit.produce(*suit.profile(NATIVES_ONLY), query="papers")
    assert {key: made.log[0][key] for key in ("DATE", "FROM", "CC", "ENDATTACH", "TYPE")} == {
        "DATE": "03/16/2019", "FROM": "sender@example.com", "CC": "Ana Lee <ana@corp.example>",
        "ENDATTACH": "ABC-0000003", "TYPE": "message/rfc822"}
    assert made.native(made.rows[1]) == ADVICE and len(made.log) == 1
    assert made.files_with("note.eml") == made.files_with("see the papers") == []


def test_copies_parts_and_whatever_encloses_them_are_shielded_too(suit):
    sheet = ooxml.zipped(ooxml.word(ooxml.paragraph("open words"))
                         | {"word/embeddings/inner.txt": ADVICE})
    pack, vault = zip_of({"x.txt": ADVICE, "y.txt": b"y"}), zip_of({"z.txt": b"hiddenword"})
    suit.add({"loose.txt": ADVICE, "holder.docx": sheet,
              "fwd.eml": bytes(mail("fwd", [("pack.zip", pack)])),
              "secret.eml": bytes(mail("s", [("vault.zip", vault)]))}, "Bo")
    suit.tag("loose.txt"), suit.tag("vault.zip")
    made = suit.produce(*suit.profile(NATIVES_ONLY))
    assert sorted(row["FILENAME"] for row in made.rows if row["NATIVEPATH"]) == [
        "agenda.txt", "contract.pdf", "ledger.csv", "y.txt"]
    assert made.files_with("zebrafish") == made.files_with("hiddenword") == []
    assert "open words" in made.text(made.row("holder.docx"))


def test_another_matter_s_tags_and_redactions_do_not_count(suit):
    suit.archive.run("matter", "create", "Bolt")
    suit.archive.run("tag", "add", "Privileged", suit.id("ledger.csv"), "--matter", "Bolt")
    assert "nothing matches" not in suit.archive.printed(
        "redact", "add", "--words", "Quixote", "--reason", "x", "--matter", "Bolt")
    suit.tag("agenda.txt", "Not privileged")
    assert suit.produce(*suit.profile(NATIVES_ONLY)).log == []


def test_what_is_no_longer_privileged_goes_with_the_next_production(suit):
    suit.tag("ledger.csv")
    suit.produce(*suit.profile(NATIVES_ONLY))
    assert "produced already" in suit.refusal()
    suit.archive.run("tag", "remove", "Privileged: Attorney-client", suit.id("ledger.csv"),
                     "--matter", "Acme")
    assert [row["FILENAME"] for row in suit.produce().rows] == ["ledger.csv"]


@pytest.mark.parametrize("images", ["tiff", "pdf", "none"])
def test_redacted_words_are_gone_from_image_text_and_fields(suit, images):
    suit.add({"quixote memo.pdf": pdf("Jane Quixote has the account 4455667788 at the bank")})
    own = suit.id("quixote memo.pdf")
    assert suit.redact(own, "--words", "quixot* W/3 jane")["places"] >= 2
    suit.redact(own, "--pattern", r"\d{10}")
    made = suit.produce(*suit.profile(f"{ALL_NATIVES}images = {images}"), query="bank")
    (row,) = made.rows
    assert row["FILENAME"] == "[redacted] memo.pdf"
    assert standings(made) == [(1, "Redacted", "Personal")]
    page = made.pages["ABC-0000001"][0]
    shown = made.seen(row) if images != "pdf" else subprocess.run(
        ["pdftotext", page, "-"], capture_output=True, text=True).stdout
    for text in (shown, made.text(row)):
        assert "bank" in text and not any(word in text for word in ("Jane", "Quix", "4455"))
    assert made.files_with("quixote") == made.files_with("4455667788") == []


def test_a_box_takes_its_words_out_of_the_text_and_the_fields(suit):
    suit.add({"Rocinante.pdf": pdf("Rocinante is lame", "the rest is open")})
    suit.redact(suit.id("Rocinante.pdf"), "--page", "1", "--box", "0, 0, 100%, 20")
    made = suit.produce(query="lame")
    (row,) = made.rows
    assert "open" in made.text(row) and "lame" not in made.seen(row) + made.text(row)
    assert row["FILENAME"] == "[redacted]" and made.files_with("rocinante") == []


def test_a_spreadsheet_or_a_mail_is_redacted_in_its_text(suit):
    suit.add({"staff.csv": "name,number\nOtto,078-05-1120\n",
              "hr.eml": bytes(mail("Otto has 078-05-1120", Subject="About 078-05-1120"))})
    assert suit.redact("--words", "pattern:ssn")["items"] == 2
    made = suit.produce(query="Otto")
    assert all("Otto" in made.text(row) for row in made.rows) and len(made.log) == 2
    assert made.row("hr.eml")["SUBJECT"] == "About [redacted]" and made.files_with("1120") == []


def test_redactions_are_listed_removed_and_refused(suit):
    archive, contract = suit.archive, suit.id("contract.pdf")

    def refusal(*words):
        return archive.refusal("redact", "add", "--reason", "r", *words)

    assert "ends with page 3" in refusal(contract, "--page", "4", "--box", "1,1,2,2")
    assert "no PDF or picture" in refusal(suit.id("note.eml"), "--page", "1", "--box", "1,1,2,2")
    assert "percent" in refusal(contract, "--page", "1", "--box", "50,1,2,2")
    assert "cannot be read" in refusal(contract, "--pattern", "(")
    assert "no words" in refusal("--words", "size>0") and "--in" in refusal("--pattern", "x")
    assert suit.redact("--in", "size>0", "--pattern", "unicorn", status=1)["items"] == 0
    suit.redact("--in", "size>0", "--pattern", "Quixote")
    (row,) = archive.rows("redact", "list", "--matter", "Acme")
    assert row["id"] == contract and "Quixote" not in archive.printed("log", "--matter", "Acme")
    archive.run("redact", "remove", row["redaction"], "--matter", "Acme")
    assert suit.produce(*suit.profile(NATIVES_ONLY)).log == []


def test_a_reply_that_quotes_the_withheld_stops_the_production_until_it_is_withheld(suit):
    quoted = "".join(f"> {line}\n" for line in ADVICE.decode().replace(" not", "\nnot").split("\n"))
    suit.add({"reply.eml": bytes(mail(f"Agreed.\n\n{quoted}"))})
    suit.tag("advice on merger.txt")
    out, words = suit.folder(), suit.profile(ALL_NATIVES)
    assert findings(suit, out, *words) == [
        (f"ABC-0000008 ({suit.id('reply.eml')})", suit.id("advice on merger.txt"))]
    suit.tag("reply.eml")
    suit.archive.run(*suit.words(out))
    made = suit.load(out)
    assert made.files_with("zebrafish") == [] and len(made.log) == 2


def test_an_open_mail_that_a_privileged_reply_quotes_is_no_finding(suit):
    body = " ".join(f"word{count}" for count in range(200))
    suit.add({"open.eml": bytes(mail(body)),
              "reply.eml": bytes(mail(f"Counsel, is this lawful? Please advise us soon.\n{body}"))})
    suit.tag("reply.eml")
    assert suit.produce(*suit.profile(NATIVES_ONLY)).said["findings"] == []


def test_redacted_words_in_another_document_or_the_query_are_found(suit):
    suit.add({"other.txt": "call jane  QUIXOTE today"})
    suit.redact(suit.id("contract.pdf"), "--words", '"Jane Quixote"')
    out, options = suit.folder(), {"query": '"jane quixote"'}
    found = [where for where, _ in findings(suit, out, *suit.profile(NATIVES_ONLY), **options)]
    assert found[0] == f"ABC-0000004 ({suit.id('other.txt')})" and "receipt" in found[1]
    suit.archive.run(*suit.words(out, "--accept-repeats"))
    assert "findings of its own check pass" in suit.archive.printed("log")


def test_a_tag_that_comes_before_the_end_is_heeded_under_the_same_numbers(suit):
    out = suit.folder()
    killed_at(out / "VOL001.dat", "write", "-C", suit.archive.path,
              *suit.words(out, *suit.profile(ALL_NATIVES)))
    suit.tag("contract.pdf")
    suit.archive.run(*suit.words(out))
    made = suit.load(out)
    assert made.rows[0]["PGCOUNT"] == "3" and made.files_with("Quixote") == made.report == []
    assert "withheld" in made.seen(made.rows[0], 2)


def test_a_clawback_finds_every_copy_and_blocks_it(suit):
    archive, words = suit.archive, suit.profile(ALL_NATIVES)
    suit.tag("ledger.csv", "Privileged: Work product")
    first = suit.produce(*words)
    suit.add({"copy.txt": ADVICE, "open.txt": "open"}, "Bo")
    suit.produce(*words)
    dry = archive.summary("clawback", "abc-6", "--dry-run")
    assert [each["numbers"] for each in dry["overlays"]] == [
        ["ABC-0000005", "ABC-0000006"], ["ABC-0000008"]]
    out = suit.folder()
    archive.run("clawback", "ABC-0000006", "--reason", "Attorney-client", "--out", out)
    overlay, other = (suit.load(out / name, whole=False) for name in ("ABC-0000001", "ABC-0000008"))
    note, advice = overlay.rows
    assert overlay.volume == "VOL001" and overlay.pages["ABC-0000006"][0].relative_to(
        overlay.folder) == first.pages["ABC-0000006"][0].relative_to(first.folder)
    assert (note["NATIVEPATH"], note["ENDATTACH"], advice["WITHHELD"]) == ("", "ABC-0000007", "Y")
    assert standings(overlay) == [(4, "Withheld", "Work product"),
                                  (6, "Withheld", "Attorney-client")]
    assert overlay.files_with("zebrafish") == other.files_with("zebrafish") == []
    assert [row["standing"] for row in archive.rows("productions", "show", first.said["name"],
                                                    "--matter", "Acme")].count("withheld") == 2
    elsewhere = suit.folder()
    archive.run("produce", "x", "--query", "size>0", "--prefix", "Z", "--out", elsewhere, *words)
    assert suit.load(elsewhere).files_with("zebrafish") == []
    archive.run("clawback", "ABC-0000006", "--lift", "--reason", "the court's order")
    assert suit.produce().files_with("zebrafish")
    assert "neither an id" in archive.refusal("clawback", "ABC-999", "--dry-run")


def test_proofs_say_nothing_of_what_is_withheld(suit):
    suit.tag("ledger.csv")
    made = suit.produce(*suit.profile(NATIVES_ONLY), query="price")
    (proof,) = map(json.loads, (made.folder / "proofs.jsonl").read_text().splitlines())
    assert set(proof) == {"first", "last", "id", "entry", "path"}
    assert b"not disclosed" in call("verify-production", made.folder, "--public-key", suit.key,
                                    "--bates", "ABC-0000001").stdout


def test_a_message_s_body_is_withheld_with_it_when_it_travels_as_an_attachment(suit):
    wrapped = mapi.tnef(mapi.Message({mapi.BODY: "settle below ninety"},
                                     attachments=[mapi.attachment("open.txt", b"open words")]))
    invitation = mail("short")
    invitation.add_alternative("BEGIN:VCALENDAR\nBEGIN:VEVENT\nDESCRIPTION:plead guilty\n"
                               "END:VEVENT\nEND:VCALENDAR\n", subtype="calendar")
    mails = {"rich.eml": mail("", [("winmail.dat", wrapped)]), "meet.eml": invitation,
             "sealed.eml": mail("", [("smime.p7m", enveloped())])}
    suit.add({name: bytes(each) for name, each in mails.items()}, "Bo")
    for name in mails:
        suit.tag(name)
    made = suit.produce(*suit.profile(NATIVES_ONLY), query="custodian:Bo")
    assert made.files_with("ninety") == made.files_with("guilty") == []
    assert [row["FILENAME"] for row in made.rows if row["WITHHELD"] == "N"] == ["open.txt"]


def test_nothing_of_a_received_mail_goes_in_its_delivered_text_or_its_load_file(suit):
    suit.receive(("cover.eml", bytes(mail("settle below ninety")), "settle below ninety"),
                 ("open.txt", b"open words", "open words"))
    suit.tag("cover.eml")
    made = suit.produce(*suit.profile(NATIVES_ONLY), query="source:theirs")
    assert made.files_with("ninety") == made.files_with("Heron") == []
    assert [row["FILENAME"] for row in made.rows] == ["", "open.txt"]
    assert any("load files" in warning for warning in made.said["warnings"])
    assert "produced already" in suit.refusal(query="source:theirs")


def test_the_attachments_of_a_mail_received_without_its_native_go_by_their_own_tags(suit):
    suit.receive(("cover.eml", None, "Otto has 078-05-1120"),
                 ("open.txt", b"open words", "open words"))
    suit.redact("--words", "pattern:ssn")
    made = suit.produce(query="Otto")
    cover, attached = made.rows
    assert made.files_with("1120") == [] and "Otto" in made.text(cover)
    assert (cover["DATESENT"], attached["WITHHELD"]) == ("04/03/2019", "N")


def test_no_field_of_a_profile_gives_a_shielded_name_or_hash(suit):
    cover = bytes(mail("herons", [("vault.zip", zip_of({"bribes.txt": b"hiddenword"}))]))
    suit.receive(("cover.eml", cover, "herons"))
    suit.tag("vault.zip")
    out = suit.folder()
    suit.archive.run(*suit.words(out, *suit.profile(
        NATIVES_ONLY + "fields = FILENAME, FOLDER, ALLPATHS, H: property.md5hash"), query="herons"))
    cells = str(dat(out / "VOL001.dat"))
    assert "bribes" not in cells and hashlib.md5(cover).hexdigest() not in cells


def test_a_parent_does_not_name_what_a_box_may_cover(suit):
    suit.add({"vet.eml": bytes(mail("horses", [("Rocinante.pdf", pdf("Rocinante is lame"))]))})
    suit.redact(suit.id("Rocinante.pdf"), "--page", "1", "--box", "0,0,100,20")
    made = suit.produce(query="horses")
    assert made.files_with("rocinante") == [] and "Rocinante" not in made.seen(made.rows[0])


@pytest.mark.parametrize("text, pattern", [
    ("pay\nPIN 8841\nsoon", r"^PIN \d+$"), ("pay Sancho\r\n  Panza soon", "Sancho Panza"),
    ("pay Dulci-\nnea soon", "Dulcinea"), ("pay O’Grif\ufb01n 12\u201134", "O'Griffin 12-34")])
def test_a_pattern_is_set_wherever_the_pages_would_match_it(suit, text, pattern):
    suit.add({"pay.txt": text})
    assert suit.redact("--in", "size>0", "--pattern", pattern)["items"] == 1


def test_the_check_knows_redacted_words_that_a_line_end_divides(suit):
    suit.add({"pay.txt": "pay Sancho\nPanza soon", "other.txt": "ask Sancho Panza soon"})
    suit.redact(suit.id("pay.txt"), "--pattern", "Sancho Panza")
    assert [of for _, of in findings(suit, suit.folder(), query="soon")] == [suit.id("pay.txt")]


def test_copies_that_are_each_redacted_alike_get_no_warning(suit):
    suit.add({f"{count}.txt": "pay Sancho soon" for count in range(2)})
    suit.redact("--words", "Sancho")
    made = suit.produce(query="soon")
    assert len(made.log) == 2 and made.files_with("Sancho") == made.said["warnings"] == []


def test_a_tag_that_looks_like_privilege_and_withholds_nothing_gets_a_warning(suit):
    suit.tag("ledger.csv", "Privileged - work product"), suit.tag("agenda.txt", "Not privileged")
    suit.tag("contract.pdf")
    (warning,) = suit.archive.summary(*suit.words(suit.folder(), "--draft"))["warnings"]
    assert "'Privileged - work product'" in warning


@pytest.mark.parametrize("tags", ['"AC, Work product, Wrok"', '"AC", "Work product", "Wrok"',
                                  "'AC, Work product, Wrok'", "'AC', 'Work product', 'Wrok'"])
def test_a_profile_s_own_privilege_tags_may_be_quoted_and_a_misspelt_one_is_named(suit, tags):
    suit.tag("ledger.csv", "ac"), suit.tag("agenda.txt", "Work product")
    words = suit.profile(f"{NATIVES_ONLY}privilege tags = {tags}")
    said = suit.archive.summary(*suit.words(suit.folder(), "--draft", *words))
    (warning,) = said["warnings"]
    assert said["withheld"] == 2 and "'wrok'" in warning


def test_a_clawback_reaches_a_closed_matter_and_leaves_an_abandoned_production_so(suit):
    archive, name = suit.archive, suit.produce(*suit.profile(NATIVES_ONLY)).said["name"]
    archive.run("productions", "abandon", name, "--matter", "Acme", "--reason", "not sent")
    archive.run("matter", "close", "Acme", "--reason", "settled")
    out = suit.folder()
    archive.run("clawback", "ABC-2", "--reason", "Work product", "--out", out)
    assert standings(suit.load(out / "ABC-0000001", whole=False)) == [
        (2, "Withheld", "Work product")]
    assert archive.rows("productions", "list", "--matter", "Acme")[0]["state"] == "abandoned"


def test_a_tag_set_during_the_run_on_a_document_that_does_not_go_is_checked_for(suit):
    suit.add({"reply.txt": b"Agreed. " + ADVICE})
    out = suit.folder()
    words = suit.words(out, *suit.profile(NATIVES_ONLY), query="Agreed")
    running = subprocess.Popen(
        ["strace", "-f", "-qq", "-o", os.devnull, "-P", out / "SIGNATURE", "-e",
         "inject=write:signal=STOP:when=1", PROGRAM, "-C", suit.archive.path, *words],
        env=ENVIRONMENT | TRACED, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        start_new_session=True)
    try:
        while not (out / "SIGNATURE").exists() and running.poll() is None:
            time.sleep(0.02)
        suit.tag("advice on merger.txt")
    finally:
        while running.poll() is None:
            os.killpg(running.pid, signal.SIGCONT)
            time.sleep(0.02)
    assert b"shows elsewhere" in running.communicate()[1] and not (out / "SIGNATURE").exists()
