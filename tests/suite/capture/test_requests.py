"""The server under requests that are wrong, large, slow or dear; and its log of them."""
import contextlib
import json
import os
import select
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import open_folder, wait_for, write
from serving import Server


@pytest.fixture
def counsel(server):
    return server.sign_in("counsel")


def test_a_parameter_is_checked_and_never_read_as_an_option(counsel, firm):
    for parameters, cause in [({"limit": "many"}, "a whole number"),
                              ({"latest": "maybe"}, "true or"),
                              ({"syntax": "sql"}, "dtsearch|kql"), ({"zone": "a\nb"}, "one line"),
                              ({"sort": ["a", "b"]}, "twice"), ({"archive": "/"}, "takes no"),
                              ({"limit": 201}, "at most")]:
        assert cause in counsel.refusal(400, "GET", "/search", query="price", **parameters)
    assert "an id" in counsel.refusal(400, "GET", "/items/%2Fetc%2Fpasswd")
    assert "default|sec" in counsel.refusal(400, "POST", "/matters/Acme/productions",
                                            production="a", profile="/etc/passwd")
    assert counsel.get("/search", query="--help")["hits"] == 0
    assert counsel.post("/matters", name="--archive=/")["name"] == "--archive=/"
    for target in ("/api/search?query=%ff", "/api/search?query=a%00b", "/api/search?query=%"):
        assert counsel.send("GET", target).status == 400


@pytest.mark.parametrize("body, kind, status", [
    (b"name=Cole", "application/x-www-form-urlencoded", 415), (b"{", "application/json", 400),
    (b'["Cole"]', "application/json", 400),
    (b'{"name": "a", "name": "b"}', "application/json", 400),
    (b'{"name": "a\\u0000b"}', "application/json", 400), (b"[" * 100_000, "application/json", 400),
    (b" " * 1_500_000, "application/json", 413),
    (iter([b" " * 800_000] * 2), "application/json", 413),
], ids=["form", "cut", "list", "twice", "nul", "deep", "large", "chunked"])
def test_a_bad_body_is_refused(counsel, body, kind, status):
    reply = counsel.send("POST", "/api/matters", body, {"Content-Type": kind})
    assert (reply.status, list(reply.json)) == (status, ["error"])


def test_a_head_and_a_whole_address_are_answered_as_a_get_of_the_path(counsel, server, firm):
    target = f"/api/items/{firm.ids['budget.txt']}/content"
    head = counsel.send("HEAD", target)
    assert (head.status, head.headers["Content-Length"], head.body) == (200, "21", b"")
    assert server.client().send("HEAD", target).status == 401
    assert counsel.send("GET", server.address + target).body == b"The budget, in draft."


def test_a_list_is_paged_and_counted(counsel):
    everything = counsel.get("/log", last=30)
    for offset, limit in ((0, 1), (7, 5), (28, 5), (30, 5), (99, 5), (3, 0)):
        reply = counsel.call("GET", "/log", last=30, offset=offset, limit=limit).json
        assert (reply["data"], reply["total"]) == (everything[offset:offset + limit], 30)


def test_nothing_that_is_served_can_run_or_be_framed(counsel, server, firm, share):
    name = 'a"; b\r\nSet-Cookie: é.html'
    write(share / name, "<script>pwn()</script><p>Hello")
    firm.ingest(share)
    item = firm.only("hello")["id"]

    page = server.client().send("GET", "/documents/anything")
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
    assert b"http" not in page.body
    content, html = (counsel.call("GET", f"/items/{item}/{part}") for part in ("content", "html"))
    assert content.headers["Content-Type"] == "application/octet-stream"
    assert content.headers["Content-Disposition"] == (
        "attachment; filename*=UTF-8''a%22%3B%20b%0D%0ASet-Cookie%3A%20%C3%A9.html")
    assert b"Hello" in html.body and b"pwn" not in html.body
    for reply in (content, html):
        assert reply.headers["Content-Security-Policy"].endswith("; sandbox")
        assert (reply.headers["X-Content-Type-Options"], reply.headers["Cache-Control"]) == (
            "nosniff", "no-store")


def test_bytes_that_fail_their_check_are_not_sent(counsel, firm):
    for pack in (firm.path / "volumes").glob("content-*/*.pack"):
        pack.chmod(0o600)
        pack.write_bytes(bytes(len(pack.read_bytes())))
    assert "not delivered" in counsel.refusal(500, "GET",
                                              f"/items/{firm.ids['budget.txt']}/content")


@pytest.mark.parametrize("start", [b"", b"GET / HTTP/1.1\r\nX-Slow: ",
                                   b"POST /api/session HTTP/1.1\r\nHost: localhost\r\n"
                                   b"X-Requested-With: a\r\nContent-Length: 5000\r\n\r\n"],
                         ids=["silent", "headers", "body"])
def test_a_client_that_dawdles_is_cut_off(firm, start):
    with Server(firm, "--patience", "1 second") as server, \
            socket.create_connection(("127.0.0.1", server.port), timeout=0.1) as slow:
        slow.sendall(start)

        def is_cut_off():
            try:
                slow.sendall(b"a" if start else b"")
                return slow.recv(100) == b""
            except TimeoutError:
                return False
            except ConnectionError:
                return True
        wait_for(is_cut_off)


def is_answered(client):
    return client.call("GET", "/search", query="budget").status == 200


def signal_each(clerks, number):
    for clerk in clerks:
        with contextlib.suppress(ProcessLookupError):
            os.kill(clerk, number)


def stall(server, client):
    """Stops the clerks that there are, so that the next request takes for ever."""
    wait_for(lambda: is_answered(client) and server.clerks())
    signal_each(server.clerks(), signal.SIGSTOP)


def slowed(server):
    own, clerks = os.getpriority(os.PRIO_PROCESS, 0), set()
    for clerk in server.clerks():
        with contextlib.suppress(ProcessLookupError):
            clerks |= {clerk} if os.getpriority(os.PRIO_PROCESS, clerk) > own else set()
    return clerks


def ask_dearly(server, other, counsel, name):
    """Gives its query and connection. A clerk that starts after the stall answers, so try again."""
    for query in (f"{name}{attempt}" for attempt in range(5)):
        stall(server, other)
        before, connection = slowed(server), server.connect()
        connection.request("GET", f"/api/search?query={query}", headers=counsel.headers)

        def has_answer():
            return select.select([connection.sock], [], [], 0)[0]
        wait_for(lambda: slowed(server) - before or has_answer())
        signal_each(set(server.clerks()) - slowed(server), signal.SIGCONT)
        if not has_answer():
            return query, connection
        connection.close()
    pytest.fail("no query was held up")


def test_dear_queries_hold_nobody_up_and_end_when_their_client_leaves(server, counsel):
    other = server.sign_in("admin")
    waiting = dict(ask_dearly(server, other, counsel, name) for name in ("dear", "dearer"))
    dear = slowed(server)
    assert other.names("budget") == counsel.names("budget") == ["budget.txt"]

    for connection in waiting.values():
        connection.close()
    wait_for(lambda: not dear & set(server.clerks()))
    assert [entry["cause"] for entry in server.accesses() if entry["query"] in waiting] == [
        "it was cancelled"] * 2


def test_a_query_has_a_time_limit(firm):
    with Server(firm, "--time-limit", "1 second") as server:
        counsel = server.sign_in("counsel")
        stall(server, counsel)
        assert "took longer" in counsel.refusal(503, "GET", "/search", query="price")
        signal_each(server.clerks(), signal.SIGCONT)


def test_a_dead_clerk_costs_one_request(server, counsel):
    stall(server, counsel)
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(counsel.refusal, 500, "GET", "/search", query="price")
        wait_for(lambda: slowed(server))
        signal_each(server.clerks(), signal.SIGKILL)
        assert "died" in asked.result()
    assert counsel.names("budget") == ["budget.txt"]


def test_searches_views_downloads_and_refusals_are_in_the_ledger_even_after_a_kill(server, firm):
    reviewer, item = server.sign_in("reviewer"), f"/items/{firm.ids['list.txt']}"
    reviewer.names("price", matter="Acme")
    reviewer.get("/reading", query="pri", matter="Acme")
    for part in ("", "/text", "/pages"):
        reviewer.get(item + part, matter="Acme")
    reviewer.get(item + "/content", matter="Acme")
    reviewer.refusal(404, "GET", f"/items/{firm.ids['salaries.txt']}", matter="Acme")
    reviewer.refusal(403, "GET", "/search", query="price", matter="Bolt")
    server.process.kill()
    server.process.wait()

    entries = Server(firm).accesses()
    assert {entry["actor"].split(":")[0] for entry in entries} == {"reviewer"}
    record = firm.ids["proposal.eml"]
    assert list(dict.fromkeys((entry["kind"], entry.get("matter"), entry.get("id"), entry["hits"])
                              for entry in entries)) == [
        ("login", None, None, None), ("search", "Acme", None, 5), ("view", "Acme", record, None),
        ("download", "Acme", record, None), ("refusal", "Acme", firm.ids["salaries.txt"], None),
        ("refusal", "Bolt", None, None)]


def test_no_route_searches_or_shows_a_document_off_the_record(counsel, server, firm):
    seen, other = firm.ids["budget.txt"], firm.ids["salaries.txt"]
    counsel.get(f"/items/{seen}")
    counsel.get(f"/items/{seen}/diff/{other}")
    counsel.post("/taggings", matter="Acme", tag="Hot", ids=[seen])
    counsel.post("/untaggings", matter="Acme", tag="Hot", query="price")
    counsel.get("/exceptions/counts")
    counsel.get("/exceptions/counts", within="name:drawing")
    counsel.get("/search.csv", query="budget")

    assert [(entry["kind"], entry.get("id") or entry["request"], entry["hits"])
            for entry in server.accesses()[1:]] == [
        ("view", seen, None), ("view", other, None), ("search", "POST /api/untaggings", 5),
        ("search", "GET /api/exceptions/counts", None), ("search", "GET /api/search.csv", 1)]


def test_only_a_page_that_says_so_lags_behind_a_crawl(firm, share):
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    stopped_clock = {"LD_PRELOAD": str(library), "FAKETIME": "2030-01-01 00:00:00",
                     "NO_FAKE_STAT": "1"}
    with Server(firm, env=stopped_clock) as server:
        counsel = server.sign_in("counsel")
        counsel.names("budget")
        firm.ingest(write(share / "new.txt", "zebra").parent)
        page = counsel.call("GET", "/search", query="zebra").json
        assert page["data"]["hits"] == 0 and "may not be all" in page["trouble"]
        assert b"new.txt" in counsel.get("/search.csv", query="zebra")


def test_a_crawl_that_stores_nothing_still_closes_a_document_to_employees(server, firm):
    share = open_folder()
    write(share / "zebra.txt", "zebra")
    firm.run("source", "add", "Share", share)
    firm.run("crawl", "Share")
    firm.run("source", "change", "Share", "--rules", "exclude *.txt")
    employee = server.sign_in("employee")
    assert employee.names("zebra") == ["zebra.txt"]
    firm.run("crawl", "Share")
    assert employee.names("zebra") == []


def test_nothing_is_shown_while_it_cannot_be_recorded(counsel, server, firm):
    counsel.get("/log", last=1)
    (firm.path / "state/accesses.taken").mkdir()
    (firm.path / "state/accesses").mkdir()
    assert "cannot record" in counsel.refusal(503, "GET", "/search", query="price")
    for name in ("accesses", "accesses.taken"):
        (firm.path / "state" / name).rmdir()
    assert counsel.names("budget") == ["budget.txt"]


def test_a_destroyed_record_leaves_the_server_and_the_log_of_its_views(counsel, server, firm):
    item = firm.ids["ledger-2009.txt"]
    counsel.get(f"/items/{item}/pages", query="accounts")
    assert "ledger-2009.txt" in counsel.names("accounts")
    counsel.get("/log", last=1)
    plan = firm.summary("dispose", "plan")["plan"]
    firm.run("dispose", "approve", plan)
    firm.run("dispose", "run", plan)

    def removed_files_held_open():
        return [link for process in (server.process.pid, *server.clerks())
                for descriptor in Path(f"/proc/{process}/fd").iterdir()
                if (link := os.path.realpath(descriptor)).endswith("(deleted)")]
    wait_for(lambda: not removed_files_held_open())
    assert counsel.names("accounts") == []
    assert "destroyed" in counsel.refusal(410, "GET", f"/items/{item}/text")
    assert "accounts" not in json.dumps([entry for entry in server.accesses()
                                         if entry.get("kind") != "search"])


def test_an_auditor_and_a_records_manager_learn_of_no_matter(counsel, server, firm):
    item = firm.ids["reply.eml"]
    counsel.post("/matters", name="Canary", description="canary")
    counsel.post("/holds", matter="Canary", name="Suit", reason="Filed", query="price OR canary")
    counsel.post("/taggings", matter="Canary", tag="canary", note="canary", ids=[item])
    counsel.post("/saved-searches", matter="Canary", name="canary", query="canary")
    counsel.names("canary", matter="Canary")
    counsel.names("matter:Canary")
    counsel.get(f"/items/{item}/text", matter="Canary", query="canary")
    counsel.refusal(400, "GET", "/search", query="canary AND", matter="Canary")
    counsel.refusal(404, "GET", "/search", query="price", matter="Canari")

    for user in ("auditor", "records"):
        client = server.sign_in(user)
        assert client.refusal(403, "GET", "/tags", matter="Canary") == client.refusal(
            403, "GET", "/tags", matter="Absent")
        for route in ("/session", "/holds", "/tags", "/saved-searches", "/log.csv", "/searches.csv",
                      "/health", f"/items/{item}", f"/items/{item}/why", f"/items/{item}/trail"):
            assert b"canar" not in client.call("GET", route).body.lower(), (user, route)
        assert "searched in a matter" in client.get("/searches.csv").decode()
    assert b"canary" in counsel.get("/searches.csv", matter="Canary")


@pytest.mark.parametrize("user", ["auditor", "records"])
def test_the_log_confirms_no_guess_at_a_matters_name(server, user):
    client = server.sign_in(user)

    def told_of(guess):
        client.refusal(403, "GET", "/tags", matter=guess)
        client.refusal(403, "GET", f"/matters/{guess}")
        client.names(f"{guess} AND zebra")
        return [entry["summary"].replace(guess, "") for entry in client.get("/log", last=3)]
    assert told_of("Acme") == told_of("Cole")


def test_no_refusal_or_acknowledgement_names_a_matter(counsel, server):
    records, employee = server.sign_in("records"), server.sign_in("employee")
    records.post("/scopes", name="Wide", query="price")
    counsel.post("/matters", name="Canary", within="scope:Wide")
    assert records.refusal(400, "DELETE", "/scopes/Wide") == (
        "a matter depends on 'Wide' and would stop working; ask counsel")
    assert "Canary" in counsel.refusal(400, "DELETE", "/scopes/Wide")

    counsel.post("/holds", matter="Canary", name="Suit", reason="Filed", custodians=["Sales"])
    (notice,) = counsel.post("/holds/Suit/notices")
    assert employee.post(f"/session/notices/{notice['notice']}/acknowledgement") == {}
    assert employee.get("/session/notices")[0]["state"] == "acknowledged"
