"""With its postings in a real OpenSearch cluster, an archive answers as with the embedded index."""
import random
import shlex
import subprocess
import sys

import pytest

from harness import ENVIRONMENT, PROGRAM, ROOT, Archive, write
from samples import mail
from serving import Server
from test_daemon import NO_CHORES, add_small

CHECKS = ROOT.parent / "shared/checks"
WORDS = "the of price prices fix fixing contract contact breach audit edit 101 112 AT&T".split()
LONG = "q" + "".join(random.Random(1).choices("xyz", k=20_000)) + "end"
FIXED = [
    "at&t", '"at&t price"', "pattern:card", "pattern:card W/3 paid", "pattern:card W/1 visa",
    "haus~", "haus~ W/4 stadt", "fixing~ W/2 audit", "京都", "都京", "creme brulee", "#smith",
    "k" * 300, "k" * 255, "qx* OR qy* OR qz*", "*end PRE/1 after", "before PRE/2 after",
    "subject:(price W/2 list)", "from:ana", "path:share", "name:doc1*", "ext:eml", "NOT price",
    "w1* W/2 w2*", "w1* NOT W/1 w2*", "w1 PRE/300000 w2 PRE/300000 omega", "w*7", "105~~115",
    "price AND size>200", "(a PRE/2 b) PRE/1 c", '(a PRE/1 ("b c" OR b)) PRE/1 d', "a W/5 a",
    '"b b c"', "b W/4000000000 c", "price AND tag:Hot", "filler PRE/1 filler", "alpha W/9 omega",
]


def span(choose, depth):
    if depth == 0:
        return " ".join(choose.choices([*WORDS, "pric*", "*dit", "con%tact"],
                                       k=choose.choice((1, 1, 2))))
    sides = [span(choose, choose.randrange(depth)), span(choose, depth - 1)]
    choose.shuffle(sides)
    word = choose.choice(("OR", "W/{}", "W/{}", "PRE/{}", "NOT W/{}")).format(choose.randint(1, 6))
    return f"({sides[0]} {word} {sides[1]})"


def fill(share, choose):
    for number in range(150):
        write(share / f"doc{number}.txt", " ".join(choose.choices(WORDS, k=choose.randint(3, 40))))
    for number, text in enumerate([
            "a b b c", "a b c d", "paid by 4111 1111 1111 1111 today, not by visa", "k" * 300,
            f"before {LONG} after", "Crème BRÛLÉE; 東京都の天気; Mr Smyth",
            "Die alten Häuser der Stadt wurden im vergangenen Jahr verkauft, und niemand weiß, wer "
            "sie gekauft hat oder was nun aus ihnen werden soll.",
            " ".join(f"w{choose.randrange(3000)}" for _ in range(4000))]):
        write(share / f"odd{number}.txt", text)
    write(share / "list.eml", bytes(mail("see the price", [("in.txt", b"audit of the contract")],
                                         Subject="Price and list", From="ana@example.com")))
    # Its tokens fill more than one document, which ends near the word m1000.
    marks = " ".join(f"m{number}" for number in range(3000))
    write(share / "large.txt", f"alpha w1 {'filler ' * 284_950} {marks} w2 omega")


def test_hits_ranks_and_expansions_are_the_same(cluster, share, tmp_path):
    choose = random.Random(7)
    fill(share, choose)
    embedded = Archive.create(tmp_path / "embedded", "--cap", "1MB")
    write(embedded.path / "config/words.txt", "AT&T\n")
    embedded.run("config", "apply")
    embedded.ingest(share)
    remote = embedded.copy(tmp_path / "remote")
    remote.configure(cluster.settings(partitions=2))
    assert "until 'muniment rebuild'" in remote.printed("status")
    remote.run("rebuild")
    cluster.await_nodes(2)
    name = remote.summary("cluster")["index"]
    assert cluster.ask("GET", f"/{name}/_count?q=seam:true")["count"] == 1
    assert "_source" not in cluster.ask("GET", f"/{name}/_search?size=1")["hits"]["hits"][0]

    then = embedded.rows("log")[-1]["time"]
    for number in range(0, 150, 10):
        write(share / f"doc{number}.txt", "price fixing, revised")
    for archive in (embedded, remote):
        archive.ingest(share)
        archive.run("matter", "create", "Acme")
        archive.run("tag", "add", "Hot", "--query", "breach W/2 audit", "--matter", "Acme")

    def both(*args):
        return [[(hit["path"], hit["name"], hit["version"])
                 for hit in archive.rows("search", *args)] for archive in (embedded, remote)]

    queries = [*FIXED, *(span(choose, 1 + number % 3) for number in range(40))]
    terms = write(tmp_path / "terms.txt", "\n".join(queries))
    reports = [archive.printed("terms", terms, "--matter", "Acme", "--csv").splitlines()
               for archive in (embedded, remote)]
    reports = [lines[:len(queries) + 1] for lines in reports]
    assert len(reports[0]) > len(queries)
    assert reports[0] == reports[1]
    assert remote.count(f'"{" ".join(f"m{number}" for number in range(900, 1090))}"') == 1
    assert remote.count("m1 PRE/2998 m2999") == 1 and remote.count("m1 PRE/2997 m2999") == 0
    for options in (["price OR fix*"], ["filler OR w1 OR m1000 OR haus~"],
                    ["fixing", "--as-of", then], ["price W/1 fixing", "--latest"]):
        ours, theirs = both(*options)
        assert ours and ours == theirs, options
    for query in ("w1*", "haus~", "contrct"):
        ours, theirs = (archive.printed("explain", query) for archive in (embedded, remote))
        assert ours == theirs

    write(remote.path / "config/settings.conf", "")
    assert remote.warned("config", "apply") == ""
    assert remote.count("breach") == embedded.count("breach")
    remote.run("rebuild")
    assert remote.summary("cluster")["index"] is None and cluster.send("GET", f"/{name}")[0] == 404
    assert remote.count("breach") == embedded.count("breach")


def test_the_web_application_finds_what_each_user_may_see(cluster, firm):
    def found():
        with Server(firm) as server:
            pages = {user: server.sign_in(user).get("/search", query="pric*")
                     for user in ("counsel", "employee")}
            return {user: [hit["id"] for hit in page["rows"]] for user, page in pages.items()}

    before = found()
    assert len(before["counsel"]) > len(before["employee"])
    firm.configure(cluster.settings())
    firm.run("rebuild")
    assert found() == before


def test_the_daemon_indexes_into_the_cluster(cluster, archive, share):
    archive.configure(cluster.settings())
    add_small(archive, share, "files")
    assert [row["stored"] for row in archive.rows("daemon", "--once", *NO_CHORES)] == [1]
    name = archive.summary("cluster", status=None)["index"]
    assert cluster.ask("GET", f"/{name}/_count")["count"] == 1 == archive.count("*")


@pytest.mark.skipif(not CHECKS.is_dir(), reason="there is no ../shared/checks")
@pytest.mark.parametrize("check", [
    ["queries", "1", "30"], pytest.param(["queries"], marks=pytest.mark.full),
    pytest.param(["retention"], marks=pytest.mark.full)], ids=" ".join)
def test_check_holds(cluster, tmp_path, check):
    program, settings = shlex.quote(str(PROGRAM)), shlex.quote(cluster.settings(partitions=2))
    wrapper = write(tmp_path / "muniment", f"""#!/bin/sh
[ "$1" = init ] || exec {program} "$@"
{program} "$@" && printf %s {settings} >>"$2/config/settings.conf" && {program} -C "$2" config apply
""")
    wrapper.chmod(0o755)
    before = cluster.ask("GET", "/_alias")
    done = subprocess.run([sys.executable, "-B", CHECKS / check[0], *check[1:]], cwd=ROOT,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900,
                          env=ENVIRONMENT | {"MUNIMENT": str(wrapper)})
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(cluster.ask("GET", "/_alias")) == len(before) + 2
