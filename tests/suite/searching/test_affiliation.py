"""What a directory does for custodians, holds and employees' permissions."""
import os

import pytest

from disposal_tools import DUE, Dated, policy
from evidence_tools import tamper
from harness import open_folder, write
from people_tools import document, employ, feed
from serving import Server
from slapd import DISTRIBUTION, DOMAIN_SID, sid

OF_ANA = ("ana@corp.example", "CORP\\ana", "Ana", "ana.roy@corp.example")


def custodians(archive):
    return {row["name"]: row["records"] for row in archive.rows("custodian", "list") if row["name"]}


def held(archive, hold):
    rows = archive.rows("hold", "show", hold, "--records")
    return sorted(row["path"].split("/")[-1] for row in rows)


def files_of(*people):
    return [document(f"{n}.txt", f"memo {n}", custodian=name) for n, name in enumerate(people)]


@pytest.mark.parametrize("directory_first", [True, False])
def test_a_person_is_one_custodian(archive, corp, directory_first):
    corp.user("ana", "Ana Roy", proxyAddresses="smtp:ana.roy@corp.example")
    corp.user("js1", "John Smith")
    corp.user("js2", "John Smith")
    corp.user("mallory", "ana@corp.example")
    corp.enrol(archive)
    steps = [lambda: corp.crawl(archive),
             lambda: feed(archive, *files_of(*OF_ANA, "js1", "CORP\\js2", "John Smith"))]
    archive.run("hold", "place", "smith", "--custodian", "John Smith", "--reason", "Suit")
    for step in steps if directory_first else reversed(steps):
        step()

    assert custodians(archive) == {"Ana Roy": 4, "js1@corp.example": 1, "js2@corp.example": 1,
                                   "John Smith": 1}
    for name in (*OF_ANA, "ana roy", corp.sids["ana"]):
        assert archive.count(f'custodian:="{name}"') == 4
    assert archive.count("custodian:ana@ad.corp.example") == 4
    assert archive.count("memo AND NOT custodian:ana.roy@corp.example") == 3
    for field in ("custodian", "allcustodians"):
        assert archive.count(f"memo AND {field}:(NOT ana.roy@corp.example)") == 3
        assert archive.names(f"{field}:(corp AND NOT roy)") == ["4.txt", "5.txt"]
    assert archive.names('custodian:"john smith"') == ["6.txt"]
    assert "several people" in archive.warned("search", 'custodian:"john smith"')
    assert [name for name in held(archive, "smith") if name.endswith("txt")] == ["6.txt"]
    assert "may be those of 'js1'" in archive.warned(
        "hold", "place", "one", "--custodian", "js1", "--reason", "Suit")
    assert held(archive, "one") == ["4.txt", "cn=js1"]

    archive.run("hold", "place", "ana", "--source", "feed", "--reason", "Suit",
                "--custodian", "ana@corp.example", "--custodian", "CORP\\ana")
    assert archive.summary("notice", "issue", "ana")["custodian"] == "Ana Roy"
    assert "'CORP\\ana' is the same person" in archive.warned(
        "erase", "request", "R1", "--custodian", "ana@corp.example", "--reason", "Asked")

    corp.user("ana2", "Ana Roy")
    corp.crawl(archive)
    notice = archive.summary("notice", "list", "ana")
    assert (notice["custodian"], notice["state"]) == ("ana@corp.example", "outstanding")


def test_holds_follow_mergers_from_one_card_to_another(archive, corp):
    corp.user("ana", "Ana Roy")
    corp.user("roy", "A. Roy")
    corp.enrol(archive)
    corp.crawl(archive)
    feed(archive, *files_of("CORP\\ana", "ana@corp.example", "Annie", "CORP\\roy",
                            "roy@corp.example"))
    for name in ("Annie", "roy@corp.example"):
        archive.run("custodian", "merge", name, "ana@corp.example", "--reason", "The same")
    for hold, name in (("a", "Annie"), ("b", "CORP\\ana"), ("c", "A. Roy")):
        archive.run("hold", "place", hold, "--custodian", name, "--reason", "Suit")
        assert held(archive, hold) == [*(f"{n}.txt" for n in range(5)), "cn=ana", "cn=roy"]


@pytest.mark.parametrize("terms", [("--custodian", "ana.roy@corp.example"),
                                   ("--query", "custodian:ana.roy@corp.example")])
def test_nothing_that_a_directory_does_frees_a_held_record(corp, tmp_path, terms):
    archive = Dated.create(tmp_path / "archive")
    ana = corp.user("ana", "Ana Roy", proxyAddresses="smtp:ana.roy@corp.example")
    bo = corp.user("bo", "Bo Lind")
    corp.user("cy", "Cy Park")
    corp.enrol(archive)
    corp.crawl(archive)
    feed(archive, *files_of(*OF_ANA[:3], "bo", "CORP\\cy"), document("stays.txt"))
    feed(archive, document("stays.txt"))

    # Her alias goes, and then she does. The plan is made before the hold, so the run must spare.
    corp.change(ana, proxyAddresses=None)
    corp.crawl(archive)
    corp.delete(ana)
    corp.delete(bo)
    corp.crawl(archive)
    archive.day = DUE
    plan = archive.plan()
    assert plan["due"] == 8
    archive.run("hold", "place", "cy", "--custodian", "cy@corp.example", "--reason", "Suit")
    archive.run("hold", "place", "ana", *terms, "--reason", "Suit")
    kept = ["0.txt", "1.txt", "2.txt", "cn=ana", "cn=ana"]
    assert held(archive, "ana") == kept

    # A newcomer gets her login.
    archive.run("hold", "place", "login", "--custodian", "ana", "--reason", "Suit")
    corp.user("ana", "Ana Other", mail="other@corp.example")
    corp.crawl(archive)
    assert archive.count('custodian:="ana.roy@corp.example"') == 1
    assert set(kept) <= set(held(archive, "ana")) and held(archive, "ana").count("cn=ana") >= 2
    assert "have now had the name 'ana'" in archive.warned("hold", "show", "login")
    archive.run("hold", "release", "login", "--reason", "Settled")

    # Only the second judging, from the evidence, still knows whose the names are.
    for table in ("card_keys", "cards"):
        tamper(archive, f"DELETE FROM {table}")
    assert "cn=ana" not in held(archive, "ana")
    report = archive.dispose(plan)
    assert (report["destroyed"], report["held"]) == (2, 6)
    archive.run("rebuild")
    assert set(kept) <= set(held(archive, "ana"))
    assert "there is no" in archive.refusal("people", "show", "Bo Lind")


def test_destroying_a_card_destroys_its_names(corp, tmp_path):
    archive = Dated.create(tmp_path / "archive")
    gone = corp.user("zebedee", "Zebedee Quill")
    corp.user("cy", "Cy Park")
    corp.enrol(archive)
    corp.crawl(archive)
    corp.delete(gone)
    corp.crawl(archive)
    archive.day = DUE
    assert archive.dispose(archive.plan())["destroyed"] == 1
    assert [path for path in archive.path.rglob("*")
            if path.is_file() and b"zebedee" in path.read_bytes().lower()] == []


def test_a_directory_only_lengthens_a_period(corp, tmp_path):
    archive = Dated.create(tmp_path / "archive")
    ana = corp.user("ana", "Ana Roy")
    corp.user("bo", "Bo Lind")
    corp.user("cy", "Cy Park")
    corp.enrol(archive)
    corp.crawl(archive)
    feed(archive, *files_of("CORP\\ana", "CORP\\bo"))
    archive.apply(policy(("officers", "custodian = Ana Roy", "keep = 9 years from capture"),
                         ("interns", "custodian = Bo Lind"), ("cards", "source = ad"),
                         ("mail", "source = feed", "keep = 3 years from capture")))

    # Neither a namesake nor the age of her card takes her records out of their class.
    corp.delete(ana)
    corp.user("ana2", "Ana Roy")
    corp.crawl(archive)
    archive.day = 400
    assert archive.dispose(archive.plan())["destroyed"] == 1
    assert "there is no" in archive.refusal("people", "show", "cy")
    card = archive.summary("people", "show", "CORP\\ana")["id"]
    assert "for other records' sake" in archive.summary("why", card)["conclusion"]
    for archive.day, due in ((1200, 1), (3400, 2)):
        assert archive.plan()["due"] == due

    archive.run("policy", "lock", "--reason", "The regulator")
    assert archive.summary("erase", "request", "R1", card, "--reason", "Asked")["retained"] == 1


def guarded(**lists):
    """Documents by name, each with its grants; one that starts with - is a denial."""
    def grant(text):
        who = text.lstrip("-")
        kind = {"everyone": True} if who == "*" else {"user": who[2:]} if who[:2] == "u:" else {
            "group": who}
        return kind | ({"deny": True} if text[0] == "-" else {})
    return [document(name, "memo", permissions=[grant(each) for each in grants])
            for name, grants in lists.items()]


def test_an_employee_has_their_accounts_and_groups(archive, corp):
    ana = corp.user("ana", "Ana Roy", sIDHistory=sid(7, "S-1-5-21-1-2-3"), gidNumber=57000)
    bo = corp.user("bo", "CORP\\ana", mail="CORP\\ana")
    outer = f"cn=Outer,ou=Groups,{corp.base}"
    inner = corp.group("Inner", ana, outer, mail="inner@corp.example")
    corp.group("Outer", inner)
    corp.group("Domain Users", objectSid=sid(513))
    news = corp.group("News", ana, groupType=DISTRIBUTION)
    corp.group("Behind", news)
    corp.group("Closed", bo)
    corp.group("ByNumber", gidNumber=57000)
    corp.group("ByLogin", memberUid="ana")
    corp.group("Murky", "cn=Somebody,dc=elsewhere")
    corp.group("Administrators", ana, objectSid=sid(544, "S-1-5-32"))
    corp.group("Twin", ana, displayName="Closed")
    corp.add("cn=CORP\\5CFinance,ou=Groups", "groupOfNames", member=ana)
    corp.enrol(archive)
    corp.crawl(archive)
    hers = {"login": ["u:corp\\ANA"], "sid": [f"u:{corp.sids['ana']}"], "bare": ["u:ana"],
            "history": ["u:S-1-5-21-1-2-3-7"], "name": ["inner"], "domain": ["CORP\\Outer"],
            "mail": ["inner@corp.example"], "group_sid": [corp.sids["Outer"]], "dn": [outer],
            "primary": [f"{DOMAIN_SID}-513"], "not_denied": ["*", "-CORP\\Closed"]}
    others = {"closed": ["CORP\\Closed"], "list": ["CORP\\News"], "behind": ["CORP\\Behind"],
              "built_in": ["S-1-5-32-544"], "twin": ["Closed"], "forged": ["CORP\\Finance"],
              "called": ["u:Ana Roy"], "denied": ["*", "-CORP\\Outer"], "by_list": ["*", "-News"],
              "murky": ["*", "-CORP\\Murky"], "unknown": ["*", "-FILES\\Guests"],
              "orphan": ["*", "-u:S-1-5-21-9-9-9-9"], "posix": ["CORP\\ByNumber", "CORP\\ByLogin"]}
    feed(archive, *guarded(own=["u:ana@corp.example"], **hers, **others))
    employ(archive, "ana", "ana@corp.example")
    employ(archive, "bo", "CORP\\bo")
    employ(archive, "new", "CORP\\new")
    assert archive.names("memo", "--as-user", "bo") == ["by_list", "closed", "denied", "primary"]
    assert archive.names("memo", "--as-user", "new") == []

    with Server(archive) as server:
        client = server.sign_in("ana")

        def after_crawl(status=0):
            corp.crawl(archive, status=status)
            client.get("/search.csv", query="memo")
            return set(client.names("memo", limit=100))

        assert after_crawl() == {"own", *hers}
        corp.change(inner, member=outer)
        groupless = {"own", "denied", *hers} - {"name", "domain", "mail", "group_sid", "dn"}
        assert after_crawl() == groupless

        password = archive.path.parent / "ad.secret"
        right = password.read_text()
        password.write_text("wrong")
        assert after_crawl(status=1) == {"own"}
        password.write_text(right)
        assert after_crawl() == groupless

        for change in ({"userAccountControl": 514}, {"userAccountControl": None},
                       {"userAccountControl": 512, "accountExpires": 130000000000000000}):
            corp.change(ana, **change)
            assert after_crawl() == {"own", "denied", "not_denied"}
        corp.change(ana, accountExpires=9223372036854775807)
        assert after_crawl() == groupless
        corp.delete(ana)
        assert after_crawl() == {"own"}


def test_groups_outlast_their_volume_and_not_their_start_address(archive, corp, tmp_path):
    corp.group("Board", corp.user("ana", "Ana Roy"))
    corp.enrol(archive)
    corp.crawl(archive)
    feed(archive, *guarded(minutes=["CORP\\Board"]))
    employ(archive, "ana", "CORP\\ana")
    archive.run("volume", "seal")
    (tmp_path / "disk").mkdir()
    archive.run("volume", "export", "1", tmp_path / "disk", "--label", "D-1")
    archive.run("volume", "detach", "1", "--place", "The vault")
    assert archive.names("memo", "--as-user", "ana") == ["minutes"]

    archive.run("source", "change", "ad", "--start", corp.url.replace("/dc=", "/ou=People,dc="))
    corp.crawl(archive)
    assert archive.names("memo", "--as-user", "ana") == []


def test_no_document_passes_for_a_card(archive, corp, share):
    corp.group("Board", corp.user("ana", "Ana Roy"))
    corp.enrol(archive)
    corp.crawl(archive)
    (card,) = archive.contents("name:board")
    write(share / "cn=Board", card + f"member: cn=eve,ou=People,{corp.base}\n".encode())
    archive.ingest(share, "--source", "ldap")
    fields = {"entry": "person", "address": "eve@corp.example", "account": "CORP\\ana"}
    feed(archive, document("cn=eve", fields=fields),
         *guarded(minutes=["CORP\\Board", "u:CORP\\ana"]))
    employ(archive, "eve", "eve@corp.example")
    assert archive.names("memo", "--as-user", "eve") == []
    assert len(archive.rows("people", "find")) == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give files away")
def test_posix_numbers_reach_folders(archive, corp):
    def account(login, number):
        corp.add(f"uid={login},ou=People", "inetOrgPerson posixAccount", cn=login, sn=login,
                 uidNumber=number, gidNumber=57000, homeDirectory="/", mail=f"{login}@corp.example")
        employ(archive, login, f"{login}@corp.example")

    account("ana", 57001)
    account("usurper", 0)
    corp.add("cn=legal,ou=Groups", "posixGroup", gidNumber=57002, memberUid=["ana", "usurper"])
    corp.enrol(archive)
    corp.crawl(archive)
    folder = open_folder()
    for name, owner, group, mode in (("own", 57001, 0, 0o600), ("primary", 0, 57000, 0o040),
                                     ("legal", 1, 57002, 0o040), ("barred", 1, 57002, 0o004),
                                     ("root", 0, 0, 0o600)):
        os.chown(write(folder / name, "memo"), owner, group)
        os.chmod(folder / name, mode)
    archive.ingest(folder)
    assert archive.names("memo", "--as-user", "ana") == ["legal", "own", "primary"]
    assert archive.names("memo", "--as-user", "usurper") == []
