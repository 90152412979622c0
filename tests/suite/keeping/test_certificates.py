"""Certificates of destruction: what they state, their pages, and checking them offline."""
import json
import re
import subprocess
import sys

import pytest

from disposal_tools import Dated, policy
from evidence_tools import Forger, sha256, verified
from harness import ENVIRONMENT, ROOT, Archive, call, files_under, refusal, write

AUTHORITY = "<b>§ 257 HGB</b> 会社法 상법 Закон ΝΟΜΟΣ"


@pytest.fixture(scope="module")
def disposed(tmp_path_factory):
    """Four records approved: one then held, two in a folder and one captured singly destroyed."""
    folder = tmp_path_factory.mktemp("certified")
    archive = Dated.create(folder / "archive")
    archive.apply(policy(("Books", "source = books"), ("Rest", "records = others"))
                  .replace("The Books Act", AUTHORITY))
    archive.save(folder / "books", {"a.txt": "word ledger", "b.txt": "word cash", "c.txt": "word"},
                 "--source", "books")
    archive.ingest(write(folder / "xqzsingle.txt", "word alone"))
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "word")}
    archive.day = 100
    (folder / "books/b.txt").unlink()
    archive.ingest(folder / "books", "--source", "books")
    archive.crawled = archive.rows("crawls")[-1]["ended"]
    archive.day = 400
    archive.made = archive.plan()
    plan = archive.made["plan"]
    archive.run("dispose", "approve", plan)
    archive.run("hold", "place", "late", "--ids", archive.ids["c.txt"], "--reason", "suit")
    archive.approved = archive.copy(folder / "approved")
    archive.run("dispose", "run", plan)
    archive.json, archive.pdf = folder / "c.json", folder / "c.pdf"
    assert archive.warned("certificate", plan, "--out", archive.json, "--pdf", archive.pdf) == ""
    archive.key = archive.path / "keys/public.key"
    return archive


def check(archive, path, *options, **expected):
    return call("check-certificate", path, "--public-key", archive.key, *options, **expected)


def complaint(archive, path):
    done = check(archive, path, status=1)
    assert done.stdout == b""
    return done.stderr.decode()


def independently(archive, path):
    return subprocess.run([sys.executable, ROOT / "tests/reader/certificate.py", path, archive.key],
                          capture_output=True, env=ENVIRONMENT)


def pages(path):
    return subprocess.check_output(["pdftotext", "-layout", path, "-"]).decode().split("\f")[:-1]


def test_it_states_what_was_destroyed_passed_over_and_left_at_the_source(disposed):
    stated, ids = json.loads(disposed.json.read_text()), disposed.ids
    log = {row["action"]: row for row in disposed.rows("log")}

    assert [(each["name"], each["authority"], each["ids"], each["records"], each["bytes"])
            for each in sorted(stated["classes"], key=lambda each: each["name"])] == [
        ("Books", AUTHORITY, [ids["a.txt"], ids["b.txt"]], 2, 20),
        ("Rest", "The Rest Act", [ids["xqzsingle.txt"]], 1, 10)]
    assert (stated["records"], stated["bytes"], stated["ground"]) == (3, 30, "expiry")
    assert (stated["held"]["ids"], stated["not_due"]["ids"]) == ([ids["c.txt"]], [])
    assert {each["source"]: each["ids"] for each in stated["at_source"]} == {
        None: [ids["xqzsingle.txt"]], "books": [ids["a.txt"]]}
    assert stated["at_source"][1]["last_crawl"] == disposed.crawled
    assert stated["list_sha256"] == disposed.made["list"]
    text = (disposed.path.parent / "test.policy").read_bytes()
    assert stated["policy"]["sha256"] == sha256(text)
    assert [(each["time"], bool(each["meaning"])) for each in stated["approvals"]] == [
        (log["plan-approved"]["time"], True)]
    assert stated["destroyed"] == log["destroyed"]["time"] == log["disposal-certified"]["time"]
    assert stated["finished"] == log["disposal-finished"]["time"]
    assert log["disposal-certified"]["records"] == 3


def test_the_path_of_a_file_captured_singly_is_in_no_form_of_it(disposed):
    store = verified(disposed)
    acts = [store.message(entry).raw for entry in store.ledger.having("disposal-certified")]

    assert b"books" in acts[0]
    for content in (*acts, disposed.json.read_bytes(), "".join(pages(disposed.pdf)).encode()):
        assert b"xqzsingle" not in content


def test_both_forms_hold_without_the_archive_and_for_the_independent_reader(disposed, tmp_path):
    stated = json.loads(disposed.json.read_text())
    resaved = write(tmp_path / "resaved.json", json.dumps(stated, indent=7, sort_keys=True)
                    .replace("\n", "\r\n").encode("utf-16"))
    piped = write(tmp_path / "piped.json",
                  disposed.printed("certificate", stated["plan"], "--json"))

    for path in (disposed.json, disposed.pdf, resaved, piped):
        said = json.loads(check(disposed, path, "--json", cwd="/").stdout)
        assert (said["form"], said["classes"]) == (path.suffix[1:], stated["classes"])
    for path in (disposed.json, disposed.pdf):
        assert len(json.loads(independently(disposed, path).stdout)["ids"]) == 3
    checkpoint = write(tmp_path / "checkpoint", stated["checkpoint"])
    assert disposed.summary("verify", "--checkpoint", checkpoint)["sound"]


def test_the_pages_say_it_all_and_carry_the_json(disposed):
    text = " ".join("".join(pages(disposed.pdf)).split())
    stated = json.loads(disposed.json.read_text())

    for words in (*AUTHORITY.split(), *disposed.ids.values(), stated["list_sha256"], "Backups",
                  "the 3 records", "Under a hold 1", f"Page 1 of {len(pages(disposed.pdf))}"):
        assert words in text
    subprocess.run(["qpdf", "--check", disposed.pdf], check=True, capture_output=True)
    name = f"certificate-{stated['plan']}.json"
    attached = subprocess.check_output(["qpdf", f"--show-attachment={name}", disposed.pdf])
    assert json.loads(attached) == stated


def test_a_change_to_any_member_is_caught(disposed, tmp_path):
    stated = json.loads(disposed.json.read_text())
    edits = [stated | {key: "x"} for key in stated if key != "format"]
    edits += [stated | {"remark": "and the backups too"},
              {key: value for key, value in stated.items() if key != "held"}]
    texts = [*map(json.dumps, edits), json.dumps(stated)[:-1] + ', "records": 3}',
             json.dumps(stated).replace("HGB", "BGB"), json.dumps(stated)[:-40]]

    for text in texts:
        assert "does not hold" in complaint(disposed, write(tmp_path / "edited.json", text))
    assert independently(disposed, write(tmp_path / "edited.json", texts[-2])).returncode == 1


def test_a_change_to_any_part_of_the_pdf_is_caught(disposed, tmp_path):
    pdf = disposed.pdf.read_bytes()
    seal = re.search(rb"%muniment-seal.*\n", pdf)
    places = [*range(20, len(pdf), len(pdf) // 8), seal.start() + 18, seal.end() - 9, len(pdf) - 1]
    edits = [pdf[:at] + bytes([pdf[at] ^ 1]) + pdf[at + 1:] for at in places]
    bare = pdf.replace(seal[0], b"")
    edits += [pdf + b"1 0 obj\nnull\nendobj\n", pdf[:len(pdf) // 2], bare, bare + seal[0],
              subprocess.check_output(["qpdf", "--rotate=90", disposed.pdf, "-"])]

    for edit in edits:
        assert "seal" in complaint(disposed, write(tmp_path / "edited.pdf", edit))
    assert independently(disposed, write(tmp_path / "edited.pdf", edits[1])).returncode == 1


@pytest.mark.parametrize("lie, cause", [
    (lambda it: it["classes"][0]["ids"].append(it["held"]["ids"][0]), "do not destroy"),
    (lambda it: it["classes"].append(it["classes"][0]), "twice"),
    (lambda it: it["classes"].pop(), "does not list"),
    (lambda it: it.update(records=4), "miscounts"),
    (lambda it: it.update(plan="P2"), "its plan"),
    (lambda it: it.update(destroyed="2001-01-01T00:00:00Z"), "its time"),
    (lambda it: it["operator"].update(actor="other:7"), "its operator"),
    (lambda it: it.update(finished="2001-01-01T00:00:00Z"), "finished"),
    (lambda it: it["proofs"].pop(), "lacks the proof"),
    (lambda it: it["proofs"][0]["path"].pop(), "not in the ledger"),
])
def test_even_a_signed_one_must_agree_with_the_ledger(disposed, tmp_path, lie, cause):
    stated, forger = json.loads(disposed.json.read_text()), Forger(disposed)
    del stated["signature"]
    lie(stated)
    canonical = json.dumps(stated, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    text = f"muniment certificate of destruction 1\n{sha256(canonical.encode())}\n"
    public = forger.ledger.public
    stated["signature"] = f"{text}\n\u2014 {public.origin} {forger.signature(text, public.id)}\n"

    assert cause in complaint(disposed, write(tmp_path / "forged.json", json.dumps(stated)))


def test_mistakes_are_named_and_leave_no_file(disposed, tmp_path):
    plan, other = disposed.made["plan"], Archive.create(tmp_path / "other")
    summary = write(tmp_path / "summary", disposed.printed("certificate", plan))

    for path in (disposed.json, disposed.pdf):
        done = call("check-certificate", path, "--public-key", other.path / "keys/public.key",
                    status=1)
        assert b"by the key of" in done.stderr
    assert "key you trust" in refusal("check-certificate", disposed.json)
    assert "--out" in refusal("check-certificate", summary, "--public-key", disposed.key)
    assert "nothing has been destroyed" in disposed.approved.refusal("certificate", plan)
    assert "no plan P2" in disposed.refusal("certificate", "2")
    assert "no plan P9999" in disposed.refusal("certificate", "p9999")
    assert "a4 or letter" in disposed.refusal("certificate", plan, "--paper", "a5")
    disposed.refusal("certificate", plan, "--pdf", tmp_path / "out/c.pdf")
    (tmp_path / "out").mkdir()
    disposed.refusal("certificate", plan, "--pdf", tmp_path / "out/c.pdf", "--out", disposed.json)
    assert files_under(tmp_path / "out") == []


def test_a_disposal_that_was_cut_short_says_so_until_it_is_finished(disposed, tmp_path):
    archive, plan = disposed.approved.copy(tmp_path / "archive"), disposed.made["plan"]
    failing = ("strace", "-f", "-o", "/dev/null", "-P", archive.path / "ledger/head.new",
               "-e", "inject=rename,renameat,renameat2:error=EIO:when=2")
    archive.run("dispose", "run", plan, prefix=failing, status=1,
                env={"ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":detect_leaks=0"})

    assert "cut short" in archive.warned("certificate", plan, "--pdf", tmp_path / "c.pdf")
    assert "NOT FINISHED" in pages(tmp_path / "c.pdf")[0]
    assert b"cut short" in check(disposed, tmp_path / "c.pdf").stdout
    assert archive.summary("why", disposed.ids["a.txt"])["unfinished"]
    archive.day += 1
    archive.run("dispose", "run", plan)
    stated = archive.summary("certificate", plan)
    assert stated["finished"][:10] > stated["destroyed"][:10]


def test_long_facts_take_several_entries_and_pages_and_lose_nothing(tmp_path):
    archive, count = Dated.create(tmp_path / "archive"), 70
    filler = "statute " * 110
    archive.apply(policy(*((f"Class{n}", f"path = */{n}.txt") for n in range(count)))
                  .replace(" Act", f" {filler}\U000f0000 end"))
    archive.save(tmp_path / "share", {f"{n}.txt": str(n) for n in range(count)})
    archive.key = archive.path / "keys/public.key"
    plan = archive.summary("erase", "request", "slip", "--mistake", "--query", "size>0",
                           "--reason", "wrong \\u001F \\\x1f folder\u202e")
    archive.dispose(plan)

    said = archive.warned("certificate", plan["plan"], "--pdf", tmp_path / "c.pdf",
                          "--paper", "letter")

    assert f"no installed font has {count} " in said
    store = verified(archive)
    sizes = [len(store.message(entry).raw) for entry in store.ledger.having("disposal-certified")]
    assert len(sizes) > 1 and max(sizes) < 64_000
    assert len(json.loads(independently(archive, tmp_path / "c.pdf").stdout)["ids"]) == count
    assert b"captured by mistake" in check(archive, tmp_path / "c.pdf").stdout
    printed = pages(tmp_path / "c.pdf")
    assert "".join(printed).count("statute") == 110 * count
    assert all("Authority" in page for page in printed if "statute" in page)
    assert "\u202e" not in printed[0]


@pytest.mark.full
def test_a_disposal_of_several_destroyed_entries_is_proved_whole(tmp_path):
    archive = Dated.create(tmp_path / "archive")
    archive.apply(policy(("All", "records = all")))
    archive.save(tmp_path / "share", {f"{n}.txt": str(n) for n in range(9000)})
    archive.key, archive.day = archive.path / "keys/public.key", 400
    plan = archive.plan()
    archive.dispose(plan)

    stated = archive.summary("certificate", plan["plan"], "--pdf", tmp_path / "c.pdf")

    assert (stated["records"], len(stated["proofs"])) == (9000, 4)
    check(archive, tmp_path / "c.pdf")
    assert set(re.findall(r"M1-\d+", "".join(pages(tmp_path / "c.pdf")))) == set(
        stated["classes"][0]["ids"])
