"""Explaining a record, and the forecast."""
import random
import shutil
from datetime import date, datetime, timezone

import pytest

from disposal_tools import Dated, policy
from evidence_tools import snapshot
from harness import write
from samples import mail

POLICY = policy(
    ("Books", "path = */books/*", "keep = 7 years from capture", "cutoff = year"),
    ("Tax", "path = */books/tax.txt", "keep = 10 years from capture", "then = review"),
    ("Staff", "path = */staff/*", 'keep = 2 years from event "employee left" by custodian'),
    ("Deeds", "path = */deed.txt", "keep = for ever", "then"),
    ("Drafts", "path = */draft.txt", "keep = 1 year from superseded"),
).replace("then\n", "")


def day_of(year, month, day):
    return (date(year, month, day) - datetime.now(timezone.utc).date()).days


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Captured on 2119-03-15, so that no date depends on when the test runs."""
    folder = tmp_path_factory.mktemp("why")
    archive = Dated.create(folder / "archive")
    archive.day, archive.share = day_of(2119, 3, 15), folder / "share"
    archive.apply(POLICY)
    archive.save(archive.share, {
        "books/a.txt": "a" * 10, "books/b.txt": "b" * 20, "books/tax.txt": "t" * 40,
        "books/m.eml": bytes(mail("see", [("list.txt", b"needle")])), "staff/lee.txt": "lee",
        "deed.txt": "deed", "draft.txt": "draft", "stray.txt": "stray"}, "--custodian", "lee")
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "size>0")}
    archive.run("hold", "place", "suit", "--query", "needle", "--reason", "Acme sued")
    return archive


@pytest.fixture
def filed(original, tmp_path):
    return original.copy(tmp_path / "archive")


def why(archive, name):
    """The JSON, once it is known that people are told the same."""
    said = archive.summary("why", archive.ids[name])
    text = archive.printed("why", archive.ids[name])
    assert text.splitlines()[-1] == said["conclusion"] and "(null)" not in text
    return said


def falling(forecast):
    return {(year["when"], fate): year[fate]["records"] for year in forecast["years"]
            for fate in ("destroy", "review", "held") if year[fate]["records"]}


def test_each_class_is_given_with_its_dates_and_the_longest_decides(original):
    said = why(original, "tax.txt")

    assert [(each["class"], each["authority"], each["rule"], period["trigger"], period["start"],
             period["cutoff"], period["last_day"])
            for each in said["classes"] for period in each["periods"]] == [
        ("Books", "The Books Act", "Books", "capture", "2119-03-15", "2119-12-31", "2126-12-31"),
        ("Tax", "The Tax Act", "Tax", "capture", "2119-03-15", "2119-03-15", "2129-03-15")]
    assert (said["class"], said["state"], said["due"]) == ("Tax", "running", "2129-03-16T00:00:00Z")
    assert said == original.summary("why", original.share / "books/tax.txt")


@pytest.mark.parametrize("name, state, words", [
    ("a.txt", "running", "'Books' to the end of 2126-12-31, and is then due for destruction"),
    ("tax.txt", "running", "2129-03-15, and is then due for review"),
    ("lee.txt", "open", "'employee left' is not recorded for lee"),
    ("draft.txt", "open", "no later version"),
    ("deed.txt", "permanent", "for ever"),
    ("stray.txt", "uncovered", "no rule"),
    ("list.txt", "running", "the hold 'suit' is on it"),
])
def test_the_conclusion_names_what_keeps_it(original, name, state, words):
    said = why(original, name)

    assert said["state"] == state and words in said["conclusion"]


def test_an_item_is_explained_by_its_record_with_each_hold(filed):
    filed.run("hold", "place", "audit", "--ids", filed.ids["m.eml"], "--reason", "Audit")
    filed.day = day_of(2127, 2, 1)

    said = why(filed, "list.txt")

    assert (said["id"], said["item"]) == (filed.ids["m.eml"], filed.ids["list.txt"])
    assert [(hold["name"], hold["reason"], hold["reach"]) for hold in said["holds"]] == [
        ("suit", "Acme sued", "match"), ("audit", "Audit", "named")]
    assert "'suit' and 'audit' are on it, though its period ended on 2126" in said["conclusion"]


def test_a_record_is_followed_from_due_to_destroyed(filed):
    filed.day = day_of(2127, 2, 1)
    assert "only until a plan" in why(filed, "a.txt")["conclusion"]
    plan = filed.plan()["plan"]
    filed.run("dispose", "defer", plan, filed.ids["b.txt"], "--until", "2128-06-30",
              "--reason", "Tax audit")
    assert f"{plan}, and is kept until that is approved" in why(filed, "a.txt")["conclusion"]
    deferred = why(filed, "b.txt")
    assert "deferred until 2128-06-30" in deferred["conclusion"] and deferred["plans"] == []
    assert deferred["deferrals"][0]["reason"] == "Tax audit"
    assert falling(filed.summary("forecast")) == {
        ("now", "destroy"): 1, ("now", "held"): 1, ("2128", "destroy"): 1, ("2129", "review"): 1}

    filed.run("dispose", "approve", plan)
    assert f"when the approved plan {plan} is run" in why(filed, "a.txt")["conclusion"]
    filed.run("hold", "place", "late", "--ids", filed.ids["a.txt"], "--reason", "Subpoena")
    assert not why(filed, "a.txt")["plans"][0]["would_destroy"]
    filed.run("hold", "release", "late", "--reason", "Quashed")
    filed.run("dispose", "run", plan)

    said = why(filed, "a.txt")
    assert (said["state"], said["plan"], said["class"], said["authority"], said["at_source"]) == (
        "destroyed", plan, "Books", "The Books Act", True)
    assert said["approvals"] == filed.summary("certificate", plan)["approvals"] != []
    assert f"destroyed on 2127-02-01 under the plan {plan}" in said["conclusion"]
    assert "by its id" in filed.refusal("why", filed.share / "books/a.txt")
    filed.day = day_of(2128, 7, 2)
    assert not why(filed, "b.txt")["deferrals"][0]["in_force"]


def test_an_erasure_request_is_shown_with_what_stands_in_its_way(filed):
    plan = filed.summary("erase", "request", "DSR-1", filed.ids["a.txt"], filed.ids["stray.txt"],
                         "--reason", "Art. 17")["plan"]

    (request,) = why(filed, "a.txt")["erasures"]

    assert (request["name"], request["standing"], request["kept_by"], request["authority"]) == (
        "DSR-1", "retained", "Books", "The Books Act")
    assert f"listed for destruction in the plan {plan}" in why(filed, "stray.txt")["conclusion"]
    filed.day = day_of(2127, 2, 1)
    assert "'DSR-1' asks for its erasure" in why(filed, "a.txt")["conclusion"]


def test_mistakes_are_refused_nothing_is_written_and_a_lost_index_gives_no_answer(filed):
    before = snapshot(filed)
    for operand in ("M1-9999", "M1-1", filed.ids["a.txt"] + ".7", "/nonexistent"):
        assert operand in filed.refusal("why", operand)
    for options in (["--years", "0"], ["--years", "101"], ["--years", "ten"], ["--csv", "--json"]):
        filed.refusal("forecast", *options)
    why(filed, "a.txt")
    filed.run("forecast")
    assert snapshot(filed) == before

    shutil.rmtree(filed.path / "index")

    for command in (["why", filed.ids["a.txt"]], ["forecast"]):
        assert "rebuild" in filed.warned(*command, status=1)


def test_the_forecast_puts_each_record_in_one_place(original):
    forecast = original.summary("forecast", "--years", "9")

    assert falling(forecast) == {
        ("2127", "destroy"): 2, ("2127", "held"): 1, ("later", "review"): 1}
    (books,) = forecast["years"][-2]["classes"]
    assert (books["class"], books["destroy"]) == ("Books", {"records": 2, "bytes": 30})
    assert {each["class"]: (each["records"], each["why"]) for each in forecast["no_date"]} == {
        "Staff": (1, "the event 'employee left' is not recorded for them"),
        "Drafts": (1, "not yet superseded"), "Deeds": (1, "kept for ever"),
        None: (1, "no rule covers them")}
    for options in ([], ["--by-class"]):
        rows = original.table("forecast", *options)
        for unit in ("records", "bytes"):
            assert sum(int(value) for row in rows for key, value in row.items()
                       if key.endswith(unit)) == forecast[unit]
    assert forecast["records"] == 8
    assert "Books" in original.printed("forecast", "--by-class").split("Without")[0]


def test_a_year_of_the_forecast_is_what_a_plan_then_lists(filed):
    filed.day = day_of(2126, 12, 30)
    assert filed.plan("--dry-run")["due"] == 0
    filed.day = day_of(2127, 1, 2)
    plan = filed.plan("--dry-run")

    counts = falling(filed.summary("forecast"))

    assert counts["now", "destroy"] == plan["due"] == 2
    assert counts["now", "held"] == plan["held"] == 1


def test_storage_grows_by_the_intake_and_not_by_the_first_load(tmp_path):
    archive, rng = Dated.create(tmp_path / "archive"), random.Random(5)
    archive.apply(policy(("All", "records = all")))
    archive.day = day_of(2119, 3, 1)
    archive.save(tmp_path / "share", {"bulk": rng.randbytes(6_000_000)})
    young = archive.summary("forecast")
    assert young["bytes_a_month"] is None and young["years"][1]["storage"] is None
    for month in range(2):
        archive.day += 30
        write(tmp_path / f"share/{month}", rng.randbytes(500_000))
        archive.ingest(tmp_path / "share")

    forecast = archive.summary("forecast")

    assert 500_000 < forecast["bytes_a_month"] < 700_000
    this, following = (year["storage"] for year in forecast["years"][1:3])
    assert following["added"] == pytest.approx(12 * forecast["bytes_a_month"], rel=0.01)
    assert following["without_disposal"] == this["without_disposal"] + following["added"]
    assert this["with_disposal"] == this["without_disposal"]
    assert 7_000_000 < following["without_disposal"] - following["with_disposal"] < 8_000_000
