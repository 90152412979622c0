"""Auditors and records managers search everything, and learn nothing of a matter's work."""
import json
import re
import shlex

import pytest

from firm import Firm
from harness import write

# Every name and text that is planted starts with one of these.
OF_MATTERS, OF_HOLDS = "finch", "linnet"


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    top = tmp_path_factory.mktemp("discretion")
    firm = Firm.build(top)
    write(top / "profile", "images = none\n")
    firm.names = dict(firm.ids, top=top)

    def do(line):
        return firm.summary(*shlex.split(line.format_map(Names(firm.names))), status=(0, 1))

    inside = "--matter finchcase"
    for line in (
            "matter create finchformer --description finchabout --within 'NOT finchwithin'",
            "matter change finchformer --rename finchcase --reason finchwhy",
            f"scope add finchscope 'price OR finchscoped' {inside}",
            f"saved add finchsaved 'price OR finchquery' --description finchsaid {inside}",
            f"tag add finchtag --query 'price OR finchtagged' --note finchnote {inside}",
            "tag add finchtags {ledger-2009.txt} " + inside,
            f"redact add --words valve --reason finchredacted {inside}",
            f"produce finchproduction --query name:proposal* --prefix FINCH --out {top}/out "
            f"--profile {top}/profile {inside}",
            f"clawback FINCH-0000001 --reason finchclawed --out {top}/overlay",
            "scope add Wide matter:finchcase --no-matter",
            "tag add Seen --query 'matter:finchcase AND budget' --no-matter",
            "hold place linnetinner --reason 'linnetwhy, finchcase' --custodian Finance "
            f"--query 'name:*2009* OR finchheld OR tag:finchtaggs OR scope:finchscope' {inside}",
            f"scope change finchscope 'price OR finchchanged' {inside}",
            "hold place linnetouter --reason linnetreason --query 'linnetquery OR "
            "custodian:linnetnobody OR name:ledger-2010*'",
            "hold place linnetgone --reason linnetonce --custodian Sales",
            "hold release linnetgone --reason linnetsettled",
            "user change reviewer --matter finchcase"):
        do(line)
    firm.names |= {
        "notice": do("notice issue linnetinner --custodian Finance")["notice"],
        "inner": do(f"receipt issue 'price OR finchreceipt' {inside}")["id"],
        "naming": do("receipt issue matter:finchformer")["id"],
        "outer": do("receipt issue price")["id"]}
    do("notice ack linnetinner --custodian Finance --note linnetanswer")
    firm.names["plan"] = do("dispose plan")["plan"]
    do("dispose approve {plan}")
    firm.names["open"] = do("dispose plan")["plan"]
    assert do("dispose run {plan}")["destroyed"] == 1
    return firm


class Names(dict):
    """For str.format_map, which would take the dot in a file's name for an attribute."""

    def __missing__(self, key):
        return type("Stem", (), {name.partition(".")[2]: item for name, item in self.items()
                                 if name.partition(".")[0] == key})


READS = """
search price --fields tag,archivetag,note,bates
search price --by tag,note,bates
search bates:FINC*
search tag:finc*
explain scope:Wide
show {proposal.eml}
history {proposal.eml}
why {ledger-2009.txt}
why {ledger-2010.txt}
log
log --all-matters
log {proposal.eml} --all-matters
matter list
scope list
scope history Wide
saved list
tag list
redact list
productions list
receipt list
receipt show {inner}
receipt show {naming}
receipt hits {outer} --fields bates
receipt rerun {outer}
hold list --all
notice list
notice show {notice}
dispose plan --dry-run
dispose list
dispose show {plan}
dispose show {plan} --records
dispose show {open} --records
certificate {plan}
why {ledger-2011.txt}
policy show
forecast
health
status
user list
"""


def everything_said(firm, *options):
    holds = [hold["name"] for hold in firm.rows("hold", "list", "--all", *options)]
    lines = READS.strip().splitlines() + [f"hold show {name}" for name in holds]
    for line in lines:
        for form in ((), ("--json",)):
            words = shlex.split(line.format_map(Names(firm.names)))
            done = firm.run(*words, *form, *options, status=None)
            said = (done.stdout + done.stderr).decode()
            assert "usage is" not in said and "cannot be shown" not in said, said
            yield line, said.lower()


def planted(said):
    return set(re.findall(f"(?:{OF_MATTERS}|{OF_HOLDS})[a-z]*", said))


def test_counsel_reads_all_that_is_planted(firm):
    read = [(line, planted(said)) for line, said in everything_said(firm, "--as-user", "counsel")]
    words = set().union(*(some for _, some in read))
    commands = {line.split()[0] for line, some in read if some}
    assert {"dispose", "why", "receipt", "notice", "log", "user"} <= commands
    assert len(words) >= 30 and {"finch", "finchnote", "linnetnobody", "linnetanswer"} <= words


def test_an_auditor_reads_none_of_it(firm):
    assert {line: planted(said) for line, said in everything_said(firm, "--as-user", "auditor")
            if planted(said)} == {}


def test_a_records_manager_reads_of_holds_and_not_of_matters(firm):
    words = {word: line for line, said in everything_said(firm, "--as-user", "records")
             for word in planted(said)}
    assert {word: line for word, line in words.items() if word.startswith(OF_MATTERS)} == {}
    assert {"linnetinner", "linnetreason", "linnetquery"} <= words.keys()


@pytest.mark.parametrize("user", ["auditor", "records"])
def test_the_veil_changes_no_figure(firm, user):
    def figures(*options):
        holds = [firm.summary("hold", "show", hold["name"], *options)
                 for hold in firm.rows("hold", "list", *options)]
        plan = firm.summary("dispose", "plan", "--dry-run", *options)
        return ([(hold["entry"], hold["records"], hold["by_reach"]) for hold in holds],
                plan["due"], plan["held"], firm.count("size>0", *options),
                len(firm.rows("log", *options)))

    assert figures("--as-user", user) == figures()
    assert figures()[2] > 0


def test_a_hold_has_one_stand_in_name_everywhere(firm):
    auditor = ("--as-user", "auditor")
    inner, outer = firm.rows("hold", "list", *auditor)
    assert (inner["name"], inner["matter"]) == (f"H{inner['entry']}", "a matter")
    for file, hold in (("ledger-2009.txt", inner), ("ledger-2010.txt", outer)):
        why = firm.summary("why", firm.ids[file], *auditor)
        assert [each["name"] for each in why["holds"]] == [hold["name"]]
    assert f"placed the hold {outer['name']}" in firm.printed("log", *auditor)


def test_a_guess_at_a_name_is_not_confirmed(firm):
    for words, right, wrong in ((("search", "price", "--matter"), "finchcase", "other"),
                                (("matter", "show"), "finchcase", "finchcasa"),
                                (("hold", "list", "--matter"), "finchcase", "finchcasa"),
                                (("hold", "show"), "linnetinner", "linnetinnar")):
        said = [firm.refusal(*words, name, "--as-user", "auditor").replace(name, "")
                for name in (right, wrong)]
        assert said[0] == said[1]


def test_an_employee_reads_no_casework_even_if_it_is_archive_wide(firm):
    budget, employee = firm.ids["budget.txt"], ("--as-user", "employee")
    assert [tag["tag"] for tag in firm.summary("show", budget)["tags"]] == ["Seen"]
    assert firm.summary("show", budget, *employee)["tags"] == []
    assert firm.count("budget", *employee) == 1 and firm.count("archivetag:Seen", *employee) == 0
    assert firm.rows("tag", "list", *employee) == firm.rows("scope", "list", *employee) == []
    assert "hold" not in json.dumps(firm.summary("why", budget, *employee)["conclusion"])
