"""Word's XML formats."""
from builders.ooxml import OPEN, WORD, drawn, flat, paragraph, run, word, word_2003, xml, zipped


def hidden(item):
    return sorted(item.properties.get("hidden", []))


def deleted(text):
    return f'<w:del w:author="Editor"><w:r><w:delText>{text}</w:delText></w:r></w:del>'


def test_words_are_whole_and_apart(read):
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("left", "right"))
    item = read({"a": zipped(word(
        '<w:p>\n <w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr>\n ' + run("indem") + "\n "
        + run("nity", "<w:b/>") + "<w:r><w:tab/><w:t>third</w:t><w:noBreakHyphen/><w:t>par</w:t>"
        "<w:softHyphen/><w:t>ty</w:t><w:br/></w:r><w:sdt><w:sdtContent>" + run("filled in")
        + f"</w:sdtContent></w:sdt></w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>"))})
    assert (item.type, item.reason, hidden(item)) == (WORD, None, [])
    assert item.text == "indemnity\tthird-party\nfilled in\nleft\nright\n"


def test_a_changed_sentence_is_found_in_both_wordings(read):
    item = read({"a": zipped(word(
        paragraph(run("we ") + deleted("ref") + deleted("use to") + f"<w:ins>{run('will')}</w:ins>"
                  + run(" pay"))
        + paragraph(run("net") + f"<w:moveFrom>{run('gross')}</w:moveFrom>")))})
    assert item.text == "we will pay\nwe refuse to pay\nnet\nnetgross\ngross\nEditor\n"
    assert hidden(item) == ["changes"]


def test_hidden_text_is_flagged_only_where_it_is_used(read):
    styles = [("styles", "styles.xml", xml(
        "w:styles", '<w:style w:styleId="Ghost"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Heir"><w:basedOn w:val="Ghost"/></w:style>'))]
    direct, styled, plain = read({
        name: zipped(word(paragraph(run("sign ") + run("never ", properties) + run("here")),
                          styles))
        for name, properties in dict(a="<w:vanish/>", b='<w:rStyle w:val="Heir"/>',
                                     c='<w:vanish w:val="0"/>').items()})
    assert direct.text == styled.text == "sign here\nsign never here\n"
    assert [hidden(item) for item in (direct, styled, plain)] == [["text"], ["text"], []]


def test_fields_and_boxes_follow_their_sentence(read):
    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    def box(*texts):
        return f"<w:txbxContent>{''.join(map(paragraph, texts))}</w:txbxContent>"

    item = read({"a": zipped(word(paragraph(
        run("see ") + mark("begin") + "<w:r><w:instrText>REF cla</w:instrText></w:r>"
        "<w:r><w:instrText>use</w:instrText></w:r>" + mark("separate") + run("the ") + mark("end")
        + '<w:r><mc:AlternateContent><mc:Choice><wp:positionH><wp:posOffset>99</wp:posOffset>'
        f'</wp:positionH><wp:docPr descr="a seal"/>{box("boxed")}</mc:Choice><mc:Fallback>'
        f'<v:textpath string="DRAFT"/>{box("boxed", "older words")}</mc:Fallback>'
        "</mc:AlternateContent></w:r>" + run("annex"))))})
    assert item.text == "see the annex\nREF clause\nboxed\nolder words\na seal\nDRAFT\n"


def test_the_other_parts_are_read(read):
    item = read({"a": zipped(word(paragraph("body"), [
        ("header", "header1.xml", xml("w:hdr", paragraph("top"))),
        ("footnotes", "footnotes.xml",
         xml("w:footnotes", f"<w:footnote>{paragraph('below')}</w:footnote>")),
        ("comments", "comments.xml",
         xml("w:comments", f'<w:comment w:author="Counsel">{paragraph("why")}</w:comment>')),
        ("hyperlink", "https://example.org/side%20letter", None),
        ("diagramDrawing", "diagrams/drawing1.xml", xml("dsp:drawing", drawn("step", "stale"))),
        ("diagramData", "diagrams/data1.xml", xml("dgm:dataModel", drawn("step"))),
        ("chart", "charts/chart1.xml", xml(
            "c:chartSpace", "<c:f>Sheet1!A1</c:f><c:numCache><c:formatCode>0%</c:formatCode>"
            "<c:pt><c:v>0.25</c:v></c:pt></c:numCache>")),
        ("theme", "theme/theme1.xml", xml("a:theme", drawn("unseen")))]))})
    assert sorted(item.text.splitlines()) == sorted([
        "body", "top", "below", "why", "Counsel", "https://example.org/side letter", "step",
        "stale", "25%"])
    assert (item.reason, item.children, hidden(item)) == (None, [], ["comments"])


def test_strict_and_flat_forms_read_the_same(read):
    parts = word(paragraph(run("R&amp;D ") + deleted("old")), [("image", "media/a.png", b"dots")])
    strict = {name: content.replace(OPEN + "wordprocessingml/2006",
                                    "http://purl.oclc.org/ooxml/wordprocessingml")
              if isinstance(content, str) else content for name, content in parts.items()}
    assert strict != parts
    for item in read({"strict": zipped(strict), "flat": flat(parts)}):
        assert (item.reason, item.text) == (None, "R&D\nR&D old\nEditor\n")
        assert [(child.name, child.content) for child in item.inside()] == [("a.png", b"dots")]


def test_word_2003(read):
    def note(kind, content):
        return (f'<aml:annotation w:type="Word.{kind}"><aml:content>{content}</aml:content>'
                "</aml:annotation>")

    item = read({"a": word_2003(
        "<o:DocumentProperties><o:Author>Clerk</o:Author><o:Words>9</o:Words>"
        "</o:DocumentProperties>" + paragraph(
            run("pay ") + note("Deletion", run("late ")) + note("Comment", paragraph("sure"))
            + f"<w:r><w:footnote>{paragraph('net')}</w:footnote></w:r>" + run("fees")
            + '<w:binData w:name="wordml://1.txt">aW5uZXI=</w:binData>'))})
    assert (item.type, item.reason) == ("application/vnd.ms-wordml", None)
    assert item.text == "pay fees\npay late fees\nsure\nnet\n"
    assert (item.properties["author"], hidden(item)) == (["Clerk"], ["changes", "comments"])
    assert [(child.name, child.text) for child in item.inside()] == [("1.txt", "inner")]
