"""Matters, named scopes, saved searches and owners."""
import json

import pytest

from evidence_tools import read
from harness import write

ACME, BOLT = ("--matter", "Acme"), ("--matter", "Bolt")
PRICED = ["advice.txt", "eve.eml", "fixing.txt", "list.txt"]


def found(archive, *args):
    return sorted(hit["name"] for hit in archive.rows("search", *args))


def test_a_matter_supplies_its_zone_its_rule_for_dates_and_its_scope(case):
    changed = case.summary("matter", "change", "acme", "--zone", "Asia/Tokyo", "--family-dates",
                           "--within", "NOT advice")

    assert changed["items"] == 5 and case.names("date:2020") == []
    assert case.names("date:2020", *ACME) == ["eve.eml", "list.txt"]
    assert case.names("date:2020", *ACME, "--own-dates") == ["eve.eml"]
    assert case.names("date:2020", *ACME, "--zone", "UTC") == []
    assert case.names("price", *ACME) == case.names("price AND matter:Acme") == PRICED[1:]
    assert case.names("price", *ACME, "--whole-archive") == case.names("price", *BOLT) == PRICED
    within = {"MUNIMENT_MATTER": "Acme"}
    assert case.summary("search", "price", "--summary", env=within)["searched"] == 5
    assert case.summary("search", "price", "--summary", "--no-matter", env=within)["searched"] == 6


def test_a_closed_matter_can_be_searched_and_not_changed(case):
    case.run("tag", "add", "hot", "--query", "lunch", *ACME)

    case.run("matter", "close", "Acme", "--reason", "settled")

    assert [row["state"] for row in case.rows("matter", "list")] == ["closed", "open"]
    assert case.count("tag:hot", *ACME) == 1 and "closed" in case.warned("search", "x", *ACME)
    for command in (["tag", "remove", "hot", "--all", *ACME], ["scope", "add", "s", "x", *ACME],
                    ["matter", "change", "Acme", "--latest"]):
        assert "is closed" in case.refusal(*command)
    case.run("matter", "reopen", "Acme")
    assert case.summary("tag", "remove", "hot", "--all", *ACME)["changed"] == 1
    assert ([(row["change"], row["reason"]) for row in case.rows("matter", "history", "Acme")]
            == [("created", None), ("closed", "settled"), ("reopened", None)])


def test_a_renamed_matter_keeps_its_work_and_answers_to_its_old_name(case):
    case.run("saved", "add", "food", "lunch", *ACME)

    case.run("matter", "change", "Acme", "--rename", "Acme v. Bolt")

    assert case.count("search:food", "--matter", "acme V. bolt") == 1
    assert case.count("search:food", *ACME) == 1
    assert "had that name" in case.refusal("matter", "create", "ACME")


def test_nothing_of_one_matter_shows_in_another_or_outside(case):
    item = case.ids["lunch.txt"]
    case.run("matter", "change", "Acme", "--description", "hush1")
    case.run("scope", "add", "hush2", "NOT hush3", *ACME)
    case.run("saved", "add", "hush4", "lunch", *ACME)
    case.run("tag", "add", "hush5", item, "--note", "hush6", *ACME)
    commands = (["scope", "list"], ["saved", "list"], ["tag", "list"], ["show", item],
                ["history", item], ["log"], ["log", item], ["search", "tag:hus"],
                ["search", "scope:hus"], ["search", "lunch", "--fields", "tag,note"])

    for command in commands:
        for matter, visible in ((ACME, True), (BOLT, False), ((), False)):
            done = case.run(*command, *matter, "--json", status=None)
            assert (b"hush" in done.stdout + done.stderr) == visible, (command, matter)
    assert case.count("tag:* OR note:hush6", *BOLT) == case.count("tag:* OR note:hush6") == 0
    assert "another" in case.refusal("search", "matter:Acme", *BOLT)
    assert "Acme" not in case.printed("log", *BOLT) and "hush6" in case.printed("log",
                                                                                "--all-matters")
    assert len(case.rows("log", item, *ACME)) == len(case.rows("log", item)) + 1


def test_each_definition_is_read_with_its_own_options(case):
    case.run("scope", "add", "Tokyo year", "date:2020", "--zone", "Asia/Tokyo")
    case.run("saved", "add", "secrets", "secret", "--families", *ACME)
    case.run("saved", "add", "both", 'search:secrets AND scope:"tokyo year"', *ACME)

    assert case.names("price", "--scope", "tokyo year", "--zone", "UTC") == ["eve.eml"]
    assert found(case, "--saved", "secrets", *ACME) == ["eve.eml", "list.txt"]
    assert case.names("search:secrets", *ACME) == ["eve.eml", "list.txt"]
    assert case.names("price AND NOT search:both", *ACME) == ["advice.txt", *PRICED[2:]]
    assert case.rows("search", "--saved", "both", *ACME, "--within", "menu") == []
    assert found(case, "--saved", "both", *ACME, "--within", "search:both") == ["eve.eml"]
    assert any(hit["highlights"] for hit in case.rows("search", "--saved", "secrets", *ACME))


def test_a_saved_search_keeps_its_syntax(case):
    case.run("saved", "add", "either", "lunch OR price -secret", "--syntax", "kql")
    case.run("scope", "add", "near", "legal W/3 price OR menu")

    assert case.names("search:either scope:near", "--syntax", "kql") == ["advice.txt", "lunch.txt"]
    assert found(case, "--saved", "either", "--within", "legal W/3 price") == ["advice.txt"]


def test_an_archive_wide_search_keeps_to_the_matters_scope_and_to_its_own_tags(case):
    case.run("tag", "add", "keep", "--query", "advice OR fixing", "--no-matter")
    case.run("tag", "add", "keep", "--query", "lunch", *ACME)
    case.run("saved", "add", "kept", "tag:keep")
    case.run("matter", "change", "Acme", "--within", "NOT advice")

    assert found(case, "--saved", "kept", *ACME) == case.names("search:kept", *ACME)
    assert found(case, "--saved", "kept", *ACME) == ["fixing.txt"]


def test_undated_items_are_counted_through_names(case):
    case.run("scope", "add", "old", "date:2019")
    case.run("saved", "add", "priced", "price AND scope:old")
    case.run("matter", "change", "Acme", "--scope", "old")

    for search in (["price AND date:2019"], ["price", "--scope", "old"], ["search:priced"],
                   ["--saved", "priced"], ["price", *ACME], ["price AND matter:acme"]):
        tally = case.summary("search", *search, "--summary")
        assert (tally["hits"], tally["undated"]) == (1, 3), search


def test_history_keeps_old_and_new_values(case):
    case.run("saved", "add", "p", "price", "--latest")
    case.run("saved", "change", "p", "lunch", "--unset", "latest", "--rename", "q")
    assert not case.summary("saved", "change", "q", "lunch")["recorded"]
    case.run("saved", "remove", "q", "--reason", "done with")

    added, changed, removed = case.rows("saved", "history", "q")

    assert added["before"] is None and added["after"] == changed["before"]
    assert changed["before"] == {"name": "p", "query": "price", "latest": True}
    assert changed["after"] == {"name": "q", "query": "lunch"}
    assert "query from 'price' to 'lunch'; no longer latest" in changed["summary"]
    assert removed["summary"] == "removed the saved search 'q'; reason: done with"
    assert case.rows("saved", "list") == [] and "no saved" in case.refusal("search", "search:q")


def test_a_change_that_would_break_a_definition_is_refused(case):
    case.run("scope", "add", "base", "price")
    case.run("saved", "add", "hush", "scope:base", *ACME)
    case.run("scope", "add", "own", "search:hush", *ACME)
    case.run("matter", "change", "Acme", "--scope", "own")

    for change in (["remove", "base"], ["change", "base", "--rename", "other"]):
        message = case.refusal("scope", *change)
        assert "stop working" in message and "hush" not in message
    assert "itself" in case.refusal("saved", "change", "hush", "scope:own", *ACME)
    assert "itself" in case.refusal("scope", "change", "base", "matter:Acme")
    assert "Acme" in case.refusal("scope", "remove", "own", *ACME)
    assert "--no-matter" in case.refusal("scope", "remove", "base", *ACME)
    assert "archive-wide" in case.refusal("scope", "add", "base", "x", *ACME)
    assert found(case, "--saved", "hush", *ACME) == PRICED


def test_names_may_branch_but_not_run_away(case):
    case.run("saved", "add", "s1", "lunch")
    for depth in range(2, 21):
        case.run("saved", "add", f"s{depth}", " AND ".join([f"search:s{depth - 1}"] * 4))
    case.run("scope", "add", "one", "menu")

    assert case.names("search:s20") == ["lunch.txt"]
    assert "20 deep" in case.refusal("saved", "add", "s21", "search:s1 AND search:s20")
    assert "stop working" in case.refusal("saved", "change", "s1", "scope:one")


def test_a_matters_own_name_hides_a_later_archive_wide_one_and_says_so(case):
    case.run("scope", "add", "key", "lunch", *ACME)
    case.run("scope", "add", "key", "price")

    assert case.names("scope:key", *ACME) == ["lunch.txt"] and case.names("scope:key") == PRICED
    assert "not the archive-wide" in case.warned("search", "scope:key", *ACME)


@pytest.mark.parametrize("command, cause", [
    ("matter create acme", "has that name"), ("matter create A* ", "leave out"),
    ("matter create C --zone Mars", "Mars"), ("matter create C --within (a", "bracket"),
    ("matter change Acme", "what is to change"), ("matter remove Acme", "usage"),
    ("matter change Acme --unset colour", "colour"), ("matter show Amce", "'Acme'"),
    ("search x --matter Acne", "'Acme'"), ("search x --matter=", "no matter"),
    ("search x --scope none", "no scope"), ("search zzz AND search:none", "no saved search"),
    ("search x --saved s", "search:"), ("saved add s", "needs a query"),
    ("saved add s frm:x", "'from'"), ("saved add s x --as-of someday", "someday"),
    ("scope add s", "needs a query"), ("scope list --latest", "does not take"),
    ("owner set Lee", "--folder"), ("owner remove --source hr", "no owner"),
    ("tag add t M1-3", "whose tag"), ("tag add t --no-matter", "one of"),
    ("tag add t M1-3 M1-999 --no-matter", "M1-999"), ("tag add t M1-3.9 --no-matter", "M1-3.9"),
    ("tag add t M1-3 M2-3 --no-matter", "M2-3"), ("tag add a;b M1-3 --no-matter", "leave out"),
    ("tag add t M1-3 --latest --no-matter", "--query"), ("tag show t", "never used"),
    ("tag remove t M1-3 --no-matter", "never used"),
    pytest.param("tag add t M1-3 --no-matter --note " + "x" * 10001, "10,000", id="long note"),
])
def test_a_mistake_is_refused_and_changes_nothing(case_original, command, cause):
    head = case_original.path / "ledger/head"
    before = head.read_bytes()

    assert cause in case_original.refusal(*command.split())
    assert head.read_bytes() == before


def owners(archive):
    return {hit["name"]: hit["fields"]["owner"]
            for hit in archive.rows("search", "name:*.txt", "--fields", "owner")}


def test_the_most_specific_owner_wins(case, tmp_path):
    case.ingest(write(tmp_path / "disk/deep/lent.txt", "lent").parent, "--source", "Laptop")
    case.run("owner", "set", "Everyone", "--folder", "/")
    case.run("owner", "set", "Traveller", "--source", "laptop")
    case.run("owner", "set", "Dana Ruiz", "--folder", "hr/", cwd=case.share)
    case.run("owner", "set", "Payroll", "--folder", case.share / "hr/pay")

    assert owners(case) == {"fixing.txt": ["Dana Ruiz"], "bonus.txt": ["Payroll"],
                            "advice.txt": ["Everyone"], "lunch.txt": ["Everyone"],
                            "list.txt": ["Everyone"], "lent.txt": ["Traveller"]}
    assert [row["records"] for row in case.rows("owner", "list")] == [1, 3, 1, 1]
    case.run("owner", "set", "Sharer", "--source", case.share)
    case.run("owner", "remove", "--folder", case.share / "hr/pay")
    assert case.names("owner:ruiz") == ["bonus.txt", "fixing.txt"]
    assert case.summary("show", case.ids["list.txt"])["owner"] == "Sharer"
    assert "removed Payroll as the owner of the folder" in case.printed("log", "--last", "1")
    assert "check the spelling" in case.warned("owner", "set", "X", "--folder", case.share / "h")


def test_all_of_it_is_in_the_evidence(case):
    case.run("scope", "add", "hr", "path:hr", *ACME)
    case.run("saved", "add", "p", "price")
    case.run("tag", "add", "hot", "--query", "secret OR lunch", "--families", "--note", "n", *ACME)
    case.run("tag", "remove", "HOT", case.ids["eve.eml"], *ACME)
    case.run("owner", "set", "Lee", "--source", case.share)

    case.run("rebuild")

    case.run("verify")
    assert case.names("tag:hot AND note:n AND owner:lee AND search:p AND NOT scope:hr",
                      *ACME) == ["list.txt"]
    rows = [json.loads(line) for line in read("matters", case.path).stdout.splitlines()]
    assert {(row["kind"], row["name"], row.get("matter"), row.get("id")) for row in rows} == {
        ("matter", "Acme", None, None), ("matter", "Bolt", None, None),
        ("scope", "hr", "Acme", None), ("search", "p", None, None), ("owner", "Lee", None, None),
        ("tag", "hot", "Acme", case.ids["list.txt"]), ("tag", "hot", "Acme", case.ids["lunch.txt"])}
