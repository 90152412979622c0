"""Users and tokens on the command line, and the log's filters."""
import csv
import io

import pytest

from harness import write


def test_a_user_is_changed_part_by_part_and_the_ledger_has_no_password(firm):
    firm.run("user", "change", "Reviewer", "--matter", "Acme", "--matter", "Bolt", "--full-name",
             "")
    firm.run("matter", "change", "Bolt", "--rename", "Cole")
    firm.run("rebuild")

    user = firm.summary("user", "show", "reviewer")
    assert (user["role"], user["matters"], user["full_name"]) == ("reviewer", ["Acme", "Cole"],
                                                                  None)
    told = firm.printed("log", "--action", "user-defined", "--json")
    assert "full name, matters" in told and "argon2" not in told and "horse" not in told
    assert firm.summary("user", "change", "reviewer", "--role", "Records Manager")["matters"] == []


@pytest.mark.parametrize("words, cause", [
    (("ADMIN", "--role", "counsel"), "already"), (("new",), "give a role"),
    (("a:b", "--role", "counsel"), "colon"), (("new", "--role", "auditor"), "needs a last day"),
    (("new", "--role", "auditor", "--until", "2001"), "over already"),
    (("new", "--role", "counsel", "--matter", "Acme"), "only a reviewer"),
    (("new", "--role", "counsel", "--mail", "a@b, c@d"), "not one mail address"),
])
def test_a_wrong_user_is_refused(firm, words, cause):
    assert cause in firm.refusal("user", "add", *words)


@pytest.mark.parametrize("password", ["short", "aaaaaaaaaaaaaaaa", "x" * 1001,
                                      "with a space after it "])
def test_a_poor_password_is_refused(firm, tmp_path, password):
    assert "password" in firm.refusal("user", "password", "admin", "--password-file",
                                      write(tmp_path / "new", password))


def test_a_restore_keeps_the_users_and_voids_the_tokens(firm, tmp_path):
    token = firm.summary("token", "issue", "Script", "--user", "counsel")["id"]
    assert firm.summary("token", "list")["state"] == "good"
    firm.run("key", "recovery", "--out", tmp_path / "recovery")
    firm.run("replicate", tmp_path / "copy")
    restored = type(firm)(tmp_path / "restored")
    firm.run("restore", tmp_path / "copy", restored.path, "--recovery-key", tmp_path / "recovery")

    assert restored.rows("user", "list") == firm.rows("user", "list")
    assert [(each["id"], each["state"])
            for each in restored.rows("token", "list")] == [(token, "void")]


def test_the_log_is_narrowed_and_paged(firm):
    firm.run("tag", "add", "=Hot", firm.ids["reply.eml"], "--matter", "Acme")
    everything = firm.rows("log")
    captures = [entry for entry in everything if entry["action"] == "captured"]
    assert firm.rows("log", "--action", "captured", "--last", "2") == captures[-2:]
    assert firm.rows("log", "--action", "captured", "--last", "3", "--before",
                     str(captures[-2]["entry"])) == captures[-5:-2]
    assert firm.rows("log", "--since", "2013", "--until", "2021-02-01") == [
        entry for entry in everything if "2013" < entry["time"] < "2021-02-02"]
    assert firm.rows("log", "--actor", everything[0]["actor"].split(":")[0].upper()) == everything
    assert firm.rows("log", "--actor", "counsel") == []
    rows = list(csv.DictReader(io.StringIO(
        firm.printed("log", "--matter", "Acme", "--matter-only", "--csv").lstrip("\ufeff"))))
    assert [(row["action"], row["matter"]) for row in rows] == [
        ("matter-defined", "Acme"), ("tagged", "Acme")]
    assert "no action" in firm.refusal("log", "--action", "held")


def test_the_forecast_lists_the_records_behind_each_figure(firm):
    firm.run("hold", "place", "Suit", "--reason", "Filed", "--ids", firm.ids["ledger-2009.txt"])
    for year in firm.summary("forecast", "--years", "3")["years"]:
        fates = [row["fate"]
                 for row in firm.rows("forecast", "--years", "3", "--list", year["when"])]
        assert {fate: fates.count(fate) for fate in ("destroy", "review", "held")} == {
            fate: year[fate]["records"] for fate in ("destroy", "review", "held")}
    assert len(firm.rows("forecast", "--list", "now")) == 3
    assert "--list takes" in firm.refusal("forecast", "--list", "1999")
