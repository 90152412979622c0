"""Excel's XML formats, and its binary workbook."""
from builders.ooxml import (EXCEL, binary_excel, excel, excel_2003, linked, sheet, text_row, xml,
                            zipped)


def hidden(item):
    return sorted(item.properties.get("hidden", []))


def row(*cells):
    return "<x:row>" + "".join(f"<x:c {attributes}><x:v>{value}</x:v></x:c>"
                               for attributes, value in cells) + "</x:row>"


def test_cells_are_as_displayed(read):
    cells = sheet(row(('s="1"', 1234.5), ('s="2"', 43539), ("", "0.30000000000000004"),
                      ('t="b"', 1), ('t="e"', "#N/A"), ('t="d" s="2"', "2019-03-15")))
    usual, mac = read({
        name: zipped(excel({"Fees": cells}, formats=['"$"#,##0.00', 14], book=book))
        for name, book in dict(a="", b='<x:workbookPr date1904="1"/>').items()})
    assert (usual.type, usual.reason, hidden(usual)) == (EXCEL, None, [])
    assert usual.text == "Fees\n$1,234.50\t3/15/2019\t0.3\tTRUE\t#N/A\t3/15/2019\n"
    assert mac.text == "Fees\n$1,234.50\t3/16/2023\t0.3\tTRUE\t#N/A\t3/15/2019\n"


def test_a_style_given_as_alternatives_counts_once(read):
    parts = excel({"A": sheet(row(('s="1"', 0.5)))}, formats=[9])
    parts["xl/styles.xml"] = xml(
        "x:styleSheet", "<x:cellXfs><mc:AlternateContent><mc:Choice><x:xf/></mc:Choice>"
        '<mc:Fallback><x:xf/></mc:Fallback></mc:AlternateContent><x:xf numFmtId="9"/></x:cellXfs>')
    assert read({"a": zipped(parts)}).text == "A\n50%\n"


def test_shared_strings(read):
    long = "word " * 1000
    whole, lacking = read({"a": zipped(excel({"A": sheet(row(*[('t="s"', i) for i in (0, 1, 0)])
                                                         + row(('t="s"', 3)) * 50)}, [
        "<x:r><x:t>kick</x:t></x:r>\n<x:r><x:t>back</x:t></x:r><x:rPh><x:t>sound</x:t></x:rPh>",
        "<x:t>one_x000D_two_x005F_x0041_</x:t>", "<x:t>left over</x:t>", f"<x:t>{long}</x:t>"])),
        "b": zipped(excel({"A": sheet(row(('t="s"', 7)))}))})
    assert whole.text == (f"sound\nA\nkickback\tone two_x0041_\tkickback\n{long.strip()}\n"
                          "left over\n")
    assert (whole.reason, lacking.reason) == (None, "corrupt")


def test_what_a_workbook_hides(read):
    parts = excel(
        {"Shown": sheet(text_row("folded", 'hidden="1"') + '<x:row><x:c t="str"><x:f>'
                        'IF(A1,"write off","")</x:f><x:v/></x:c></x:row>',
                        '<x:dataValidation prompt="ask first"/><x:oddFooter>&amp;L&amp;"Arial,Bold"'
                        "&amp;12Con&amp;Bfidential&amp;RR&amp;&amp;D</x:oddFooter>"),
         "Slush": sheet(text_row("offshore"))}, hidden=["Slush"],
        book='<x:definedName name="Bribes">Slush!A1</x:definedName>', links=[
            ("pivotCacheRecords", "pivot.xml",
             xml("x:pivotCacheRecords", '<x:r><x:s v="Acme"/><x:n v="77.5"/></x:r>')),
            ("externalLink", "link.xml", xml(
                "x:externalLink", '<x:row><x:cell t="str"><x:v>elsewhere</x:v></x:cell></x:row>'))])
    parts |= linked("xl/worksheets/sheet1.xml", parts["xl/worksheets/sheet1.xml"], [
        ("comments", "../comments1.xml", xml(
            "x:comments", "<x:comment><x:text><x:r><x:t>too </x:t></x:r><x:r><x:t>high</x:t></x:r>"
            "</x:text></x:comment>")),
        ("threadedComment", "../thread.xml",
         xml("tc:ThreadedComments", "<tc:threadedComment><tc:text>agreed</tc:text>"
             "</tc:threadedComment>")),
        ("vmlDrawing", "../a.vml",
         "<xml><![if gte mso 9]><div>push<br>here</div><![endif]></xml>")])
    item = read({"a": zipped(parts)})
    assert item.text.split("\n") == [
        "Bribes", "Shown", "folded", "write off", "ask first", "", "Confidential", "R&D",
        "too high", "agreed", "push    here", "Slush", "offshore", "Acme\t77.5", "elsewhere", ""]
    assert (item.reason, hidden(item)) == (None, ["cells", "comments", "sheets"])


def test_the_files_that_formulas_name_follow_the_cells(read):
    formulas = ["'C:\\Deals\\[side letter.xlsx]Bob''s'!A1+[fees.xlsx]Q1!B2",
                "['file:///srv/slush%20fund.ods'#$Sheet1.A1]+SUM([.A1:.B2])",
                "'6\" pipe'!A1+Sales[Net]+[1]Q1!A1&amp;\"it's due\""]
    item = read({"a": zipped(excel({"A": sheet("<x:row>" + "".join(
        f"<x:c><x:f>{formula}</x:f><x:v>1</x:v></x:c>" for formula in formulas) + "</x:row>")}))})
    assert item.text.splitlines() == [
        "A", "1\t1\t1", "C:\\Deals\\[side letter.xlsx]Bob''s", "[fees.xlsx]Q1",
        "file:///srv/slush fund.ods", "it's due"]


def test_a_long_sheet_is_read_to_its_end(read):
    rows = "".join(row(("", number)) for number in range(30000))
    item = read({"a": zipped(excel({"A": sheet(rows)}))})
    assert item.text.split() == ["A", *map(str, range(30000))]


def test_binary_workbook(read):
    cut = binary_excel()
    cut["xl/worksheets/sheet1.bin"] = cut["xl/worksheets/sheet1.bin"][:-3]
    item, short = read({"a": zipped(binary_excel()), "b": zipped(cut)})
    assert item.text == ("Ledger\nTotal\t1,234.50\t1/1/2019\t12.5\nInline 𐌲\tTRUE\tPaid\nOverdue\n"
                         "\nTop secret\nCheck this\nAmount\n77.5\tAcme\n")
    assert (item.reason, hidden(item)) == (None, ["cells", "comments", "sheets"])
    assert short.reason == "corrupt" and "Paid" in short.text


def test_excel_2003(read):
    item = read({"a": excel_2003(
        '<Styles><Style ss:ID="d"><NumberFormat ss:Format="Short Date"/></Style>'
        '<Style ss:ID="e" ss:Parent="d"/></Styles><Worksheet ss:Name="Due"><Table><Row>'
        '<Cell ss:StyleID="e"><Data ss:Type="DateTime">2019-03-15T00:00:00.000</Data>'
        "<Comment><ss:Data>late</ss:Data></Comment></Cell>"
        '<Cell><Data ss:Type="Number">1.1000000000000001</Data></Cell></Row></Table>'
        '<x:WorksheetOptions><x:Visible>SheetHidden</x:Visible><x:Zoom>85</x:Zoom>'
        "</x:WorksheetOptions></Worksheet>").decode().encode("utf-16")})
    assert (item.reason, item.text) == (None, "Due\n3/15/2019\t1.1\nlate\n")
    assert hidden(item) == ["comments", "sheets"]
