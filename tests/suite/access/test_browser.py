"""Whole days of work in Chromium. The scenarios are in web/tests; here is what they must leave."""
import json
import subprocess
import zipfile

import pytest

from harness import ROOT, SANITIZED, call, write
from outside import description, outside_server, rss
from samples import noise
from serving import PASSWORD, Server


def play(scenario, firm, folder, *options, **given):
    with Server(firm, *options) as server:
        given |= {"address": server.address, "password": PASSWORD, "folder": str(folder),
                  "ids": firm.ids, "patience": 120_000 if SANITIZED else 40_000}
        done = subprocess.run(["node", ROOT / "web/tests" / scenario, json.dumps(given)],
                              capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr


def text_of(pdf):
    return subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout


@pytest.fixture
def key(firm):
    return firm.printed("public-key").strip()


def test_a_lawyers_day(firm, key, tmp_path):
    firm.run("saved", "add", "Own dates", "price AND date:2021-06", "--own-dates",
             "--matter", "Acme")
    play("lawyer.js", firm, tmp_path)

    assert firm.names('tag:Hot OR tag:"Not responsive"', "--matter", "Acme") == []
    assert firm.names("tag:Responsive", "--matter", "Acme") == [
        "agreement.pdf", "proposal.eml", "reply.eml"]
    (hold,) = firm.rows("hold", "list")
    assert (hold["matter"], hold["custodians"], hold["placed_by"]) == (
        "Acme", ["Sales"], "counsel (web)")
    assert "Acme pricing" in text_of(next(tmp_path.glob("*trail.pdf")))

    zipfile.ZipFile(next(tmp_path.glob("*proof.zip"))).extractall(tmp_path / "proven")
    call("check-proof", tmp_path / "proven/proof.json", "--public-key", key,
         "--file", tmp_path / "proven/document/agreement.pdf")

    zipfile.ZipFile(tmp_path / "First.zip").extractall(tmp_path / "first")
    call("verify-production", tmp_path / "first", "--public-key", key)
    texts = " ".join(path.read_text() for path in (tmp_path / "first").rglob("ACME-*.txt"))
    assert "raise the price in July" in texts and "Termination" in texts
    for gone in ("The price of each valve is fifty", "12-3456-789", "Agree the price"):
        assert gone not in texts


def test_a_records_managers_day(firm, key, tmp_path):
    share = write(tmp_path / "shares/personnel/handbook.txt", "Leave is 25 days.").parent
    write(share / "rota.txt", "Monday: nobody")
    play("records.js", firm, tmp_path, "--folders", share.parent, share=str(share))

    assert firm.only("leave")["custodian"] == "Personnel"
    assert firm.names("accounts") == ["ledger-2010.txt", "ledger-2011.txt"]
    (certificate,) = tmp_path.glob("certificate *.pdf")
    call("check-certificate", certificate, "--public-key", key)
    assert "The Records" in text_of(certificate)
    firm.run("verify")


def test_the_other_roles(firm, tmp_path):
    files = {"large.bin": noise(9_000_000), "notes/ünïcode #1.txt": b"Call the supplier",
             "empty": b""}
    for name, content in files.items():
        write(tmp_path / "laptop" / name, content)
    firm.run("hold", "place", "Suit", "--matter", "Acme", "--reason", "Suit", "--custodian",
             "Sales")
    firm.run("notice", "issue", "Suit")
    play("others.js", firm, tmp_path, collection=str(tmp_path / "laptop"))

    assert sorted(firm.contents("source:laptop")) == sorted(files.values())
    assert firm.summary("notice", "list")["state"] == "acknowledged"
    assert firm.only('tag:"Not responsive"', "--matter", "Acme")["id"] == firm.ids["agreement.pdf"]


def test_outside_results_beside_ours(firm, tmp_path):
    def wiki(request):
        return rss(f"<title>&lt;b>Price&lt;/b> policy {request.asked['at']}</title><link>/a</link>"
                   "<description>&lt;img src=/pixel>Each list is set in January.</description>"
                   "<pubDate>Mon, 06 Jan 2025 09:00:00 GMT</pubDate>",
                   "<title>Old price list</title><link>javascript:alert(1)</link>",
                   head="<os:totalResults>4</os:totalResults>")

    with outside_server() as outside:
        outside["/wiki"] = wiki
        outside["/osd.xml"] = description('<Url type="application/rss+xml" '
                                          'template="/wiki?q={searchTerms}&amp;at={startIndex}"/>')
        outside["/received"] = lambda _: json.dumps(
            [f"{path} {query}" for path, query in outside.queries() if query])
        outside["/release"] = lambda _: outside.released.set() or "done"
        play("outside.js", firm, tmp_path, outside=outside.address)

    assert [(entry["location"], entry["query"], entry.get("matter")) for entry in
            firm.rows("log", "--searches", "--all-matters") if entry["kind"] == "outside"] == [
        ("Wiki", "test", None), ("Dockets", "price", None), ("Wiki", "price", None),
        ("Wiki", "price", None), ("Wiki", "valve", "Acme")]
