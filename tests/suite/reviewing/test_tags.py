"""Tags and their notes."""
import csv
import fcntl
import io
import random
import shutil
import zipfile

import pytest

from evidence_tools import verified
from harness import write
from samples import mail

ACME = ("--matter", "Acme")


def tag(archive, name, *files, options=ACME):
    return archive.summary("tag", "add", name, *(archive.ids[file] for file in files), *options)


def test_a_tag_is_matched_whole_in_any_case(case):
    tag(case, "Privileged", "advice.txt")
    tag(case, "Not  privileged", "lunch.txt")

    assert tag(case, "PRIVILEGED", "fixing.txt", "advice.txt") == {
        "tag": "Privileged", "matter": "Acme", "items": 2, "changed": 1}
    assert case.names("tag:privileged", *ACME) == ["advice.txt", "fixing.txt"]
    assert case.names('tag:"not privileged"', *ACME) == ["lunch.txt"]
    assert case.count("tag:*privileged", *ACME) == case.count("NOT tag:*", *ACME) == 3
    assert "the nearest is 'Privileged'" in case.warned("search", "tag:priviledged", *ACME)
    assert "also 'Privileged'" in case.warned("tag", "add", "privilegde", "M1-3", *ACME)


def test_an_archive_wide_tag_is_not_the_matters_tag_of_that_name(case):
    tag(case, "keep", "lunch.txt", options=["--no-matter"])
    assert "archivetag" in case.warned("search", "tag:keep", *ACME)

    tag(case, "keep", "advice.txt")

    assert case.names("tag:keep", *ACME) == ["advice.txt"]
    assert case.names("tag:keep") == case.names("archivetag:keep", *ACME) == ["lunch.txt"]
    assert case.summary("tag", "remove", "keep", case.ids["lunch.txt"], *ACME)["changed"] == 0
    assert [(row["archive_wide"], row["items"]) for row in case.rows("tag", "list", *ACME)] == [
        (False, 1), (True, 1)]


def test_notes_gather_on_a_tag_and_go_with_it(case):
    item = case.ids["list.txt"]
    for note in ("admits the cartel", "ask the witness", "ask the witness"):
        case.run("tag", "add", "hot", item, "--note", note, *ACME)

    labels = case.summary("show", item, *ACME)["tags"]

    assert [label["note"] for label in labels] == ["admits the cartel", "ask the witness"]
    assert all(label["set_by"] and label["set_at"] for label in labels)
    assert case.summary("show", case.ids["eve.eml"], *ACME)["tags"] == []
    assert case.summary("history", item, *ACME)["tags"] == labels
    assert case.names('note:"the cartel"', *ACME) == ["list.txt"]
    assert case.count('note:"cartel ask" OR cartel', *ACME) == 0
    case.run("tag", "remove", "hot", item, "--note", "mistaken", *ACME)
    case.run("tag", "add", "hot", item, *ACME)
    assert case.count("note:(cartel OR mistaken)", *ACME) == 0
    assert "removed the tag 'hot' from item 1 of" in case.printed("log", item, *ACME)


def test_tags_are_a_column_a_facet_and_a_sort_key(case):
    tag(case, "b", "advice.txt", "fixing.txt")
    tag(case, "=a", "fixing.txt", "lunch.txt")

    sheet = case.printed("search", "tag:*", "--csv", "--fields", "name,tag", "--sort",
                         "tag:desc,name", *ACME)

    assert list(csv.reader(io.StringIO(sheet)))[1:] == [
        ["advice.txt", "b"], ["fixing.txt", "'=a; b"], ["lunch.txt", "'=a"]]
    facet = case.summary("search", "price", "--by", "tag", *ACME)["facets"]["tag"]
    assert {row["value"]: row["count"] for row in facet} == {"b": 2, "=a": 1, None: 2}


def test_a_result_or_an_id_is_tagged_with_its_family(case):
    case.run("saved", "add", "secrets", "secret OR lunch", *ACME)

    case.run("tag", "add", "found", "--saved", "secrets", "--families", *ACME)
    tag(case, "named", "list.txt", "lunch.txt", options=[*ACME, "--families"])

    family = ["eve.eml", "list.txt", "lunch.txt"]
    assert case.names("tag:found", *ACME) == case.names("tag:named", *ACME) == family
    event = case.rows("log", case.ids["lunch.txt"], *ACME)[-2]
    assert event["items"] == 3 and event["search"]["query"] == "secret OR lunch"
    assert case.rows("log", case.ids["advice.txt"], *ACME)[-1]["action"] != "tagged"
    case.run("matter", "change", "Acme", "--within", "price")
    assert "leaves out 1 of the items tagged" in case.warned("search", "tag:found", *ACME)


@pytest.mark.parametrize("layout, encoding", [
    ("{0}\n{1}\n{0}", "ascii"), ("{0}, {1}\r\n\r\n", "utf-16"),
    ("For review\r\n\r\nName;Item ID\r\n\"a;b\";{0}\r\n;\r\nc; {1} \r\n", "utf-8-sig")])
def test_a_file_of_ids(case, tmp_path, layout, encoding):
    text = layout.format(case.ids["list.txt"], case.ids["lunch.txt"].lower())

    case.run("tag", "add", "t", "--ids", write(tmp_path / "ids.csv", text.encode(encoding)), *ACME)

    assert case.names("tag:t", *ACME) == ["list.txt", "lunch.txt"]


@pytest.mark.parametrize("text, cause", [
    ("", "no id"), ("M1-3\n1-12\n", "line 2: '1-12'"), ("name,id\na,M1-3\nb,\n", "line 3"),
    ("name,path\na,b\n", "'id' column")])
def test_a_doubtful_file_of_ids_is_refused(case_original, tmp_path, text, cause):
    listed = write(tmp_path / "ids.csv", text)

    assert cause in case_original.refusal("tag", "add", "t", "--ids", listed, *ACME)


def test_a_tag_on_a_superseded_item_is_not_lost_silently(archive, read):
    message = read({"m.eml": bytes(mail("cover", [("inner.txt", b"advice")]))})
    inner = archive.only("advice")["id"]
    archive.run("tag", "add", "privileged", inner, "--note", "counsel")
    archive.configure("filter message/rfc822 = echo flattened")

    archive.run("reprocess", message.id)

    for query in ("tag:privileged", "note:counsel", "flattened AND NOT tag:priv*"):
        assert "superseded 1 of the items tagged" in archive.warned("search", query)
    assert archive.summary("tag", "list")["superseded"] == 1
    row = archive.summary("tag", "show", "privileged")
    assert row["id"] == inner and row["superseded"]
    assert archive.summary("show", inner)["tags"][0]["note"] == "counsel"
    assert "superseded" in archive.refusal("tag", "add", "other", inner)
    assert archive.summary("tag", "remove", "privileged", inner)["changed"] == 1


def test_people_tag_at_once_and_during_an_ingest(case):
    with open(case.path / "state/ingest.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        runs = [case.start("tag", "add", name, "--query", "price", *ACME)
                for name in ("hot", "HOT", "Hot", "cold")]
        runs += [case.start("saved", "add", "one", word, *ACME) for word in ("a", "b", "c")]
        for run in runs:
            run.communicate()

    assert sorted(run.returncode for run in runs) == [0, 0, 0, 0, 0, 2, 2]
    assert [row["items"] for row in case.rows("tag", "list", *ACME)] == [4, 4]
    assert len(verified(case).ledger.having("tagged")) == 2


def test_an_index_that_is_behind_refuses_a_result_and_accepts_ids(case, tmp_path):
    shutil.copytree(case.path / "index", tmp_path / "old")

    def go_back():
        shutil.rmtree(case.path / "index")
        shutil.copytree(tmp_path / "old", case.path / "index")

    tag(case, "hot", "lunch.txt")
    go_back()
    assert case.names("tag:hot", *ACME) == ["lunch.txt"]
    assert len(case.summary("show", case.ids["lunch.txt"], *ACME)["tags"]) == 1

    case.ingest(write(tmp_path / "more/new.txt", "price").parent)
    go_back()
    assert "behind" in case.refusal("tag", "add", "hot", "--query", "price", *ACME)
    assert tag(case, "hot", "advice.txt")["changed"] == 1


def test_tags_agree_with_a_model(archive, share, tmp_path):
    with zipfile.ZipFile(share / "many.zip", "w") as many:
        for number in range(40):
            many.writestr(f"{number}.txt", "word")
    for number in range(10):
        write(share / f"{number}.txt", "word")
    archive.ingest(share)
    ids = sorted(hit["id"] for hit in archive.rows("search", "word"))
    chance, model = random.Random(4), {}

    for step in range(16):
        chosen = chance.sample(ids, chance.choice([1, 5, 30]))
        removes, note = step > 0 and chance.random() < 0.4, f"n{step}"
        archive.run("tag", "remove" if removes else "add", "t", *chosen, "--note", note)
        for item in chosen:
            model[item] = [] if removes else model.get(item, []) + [note]

    hits = archive.rows("search", "tag:t", "--fields", "note")
    assert {hit["id"]: hit["fields"]["note"] for hit in hits} == {
        item: notes for item, notes in model.items() if notes}
    for item in chance.sample(sorted(model), 5):
        assert [label["note"] for label in archive.summary("show", item)["tags"]] == model[item]
