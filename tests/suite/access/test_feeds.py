"""The archive as an OpenSearch location, read by feedparser."""
import base64
import re
import socket
import ssl
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit
from xml.etree import ElementTree

import feedparser
import pytest

from harness import write
from mail_server import certificate_in
from serving import PASSWORD, Server

SPACE = "{http://a9.com/-/spec/opensearch/1.1/}"
TYPES = {"application/atom+xml": "atom10", "application/rss+xml": "rss20"}


def token_of(archive, user):
    return archive.summary("token", "issue", "Feeds", "--user", user)["secret"]


def basic(server, password):
    pair = base64.b64encode(f"CORP\\anybody:{password}".encode()).decode()
    return server.client(Authorization=f"Basic {pair}")


def templates(client, target="/api/opensearch.xml"):
    reply = client.send("GET", target)
    assert reply.headers["Content-Type"] == "application/opensearchdescription+xml"
    root = ElementTree.fromstring(reply.body)
    assert root.tag == SPACE + "OpenSearchDescription"
    assert len(root.findtext(SPACE + "ShortName")) <= 16 and root.findtext(SPACE + "Description")
    return {url.get("type"): url.get("template") for url in root.findall(SPACE + "Url")}


def fill(template, **values):
    return re.sub(r"{(\w+)\??}", lambda found: quote(str(values.get(found[1], ""))), template)


def read(client, address):
    reply = client.send("GET", re.sub("^https?://[^/]+", "", address))
    assert reply.status == 200, reply.body
    ElementTree.fromstring(reply.body)
    feed = feedparser.parse(reply.body, sanitize_html=False)
    assert not feed.bozo and feed.version == TYPES[reply.headers.get_content_type()]
    feed["reply"] = reply
    feed["rel"] = {link.rel: link.href for link in feed.feed.links}
    return feed


def titles(feed):
    return [entry.title for entry in feed.entries]


class Shown(HTMLParser):
    """What a browser would make of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_client_finds_the_feeds_and_pages_through_them(firm, share):
    for number in range(23):
        write(share / f"quince-{number:02}.txt", f"A quince, number {number}")
    firm.ingest(share)
    with Server(firm) as server:
        client = basic(server, token_of(firm, "counsel"))
        page = client.send("GET", "/").body.decode()
        found = templates(server.client(), re.search(r'rel="search".*?href="(.*?)"', page, re.S)[1])
        assert fill(found["text/html"], searchTerms="a") == f"{server.address}/search?q=a"

        for kind in TYPES:
            first = read(client, fill(found[kind], searchTerms="quince"))
            assert [first.feed[f"opensearch_{name}"] for name in
                    ("totalresults", "startindex", "itemsperpage")] == ["23", "1", "20"]
            assert first.feed.opensearch_query["searchterms"] == "quince"
            assert first.rel["search"] == f"{server.address}/api/opensearch.xml"
            assert "previous" not in first.rel and first.rel["next"] == first.rel["last"]

            pages = [read(client, fill(found[kind], searchTerms="quince", count=10) + "&sort=name")]
            while "next" in pages[-1].rel:
                pages.append(read(client, pages[-1].rel["next"]))
            assert [title for page in pages for title in titles(page)] == [
                f"quince-{number:02}.txt" for number in range(23)]
            assert titles(read(client, pages[2].rel["previous"])) == titles(pages[1])

            entry = read(client, fill(found[kind], searchTerms="name:reply AND price")).entries[0]
            date = entry.get("published_parsed") or entry.updated_parsed
            assert (entry.title, date[:3]) == ("Re: Valve prices", (2021, 6, 8))
            assert "<b>price</b>" in entry.summary and "director" in entry.author
            assert urlsplit(entry.link).path == f"/documents/{firm.ids['reply.eml']}"

        start = "/api/search.rss?query=quince&sort=name"
        assert titles(read(client, start + "&start_page=3&count=11")) == ["quince-22.txt"]
        assert titles(read(client, start + "&start_index=0&count=1&start_page={startPage?}")) == [
            "quince-00.txt"]
        for nothing in ("&start_index=24", "&count=0", f"&start_page={2 ** 62}"):
            feed = read(client, start + nothing)
            assert not feed.entries and feed.feed.opensearch_totalresults == "23"
        assert len(read(client, start + "&count=5000").entries) == 23

        connector = templates(server.client(), "/api/opensearch.osdx")
        assert titles(read(client, fill(connector["application/rss+xml"],
                                        searchTerms="7 quince"))) == ["quince-07.txt"]


def test_a_feed_is_trimmed_and_logged_and_takes_only_a_token(firm):
    with Server(firm, "--origin", "https://archive.example") as server:
        employee, counsel = token_of(firm, "employee"), token_of(firm, "counsel")
        target = "/api/search.atom?query=confidential"
        assert titles(read(basic(server, counsel), target)) == ["salaries.txt"]
        for client in (basic(server, employee), server.client(Authorization=f"Bearer {employee}")):
            feed = read(client, target)
            assert feed.feed.opensearch_totalresults == "0" and b"salaries" not in feed.reply.body

        for client in (server.client(), basic(server, PASSWORD), basic(server, counsel + "0")):
            reply = client.send("GET", target)
            assert (reply.status, reply.headers["WWW-Authenticate"]) == (
                401, 'Basic realm="Muniment"')
        assert basic(server, counsel).send("GET", "/api/search?query=price").status == 401

        reviewer = basic(server, token_of(firm, "reviewer"))
        assert titles(read(reviewer, target)) == [
            "Not searched: choose one of your matters to work in"]
        found = templates(server.client(), "/api/opensearch.xml?matter=Acme")
        feed = read(reviewer, fill(found["application/atom+xml"], searchTerms="name:reply"))
        assert parse_qs(urlsplit(feed.entries[0].link).query) == {
            "q": ["name:reply"], "matter": ["Acme"]}

        forged = server.client(**{"X-Forwarded-Host": "evil.example", "Host": "localhost:1"})
        addresses = [*templates(forged).values(), *feed.rel.values(), feed.entries[0].link]
        assert all(address.startswith("https://archive.example/") for address in addresses)
        assert server.client(Host="evil.example").send("GET", "/api/opensearch.xml").status == 421

        assert [(entry["actor"].split(":")[0], entry["kind"], entry["query"], entry["hits"])
                for entry in server.accesses() if entry["token"]] == [
            ("counsel", "search", "confidential", 1), ("employee", "search", "confidential", 0),
            ("employee", "search", "confidential", 0),
            ("reviewer", "refusal", "confidential", None), ("reviewer", "search", "name:reply", 1)]


def test_off_loopback_a_feed_needs_an_origin(firm, tmp_path):
    # The server does not count this form of 127.0.0.1 as loopback, yet no other host reaches it.
    mapped = "::ffff:127.0.0.1"
    try:
        socket.create_server((mapped, 0), family=socket.AF_INET6, dualstack_ipv6=True).close()
    except (OSError, ValueError):
        pytest.skip("this machine has no IPv6")
    certificate, token = certificate_in(tmp_path), token_of(firm, "counsel")
    options = ("--listen", f"[{mapped}]:0", "--certificate", certificate,
               "--key", certificate.with_suffix(".key"))
    tls = ssl.create_default_context(cafile=certificate)
    headers = {"Host": "forged.example", "Authorization": f"Bearer {token}"}
    with Server(firm, *options, tls=tls) as server:
        for target in ("opensearch.xml", "search.atom?query=price", "search.rss?colour=red"):
            reply = server.client(**headers).send("GET", f"/api/{target}")
            assert reply.status == 503 and "--origin" in reply.json["error"]
    with Server(firm, *options, "--origin", "https://archive.example", tls=tls) as server:
        feed = read(server.client(**headers), "/api/search.atom?query=price")
        assert feed.entries[0].link.startswith("https://archive.example/")
        assert b"forged" not in feed.reply.body


def test_text_stays_text_and_trouble_is_told_in_entries(firm, share):
    name = "<img src=x onerror=alert(1)> &amp; \x01\uffff]]>.txt"
    write(share / name, "medlar <script>alert(1)</script> &lt; \x1b[31m ]]> \ufffe medlar")
    write(share / "medlar\udcff.txt", "medlar")
    firm.ingest(share)
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    stopped_clock = {"LD_PRELOAD": str(library), "FAKETIME": "2030-01-01 00:00:00",
                     "NO_FAKE_STAT": "1"}
    with Server(firm, env=stopped_clock) as server:
        client = server.sign_in("counsel")
        for kind in ("atom", "rss"):
            start = f"/api/search.{kind}?sort=name&query="
            hostile, other = read(client, start + quote('medlar OR "<i>\x02"')).entries
            summary = Shown(hostile.summary)
            assert summary.tags == {"b", "br", "i"} and other.title == "medlar\\xff.txt"
            assert "<script>alert(1)</script> &lt;" in summary.text
            assert "1 item could not be wholly searched" in summary.text
            if kind == "atom":
                assert hostile.title == name.replace("\x01\uffff", "\ufffd\ufffd")
                assert hostile.title_detail.type == "text/plain"
            else:
                assert "img src=x" in hostile.title and not Shown(hostile.title).tags

            for bad, cause in ((quote("(<b>price"), "never closed"), ("", "give a query"),
                               ("a&count=many", "whole number"), ("a&colour=red", "colour")):
                feed = read(client, start + bad)
                (title,) = titles(feed)
                assert title.startswith("Not searched: ") and cause in title
                assert feed.reply.headers["X-Muniment-Status"] == "400"
                assert "opensearch_totalresults" not in feed.feed
            (title,) = titles(read(client, start + "medler"))
            assert title.startswith("No results.") and "did you mean 'medlar'" in title

        firm.ingest(write(share / "new.txt", "medlar zebra").parent)
        for kind in ("atom", "rss"):
            feed = read(client, f"/api/search.{kind}?query=medlar")
            assert len(feed.entries) == 2 and titles(feed)[0].startswith("[Incomplete search] ")
            assert "may not be all" in feed.entries[0].summary
            assert feed.reply.headers["X-Muniment-Status"] == "incomplete"
            (title,) = titles(read(client, f"/api/search.{kind}?query=zebra"))
            assert title.startswith("[Incomplete search] No results")
