"""The words and bitmaps of EMF and WMF pictures."""
from builders import metafiles as m


def test_text(read):
    items = read({
        "joined.emf": m.emf(m.emf_text("indem", 0, 0), m.emf_text("nité", 50, 0),
                            m.emf_text("cell", 120, 0), m.emf_text("below", 160, 30)),
        "narrow.emf": m.emf(m.emf_font(204), m.emf_text("долг", 0, 0, "cp1251")),
        "plus.emf": m.emf(m.plus_text("größer"), m.emf_text("xy", 0, 0, options=0x10)),
        "empty.emf": m.emf(m.emf_bitmap(*m.dib(4))),
        "spelt.emf": m.emf(*(m.plus_text(c) + m.emf_text(c, 0, 0) for c in "no fee")),
        "loose.emf": m.emf(m.emf_font(0), m.emf_text(" ", 0, 0), m.emf_text("n", 10, 0),
                           m.emf_text("o", 27, 0)),
        "plain.wmf": m.wmf(m.wmf_font(161), m.wmf_text("χρέος".encode("cp1253"), 0, 0),
                           m.wmf_spaced_text(b"reb", 0, 30), m.wmf_spaced_text(b"ate", 30, 30),
                           placeable=22),
        "letters.wmf": m.wmf(m.wmf_font(0), *(m.wmf_text(letter, x, 0) for letter, x in
                                              ((b"n", 0), (b"o", 11), (b"a", 40))), placeable=24),
        "both.wmf": m.wmf(m.wmf_enhanced(m.emf(m.emf_text("契約", 0, 0))), m.wmf_text(b"??", 0, 0)),
    })

    assert [item.text.split() for item in items] == [
        ["indemnité", "cell", "below"], ["долг"], ["größer"], [], ["no", "fee"], ["no"],
        ["χρέος", "rebate"], ["no", "a"], ["契約"]]
    assert [item.type for item in items] == ["image/emf"] * 6 + ["image/wmf"] * 3
    assert not any(item.reason or item.children for item in items)


def test_bitmaps_are_children(read):
    info, pixels = m.dib()
    emf, wmf, plus = read({"a.emf": m.emf(m.emf_bitmap(info, pixels)),
                           "a.wmf": m.wmf(m.wmf_record(0xf43, bytes(22) + info + pixels)),
                           "b.emf": m.emf(m.plus_image(b"twelve bytes"))}, "--no-ocr")

    for (bitmap,) in emf.inside(), wmf.inside():
        assert (bitmap.type, bitmap.content[14:]) == ("image/bmp", info + pixels)
    assert [child.content for child in plus.inside()] == [b"twelve bytes"]


def test_what_cannot_be_read_is_listed(read):
    kept = m.emf_text("kept", 0, 0)
    items = read({"glyphs.emf": m.emf(kept, m.emf_text("xy", 0, 9, options=0x10)),
                  "cut.emf": m.emf(kept, kept)[:-30],
                  "cut.wmf": m.wmf(m.wmf_text(b"kept", 0, 0))[:-3]})

    assert [(item.text.strip(), item.reason) for item in items] == [
        ("kept", "unsupported"), ("kept", "corrupt"), ("kept", "corrupt")]
