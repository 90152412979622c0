"""Plain text, and the formats that are text underneath."""
import random

from builders.rtf import document
from builders.texts import FILE, calendar, card, flat, folded, uuencoded

SVG = '<svg xmlns="http://www.w3.org/2000/svg">'
NOISE = b"\x93" + random.Random(1).randbytes(6000)


def read_all(read, documents):
    return read({str(number): each for number, each in enumerate(documents)})


def assert_phrases(read, cases, media_type, reason=None):
    """Each case is a document, and the phrases that its text must hold."""
    for item, phrases in zip(read_all(read, cases), cases.values()):
        text = " ".join(item.text.split())
        assert [phrase for phrase in phrases if phrase not in text] == [], text
        assert (item.type, item.reason) == (media_type, reason), text


def test_prose_that_starts_like_markup_is_plain(read):
    texts = ["<draft> not for release", "<b@example.org> wrote </3 to <c@example.org>",
             "<Note>see</Note> below", "<<< merge", "{name} owes C:\\users", "[1] See \"Terms\"",
             "[2024-01-02 10:00] started", "[section]\nkey=\"a\"\n", "[1]", '// a\n"b"',
             "Begin: now",
             "begin 644 days ago\nwe met\n", "Content-Transfer-Encoding: base64\n\nis a header.\n",
             "Dear all, hello\nYes, we can\nNo, we cannot\n", "\tone;\n\ttwo;\n\tthree;\n"]

    for item, text in zip(read_all(read, texts), texts):
        assert (item.text, item.type, item.reason, item.children) == (text, "text/plain", None, [])


def test_tables_have_their_own_type_and_keep_every_word(read):
    rows = 'name,sum,note\r\nAcme,100,"late, ""again""\nand short"\r\nZoë,200,paid\r\n'
    tables = [rows, "\ufeff" + rows.replace(",", ";"), "Sums due\n\n" + rows.replace(",", "|"),
              rows.replace(",", "\t").encode("utf-16")]

    items = read_all(read, tables)

    assert [item.type for item in items] == ["text/csv"] * 3 + ["text/tab-separated-values"]
    assert all(item.has('200 AND "acme 100 late again and short" AND zoë') for item in items)


def test_a_terminals_colours_are_no_part_of_words(read):
    item = read({"log": "was \x1b[1;31m\x1b[Kover\x1b[mdue\x1b[2Cagain\n" * 50001})

    assert (item.text, item.reason) == ("was overdue again\n" * 50001, None)


def test_xml(read):
    declared = '<?xml version="1.0" encoding="%s"?><a>долг</a>'
    assert_phrases(read, {
        '<a b="in &#233;t&#xe9;">one <!-- aside -->two<![CDATA[ <three> ]]></a>':
            ["one two <three>", "in été", "aside"],
        '<!DOCTYPE a [<!ENTITY co "Acme">]><a>&co;s debt</a>': ["Acmes debt"],
        "<r><x>one</x><x>two</x><y>in<z>dem</z>nity</y><urgent/></r>":
            ["one two", "indemnity", "urgent"],
        "<a><![CDATA[pay <b>the</b>&nbsp;s&#117;m]]></a>": ["pay the sum"],
        "<table><row><c>one</c><c>two</c></row></table>": ["one two"],
        "<entry>caf&#233;</entry>\n<entry>second</entry>\n": ["café second"],
        (declared % "koi8-r").encode("koi8-r"): ["долг"],
        (declared % "utf-16").encode("utf-16"): ["долг"],
        "\n" + declared % "utf-16": ["долг"],
        '<?xml version="1.0"?><a><![CDATA[<html>]]>word</a>': ["word"],
    }, "application/xml")


def test_malformed_xml_loses_no_words(read):
    start = '<?xml version="1.0"?>'
    assert_phrases(read, {start + "<a>caf&#233; <b c='buried>d</a>": ["café", "buried"],
                          start + "<a>AT&T and 1 < 2 buried</b>": ["AT&T", "buried"],
                          start + "<a>kept <!-- buried": ["kept", "buried"]},
                   "application/xml", "corrupt")


def test_an_outside_entity_is_not_loaded(read, tmp_path):
    (tmp_path / "outside").write_text("leaked")

    item = read({"a": f'<!DOCTYPE a [<!ENTITY e SYSTEM "{tmp_path}/outside">]><a>kept &e;</a>'})

    assert (item.text.split(), item.reason) == (["kept", "a"], "unsupported")


def test_svg_and_html(read):
    svg, xhtml, fragment, page = read_all(read, [
        SVG + '<style>a{}</style><path d="M1 2"/>'
        '<text>re<tspan>ba</tspan>te</text><text>due</text></svg>',
        b'<?xml version="1.0" encoding="koi8-r"?><!-- a --><html><p>\xc4<b>\xcf</b></p></html>',
        "<div>caf&eacute;</div> after",
        '<html><meta name="DC.Creator" content="Drafter"><meta name=changed content=2020-01-02>'])

    assert (svg.type, svg.text.split()) == ("image/svg+xml", ["rebate", "due"])
    assert (xhtml.type, xhtml.text.split()) == ("application/xhtml+xml", ["до", "a"])
    assert (fragment.type, fragment.text.split()) == ("text/html", ["café", "after"])
    assert (page.properties["author"], page.date) == (["Drafter"], "2020-01-02T00:00:00Z")


def test_html_is_read_as_browsers_read_it(read):
    assert_phrases(read, {
        "<p>it&#146;s &#x8a;koda &#55357;&#56832; a&#12;b\vc&nbspd &#60;e&#62;</p>":
            ["it’s Škoda 😀 a b c d <e>"],
        "<p>see <![if !supportLists]>1. <![endif]>first<!--[if mso]>x<![endif]--> item</p>":
            ["see 1. first item"],
        "<p><!--[if vml]><v:textbox>re<b>bate</b> caf&eacute;<![endif]--></p>": ["rebate café"],
        "<b>re</b>bate <font>is</font color=red> due": ["rebate is due"],
        "<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF=x>our bank</A>": ["our bank"],
        b'<meta content="text/html; charset=unicode">caf\xe9 bill': ["café bill"],
        b'<meta charset="utf-16">caf\xe9 bill': ["café bill"],
    }, "text/html")


def test_a_tag_that_never_ends_loses_no_words(read):
    item = read({"a": "<html>if a <b then pay" + " and" * 50})

    assert item.reason == "corrupt" and "then pay" in item.text


def test_an_encoding_that_is_unnamed_or_misnamed_is_found(read):
    mainframe, belied, spaced = read_all(read, [
        "PAY THE SUM OF 100 TO Müller".encode("cp037"),
        b'<?xml version="1.0" encoding="utf-16"?><a>caf\xe9</a>',
        ("これは\u3000わたしの\u3000ものです\u3000" * 9).encode("cp932")])

    assert "SUM OF 100 TO Müller" in mainframe.text and "café" in belied.text
    assert "わたしの" in spaced.text
    assert (mainframe.reason, belied.reason) == (None, None)


def test_json(read):
    assert_phrases(read, {
        r'{"a": "one\ntwo\tcaf\u00e9 \ud83d\ude00 \"q\" C:\\new"}': ['one two café 😀 "q" C:\\new'],
        '// note\n{"a": "<p>pay <b>the</b>&nbsp;caf&eacute;<br>now</p>"}': ["pay the café now"],
        r'{"a": "was \u001b[31mlate\u001b[0m again"}': ["was late again"],
        r'[1.5e3, null, "a\nb"]'.encode("utf-16"): ["a b"],
        '{"a": "' + r"\u00e9t\u00e9\n" * 100001 + 'last"}': ["été " * 100001 + "last"],
        '{"a": "%s"}' % flat(b"a short note that is hidden from a plain reading"): ["short note"],
    }, "application/json")


def test_json_lines_and_malformed_json(read):
    lines, cut, path = read_all(read, ['{"a": "b\\nc"}\n{"a": 2}\n', r'{"a": ["caf\u00e9 last',
                                       r'{"a": "C:\temp\users"}'])

    assert (lines.type, lines.reason) == ("application/x-ndjson", None)
    assert (cut.reason, path.reason) == ("corrupt", "corrupt")
    assert cut.has('"café last"') and path.has("temp AND users")


def test_encoded_files_are_children(read):
    part = 'see\n--b\nContent-Type: text/plain;\n name="letter.txt"\nContent-Transfer-Encoding: '
    quoted = FILE.decode().replace("reb", "=72e=\nb")
    named = [f"see\n{uuencoded('letter.txt', FILE)}after",
             f"see\nbegin-base64 644 letter.txt\n{folded(FILE)}====\nafter",
             f"{part}base64\n\n{folded(FILE)}\n--b--\nafter",
             f"{part}quoted-printable\n\n{quoted}--b--\nafter",
             f'<html><a download=letter.txt href="data:text/plain;base64,{flat(FILE)}">after</a>',
             calendar(f"ATTACH;ENCODING=BASE64;X-FILENAME=letter.txt:\n {flat(FILE)}\nX:after")]
    unnamed = [f"see ![a](data:text/plain;base64,{flat(FILE)}) after",
               f"<a><b>\n{folded(FILE)}</b>after</a>", f'<a b="{flat(FILE)}">after</a>',
               f"<a><b>{FILE.hex()}</b>after</a>",
               '{"a": "%s", "b": "after"}' % folded(FILE).replace("\n", "\\r\\n"),
               f'{SVG}<image href="data:;base64,{flat(FILE)}"/><text>after</text></svg>',
               card("2.1", b"PHOTO;BASE64:\r\n%s\r\nNOTE:after" % folded(FILE).encode()),
               card("4.0", b"PHOTO:data:image/png;base64,%s\r\nNOTE:after" % flat(FILE).encode())]

    items = read_all(read, named + unnamed)

    for number, item in enumerate(items):
        (child,) = item.inside()
        assert (child.content, item.reason) == (FILE, None), number
        assert (child.name == "letter.txt") == (number < len(named)) and "after" in item.text


def test_a_file_saved_as_base64_is_decoded(read):
    inner = document("in" + "{}" * 100 + "side")

    (child,) = read({"a.b64": folded(inner)}).inside()

    assert (child.content, child.text.strip()) == (inner, "inside")


def test_an_unknown_encoded_file_is_listed_but_a_key_is_not(read):
    large, key, cut = read_all(read, [f"<a>{flat(NOISE)}</a>", f"<a>{flat(NOISE[:900])}</a>",
                                      uuencoded("a", FILE)[:500]])

    assert [(child.content, child.reason) for child in large.inside()] == [(NOISE, "unsupported")]
    assert (key.children, key.reason) == ([], None) and flat(NOISE[:900]) in key.text
    assert cut.reason == "corrupt" and cut.inside()[0].content.startswith(FILE[:200])


def test_an_event(read):
    start = 'DTSTART;TZID="Eastern Standard Time":2024%s01T090000\n'
    summer, winter, day, cut = read_all(read, [calendar(
        start % "07" + "SUMMARY:Price\\, vol\n ume\nDESCRIPTION:one\\ntwo\n"
        'ORGANIZER;CN="Sales: East":mailto:sales@Example.org\nATTENDEE:MAILTO:buyer@example.com\n'
        "X-ALT-DESC;FMTTYPE=text/html:<p>caf&eacute\\;</p>\n"
        "BEGIN:VALARM\nSUMMARY:Reminder\nEND:VALARM"), calendar(start % "01"),
        calendar("DTSTART;VALUE=DATE:20240305"), calendar("SUMMARY:kept")[:-20]])

    wanted = {"subject": ["Price, volume"], "from": ["Sales: East <sales@Example.org>"],
              "to": ["buyer@example.com"], "fromdomain": ["example.org"]}
    assert {name: summer.properties[name] for name in wanted} == wanted
    assert (summer.type, summer.reason) == ("text/calendar", None)
    assert summer.has('"one two" AND café AND reminder')
    assert [item.date for item in (summer, winter, day)] == [
        "2024-07-01T13:00:00Z", "2024-01-01T14:00:00Z", "2024-03-05T00:00:00Z"]
    assert cut.reason == "corrupt" and "kept" in cut.text


def test_cards(read):
    assert_phrases(read, {
        card("2.1", b"NOTE;CHARSET=koi8-r;ENCODING=QUOTED-PRINTABLE:=C4=CF=\r\n=CC=C7=0D=0Anext"):
            ["долг next"],
        card("2.1", b"NOTE:two\r\n words in C:\\temp"): ["two words in C:\\temp"],
        card("3.0", b"item1.NOTE:caf\xc3\r\n \xa9\\nnext\r\nstray words"):
            ["café next", "stray words"],
        card("4.0", b'ADR;LABEL="1 Quay^nLeeds":;;Dock'): ["1 Quay Leeds", "Dock"],
        card("3.0", "FN:Zo\r\n ë".encode()).decode().encode("utf-16"): ["Zoë"],
    }, "text/vcard")


def test_files_without_a_reader_are_named(read):
    starts = {b"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d": "application/onenote",
              b"\0\1\0\0Standard ACE DB\0": "application/x-msaccess",
              b"AC1032\0\0": "image/vnd.dwg", b"wOF2\0\1": "font/woff2"}

    *items, prose = read_all(read, [*(start + NOISE for start in starts), b"AC10 is our caf\xe9"])

    assert [(item.type, item.reason) for item in items] == [
        (media_type, "unsupported") for media_type in starts.values()]
    assert prose.type == "text/plain"
