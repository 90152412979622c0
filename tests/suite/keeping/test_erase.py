"""Erasure requests and mistaken captures."""
import pytest

from disposal_tools import Dated, policy
from evidence_tools import snapshot, verified
from harness import files_under, write
from samples import mail, noise


def mbox(*bodies):
    return b"".join(b"From a@example.com Fri Mar 15 23:30:00 2019\n" + bytes(mail(body)) + b"\n"
                    for body in bodies)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("erase")
    archive = Dated.create(folder / "archive")
    archive.save(folder / "one", {"xqzcv.txt": "xqzword draft", "payroll.txt": "salary"},
                 "--custodian", "Xqzana")
    archive.save(folder / "one", {"xqzcv.txt": "final"}, "--custodian", "Xqzana")
    archive.save(folder / "two", {
        "all.mbox": mbox("about needle", "lunch"), "blob.bin": noise(3000), "twin.txt": "salary",
        "note.eml": bytes(mail("see attached", [("a.txt", b"needle")])), "plain.txt": "needle too",
    }, "--custodian", "Xqzana Ruiz")
    archive.folder = folder
    return archive


@pytest.fixture
def held(original, tmp_path):
    return original.copy(tmp_path / "archive")


def request(archive, *options, name="DSR-1"):
    return archive.summary("erase", "request", name, "--reason", "Art. 17", *options)


def fates(archive, name="DSR-1"):
    """Each record that is left, by its file's name."""
    return {row["path"].rsplit("/", 1)[1]: (row["standing"], row["why"])
            for row in archive.summary("erase", "show", name)["records"] if row["path"]}


def test_all_versions_go_and_no_file_or_ledger_detail_keeps_a_trace(held):
    held.run("owner", "set", "Xqzana", "--folder", held.folder / "one")
    plan = request(held, "--query", "xqzword")

    assert (plan["due"], plan["at_source"], plan["ground"]) == (2, 1, "erasure")
    assert "not been approved" in held.refusal("dispose", "run", plan["plan"])
    assert held.dispose(plan)["destroyed"] == 2
    assert [path for path in files_under(held.path)
            if b"xqzword" in path.read_bytes() or b"xqzcv" in path.read_bytes()] == []
    store = verified(held)
    kept = b"".join(store.read(entry.data(9)) for action in (
        "erasure-requested", "disposal-planned", "plan-approved", "plan-amended",
    ) for entry in store.ledger.having(action))
    assert b"DSR-1" in kept and b"xqz" not in kept.lower()
    (summary,) = held.rows("erase", "list")
    assert (summary["state"], summary["erased"]) == ("done", 2)


def test_no_crawl_brings_an_erased_record_back(held, tmp_path):
    plan = request(held, "--custodian", "xqzana")
    assert (plan["due"], plan["copy"]) == (3, 1)
    held.dispose(plan)

    assert held.ingest(held.folder / "one")["stored"] == 0
    held.save(tmp_path / "elsewhere", {"renamed.txt": "final", "shared.txt": "salary"})
    assert held.names("final OR salary") == ["shared.txt", "twin.txt"]


def test_a_mistake_is_kept_out_only_at_its_path(held, tmp_path):
    held.dispose(request(held, held.folder / "one/xqzcv.txt", "--mistake"))

    assert held.ingest(held.folder / "one")["stored"] == 0
    assert held.save(tmp_path / "right", {"cv.txt": "final"})["stored"] == 1


def test_a_renamed_document_goes_under_both_names(archive, share):
    archive = Dated(archive.path)
    archive.save(share, {"before.txt": "mine", "other.txt": "theirs"})
    (share / "before.txt").rename(share / "after.txt")
    archive.ingest(share)

    archive.dispose(request(archive, share / "after.txt"))

    assert archive.names("size>0") == ["other.txt"]


def test_a_larger_record_is_taken_only_if_the_person_says_so(held):
    def due(*options):
        return request(held, "--query", "needle", "--dry-run", *options)["due"]
    assert [due(), due("--families"), due("--containers")] == [1, 2, 3]
    assert request(held, "--query", "name:all", "--dry-run")["inside"] == 1
    plan = request(held, "--query", "needle")

    assert {name: fate[0] for name, fate in fates(held).items()} == {
        "plain.txt": "due", "all.mbox": "inside", "note.eml": "inside", "blob.bin": "unsearchable"}
    held.run("dispose", "include", plan["plan"], held.folder / "two/note.eml")
    assert held.dispose(plan)["destroyed"] == 2
    assert held.count("needle") == held.count("lunch") == 1
    assert "only whole records" in fates(held)["all.mbox"][1]


def test_another_custodian_s_version_is_taken_only_if_the_person_says_so(archive, share):
    archive = Dated(archive.path)
    archive.save(share, {"plan.txt": "hers"}, "--custodian", "Ana")
    archive.save(share, {"plan.txt": "his"}, "--custodian", "Ben")

    plans = [request(archive, "--custodian", "Ana", *more)
             for more in (["--query", "hers", "--dry-run"], [])]

    assert [(plan["due"], plan["other"]) for plan in plans] == [(1, 1)] * 2
    assert archive.dispose(plans[1])["destroyed"] == 1
    assert archive.contents("name:plan") == [b"his"]
    assert fates(archive)["plan.txt"][0] == "other"


def test_a_record_with_the_erased_bytes_inside_is_listed(held, tmp_path):
    held.save(tmp_path / "sent", {"sent.eml": bytes(mail("here", [("cv.txt", b"final")]))})

    held.dispose(request(held, held.folder / "one/xqzcv.txt"))

    assert {name: fate[0] for name, fate in fates(held).items()} == {"sent.eml": "copy"}


def test_versions_that_came_after_the_request_are_named(archive, share):
    archive = Dated(archive.path)
    archive.save(share, {"a.txt": "first", "b.txt": "second", "c.txt": "third"})
    plan = request(archive, share / "a.txt", share / "b.txt")["plan"]
    archive.run("dispose", "approve", plan)
    (share / "a.txt").rename(share / "moved.txt")
    archive.save(share, {"b.txt": "edited", "c.txt": "unrelated"})
    later = f"ids: {archive.only('edited')['id']} {archive.only('name:moved')['id']}\n"

    for command in ("dispose", "show", plan), ("dispose", "run", plan), ("erase", "show", "DSR-1"):
        assert later in archive.warned(*command)

    archive.dispose(request(archive, *later.split()[1:], name="DSR-2"))
    assert archive.summary("erase", "show", "DSR-1")["warnings"] == []


def test_an_erasure_waits_for_a_hold_and_comes_back_when_it_ends(held):
    plan = request(held, "--custodian", "Xqzana")
    held.run("dispose", "approve", plan["plan"])
    held.run("hold", "place", "suit", "--query", "final", "--reason", "suit")
    done = held.summary("dispose", "run", plan["plan"])
    assert (done["destroyed"], done["held"]) == (1, 2)
    assert fates(held)["xqzcv.txt"] == ("held", "held by 'suit'")
    assert held.summary("retention", "run")["proposed"] == []

    held.run("hold", "release", "suit", "--reason", "settled")

    (again,) = held.summary("retention", "run", status=1)["proposed"]
    assert held.summary("retention", "run", status=1)["proposed"] == []
    assert held.dispose({"plan": again})["destroyed"] == 2
    assert held.summary("retention", "run")["erasures"] == []


def test_a_class_that_does_not_yield_is_named_and_gives_way_only_to_a_mistake(held):
    held.apply(policy(("Tax", "query = name:payroll", "erasure = refused"),
                      ("All", "records = all", "erasure = allowed", "keep = 9 years from capture")))
    plan = request(held, "--custodian", "Xqzana")

    assert held.dispose(plan)["destroyed"] == 2
    standing, why = fates(held)["payroll.txt"]
    assert standing == "retained" and "'Tax'" in why and "The Tax Act" in why
    assert request(held, "--custodian", "Xqzana", "--mistake", "--dry-run", name="IT-1")["due"] == 1
    held.day = 400
    (again,) = held.summary("retention", "run", status=1)["proposed"]
    assert held.dispose({"plan": again})["destroyed"] == 1


def test_not_even_a_mistake_cuts_a_locked_period_short(held):
    early = request(held, "--custodian", "Xqzana", "--mistake", name="IT-1")
    held.apply(policy(("All", "records = all")))
    held.run("policy", "lock", "--reason", "17a-4")

    plan = request(held, "--custodian", "Xqzana", "--mistake")

    assert (plan["due"], plan["locked"]) == (0, 3)
    assert "anyway" in held.refusal("dispose", "include", plan["plan"],
                                    held.folder / "one/payroll.txt")
    assert held.dispose(early)["not_due"] == 3


def test_what_was_struck_or_withdrawn_does_not_come_back(held):
    first = request(held, "--query", "name:payroll")
    held.run("dispose", "strike", first["plan"], held.folder / "one/payroll.txt", "--reason", "tax")
    held.dispose(first)
    second = request(held, "--query", "xqzword", name="DSR-2")
    held.run("dispose", "approve", second["plan"])

    held.run("erase", "withdraw", "dsr-2", "--reason", "retracted")

    assert fates(held)["payroll.txt"] == ("struck", "struck: tax")
    assert "cancelled" in held.refusal("dispose", "run", second["plan"])
    assert "withdrawn" in held.refusal("erase", "plan", "DSR-2")
    assert held.summary("retention", "run", "--run-approved")["proposed"] == []
    assert held.count("xqzword") == 1


def test_a_bad_request_gets_one_line_and_records_nothing(held, tmp_path):
    request(held, "--query", "nothing")
    before = snapshot(held)

    for options, cause in [
        (["A"], "give ids"), (["dsr-1", "--query", "x"], "already"), (["A", "M1-999"], "M1-999"),
        (["A", "--custodian", "Xqzanna"], "did you mean 'Xqzana'"), (["A", "--query", "(x"], "("),
        (["for xqzana", "--custodian", "Xqzana"], "for ever"),
        (["A", "--custodian", "Xqzana", "--families"], "need --query"),
        (["A", "--ids", write(tmp_path / "ids", "")], "no id"),
    ]:
        assert cause in held.refusal("erase", "request", "--reason", "Art. 17", *options), options
    assert "--reason" in held.refusal("erase", "request", "A", "--query", "x")
    assert snapshot(held) == before
