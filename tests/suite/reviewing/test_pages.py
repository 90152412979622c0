"""Pages for a screen, and where a query's hits stand on them."""
import io
import os
import shutil
import signal

import pytest
from PIL import Image, ImageChops, ImageOps

from builders import ooxml, pictures
from builders.pdfs import Pdf, rewritten, typed
from harness import UNPRIVILEGED, wait_for, write
from samples import noise, pdf, pdf_of
from ushering import Usher


def image_of(archive, item, page=1, width=800):
    done = archive.run("pages", item, "--page", str(page), "--width", str(width))
    return Image.open(io.BytesIO(done.stdout))


def hits(archive, item, query, *options):
    return archive.summary("pages", item, "--query", query, *options)["hits"]


def extent(mask):
    """Of what is set, in parts of the image."""
    return [side / size for side, size in zip(mask.getbbox(), mask.size * 2)]


def red_ink(image):
    red, green, _ = image.convert("RGB").split()
    return extent(ImageChops.subtract(red, green).point(lambda level: 255 * (level > 100)))


def assert_hugs(box, ink, slack=0.05):
    outward = [ink[0] - box[0], ink[1] - box[1], box[2] - ink[2], box[3] - ink[3]]
    assert all(-0.006 < each < slack for each in outward), (box, ink)


RED_WORD = "BT /F 14 Tf 80 120 Td (Only the ) Tj 1 0 0 rg (glyph) Tj 0 g ( is red) Tj ET"


@pytest.mark.parametrize("entries, size", [
    ("", [400, 200]),
    ("/Rotate 90", [200, 400]),
    ("/Rotate 180/CropBox[60 40 360 190]", [300, 150]),
    ("/Rotate 270/CropBox[60 40 360 190]", [150, 300]),
])
def test_a_box_lies_on_its_word_and_redacts_it(archive, read, tmp_path, entries, size):
    item = read({"a.pdf": Pdf().page(RED_WORD, entries=entries).build()}, "--no-ocr")
    found = archive.summary("pages", item.id, "--query", "glyph")
    (hit,) = found.pop("hits")
    assert found == {"id": item.id, "look": "pdf", "pages": 1, "trouble": None, "boxes": True,
                     "html": False, "sizes": [size], "more_hits": False, "unread": []}
    image = image_of(archive, item.id, width=600)
    assert image.size == (600, 600 * size[1] // size[0])
    (box,) = hit["boxes"]
    assert_hugs(box, red_ink(image))
    if "270" in entries:
        archive.run("redact", "add", item.id, "--page", "1", "--reason", "x",
                    "--box", ",".join(f"{100 * side:.2f}" for side in box))
        archive.run("produce", "one", "--query", "glyph", "--prefix", "A", "--out", tmp_path / "p")
        (text,) = (tmp_path / "p").rglob("A-0000001.txt")
        assert "Only" in text.read_text("utf-8-sig") and b"glyph" not in text.read_bytes()


def test_hits_agree_with_the_search(archive, read):
    document = Pdf().page(typed("They terminated it for a material", "breach of the indem-",
                                "nity. No breach here, but a last"))
    item = read({"a.pdf": document.page(typed("word and terminating")).build()}, "--no-ocr")
    for query, expected in {
        "terminate~": [(1, 1), (2, 1)],
        '"material breach"': [(1, 2)],
        "breach W/1 material": [(1, 1), (1, 1)],
        "indemnity": [(1, 2)],
        '"last word"': [(1, 1), (2, 1)],
        "bre*ch AND NOT lunch": [(1, 1), (1, 1)],
        "name:a.pdf": [],
    }.items():
        assert item.has(query)
        assert [(hit["page"], len(hit["boxes"]))
                for hit in hits(archive, item.id, query)] == expected, query
    assert hits(archive, item.id, "terminate") == []
    assert [hit["page"] for hit in hits(archive, item.id, "terminate", "--stem", "--page", "2")
            ] == [2]


def test_a_footnotes_mark_does_not_hide_its_word(archive, read):
    item = read({"a.pdf": pdf_of("BT /F1 12 Tf 72 720 Td (lease) Tj /F1 7 Tf 5 Ts (1) Tj ET")},
                "--no-ocr")
    assert item.has("lease") and len(hits(archive, item.id, "lease")) == 1


def test_text_is_set_as_pages_and_its_hits_are_limited(archive, read):
    item = read({"a.txt": "\n" * 70 + "needle\n" + "x " * 5200})
    found = archive.summary("pages", item.id, "--query", "needle")
    assert (found["look"], found["boxes"], found["hits"][0]["page"]) == ("text", False, 2)
    box = found["hits"][0]["boxes"][0]
    above = ImageOps.invert(image_of(archive, item.id, 2).convert("L"))
    above.paste(0, (0, round(box[3] * above.height), *above.size))
    assert_hugs(box, extent(above.point(lambda level: 255 * (level > 100))), 0.01)
    many = archive.summary("pages", item.id, "--query", "x")
    assert len(many["hits"]) == 5000 and many["more_hits"] and many["unread"] == [many["pages"]]


def test_hits_on_scans_are_found_by_ocr_a_few_pages_at_a_time(archive, read):
    page = pictures.bilevel(pictures.writing("Indemnity", 60))
    item = read({"a.tif": pictures.tiff(*[page] * 4, dpi=(300, 300))})
    found = archive.summary("pages", item.id, "--query", "indemn*")
    assert [hit["page"] for hit in found["hits"]] == [1, 2, 3]
    assert (found["look"], found["more_hits"], found["unread"]) == ("picture", True, [4])
    (hit,) = hits(archive, item.id, "indemn*", "--page", "4")
    assert_hugs(hit["boxes"][0], extent(ImageOps.invert(page.convert("L"))))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_a_picture_is_turned_as_its_camera_says(archive, read, kind):
    photo = Image.new("RGB", (300, 100), "white")
    photo.paste("red", (0, 0, 150, 50))
    turn = {"exif": pictures.exif({0x112: 6})} if kind == "JPEG" else {"tiffinfo": {0x112: 6}}
    item = read({"photo": pictures.encode(photo, kind, **turn)}, "--no-ocr")
    assert archive.summary("pages", item.id)["sizes"] == [[75, 225]]
    assert red_ink(image_of(archive, item.id, width=200)) == pytest.approx([.5, 0, 1, .5], abs=.02)


def test_what_has_no_pages_says_why(archive, read, tmp_path):
    locked = rewritten(pdf("secret"), "--encrypt", "sesame", "sesame", "256", "--")
    blob, shut, cut, sound = read({"a.bin": noise(3000), "b.pdf": locked,
                                   "c.pdf": b"%PDF-1.4\nnothing", "d.pdf": pdf("one")}, "--no-ocr")
    for item, cause in (blob, "not shown as pages"), (shut, "password"), (cut, "damaged"):
        found = archive.summary("pages", item.id, "--query", "secret")
        assert (found["pages"], found["boxes"], found["sizes"]) == (0, False, [])
        assert cause in found["trouble"]
        assert cause in archive.warned("pages", item.id, "--page", "1", status=1)
    assert len(hits(archive, shut.id, "secret", "--passwords",
                    write(tmp_path / "list", "sesame"))) == 1
    assert "ends with page 1" in archive.refusal("pages", sound.id, "--page", "2")
    assert "4000" in archive.refusal("pages", sound.id, "--page", "1", "--width", "4001")
    archive.run("volume", "seal")
    archive.run("volume", "export", "1", tmp_path / "disk", "--label", "D-1")
    archive.run("volume", "detach", "1", "--place", "the vault")
    assert "the vault" in archive.summary("pages", sound.id)["trouble"]


def test_pages_are_drawn_from_a_read_only_archive(archive, read):
    item = read({"a.png": pictures.encode(Image.frombytes("L", (1200, 1000), noise(1_200_000)),
                                          "PNG")}, "--no-ocr")
    shutil.rmtree(archive.path / "state")
    archive.path.chmod(0o555)
    done = archive.run("pages", item.id, "--page", "1", prefix=UNPRIVILEGED)
    assert Image.open(io.BytesIO(done.stdout)).size == (1200, 1000)
    assert not (archive.path / "state").exists()


def test_a_server_keeps_one_worker_and_nothing_of_what_is_destroyed(firm):
    first, second = firm.ids["agreement.pdf"], firm.ids["ledger-2009.txt"]
    with Usher(firm) as usher:
        def draw(item, page="1"):
            return usher.run("counsel", "pages", item, "--page", page, "--width", "300").out

        image = draw(first)
        (worker,), descriptors = usher.workers(), usher.descriptors()
        assert draw(first, "2") != image
        assert (usher.workers(), usher.descriptors()) == ([worker], descriptors)
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: ") Z " in open(f"/proc/{worker}/stat").read())
        assert draw(first) == image
        (worker,) = usher.workers()
        draw(second)
        assert len(usher.workers()) == 1 and usher.workers() != [worker]

        plan = firm.summary("dispose", "plan")["plan"]
        firm.run("dispose", "approve", plan)
        firm.run("dispose", "run", plan)
        assert "destroyed" in usher.run("counsel", "pages", second, "--page", "1", status=1).err
        assert usher.workers() == []


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is missing")
def test_an_office_document_is_converted_once(firm, tmp_path):
    write(tmp_path / "more/a.docx",
          ooxml.zipped(ooxml.word(ooxml.paragraph("The lease ends in June"))))
    firm.ingest(tmp_path / "more")
    item = firm.only("name:a.docx")["id"]
    with Usher(firm) as usher:
        (found,) = usher.rows("counsel", "pages", item, "--query", "lease")
        assert (found["look"], found["boxes"], len(found["hits"])) == ("office", False, 1)
        usher.run("counsel", "pages", firm.ids["budget.txt"])
        for pack in (firm.path / "volumes").glob("content-*/*.pack"):
            pack.write_bytes(bytes(pack.stat().st_size))
        assert usher.run("counsel", "pages", item, "--page", "1").out.startswith(b"\xff\xd8")
