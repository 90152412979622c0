"""Tags come back from another review tool, in a CSV or a Concordance DAT."""
import csv
import io

import pytest

from evidence_tools import snapshot
from harness import write
from strikes import traced

ACME = ("--matter", "Acme")


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def as_dat(rows, separator="\x14", line_end="®"):
    return "".join(separator.join(f"þ{cell}þ".replace("\n", line_end) for cell in row) + "\r\n"
                   for row in rows)


def overlay(case, content, *options, **more):
    """In `content`, {fixing} stands for the id of fixing.txt."""
    ids = {name.split(".")[0]: item_id for name, item_id in case.ids.items()}
    text = content if isinstance(content, str) else as_csv(content)
    encoded = text.format(**ids).encode(more.pop("encoding", "utf-8"))
    return case.run("tag", "overlay", write(case.path.parent / "coded", encoded), *ACME, *options,
                    **more)


def tags(case):
    """The items of each tag that has any, with their notes."""
    names = {item_id: name.split(".")[0] for name, item_id in case.ids.items()}
    return {row["tag"]: sorted(names[label["id"]] + (f": {label['note']}" if label["note"] else "")
                               for label in case.rows("tag", "show", row["tag"], *ACME))
            for row in case.rows("tag", "list", *ACME) if row["items"]}


ROWS = [["CONTROLNUMBER", "Subject", "Tags", "Notes"],
        ["{fixing}", 'a, "b"; þ c', "Hot; Privilégié", "Says so – twice\nsee þage 2"],
        ["{list}", "", "hot;", ""],
        ["{lunch}", "x", "", ""]]


@pytest.mark.parametrize("text, encoding", [
    (as_csv(ROWS), "utf-8"), (as_csv(ROWS), "utf-8-sig"), (as_csv(ROWS, ";"), "cp1252"),
    ("Acme coding\n\n" + as_csv(ROWS, "\t") + "\n", "utf-16"),
    (as_dat(ROWS), "utf-8"), (as_dat(ROWS), "utf-8-sig"), (as_dat(ROWS), "utf-16"),
    (as_dat(ROWS) + "\x1a", "cp1252"), (as_dat(ROWS, "¶"), "cp1252"),
    (as_dat(ROWS, line_end="\r\n").rstrip(), "utf-8"), (as_dat(ROWS).replace("þþ", ""), "utf-8"),
], ids=range(11))
def test_each_form_gives_the_same_tags(case, text, encoding):
    overlay(case, text, encoding=encoding)

    noted = "fixing: Says so – twice\nsee þage 2"
    assert tags(case) == {"Hot": [noted, "list"], "Privilégié": [noted]}
    assert case.count("tag:hot", "--matter", "Bolt") == 0


@pytest.mark.parametrize("heading", ["Control Number", "DOCID", "id", "BegDoc#", "Control_No."])
def test_the_key_has_many_names(case, heading):
    overlay(case, [["All Tags", heading], ["Hot", "{bonus}"]])

    assert tags(case) == {"Hot": ["bonus"]}


def test_the_control_number_comes_before_the_tool_s_own(case):
    overlay(case, [["ID", "BEGDOC", "Control Number", "Tags"], ["7", "AC-01", "{bonus}", "Hot"]])

    assert tags(case) == {"Hot": ["bonus"]}


CODED = [["Control Number", "Responsive?", "Privilege", "Priority", "HOT_DOC", "Why", "Other"],
         ["{fixing}", "Yes", "", "1", "1", "", "a"],
         ["{advice}", "TRUE", "Attorney-Client; Work Product", "2", "0", "From counsel", "b"],
         ["{lunch}", "No", "No", "", "", "", "c"]]


def test_chosen_columns_give_tags(case):
    overlay(case, CODED, "--columns", "responsive, Privilege", "--columns", "priority,hot doc",
            "--notes", "why")

    advice = "advice: From counsel"
    assert tags(case) == {
        "Responsive": [advice, "fixing"], "Privilege: Attorney-Client": [advice],
        "Privilege: Work Product": [advice], "Priority: 1": ["fixing"], "Priority: 2": [advice],
        "HOT_DOC": ["fixing"]}
    assert case.names('tag:"privilege: attorney-client"', *ACME) == ["advice.txt"]


def test_a_comma_among_tags_needs_an_answer(case):
    rows = [["ID", "Tags"], ["{eve}", "Hot, Privileged"]]

    assert b"line 2" in overlay(case, rows, status=2).stderr
    overlay(case, rows, "--split", ",")
    overlay(case, rows, "--split", ";")

    assert tags(case) == {"Hot": ["eve"], "Privileged": ["eve"], "Hot, Privileged": ["eve"]}


def test_replace_removes_only_named_tags_from_listed_items(case):
    for tag in ("Responsive", "Privilege: Spousal", "Privileged", "Hot"):
        case.run("tag", "add", tag, case.ids["lunch.txt"], case.ids["bonus.txt"], *ACME)
    before = tags(case)
    rows = [["ID", "Responsive", "Privilege"], ["{lunch}", "N", ""]]

    overlay(case, rows, "--columns", "Responsive,Privilege")
    assert tags(case) == before
    overlay(case, rows, "--columns", "Responsive,Privilege", "--replace")
    assert tags(case) == before | {"Responsive": ["bonus"], "Privilege: Spousal": ["bonus"]}
    overlay(case, "ID,Tags\n{bonus},\n{eve},hot\n", "--replace")
    assert tags(case)["Hot"] == ["eve", "lunch"] and tags(case)["Privileged"] == ["bonus", "lunch"]


def test_a_dry_run_counts_and_a_second_run_changes_nothing(case):
    before = snapshot(case)
    dry = overlay(case, ROWS, "--dry-run", "--json").stdout
    assert snapshot(case) == before

    real = overlay(case, ROWS, "--json").stdout
    after = snapshot(case)

    assert real == dry.replace(b'"dry_run":true', b'"dry_run":false')
    assert b'{"tag":"Hot","new":true,"set":2,"unchanged":0,"removed":0}' in dry
    assert b"Made 0 changes" in overlay(case, ROWS, "--replace").stdout
    assert snapshot(case) == after


def test_it_is_one_commit(case, tmp_path):
    case.run("tag", "add", "Hot", case.ids["lunch.txt"], *ACME)
    overlay(case, ROWS, "--dry-run")

    traced(case, tmp_path / "log", "tag", "overlay", tmp_path / "coded", "--replace", *ACME,
           calls="/^rename")

    assert (tmp_path / "log").read_text().count("head.new") == 1
    assert [row["action"] for row in case.rows("log", "--last", "4", *ACME)] == [
        "tagged", "tagged", "untagged", "tagged"]


def test_an_item_may_have_a_row_for_each_tag_and_a_lone_note_is_told_of(case):
    done = overlay(case, "ID,Tag,Note\n{eve},Hot,\n{eve},Cold,\n{eve},Hot,\n{lunch},,Hm\n")

    assert tags(case) == {"Hot": ["eve"], "Cold": ["eve"]} and b"line 5" in done.stderr


@pytest.mark.parametrize("text, options, causes", [
    ("ID,Tags,Notes\n{eve},Hot,\n{lunch},Hot\n", (), ["line 3: the row has 2 cells"]),
    (as_dat([["ID", "Tags"], ["{eve}", "Hot"], ["{lunch}"]]), (), ["line 3: the row has 1 cell"]),
    (as_dat([["ID", "Tags"], ["{eve}", "Hot"]])[:-4], (), ["line 2: a value has no closing þ"]),
    ("þIDþ\x14þTagsþ\nþ{eve}þ\x14þHot\nþ{lunch}þ\x14þHotþ\n", (), ["line 2: "]),
    ("ID;Tags\n{eve};Hot;Cold\n", (), ["line 2: the row has 3 cells"]),
    ("ID,Tags\n{eve},Hot\nM1-999,Hot\nABC-01,Hot\n,Hot\n{eve}.77,\nM2-2,Hot\n{lunch},Wh*t\n", (),
     ["line 3", "line 4: 'ABC-01'", "line 5", "line 6", "line 7", "line 8", "6 rows"]),
    ("ID,Hot\n{eve},Yes\n{eve},No\n", ("--columns", "Hot"), ["line 3", "otherwise in line 2"]),
    ("ID,Hot\n{eve},Yes\n", (), ["--columns", "ID, Hot"]),
    ("ID,Hot\n{eve},Yes\n", ("--columns", "Cold"), ["'Cold'"]),
    ("ID,Hot,hot\n{eve},Yes,No\n", ("--columns", "Hot"), ["several columns"]),
    ("ID,Tags\n{eve},Hot\n", ("--notes", "Why"), ["'Why'"]),
    ("Name,Tags\neve.eml,Hot\n", (), ["controlnumber"]),
    ("ID,Tags\n", (), ["no row"]),
    ("ID,Tags\n" + "".join(f"{{eve}},t{n}\n" for n in range(5001)), (), ["over 5,000"]),
], ids=range(14))
def test_a_fault_is_named_and_nothing_changes(case, text, options, causes):
    before = snapshot(case)

    said = overlay(case, text, *options, status=2).stderr.decode()

    assert all(cause in said for cause in causes), said
    assert snapshot(case) == before


def test_the_matter_must_be_said_and_open(case, tmp_path):
    overlay(case, ROWS, "--dry-run")
    case.run("matter", "close", "Acme", "--reason", "Settled")

    assert "--matter" in case.refusal("tag", "overlay", tmp_path / "coded")
    assert "closed" in case.refusal("tag", "overlay", tmp_path / "coded", *ACME)
    assert "for overlay" in case.refusal("tag", "add", "Hot", "M1-2", "--dry-run", "--no-matter")
