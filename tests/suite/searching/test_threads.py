"""Conversations: what is joined, what is kept apart, and which messages must be read."""
import base64

import pytest

from builders.internet_mail import encoded, mbox
from harness import Archive, write

ROOT_INDEX = bytes(range(1, 23))
DEPTH = 100


def mail(name, minute, refers="", body=None, subject="Budget", own=None, more="", file=None):
    text = (f"From: a@x.example\nTo: b@x.example\nSubject: {subject}\nX-Name: {name}\n{more}"
            f"Date: 15 Mar 2019 {minute // 60:02}:{minute % 60:02}:00 +0000\n")
    if own != "":
        text += f"Message-ID: <{own or name}@x.example>\n"
    if refers:
        text += "References: " + " ".join(f"<{each}@x.example>" for each in refers.split()) + "\n"
    body = (body or f"Words of {name}.\n").encode()
    if not file:
        return text.encode() + b"\n" + body
    return (text.encode() + b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n" + body
            + b"\n--b\n" + encoded(b"Content-Type: a/b; name=file.bin\n", file) + b"--b--\n")


def index(*blocks):
    value = base64.b64encode(ROOT_INDEX + b"".join(bytes([each]) * 5 for each in blocks))
    return f"Thread-Index: {value.decode()}\n"


OFFER = "We offer 100 a tonne\nfor the whole lot.\n\nReply by noon.\n"
QUOTES = {
    "whole": ("Yes.\n\n> We offer 100 a tonne\n> for the whole lot.\n>\n> Reply by noon.\n", False),
    "wrapped": (">> We offer 100\n>> a tonne for the whole lot.\nNo.\n>> Reply by noon.\n", False),
    "between": ("> We offer 100 a tonne\nLow.\n> for the whole lot.\n> Reply by noon.\n", False),
    "trimmed": ("> We offer 100 a tonne\n> for the whole lot.\n", True),
    "altered": ("> We offer 1.00 a tonne\n> for the whole lot.\n>\n> Reply by noon.\n", True),
    "added": ("> We offer 100 a tonne\n> for the whole lot.\n>\n> Never Reply by noon.\n", True),
}
MAILS = {
    "late": dict(minute=9, refers="root"),
    "root": dict(minute=0),
    "early": dict(minute=5, more="In-Reply-To: <root@x.example> from <a@x.example>\n",
                  subject="Changed", file=b"\0chart"),
    "orphan": dict(minute=20, refers="root late lost", subject="Re: Budget"),
    "stranger": dict(minute=30, subject="Re: Budget",
                     more="In-Reply-To: <elsewhere@x.example> from <a@x.example>\n"),
    "nameless": dict(minute=31, own=""),
    "blind": dict(minute=0, own="root", more="Bcc: c@x.example\n"),
    "loop1": dict(minute=1, refers="loop2"),
    "loop2": dict(minute=2, refers="loop1 loop2"),
    "lunch": dict(minute=1, own="same", subject="Lunch"),
    "audit": dict(minute=2, own="same", subject="Audit"),
    "relunch": dict(minute=3, refers="same", subject="AW: [list] Re[2]: Lunch"),
    "audit2": dict(minute=50, own="same", subject="Audit"),
    "reaudit": dict(minute=51, refers="same", subject="RE: Audit"),
    "junk1": dict(minute=1, subject="One", more="In-Reply-To: <null>\n"),
    "junk2": dict(minute=2, subject="Two", more="In-Reply-To: <null>\n"),
    "sent": dict(minute=1, own="", more=index()),
    "answer": dict(minute=2, refers="unkept", more=index(1)),
    "far": dict(minute=4, more=index(1, 2, 3)),
    "filed": dict(minute=1, body=OFFER, file=b"\0terms"),
    "refiled": dict(minute=2, refers="filed", body=QUOTES["whole"][0], file=b"\0other terms"),
    "passed": dict(minute=1, body=OFFER, file=b"\0prices"),
    "repassed": dict(minute=3, refers="passed away", body=QUOTES["whole"][0], file=b"\0prices"),
    **{name: dict(minute=1, body=OFFER, subject=name) for name in QUOTES},
    **{f"re{name}": dict(minute=2, refers=name, body=body, subject=name)
       for name, (body, _) in QUOTES.items()},
}


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    for name, facts in MAILS.items():
        write(folder / "share" / name, mail(name, **facts))
    write(folder / "share/z/copy", mail("copy", body="Words of late.\n", own="late",
                                        **MAILS["late"]))
    write(folder / "share/memo", "Budget")
    write(folder / "share/deep", mbox(*(mail(f"deep{i}", i, f"deep{i - 1}" * bool(i),
                                             subject="Deep") for i in range(DEPTH))))
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "size>0")}
    return archive


def tree(archive, name, *options):
    return [(row["depth"], row["gap"] and (row["missing_id"] or row["gap"]) or row["name"])
            for row in archive.rows("thread", archive.ids[name], *options)]


def test_a_thread_is_a_tree_in_time_order_with_gaps_and_copies_folded(held):
    shown = [each for each in tree(held, "orphan") if each[1] != "blind"]
    assert shown[0][0] == 0 and shown[-4:] == [
        (1, "early"), (1, "late"), (2, "<lost@x.example>"), (3, "orphan")]
    done = held.run("thread", held.ids["copy"])
    assert b"(not held: <lost@x.example>)" in done.stdout and b"(1 duplicate)" in done.stdout
    assert b"5 messages" in done.stderr


def test_a_subject_or_an_address_joins_nothing(held):
    assert tree(held, "stranger") == [(0, "<elsewhere@x.example>"), (1, "stranger")]
    assert tree(held, "nameless") == [(0, "nameless")]
    assert tree(held, "junk1") == [(0, "missing"), (1, "junk1")]


def test_a_cycle_is_broken_at_its_earliest_message(held):
    assert tree(held, "loop2") == [(0, "loop1"), (1, "loop2")]


def test_an_id_that_is_used_again_joins_only_what_belongs_together(held):
    assert tree(held, "lunch") == [(0, "lunch"), (1, "relunch")]
    assert tree(held, "audit") == [(0, "audit")]
    assert tree(held, "audit2") == [(0, "audit2"), (1, "reaudit")]


def test_outlooks_index_links_what_has_no_ids(held):
    assert tree(held, "far") == [(0, "sent"), (1, "answer"), (2, "missing"), (3, "far")]


def test_a_long_chain(held):
    rows = held.rows("thread", held.ids["Deep.eml"])
    assert [(row["depth"], row["answers"]) for row in rows] == [
        (i, i or None) for i in range(DEPTH)]


@pytest.mark.parametrize("name, inclusive", [
    *((name, inclusive) for name, (_, inclusive) in QUOTES.items()),
    ("filed", True), ("passed", False)])
def test_a_message_is_inclusive_unless_a_reply_repeats_all_of_it(held, name, inclusive):
    first, *_, last = held.rows("thread", held.ids[name])
    assert (first["name"], first["inclusive"], last["inclusive"]) == (name, inclusive, True)


def test_a_reply_outside_the_scope_excuses_nothing(held):
    (row,) = held.rows("thread", held.ids["whole"], "--within", "NOT name:rewhole")
    assert row["inclusive"]
    assert tree(held, "whole", "--within", "NOT name:whole") == [(0, "outside"), (1, "rewhole")]


def test_threads_in_searches(held):
    messages = ["blind", "copy", "early", "late", "orphan", "root"]
    assert held.names(f"thread:{held.ids['orphan']}") == sorted(messages + ["file.bin"])
    assert held.names("name:orphan", "--threads") == messages
    assert held.names("path:early AND name:file", "--threads") == sorted(messages + ["file.bin"])
    assert held.count("name:orphan", "--threads", "--families") == 7
    assert held.names("name:copy", "--threads", "--dedupe", "global", "--within",
                      "NOT name:blind") == ["copy", "early", "orphan", "root"]
    rows = held.rows("search", "name:(memo OR loop*)", "--fields", "thread", "--sort", "thread")
    first = min(held.ids["loop1"], held.ids["loop2"], key=lambda each: int(each[3:]))
    assert [row["fields"]["thread"] for row in rows] == [[first], [first], []]
    assert f"{first}" in held.run("search", "name:loop*", "--by", "thread").stdout.decode()
    assert "neither a message" in held.refusal("thread", held.ids["memo"])
