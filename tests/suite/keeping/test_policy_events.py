"""Events that periods run from."""
import pytest

from harness import ROOT, write
from policies import a_class

LEAVERS = a_class("Leavers", '2 years from event "employee left" by custodian',
                  "source = hr or mail")


def dates(office):
    return {row["key"]: row["date"] for row in office.rows("event", "list")}


def test_with_its_event_unrecorded_a_record_is_never_due(office):
    office.apply(LEAVERS)
    assert office.terms("--state", "due", "--at", "2500") == {}
    event = ("Employee Left", "--custodian", "ann lee")

    office.run("event", "record", *event, "--date", "2021-03-04")

    assert (office.ends()["steady.txt"], office.ends()["march.eml"]) == ("2023-03-04", "open")
    assert office.rows("event", "list")[0]["records"] == 9
    assert "--reason" in office.refusal("event", "record", *event, "--date", "2021-01-01")
    office.run("event", "record", *event, "--date", "2021-01-01", "--reason", "a typo")
    assert office.ends()["steady.txt"] == "2023-01-01"
    assert "from 2021-03-04 to 2021-01-01; reason: a typo" in office.printed("log", "--last", "1")
    office.run("event", "withdraw", *event, "--reason", "she stayed")
    assert office.ends()["steady.txt"] == "open" and dates(office) == {}


def test_an_event_is_matched_by_folder_by_field_or_for_a_whole_class(office):
    legal = office.top / "hr-legal"
    office.apply(a_class("Paths", "1 year from event ended by folder", "source = hr-legal")
                 + a_class("Senders", "1 year from event ended by field name", "path = */box.zip")
                 + a_class("Names", f"1 year from event ended by folder in {office.top}",
                           "source = old")
                 + a_class("Plant", "1 year from event ended", "source = hr"))
    for key, day in ((f"--folder={legal}/c-17/", "2020-05-05"), ("--key=a.eml", "2020-09-09"),
                     (f"--folder={legal}/c-17/annex", "2020-01-01"), ("--key=OLD", "2020-06-06")):
        office.run("event", "record", "ended", key, "--date", day)

    ends = office.ends()

    assert [ends[name] for name in ("advice.txt", "plan.txt", "blob.bin", "box.zip", "unset.txt",
                                    "steady.txt")] == [
        "2021-05-05", "2021-05-05", "open", "open", "2021-06-06", "open"]
    office.run("event", "record", "ended", "--key", "b.eml", "--date", "2020-02-02")
    office.run("event", "record", "ended", "--date", "2020-07-07")
    assert (office.ends()["box.zip"], office.ends()["steady.txt"]) == ("2021-09-09", "2021-07-07")


def test_a_leavers_number_does_not_reach_a_folder_of_that_name_in_anothers_file(office, tmp_path):
    office.top = tmp_path
    for name in ("2019/left.txt", "10442/2019/stays.txt", "10442/staff/2019/team.txt", "loose.txt"):
        write(tmp_path / "hr/staff" / name, name)
    office.crawl("hr", "2023-01-01")
    office.run("policy", "apply", ROOT / "policy/personnel.policy", "--reason", "the board")

    office.run("event", "record", "employee left", "--key", "2019", "--date", "2024-05-05")

    assert office.ends() == {"left.txt": "2025-12-31", "stays.txt": "open", "team.txt": "open",
                             "loose.txt": "open"}


def test_an_event_that_bears_on_nothing_gets_a_warning(office):
    office.apply(LEAVERS)

    def warned(*args):
        return office.warned("event", "record", *args, "--date", "2020-01-01")

    assert "the nearest is 'employee left'" in warned("employe left", "--key", "Ann Lee")
    assert "bears on no record" in warned("employee left", "--key", "Ann Le")
    assert "with a key" in warned("employee left")
    assert warned("employee left", "--key", "Ann Lee") == ""


@pytest.mark.parametrize("content, options", [
    ("event,key,date\nleft,Ann Lee,2019-04-03\nleft,Bo Ek,2020-12-25\n", ""),
    ("Leavers\r\n\r\nDate;Custodian;Event\r\n03.04.2019;Ann Lee;left\r\n;;\r\n"
     "25.12.2020;Bo Ek;left\r\n".encode("utf-16"), "--order dmy"),
    ('\ufeffName,Hired,Last day\n"Ann Lee",1/1/2001,4/3/2019 12:00 AM\nCy,2/2/2002,\n'
     'Bo Ek,3/3/2003,"Dec 25, 2020"\nAnn Lee,1/1/2001,4/3/19\n',
     "--order mdy --event left --key-column name --date-column last_day"),
    ("event\tkey\tdate\nleft\tAnn Lee\t2019-04-03T00:00:00Z\nleft\tBo Ek\t25-Dec-2020\n", ""),
])
def test_a_table_of_events_is_read_as_it_was_saved(office, tmp_path, content, options):
    office.apply(LEAVERS, head="zone = America/New_York\n")
    command = ("event", "import", write(tmp_path / "events.csv", content), *options.split())

    assert office.summary(*command)["recorded"] == 2

    assert dates(office) == {"Ann Lee": "2019-04-03", "Bo Ek": "2020-12-25"}
    assert office.summary(*command)["unchanged"] == 2


@pytest.mark.parametrize("row, cause", [
    ("left,Bo,03/04/2019", "--order dmy"), ("left,Bo,2019-02-30", "not a date"),
    ("left,Bo,43539", "not a date"), ("left,Bo,2999-01-01", "yet to come"),
    ("left,Bo,1970-01-01", "too long ago"), ("left,,2019-01-01", "no key"),
    ("Left,ANN,2019-01-02", "earlier row"),
])
def test_one_bad_row_refuses_the_file(office_original, tmp_path, row, cause):
    path = write(tmp_path / "events.csv", f"event,key,date\nleft,Ann,2019-01-01\n{row}\n")

    said = office_original.refusal("event", "import", path)

    assert "line 3" in said and cause in said and dates(office_original) == {}


def test_the_listed_table_can_be_imported_again(office, tmp_path):
    office.run("event", "record", "left", "--key", "0417", "--date", "2020-05-05")

    path = write(tmp_path / "events.csv", office.run("event", "list", "--csv").stdout)

    assert office.summary("event", "import", path)["unchanged"] == 1


def test_many_events_go_into_several_entries_of_one_commit(office, tmp_path):
    rows = "".join(f"left,person {n},2019-01-01\n" for n in range(4000))

    office.run("event", "import", write(tmp_path / "events.csv", "event,key,date\n" + rows))
    office.run("rebuild")

    sizes = [len(row["events"]) for row in office.rows("log") if row["action"] == "event-recorded"]
    assert len(sizes) > 2 and sum(sizes) == len(dates(office)) == 4000
