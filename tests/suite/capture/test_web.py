"""The web crawler against Apache, and against small servers that misbehave."""
import gzip
import threading
import time

import pytest

from crawling import counts, crawl, events, left_out, state, versions
from harness import Item, wait_for
from servers import free_port, serving
from web_tools import add, add_file, breakdown, page, reasons, script, taken

HTML = {"Content-Type": "text/html"}
LOGIN = '<form><input name="who"><input type="password" name="word"></form>'


@pytest.fixture
def web(apache):
    apache.empty()
    return apache


@pytest.fixture
def top(web):
    return web.url + "/"


def sitemap(kind, *addresses):
    inner = "sitemap" if kind == "sitemapindex" else "url"
    return (f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
            + "".join(f"<{inner}><loc>\n {each} </loc></{inner}>" for each in addresses)
            + f"</{kind}>")


def serving_pages(answer):
    """`answer(request)` is for all but robots.txt and the sitemap."""
    return serving(lambda request, _: (404, b"") if request.path in ("/robots.txt", "/sitemap.xml")
                   else answer(request))


def test_links_are_followed_within_the_folder_of_the_start_page(archive, web, top):
    web.put({"hr/start.html": page("a.txt", "pay/", "a.txt#top", "../out.txt", "/hr-legal/x.txt",
                                   "%2e%2e/out.txt", "mailto:a@corp.example", "javascript:go()",
                                   "missing.txt", f"{web.other_url}/hr/a.txt"),
             "hr/a.txt": "leave", "hr/pay/index.html": page("b.txt", "../start.html"),
             "hr/pay/b.txt": "bonus", "out.txt": "no", "hr-legal/x.txt": "no"})
    add(archive, top + "hr/start.html")
    assert counts(crawl(archive)) == {"stored": 4, "excluded": 1}
    assert web.asked() == {"/hr/start.html": 200, "/hr/a.txt": 200, "/hr/pay/": 200,
                           "/hr/pay/b.txt": 200, "/hr/missing.txt": 404}
    item = Item(archive, archive.only("bonus")["id"])
    assert (item.path, item.content) == (top + "hr/pay/b.txt", b"bonus")
    assert item.source_properties["served as"] == ["text/plain"]


def test_links_are_read_as_a_browser_reads_them(archive, web, top):
    names = ["a b.txt", "é.txt", "50%.txt", "a&b.txt", "c#.txt", "q?.txt", "up.txt", "d/back.txt",
             "frame.txt", "img.png", "fresh.txt", "late.txt", "java.txt", "d/based.txt", "ü.txt"]
    web.put({name: name for name in names} | {
        "index.html": '<meta http-equiv="Refresh" content="5; URL=\'fresh.txt\'">' + page(
            "a b.txt", "a%20b.txt", "%C3%A9.txt", "50%.txt", "a&amp;b.txt", "c%23.txt", "q%3F.txt",
            "d\\back.txt", "java.txt;jsessionid=A1", "based.html", "latin.html")
        + "<A HREF= up.txt >x</A><iframe src='frame.txt'></iframe><img src=img.png>"
        + "<!-- <a href=no.txt> --></body></html><a href=late.txt>",
        "based.html": '<base href="/d/">' + page("based.txt"),
        "latin.html": ('<meta charset="iso-8859-1">' + page("ü.txt")).encode("latin-1")})
    add(archive, top)
    assert counts(crawl(archive)) == {"stored": len(names) + 3}
    assert sorted(archive.contents("name:*.txt OR name:*.png")) == sorted(map(str.encode, names))


def test_a_page_that_comes_packed_unasked_gives_its_links(archive, web, top):
    web.put({".htaccess": "<Files index.html>\nHeader set Content-Encoding gzip\n</Files>",
             "index.html": gzip.compress(page("a.txt").encode()), "a.txt": "found"})
    add(archive, top)
    crawl(archive)
    assert archive.contents("found") == [b"found"]


def test_sitemaps_lead_to_what_no_link_does(archive, web, top):
    web.put({"s/index.html": page(), "out.txt": "no", **{f"s/{n}.txt": n for n in "abcde"},
             "robots.txt": f"Sitemap: {top}maps.xml\nsitemap: {web.other_url}/far.xml\n",
             "maps.xml": sitemap("sitemapindex", top + "one.xml.gz", top + "two.txt"),
             "one.xml.gz": gzip.compress(
                 sitemap("urlset", top + "s/a.txt", top + "out.txt").encode()),
             "two.txt": f"\ufeff{top}s/b.txt\r\n\r\n{top}s/c.txt\r\n",
             "sitemap.xml": sitemap("urlset", top + "s/d.txt")})
    add(archive, top + "s/")
    crawl(archive)
    assert taken(archive, top + "s/") == {"", "a.txt", "b.txt", "c.txt", "d.txt"}
    assert "outside the source" in left_out(archive, "excluded")[web.other_url + "/far.xml"]
    web.put({"sitemap.xml": sitemap("urlset", top + "s/e.txt")})
    assert crawl(archive)["stored"] == 1


@pytest.mark.parametrize("damage", [lambda whole: whole[:-20], lambda _: page().encode(),
                                    lambda whole: gzip.compress(whole)[:-12]],
                         ids=["cut", "page", "cut gzip"])
def test_a_sitemap_that_is_not_whole_fails(archive, web, top, damage):
    web.put({"index.html": page(), "a.txt": "a", "robots.txt": f"Sitemap: {top}map.xml",
             "map.xml": damage(sitemap("urlset", top + "a.txt").encode()), "sitemap.xml": page()})
    add(archive, top)
    crawl(archive, status=1)
    assert reasons(archive, "failed", top) == {
        "map.xml": "it is no whole sitemap, so addresses may be missing"}
    archive.run("source", "change", "web", "--rules", "exclude map.xml")
    assert crawl(archive)["excluded"] == 1


def test_robots_txt_is_obeyed_until_the_source_says_otherwise(archive, web, top):
    allowed = {"a.txt", "private/open.txt", "Private/b.txt", "c.csv.txt", "tie.txt"}
    forbidden = {"private/b.txt", "d/c.csv", "é.txt", "second.txt"}
    web.put({name: name for name in allowed | forbidden | {"unfollowed.txt"}} | {
        "index.html": page(*allowed, *forbidden, "shy.html"),
        "shy.html": '<meta name="robots" content="NOFOLLOW">' + page("unfollowed.txt"),
        "robots.txt": "\ufeffUser-agent: *\r\nDisallow: /\r\n\r\nuser-agent: other\r\n"
                      "User-Agent: MUNIMENT\r\n\r\nDisallow: /private # staff\r\nDisallow:\r\n"
                      "Allow: /private/open\r\nDisallow: /*.csv$\r\nDisallow: /%c3%a9\r\n"
                      "Disallow: /tie\r\nAllow: /tie\r\nUser-agent: muniment-x\r\nDisallow: /a\r\n"
                      "User-agent: muniment\r\nDisallow: /second"})
    add(archive, top)
    assert "not to follow their links" in crawl(archive)["note"]
    assert taken(archive, top) == allowed | {"", "shy.html"}
    assert len(web.asked()) == len(allowed) + 2
    assert {name for name, why in reasons(archive, "excluded", top).items()
            if "robots.txt" in why} == forbidden
    archive.run("source", "change", "web", "--ignore-robots", "yes")
    assert crawl(archive)["stored"] == len(forbidden) + 1


def test_nothing_is_fetched_while_robots_txt_cannot_be_read(archive, web, top):
    web.put({"index.html": page(), ".htaccess": "Redirect 500 /robots.txt"})
    add(archive, top)
    assert "robots.txt can be read" in breakdown(archive)
    assert web.asked() == {}


def test_later_crawls_ask_only_whether_each_document_has_changed(archive, web, top):
    web.put({"index.html": page("d.html", "a.txt"), "d.html": page("b.txt"), "a.txt": "one",
             "b.txt": "one"})
    add(archive, top)
    crawl(archive)
    web.put({"b.txt": "two", "d.html": page("c.txt"), "c.txt": "new"})
    web.forget()
    assert counts(crawl(archive)) == {"stored": 3, "unchanged": 2}
    assert web.asked() == {"/": 304, "/a.txt": 304, "/b.txt": 200, "/d.html": 200, "/c.txt": 200}
    assert [content for _, content in versions(archive, top + "b.txt")] == [b"one", b"two"]
    web.forget()
    assert counts(crawl(archive, "--full")) == {"unchanged": 5}
    assert set(web.asked().values()) == {200}


def test_a_date_serves_where_there_is_no_etag(archive):
    def answer(request):
        asked.append(request.headers["If-Modified-Since"])
        return (304, b"") if asked[-1] else (200, b"old", {"Last-Modified": date})

    asked, date = [], "Mon, 01 Mar 2021 09:00:00 GMT"
    with serving_pages(answer) as url:
        add(archive, url + "/a.txt")
        assert [counts(crawl(archive)) for _ in "12"] == [{"stored": 1}, {"unchanged": 1}]
    assert asked == [None, date]
    assert Item(archive, url + "/a.txt").modified == "2021-03-01T09:00:00Z"


def test_a_document_is_gone_only_when_its_server_says_so(archive, web, top):
    names = ["deleted.txt", "withdrawn.txt", "unlinked.txt", "closed.txt", "broken.txt"]
    web.put({"index.html": page(*names)} | {name: name for name in names})
    add(archive, top)
    crawl(archive)
    (web.root / "deleted.txt").unlink()
    web.put({"index.html": page(), ".htaccess": "Redirect gone /withdrawn.txt\n"
             "Redirect 403 /closed.txt\nRedirect 500 /broken.txt"})
    assert [crawl(archive, "--full", status=1)["vanished"] for _ in range(4)] == [2, 0, 0, 0]
    assert [state(archive, top + name) for name in names] == ["vanished"] * 2 + ["current"] * 3
    assert {name: why[:23] for name, why in reasons(archive, "failed", top).items()} == {
        "closed.txt": "the server answered 403", "broken.txt": "the server answered 500"}
    assert archive.get(archive.rows("history", top + "deleted.txt")[0]["id"]) == b"deleted.txt"
    web.put({".htaccess": "", "index.html": page("withdrawn.txt")})
    assert crawl(archive)["stored"] == 1
    assert state(archive, top + "withdrawn.txt") == "current"


def test_a_site_that_has_lost_its_start_page_loses_no_document(archive, web, top):
    web.put({"s/index.html": page("a.txt"), "s/a.txt": "a"})
    add(archive, top + "s/")
    crawl(archive)
    web.empty()
    assert "404" in breakdown(archive) and "404" in breakdown(archive, "--full")


def test_redirects_tell_of_renames_and_of_removals(archive, web, top):
    web.put({"s/index.html": page("old.txt", "dropped.html", "kept.html"), "s/old.txt": "memo",
             "s/dropped.html": page(text="dropped"), "s/kept.html": page(text="kept")})
    add(archive, top + "s")
    assert counts(crawl(archive)) == {"stored": 4}
    web.put({"s/new.txt": "memo", ".htaccess": "Redirect 301 /s/old.txt /s/new.txt\n"
             "Redirect 301 /s/dropped.html /s/kept.html"})
    report = crawl(archive)
    assert (report["stored"], report["renamed"], report["vanished"]) == (1, 1, 1)
    assert [row["path"] for row in archive.rows("history", top + "s/new.txt")] == [
        top + "s/old.txt", top + "s/new.txt"]
    assert state(archive, top + "s/dropped.html") == "vanished"
    assert counts(crawl(archive)) == {"unchanged": 3}


def test_each_kind_of_redirect_is_accounted_for(archive, web, top):
    ways = {"stored.txt": f"302 {web.other_url}/store.txt?signature=xqzsign",
            "moved.txt": f"301 {web.other_url}/store.txt", "loop.txt": "302 /s/loop.txt",
            "sso.html": f"302 {web.other_url}/welcome.html", "soon.html": "302 /s/wait.html",
            "lost.txt": "302 /s/nowhere.txt", "english.html": "302 /s/en/page.html?lang=xqzsign"}
    web.put({"s/index.html": page(*ways), "store.txt": "stored far", "welcome.html": page(),
             "s/wait.html": page(), "s/en/page.html": page("near.txt"), "s/en/near.txt": "near",
             ".htaccess": "".join(f"Redirect {way[:3]} /s/{name} {way[4:]}\n"
                                  for name, way in ways.items())})
    add(archive, below := top + "s/")
    crawl(archive, status=1)
    assert taken(archive, below) == {"", "stored.txt", "wait.html", "en/page.html", "en/near.txt"}
    assert reasons(archive, "excluded", below) == {
        "moved.txt": f"it has moved to {web.other_url}/store.txt, outside the source",
        "soon.html": f"for now it leads to {below}wait.html",
        "english.html": f"for now it leads to {below}en/page.html"}
    failed = reasons(archive, "failed", below)
    assert failed.keys() == {"loop.txt", "sso.html", "lost.txt"}
    assert "lead nowhere" in failed["loop.txt"] and "is a login needed" in failed["sso.html"]
    assert "xqzsign" not in archive.printed("log", "--json")


def test_traps_end_and_are_named(archive, web, top):
    web.put({"index.html": page("loop/", "day.cgi/1", "long.cgi/x", "day.cgi?next=1"),
             "loop/index.html": page("again/"),
             "day.cgi": script(page("$((${PATH_INFO#/} + 1))")),
             "long.cgi": script(page("x$(printf %0200d $$)/"))})
    (web.root / "loop/again").symlink_to(".")
    add(archive, top)
    crawl(archive)
    assert sorted(left_out(archive, "excluded").values()) == [
        "it has a query, and no rule says 'include queries'",
        "it is further than the source's depth of 100 links",
        "its address has over 2048 bytes, as in a crawl trap",
        "its path has one name over 3 times, as in a crawl trap"]


def test_a_trap_that_branches_ends_at_the_limit_of_addresses(archive):
    def answer(request):
        return 200, page(request.path + "a", request.path + "b").encode(), HTML

    with serving_pages(answer) as url:
        add(archive, url, "--addresses", "40")
        assert 30 < crawl(archive, status=1)["stored"] < 60
    assert all("limit of 40 addresses" in why for why in left_out(archive, "failed").values())


def test_depth_counts_the_shortest_way_whichever_is_found_first(archive):
    links = {"/": ["slow", "b"], "/slow": ["near"], "/b": ["c"], "/c": ["near", "last"],
             "/near": ["edge"], "/edge": ["beyond"], "/last": []}
    long_way_taken = threading.Event()

    def answer(request):
        if request.path == "/last":
            long_way_taken.set()
        if request.path == "/slow":
            long_way_taken.wait(30)
        return 200, page(*links[request.path]).encode(), HTML

    with serving_pages(answer) as url:
        add(archive, url, "--depth", "3")
        crawl(archive)
    assert taken(archive, url) == set(links)
    assert "depth of 3 links" in left_out(archive, "excluded")[url + "/beyond"]


def test_a_link_from_a_deep_page_does_not_hide_a_change_near_the_top(archive, web, top):
    web.put({"index.html": page("a.txt", "deep.html"), "a.txt": "one", "deep.html": page()})
    add(archive, top, "--depth", "1")
    crawl(archive)
    web.put({"a.txt": "two", "deep.html": page("a.txt")})
    assert counts(crawl(archive)) == {"stored": 2, "unchanged": 1}


def test_hops_count_other_servers(archive, web, top):
    third = web.other_url.replace("127.0.0.1", "localhost")
    web.put({"s/index.html": page(f"{web.other_url}/one.html"), "one.txt": "one", "two.txt": "two",
             "one.html": page("one.txt", f"{third}/two.txt", f"{top}two.txt")})
    add(archive, top + "s/", "--hops", "1")
    crawl(archive)
    assert taken(archive, web.other_url) == {top + "s/", "/one.html", "/one.txt"}
    web.put({"one.txt": "changed"})
    assert counts(crawl(archive)) == {"stored": 1, "unchanged": 2}
    archive.run("source", "change", "web", "--hops", "2")
    assert crawl(archive)["stored"] == 1 and "/two.txt" in taken(archive, third)


def test_rules_follow_exclude_and_admit_queries(archive, web, top):
    web.put({"s/index.html": page("list/", "tmp/a.txt", "get.cgi?id=1", "other.cgi?id=1",
                                  f"{web.other_url}/extra/b.txt"),
             "s/list/index.html": page("../a.txt"), "s/a.txt": "a", "s/new.txt": "new",
             "s/tmp/a.txt": "no", "extra/b.txt": "b", "s/get.cgi": script("got $QUERY_STRING")})
    add_file(archive, f"start = {top}s/\nrules = follow /s/list\n  exclude tmp\n"
                      f"  include queries /s/get.cgi*\n  include {web.other_url}/extra\n")
    crawl(archive)
    assert taken(archive, top + "s/") == {
        "", "a.txt", "get.cgi?id=1", web.other_url + "/extra/b.txt"}
    assert reasons(archive, "excluded", top + "s/").keys() == {
        "list/", "tmp/a.txt", "other.cgi?id=1"}
    assert "/s/tmp/a.txt" not in web.asked()
    web.put({"s/list/index.html": page("../new.txt")})
    assert crawl(archive)["stored"] == 1


@pytest.mark.parametrize("option", [("--types", "*.TXT"), ("--skip-types", "html, csv")])
def test_pages_of_a_type_that_is_not_taken_still_give_their_links(archive, web, top, option):
    web.put({"index.html": page("b.csv", "d.html"), "d.html": page("a.txt"), "a.txt": "a",
             "b.csv": "b", "c.TXT": "c"})
    add(archive, top, *option)
    crawl(archive)
    web.put({"d.html": page("c.TXT")})
    crawl(archive)
    assert taken(archive, top) == {"a.txt", "c.TXT"} and "/b.csv" not in web.asked()


def test_what_is_served_in_place_of_a_document_fails_and_is_not_stored(archive, web, top):
    names = ["a.pdf", "b.pdf", "c.docx", "d.txt", "catalog-index.html", "password-policy.html"]
    web.put({"index.html": page(*names, "login.html", "long.html"),
             "long.html": LOGIN + "<p>words " * 400} | {name: "%PDF real" for name in names})
    add(archive, top)
    assert counts(crawl(archive)) == {"stored": 8, "excluded": 1}
    web.put({"a.pdf": page(), "b.pdf": "Service unavailable", "c.docx": page(), "oops.html": page(),
             "catalog-index.html": LOGIN, ".htaccess": "Redirect 302 /d.txt /oops.html\n"
             "Redirect 301 /password-policy.html /login.html"})
    assert counts(crawl(archive, status=1)) == {"unchanged": 2, "failed": 6}
    assert [reasons(archive, "failed", top)[name][16:-13] for name in names] == [
        "a web page", "a few bytes that are no PDF", "a web page", "a web page", "a login page",
        "a login page"]


@pytest.mark.parametrize("status", [301, 302])
def test_a_redirect_to_a_login_fails_even_if_that_is_forbidden(archive, web, top, status):
    web.put({"s/index.html": page("a.html", "b.html"),
             "robots.txt": "User-agent: *\nDisallow: /s/Sign",
             ".htaccess": f"Redirect {status} /s/a.html /s/SignIn.aspx?back=a\n"
                          f"Redirect {status} /s/b.html {web.other_url}/login"})
    add(archive, top + "s/")
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 2}
    assert all("login page" in why for why in left_out(archive, "failed").values())


def test_an_old_link_without_tls_leads_into_a_site_that_has_it(archive, web):
    web.put({"index.html": page(web.tls_url.replace("https", "http") + "/a.txt"), "a.txt": "a"})
    add(archive, web.tls_url, "--ca", web.ca)
    crawl(archive)
    assert taken(archive, web.tls_url) == {"/", "/a.txt"}


def test_a_marker_alone_says_what_a_login_page_is(archive, web, top):
    web.put({"index.html": LOGIN + page("a.html"), "a.html": page(text="Sign in with Contoso")})
    add(archive, top, "--login-marker", "with Contoso")
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert "login page" in left_out(archive, "failed")[top + "a.html"]


def test_a_dead_host_fails_its_part_alone(archive, web, top):
    web.put({"index.html": page()})
    with serving_pages(lambda _: (200, b"alive")) as url:
        add(archive, top, url + "/a.txt", "--tries", "1")
        assert crawl(archive)["stored"] == 2
    web.put({"index.html": page(text="changed")})
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert left_out(archive, "failed") == {
        url + "/a.txt": f"cannot reach {url}: Connection refused"}
    assert events(archive, "vanished") == []


def test_a_silent_server_times_out_and_is_asked_again_by_the_next_crawl(archive):
    def answer(request):
        if request.path == "/":
            return 200, page("a.txt").encode(), HTML
        return (200, b"at last") if awake.is_set() else awake.wait(60) and None

    awake = threading.Event()
    with serving_pages(answer) as url:
        add(archive, url, "--timeout", "1s", "--tries", "1")
        assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
        assert "timeout" in left_out(archive, "failed")[url + "/a.txt"]
        awake.set()
        assert crawl(archive)["stored"] == 1


def test_a_cut_download_and_a_busy_server_are_tried_again(archive):
    def answer(request):
        times.append(time.monotonic())
        if len(times) == 1:
            return request.reply(200, b"the whole file", cut=5)
        return (429, b"", {"Retry-After": 1}) if len(times) == 2 else (200, b"the whole file")

    times = []
    with serving_pages(answer) as url:
        add(archive, url + "/a.txt")
        assert counts(crawl(archive)) == {"stored": 1}
    assert archive.contents("whole") == [b"the whole file"] and times[2] - times[1] >= 1
    (host,) = archive.rows("crawls")[-1]["hosts"]
    assert (host["retries"], host["throttled"]) == (2, 1)


def test_a_server_that_asks_for_a_long_rest_gets_it(archive):
    def answer(request):
        asked.append(request.path)
        return 503, b"", {"Retry-After": 3600}

    asked = []
    with serving_pages(answer) as url:
        add(archive, url)
        assert "left alone" in breakdown(archive)
    assert asked == ["/"]


@pytest.mark.parametrize("terms, most", [("", 8), ("requests = 3", 3),
                                         ("requests = 3\n[host 127.*]\nrequests = 2", 2)])
def test_so_many_requests_are_made_at_once(archive, terms, most):
    def answer(request):
        if request.path == "/":
            return 200, page(*range(20)).encode(), HTML
        open_now.add(request.path)
        levels.append(len(open_now))
        wait_for(lambda: max(levels) >= most, 20)
        time.sleep(0.03)
        open_now.remove(request.path)
        return 200, request.path.encode()

    open_now, levels = set(), []
    with serving_pages(answer) as url:
        add_file(archive, f"start = {url}\n{terms}\n")
        assert crawl(archive)["stored"] == 21
    assert max(levels) == most


def test_a_pause_lies_between_requests(archive):
    def answer(request, _):
        times.append(time.monotonic())
        return 200, page("a", "b", "c").encode(), HTML

    times = []
    with serving(answer) as url:
        add(archive, url, "--pause", "0.1s")
        assert crawl(archive)["stored"] == 4
    assert min(later - earlier for earlier, later in zip(times, times[1:])) >= 0.1


def test_a_killed_crawl_goes_on_where_it_was(archive):
    def answer(request):
        asked.append(request.path)
        if request.path == "/5" and not killed.is_set():
            return killed.wait(60) and None
        return 200, page(min(int(request.path[1:] or 0) + 1, 9)).encode(), HTML

    asked, killed = [], threading.Event()
    with serving_pages(answer) as url:
        add(archive, url)
        with archive.start("crawl") as process:
            wait_for(lambda: archive.run("history", url + "/4", status=None).returncode == 0)
            process.kill()
        killed.set()
        crawl(archive)
    assert len(events(archive, "captured")) == 10 and asked.count("/2") == 1


def test_ingest_takes_an_address_without_a_source(archive, web, top):
    web.put({"s/index.html": page("a.txt"), "s/a.txt": "one"})
    assert counts(archive.ingest(top + "s/", "--custodian", "Ana")) == {"stored": 2}
    web.put({"s/a.txt": "two"})
    assert counts(archive.ingest(top + "s/")) == {"stored": 1, "unchanged": 1}
    assert archive.count("custodian:Ana AND two") == 1
    assert "cannot reach" in archive.warned("ingest", f"http://127.0.0.1:{free_port()}/", status=1)


def test_a_source_is_tried_and_surveyed_without_storing(archive, web, top):
    web.put({"s/index.html": page("a.txt", "b.csv", "/out.txt"), "s/a.txt": "a" * 5000,
             "s/b.csv": "b", "app/index.html": "<script>start()</script>"})
    add(archive, top + "s/", "--skip-types", "csv")
    assert archive.summary("source", "test", "web")["found"] == (
        "a document with 2 links within the source")
    survey = archive.summary("source", "survey", "web")
    assert (survey["documents"], survey["excluded"], survey["bytes"]) == (
        2, 1, 5000 + (web.root / "s/index.html").stat().st_size)
    add(archive, top + "app/", top + "none/", name="bad")
    app, none = archive.rows("source", "test", "bad", status=1)
    assert "a script" in app["warnings"][0] and "404" in none["trouble"]
    assert events(archive, "captured") == []
