"""Office's XML formats, from the pieces of XML that a test is about."""
import base64
import io
import posixpath
import struct
import zipfile

OPEN = "http://schemas.openxmlformats.org/"
SPACES = dict(
    w=OPEN + "wordprocessingml/2006/main", x=OPEN + "spreadsheetml/2006/main",
    p=OPEN + "presentationml/2006/main", a=OPEN + "drawingml/2006/main",
    c=OPEN + "drawingml/2006/chart", dgm=OPEN + "drawingml/2006/diagram",
    wp=OPEN + "drawingml/2006/wordprocessingDrawing", mc=OPEN + "markup-compatibility/2006",
    r=OPEN + "officeDocument/2006/relationships", v="urn:schemas-microsoft-com:vml",
    dsp="http://schemas.microsoft.com/office/drawing/2008/diagram",
    tc="http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments",
    vs="http://schemas.microsoft.com/office/visio/2012/main",
    cp=OPEN + "package/2006/metadata/core-properties", dc="http://purl.org/dc/elements/1.1/",
    dcterms="http://purl.org/dc/terms/", ep=OPEN + "officeDocument/2006/extended-properties",
    op=OPEN + "officeDocument/2006/custom-properties",
    vt=OPEN + "officeDocument/2006/docPropsVTypes")
OFFICE = "application/vnd.openxmlformats-officedocument."
WORD, EXCEL = OFFICE + "wordprocessingml.document", OFFICE + "spreadsheetml.sheet"
SLIDES = OFFICE + "presentationml.presentation"


def xml(root, body="", attributes="", spaces=SPACES):
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in spaces.items()
                        if f"{prefix}:" in root + body + attributes)
    return f"<{root} {declared} {attributes}>{body}</{root}>"


def zipped(parts, method=zipfile.ZIP_DEFLATED, streamed=False):
    """`streamed` puts each member's size after it, as Java and LibreOffice do."""
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    out = Pipe() if streamed else io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return out.getvalue()


def relations(links):
    """Each link is a type and a target. Their ids are rId1 and so on."""
    return f'<Relationships xmlns="{OPEN}package/2006/relationships">' + "".join(
        f'<Relationship Id="rId{number}" Type="{SPACES["r"]}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for number, (kind, target) in enumerate(links, 1)) + "</Relationships>"


def linked(name, content, links):
    """A part, and those that it names as (type, target, content). None leaves one out."""
    folder, base = posixpath.split(name)
    parts = {posixpath.join(folder, "_rels", base + ".rels"): relations(
        link[:2] for link in links), name: content}
    for _, target, inner in links:
        if inner is not None:
            parts[posixpath.normpath(posixpath.join(folder, target)).lstrip("/")] = inner
    return parts


def package(main_type, main, content, links=(), properties=()):
    types = (f'<Types xmlns="{OPEN}package/2006/content-types"><Override PartName="/{main}" '
             f'ContentType="{main_type}.main+xml"/></Types>')
    root = linked("", None, [("officeDocument", main, None), *properties])
    del root[""]
    return {"[Content_Types].xml": types} | root | linked(main, content, links)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text):
    return f"<w:p>{text if text.startswith('<') else run(text)}</w:p>"


def word(body, links=(), main="word/document.xml", **more):
    return package(WORD, main, xml("w:document", f"<w:body>{body}</w:body>"), links, **more)


def list_level(number, pattern, numeral="decimal", more="", start=1):
    return (f'<w:lvl w:ilvl="{number}"><w:start w:val="{start}"/><w:numFmt w:val="{numeral}"/>'
            f'{more}<w:lvlText w:val="{pattern}"/></w:lvl>')


def numbering(definitions, instances):
    """The link to the part. An instance is (definition, overrides); they count from 1."""
    return "numbering", "numbering.xml", xml("w:numbering", "".join(
        f'<w:abstractNum w:abstractNumId="{i}">{levels}</w:abstractNum>'
        for i, levels in enumerate(definitions)) + "".join(
        f'<w:num w:numId="{i}"><w:abstractNumId w:val="{definition}"/>{overrides}</w:num>'
        for i, (definition, overrides) in enumerate(instances, 1)))


def in_list(number=None, level=None):
    return "<w:numPr>" + "".join(f'<w:{name} w:val="{value}"/>' for name, value in dict(
        ilvl=level, numId=number).items() if value is not None) + "</w:numPr>"


def listed(properties, text="x"):
    return paragraph(f"<w:pPr>{properties}</w:pPr>{run(text)}")


def sheet(rows, more=""):
    return xml("x:worksheet", f"<x:sheetData>{rows}</x:sheetData>{more}")


def text_row(text, attributes=""):
    return (f'<x:row {attributes}><x:c t="inlineStr"><x:is><x:t>{text}</x:t></x:is></x:c>'
            "</x:row>")


def excel(sheets, strings=(), formats=(), hidden=(), book="", links=()):
    """Style N has formats[N - 1], which is a code or the number of a built-in one."""
    listed = "".join(
        f'<x:sheet name="{name}" r:id="rId{number}"'
        + (' state="veryHidden"/>' if name in hidden else "/>")
        for number, name in enumerate(sheets, 1))
    ids = [each if isinstance(each, int) else 164 + i for i, each in enumerate(formats)]
    codes = "".join(f"<x:numFmt numFmtId='{id}' formatCode='{code}'/>"
                    for id, code in zip(ids, formats) if id != code)
    styles = xml("x:styleSheet", f"<x:numFmts>{codes}</x:numFmts><x:cellStyleXfs>"
                 '<x:xf numFmtId="9"/></x:cellStyleXfs><x:cellXfs>'
                 + "".join(f'<x:xf numFmtId="{id}"/>' for id in [0, *ids]) + "</x:cellXfs>")
    shared = xml("x:sst", "".join(f"<x:si>{each}</x:si>" for each in strings))
    return package(
        EXCEL, "xl/workbook.xml", xml("x:workbook", f"{book}<x:sheets>{listed}</x:sheets>"),
        [*(("worksheet", f"worksheets/sheet{number}.xml", content)
           for number, content in enumerate(sheets.values(), 1)),
         ("styles", "styles.xml", styles), ("sharedStrings", "sharedStrings.xml", shared), *links])


def drawn(*paragraphs):
    return "".join(f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>" for text in paragraphs)


def shape(*paragraphs, placeholder="body", attributes=""):
    return (f'<p:sp><p:nvSpPr><p:cNvPr {attributes}/><p:nvPr><p:ph type="{placeholder}"/></p:nvPr>'
            f"</p:nvSpPr><p:txBody>{drawn(*paragraphs)}</p:txBody></p:sp>")


def slides(contents, links=()):
    """The slides are stored and related in the reverse of their order."""
    count = len(contents)
    listed = "".join(f'<p:sldId id="{256 + i}" r:id="rId{count - i}"/>' for i in range(count))
    return package(SLIDES, "ppt/presentation.xml",
                   xml("p:presentation", f"<p:sldIdLst>{listed}</p:sldIdLst>"),
                   [*(("slide", f"slides/slide{number}.xml", content)
                      for number, content in enumerate(reversed(contents), 1)), *links])


def visio(shapes):
    pages = xml("vs:Pages", '<vs:Page Name="Floor plan"><vs:Rel r:id="rId1"/></vs:Page>')
    return (package("application/vnd.ms-visio.drawing", "visio/document.xml",
                    xml("vs:VisioDocument"), [("pages", "pages/pages.xml", None)])
            | linked("visio/pages/pages.xml", pages,
                     [("page", "page1.xml", xml("vs:PageContents", shapes))]))


def xps(glyphs):
    space = 'xmlns="http://schemas.microsoft.com/xps/2005/06"'
    return package("application/vnd.ms-package.xps-fixeddocumentsequence", "all.fdseq",
                   f"<FixedDocumentSequence {space}/>") | {
        "Pages/1.fpage": f"<FixedPage {space}>{glyphs}</FixedPage>", "Fonts/1.odttf": b"\1\2"}


def flat(parts):
    def data(content):
        if isinstance(content, str):
            return f"<pkg:xmlData>{content}</pkg:xmlData>"
        return f"<pkg:binaryData>{base64.encodebytes(content).decode()}</pkg:binaryData>"

    return ('<?xml version="1.0"?><?mso-application progid="Word.Document"?><pkg:package '
            'xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">' + "".join(
                f'<pkg:part pkg:name="/{name}">{data(content)}</pkg:part>'
                for name, content in parts.items() if "[" not in name) + "</pkg:package>").encode()


def word_2003(body):
    return xml("w:wordDocument", body, spaces=dict(
        w="http://schemas.microsoft.com/office/word/2003/wordml",
        wx="http://schemas.microsoft.com/office/word/2003/auxHint",
        aml="http://schemas.microsoft.com/aml/2001/core",
        o="urn:schemas-microsoft-com:office:office")).encode()


def excel_2003(body):
    space = "urn:schemas-microsoft-com:office:"
    return xml("Workbook", body, f'xmlns="{space}spreadsheet"',
               dict(ss=space + "spreadsheet", x=space + "excel")).encode()


def record(kind, *fields):
    """Of a binary workbook. A str is written with its length, and an int in four bytes."""
    def seven_bits(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + seven_bits(
            number >> 7)

    def field(value):
        if isinstance(value, str):
            units = value.encode("utf-16-le")
            return field(len(units) // 2) + units
        if isinstance(value, bytes):
            return value
        return struct.pack("<d" if isinstance(value, float) else "<I", value)

    body = b"".join(map(field, fields))
    return seven_bits(kind) + seven_bits(len(body)) + body


def binary_excel():
    def row(flags=0):
        return record(0, 0, 0, struct.pack("<HBB", 300, 0, flags), bytes(5))

    def column(flags):
        return struct.pack("<H", flags)

    formula = b"\x17" + struct.pack("<H", 7) + "Overdue".encode("utf-16-le")
    cells = (record(145) + row() + record(7, 0, 0, 0) + record(5, 1, 1, 1234.5)
             + record(2, 2, 2, 42004 << 2 | 2) + record(2, 3, 0, 1250 << 2 | 3)
             + row(0x10) + record(6, 0, 0, "Inline 𐌲") + record(4, 1, 0, b"\1")
             + record(8, 2, 0, "Paid", bytes(2), len(formula), formula, 0) + record(146)
             + record(479, bytes(2), "&CTop &Bsecret", 0xffffffff))
    styles = (record(278) + record(44, column(164), "#,##0.00") + record(626)
              + record(47, 9 << 16) + record(627) + record(617)
              + b"".join(record(47, id << 16) for id in (0, 164, 14)) + record(618))
    cache = record(179) + record(183, bytes(20), "Amount") + record(189, column(0x40), 0)
    cache += record(189, column(8), 0)
    return package("application/vnd.ms-excel.sheet.binary.macroEnabled", "xl/workbook.bin",
                   record(153, 1, 0, "") + record(156, 1, 1, "rId1", "Ledger"), [
                       ("worksheet", "worksheets/sheet1.bin", cells),
                       ("styles", "styles.bin", styles),
                       ("sharedStrings", "sharedStrings.bin", record(19, b"\0", "Total")),
                       ("comments", "comments1.bin", record(637, b"\0", "Check this")),
                       ("pivotCacheDefinition", "pivotCacheDefinition1.bin", cache),
                       ("pivotCacheRecords", "pivotCacheRecords1.bin", record(33, 77.5, "Acme"))])


def fuzz_seeds():
    changed = paragraph(run("a ") + f"<w:del>{run('b')}</w:del><w:ins>{run('c')}</w:ins>")
    box = f"<w:txbxContent>{changed}</w:txbxContent>"
    letter = word(f"<w:p><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}"
                  "</mc:Fallback></mc:AlternateContent></w:p>",
                  [("image", "media/a.png", b"x"), ("vmlDrawing", "a.vml", "<xml><br></xml>")])
    cells = sheet('<x:row><x:c t="s"><x:f>"a"</x:f><x:v>0</x:v></x:c><x:c s="1" t="d">'
                  "<x:v>2020-01-02</x:v></x:c></x:row>",
                  '<x:oddHeader>&amp;"A"&amp;12&amp;K000000a</x:oddHeader>')
    book = excel({"A": cells}, ["<x:t>a_x000D_</x:t>"], ["d mmm"])
    contract = word(listed(in_list(1, 1)), [numbering(
        [list_level(0, "%1", "ordinalText") + list_level(1, "%1.%2", "lowerRoman")], [(0, "")])])
    for parts in (letter, contract, book, slides([xml("p:sld", shape("a"))]), binary_excel(),
                  visio("<vs:Text>a</vs:Text>"), xps('<Glyphs UnicodeString="a"/>')):
        yield zipped(parts, zipfile.ZIP_STORED)
        yield flat(parts)
    yield zipped(letter, streamed=True)[:-30]
    yield word_2003(changed + '<w:binData w:name="wordml://a">YQ==</w:binData>')
    yield excel_2003('<Style ss:ID="a"><NumberFormat ss:Format="Fixed"/></Style><Row>'
                     '<Cell ss:StyleID="a"><Data ss:Type="Number">1</Data></Cell></Row>')
