"""PDF without OCR: its text, what it hides, and which pages are left for OCR."""
import base64

from builders.pdfs import PROSE, Pdf, layered, misread, outlined, placed, rewritten, sheet, typed
from builders.pdfs import annotated, letters_from, mapped, updated, xfa_form
from builders.pictures import XMP, encode, writing
from harness import write


def hidden(item):
    return item.properties.get("hidden", [])


def test_a_word_broken_at_a_line_end_is_found_both_ways(read):
    item = read({"a.pdf": Pdf().page(typed("a full indem-", "nity to a third-", "party")).build()})

    assert item.has("indemnity") and item.has('"third party"')


def test_table_cells_and_footnote_marks_are_not_glued_to_their_neighbours(read):
    cells = "".join(typed(word, x=x, y=y) for x, y, word in [
        (20, 180, "Country"), (150, 180, "Capital"), (20, 150, "Finland"), (150, 150, "Helsinki"),
        (20, 120, "Austria"), (150, 120, "Vienna")])
    note = "BT /F 10 Tf 20 60 Td (the warranty) Tj /F 6 Tf 4 Ts (7) Tj ET"
    table, noted = read({"table.pdf": Pdf().page(cells).build(),
                         "note.pdf": Pdf().page(note).build()})

    assert sorted(table.text.split()) == "Austria Capital Country Finland Helsinki Vienna".split()
    assert noted.text.split() == ["the", "warranty", "7"]


def test_times_keywords_and_xmp(read):
    pdf = Pdf().page(typed("body"))
    packet = pdf.stream(XMP, "/Type/Metadata/Subtype/XML")
    old, new = read({
        "info.pdf": pdf.build(info="/Keywords(merger)/CreationDate(D:20190315103000+01'00')"
                                   "/ModDate(D:20200101000000Z)"),
        "xmp.pdf": pdf.build(f"/Metadata {packet}")})

    assert old.properties["created"] == ["2019-03-15T09:30:00Z"]
    assert old.date == "2020-01-01T00:00:00Z" and old.has("merger")
    assert new.date == "2018-01-02T03:04:05Z"
    assert new.has("title:survey") and new.has("asbestos")


def test_passwords_are_tried(read, tmp_path):
    form = xfa_form()
    *opened, shut = read({
        "aes.pdf": rewritten(form, "--encrypt", "sésame", "boss", "256", "--"),
        "rc4.pdf": rewritten(form, "--encrypt", "sésame", "boss", "128", "--use-aes=n", "--"),
        "owner.pdf": rewritten(form, "--encrypt", "other", "sésame", "256", "--"),
        "no-copying.pdf": rewritten(form, "--encrypt", "", "boss", "256", "--extract=n", "--"),
        "shut.pdf": rewritten(form, "--encrypt", "other", "boss", "256", "--"),
    }, "--passwords", write(tmp_path / "passwords", "wrong\nsésame\n"))

    for item in opened:
        assert item.reason is None and "Please wait" in item.text and "Harbour" in item.text
    assert (shut.reason, shut.text) == ("encrypted", "")


def test_an_xfa_form_gives_its_values_captions_and_pictures(read):
    icon = encode(writing("x", 4), "PNG")
    form = xfa_form(base64.b64encode(icon).decode())

    for item in read({"a.pdf": form, "b.pdf": rewritten(form, "--object-streams=generate")}):
        assert item.reason is None
        assert item.text.splitlines() == ["Please wait...", "Name of claimant", "Sign below",
                                          "today", "Harbour Freight", "9400"]
        assert [child.content for child in item.inside()] == [icon]


def test_portfolios_and_files_in_annotations(read):
    pdf = Pdf()
    inner = Pdf().page(typed("enclosed lease")).build()
    pdf.page(typed("cover"), entries="/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]"
             f"/Contents(see this)/FS {pdf.file('pinned.txt', 'pinned words')}>>]")
    item = read({"a.pdf": pdf.build("/Collection<</View/D>>/Names<</EmbeddedFiles<</Kids[<</Names"
                                    f"[(a) {pdf.file('lease.pdf', inner)}]>>]>>>>")})

    assert {child.name: child.text.strip() for child in item.inside()} == {
        "lease.pdf": "enclosed lease", "pinned.txt": "pinned words"}
    assert sorted(hidden(item)) == ["comments", "files"] and item.has('"see this"')


def test_text_that_is_cropped_or_switched_off_is_found_and_flagged(read):
    both = typed("in plain view") + "/OC /L BDC" + typed("out of sight", y=20) + "EMC"
    crop = "/CropBox[0 100 400 200]"
    cropped, off, covered, on, trimmed = read({
        "cropped.pdf": Pdf().page(typed("in plain view") + typed("out of sight", y=20),
                                  entries=crop).build(),
        "off.pdf": layered(both),
        "covered.pdf": layered(both.replace(" 20 20 Td", " 20 180 Td")),
        "on.pdf": layered(both, "ON"),
        "trimmed.pdf": Pdf().page(typed("in plain view"), entries=crop).build()})

    for item in cropped, off, covered:
        assert item.has('"in plain view" AND "out of sight"'), item.text
        assert (item.reason, hidden(item)) == (None, ["text"])
    assert hidden(on) == hidden(trimmed) == [] and trimmed.text == "in plain view\n"


def test_annotations_and_fields_give_each_of_their_words_once(read):
    locked = rewritten(annotated(), "--encrypt", "", "boss", "256", "--")

    for item in read({"a.pdf": annotated(), "locked.pdf": locked}):
        assert (item.reason, sorted(hidden(item))) == (None, ["comments", "text"])
        assert [line for line in item.text.splitlines() if line] == [
            "body", "https://files.example.com/escrow", "ledger.xls", "typed remark", "Reviewer",
            "rich remark", "below", "I accept", "1200", "long answer", "Married", "Your employer",
            "inherited value", "on no page", "Harbour Freight", "Approved for payment",
            "Digitally signed by the buyer", "$1,200.00"]


def test_text_beyond_the_edge_of_a_page_is_found_and_flagged(read):
    *beyond, near = read({f"{i}.pdf": Pdf().page(typed(*PROSE) + more).build() for i, more in (
        enumerate([typed("out of sight", x=-9999), typed("out of sight", x=380, y=20),
                   typed("low", "", "", "out of sight", y=20),
                   "1 0 0 1 0 900 cm BT /F 8 Tf 1 0 0 1 9 9 Tm (out of sight)' ET",
                   typed("just inside", x=0, y=1)]))})

    for item in beyond:
        assert item.has('"out of sight"') and item.text.count(PROSE[0]) == len(PROSE)
        assert (item.reason, hidden(item)) == (None, ["text"])
    assert hidden(near) == [] and near.text.count("just inside") == 1


def test_no_line_is_lost_wherever_it_stands_and_whichever_way_it_reads(read):
    words = ["aba", "cdc", "efe", "ghg", "iji"]
    layouts = [typed(*words), typed(*words[:2], x=300) + typed(*words[2:]),
               "".join(typed(word, x=350 - 80 * i, y=180 - 30 * i) for i, word in enumerate(words)),
               typed(*words[:2], x=200, y=20) + typed(*words[2:], x=0, y=199)]
    items = read({f"{i}-{first}.pdf": mapped(layout, letters_from(first))
                  for i, layout in enumerate(layouts) for first in (0x5d0, 0x61)})

    hebrew = ["".join(chr(ord(letter) - 0x61 + 0x5d0) for letter in word) for word in words]
    for item, expected in zip(items, [hebrew, words] * len(layouts)):
        assert [item.text.count(word) for word in expected] == [1] * len(words), item.name


def test_the_arabic_ligature_of_lam_and_alef_is_not_turned_round(read):
    glyphs = "5 beginbfchar <69> <0627> <6b> <0644> <77> <06440627> <73> <0633> <6d> <0645>"

    item = read({"a.pdf": mapped(typed("mwski"), glyphs + " endbfchar")})

    assert "السلام" in item.text


def test_a_page_of_very_many_small_letters_is_read_to_its_end(read):
    rows = [f"row {number} " + "lorem " * 50 for number in range(210)]

    item = read({"a.pdf": Pdf().page(typed(*rows, "grand total", size=.6)).build()})

    assert item.has('"grand total"') and (item.reason, hidden(item)) == (None, [])


def test_an_earlier_revision_is_a_child_if_it_holds_what_was_later_lost(read):
    def letter(words, note=""):
        notes = f"/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents({note})>>]" if note else ""
        return Pdf().page(typed(words), entries=notes).build()
    first = letter("pay 900")
    second = updated(updated(first, letter("pay 500")), letter("pay 500", "too much"))
    third = updated(second, letter("pay 500"))
    edited, junk, *unchanged = read({
        "edited.pdf": updated(third, letter("pay 500", "agreed")),
        "junk.pdf": b"junk\n" + second,
        "added.pdf": updated(first, letter("pay 900", "agreed")),
        "empty.pdf": updated(first, first),
        "linear.pdf": rewritten(first, "--linearize")})

    (revision,) = edited.inside()
    assert (revision.name, revision.content) == ("revision-3.pdf", second)
    assert revision.has('"too much"') and not edited.has('"too much"')
    assert [child.content for child in revision.inside()] == [first]
    assert "changes" in hidden(edited) and "changes" in hidden(revision)
    assert [child.text for child in junk.inside()] == ["pay 900\n"]
    for item in unchanged:
        assert not item.children and "changes" not in hidden(item)


def test_faults_that_cost_no_words_are_not_reported(read):
    *sound, broken = read({
        "padded.pdf": Pdf().page(typed("words")).build() + bytes(9000),
        "stray.pdf": Pdf().page("pageresources" + typed("words")).build(),
        "fieldless.pdf": Pdf().page(typed("words")).build("/AcroForm<<>>"),
        "broken.pdf": Pdf().page(typed("words") + typed("lost").replace("Tj", "Tk")).build()})

    assert [(item.reason, item.text) for item in sound] == [(None, "words\n")] * 3
    assert broken.reason == "corrupt"


def test_a_file_cut_short_yields_the_pages_that_are_left(read):
    pdf = Pdf().page(typed("first page")).page(typed("second page")).page(typed("third page"))
    whole = pdf.build()
    packed = rewritten(whole, "--object-streams=generate")
    items = read({
        "no-table.pdf": whole[:whole.index(b"xref")],
        "no-tree.pdf": whole[:whole.index(b"\n2 0 obj")],
        "no-page.pdf": whole[:whole.rindex(b"<</Type/Page/")],
        "packed.pdf": packed[:packed.rindex(b"/Type /XRef")]})

    for item in items:
        assert (item.reason, item.text) == ("corrupt", "first page\nsecond page\nthird page\n")


def test_only_the_pages_that_need_ocr_wait_for_it(read):
    pdf = Pdf()
    picture, logo = pdf.image(sheet("words")), pdf.image(writing("logo"))
    form = pdf.stream(placed(), f"/Subtype/Form/BBox[0 0 400 200]"
                                f"/Resources<</XObject<</I {pdf.image(sheet('form'))}>>>>")
    inline = "q 400 0 0 90 0 0 cm BI /W 64 /H 1 /BPC 1 /CS /G ID (((((((( EI Q"
    pdf.page(typed(*PROSE))
    pdf.page("1 g 0 0 400 200 re f")
    pdf.page(typed(*PROSE) + placed(0, 0, 40, 20), logo)
    pdf.scan("layer", typed(*PROSE[:2], mode=3))
    pdf.page(typed(*PROSE) + placed(), pdf.image(sheet("over its text")))
    pdf.page(typed(*PROSE) + placed(0, 0, 160, 80), picture)
    pdf.page(typed(*PROSE) + placed(0, 0, 160, 80), picture)
    pdf.scan("stamped", typed("ABC-0001", mode=3))
    pdf.page(typed("Filed") + "/I Do", form)
    pdf.page(inline + typed("Filed"))
    pdf.page(typed("Filed") + outlined("drawn"))
    pdf.page(typed(*PROSE), entries=f"/Annots[<</Subtype/Stamp/Rect[0 0 200 99]/AP<</N {form}>>>>]")

    item = read({"a.pdf": pdf.build()}, "--no-ocr")

    assert (item.reason, item.message) == ("needs-ocr", "pages 6, 8-12 must be read by OCR")


def test_nonsense_is_told_from_other_languages_and_figures(read):
    sound = ["Strc prst skrz krk a zmrzl bych pred vchodem do ctvrti",
             "Wszystkie strony przyjmuja warunki umowy bez zastrzezen",
             "Q1 $1,204.50 \\(3.2%\\) Q2 $998.10 \\(1.0%\\) 03/04/2019 10:15",
             "if \\(!done && *next\\) { total += cost[i] * rate[j]; } else { return {a|b, ~c}; }",
             "Contents ........................................ 3"]
    items = read({f"sound{i}.pdf": Pdf().page(typed(line)).build() for i, line in enumerate(sound)}
                 | {f"{first:x}.pdf": misread(PROSE[0].lower(), first)
                    for first in (0x1, 0x21, 0x44, 0xe0, 0xe000)}, "--no-ocr")

    assert [item.reason for item in items] == [None] * 5 + ["needs-ocr"] * 5


def test_a_file_of_very_many_objects_is_judged_page_by_page_like_any_other(read):
    pdf, picture = Pdf(), sheet("scanned words")
    for _ in range(21_000):
        pdf.add("0")
    for number in range(1, 231):
        if number in (101, 230):
            pdf.page(placed(), pdf.image(picture))
        else:
            pdf.page(typed("typed words"))
    half = f"<</Type/Pages/Parent 2 0 R/Kids[{' '.join(pdf.pages[50:150])}]/Count 100>>"
    flat = pdf.build()
    pdf.pages[50:150] = [pdf.add(half)]
    nested = pdf.build().replace(b"/Count 131>>", b"/Count 230>>")
    pdf.page(typed("typed words"), entries="/CropBox[0 0 300 200]")
    cropped = pdf.build().replace(b"/Count 132>>", b"/Count 231>>")

    for item in read({"flat.pdf": flat, "nested.pdf": nested, "cropped.pdf": cropped}, "--no-ocr"):
        assert (item.reason, item.message) == ("needs-ocr", "pages 101, 230 must be read by OCR")
