"""What goes through the server's own folder: uploads, productions and typed secrets."""
import contextlib
import fcntl
import hashlib
import io
import sqlite3
import zipfile

import pytest

from harness import files_under, write
from serving import PASSWORD, Server


@pytest.fixture
def counsel(server):
    return server.sign_in("counsel")


@pytest.fixture
def upload(counsel):
    begun = counsel.post("/matters/Acme/uploads", name="Disk", custodian="Sales")
    return f"/uploads/{begun['upload']}"


def send(client, upload, path, content, offset=0, size=None, **more):
    return client.call("PUT", f"{upload}/file", content=content, path=path, offset=offset,
                       size=len(content) if size is None else size, **more)


def test_an_upload_goes_on_after_the_server_was_killed(server, counsel, upload, firm):
    about = {"size": 12, "modified": 1_500_000_000_250}
    assert send(counsel, upload, "a/b.txt", b"zebra ", **about).json["data"] == {"received": 6}
    assert "0 files have come whole" in counsel.refusal(409, "POST", f"{upload}/capture", files=1)
    server.process.kill()
    server.process.wait()

    with Server(firm) as again:
        counsel = again.sign_in("counsel")
        for offset, piece, received in ((0, b"other ", 6), (8, b"ripe", 6), (6, b"stripe", 12)):
            reply = send(counsel, upload, "a/b.txt", piece, offset, **about)
            assert reply.json["data"] == {"received": received}
        assert counsel.job(f"{upload}/capture", files=1)["stored"] == 1
        assert send(counsel, upload, "late.txt", b"late").status == 409
        assert again.sign_in("employee").names("zebra") == []

    hit = firm.only("zebra")
    assert (firm.get(hit["id"]), hit["custodian"], hit["modified"]) == (
        b"zebra stripe", "Sales", "2017-07-14T02:40:00Z")
    assert "counsel (web) captured" in firm.printed("log", hit["id"])
    assert sorted(path.name for path in files_under(firm.path.with_name("archive.web"))) == [
        "captured", "capturing", "closed", "upload.json"]


def test_a_piece_must_be_whole_and_stay_within_the_collection(counsel, upload, tmp_path):
    for path in ("../out", "/abs", "a//b", "a/./b", "a/", "x" * 256):
        assert send(counsel, upload, path, b"text").status == 400
    assert send(counsel, upload, "a", b"text", size=3).status == 400
    assert send(counsel, upload, "a", b"text", size=2 ** 62).status == 409
    assert send(counsel, upload, "a", b"text", sha256=hashlib.sha256(b"").hexdigest()).status == 400
    assert send(counsel, upload, "a", bytes(9_000_000)).status == 413
    assert send(counsel, "/uploads/..", "a", b"text").status == 404
    assert counsel.get(upload)["files"] == []

    assert send(counsel, upload, "a", b"text", modified=1).status == 200
    assert send(counsel, upload, "a", b"else", modified=2).status == 409
    assert send(counsel, upload, "a", b"else", modified=1).status == 409
    assert send(counsel, upload, "a", b"xt", 2, 4, modified=1).json["data"] == {"received": 4}
    assert send(counsel, upload, "a/b", b"text").status == 400


def test_a_closed_matter_takes_no_upload(counsel):
    counsel.post("/matters/Acme/closing")
    assert "is closed" in counsel.refusal(400, "POST", "/matters/Acme/uploads", name="Disk",
                                          custodian="Sales")


def test_a_download_resumes(counsel):
    order = {"production": "First", "query": "name:reply OR name:proposal", "prefix": "ABC"}
    counsel.job("/matters/Acme/productions", **order)
    route = "/matters/Acme/deliveries/first"
    whole = counsel.call("GET", route)
    rest = counsel.call("GET", route,
                        headers={"Range": "bytes=100-", "If-Range": whole.headers["ETag"]})
    assert (rest.status, rest.body) == (206, whole.body[100:]) and b"Agree the price" in whole.body
    assert counsel.call("GET", route,
                        headers={"Range": "bytes=100-", "If-Range": '"old"'}).status == 200


def test_a_production_goes_on_after_its_check_or_its_packing_has_failed(counsel, firm, share):
    write(share / "quote.txt", "As was said: Agree the price with Bolt first. " * 3)
    firm.ingest(share, "--custodian", "Sales")
    firm.run("redact", "add", firm.ids["reply.eml"], "--words", '"Agree the price with Bolt first"',
             "--reason", "Secret", "--matter", "Acme")
    route, name = "/matters/Acme/productions", {"production": "First"}
    job = counsel.finish(counsel.call("POST", route, query="bolt", prefix="ABC", **name))
    assert job["state"] == "failed" and job["results"][0]["findings"]
    counsel.refusal(404, "GET", "/matters/Acme/deliveries/First")

    (folder,) = firm.path.parent.glob("archive.web/productions/*")
    (folder / "first.zip.new").mkdir()
    assert counsel.finish(counsel.call("POST", route, accept_repeats=True,
                                       **name))["state"] == "failed"
    (folder / "first.zip.new").rmdir()
    assert counsel.finish(counsel.call("POST", route, **name))["state"] == "done"
    packed = zipfile.ZipFile(io.BytesIO(counsel.get("/matters/Acme/deliveries/First")))
    assert packed.testzip() is None and "SIGNATURE" in packed.namelist()


def test_a_production_is_never_packed_or_removed_in_part(counsel, firm):
    route, copy = "/matters/Acme/productions", "/matters/Acme/deliveries/First"
    counsel.job(route, production="First", query="name:reply", prefix="ABC")
    whole = counsel.get(copy)
    (folder,) = firm.path.parent.glob("archive.web/productions/*")

    with (folder / "first.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        counsel.refusal(409, "DELETE", copy)
        counsel.refusal(409, "POST", f"{route}/First/abandonment", reason="Unsent")
        job = counsel.finish(counsel.call("POST", route, production="FIRST"))
        assert "being made" in job["trouble"]

    zipfile.ZipFile(io.BytesIO(whole)).extractall(folder / "first.d")
    next((folder / "first.d").rglob("ABC*.txt")).unlink()
    job = counsel.finish(counsel.call("POST", route, production="First"))
    assert "not whole" in job["trouble"] and counsel.get(copy) == whole


def test_a_job_is_its_starters_and_can_be_stopped(server, firm, share):
    records = server.sign_in("records")
    records.post("/sources", name="Share", start=[str(write(share / "a.txt", "zebra").parent)])
    with (firm.path / "state/ingest.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        started = records.call("POST", "/sources/Share/crawls")
        route = f"/jobs/{started.json['data']['job']}"
        records.refusal(409, "POST", "/sources/Share/crawls")
        server.sign_in("admin").refusal(404, "GET", route)
        records.data("DELETE", route)
        assert records.finish(started)["state"] == "stopped"
    assert records.job("/sources/Share/crawls")["stored"] == 1


def test_a_source_reaches_no_more_of_the_machine_than_the_server_allows(firm, tmp_path):
    allowed = write(tmp_path / "shares/open/a.txt", "a").parent.parent
    (allowed / "link").symlink_to("/etc")
    with Server(firm, "--folders", allowed, "--folders", firm.path) as server:
        records = server.sign_in("records")

        def refusal(status, start, **more):
            return records.refusal(status, "POST", "/sources", name="S", start=[str(start)], **more)
        for start in ("/etc", allowed / "link", allowed / "../archive.web", f"{allowed}-other"):
            assert "must lie within" in refusal(403, start)
        for start in ("link ", ".. ", "absent/../link"):
            refusal(400, f"{allowed}/{start}")
        assert "own folders" in refusal(403, firm.path / "keys")
        for start in ("file:///etc", "etc", "ssh://127.0.0.1/repository"):
            refusal(400, start, kind="git")
        for kind in ("database", "slack", "teams", "notes"):
            assert "must lie within" in refusal(403, "/etc/passwd/users", kind=kind)
        (allowed / "link.db").symlink_to(write(tmp_path / "outside.db", ""))
        assert "must lie within" in refusal(403, allowed / "link.db/users", kind="database")
        refusal(400, "smb://host/../../../etc", kind="files")
        for start in ("program://wiki", "LDAPS://127.0.0.1:1/o=t"):
            assert "command line only" in refusal(403, start)
        refusal(400, "odbc://crm/tickets", connection="Driver=/tmp/mine.so")
        refusal(400, allowed, custodian="a\nfollow links = yes")
        refusal(400, allowed, password="command touch pwned")
        assert records.get("/sources") == []


def test_the_form_takes_the_addresses_and_keys_of_other_kinds(server, share):
    with contextlib.closing(sqlite3.connect(share / "shop.db")) as shop:
        shop.executescript("CREATE TABLE orders(id, who); INSERT INTO orders VALUES (7, 'Ana');")
    records = server.sign_in("records")
    records.post("/sources", name="Shop", kind="database", start=[f"{share}/shop.db/orders"],
                 key_columns="id", custodian_column="who")
    assert records.job("/sources/Shop/crawls")["stored"] == 1
    for kind, start in (("imap", "imaps://ana@127.0.0.1:1"), ("smb", "smb://127.0.0.1:1/hr"),
                        ("ftp", "ftps://127.0.0.1:1/drop")):
        records.post("/sources", name=kind, kind=kind, start=[start], login_user="archive",
                     login_secret="pw")
        assert start in records.get(f"/sources/{kind}")["text"]


def test_a_typed_password_is_used_and_kept_from_the_ledger_and_an_offload_is_signed(
        server, firm, farm, legal, tmp_path):
    library = legal.library("Contracts")
    document = [library.save("a.txt", bytes([65 + number]) * 10_000) for number in range(4)][-1]
    records = server.sign_in("records")
    records.post("/sources", name="Legal", kind="sharepoint", start=[legal.url], budget="25kB",
                 login_user=farm.user, login_secret="a wrong one")
    assert not records.post("/sources/Legal/test")[0]["works"]
    records.refusal(400, "PATCH", "/sources/Legal", start=["http://127.0.0.1:1/"])
    records.data("PATCH", "/sources/Legal", login_secret=farm.password)
    assert records.job("/sources/Legal/crawls")["stored"] == 4
    firm.run("replicate", tmp_path / "copy")

    route = f"/offloads/{records.job('/offloads', source='Legal')['plan']}"
    assert len(records.get(route)) == 2 and records.get("/budgets")[0]["budget"] == 25_000
    records.refusal(403, "POST", f"{route}/approvals", password="not the password")
    assert records.post(f"{route}/approvals", password=PASSWORD)["state"] == "approved"
    assert records.job(f"{route}/run")["removed"] == 2
    assert len(document.versions) == 2 and records.get("/offloads")[0]["state"] == "finished"
    server.stop()
    assert farm.password not in firm.printed("log", "--json")
