"""Nobody can shorten a locked period."""
import random

import pytest

from changes import LASTING, change_something, random_query
from harness import write
from policies import Office, a_class, on

STAFF = "6 years from superseded or left and 6 years from capture"
POLICY = ("approvals = 2\n"
          + a_class("Staff", STAFF, "source = hr or payroll", "path = /srv/hr",
                    more="cutoff = quarter\nthen = review")
          + a_class("Deeds", "for ever", "query = deed")
          + a_class("Rest", "3 years from capture", "records = others")
          + "[source old]\nclosed = 2022-01-01\n")


@pytest.fixture(scope="module")
def locked(office_original, tmp_path_factory):
    office = office_original.twin(tmp_path_factory.mktemp("locked"))
    office.apply(POLICY)
    office.run("policy", "lock", "--reason", "the regulator")
    return office


def changed(office, old, new):
    assert old in "zone = UTC\n" + POLICY
    return office.file(("zone = UTC\n" + POLICY).replace(old, new, 1), head="")


@pytest.mark.parametrize("old, new, cause", [
    ("6 years from capture", "71 months from capture", "could end sooner"),
    ("6 years from capture", "2190 days from capture", "could end sooner"),
    ("6 years from capture", "9 years from own date", "could end sooner"),
    (" and 6 years from capture", "", "could end sooner"),
    ("quarter", "month", "could end sooner"),
    ("then = review", "then = destroy", "without a review"),
    ("for ever", "200 years from capture\nthen = review", "for ever"),
    ("approvals = 2", "approvals = 1", "approvals"),
    ("then = review", "then = review\napprovals = 1", "approvals"),
    ("UTC", "Asia/Tokyo", "zone"), ("UTC", "UTC\nlocked = no", "locked = no"),
    ("hr or payroll", "hr", "narrowed"), ("/srv/hr", "/srv/hr/staff", "narrowed"),
    ("/srv/hr", "/srv/h", "narrowed"), ("payroll", "payroll\ntype = .pdf", "narrowed"),
    ("= deed", "= deed AND signed", "another query"),
    ("class = Staff", "class = Rest", "shorter class"),
    ("[rule Deeds 0]\nclass = Deeds\nquery = deed\n", "", "'Deeds 0' is gone"),
    (a_class("Deeds", "for ever", "query = deed"), "", "'Deeds' is gone"),
    ("[source", a_class("Brief", "1 day from capture", "source = new") + "[source",
     "takes records"),
    ("payroll", "payroll or mail\n" + a_class("Brief", "1 day from capture"), "takes records"),
    ("2022-01-01", "2021-12-31", "closed sooner"),
    ("[source", "[source hr]\nclosed = 2030-01-01\n[source", "closed sooner"),
    ("2022-01-01", "2022-01-01\nbackfill = yes", "backfill"),
])
def test_a_change_that_could_shorten_anything_is_refused(locked, old, new, cause):
    said = locked.refusal("policy", "apply", changed(locked, old, new), "--reason", "costs")

    assert "locked" in said and cause in said
    assert len(locked.rows("policy", "history")) == 2


@pytest.mark.parametrize("old, new", [
    ("6 years from capture", "7 years from capture and 1 year from own date"),
    ("superseded or left", "superseded"), ("quarter", "year"),
    ("payroll", "payroll or mail"), ("/srv/hr", "/srv"), ("records = others", "records = all"),
    ("[rule Staff 0]", "# Reviewed\n[rule Shares]"), ("approvals = 2", "approvals = 3"),
    ("[source", a_class("Long", "9 years from capture", "tag = x") + "[source"),
    ("[source old]\nclosed = 2022-01-01\n", ""),
])
def test_a_lengthening_is_allowed_and_stays_locked(locked, old, new):
    path = changed(locked, old, new)

    assert locked.summary("policy", "check", path)["locked"]
    assert locked.summary("policy", "simulate", path)["sooner"] == 0


def test_a_removed_tag_a_corrected_custodian_and_a_new_thesaurus_free_nothing(office):
    ids = {name: row["id"] for name, row in office.terms().items()}
    thesaurus = write(office.path / "config/thesaurus.txt", "counsel, opinion\n")
    office.run("config", "apply")
    office.run("tag", "add", "Vital", ids["steady.txt"], ids["gone.txt"])
    office.run("tag", "remove", "Vital", ids["gone.txt"])
    office.apply(a_class("Brief", "1 day from capture")
                 + a_class("Long", "30 years from capture", "tag = Vital", "custodian = Ann Leeds",
                           "query = counsel&"), head="zone = UTC\nlocked = yes\n")
    before = office.ends()
    assert [before[name] for name in ("steady.txt", "march.eml", "advice.txt", "gone.txt")] == [
        "2050-03-01", "2050-03-01", "2050-03-01", "2020-03-01"]

    office.run("tag", "remove", "Vital", "--all")
    office.run("custodian", "correct", "Cy", ids["march.eml"], "--reason", "his")
    write(thesaurus, "counsel, lawyer\n")
    office.run("config", "apply")

    assert office.ends() == before


BRIEF, LONG = "1 day from capture", "30 years from capture"
LOCKED = "zone = UTC\nlocked = yes\n"


def read_mail_as(office, text):
    office.configure(f"filter message/rfc822 = echo {text}")
    office.run("reprocess", "--query", "ext:eml")


def assert_no_plan_takes(office, name):
    record = office.terms()[name]["id"]
    plan = office.summary("dispose", "plan", **on("2040-01-01 12:00:00"))["plan"]
    office.run("dispose", "approve", plan, **on("2040-01-02 12:00:00"))
    assert office.summary("dispose", "run", plan, **on("2040-01-03 12:00:00"))["destroyed"] > 0
    office.run("get", record)


@pytest.mark.parametrize("rule, name", [
    ("query = hello", "march.eml"), ("query = source:mail AND NOT bye", "march.eml"),
    ("query = date:2019", "march.eml"), ("query = familydate:2019", "march.eml"),
    ("query = attachment:run", "attached.eml"), ("type = .log", "attached.eml"),
    ("query = hello\ntag = Vital", "march.eml")])
def test_a_new_reading_takes_no_record_out_of_its_class(office, rule, name):
    office.run("tag", "add", "Vital", office.terms()["march.eml"]["id"])
    office.apply(a_class("Brief", BRIEF) + a_class("Long", LONG, rule), head=LOCKED)
    before = office.ends()

    read_mail_as(office, "bye")

    assert office.count("hello") == 0 and before[name] == "2050-03-01"
    # What the new reading leaves without a date may be of any.
    assert {key for key, end in office.ends().items() if end != before[key]} == (
        {"attached.eml", "box.zip"} if "date" in rule else set())
    if "date" not in rule:
        assert_no_plan_takes(office, name)


def test_reading_the_same_again_lengthens_nothing(office):
    office.apply(a_class("Brief", BRIEF, "query = attachment:run", "query = familydate:2019",
                         "type = .zip", "query = opinion AND NOT plan")
                 + a_class("Rest", "30 years from own date", "records = others"), head=LOCKED)
    before = office.ends()

    office.run("reprocess", "--query", "size>0")

    assert before["attached.eml"] == before["advice.txt"] == "2020-03-01"
    assert office.ends() == before


def test_without_a_lock_a_record_follows_its_new_reading(office):
    office.apply(a_class("Brief", BRIEF) + a_class("Long", LONG, "query = hello"))
    read_mail_as(office, "bye")
    assert office.ends()["march.eml"] == "2020-03-01"


def test_a_reading_from_before_the_lock_does_not_count(office):
    read_mail_as(office, "bye")
    office.apply(a_class("Brief", BRIEF) + a_class("Long", LONG, "query = hello"), head=LOCKED)
    assert office.ends()["march.eml"] == "2020-03-01"


def test_a_new_reading_takes_no_record_from_the_others_nor_moves_its_date_back(office):
    office.apply(a_class("Brief", BRIEF, "query = bye") + a_class("Rest", LONG, "records = others")
                 + a_class("Dated", "1 year from own date", "path = */2099.eml"), head=LOCKED)
    before = office.ends()

    read_mail_as(office, "bye")

    assert (before["march.eml"], before["2099.eml"]) == ("2050-03-01", "2100-01-02")
    assert office.ends() == before


@pytest.mark.parametrize("rule, rest, name", [
    ("query = red", BRIEF, "red&co.txt"), ("query = name:red", BRIEF, "red&co.txt"),
    ("query = source:red", BRIEF, "apart.txt"), ('query = "red&co"', BRIEF, "apart.txt"),
    ("query = source:co AND NOT red", LONG, "red&co.txt")])
def test_a_new_site_word_shortens_nothing(office, tmp_path, rule, rest, name):
    write(tmp_path / "firm/red&co.txt", "red&co")
    write(tmp_path / "firm/apart.txt", "red, co")
    office.ingest(tmp_path / "firm", "--source", "red&co co", **on("2023-01-01 12:00:00"))
    office.apply(a_class("Ruled", LONG if rest == BRIEF else BRIEF, rule)
                 + a_class("Rest", rest, "records = others"), head=LOCKED)
    before = office.ends()

    write(office.path / "config/words.txt", "red&co\n")
    office.run("config", "apply")
    office.run("rebuild")

    assert office.count("red") == 1
    assert before[name] == "2053-01-01" and office.ends() == before


@pytest.mark.parametrize("seed",
                         [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(1, 12))])
def test_no_change_makes_a_locked_period_end_sooner(tmp_path, seed):
    """Than any sure end in an unlocked twin, for as long as that has the lock's site words."""
    chance, latest = random.Random(seed), {}
    parts = [part for part in LASTING if part != "blue&"]
    rules = ["records = others", *(f"query = {random_query(chance, parts, 1)}" for _ in range(3))]
    chance.shuffle(rules)
    policy = "".join(
        a_class(f"C{n}", f"{n * 30} years from {chance.choice(['capture', 'own date'])}", rule)
        for n, rule in enumerate(rules, 1))
    locked, free = (Office.create(write(tmp_path / name / "mark", "").parent / "archive")
                    for name in ("locked", "free"))

    def change_both(step):
        for twin in locked, free:
            change_something(twin, random.Random(f"{seed} {step}"))
        return "".join(path.read_text() for path in free.path.glob("config/words.txt"))

    words = [change_both(step) for step in range(4)][-1]
    locked.apply(policy, head=LOCKED)
    free.apply(policy)
    for step in range(4, 30 if seed else 10):
        if change_both(step) == words:
            for row in free.rows("policy", "records"):
                if not row["doubtful"]:
                    latest[row["id"]] = max(row["kept_through"], latest.get(row["id"], ""))
        for row in locked.rows("policy", "records"):
            assert row["kept_through"] >= latest.get(row["id"], ""), row["id"]


def test_an_event_cannot_be_moved_back_by_any_way(office):
    legal = office.top / "hr-legal/c-17"
    office.apply(a_class("Files", "1 year from event ended by folder", "source = hr-legal")
                 + a_class("Staff", "1 year from event ended by custodian", "source = hr"),
                 head="zone = UTC\nlocked = yes\n")
    for key, day in ((legal, "2020-01-01"), (legal / "annex", "2021-01-01"), ("Cy", "2015-01-01")):
        office.run("event", "record", "ended", "--key", key, "--date", day)
    annex = ("ended", "--folder", legal / "annex", "--reason", "costs")

    assert "locked" in office.refusal("event", "record", *annex, "--date", "2020-12-31")
    office.run("event", "withdraw", *annex)
    assert "locked" in office.refusal("event", "record", *annex, "--date", "2020-12-31")
    office.run("custodian", "merge", "Ann Lee", "Cy", "--reason", "costs")

    assert (office.ends()["plan.txt"], office.ends()["steady.txt"]) == ("open", "open")
    office.run("event", "record", *annex, "--date", "2021-01-02")
    assert office.ends()["plan.txt"] == "2022-01-02"


def test_an_event_cannot_be_looked_for_in_another_folder(office):
    text = a_class("Files", "1 year from event ended by folder in staff")
    office.apply(text, head="zone = UTC\nlocked = yes\n")

    other = office.file(text.replace("in staff", "in hr"))

    assert "could end sooner" in office.refusal("policy", "check", other)


@pytest.mark.parametrize("text, cause", [
    (a_class("A", "for ever", "query = a AND NOT tag:spent"), "field 'tag'"),
    (a_class("Brief", "1 day from capture", "tag = Spent")
     + a_class("Rest", "7 years from capture", "records = others"), "by its tag"),
])
def test_a_policy_that_a_tag_could_shorten_cannot_be_locked(office, text, cause):
    office.apply(text)

    assert cause in office.refusal("policy", "lock", "--reason", "the regulator")
    assert cause in office.refusal("policy", "check", office.file(text), "--lock")
    assert not office.summary("policy", "show")["locked"]
