"""Queries that could miss silently: site words with wildcards, people, and attachments."""
import pytest

from harness import Archive, write
from samples import mail

TEXTS = {
    "whole": "Form W-2 of R&D under the 401(k) plan, (c) AT&T.",
    "parts": "The form W-2s and W-20, and AT&T/R&Ds.",
    "other": "Form W-3 of the 401 k plan, written in C, at X.",
}


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firm")
    for name, text in TEXTS.items():
        write(folder / "share" / name, text)
    inner = mail("Inner", [("deep.xls", b"Sums")], From="kim@example.org")
    messages = {
        "ann": mail("One", [("memo.doc", b"A rebate"), ("inner", inner)],
                    Cc='"Lee, Ann" <ann@firm.example>, Bo Ray <bo@firm.example>',
                    Received="by example.com; Mon, 5 Mar 2001 10:00:00 +0000"),
        "jo": mail("Two", Cc="Jo Ann Lee <jo.ann@firm.example.org>"),
    }
    for name, message in messages.items():
        write(folder / "share" / name, bytes(message))
    write(folder / "share/odd", "From: a@example.com\nSubject: Odd\n"
          "Cc: =?utf-8?q?Ruiz=2C_In=C3=A9s?= <ir@firm.example>; 'Cy Day' <cy@firm.example>;\n"
          ' di@firm.example (Di Fox), "Stray <ed@firm.example>\n\nThree\n')
    archive = Archive.create(folder / "archive")
    write(archive.path / "config/words.txt", "W-2\nR&D\nAT&T\n401(k)\n(c)\nC++\n")
    archive.run("config", "apply")
    archive.ingest(folder / "share")
    return archive


def found(archive, query, *options):
    syntax = ("--syntax", "kql") if query.startswith("kql ") else ()
    return " ".join(archive.names(query.removeprefix("kql "), *syntax, *options))


@pytest.mark.parametrize("query, names", [
    ("W-2", "whole"), ("W-2*", "parts whole"), ("kql W-2*", "parts whole"), ("W-=", "other whole"),
    ("R&D*", "parts whole"), ("AT&?", "other parts whole"), ("?-2", "whole"), ("C++*", ""),
    ("form W-2* of", "whole"), ("the form W-2*", "parts"), ("AT&T/R&D*", "parts"),
    ("kql 401(k) plan", "whole"), ("(401(k) plan)", "whole"), ("text:401(k)*", "whole"),
    ("kql ANY(401(k), zebra)", "whole"), ("plan W/1 (c)", "whole"),
])
def test_a_site_word_is_found_whole_and_by_a_pattern_of_its_parts(firm, query, names):
    assert found(firm, query) == names


def test_explain_shows_and_doubts_only_what_was_typed(firm):
    told = firm.summary("explain", "R&D* OR W-?")
    assert (told["reading"], told["warnings"]) == ("r&d* OR w-?", [])
    assert firm.summary("explain", "kind:email", "--syntax", "kql")["warnings"] == []
    assert "'emlx' is in" in firm.warned("explain", "type:emlx kind:email", "--syntax", "kql")


@pytest.mark.parametrize("value, names", [
    ("ann@firm.example", "ann"), ("Lee, Ann", "ann"), ("bo ray <bo@firm.example>", "ann"),
    ("Ann Lee", ""), ("*@firm.example", "ann odd"), ("lee*bo@firm.example*", ""),
    ("Ruiz, Inés", "odd"), ("Cy Day", "odd"), ("Di Fox", "odd"), ("ed@firm.example", "odd"),
])
def test_a_whole_value_is_one_person(firm, value, names):
    assert found(firm, f'cc:="{value}"') == found(firm, f'kql cc="{value}"') == names


@pytest.mark.parametrize("query, names", [
    ("kql attachmentnames:*doc participants:bo", "ann"), ("attachment:deep", "ann inner"),
    ("attachment:(memo AND deep)", "ann"), ('attachment:="memo.doc"', "ann"),
    ('attachment:="memo"', ""), ("cc:* AND attachment:(NOT memo)", "jo odd"),
])
def test_a_message_is_found_by_the_names_of_its_attachments(firm, query, names):
    assert found(firm, query) == names


def test_family_dates_reach_the_time_of_receipt(firm):
    assert found(firm, "ext:doc AND received:2001") == ""
    assert found(firm, "ext:doc AND received:2001", "--family-dates") == "memo.doc"
    assert found(firm, "ext:doc AND received:2002", "--family-dates") == ""
