"""PowerPoint's binary files."""
from builders import ole, ppt
from builders.compound import compound
from builders.ole import container
from builders.ppt import SLIDES, document, listing, page, presentation, text, text_box


def test_slides_are_read_in_their_order_and_then_their_earlier_words(read):
    first = {1: document(listing(SLIDES, {3: text("Opening", ppt.TITLE), 2: text("Итоги")})),
             2: page(text_box("superseded")), 3: page(text_box("one\rtwo\vthree"), text_box("*"))}

    item = read({"a": presentation(first, {2: page(text_box("revised"))})})

    assert (item.type, item.reason) == ("application/vnd.ms-powerpoint", None)
    assert item.text == "Opening\none\ntwo\nthree\nИтоги\nrevised\nsuperseded\n"
    assert (item.properties["pages"], item.properties["hidden"]) == (["2"], ["changes"])


def test_what_hides_is_read_and_flagged(read):
    table_styles = ole.atom(0x428, b"PK\3\4" + b"\xff" * 20, version=15)
    item = read({"a": presentation({
        1: document(container(0x409, container(0xFD7, ppt.string("http://example.com/"))),
                    container(0xFD9, ppt.string("A footer", 2)), table_styles,
                    listing(ppt.MASTERS, {4: b""}), listing(SLIDES, {2: b""}),
                    listing(ppt.NOTE_PAGES, {3: b""})),
        2: page(text_box("Shown"), more=ppt.HIDDEN + ppt.comment("Auditor", "Too bold")),
        3: page(text_box("Do not say this", ppt.NOTES), kind=0x3F0),
        4: page(text_box("Click to edit Master text styles\rSecond level\rOur motto", ppt.BODY),
                kind=0x3F8),
        5: ppt.storage(ole.vba_project("Sub Shred()"))})})

    assert item.text.splitlines() == ["A footer", "Shown", "Auditor", "Too bold", "Do not say this",
                                      "http://example.com/", "Our motto", "Sub Shred()"]
    assert (item.reason, item.properties["hidden"]) == (
        None, ["slides", "comments", "notes", "macros"])


def test_pictures_and_objects_are_children_but_previews_are_not(read):
    photo, preview = ole.bitmap_blip(b"photo"), ole.metafile_blip(b"preview")
    group = ole.drawing_group(ole.blip_entry(photo, 0), ole.blip_entry(preview, len(photo)))

    item = read({"a": presentation({
        1: document(container(0x40B, group), listing(SLIDES, {2: b""})),
        2: page(ole.shape({0x104: 1}), ole.shape({0x104: 2, 0x10B: 1})),
        3: ppt.storage(ole.package("note.txt", b"inner")), 4: ppt.storage({})},
        pictures=[photo, preview])})

    assert [(child.name, child.content) for child in item.inside()] == [
        ("note.txt", b"inner"), ("attachment-picture-1.png", b"photo")]


def test_the_preview_of_a_linked_object_is_kept(read):
    preview = ole.metafile_blip(b"preview")

    item = read({"a": presentation({
        1: document(container(0x40B, ole.drawing_group(ole.blip_entry(preview, 0)))),
        2: page(ole.shape({0x104: 1, 0x10B: 1})),
        3: ppt.storage({"\1Ole": bytes(20) + b"C:\\Figures.xls\0"})}, pictures=[preview])})

    assert (item.text, item.reason) == ("C:\\Figures.xls\n", None)
    assert [child.content for child in item.inside()] == [b"preview"]


def test_what_cannot_be_followed_is_reported_and_the_words_are_kept(read):
    slide = nested = page(text_box("The merger closes on Friday"))
    for _ in range(300):
        nested = container(0xF003, nested)

    items = read({
        "no edits": compound({"PowerPoint Document": slide}),
        "95": compound({"PowerPoint Document": slide, "PersistentStorage Directory": b"1"}),
        "deep": presentation({1: document(), 2: nested, 3: slide})})

    assert [item.reason for item in items] == ["corrupt", "unsupported", "limit"]
    assert all("The merger closes on Friday" in item.text for item in items)
