"""Outlook's items, which read the same from MSG, TNEF and PST; then what is each form's own."""
import email
import email.policy
import struct
from datetime import datetime, timezone

import pytest

from builders import mapi, pst
from builders.compound import compound
from builders.internet_mail import clear_signed, enveloped, signed
from builders.mapi import (BODY, CLASS, HTML, RTF, SUBJECT, Ansi, Message, attachment,
                           compressed_rtf, recipient)
from harness import ROOT, Archive, Item, write

NOON = datetime(2019, 3, 15, 12, tzinfo=timezone.utc)
LATER = datetime(2019, 3, 16, 9, 30, tzinfo=timezone.utc)
X500 = "/O=FIRM/OU=FIRST GROUP (A1)/CN=RECIPIENTS/CN="
LONG_SUBJECT = "Автоматический ответ подсистемы обмена данными, и ещё несколько слов"
LONG_NAME = "Übersicht der Preise " * 5 + "2019.bin"
LONG_ID = "<" + "AM0PR07MB" * 9 + "@x.example>"
LARGE = bytes(range(256)) * 300

ITEMS = {
    "whole": Message(
        {SUBJECT: LONG_SUBJECT, mapi.SENT: NOON, mapi.RECEIVED: LATER, 0x1035: "<id@firm.example>",
         0x42: "Chief, The", 0x65: X500 + "CHIEF", 0x5D02: "chief@firm.example",
         0xC1A: "Aide", 0xC1F: "aide@firm.example", BODY: "plain words",
         HTML: b"<p>marked words<img src='cid:logo'>", (mapi.CUSTOM, "Keywords"): ["Red", "Audit"]},
        [recipient(mapi.TO, "Jörg", X500 + "JOERG", "joerg@to.example"),
         recipient(mapi.CC, "Unlisted", X500 + "NOBODY"),
         recipient(mapi.BCC, "Quiet\r\nX-Forged: 1", "quiet@bcc.example")],
        [attachment(LONG_NAME, LARGE), attachment("logo.txt", b"logo", {0x3712: "logo"}),
         attachment("inner", Message({SUBJECT: "Inner", BODY: "inner words"},
                                     attachments=[attachment("deep.txt", b"deep words")])),
         attachment("object", mapi.Storage({"Contents": b"object words"})),
         {mapi.METHOD: 7, mapi.FILE_NAME: "plan.xlsx", 0x370D: "https://drive.example/plan"}]),
    "reply": Message({0x1042: "<b@x.example>", 0x1039: f"<a@x.example> {LONG_ID} <b@x.example>",
                      0x71: bytes(range(250))}),
    "html": Message({HTML: "<p>café crème".encode("cp1252"), mapi.INTERNET_CODE_PAGE: 1252}),
    "koi8": Message({HTML: "<p>долг".encode("koi8-r"), mapi.INTERNET_CODE_PAGE: 20866,
                     SUBJECT: Ansi("счёт".encode("cp1251"))}),
    "locale": Message({BODY: Ansi("Łódź".encode("cp1250")), mapi.LOCALE: 0x415}),
    "japanese": Message({BODY: Ansi("契約".encode("cp932")), mapi.CODE_PAGE: 932}),
    "rtf": Message({RTF: compressed_rtf(rb"{\rtf1\ansi\ansicpg1252 na\'efve " + b"on " * 2000
                                        + b"end}")}),
    "wrapped": Message({RTF: compressed_rtf(
        rb"{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}d\'e9j\'e0 {\*\htmltag84 <b>}vu}")}),
    "bad rtf": Message({BODY: "intact", RTF: compressed_rtf(rb"{\rtf1\ansi early late}")[:-5]}),
    "arrived": Message(
        {0x42: "Chief", 0x65: X500 + "CHIEF", SUBJECT: "Edited", mapi.HEADERS:
         "Microsoft Mail Internet Headers Version 2.0\r\nReceived: by a;\r\n 2 Jan 2020 03:04 +0000"
         "\r\nFrom: chief@firm.example\r\nTo: list@lists.example\r\nSubject: First\r\n"
         "Content-Type: multipart/mixed; boundary=gone\r\nX-Case: 77\r\n\r\n--gone\r\n"},
        [recipient(mapi.TO, "Me", "me@firm.example")]),
    "own copy": Message({0xC1A: "Chief", 0xC1F: X500 + "CHIEF", mapi.RECEIVED: LATER},
                        [recipient(mapi.CC, "Chief", X500 + "chief", "chief@firm.example")]),
    "contact": Message({CLASS: "IPM.Contact", 0x3A16: "Acme", 0x3A1C: "555 0100", 0x3A59: "Ghent",
                        (mapi.ADDRESS, 0x8083): "card@acme.example", (mapi.CUSTOM, "Rebate"): 15}),
    "meeting": Message({CLASS: "IPM.Appointment", (mapi.APPOINTMENT, 0x8208): "Harbour room",
                        (mapi.APPOINTMENT, 0x820D): NOON}),
    "task": Message({CLASS: "IPM.Task", (mapi.TASK, 0x8105): LATER, (mapi.TASK, 0x811F): "Clerk"}),
    "list": Message({CLASS: "IPM.DistList", (mapi.ADDRESS, 0x8054): [
        mapi.one_off("One", "one@a.example"), mapi.one_off("Two", "two@b.example")]}),
    "headers only": Message({SUBJECT: "Remote", (mapi.COMMON, 0x8578): 1}),
    "clear": Message({CLASS: "IPM.Note.SMIME.MultipartSigned"}, attachments=[attachment(
        "smime.p7m", clear_signed(b"\nsealed\n--=_mixed_0_=--\nwords"),
        {mapi.MIME_TYPE: "multipart/signed"})]),
    "opaque": Message({CLASS: "IPM.Note.SMIME"}, attachments=[attachment(
        "smime.p7m", signed(b"Content-Type: text/plain\n\nsealed words"))]),
    "encrypted": Message({CLASS: "IPM.Note.SMIME"},
                         attachments=[attachment("smime.p7m", enveloped())]),
}
FORMS = {"ansi.pst": pst.ANSI, "unicode.pst": pst.UNICODE, "large.ost": pst.OST}


@pytest.fixture(scope="module")
def captured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outlook")
    for name, item in ITEMS.items():
        write(folder / f"share/{name}.msg", mapi.msg(item))
        write(folder / f"share/{name}.tnef", mapi.tnef(item))
    for name, form in FORMS.items():
        write(folder / "share" / name, pst.pst([{"Top": [{"Büro": list(ITEMS.values())}]}], form))
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    return lambda name: Item(archive, str(folder / "share" / name))


@pytest.fixture(scope="module", params=["msg", "tnef", "unicode.pst"])
def item(request, captured):
    if request.param not in FORMS:
        return lambda name: captured(f"{name}.{request.param}")
    box = captured(request.param)
    return lambda name: Item(box.archive, box.children[list(ITEMS).index(name)]["id"])


def test_a_message_has_its_people_dates_bodies_and_attachments(item):
    whole = item("whole")

    assert (whole.reason, whole.date) == (None, "2019-03-15T12:00:00Z")
    assert whole.properties.items() >= {
        "from": ['"Chief, The" <chief@firm.example>'], "to": ["Jörg <joerg@to.example>"],
        "bccdomain": ["bcc.example"], "subject": [LONG_SUBJECT], "messageid": ["<id@firm.example>"],
        "received": ["2019-03-16T09:30:00Z"]}.items()
    assert whole.has("from:chief@firm.example AND cc:unlisted AND cc:nobody AND bcc:quiet")
    text = whole.text
    for words in ("plain words", "marked words", "Sender: Aide <aide@firm.example>",
                  "Keywords: Audit", "plan.xlsx https://drive.example/plan"):
        assert words in text
    logo, large, inner, embedded = whole.inside()
    assert (logo.content, large.name, large.content) == (b"logo", LONG_NAME, LARGE)
    assert (inner.name, inner.type) == ("Inner.eml", "message/rfc822")
    assert "inner words" in inner.text and inner.inside()[0].content == b"deep words"
    assert embedded.content.startswith(b"\xd0\xcf") and b"object words" in embedded.content


@pytest.mark.parametrize("name, reason, phrases", [
    ("html", None, ["café crème"]),
    ("koi8", None, ["долг", "Subject: счёт"]),
    ("locale", None, ["Łódź"]),
    ("japanese", None, ["契約"]),
    ("rtf", None, ["naïve on", "on end"]),
    ("wrapped", None, ["déjà vu"]),
    ("bad rtf", "corrupt", ["intact", "early"]),
    ("contact", None, ["Company: Acme", "Mobile phone: 555 0100", "Ghent",
                       "E-mail: card@acme.example", "Rebate: 15"]),
    ("meeting", None, ["Location: Harbour room", "Start: 2019-03-15 12:00 UTC"]),
    ("task", None, ["Due: 2019-03-16 09:30 UTC", "Owner: Clerk"]),
    ("list", None, ["One <one@a.example>", "Two <two@b.example>"]),
    ("headers only", "corrupt", ["Remote"]),
    ("clear", None, ["sealed\n--=_mixed_0_=--\nwords"]),
    ("opaque", None, ["sealed words"]),
    ("encrypted", "encrypted", []),
])
def test_each_kind_of_item_gives_its_words(item, name, reason, phrases):
    found = item(name)

    text = found.text
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert (found.reason, found.date) == (reason, None)


def test_a_reply_names_its_thread(item):
    assert item("reply").properties.items() >= {
        "inreplyto": ["<b@x.example>"], "references": ["<a@x.example>", LONG_ID, "<b@x.example>"],
        "threadindex": [bytes(range(250)).hex()]}.items()


def test_a_directory_name_is_found_by_the_address_that_is_elsewhere(item):
    arrived, copy = item("arrived"), item("own copy")

    assert arrived.properties["from"] == ["chief@firm.example"]
    assert copy.properties["from"] == ["Chief <chief@firm.example>"]
    assert arrived.properties["todomain"] == ["firm.example", "lists.example"]
    assert (arrived.reason, arrived.date, copy.date) == (None, "2020-01-02T03:04:00Z",
                                                         "2019-03-16T09:30:00Z")
    assert "X-Case: 77" in arrived.text and "X-Original-Subject: First" in arrived.text


def test_a_message_from_a_mailbox_is_a_valid_eml_and_the_same_from_each_form(captured):
    boxes = [captured(name) for name in FORMS]
    contents = [box.archive.get(box.children[0]["id"]) for box in boxes]

    assert [(box.container, box.reason, len(box.children)) for box in boxes] == [
        (True, None, len(ITEMS))] * 3
    assert {child["folder"] for box in boxes for child in box.children} == {"Top/Büro"}
    assert len(set(contents)) == 1
    assert all(len(line) <= 998 and b"\n" not in line and line.isascii()
               for line in contents[0].split(b"\r\n"))
    parsed = email.message_from_bytes(contents[0], policy=email.policy.default)
    assert [flaw for part in parsed.walk() for each in (part, *part.values())
            for flaw in each.defects] == []
    assert (parsed["Subject"], parsed["Date"].datetime) == (LONG_SUBJECT, NOON)
    assert (parsed["Bcc"].addresses[0].addr_spec, parsed["X-Forged"]) == ("quiet@bcc.example", None)
    assert parsed.get_body(["plain"]).get_content() == "plain words"
    files = {part.get_filename(): part.get_content() for part in parsed.iter_attachments()}
    assert files[LONG_NAME] == LARGE and files["Inner.eml"]["Subject"] == "Inner"


def test_a_msg_with_parts_missing_is_listed(read):
    def without(name):
        tree = mapi.msg_tree(Message({SUBJECT: "Kept", BODY: "words"}, [],
                                     [attachment("a.txt", b"a file")]))
        del tree[name]
        return compound(tree)

    items = read({"body": without("__substg1.0_1000001F"),
                  "attachment": without("__attach_version1.0_#00000000"),
                  "table": without("__properties_version1.0")})

    assert [(each.type, each.reason, each.properties["subject"]) for each in items] == [
        ("application/vnd.ms-outlook", "corrupt", ["Kept"])] * 3


def test_tnef_has_older_attributes_and_is_checked(read):
    sender = b"Name\0SMTP:old@example.org\0"
    old = mapi.tnef_stream(
        (1, 0x69007, struct.pack("<II", 1251, 0)), (1, 0x18004, "счёт\0".encode("cp1251")),
        (1, 0x8000, struct.pack("<4H", 4, 0, 5, len(sender) - 5) + sender),
        (1, 0x38005, struct.pack("<7H", 1999, 10, 14, 2, 47, 44, 4)), (1, 0x2800C, b"old body\0"),
        (2, 0x69002, bytes(14)), (2, 0x18010, b"A.TXT\0"), (2, 0x6800F, b"first and last"))

    whole, cut, changed = read({"whole": old + b"\r\n", "cut": old[:-7],
                                "changed": old.replace(b"body", b"copy")})

    assert (whole.reason, whole.date) == (None, "1999-10-14T02:47:44Z")
    assert whole.has('subject:счёт AND from:old@example.org AND "old body"')
    assert [(each.name, each.content) for each in whole.inside()] == [("A.TXT", b"first and last")]
    assert (cut.reason, cut.inside()[0].content) == ("corrupt", b"first and")
    assert changed.reason == "corrupt"


def test_messages_nested_without_end_meet_a_limit(archive, read):
    archive.configure("extract.depth = 1\n")
    nested = Message({})
    for _ in range(102):
        nested = Message({}, attachments=[attachment("inner", nested)])

    items = read({"msg": mapi.msg(nested), "tnef": mapi.tnef(nested), "pst": pst.pst([nested])})

    assert [(each.reason, "100 deep" in each.message) for each in items] == [("limit", True)] * 3


def notes(*subjects):
    return [Message({SUBJECT: subject, BODY: f"{subject} " * 400}) for subject in subjects]


def listing(box):
    return [(child["folder"], child["name"]) for child in box.children]


def test_a_mailbox_of_more_items_than_are_opened_at_once_gives_them_all(read):
    messages = [Message({SUBJECT: f"\1\1n{number}"}) for number in range(300)]

    box = read({"box": pst.pst([{"A": messages[:7], "B": messages[7:]}])})

    assert box.reason is None
    assert listing(box) == [("AB"[number >= 7], f"n{number}.eml") for number in range(300)]


def test_a_mailbox_cut_in_half_gives_what_is_left_and_is_listed(read):
    writer = pst.Writer().add([{"Early": notes("first", "second")}])
    writer.save()
    whole = writer.add([{"Late": notes(*(f"late{number}" for number in range(30)))}]).save()

    box = read({"box": whole[:len(whole) // 2]})

    assert box.reason == "corrupt" and "cut short" in box.message
    assert listing(box) == [("Recovered items/Early", "first.eml"),
                            ("Recovered items/Early", "second.eml")]
    assert "second second" in box.inside()[1].text


def test_deleted_and_orphaned_items_are_found(read):
    writer = pst.Writer().add([{"Inbox": notes("kept")}])
    writer.add(notes("deleted"), writer.nodes[-1][3]).save()
    del writer.nodes[-1], writer.blocks[-4:]

    box = read({"box": writer.add(notes("orphan"), 0x999 << 5 | pst.FOLDER).save()})

    assert box.reason is None
    assert listing(box) == [("Inbox", "kept.eml"), ("Recovered items/Inbox", "deleted.eml"),
                            ("Orphaned items", "orphan.eml")]
    assert "deleted deleted" in box.inside()[1].text


def test_no_damage_to_a_mailbox_is_passed_over(read):
    def damaged(harm):
        writer = pst.Writer().add([{"Inbox": notes("first", "second")}])
        harm(writer)
        return writer.save()

    def unreadable(place):
        def harm(writer):
            number, _, _, parent = writer.nodes[place]
            writer.nodes[place] = number, writer.block(b"no heap"), 0, parent
        return harm

    def lose_body(writer):
        offset = writer.blocks[-3][1]
        writer.file[offset:offset + 8192] = writer.file[offset:offset + 8192].replace(
            struct.pack("<Q", writer.blocks[-3][0]), bytes(8), 1)

    sound = damaged(id)
    body, *others = read({
        "body": damaged(lose_body),
        "changed": sound.replace("second".encode("utf-16-le"), "sekond".encode("utf-16-le"), 1),
        "page": damaged(pst.Writer.save)[:-512] + bytes(512),
        "node": damaged(lambda writer: writer.nodes.pop()),
        "item": damaged(unreadable(-1)), "folder": damaged(unreadable(1))})

    for box in (body, *others):
        assert (box.reason, box.children[0]["name"]) == ("corrupt", "first.eml"), box.name
    assert [child["reason"] for child in body.children] == [None, "corrupt"]


@pytest.mark.parametrize("form", FORMS)
def test_a_value_that_is_lost_from_a_sound_file_is_told_from_an_empty_one(read, form):
    class Careless(pst.Writer):
        def data(self, data):
            if data.startswith(b"unlisted"):
                return 0x7770
            if data.startswith(b"miscounted"):
                parts = self.words(self.block(data))
                return self.block(struct.pack("<BBHI", 1, 1, 1, 7) + parts, True)
            return None if data.startswith(b"unlinked") else super().data(data)

        def subnodes(self, nodes):
            return super().subnodes({key + (0 if each[0] else 0x1000): (each[0] or 4, each[1])
                                     for key, each in nodes.items()})

    def everywhere(value):
        return [Message({HTML: value}), Message({}, attachments=[attachment("a", value)]),
                Message({}, attachments=[attachment("a", b"x"),
                                         attachment("inner", Message({BODY: Ansi(value)}))])]

    lost = [*(each for word in (b"unlisted", b"miscounted", b"unlinked")
              for each in everywhere(word * 200)), Message({0xE07: 0x10})]

    box = read({"box": Careless(FORMS[form]).add(everywhere(b"") + lost).save()})

    assert box.reason is None
    assert [child["reason"] for child in box.children] == [None] * 3 + ["corrupt"] * len(lost)


SAMPLE = ROOT.parent / "shared/corpus/files/tika-testPST.pst"


@pytest.mark.skipif(not SAMPLE.exists(), reason="there is no ../shared/corpus")
def test_a_mailbox_that_outlook_wrote_is_read_whole_and_halved(read):
    content = SAMPLE.read_bytes()

    whole, half = read({"whole": content, "half": content[:len(content) // 2]})

    assert (whole.reason, len(whole.children), half.reason) == (None, 7, "corrupt")
    assert listing(half) == listing(whole)


def test_an_attachment_lost_from_a_msg_directory_is_reported(read):
    file = bytearray(mapi.msg(Message({BODY: "Still here"},
                                      attachments=[attachment("a.txt", b"words")])))
    struct.pack_into("<I", file, file.index("__substg1.0_3701".encode("utf-16-le")) + 120, 1 << 30)

    item = read({"a.msg": bytes(file)})

    assert item.reason == "corrupt" and "Still here" in item.text
