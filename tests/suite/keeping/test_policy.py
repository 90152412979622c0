"""What a policy says of each record, and the files that it is read from."""
import csv
import hashlib

import pytest

from harness import ROOT, write
from policies import a_class, on

HR = "source = hr"
MAIL = "source = mail"
YEAR_END = "cutoff = year\nthen = destroy"


def test_the_default_keeps_seven_years_and_never_takes_a_current_version(office):
    ends = {name: end for name, end in office.ends().items() if end != "open"}

    assert ends == {"edited.txt": "2028-05-10", "gone.txt": "2028-05-10", "moved.txt": "2028-05-10",
                    "edited-then-gone.txt": "2028-05-10", "edited-then-gone.txt#2": "2029-07-20",
                    "sop.txt": "2028-05-10"}
    assert set(office.terms("--state", "due", "--at", "2300")) == set(ends)
    shipped = (ROOT / "policy/default.policy").read_bytes()
    assert office.run("policy", "show", "--text").stdout == shipped
    assert office.summary("policy", "show")["sha256"] == hashlib.sha256(shipped).hexdigest()


def test_a_year_end_cutoff_is_due_when_the_last_year_has_ended(office):
    office.apply(a_class("Mail", "7 years from own date", MAIL, more=YEAR_END))

    assert office.terms(**on("2026-12-31 23:59:00"))["march.eml"]["state"] == "running"
    assert office.terms(**on("2027-01-01 00:00:01"))["march.eml"]["state"] == "due"


def test_days_are_the_policys_and_never_the_machines(office):
    text = a_class("Mail", "7 years from own date", MAIL, more=YEAR_END)
    assert office.ends_under(text)["eve.eml"] == "2026-12-31"
    office.apply(text, head="zone = America/New_York\n")

    here = office.terms(env={"TZ": "Pacific/Kiritimati"})

    assert here["eve.eml"]["due"] == "2026-01-01T05:00:00Z"
    assert here == office.terms(env={"TZ": "America/Los_Angeles"})


def test_29_february_rounds_later_and_a_fiscal_year_ends_where_it_is_said_to(office):
    ends = office.ends_under(
        a_class("Staff", "7 years from capture", HR)
        + a_class("Mail", "2 years from own date", MAIL,
                  more="cutoff = fiscal year\nthen = review"),
        head="zone = UTC\nfiscal year ends = June\n")

    assert (ends["steady.txt"], ends["march.eml"]) == ("2027-03-01", "2021-06-30")
    assert office.terms()["march.eml"]["state"] == "review"


def test_own_dates_that_are_absurd_missing_or_inside_a_container(office):
    assert office.ends_under(a_class("Mail", "1 year from own date", MAIL)) == {
        "march.eml": "2020-03-15", "eve.eml": "2020-01-01", "attached.eml": "2011-01-01",
        "2099.eml": "2100-01-02", "box.zip": "2013-06-01",
        "1970.eml": "2021-03-01", "mixed.zip": "2021-03-01", "logs.zip": "2021-03-01"}


@pytest.mark.parametrize("trigger, ends", [
    ("superseded", {"edited.txt": "2022-05-10", "moved.txt": "2022-05-10",
                    "edited-then-gone.txt": "2022-05-10"}),
    ("left", {"gone.txt": "2022-05-10", "edited-then-gone.txt": "2023-07-20",
              "edited-then-gone.txt#2": "2023-07-20"}),
])
def test_being_superseded_and_leaving_are_different_things(office, trigger, ends):
    found = office.ends_under(a_class("Staff", f"1 year from {trigger}", HR))

    assert {name: end for name, end in found.items() if end != "open"} == ends


def test_a_crawl_with_its_clock_behind_starts_no_period_early(office, tmp_path):
    office.apply(a_class("Books", "7 years from capture and 1 year from superseded or left",
                         "source = books"))
    office.top = tmp_path
    write(tmp_path / "books/first.txt", "one")
    office.crawl("books", "2100-01-01")
    write(tmp_path / "books/second.txt", "two")
    office.crawl("books", "2001-01-01")
    office.crawl("books", "2103-03-03")
    write(tmp_path / "books/first.txt", "one again")
    write(tmp_path / "books/second.txt", "two again")
    office.crawl("books", "1971-01-01")

    assert office.ends(**on("2120-05-05 12:00:00"))["first.txt"] == "2121-05-05"
    office.crawl("books", "2107-07-07")
    ends = office.ends()
    assert (ends["first.txt"], ends["second.txt"]) == ("2108-07-07", "2110-03-03")


def test_a_backfill_counts_from_its_own_dates_unless_they_are_absurd(office):
    backfill = "[source old]\nbackfill = yes\n"

    assert office.ends_under(a_class("Old", "1 year from capture", "source = old") + backfill) == {
        "sop.txt": "2006-05-05", "sop.txt#2": "2009-08-08",
        "unset.txt": "2021-03-01", "ahead.txt": "2021-03-01"}
    assert office.ends_under(
        a_class("Old", "1 year from superseded") + backfill)["sop.txt"] == "2009-08-08"


def test_a_closed_source_has_left_but_not_before_its_capture(office):
    text = a_class("Old", "1 year from left", "source = old") + "[source old]\n"

    assert office.ends_under(text + "closed = 2023-04-05")["sop.txt#2"] == "2024-04-05"
    assert office.ends_under(text + "closed = 2010-04-05")["sop.txt#2"] == "2022-05-10"
    assert office.ends_under(
        text + "closed = 2010-04-05\nbackfill = yes")["sop.txt#2"] == "2011-04-05"


@pytest.mark.parametrize("rule, names", [
    ("source = hr-legal", "advice.txt plan.txt blob.bin"),
    ("source = hr\npath = */e*d.txt or */gone.txt", "edited.txt edited.txt#2 gone.txt"),
    ("path = {top}/hr-legal/c-17/", "advice.txt plan.txt"),
    ("custodian = ann  LEE\nquery = name:steady OR name:march", "steady.txt"),
    ("type = message/*", "march.eml eve.eml 1970.eml 2099.eml attached.eml box.zip"),
    ("type = *.LOG", "logs.zip"),
    ("source = hr-legal\nquery = NOT secret", "plan.txt"),
])
def test_a_rule_reaches_no_further_than_it_says(office, rule, names):
    office.apply(a_class("Some", "1 day from capture", rule.format(top=office.top)))

    assert set(office.terms("--state", "due")) == set(names.split())


def test_keeping_wins_and_what_no_rule_covers_is_listed(office):
    office.run("tag", "add", "Vital", office.only("name:steady")["id"])
    office.apply(a_class("Short", "1 day from capture", HR, MAIL)
                 + a_class("Long", "20 years from capture", "type = .log")
                 + a_class("Second look", "1 day from own date", "path = */march.eml",
                           more="then = review")
                 + a_class("Vital", "for ever", "tag = vital"))

    terms = office.terms()

    assert {name: (terms[name]["class"], terms[name]["state"]) for name in
            ("gone.txt", "steady.txt", "attached.eml", "mixed.zip", "march.eml")} == {
        "gone.txt": ("Short", "due"), "steady.txt": ("Vital", "permanent"),
        "attached.eml": ("Long", "running"), "mixed.zip": ("Long", "running"),
        "march.eml": ("Short", "review")}
    uncovered = office.rows("policy", "uncovered")
    assert {row["source"] for row in uncovered} == {"hr-legal", "old"}
    assert office.summary("policy", "show")["uncovered"] == len(uncovered) == 7


def test_what_cannot_be_searched_is_kept_by_each_rule_that_might_match(office):
    short = a_class("Short", "1 day from capture", "records = others")
    office.apply(short + a_class("Secrets", "30 years from capture", "query = secret"))

    kept = office.terms("--class", "secrets")

    assert {name: row["doubtful"] for name, row in kept.items()} == {
        "advice.txt": False, "blob.bin": True}
    office.apply(short + a_class("Secrets", "for ever", "query = secret AND path:annex"))
    assert office.terms()["blob.bin"]["state"] == "due"


def test_a_rule_by_date_lets_nothing_go_early_whose_date_is_absurd_or_missing(office):
    old = a_class("Old", "1 year from capture", "query = NOT date:2015..2019")
    names = ("attached.eml", "march.eml", "1970.eml", "2099.eml", "steady.txt")

    ends = office.ends_under(old)
    assert [ends.get(name) for name in names] == ["2021-03-01", None, None, None, "2021-03-01"]

    ends = office.ends_under(old + a_class("Rest", "2 years from capture", "records = others")
                             + a_class("New", "9 years from capture", "query = date:2015..2019"))
    assert [ends[name] for name in names[1:]] == ["2029-03-01"] * 4
    assert ends["attached.eml"] == "2021-03-01"


def test_a_rule_for_the_others_takes_only_what_is_left(office):
    ends = office.ends_under(a_class("Logs", "1 year from capture", "type = .log")
                             + a_class("Rest", "5 years from capture", "records = others"))

    assert (ends["logs.zip"], ends["mixed.zip"], ends["gone.txt"]) == (
        "2021-03-01", "2025-03-01", "2025-03-01")


def test_a_rule_follows_a_custodian_who_is_merged(office):
    office.apply(a_class("Hers", "for ever", "custodian = Ann Leeds"))
    office.run("custodian", "merge", "Ann Leeds", "A. Leeds", "--reason", "one person")

    assert office.ends()["march.eml"] == "permanent"


def test_check_warns_of_what_matches_nothing_and_changes_nothing(office):
    path = office.file(a_class("A", "for ever", "source = HR", "custodian = Ann Le", "tag = vital",
                               "query = unicorn", MAIL) + "[source olde]\nbackfill = yes\n"
                       "[class Idle]\nauthority = None\nkeep = for ever\n")

    warnings = "\n".join(office.summary("policy", "check", path)["warnings"])

    for words in ("line 5: no record has the source 'HR'; the nearest is 'hr'", "'Ann Lee'",
                  "'vital' was never used", "'A 3' matches no record", "the nearest is 'old'",
                  "no rule puts records in the class 'Idle'"):
        assert words in warnings
    assert "A 4" not in warnings and office.rows("policy", "history") == []


def test_simulate_shows_what_applying_then_does(office):
    before = office.terms("--at", "2029")
    path = office.file(a_class("Staff", "1 year from capture", HR)
                       + a_class("General records", "for ever", "source = old"))

    counts = office.summary("policy", "simulate", path, "--at", "2029")
    listed = office.rows("policy", "simulate", path, "--at", "2029", "--list", "due")

    assert office.terms("--at", "2029") == before
    office.run("policy", "apply", path, "--reason", "the board")
    newly = {row["id"] for name, row in office.terms("--state", "due", "--at", "2029").items()
             if before[name]["state"] != "due"}
    assert {row["id"] for row in listed} == newly
    del counts["at"]
    assert counts == {"records": 24, "class": 20, "sooner": 9, "later": 15, "due": 4, "spared": 1,
                      "uncovered": 11}


def test_a_table_says_what_json_does(office):
    path = office.file(a_class("=Staff", "1 year from capture", HR))

    def table(*args):
        return list(csv.DictReader(office.printed("policy", *args, "--csv")[1:].splitlines()))

    assert [(row["id"], row["state"], row["kept_through"] or None) for row in table("records")] == [
        (row["id"], row["state"], row["kept_through"]) for row in office.rows("policy", "records")]
    (gone,) = (row for row in table("simulate", path) if row["path"].endswith("/gone.txt"))
    assert (gone["class"], gone["kept_through"], gone["kept_through_before"]) == (
        "'=Staff", "2021-03-01", "2028-05-10")
    assert [(row["records"], row["due"]) for row in table("check", path)] == [("9", "9")]


def test_a_disposal_judges_from_the_evidence_as_the_listing_does(office):
    office.run("tag", "add", "Vital", office.only("name:march")["id"])
    office.apply(a_class("Staff", "1 year from left", HR)
                 + a_class("Old", "10 years from superseded", "source = old")
                 + a_class("Files", "1 day from event ended by folder in hr-legal",
                           "source = hr-legal")
                 + a_class("Mail", "10 years from own date", "type = message/*")
                 + a_class("Kept", "for ever", "tag = Vital", "query = secret")
                 + "[source old]\nbackfill = yes\n")
    office.run("event", "record", "ended", "--key", "c-17", "--date", "2020-01-01")
    before = office.ends()
    due = set(office.terms("--state", "due"))
    assert due == {"gone.txt", "edited-then-gone.txt", "edited-then-gone.txt#2", "sop.txt",
                   "plan.txt", "attached.eml", "box.zip"}

    plan = office.summary("dispose", "plan")["plan"]
    office.run("dispose", "approve", plan)

    assert office.summary("dispose", "run", plan)["destroyed"] == len(due)
    assert office.ends() == {name: end for name, end in before.items() if name not in due}


def test_the_ledgers_copy_is_in_effect_and_survives_a_rebuild(office):
    first = a_class("A", "for ever")
    office.apply(first)
    office.apply(first)
    ends = office.ends_under(a_class("B", "3 years from capture"))
    (office.path.parent / "ours.policy").unlink()

    office.run("rebuild")

    assert office.ends() == ends
    one, two = office.rows("policy", "history")
    assert one["reason"] == "the board"
    assert two["entry"] == office.summary("policy", "show")["entry"]
    assert office.printed("policy", "show", "--entry", str(one["entry"])) == "zone = UTC\n" + first
    assert "applied the retention policy" in office.printed("log", "--last", "1")


@pytest.mark.parametrize("path", sorted(ROOT.glob("policy/*.policy")), ids=lambda path: path.name)
def test_each_shipped_policy_passes_the_check(office_original, path):
    assert office_original.summary("policy", "check", path)["classes"]


GOOD = """zone = UTC
[class Staff]
authority = Law
keep = 7 years from capture
then = destroy
[rule Share]
class = Staff
source = hr
"""


@pytest.mark.parametrize("old, new, line, cause", [
    ("keep", "kepe", 4, "did you mean 'keep'"),
    ("then = destroy", "then = destroy\nKeep = 1 day from capture", 6, "already set on line 4"),
    ("7 years", "0 years", 4, "whole number"), ("7 years", "-7 years", 4, "whole number"),
    ("7 years", "1.5 years", 4, "whole number"), ("7 years", "700 years", 4, "200 years"),
    ("7 years", "7", 4, "years, months"), (" from capture", "", 4, "from what"),
    ("capture", "creation", 4, "own date"), ("capture", "event x by whim", 4, "by custodian"),
    ("capture", "event x by field thread", 4, "more than the record"),
    ("7 years from capture", "for ever", 5, "no 'then'"),
    ("destroy", "shred", 5, "destroy or review"), ("then = destroy\n", "", 2, "'then' is missing"),
    ("authority = Law\n", "", 2, "'authority' is missing"),
    ("destroy", "destroy\ncutoff = fiscal year", 6, "fiscal year ends"),
    ("destroy", "destroy\napprovals = 0", 6, "from 1"),
    ("Law", "Law\n  and 9 years from own date", 3, "under 'keep'"),
    ("Law", "Law\n  cutoff: year", 3, "KEY = VALUE"),
    ("UTC", "EST", 1, "time zone"), ("zone = UTC", "", 1, "'zone' is missing"),
    ("[rule Share]", "[class STAFF]", 6, "already on line 2"), ("[rule", "[rules", 6, "'rule'"),
    ("class = Staff", "class = Stuff", 7, "nearest is Staff"),
    ("source = hr", "", 6, "names no records"), ("source = hr", "source =", 8, "lacks a value"),
    ("source = hr", "source = hr or", 8, "lacks a value"),
    ("source = hr", "source = hr\n  payroll", 8, "with 'or'"),
    ("source = hr", "path = /srv/hr # staff", 8, "comment"),
    ("source = hr", "path = hr/staff", 8, "whole path"), ("source = hr", "type = pdf", 8, ".dwg"),
    ("source = hr", "source = hr\nrecords = all", 9, "no condition"),
    ("source = hr", "query = (a OR b", 8, "never closed"),
    ("source = hr", "query = a AND NOT allcustodians:lee", 8, "more than the record"),
    ("source = hr", "query = matter:Acme", 8, "more than the record"),
    ("source = hr", "source = hr\n[source hr]\nclosed = 03/04/2019", 10, "2019-03-15"),
])
def test_a_mistake_is_refused_with_its_line_and_the_old_policy_stays(office_original, tmp_path, old,
                                                                     new, line, cause):
    head = (office_original.path / "ledger/head").read_bytes()
    path = write(tmp_path / "bad.policy", GOOD.replace(old, new, 1))

    said = office_original.refusal("policy", "apply", path, "--reason", "the board")

    assert f"{path}, line {line}: " in said and cause in said
    assert (office_original.path / "ledger/head").read_bytes() == head


def test_a_policy_may_be_typed_and_saved_in_other_ways(office_original, tmp_path):
    typed = ("Zone=UTC\r\n\r\n[Rule Share]\r\n\tSource = \u201chr\u201d\r\nOR other\r\n"
             "\tCLASS = staff\r\n[Class: Staff]  # ours\r\nAuthority =\r\n  Law\r\n"
             "Keep = 7\u00a0Years after Capture\r\nThen = Destroy # at last\r\n")

    def plan(content):
        path = write(tmp_path / "typed.policy", content)
        (found,) = office_original.summary("policy", "check", path)["classes"]
        return found | {"keep": found["keep"].replace("after", "from")}

    assert plan(typed.encode("utf-16")) == plan(typed.encode("utf-8-sig")) == plan(GOOD)
