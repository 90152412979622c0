"""Review batches: how a result is divided, who gets which, and how far the review is."""
import json
import shutil

import pytest

from firm import letter
from harness import Archive, write
from policies import on
from samples import mail
from visitors import Visitor

ACME = ("--matter", "Acme")
DECISIONS = ("--decision", "Responsive", "--decision", "Not responsive")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Acme has 13 items: a thread, whose first message has two attachments, and nine memos."""
    top = tmp_path_factory.mktemp("batches")
    files = {"a.eml": bytes(letter(1, "2021-06-07", "sales", "price", [("one.txt", b"price one"),
                                                                       ("two.txt", b"lunch")])),
             **{f"m{n}.txt": f"price memo {n}" for n in range(9)},
             "z.eml": bytes(letter(2, "2021-06-08", "director", "price agreed"))}
    archive = Archive.create(top / "archive")
    for name, content in files.items():
        write(top / "sales" / name, content)
    archive.ingest(top / "sales", "--custodian", "Sales")
    archive.ingest(write(top / "board/minutes.txt", "price rise").parent, "--custodian", "Board")
    archive.run("matter", "create", "Acme", "--within", "custodian:sales", "--zone", "Asia/Tokyo")
    archive.run("matter", "create", "Bolt")
    for name, matter in (("ana", "Acme"), ("ben", "Acme"), ("cy", "Bolt")):
        archive.run("user", "add", name, "--role", "reviewer", "--matter", matter)
    for role in ("counsel", "auditor", "employee"):
        archive.run("user", "add", role, "--role", role,
                    *("--until", "2099-01-01") * (role == "auditor"))
    return archive


@pytest.fixture
def acme(original, tmp_path):
    return original.copy(tmp_path / "archive")


def create(archive, *options, name="First", query="price", size=5):
    return archive.summary("batch", "create", name, *ACME, "--query", query, "--size", str(size),
                           *options)


def listed(archive, *options, keys=("items", "reviewed", "reviewer", "state")):
    return {row["name"]: tuple(row[key] for key in keys)
            for row in archive.rows("batch", "list", *options)}


def members(archive):
    batches = {}
    for hit in archive.rows("search", "batch:*", *ACME, "--fields", "batch"):
        (name,) = hit["fields"]["batch"]
        batches.setdefault(name, set()).add(hit["name"])
    return batches


def tag(archive, name, query, **options):
    archive.run("tag", "add", name, "--query", query, *ACME, **options)


def test_a_result_is_divided_with_each_family_whole(acme):
    made = create(acme, "--families", size=2)

    batches = members(acme)
    assert made["batches"] == sorted(batches) == [f"First-00{n}" for n in range(1, 7)]
    assert (made["items"], made["oversize"]) == (13, 1)
    assert {"a.eml", "one.txt", "two.txt"} in batches.values()
    assert sorted(map(len, batches.values())) == [2, 2, 2, 2, 2, 3]
    assert set(acme.names("batch:first-002", *ACME)) == batches["First-002"]
    assert acme.count("batch:First", *ACME) == acme.count("reviewbatch:First-*", *ACME) == 13


def test_a_thread_stays_whole_where_that_is_asked(acme):
    create(acme, size=3)
    assert not any({"a.eml", "z.eml"} <= batch for batch in members(acme).values())
    acme.run("batch", "remove", "--set", "first", *ACME)

    create(acme, "--threads", size=3)

    assert {"a.eml", "one.txt", "z.eml"} in members(acme).values()
    assert min(members(acme)) == "First-005"


def test_creating_again_batches_only_what_is_new_and_as_before(acme, share):
    create(acme, *DECISIONS)
    entries = len(acme.rows("log"))
    assert acme.summary("batch", "create", "first", *ACME)["batched_before"] == 12
    assert len(acme.rows("log")) == entries
    acme.ingest(write(share / "late.txt", "price, late").parent, "--custodian", "Sales")

    again = acme.summary("batch", "create", "FIRST", *ACME)

    assert (again["batches"], again["items"]) == (["First-004"], 1)
    assert acme.rows("batch", "list")[-1]["decisions"] == ["Responsive", "Not responsive"]
    assert create(acme, name="Second")["items"] == 13


def test_only_a_decision_tag_of_the_matter_makes_an_item_reviewed(acme):
    create(acme, *DECISIONS, size=20)
    create(acme, name="Any", size=20)
    tag(acme, "Hot", "name:m1.txt")
    tag(acme, "responsive", "name:(m2.txt OR m3.txt)")
    tag(acme, "Not responsive", "name:(m3.txt OR m4.txt)")
    acme.run("tag", "add", "Responsive", "--query", "price", "--matter", "Bolt")
    acme.run("tag", "add", "Responsive", "--query", "price", "--no-matter")
    acme.run("tag", "remove", "Responsive", "--query", "name:m2.txt", *ACME)

    assert listed(acme, keys=("reviewed",)) == {"First-001": (2,), "Any-001": (3,)}
    assert acme.names("batch:First AND NOT undecided:First", *ACME) == ["m3.txt", "m4.txt"]
    assert acme.count("undecided:Any-001", *ACME) == 9


def test_a_batch_goes_from_available_to_finished_and_back(acme):
    create(acme, *DECISIONS)
    assert acme.summary("batch", "take", *ACME, "--reviewer", "ANA")["name"] == "First-001"
    assert "ana has" in acme.refusal("batch", "take", "First-001", *ACME, "--reviewer", "ben")
    assert "on 5 of its items" in acme.refusal("batch", "finish", "First-001", *ACME)
    assert "on 5 of" in acme.refusal("batch", "finish", "First-001", *ACME, "--reason", " ")
    tag(acme, "Responsive", "batch:First-001")

    done = acme.summary("batch", "finish", "First-001", *ACME)
    acme.run("batch", "assign", "First-002", *ACME, "--reviewer", "ben")
    cut = acme.summary("batch", "finish", "First-002", *ACME, "--reason", "Settled")

    assert done["finished_at"] >= done["assigned_at"] and cut["reason"] == "Settled"
    assert "with 5 items undecided; reason: Settled" in acme.printed("log", *ACME)
    assert "First" not in acme.printed("log")
    assert "reopen" in acme.refusal("batch", "assign", "First-002", *ACME, "--reviewer", "ana")
    assert acme.summary("batch", "reopen", "First-002", *ACME)["state"] == "in-progress"
    acme.run("batch", "release", "First-002", *ACME)
    acme.run("batch", "remove", "First-003", *ACME)
    assert listed(acme) == {"First-001": (5, 5, "ana", "finished"),
                            "First-002": (5, 0, None, "available")}
    assert "no batch 'first-003'" in acme.warned("search", "batch:First-003", *ACME)
    assert create(acme)["batches"] == ["First-004"]


def test_named_reviewers_get_even_shares(acme):
    create(acme, "--families", "--reviewer", "ana", "--reviewer", "ben", size=1)

    shares = acme.summary("batch", "progress", *ACME)["by_reviewer"]

    assert sorted(row["items"] for row in shares) == [6, 7]
    assert {row[2] for row in listed(acme, "--reviewer", "ben").values()} == {"ben"}


def test_people_who_take_at_once_never_get_the_same(acme):
    create(acme, size=3)

    takers = [acme.start("batch", "take", *ACME, "--reviewer", name, "--json")
              for name in ("ana", "ben", "counsel") * 2]
    said = [taker.communicate() for taker in takers]

    taken = {row["name"]: row["reviewer"] for row in (json.loads(out) for out, _ in said if out)}
    assert sum(b"no batch is available" in error for _, error in said) == 2
    assert {name: row[2] for name, row in listed(acme).items()} == taken and len(taken) == 4


def test_progress_by_set_reviewer_decision_and_the_matters_day(acme):
    create(acme, *DECISIONS, "--decision", "Privileged", "--reviewer", "ana", size=20)
    create(acme, name="Check", query="name:m0.txt")
    tag(Visitor(acme, "ben"), "Responsive", "name:(m0.txt OR m1.txt)")
    tag(acme, "Not responsive", "name:(m1.txt OR m2.txt)", **on("2090-03-01 20:00:00"))
    acme.run("batch", "finish", "Check-001", *ACME)

    progress = acme.summary("batch", "progress", *ACME)

    def table(name, *keys):
        return [tuple(row[key] for key in keys) for row in progress[name]]
    assert [progress[key] for key in ("batches", "available", "in_progress", "finished", "items",
                                      "reviewed")] == [2, 0, 1, 1, 13, 4]
    assert table("by_set", "set", "items", "reviewed") == [("Check", 1, 1), ("First", 12, 3)]
    assert {("ana", 12, 3, 0), ("ben", 0, 0, 3)} < set(
        table("by_reviewer", "reviewer", "items", "reviewed", "decided"))
    assert table("by_decision", "tag", "items") == [
        ("Not responsive", 2), ("Privileged", 0), ("Responsive", 3)]
    assert table("by_day", "items") == [(3,), (1,)] and table("by_day", "day")[1] == ("2090-03-02",)
    assert "3 of 12 items reviewed (25%)" in acme.printed("batch", "progress", *ACME, "--set=first")


def test_a_reviewer_has_only_their_own_and_the_available(acme):
    ana, ben = Visitor(acme, "ana"), Visitor(acme, "ben")
    create(Visitor(acme, "counsel"))
    acme.run("batch", "create", "Other", "--matter", "Bolt", "--query", "price", "--size", "50")
    assert ben.summary("batch", "take", *ACME)["reviewer"] == "ben"
    assert ana.summary("batch", "take", *ACME)["name"] == "First-002"

    assert list(listed(ana)) == list(listed(ana, *ACME)) == ["First-002", "First-003"]
    assert ana.summary("batch", "progress", *ACME)["batches"] == 2
    for verb in ("take", "release", "finish"):
        said = ana.refusal("batch", verb, "First-001", *ACME)
        assert "not yours" in said and "ben" not in said
    for words in ("create X --query=price --size=1", "assign First-003 --reviewer=ana",
                  "take --reviewer=ben", "reopen First-002", "remove First-002"):
        assert "only counsel" in ana.refusal("batch", *words.split(), *ACME)
    assert ana.summary("batch", "finish", "First-003", *ACME, "--reason=x")["reviewer"] == "ana"
    assert "ana took the batch 'First-002'" in acme.printed("log", *ACME).replace(
        " (web) in the matter 'Acme'", "").replace(" in the matter 'Acme'", "")


@pytest.mark.parametrize("name", ["cy", "auditor", "employee"])
def test_others_learn_nothing_of_a_matters_batches(acme, name):
    create(acme)
    visitor = Visitor(acme, name)

    assert listed(visitor) == {}
    assert visitor.refusal("batch", "take", *ACME) == visitor.refusal(
        "batch", "take", "--matter", "Acmy").replace("Acmy", "Acme")
    assert not visitor.run("search", "batch:*", *ACME, status=None).stdout


def test_items_that_a_reviewer_cannot_see_are_not_counted_for_them_nor_passed_over(acme):
    ana = Visitor(acme, "ana")
    assert "reviewers see no item" in acme.warned("batch", "create", "All", *ACME, "--query=price",
                                                  "--size=50", "--whole-archive")
    assert "leaves out 1 of the batch's" in acme.warned("search", "batch:All", *ACME)
    tag(ana, "Seen", "undecided:All")

    assert ana.summary("batch", "take", *ACME)["items"] == 12
    assert listed(ana) == listed(ana, *ACME) == {"All-001": (12, 12, "ana", "in-progress")}
    assert listed(acme)["All-001"][:2] == (13, 12)
    assert "hidden from you" in ana.refusal("batch", "finish", "All-001", *ACME)


def test_a_superseded_item_is_counted_apart_and_its_successor_is_new(archive, read):
    message = read({"m.eml": bytes(mail("cover", [("inner.txt", b"advice")]))})
    archive.run("matter", "create", "Acme")
    create(archive, query="advice")
    archive.configure("filter message/rfc822 = echo advice")
    archive.run("reprocess", message.id)

    assert create(archive, query="advice")["items"] == 1
    assert listed(archive, keys=("items", "superseded")) == {"First-001": (0, 1),
                                                             "First-002": (1, 0)}


def test_batches_outlive_the_index_and_the_machine_but_not_their_records(site):
    archive = site.archive
    archive.run("matter", "create", "Acme")
    archive.run("user", "add", "ana", "--role", "counsel")
    create(archive, query="doomedword")
    create(archive, query="memo")
    tag(archive, "Hot", "doomedword OR later")

    site.dispose()

    assert archive.summary("batch", "take", *ACME, "--reviewer", "ana")["name"] == "First-002"
    expected = {"First-001": (0, 0, None, "available"), "First-002": (2, 1, "ana", "in-progress")}
    assert listed(archive) == expected
    rows = archive.rows("batch", "list")
    shutil.rmtree(archive.path / "index")
    archive.run("rebuild")
    site.replicate()
    assert archive.rows("batch", "list") == site.restore().rows("batch", "list") == rows
    assert not any(row["superseded"] for row in rows)


@pytest.mark.parametrize("command, cause", [
    ("batch create X --query price --size 5", "--matter"),
    ("batch create X --matter Acme --query price", "--size"),
    ("batch create X --matter Acme --query price --size 0", "from 1"),
    ("batch create X --matter Acme --query price --size 20001", "20,000"),
    ("batch create X* --matter Acme --query price --size 5", "cannot be"),
    ("batch create X --matter Acme --query (price --size 5", "("),
    ("batch create X --matter Acme --query price --size 5 --decision a;b", "cannot be a tag"),
    ("batch create X --matter Acme --query price --size 5 --reviewer cy", "cannot review"),
    ("batch create X --matter Acme --query price --size 5 --reviewer nobody", "no user"),
    ("batch take --matter Acme", "--reviewer"), ("batch remove --matter Acme", "--set"),
    ("batch finish X-001 --matter Acme", "no batch 'X-001'"),
    ("batch list --matter Acme --set X", "no set"), ("batch list --size 5", "does not go"),
    ("search batch:X", "only in a matter"),
    ("hold place H --reason R --matter Acme --query batch:X", "a batch can be removed"),
])
def test_a_mistake_is_refused_with_its_cause(original, command, cause):
    assert cause in original.refusal(*command.split())


def test_nothing_changes_in_a_closed_matter_and_nothing_is_judged_without_the_index(acme):
    create(acme)
    acme.run("matter", "close", "Acme")
    assert "closed" in acme.refusal("batch", "take", *ACME, "--reviewer", "ana")
    assert len(listed(acme)) == 3
    acme.run("matter", "reopen", "Acme")
    for shard in acme.path.glob("index/shard*"):
        shard.unlink()

    assert "lacks items" in acme.warned("batch", "finish", "First-001", *ACME, status=1)
    assert "may not be all" in acme.refusal("batch", "create", "First", *ACME)
