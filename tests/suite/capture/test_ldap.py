"""Crawling a directory, against OpenLDAP."""
import signal
import socket
import threading

from crawling import crawl, left_out, paths, running, secret, state
from harness import Archive, Item, files_under
from ldap_relay import Relay
from mail_server import certificate_in
from slapd import DOMAIN_SID, PASSWORD, sid


def names(archive, *options):
    return sorted(row["name"] for row in archive.rows("people", "find", *options))


def test_first_crawl_changes_renames_and_deletions(archive, corp):
    ana = corp.user("ana", "Ana Röy",
                    proxyAddresses=["SMTP:ana@corp.example", "smtp:a.r@old.example", "SIP:a@b.c"],
                    sIDHistory=sid(7, "S-1-5-21-1-2-3"), unicodePwd=b"hash-one", lastLogon=1,
                    userPassword="{SSHA}hash-two", description="Counsel\nmember: cn=forged")
    bo = corp.person("bo", "Bo Lind", manager=ana, skills=["Tax", "Audit"])
    odd = corp.add("cn=a/../b\\2C %2F*)(uid\\3D*,ou=People", "inetOrgPerson", sn="Odd")
    corp.add("cn=pc1,ou=People", "computer")
    legal = corp.add("cn=Legal,ou=Groups", "groupOfNames", member=[ana, bo, odd])
    corp.add("cn=Unique,ou=Groups", "groupOfUniqueNames", uniqueMember=[f"{bo}#'01'B"])
    corp.add("cn=posix,ou=Groups", "posixGroup", gidNumber=7001, memberUid="bo")
    corp.enrol(archive)
    assert "3 people and 3 groups of the domain CORP" in archive.printed("source", "test", "ad")
    assert archive.summary("source", "survey", "ad")["documents"] == 6
    assert corp.crawl(archive) == {"stored": 6}

    people = f"{corp.url}/ou=People"
    assert f"{people}/cn=a%2F..%2Fb\\2C %252F*)(uid\\3D*" in paths(archive)
    card = Item(archive, f"{people}/cn=ana")
    assert f"objectSid: {corp.sids['ana']}\n" in card.text and "\nmember:" not in card.text
    assert archive.count("hash*") == 0 and archive.names("röy") == ["cn=ana"]
    profile = archive.summary("people", "show", "corp\\ANA")
    assert profile["addresses"] == ["ana@corp.example", "a.r@old.example"]
    assert profile["accounts"] == ["CORP\\ana", "ana@ad.corp.example"]
    assert profile["sids"] == [f"{DOMAIN_SID}-1101", "S-1-5-21-1-2-3-7"]
    assert [group["name"] for group in archive.summary("people", "show", "bo")["groups"]] == [
        "Legal", "Unique", "posix"]

    # A login, a new password and another order of values make no version.
    assert corp.crawl(archive) == {}
    corp.change(ana, lastLogon=2, unicodePwd=b"other", userAccountControl=66048)
    corp.change(bo, skills=["Audit", "Tax"])
    assert corp.crawl(archive) == {"unchanged": 2}
    assert corp.crawl(archive, "--full") == {"unchanged": 6}

    corp.change(legal, member=[ana, odd])
    corp.change(odd, title="Clerk")
    assert corp.crawl(archive) == {"stored": 2}
    assert names(archive, "--group", "legal") == ["Ana Röy", "a/../b, %2F*)(uid=*"]
    before, after = archive.contents("name:legal")
    assert b"member: uid=bo" in before and b"member: uid=bo" not in after

    corp.change(bo, manager=corp.rename(ana, "cn=Ana Lind"))
    corp.delete(odd)
    assert corp.crawl(archive) == {"stored": 2, "renamed": 1, "vanished": 1}
    assert archive.summary("people", "show", "bo")["manager"]["name"] == "Ana Röy"
    assert [row["path"] for row in archive.rows("history", f"{people}/cn=Ana Lind")] == [
        f"{people}/cn=ana", f"{people}/cn=Ana Lind"]
    assert archive.summary("people", "find", "odd", "--exact")["status"] == "left"

    assert not any(PASSWORD.encode() in path.read_bytes() for path in files_under(archive.path))
    expected = archive.rows("people", "find")
    archive.run("rebuild")
    assert archive.rows("people", "find") == expected and len(expected) == 3


def test_pages_limits_and_referrals(archive, corp):
    people = [corp.person(f"p{n}", f"Person {n}") for n in range(520)]
    corp.enrol(archive)
    assert corp.crawl(archive) == {"stored": 520}
    asked = corp.server.log.count(" SRCH base=")
    corp.change(people[7], title="Clerk")
    corp.delete(people[519])
    assert corp.crawl(archive) == {"stored": 1, "vanished": 1}
    assert corp.server.log.count(" SRCH base=") - asked < 10

    for user, cause in (("limited", "cut the list short"), ("blind", "hides its base")):
        archive.run("source", "change", "ad", "--user", f"cn={user},dc=example")
        assert corp.crawl(archive, status=1) == {"failed": 1}
        assert cause in left_out(archive, "failed")[corp.url]
    archive.run("source", "change", "ad", "--user", "cn=reader,dc=example")

    elsewhere = "ldap://127.0.0.1:1"
    for rdn in ("dc=DomainDnsZones", "dc=child"):
        corp.add(rdn, "referral", ref=f"{elsewhere}/{rdn},{corp.base}")
    assert corp.crawl(archive, status=1) == {"unchanged": 519, "failed": 1}
    assert elsewhere in left_out(archive, "failed")[f"{corp.url}/dc=child"]
    archive.run("source", "change", "ad", "--rules", 'exclude "dc=child"')
    assert corp.crawl(archive) == {"unchanged": 519, "excluded": 1}


def test_an_emptied_directory_is_not_believed(archive, corp):
    ana = corp.person("ana", "Ana Roy")
    corp.enrol(archive)
    corp.crawl(archive)
    corp.delete(ana)
    assert corp.crawl(archive, status=1) == {"failed": 1}
    assert corp.crawl(archive, "--allow-empty") == {"vanished": 1}


def test_ranges_and_interruptions(archive, corp):
    people = [corp.user(f"p{n}", f"Person {n}") for n in range(8)]
    staff = corp.group("Staff", *people)
    with Relay(corp.server.port) as relay:
        url = f"{relay.origin}/{corp.base}"
        corp.enrol(archive, url=url)
        corp.crawl(archive, status=1)
        assert "offers no TLS" in left_out(archive, "failed")[url]
        archive.run("source", "change", "ad", "--unencrypted", "yes")

        reached, go_on = threading.Event(), threading.Event()

        def stall(data):
            if b"cn=p5," in data and b"objectGUID" in data:
                reached.set()
                go_on.wait(60)
            return data

        relay.meddle = stall
        with running(archive, "crawl", "ad") as process:
            assert reached.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 1
        go_on.set()
        assert corp.crawl(archive) == {"stored": 8, "unchanged": 1}
        assert len(names(archive, "--group", "CORP\\staff")) == 8

        # Nothing is taken for gone, and no group is stored short.
        corp.change(staff, member=people[1:])
        corp.delete(people[0])
        for meddle, cause in (
                (lambda data: None if b"range=3-" in data else data, "connection was lost"),
                (lambda data: data.replace(b"range=3-5", b"range=4-6"), "malformed"),
                (lambda data: data.replace(b"member;range=6", b"nobody;range=6"), "only a part")):
            relay.meddle = meddle
            assert corp.crawl(archive, status=1) == {"failed": 1}
            assert cause in left_out(archive, "failed")[url]
        relay.meddle = lambda data: data
        assert corp.crawl(archive) == {"stored": 1, "unchanged": 7, "vanished": 1}
        assert state(archive, f"{url}/ou=People/cn=p0") == "vanished"


def test_tls_and_logins(archive, corp, tmp_path):
    corp.person("ana", "Ana Roy")
    corp.enrol(archive, url=f"ldap://127.0.0.1:{corp.server.port}/{corp.base}")
    assert corp.crawl(archive) == {"stored": 1}

    def trouble(*options, **more):
        corp.enrol(archive, *options, name="other", **more)
        row = archive.summary("source", "test", "other", status=1, env={"LDAPTLS_REQCERT": "never"})
        archive.run("source", "remove", "other", "--reason", "tried")
        return row["trouble"]

    certificate_in(tmp_path)
    below = f"ou=People,{corp.base}"
    for url in (corp.url, f"ldap://127.0.0.1:{corp.server.port}/{below}"):
        assert "not trusted" in trouble("--ca", tmp_path / "mail.pem", "--unencrypted", "yes",
                                        url=url)
    assert "not this server's" in trouble(url=corp.url.replace("127.0.0.1", "localhost"))
    assert "is empty" in trouble(password="")
    assert "not a DN" in trouble(url=corp.url + ",*)(x")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"ldaps://127.0.0.1:{silent.getsockname()[1]}/{below}"
        assert "timeout" in trouble("--timeout", "1 second", url=url)

    archive.run("source", "change", "ad", "--tries", "6", "--password", secret(archive, "wrong"))
    refused = corp.server.log.count("err=49")
    crawl(archive, "ad", "--full", status=1)
    assert corp.server.log.count("err=49") == refused + 1

    for options, cause in ((("--login", "ntlm"), "no login by"), (("--proxy", "x"), "does not go"),
                           (("--skills", "userPassword"), "may hold a secret"),
                           (("--skills", "*"), "not the name"),
                           (("--domain", "a.b"), "short name")):
        assert cause in archive.refusal("source", "change", "ad", *options)


def test_ingest_and_an_address_without_a_base(archive, corp):
    corp.person("solo", "Han Solitary")
    corp.flush()
    password = secret(archive, PASSWORD).removeprefix("file ")
    archive.ingest(corp.url, "--ca", corp.server.ca, "--user", "cn=reader,dc=example",
                   "--password-file", password)
    assert names(archive) == ["Han Solitary"]
    corp.enrol(archive, url=f"ldaps://127.0.0.1:{corp.server.secure_port}")
    assert archive.summary("source", "test", "ad")["works"]


def test_a_restore_has_the_people(corp, tmp_path):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "key")
    corp.group("Legal", corp.user("ana", "Ana Roy", description="Tax"))
    corp.enrol(archive, "--skills", "description", "--domain", "FIRM")
    corp.crawl(archive)
    archive.run("replicate", tmp_path / "copy")
    archive.run("restore", tmp_path / "copy", tmp_path / "back", "--recovery-key", tmp_path / "key")
    back = Archive(tmp_path / "back")
    assert names(back, "--group", "FIRM\\legal", "--skill", "tax") == ["Ana Roy"]
    assert corp.crawl(back) == {"unchanged": 2}
