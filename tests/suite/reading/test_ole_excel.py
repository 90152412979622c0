"""Excel's binary files, and numbers as they are displayed."""
import struct

from builders import ole, xls
from builders.compound import compound
from builders.ole import counted, wide
from builders.xls import label, number, record, string, workbook

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
PHONE = "[<=9999999]###-####;(###) ###-####"
DISPLAYS = [
    (0, 1234.5, "1234.5"), (0, 1 / 3, "0.333333333"), (0, 0.1 + 0.2, "0.3"), (0, -7, "-7"),
    (0, 123456789012345, "123456789012345"), (0, 1.5e20, "1.5E+20"), (0, 1.23456e-7, "1.23456E-07"),
    (2, 1.005, "1.01"), (2, -0.001, "0.00"), (3, 999999.5, "1,000,000"), (49, 12, "12"),
    (4, -1234567.891, "-1,234,567.89"), (10, 0.12345, "12.35%"), (11, 99999, "1.00E+05"),
    (48, 12345, "12.3E+3"), (12, 1.5, "1 1/2"), (13, 3.14159, "3 1/7"), ("# ?/8", 0.37, "3/8"),
    (37, -1200, "(1,200)"), (ACCOUNTING, -12.5, "$(12.50)"), (ACCOUNTING, 0, "$-"),
    ("#,##0.00\\ [$€-407]", 1000, "1,000.00 €"), ('0.0,,"M"', 12345678, "12.3M"),
    ("#.##", 0.05, ".05"), ("000-00-0000", 12345678, "012-34-5678"), ("00000", 501, "00501"),
    (PHONE, 5551234, "555-1234"), (PHONE, 2125551234, "(212) 555-1234"),
    ('General" kg"', -2, "-2 kg"), ('[Red]"owed";"due";"nil"', -1, "due"), (";;;", 42, "42"),
    (14, 43528, "3/4/2019"), (14, 60, "2/29/1900"), (14, 61, "3/1/1900"), (14, -1, "-1"),
    (15, 43528, "4-Mar-19"), (22, 43528.75, "3/4/2019 18:00"), (18, 0.5, "12:00 PM"),
    ("[$-409]dddd, mmmm d, yyyy;@", 43528, "Monday, March 4, 2019"),
    ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 43528, "Monday, March 4, 2019"),
    ("yyyy\\-mm\\-dd hh:mm:ss", 43528.9999999, "2019-03-05 00:00:00"),
    ("dd.mm.yy", 43528, "04.03.19"), (46, 1.5, "36:00:00"), (47, 61.25 / 86400, "01:01.3"),
    (4, float("inf"), "#NUM!"), (14, 1e300, "1E+300"),
]


def test_numbers_are_shown_as_excel_shows_them(read):
    cells = b"".join(number(row, value, row) for row, (_, value, _) in enumerate(DISPLAYS))

    usual, macintosh = read({
        "usual": workbook({"Sheet": cells}, xls.styles([code for code, _, _ in DISPLAYS])),
        "1904": workbook({"Sheet": number(0, 42066)}, record(0x22, b"\1\0") + xls.styles([14]))})

    assert usual.text.splitlines()[1:] == [shown for _, _, shown in DISPLAYS]
    assert macintosh.text == "Sheet\n3/4/2019\n"


def test_every_kind_of_cell_is_read_a_row_to_a_line(read):
    packed = struct.pack("<HHHiHIH", 1, 0, 0, -150 << 2 | 3, 0, 0x40040000, 1)
    cells = (label(0, "Née") + xls.cell(0x201, 0, b"") + xls.cell(0x205, 0, b"\1\0")
             + xls.cell(0x205, 0, b"\7\1") + record(0xBD, packed)
             + xls.formula(2, "computed") + xls.formula(2, 8.0))

    item = read({"a": workbook({"First": cells, "Второй": label(0, "last")})})

    assert (item.type, item.reason) == ("application/vnd.ms-excel", None)
    assert item.text == "First\nNée\tTRUE\t#DIV/0!\n-1.5\t2.5\ncomputed\t8\nВторой\nlast\n"
    assert "hidden" not in item.properties


def test_shared_strings_run_on_across_records(read):
    pair = wide("𐌲")
    table = xls.shared_strings(
        3, struct.pack("<HBH", 11, 8, 2) + b"indem", b"\1" + wide("nity") + pair[:2],
        b"\1" + pair[2:] + bytes(3), bytes(5) + string("second"), string("in no cell"))

    item = read({"a": workbook({"S": xls.shared(0, 1) + xls.shared(1, 0)}, table)})

    assert (item.text, item.reason) == ("S\nsecond\nindemnity𐌲\nin no cell\n", None)


def test_what_hides_is_read_and_flagged(read):
    link = b"\x17" + string("http://example.com/formula", "B") + b"\x42\1" + struct.pack("<H", 359)
    sheet = b"".join([
        record(0x14, string('&LCon&"Arial,Bold"&12fidential&RR&&D page&Pof')),
        record(0x208, struct.pack("<12xI", 0x20)), xls.formula(0, "here", link),
        xls.comment("Auditor", "Überhöht"), record(0x1B8, bytes(8) + ole.hyperlink("mailto:a@b")),
        record(0xEC, ole.shape({0xC0: wide("DRAFT")})),
        xls.substream(0x20, record(0x100D, bytes(2) + string("Chart title", "B")))])
    group = ole.drawing_group(ole.blip_entry(ole.bitmap_blip(b"picture")))
    common = (xls.defined_name("SlushFund", b"\x17" + string("offshore", "B"))
              + record(0xEB, group[:70]) + record(xls.CONTINUE, group[70:]))

    item = read({"a": workbook(
        {"Open": sheet, "Shut": label(0, "unseen")}, common, hidden=["Shut"],
        more={"MBD01": ole.package("note.txt", b"inner"),
              "_SX_DB_CUR": {"0001": record(0xCD, string("pivot source"))
                             + record(0xC9, struct.pack("<d", 77.5))},
              "_VBA_PROJECT_CUR": ole.vba_project("Sub Shred()")})})

    assert item.text.splitlines() == [
        "SlushFund", "offshore", "Open", "here", "Überhöht", "Auditor", "mailto:a@b", "Chart title",
        "", "Confidential", "R&D page of", "http://example.com/formula", "Shut", "unseen", "DRAFT",
        "pivot source\t77.5", "C:\\Private\\note.txt", "Sub Shred()"]
    assert item.properties["hidden"] == ["sheets", "cells", "comments", "files", "macros"]
    assert [child.content for child in item.inside()] == [b"inner", b"picture"]


def test_what_formulas_name_follows_the_cells(read):
    def other_book(path):
        return record(0x1AE, b"\1\0" + string(path) + string("Fees"))

    quoted = b"\x17" + string("write off", "B")
    new, old = read({
        "8": workbook({"S": xls.formula(0, "net", quoted) + xls.formula(0, "loss", quoted)},
                      other_book("\1\1CDeals\3side letter.xls")
                      + record(0x23, bytes(6) + string("Kickback", "B"))
                      + other_book("\1\5\x41http://example.com/b.xls")
                      + other_book("\1\1@server\3c.xls")),
        "5": workbook({"S": b""}, record(0x17, counted(b"\1\1DOld\3[a.xls]Fees", "B"))
                      + record(0x17, counted(b"\3S", "B")), version=5)})

    assert new.text.splitlines() == [
        "C:\\Deals\\side letter.xls", "Fees", "Kickback", "http://example.com/b.xls", "Fees",
        "\\\\server\\c.xls", "Fees", "S", "net\tloss", "write off"]
    assert old.text == "D:\\Old\\[a.xls]Fees\nS\n"


def test_a_format_that_conceals_a_value_is_flagged(read):
    secret, zero = read({str(value): workbook({"S": number(0, value)}, xls.styles([";;;"]))
                         for value in (5, 0)})

    assert (secret.properties["hidden"], zero.properties.get("hidden")) == (["cells"], None)


def test_old_versions_are_read_in_their_code_pages(read):
    cells = (xls.cell(0x204, 0, counted("Счёт".encode("cp1251"), "<H"))
             + record(0x1C, struct.pack("<3H", 0, 0, 9) + b"over")
             + record(0x1C, struct.pack("<3H", 0xFFFF, 0, 5) + b"drawn"))

    fifth, second = read({"5": workbook({"S": cells}, record(0x42, b"\xe3\4"), version=5),
                          "2": xls.biff2(b"Total", 1234.5, b"#,##0.00")})

    assert (fifth.text, fifth.reason) == ("S\nСчёт\noverdrawn\n", None)
    assert (second.text, second.reason) == ("Total\t1,234.50\n", None)


def test_damage_is_reported_and_the_words_are_kept(read):
    whole = xls.stream({"One": label(0, "early words"), "Two": label(0, "late")})
    last_sheet = whole.rindex(b"\x09\x08")

    for item in read({"within": compound({"Workbook": whole[:-6]}),
                      "between": compound({"Workbook": whole[:last_sheet]}),
                      "strings": workbook({"One": label(0, "early words") + xls.shared(1, 5)})}):
        assert item.reason == "corrupt"
        assert item.text.startswith("One\nearly words\n")
