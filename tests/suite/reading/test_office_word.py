"""Word's XML formats."""
from builders.ooxml import (OPEN, WORD, drawn, flat, in_list, list_level, listed, numbering,
                            paragraph, run, word, word_2003, xml, zipped)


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


def test_words_that_were_added_and_then_deleted_stand_apart(read):
    item = read({"a": zipped(word(paragraph(
        run("pay ") + deleted("ten") + f"<w:ins>{deleted('ele') + deleted('ven')}</w:ins>"
        + f"<w:ins>{run('twelve')}</w:ins>" + run(" dollars"))))})
    assert item.text == "pay twelve dollars\npay ten dollars\neleven\nEditor\n"


def test_paragraphs_have_their_numbers(read):
    def style(name, base, properties):
        return (f'<w:style w:styleId="{name}"><w:basedOn w:val="{base}"/>'
                f"<w:pPr>{properties}</w:pPr></w:style>")

    lists = numbering(
        [list_level(0, "Article %1", "upperRoman")
         + list_level(1, "%1.%2", "decimalZero", "<w:isLgl/>")
         + list_level(2, "(%3)", "lowerLetter", '<w:lvlRestart w:val="1"/>'),
         list_level(0, "o", "bullet"), '<w:numStyleLink w:val="Top"/>'],
        [(0, ""), (1, ""), (2, ""),
         (0, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>')])
    styles = ("styles", "styles.xml", xml("w:styles", style("Top", "Normal", in_list(1)) + style(
        "Deep", "Top", in_list(level=1)) + style("Heir", "Deep", in_list(1))
        + style("Ring", "Ring", "")))
    cases = [
        ('<w:pStyle w:val="Top"/>', "Article I x"), ('<w:pStyle w:val="Deep"/>', "1.01 x"),
        (in_list(1, 2), "(a) x"), ('<w:pStyle w:val="Heir"/>', "1.02 x"), (in_list(1, 2), "(b) x"),
        (in_list(2), "x"), ('<w:pStyle w:val="Top"/>' + in_list(0), "x"),
        (in_list(1) + "<w:rPr><w:del/></w:rPr>", "x"), ('<w:pStyle w:val="Ring"/>', "x"),
        (in_list(3), "Article II x"), (in_list(1, 2), "(a) x"), (in_list(4), "Article IX x"),
        (in_list(4), "Article X x")]
    box = f"<w:txbxContent>{listed(in_list(4), 'boxed')}</w:txbxContent>"
    item = read({"a": zipped(word(
        "".join(listed(properties) for properties, _ in cases)
        + f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent>" + listed(in_list(4)), [lists, styles]))})
    assert item.text.splitlines() == [
        *(shown for _, shown in cases), "Article XI boxed", "Article XII x"]


def test_numerals(read):
    cases = [("upperLetter", 28, "BB"), ("lowerRoman", 1994, "mcmxciv"), ("ordinal", 112, "112th"),
             ("ordinal", 23, "23rd"), ("cardinalText", 42, "Forty-two"), ("koreanDigital", 3, "3"),
             ("ordinalText", 18, "Eighteenth"), ("ordinalText", 20, "Twentieth"),
             ("upperRoman", 4000000000, "4000000000")]
    item = read({"a": zipped(word(
        "".join(listed(in_list(i + 1), "") for i in range(len(cases))),
        [numbering([list_level(0, "%1", numeral, start=start) for numeral, start, _ in cases],
                   [(i, "") for i in range(len(cases))])]))})
    assert item.text.splitlines() == [shown for _, _, shown in cases]


def test_the_symbol_font_gives_its_letters(read):
    item = read({"a": zipped(word(paragraph(
        run("TNF-") + '<w:r><w:sym w:font="Symbol" w:char="F061"/>'
        '<w:sym w:font="Wingdings" w:char="F061"/></w:r>'
        + run("\uf0a3 5 \uf06d", '<w:rFonts w:ascii="Symbol"/>') + run("g"))))})
    assert item.text == "TNF-α ≤ 5 μg\n"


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
            '<w:pPr><w:listPr><wx:t wx:val="4.2"/></w:listPr></w:pPr>' + run("pay ")
            + note("Deletion", run("late ")) + note("Comment", paragraph("sure"))
            + f"<w:r><w:footnote>{paragraph('net')}</w:footnote></w:r>" + run("fees")
            + '<w:binData w:name="wordml://1.txt">aW5uZXI=</w:binData>'))})
    assert (item.type, item.reason) == ("application/vnd.ms-wordml", None)
    assert item.text == "4.2 pay fees\n4.2 pay late fees\nsure\nnet\n"
    assert (item.properties["author"], hidden(item)) == (["Clerk"], ["changes", "comments"])
    assert [(child.name, child.text) for child in item.inside()] == [("1.txt", "inner")]
