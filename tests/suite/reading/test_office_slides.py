"""PowerPoint's and Visio's XML formats, and XPS."""
from builders.ooxml import SLIDES, linked, shape, slides, visio, xml, xps, zipped


def with_notes(notes):
    return slides([None]) | linked("ppt/slides/slide1.xml", xml("p:sld", shape("shown")), [
        ("notesSlide", "../notes1.xml", xml("p:notes", notes))])


def test_slides_are_in_their_order_and_templates_add_only_their_own_words(read):
    template = shape("Click to edit Master title style", "Second level", "Project Falcon")
    item = read({"a": zipped(slides(
        [xml("p:sld", shape("first", "Second level", attributes='descr="a map"')),
         xml("p:sld", shape("last"), 'show="0"')],
        [("slideMaster", "master.xml", xml("p:sldMaster", template)),
         ("slideLayout", "layout.xml", xml("p:sldLayout", template)),
         ("comments", "comment.xml", xml("p:cmLst", "<p:cm><p:text>cut it</p:text></p:cm>"))]))})
    assert (item.type, item.reason) == (SLIDES, None)
    assert item.text == "first\nSecond level\na map\nlast\ncut it\nProject Falcon\n"
    assert item.properties["hidden"] == ["slides", "comments"]
    assert item.properties["pages"] == ["2"]


def test_a_page_of_notes_counts_only_if_it_has_notes(read):
    spoken, empty = read({"a": zipped(with_notes(shape("do not say"))),
                          "b": zipped(with_notes(shape("7", placeholder="sldNum")))})
    assert (spoken.text, spoken.properties["hidden"]) == ("shown\ndo not say\n", ["notes"])
    assert "hidden" not in empty.properties


def test_visio(read):
    item = read({"a": zipped(visio(
        '<vs:Shape><vs:Cell N="Width" V="2.5"/><vs:Section N="Property"><vs:Row>'
        '<vs:Cell N="Value" V="4711"/></vs:Row></vs:Section>'
        '<vs:Text>Ser<vs:cp IX="1"/>ver room</vs:Text></vs:Shape>'))})
    assert (item.reason, item.text) == (None, "Floor plan\nServer room\n4711\n")


def test_xps(read):
    runs = "".join(f'<Glyphs OriginY="{line}" UnicodeString="{text}"/>'
                   for line, text in [(1, "Net "), (1, "in"), (1, "come"), (2, "fell")])
    item, mute = read({"a": zipped(xps(runs)), "b": zipped(xps('<Glyphs Indices="3;4"/>'))})
    assert (item.reason, item.children) == (None, [])
    assert item.text == "Net income\nNet in come\nfell\n"
    assert mute.reason == "unsupported"
