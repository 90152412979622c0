"""Blackouts are burned in, and nothing of what they cover is left."""
import re

import pytest
from PIL import Image, ImageDraw, ImageStat

from builders.pdfs import Pdf, mapped, outlined, placed, sheet, typed
from builders.pictures import CLAUSE, encode, writing
from imaging_tools import (COLOUR, MAIL, PDF, SEARCHABLE, TEXT, Imager, ink_box, output_of,
                           page_part, pdf_text, seen)


@pytest.fixture(scope="module")
def imager(tmp_path_factory):
    with Imager(tmp_path_factory.mktemp("pages")) as made:
        yield made


def hiding(*patterns, reason=None):
    return [{"pattern": pattern, "reason": reason} for pattern in patterns]


def words_of(text):
    return set(text.lower().split())


def left_on(made, turn=0):
    """By our own reading, and by tesseract's."""
    assert made.trouble is None
    return words_of(made.text), words_of(seen(made.files[0], turn))


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_typed_words_go_however_lines_break(imager, turn):
    lines = typed("Kindly pay Margaret", "Holloway under 123-45-", "6789 and in con-",
                  "fidence today", size=14)
    made = imager.render(Pdf().page(lines, entries=f"/Rotate {turn}").build(), PDF,
                         blackouts=hiding("MARGARET holloway", r"\d{3}-\d\d-\d{4}", "confidence",
                                          "absent"))
    ours, theirs = left_on(made, turn)
    assert made.covered == [1, 1, 1, 0]
    assert ours == {"kindly", "pay", "under", "and", "in", "today"}
    assert "kindly" in theirs
    assert not any(part in " ".join(theirs) for part in ("marg", "holl", "123", "6789", "fid"))


@pytest.mark.parametrize("name", ["scan", "outlines", "wrong map", "misplaced layer"])
def test_words_that_only_ocr_finds_go(imager, name):
    words = "kindly pay holloway today"
    pdf = {"scan": lambda: Pdf().scan(words).build(),
           "outlines": lambda: Pdf().page(outlined(words)).build(),
           "wrong map": lambda: mapped(typed(words, size=14),
                                       "1 beginbfchar <6c> <0078> endbfchar"),
           "misplaced layer": lambda: Pdf().scan(words, typed("holloway", x=55, y=113, size=12,
                                                              mode=3)).build()}[name]()
    made = imager.render(pdf, PDF, blackouts=hiding("holloway"))
    ours, theirs = left_on(made)
    assert made.covered[0] >= 1 and {"kindly", "today"} <= ours and {"kindly", "today"} & theirs
    assert not any(part in " ".join(ours | theirs) for part in ("hol", "way"))


@pytest.mark.parametrize("degrees", [4, 90, 180, 270])
def test_a_scan_may_lie_any_way(imager, degrees):
    scan = writing(CLAUSE, 44).rotate(degrees, Image.BICUBIC, expand=True, fillcolor=255)
    made = imager.render(encode(scan, "PNG", dpi=(300, 300)), "image/png",
                         blackouts=hiding("indemnify"))
    ours, theirs = left_on(made, -degrees if degrees > 4 else 0)
    assert made.covered == [1] and {"supplier", "buyer", "goods"} <= ours and "goods" in theirs
    assert not any(part in " ".join(ours | theirs) for part in ("indem", "nify"))


def test_mail_is_covered_in_its_header_and_in_any_spelling(imager):
    body = "Dear O\u2019Neill, the \ufb01le of Ze\u0301lie\u00a0 Mar\u00adtin\nשלום עולם"
    made = imager.render(body, MAIL, lines=["From:", "Clerk O'Neill"],
                         blackouts=hiding("o'neill", "file", "zélie martin", "שלום עולם"))
    assert made.covered == [2, 1, 1, 1]
    assert re.findall("[A-Za-z]+", made.text) == ["From", "Clerk", "Dear", "the", "of"]


def test_a_match_may_run_on_to_the_next_page(imager):
    pdf = Pdf().page(typed("Kindly pay Margaret", size=14)).page(typed("Holloway today", size=14))
    text = "\n" * 60 + "Kindly pay Margaret\nHolloway today"
    for content, kind in (pdf.build(), PDF), (text, TEXT):
        made = imager.render(content, kind, blackouts=hiding("margaret holloway"))
        assert (made.pages, made.covered, made.text.split()) == (2, [1], ["Kindly", "pay", "today"])


def test_reasons_and_stamps_are_no_matches(imager):
    made = imager.render(Pdf().page(typed("Wholly privileged advice", size=20)).build(), PDF,
                         legend="Privileged", blackouts=hiding("privileged", r"ABC-\d+",
                                                               reason="Privileged"))
    assert (made.trouble, made.covered, made.text.split()) == (None, [1, 0], ["Wholly", "advice"])
    page_part(made.files[0]).crop((420, 20, 750, 85)).point(lambda level: 255 - level).save(
        bar := imager.folder / "bar.png")
    assert "Privileged" in seen(bar) and seen(made.files[0]).endswith("Privileged ABC-0000001")


def test_a_rectangle_covers_just_its_part_of_its_page(imager):
    pdf = Pdf().page("").page("1 0 0 rg 100 50 200 50 re f")
    box = {"page": 2, "left": .25, "top": .5, "right": .75, "bottom": .75}
    made = imager.render(pdf.build(), PDF, format=COLOUR, blackouts=[box, box | {"page": 3}])
    assert made.covered == [1, 0] and [page.suffix for page in made.files] == [".tif"] * 2
    blank, covered = map(page_part, made.files)
    assert ink_box(blank) is None
    assert ink_box(covered) == pytest.approx((481, 352, 1186, 529), abs=2)
    assert ImageStat.Stat(covered.crop(ink_box(covered))).mean == [0]


def test_a_rectangle_does_not_shield_the_rest_of_a_match(imager):
    box = {"page": 1, "left": 0, "top": 0, "right": .15, "bottom": 1}
    made = imager.render(Pdf().scan("Margaret Holloway signed").build(), PDF,
                         blackouts=[box, *hiding("margaret holloway")])
    assert (made.covered, made.text.split()) == ([1, 1], ["signed"])


def test_what_is_covered_has_no_bearing_on_the_output(imager):
    def produced(secret):
        pdf = Pdf()
        picture = sheet("")
        ImageDraw.Draw(picture).text((100, 100), secret * 5, 0)
        pdf.page(placed() + typed(secret, y=150, size=14) + typed("Public part", y=40, size=14)
                 + "0 0 1 rg 300 0 99 30 re f", pdf.image(picture))
        box = {"page": 1, "left": 0, "top": 0, "right": 1, "bottom": .5, "reason": "Personal"}
        return imager.render(pdf.build(info=f"/Title({secret})"), PDF, format=SEARCHABLE,
                             blackouts=[box]).files[0]
    one, other = produced("Holloway"), produced("Quenneville")
    assert one.read_bytes() == other.read_bytes()
    assert pdf_text(one) == "Public part ABC-0000001"


def test_a_redacted_pdf_has_only_what_can_be_seen(imager):
    pdf = Pdf().page(typed("Kindly pay Holloway today", size=14) + typed("Unseen", y=90, mode=3))
    file, = imager.render(pdf.build(), PDF, format=SEARCHABLE, blackouts=hiding("holloway")).files
    assert pdf_text(file) == "Kindly pay today ABC-0000001"
    output_of("pdfimages", "-png", file, imager.folder / "inner")
    inner, = imager.folder.glob("inner*")
    assert "Kindly" in seen(inner) and "oll" not in seen(inner)


def test_comments_are_covered_too(imager):
    pdf = Pdf()
    note = pdf.add("<</Type/Annot/Subtype/Text/Rect[0 0 9 9]/Contents(Ask Holloway first)>>")
    content = pdf.page(typed("Lease", size=14), entries=f"/Annots[{note}]").build()
    made = imager.render(content, PDF, blackouts=hiding("holloway"))
    assert made.covered == [1] and "first" in made.text and "oll" not in seen(made.files[1])
    box = {"page": 1, "left": 0, "top": 0, "right": 1, "bottom": .5}
    made = imager.render(content, PDF, blackouts=[box])
    assert "comments may repeat" in made.trouble and "oll" not in seen(made.files[1])


def test_words_that_meet_once_others_are_gone_go_too(imager):
    def nested(depth):
        lines = ["red"] * depth + ["fox"] * depth + ["remains here"]
        return imager.render(Pdf().page(typed(*lines, size=14)).build(), PDF,
                             blackouts=hiding("red fox"))
    twice = nested(2)
    assert (twice.trouble, twice.covered, twice.text.split()) == (None, [2], ["remains", "here"])
    thrice = nested(3)
    assert thrice.trouble == "page 1: words to black out can still be read on it"
    assert thrice.text == ""
    assert seen(thrice.files[0]) == "This page could not be shown ABC-0000001"


@pytest.mark.parametrize("pattern, why", [("holloway(", "no regular expression"),
                                          (r"(a+)+\d", "too slow")])
def test_a_pattern_that_cannot_be_used_gives_a_slip_sheet(imager, pattern, why):
    made = imager.render("holloway " + "a" * 60 + " 1", TEXT, format=SEARCHABLE,
                         blackouts=hiding(pattern))
    assert why in made.trouble and "holloway" not in made.trouble
    assert pdf_text(made.files[0]) == "This page could not be shown ABC-0000001"


def test_a_scan_that_cannot_be_read_is_not_passed(imager):
    foreign = writing("שלום עולם זהו מכתב בעברית\nמכתב ארוך מאוד בעברית שלום\n" * 3, 36)
    made = imager.render(Pdf().page("").build(), PDF, blackouts=hiding("שלום"))
    assert made.trouble is None
    pdf = Pdf()
    made = imager.render(pdf.page(placed(), pdf.image(foreign)).build(), PDF,
                         blackouts=hiding("שלום"))
    assert "OCR cannot make out its writing" in made.trouble


def test_without_ocr_no_page_is_passed(tmp_path):
    with Imager(tmp_path, languages="xyz") as own:
        made = own.render("Holloway", TEXT, format=SEARCHABLE, blackouts=hiding("holloway"))
    assert "xyz is not installed" in made.trouble and "Holloway" not in pdf_text(made.files[0])
