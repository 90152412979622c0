"""Documents as stamped pages."""
import os
import random
import shutil
import signal
import socket
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageOps, ImageStat

from builders import odf, ooxml
from builders.pdfs import Pdf, rewritten, typed
from builders.pictures import bilevel, encode, exif, png_claiming, tiff, writing
from harness import SANITIZED, wait_for, write
from imaging_tools import (COLOUR, MAIL, MARGIN, PDF, SEARCHABLE, TEXT, Imager, ink_box, output_of,
                           page_part, pdf_text, seen)

UNSHOWN = "This page could not be shown"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
with_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is missing")


@pytest.fixture(scope="module")
def imager(tmp_path_factory):
    with Imager(tmp_path_factory.mktemp("pages"), passwords="wrong\nsésame") as made:
        yield made


def saying(*pages):
    pdf = Pdf()
    for words in pages:
        pdf.page(typed(words, size=14))
    return pdf


def with_endless_page(pdf):
    form = pdf.stream("0 0 m 400 200 l S", "/Subtype/Form/BBox[0 0 400 200]")
    for _ in range(12):
        form = pdf.stream("/I Do " * 10,
                          f"/Subtype/Form/BBox[0 0 400 200]/Resources<</XObject<</I {form}>>>>")
    return pdf.page("/I Do", form)


def test_each_page_is_a_stamped_group_4_tiff(imager):
    made = imager.render(saying("First leaf", "Second leaf").build(), PDF,
                         legend="<b>SECRET</b> &amp;")
    assert (made.pages, made.trouble) == (2, None)
    assert seen(made.files[1]) == "Second leaf <b>SECRET</b> &amp; ABC-0000002"
    page = Image.open(made.files[0])
    assert (page.mode, page.n_frames, page.size) == ("1", 1, (1667, 833))
    assert (page.info["compression"], page.info["dpi"]) == ("group4", (300, 300))
    assert len(page.tag_v2[273]) == 1 and page.tag_v2[262] == 0


@pytest.mark.parametrize("legend", ["Confidential", "For counsel's eyes only. " * 20, "סודי ביותר"])
def test_stamps_cover_nothing(imager, legend):
    black = Pdf().page("0 0 400 200 re f").build()
    page = Image.open(imager.render(black, PDF, legend=legend).files[0]).convert("L")
    foot = next(y for y in range(page.height) if page.getpixel((page.width // 2, y)))
    shown = page.crop(ink_box(page.crop((0, 0, page.width, foot))))
    assert shown.getextrema() == (0, 0) and abs(shown.width - 2 * shown.height) <= 2
    left, top, right, bottom = ink_box(page.crop((0, foot, page.width, page.height)))
    assert left < 110 and right > page.width - 110 and top > 10 and foot + bottom < page.height - 40


def test_a_slip_sheet_has_its_lines(imager):
    made = imager.render(b"", "application/zip", lines=["Produced as a native", "a<b>.zip"],
                         letter=True)
    assert seen(made.files[0]) == "Produced as a native a<b>.zip ABC-0000001"
    assert Image.open(made.files[0]).size == (2550, 3300)


def test_looks(imager):
    kinds = ["text/csv", "application/vnd.ms-excel", "application/vnd.ms-outlook-pst", PDF,
             "image/png", MAIL, "application/vnd.ms-outlook", "text/html"]
    assert [imager.render(b"", kind, stamps=0).look for kind in kinds] == [0, 0, 0, 1, 2, 3, 3, 3]


def test_form_values_and_comments_are_shown(imager):
    pdf = Pdf()
    field = pdf.add("<</Type/Annot/Subtype/Widget/FT/Tx/T(sum)/V(Ninety pounds)/F 4"
                    "/Rect[20 60 300 90]/DA(/Helv 14 Tf 0 g)>>")
    note = pdf.add("<</Type/Annot/Subtype/Text/Rect[20 170 60 195]/T(Clerk)/Contents(Too much)>>")
    pdf.page(typed("Amount owed", size=14), entries=f"/Annots[{field} {note}]")
    form = (f"/AcroForm<</Fields[{field}]/NeedAppearances true"
            "/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>")
    first, second = imager.render(pdf.build(form), PDF).files
    assert seen(first) == "Amount owed Ninety pounds ABC-0000001"
    assert "Page 1, Clerk: Too much" in seen(second)


def test_a_turned_page_is_shown_turned(imager):
    sideways = Pdf().page("0 1 -1 0 200 0 cm" + typed("Upright now", size=14), entries="/Rotate 90")
    page, = imager.render(sideways.build(), PDF).files
    assert seen(page) == "Upright now ABC-0000001" and Image.open(page).height == 1667


@pytest.mark.parametrize("width, height", [(14400, 14400), (3, 3), (2000000, 900), (20, 9000)])
def test_odd_page_sizes_are_bounded(imager, width, height):
    pdf = Pdf().page(f"0 0 {width} {height} re f").build()
    made = imager.render(pdf.replace(b"0 0 400 200]", b"0 0 %d %d]" % (width, height)), PDF)
    page = page_part(made.files[0])
    assert made.trouble is None and ink_box(page)
    assert 1200 <= page.width <= 16000 and page.width * page.height <= 36_100_000


@pytest.mark.parametrize("ground, ink", [("1 1 1", ".85 .85 .85"), ("1 1 1", "1 1 0"),
                                         ("0 0 .5", "1 1 1"), (".85 .85 .85", ".5 .5 .5")])
def test_pale_and_coloured_writing_stays_legible(imager, ground, ink):
    pdf = Pdf().page(f"{ground} rg 0 0 400 200 re f {ink} rg" + typed("Indemnify the buyer", y=99))
    page, = imager.render(pdf.build(), PDF).files
    page_part(page).crop((150, 50, 1500, 650)).save(cut := page.with_suffix(".png"))
    assert seen(cut) == "Indemnify the buyer"


def test_a_photograph_keeps_its_tones_and_a_scan_loses_its_gray_paper(imager):
    ramp = Image.linear_gradient("L").resize((1500, 1500))
    page = page_part(imager.render(encode(ramp, "PNG", dpi=(300, 300)), "image/png").files[0])
    tones = [ImageStat.Stat(page.crop((300, y, 900, y + 64))).mean[0]
             for y in range(300, 1200, 200)]
    assert all(25 < later - earlier < 70 for earlier, later in zip(tones, tones[1:]))
    paper = Image.frombytes("L", (1500, 1500), random.Random(1).randbytes(1500 * 1500))
    paper = paper.point(lambda level: 205 + level // 20)
    paper.paste(120, (100, 100), ImageOps.invert(writing("Faint pencil", 50)))
    page, = imager.render(encode(paper, "JPEG", dpi=(300, 300)), "image/jpeg").files
    assert seen(page) == "Faint pencil ABC-0000001" and ink_box(page_part(page))[3] < 300


def test_only_pages_with_colour_become_jpeg(imager):
    pdf = saying("Plain").page("1 0 0 rg 0 0 400 200 re f")
    plain, red = imager.render(pdf.build(), PDF, format=COLOUR).files
    assert (plain.suffix, red.suffix) == (".tif", ".jpg")
    picture = Image.open(red)
    assert picture.info["dpi"] == (300, 300) and picture.getpixel((800, 300))[:2] > (250, 0)
    assert max(picture.getpixel((800, 300))[1:]) < 5


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM", "JPEG2000"])
def test_pictures_keep_their_colours(imager, kind):
    made = imager.render(encode(Image.new("RGB", (300, 200), (200, 30, 90)), kind), "image/png",
                         format=COLOUR)
    page = Image.open(made.files[0])
    middle = page.getpixel((page.width // 2, page.height // 2))
    assert made.trouble is None and middle == pytest.approx((200, 30, 90), abs=6)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_a_picture_is_turned_as_its_camera_says(imager, kind):
    lying = writing("This way up", 40).rotate(90, expand=True)
    options = {"exif": exif({274: 6})} if kind == "JPEG" else {"tiffinfo": {274: 6}}
    page = page_part(imager.render(encode(lying, kind, **options), "image/jpeg").files[0])
    plain = encode(writing("This way up", 40), kind)
    upright = page_part(imager.render(plain, "image/jpeg").files[0])
    assert ink_box(page) == pytest.approx(ink_box(upright), abs=2)
    assert ImageStat.Stat(ImageChops.difference(page, upright)).mean[0] < 0.1


@pytest.mark.parametrize("ink", ["black", "white"])
def test_writing_on_a_clear_ground_shows(imager, ink):
    shape = ImageOps.invert(writing("Clear ground", 40))
    picture = Image.new("RGBA", shape.size, ink)
    picture.putalpha(shape)
    made = imager.render(encode(picture, "PNG"), "image/png", format=SEARCHABLE)
    assert pdf_text(made.files[0]) == "Clear ground ABC-0000001"


def test_every_page_of_a_tiff_is_shown_and_a_cut_is_told(imager):
    fax = tiff(*(bilevel(writing(f"Fax sheet {name}", 40)) for name in ("one", "two", "three")),
               compression="group4")
    made = imager.render(fax, "image/tiff")
    assert made.pages == 3 and seen(made.files[2]) == "Fax sheet three ABC-0000003"
    cut = imager.render(fax[:len(fax) * 5 // 6], "image/tiff")
    assert len(cut.files) == 3 and cut.trouble == "page 3: its pixels cannot be decoded"


def test_mail_has_its_header_and_any_script(imager):
    body = "שלום עולם\r\n日本語 Ελληνικά हिन्दी\x00\x1b<i>end</i>\r\n".encode() + b"\xff"
    made = imager.render(body, MAIL, lines=["From:", "Clerk <c@example.org>", "Files:", "a.doc"],
                         format=SEARCHABLE)
    text = pdf_text(made.files[0])
    assert text.startswith("From: Clerk <c@example.org> Files: a.doc") and made.missing == 0
    assert all(part in text for part in ("שלום", "日本語", "Ελληνικά", "<i>end</i>", "\ufffd"))
    hebrew = page_part(imager.render("שלום עולם", MAIL).files[0])
    assert ink_box(hebrew)[0] > hebrew.width / 2
    assert imager.render("agreed \U0001f44d \U0001f602", TEXT).missing == 0
    assert imager.render("a\U0010fff0\U0010fff1", TEXT).missing == 2


def test_long_text_loses_nothing_and_breaks_alike_on_any_paper(imager):
    words = [f"w{number}" for number in range(2500)]
    text = " ".join(words) + "\n" + "é" * 9000 + "\n" * 500
    for letter in (False, True):
        made = imager.render(text, TEXT, letter=letter, format=SEARCHABLE)
        found = [word for word in pdf_text(made.files[0]).split() if not word.startswith("ABC-")]
        assert made.pages == 5 and found[:2500] == words and "".join(found[2500:]) == "é" * 9000
    page = page_part(imager.render(text, TEXT, letter=True).files[3])
    left, top, right, bottom = ink_box(page)
    assert min(left, top, page.width - right) > 200 and bottom < 3300 - MARGIN - 60


def test_text_past_the_limit_is_refused(imager):
    made = imager.render("a\n" * 320000, TEXT)
    assert (made.pages, made.obstacle) == (0, "its text would fill more than 5,000 pages")


def test_a_searchable_pdf_has_typed_and_scanned_words_in_their_places(imager):
    pdf = saying("Typed words").scan("Scanned words", typed("Filed")).build(info="/Title(Inner)")
    file, = imager.render(pdf, PDF, format=SEARCHABLE, legend="Secret").files
    assert "No syntax or stream encoding errors" in output_of("qpdf", "--check", file)
    assert pdf_text(file) == "Typed words Secret ABC-0000001 Filed Scanned words Secret ABC-0000002"
    assert pdf_text(file, "-l", "1", "-x", "0", "-y", "0", "-W", "200", "-H", "30") == "Typed words"
    output_of("pdftoppm", "-r", "300", "-png", "-singlefile", file, file.with_suffix(""))
    assert seen(file.with_suffix(".png")) == "Typed words Secret ABC-0000001"
    assert b"Inner" not in file.read_bytes()


def test_passwords_are_tried_on_a_large_file(imager):
    pdf = saying("Unlocked")
    pdf.page("", pdf.image(Image.frombytes("L", (1200, 1200), random.Random(2).randbytes(1440000))))
    for content in pdf.build(), rewritten(pdf.build(), "--encrypt", "sésame", "o", "256", "--"):
        assert seen(imager.render(content, PDF).files[0]) == "Unlocked ABC-0000001"
    locked = rewritten(pdf.build(), "--encrypt", "other", "o", "256", "--")
    assert imager.render(locked, PDF).obstacle == "it needs a password"


@pytest.mark.parametrize("content, kind, why", [
    (b"", PDF, "cannot be opened"), (b"%PDF-1.4 and no more", PDF, "cannot be opened"),
    (b"words", "image/png", "no picture"), (png_claiming(90000, 90000), "image/png", "too many")],
    ids=["empty", "cut", "no picture", "vast"])
def test_what_cannot_be_shown_still_has_its_pages(imager, content, kind, why):
    made = imager.render(content, kind, stamps=1, format=SEARCHABLE)
    assert made.pages == 0 and why in made.obstacle and made.trouble == made.obstacle
    assert pdf_text(made.files[0]) == f"{UNSHOWN} ABC-0000001"


def test_there_is_a_page_for_each_stamp(imager):
    pdf = saying("One", "Two").build()
    few, many = imager.render(pdf, PDF, stamps=1), imager.render(pdf, PDF, stamps=3)
    assert (len(few.files), few.trouble) == (1, "it has 2 pages, but numbers for only 1")
    assert (len(many.files), many.trouble) == (3, "it has fewer pages than numbers")


def test_a_picture_that_a_pdf_has_lost_is_told(imager):
    pdf = Pdf().page("/I Do").build()
    assert imager.render(pdf, PDF).trouble.startswith("page 1: part of it may be missing")


def test_a_crash_costs_one_page_and_the_worker_is_confined(tmp_path):
    with Imager(tmp_path) as own:
        own.send(with_endless_page(saying("Before")).page(typed("After", size=14)).build(), PDF)
        wait_for(lambda: list(tmp_path.glob("*.tif")))
        worker, = own.workers()
        states = [path.read_text() for path in Path(f"/proc/{worker}/task").glob("*/status")]
        os.kill(worker, signal.SIGKILL)
        assert all("Seccomp:\t2" in state and "NoNewPrivs:\t1" in state for state in states)
        made = own.receive()
        assert made.trouble == "page 2: the renderer died of signal 9"
        assert [seen(page) for page in made.files[1:]] == [f"{UNSHOWN} ABC-0000002",
                                                           "After ABC-0000003"]
        worker, = own.workers()
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: "State:\tZ" in Path(f"/proc/{worker}/status").read_text()
                 and len(os.listdir(f"/proc/{worker}/task")) == 1)
        assert own.render("Next", TEXT).pages == 1


@pytest.mark.skipif(SANITIZED, reason="memory is not limited")
def test_want_of_memory_costs_one_page(tmp_path):
    pdf = saying("Vast", "Small").build()
    pdf = pdf.replace(b"0 0 400 200]", b"0 0 4000 4000]", 1)
    with Imager(tmp_path, memory=150e6) as own:
        made = own.render(pdf, PDF)
    assert made.trouble == "page 1: it needs more than 150.0 MB of memory (extract.memory)"
    assert seen(made.files[1]) == "Small ABC-0000002"


@pytest.mark.full
def test_a_hang_costs_one_page(tmp_path):
    with Imager(tmp_path, seconds=5) as own:
        made = own.render(with_endless_page(Pdf()).page(typed("After")).build(), PDF,
                          format=SEARCHABLE)
    assert made.trouble == "page 1: it took more than 5 s (extract.seconds)"
    assert pdf_text(made.files[0]) == f"{UNSHOWN} ABC-0000001 After ABC-0000002"


@with_office
@pytest.mark.full
def test_a_word_document_is_shown(imager):
    made = imager.render(ooxml.zipped(ooxml.word(ooxml.paragraph("Terms of the lease"))), WORD)
    assert seen(made.files[0]) == "Terms of the lease ABC-0000001"
    assert not list(imager.folder.glob("filter-*"))
    broken = imager.render(ooxml.zipped(ooxml.word("<w:p>")), WORD)
    assert broken.pages == 0 and "it is damaged" in broken.obstacle


@with_office
@pytest.mark.full
def test_an_office_document_shows_its_comments_and_follows_no_link(imager, tmp_path):
    outside = write(tmp_path / "outside.txt", "Elsewhere")
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = (f'<text:p>Lease<office:annotation><text:p>Too long</text:p></office:annotation>'
                '<draw:frame xmlns:xlink="http://www.w3.org/1999/xlink"><draw:image xlink:href='
                f'"http://127.0.0.1:{server.getsockname()[1]}/a.png"/></draw:frame></text:p>'
                '<text:section text:name="s" xmlns:xlink="http://www.w3.org/1999/xlink">'
                f'<text:section-source xlink:href="{outside.as_uri()}"/><text:p/></text:section>')
        made = imager.render(odf.flat("text", body), "application/vnd.oasis.opendocument.text",
                             format=SEARCHABLE)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    text = pdf_text(made.files[0])
    assert "Lease" in text and "Too long" in text and "Elsewhere" not in text
