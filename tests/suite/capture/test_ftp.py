"""Trees of folders over FTP and SFTP, against vsftpd and OpenSSH."""
import os
import shutil
import threading

import pytest

from crawling import counts, crawl, events, left_out, paths, running, secret
from file_servers import Choke, FileServers, StandIn
from harness import SANITIZED, Item, wait_for, write

AWKWARD = ["  two spaces first", "space last ", "a -> b", "-l", "*?[x]", "~", "50%41;type=a",
           ".hidden", "Verträge #1.txt", "Jan  1  2020 x", os.fsdecode(b"latin-\xe4")]
FACTS = (" MLST type*;size*;modify*;unique*;UNIX.mode;UNIX.owner;",)


@pytest.fixture(scope="module")
def servers():
    with FileServers() as both:
        yield both


def add(archive, servers, *words, password=None, name="files"):
    archive.run("source", "add", name, *words, "--user", servers.user, "--tries", "1",
                "--requests", "2", "--ca", servers.ca, "--host-key", servers.host_key,
                "--password", secret(archive, password or servers.password))


def trouble(archive, name="files"):
    return archive.rows("source", "test", name, status=1)[0]["trouble"]


def failures(archive, url):
    return {path.removeprefix(url): why for path, why in left_out(archive, "failed").items()}


@pytest.mark.parametrize("protocol", ["ftp", "sftp"])
def test_first_crawl_change_deletion_and_refusal(archive, servers, protocol):
    top, url = servers.root / protocol, servers.url(protocol, protocol)
    binary = bytes(range(256)) * 5000 + b"\r\n"
    servers.put(protocol, {"pay.txt": "pay 100", "empty": "", " odd */binary": binary,
                           "old/a/b.txt": "b", "shut/c.txt": "c", "dark/d.txt": "d",
                           "locked.txt": "locked"}
                | {f"names/{name}": f"awkward {n}" for n, name in enumerate(AWKWARD)})
    (top / "names/a -> b -> c").symlink_to("x -> y")
    (top / "loop").symlink_to(".")
    add(archive, servers, url, "--custodians", "author ana -> Ana Roy")
    archive.run("user", "add", "ana", "--role", "employee", "--account", "ana")

    assert counts(crawl(archive)) == {"stored": 18, "excluded": 2}
    assert left_out(archive, "excluded") == dict.fromkeys(
        [f"{url}/loop", f"{url}/names/a -> b -> c"], "it is a symbolic link")
    assert {hit["path"]: archive.get(hit["id"]) for hit in archive.rows("search", "awkward")} == {
        f"{url}/names/{os.fsencode(name).decode(errors='backslashreplace')}": b"awkward %d" % n
        for n, name in enumerate(AWKWARD)}
    assert Item(archive, f"{url}/ odd */binary").content == binary
    pay = Item(archive, f"{url}/pay.txt")
    shown = archive.printed("show", pay.id)
    assert pay.custodian == "Ana Roy" and "2023-11-14T22:13:20Z" in shown
    assert "group legal (read)" in shown and "ana (read, write)" in shown
    assert archive.count("size>=0", "--as-user", "ana") == 0

    servers.put(protocol, {"pay.txt": "pay 900", "locked.txt": "LOCKED"}, time=1_700_000_001)
    shutil.rmtree(top / "old")
    (top / "empty").unlink()
    (top / "shut").chmod(0o711)
    (top / "dark").chmod(0o744)
    (top / "locked.txt").chmod(0)
    assert counts(crawl(archive, status=1)) == {"stored": 1, "unchanged": 12, "excluded": 2,
                                                "failed": 3, "vanished": 2}
    assert archive.contents("pay") == [b"pay 100", b"pay 900"]
    failed = failures(archive, url)
    assert "may not read" in failed.pop("/locked.txt") and failed.keys() == {"/dark", "/shut"}

    for name in "shut", "dark", "locked.txt":
        (top / name).chmod(0o755)
    assert counts(crawl(archive)) == {"stored": 1, "unchanged": 15, "excluded": 2}


def test_a_line_break_in_a_name_is_taken_by_sftp_and_fails_by_ftp(archive, servers):
    name = "two\n-rw-r--r--    1 ana      legal           5 Jan  1  2020 lines"
    servers.put("breaks", {name: "broken", "plain": "plain", "tab\tbed": "tabbed"})
    add(archive, servers, url := servers.url("sftp", "breaks"))
    assert counts(crawl(archive)) == {"stored": 3}
    assert archive.only("broken")["path"] == f"{url}/{name}"

    add(archive, servers, url := servers.url("clear", "breaks"), name="clear")
    assert counts(crawl(archive, "clear", status=1)) == {"stored": 1, "failed": 3}
    assert failures(archive, url).keys() == {"/two", "/lines", "/tab\tbed"}


@pytest.mark.parametrize("silent", [False, pytest.param(True, marks=pytest.mark.full)])
def test_sftp_that_breaks_off_in_a_file_or_a_listing_loses_nothing(archive, servers, silent):
    if silent and SANITIZED:
        pytest.skip("libcurl 7.88 leaks a session that it cannot close in time")
    top, large = f"choked-{silent}", bytes(2_000_000)
    servers.put(top, {"large": large, "small": "small", "crowd/first": "first"})
    direct = servers.url("sftp", top)
    with Choke(servers.ports["sftp"], 200_000) as choke:
        choke.silent, url = silent, direct.replace(f":{choke.target}/", f":{choke.port}/")
        add(archive, servers, url, "--timeout", "5s" if silent else "1m")
        archive.run("source", "change", "files", "--requests", "1")
        assert counts(crawl(archive, status=1)) == {"stored": 2, "failed": 1}
        for number in range(600):
            (servers.root / top / "crowd" / f"{number:0250}").symlink_to("first")
        assert counts(crawl(archive, status=1)) == {"unchanged": 1, "failed": 2}
        assert failures(archive, url).keys() == {"/large", "/crowd"}
        choke.most = 10 ** 9
        assert counts(crawl(archive)) == {"stored": 1, "unchanged": 2, "excluded": 600}
        assert Item(archive, f"{url}/large").content == large


def test_sftp_trusts_only_the_named_host_key_and_takes_a_key(archive, servers):
    servers.put("keyed", {"a.txt": "a"})
    fingerprint = servers.host_key.split()[1]
    add(archive, servers, servers.url("sftp", "").removesuffix(f"{servers.root}/") + "/~/keyed")
    for named in "", "SHA256:" + fingerprint[7:].swapcase():
        before = servers.log().count("password")
        archive.run("source", "change", "files", "--host-key", named)
        assert f"'host key = {fingerprint}'" in trouble(archive)
        assert servers.log().count("password") == before

    archive.run("source", "change", "files", "--host-key", fingerprint)
    secret(archive, "wrong")
    assert counts(crawl(archive, status=1)) == {"failed": 1}
    assert "login was refused" in "".join(left_out(archive, "failed").values())
    wait_for(lambda: servers.log().count("Failed password") == 1)

    archive.run("source", "change", "files", "--password", "", "--key", servers.key)
    assert "key password" in trouble(archive)
    archive.run("source", "change", "files", "--key-password",
                secret(archive, servers.key_password))
    assert counts(crawl(archive)) == {"stored": 1}
    assert counts(archive.ingest(
        servers.url("sftp", "keyed"), "--user", servers.user, "--host-key", fingerprint,
        "--password-file", write(archive.path.parent / "typed", servers.password))) == {"stored": 1}
    assert "SHA256:" in archive.refusal("source", "change", "files", "--host-key", "ab:cd")


def test_ftp_verifies_tls_and_tells_where_there_is_none(archive, servers):
    servers.put("secure", {"a.txt": "a"})
    (servers.root / "secure/a.txt").chmod(0o644)
    for name in "ftp", "ftps":
        add(archive, servers, servers.url(name, "secure"), name=name)
        assert archive.summary("source", "survey", name)["documents"] == 1
        assert archive.rows("source", "test", name)[0]["warnings"] == []
        archive.run("source", "change", name, "--ca", "")
        assert "give 'ca'" in trouble(archive, name)
    add(archive, servers, url := servers.url("clear", "secure"))
    assert "in the clear" in archive.rows("source", "test", "files")[0]["warnings"][0]
    secret(archive, "wrong")
    assert "refused; the server says: 530" in trouble(archive)
    assert counts(archive.ingest(url)) == {"stored": 1}
    assert "does not speak TLS" in archive.warned("ingest", url.replace("ftp:", "ftps:"), status=1)
    assert "550" in archive.warned("ingest", url + "/mistyped", status=1)


def facts(name, size):
    return (f"Type=file;Size={size};Modify=20240304090000;UNIX.mode=0600;UNIX.owner=bo; "
            f"{name}\r\n").encode()


def test_mlsd_tells_of_changes_and_what_cannot_be_read_fails_loudly(archive):
    with StandIn(FACTS) as server:
        rest = (b"type=cdir;unique=1; /\r\ntype=pdir; ..\r\ntype=dir;unique=1; loop\r\n"
                b"type=OS.unix=slink:/etc; link\r\n" + facts("a; b=c", 5))
        server.listings = {"": rest + facts("old", 3)}
        server.files = {"a; b=c": b"first", "old": b"old", "new": b"a new file"}
        archive.run("source", "add", "files", server.url, "--tries", "1")
        assert counts(crawl(archive)) == {"stored": 2, "excluded": 2}
        assert "OPTS MLST type;size;modify;unique;UNIX.mode;UNIX.owner;" in server.commands
        assert "bo (read, write)" in archive.printed("show", f"{server.url}/old")

        server.commands.clear()
        server.listings = {"": rest + b"what is this\r\n" + facts("new", 10)}
        server.send = lambda path, content: content[:4] if path == "new" else content
        assert counts(crawl(archive, status=1)) == {"unchanged": 1, "excluded": 2, "failed": 2}
        assert "cannot be read" in failures(archive, server.url)[""]
        assert [line for line in server.commands if "RETR" in line] == ["RETR ./new"]

        server.listings = {"": rest + facts("new", 10)}
        server.send = lambda path, content: content[:len(rest)]
        assert counts(crawl(archive, status=1)) == {"failed": 1}
        server.send, server.done = lambda path, content: content, "226 Output truncated to 5"
        assert counts(crawl(archive, status=1)) == {"stored": 1, "unchanged": 1, "excluded": 2,
                                                    "failed": 1}
        server.done, server.home = "226 Done", "550 Permission denied"
        assert counts(crawl(archive, status=1)) == {"failed": 1}
        assert "give the whole path" in failures(archive, server.url)[""]
        server.home = '257 "/"'
        assert counts(crawl(archive)) == {"unchanged": 2, "excluded": 2, "vanished": 1}


def test_a_killed_crawl_of_a_windows_listing_goes_on(archive):
    with StandIn() as server:
        server.listings = {"": b"03-04-24  09:00AM       <DIR>          My Folder\r\n"
                               b"03-04-2024  21:00                    3 top.txt\r\n",
                           "My Folder": b"03-04-24  09:00AM                    4  deep.txt\r\n"
                                        b"-rw-******    1 -     -      6 Sep  8 00:41 masked\r\n"}
        server.files = {"top.txt": b"top", "My Folder/ deep.txt": b"deep",
                        "My Folder/masked": b"masked"}
        released = threading.Event()

        def stall(path, content):
            if path.endswith("deep.txt"):
                released.wait(60)
            return content

        server.send = stall
        archive.run("source", "add", "files", server.url)
        with running(archive, "crawl") as process:
            wait_for(lambda: process.poll() is not None or events(archive, "captured"))
            process.kill()
        released.set()
        report = crawl(archive)
        assert counts(report) == {"stored": 2, "unchanged": 1} and "every crawl" in report["note"]
        assert paths(archive) == [f"{server.url}/{name}" for name in sorted(server.files)]
