"""What a SharePoint crawl does when the server, the network or the login lets it down."""
import base64
import re
import subprocess

import pytest

from crawling import (add_farm, counts, crawl, events, is_download, left_out, paths, saved, secret,
                      state, versions)
from evidence_tools import verified
from harness import files_under
from samples import noise
from sharepoint import Farm


def causes(archive):
    return " ".join(left_out(archive, "failed").values())


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_left_alone_for_as_long_as_it_says(archive, farm, contracts, status):
    for number in range(12):
        contracts.save(f"n{number}.txt", b"text")

    def throttle_once(request):
        if is_download(request) and not farm.waits:
            farm.throttle(1, 1, status)
    farm.meddle = throttle_once
    assert counts(crawl(archive)) == {"stored": 12}
    assert farm.waits and farm.impatient == 0
    assert sum(row["throttled"] for row in archive.rows("crawls", "--hosts")) == len(farm.waits)


def test_a_download_that_is_cut_off_is_tried_again(archive, farm, contracts):
    content = noise(300_000)
    scan = contracts.save("scan.bin", content)
    farm.cut(scan)
    assert counts(crawl(archive)) == {"stored": 1}
    assert versions(archive, scan.url) == [("1.0", content)]


def test_one_that_is_always_cut_off_fails_and_comes_with_the_next_crawl(archive, farm, contracts):
    archive.run("source", "change", "legal", "--tries", "1")
    scan = contracts.save("scan.bin", noise(300_000))
    contracts.save("other.txt", b"other")
    farm.cut(scan, times=99)
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert list(left_out(archive, "failed")) == [scan.url]
    farm.mend()
    report = crawl(archive)
    assert (report["mode"], counts(report)) == ("incremental", {"stored": 1})


@pytest.mark.parametrize("name", ["scan.pdf", "deal.docx", "old.doc"])
def test_an_error_page_with_status_200_is_never_a_version(archive, farm, contracts, name):
    document = contracts.save(name, noise(1_200_000))
    farm.garble(document, b"<html><body>Sorry, something went wrong. Try again.</body></html>")
    assert counts(crawl(archive, status=1)) == {"failed": 1}
    assert "lists 1,200,000 bytes, and sent 65" in causes(archive) and paths(archive) == []


def test_bytes_that_do_not_have_the_listed_hash_are_refused(archive, farm, legal):
    farm.garble(legal.library("Contracts").save("lease.txt", b"pay 100"), b"pay 900")
    add_farm(archive, farm, "graph", legal.url)
    assert counts(crawl(archive, status=1)) == {"failed": 1} and "hash" in causes(archive)


def test_a_version_that_comes_late_takes_its_place_in_the_history(archive, farm, contracts):
    lease = saved(contracts, "lease.txt", b"rent one", b"rent two", b"rent three", b"rent four")
    farm.garble(lease, b"", "1.0"), farm.garble(lease, b"", "3.0")
    assert counts(crawl(archive, status=1)) == {"stored": 2, "failed": 2}
    farm.mend()
    assert crawl(archive)["stored"] == 2
    for _ in range(2):
        assert [(row["version"], row["label"], row["state"])
                for row in archive.rows("history", lease.url)] == [
            (1, "1.0", "superseded"), (2, "2.0", "superseded"), (3, "3.0", "superseded"),
            (4, "4.0", "current")]
        assert archive.contents("rent", "--latest") == [b"rent four"]
        archive.run("rebuild")
    assert [record["version"] for record in verified(archive).records()] == [2, 4, 1, 3]


def test_versions_that_a_limit_drops_between_two_crawls_are_reported_once(archive, farm, legal,
                                                                          kind):
    library = legal.library("Contracts", limit=2)
    add_farm(archive, farm, kind, library.url)
    library.save("lease.txt", b"one")
    crawl(archive)
    lease = saved(library, "lease.txt", b"two", b"three", b"four", b"five", b"six")
    report = crawl(archive, status=1)
    assert (report["stored"], report["failed"]) == (len(lease.versions), 1)
    assert f"version 2.0 to {6 - len(lease.versions)}.0: the source dropped it" in causes(archive)
    assert crawl(archive, "--full")["failed"] == 0


def test_a_save_during_the_download_is_not_filed_under_the_old_label(archive, farm, contracts):
    lease = contracts.save("lease.txt", b"pay 100")

    def save_once(request):
        if is_download(request) and len(lease.versions) == 1:
            contracts.save("lease.txt", b"pay 900")
    farm.meddle = save_once
    crawl(archive)
    assert versions(archive, lease.url) == [("1.0", b"pay 100"), ("2.0", b"pay 900")]


def test_a_document_that_never_rests_fails(archive, farm, contracts):
    lease = contracts.save("lease.txt", b"pay 0")
    farm.meddle = lambda request: is_download(request) and lease.overwrite(noise(5)) and None
    assert counts(crawl(archive, status=1)) == {"failed": 1} and "changing" in causes(archive)


def login_page(archive, farm):
    farm.login_page = True


def wrong_password(archive, farm):
    secret(archive, "not it", "legal.secret")


def no_secret(archive, farm):
    (archive.path.parent / "legal.secret").unlink()


def dead_host(archive, farm):
    farm.server.stop()


def server_error(archive, farm):
    farm.meddle = lambda request: (500, "out of order")


def nonsense(archive, farm):
    farm.meddle = lambda request: None if request.path.endswith("/token") else (
        200, '{"d": [7], "value": 7}', {"Content-Type": "application/json"})


def all_missing(archive, farm):
    farm.meddle = lambda request: None if request.path.endswith("/token") else (404, "{}")


@pytest.mark.parametrize("fault, words", [
    (login_page, ("page", "token")), (wrong_password, ("login was refused", "secret is wrong")),
    (no_secret, ("legal.secret",)), (dead_host, ("Connection refused",)), (server_error, ("500",)),
    (nonsense, ("answer", "without an id")), (all_missing, ("404", "no site"))])
def test_a_source_that_cannot_be_read_is_no_deletion(archive, farm, contracts, fault, words):
    archive.run("source", "change", "legal", "--tries", "1")
    lease = contracts.save("lease.txt", b"rent")
    crawl(archive)
    fault(archive, farm)
    for _ in range(4):
        assert counts(crawl(archive, "--full", status=1)) == {"failed": 1}
    assert any(word in causes(archive) for word in words), causes(archive)
    assert state(archive, lease.url) == "current" and len(events(archive, "captured")) == 1
    archive.run("source", "test", "legal", status=1)


def test_a_wrong_password_is_not_tried_until_the_account_locks(archive, farm):
    starts = [farm.site(f"/sites/s{number}").url for number in range(20)]
    add_farm(archive, farm, "sharepoint", *starts)
    wrong_password(archive, farm)
    assert counts(crawl(archive, status=1)) == {"failed": 20}
    assert sum("Authorization" in headers for _, _, headers in farm.requests) <= 3


def test_a_refused_library_fails_alone_and_is_not_gone(archive, farm, legal, contracts):
    lease = contracts.save("lease.txt", b"rent")
    other = legal.library("Other")
    crawl(archive)
    farm.forbid(contracts)
    for number in range(4):
        other.save(f"n{number}.txt", b"new")
        assert crawl(archive, "--full", status=1)["stored"] == 1
    assert list(left_out(archive, "failed")) == [contracts.url] and "403" in causes(archive)
    assert state(archive, lease.url) == "current"


def test_a_dead_server_holds_up_no_other(archive, farm, legal):
    legal.library("Contracts").save("lease.txt", b"rent")
    with Farm() as other:
        gone = other.site("/sites/hr").url
    add_farm(archive, farm, "sharepoint", gone, legal.url, "--tries", "1")
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert list(left_out(archive, "failed")) == [gone]


def test_a_library_that_counts_more_than_it_lists_is_reported(archive, contracts):
    documents = [contracts.save(f"n{number}.txt", b"text") for number in range(3)]
    crawl(archive)
    documents[0].hidden = True
    for _ in range(4):
        assert counts(crawl(archive, "--full", status=1)) == {"unchanged": 2, "failed": 1}
    assert "counts 3 items and lists 2" in causes(archive)
    assert state(archive, documents[0].url) == "current"


def test_a_notebook_without_content_is_reported(archive, contracts):
    notebook = contracts.notebook("Minutes")
    assert counts(crawl(archive, status=1)) == {"failed": 1}
    assert "OneNote" in left_out(archive, "failed")[notebook.url]


def test_logins_that_expire_during_a_crawl_are_renewed(archive, farm, contracts):
    for number in range(6):
        contracts.save(f"n{number}.txt", b"text")
    expired = []

    def expire_once(request):
        if farm.downloads and not expired:
            expired.append(farm.expire_logins())
    farm.meddle = expire_once
    assert counts(crawl(archive)) == {"stored": 6} and expired


@pytest.mark.parametrize("forms_too", [False, True])
def test_ntlm(archive, forms_too):
    with Farm(login="ntlm") as farm:
        farm.forms_too = forms_too
        library = farm.site("/sites/legal").library("Contracts")
        for number in range(10):
            saved(library, f"n{number}.txt", b"one", b"two")
        add_farm(archive, farm, "sharepoint", library.url)
        assert counts(crawl(archive)) == {"stored": 20}
        wrong_password(archive, farm)
        crawl(archive, status=1)
        assert "login was refused" in causes(archive) and farm.rejected == []


def test_oauth_with_a_certificate(archive, farm, legal, kind, tmp_path):
    legal.library("Contracts").save("lease.txt", b"rent")
    certificate, key = tmp_path / "app.pem", tmp_path / "app.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-subj", "/CN=app",
                    "-passout", "pass:unlock", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    archive.run("source", "add", "legal", legal.url, "--kind", kind, "--login", "oauth",
                "--token-url", farm.token_url, "--user", farm.client_id,
                "--certificate", certificate, "--key", key,
                "--key-password", secret(archive, "unlock"),
                *(("--api", farm.graph) if kind == "graph" else ()))
    crawl(archive, status=1)
    assert "invalid_client" in causes(archive)
    farm.trust(certificate)
    assert counts(crawl(archive)) == {"stored": 1}


def test_no_secret_or_token_is_kept_or_sent_to_the_download_host(archive, farm, contracts, kind):
    contracts.save("lease.txt", b"rent")
    elsewhere = []
    farm.meddle = lambda request: (elsewhere.append(request.headers["Authorization"])
                                   if request.connection.server is farm.download_server else None)
    done = archive.run("crawl")
    assert elsewhere == [None] * (kind == "graph")
    seen = b"".join([done.stdout, done.stderr, archive.run("log", "--json").stdout,
                     *(path.read_bytes() for path in files_under(archive.path))])
    basic = base64.b64encode(f"{farm.user}:{farm.password}".encode()).decode()
    for word in (farm.password, farm.secret, basic, farm.logins.download_key, *farm.logins.tokens):
        assert word.encode() not in seen


def test_a_next_page_on_another_host_gets_no_login(archive, farm, legal, kind):
    legal.library("Contracts").save("lease.txt", b"rent")
    add_farm(archive, farm, kind, legal.url, "--tries", "1")
    with Farm() as other:
        page = ('{"value": [], "@odata.nextLink": "%s/v1.0/x", '
                '"d": {"results": [], "__next": "%s/_api/x"}}' % (other.url, other.url))
        other.meddle = lambda request: (404, "{}")
        farm.meddle = lambda request: (200, page, {"Content-Type": "application/json"}) if (
            "/items?" in request.path or "/delta" in request.path) else None
        assert crawl(archive, status=1)["stored"] == 0
        assert not any("Authorization" in headers for _, _, headers in other.requests)


@pytest.mark.parametrize("status", [400, 500])
def test_an_error_is_not_taken_for_a_server_without_old_columns(archive, farm, legal, status):
    task = legal.list("Tasks").add({"Title": "notary"})
    add_farm(archive, farm, "sharepoint", legal.url, "--tries", "1")
    crawl(archive)
    task.update({"Title": "bank"}), task.update({"Title": "court"})
    said = '{"error": {"code": "-2146232832, Microsoft.SharePoint.SPException"}}'
    farm.meddle = lambda request: request.path.endswith(")/Versions") and (status, said)
    assert crawl(archive, status=1)["failed"] == 1
    farm.meddle = lambda request: None
    crawl(archive)
    assert archive.count("notary OR bank OR court") == 3


@pytest.mark.parametrize("full", [(), ("--full",)])
def test_an_item_that_is_told_of_before_it_can_be_read_is_looked_at_again(archive, farm, legal,
                                                                          contracts, full):
    tasks = legal.list("Tasks")
    crawl(archive)
    contracts.save("lease.txt", b"rent"), tasks.add({"Title": "notary"})
    farm.meddle = lambda request: re.search(r"/items(\(|/(?!delta))", request.path) and (
        404, '{"error": {"code": "itemNotFound"}}')
    assert crawl(archive, *full)["stored"] == 0
    farm.meddle = lambda request: None
    assert counts(crawl(archive)) == {"stored": 2}


def test_a_change_whose_item_stays_unreadable_is_counted_and_then_left(archive, farm, contracts):
    crawl(archive)
    contracts.save("lease.txt", b"rent")
    farm.meddle = lambda request: re.search(r"/items[(/]", request.path) and (
        404, '{"error": {"code": "itemNotFound"}}')
    assert [counts(crawl(archive)) for _ in range(3)] == [{}, {"excluded": 1}, {}]


def test_a_library_that_failed_and_was_then_deleted_does_not_fail_for_ever(archive, farm, legal,
                                                                           contracts):
    lease = contracts.save("lease.txt", b"rent")
    legal.library("Other").save("other.txt", b"other")
    crawl(archive)
    farm.forbid(contracts)
    crawl(archive, status=1)
    farm.mend(), contracts.delete()
    assert [crawl(archive, "--full")["vanished"] for _ in range(3)] == [0, 0, 1]
    assert state(archive, lease.url) == "vanished"


def test_a_token_that_keeps_failing_in_any_way_is_given_up(archive, farm, contracts):
    archive.run("source", "change", "legal", "--tries", "1")
    lease = contracts.save("lease.txt", b"one")
    crawl(archive)
    contracts.save("lease.txt", b"two")
    first = []

    def refuse_the_old_token(request):
        if re.search(r"GetChanges|delta\?token=", request.path):
            first.append((request.path, request.body))
            return first[-1] == first[0] and (
                500, '{"error": {"code": "-2146233079, System.InvalidOperationException"}}')
    farm.meddle = refuse_the_old_token
    crawl(archive, status=1)
    assert "changes cannot be read" in crawl(archive)["note"]
    assert len(versions(archive, lease.url)) == 2
