"""Alerts: what is news, to whom it goes, and what happens when it cannot be sent."""
import base64
import fcntl
import hmac
import json
import shutil
import socket
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from builders.pictures import encode, writing
from crawling import running
from harness import UNPRIVILEGED, Archive, days_later, flip, wait_for, write
from mail_server import LOGIN, SECRET, MailServer, certificate_in
from servers import serving
from strikes import killed_at
from visitors import Visitor

ORIGIN = "https://archive.example.com"
ACME = ("--matter", "Acme")
TO_LEGAL = ("--mail", "legal@example.com")
UNTENDED = ("--skip", "verification,copies,drills,disk")


class Watched(Archive):
    def arrive(self, name, content, *options, custodian="Sales"):
        """The id of a new document."""
        path = write(self.path.parent / custodian / name, content)
        self.ingest(path.parent, "--custodian", custodian, *options)
        return self.summary("show", path)["id"]

    def watch(self, *options, name="Prices", query="price"):
        return self.summary("alert", "add", name, "--query", query, *(options or TO_LEGAL))

    def post(self, *options, **more):
        """The mail that a run sends."""
        self.run("alert", "run", *options, **more)
        return self.server.take()

    def news(self, *options, **more):
        return [message.ids for message in self.post(*options, **more)]

    def states(self):
        return [(row["state"], row["cause"]) for row in self.rows("alert", "list")]


@pytest.fixture(scope="module")
def server():
    with MailServer() as running_server:
        yield running_server


@pytest.fixture(scope="module")
def original(tmp_path_factory, server):
    archive = Watched.create(tmp_path_factory.mktemp("alerts") / "archive")
    archive.arrive("old.txt", "the old price")
    archive.run("matter", "create", "Acme", "--within", "custodian:sales")
    archive.run("matter", "create", "Bolt")
    for role, *more in (["administrator"], ["records-manager"], ["counsel"], ["reviewer", *ACME],
                        ["auditor", "--until", "2099-01-01"], ["employee"]):
        archive.run("user", "add", role, "--role", role, "--mail", f"{role}@example.com", *more)
    archive.run("alert", "mail", "--server", server.address, "--security", "none",
                "--sender", "Archív <archive@example.com>", "--origin", ORIGIN + "/")
    return archive


@pytest.fixture
def watched(original, server, tmp_path):
    archive = Watched(original.copy(tmp_path / "archive").path)
    archive.server, server.inbox, server.unknown, server.refusal = server, [], set(), None
    return archive


class Hook(list):
    status = 204

    def __call__(self, request, body):
        self.append((request.path, request.headers, body))
        return self.status, b"", {"Location": "/elsewhere"}

    def data(self):
        return [json.loads(body)["data"] for *_, body in self]


@pytest.fixture
def hook():
    calls = Hook()
    with serving(calls) as calls.origin:
        calls.options = ("--webhook", calls.origin + "/hooks/t0ken")
        yield calls


def health(archive, **options):
    return [row["reason"] for row in archive.summary("health", status=1, **options)["reasons"]
            if row["check"] == "alerts"]


def test_each_new_item_is_told_once_with_links_and_nothing_of_its_content(watched):
    watched.watch(*TO_LEGAL, *ACME, "--stem", query='price OR "a&b"')
    new = watched.arrive("merger.txt", "price of the takeover")
    watched.arrive("lunch.txt", "lunch")
    watched.arrive("board.txt", "price", custodian="Board")

    (message,) = watched.post()

    assert message["Subject"] == "[Muniment] Prices: 1 new item"
    assert message["From"] == "Archív <archive@example.com>"
    assert f"\n{ORIGIN}/documents/{new}?matter=Acme\n" in message.text and message.ids == [new]
    link = urlsplit(message.text.split()[-1])
    assert link.path == "/search" and parse_qs(link.query) == {
        "q": ['price OR "a&b"'], "matter": ["Acme"], "stem": ["true"]}
    assert not any(word in message.text for word in ("merger", "takeover", "Sales"))
    assert watched.post() == watched.post("--now") == []
    assert "sent an alert by mail to legal@example.com, with 1 hit" in watched.printed("log", *ACME)


def test_an_item_is_news_when_it_comes_to_match_however_old_it_is(watched):
    memo = watched.arrive("memo.txt", "lunch")
    scan = watched.arrive("scan.png", encode(writing("The price is agreed"), "PNG"), "--no-ocr")
    watched.watch(*TO_LEGAL, *ACME, query="price OR tag:hot")
    typed = watched.arrive("typed.txt", "price", "--no-ocr")
    (message,) = watched.post()
    assert message.ids == [typed] and "1 item in its scope could not be wholly" in message.text

    watched.run("ocr")
    assert watched.news() == [[scan]]
    for verb, news in (("add", [[memo]]), ("remove", []), ("add", [])):
        watched.run("tag", verb, "Hot", memo, *ACME)
        assert watched.news() == news


def test_an_index_that_lags_delays_news_and_loses_none(watched, tmp_path):
    shutil.copytree(watched.path / "index", tmp_path / "earlier")
    before = watched.arrive("before.txt", "price one")
    shutil.rmtree(watched.path / "index")
    shutil.copytree(tmp_path / "earlier", watched.path / "index")
    watched.watch()
    assert watched.post() == []
    for shard in watched.path.glob("index/shard*"):
        shard.unlink()
    shutil.rmtree(watched.path / "state/alerts")
    assert watched.post() == []

    watched.run("rebuild")

    assert watched.news() == [[before]]


def test_a_saved_search_is_followed_through_its_changes(watched):
    lunch = watched.arrive("lunch.txt", "lunch")
    watched.run("saved", "add", "Pricing", "price", *ACME)
    watched.run("alert", "add", "Prices", "--saved", "pricing", *ACME, *TO_LEGAL)
    watched.run("saved", "change", "Pricing", "price OR lunch", "--rename", "Wider", *ACME)
    watched.run("matter", "change", "Acme", "--rename", "Acme & Co")

    (message,) = watched.post()

    assert message.ids == [lunch]
    assert "/search?q=search%3A%22Wider%22&matter=Acme%20%26%20Co\n" in message.text
    watched.run("saved", "remove", "Wider", *ACME)
    assert "saved search was removed" in watched.warned("alert", "run", status=1)
    watched.run("matter", "close", "Acme")
    assert watched.states() == [("stopped", "the matter is closed")] and health(watched) == []


def test_users_text_stays_text(watched):
    name = "Prix €\r\nBcc: spy@example.com =?UTF-8?B?QQ==?= " + "é" * 60
    watched.watch(*TO_LEGAL, "--names", name=name)
    new = watched.arrive("a\n.\nQUIT\u202e.txt", "price")

    (message,) = watched.post()

    assert message["Subject"] == f"[Muniment] {' '.join(name.split())}: 1 new item"
    (line,) = [line for line in message.text.splitlines() if "QUIT" in line]
    assert line.startswith(new) and "of Sales" in line and "\u202e" not in line


def test_every_makes_a_digest(watched):
    watched.watch(*TO_LEGAL, "--every", "day")
    first = watched.arrive("1.txt", "price 1")
    assert watched.news() == [[first]]
    later = [watched.arrive(f"{n}.txt", f"price {n}") for n in (2, 3)]

    assert watched.news() == [] and watched.news(**days_later(1)) == [later]


def test_a_failed_delivery_is_shown_and_tried_later_for_that_address_alone(watched, server):
    alert = watched.watch(*TO_LEGAL, "--mail", "Gone <gone@example.com>")["id"]
    first = watched.arrive("1.txt", "price 1")
    server.unknown.add("gone@example.com")

    tries = watched.rows("alert", "run", status=1)

    assert [(row["to"], row["sent"]) for row in tries] == [("legal@example.com", True),
                                                           ("gone@example.com", False)]
    ((state, cause),) = watched.states()
    assert state == "failing" and "550 No such user here" in cause and "gone@example.com" in cause
    (reason,) = health(watched)
    assert alert in reason and "Prices" not in reason
    server.take(), server.unknown.clear()
    second = watched.arrive("2.txt", "price 2")
    assert watched.news() == [[second]]
    server.refusal = "452 Out of room"
    assert "452 Out of room" in watched.warned("alert", "run", "--now", status=1)
    server.refusal = None
    assert watched.news(**days_later(1)) == [[first, second]]
    assert watched.states() == [("active", None)] and health(watched) == []
    assert "is 'muniment daemon'" in health(watched, **days_later(3))[0]


def test_a_kill_or_a_lost_state_costs_a_repeat_and_never_a_miss(watched):
    alert = watched.watch()["id"]
    known = watched.path / f"state/alerts/{alert}-0.known"
    watched.post()
    new = watched.arrive("new.txt", "price")

    killed_at(f"{known}.new", "rename", "-C", watched.path, "alert", "run")

    sent, again = watched.post()
    assert sent.ids == again.ids == [new] and sent["Message-ID"] == again["Message-ID"]
    flip(known, -1)
    assert watched.news("--now") == [[new]]
    shutil.rmtree(watched.path / "state")
    assert watched.news() == [[new]] and watched.news("--now") == []
    watched.run("alert", "remove", "prices")
    assert watched.post() == [] and not known.exists()


def test_runs_at_once_send_once(watched):
    watched.watch()
    new = watched.arrive("new.txt", "price")
    with open(watched.path / "state/alerts.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert watched.post() == []
        runs = [watched.start("alert", "run", "--now") for _ in range(3)]

    assert [run.communicate() and run.returncode for run in runs] == [0, 0, 0]
    assert watched.news() == [[new]]


def test_a_run_with_nothing_new_opens_no_index_and_writes_nothing(watched):
    watched.watch()
    watched.arrive("new.txt", "price")
    watched.post()
    before = {path: path.read_bytes() for path in watched.path.glob("state/alerts/*")}
    for shard in watched.path.glob("index/shard*"):
        shard.write_bytes(b"not a database" * 100)

    assert watched.printed("alert", "run") == ""
    assert {path: path.read_bytes() for path in before} == before
    watched.run("alert", "run", "--now", status=1)


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_over_tls_with_a_login(watched, tmp_path, security):
    certificate, password = certificate_in(tmp_path), write(tmp_path / "password", "wrong\n")
    watched.watch()
    watched.watch(name="More")
    new = watched.arrive("new.txt", "price")
    with MailServer(certificate, wrapped=security == "tls") as watched.server:
        watched.run("alert", "mail", "--server", watched.server.address, "--security", security,
                    "--login", LOGIN, "--password", f"file {password}")
        assert "certificate" in watched.warned("alert", "run", status=1)
        watched.run("alert", "mail", "--ca", certificate)
        assert "refused the login: 535" in watched.warned("alert", "run", status=1)
        assert watched.server.logins == 1
        write(password, f"\ufeff{SECRET}\r\n")

        assert watched.news("--now") == [[new], [new]]

    assert watched.server.logins == 3
    assert SECRET not in watched.printed("alert", "mail") + watched.printed("log")


def test_news_waits_for_a_server_that_is_down(watched, server):
    watched.watch()
    new = watched.arrive("new.txt", "price")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        watched.run("alert", "mail", "--server", f"127.0.0.1:{deaf.getsockname()[1]}")
        assert "onnect" in watched.warned("alert", "run", status=1)

    watched.run("alert", "mail", "--server", server.address)

    assert watched.news() == [[new]]


def test_starttls_is_never_given_up(watched):
    watched.watch()
    watched.run("alert", "test", "Prices")
    assert watched.server.take()[0]["Subject"].endswith("a test")
    watched.run("alert", "mail", "--security", "STARTTLS")

    assert "STARTTLS" in watched.warned("alert", "test", "Prices", status=1)
    assert watched.server.take() == []


def test_a_webhook_is_signed_follows_no_redirect_and_is_tried_again(watched, hook):
    secret = watched.watch(*hook.options, *ACME)["secret"]
    new = watched.arrive("new.txt", "price")
    for hook.status in 307, 503:
        assert f"answered {hook.status}" in watched.warned("alert", "run", "--now", status=1)
    hook.status = 200

    watched.run("alert", "run", "--now")

    assert [path for path, *_ in hook] == ["/hooks/t0ken"] * 3
    assert len({headers["webhook-id"] for _, headers, _ in hook}) == 1
    _, headers, body = hook[-1]
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert headers["webhook-signature"] == "v1," + base64.b64encode(
        hmac.digest(key, signed, "sha256")).decode()
    assert abs(int(headers["webhook-timestamp"]) - time.time()) < 600
    assert headers["Content-Type"] == "application/json"
    assert hook.data()[-1]["items"] == [{"id": new, "url": f"{ORIGIN}/documents/{new}?matter=Acme"}]
    assert "t0ken" not in watched.printed("log", "--all-matters", "--json")
    assert not any(key in path.read_bytes() for path in watched.path.glob("index/*"))


def test_a_flood_is_counted_in_a_mail_and_paged_to_a_webhook(watched, hook):
    watched.watch()
    watched.watch(*hook.options, name="Hook")
    watched.arrive("box.mbox", "".join(
        f"From a@example.com Fri Mar 15 23:30:00 2019\nFrom: a@example.com\nSubject: {n}\n\n"
        "price\n\n" for n in range(1050)))

    (message,) = watched.post()

    assert "1,050 new items" in message["Subject"] and "and 850 more" in message.text
    assert [page["count"] for page in hook.data()] == [1000, 50]
    assert len({item["id"] for page in hook.data() for item in page["items"]}) == 1050
    assert watched.post("--now") == [] and len(hook) == 2


def test_an_alert_has_its_owners_sight_and_address_as_they_are_when_it_is_sent(watched):
    Visitor(watched, "reviewer").run("alert", "add", "Mine", "--query", "price", *ACME,
                                     "--whole-archive")
    hidden = watched.arrive("board.txt", "price", custodian="Board")
    first = watched.arrive("1.txt", "price 1")
    watched.run("user", "change", "reviewer", "--mail", "moved@example.com")
    (message,) = watched.post()
    assert (message["To"], message.ids) == ("moved@example.com", [first])
    assert watched.rows("log", "--last", "1")[0]["actor"].startswith("reviewer:")

    second = watched.arrive("2.txt", "price 2")
    for change, cause in (("--disable", "disabled"), ("--enable --matter Bolt", "the matter")):
        watched.run("user", "change", "reviewer", *change.split())
        assert watched.post("--now") == [] and cause in watched.states()[0][1]
        assert cause in watched.refusal("alert", "test", "Mine")
    assert "price" not in Visitor(watched, "reviewer").printed("alert", "list", "--json")

    watched.run("user", "change", "reviewer", "--role", "counsel", "--matter", "")
    assert watched.news() == [[hidden, second]]


def test_a_visitor_has_only_their_own_alerts_and_an_administrator_all(watched, hook):
    counsel, admin = Visitor(watched, "counsel"), Visitor(watched, "administrator")
    own = counsel.summary("alert", "add", "Prices", "--query=price", "--mail=Counsel@example.com")
    other = admin.summary("alert", "add", "Prices", "--query=price", *hook.options)

    assert [row["id"] for row in counsel.rows("alert", "list")] == [own["id"]]
    assert [row["user"] for row in admin.rows("alert", "list")] == ["counsel", "administrator"]
    for verb in ("remove", "test"):
        assert "no alert" in counsel.refusal("alert", verb, other["id"])
    assert "several" in admin.refusal("alert", "remove", "Prices")
    assert counsel.summary("alert", "mail") == {"configured": True}
    admin.run("alert", "remove", "Prices", "--user", "counsel")
    assert counsel.rows("alert", "list") == []
    watched.run("user", "add", "second", "--role", "administrator")
    watched.run("user", "change", "administrator", "--role", "counsel")
    assert watched.states()[0][0] == "stopped"


@pytest.mark.parametrize("user, command, cause", [
    ("counsel", "add X --query price --mail legal@example.com", "your own account"),
    ("counsel", "add X --query price --webhook http://SERVER/", "your own account"),
    ("counsel", "add X --query price --user administrator", "only an administrator"),
    ("counsel", "list --user nobody", "only an administrator"),
    ("counsel", "add X --failures", "records managers"),
    ("counsel", "run", "only an administrator"),
    ("records-manager", "mail --sender a@example.com", "only an administrator"),
    ("records-manager", "add X --query price --matter Acme", "Acme"),
    ("reviewer", "add X --query price", "only in a matter"),
    ("reviewer", "add X --query price --matter Bolt", "Bolt"),
    ("auditor", "add X --query price", "only reads"),
    ("administrator", "mail --security tls --login a --password env:HOME", "command line"),
    (None, "add X --query price", "--mail or --webhook"),
    (None, "add X --mail a@example.com", "one of --saved"),
    (None, "add X --failures --query price --mail a@example.com", "one of --saved"),
    (None, "add X --failures --matter Acme --mail a@example.com", "do not go"),
    (None, "add X --failures --skip weather --mail a@example.com", "no check 'weather'"),
    (None, "add X --saved Nothing --mail a@example.com", "no saved search"),
    (None, "add X --query price --mail a@example.com,b@example.com", "not one mail address"),
    (None, "add X --query price --mail a@example.com\r\nDATA", "not one mail address"),
    (None, "add X --query price --mail a@example.com --every often", "length of time"),
    (None, "add X --query price --webhook file:///tmp/x", "not an address"),
    (None, "add X --query price --user reviewer --matter Bolt", "does not work in"),
    (None, "mail --server smtp://SERVER/", "HOST:PORT"),
    (None, "mail --server SERVER00000", "HOST:PORT"),
    (None, "mail --security ssl", "starttls, tls or none"),
    (None, "mail --sender Archive", "--sender"),
    (None, "mail --origin archive.example.com", "--origin"),
    (None, "mail --login a --password env:X", "unencrypted"),
    (None, "mail --security tls --login a --password hunter2", "where the secret is"),
    (None, "remove X", "no alert 'X'"),
])
def test_what_is_wrong_or_not_allowed_is_refused(original, server, user, command, cause):
    words = command.replace("SERVER", server.address).split(" ")

    said = (Visitor(original, user) if user else original).refusal("alert", *words)

    assert cause in said and "hunter2" not in said


def test_a_failure_is_told_once_when_it_begins_and_once_when_it_ends(watched, share):
    Visitor(watched, "records-manager").run("alert", "add", "Upkeep", "--failures", *UNTENDED)
    assert watched.post() == []
    write(share / "locked.txt", "no entry").chmod(0)
    watched.run("ingest", share, prefix=UNPRIVILEGED, status=1)
    (began,) = watched.post()
    assert began["Subject"].endswith(": 1 new problem") and "could not capture 1 doc" in began.text

    write(share / "another.txt", "no entry").chmod(0)
    watched.run("ingest", share, prefix=UNPRIVILEGED, status=1)
    assert watched.post() == []
    slow = write(share / "slow.txt", "slow")
    killed_at(slow, "read,pread64", "-C", watched.path, "ingest", share)
    assert watched.rows("crawls")[-1]["outcome"] != "complete" and watched.post() == []

    for path in share.iterdir():
        path.chmod(0o600)
    watched.ingest(share)
    (ended,) = watched.post()
    assert ended["Subject"].endswith(": 1 problem ended") and watched.post("--now") == []


def test_damage_that_comes_and_goes_while_the_webhook_is_down_is_still_told(watched, hook):
    watched.run("verify")
    watched.run("alert", "add", "Upkeep", "--failures", "--skip=copies,drills,disk", *hook.options)
    pack = next(watched.path.glob("volumes/content*/*.pack"))
    hook.status = 500
    for status in (1, 0):
        flip(pack)
        watched.run("verify", status=status)
        watched.run("alert", "run", "--now", status=1)
    hook.status = 200

    watched.run("alert", "run", "--now")

    assert [(change["check"], change["state"]) for change in hook.data()[-1]["changes"]] == [
        ("verification", "began"), ("verification", "ended")]


def test_a_database_file_near_the_cap_needs_attention(tmp_path):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    archive.ingest(write(tmp_path / "share/memo.txt", "memo"))

    def checks():
        return {row["check"] for row in archive.summary("health", status=1)["reasons"]}
    assert "caps" not in checks()
    with open(next(archive.path.glob("index/shard*.db")), "r+b") as shard:
        shard.truncate(950_272)
    assert "caps" in checks()


def test_the_daemon_sends_alerts(watched, share):
    watched.watch()
    write(share / "new.txt", "price")
    watched.run("source", "add", "share", share)
    quiet = [f"--{chore}=never" for chore in ("ocr", "retention", "verify")]

    watched.run("daemon", "--once", *quiet)

    assert len(watched.server.take()) == 1
    with running(watched, "daemon", *quiet, "--alerts", "every second"):
        new = watched.arrive("newer.txt", "price")
        wait_for(lambda: watched.server.inbox)
    assert watched.server.take()[0].ids == [new]


def test_alerts_outlive_the_machine(site, hook):
    secret = site.archive.summary("alert", "add", "Memos", "--query=memo", *hook.options)["secret"]
    site.add("new.txt", b"a memo")
    site.replicate()

    site.restore().run("alert", "run")

    ((_, headers, body),) = hook
    assert hook.data()[0]["items"] == [{"id": site.archive.only("name:new")["id"], "url": None}]
    assert base64.b64decode(headers["webhook-signature"][3:]) == hmac.digest(
        base64.b64decode(secret[6:]),
        f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body, "sha256")
