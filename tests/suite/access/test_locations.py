"""Outside locations: our own server, Xapian's Omega, and servers that misbehave."""
import base64
import gzip
import json
import subprocess
from urllib.parse import urlsplit

import pytest

from harness import PROGRAM, UNPRIVILEGED, Archive, files_under, wait_for, write
from outside import SPACE, description, outside_server, rss
from serving import Server

ATOM = f'xmlns="http://www.w3.org/2005/Atom" {SPACE}'


@pytest.fixture
def outside():
    with outside_server() as server:
        yield server


def add(archive, name, address, *options):
    return archive.summary("location", "add", name, address, "--timeout", "60s", *options)


def ask(archive, *words, **options):
    return {answer["location"]: answer
            for answer in archive.rows("location", "search", *words, **options)}


def titles(answer):
    return [result["title"] for result in answer["results"]]


def sent(archive):
    return [(entry["location"], entry["query"]) for entry in
            archive.rows("log", "--searches", "--all-matters") if entry["kind"] == "outside"]


def finish(client, search):
    route = f"/outside-searches/{search['job']}"
    wait_for(lambda: client.get(route)["ended"])
    return client.get(route)


def test_another_archive_is_searched_beside_ours_and_counts_for_nothing(firm, share, tmp_path):
    archive = Archive.create(tmp_path / "ours")
    archive.ingest(write(share / "ours.txt", "Our price").parent)
    token = firm.summary("token", "issue", "Peer", "--user", "employee")["secret"]
    with Server(firm) as server:
        add(archive, "Firm", f"{server.address}/api/opensearch.xml", "--user", "peer",
            "--password", f"file {write(tmp_path / 'token', token)}", "--results", "3")
        alone = archive.run("search", "price", "--json")
        beside = archive.run("search", "price", "--json", "--outside")
        assert beside.stdout.startswith(alone.stdout) and beside.stderr.startswith(alone.stderr)
        assert f"sending 'price' outside the archive, to Firm at {server.address}".encode() in (
            beside.stderr)
        first = json.loads(beside.stdout[len(alone.stdout):])
        assert (first["archived"], first["total"], first["next"]) == (
            False, 4, {"offset": 3, "page": 2})
        rest = ask(archive, "price", "--offset", "3")["Firm"]
        assert rest["next"] is None
        assert {urlsplit(result["link"]).path for result in first["results"] + rest["results"]} == {
            f"/documents/{row['id']}" for row in server.sign_in("employee").get(
                "/search", query="price")["rows"]}

        printed = archive.printed("search", "name:reply", "--outside")
        assert f"Not archived, from Firm at {server.address}: 1 result\n  Re: Valve" in printed
        assert "did you mean 'price'" in ask(archive, "prise")["Firm"]["remark"]
        assert "never closed" in ask(archive, "(price", status=1)["Firm"]["trouble"]

    assert sent(archive) == [("Firm", query) for query in
                             ("price", "price", "name:reply", "prise", "(price")]
    assert archive.count("price") == 1
    for option in ("--count", "--csv", "--facets", "--summary"):
        assert "not archived" in archive.refusal("search", "price", "--outside", option)
    assert "cannot reach" in archive.warned("search", "price", "--outside", status=1)
    assert not any(token.encode() in path.read_bytes() for path in files_under(archive.path))
    archive.run("verify")
    loaded = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "libglib" in loaded and "curl" not in loaded and "libxml" not in loaded


def test_omega_is_searched_and_paged(archive, outside, tmp_path):
    for number in range(12):
        write(tmp_path / f"site/{number}.html",
              f"<meta charset=utf-8><title>Größe &lt;{number}&gt; &amp; more</title>A valve's seat")
    subprocess.run(["omindex", "--db", tmp_path / "default", "--url", "/docs/", tmp_path / "site"],
                   check=True)
    settings = write(tmp_path / "omega.conf", f"database_dir {tmp_path}\nlog_dir {tmp_path}\n"
                     "template_dir /usr/share/xapian-omega/templates\n")

    def omega(request):
        said = subprocess.check_output(["/usr/lib/cgi-bin/omega/omega"], env={
            "OMEGA_CONFIG_FILE": settings, "REQUEST_METHOD": "GET", "SCRIPT_NAME": "/omega",
            "QUERY_STRING": urlsplit(request.path).query})
        head, body = said.replace(b"\r\n", b"\n").split(b"\n\n", 1)
        return 200, body, dict(line.split(": ") for line in head.decode().splitlines())
    outside["/omega"] = omega
    add(archive, "Omega", f"{outside.address}/omega?FMT=opensearch&P={{searchTerms}}&MINHITS=99"
        "&TOPDOC={startIndex}&HITSPERPAGE={count}", "--index-offset", "0")

    first, rest = (ask(archive, "valve", "--offset", offset)["Omega"] for offset in ("0", "10"))

    assert (first["total"], first["next"]["offset"], rest["next"]) == (12, 10, None)
    assert sorted((result["title"], result["link"], result["summary"])
                  for result in first["results"] + rest["results"]) == sorted(
        (f"Größe <{number}> & more", f"{outside.address}/docs/{number}.html", "A valve's seat...")
        for number in range(12))


def test_only_what_a_trigger_takes_is_sent_and_only_once_it_is_recorded(archive, outside, tmp_path):
    archive.run("matter", "create", "Acme")
    add(archive, "All", outside.template("/all"), "--query-template", "site:x {searchTerms}")
    add(archive, "Wiki", outside.template("/wiki"), "--prefix", "wiki")
    add(archive, "Cases", outside.template("/cases"), "--pattern", r"case (\d+)/(?<year>\d\d)",
        "--query-template", "no:{1} year:20{year}")
    assert [row["sent"] for row in archive.rows("location", "triggers", "wikipedia")] == [
        "site:x wikipedia", None, None]
    archive.run("search", "wiki case")
    assert outside.queries() == sent(archive) == []

    hostile = "a&b=c#d {count} {1} 100% ü\r\nHost: x"
    ask(archive, f"WIKI  {hostile}")
    assert outside.queries() == [("/all", f"site:x WIKI  {hostile}"), ("/wiki", hostile)]
    archive.run("location", "change", "All", "--prefix", "all:")
    ask(archive, "the secret of Case 17/24", "--matter", "Acme")
    assert outside.queries() == [("/cases", "no:17 year:2024")]
    (entry,) = archive.rows("log", "--searches", "--matter", "Acme", "--last", "1")
    assert (entry["matter"], entry["query"], entry["server"]) == (
        "Acme", "no:17 year:2024", outside.address)
    assert "triggers no location" in archive.warned("location", "search", "wiki ")
    assert "over 2000 bytes" in archive.warned("location", "search", "all:" + "a" * 2001, status=1)

    copy = archive.copy(tmp_path / "copy")
    subprocess.run(["chmod", "-R", "a-w", copy.path], check=True)
    said = copy.warned("location", "search", "wiki x", prefix=UNPRIVILEGED, status=1)
    subprocess.run(["chmod", "-R", "u+w", copy.path], check=True)
    assert "nothing was sent outside" in said
    archive.run("location", "remove", "wiki")
    archive.run("rebuild")
    assert ask(archive, "wiki x") == {} and outside.queries() == []


def test_descriptions_are_read_as_people_write_them(archive, outside, tmp_path):
    connector = description(
        '<Url type="text/html" template="https://web.example/?q={searchTerms}"/>',
        '<Url type="application/rss+xml" rel="suggestions" '
        'template="https://a.example/{searchTerms}"/>',
        '<Url type="application/atom+xml" template="https://a.example/{searchTerms}/{geo:box}"/>',
        f'<Url format="application/rss+xml" indexOffset="0" template="{outside.address}/a?q=\r\n'
        '   {searchTerms} site:x&amp;at={startIndex?}&amp;box={geo:box?}&amp;l={language}"/>')
    path = write(tmp_path / "Other.osdx", ('<?xml version="1.0" encoding="UTF-16"?>'
                                           + connector).encode("utf-16"))
    outside["/moved"] = 302, "", {"Location": "/osd.xml"}
    outside["/osd.xml"] = description(
        '<InputEncoding>ISO-8859-1</InputEncoding><Url type="application/atom+xml" pageOffset="0" '
        'template="/b"><Param name="q" value="{searchTerms}"/><Param name="p" value="{startPage}"/>'
        '<Param name="ie" value="{inputEncoding}"/></Url>')
    add(archive, "File", path)
    add(archive, "Web", f"{outside.address}/moved")
    outside.queries()

    ask(archive, "süß", "--offset", "20", "--page", "3")

    assert sorted(request.path for request in outside.requests) == [
        "/a?q=s%C3%BC%C3%9F%20site:x&at=20&box=&l=*", "/b?q=s%FC%DF&p=2&ie=ISO-8859-1"]
    assert "cannot hold" in ask(archive, "価格", "--only", "web", status=1)["Web"]["trouble"]

    outside["/other.xml"] = description(
        '<Url type="application/rss+xml" template="http://127.0.0.1:1/?q={searchTerms}"/>')
    good = outside.template("/a")
    for cause, *words in [
        ("another server", f"{outside.address}/other.xml", "--user", "a", "--password", "env HOME"),
        ("no OpenSearch description", f"{outside.address}/a"),
        ("no results as", write(tmp_path / "empty.xml", description())),
        ("No such file", tmp_path / "absent"), ("https://", "file:///x?{searchTerms}"),
        ("one server", "http://{searchTerms}.example/"), ("needs {x:y}", good + "&{x:y}"),
        ("no login", "http://a:b@a.example/?{searchTerms}"), ("no key", good + "&api_key=123"),
        ("no secret", good, "--user", "a", "--password", "hunter2"),
        ("needs a password", good + "&key={secret}"), ("no role", good, "--roles", "boss"),
        ("cannot be read", good, "--pattern", "("), ("{2}", good, "--query-template", "{2}"),
        ("not both", good, "--prefix", "a", "--pattern", "b"), ("60", good, "--timeout", "2m"),
    ]:
        assert cause in archive.refusal("location", "add", "New", *words)
    assert "is taken" in archive.refusal("location", "add", "FILE", good)


def test_feeds_are_read_as_servers_write_them_and_made_inert(archive, outside):
    outside["/feeds/atom"] = f'''\n<?xml version="1.0"?><feed {ATOM} xml:base="/base/">
        <entry xmlns:m="urn:m"><m:title>Not this</m:title>
          <title type="html">&lt;b>Bold&lt;/b> &amp;amp; &amp;eacute;
            &lt;script>x()&lt;/script></title>
          <link rel="edit" href="/edit"/><link href="a b?c=d&amp;e#f"/>
          <author><name>Al</name></author>
          <updated>2024-05-31T23:30:00.123-02:00</updated>
          <summary type="xhtml">
            <div xmlns="http://www.w3.org/1999/xhtml"><p>One</p>two</div></summary>
        </entry>
        <entry><title>a &lt;b&gt;c&lt;/b&gt;&#x202e;&#x9b;</title>
          <link href=" JavaScript:x()"/></entry>
        <entry><title>{"<i>" * 50_000}Deep{"</i>" * 50_000}</title><link href="file:///x"/></entry>
        <entry><title>{"long " * 999}</title><link href="//u:p@a.example/"/></entry></feed>'''
    item = ("<title>Grüße &lt;draft></title><guid>https://a.example/1</guid><description>"
            "<![CDATA[<img src=x>1 < 2<br>ü]]></description>"
            "<pubDate>1 Oct 2008 23:12 EST</pubDate>")
    declared = '<?xml version="1.0" encoding="{}"?>' + rss(item)
    outside["/declared"] = 200, declared.format("windows-1252").encode("cp1252"), {
        "Content-Type": "text/html; charset=utf-8"}
    outside["/header"] = 200, rss(item).encode("latin-1"), {
        "Content-Type": 'text/xml; charset="ISO-8859-1"'}
    outside["/wide"] = 200, gzip.compress(declared.format("UTF-16").encode("utf-16")), {
        "Content-Encoding": "gzip"}
    outside["/moved"] = 301, "", {"Location": "/deep/rdf"}
    outside["/deep/rdf"] = ('<r:RDF xmlns:r="urn:r" xmlns="http://purl.org/rss/1.0/"><channel/>'
                            + "<item><title>A &amp;amp; B</title><link>x</link></item>" * 60
                            + "</r:RDF>")
    for path in ("/feeds/atom", "/declared", "/header", "/wide", "/moved"):
        add(archive, path.split("/")[-1], outside.template(path))

    answers = ask(archive, "x")

    first, *others = answers["atom"]["results"]
    assert first == {"title": "Bold & é", "link": f"{outside.address}/base/a%20b?c=d&e#f",
                     "summary": "One two", "author": "Al", "date": "2024-06-01T01:30:00Z"}
    assert [(result["title"], result["link"]) for result in others] == [
        ("a <b>c</b>", None), ("Deep", None), ("long " * 39 + "long…", "http://a.example/")]
    for name in ("declared", "header", "wide"):
        assert answers[name]["results"] == [{
            "title": "Grüße <draft>", "link": "https://a.example/1", "summary": "1 < 2 ü",
            "author": None, "date": "2008-10-02T04:12:00Z"}]
    assert titles(answers["moved"]) == ["A & B"] * 50
    assert answers["moved"]["results"][0]["link"] == f"{outside.address}/deep/x"


def test_a_bad_server_fails_alone_and_with_its_cause(archive, outside):
    def endless(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n<rss>")
        while True:
            request.wfile.write(b"<a/>" * 10_000)
    bad = {
        "endless": (endless, "past 2"),
        "bomb": ((200, gzip.compress(b" " * 9_000_000), {"Content-Encoding": "gzip"}), "past 2"),
        "cut": (lambda request: request.reply(200, rss().encode(), cut=20), "cut off"),
        "page": ((200, "<!doctype html><p>Sign in", {"Content-Type": "text/html"}), "web page"),
        "entity": ('<!DOCTYPE rss [<!ENTITY a "b">]>' + rss("<title>&a;</title>"), "DOCTYPE"),
        "broken": (rss("<title>A & B</title>"), "malformed at line 1"),
        "other": ("<error/>", "neither Atom nor RSS"),
        "busy": ((503, "", {"Retry-After": "600"}), "503"),
        "loop": ((302, "", {"Location": "/loop"}), "lead nowhere"),
    }
    for name, (reply, _) in bad.items():
        outside[f"/{name}"] = reply
        add(archive, name, outside.template(f"/{name}"))
    add(archive, "good", outside.template("/good"))
    archive.run("location", "add", "hang", outside.template("/hang"), "--timeout", "1s")

    answers = ask(archive, "x", status=1)

    assert titles(answers["good"]) == ["Found"] and "within 1 s" in answers["hang"]["trouble"]
    for name, (_, cause) in bad.items():
        assert cause in answers[name]["trouble"] and answers[name]["results"] == []


def test_a_login_goes_to_its_own_server_and_a_wrong_one_rests(archive, outside, tmp_path):
    secret = write(tmp_path / "secret", "wrong\n")
    login = "--user", "al", "--password", f"file {secret}", "--login", "basic"
    right = "Basic " + base64.b64encode(b"al:s3 cret").decode()
    outside["/closed"] = lambda request: (
        rss("<title>In</title>") if request.headers["Authorization"] == right else (401, "", {}))
    add(archive, "Closed", outside.template("/closed"), *login)

    assert "login was refused" in ask(archive, "x", status=1)["Closed"]["trouble"]
    assert "left alone" in ask(archive, "y", status=1)["Closed"]["trouble"]
    assert outside.queries() == [("/closed", "x")] and sent(archive) == [("Closed", "x")]
    secret.write_text("s3 cret\n")
    archive.run("location", "test", "Closed")

    with outside_server() as other:
        outside["/away"] = 302, "", {"Location": f"{other.address}/?q=x"}
        outside["/keyed"] = rss("<link>#top</link><title>Asked with s3 cret</title>",
                                "<link>/doc</link><description>key=s3%20cret</description>",
                                "<author>s3+cret</author>",
                                "<category>muniment-remark</category><summary>s3 cret</summary>")
        outside["/echo"] = rss("<category>muniment-refusal</category><summary>s3 cret</summary>")
        add(archive, "Away", outside.template("/away"), *login)
        add(archive, "Keyed", outside.template("/keyed", "&key={secret}"), *login[2:4])
        add(archive, "Echo", outside.template("/echo", "&key={secret}"), *login[2:4])
        answers = ask(archive, "x", status=1)
        assert other.requests == [] and other.address in answers["Away"]["trouble"]
    assert titles(answers["Closed"]) == ["In"] and "cret" not in json.dumps(answers)
    assert titles(answers["Keyed"])[0] == "Asked with [key]"
    (keyed,) = (request for request in outside.requests if request.place == "/keyed")
    assert keyed.asked["key"] == "s3 cret" and not keyed.headers["Authorization"]
    assert answers["Keyed"]["results"][1]["link"] == f"{outside.address}/doc"


def test_a_browser_user_types_a_secret_and_uses_only_their_roles_locations(server, firm, outside,
                                                                           tmp_path):
    admin, reviewer, employee = map(server.sign_in, ("admin", "reviewer", "employee"))
    text = description(f'<Url type="application/rss+xml" template="{outside.template("/law")}"/>')
    assert "https://" in admin.refusal(400, "POST", "/locations", name="Law",
                                       address=str(write(tmp_path / "law.osdx", text)))
    admin.post("/locations", name="Law", file=text, roles=["reviewer"], login="basic",
               login_user="al", login_secret="command touch x", timeout="60s")
    assert "takes no" in admin.refusal(400, "PATCH", "/locations/Law", address=outside.address)

    assert employee.get("/outside-triggers", query="x") == []
    assert finish(employee, employee.post("/outside-searches", query="x"))["results"] == []
    assert "no outside location" in finish(employee, employee.post(
        "/outside-searches", query="x", locations=["Law"]))["trouble"]
    assert reviewer.get("/outside-triggers", query="plan") == [
        {"location": "Law", "server": outside.address, "prefix": None, "pattern": None,
         "sent": "plan"}]
    reviewer.get("/search", query="plan", matter="Acme")
    assert outside.requests == []

    search = reviewer.post("/outside-searches", query="plan", matter="Acme")
    assert titles(finish(reviewer, search)["results"][0]) == ["Found"]
    employee.refusal(404, "GET", f"/outside-searches/{search['job']}")
    (request,) = outside.requests
    assert base64.b64decode(request.headers["Authorization"][6:]) == b"al:command touch x"
    told = server.sign_in("auditor").get("/searches", last=9)
    assert "sent a query outside in a matter" in [entry["summary"] for entry in told]
    assert "plan" not in json.dumps(told)
    (entry,) = (entry for entry in server.accesses() if entry["kind"] == "outside")
    assert (entry["actor"].split(":")[0], entry["matter"], entry["query"], entry["address"]) == (
        "reviewer", "Acme", "plan", "127.0.0.1")


def test_a_location_that_hangs_holds_up_nothing_else(server, firm, outside):
    add(firm, "Hang", outside.template("/hang"), "--roles", "all")
    add(firm, "Quick", outside.template("/quick"), "--roles", "counsel")
    clients = [server.sign_in(user) for user in ("counsel", "admin", "records", "employee")]
    counsel = clients[0]

    # As many as a user may have under way, and more than the server has room for slow requests.
    searches = [client.post("/outside-searches", query="price")
                for client in clients for _ in range(4)]
    command = firm.start("search", "name:reply", "--outside", "--no-snippets")
    wait_for(lambda: sum(request.place == "/hang" for request in outside.requests) == 17)

    assert b"reply.eml" in command.stdout.readline()
    assert "try again" in counsel.refusal(503, "POST", "/outside-searches", query="more")
    for client in clients:
        assert client.names("name:reply") == ["reply.eml"]
    counsel.post("/taggings", tag="Hot", query="name:reply", matter="Acme")
    firm.run("hold", "place", "Suit", "--reason", "Suit", "--custodian", "Sales")
    route = f"/outside-searches/{searches[0]['job']}"
    wait_for(lambda: counsel.get(route)["results"])
    assert [answer["location"] for answer in counsel.get(route)["results"]] == ["Quick"]
    counsel.data("DELETE", route)
    assert finish(counsel, searches[0])["state"] == "stopped"
    assert counsel.get(f"/outside-searches/{searches[1]['job']}")["state"] == "running"

    outside.released.set()
    assert [titles(answer) for answer in finish(counsel, searches[1])["results"]] == [["Found"]] * 2
    assert b"from Hang" in command.communicate()[0] and command.returncode == 0
