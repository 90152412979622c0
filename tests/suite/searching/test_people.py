"""Finding people, experts and correspondents."""
import base64
from datetime import date, timedelta

import pytest

from disposal_tools import Dated
from people_tools import document, employ, feed
from samples import mail
from serving import Server
from test_browser import play

ANA, BO, CY = "Ana Roy <ana@corp.example>", '"Lind, Bo" <bo@corp.example>', "cy@corp.example"
OUTSIDER = "Katharina Smith <ks@vendor.example>"


def letter(path, owner, number, sender, to, body="valve price", attachments=(), **headers):
    message = mail(body, attachments, From=sender, To=to, Subject=f"Letter {number}", **headers,
                   Date=f"{number:02} Mar 2024 09:00:00 +0000", **{"Message-ID": f"<{number}@x>"})
    return {"type": "document", "path": path, "base64": base64.b64encode(bytes(message)).decode(),
            "custodian": owner, "permissions": [{"user": owner}]}


def fill(archive):
    ana, bo = "ana@corp.example", "bo@corp.example"
    letters = [
        letter("ana/1.eml", ana, 1, ANA, BO, Bcc=CY),
        letter("bo/1.eml", bo, 1, ANA, BO),
        letter("bo/1 again.eml", bo, 1, ANA, BO),
        letter("bo/2.eml", bo, 2, "A.Roy@corp.example", f"{BO}, bo@corp.example", Cc=OUTSIDER),
        letter("ana/3.eml", ana, 3, BO, ANA, "see this", [("list.txt", b"valve list")]),
        letter("bo/4.eml", bo, 4, "Ana Roy <fake@vendor.example>", BO),
        letter("bo/5.eml", bo, 5, BO, OUTSIDER, "lunch")]
    for version in ("one", "two"):
        feed(archive, *letters, document("spec.txt", f"valve {version}", author="CORP\\ana"),
             document("copy.txt", "valve two", author="Ana Roy"))
    employ(archive, "bo", bo)


@pytest.fixture(scope="module")
def company(tmp_path_factory, slapd):
    folder, corp = tmp_path_factory.mktemp("people"), slapd.domain()
    archive = Dated.create(folder / "archive")
    fill(archive)
    archive.bare = archive.copy(folder / "bare")
    ana = corp.user("ana", "Ana Roy", proxyAddresses="smtp:a.roy@corp.example", title="Counsel",
                    department="Legal Affairs", skills=["Tax law", "C++"])
    bo = corp.user("bo", "Bo Lind", manager=ana, department="Sales", skills=["C#", "Contracts"])
    corp.user("cy", "Cy Park", userAccountControl=514)
    for login, name in (("js", "John Smith"), ("jy", "Jon Smyth"), ("sc", "Jörg Schmidt")):
        corp.user(login, name)
    legal = corp.group("Legal", ana, bo)
    corp.group("Staff", legal)
    corp.enrol(archive, "--employees-see", "people")
    corp.crawl(archive)
    archive.day = 400
    corp.change(legal, member=ana)
    corp.crawl(archive)
    return archive


def found(archive, *words):
    return [(row["name"], row["match"]) for row in archive.rows("people", "find", *words)]


def experts(archive, *words):
    return {row["person"]: row["documents"] for row in archive.rows("people", "experts", *words)}


def contacts(archive, *words):
    return {(row["one"]["person"], row["other"]["person"]): (row["sent"], row["received"])
            for row in archive.rows("people", "contacts", *words)}


def test_finding_people(company):
    assert found(company, "smith") == [("John Smith", "word"), ("Jon Smyth", "spelling"),
                                       ("Jörg Schmidt", "sound")]
    assert found(company, "SMITH,", "jo", "--exact") == [("John Smith", "start")]
    assert found(company, "jorg") == [("Jörg Schmidt", "word")]
    for account in ("a.roy@corp.example", "CORP\\ana"):
        assert found(company, account) == [("Ana Roy", "word")]
    assert found(company, "example") == []
    for options, names in ((("--department", "legal"), ["Ana Roy"]),
                           (("--skill", "c#"), ["Bo Lind"]),
                           (("--skill", "tax", "--department", "sales"), []),
                           (("--group", "staff"), ["Ana Roy"])):
        assert [name for name, _ in found(company, *options)] == names
    earlier = (date.today() + timedelta(200)).isoformat()
    assert len(found(company, "--group", "staff", "--as-of", earlier)) == 2

    profile = company.summary("people", "show", "Ana", "Roy")
    assert [(group["name"], group["direct"]) for group in profile["groups"]] == [
        ("Legal", True), ("Staff", False)]
    (report,) = profile["reports"]
    assert company.summary("people", "show", report["id"])["manager"]["name"] == "Ana Roy"
    assert "Legal; Staff (nested)" in company.printed("people", "show", "ana")
    assert "there is no group" in company.refusal("people", "find", "--group", "nobody")
    assert "cannot look for" in company.refusal("people", "find", "*")


def test_experts_and_contacts_lead_to_their_documents(company):
    assert experts(company, "valve") == {"Ana Roy": 3, "fake@vendor.example": 1}
    assert contacts(company, "valve") == {
        ("Ana Roy", "Bo Lind"): (2, 1), ("Ana Roy", "Cy Park"): (1, 0),
        ("Ana Roy", "ks@vendor.example"): (1, 0), ("fake@vendor.example", "Bo Lind"): (1, 0)}
    assert contacts(company, "--person", "CORP\\bo") == {
        ("Bo Lind", "Ana Roy"): (1, 2), ("Bo Lind", "fake@vendor.example"): (0, 1),
        ("Bo Lind", "ks@vendor.example"): (1, 0)}
    assert contacts(company, "lunch", "--person", "bo") == {
        ("Bo Lind", "ks@vendor.example"): (1, 0)}
    first = company.rows("people", "contacts", "valve")[0]
    assert (first["first"][:10], first["last"][:10]) == ("2024-03-01", "2024-03-03")

    assert len(company.rows("people", "documents", "valve", "--writer", "Ana Roy")) == 3
    rows = company.rows("people", "documents", "--writer", "Ana Roy", "--recipient", "Bo Lind")
    assert [row["subject"] for row in rows] == ["Letter 2", "Letter 1"]


def test_without_a_directory(company):
    bare = company.bare
    assert found(bare, "smyth", "katherina") == [("Katharina Smith", "spelling")]
    assert found(bare, "lind") == [("Lind, Bo", "word")]
    assert experts(bare, "valve") == {"ana@corp.example": 1, "A.Roy@corp.example": 1, "Ana Roy": 1,
                                      "CORP\\ana": 1, "fake@vendor.example": 1}
    assert contacts(bare, "--person", "KS@vendor.example") == {
        ("KS@vendor.example", "A.Roy@corp.example"): (0, 1),
        ("KS@vendor.example", "bo@corp.example"): (0, 1)}
    assert "no directory" in bare.warned("people", "find", "--skill", "tax")


def test_all_of_it_is_trimmed_and_logged(company, tmp_path):
    archive = company.copy(tmp_path / "archive")
    archive.day = 400
    his = ("--as-user", "bo")
    assert contacts(archive, "--person", "ana", *his) == {
        ("Ana Roy", "Bo Lind"): (2, 0), ("Ana Roy", "ks@vendor.example"): (1, 0)}
    assert archive.rows("people", "documents", "--writer", "ana", "--recipient", CY, *his) == []
    assert experts(archive, "valve", *his)["Ana Roy"] == 2
    assert found(archive, "cy", *his) == found(archive, "cy", "--in-documents", *his) == []
    assert archive.summary("people", "show", "ana", *his)["groups"] == []
    hidden = archive.summary("people", "show", "cy")["id"]
    for typed in (hidden, "Cy Park"):
        assert (archive.refusal("people", "show", typed, *his).replace(typed, "X")
                == archive.refusal("people", "show", "X", *his))
    assert "there is no group" in archive.refusal("people", "find", "--group", "legal", *his)

    archive.run("source", "change", "ad", "--employees-see", "nothing")
    archive.run("crawl", "ad")
    assert experts(archive, "valve", *his) == {"ana@corp.example": 1, "A.Roy@corp.example": 1,
                                               "fake@vendor.example": 1}
    with Server(archive) as server:
        client = server.sign_in("bo")
        assert [row["in_directory"] for row in client.get("/people", person="roy")] == [False] * 3
        client.refusal(404, "GET", "/people/ana")
        client.get("/contacts", query="valve")
        searches = [entry for entry in server.accesses() if entry["kind"] == "search"]
    assert [(entry["request"], entry["hits"]) for entry in searches if entry["hits"]] == [
        ("GET /api/people", 3), ("GET /api/contacts", 4)]


def test_an_employee_learns_nothing_of_hidden_cards(archive, corp):
    corp.user("js1", "John Smith", userAccountControl=514)
    corp.user("js2", "John Smith")
    cy = corp.user("cy", "Cy Former")
    corp.group("Staff", cy)
    corp.group("Leavers", cy, hideDLMembership="TRUE")
    corp.enrol(archive, "--employees-see", "all")
    corp.crawl(archive)
    corp.change(cy, displayName="Cy Park")
    corp.crawl(archive)
    feed(archive, *(document(login, custodian=f"CORP\\{login}", permissions=[{"everyone": True}])
                    for login in ("cy", "js1", "js2")))
    employ(archive, "bo", "bo@corp.example")
    his = ("--as-user", "bo")

    profile = archive.summary("people", "show", "John Smith", *his)
    assert (profile["shared_names"], profile["custodian"]) == ([], "js2@corp.example")
    profile = archive.summary("people", "show", "cy", *his)
    assert (profile["former_names"], [group["name"] for group in profile["groups"]]) == (
        [], ["Staff"])
    for name, counsel, employee in (("form*", 1, 0), ("js1@ad.corp.example", 1, 0),
                                    ("js2@ad.corp.example", 1, 1), ('="CORP\\js1"', 1, 1),
                                    ("park", 1, 1)):
        query = f"custodian:{name}"
        assert (archive.count(query), archive.count(query, *his)) == (counsel, employee), name


def test_in_the_browser(company, tmp_path):
    archive = company.copy(tmp_path / "archive")
    archive.ids = {}
    archive.run("user", "add", "counsel", "--role", "counsel", "--password-file",
                company.path.parent / "password")
    play("people.js", archive, tmp_path)
