"""Order, pages, facets, families, dates and CSV."""
import csv
import io
import math
from datetime import datetime, timezone
from email.message import EmailMessage

import pytest

from harness import Archive, write

TEXTS = {"memo 10.txt": "merger " + "filler " * 40, "memo 9.txt": "merger merger merger plan",
         "Émile.txt": "merger " + "filler " * 5, "plan.txt": "nothing here",
         "zebra.txt": "plan " * 3}
ODD_SUBJECTS = ["=cmd|' /C calc'!A0", "+1 555", "-2", "@SUM(A1)", "0012", "3/4", "Mar-1", "1e5",
                "TRUE", "'quoted"]


def mail(subject, date, body, attachments=()):
    message = EmailMessage()
    message["From"], message["To"] = "ann@example.com", "bob@example.com, eve@example.org"
    message["Subject"] = subject
    if date:
        message["Date"] = date
    message.set_content(body)
    for name, content in attachments:
        message.add_attachment(content, filename=name)
    return message


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    top = tmp_path_factory.mktemp("office")
    archive = Archive.create(top / "archive")
    for name, text in TEXTS.items():
        write(top / "ann" / name, text)
    write(top / "ann/locked.pdf", b"%PDF-1.4 cut short")
    old = mail("Old", "Mon, 01 Jun 2015 12:00:00 +0000", "rebate")
    eve = mail("Eve", "Wed, 01 Jan 2020 03:00:00 +0000", "see this", [("terms.txt", "rebate")])
    eve.add_attachment(old)
    later = mail("Later", "Sun, 01 Mar 2020 12:00:00 +0000", "rebate", [("x.txt", "other")])
    write(top / "bob/box.mbox", b"".join(b"From a Mon Jan  1 00:00:00 2020\n" + bytes(one) + b"\n"
                                         for one in (eve, later)))
    for number, subject in enumerate(ODD_SUBJECTS + ['Say "hi", 2 times']):
        write(top / f"bob/odd{number}.eml", bytes(mail(subject, None, "oddity")))
    archive.ingest(top / "ann", "--custodian", "Ann")
    archive.ingest(top / "bob", "--custodian", "Bob")
    return archive


def names(archive, *args):
    return [hit["name"] for hit in archive.rows("search", *args)]


def subjects(archive, *args):
    return [(hit["fields"]["subject"] or [hit["name"]])[0]
            for hit in archive.rows("search", *args, "--fields", "subject")]


def test_hits_come_by_bm25_within_the_scope(office):
    hits = office.rows("search", "text:merger", "--within", "custodian:ann AND ext:txt")

    mean = sum(len(text.split()) for text in TEXTS.values()) / len(TEXTS)
    assert [hit["name"] for hit in hits] == ["memo 9.txt", "Émile.txt", "memo 10.txt"]
    for hit in hits:
        words = TEXTS[hit["name"]].split()
        count, rarity = words.count("merger"), math.log(1 + (5 - 3 + 0.5) / (3 + 0.5))
        assert hit["score"] == pytest.approx(
            rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(words) / mean)), rel=1e-4)


def test_sorting_by_fields(office):
    assert names(office, "merger", "--sort", "name") == ["Émile.txt", "memo 9.txt", "memo 10.txt"]
    assert names(office, "merger", "--sort", "custodian,size:desc")[0] == "memo 10.txt"
    assert subjects(office, "rebate", "--sort", "date") == ["Old", "Later", "terms.txt"]
    assert subjects(office, "rebate", "--sort=-date") == ["Later", "Old", "terms.txt"]
    assert subjects(office, "rebate", "--sort", "subject") == ["Later", "Old", "terms.txt"]


@pytest.mark.parametrize("order", ["relevance", "size:desc", "custodian"])
def test_pages_join_up_to_the_whole(office, order):
    def ids(*args):
        return [hit["id"] for hit in office.rows("search", "*", "--sort", order, *args)]

    whole = ids()

    assert sum((ids("--limit", "4", "--page", str(page)) for page in range(1, 8)), []) == whole
    assert ids("--offset", "3", "--limit", "2") == whole[3:5] and len(whole) == 23


def test_facets_count_each_item_under_each_value(office):
    facets = office.summary("search", "rebate OR merger", "--facets", "--by", "todomain")["facets"]

    def counts(name):
        return [(bucket["value"], bucket["count"]) for bucket in facets[name]]

    assert list(facets) == ["custodian", "source", "type", "language", "year", "todomain"]
    assert counts("custodian") == [("Ann", 3), ("Bob", 3)]
    assert counts("type") == [("text/plain", 4), ("message/rfc822", 2)]
    assert counts("year") == [("2015", 1), ("2020", 1), (None, 4)]
    assert counts("todomain") == [("example.com", 2), ("example.org", 2), (None, 4)]


def test_families_stay_together_and_leave_the_mailbox_out(office):
    rows = office.rows("search", "name:terms", "--families", "--fields", "subject")

    assert [(row["fields"]["subject"], row["hit"]) for row in rows] == [
        (["Eve"], False), ([], True), (["Old"], False)]
    assert subjects(office, "rebate", "--families", "--sort", "date:desc") == [
        "Later", "x.txt", "Eve", "terms.txt", "Old"]
    assert office.count(f"family:{rows[2]['id']}") == 3 and office.count(f"id:{rows[2]['id']}") == 1


def test_a_range_of_dates_goes_by_the_zone_and_the_head_and_counts_the_undated(office):
    york = ("--zone", "America/New_York")

    assert subjects(office, "rebate AND date:2020") == ["Later"]
    assert office.summary("search", "rebate AND date:2020", "--summary")["undated"] == 1
    assert office.summary("search", "rebate", "--within", "date:2020", "--summary")["undated"] == 1
    assert b"left out 11 undated items" in office.run("search", "oddity AND date>2000").stderr
    assert subjects(office, "rebate AND NOT date:*") == ["terms.txt"]
    assert "date:*" in office.summary("explain", "date:*")["reading"]
    assert office.count("rebate AND date:2020", "--family-dates") == 3
    assert sorted(subjects(office, "rebate AND date:2019-12-31", "--family-dates", *york)) == [
        "Old", "terms.txt"]
    assert office.count("subject:later AND date:2020-03-01T07:00", *york) == 1


def test_every_search_ends_with_three_numbers(office):
    def numbers(*args):
        tally = office.summary("search", "merger", "--summary", *args)
        return tally["hits"], tally["searched"], tally["unsearchable"]

    assert numbers() == (3, 23, 1)
    assert numbers("--within", "custodian:ann") == (3, 6, 1)
    assert numbers("--within", "custodian:bob") == (0, 17, 0)
    assert b"3 hits in 23 items; 1 could not" in office.run("search", "merger", "--csv").stderr


def test_what_has_neither_date_nor_text_is_counted_when_dates_leave_it_out(office):
    tally = office.summary("search", "absent", "--summary", "--within", "date:2020")

    assert (tally["unsearchable"], tally["undated"], tally["undated_unsearchable"]) == (0, 0, 1)
    assert office.rows("exceptions", "--within", "date:2020") == []
    assert len(office.rows("exceptions", "--within", "NOT date:*")) == 1


def test_a_spreadsheet_gets_text_as_text(office):
    done = office.run("search", "oddity", "--csv", "--fields", "id,subject,size", "--sort", "name")
    rows = list(csv.reader(io.StringIO(done.stdout.decode("utf-8-sig"))))

    assert done.stdout.startswith(b'\xef\xbb\xbf"id","subject","size"\r\n')
    assert [row[1] for row in rows[1:]] == [f"'{odd}" for odd in ODD_SUBJECTS] + \
        ['Say "hi", 2 times']
    assert all(row[0][0].isalpha() and row[2].isdigit() for row in rows[1:])


@pytest.mark.parametrize("options, cause", [
    ("--sort colour", "colour"), ("--sort text", "no value"), ("--sort date:up", "date:desc"),
    ("--by yaer", "yaer"), ("--fields id,nmae", "'name'"), ("--page 0", "--page"),
    ("--zone Mars/Base", "time zone"), ("--zone UTC+1", "time zone"), ("--within (", "scope"),
    ("--csv --json", "one format"), ("--count --facets", "one number")])
def test_a_wrong_option_is_refused_with_its_cause(office, options, cause):
    assert cause in office.refusal("search", "merger", *options.split())


def test_a_matter_follows_the_time_asked_for_and_says_when_its_custodian_has_gone(archive, share):
    write(share / "memo.txt", "indemnify")
    archive.ingest(share, "--custodian", "Kim")
    between = datetime.now(timezone.utc).isoformat()
    write(share / "memo.txt", "nothing")
    archive.ingest(share, "--custodian", "Kim")
    archive.run("matter", "create", "Now", "--latest", "--within", "custodian:kim")

    assert archive.count("indemnify", "--matter", "Now") == 0
    assert archive.count("indemnify", "--matter", "Now", "--as-of", between) == 1
    archive.run("custodian", "merge", "Kim", "Lee", "--reason", "married")
    assert b"now Lee's" in archive.run("search", "nothing", "--matter", "Now").stderr
