"""Mailboxes over IMAP, against Dovecot."""
import itertools
import re
import threading

import pytest

from crawling import counts, crawl, events, left_out, paths, running, secret, state
from dovecot import Dovecot, Relay, letter, quoted
from harness import Item, files_under, wait_for, write
from test_destruction import destroy

PLACEHOLDER = (b"MIME-Version: 1.0\r\nFrom: Microsoft Exchange Server 2010\r\nTo: ana@corp.example"
               b"\r\nSubject: Retrieval using the IMAP4 protocol failed for the following\r\n"
               b" message: 3\r\n\r\nThe server couldn't retrieve the following message:\r\n")


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def box(dovecot):
    return dovecot.mailbox()


@pytest.fixture
def relay(dovecot):
    with Relay(dovecot) as between:
        yield between


def add(archive, dovecot, *words, password=None, name="mail"):
    archive.run("source", "add", name, *words, "--ca", dovecot.ca, "--tries", "1",
                "--password", secret(archive, password or dovecot.password, name))


def trouble(archive, name="mail"):
    return archive.rows("source", "test", name, status=1)[0]["trouble"]


def with_body(reply, uid, body):
    """`body` is what follows BODY[] for that message; with None, nothing is said of it."""
    found = re.search(rb"\* \d+ FETCH \(UID %d [^\r]*BODY\[\] (\{(\d+)\}\r\n)" % uid, reply)
    if not found:
        return reply
    end = found.end() + int(found[2])
    if body is None:
        return reply[:found.start()] + reply[reply.index(b"\n", end) + 1:]
    return reply[:found.start(1)] + body + reply[end:]


def test_first_crawl_changes_and_expunges_leave_the_mailbox_untouched(archive, dovecot, box, relay):
    url = box.url(relay.port)
    big = letter("drawings", "0123456789abcdef {5}\r\n" * 60_000)
    first, second = box.add("INBOX", letter("lease"), letter("rent"), flags=r"(\Answered Client)",
                            date='"05-Mar-2024 10:30:00 +0100"')
    names = {"Vertr&AOQ-ge/R&-D": "Verträge/R&D", 'say "no" \\ 50%41': 'say "no" \\ 50%2541',
             "NIL": "NIL", "&ZeVnLIqe-": "日本語"}
    others = [f"{url}/{shown}/{box.add(name, letter('other'))[0]}" for name, shown in names.items()]
    box.add("INBOX/Large", big)
    add(archive, dovecot, url)
    survey = archive.summary("source", "survey", "mail")
    assert survey["documents"] == 7 and survey["bytes"] > len(big)

    assert counts(crawl(archive)) == {"stored": 7}
    assert paths(archive, query="subject:other") == sorted(others)
    assert archive.contents("subject:drawings") == [big]
    lease = Item(archive, f"{url}/INBOX/{first}")
    assert (lease.content, lease.custodian) == (letter("lease"), box.user)
    shown = archive.printed("show", lease.id)
    assert "2024-03-05T09:30:00Z" in shown and r"\Answered Client" in shown
    assert rb"\Seen" not in box.within("INBOX", "FETCH", first, "FLAGS")[0]
    assert {command.split()[0] for command in relay.commands} <= {
        b"CAPABILITY", b"LOGIN", b"NAMESPACE", b"LIST", b"GETACL", b"EXAMINE", b"FETCH", b"UID",
        b"LOGOUT"}

    box.within("INBOX", "STORE", first, "+FLAGS", r"(\Seen \Flagged)")
    box.add("INBOX", letter("notice"))
    relay.commands.clear()
    assert counts(crawl(archive)) == {"stored": 1}
    assert relay.sent(b"FETCH") == [b"FETCH 2:3 (UID)",
                                    b"UID FETCH 3 (UID INTERNALDATE FLAGS BODY.PEEK[])"]
    box.expunge("INBOX", second)
    box.add("INBOX", letter("reminder"))
    assert counts(crawl(archive)) == {"stored": 1, "vanished": 1}
    assert state(archive, f"{url}/INBOX/{second}") != state(archive, lease.path)
    relay.commands.clear()
    assert counts(crawl(archive, "--full")) == {"unchanged": 8}
    assert not relay.sent(b"BODY")
    assert counts(crawl(archive, "--reread")) == {"unchanged": 8}
    assert len(relay.sent(b"BODY")) == 6


def test_new_numbers_moves_and_renames_lose_and_double_nothing(archive, dovecot, box, relay):
    url = box.url()
    names = box.add("Deals", *map(letter, ("dropped", "twin", "twin", "kept", "lost", "purged")))
    (filed,) = box.add("INBOX", letter("filed"))
    box.add("Junk", letter("junk"))
    box.expunge("Deals", names[0])
    add(archive, dovecot, url)
    assert counts(crawl(archive)) == {"stored": 7}

    # What has been destroyed stays out under its new number, and holds up nothing.
    destroy(archive, "--bar", archive.only("subject:purged")["id"])
    box.expunge("Deals", names[4])
    box.renumber("Deals")
    assert box.add("Deals", letter("fresh"))[0].split("-")[0] != names[0].split("-")[0]
    assert counts(crawl(archive)) == {"stored": 1, "unchanged": 3, "excluded": 1, "vanished": 1}
    box.do("select", "Deals")
    box.expunge("Deals", "0-" + box.do("uid", "SEARCH", "SUBJECT", "purged")[0].decode())
    assert paths(archive, query="subject:twin") == [f"{url}/Deals/{name}" for name in names[1:3]]

    for path in files_under(archive.path / "state"):
        path.unlink()
    assert counts(crawl(archive)) == {"unchanged": 6}

    box.do("rename", "Deals", "Closed")
    box.within("INBOX", "MOVE", filed, "Closed")
    box.do("delete", "Junk")
    assert counts(crawl(archive)) == {"stored": 5, "renamed": 5, "vanished": 1}
    moved = archive.only("subject:filed", "--latest")
    assert [row["path"] for row in archive.rows("history", moved["path"])] == [
        f"{url}/INBOX/{filed}", moved["path"]]
    assert archive.count("subject:twin", "--latest") == 2
    assert counts(crawl(archive, "--full")) == {"unchanged": 5}

    archive.run("source", "move", "mail", url, box.url(relay.port), "--reason", "New server")
    box.renumber("Closed")
    assert counts(crawl(archive)) == {"stored": 5, "renamed": 5}


def test_shared_folders_have_their_owners_and_their_rights(archive, dovecot, box):
    other = dovecot.mailbox()
    box.add("INBOX", letter("private"))
    box.add("Open", letter("open"))
    other.add("Team", letter("team"))
    other.add("Told", letter("told"))
    for who, rights in (("anyone", "lr"), ("-cy", "r"), ("di", "l"), ("-$temps", "r")):
        box.do("setacl", "Open", quoted(who), rights)
    other.do("setacl", "Team", box.user, "lra")
    other.do("setacl", "Team", "$legal", "lr")
    other.do("setacl", "Told", box.user, "lr")
    dovecot.put("public/.News", {"new/1": letter("news"),
                                 "dovecot-acl": f"user={box.user} lra\nuser=cy lr\n"})
    add(archive, dovecot, box.url())
    people = {"owner": [box.user], "cy": ["cy"], "di": ["di"], "ed": ["ed", "--group", "legal"],
              "flo": ["flo", "--group", "temps"]}
    for name, account in people.items():
        archive.run("user", "add", name, "--role", "employee", "--account", *account)

    def found(user):
        return {hit["path"].split("/")[-2] for hit in archive.rows("search", "size>0", "--as-user",
                                                                   user)}

    assert "permissions were not captured" in crawl(archive)["note"]
    assert {hit["path"].split("/", 3)[3].rpartition("/")[0]: hit["custodian"]
            for hit in archive.rows("search", "size>0")} == {
        "INBOX": box.user, "Open": box.user, f"Others/{other.user}/Team": other.user,
        f"Others/{other.user}/Told": other.user, "Public/News": None}
    assert {name: found(name) for name in people} == {
        "owner": {"INBOX", "Open", "Team", "News"}, "cy": {"News"}, "di": set(),
        "ed": {"Open", "Team"}, "flo": set()}

    box.do("deleteacl", "Open", "anyone")
    other.do("deleteacl", "Team", box.user)
    assert counts(crawl(archive)) == {"unchanged": 1}
    assert found("ed") == set() and found("owner") == {"INBOX", "Open", "News"}
    other.do("setacl", "Team", box.user, "lra")
    assert counts(crawl(archive)) == {"unchanged": 1}
    assert found("ed") == {"Team"}


def test_what_a_server_withholds_fails_alone_and_comes_later(archive, dovecot, box, relay):
    url = box.url(relay.port)
    forged = b"Received: from mx by mail\r\n" + PLACEHOLDER
    names = box.add("INBOX", *(letter(f"number {n}") for n in range(1, 8)), forged)
    box.add("Hidden", letter("hidden"))
    box.add("Short", letter("listed"), letter("unlisted"))

    def as_exchange(command, reply):
        if command == b'EXAMINE "Hidden"':
            return reply.splitlines()[-1].split()[0] + b" NO [NOPERM] Not yours\r\n"
        if command == b"FETCH 1:2 (UID)":
            return reply.replace(b"* 2 FETCH (UID 2)\r\n", b"")
        reply = re.sub(rb"RFC822.SIZE \d+", b"RFC822.SIZE 99999", reply)
        for uid, body in ((3, b"{%d}\r\n%s" % (len(PLACEHOLDER), PLACEHOLDER)), (4, None),
                          (5, b"NIL"), (6, b'""')):
            reply = with_body(reply, uid, body)
        if command.startswith(b"UID FETCH 4 "):
            return reply.split()[0] + b" NO The requested message could not be converted\r\n"
        return reply[:reply.index(b"number 7")] if b"number 7" in reply else reply

    relay.edit = as_exchange
    add(archive, dovecot, url)
    assert counts(crawl(archive, status=1)) == {"stored": 4, "failed": 7}
    failed = {path.removeprefix(url): why for path, why in left_out(archive, "failed").items()}
    for name, words in zip(names[2:7], ("Exchange sends a notice", "could not be converted",
                                        "sends nothing", "sends nothing", "connection was lost")):
        assert words in failed[f"/INBOX/{name}"]
    assert "Not yours" in failed["/Hidden"]
    assert failed["/Short"] == "it counts 2 messages and lists 1"

    relay.edit = lambda command, reply: reply
    assert counts(crawl(archive)) == {"stored": 7, "unchanged": 4}
    assert archive.contents('subject:"number 7"') == [letter("number 7")]


def test_a_bad_listing_or_a_failed_fetch_takes_nothing_for_gone(archive, dovecot, box, relay):
    names = box.add("Deals", *map(letter, ("dropped", "one", "two")))
    box.add("Old", letter("three"))
    box.expunge("Deals", names[0])
    add(archive, dovecot, box.url(relay.port))
    assert counts(crawl(archive)) == {"stored": 3}

    relay.edit = lambda command, reply: reply.replace(b'"/" Deals', b'"/" "Deals')
    assert counts(crawl(archive, status=1)) == {"failed": 1}
    relay.edit = lambda command, reply: re.sub(rb"\* \d FETCH \(UID 3\)\r\n", b"", reply)
    assert counts(crawl(archive, "--full", status=1)) == {"unchanged": 2, "failed": 1}

    box.renumber("Deals")
    box.do("rename", "Old", "New")
    relay.edit = lambda command, reply: reply[:40] if b"BODY" in command else reply
    assert counts(crawl(archive, status=1)) == {"failed": 3}
    relay.edit = lambda command, reply: reply
    assert counts(crawl(archive)) == {"unchanged": 2, "stored": 1, "renamed": 1}


def test_a_killed_crawl_goes_on_while_the_mailbox_changes(archive, dovecot, box, relay):
    dovecot.put(f"{box.user}/box", {f"cur/{n}.x:2,": letter(f"bulk {n}") for n in range(260)})
    (late,) = box.add("Later", letter("late"))
    box.add("Renamed", letter("renamed"))
    reached, released, batches = threading.Event(), threading.Event(), itertools.count(1)

    def stall(command, reply):
        if b"bulk" in reply and next(batches) == 2:
            reached.set()
            released.wait(60)
        return reply

    relay.edit = stall
    add(archive, dovecot, box.url(relay.port), "--requests", "1", "--pause", "1ms")
    with running(archive, "crawl") as process:
        wait_for(reached.is_set)
        wait_for(lambda: events(archive, "captured"))
        process.kill()
    released.set()
    box.expunge("Later", late)
    box.do("rename", "Renamed", "Other")

    assert "failed" not in counts(crawl(archive))
    assert archive.count("subject:bulk") == 260
    assert any("/Other/" in path for path in paths(archive, query="subject:renamed"))
    assert counts(crawl(archive, "--full")) == {"unchanged": 261}


def test_tls_is_verified_and_no_password_goes_in_the_clear_unasked(archive, dovecot):
    box = dovecot.mailbox("ana@example")
    box.add("INBOX", letter("secure"))
    for name, url in (("implicit", box.url(dovecot.tls, "imaps")), ("upgraded", box.url())):
        add(archive, dovecot, url, name=name)
        assert archive.rows("source", "test", name)[0]["warnings"] == []
        archive.run("source", "change", name, "--ca", "")
        assert "give 'ca'" in trouble(archive, name)
    add(archive, dovecot, box.url().replace("localhost", "127.0.0.1"), name="misnamed")
    assert "127.0.0.1" in trouble(archive, "misnamed").split(": ", 1)[1]

    with Relay(dovecot, proxy=True) as proxy:
        archive.run("source", "change", "upgraded", "--proxy", f"http://127.0.0.1:{proxy.port}")
        assert "in the clear, and was not sent" in trouble(archive, "upgraded")
        assert proxy.commands[0] == b"CAPABILITY" and not proxy.sent(b"LOGIN")
        archive.run("source", "change", "upgraded", "--unencrypted", "yes")
        assert "in the clear" in archive.rows("source", "test", "upgraded")[0]["warnings"][0]
        assert counts(crawl(archive, "upgraded")) == {"stored": 1}
    assert archive.only("subject:secure")["custodian"] == "ana@example"


def test_one_login_opens_many_mailboxes_and_a_wrong_one_is_given_up(archive, dovecot, relay):
    boxes = [dovecot.mailbox() for _ in range(5)]
    for box in boxes:
        box.add("INBOX", letter("hello"))
        box.add("Private", letter("private"))
    urls = [box.url(relay.port) for box in boxes]
    absent = urls[0].replace(boxes[0].user, "nobody-here")
    add(archive, dovecot, absent, *urls, "--user", dovecot.master, "--rules", "exclude /Private",
        password="wrong")
    assert counts(crawl(archive, status=1)) == {"failed": 6}
    assert len(relay.sent(b"AUTHENTICATE")) == 3

    secret(archive, dovecot.master_password, "mail")
    assert counts(crawl(archive, status=1)) == {"stored": 5, "excluded": 5, "failed": 1}
    assert "does not exist" in left_out(archive, "failed")[absent]
    assert {hit["custodian"] for hit in archive.rows("search", "hello")} == {
        box.user for box in boxes}

    text = (f"start = {urls[0]}/INBOX\n  {urls[1]}\nuser = {{mailbox}}*{dovecot.master}\n"
            f"password = {secret(archive, dovecot.master_password)}\n"
            f"[login {urls[1]}]\npassword = {secret(archive, dovecot.password, 'own')}\n")
    archive.run("source", "change", "mail", "--file", write(archive.path.parent / "source", text))
    relay.commands.clear()
    archive.run("source", "test", "mail")
    assert [command.split()[1].decode() for command in relay.sent(b"LOGIN")] == [
        f'"{boxes[0].user}*{dovecot.master}"', f'"{boxes[1].user}"']


@pytest.mark.parametrize("mechanism", [b"OAUTHBEARER", b"XOAUTH2"])
def test_a_token_is_renewed_when_the_server_ends_its_session(archive, dovecot, box, relay,
                                                             mechanism):
    box.add("INBOX", letter("token"))
    dovecot.token_owner, dovecot.token_requests = box.user, []

    def expire(command, reply):
        if b"BODY" in command and len(dovecot.token_requests) == 1:
            dovecot.tokens.clear()
            return b"* BYE Session invalidated - AccessTokenExpired\r\n"
        return reply.replace(b" AUTH=OAUTHBEARER", b"") if mechanism == b"XOAUTH2" else reply

    relay.edit = expire
    add(archive, dovecot, box.url(relay.port), "--user", dovecot.client_id, "--token-url",
        dovecot.token_url, "--tenant", "corp", password=dovecot.client_secret)
    assert counts(crawl(archive)) == {"stored": 1}
    assert relay.sent(b"AUTHENTICATE") == [b"AUTHENTICATE " + mechanism] * 3
    assert [form["scope"] for form in dovecot.token_requests] == ["https://localhost/.default"] * 2


def test_ingest_with_another_delimiter_and_a_server_of_few_connections(archive, tmp_path):
    with Dovecot(separator=".", connections=2, ssl="no") as dovecot:
        box = dovecot.mailbox()
        for number in range(12):
            box.add(f"Years.{number}", letter("yearly"))
        password = write(tmp_path / "password", dovecot.password + "\r\n")
        words = (box.url() + "/", "--password-file", password)
        for expected in {"stored": 12}, {"unchanged": 12}:
            assert counts(archive.ingest(*words)) == expected
            wait_for(lambda: dovecot.sessions() == 1)
        assert f"{box.url()}/Years/11/" in "".join(paths(archive))
        assert "no such folder" in archive.warned("ingest", box.url() + "/Years.1", *words[1:],
                                                  status=1)


def test_a_server_cannot_put_the_password_in_the_log(archive, dovecot, box, relay):
    relay.edit = lambda command, reply: (
        reply.split()[0] + b" BAD " + command + b"\r\n" if b"LOGIN" in command else reply)
    add(archive, dovecot, box.url(relay.port), password='hunter"22')
    assert counts(crawl(archive, status=1)) == {"failed": 1}
    (reason,) = left_out(archive, "failed").values()
    assert "login was refused" in reason and "hunter" not in reason


@pytest.mark.parametrize("words, message", [
    (["imap://mail.corp.example/"], "USER@HOST"),
    (["imap://ana:pw@mail.corp.example/"], "may hold no login"),
    (["imap://ana@mail.corp.example/", "--login", "ntlm"], "no login by ntlm"),
    (["imap://ana@mail.corp.example/", "--keytab", "/k"], "does not go with")])
def test_what_imap_cannot_do_is_refused(archive, words, message):
    assert message in archive.refusal("source", "add", "mail", *words)


@pytest.mark.full
def test_a_server_that_falls_silent_fails_that_folder(archive, dovecot, box, relay):
    box.add("INBOX", letter("heard"))
    box.add("Silent", letter("unheard"))
    released = threading.Event()

    def stall(command, reply):
        if command == b'EXAMINE "Silent"':
            released.wait(60)
        return reply

    relay.edit = stall
    add(archive, dovecot, box.url(relay.port), "--timeout", "5s")
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert "stayed silent" in left_out(archive, "failed")[f"{box.url(relay.port)}/Silent"]
    released.set()
    assert counts(crawl(archive)) == {"stored": 1}


@pytest.mark.full
def test_an_answer_without_an_end_fails_that_folder(archive, dovecot, box, relay):
    box.add("INBOX", letter("heard"))
    box.add("Endless", letter("unheard"))
    relay.edit = lambda command, reply: (
        b"* OK\r\n" * 20_000_000 * (command == b'EXAMINE "Endless"') + reply)
    add(archive, dovecot, box.url(relay.port))
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert "20 million" in left_out(archive, "failed")[f"{box.url(relay.port)}/Endless"]
