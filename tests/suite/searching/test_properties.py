"""What sources say of their files, as fields."""
import os
import pwd

import pytest

from harness import Archive, write

MANIFEST = """Medium: USB disk 17
Path,Custodian,Bates #,Département,Due Date,Deadline,Amount,Bytes
a.txt,Lee,ACME-0001,Sales & Marketing,03/04/2019,,"1,200","1,5 MB"
b.txt,Lee,ACME-0002,Legal,,25 Dec 2018 11:30 PM,-35,"2,048 bytes"
c.txt,Kim,ACME-0010,Sales,TBD,,12.5,
c.txt,Kim,ACME-0011,Sales,,,,
d.txt,Kim,,,04/13/2019,,900.00,1 KiB
"""

FIELDS = """# From the vendor's list.
bates = name: Bates #, BegBates
Due = Date DMY: due date, Deadline   # two vendors
usdue = date mdy: Due Date
amount = number: Amount
bytes = size: Bytes
dept = property.departement
who = custodian
"""


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivered")
    for name in "abcd":
        write(folder / "disk" / f"{name}.txt", f"letter {name}")
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "disk", "--manifest", write(folder / "list.csv", MANIFEST))
    write(archive.path / "config/fields.conf", FIELDS)
    assert not archive.summary("config", "apply")["needs_rebuild"]
    return archive


@pytest.mark.parametrize("query, names", [
    ("property.departement:sales", "ac"),
    ("Property.Département:(sales W/1 market*)", "a"),
    ("property.due_date:tbd", "c"),
    ("property.medium:usb AND NOT property.bates:*", "d"),
    ("property.file-owner:" + pwd.getpwuid(os.geteuid()).pw_name, "abcd"),
    ("bates:acme-000?", "ab"),
    ("bates:ACME-0011", "c"),
    ("bates:acme", ""),
    ("due:2019-04-03", "a"),
    ("due:2018-12-25T23:30", "b"),
    ("usdue:2019-03..2019-04", "ad"),
    ("amount>=900", "ad"),
    ("amount:-35", "b"),
    ("bytes:1024..2048", "bd"),
    ("bytes:1500000", "a"),
    ("dept:legal OR who:kim", "bcd"),
])
def test_finds_by_property(delivered, query, names):
    assert delivered.names(query) == [f"{name}.txt" for name in names]


def test_counts_values_that_are_not_of_their_type(delivered):
    (warning,) = delivered.summary("search", "due:2019", "--summary")["warnings"]
    assert "in 2 records" in warning and "'TBD'" in warning
    done = delivered.run("search", "letter", "--sort", "amount:desc", "--json")
    assert b"in 1 record a value of 'amount' is not a whole number" in done.stderr


def test_sorts_and_counts_like_any_field(delivered):
    hits = delivered.rows("search", "letter", "--sort", "amount")
    assert [hit["name"][0] for hit in hits] == list("bdac")
    assert b"Sales & Marketing" in delivered.run("search", "letter", "--by", "dept").stdout


def test_a_misspelt_name_is_not_passed_over(delivered):
    (warning,) = delivered.summary("search", "property.dept:sales", "--summary")["warnings"]
    assert "no record has a value for 'property.dept'" in warning
    assert "write 'bates'" in delivered.refusal("search", "batess:1")


def test_shows_and_lists_them(delivered):
    given = delivered.summary("show", delivered.only("name:c")["id"])["source_properties"]
    assert given["Bates #"] == ["ACME-0010", "ACME-0011"] and given["medium"] == ["USB disk 17"]
    assert "Custodian" not in given and "Deadline" not in given
    fields = {row["field"]: row for row in delivered.rows("fields")}
    assert fields["property.bates"]["records"] == 3
    assert fields["due"]["properties"] == ["duedate", "deadline"]
    assert fields["who"]["stands_for"] == "custodian" and fields["size"]["origin"] == "built-in"


def test_says_when_a_later_manifest_has_other_values(archive, share, tmp_path):
    write(share / "a.txt", "letter")
    for box, warned in ("1", False), ("1", False), ("2", True):
        manifest = write(tmp_path / "list.csv", f"Path,Custodian,Box\na.txt,Lee,{box}\n")
        done = archive.run("ingest", share, "--manifest", manifest)
        assert (b"properties first captured" in done.stderr) == warned


def test_keeps_extended_attributes_that_are_text(archive, share):
    path = write(share / "a.txt", "letter")
    try:
        os.setxattr(path, "user.xdg.origin.url", b"https://example.com/a\0")
        os.setxattr(path, "user.DOSATTRIB", b"\0\3\xff")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    archive.ingest(share)
    hit = archive.only("property.xdg.origin.url:example.com")
    assert "DOSATTRIB" not in archive.summary("show", hit["id"])["source_properties"]
