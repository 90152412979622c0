"""Word's binary files."""
import struct

from builders import doc, ole
from builders.compound import compound
from builders.doc import BOLD, DELETED, HIDDEN, INSERTED, data_at, document


def test_pieces_are_joined_in_reading_order(read):
    runs = ["The café’s indem", ("nity", BOLD), " for Пётр 𐌲\r", "left\7right\7\7",
            "co\x1foper\2ate third\x1eparty\vnext\r"]

    for item in read({"plain": document(*runs), "fast": document(*runs, fast_saved=True)}):
        assert (item.type, item.reason) == ("application/msword", None)
        assert item.text == ("The café’s indemnity for Пётр 𐌲\nleft\nright\n"
                             "cooperate third-party\nnext\n")
        assert "hidden" not in item.properties


def test_a_changed_paragraph_is_kept_as_it_is_and_as_it_was(read):
    runs = ["Pay ", ("ten", DELETED), ("eleven", DELETED + INSERTED), ("twenty", INSERTED),
            " dollars", ("secretly", DELETED), "\r"]
    tables = {doc.REVISERS: struct.pack("<3H", 0xFFFF, 2, 0) + doc.strings("Unknown", "Counsel")}

    for item in read({str(fast): document(*runs, tables=tables, fast_saved=fast)
                      for fast in (False, True)}):
        assert item.text.splitlines() == ["Pay twenty dollars", "Pay ten dollarssecretly", "eleven",
                                          "secretly", "Counsel"]
        assert item.properties["hidden"] == ["changes"]


def test_what_hides_follows_its_sentence(read):
    item = read({"a": document(
        'See \x13 HYPERLINK "http://example.com/\x13 REF a \x14b\x15" \x14the terms\x15 ',
        ("not for the client ", HIDDEN), "today\r", comments="\5Too vague\r",
        tables={doc.COMMENTERS: doc.strings("Auditor")})})

    lines = item.text.splitlines()
    assert lines[:2] == ["See the terms today", "See the terms not for the client today"]
    assert ' HYPERLINK "http://example.com/' in lines
    assert lines[-2:] == ["Too vague", "Auditor"]
    assert item.properties["hidden"] == ["text", "comments"]


def test_paragraphs_have_their_numbers(read):
    roman, letter, bullet = 1, 4, 23
    tables = doc.lists(
        [[("Article \0", roman), ("\0.\1", 0, doc.LEGAL), ("(\2)", letter)], [("o", bullet)]],
        [(0, None), (1, None), (0, 9)]) | doc.styles(b"", doc.in_list(1), doc.at_level(1))
    paragraphs = [(1, b""), (2, b""), (2, doc.at_level(2)), (0, doc.in_list(2)),
                  (2, doc.in_list(0)), (2, b""), (0, doc.in_list(3))]

    item = read({"a": document(*["Terms\r"] * len(paragraphs), paragraphs=paragraphs,
                               tables=tables)})

    assert item.text.splitlines() == [f"{number}Terms" for number in (
        "Article I ", "1.1 ", "(a) ", "", "", "1.2 ", "Article IX ")]


def test_symbols_and_bookmarks(read):
    def picked(font, code):
        return "(", struct.pack("<3H", 0x6A09, font, code)

    item = read({"a": document(
        "TNF-", picked(1, 0xF061), picked(0, 0xF061), "5 ", ("\uf06d", b"\x4f\x4a\1\0"), "g\r",
        tables={doc.FONTS: doc.fonts("Wingdings", "Symbol"),
                doc.BOOKMARKS: bytes(6) + doc.strings("_Toc1", "SideLetter")})})

    assert item.text == "TNF-α 5 μg\nSideLetter\n"


def test_the_preview_of_an_object_with_no_reader_is_kept(read):
    item = read({"a": document(
        "\x13 EMBED Plotter \x14", ("\1", data_at(0)), "\x15\r",
        data=doc.data_block(ole.bitmap_blip(b"preview")),
        more={"ObjectPool": {"_7": {"Plot": b"\1\2"}}})})

    unknown, preview = item.inside()
    assert (unknown.reason, preview.content) == ("unsupported", b"preview")


def test_the_choice_in_a_drop_down_list_is_read(read):
    item = read({"a": document(
        "Claim \x13 FORMDROPDOWN ", ("\1", data_at(0) + doc.FORM_FIELD), "\x15 today\r",
        data=doc.drop_down(["granted", "refused"], 1))})

    assert item.text.startswith("Claim refused today\n")


def test_pictures_and_objects_are_children_but_previews_are_not(read):
    inline = doc.data_block(ole.shape({0x381: ole.wide("A site plan")})
                            + ole.blip_entry(ole.bitmap_blip(b"inline")))
    drawings = (ole.drawing_group(ole.blip_entry(ole.metafile_blip(b"floating"))) + b"\0"
                + ole.container(0xF002, ole.shape({0xC0: ole.wide("DRAFT\0")})))

    item = read({"a": document(
        "Before", ("\1", data_at(0)), "after\x13 EMBED Word.Document.8 \x14",
        ("\1", data_at(len(inline))), "\x15\r", tables={doc.DRAWINGS: drawings},
        data=inline + doc.data_block(ole.bitmap_blip(b"preview")),
        more={"ObjectPool": {"_7": doc.streams("Inner words\r")},
              "Macros": ole.vba_project("Sub Shred()")})})

    assert {"A site plan", "Before after", "DRAFT", "Sub Shred()"} <= set(item.text.splitlines())
    first, second, inner = item.inside()
    assert (first.content, second.content, inner.text) == (b"inline", b"floating", "Inner words\n")
    assert (item.reason, item.properties["hidden"]) == (None, ["files", "macros"])


def test_custom_xml_is_read_and_rights_management_is_reported(read):
    store = {"MsoDataStore": {"A==": {"Item": b'<a xmlns="urn:firm"><client>Acme</client></a>'}}}

    filed, managed = read({"a": document("Body\r", more=store),
                           "b": document("Access is limited\r", more={"\tDRMContent": b"1"})})

    assert (filed.text, filed.reason) == ("Body\nAcme\n", None)
    assert managed.reason == "encrypted"


def test_old_versions_are_read_in_their_code_pages(read):
    japanese = "契約".encode("cp932")
    items = read({
        "language": doc.old_document(("Договор\r".encode("cp1251"), b""), language=0x419),
        "fonts": doc.old_document((b"caf\xe9 ", b""), ("Λόγος".encode("cp1253"), b"\x5d\1\0"),
                                  (b" gone", b"\x55\1\x41\1"), character_sets=[0, 161]),
        "widened": doc.old_document((b"A\0" + japanese[1::-1] + japanese[:1:-1], b""),
                                    character_sets=[0, 128], widened=True),
        "second": doc.old_stream([(b"Word two\r", b"")], 0xA5DB, 45)})

    assert [(item.text, item.reason) for item in items] == [
        ("Договор\n", None), ("café Λόγος\ncafé Λόγος gone\n", None), ("A契約\n", None),
        ("Word two\n", None)]


def test_damage_is_reported_and_the_words_are_kept(read):
    whole = doc.streams("The merger closes on Friday\r", "Слияние завершится\r")
    late_start = whole["1Table"][:5] + b"\7" + whole["1Table"][6:]

    for item in read({"cut": compound(whole)[:2048],
                      "no tables": compound({"WordDocument": whole["WordDocument"]}),
                      "short": compound(whole | {"WordDocument": whole["WordDocument"][:1088]}),
                      "late start": compound(whole | {"1Table": late_start})}):
        assert item.reason == "corrupt"
        assert "The merger closes on Friday" in item.text and "Слияние завершится" in item.text


def test_pieces_that_repeat_without_end_pass_a_limit(read):
    pieces = doc.piece_table([(100_000, 1 << 30 | doc.START * 2, 0)] * 1000)

    item = read({"a": document("\x1f" * 100_000, tables={doc.PIECES: pieces})})

    assert item.reason == "limit"
