"""Windows shares, against Samba."""
import calendar
import contextlib
import hashlib
import os
import re
import shlex
import shutil
import signal
import struct
import threading
import time
from pathlib import Path

import pytest

from apache import REALM, UNPACKED_LIBRARIES, Kerberos, run, server_program, start, stop
from crawling import counts, crawl, events, left_out, paths, secret, state
from file_server import (CREATE, DENY_ALL, DOMAIN, FULL, INHERIT_ONLY, IOCTL, PASSWORD,
                         QUERY_DIRECTORY, READ_DATA, SIDS, USERS, WRITE, Samba, Tap, allow, deny,
                         permit, with_status)
from harness import ENVIRONMENT, PROGRAM, wait_for, write
from samples import noise
from servers import free_port
from serving import PASSWORD as WEB_PASSWORD
from slapd import sid
from test_browser import play

IO_ERROR, NOT_FOUND, NO_MORE_FILES = 0xc00000e9, 0xc0000034, 0x80000006


@pytest.fixture(scope="module")
def running_samba():
    with Samba() as server:
        yield server


@pytest.fixture
def samba(running_samba):
    running_samba.empty()
    yield running_samba
    assert not running_samba.tripwire.was_touched()


@pytest.fixture
def tap(samba):
    """No login may go to the usual ports of its address."""
    with contextlib.closing(Tap(samba)) as own, contextlib.closing(own.tripwire):
        yield own
        assert not own.tripwire.was_touched()


def add(archive, *words, user=f"{DOMAIN}\\archive", password=PASSWORD, tries="1"):
    archive.run("source", "add", "files", "--user", user, "--password", secret(archive, password),
                "--tries", tries, "--requests", "2", *words)


def employ(archive, name, *options):
    archive.run("user", "add", name, "--role", "employee", *options,
                "--password-file", write(archive.path.parent / "password", WEB_PASSWORD))


def found_by(archive, name):
    return {path.split("/", 3)[3] for path in paths(archive, "--as-user", name)}


def saved(path, content, day):
    moment = calendar.timegm(time.strptime(day, "%Y-%m-%d"))
    os.utime(write(path, content), (moment, moment))
    return path


def test_first_crawl_change_and_deletion(archive, samba, tap):
    top, url = samba.folder / "files", f"{tap.url}/files"
    files = {"100% #1; a+b=c&d.txt": b"percent", "%41.txt": b"not an A", "empty": b"",
             "Ünïcode 文件 😀/ leading.txt": b"space", "Case.txt": b"upper", "case.txt": b"lower",
             ".hidden": b"dot", "old/deep/er/note.txt": b"note", "large.bin": noise(2_200_000),
             "was-a-file": b"file"} | {f"many/{n}.txt": b"%d" % n for n in range(140)}
    for name, content in {**files, "tmp/x.txt": b"", "x.tmp": b"",
                          "@GMT-2020.01.01-00.00.00/y.txt": b""}.items():
        write(top / name, content)
    (top / "old/deep/loop").symlink_to("..")
    add(archive, url, "--rules", "exclude /files/tmp", "--rules", "exclude *.tmp",
        "--custodians", "author Unix User\\* -> \\1")

    assert counts(crawl(archive)) == {"stored": len(files), "excluded": 4}
    hits = {hit["path"]: hit for hit in archive.rows("search", "size>=0")}
    assert {path: hit["sha256"] for path, hit in hits.items()} == {
        f"{url}/{name}": hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert hits[f"{url}/empty"]["custodian"] == "root"
    assert left_out(archive, "excluded")[f"{url}/old/deep/loop"] == (
        "it is a link to a folder above it")

    tap.downloads()
    write(top / "many/7.txt", "seven")
    os.utime(top / "many/8.txt", (1e9, 1e9))
    (top / "many/9.txt").unlink()
    (top / "was-a-file").unlink()
    write(top / "was-a-file/inside.txt", "inside")
    shutil.rmtree(top / "old")
    permit(top / "case.txt", deny("bo"), allow("everyone"))
    assert counts(crawl(archive)) == {"stored": 2, "unchanged": len(files) - 4, "excluded": 3,
                                      "vanished": 3}
    assert tap.downloads() == ["many/7.txt", "many/8.txt", "was-a-file/inside.txt"]
    assert state(archive, f"{url}/old/deep/er/note.txt") == "vanished"
    assert len(events(archive, "changed")) == 1
    assert {"kind": "user", "who": SIDS["bo"], "name": "FILES\\bo", "rights": ["read", "execute"],
            "denied": True} in archive.summary("show", f"{url}/case.txt")["access"]


def test_employees_find_just_what_samba_lets_them_open(archive, samba):
    cases = {
        "all": [allow("everyone")],
        "signed in": [allow("authenticated")],
        "user denied": [deny("bo"), allow("everyone")],
        "group denied": [deny("sales"), allow("bo"), allow("everyone")],
        "granted before the denial": [allow("bo"), deny("everyone"), allow("ana")],
        "only writing denied": [deny("ana", WRITE), allow("ana")],
        "only writing granted": [allow("ana", WRITE), allow("bo")],
        "for heirs": [deny("ana", FULL, INHERIT_ONLY), allow("bo", FULL, INHERIT_ONLY),
                      allow("ana")],
        "local group": [allow("auditors")],
        "local group denied": [deny("auditors"), allow("everyone")],
        "nobody's": [allow("creator"), allow("system"), allow("deleted")],
        "owner's": [allow("owner rights")],
    }
    for name, entries in cases.items():
        permit(write(samba.folder / "files" / name, "text"), *entries)
    write(samba.folder / "board/minutes", "text")
    closed = write(samba.folder / "files/closed/open", "text").parent
    os.chown(closed, USERS["archive"], 3002)
    closed.chmod(0o750)
    excepted = write(samba.folder / "files/all but sales", "text")
    os.chown(excepted, USERS["archive"], 3002)
    excepted.chmod(0o604)
    names = [f"files/{name}" for name in (*cases, "closed/open", "all but sales")] + [
        "board/minutes"]
    doubtful = {f"files/{who} denied": permit(write(samba.folder / f"files/{who} denied", "text"),
                                              deny(who), allow("everyone"))
                for who in ("deleted", "builtin users")}
    add(archive, f"{samba.url}/files", f"\\\\{samba.host}\\board\\")
    employ(archive, "ana", "--account", "files\\ANA")
    employ(archive, "bo", "--account", "FILES\\bo", "--group", SIDS["sales"])
    employ(archive, "cy", "--account", "FILES\\cy")
    employ(archive, "unplaced", "--account", "bo@corp.example")
    assert counts(crawl(archive)) == {"stored": len(names) + len(doubtful)}

    for user, count in ("ana", 10), ("bo", 6), ("cy", 7):
        with samba.opening(user, names) as readable:
            assert found_by(archive, user) == readable and len(readable) == count, user
    assert found_by(archive, "unplaced") == set()


def test_a_directory_gives_employees_their_accounts_and_groups_on_a_share(archive, samba, corp):
    cases = {"sales'": [allow("sales")], "ana's": [allow("ana")],
             "group denied": [deny("sales"), allow("everyone")],
             "local group denied": [deny("auditors"), allow("everyone")]}
    for name, entries in cases.items():
        permit(write(samba.folder / "files" / name, "text"), *entries)
    add(archive, f"{samba.url}/files")
    crawl(archive)

    def known_as(name):
        return {"objectSid": sid(*reversed(SIDS[name].rsplit("-", 1)))}

    people = {name: corp.user(name, name.title(), **known_as(name)) for name in ("ana", "bo", "cy")}
    corp.group("Sellers", corp.group("North", people["bo"]), **known_as("sales"))
    corp.enrol(archive)
    corp.crawl(archive)
    for user, count in ("ana", 3), ("bo", 2), ("cy", 1):
        employ(archive, user, "--account", f"{user}@corp.example")
        with samba.opening(user, [f"files/{name}" for name in cases]) as readable:
            assert found_by(archive, user) == readable and len(readable) == count, user


def test_an_employee_who_is_denied_a_file_cannot_find_it_in_the_browser(archive, samba, tmp_path):
    top = samba.folder / "files"
    write(top / "canteen.txt", "The takeover will not change the menu.")
    for name, who in ("not-for-bo.txt", "bo"), ("not-for-sales.txt", "sales"):
        permit(write(top / name, "The takeover means redundancies."), deny(who), allow("everyone"))
    archive.ingest(f"{samba.url}/files", "--user", "archive", "--password-file",
                   write(tmp_path / "secret", PASSWORD))
    employ(archive, "ana", "--account", "FILES\\ana")
    employ(archive, "bo", "--account", "FILES\\bo", "--group", "FILES\\sales")
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "takeover")}

    play("share.js", archive, tmp_path)


def test_previous_versions(archive, samba, tap):
    top, url = samba.folder / "past", f"{tap.url}/past"

    def line(name):
        return [(archive.get(row["id"]).decode(), row["state"])
                for row in archive.rows("history", f"{url}/{name}")]

    def stood(day):
        return sorted(content.decode() for content in archive.contents("size>0", "--as-of", day))

    saved(top / "terms.txt", "first", "2023-12-01")
    saved(top / "steady.txt", "steady", "2020-01-01")
    saved(top / "gone/deep/shredded.txt", "shredded", "2023-01-01")
    samba.snapshot("2024-01-01")
    saved(top / "steady.txt", "steady", "2024-01-10")
    samba.snapshot("2024-02-01")
    saved(top / "terms.txt", "third", "2024-03-20")
    # Samba 4.17 opens nothing in a snapshot whose folder is not there now, so this one only hides.
    (top / "gone/deep/shredded.txt").unlink()
    (top / "gone").chmod(0o711)
    samba.snapshot("2024-04-01")
    saved(top / "terms.txt", "fourth", "2024-05-01")
    add(archive, url)

    assert "2 files and 0 folders, with 3 snapshots" in archive.printed("source", "test", "files")
    assert counts(crawl(archive)) == {"stored": 5, "vanished": 1}
    assert stood("2024-02-15") == ["first", "shredded", "steady"]
    assert stood("2024-04-15") == ["steady", "third"]

    # One snapshot turns up late, and a newer one has what the first crawl saw.
    samba.snapshot("2024-06-01")
    saved(top / "terms.txt", "second", "2024-02-20")
    samba.snapshot("2024-03-01")
    saved(top / "terms.txt", "fifth", "2024-07-01")
    tap.downloads()
    assert counts(crawl(archive)) == {"stored": 2, "unchanged": 2}
    assert tap.downloads() == ["terms.txt"]
    assert line("terms.txt") == [(content, "superseded") for content in (
        "first", "second", "third", "fourth")] + [("fifth", "current")]

    assert counts(crawl(archive, "--full")) == {"unchanged": 7}
    assert line("gone/deep/shredded.txt") == [("shredded", "vanished")]

    def meddle(command, name, reply):
        if (command, name) == (IOCTL, "unlisted"):
            return with_status(reply, IO_ERROR)
        if command == CREATE and name in ("withheld/file", "withheld/folder"):
            return with_status(reply, NOT_FOUND)
        return reply

    (top / "unlisted").mkdir()
    write(top / "withheld/file", "text")
    (top / "withheld/folder").mkdir()
    samba.snapshot("2024-08-01")
    (top / "withheld/file").unlink()
    (top / "withheld/folder").rmdir()
    tap.meddle = meddle
    assert counts(crawl(archive, status=1)) == {"unchanged": 2, "excluded": 2, "failed": 1}
    assert "previous versions cannot be listed" in left_out(archive, "failed")[f"{url}/unlisted"]
    assert set(left_out(archive, "excluded").values()) == {
        "in the snapshot of 2024-08-01T12:00:00Z: the server lists it, and does not give it"}


def test_faults_fail_their_part_and_nothing_is_taken_for_gone(archive, samba, tap):
    top, url = samba.folder / "files", f"{tap.url}/files"
    names = "locked", "cut", "restless", "edited", "refused/a", "broken/a", "dropped/a"
    for name in (*names, "stealthy"):
        saved(top / name, "before", "2024-01-01")
    add(archive, url)
    crawl(archive)
    for name in names:
        write(top / name, "changed")
    saved(top / "stealthy", "behind", "2024-01-01")
    (top / "refused").chmod(0o700)
    new_year = struct.pack("<Q", (calendar.timegm((2024, 1, 1, 0, 0, 0)) + 11644473600) * 10**7)

    def meddle(command, name, reply):
        if command == READ_DATA and name == "restless":
            write(top / name, (top / name).read_text() + "!")
        if command == READ_DATA and name == "edited" and (top / name).read_text() == "changed":
            write(top / name, "changed again")
        if (command, name) in ((READ_DATA, "cut"), (QUERY_DIRECTORY, "dropped")):
            return None
        if (command, name) == (QUERY_DIRECTORY, "broken") and reply == with_status(
                reply, NO_MORE_FILES):
            return with_status(reply, IO_ERROR)
        # Windows has a time of change that nobody can put back, where Samba repeats the other.
        return reply.replace(new_year * 2, new_year + b"\1" + new_year[1:-2] + b"\xff\1")

    tap.meddle = meddle
    with samba.opening("ana", ["files/locked"], DENY_ALL):
        assert counts(crawl(archive, status=1)) == {"stored": 2, "failed": 6}
    assert left_out(archive, "failed") == {
        f"{url}/locked": "it is locked: another program has it open, and does not share it",
        f"{url}/cut": "the connection was lost",
        f"{url}/restless": "it kept changing while it was read",
        f"{url}/refused": "access is denied",
        f"{url}/broken": "the server broke off its listing, with the status 0xc00000e9",
        f"{url}/dropped": "the connection was lost"}
    assert archive.contents("name:edited") == [b"before", b"changed again"]
    assert archive.contents("name:stealthy") == [b"before", b"behind"]

    # A connection that is lost just once is no failure, and a failed folder may since have gone.
    cuts = iter([None])
    tap.meddle = lambda command, name, reply: next(cuts, reply) if command == READ_DATA else reply
    archive.run("source", "change", "files", "--tries", "2")
    (top / "refused").chmod(0o755)
    shutil.rmtree(top / "dropped")
    assert counts(crawl(archive)) == {"stored": 5, "unchanged": 2, "vanished": 1}

    samba.empty()
    assert "it shows no documents" in archive.warned("crawl", status=1)
    assert counts(crawl(archive, "--allow-empty")) == {"vanished": 7}


@pytest.mark.parametrize("ending", [
    signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.full)])
def test_an_interrupted_crawl_goes_on_and_then_looks_behind_it(
        archive, samba, tap, ending, monkeypatch):
    top, url, released = samba.folder / "files", f"{tap.url}/files", threading.Event()
    names = ["a/early.txt", "a/removed.txt", *(f"b/c/{n}.txt" for n in range(70))]
    for name in names:
        write(top / name, name)
    monkeypatch.setitem(ENVIRONMENT, "SHARE_PASSWORD", PASSWORD)
    add(archive, url)

    def hold(command, name, reply):
        if (command, name) == (READ_DATA, "b/c/5.txt"):
            released.wait()
        return reply

    tap.meddle = hold
    with archive.start("crawl") as process:
        try:
            wait_for(lambda: "b/c/5.txt" in tap.read and archive.run(
                "history", f"{url}/a/removed.txt", status=None).returncode == 0, 120)
            helpers = run("pgrep", "-P", str(process.pid), "muniment-smb").split()
            shown = b"".join(Path(f"/proc/{helper}/{part}").read_bytes() for helper in helpers
                             for part in ("cmdline", "environ"))
        finally:
            process.send_signal(ending)
            process.communicate()
            released.set()
    assert b"muniment-smb" in shown and PASSWORD.encode() not in shown

    write(top / "a/late.txt", "late")
    (top / "a/removed.txt").unlink()
    assert crawl(archive)["vanished"] == 1
    assert sorted(hit["path"] for hit in archive.rows("search", "size>0")) == sorted(
        f"{url}/{name}" for name in (*names, "a/late.txt"))
    archive.run("verify")


@pytest.mark.full
def test_a_server_that_dies_in_a_walk_holds_up_no_other(archive, samba, tap):
    for name in "files/a.txt", *(f"past/{n}/a.txt" for n in range(20)):
        write(samba.folder / name, name)
    add(archive, f"{samba.url}/files", f"{tap.url}/past", "--timeout", "1s")
    tap.meddle = lambda command, name, reply: None if tap.read else reply
    assert "the connection was lost" in archive.warned("crawl", status=1)

    for name in "second", "third":
        write(samba.folder / f"files/{name}.txt", name)
        archive.run("crawl", "--scheduled", status=1)
        assert archive.count(name) == 1

    released = threading.Event()
    tap.meddle = lambda *_: released.wait() and None
    assert "stayed silent" in archive.warned("crawl", status=1)
    released.set()
    tap.meddle = None
    assert crawl(archive)["vanished"] == 0 and archive.count("size>0") == 23


def test_a_whole_server_and_no_login_elsewhere(archive, samba, tap):
    for name in "files/a.txt", "hr/pay.txt", "links/near.txt":
        write(samba.folder / name, name)
    (samba.folder / "links/far").symlink_to(f"msdfs:{samba.elsewhere}\\files")
    add(archive, tap.url, "--follow-links", "yes", user="archive@corp.example")

    assert "3 documents" in archive.printed("source", "survey", "files", status=(0, 1))
    assert counts(crawl(archive, status=1)) == {"stored": 3, "excluded": 1, "failed": 3}
    assert paths(archive) == [f"{tap.url}/{name}" for name in (
        "files/a.txt", "hr$/pay.txt", "links/near.txt")]
    failed = left_out(archive, "failed")
    assert failed.pop(f"{tap.url}/closed") == "access to the share is denied"
    assert {path: reason[:10] for path, reason in failed.items()} == {
        f"{tap.url}/away": "DFS refers", f"{tap.url}/links/far": "DFS refers"}

    # A share that is no longer listed may only be hidden, and nothing is known of its permissions.
    employ(archive, "ana", "--account", "FILES\\ana")
    assert "hr$/pay.txt" in found_by(archive, "ana")
    tap.meddle = lambda command, name, reply: reply.replace(b"h\0r\0$", b"x\0x\0$")
    assert crawl(archive, status=1)["vanished"] == 0
    assert found_by(archive, "ana") == {"files/a.txt", "links/near.txt"}


def with_library(folder, changes):
    """Options for a command that sees Samba's libraries with some of their bytes replaced."""
    mounts = ""
    for library in samba_libraries():
        content = changed = library.read_bytes()
        for old, new in changes.items():
            changed = changed.replace(old, new)
        if changed != content:
            copy = write(folder / library.name, changed)
            mounts += f"mount --bind {shlex.quote(str(copy))} {library}; "
    assert mounts
    return {"prefix": ("unshare", "-m", "sh", "-ec", mounts + 'exec "$@"', "sh")}


def samba_libraries():
    return [Path(path) for path in re.findall(r"=> (\S*(?:libsmb-|cli-smb-common)\S*)", run(
        "ldd", PROGRAM.with_name("muniment-smb"), env=ENVIRONMENT))]


def test_a_samba_with_other_internals_is_told_of_and_takes_nothing_for_gone(
        archive, samba, tap, tmp_path):
    top, url = samba.folder / "past", f"{tap.url}/past"
    for name in "a/kept", "b/removed":
        write(top / name, name)
    samba.snapshot("2024-01-01")
    add(archive, url)
    crawl(archive)
    table = run("nm", "-DS", *samba_libraries(), env=ENVIRONMENT)
    symbols = {name: struct.pack("<QQ", int(at, 16), int(size, 16))
               for at, size, name in re.findall(r"(\w+) (\w+) T (\w+)", table)}
    asking = symbols["cli_shadow_copy_data"]

    # It has another name, does nothing, or crashes. A new name has the old one's hash, so that the
    # libraries still find each other's functions.
    for changes, words in (({b"shadow_copy_data\0": b"shadow_copy_dau@\0"}, "no known way"),
                           ({asking: symbols["cli_state_is_connected"]}, "no known way"),
                           ({asking: struct.pack("<QQ", 8, 8)}, "crashes")):
        report = crawl(archive, status=1, **with_library(tmp_path, changes))
        assert counts(report) == {"unchanged": 2, "failed": 3}
        assert all(words in reason for reason in left_out(archive, "failed").values())

    (top / "b/removed").unlink()
    write(top / "a/new", "new")
    blind = with_library(tmp_path, {b"query_directory_recv\0": b"query_directory_redU\0"})
    assert counts(crawl(archive, "--full", status=1, **blind)) == {
        "stored": 1, "unchanged": 1, "failed": 3}
    assert "whether a listing is whole" in archive.printed("source", "test", "files", status=1,
                                                           **blind)
    assert crawl(archive)["vanished"] == 1


def test_a_wrong_password_is_tried_once(archive, samba):
    write(samba.folder / "files/a.txt", "text")
    add(archive, f"{samba.url}/files", f"{samba.url}/board", f"{samba.url}/past", tries="6",
        password="guessed")
    before = samba.refused_logins()

    assert "are the user and the password right?" in archive.warned("crawl", status=1)
    assert samba.refused_logins() == before + 1


def test_kerberos_encryption_and_a_share_that_keeps_its_permissions(archive):
    host = "files.muniment.test"
    settings = ("realm = " + REALM + "\nkerberos method = dedicated keytab\nntlm auth = disabled\n"
                "dedicated keytab file = {folder}/service.keytab")
    with Samba(settings, tells_of_shares=False) as samba, contextlib.ExitStack() as cleanup:
        realm, port = samba.folder, free_port()
        Kerberos.configure(realm, port)
        # A server that is in no domain refuses a ticket that comes with a list of groups.
        write(realm / "krb5.conf", (realm / "krb5.conf").read_text().replace(
            "kdc_listen", "disable_pac = true\nkdc_listen"))
        own = {"KRB5_CONFIG": f"{realm}/krb5.conf", "KRB5CCNAME": f"FILE:{realm}/ticket"}
        env = own | UNPACKED_LIBRARIES | {"KRB5_KDC_PROFILE": own["KRB5_CONFIG"]}
        run(server_program("kdb5_util"), "-P", "master", "create", "-s", env=env)
        run(server_program("kadmin.local"), "-p", "admin", env=env, input=(
            f"addprinc -pw tickets archive\naddprinc -randkey cifs/{host}\n"
            f"ktadd -k {realm}/service.keytab cifs/{host}\n"))
        cleanup.callback(stop, start([server_program("krb5kdc"), "-n"], [port], realm / "kdc", env))
        named = {"env": own, "prefix": (
            "unshare", "-m", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"',
            write(realm / "hosts", f"{samba.host} {host}\n"))}
        write(samba.folder / "files/a.txt", "text")
        archive.run("source", "add", "files", f"smb://{host}/files", "--login", "kerberos",
                    "--encrypt", "yes")
        employ(archive, "ana", "--account", "FILES\\ana")

        assert "is there a Kerberos ticket" in archive.warned("crawl", status=1, **named)
        run(server_program("kinit"), "archive", input="tickets\n", env=env)
        assert "(the server leaves them out of its answer), so no employee finds" in archive.warned(
            "crawl", **named)
        assert archive.count("text") == 1 and found_by(archive, "ana") == set()

        (realm / "ticket").unlink()
        archive.run("source", "change", "files", "--open-shares", "yes", "--user",
                    f"archive@{REALM}", "--password", secret(archive, "tickets"))
        assert counts(crawl(archive, **named)) == {"unchanged": 1}
        assert found_by(archive, "ana") == {"files/a.txt"}


@pytest.mark.parametrize("words, said", [
    (["smb://ana:secret@files/hr"], "may hold no login"),
    (["smb://files/hr/../it"], "no name that is empty"),
    (["smb://files/hr", "--proxy", "http://proxy"], "does not go with"),
    (["smb://files/hr", "--keytab", "/etc/keytab"], "does not go with"),
    (["smb://files/hr", "--login", "basic"], "has no login by basic")])
def test_what_a_share_cannot_do_is_refused(archive, words, said):
    assert said in archive.refusal("source", "add", "files", *words)


def test_only_its_own_program_loads_samba():
    assert [name for name in ("muniment", "muniment-net", "muniment-smb")
            if "libsmbclient" in run("ldd", PROGRAM.with_name(name), env=ENVIRONMENT)] == [
                "muniment-smb"]
