"""What binary Office files share: summaries, objects, macros and passwords."""
import struct
from datetime import datetime, timezone

from builders import doc, ole, ppt, xls
from builders.compound import SUMMARY, compound, summary
from builders.ole import Cipher
from harness import write


def test_an_unknown_compound_file_gives_its_summary(read):
    item = read({"a": compound({"Drawing": b"\0" * 100, **summary(
        1251, title="План", author="Drafter", saved_by="Checker", keywords="bridge", pages=3,
        company="Acme", custom={"Matter": "Tolls"},
        created=datetime(2001, 2, 3, tzinfo=timezone.utc),
        saved=datetime(2004, 5, 6, tzinfo=timezone.utc))})})

    assert (item.type, item.reason) == ("application/x-ole-storage", "unsupported")
    assert [item.properties[name] for name in ("title", "author", "pages")] == [
        ["План"], ["Drafter", "Checker"], ["3"]]
    assert item.date == "2004-05-06T00:00:00Z"
    assert sorted(item.text.splitlines()) == ["Acme", "Matter: Tolls", "bridge"]


def test_a_time_that_was_never_set_is_no_date(read):
    never = datetime(1601, 1, 1, tzinfo=timezone.utc)

    item = read({"a": doc.document("Body\r", more=summary(created=never, saved=never))})

    assert not {"created", "saved"} & set(item.properties)


def test_a_flawed_summary_is_reported_and_the_rest_of_it_is_kept(read):
    streams = summary(author="Drafter", title="Plans")
    streams[SUMMARY] = streams[SUMMARY].replace(b"\x08\0\0\0Drafter", b"\x08\0\0\x7fDrafter")

    item = read({"a": doc.document("Body\r", more=streams)})

    assert item.reason == "corrupt"
    assert (item.properties["author"], item.properties["title"]) == (["Drafter"], ["Plans"])


def test_an_object_is_unwrapped_to_its_file(read):
    packaged, contents = read({"packaged": compound(ole.package("Счёт.txt", b"inner words")),
                               "contents": compound({"CONTENTS": b"{\\rtf1 inner}"})})

    (child,) = packaged.inside()
    assert (packaged.reason, child.name, child.text) == (None, "Счёт.txt", "inner words")
    assert (contents.reason, contents.inside()[0].content) == (None, b"{\\rtf1 inner}")


def test_an_embedded_document_is_the_same_file_wherever_it_lies(read):
    inner = {"Workbook": xls.stream({"S": xls.label(0, "inner")}), "MBD1": {"Large": bytes(5000)}}

    first, second = read({
        "doc": doc.document("Outer\r", more={"ObjectPool": {"_1": inner}}),
        "xls": xls.workbook({"S": b""}, more={"MBD2": inner, "Other": bytes(9000)})})

    assert first.inside()[0].sha256 == second.inside()[0].sha256
    assert first.inside()[0].text == "S\ninner\n"


def test_macros_are_read_from_a_bare_project(read):
    source = "".join(f'MsgBox "Строка {i}"\r\n' for i in range(400))
    cut = ole.vba_project(source, 1251)
    cut["VBA"]["Module1"] = cut["VBA"]["Module1"][:300]

    whole, empty, damaged = read({"whole": compound(ole.vba_project(source, 1251)),
                                  "empty": compound(ole.vba_project("")), "cut": compound(cut)})

    assert (whole.text.splitlines(), whole.reason) == (source.splitlines(), None)
    assert whole.properties["hidden"] == ["macros"]
    assert (empty.reason, "hidden" in empty.properties) == (None, False)
    assert damaged.reason == "corrupt" and "Строка 1" in damaged.text


def test_an_entry_lost_from_the_directory_is_reported(read):
    file = bytearray(doc.document("Still here\r", more={"ObjectPool": {"_1": {"Lost": b"words"}}}))
    # The directory's second sector is moved past the file's end.
    first, table = (struct.unpack_from("<I", file, at)[0] for at in (48, 76))
    moved = bytearray(file)
    struct.pack_into("<I", moved, 512 * table + 512 + 4 * first, table + 1)
    struct.pack_into("<I", moved, 512 * table + 512 + 4 * (table + 1), 0xFFFFFFFE)
    # What was within the root is put beside it.
    beside, root = bytearray(file), 512 * first + 512
    beside[root + 72:root + 80] = file[root + 76:root + 80] + b"\xff" * 4
    struct.pack_into("<I", file, file.index(ole.wide("Lost")) + 120, 1 << 30)

    for item in read({"too large": bytes(file), "cut": bytes(moved) + bytes(100),
                      "beside": bytes(beside)}):
        assert item.reason == "corrupt" and "Still here" in item.text


def slides(cipher):
    blip = ole.bitmap_blip(b"photo")
    group = ole.container(0x40B, ole.drawing_group(ole.blip_entry(blip, 0)))
    return ppt.presentation({1: ppt.document(group), 2: ppt.page(ppt.text_box("secret"))},
                            pictures=[blip], cipher=cipher,
                            more={"EncryptedSummary": cipher.bundle(summary(title="Plans"))})


def locked_files():
    sheets = {"S": xls.record(0x4D, bytes(2000)) + xls.label(0, "secret")}
    files = {"ppt": slides(Cipher("sésame", 128)), "xor": xls.obfuscated(sheets)}
    for bits in (None, 40, 128):
        files[f"doc{bits}"] = doc.document("secret\r", cipher=Cipher("sésame", bits))
        files[f"xls{bits}"] = xls.workbook(sheets, cipher=Cipher("sésame", bits))
    return files


def test_locked_files_are_listed(read, tmp_path):
    for item in read(locked_files(), "--passwords", write(tmp_path / "list", "wrong\n")):
        assert (item.reason, item.text) == ("encrypted", "")


def test_listed_passwords_open_them(read, tmp_path):
    items = read(locked_files(), "--passwords", write(tmp_path / "list", "wrong\nsésame\nabc\n"))

    assert [(item.reason, item.text.split()[-1]) for item in items] == [(None, "secret")] * 8
    assert items[0].properties["title"] == ["Plans"]
    assert items[0].inside()[0].content == b"photo"


def test_the_programs_own_passwords_need_no_list(read):
    for item in read({
            "xls": xls.workbook({"S": xls.label(0, "secret")}, cipher=Cipher("VelvetSweatshop")),
            "ppt": slides(Cipher("/01Hannes Ruescher/01", 40))}):
        assert (item.reason, item.text.split()[-1]) == (None, "secret")


def test_controls_and_charts_of_other_programs_are_read(read):
    check_box = bytes.fromhex("401dd28b42ecce119e0d00aa006002f3")
    chart = b'<?xml version="1.0"?><root>Margin by region</root>'

    control, sole, among_others = read({
        "control": check_box + b"\0\2\x0e\0\0\x80Waive my rights\0\0",
        "sole": compound({"think-cellXML": chart}),
        "among others": compound({"think-cellXML": chart, "More": b"\1"})})

    assert (control.reason, control.text) == (None, "Waive my rights\n")
    assert (sole.reason, [child.content for child in sole.inside()]) == (None, [chart])
    assert among_others.reason == "unsupported"
