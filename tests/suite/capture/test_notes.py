"""Lotus Notes, through exports in DXL."""
import base64
import xml.etree.ElementTree as ET

import pytest

from builders import dxl
from builders.chats import zipped
from builders.dxl import ANA, BO, CY, database, document, entry, memo, text
from builders.pictures import encode, writing
from crawling import counts, crawl, events, state
from export_tools import crawl_until_it_opens, drop, employees, opened_by_crawl
from harness import Item, write
from web_tools import reasons


@pytest.fixture
def at(archive, share):
    """The path of a document in a source at `share`, by its number."""
    archive.run("source", "add", "notes", share, "--kind", "notes",
                "--custodians", r"regex /mail/(\w+)\.nsf/ -> \1")
    return lambda number: f"{share}/{dxl.REPLICA}/{dxl.unid(number)}.dxl"


def line(archive, path):
    return [(row["label"], row["state"]) for row in archive.rows("history", path)]


def test_a_memo_is_kept_as_its_own_xml_and_read_as_mail(archive, share, at):
    icon = base64.b64encode(encode(writing("x").resize((8, 8)), "GIF")).decode()
    write(share / "mail.dxl", database(
        "<form name='Memo'>" + dxl.noteinfo(9) + "</form>",
        document(
            1, text("From", ANA), text("INetFrom", "ana@corp.example"),
            text("SendTo", BO, "dee@other.example"), text("BlindCopyTo", CY),
            text("Subject", "Prix d'été"),
            dxl.item("PostedDate", "<datetime>20240305T001500,00+0530</datetime>"),
            dxl.rich("we in<run><font style='bold'/>demn</run>ify &lt;script&gt;them",
                     "<table><tablerow><tablecell><par>left</par></tablecell>"
                     "<tablecell><par>right</par></tablecell></tablerow></table>",
                     "<section><sectiontitle><text>Folded</text></sectiontitle>"
                     "<pardef id='2' hide='read edit'/><par def='2'>away</par></section>",
                     "see <urllink href='https://x.example/terms'>these</urllink> "
                     f"<doclink document='{dxl.unid(2)}' description='the answer'/>"
                     f"<picture><gif>{icon}</gif></picture><attachmentref name='ATT01' "
                     "displayname='plan.txt'><picture><notesbitmap>lQAm</notesbitmap></picture>"
                     "</attachmentref>"),
            dxl.item("Amounts", "<numberlist><number>7</number><number>2.5</number></numberlist>"),
            dxl.item("Term", "<datetimelist><datetimepair><datetime>20240101</datetime>"
                             "<datetime>20241231</datetime></datetimepair></datetimelist>"),
            dxl.item("Note", "<text>one<break/>two</text>"),
            dxl.file("ATT01", b"zebrafish plan").replace("=\n</filedata>", "\n</filedata>"),
            editors=(ANA, CY)),
        memo(2, "agreed", parent=dxl.unid(1), response="true"),
        f"<profiledocument name='calendar'>{dxl.noteinfo(3)}{text('Owner', 'heron')}"
        "</profiledocument>"))
    write(share / "mail.nsf", b"\x1a\0\0\4")
    assert counts(crawl(archive)) == {"stored": 3, "excluded": 2}
    assert reasons(archive, "excluded", f"{share}/") == {
        "mail.nsf": "it is a database; export it as DXL",
        f"{dxl.REPLICA}/design/{dxl.unid(9)}": "it is a design note (form)"}

    first = Item(archive, at(1))
    assert (first.reason, first.custodian, first.date) == (None, "aroy", "2024-03-04T18:45:00Z")
    assert " ".join(first.text.split()).startswith(
        "From: Ana Roy/Acme <ana@corp.example> To: Bo Lind/Sales/Acme, dee@other.example "
        "Bcc: Cy Park/Acme Subject: Prix d'été Date: 2024-03-05T00:15:00+05:30 "
        "we indemnify <script>them left right Folded away see these [Link: the answer] "
        "[File: plan.txt] https://x.example/terms")
    assert "Amounts: 7; 2.5\nTerm: 2024-01-01 to 2024-12-31\nNote: one\ntwo\n" in first.text
    assert first.has('from:="ana@corp.example" AND to:="Bo Lind/Sales/Acme" AND bcc:park AND '
                     "todomain:other.example AND author:park AND subject:prix AND hidden:text AND "
                     'attachment:plan* AND property.form:memo AND property.database:"ana roy"')
    assert [(child.name, child.content) for child in first.inside()] == [
        ("attachment-picture-1.gif", base64.b64decode(icon)), ("plan.txt", b"zebrafish plan")]
    page = archive.printed("text", first.id, "--html")
    assert "<b>demn</b>" in page and "data:image/gif" in page and "<script" not in page
    assert [row["depth"] for row in archive.rows("thread", first.id)] == [0, 1]
    assert "/profiles/" in archive.only("heron")["path"]

    # What holds for one copy of the database is beside the bytes, and all else is in them.
    kept = ET.fromstring(first.content)
    assert len(kept.findall(f"{{{dxl.SPACE}}}item")) == 11 and b"lastaccessed" not in first.content
    assert first.source_properties["note lastaccessed"] == ["20240401T120000,00+02"]


def test_raw_items_and_mime_are_read_and_what_cannot_be_is_listed(archive, share, at):
    picture = encode(writing("x").resize((8, 8)), "PNG")
    head, *segments = dxl.image(picture)
    binary = bytes(range(256)) + b"\r\n"
    parts = [
        dxl.header("From", b"From", b"=?UTF-8?Q?Ren=C3=A9?= <rene@far.example>", 0),
        dxl.header("PostedDate", b"Date", b"Fri, 7 Sep 2007 10:58:17 -0400", 1),
        dxl.mime_part(b"", b'Content-Type: multipart/mixed; boundary="b"\r\n\r\n', b""),
        dxl.mime_part(b"--b\r\n", b"Content-Type: text/html\r\n\r\n", b"mime.htm", True),
        dxl.mime_part(b"\r\n--b\r\n", b"Content-Type: application/octet-stream; name=a.bin\r\n"
                      b"Content-Transfer-Encoding: base64\r\n\r\n", b"a.bin", True),
        dxl.mime_part(b"\r\n--b--\r\n", b"", b""),
        dxl.file("mime.htm", b"<p>a long <b>page</b>"),
        dxl.file("a.bin", base64.encodebytes(binary), encoding="base64")]
    notes = [
        document(1, dxl.raw("Body", 1, dxl.paragraph(b"caf\x82 \x05\xe4\x05\xe0 wal") + head
                            + segments[0]),
                 dxl.raw("Body", 1, segments[1] + dxl.paragraph(b"second item")),
                 dxl.raw("Title", 0x500, b"na\x8bve"), tag="note"),
        document(2, *parts),
        document(3, "<mime><![CDATA[From: eve@far.example\nSubject: Whole\n\nheron]]></mime>",
                 text("Filed", "egret")),
        memo(4, "packed", dxl.file("p.doc", b"\x01\x02", compression="huffman", size=900)),
        document(5, dxl.raw("$SealData", 0xa, b"\x99" * 40), text("Subject", "Sealed")),
        memo(6, "", dxl.rich("see <attachmentref name='lost.pdf'/>", name="More"))]
    write(share / "notes.zip", zipped({f"data/{i}.dxl": dxl.alone(note)
                                       for i, note in enumerate(notes)}))
    assert counts(crawl(archive)) == {"stored": 6}
    raw, pieces, whole, packed, sealed, lost = (Item(archive, at(n)) for n in range(1, 7))
    assert raw.reason is None and raw.has('"café да wal" AND "second item" AND subject:naïve')
    assert [child.content for child in raw.inside()] == [picture]
    assert pieces.reason is None and pieces.has('"long page" AND from:rené AND date:2007-09-07')
    assert [(child.name, child.content) for child in pieces.inside()] == [("a.bin", binary)]
    assert whole.has("from:eve@far.example AND subject:whole AND heron AND egret")
    assert (packed.reason, [child.content for child in packed.inside()]) == (
        "unsupported", [b"\x01\x02"]) and "p.doc is compressed (huffman)" in packed.message
    assert sealed.reason == "encrypted" and sealed.has("subject:sealed")
    assert lost.message == "the export left out its file lost.pdf"


def test_later_exports_bring_versions_and_no_false_ones(archive, share, at):
    write(share / "1.dxl", database(memo(1, "süß one"), memo(2, "two", sequence=2)))
    assert counts(crawl(archive)) == {"stored": 2}
    assert opened_by_crawl(archive, share) == set()

    # The same notes, from another copy that has been read since, in other encodings and layouts.
    again = [memo(1, "süß one", seen="20240909T090000,00+02"), memo(2, "two", sequence=2)]
    drop(share, {"2.dxl": database(*again, encoding="utf-16", copy="AB"),
                 "3.xml": database(*again, encoding="iso-8859-1").replace(b"\n", b"\r\n  ")
                 .replace(b"  <?", b"<?").replace(b"'", b'"'), "4": dxl.alone(again[0])})
    assert counts(crawl(archive)) == {"unchanged": 2}

    write(share / "1.dxl", database(memo(1, "third", sequence=3), day=3))
    assert counts(crawl(archive)) == {"stored": 1}
    write(share / "late.dxl", database(
        memo(1, "second", sequence=2),
        document(2, text("Body", "two, in other words"), sequence=2)))
    assert counts(crawl(archive)) == {"stored": 2}
    assert line(archive, at(1)) == [("1", "superseded"), ("2", "superseded"), ("3", "current")]
    assert archive.count("third", "--latest") == 1 and archive.count("second", "--latest") == 0
    for words in (["--full"], ["--reread"]):
        assert counts(crawl(archive, *words)) == {"unchanged": 5}


def test_only_a_stub_or_a_whole_export_says_what_is_gone(archive, share, at):
    one, two, three, four = (memo(n, f"word{n}") for n in range(1, 5))
    write(share / "1.dxl", database(one, two, three, four, count=4))
    crawl(archive)
    whole = database(one, three, day=5, count=2)
    drop(share, {
        "some.dxl": database(one, day=2, count=4),
        "replica.dxl": database(one, day=3, count=1, copy="AB"),
        "bare.dxl": database(dxl.stub(4, 1), day=3, count=1),
        "cut.dxl": database(one, memo(5, "kept"), memo(6, "lost"), day=4, count=2)[:-90],
        "bad.dxl": database(one, "<document>&nbsp;</document>", day=4, count=1),
        "entity.dxl": database(memo(7, "x")).replace(
            b".dtd'>", f".dtd' [<!ENTITY e SYSTEM '{share}/1.dxl'>]>".encode())})
    (share / "link.dxl").symlink_to(share / "1.dxl")
    assert counts(crawl(archive, status=1)) == {"stored": 1, "unchanged": 1, "excluded": 2,
                                                "failed": 3}
    failed = reasons(archive, "failed", f"{share}/")
    assert "cut short" in failed["cut.dxl"] and "nbsp" in failed["bad.dxl"]
    assert "declares an entity" in failed["entity.dxl"]
    assert archive.count("kept") == 1 and not events(archive, "vanished")

    for name in failed:
        (share / name).unlink()
    drop(share, {"stub.dxl": database(dxl.stub(4, 2), day=4)})
    assert crawl(archive)["vanished"] == 1 and state(archive, at(4)) == "vanished"
    write(share / "whole.dxl", whole)
    assert crawl(archive)["vanished"] == 2 and state(archive, at(2)) == "vanished"
    write(share / "old again.dxl", database(one, two, three, four, count=4))
    crawl(archive, "--full")
    assert not events(archive, "returned") and len(events(archive, "vanished")) == 3
    write(share / "restored.dxl", database(one, two, three, day=6, count=3))
    assert crawl(archive)["stored"] == 0 and state(archive, at(2)) == "current"
    write(share / "old again.dxl", database(one, two, three, four, count=4))
    assert crawl(archive)["vanished"] == 0


def test_the_acl_and_reader_fields_must_both_admit(archive, share, at):
    def finds(user):
        return sorted(int(name[:16], 16) for name in archive.names("ext:dxl", "--as-user", user))

    employees(archive, ana=[ANA], bo=["Bo Lind/Sales/Acme", "Lawyers"],
              cy=[CY, "Lawyers", "*/Acme"], dee=["CN=Dee/O=Acme", "*/Acme"])
    acl = [entry("-Default-", "noaccess", readpublicdocs="true"), entry(ANA, "manager", "person"),
           entry("Lawyers", "reader", None, "[Legal]"), entry(CY, "depositor", "person")]
    drop(share, {
        "1.dxl": database(
            memo(1, "open", dxl.readers("")), memo(2, "named", dxl.readers(ANA, CY)),
            memo(3, "by role", dxl.readers("[Legal]")),
            memo(4, "its author", dxl.readers(ANA), text("Owner", BO, authors="true")),
            memo(5, "public", text("$PublicAccess", "1")), acl=acl, day=2),
        "future.dxl": database(acl=acl).replace(b"20240401T", b"29240401T"),
        "2.dxl": database(memo(6, "no list"), memo(7, "fields alone", dxl.readers(CY)),
                          replica="00AB"),
        "wild.dxl": database(memo(10, "for all but lawyers"), replica="00CD",
                             acl=[entry("*/Acme", "reader"), entry("Lawyers", "noaccess")])})
    crawl(archive)
    assert [finds(user) for user in ("ana", "bo", "cy", "dee")] == [
        [1, 2, 4, 5], [1, 3, 4, 5], [7], [5, 10]]

    # The newest list holds for all, also for what its export lacks and for what comes without one.
    write(share / "3.dxl", database(acl=acl[:2], day=3))
    assert counts(crawl(archive)) == {}
    drop(share, {"4.dxl": database(memo(8, "late"), acl=acl, day=1),
                 "5.dxl": dxl.alone(memo(9, "alone"))})
    crawl(archive)
    assert [finds("ana"), finds("bo")] == [[1, 2, 4, 5, 8, 9], [5]]


@pytest.mark.parametrize("signal", ["TERM", "KILL"])
def test_an_interrupted_crawl_is_taken_up_again(archive, share, at, signal):
    drop(share, {f"{n}.dxl": database(memo(n, "word"), memo(n + 10, "word")) for n in range(3)})
    crawl_until_it_opens(archive, share / "1.dxl", signal)
    assert len(events(archive, "captured")) < 6
    crawl(archive)
    assert len(events(archive, "captured")) == archive.count("word") == 6
    archive.run("verify")


def test_ingest_test_and_survey_take_an_export(archive, share):
    export = write(share / "one.dxl", database(memo(1, "word"), memo(2, "word")))
    assert archive.ingest(export, "--kind", "notes")["stored"] == 2
    assert archive.ingest(export, "--kind", "notes")["unchanged"] == 2
    other = write(share.parent / "letter.txt", "Dear all")
    assert "it is not DXL" in archive.warned("ingest", other, "--kind", "notes", status=1)
    archive.run("source", "add", "n", share, "--kind", "notes")
    assert "1 file of" in archive.printed("source", "test", "n")
    assert archive.summary("source", "survey", "n")["documents"] == 2
    for key in ("--proxy", "--user", "--types", "--day-zone"):
        assert "does not go with" in archive.refusal("source", "change", "n", key, "UTC")
