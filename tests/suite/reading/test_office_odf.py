"""OpenDocument, zipped and flat, and OpenOffice 1."""
from builders import odf
from builders.office_locks import locked_odf
from builders.ooxml import zipped
from harness import write


def hidden(item):
    return sorted(item.properties.get("hidden", []))


def p(text):
    return f"<text:p>{text}</text:p>"


def test_text_in_its_three_forms(read):
    body = (f"<text:tracked-changes><text:changed-region><text:deletion>{p('struck')}"
            "</text:deletion></text:changed-region></text:tracked-changes>\n" + p(
                f"in<text:span>dem</text:span>nity<text:note>{p('below')}</text:note><text:s/>is"
                f"<office:annotation><dc:creator>Counsel</dc:creator>{p('why')}</office:annotation>"
                f" <draw:frame><draw:text-box>{p('boxed')}</draw:text-box></draw:frame>"
                '<text:a xlink:href="https://example.org/">capped</text:a>'))
    old = {"mimetype": "application/vnd.sun.xml.writer", "content.xml": odf.xml(
        "office:document-content", f"<office:body>{body}</office:body>", spaces=odf.OLD_SPACES)}
    items = read({"a": zipped(odf.document("text", body)), "b": odf.flat("text", body),
                  "c": zipped(old)})
    assert [item.type for item in items] == [odf.TYPE + "text", odf.TYPE + "text-flat-xml",
                                             "application/vnd.sun.xml.writer"]
    for item in items:
        assert item.text == ("struck\nindemnity is capped\nbelow\nwhy\nboxed\nCounsel\n"
                             "https://example.org/\n")
        assert (item.reason, item.children, hidden(item)) == (None, [], ["changes", "comments"])
        assert "author" not in item.properties


def test_a_repeated_cell_is_read_once_and_hidden_sheets_are_flagged(read):
    def table(style):
        return zipped(odf.document(
            "spreadsheet", f'<table:table table:name="Fees" table:style-name="{style}">'
            '<table:table-row table:number-rows-repeated="1000000" table:visibility="collapse">'
            '<table:table-cell table:number-columns-repeated="16000" office:value="0.5">'
            f'{p("50%")}</table:table-cell><table:table-cell office:value="881"/>'
            "</table:table-row></table:table>",
            '<style:style style:name="off"><style:table-properties table:display="false"/>'
            "</style:style>"))

    shown, unseen = read({"a": table("on"), "b": table("off")})
    assert shown.text == unseen.text == "Fees\n50%\n881\n"
    assert (hidden(shown), hidden(unseen)) == (["cells"], ["cells", "sheets"])


def test_slides_with_their_other_parts(read):
    def meta(title):
        return odf.xml("office:document-meta", f"<office:meta><dc:title>{title}</dc:title>"
                       "<dc:date>2020-01-02T03:04:05.5</dc:date></office:meta>")

    parts = odf.document(
        "presentation", f'<draw:page draw:name="page1"><draw:frame>{p("shown")}</draw:frame>'
        f"<presentation:notes>{p('spoken')}</presentation:notes></draw:page>",
        '<style:drawing-page-properties presentation:visibility="hidden"/>')
    item = read({"a": zipped(parts | {
        "styles.xml": odf.xml("office:document-styles",
                              f"<style:master-page>{p('footer')}</style:master-page>"),
        "Object 1/content.xml": odf.document("chart", p("charted"))["content.xml"],
        "Object 1/meta.xml": meta("Inner"), "meta.xml": meta("Pitch"),
        "ObjectReplacements/Object 1": b"preview", "Pictures/1.png": b"dots",
        "Basic/Standard/Module1.xml": odf.xml("script:module", "Sub Wipe")})})
    assert item.text == "shown\nspoken\nfooter\ncharted\nInner\nSub Wipe\n"
    assert (item.properties["title"], item.date) == (["Pitch"], "2020-01-02T03:04:05Z")
    assert [child["name"] for child in item.children] == ["1.png"]
    assert (item.reason, hidden(item)) == (None, ["macros", "notes", "slides"])


def test_encrypted_and_damaged(read, tmp_path):
    write(tmp_path / "passwords", "wrong\nsésame\n")
    parts = odf.document("text", p("the terms"))
    items = read({"aes": locked_odf(parts, "sésame"),
                  "blowfish": locked_odf(parts, "sésame", blowfish=True),
                  "shut": locked_odf(parts, "unknown"),
                  "cut": zipped(parts, streamed=True)[:-30],
                  "empty": zipped({"mimetype": parts["mimetype"]})},
                 "--passwords", tmp_path / "passwords")
    assert [(item.reason, item.text) for item in items] == [
        (None, "the terms\n"), (None, "the terms\n"), ("encrypted", ""),
        ("corrupt", "the terms\n"), ("corrupt", "")]
