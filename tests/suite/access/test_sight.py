"""A confined user is answered as if the archive had only what they may see."""
import os
import re
import shlex
import shutil

import pytest

from builders.archives import zip_of
from builders.internet_mail import mbox
from firm import letter
from harness import Archive, open_folder, write
from policies import modified, on
from samples import noise, prose

TERMS = "price\npric*\nzebra*\nvalve W/5 price\n"
STORY = prose(200)
# Made once, since each has a random boundary or the time in it.
PAPERS = zip_of({"terms.txt": b"terms of the prices"})
PROPOSAL = bytes(letter(1, "2021-06-07", "sales", "Shall we raise the price?",
                        [("list.txt", b"Price list")]))


def stages(top, whole):
    """Lays out the documents, a day at a time. Without `whole`, only those that all may see."""
    def put(name, content, hidden=False):
        if whole or not hidden:
            modified(top / name, content, "2021-01-01")
            os.chmod(top / name, 0o600 if hidden else 0o644)

    put("sales/agreement.txt", "The price of each valve is forty dollars.")
    put("sales/story.txt", STORY + " price")
    put("sales/story-copy.txt", STORY + " price")
    put("sales/drawing.bin", noise(3000))
    put("sales/papers.zip", PAPERS)
    put("sales/proposal.eml", PROPOSAL)
    put("sales/late.eml", bytes(letter(3, "2021-06-09", "sales", "So the price stays.")))
    put("sales/private.txt", "price priceless zebrafish valve price price", hidden=True)
    put("board/reply.eml", bytes(letter(2, "2021-06-08", "director", "Fix the price.")), True)
    put("board/story.txt", STORY + " price", hidden=True)
    put("board/story-edited.txt", STORY + " pricing prise", hidden=True)
    put("board/scan.bin", noise(3000, 1), hidden=True)
    put("board/bericht.txt", "Der Preis der Ventile wird im nächsten Jahr erhöht. " * 9, True)
    if whole:
        os.setxattr(top / "board/story.txt", "user.codename", b"zebrafish")
    yield "2022-01-01"
    put("sales/agreement.txt", "The cost of each valve is fifty dollars.")
    yield "2022-02-01"


def add_reviewer(archive):
    archive.run("user", "add", "reviewer", "--role", "reviewer", "--no-password", "--matter=Acme")


def build(path, top, whole):
    shutil.rmtree(top, ignore_errors=True)
    archive = Archive(path)
    archive.run("init", path, **on("2021-12-01 12:00:00"))
    for day in stages(top, whole):
        for source in sorted(os.listdir(top)):
            archive.ingest(top / source, "--source", source, "--custodian", source.title(),
                           **on(f"{day} 12:00:00"))
    archive.ids = {f"{hit['source']}/{hit['name']}" + "#2" * (hit["version"] > 1): hit["id"]
                   for hit in archive.rows("search", "size>0")}
    ids = archive.ids
    archive.run("matter", "create", "Acme")

    def work(*words, matter="Acme"):
        archive.run(*words, *(("--matter", matter) if matter else ("--no-matter",)))

    work("tag", "add", "Hot", "--query", "price", "--note", "admits it")
    work("redact", "add", "--words", "price", "--reason", "Trade secret")
    work("saved", "add", "Prices", "pric*")
    work("scope", "add", "Mail", "ext:eml")
    if whole:
        archive.run("matter", "change", "Acme", "--within",
                    f"custodian:sales AND NOT id:{ids['sales/private.txt']}")
        archive.run("matter", "create", "Bolt")
        work("tag", "add", "Cartel", "--query", "price", "--note", "zebrafish", matter="Bolt")
        work("tag", "add", "Sealed", ids["board/story.txt"], "--note", "zebrafish", matter=None)
        work("redact", "add", ids["board/story.txt"], "--words", "price", "--reason", "Zebrafish",
             matter=None)
        work("saved", "add", "Pricing", "zebrafish", matter="Bolt")
        work("scope", "add", "Rival", "matter:Bolt", matter=None)
        work("hold", "place", "zebrafish", "--all", "--reason", "Raid", matter="Bolt")
        work("produce", "first", "--query", "name:drawing*", "--prefix", "BOLT", "--out",
             path.parent / "out", "--profile", write(path.parent / "profile", "images = none\n"),
             matter="Bolt")
        archive.run("user", "add", "employee", "--role", "employee", "--no-password",
                    "--account", "61001")
        add_reviewer(archive)
    return archive


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """An archive, and one that was only ever given what its employee and its reviewer may see."""
    folder, top = tmp_path_factory.mktemp("sight"), open_folder() / "share"
    write(folder / "terms.txt", TERMS)
    return build(folder / "whole", top, True), build(folder / "part", top, False)


AS = {"employee": ("--as-user", "employee"),
      "reviewer": ("--as-user", "reviewer", "--matter", "Acme")}

# These take --matter. A name in braces stands for that item's id.
SEARCHES = """
search price
search price --json
search price --count
search price --summary --json --families --threads
search size>0 --facets --by tag,archivetag,allcustodians,bates,duplicate,thread --json
search size>0 --sort name --fields allcustodians,allpaths,duplicate,thread --json
search size>0 --sort name --fields tag,archivetag,note,bates --json
search size>0 --dedupe global --sort name
search size>0 --latest --sort name
search size>0 --as-of 2022-01-15 --sort name
search size>0 --whole-archive --sort name
search date:2021 --summary
search zebrafish
search zebrafosh
search pricz
search "price priceless"
search custodian:board
search source:board
search allcustodians:board
search property.codename:zebrafish
search bates:BOLT-0000001
search archivetag:Sealed
search archivetag:Sealer
search tag:Cartel
search tag:Hot --sort name
search note:zebrafish
search search:Pricing
search scope:Rivals
search thread:{sales/late.eml} --sort name
search duplicate:{sales/story.txt} --sort name
explain "pric* OR zebra* OR price~ OR pr%ice OR #prise OR preis~" --json
terms terms.txt --csv
exceptions
exceptions --summary --json
thread {sales/late.eml} --json
duplicates --attachments
duplicates --near
similar {sales/story.txt} --json
timeline price --json
sample price --seed 1 --summary --json
show {sales/story.txt} --json
show {sales/list.txt} --json
history {sales/agreement.txt} --json
tag list
tag show Hot
tag show Sealed
redact list
saved list
saved show Pricing
scope list
"""
OTHERS = """
fields --json
get {sales/list.txt}
text {sales/agreement.txt#2}
diff {sales/agreement.txt#2} --json
why {sales/agreement.txt} --json
"""


def answer(archive, line, *more):
    words = shlex.split(re.sub(r"\{(.+?)\}", lambda name: archive.ids[name[1]], line))
    done = archive.run(*words, *more, status=None, cwd=archive.path.parent)
    names = {item: name for name, item in archive.ids.items()}
    text = re.sub(r"\bM1-[\d.]*\d\b", lambda item: f"<{names.get(item[0], item[0])}>",
                  (done.stdout + done.stderr).decode())
    for varying in (r"T\d\d:\d\d:\d\dZ", r'"entry":\d+', r"\bX\d+\b", r"\d+ ledger entries",
                    r'"readers":(null|\[\])', r"muniment/[0-9a-f]{16}",
                    r'"(.--within|the whole archive)[^"]*"'):
        text = re.sub(varying, "", text)
    return done.returncode, re.sub(" +", " ", text)


@pytest.mark.parametrize("role", AS)
def test_each_answer_is_that_of_an_archive_with_nothing_else(pair, role):
    whole, part = pair
    for lines, plainly in ((SEARCHES, AS[role][2:]), (OTHERS, ())):
        for line in lines.strip().splitlines():
            confined = answer(whole, line, *AS[role])
            assert confined == answer(part, line, *plainly) and "usage" not in confined[1], line


def test_those_answers_would_differ_without_the_confinement(pair):
    whole, part = pair
    lines = SEARCHES.strip().splitlines()
    same = [line for line in lines if answer(whole, line) == answer(part, line)]
    assert len(same) < len(lines) / 3, same


BY_ID = """get @
text @
show @
history @
diff @
diff {sales/story.txt} @
why @
prove @
log @
thread @
similar @
redact list @
tag add Hot @
search id:@
search family:@
search thread:@
search duplicate:@"""


@pytest.mark.parametrize("role", AS)
def test_what_is_hidden_is_refused_as_what_never_was(pair, role):
    whole = pair[0]
    private = whole.only("name:private*")
    absent_path = private["path"].replace("private", "absent")
    for line in BY_ID.splitlines():
        if role == "employee" and line.startswith("tag"):
            continue
        cases = [(private["id"], "M1-9999")]
        if line.split()[0] in ("show", "history", "why"):
            cases.append((private["path"], absent_path))
        for pair_of_names in cases:
            said = [whole.refusal(*shlex.split(line.replace("@", name).replace(
                "{sales/story.txt}", whole.ids["sales/story.txt"])), *AS[role]).replace(name, "@")
                for name in pair_of_names]
            assert said[0] == said[1], line


def test_a_reviewer_needs_a_matter_of_their_own(pair):
    whole = pair[0]
    for words in (("search", "price"), ("get", whole.ids["sales/story.txt"]), ("tag", "list")):
        said = [whole.refusal(*words, "--as-user", "reviewer", "--matter", name).replace(name, "")
                for name in ("Bolt", "Bolts", "Zinc")]
        assert len(set(said)) == 1 and "Bolt" not in said[0]
        assert "name one" in whole.refusal(*words, "--as-user", "reviewer")
    assert whole.summary("matter", "list", "--as-user", "reviewer")["name"] == "Acme"
    for name in ("bolt", "zinc"):
        assert whole.refusal("search", f"matter:{name}", *AS["reviewer"]) == (
            f"muniment: there is no matter '{name}'; 'muniment matter list' shows the names\n")


@pytest.mark.parametrize("role", AS)
def test_the_trail_tells_only_of_what_is_in_sight(pair, role):
    whole = pair[0]
    trail = whole.rows("log", whole.ids["sales/agreement.txt"], *AS[role])
    assert [row["action"] for row in trail][:2] == ["captured", "extracted"]
    told = whole.printed("log", "--all-matters", *AS[role], "--json").lower()
    assert "agreement.txt" in told
    assert not re.search("board|private|bolt|zebrafish|cartel|sealed", told)


def test_a_reviewer_gets_no_mailbox_that_holds_what_is_hidden(archive, share):
    messages = [bytes(letter(1, "2021-06-07", "sales", "the valve", [("list.txt", b"figures")])),
                bytes(letter(1, "2021-06-08", "doctor", "zebrafish", subject="Private"))]
    write(share / "mixed.mbox", mbox(*messages))
    write(share / "valve.zip", zip_of({"valve.mbox": mbox(*messages)}))
    write(share / "valve-only.zip", zip_of({"a.txt": b"valve"}))
    archive.ingest(share)
    archive.run("matter", "create", "Acme", "--within", "valve OR name:*.mbox OR name:*.zip")
    add_reviewer(archive)
    seen = archive.rows("search", "size>0", "--whole-archive", *AS["reviewer"])
    assert sorted(hit["name"] for hit in seen if hit["type"] != "message/rfc822") == [
        "a.txt", "list.txt", "list.txt", "valve-only.zip"]
    message = next(hit for hit in seen if hit["type"] == "message/rfc822"
                   and hit["path"].endswith("mixed.mbox"))
    box = message["id"].split(".")[0]
    assert message["parent"] is None
    assert archive.summary("show", message["id"], *AS["reviewer"])["parent"] is None
    assert b"the valve" in archive.run("get", message["id"], *AS["reviewer"]).stdout
    for command in ("get", "text", "show", "prove"):
        assert "no item" in archive.refusal(command, box, *AS["reviewer"])
    assert archive.rows("history", message["id"], *AS["reviewer"]) == []
    assert "Private" not in archive.printed("log", message["id"], "--json", *AS["reviewer"])
    assert archive.only(f"id:{message['id']}", "--fields", "allpaths", "--dedupe", "none",
                        *AS["reviewer"])["fields"]["allpaths"][0].startswith(message["path"])
    assert len(archive.rows("timeline", "valve", *AS["reviewer"])) == 4


def test_a_reviewer_is_told_of_no_version_outside_the_matter(archive, share):
    for text in ("valve one", "zebrafish", "valve two", "zebrafish again"):
        write(share / "memo.txt", text)
        archive.ingest(share)
    (share / "memo.txt").rename(share / "zebrafish.txt")
    archive.ingest(share)
    archive.run("matter", "create", "Acme", "--within", "valve")
    add_reviewer(archive)
    first, second = (archive.only(word)["id"] for word in ("one", "two"))
    history = archive.rows("history", first, *AS["reviewer"])
    assert [(row["id"], row["state"]) for row in history] == [
        (first, "superseded"), (second, "current")]
    assert archive.only("valve", "--latest", *AS["reviewer"])["id"] == second
    compared = archive.printed("diff", second, *AS["reviewer"])
    assert first in compared and "zebrafish" not in compared
    assert archive.summary("timeline", "valve", *AS["reviewer"])["versions"] == 2


def test_nothing_is_written_in_a_users_name(pair):
    whole = pair[0]
    whole.run("user", "add", "counsel", "--role", "counsel", "--no-password")
    before = whole.printed("checkpoint")
    for line in ("tag add Cold {sales/story.txt} --matter Acme", "saved add More price --no-matter",
                 "hold place more --all --reason Why", "receipt issue price", "matter create Zinc",
                 "dispose plan", "user change counsel --role administrator", "rebuild",
                 "redact add --words price --reason Why --matter Acme", "ingest ."):
        status, said = answer(whole, line, "--as-user", "counsel")
        assert status == 2 and re.search("records nothing|cannot be shown", said), line
    assert whole.printed("checkpoint") == before
    assert "cannot be shown" in whole.refusal("status", *AS["employee"])
    assert "no user" in whole.refusal("search", "price", "--as-user", "nobody")
    assert "--as-user" in whole.refusal("fields", "--matter", "Acme")
    whole.run("user", "change", "counsel", "--disable")
    assert "disabled" in whole.refusal("search", "price", "--as-user", "counsel")
