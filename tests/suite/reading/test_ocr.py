"""OCR of images and of PDF pages."""
import pytest
from PIL import Image, ImageChops, ImageFilter, ImageOps

from builders.pdfs import PROSE, Pdf, misread, outlined, placed, sheet, typed
from builders.pictures import CLAUSE, XMP, bilevel, bmp_in_runs, encode, exif, iptc, png_claiming
from builders.pictures import png_notes, tiff, tiff_in_tiles, with_segments, writing
from harness import SANITIZED, Item, write
from samples import noise

WORDS = "payment received"
PAGE = writing(WORDS)


def with_empty_comment(gif):
    assert b"!\xfe\1x\0" in gif
    return gif.replace(b"!\xfe\1x\0", b"!\xfe\0", 1)


def assert_all_read(items, words=WORDS):
    assert {item.name: (item.reason, item.text.strip()) for item in items} == {
        item.name: (None, words) for item in items}


def test_each_format_is_read(read):
    colour = ImageOps.colorize(PAGE, "navy", "ivory")
    items = read({
        "png": encode(colour, "PNG"), "jpeg": encode(colour, "JPEG"), "gif": encode(colour, "GIF"),
        "bmp": encode(colour, "BMP"), "webp": encode(colour, "WEBP"), "tiff": tiff(colour),
        "jp2": encode(colour, "JPEG2000"), "x-portable-anymap": encode(colour, "PPM"),
        "jpeg.cmyk": encode(colour.convert("CMYK"), "JPEG"), "tiff.tiles": tiff_in_tiles(PAGE),
        "bmp.runs": bmp_in_runs(PAGE), "bmp.bilevel": encode(bilevel(PAGE), "BMP"),
        "jp2.deep": encode(PAGE.convert("I").point(lambda level: level * 257).convert("I;16"),
                           "JPEG2000"),
        "gif.remark": with_empty_comment(encode(PAGE, "GIF", comment=b"x")),
        "tiff.bilevel": tiff(bilevel(PAGE), compression="group4")})

    assert_all_read(items)
    for item in items:
        assert item.type == "image/" + item.name.split(".")[0]
        assert item.properties["pages"] == ["1"]
        assert "+tesseract/" in item.extractor and item.extractor.endswith("(eng)")


def test_writing_on_a_clear_ground_is_read_whatever_its_colour(read):
    def clear(level):
        return Image.merge("LA", (Image.new("L", PAGE.size, level), ImageOps.invert(PAGE)))
    indexed = Image.frombytes("P", PAGE.size, PAGE.point(lambda level: level > 150).tobytes())
    indexed.putpalette([0, 0, 0, 1, 1, 1])

    assert_all_read(read({
        "black.png": encode(clear(0), "PNG"), "white.png": encode(clear(255), "PNG"),
        "one-level.png": encode(PAGE, "PNG", transparency=255),
        "a.webp": encode(clear(0).convert("RGBA"), "WEBP"),
        "a.jp2": encode(clear(0).convert("RGBA"), "JPEG2000"),
        "a.tiff": tiff(clear(0).convert("RGBA")),
        "a.gif": encode(indexed, "GIF", transparency=1, optimize=False)}))


def test_pages_that_are_turned_are_read(read):
    mirrored = {2: Image.FLIP_LEFT_RIGHT, 5: Image.TRANSPOSE, 7: Image.TRANSVERSE}

    assert_all_read(read(
        {f"{angle}.png": encode(PAGE.rotate(angle, expand=True), "PNG") for angle in (90, 180, 270)}
        | {f"{code}.jpg": encode(PAGE.transpose(turn), "JPEG", exif=exif({274: code}))
           for code, turn in mirrored.items()}
        | {"4.tiff": tiff(ImageOps.flip(PAGE), tiffinfo={274: 4})}))


def test_poor_pictures_of_pages_are_read_whole(read):
    page = writing(f"{CLAUSE}\n{CLAUSE}\n{CLAUSE}")
    shade = Image.linear_gradient("L").resize(page.size).point(lambda level: 255 - level * 3 // 4)
    shaded, slanting = read({
        "shaded.png": encode(ImageChops.multiply(page, shade), "PNG"),
        "slanting.png": encode(page.rotate(9, Image.BICUBIC, True, fillcolor=255), "PNG")})

    assert shaded.text.split() == CLAUSE.split() * 3
    assert slanting.text.lower().split() == CLAUSE.lower().split() * 3


def test_every_page_of_a_fax_is_read(read):
    def squashed(words):
        page = writing(words, 40)
        return bilevel(page.resize((page.width, page.height // 2)))
    fax = tiff(*map(squashed, ["first sheet", "second sheet"]), compression="group3", dpi=(204, 98))

    whole, cut = read({"whole.tif": fax, "cut.tif": fax[:-150]})

    assert (whole.reason, whole.text) == (None, "first sheet\nsecond sheet\n")
    assert whole.properties["pages"] == ["2"]
    assert cut.reason == "corrupt" and cut.text.startswith("first sheet")


def test_words_in_metadata_are_found(read):
    icon = Image.new("RGB", (16, 16))
    tags = exif({270: "north wall", 315: "Surveyor", 306: "2019:03:15 10:30:00",
                 40094: "dégât\0".encode("utf-16-le")})
    jpeg, png, webp, gif, fax = read({
        "a.jpg": with_segments(encode(icon, "JPEG", exif=tags), iptc(b"after the storm"),
                               (0xfe, b"caf\xe9"), (0xe1, b"http://ns.adobe.com/xap/1.0/\0" + XMP)),
        "a.png": encode(icon, "PNG", pnginfo=png_notes(Comment="north wall")),
        "a.webp": encode(icon, "WEBP", exif=tags, xmp=XMP),
        "a.gif": encode(icon, "GIF", comment=b"north wall"),
        "a.tif": tiff(icon, description="north wall")})

    assert all(item.has('"north wall"') for item in (jpeg, png, webp, gif, fax))
    assert all(item.has("asbestos AND title:survey") for item in (jpeg, png, webp))
    assert jpeg.has('"after the storm" AND café AND dégât AND author:surveyor')
    assert jpeg.date == "2019-03-15T10:30:00Z"


def test_what_needs_no_ocr_is_settled_without_it(read):
    items = read({
        "icon.png": encode(Image.new("L", (48, 48)), "PNG"),
        "rule.gif": encode(Image.new("L", (600, 2)), "GIF"),
        "list.txt": "P1 200 300 units are late\nP2 can wait\n",
        "absurd.png": png_claiming(100_000, 100_000),
        "headless.jpg": b"\xff\xd8\xff\xe0\0\0",
        "word.png": encode(writing("Paid", 12), "PNG")}, "--no-ocr")

    assert [item.reason for item in items] == [None, None, None, "limit", "corrupt", "needs-ocr"]
    assert items[2].type == "text/plain"


def test_a_photograph_is_healthy_and_blurred_writing_is_not(read):
    clouds = Image.frombytes("L", (40, 30), noise(1200)).resize((480, 360), Image.BICUBIC)
    photograph, blank, blurred = read({
        "photograph.jpg": encode(clouds, "JPEG"),
        "blank.png": encode(Image.new("L", (400, 300), 255), "PNG"),
        "blurred.png": encode(writing(CLAUSE).filter(ImageFilter.GaussianBlur(3.3)), "PNG")})

    assert photograph.reason is None and blank.reason is None
    assert blurred.reason == "illegible" and blurred.text


def test_what_is_not_read_of_an_image_is_reported(read):
    tall = Image.new("L", (PAGE.width, 600), 255)
    tall.paste(PAGE)
    jpeg = encode(tall, "JPEG")
    cut, moving = read({
        "cut.jpg": jpeg[:-200],
        "moving.gif": encode(PAGE, "GIF", save_all=True, append_images=[ImageOps.flip(PAGE)])})

    assert (cut.reason, cut.text.strip()) == ("corrupt", WORDS)
    assert (moving.reason, moving.text.strip()) == ("unsupported", WORDS)


def test_pdf_is_judged_page_by_page(read):
    tagged = Pdf()
    tagged.page("/Figure <</MCID 0>> BDC" + placed() + "EMC", tagged.image(sheet(WORDS)))
    mixed, stamped, only_image, drawn, cropped = read({
        "mixed.pdf": Pdf().page(typed("typed page")).scan(WORDS).build(),
        "stamped.pdf": Pdf().scan(WORDS, typed("Filed in court")).build(),
        "tagged.pdf": tagged.build("/MarkInfo<</Marked true>>/StructTreeRoot<</K[]>>"),
        "drawn.pdf": Pdf().page(outlined(WORDS)).build(),
        "cropped.pdf": Pdf().scan(WORDS, entries="/CropBox[0 0 400 50]").build()})

    assert_all_read([mixed], f"typed page\n{WORDS}")
    assert_all_read([stamped], f"Filed in court\n{WORDS}")
    assert_all_read([only_image, drawn, cropped])


def test_a_picture_on_a_typed_page_is_read_however_the_page_is_turned(read):
    def turned(angle):
        pdf = Pdf()
        pdf.page(typed(*PROSE) + placed(250, 10, 120, 32), pdf.image(PAGE), f"/Rotate {angle}")
        return pdf.build()

    for item in read({f"{angle}.pdf": turned(angle) for angle in (0, 90, 180, 270)}):
        assert item.reason is None and item.text.endswith(f"\n{WORDS}\n")
        assert item.text.count(PROSE[0]) == len(PROSE)


def test_a_text_layer_of_nonsense_is_read_again_by_ocr(read):
    words = "the supplier shall indemnify the other party"

    for item in read({f"{first:x}.pdf": misread(words, first) for first in (0x44, 0xe000)}):
        assert item.reason is None and item.has(f'"{words}"')


def test_a_scan_in_a_pdf_that_is_cut_short_is_read(read):
    whole = Pdf().scan(WORDS).build()

    item = read({"a.pdf": whole[:whole.index(b"4 0 obj")]})

    assert (item.reason, item.text.strip()) == ("corrupt", WORDS)


def test_a_scan_that_cannot_be_decoded_is_not_taken_for_a_blank_page(read):
    def page(data, coding):
        pdf = Pdf()
        image = pdf.add(f"<</Subtype/Image/Width 400/Height 200/ColorSpace/DeviceGray/Filter/"
                        f"{coding}/BitsPerComponent 8/Length {len(data)}>>stream\n".encode()
                        + data + b"\nendstream")
        return pdf.page(placed(), image).build()

    items = read({f"{coding}.pdf": page(b"damaged" * 50, f"{coding}Decode")
                  for coding in ("DCT", "Flate", "JPX", "JBIG2")}
                 | {"header.pdf": page(b"\xff\xd8" + b"damaged" * 50, "DCTDecode")})

    assert [item.reason for item in items] == ["corrupt"] * 5


def test_a_missing_language_is_named_and_ocr_catches_up(archive, read):
    archive.configure("ocr.languages = eng zzz_old")
    waiting = read({"a.png": encode(PAGE, "PNG")})
    archive.configure("ocr.languages = eng")
    archive.run("ocr")

    assert waiting.reason == "needs-ocr" and "tesseract-ocr-zzz-old" in waiting.message
    assert_all_read([Item(archive, waiting.id)])


@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer cannot run under strace")
def test_ocr_works_without_landlock(archive, share, tmp_path):
    scan = write(share / "a.png", encode(PAGE, "PNG"))
    trace = tmp_path / "trace"

    archive.ingest(share, prefix=("strace", "-f", "-o", trace, "-e", "landlock_create_ruleset",
                                  "-e", "inject=landlock_create_ruleset:error=ENOSYS"))

    assert "INJECTED" in trace.read_text()
    assert_all_read([Item(archive, str(scan))])
