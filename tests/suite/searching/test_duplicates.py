"""Copies of files and of mail: what is folded away, and above all what is not."""
import csv
import hashlib
from datetime import datetime, timezone

import pytest

from builders import mapi
from builders.archives import zip_of
from builders.internet_mail import encoded, mbox
from builders.pst import pst
from harness import Archive, write

PLAN = b"\0\1 the plan"


def mail(body="Agreed: 100 tonnes.\nCall me.\n", files=None, **headers):
    headers = {"From": "Ann Lee <ann@firm.example>", "To": "bo@x.example, Cy <cy@x.example>",
               "Subject": "Tender", "Date": "Fri, 15 Mar 2019 13:00:00 +0100",
               "Message_ID": "<One@firm.example>"} | headers
    parts = [b"\n" + body.encode()] + [
        encoded(f"Content-Disposition: attachment; filename={name}\n".encode(), content)
        if name else content for name, content in (files or {"plan.bin": PLAN}).items()]
    return ("".join(f"{name.replace('_', '-')}: {value}\n"
                    for name, value in headers.items() if value).encode()
            + b"Content-Type: multipart/mixed; boundary=b\n\nThis is a message in MIME format.\n"
            + b"".join(b"--b\n" + part + b"\n" for part in parts) + b"--b--\n")


def outlook(subject="Tender", attachments=None):
    return mapi.Message(
        {mapi.SUBJECT: subject, mapi.SENT: datetime(2019, 3, 15, 12, tzinfo=timezone.utc),
         0x42: "Lee, Ann", 0x65: "/O=FIRM/CN=ANN", 0x5D02: "ANN@firm.example",
         mapi.BODY: "Agreed: 100 tonnes.\r\n\r\nCall me.",
         mapi.HTML: b"<p>Agreed:&nbsp;100 tonnes.<p>Call me."},
        [mapi.recipient(mapi.TO, "Cy", "cy@x.example"),
         mapi.recipient(mapi.TO, "Bo", "bo@x.example")],
        attachments or [mapi.attachment("plan.bin", PLAN)])


OTHERS = {
    "sender": mail(From="al@firm.example"),
    "recipient": mail(To="bo@x.example"),
    "role": mail(To="bo@x.example", Cc="cy@x.example"),
    "bcc": mail(Bcc="quiet@x.example"),
    "unaddressed": mail(To="bo@x.example, Dee Ray, cy@x.example"),
    "unaddressed too": mail(To="bo@x.example, Eve Ray, cy@x.example"),
    "resent": mail(Resent_To="dee@x.example"),
    "time": mail(Date="Fri, 15 Mar 2019 13:00:01 +0100"),
    "subject": mail(Subject="Tender!"),
    "body": mail("Agreed: 1.00 tonnes.\nCall me.\n"),
    "spacing": mail("Agreed: 10 0 tonnes.\nCall me.\n"),
    "file": mail(files={"plan.bin": PLAN + b"!"}),
    "file name": mail(files={"scheme.bin": PLAN}),
    "file twice": mail(files={"plan.bin": PLAN, '"plan.bin"': PLAN}),
    "epilogue": mail() + b"Burn this.\n",
    "undated": mail(Date=None, Message_ID=None, Received="by a; 1 Jan 2020 00:00 +0000"),
    "undated too": mail(Date=None, Message_ID=None, Received="by a; 2 Jan 2020 00:00 +0000"),
    "no id": mail("First.\n", Message_ID=None),
    "no id too": mail("Second.\n", Message_ID=None),
    "cut": mail()[:-7],
    "cut too": mail(X_Note="1")[:-7],
}
FORWARD = mail(Subject="Fwd", files={
    "": b"Content-Type: message/rfc822\n\n"
        + mail(Subject="Inner").replace(b"--b", b"--c").replace(b"=b", b"=c")})
LINES = mail(Subject="Lines", files={
    "": b"Content-Disposition: attachment; filename=a.txt\n\nfirst\nsecond\n",
    "nothing.bin": b""})


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duplicates")
    archive = Archive.create(folder / "archive")
    shares = {
        "Lee": {"a/one.eml": mail(), "a/memo.txt": "walnut", "b/memo copy.txt": "walnut",
                "b/empty": "", "b/empty too": "", "b/plan.bin": PLAN,
                "c/forward.eml": FORWARD, "c/lines.eml": LINES,
                **{f"others/{name}.eml": content for name, content in OTHERS.items()}},
        "Kim": {"box.mbox": mbox(mail(Received="by b; 1 Jan 2020 00:00 +0000"), mail("Else.\n")),
                "crlf.eml": mail().replace(b"\n", b"\r\n"), "one.msg": mapi.msg(outlook()),
                "store.pst": pst([{"Inbox": [outlook()]}]),
                "files.zip": zip_of({"docs/memo.txt": b"walnut"}),
                "lines.eml": LINES.replace(b"\n", b"\r\n"),
                "forward.msg": mapi.msg(outlook("Fwd", [mapi.attachment("x", outlook("Inner"))]))},
    }
    for custodian, files in shares.items():
        for name, content in files.items():
            write(folder / custodian / name, content)
        archive.ingest(folder / custodian, "--custodian", custodian)
    archive.folder = folder
    return archive


def files(archive, query, *options):
    return sorted(hit["path"].split("/")[-1] for hit in archive.rows("search", query, *options))


def field(archive, query, name):
    return archive.only(query, "--fields", name)["fields"][name]


def test_one_message_meets_itself_in_every_form_and_no_other(held):
    (mailhash,) = field(held, 'name:"one.eml"', "mailhash")
    forms = ["box.mbox", "crlf.eml", "one.eml", "one.msg", "store.pst"]
    assert files(held, f"mailhash:{mailhash}") == forms
    assert files(held, "duplicate:" + held.only('name:"one.msg"')["id"]) == forms
    assert files(held, "subject:tender AND NOT path:others", "--dedupe", "global") == [
        "box.mbox", "one.eml"]


def test_different_mails_are_never_merged(held):
    assert files(held, "path:others AND ext:eml", "--dedupe", "global") == sorted(
        f"{name}.eml" for name in OTHERS)
    assert held.count("path:others AND ext:eml AND duplicate:*") == 0
    assert held.count("(name:undated OR name:cut) AND mailhash:*") == 0


@pytest.mark.parametrize("subject, kept", [("fwd", "forward.eml"), ("lines", "lines.eml")])
def test_attached_mail_and_lines_of_text_meet_too(held, subject, kept):
    assert held.count(f"subject:{subject}") == 2
    assert files(held, f"subject:{subject}", "--dedupe", "global") == [kept]
    assert held.count(f"path:{kept[:-4]}", "--dedupe", "global") * 2 == held.count(
        f"path:{kept[:-4]}")


def test_the_edrm_hash_is_shown_and_suppresses_nothing(held):
    wanted = hashlib.md5(b"<One@firm.example>").hexdigest()
    assert field(held, 'name:"one.eml"', "edrmhash") == [wanted]
    assert held.count(f"edrmhash:{wanted} AND path:others", "--dedupe", "global") == 17


def test_no_custodian_or_path_is_lost(held):
    for custodian in ("Lee", "Kim"):
        hit = held.only(f"walnut AND custodian:{custodian}", "--dedupe", "global",
                        "--fields", "allcustodians,allpaths")
        assert hit["custodian"] == custodian
        assert hit["fields"] == {"allcustodians": ["Kim", "Lee"], "allpaths": [
            f"{held.folder}/Kim/files.zip > docs/memo.txt", f"{held.folder}/Lee/a/memo.txt",
            f"{held.folder}/Lee/b/memo copy.txt"]}
    assert files(held, "allpaths:inbox AND custodian:lee") == ["one.eml", "one.eml"]
    assert files(held, "walnut AND allcustodians:(kim AND lee)", "--within", "custodian:lee") == [
        "memo copy.txt", "memo.txt"]
    assert held.count("path:others AND allcustodians:kim") == 0


def test_the_first_captured_stays_and_the_rest_are_counted(held):
    first = held.rows("search", "walnut", "--sort", "id")[0]["id"]
    assert held.only("walnut", "--dedupe", "global", "--sort", "id:desc")["id"] == first
    tally = held.summary("search", "walnut", "--dedupe", "custodian", "--summary")
    assert (tally["hits"], tally["duplicates"]) == (2, 1)
    assert b"folded away 2 duplicate hits" in held.run(
        "search", "walnut", "--dedupe", "global").stderr
    assert "global or custodian" in held.refusal("search", "walnut", "--dedupe", "all")


def test_an_attachment_goes_only_with_its_family(held):
    query = 'name:"plan.bin" AND (path:"one.eml" OR path:crlf OR path:bcc OR path:"b/plan")'
    assert files(held, query, "--dedupe", "global") == ["bcc.eml", "one.eml", "plan.bin"]
    assert held.count(query, "--dedupe", "global", "--families") == 5
    loose = held.only('path:"b/plan"', "--fields", "allcustodians")
    assert loose["fields"]["allcustodians"] == ["Lee"]
    assert "crlf.eml" in files(held, f"duplicate:{loose['id']}")


def test_a_copy_with_other_hits_in_it_stays(held):
    query = 'name:"one.eml" OR (path:crlf AND name:plan)'
    assert files(held, query, "--dedupe", "global") == ["crlf.eml", "one.eml"]


def test_empty_files_are_not_copies(held):
    assert held.count("name:empty", "--dedupe", "global") == 2


def test_groups_are_listed(held):
    rows = held.rows("duplicates")
    principals = [row["id"] for row in rows if row["id"] == row["principal"]]
    assert sorted(sum(row["principal"] == each for row in rows) for each in principals) == [
        2, 2, 3, 5]
    done = held.run("duplicates", "--within", "custodian:lee", "--csv", "--fields", "id,name")
    heading, first, second = csv.reader(done.stdout.decode("utf-8-sig").splitlines())
    assert heading == ["principal", "id", "name"] and first[0] == first[1] == second[0]
    assert {first[2], second[2]} == {"memo.txt", "memo copy.txt"}
    assert b"1 duplicate in 1 group" in done.stderr
    assert "plan.bin" in {row["name"] for row in held.rows("duplicates", "--attachments")}
