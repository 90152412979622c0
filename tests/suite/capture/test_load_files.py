"""Taking in another party's production: its load files, documents, fields and families."""
import csv
import hashlib
import io
import json
import os
import tarfile

import pytest
from PIL import Image, ImageDraw, ImageFont

from disposal_tools import Dated, policy
from evidence_tools import tamper, verified
from harness import Item, write
from samples import mail

HEADINGS = ("BEGBATES ENDBATES BEGATTACH CUSTODIAN FROM SUBJECT DATESENT TIMESENT TIMEZONE "
            "FILENAME MD5HASH NATIVEPATH TEXTPATH NOTES").split()
COVER = bytes(mail("the cover letter", Subject="Prices"))
SHEET = b"quarterly figures"


def row(number, **values):
    return dict.fromkeys(HEADINGS, "") | {"BEGBATES": f"ABC-{number:04}"} | values


ROWS = [
    row(1, BEGATTACH="ABC-0001", CUSTODIAN="Zoë Lee", SUBJECT="Prices", FILENAME="cover.eml",
        DATESENT="03/24/2019", TIMESENT="09:30:00", TIMEZONE="America/New_York",
        MD5HASH=hashlib.md5(COVER).hexdigest().upper(), NATIVEPATH=r"VOL1\NATIVES\ABC-0001.eml",
        TEXTPATH=r"VOL1\TEXT\ABC-0001.txt", NOTES="one\ntwo"),
    row(2, BEGATTACH="ABC-0001", CUSTODIAN="Ben", FILENAME="sheet.txt", DATESENT="01/02/2015",
        NATIVEPATH=r"VOL1\NATIVES\ABC-0002.txt", TEXTPATH=r"VOL1\TEXT\ABC-0002.txt",
        NOTES="'=SUM(A1)"),
    row(3, ENDBATES="ABC-0004", CUSTODIAN="Cy", FROM="Cy <cy@acme.example>", SUBJECT="Café “plan”",
        TEXTPATH=r"VOL1\TEXT\ABC-0003.txt")]
OPT = ("ABC-0001,VOL1,VOL1\\IMAGES\\ABC-0001.tif,Y,,,1\r\n"
       "ABC-0003,VOL1,VOL1\\IMAGES\\ABC-0003.tif,Y,,,2\r\n"
       "ABC-0004,VOL1,VOL1\\IMAGES\\ABC-0004.tif,,,,\r\n")


def dat(rows, separator="\x14", newline="®"):
    lines = [rows[0], *(each.values() for each in rows)]
    return "".join(separator.join("þ" + value.replace("\n", newline) + "þ" for value in line)
                   + "\r\n" for line in lines)


def table(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([rows[0], *(each.values() for each in rows)])
    return out.getvalue()


def page(words):
    image, out = Image.new("1", (1400, 300), 1), io.BytesIO()
    ImageDraw.Draw(image).text((60, 100), words, font=ImageFont.truetype("DejaVuSans.ttf", 56))
    image.save(out, "TIFF", compression="group4", dpi=(300, 300))
    return out.getvalue()


@pytest.fixture
def out(tmp_path):
    files = {"NATIVES/ABC-0001.eml": COVER, "NATIVES/ABC-0002.txt": SHEET,
             "TEXT/ABC-0001.txt": "handwritten señal".encode("utf-16"),
             "TEXT/ABC-0002.txt": SHEET + b"\r\n",
             "TEXT/ABC-0003.txt": "a naïve merger".encode("cp1252"),
             "IMAGES/ABC-0001.tif": page("cover"),
             "IMAGES/ABC-0003.tif": page("the meeting about walnut"),
             "IMAGES/ABC-0004.tif": page("orchard prices was short")}
    for name, content in files.items():
        write(tmp_path / "out/VOL1" / name, content)
    write(tmp_path / "out/VOL1.opt", OPT)
    write(tmp_path / "out/VOL1.dat", "\ufeff" + dat(ROWS))
    return tmp_path / "out"


def take(archive, out, *options, **more):
    return archive.ingest("--load-file", out / "VOL1.dat", "--source", "acme", *options, **more)


def numbers(archive, query, *options):
    """The documents that a search finds, in its order, without the load files."""
    steps = [hit["path"].split("/") for hit in archive.rows("search", query, *options)]
    return [int(step[1][-4:]) for step in steps if len(step) == 3]


def document(archive, number):
    return archive.only(f'property.bates_begin:"ABC-{number:04}"')


def failures(archive, report):
    return [each["reason"] for each in archive.rows("crawls", report["crawl"], "--list", "failed")]


def bare(out, rows):
    """Documents that have their text in the load file, and no other file."""
    write(out / "VOL1.dat", dat([{"BEGBATES": f"ABC-{number:04}", "TEXT": f"word{number}"} | each
                                 for number, each in enumerate(rows, 1)]))
    (out / "VOL1.opt").unlink()


def assert_sound(archive):
    assert numbers(archive, 'custodian:"Zoë Lee" AND date:2019-03-24T13:30:00Z AND letter '
                            'AND señal') == [1]
    assert numbers(archive, "date:2015-01-02 AND familydate:2019-03-24 AND quarterly") == [2]
    assert numbers(archive, "naïve AND subject:café AND fromdomain:acme.example AND from:cy "
                            'AND property.bates_end:"ABC-0004"') == [3]
    assert numbers(archive, "quarterly", "--families") == [1, 2]


def test_each_row_is_one_document_with_its_bytes_fields_text_and_pages(archive, out):
    report = take(archive, out)

    assert (report["rows"], report["load_files"], report["stored"]) == (3, 2, 5)
    assert_sound(archive)
    assert sorted(numbers(archive, "source:acme")) == [1, 2, 3]
    cover, sheet, scan = (Item(archive, document(archive, number)["id"]) for number in (1, 2, 3))
    assert (cover.content, sheet.content, sheet.text) == (COVER, SHEET, SHEET.decode())
    assert "=SUM(A1)" in archive.printed("show", sheet.id).replace("'=", "")
    assert '"one\\ntwo"' in archive.printed("show", cover.id, "--json")
    with tarfile.open(fileobj=io.BytesIO(scan.content)) as bundle:
        assert [bundle.extractfile(member).read() for member in bundle] == [
            "a naïve merger".encode(), (out / "VOL1/IMAGES/ABC-0003.tif").read_bytes(),
            (out / "VOL1/IMAGES/ABC-0004.tif").read_bytes()]
    assert page("cover") in cover.inside()[0].content
    assert archive.contents("name:VOL1.dat") == [(out / "VOL1.dat").read_bytes()]
    assert archive.contents("name:VOL1.opt") == [OPT.encode()]
    assert numbers(archive, "attachment:sheet") == [1]
    assert sorted(numbers(archive, f"family:{sheet.id}")) == [1, 2]
    verified(archive)

    archive.run("reprocess", "--query", "source:acme")
    archive.run("rebuild")
    assert_sound(archive)
    assert len(Item(archive, cover.id).children) == 1


def test_a_second_ingest_stores_nothing_and_a_changed_row_is_a_new_version(archive, out):
    take(archive, out)
    moved = out.rename(out.parent / "elsewhere")

    assert take(archive, moved, "--reread")["unchanged"] == 5

    write(moved / "VOL1.dat", dat([*ROWS[:2], ROWS[2] | {"SUBJECT": "corrected"}]))
    write(moved / "VOL1/TEXT/ABC-0001.txt", "retyped")
    assert take(archive, moved)["stored"] == 3
    assert sorted(numbers(archive, "version:2 AND (subject:corrected OR retyped)")) == [1, 3]


def test_what_one_production_states_does_not_pass_to_other_copies_of_the_bytes(archive, out, share):
    write(out / "VOL1.dat", dat([ROWS[1] | {"TEXTPATH": "", "DATESENT": "2015-01-02"}]))
    (out / "VOL1.opt").unlink()
    take(archive, out)
    write(share / "copy.txt", SHEET)
    archive.ingest(share)

    assert archive.names("quarterly AND date:2015") == ["sheet.txt"]


RENAMED = {"BEGBATES": "Prod Beg", "ENDBATES": "PROD_END", "BEGATTACH": "ParentID",
           "DATESENT": "Sent Date", "NATIVEPATH": "NativeLink", "TEXTPATH": "Extracted Text"}


@pytest.mark.parametrize("content", [
    dat(ROWS).encode(), dat(ROWS).encode("utf-16"), dat(ROWS).encode("utf-16-le"),
    dat(ROWS).encode("cp1252"), dat(ROWS, "¶").encode(), dat(ROWS, newline="\r\n").encode(),
    (dat(ROWS).replace("\r\n", "\r\r") + "\x1a").encode(), table(ROWS).encode("utf-8-sig"),
    ("Volume 1\n\n" + table(ROWS, ";")).encode("cp1252"), table(ROWS, "\t").encode("utf-16"),
    dat([{RENAMED.get(key, key): value for key, value in each.items()} for each in ROWS]).encode(),
    dat(ROWS).replace("VOL1\\", "vol1/").replace(".txt", ".TXT").encode(),
    dat(ROWS).replace("VOL1\\", "D:\\Exports\\VOL1\\").encode(),
    dat(ROWS).replace("VOL1\\", ".\\").encode(),
], ids=range(14))
def test_other_tools_spellings_give_the_same(archive, out, content):
    write(out / "VOL1.dat", content)
    take(archive, out)
    assert_sound(archive)


def test_load_files_in_a_folder_of_their_own(archive, out):
    write(out / "VOL1/DATA/a.dat", dat(ROWS).replace("VOL1\\NATIVES", "..\\NATIVES"))
    write(out / "VOL1/DATA/pages.log", OPT.replace("VOL1\\", "\\VOL1\\"))

    assert archive.ingest("--load-file", out / "VOL1/DATA/a.dat", "--source", "acme",
                          "--opt", out / "VOL1/DATA/pages.log")["stored"] == 5
    assert_sound(archive)


def test_images_alone_are_one_document_read_in_the_order_of_the_opt(archive, out):
    write(out / "VOL1.dat", dat([*ROWS[:2], ROWS[2] | {"TEXTPATH": ""}]))

    assert take(archive, out)["exceptions"] == 0
    assert numbers(archive, "walnut AND orchard AND from:cy") == [3]
    text = Item(archive, document(archive, 3)["id"]).text
    assert text.index("walnut") < text.index("orchard")


@pytest.mark.parametrize("columns", [
    {"PARENTBATES": ["", "ABC-0001", "ABC-0002", "0", "0"]},
    {"Control Number": ["c1", "c2", "c3", "c4", "c5"], "PARENTID": ["", "c1", "c1", "", ""]},
    {"ATTACHRANGE": ["ABC-0001 - ABC-0003"] * 3 + ["", ""]},
    {"ATTACHRANGE": ["ABC-0001-ABC-0003", "", "", "", ""]},
    {"BEGATTACH": ["ABC-0002", "", "", "", ""], "ENDATTACH": ["ABC-0003", "", "", "", ""]},
    {"DOCID": [f"ABC-000{n}" for n in range(2, 7)], "GROUPID": ["1", "1", "1", "2", "3"]},
    {"GROUPID": ["7", "7", "7", "8", ""]},
    {"CHILD_BATES": ["ABC-0002; ABC-0003", "", "", "", ""]}])
def test_each_way_of_stating_a_family(archive, out, columns):
    bare(out, [dict(zip(columns, values)) for values in zip(*columns.values())])
    take(archive, out)

    assert numbers(archive, "word3", "--families") == [1, 2, 3]
    assert numbers(archive, "word4", "--families") == [4]


def test_a_family_spans_volumes_but_not_sources_and_is_deduplicated_whole(archive, out):
    def volume(name, source, *rows):
        rows = [{"BEGBATES": f"ABC-{own:04}", "BEGATTACH": f"ABC-{head:04}", "TEXT": text}
                for own, head, text in rows]
        archive.ingest("--load-file", write(out / name, dat(rows)), "--source", source)

    volume("b.dat", "acme", (2, 1, "late"))
    volume("a.dat", "acme", (1, 1, "same"), (5, 5, "same"), (6, 5, "other"))
    volume("c.dat", "zeta", (3, 1, "stranger"))

    assert numbers(archive, "late", "--families") == [1, 2]
    assert sorted(numbers(archive, "same", "--dedupe", "global")) == [1, 5]


def test_dates_in_many_spellings(archive, out):
    spellings = [("4/3/2019 2:05 PM", "", ""), ("04.03.19", "14:05:00", "UTC"),
                 ("20190403", "09:05 AM", "EST"), ("2019-04-03T16:05:00+02:00", "", ""),
                 ("Wed, 3 Apr 2019 07:05:00 -0700", "", ""), ("April 3, 2019", "14:05", ""),
                 ("03-APR-2019 00:00:00", "10:05", "Eastern Standard Time"),
                 ("2019/04/03", "19:35:00.000", "UTC+05:30"), ("00/00/0000", "", ""),
                 ("spring", "", "")]
    bare(out, [dict(zip(("DATESENT", "TIMESENT", "TIMEZONE"), each)) for each in spellings])

    warning = archive.warned("ingest", "--load-file", out / "VOL1.dat", "--source", "acme",
                             "--date-order", "mdy")

    assert sorted(numbers(archive, "date:2019-04-03T14:05:00Z")) == list(range(1, 9))
    assert "1 row has a date" in warning and "'spring' in line 11" in warning


@pytest.mark.parametrize("dates, options, manifest, outcome", [
    (["03/04/2019"], [], None, "line 2: '03/04/2019' may have the day or the month first"),
    (["03/04/2019", "13/04/2019", "04/13/2019"], [], None, "line 3: '13/04/2019' has the day"),
    (["03/04/2019", "13/04/2019"], ["--date-order", "mdy"], None, "line 3: '13/04/2019' contra"),
    (["03/04/2019", "13/04/2019"], [], None, "2019-04-03"),
    (["03/04/2019"], ["--date-order", "dmy"], None, "2019-04-03"),
    (["03/04/2019"], [], "mm/dd/yyyy", "2019-03-04")])
def test_the_order_of_day_and_month_is_never_guessed(archive, out, dates, options, manifest,
                                                     outcome):
    bare(out, [{"DATESENT": date} for date in dates])
    if manifest:
        write(out / "manifest.json", json.dumps({"a": "b" * 100_000, "date_format": manifest}))

    if outcome.startswith("line"):
        assert outcome in archive.refusal("ingest", "--load-file", out / "VOL1.dat", *options)
        assert archive.rows("crawls") == []
    else:
        take(archive, out, *options)
        assert numbers(archive, f"date:{outcome}") == [1]


def test_refusals_name_the_cause(archive, out):
    def refused(content):
        return archive.refusal("ingest", "--load-file", write(out / "x.dat", content))

    assert "BEGBATES" in refused("") and "BEGBATES" in refused(b"\0\1\2" * 100)
    assert "--zone" in refused(dat([row(1, TIMEZONE="Head office")]))
    assert "two columns" in refused("BEGBATES,Beg Bates\n1,2\n")
    assert "16 MB" in refused("x" * 17_000_000)
    assert "--load-file" in archive.refusal("ingest", out, "--opt", out / "VOL1.opt")
    assert "cannot read" in archive.refusal("ingest", "--load-file", out / "none.dat")


def test_each_bad_row_is_reported_by_line_and_the_rest_is_stored(archive, out):
    lines = dat([ROWS[0] | {"MD5HASH": "0" * 32}, row(5, NATIVEPATH="gone.doc"), row(6), row(7),
                 ROWS[1], ROWS[1], ROWS[2], row(8, TEXTPATH="gone.txt")]).split("\r\n")
    lines[3], lines[4] = "þABC-0006þ\x14þþ", "þABC-0007þ\x14þcut sh"
    write(out / "VOL1.dat", "\r\n".join(lines))
    write(out / "VOL1.opt", OPT + "ABC-0009,VOL1,x.tif,Y,,,1\r\n")
    image = (out / "VOL1/IMAGES/ABC-0004.tif").rename(out / "aside")

    report = take(archive, out, status=1)

    assert (report["rows"], report["stored"], report["failed"]) == (8, 3, 8)
    expected = ["dat, line 2: the native's md5", "dat, line 3: the native 'gone.doc' is not",
                "dat, line 4: the row has 2 values", "dat, line 5: a value lacks",
                "dat, line 7: line 6 has the same", "dat, line 8: VOL1.opt, line 3: the image",
                "dat, line 9: the text 'gone.txt'", "opt, line 4: its pages belong to no row"]
    reasons = failures(archive, report)
    assert len(reasons) == len(expected)
    for part, reason in zip(expected, reasons):
        assert part in reason

    image.rename(out / "VOL1/IMAGES/ABC-0004.tif")
    assert take(archive, out, "--ignore-hashes", status=1)["stored"] == 2
    assert_sound(archive)
    assert numbers(archive, "property.remark:hash") == [1]


def test_no_path_leaves_the_folder(archive, out, tmp_path):
    secret = write(tmp_path / "outside/secret.txt", "classified")
    (out / "link.txt").symlink_to(secret)
    (out / "door").symlink_to(secret.parent)
    os.mkfifo(out / "pipe")
    write(out / "twin.txt", "a")
    write(out / "TWIN.txt", "b")
    paths = [str(secret), "../outside/secret.txt", r"VOL1\..\..\outside\secret.txt", "link.txt",
             "DOOR/secret.txt", "pipe", "VOL1", "Twin.txt"]
    bare(out, [{"NATIVEPATH": path} for path in paths])

    report = take(archive, out, status=1)

    causes = ["is not in", "leaves", "leaves", "link,", "link,", "plain", "plain", "several"]
    assert [cause in reason for cause, reason in zip(causes, failures(archive, report))] == [
        True] * len(paths)
    assert archive.count("classified") == 0


@pytest.fixture
def dated(tmp_path, out):
    archive = Dated.create(tmp_path / "dated")
    take(archive, out)
    archive.ids = {number: document(archive, number)["id"] for number in (1, 2, 3)}
    return archive


@pytest.mark.parametrize("terms", [("--custodian", "Ben"), ("--query", "señal"),
                                   ("--query", "familydate:2019")])
def test_a_hold_on_one_member_keeps_the_family_even_from_an_approved_plan(dated, terms):
    dated.apply(policy(("All", "source = acme")))
    dated.day = 400
    plan = dated.plan()
    assert plan["due"] == 5
    dated.run("dispose", "approve", plan["plan"])

    dated.run("hold", "place", "suit", "--reason", "filed", *terms)
    dated.run("dispose", "run", plan["plan"])

    assert numbers(dated, "quarterly", "--families") == [1, 2]
    assert page("cover") in dated.get(dated.ids[1] + ".1")
    assert numbers(dated, "merger") == ([3] if "familydate:2019" in terms else [])
    verified(dated)


def test_a_hold_reaches_a_listed_record_through_a_member_that_is_not_listed(dated):
    dated.run("erase", "request", "IT-9", dated.ids[2], "--mistake", "--reason", "sent in error")
    request = dated.summary("erase", "plan", "IT-9")
    dated.run("dispose", "approve", request["plan"])
    dated.run("hold", "place", "suit", "--reason", "filed", "--query", "señal")

    assert dated.summary("dispose", "run", request["plan"], status=None)["destroyed"] == 0
    assert dated.get(dated.ids[2]) == SHEET
    reach = {each["id"]: each["reach"] for each in dated.rows("hold", "show", "suit", "--records")}
    assert (reach[dated.ids[1]], reach[dated.ids[2]]) == ("match", "family")


def test_a_stale_catalog_does_not_hide_a_held_family(dated):
    dated.apply(policy(("Short", "custodian = Ben")))
    dated.run("hold", "place", "suit", "--reason", "filed", "--custodian", "Zoë Lee")
    tamper(dated, "UPDATE records SET properties = x''")
    dated.day = 400
    plan = dated.plan()

    done = dated.dispose(plan)

    assert (plan["due"], done["destroyed"], done["held"]) == (1, 0, 1)


def test_a_row_without_files_is_found_by_its_fields_and_is_an_exception(archive, out):
    bare(out, [{"TEXT": "", "SUBJECT": "withheld"}])

    assert take(archive, out)["exceptions"] == 1
    assert numbers(archive, "subject:withheld AND reason:unsupported") == [1]


def test_a_family_expires_together_and_does_not_come_back(dated, out):
    dated.apply(policy(("All", "source = acme"),
                       ("Long", "custodian = Ben", "keep = 3 years from capture")))
    dated.day = 400
    assert dated.dispose(dated.plan())["destroyed"] == 3
    assert sorted(numbers(dated, "source:acme")) == [1, 2]

    dated.day = 1200
    assert dated.dispose(dated.plan())["destroyed"] == 2
    verified(dated)
    assert take(dated, out)["barred"] == 5


@pytest.mark.full
def test_100000_rows_take_bounded_memory(archive, out, tmp_path):
    bare(out, [{"BEGBATES": f"ABC-{n:07}", "BEGATTACH": f"ABC-{n - n % 3:07}", "NOTES": "x" * 2000}
               for n in range(100_000)])

    report = take(archive, out, prefix=("/usr/bin/time", "-f", "%M", "-o", tmp_path / "peak"))

    assert report["stored"] == 100_001
    assert int((tmp_path / "peak").read_text()) < 500_000
