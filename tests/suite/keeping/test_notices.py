"""Custodians' notices: their words, their files, and who has answered."""
import csv
import email
import email.policy
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from harness import Archive, days_later, write
from test_holds import add, place


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    archive = Archive.create(tmp_path_factory.mktemp("notices") / "archive")
    add(archive, "ana", {"a.txt": "needle"}, "--custodian", "Ana Léa")
    add(archive, "ben", {"b.txt": "hay"}, "--custodian", "ben")
    archive.run("matter", "create", "Acme")
    place(archive, "--custodian", "Ana Léa", "--custodian", "ben", "--from", "2019",
          "--matter", "Acme")
    return archive


@pytest.fixture
def firm(original, tmp_path):
    return original.copy(tmp_path / "archive")


def states(archive, *options, **how):
    return {row["custodian"]: (row["state"], row["days_waiting"])
            for row in archive.rows("notice", "list", *options, **how)}


def test_lists_who_has_not_answered_and_for_how_long(firm):
    firm.run("notice", "issue", "suit", "--custodian", "BEN", **days_later(2))
    assert states(firm, "--outstanding", **days_later(10)) == {
        "Ana Léa": ("not-notified", 10), "ben": ("outstanding", 8)}

    (second,) = firm.rows("notice", "issue", "suit", **days_later(10))
    firm.run("notice", "ack", "suit", "--custodian", "ana léa", "--note", "=by mail",
             **days_later(11))
    (reminder,) = firm.rows("notice", "remind", "suit", **days_later(12))
    firm.run("rebuild")

    assert (second["custodian"], reminder["custodian"]) == ("Ana Léa", "ben")
    assert states(firm, "--outstanding", **days_later(20)) == {"ben": ("outstanding", 18)}
    listed = firm.run("notice", "list", "--csv").stdout.decode("utf-8-sig")
    table = list(csv.DictReader(listed.splitlines()))
    assert [(row["state"], row["reminders"], row["note"]) for row in table] == [
        ("acknowledged", "0", "'=by mail"), ("outstanding", "1", "")]


def test_an_answer_covers_only_the_notices_before_its_date(firm):
    def ack(days):
        day = datetime.now(timezone.utc) + timedelta(days)
        return "notice", "ack", "suit", "--custodian", "ben", "--date", f"{day:%Y-%m-%d}"
    firm.run("notice", "issue", "suit")
    firm.run("notice", "remind", "suit", **days_later(10))
    assert "before the notice" in firm.refusal(*ack(-3))
    assert "not come yet" in firm.refusal(*ack(3))

    firm.run(*ack(3), **days_later(11))
    assert states(firm, **days_later(15))["ben"] == ("outstanding", 5)

    firm.run(*ack(12), **days_later(15))
    assert "answered every" in firm.refusal(*ack(12), **days_later(15))


def test_the_message_has_the_text_that_the_ledger_keeps(firm, tmp_path):
    notices = firm.rows("notice", "issue", "suit", "--out", tmp_path / "out", "--sender",
                        "Legal, Inc. <legal@example.com>",
                        "--custodian", '"Ana Léa" <ana@example.com>',
                        "--custodian", "ben <ben@example.com>")

    logged = firm.rows("log", "--last", "2", "--matter", "Acme")
    for notice, told in zip(notices, logged, strict=True):
        raw = Path(notice["file"]).read_bytes()
        message = email.message_from_bytes(raw, policy=email.policy.strict)
        (to,), (sender,) = message["To"].addresses, message["From"].addresses
        assert (to.display_name, to.addr_spec) == (notice["custodian"], notice["address"])
        assert (sender.display_name, message["Subject"]) == ("Legal, Inc.", "Legal hold: Acme")
        assert message.get_content().replace("\r\n", "\n") == notice["text"] == told["text"]
        assert "from 2019-01-01 on" in notice["text"] and "suit filed" not in notice["text"]
        assert firm.run("notice", "show", notice["notice"], "--format", "eml").stdout == raw
    assert [row["address"] for row in firm.rows("notice", "remind", "suit")] == [
        "ana@example.com", "ben@example.com"]


def test_takes_a_wording_as_notepad_saves_it(firm, tmp_path):
    text = "\ufeffSubject: À garder : {matter}\r\n\r\nChère {Custodian},\r\n{ keep } all.\r\n"
    wording = write(tmp_path / "wording.txt", text.encode("utf-16-le"))

    notice = firm.rows("notice", "issue", "suit", "--text-file", wording, "--out", tmp_path)[0]

    assert notice["text"] == "Chère Ana Léa,\n{ keep } all.\n"
    draft = Path(notice["file"]).read_bytes()
    message = email.message_from_bytes(draft, policy=email.policy.strict)
    assert message["Subject"] == "À garder : Acme"


@pytest.mark.parametrize("text, cause", [
    ("Hello\nDear {name}", "line 2"), (b"Ch\xe8re", "UTF-8"), (" \n", "no text"),
    ("Subject: only\n", "no text"), ("{\\rtf1 hello}", "RTF")])
def test_a_bad_wording_is_refused(original, tmp_path, text, cause):
    wording = write(tmp_path / "w", text)
    assert cause in original.refusal("notice", "issue", "suit", "--text-file", wording)


@pytest.mark.parametrize("arguments, cause", [
    ("issue siut", "'suit'"), ("release suit", "in force"), ("remind suit", "no custodian"),
    ("ack suit", "--custodian"), ("ack suit --custodian ben", "no notice"),
    ("show N1", "no notice"),
    ("issue suit --custodian ben<ben>", "address"), ("issue suit --sender me", "address"),
    ("issue suit --out /dev/null/x", "cannot write"), ("issue suit --format eml", "--out")])
def test_a_mistake_is_refused_and_records_nothing(original, arguments, cause):
    head = (original.path / "ledger/head").read_bytes()

    assert cause in original.refusal("notice", *arguments.split())
    assert (original.path / "ledger/head").read_bytes() == head


def test_a_hold_that_names_nobody_has_the_custodians_of_its_records(firm):
    place(firm, "--query", "needle", name="words")

    assert "Dear Ana Léa" in firm.printed("notice", "issue", "words", "--dry-run")
    assert states(firm, "words") == {"Ana Léa": ("not-notified", 0)}
    assert "not a custodian" in firm.warned("notice", "issue", "words", "--custodian", "IT desk")


def test_a_release_names_only_the_other_holds_that_the_person_knows_of(firm):
    for name in ("known", "silent"):
        place(firm, "--custodian", "ben", name=name)
    for name in ("suit", "known"):
        firm.run("notice", "issue", name, "--custodian", "ben")
    firm.run("custodian", "merge", "ben", "Ben Ruiz", "--reason", "r")
    assert "1 custodian" in firm.warned("hold", "release", "suit", "--reason", "settled")
    assert states(firm, "suit") == {"Ben Ruiz": ("release-due", 0)}
    assert "was released" in firm.refusal("notice", "issue", "suit")

    (notice,) = firm.rows("notice", "release", "suit")

    assert "    known\n" in notice["text"] and "silent" not in notice["text"]
    assert states(firm, "suit") == {"Ben Ruiz": ("released", None)}
