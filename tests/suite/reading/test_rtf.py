"""RTF."""
from builders.metafiles import dib
from builders.rtf import document, embedded, escaped, ole1, package


def read_bodies(read, cases):
    """Each case is a body or a whole document, and the words of each line that it must give."""
    items = read({f"{number}.rtf": body if isinstance(body, bytes) else document(body)
                  for number, body in enumerate(cases)})
    for item, expected in zip(items, cases.values()):
        lines = [" ".join(line.split()) for line in item.text.splitlines() if line.strip()]
        assert (lines, item.reason, item.type) == (expected, None, "application/rtf")
    return items


def test_encodings(read):
    japanese = escaped("表示契約", "cp932")
    read_bodies(read, {
        r"caf\'e9 {\f1 " + escaped("долг", "cp1251") + r"} \'e9t\'e9": ["café долг été"],
        document(r"\f4 " + escaped("żółć", "cp1250"), r"\ansi\ansicpg1250"): ["żółć"],
        document(r"\f4 caf\'8e", r"\mac"): ["café"],
        r"\f2 " + japanese[:4] + "\r\n{\\b " + japanese[4:] + "}": ["表示契約"],
        r"\f2 \'95\\": ["表"],
        r"\loch\f0\dbch\af2 " + japanese + r"\hich\f0 \'e9": ["表示契約é"],
        r"\u1076?a{\uc2\u1086\'3f\'3fb}{\uc0\u1083 c}\u-10179?\u-8704?": ["дaоbлc😀"],
        r"{\upr{old}{\*\ud{n\u233 ?w}}}": ["néw"],
        rb"{\rtf1{\fonttbl{\f1 Arial Cyr;}}\f1\'e4\'e0}": ["да"],
        r"thanks{\f3 J}": ["thanks J"],
        r"a{\*\unknown\bin3 }{}}b \{c\}": ["ab {c}"],
    })


def test_words_are_neither_split_nor_glued(read):
    read_bodies(read, {
        "in{\\b dem}\\-ni\r\nty third\\_party\\~risk": ["indemnity third-party risk"],
        r"\trowd one\cell two\cell\row three\line four\par five":
            ["one two", "three", "four", "five"],
        r"{\colortbl;\red0;}{\stylesheet{\s1 Heading;}}{\*\generator X}only": ["only"],
        r"one\chftn{\footnote note}two": ["one two", "note"],
        r"a{\field{\*\fldinst EQ \\o(\\s\\up 9(up),B)}{\fldrslt}}c":
            ["aBc", r"EQ \o(\s\up 9(up),B)"],
        r"a \*\odd star in the text": ["a star in the text"],
        r"first} after a stray brace{": ["first after a stray brace"],
    })


def test_what_sits_within_a_sentence_follows_it(read):
    def within(inset):
        return "pay the " + inset + r"whole sum\par next"

    def then(*asides):
        return ["pay the whole sum", *asides, "next"]

    items = read_bodies(read, {
        within(r"{\*\atnauthor Editor}{\*\annotation too much}"): then("Editor", "too much"),
        within(r"{\deleted re}{\deleted\b duced }"): then("reduced", "pay the reduced whole sum"),
        within(r"{\deleted old}{\revised\b0 \tab}{ }"): then("old", "pay the old whole sum"),
        within(r"{\revised}"): then(),
        within(r"{\v secret}"): then("secret"),
        within(r"{\footnote see {\field{\*\fldinst REF a}{\fldrslt this}} note}{\footnote other}"):
            then("see this note", "REF a", "other"),
        within(r"{\header top}{\footerf bottom}"): then("top", "bottom"),
        within(r"{\shp{\*\shpinst{\sp{\sn fillColor}{\sv 255}}{\sp{\sn gtextUNICODE}{\sv DRAFT}}"
               r"{\shptxt boxed}}{\shprslt boxed}}"): then("DRAFT", "boxed"),
        r'see {\field{\*\fldinst HYPERLINK "https://example.org/a"}{\fldrslt our}} terms':
            ["see our terms", 'HYPERLINK "https://example.org/a"'],
    })

    assert [item.properties.get("hidden") for item in items] == [
        ["comments"], ["changes"], ["changes"], ["changes"], ["text"], None, None, None, None]


def test_properties(read):
    item = read({"a.rtf": document(
        r"{\info{\title Caf\'e9}{\subject Lease}{\author Drafter}{\operator Editor}{\nofpages3}"
        r"{\*\company Acme}{\creatim\yr2019\mo3\dy4\hr5\min6}{\revtim\yr2020\mo1\dy2}}body")})

    wanted = {"title": ["Café"], "subject": ["Lease"], "author": ["Drafter", "Editor"],
              "pages": ["3"], "created": ["2019-03-04T05:06:00Z"]}
    assert {name: item.properties[name] for name in wanted} == wanted
    assert item.date == "2020-01-02T00:00:00Z"
    assert item.text.split() == ["body", "Acme"]


def test_html_that_mail_wraps(read):
    item = read({"a.rtf": document(
        r'{\*\htmltag <p title="tip">}caf\'e9 {\*\htmltag &amp;}\htmlrtf & twice\htmlrtf0  bar'
        r"{\*\mhtmltag <i>old}{\*\htmltag </p>}", r"\ansi\fromhtml1")})

    assert item.text.split() == ["café", "&", "bar", "tip"]


def test_objects_and_pictures_are_children(read):
    info, pixels = dib()
    item = read({"a.rtf": document(
        embedded(ole1(b"Package", package("договор.txt", b"inner words")), r"{\pict 6963 6f6e}") +
        embedded(ole1(b"Word.Document.8", b"native")) +
        embedded(ole1(b"Excel.Sheet.8", b"", b"C:\\linked.xls\0", linked=True)) +
        embedded(ole1(b"Package", b"\2\0a\0b\0\0\0\1\0\1\0C:\\shortcut.doc\0")) +
        r"{\*\shppict{\pict{\*\blipuid 00ff}\pngblip 6865" + "\r\n" + r"78}}{\nonshppict{\pict 00}}"
        r"{\pict\jpegblip\bin4 {raw}{\pict\dibitmap0 " + (info + pixels).hex() + "}")}, "--no-ocr")

    *files, bitmap = children = item.inside()
    assert [child.content for child in files] == [b"inner words", b"native", b"hex", b"{raw"]
    assert (children[0].name, bitmap.type) == ("договор.txt", "image/bmp")
    assert bitmap.content[bitmap.content[10]:] == pixels
    assert "linked.xls" in item.text and "shortcut.doc" in item.text
    assert (item.reason, item.properties["hidden"]) == (None, ["files"])


def test_faults_are_listed_and_keep_the_words(read):
    items = read({
        "cut.rtf": document(r"kept{\footnote too}")[:-2],
        "object.rtf": document("kept too" + embedded(ole1(b"X", b"native")[:-2])),
        "page.rtf": document(r"kept too \f4\'e9", r"\ansicpg9999"),
        "deep.rtf": document("kept too" + "{" * 20000),
    })

    assert [item.reason for item in items] == ["corrupt", "corrupt", "corrupt", "limit"]
    assert all(item.text.split()[:2] == ["kept", "too"] for item in items)


def test_a_large_document_is_read_across_its_pieces(read):
    line = r"{\f2 " + escaped("契約", "cp932") + r"} \u233?t\'e9\par "

    assert read({"a.rtf": document(line * 40001)}).text.split() == ["契約", "été"] * 40001


def test_revisers_are_found_but_not_the_placeholder_before_them(read):
    read_bodies(read, {r"{\*\revtbl {Unknown;}{Lee;}}Terms": ["Terms", "Lee;"],
                       "Unknown;": ["Unknown;"]})


def test_a_style_sheet_that_swallows_the_body_is_listed(read):
    item = read({"a.rtf": rb"{\rtf1{\stylesheet{\s1 Heading;}\pard words\par}}"})

    assert item.reason == "corrupt"
