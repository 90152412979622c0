"""Who gets into the web application: passwords, sessions, tokens and a proxy's word."""
import ssl
import subprocess
from datetime import datetime, timedelta, timezone

import pytest

from harness import wait_for, write
from serving import PASSWORD, Server

SECRET = "a secret of the proxy's own"


def told(server):
    return [(entry["actor"].split(":")[0], entry["kind"]) for entry in server.accesses()]


def test_a_new_archive_lets_nobody_in(archive):
    with Server(archive) as server:
        said = server.client().refusal(401, "POST", "/session", user="admin", password="admin")
    assert "there is no user yet" in said and "there is no user yet" in server.errors.read_text()


def test_a_wrong_name_and_a_wrong_password_get_one_answer_and_no_typed_name_is_kept(server):
    said = {server.client().refusal(401, "POST", "/session", user=user, password="wrong")
            for user in ("counsel", "my secret password")}
    assert said == {"the name or the password is wrong"}
    server.sign_in("COUNSEL").data("DELETE", "/session")

    assert told(server) == [("counsel", "refusal"), ("unknown", "refusal"), ("counsel", "login"),
                            ("counsel", "logout")]
    assert "secret password" not in str(server.accesses())


def test_guesses_are_limited_for_one_name_and_a_flood_is_told_once(server):
    replies = [server.client().call("POST", "/session", user="counsel", password=password)
               for password in ["wrong"] * 5 + [PASSWORD] * 20]

    assert [reply.status for reply in replies] == [401] * 5 + [429] * 20
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 900
    server.sign_in("admin")
    assert told(server).count(("counsel", "refusal")) == 6


def test_a_program_with_a_dead_token_keeps_nobody_from_signing_in(server):
    program = server.client(Authorization="Bearer muniment_revoked")
    statuses = [program.send("GET", "/api/session").status for _ in range(102)]
    assert statuses == [401] * 100 + [429] * 2
    assert server.sign_in("counsel").names("budget") == ["budget.txt"]


def test_a_session_ends_with_signing_out_a_new_password_or_a_disabling(server, firm):
    first, second, third = (server.sign_in("counsel") for _ in range(3))
    cookie = first.headers["Cookie"]
    first.data("DELETE", "/session")
    server.client(Cookie=cookie).refusal(401, "GET", "/session")

    second.data("PUT", "/session/password", password=PASSWORD, new_password="quite another phrase")
    assert second.get("/session")["user"]["name"] == "counsel"
    assert "sign in again" in third.refusal(401, "GET", "/session")

    firm.run("user", "change", "counsel", "--disable")
    firm.run("user", "change", "counsel", "--enable")
    second.refusal(401, "GET", "/session")


def test_a_change_of_role_holds_from_the_next_request(server, firm):
    counsel = server.sign_in("counsel")
    assert "salaries.txt" in counsel.names("price")
    firm.run("user", "change", "counsel", "--role", "employee")
    assert counsel.names("price") == []
    counsel.refusal(403, "GET", "/matters")


def test_an_idle_session_ends_though_its_screen_keeps_asking(firm):
    with Server(firm, "--idle", "1 second") as server:
        client = server.sign_in("counsel")
        background = {"X-Muniment-Background": "yes"}
        assert client.call("GET", "/jobs", headers=background).status == 200
        wait_for(lambda: client.call("GET", "/jobs", headers=background).status == 401)


def test_an_auditor_is_kept_out_once_their_time_is_up(server, firm):
    auditor = server.sign_in("auditor")
    soon = datetime.now(timezone.utc) + timedelta(seconds=2)
    firm.run("user", "change", "auditor", "--until", f"{soon:%Y-%m-%dT%H:%M:%SZ}")
    wait_for(lambda: auditor.call("GET", "/session").status == 401)
    said = server.client().refusal(401, "POST", "/session", user="auditor", password=PASSWORD)
    assert said == "the account has expired"


def test_a_temporary_password_opens_nothing_but_its_change(server):
    server.sign_in("admin").post("/users", name="new", role="counsel", temporary=True,
                                 new_password="only for the first day")
    client = server.sign_in("new", "only for the first day")
    assert "password of your own" in client.refusal(403, "GET", "/search", query="price")
    client.refusal(400, "PUT", "/session/password", password="only for the first day",
                   new_password="short")
    client.data("PUT", "/session/password", password="only for the first day",
                new_password=PASSWORD)
    assert client.names("budget") == ["budget.txt"]
    assert "first day" not in str(server.accesses())


def test_a_token_acts_as_its_user_until_revoked_and_signs_nothing(server, firm):
    token = server.sign_in("records").post("/session/tokens", name="Script")
    program = server.client(**{"Authorization": f"Bearer {token['secret']}",
                               "X-Requested-With": None})
    plan = program.post("/plans")
    assert plan["made_by"] == "records (web)"
    assert "not a token" in program.refusal(403, "POST", f"/plans/{plan['plan']}/approvals",
                                            list=plan["list"], password=PASSWORD)
    program.refusal(403, "POST", "/session/tokens", name="Another")
    server.sign_in("counsel").refusal(404, "DELETE", f"/session/tokens/{token['id']}")
    program.names("price")

    firm.run("token", "revoke", token["id"])
    program.refusal(401, "GET", "/search", query="price")
    assert [entry["token"] for entry in server.accesses()
            if entry["kind"] == "search"] == [token["id"]]
    assert token["secret"] not in firm.printed("log", "--json")


def test_an_approval_is_of_the_list_that_was_read(server, firm):
    records = server.sign_in("records")
    plan = records.post("/plans")
    route = f"/plans/{plan['plan']}"
    records.post(f"{route}/strikes", ids=[firm.ids["ledger-2009.txt"]], reason="Keep")
    records.refusal(400, "POST", f"{route}/approvals", list=plan["list"], password=PASSWORD)
    records.refusal(400, "POST", f"{route}/approvals", list=records.get(route)["list"])
    assert records.get(route)["approvals"] == []


@pytest.mark.parametrize("headers", [{"X-Requested-With": None}, {"Sec-Fetch-Site": "cross-site"},
                                     {"Sec-Fetch-Site": "same-site"}])
def test_another_site_cannot_make_a_browser_act(server, firm, headers):
    server.sign_in("counsel").refusal(403, "POST", "/matters", name="Forged", headers=headers)
    server.client().refusal(403, "POST", "/session", user="counsel", password=PASSWORD,
                            headers=headers)
    assert "Forged" not in firm.printed("matter", "list")


def test_a_name_that_was_pointed_at_this_machine_is_not_answered(server):
    assert server.client(Host="elsewhere.example").send("GET", "/").status == 421
    assert server.client(Host=f"localhost:{server.port}").send("GET", "/").status == 200


def behind_proxy(firm, tmp_path, *options):
    return Server(firm, "--origin", "https://archive.example", "--proxy-header", "X-User",
                  "--proxy-secret-file", write(tmp_path / "secret", SECRET + "\r\n"), *options)


def through(server, user, secret=SECRET, **more):
    return server.client(**{"X-User": user, "X-Muniment-Proxy": secret, "Host": "archive.example",
                            "X-Forwarded-For": "192.0.2.1, 192.0.2.7", **more})


def test_the_proxy_is_believed_only_with_its_secret(firm, tmp_path):
    with behind_proxy(firm, tmp_path) as server:
        for secret in (None, SECRET[:-1], SECRET.upper()):
            through(server, "admin", secret).refusal(401, "GET", "/session")
        through(server, "stranger").refusal(403, "GET", "/session")
        assert through(server, "counsel").get("/session")["by"] == "proxy"
        through(server, "counsel").names("price")
    assert told(server) == [("unknown", "refusal"), ("counsel", "login"), ("counsel", "search")]
    assert server.accesses()[-1]["address"] == "192.0.2.7"


def test_a_temporary_password_approves_nothing_behind_a_proxy_either(firm, tmp_path):
    firm.add_user("new", "records-manager", "--temporary")
    with behind_proxy(firm, tmp_path) as server:
        client = through(server, "new")
        plan = client.post("/plans")
        route, own = f"/plans/{plan['plan']}/approvals", "quite another phrase"
        assert "of your own" in client.refusal(403, "POST", route, list=plan["list"],
                                               password=PASSWORD)
        client.data("PUT", "/session/password", password=PASSWORD, new_password=own)
        assert client.post(route, list=plan["list"], password=own)["state"] == "approved"


def test_the_proxy_can_bring_employees_with_their_groups(firm, tmp_path):
    firm.run("user", "change", "employee", "--account", "40000")
    with behind_proxy(firm, tmp_path, "--admit-employees", "--groups-header", "X-Groups") as server:
        user = through(server, "40001", **{"X-Groups": "hr, 40002"}).get("/session")["user"]
        assert (user["role"], user["accounts"], user["groups"]) == (
            "employee", ["40001"], ["hr", "40002"])
        assert "salaries.txt" not in through(server, "40001").names("price")
    assert firm.summary("user", "show", "40001")["password"] == "none"


def test_over_tls_the_cookie_is_for_this_host_and_no_script(firm, tmp_path):
    certificate, key = tmp_path / "site.pem", tmp_path / "site.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    with Server(firm, "--certificate", certificate, "--key", key,
                tls=ssl.create_default_context(cafile=certificate)) as server:
        client = server.client()
        reply = client.call("POST", "/session", user="counsel", password=PASSWORD)
        assert client.get(f"/items/{firm.ids['budget.txt']}/content") == b"The budget, in draft."
    name, *marks = reply.headers["Set-Cookie"].split("; ")
    assert name.startswith("__Host-") and reply.headers["Strict-Transport-Security"]
    assert set(marks) == {"Path=/", "HttpOnly", "SameSite=Strict", "Secure"}
    assert "certificate" in firm.refusal("serve", "--listen", "0", "--certificate", key, "--key",
                                         key)


@pytest.mark.parametrize("options, cause", [
    (("--listen", "0.0.0.0:0"), "plain HTTP is for this machine alone"),
    (("--listen", "nowhere"), "give HOST:PORT"),
    (("--proxy-header", "X-User"), "anybody could send the header"),
    (("--origin", "http://archive.example"), "must be like https://"),
    (("--idle", "soon"), "--idle"),
])
def test_an_unsafe_or_wrong_start_is_refused(firm, options, cause):
    assert cause in firm.refusal("serve", *options)


@pytest.mark.parametrize("secret", ["short", "with a no-break\u00a0space", SECRET + "\nand more"])
def test_a_secret_that_a_proxy_could_not_send_is_refused(firm, tmp_path, secret):
    assert "ASCII characters" in firm.refusal("serve", "--proxy-header", "X-User",
                                              "--proxy-secret-file", write(tmp_path / "s", secret))


def test_one_server_has_an_archive_and_a_passphrase_is_given_once(firm, tmp_path):
    passphrase = write(tmp_path / "passphrase", "open sesame")
    firm.run("key", "passphrase", "--new-passphrase-file", passphrase)
    with Server(firm, "--passphrase-file", passphrase) as server:
        firm.refusal("serve", "--listen", "0", "--passphrase-file", passphrase)
        passphrase.unlink()
        assert server.sign_in("counsel").names("budget") == ["budget.txt"]
