"""Exchange Server's public folders, against the stand-in for its web services."""
import shutil
import threading

import pytest

from crawling import counts, crawl, events, left_out, secret
from evidence_tools import verified
from harness import Item
from mailing import item_name, kill_crawl, note, states, where
from public_folders import PublicFolders
from public_folders.schema import operation_of
from samples import noise
from sharepoint.wire import Mistake
from test_permissions import hire

DOCUMENT = "IPM.Document.txtfile"


@pytest.fixture
def exchange(request):
    with PublicFolders(getattr(request, "param", "basic")) as stand_in:
        stand_in.page_size = 3
        yield stand_in
    assert stand_in.rejected == []


def add(archive, exchange, *words, start=None):
    archive.run("source", "add", "public", start or exchange.public, "--kind", "ews", *words,
                "--own-mailbox", exchange.address, "--login", exchange.login,
                "--user", exchange.user, "--password", secret(archive, exchange.password))


def is_download(request):
    return b"IncludeMimeContent" in request.body


def test_the_tree_is_captured_with_posts_documents_and_other_items(archive, exchange):
    legal = exchange.top.folder("R&D <\"Legal\">\x01")
    far = legal.folder("Far/away", home=exchange.homes[1])
    far.id += "<&\""
    for number in range(4):
        exchange.top.folder(f"Team {number}").add(note(f"mail n{number}"))
    far.add(note("posted", ("minutes.txt", b"quorum")), "IPM.Post").id += "<&\""
    scan = noise(1_500_001)
    far.add(None, DOCUMENT, {"Subject": "Scan"}, [("scan.bin", scan)])
    far.add(None, DOCUMENT, {"Subject": "Pair"}, [("a.txt", b"firstly"), ("b.txt", b"secondly")])
    legal.add(None, "IPM.Contact", {"Subject": "Supplier\r\nBcc: x@example.com",
                                    "CompanyName": "Acme\x0bWorks\ufffe", "Body": "prefers fax"},
              [("card \"é\".txt", b"extension"), ("Intro", note("introduction"))])
    legal.folder("Dates", kind="IPF.Appointment").add(
        "rescheduled", "IPM.Appointment", {"Subject": "Hearing", "Location": "Courtroom"})
    add(archive, exchange, "--custodian", "Firm", start=f"{exchange.url}/EWS/Exchange.asmx")

    (tested,) = archive.rows("source", "test", "public")
    assert (tested["found"], tested["warnings"]) == ("subfolders: 5; items beside them: 0", [])
    assert archive.summary("source", "survey", "public")["documents"] == 9
    assert counts(crawl(archive)) == {"stored": 9}
    folder = f"{exchange.public}/R&D <\"Legal\">\ufffd"
    assert where(archive, "quorum OR secondly") == [f"{folder}/Far%2Faway"] * 2
    document = archive.only("name:scan.bin")
    assert archive.get(document["id"]) == scan and document["custodian"] == "Firm"
    assert Item(archive, document["path"]).id == document["id"]
    contact = Item(archive, archive.only("acme AND works AND fax")["id"])
    assert [child.name for child in contact.inside()] == ["card \"é\".txt", "Intro"]
    assert b"\nBcc" not in contact.content
    assert [archive.count(word) for word in ("introduction", "courtroom", "rescheduled")] == [1] * 3

    downloads = exchange.downloads
    assert counts(crawl(archive)) == {}
    assert counts(crawl(archive, "--full")) == {"unchanged": 9} and exchange.downloads == downloads
    for each in exchange.top.walk():
        for item in each.items:
            item.mark_read(), item.touch()
    shutil.rmtree(archive.path / "state")
    assert counts(crawl(archive)) == {"unchanged": 9}


@pytest.mark.parametrize("syncs", ["served", "refused",
                                   pytest.param("empty", marks=pytest.mark.full)])
def test_changes_and_deletions_are_found_with_or_without_a_sync_state(archive, exchange, syncs):
    exchange.syncs, exchange.discovers = syncs, syncs == "served"
    news, old = exchange.top.folder("News"), exchange.top.folder("Old")
    edited, deleted, lapsed, read = (news.add(note(word), "IPM.Post")
                                     for word in ("draft", "deleted", "lapsed", "opened"))
    rota = news.add(None, DOCUMENT, {}, [("rota.txt", b"rota monday")])
    old.folder("Older").add(note("buried"))
    add(archive, exchange)
    assert counts(crawl(archive)) == {"stored": 6} and counts(crawl(archive)) == {}

    edited.edit(note("draft final")), deleted.move(None), read.mark_read(), old.move(None)
    rota.attachments = [("plan.txt", b"rota friday")]
    rota.touch()
    report = crawl(archive)
    assert (report["stored"], report["renamed"], report["vanished"]) == (2, 1, 2)
    assert (report["unchanged"] == 0) == (syncs == "served")
    assert states(archive, "draft") == ["superseded", "current"]
    assert archive.names("rota", "--latest") == ["plan.txt"]

    lapsed.move(None), news.add(note("fresh")), news.expire()
    assert counts(crawl(archive)) == {"stored": 1, "unchanged": 3, "vanished": 1}
    news.move(exchange.top.folder("Past"))
    assert counts(crawl(archive)) == {"stored": 4, "renamed": 4}
    assert [states(archive, word) for word in ("deleted", "lapsed", "buried")] == [["vanished"]] * 3


def test_a_deletion_between_two_pages_makes_no_item_be_skipped(archive, exchange):
    exchange.syncs, once, news = "refused", threading.Lock(), exchange.top.folder("News")
    items = [news.add(note(f"bulk n{number}")) for number in range(6)]

    def meddle(request):
        if (b"<m:FindItem" in request.body and b'Offset="0"' not in request.body
                and once.acquire(blocking=False)):
            items[0].move(None), items[1].move(None), news.add(note("bulk")), news.add(note("bulk"))
    exchange.meddle = meddle
    add(archive, exchange, start=f"{exchange.url}/Public/news/")
    crawl(archive)
    assert archive.count("bulk AND NOT n0 AND NOT n1") == 6


def test_a_folder_s_permissions_decide_who_finds_its_items(archive, exchange):
    folders = {
        "open": {"Default": "FullDetails", "bo@corp.example": "None", "temps@corp.example": "None"},
        "team": {"Default": "None", "Anonymous": "FullDetails", "legal@corp.example": "FullDetails",
                 "temps@corp.example": "None", "bo@corp.example": "None"},
        "dates": {"Default": "TimeAndSubjectAndLocation", "bo@corp.example": "FullDetails"},
    }
    for name, readers in folders.items():
        kind = "IPF.Appointment" if name == "dates" else "IPF.Note"
        exchange.top.folder(name, readers=readers, kind=kind).add(note(name))
    hire(archive, "ana", "ana@corp.example", groups=["legal"])
    hire(archive, "bo", "bo@corp.example", groups=["legal@corp.example"])
    hire(archive, "cy", "cy@corp.example", groups=["legal@corp.example", "temps@corp.example"])

    def found(user):
        return [path.rpartition("/")[2] for path in where(archive, "about", "--as-user", user)]
    add(archive, exchange)
    crawl(archive)
    assert [found(user) for user in ("ana", "bo", "cy")] == [["open"], ["dates"], ["team"]]

    downloads, (everyone, team, _) = exchange.downloads, exchange.top.children
    team.readers["ana@corp.example"], everyone.hidden = "FullDetails", True
    assert counts(crawl(archive, status=1)) == {"unchanged": 1, "excluded": 1, "failed": 1}
    assert list(left_out(archive, "failed")) == [f"{exchange.public}/(unlisted folders)"]
    assert found("ana") == ["team"] and exchange.downloads == downloads

    exchange.can_enumerate, everyone.hidden = False, False
    report = crawl(archive)
    assert counts(report) == {"unchanged": 3} and "permissions were not captured" in report["note"]
    assert found("ana") == []


def test_what_is_refused_or_malformed_fails_alone_and_nothing_is_taken_for_gone(archive, exchange):
    news, locked, blind = map(exchange.top.folder, ("News", "Locked", "Blind"))
    locked.add(note("locked")), blind.add(note("blind"))
    add(archive, exchange)
    crawl(archive)
    corrupt, huge, cut, spoilt = (news.add(note("late")) for _ in range(4))
    locked.folder("Below").add(note("below"))
    corrupt.convertible, huge.size, blind.blind = False, 600_000_000, True
    exchange.forbid(locked)

    def meddle(request):
        for item, old, new in (cut, b"</s:Envelope>", b""), (spoilt, b'"UTF-8">', b'"UTF-8">!'):
            if item.id.encode() in request.body:
                return 200, exchange.dispatch(request, False).body.replace(old, new)
    exchange.meddle = meddle

    assert counts(crawl(archive, "--full", status=1)) == {"stored": 1, "failed": 6}

    failed = left_out(archive, "failed")
    for item, cause in ((corrupt, "ErrorCorruptData"), (huge, "the most is 500.0 MB"),
                        (cut, "malformed"), (spoilt, "not base64")):
        assert cause in failed[f"{exchange.public}/News/{item_name(item.id)}.eml"]
    assert "ErrorAccessDenied" in failed[f"{exchange.public}/Locked"]
    assert "lists 0 of the 1 items" in failed[f"{exchange.public}/Blind"]
    exchange.mend()
    exchange.meddle = lambda request: None
    corrupt.convertible, blind.blind = True, False
    assert counts(crawl(archive, status=1)) == {"stored": 3, "unchanged": 2, "failed": 1}


def test_a_killed_crawl_loses_nothing_and_a_busy_server_is_left_alone(archive, exchange):
    news = exchange.top.folder("News")
    for number in range(12):
        news.add(note(f"bulk n{number}"))
    add(archive, exchange)
    kill_crawl(archive, exchange, is_download, 5)
    assert crawl(archive)["stored"] == 7
    assert len(events(archive, "captured")) == archive.count("bulk") == 12 and verified(archive)

    exchange.throttles = [(500, 0.1), (200, 0.3)]
    assert counts(crawl(archive)) == {} and exchange.waits[1][0] - exchange.waits[0][0] >= 0.3
    assert sum(row["throttled"] for row in archive.rows("crawls", "--hosts")) == 2
    exchange.throttle(1, 3600, 500)
    assert "left alone" in archive.warned("crawl", status=1)


@pytest.mark.parametrize("exchange", ["ntlm"], indirect=True)
def test_ingest_logs_in_by_ntlm(archive, exchange):
    exchange.discovers = False
    exchange.top.folder("News").add(note("posted"))
    password = secret(archive, exchange.password).removeprefix("file ")
    assert archive.ingest(exchange.url, "--kind", "ews", "--user", exchange.user,
                          "--password-file", password)["stored"] == 1


def test_what_cannot_work_is_refused_and_a_wrong_password_is_not_tried_for_long(archive, exchange):
    for words, cause in [((f"{exchange.url}/owa",), "for all public folders"),
                         ((exchange.public, "--login", "cookie"), "no login by cookie"),
                         ((exchange.public, "--own-mailbox", "a\tb"), "not a mail address")]:
        assert cause in archive.refusal("source", "add", "public", *words, "--kind", "ews")
    exchange.discovers = False
    exchange.top.folder("News")
    add(archive, exchange, *(f"{exchange.public}/Team {number}" for number in range(6)),
        start=f"{exchange.public}/News")
    rows = archive.rows("source", "test", "public", status=1)
    assert sum("no folder there" in (row["trouble"] or "") for row in rows) == 6
    assert any("no routing headers" in words for row in rows for words in row["warnings"])
    secret(archive, "not it")
    assert "login was refused" in archive.warned("crawl", status=1)
    assert exchange.refused_logins == 3


@pytest.mark.parametrize("body", [
    '<m:DeleteItem DeleteType="HardDelete">'
    '<m:ItemIds><t:ItemId Id="A"/></m:ItemIds></m:DeleteItem>',
    '<m:GetItem><m:ItemIds><t:ItemId Id="A"/></m:ItemIds>'
    "<m:ItemShape><t:BaseShape>IdOnly</t:BaseShape></m:ItemShape></m:GetItem>"])
def test_the_stand_in_rejects_writing_and_a_wrong_order(body):
    services = "http://schemas.microsoft.com/exchange/services/2006"
    with pytest.raises(Mistake, match="m:(Delete|Get)Item"):
        operation_of(
            f'<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:m="{services}/'
            f'messages" xmlns:t="{services}/types"><s:Header><t:RequestServerVersion '
            f'Version="Exchange2010"/></s:Header><s:Body>{body}</s:Body></s:Envelope>')
