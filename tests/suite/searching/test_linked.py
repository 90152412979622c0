"""A link in a message leads to the version that stood when the message was sent."""
import base64
import contextlib
import sqlite3
import uuid
from datetime import datetime, timezone
from email.utils import format_datetime
from urllib.parse import quote

import pytest

from builders import chats, dxl, mapi
from builders.archives import zip_of
from builders.pst import pst
from crawling import crawl
from export_tools import drop
from harness import write
from production_checker import Production
from samples import mail
from test_browser import play


def month(number):
    return datetime(2024, number, 1, tzinfo=timezone.utc)


def message(text, sent, html=None):
    made = mail(text, Date=format_datetime(sent))
    if html:
        made.add_alternative(html, subtype="html")
    return bytes(made)


def token(item, head=b"\x11", tail=b""):
    """As in the links that SharePoint Online's Share button makes."""
    whole = head + item.guid.bytes_le + b"\x01" + uuid.uuid4().bytes + tail
    return base64.urlsafe_b64encode(whole).decode().rstrip("=")


def send(archive, share, **messages):
    for name, content in messages.items():
        write(share / f"{name}.eml", content)
    archive.ingest(share, "--custodian", "Ana")


def links(archive):
    """By the message's name, each link's fit, and its document's bytes."""
    names = {hit["id"]: hit["name"][:-len(".eml")] for hit in archive.rows("search", "ext:eml")}
    found = {}
    for row in archive.rows("links", "--query", "size>0"):
        content = row["document"] and archive.get(row["document"]["id"])
        found.setdefault(names[row["message"]], []).append((row["fit"], content))
    return found


@pytest.fixture
def lease(farm, contracts):
    """It has a version from each of February, April and June."""
    for number, content in ((2, b"february"), (4, b"april"), (6, b"june")):
        farm.now = month(number)
        saved = contracts.save("Leases/Café lease (final).txt", content)
    return saved


def test_every_form_of_link(archive, share, farm, legal, contracts, lease):
    path, site = lease.encoded_url.removeprefix(farm.url), legal.encoded_url
    forms = {
        "plain": f"see {lease.encoded_url}.",
        "bare": f"see ({lease.url}), and sign",
        "shouted": f"Lease<{lease.encoded_url.upper()}?web=1>",
        "redirect": f"{farm.url}/:t:/r{path}?d=w{lease.guid.hex}&csf=1&web=1&e=Gd0",
        "shared": f"{farm.url}/:t:/s/legal/{token(lease)}?e=kNrp5D",
        "shared_anew": f"{farm.url}/:t:/g/personal/ana/{token(lease, b'!' + bytes(1))}",
        "office": f"{site}/_layouts/15/Doc.aspx?sourcedoc=%7B{str(lease.guid).upper()}%7D&file=x",
        "view": f"{site}/Contracts/Forms/AllItems.aspx?id={quote(lease.path, safe='')}&parent=%2F",
        "safe": "https://eur01.safelinks.protection.outlook.com/?url="
                f"{quote(lease.encoded_url, safe='')}&data=05%7C01",
        "defended": f"https://urldefense.com/v3/__{lease.encoded_url}__;!!AbC$",
        "twice": f"{lease.encoded_url} {lease.encoded_url}?web=1 https://example.com/other.txt",
    }
    messages = {name: message(text, month(5)) for name, text in forms.items()}
    send(archive, share, **messages, anchor=message(
        "the lease", month(5), f'<p>the <a href="{lease.encoded_url}?web=1&amp;e=1">lease</a>'))
    assert links(archive) == {}
    crawl(archive)
    assert links(archive) == {name: [("exact", b"april")] for name in (*forms, "anchor")}


def test_which_version_stood_and_what_is_in_doubt(archive, share, farm, legal, contracts, lease):
    for number, content in ((2, b"kept"), (4, b"trimmed"), (6, b"last")):
        farm.now = month(number)
        memo = contracts.save("memo.txt", content)
    memo.drop_version("2.0")
    address = lease.encoded_url
    crawl(archive)
    farm.now = month(8)
    lease.move("renamed.txt")
    contracts.save("Leases/Café lease (final).txt", b"usurper")
    crawl(archive)
    send(archive, share,
         early=message(address, month(1)), march=message(address, month(3)),
         july=message(address, month(7)), september=message(address, month(9)),
         by_id=message(f"{address}?d=w{lease.guid.hex}", month(9)),
         new_name=message(lease.encoded_url, month(9)),
         other_id=message(f"{memo.encoded_url}?d=w{uuid.uuid4().hex}", month(7)),
         pair=message(f"{contracts.encoded_url}/none {address}?d=w{lease.guid.hex}", month(9)),
         gap=message(memo.encoded_url, month(5)),
         pinned=message(f"{legal.encoded_url}/_vti_history/512/Contracts/memo.txt", month(7)),
         undated=f"From: a@b.example\nTo: c@d.example\nSubject: s\n\n{memo.encoded_url}\n",
         absent=message(f"{contracts.encoded_url}/none.txt and {farm.url}/:f:/s/legal/{'E' * 46} "
                        "and https://elsewhere.sharepoint.com/a.docx", month(5)))
    assert links(archive) == {
        "early": [("later", b"february")], "march": [("exact", b"february")],
        "july": [("exact", b"june")], "september": [("exact", b"usurper")],
        "by_id": [("exact", b"june")], "new_name": [("exact", b"june")],
        "other_id": [("other", b"last")], "gap": [("earlier", b"kept")],
        "pair": [("missing", None), ("exact", b"june")],
        "pinned": [("exact", b"kept")], "undated": [("undated", b"last")],
        "absent": [("missing", None), ("folder", None), ("missing", None)]}
    said = archive.warned("search", "ext:eml", "--linked")
    assert "lacks the document for 4 of the links" in said and "for 4 of the links, the v" in said
    march = archive.only("name:march")["id"]
    assert "lease (final).txt  (1.0)" in archive.printed("links", march)
    assert archive.contents("name:march", "--linked")[0] == b"february"


@pytest.mark.parametrize("kind", ["graph"])
def test_links_in_chats_notes_and_outlook_and_in_a_receipt(archive, share, farm, contracts):
    def save(hour):
        farm.now = datetime.fromtimestamp(chats.MARCH_5 + 3600 * hour, timezone.utc)
        return contracts.save("the plan.txt", b"%d" % hour)

    def found(query):
        return [(row["sent"][8:16], row["fit"], int(archive.get(row["document"]["id"])))
                for row in archive.rows("links", "--query", query)]

    plan = [save(hour) for hour in (1, 10, 12, 14, 40)][0]
    link, ana = f"<{plan.encoded_url}|plan>", chats.ANA
    crawl(archive)
    drop(share / "slack", chats.slack(chats.conversation(
        "C1", "deals", [ana], chats.said(ana, 9, "hello"),
        chats.said(ana, 11, f"a\n\n03:00:00 Bo\nEdited 2024-03-05 03:00:00\n{link}",
                   thread_ts=chats.ts(9), edited={"ts": chats.ts(13)}),
        chats.said(ana, 50, "", subtype="message_deleted",
                   original={"ts": chats.ts(15), "text": link}))))
    archive.ingest(share / "slack", "--kind", "slack")
    write(share / "teams/1.json", chats.page(
        chats.posted("Ana Roy", 9, "hello"), chats.posted("Ana Roy", 11, "", attachments=[
            {"id": "A", "contentType": "reference", "contentUrl": plan.url}])))
    archive.run("source", "add", "teams", share / "teams", "--kind", "teams",
                "--day-zone", "Asia/Tokyo")
    crawl(archive, "teams")
    write(share / "1.dxl", dxl.database(dxl.document(
        1, dxl.rich(f"see <urllink href='{plan.encoded_url}'>it</urllink>"))))
    archive.ingest(share / "1.dxl", "--kind", "notes")
    outlook = mapi.Message({mapi.BODY: "see", mapi.SENT: month(4)}, attachments=[
        {mapi.METHOD: 7, mapi.FILE_NAME: "the plan.txt", 0x370d: plan.url}])
    drop(share / "outlook", {"a.msg": mapi.msg(outlook), "b.pst": pst([outlook])})
    archive.ingest(share / "outlook")
    assert found("subject:deals") == [
        ("05T11:00", "exact", 10), ("05T13:00", "exact", 12), ("05T15:00", "exact", 14)]
    assert found("source:teams") == [("05T11:00", "exact", 10)]
    assert found("ext:dxl") == [("06T09:00", "exact", 14)]
    assert found('"linked file"') == [("01T00:00", "exact", 40)] * 2

    # A version that is captured later changes the answer, and not what the receipt said.
    receipt = archive.summary("receipt", "issue", "ext:msg", "--linked", "-o", share / "receipt")
    save(41)
    crawl(archive, "legal")
    assert found("ext:msg") == [("01T00:00", "exact", 41)]
    assert "links" not in archive.warned("receipt", "rerun", receipt["id"])


@pytest.mark.parametrize("kind", ["graph"])
def test_a_hold_keeps_what_its_messages_link_to(archive, share, contracts, lease):
    memo, spare = contracts.save("memo 2.txt", b"memo"), contracts.save("spare.txt", b"spare")
    crawl(archive)
    send(archive, share, first=message(lease.encoded_url, month(5)))
    archive.run("hold", "place", "narrow", "--custodian", "Ana", "--reason", "suit")
    placed = archive.summary("hold", "place", "wide", "--custodian", "Ana", "--linked",
                             "--reason", "suit")
    assert (placed["linked"], placed["records"]) == (True, 4)
    assert archive.summary("hold", "show", "narrow")["records"] == 1
    send(archive, share, second=message(memo.url, month(7)))
    write(share.parent / "bo/third.eml", message(spare.encoded_url, month(7)))
    archive.ingest(share.parent / "bo", "--custodian", "Bo")
    reaches = [row["reach"] for row in archive.rows("hold", "show", "wide", "--records")]
    assert sorted(reaches) == ["linked"] * 4 + ["match"] * 2
    assert "links to its document" in archive.printed("why", archive.only("name:memo")["id"])

    plan = archive.summary("erase", "request", "DSR", "--query", "source:legal", "--reason", "law")
    assert (plan["due"], plan["held"]) == (1, 4)
    archive.run("dispose", "approve", plan["plan"])
    send(archive, share, late=message(spare.encoded_url, month(8)))
    done = archive.summary("dispose", "run", plan["plan"])
    assert (done["destroyed"], done["held"]) == (0, 1)
    assert archive.count("source:legal") == 5

    first = archive.only("name:first")["id"]
    send(archive, share, first=message(memo.encoded_url, month(5)))
    assert archive.summary("hold", "place", "named", "--ids", first, "--linked",
                           "--reason", "suit")["records"] == 6

    # A file that is named as a bare link begins takes nothing out of the hold.
    contracts.save("memo", b"namesake")
    crawl(archive)
    assert len(archive.rows("links", archive.only("name:second")["id"])) == 2

    archive.run("saved", "add", "wider", "ext:eml", "--linked")
    assert "give the hold --linked" in archive.refusal("hold", "place", "x", "--reason", "suit",
                                                       "--query", "search:wider")


@pytest.mark.parametrize("kind", ["sharepoint"])
def test_a_production_numbers_the_links_and_a_reviewer_sees_only_the_matter(
        archive, share, tmp_path, contracts, lease):
    papers = contracts.save("papers.zip", zip_of({"a.txt": b"one", "b.txt": b"two"}))
    lease.keep_to(ana="read")
    crawl(archive)
    send(archive, share, first=message(f"{lease.encoded_url} {papers.encoded_url}", month(7)),
         second=message(f"again {lease.encoded_url}", month(7)),
         secret=message(f"counsel advises on {lease.encoded_url}", month(3)))
    archive.run("matter", "create", "Acme")
    archive.run("tag", "add", "Privileged", archive.only("name:secret")["id"], "--matter", "Acme")

    def produce(name):
        archive.run("produce", name, "--matter", "Acme", "--prefix", "ABC", "--linked",
                    "--query", f"name:{name}", "--out", tmp_path / name)
        return Production(tmp_path / name)

    first = produce("first")
    sent, june = first.row("first.eml"), first.row("Café lease (final).txt")
    assert first.text(june).strip() == "june" and june["LINKEDFROM"] == sent["BEGBATES"]
    assert sent["LINKEDBATES"].split("; ") == sorted(
        row["BEGBATES"] for row in (june, first.row("a.txt"), first.row("b.txt")))
    (again,) = produce("second").rows
    assert again["LINKEDBATES"] == june["BEGBATES"]
    assert [(row["LINKEDBATES"], row["LINKEDFROM"]) for row in produce("secret").rows] == [
        ("", "")] * 2

    archive.run("matter", "change", "Acme", "--within", "custodian:ana")
    archive.run("user", "add", "rex", "--role", "reviewer", "--no-password", "--matter", "Acme")
    rex = ("--as-user", "rex", "--matter", "Acme")
    assert archive.names("name:second", "--linked", *rex) == ["second.eml"]
    assert archive.rows("links", archive.only("name:second")["id"], *rex) == []
    archive.run("matter", "change", "Acme", "--within", "custodian:ana OR april")
    assert [row["fit"] for row in archive.rows("links", "--query", "name:second", *rex)] == [
        "earlier"]
    assert "reviewers see no item that lies outside" in archive.warned(
        "batch", "create", "B", "--matter", "Acme", "--size", "9", "--query", "ext:eml", "--linked")


@pytest.mark.parametrize("kind", ["graph"])
def test_links_and_a_database_in_the_browser(firm_original, archive, share, tmp_path, contracts,
                                             lease):
    (tmp_path / "firm").mkdir()
    firm = firm_original.twin(tmp_path / "firm")
    write(tmp_path / "legal.source", archive.printed("source", "show", "legal"))
    firm.run("source", "add", "legal", "--file", tmp_path / "legal.source")
    crawl(firm)
    send(firm, share, sent=message(f"Sign {lease.encoded_url}, not {contracts.encoded_url}/old.txt",
                                   month(5)))
    with contextlib.closing(sqlite3.connect(share / "shop.db")) as shop:
        shop.executescript("CREATE TABLE orders(id); INSERT INTO orders VALUES (7);")

    play("links.js", firm, tmp_path, "--folders", share, message=firm.only("name:sent")["id"],
         table=f"{share}/shop.db/orders")

    reaches = [row["reach"] for row in firm.rows("hold", "show", "Leases", "--records")]
    assert reaches.count("linked") == 3
