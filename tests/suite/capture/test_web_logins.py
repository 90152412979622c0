"""Logins, TLS and proxies against Apache, and where a secret may go."""
import base64
import contextlib
import re
import secrets
import threading
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from apache import run
from crawling import counts, crawl, left_out, running, secret
from evidence_tools import traces
from harness import write
from servers import free_port, serving
from web_tools import add, add_file, breakdown, page, reasons, taken

NAMES = [f"{number}.txt" for number in range(20)]
LOGINS = ["basic", "digest", "form"]


@pytest.fixture
def web(apache):
    apache.empty()
    for folder in (*LOGINS, "kerberos", "open"):
        apache.put({f"{folder}/index.html": page(*NAMES)})
        apache.put({f"{folder}/{name}": f"{folder} {name}" for name in NAMES})
    return apache


def account(archive, web, login=None, password=None):
    way = ("--form", web.url + "/login.html") if login == "form" else ("--login", login)
    return (*(way if login else ()), "--user", web.user,
            "--password", secret(archive, password or web.password))


def spellings(web):
    return web.password, base64.b64encode(f"{web.user}:{web.password}".encode()).decode()


def attempts(web):
    return [each for each in web.log() if each.authorization or each.method == "POST"]


@pytest.mark.parametrize("folder, login", [*zip(LOGINS, LOGINS), ("basic", None), ("digest", None)])
def test_a_password_opens_a_site_and_is_kept_nowhere(archive, web, folder, login):
    add(archive, f"{web.url}/{folder}/", *account(archive, web, login))
    said = archive.run("source", "test", "web")
    assert (b"unencrypted" in said.stdout + said.stderr) == (folder != "digest")
    assert counts(crawl(archive)) == {"stored": 21}
    assert counts(crawl(archive)) == {"unchanged": 21}
    assert {each.user for each in web.log() if each.path.endswith("/7.txt")} - {None} == {web.user}
    assert traces(archive, *spellings(web), f"{folder} 7.txt") == [f"{folder} 7.txt"]
    assert web.password not in archive.printed("log", "--json")


@pytest.mark.parametrize("login", LOGINS)
def test_a_wrong_password_fails_the_crawl_and_nothing_seems_gone(archive, web, login):
    add(archive, f"{web.url}/{login}/", *account(archive, web, login))
    crawl(archive)
    secret(archive, "xqzwrong")
    web.forget()
    said = breakdown(archive, "--full")
    assert "the login was refused" in said and "xqzwrong" not in said
    assert 1 <= len(attempts(web)) <= 3 and traces(archive, "xqzwrong") == []


@pytest.mark.parametrize("login", [None, "digest", "form"])
def test_an_open_start_page_does_not_let_a_wrong_password_lock_the_account(archive, web, login):
    web.put({"index.html": page(*(f"{login or 'basic'}/{name}" for name in NAMES))})
    add(archive, web.url, *account(archive, web, login, "wrong"))
    assert "the login was refused" in archive.warned("crawl", status=1)
    assert 1 <= len(attempts(web)) <= 3
    secret(archive, web.password)
    crawl(archive)
    assert len(taken(archive, web.url)) == 21


@pytest.mark.parametrize("login, cause", [("basic", "401"), ("form", "login page")])
def test_a_site_that_needs_a_login_says_so(archive, web, login, cause):
    add(archive, f"{web.url}/{login}/")
    assert cause in breakdown(archive)


def test_a_secret_comes_from_the_environment_or_a_command(archive, web, tmp_path):
    add(archive, web.url + "/basic/", "--user", web.user, "--password", "env WEB_WORD")
    assert "WEB_WORD" in breakdown(archive)
    assert crawl(archive, env={"WEB_WORD": web.password})["stored"] == 21
    word = write(tmp_path / "word", web.password + "\r\n")
    archive.run("source", "change", "web", "--password", f"command cat {word}")
    assert crawl(archive)["unchanged"] == 21
    assert archive.ingest(web.url + "/digest/", "--user", web.user,
                          "--password-file", word)["stored"] == 21
    assert traces(archive, *spellings(web)) == []


def test_no_process_shows_the_secret(archive):
    def family(process):
        yield Path(f"/proc/{process}/cmdline").read_bytes()
        yield Path(f"/proc/{process}/environ").read_bytes()
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                with contextlib.suppress(PermissionError):
                    yield from family(child)

    def answer(request, _):
        if request.path == "/a":
            arrived.set()
            looked.wait(60)
        return 200, page("a").encode(), {"Content-Type": "text/html"}

    arrived, looked = threading.Event(), threading.Event()
    with serving(answer) as url:
        add(archive, url, "--login", "basic", "--user", "ana",
            "--password", secret(archive, "xqzword"))
        with running(archive, "crawl") as process:
            assert arrived.wait(60)
            shown = b"".join(family(process.pid))
            looked.set()
    assert b"muniment-worker" in shown and b"xqzword" not in shown


@pytest.mark.parametrize("login", ["basic", "form", "cookie"])
def test_no_secret_follows_a_redirect_or_a_link_to_another_server(archive, web, login):
    same_name = web.other_url.replace("127.0.0.1", "localhost")
    web.put({"s/index.html": page("a.txt", "b.txt", f"{same_name}/open/3.txt"),
             ".htaccess": f"Redirect 302 /s/a.txt {web.other_url}/open/1.txt\n"
                          f"Redirect 307 /s/b.txt {same_name}/open/2.txt\n"
                          f"Redirect 302 /sitemap.xml {same_name}/open/map.xml"})
    add(archive, web.url + "/s/", "--hops", "1", *account(archive, web, login))
    assert crawl(archive)["stored"] == 4
    sent = {(each.port, bool(each.authorization or each.cookie)) for each in web.log()
            if each.path not in ("/login.html", "/dologin")}
    assert sent == {(web.ports["plain"], True), (web.ports["other"], False)}


def test_a_path_has_a_login_of_its_own(archive, web):
    web.put({"index.html": page("basic/1.txt", "digest/1.txt", "open/1.txt", "form/1.txt")})
    right, wrong = secret(archive, web.password), secret(archive, "wrong", "other")
    add_file(archive, f"start = {web.url}\n" + "".join(
        f"[login {web.url}/{login}]\nlogin = {login}\nuser = ana\npassword = {word}\n"
        for login, word in (("basic", right), ("digest", wrong)))
        + f"[login {web.url}/form]\nform = {web.url}/login.html\nuser = ana\npassword = {right}\n")
    crawl(archive, status=1)
    assert taken(archive, web.url) == {"/", "/basic/1.txt", "/open/1.txt", "/form/1.txt"}
    assert "refused" in reasons(archive, "failed", web.url)["/digest/1.txt"]
    assert {each.path for each in web.log() if each.authorization} == {
        "/basic/1.txt", "/digest/1.txt"}


def test_kerberos_takes_a_ticket_or_a_keytab(archive, web):
    realm = web.kerberos()
    add(archive, web.url + "/kerberos/", "--login", "kerberos")
    assert "Kerberos ticket" in breakdown(archive, env=realm.bare_env)
    assert crawl(archive, env=realm.env)["stored"] == 21
    archive.run("source", "change", "web", "--keytab", realm.keytab)
    assert crawl(archive, "--full", env=realm.bare_env)["unchanged"] == 21
    assert {each.user for each in web.log() if each.status == 200} == {realm.principal}
    assert not (web.folder / "no-ticket").exists()


def test_a_cookie_is_sent_and_not_spent_on_a_link_that_logs_out(archive, web):
    web.put({"form/index.html": page("1.txt", "logout.php", "logout-policy.txt"),
             "form/logout-policy.txt": "lock the screen"})
    cookie = f"Cookie: session=tests-user={web.user}&tests-pw={web.password}"
    add(archive, web.url + "/form/", "--login", "cookie", "--password", secret(archive, cookie))
    assert crawl(archive)["stored"] == 3
    assert left_out(archive, "excluded") == {web.url + "/form/logout.php": "it would end the login"}
    secret(archive, "session=lapsed")
    assert "login page" in breakdown(archive)
    assert traces(archive, web.password) == []


class Portal:
    """Its form carries a token, and each session lasts for twenty documents."""

    def __init__(self, inline):
        self.inline, self.left, self.logins, self.lock = inline, {}, 0, threading.Lock()

    def form(self):
        token = secrets.token_hex(8)
        return 200, (
            '<form action="/f"><input name="q"><input type="hidden" name="in" value="all"></form>'
            '<form method="post" action="/enter">'
            f'<input type="hidden" name="token" value="{token}">'
            '<input type="email" name="who"><input type="password" name="word"></form>').encode(), {
            "Content-Type": "text/html", "Set-Cookie": f"id={token}; Path=/"}

    def __call__(self, request, body):
        cookie = "".join(re.findall(r"id=(\w+)", request.headers.get("Cookie", "")))
        with self.lock:
            if request.path == "/enter":
                sent = parse_qs(body.decode())
                if sent != {"token": [cookie], "who": ["ana"], "word": ["a&b é"]}:
                    return self.form()
                self.logins += 1
                self.left[session := secrets.token_hex(8)] = 20
                return 303, b"", {"Location": "/", "Set-Cookie": f"id={session}; Path=/"}
            if not request.path.startswith("/d/"):
                return self.form() if request.path == "/door" else (404, b"")
            if not self.left.get(cookie):
                return self.form() if self.inline else (302, b"", {"Location": "/door?back=1"})
            self.left[cookie] -= 1
            return 200, page(*range(90), text=request.path).encode(), {"Content-Type": "text/html"}


@pytest.mark.parametrize("inline", [False, True])
def test_a_session_that_lapses_is_renewed_as_often_as_it_takes(archive, inline):
    with serving(portal := Portal(inline)) as url:
        add(archive, url + "/d/", "--form", url + "/door", "--user", "ana",
            "--password", secret(archive, "a&b é"))
        assert counts(crawl(archive)) == {"stored": 91}
    assert portal.logins >= 5


def test_a_form_that_posts_to_another_server_gets_no_password(archive, web):
    web.put({"login.html": f'<form action="{web.other_url}/dologin"><input name="httpd_username">'
                           '<input name="httpd_password" type="password"></form>'})
    add(archive, web.url + "/form/", *account(archive, web, "form"))
    assert "another server" in breakdown(archive)
    assert attempts(web) == []


def test_a_server_must_have_a_certificate_from_a_known_authority_for_its_name(archive, web):
    add(archive, web.tls_url + "/basic/", *account(archive, web, "basic"))
    assert "give 'ca'" in breakdown(archive)
    add(archive, web.tls_url.replace("localhost", "127.0.0.1") + "/basic/", "--ca", web.ca,
        *account(archive, web, "basic"), name="misnamed")
    assert "host name" in breakdown(archive, "misnamed")
    assert web.log() == []
    archive.run("source", "change", "web", "--ca", web.ca)
    assert archive.summary("source", "test", "web")["warnings"] == []
    assert crawl(archive, "web")["stored"] == 21


def test_a_client_certificate_is_shown_and_its_key_may_have_a_password(archive, web, tmp_path):
    add(archive, web.mutual_url + "/open/", "--ca", web.ca)
    assert "client certificate" in breakdown(archive)
    run("openssl", "pkey", "-in", web.client_key, "-out", tmp_path / "key", "-aes128",
        "-passout", "pass:xqzkey")
    archive.run("source", "change", "web", "--certificate", web.client_certificate,
                "--key", tmp_path / "key", "--key-password", secret(archive, "wrong"))
    assert "private key" in breakdown(archive)
    secret(archive, "xqzkey")
    assert crawl(archive)["stored"] == 21
    assert traces(archive, "xqzkey") == []


@pytest.mark.parametrize("scheme, method", [("url", "GET"), ("tls_url", "CONNECT")])
def test_requests_go_through_the_proxy_and_name_a_contact(archive, web, scheme, method):
    add(archive, getattr(web, scheme) + "/open/", "--ca", web.ca, "--proxy", web.proxy_url,
        "--contact", "records@corp.example")
    assert crawl(archive)["stored"] == 21
    log = web.log()
    assert {each.method for each in log if each.proxied} == {method}
    ((agent, sender),) = {(each.agent, each.sender) for each in log if not each.proxied}
    assert re.fullmatch(r"Muniment/[\d.]+ \(\+records@corp.example\)", agent)
    assert sender == "records@corp.example"
    archive.run("source", "change", "web", "--tries", "1",
                "--proxy", f"http://127.0.0.1:{free_port()}")
    assert "through the proxy" in breakdown(archive)


@pytest.mark.parametrize("scheme", ["url", "tls_url"])
def test_a_proxy_gets_its_own_login_and_a_wrong_one_just_once(archive, web, scheme):
    add(archive, getattr(web, scheme) + "/open/", "--ca", web.ca, "--proxy", web.guarded_proxy_url,
        "--proxy-user", web.user, "--proxy-password", secret(archive, "wrong"))
    assert "the proxy refused the login" in breakdown(archive)
    assert [each.user for each in web.log()].count(web.user) == 1
    secret(archive, web.password)
    assert crawl(archive)["stored"] == 21
    assert attempts(web) == [] and traces(archive, *spellings(web)) == []
