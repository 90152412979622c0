"""Plans, their amendment and approval, the run, clocks, and the scheduled job."""
import hashlib
import os
import pty
import subprocess

import pytest

from disposal_tools import DUE, Dated, policy
from evidence_tools import snapshot, tamper, verified
from harness import ENVIRONMENT, FAKETIME, PROGRAM, write


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dispose")
    archive = Dated.create(folder / "archive")
    archive.save(folder / "hr", {"pay.txt": "old pay", "=cmd.txt": "old formula"},
                 "--source", "hr", "--custodian", "ana")
    archive.save(folder / "hr-legal", {"advice.txt": "old advice"},
                 "--source", "hr-legal", "--custodian", "ben")
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "old")}
    archive.save(folder / "hr", {"pay.txt": "new pay", "=cmd.txt": "new formula"},
                 "--source", "hr", "--custodian", "ana")
    archive.save(folder / "hr-legal", {"advice.txt": "new advice"},
                 "--source", "hr-legal", "--custodian", "ben")
    archive.run("owner", "set", "Dana", "--source", "hr")
    archive.folder = folder
    return archive


@pytest.fixture
def young(original, tmp_path):
    """Three documents in two versions each; `ids` are those of the old ones."""
    return original.copy(tmp_path / "archive")


@pytest.fixture
def aged(young):
    young.day = DUE
    return young


def user(uid):
    prefix = ("unshare", "--user", f"--map-user={uid}")
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("there are no user namespaces")
    return prefix


def test_a_plan_groups_what_is_due_and_its_hash_is_that_of_its_ids(aged):
    aged.run("hold", "place", "typo", "--custodian", "anna", "--reason", "suit")

    plan = aged.plan()

    assert [(group["class"], group["owner"], group["records"], group["bytes"])
            for group in plan["groups"]] == [("General records", None, 1, 10),
                                             ("General records", "Dana", 2, 18)]
    ids = sorted(aged.ids.values(), key=lambda id: int(id[3:]))
    assert plan["list"] == hashlib.sha256("".join(f"{id}\n" for id in ids).encode()).hexdigest()
    assert "anna" in "".join(plan["warnings"])
    assert "anna" in aged.warned("dispose", "show", plan["plan"])
    assert aged.count("old") == 3


def test_narrowing_is_by_the_whole_name_and_a_dry_run_records_nothing(aged):
    before = snapshot(aged)

    assert aged.plan("--dry-run", "--source", "hr")["due"] == 2
    assert aged.plan("--dry-run", "--owner", "dana", "--class", "general records")["due"] == 2
    assert "did you mean 'Dana'" in aged.refusal("dispose", "plan", "--owner", "Danna")
    assert snapshot(aged) == before


def test_the_run_equals_the_plan_and_what_no_rule_covers_is_kept_and_listed(young):
    young.apply(policy(("Staff", "source = hr")))
    young.day = 400
    plan = young.plan()
    young.save(young.path.parent / "late", {"late.txt": "late"}, "--source", "hr")
    young.day = 800

    assert (plan["due"], plan["uncovered"], plan["at_source"]) == (4, 2, 2)
    assert young.dispose(plan)["destroyed"] == 4
    assert young.names("size>0") == ["advice.txt", "advice.txt", "late.txt"]
    assert [row["path"][-10:] for row in young.table("policy", "uncovered")] == ["advice.txt"] * 2
    assert {(row["standing"], row["path"]) for row in young.table(
        "dispose", "show", plan["plan"])} == {("destroyed", "")}
    again = young.summary("dispose", "run", plan["plan"])
    assert (again["already_run"], again["destroyed"], again["destroyed_before"]) == (True, 0, 4)
    assert young.ingest(young.folder / "hr", "--source", "hr")["stored"] == 0


def test_an_approval_binds_the_exact_list_with_name_time_and_meaning(aged):
    plan = aged.plan()
    name = plan["plan"]
    assert "not been approved" in aged.refusal("dispose", "run", name)
    (approval,) = aged.summary("dispose", "approve", name, "--list", plan["list"])["approvals"]
    assert approval["approved_by"] and approval["approved_at"] >= plan["made_at"]
    assert approval["meaning"] in aged.printed("log", "--last", "1")

    aged.run("dispose", "strike", name, aged.ids["pay.txt"], "--reason", "audit")

    assert "approved again" in aged.refusal("dispose", "run", name)
    assert "not the list" in aged.refusal("dispose", "approve", name, "--list", plan["list"])
    assert aged.summary("dispose", "include", name, aged.ids["pay.txt"])["list"] == plan["list"]
    assert "approved again" in aged.refusal("dispose", "run", name)
    aged.run("dispose", "strike", name, aged.ids["advice.txt"], "--reason", "audit")
    assert aged.dispose(plan)["destroyed"] == 2
    assert aged.names("old") == ["advice.txt"]
    assert "was run" in aged.refusal("dispose", "include", name, aged.ids["advice.txt"])


def test_a_second_approval_must_be_another_person_s_under_the_policy_now_in_effect(aged):
    plan = aged.plan()["plan"]
    aged.run("dispose", "approve", plan, prefix=user(1001))
    aged.apply(policy(("All", "records = all", "approvals = 2")))

    aged.run("dispose", "approve", plan, prefix=user(1001))
    assert "2 different people" in aged.refusal("dispose", "run", plan)

    aged.run("dispose", "approve", plan, prefix=user(1002))
    assert aged.summary("dispose", "run", plan)["destroyed"] == 3


def test_sudo_makes_no_second_person(aged):
    login = ("sh", "-c", 'printf 1001 >/proc/self/loginuid && exec "$@"', "sh")
    if subprocess.run([*login, "true"], capture_output=True).returncode:
        pytest.skip("this process cannot be given a login")
    aged.apply(policy(("All", "records = all", "approvals = 2")))
    plan = aged.plan()["plan"]
    aged.run("dispose", "approve", plan, prefix=user(1001))

    after = aged.summary("dispose", "approve", plan, prefix=login)

    assert (after["state"], len(after["approvals"])) == ("proposed", 1)
    assert "2 different people" in aged.refusal("dispose", "run", plan)


def test_keeping_beats_destroying_whatever_came_after_the_approval(aged):
    plan = aged.plan()
    aged.run("dispose", "approve", plan["plan"])
    aged.run("hold", "place", "suit", "--query", "formula", "--reason", "suit")
    aged.apply(policy(("All", "records = all"),
                      ("Legal", "source = hr-legal", "keep = 30 years from capture")))
    aged.run("dispose", "defer", aged.plan()["plan"], aged.ids["pay.txt"], "--until", "2999-01-01",
             "--reason", "audit")
    assert aged.summary("dispose", "show", plan["plan"])["kept_since"] == 3

    done = aged.summary("dispose", "run", plan["plan"])

    assert (done["destroyed"], done["held"], done["not_due"]) == (0, 1, 2)
    aged.run("hold", "release", "suit", "--reason", "settled")
    assert aged.summary("dispose", "run", plan["plan"])["already_run"] and aged.count("old") == 3


def test_a_strike_warns_of_another_plan_that_lists_the_record(aged):
    first, second = aged.plan()["plan"], aged.plan()["plan"]

    said = aged.warned("dispose", "strike", second, aged.ids["pay.txt"], "--reason", "audit")

    assert f"{first} still lists 1 record" in said and second not in said


def test_a_deferral_from_the_edited_table_lasts_to_its_date(aged, tmp_path):
    plan = aged.plan()
    lines = aged.printed("dispose", "show", plan["plan"], "--csv").splitlines()
    edited = write(tmp_path / "edited.csv", "\r\n".join(
        line.replace(",", ";") for line in lines if "advice" not in line))
    until = f"{int(plan['made_at'][:4]) + 2}-01-01"

    after = aged.summary("dispose", "defer", plan["plan"], "--ids", edited, "--until", until,
                         "--reason", "=audit")

    assert (after["due"], after["deferred"], after["bytes"]) == (1, 2, 10)
    assert aged.dispose(plan)["destroyed"] == 1
    assert [aged.plan("--dry-run")[key] for key in ("due", "deferred")] == [0, 2]
    aged.day += 740
    assert aged.plan("--dry-run")["due"] == 2


def test_a_record_for_review_goes_only_if_included(young):
    young.apply(policy(("All", "records = all", "then = review")))
    young.day = 400
    plan = young.plan()
    assert (plan["due"], plan["review"]) == (0, 6)

    young.run("dispose", "include", plan["plan"], young.ids["pay.txt"])

    assert young.standings(plan)[young.ids["pay.txt"]] == "included"
    assert young.dispose(plan)["destroyed"] == 1
    assert young.names("old") == ["=cmd.txt", "advice.txt"]


def test_a_stale_index_cannot_make_a_record_due(young):
    tamper(young, "UPDATE records SET captured = 1e15, modified = 1e15")
    young.apply(policy(("All", "records = all")))
    plan = young.plan()

    done = young.dispose(plan)

    assert (plan["due"], done["destroyed"], done["not_due"]) == (6, 0, 6)


def test_a_stale_index_hides_neither_a_hold_nor_an_amendment(aged):
    aged.run("hold", "place", "suit", "--custodian", "ana", "--reason", "suit")
    tamper(aged, "DELETE FROM acts WHERE action = 'hold-placed'")
    first, second = aged.plan(), aged.plan()
    aged.run("dispose", "approve", first["plan"])
    aged.run("dispose", "strike", first["plan"], aged.ids["advice.txt"], "--reason", "audit")
    tamper(aged, "DELETE FROM acts WHERE action = 'plan-amended'")

    assert "approved again" in aged.refusal("dispose", "run", first["plan"])
    done = aged.dispose(second)
    assert (second["due"], done["destroyed"], done["held"]) == (3, 1, 2)


def test_the_machine_s_zone_changes_no_plan(young):
    young.day = DUE
    plans = [young.summary("dispose", "plan", "--dry-run", env={"TZ": zone})
             for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago")]
    name = young.plan()["plan"]
    rows = [young.rows("dispose", "show", name, "--records", env={"TZ": zone})
            for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago")]

    assert plans[0]["list"] == plans[1]["list"] and rows[0] == rows[1] and rows[0][0]["due"]


def test_a_clock_behind_the_ledger_stops_disposal(aged):
    plan = aged.plan()
    latest = aged.summary("dispose", "approve", plan["plan"])["approvals"][0]["approved_at"]
    aged.day -= 2

    for verb in "approve", "run":
        said = aged.refusal("dispose", verb, plan["plan"])
        assert latest in said and "the clock says 20" in said
    assert latest in aged.warned("retention", "run", "--run-approved", status=1)
    assert aged.count("old") == 3


def test_a_jump_forward_is_shown_until_a_disposal_has_followed_it(young):
    empty = young.plan()
    assert empty["clock_jump"] is None
    young.day = DUE
    young.plan()
    assert young.dispose(empty)["destroyed"] == 0
    young.save(young.path.parent / "late", {"late.txt": "late"})

    plan = young.plan()

    assert plan["clock_jump"]["days"] == DUE
    for verb in "show", "approve":
        assert "2,930 days" in young.warned("dispose", verb, plan["plan"])
    young.run("dispose", "run", plan["plan"])
    assert young.plan()["clock_jump"] is None


def test_on_a_terminal_a_jump_must_be_confirmed(aged):
    plan = aged.plan()["plan"]

    def answer(word):
        ours, theirs = pty.openpty()
        os.write(ours, word)
        status = subprocess.run(
            [FAKETIME, "-m", "-f", f"+{DUE}d", PROGRAM, "-C", aged.path, "dispose", "approve",
             plan], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, env=ENVIRONMENT).returncode
        os.close(ours)
        os.close(theirs)
        return status, aged.rows("dispose", "list")[0]["state"]

    before = snapshot(aged)
    assert answer(b"\n") == (2, "proposed") and snapshot(aged) == before
    assert answer(b"yes\n") == (0, "approved")


def test_a_jump_after_the_approval_makes_nothing_due(aged):
    plan = aged.plan()
    aged.run("dispose", "approve", plan["plan"])
    aged.apply(policy(("All", "records = all", "keep = 20 years from capture")))
    aged.day *= 10

    assert "as of the approval" in aged.warned("dispose", "run", plan["plan"])
    assert aged.count("old") == 3


def test_the_job_proposes_once_and_a_person_approves(young):
    assert young.summary("retention", "run")["proposed"] == []
    young.day = DUE
    (plan,) = young.summary("retention", "run", status=1)["proposed"]

    again = young.summary("retention", "run", "--run-approved", status=1)
    assert (again["proposed"], again["due"], again["waiting"][0]["plan"]) == ([], 3, plan)
    young.run("dispose", "approve", plan)
    assert "waits to be run" in young.printed("retention", "run", status=1)
    assert young.count("old") == 3

    done = young.summary("retention", "run", "--run-approved")
    assert (done["runs"][0]["destroyed"], done["due"], done["proposed"]) == (3, 0, [])


def test_the_job_does_not_bring_back_a_cancelled_plan(aged):
    plan = aged.plan()["plan"]
    aged.run("dispose", "approve", plan)
    aged.run("dispose", "cancel", plan)

    report = aged.summary("retention", "run", "--run-approved", status=1)

    assert report["proposed"] == report["runs"] == [] and plan in report["troubles"][0]
    assert "was cancelled" in aged.refusal("dispose", "run", plan)


def test_each_refusal_by_a_control_is_in_the_ledger(aged):
    aged.run("hold", "place", "suit", "--custodian", "ben", "--reason", "suit")
    plan, held = aged.plan()["plan"], aged.ids["advice.txt"]
    said = []

    def attempt(verb, *more):
        said.append((f"dispose {verb}", plan, aged.refusal("dispose", verb, plan, *more)))
    attempt("run")
    attempt("include", held)
    attempt("approve", "--list", "0" * 64)
    aged.day -= 2
    attempt("approve")
    aged.day += 2
    aged.run("dispose", "cancel", plan)
    for verb, *more in ["approve"], ["run"], ["cancel"], ["strike", held, "--reason", "audit"]:
        attempt(verb, *more)

    logged = [row for row in aged.rows("log") if row["action"] == "refused"]
    assert [(row["attempt"], row["plan"], f"muniment: {row['cause']}\n") for row in logged] == said
    assert f"was refused dispose run {plan}: the plan" in logged[0]["summary"]
    assert len(verified(aged).ledger.having("refused")) == 8


def test_a_mistake_gets_one_line_and_changes_nothing(aged):
    plan, old = aged.plan()["plan"], aged.ids["pay.txt"]
    new = aged.only("new pay")["id"]
    before = snapshot(aged)

    for command, cause in [
        ("burn", "no 'dispose burn'"), ("run", "missing"), ("run P1", "no plan 'P1'"),
        (f"run {plan} --dry-run", "--dry-run does not go"), (f"strike {plan} {old}", "--reason"),
        (f"strike {plan} --reason x", "give ids"), (f"include {plan} {new}", "not in the plan"),
        (f"strike {plan} {old} {old}.1 --reason x", "whole records"),
        (f"defer {plan} {old} --reason x", "--until"), (f"approve {plan} --list 12", "64 hex"),
        (f"defer {plan} {old} --reason x --until 2020-01-01", "over already"),
        (f"defer {plan} {old} --reason x --until 03/04/2099", "03/04/2099"),
        (f"show {plan} --only soon", "soon"),
    ]:
        assert cause in aged.refusal("dispose", *command.split()), command
    assert snapshot(aged) == before


@pytest.mark.full
def test_a_list_too_long_for_one_entry_survives_a_rebuild(archive, share):
    archive = Dated(archive.path)
    archive.save(share, {f"{number:05}{'ab'[number % 2]}.txt": "x" for number in range(26_000)})
    archive.apply(policy(("A", "query = name:*a"), ("B", "records = others")))
    archive.day = 400
    plan = archive.plan()
    assert [row["action"] for row in archive.rows("log", "--last", "2")] == ["disposal-planned"] * 2

    archive.run("rebuild")

    shown = archive.summary("dispose", "show", plan["plan"])
    assert (shown["due"], shown["list"]) == (26_000, plan["list"])
