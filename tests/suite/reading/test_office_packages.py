"""What Office's packages share: parts, properties, damage, hostile XML and encryption."""
import zipfile

from builders import office_locks
from builders.ooxml import WORD, paragraph, word, xml, zipped
from harness import write

LETTER = word(paragraph("the terms"))


def with_body(body, doctype=""):
    return zipped(LETTER | {"word/document.xml": doctype + xml("w:document", body)})


def test_properties(read):
    item = read({"a": zipped(word(paragraph("body"), properties=[
        ("core-properties", "docProps/core.xml", xml(
            "cp:coreProperties", "<dc:title>Offer</dc:title><dc:subject>Sale</dc:subject>"
            "<dc:creator>Clerk</dc:creator><cp:lastModifiedBy>Counsel</cp:lastModifiedBy>"
            "<cp:keywords>merger</cp:keywords><cp:revision>4</cp:revision>"
            "<dcterms:created>2019-03-15T10:30:00+01:00</dcterms:created>"
            "<dcterms:modified>2020-01-02T03:04:05Z</dcterms:modified>")),
        ("extended-properties", "docProps/app.xml", xml(
            "ep:Properties", "<ep:Pages>3</ep:Pages><ep:Words>9</ep:Words>"
            "<ep:Company>Acme</ep:Company>")),
        ("custom-properties", "docProps/custom.xml", xml(
            "op:Properties", '<op:property name="Matter"><vt:i4>881</vt:i4></op:property>')),
        ("thumbnail", "docProps/thumbnail.jpeg", b"preview")]))})
    wanted = dict(title=["Offer"], subject=["Sale"], author=["Clerk", "Counsel"], pages=["3"],
                  created=["2019-03-15T09:30:00Z"], saved=["2020-01-02T03:04:05Z"])
    assert {name: item.properties[name] for name in wanted} == wanted
    assert (item.date, item.children) == ("2020-01-02T03:04:05Z", [])
    assert item.text.split() == ["body", "merger", "Acme", "881", "Matter"]


def test_no_part_is_dropped(read):
    item = read({"a": zipped(word(paragraph("body"), [
        ("package", "embeddings/in%20side.docx", None),
        ("aFChunk", "/chunk.xml", "<html><p>pasted</p></html>"),
        ("vbaProject", "vbaProject.bin", b"macros"),
        ("novelty", "new.xml", '<deal party="Acme"><price>900</price></deal>')]) | {
        "word/embeddings/in side.docx": zipped(LETTER), "word/media/": b"",
        "word/header9.xml": xml("w:hdr", paragraph("forgotten")), "stowaway.txt": "smuggled"})})
    assert (item.reason, item.text.split()) == (None, ["body", "900", "Acme", "forgotten"])
    assert {child.name: child.text.strip() for child in item.inside()} == {
        "in side.docx": "the terms", "chunk.xml": "pasted", "vbaProject.bin": "macros",
        "stowaway.txt": "smuggled"}
    assert (item.properties["hidden"], item.container) == (["files", "macros"], False)


def test_it_is_known_by_its_content_types(read):
    moved = word(paragraph("the terms"), main="Text/Main.xml")
    moved["text/main.XML"] = moved.pop("Text/Main.xml")
    late, other, unpacked = read({
        "late": zipped(dict(reversed(moved.items()))),
        "other": zipped({"[Content_Types].xml": "<Types/>", "lib/readme.txt": "a library"}),
        "unpacked": zipped({f"letter/{name}": content for name, content in LETTER.items()})})
    assert (late.type, late.reason, late.text) == (WORD, None, "the terms\n")
    assert other.type == unpacked.type == "application/zip"


def test_damage_is_reported_and_the_rest_is_read(read):
    long = word(paragraph("the terms") + "".join(paragraph(str(n * n)) for n in range(3000)))
    items = read({
        "no directory": zipped(LETTER)[:-30],
        "cut": zipped(long)[:4000],
        "cut stream": zipped(long, streamed=True)[:4000],
        "flipped": zipped(long, zipfile.ZIP_STORED).replace(b">144<", b">145<"),
        "malformed": with_body(paragraph("\v") + paragraph("the terms")),
        "part lost": zipped(word(paragraph("the terms"), [("footer", "footer1.xml", None)]))})
    for item in items:
        assert (item.type, item.reason) == (WORD, "corrupt"), item.name
        assert "the terms\n" in item.text, item.name


def test_hostile_xml(read, tmp_path):
    write(tmp_path / "secret", "classified")
    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">'
                                           for n in range(12))
    start = paragraph("start")
    items = read({
        "outside": with_body(start + paragraph("&s;"),
                             f'<!DOCTYPE d [<!ENTITY s SYSTEM "{tmp_path}/secret">]>'),
        "bomb": with_body(start + '<w:p w:a="&e12;"/>', f"<!DOCTYPE d [{laughs}]>"),
        "deep": with_body(start + "<w:txbxContent>" * 20000),
        "boxes": with_body("<w:txbxContent>" * 50 + start + "</w:txbxContent>" * 50)})
    assert [item.reason for item in items] == ["unsupported", "limit", "limit", None]
    assert [item.text for item in items] == ["start\n"] * 4


def test_encrypted(read, tmp_path):
    write(tmp_path / "passwords", "wrong\nsésame\n")
    package = zipped(word(paragraph("the terms") + " " * 9000), zipfile.ZIP_STORED)
    *opened, shut, managed = read({
        "standard": office_locks.standard(package, "sésame"),
        "agile": office_locks.agile(package, "sésame"),
        "stock": office_locks.agile(package, "VelvetSweatshop"),
        "shut": office_locks.agile(package, "unknown"),
        "managed": office_locks.rights_managed()}, "--passwords", tmp_path / "passwords")
    assert [(item.type, item.reason, item.text) for item in opened] == [
        (WORD, None, "the terms\n")] * 3
    assert (shut.reason, shut.message) == ("encrypted", "it needs a password")
    assert managed.reason == "encrypted" and "rights management" in managed.message
