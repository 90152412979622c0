"""Exchange Online, against the stand-in for Graph. No source here has Microsoft's addresses."""
import shutil
import threading

import pytest

from crawling import counts, crawl, events, left_out, secret
from disposal_tools import Dated, policy
from evidence_tools import verified
from harness import files_under
from mailing import item_name, kill_crawl, note, states, where
from sharepoint import Farm
from sharepoint.graph_mail import rest_id
from test_permissions import hire

ANA = "exchange://ana@corp.example"
RECOVERABLE = f"{ANA}/Recoverable Items"


def login(archive, farm):
    return ("--api", farm.graph, "--token-url", farm.token_url, "--user", farm.client_id,
            "--password", secret(archive, farm.secret))


def add(archive, farm, *words):
    archive.run("source", "add", "mail", *words, *login(archive, farm))


def is_download(request):
    return request.route.endswith("/$value")


def path_of(folder, item):
    return f"{folder}/{item_name(rest_id(item))}.eml"


@pytest.fixture
def ana(farm):
    farm.page_size = 2
    return farm.mailbox("Ana@corp.example", principal="aroy@corp.example")


def test_a_mailbox_is_captured_whole_and_what_is_withheld_is_told(archive, farm, ana):
    ana.inbox.add(note("lease", ("terms.txt", b"rent is due monthly")))
    ana.inbox.folder("Deals").folder("2024/Q1 #1", hidden=True).add(note("nested"))
    ana.top.folder("recoverable items").add(note("namesake"))
    ana.top.folder("..").add(note("dots"))
    ana.top.add(note("topmost"))
    for folder in ana.deletions, ana.purges, ana.versions, ana.holds:
        folder.add(note(f"kept {folder.name}"))
    farm.forbid(ana.recoverable.folder("Audits"))
    ana.top.folder("Unread", search=True)
    ana.top.folder("Calendar", kind="IPF.Appointment")
    ana.deletions.add(None, "IPM.Contact")
    add(archive, farm, "exchange://AROY@corp.example")
    archive.run("source", "change", "mail", "--start", "exchange://Ana@Corp.Example/")

    (tested,) = archive.rows("source", "test", "mail")
    assert tested["works"] and "online archive" in tested["warnings"][0]
    survey = archive.summary("source", "survey", "mail")
    assert survey["documents"] == 9 and survey["bytes"] > 9 * 200
    assert counts(crawl(archive)) == {"stored": 9, "excluded": 4}
    excluded = left_out(archive, "excluded")
    assert "lists 1 of the 2 items" in excluded.pop(f"{RECOVERABLE}/Deletions/(unlisted items)")
    assert set(excluded) == {f"{ANA}/(unlisted folders)", f"{ANA}/Unread", f"{RECOVERABLE}/Audits"}
    assert where(archive, "nested") == [f"{ANA}/Inbox/Deals/2024%2FQ1 %231"]
    assert where(archive, "namesake")[0].startswith(f"{ANA}/recoverable items (")
    assert where(archive, "dots OR topmost") == [ANA, f"{ANA}/_.."]
    hit = archive.only("monthly")
    assert (hit["name"], hit["custodian"]) == ("terms.txt", "ana@corp.example")
    assert counts(crawl(archive)) == {}

    hire(archive, "ana", "ana@corp.example"), hire(archive, "bo", "bo@corp.example")
    assert where(archive, "kept", "--as-user", "ana") == [f"{RECOVERABLE}/Deletions"]
    assert archive.count("kept") == 4 and archive.count("size>0", "--as-user", "bo") == 0


def test_only_a_change_of_content_is_a_version_and_a_move_is_a_rename(archive, farm, ana):
    deals = ana.top.folder("Deals")
    read, filed, edited, deleted, purged = (
        ana.inbox.add(note(word, ("a.txt", b"attached")))
        for word in ("opened", "filed", "stripped", "deleted", "purged"))
    draft = ana.drafts.add(note("offer 100"))
    add(archive, farm, ANA)
    crawl(archive)

    read.mark_read(), filed.categorize("Red")
    assert counts(crawl(archive)) == {"unchanged": 2}
    draft.edit(note("offer 900")), edited.edit(note("stripped"))
    assert counts(crawl(archive)) == {"stored": 2}
    assert states(archive, "offer") == ["superseded", "current"]
    assert archive.count("900", "--latest") == 1

    filed.move(deals), deleted.move(ana.deletions), purged.move(None)
    assert counts(crawl(archive)) == {"stored": 2, "renamed": 2, "vanished": 1}
    assert where(archive, "filed", "--latest") == [f"{ANA}/Deals"]
    assert states(archive, "purged") == ["vanished"]
    deals.name, downloads = "Closed", farm.downloads
    assert counts(crawl(archive)) == {"stored": 1, "renamed": 1} and farm.downloads == downloads
    assert len(set(archive.contents("filed"))) == 1

    shutil.rmtree(archive.path / "state")
    assert counts(crawl(archive)) == {"unchanged": 5}
    assert "not of SharePoint" in archive.refusal("source", "audit", "mail")
    archive.run("source", "change", "mail", "--rules", "exclude Closed")
    assert counts(crawl(archive)) == {"unchanged": 4, "excluded": 1}


@pytest.mark.parametrize("status", [410, pytest.param(400, marks=pytest.mark.full)])
def test_after_a_token_expires_nothing_is_missed_not_even_a_deletion(archive, farm, ana, status):
    old = ana.top.folder("Old")
    old.folder("Older").add(note("buried")), old.add(note("dropped"))
    rescued = old.add(note("rescued"))
    lost, moved, _ = (ana.inbox.add(note(word)) for word in ("lost", "moved", "stays"))
    add(archive, farm, ANA)
    crawl(archive)
    lost.move(None), moved.move(ana.drafts), ana.inbox.add(note("fresh"))
    rescued.move(ana.drafts), old.move(None), ana.inbox.expire()
    farm.stale_mail_status = status

    report = crawl(archive)

    assert counts(report) == {"stored": 3, "unchanged": 1, "renamed": 2, "vanished": 3}
    assert "change token has expired" in report["note"]
    assert [states(archive, word)[-1] for word in ("lost", "buried", "dropped", "moved")] == [
        "vanished", "vanished", "vanished", "current"]


def test_a_killed_crawl_loses_nothing_and_keeps_to_four_requests_at_once(archive, farm, ana):
    items = [ana.inbox.add(note(f"bulk n{number}")) for number in range(14)]
    add(archive, farm, ANA)
    kill_crawl(archive, farm, is_download, 5)
    assert ana.most_at_once == 4
    captured = {row["path"] for row in events(archive, "captured")}
    waiting = next(item for item in items if path_of(f"{ANA}/Inbox", item) not in captured)
    waiting.move(ana.drafts), ana.inbox.add(note("bulk late"))
    farm.throttle(1, None)

    assert crawl(archive)["failed"] == 0

    assert where(archive, "bulk", "--latest") == [f"{ANA}/Drafts"] + [f"{ANA}/Inbox"] * 14
    assert len({hit["sha256"] for hit in archive.rows("search", "bulk")}) == 15
    assert verified(archive)
    assert sum(row["throttled"] for row in archive.rows("crawls", "--hosts")) == 1


def test_what_is_refused_or_malformed_fails_alone_and_comes_with_the_next_crawl(archive, farm, ana):
    sealed, paged, vanishing = (ana.inbox.add(note(word)) for word in ("sealed", "paged", "brief"))
    ana.drafts.add(note("refused")), ana.deletions.add(note("served")), ana.purges.add(note("held"))
    sealed.convertible = False
    farm.forbid(ana.drafts), farm.forbid(ana.recoverable)

    def meddle(request):
        if is_download(request) and rest_id(vanishing) in request.route:
            vanishing.move(None)
        return rest_id(paged) in request.route and (200, "<html>Sign in</html>")
    farm.meddle = meddle
    add(archive, farm, ANA)

    report = crawl(archive, status=1)

    failed = left_out(archive, "failed")
    assert set(failed) == {f"{ANA}/Drafts", RECOVERABLE, path_of(f"{ANA}/Inbox", sealed),
                           path_of(f"{ANA}/Inbox", paged)}
    assert "conversion failed" in failed[path_of(f"{ANA}/Inbox", sealed)]
    assert (report["stored"], report["excluded"], archive.count("served")) == (1, 1, 1)
    farm.mend()
    farm.meddle, sealed.convertible = lambda request: None, True
    assert crawl(archive)["stored"] == 4

    # A mailbox that is out of reach answers 404 too.
    sealed.move(None)
    farm.meddle = lambda request: rest_id(sealed) in request.route and (
        404, '{"error": {"code": "MailboxNotEnabledForRESTAPI", "message": "Inactive"}}')
    crawl(archive, status=1)
    assert list(left_out(archive, "failed")) == [path_of(f"{ANA}/Inbox", sealed)]
    assert events(archive, "vanished") == []


def test_a_link_to_another_server_is_not_followed(archive, farm, ana):
    for word in "one", "two", "three":
        ana.inbox.add(note(word))
    add(archive, farm, f"{ANA}/inbox")
    with Farm() as other:
        farm.mail_links = other.url
        crawl(archive, status=1)
        assert other.requests == []
    assert "another server" in left_out(archive, "failed")[f"{ANA}/Inbox"]
    farm.mail_links = None
    crawl(archive)
    assert where(archive, "about") == [f"{ANA}/Inbox"] * 3
    assert not any(farm.secret.encode() in path.read_bytes() for path in files_under(archive.path))


def test_a_tenant_s_mailboxes_are_found_and_those_not_served_are_told(archive, farm, ana):
    ana.inbox.add(note("first"))
    farm.mailbox("o'neil@other.example").inbox.add(note("second"))
    farm.mailbox("printer@corp.example", licensed=False)
    farm.mailbox("guest@away.example", guest=True)
    farm.mailbox("skipped@corp.example").inbox.add(note("skipped"))
    farm.forbid(board := farm.mailbox("board@corp.example"))
    board.inbox.add(note("minutes"))
    add(archive, farm, "exchange://*", "--rules", "exclude skipped@corp.example",
        "--custodians", "ana@corp.example -> Ana Roy")
    assert "overlaps" in archive.refusal("source", "add", "one", ANA, *login(archive, farm))
    assert archive.rows("source", "test", "mail")[0]["found"] == "users: 6"

    assert counts(crawl(archive, status=1)) == {"stored": 2, "excluded": 3, "failed": 1}
    assert "access policy" in left_out(archive, "failed")["exchange://board@corp.example"]
    assert "no mailbox" in left_out(archive, "excluded")["exchange://printer@corp.example"]
    assert sorted(hit["custodian"] for hit in archive.rows("search", "about")) == [
        "Ana Roy", "o'neil@other.example"]
    hire(archive, "ana", "aroy@corp.example")
    assert where(archive, "about", "--as-user", "ana") == [f"{ANA}/Inbox"]

    farm.mend()
    ana.mail = "ana.lee@corp.example"
    assert counts(crawl(archive)) == {"stored": 2, "renamed": 1}
    board.licensed = False
    assert counts(crawl(archive)) == {"excluded": 1}


@pytest.mark.full
def test_a_deleted_user_s_mail_is_gone_after_three_full_crawls(archive, farm, ana):
    ana.inbox.add(note("stays")), farm.mailbox("far@other.example").inbox.add(note("elsewhere"))
    (leaver := farm.mailbox("bo@corp.example")).inbox.add(note("left"))
    add(archive, farm, "exchange://corp.example")
    assert counts(crawl(archive)) == {"stored": 2}
    farm.users.remove(leaver)
    farm.can_list_users = False
    for _ in range(3):
        assert counts(crawl(archive, "--full", "--allow-empty", status=1)) == {"failed": 1}
    farm.can_list_users = True
    assert [crawl(archive, "--full")["vanished"] for _ in range(3)] == [0, 0, 1]


def test_a_message_that_leaves_the_start_is_gone_but_not_one_in_a_new_folder(archive, farm, ana):
    out, within = ana.inbox.add(note("outside")), ana.inbox.add(note("within"))
    add(archive, farm, f"{ANA}/Inbox")
    crawl(archive)
    out.move(ana.drafts)
    once = threading.Lock()

    def meddle(request):
        if request.route.endswith("/delta") and once.acquire(blocking=False):
            within.move(ana.inbox.folder("New"))
    farm.meddle = meddle
    assert counts(crawl(archive)) == {}
    assert counts(crawl(archive)) == {"stored": 1, "renamed": 1, "vanished": 1}
    assert (states(archive, "outside"), states(archive, "within")[-1]) == (["vanished"], "current")


def test_an_erased_message_stays_out_though_its_bytes_differ(archive, farm, ana):
    private = ana.inbox.add(note("private", ("cv.txt", b"salary")))
    ana.inbox.add(note("other"))
    farm.can_list_users, archive = False, Dated(archive.path)
    words = (ANA, *login(archive, farm)[:-2], "--password-file", archive.path.parent / "secret")
    assert archive.ingest(*words)["stored"] == 2
    archive.dispose(archive.summary("erase", "request", "DSR-1", "--reason", "Art. 17",
                                    path_of(f"{ANA}/Inbox", private)))
    private.move(ana.drafts)
    assert counts(archive.ingest(*words)) == {"unchanged": 1, "excluded": 1}


def test_an_expired_message_stays_out_when_it_or_its_folder_moves(archive, farm, ana):
    deals, archive = ana.top.folder("Deals"), Dated(archive.path)
    deleted, _, edited = (deals.add(note(word)) for word in ("deleted", "filed", "edited"))
    add(archive, farm, ANA)
    archive.apply(policy(("Mail", "records = all")))
    crawl(archive)
    archive.day = 400
    archive.dispose(archive.plan())
    deleted.move(ana.deletions), edited.edit(note("rewritten"))
    deals.name = "Closed"
    assert counts(crawl(archive)) == {"stored": 1, "excluded": 2}
    assert where(archive, "about") == [f"{ANA}/Closed"] and archive.count("rewritten") == 1


def test_what_cannot_work_is_refused_with_its_cause(archive, farm, ana):
    for words, cause in [(("exchange://ana",), "USER@DOMAIN"),
                         (("exchange://corp.example/Inbox",), "USER@DOMAIN"),
                         ((ANA, "--login", "ntlm"), "no login by ntlm"),
                         ((ANA, "--keytab", "/etc/keytab"), "does not go with")]:
        assert cause in archive.refusal("source", "add", "mail", *words, *login(archive, farm))
    add(archive, farm, f"{ANA}/Inbxo", "exchange://bo@corp.example", "exchange://crop.example")
    troubles = [row["trouble"] for row in archive.rows("source", "test", "mail", status=1)]
    assert ["no folder there" in troubles[0], "is invalid" in troubles[1],
            "no user" in troubles[2]] == [True] * 3
    assert counts(crawl(archive, status=1)) == {"failed": 3}
