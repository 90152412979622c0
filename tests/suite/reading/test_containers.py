"""Archives and compressed files."""
import gzip
import lzma
import random
import struct
import tarfile
import zipfile
import zlib

import pytest

from builders import archives
from builders.archives import (COMPRESSORS, PROGRAM, rar4_of, rar5_of, seven_zip, tar_of,
                               zip_by_hand, zip_member, zip_of)
from harness import ROOT, SANITIZED, write

MEMBERS = {"minutes/March.txt": b"The board met.", "summary.txt": "Zwölf Zeugen".encode()}
THREE = {"one.txt": b"first member", "two.txt": b"second member", "three.txt": b"third member"}
DATE = "2019-03-04T05:06:08Z"


def path_of(child):
    return f"{child.folder}/{child.name}" if child.folder else child.name


def unpacked(item):
    return {path_of(child): child.content for child in item.inside()}


def names(item):
    return [child["name"] for child in item.children]


def prose(seed, words=3000):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(5000)}" for _ in range(words)).encode()


def spoiled(content, at):
    return content[:at] + bytes(byte ^ 0x55 for byte in content[at:at + 4]) + content[at + 4:]


@pytest.fixture
def passwords(tmp_path):
    return lambda *words: ("--passwords", write(tmp_path / "passwords", "\n".join(words) + "\n"))


def test_members_are_children_with_folder_and_date(read):
    made = {"zip": zip_of(MEMBERS), "tar": tar_of(MEMBERS), "cpio": archives.cpio_of(MEMBERS),
            "cab": archives.cab_of(MEMBERS),
            "lha": archives.lha_of(MEMBERS), "rar4": rar4_of(MEMBERS), "rar5": rar5_of(MEMBERS),
            "tgz": gzip.compress(tar_of(MEMBERS)), "txz": COMPRESSORS["xz"](tar_of(MEMBERS))}
    for item in read(made):
        assert (item.reason, item.container, unpacked(item)) == (None, True, MEMBERS), item.name
        first = item.inside()[0]
        assert (first.name, first.date, first.family) == ("March.txt", DATE, first.id), item.name


def test_the_table_of_names_in_ar_is_no_member(read):
    item = read({"a.a": archives.ar_of(THREE)})
    assert (item.reason, unpacked(item)) == (None, THREE)


def test_methods_of_zip_and_7z(read):
    members = {"a/one.txt": prose(1), "empty.txt": b"", "two.txt": prose(2)}
    made = {f"zip-{method}": seven_zip(members, "-tzip", f"-mm={method}")
            for method in ("Copy", "Deflate64", "BZip2", "LZMA", "PPMd")}
    made |= {f"7z-{method}": seven_zip(members, f"-m0={method}")
             for method in ("LZMA2", "PPMd", "Deflate64")}
    for item in read(made):
        assert (item.reason, unpacked(item)) == (None, members), item.name


def test_discs(read):
    folder = ROOT / "tests/fixtures/containers"
    for item in read({name: lzma.decompress((folder / f"{name}.xz").read_bytes())
                      for name in ("joliet.iso", "udf.iso")}):
        assert item.reason is None
        assert unpacked(item) == {"minutes/March.txt": b"The board met.",
                                  "Übersicht.txt": "Zwölf Zeugen".encode()}


def test_a_file_that_lies_before_its_discs_directory(read):
    def extent(sector):
        return struct.pack("<I", sector) + struct.pack(">I", sector) + struct.pack("<I", 14)
    disc = lzma.decompress((ROOT / "tests/fixtures/containers/joliet.iso.xz").read_bytes())
    at = disc.index(b"The board met.")
    moved = disc[:15 * 2048] + disc[at:at + 2048] + disc[16 * 2048:]
    item = read({"a.iso": moved.replace(extent(at // 2048), extent(15))})
    assert (item.reason, unpacked(item)["minutes/March.txt"]) == (None, b"The board met.")


def test_what_follows_an_archive_is_a_child_unless_it_is_padding(archive, read):
    writers = zip_of, seven_zip, rar4_of, rar5_of, archives.cpio_of, archives.lha_of
    made = {pack.__name__: pack({"a": b"first"}) + bytes(9) for pack in writers}
    read(made | {f"{name}+": packed + b"quokka" for name, packed in made.items()})
    assert archive.names("quokka") == archive.names("name:remainder") == ["remainder"] * 6
    assert (archive.count("first"), archive.rows("exceptions")) == (12, [])


def test_a_tar_without_its_first_header_or_its_end(read):
    whole = tar_of(THREE, tarfile.USTAR_FORMAT)
    items = read({"headless": spoiled(whole, 0), "endless": whole[:2048]})
    assert [(item.reason, names(item)) for item in items] == [
        ("corrupt", ["two.txt", "three.txt"]), ("corrupt", ["one.txt", "two.txt"])]


def test_a_compressed_file_is_one_child_with_all_its_streams(read):
    made = {f"memo.txt.{ending}": pack(b"first half, ") + pack(b"second half")
            for ending, pack in COMPRESSORS.items()}
    made["memo.txt.Z"] = archives.compress(b"first half, second half")
    alone = lzma.compress(b"first half, second half", lzma.FORMAT_ALONE, preset=0)
    made |= {"memo.txt.lzma": alone,
             "memo.txt.LZMA": alone[:5] + struct.pack("<Q", 23) + alone[13:]}
    made["memo.txt.gz"] += bytes(100)
    for item in read(made):
        assert (item.reason, unpacked(item)) == (None, {"memo.txt": b"first half, second half"})


def test_what_follows_a_compressed_stream_is_not_dropped_silently(read):
    for item in read({f"memo.{ending}": pack(b"words") + b"and words that were appended"
                      for ending, pack in COMPRESSORS.items()}):
        assert item.reason == "corrupt", item.name
        assert item.name != "memo.gz" or unpacked(item) == {"memo": b"words"}


def test_gzip_gives_its_name_and_comment_and_what_precedes_damage(read):
    whole = gzip.compress(prose(1))
    labelled = whole[:3] + b"\x18" + whole[4:10] + b"ledger.txt\0for the auditors\0" + whole[10:]
    named, cut, wrong = read({"blob": labelled, "cut.gz": whole[:3000],
                              "wrong.tgz": spoiled(gzip.compress(tar_of(THREE)), -8)})
    assert (names(named), named.text) == (["ledger.txt"], "for the auditors\n")
    assert cut.reason == "corrupt" and unpacked(cut)["cut"][:4000] == prose(1)[:4000]
    assert (wrong.reason, unpacked(wrong)) == ("corrupt", THREE)


def test_nested_archives(archive, read):
    inner = rar5_of({"deep.txt": b"quokka"})
    read({"outer.zip": zip_of({"a.tgz": gzip.compress(tar_of({"b.7z": seven_zip({"c": inner})}))})})
    assert archive.names("quokka") == ["deep.txt"]
    assert archive.rows("exceptions", status=None) == []


def test_duplicate_names_and_joined_archives(read):
    first, second = {"memo.txt": b"draft"}, {"memo.txt": b"final"}
    for item in read({"twice.zip": zip_by_hand(zip_member(b"memo.txt", b"draft"),
                                               zip_member(b"memo.txt", b"final")),
                      "unlisted.zip": zip_by_hand(zip_member(b"memo.txt", b"draft", listed=False),
                                                  zip_member(b"memo.txt", b"final")),
                      "joined.zip": zip_of(first) + zip_of(second),
                      "joined.tar": tar_of(first) + tar_of(second)}):
        children = item.inside()
        assert sorted(child.content for child in children) == [b"draft", b"final"], item.name
        assert children[0].place != children[1].place


def test_names_in_legacy_code_pages(read):
    cases = {"cp850": ["Größe/Übersicht für März.txt"], "cp437": ["résumé.txt"],
             "cp1252": ["procès-verbal réunion.txt"], "cp866": ["Договор поставки.txt", "Счёт.txt"],
             "cp1251": ["Договор поставки.txt", "Протокол собрания.txt"],
             "cp932": ["契約書/見積もり一覧表.txt"], "shift_jis": ["データ.txt"],
             "gbk": ["会议记录/采购合同.txt"], "cp949": ["회의록/계약서.txt"],
             "big5": ["會議記錄/採購合同.txt"], "utf-8": ["naïve.txt"],
             "ibm866": ["Счёт.doc"], "ms932": ["見積書.xls"], "gb2312": ["合同.doc"]}
    made = {page: zip_by_hand(*(zip_member(path.encode(page), b"x") for path in paths))
            for page, paths in cases.items()}
    made["tar"] = tar_of({"Договор.txt": b"x"}, tarfile.GNU_FORMAT, "cp866")
    field = struct.pack("<BI", 1, zlib.crc32(b"?.txt")) + "ř.txt".encode()
    made["field"] = zip_by_hand(zip_member(b"?.txt", extra=b"up\x0b\0" + field))
    made["backslash"] = zip_by_hand(zip_member(b"a\\b.txt"))
    assert {item.name: list(map(path_of, item.inside())) for item in read(made)} == cases | {
        "tar": ["Договор.txt"], "field": ["ř.txt"], "backslash": ["a/b.txt"]}


def test_links_and_empty_folders_are_named_and_not_followed(read, tmp_path):
    outside = str(write(tmp_path / "outside.txt", "not in the archive"))
    folder = (tarfile.DIRTYPE, "")
    as_zip, as_tar = read({
        "zip": zip_by_hand(zip_member(b"full/"), zip_member(b"full/in/a.txt", b"x"),
                           zip_member(b"vacant/"),
                           zip_member(b"link", outside.encode(), mode=0o120777)),
        "tar": tar_of({"full/in/a.txt": b"x", "full": folder, "vacant": folder,
                       "link": (tarfile.SYMTYPE, outside), "pipe": (tarfile.FIFOTYPE, ""),
                       "same": (tarfile.LNKTYPE, "full/in/a.txt")})})
    assert as_zip.text == f"link -> {outside}\nvacant/\n"
    assert as_tar.text == f"link -> {outside}\npipe\nsame -> full/in/a.txt\nvacant/\n"
    for item in as_zip, as_tar:
        assert (item.reason, names(item)) == (None, ["a.txt"])


def test_comments_are_text(read):
    for item in read({"archive.zip": zip_of(MEMBERS, comment=b"shred after reading" + b" " * 60000),
                      "member.zip": zip_by_hand(zip_member(b"a", comment=b"shred after reading")),
                      "4.rar": rar4_of(MEMBERS, b"shred after reading"),
                      "5.rar": rar5_of(MEMBERS, b"shred after reading")}):
        assert (item.reason, item.text) == (None, "shred after reading\n"), item.name


def test_data_before_an_archive(read):
    *programs, script, plain = read({
        "zip.exe": PROGRAM + zip_of(MEMBERS) + b"a signature" * 500,
        "rar4.exe": PROGRAM + rar4_of(MEMBERS), "rar5.exe": PROGRAM + rar5_of(MEMBERS),
        "7z.exe": PROGRAM + seven_zip(MEMBERS),
        "script": b"a covering note\n" + zip_of(MEMBERS), "plain.exe": PROGRAM})
    for item in programs:
        assert (item.reason, unpacked(item)) == (None, MEMBERS), item.name
    assert unpacked(script) == MEMBERS | {"preamble": b"a covering note\n"}
    assert (plain.reason, plain.container) == ("unsupported", False)


def test_a_truncated_archive_yields_what_it_can(read):
    whole = {"zip": zip_of(THREE, zipfile.ZIP_STORED), "tar": tar_of(THREE), "rar4": rar4_of(THREE),
             "rar5": rar5_of(THREE), "cpio": archives.cpio_of(THREE),
             "streamed": zip_by_hand(*(zip_member(name.encode(), text, method=0, streamed=True)
                                       for name, text in THREE.items()))}
    for item in read({name: made[:made.index(b"third") + 5] for name, made in whole.items()}):
        found = unpacked(item)
        assert found.pop("three.txt", None) == b"third" or "three.txt" in item.text, item.name
        assert (item.reason, list(found.values())) == (
            "corrupt", [b"first member", b"second member"]), item.name


def test_members_after_one_that_lost_bytes_are_found_without_the_directory(read):
    whole = zip_by_hand(zip_member(b"long", prose(1), streamed=True),
                        zip_member(b"next", b"words", streamed=True))
    item = read({"gap.zip": whole[:500] + whole[900:whole.index(b"PK\1\2")]})
    assert (item.reason, unpacked(item)["next"]) == ("corrupt", b"words")


def test_a_zip_cut_after_a_stored_zip_is_not_taken_for_it(read):
    outer = zip_of({"inner.zip": zip_of(THREE), "last.txt": b"x"}, zipfile.ZIP_STORED)
    item = read({"cut.zip": outer[:outer.index(b"last.txt") - 10]})
    assert (item.reason, names(item)) == ("corrupt", ["inner.zip"])


def test_one_bad_member_does_not_cost_the_rest(read):
    long = {"one.txt": THREE["one.txt"], "three.txt": prose(1), "two.txt": THREE["two.txt"]}
    middle = dict(sorted(THREE.items()))
    stored, rar4, rar5 = zip_of(middle, zipfile.ZIP_STORED), rar4_of(middle), rar5_of(middle)
    tar = tar_of(middle, tarfile.USTAR_FORMAT)
    for item in read({"stored": spoiled(stored, stored.index(b"third")),
                      "header": spoiled(stored, stored.index(b"three.txt") - 30),
                      "deflate": spoiled(zip_of(long), 400),
                      "deflate64": spoiled(seven_zip(long, "-tzip", "-mm=Deflate64"), 2000),
                      "7z": spoiled(seven_zip(long, "-ms=off"), 2000),
                      "rar4": spoiled(rar4, rar4.index(b"third")),
                      "rar5": spoiled(rar5, rar5.index(b"third")),
                      "tar": spoiled(tar, tar.index(b"three.txt"))}):
        found = unpacked(item)
        assert (item.reason, found.get("one.txt"), found.get("two.txt")) == (
            "corrupt", b"first member", b"second member"), item.name


def test_absurd_sizes_in_a_header_keep_the_members_before_it(read):
    cpio = archives.cpio_of(THREE)
    at = cpio.index(b"three.txt") - 16
    short = b"\3\2\xe7\x22"
    rar = (rar5_of(dict(list(THREE.items())[:2]))[:-8] + struct.pack("<I", zlib.crc32(short))
           + short + b"\2\x10   \x80\x0b\1" + b"\xff" * 200)
    as_cpio, as_rar = read({"cpio": cpio[:at] + b"E4740000" + cpio[at + 8:], "rar": rar})
    assert as_cpio.reason in ("limit", "corrupt") and as_rar.reason == "corrupt"
    assert names(as_cpio) == names(as_rar) == ["one.txt", "two.txt"]


def test_a_member_in_an_unknown_method_is_named(read):
    item = read({"odd.zip": zip_by_hand(zip_member(b"odd.txt", b"words", method=77),
                                        zip_member(b"wide.txt", b"words", method=9))})
    assert (item.reason, item.text, unpacked(item)) == (
        "unsupported", "odd.txt\n", {"wide.txt": b"words"})


def test_a_part_of_a_split_archive_is_listed(read):
    whole = zip_of(THREE)
    for item in read({"a.z01": b"PK\7\10" + whole[:whole.index(b"PK\1\2")],
                      "a.zip": zip_by_hand(zip_member(b"a", b"x"), disk=1),
                      "b.7z.001": seven_zip(THREE)[:60], "c.rar": rar4_of(THREE, flags=1),
                      "d.rar": rar5_of(THREE, flags=1),
                      "e.cab": archives.cab_of(THREE, continued=True)}):
        assert item.reason and "split archive" in item.message, item.name


def locked_archives():
    plain, secret = {"open.txt": b"for all"}, {"a/payroll.txt": prose(1), "b.txt": prose(2)}
    made = {"7z": seven_zip(secret, "-pswordfish", onto=seven_zip(plain))}
    for name, *options in (("crypto",), ("aes", "-mem=AES256"), ("wide", "-mm=Deflate64"),
                           ("both", "-mem=AES128", "-mm=BZip2")):
        made[name] = seven_zip(secret, "-tzip", "-pswordfish", *options, onto=zip_of(plain))
    return made, plain, secret


def test_locked_members_are_named_and_the_others_read(read, passwords):
    made, plain, _ = locked_archives()
    for rar in rar4_of, rar5_of:
        made[rar.__name__] = rar({"a/payroll.txt": b"noise", **plain, "b.txt": b"noise"},
                                 locked=["a/payroll.txt", "b.txt"])
    *items, hidden = read(made | {"hidden": seven_zip(plain, "-pswordfish", "-mhe")},
                          *passwords("marlin"))
    for item in items:
        assert (item.reason, unpacked(item), item.text) == (
            "encrypted", plain, "a/payroll.txt\nb.txt\n"), item.name
    assert (hidden.reason, hidden.children) == ("encrypted", [])


def test_passwords_open_zip_and_7z(read, passwords):
    made, plain, secret = locked_archives()
    made["hidden"] = seven_zip(plain | secret, "-pswordfish", "-mhe")
    made["two"] = seven_zip(plain, "-pMüller", onto=seven_zip(secret, "-pswordfish"))
    made["each"] = zip_by_hand(
        zip_member(b"open.txt", b"for all", password="Müller".encode("cp850")),
        zip_member(b"a/payroll.txt", prose(1), password=b"swordfish", streamed=True),
        zip_member(b"b.txt", prose(2), password=b"swordfish", streamed=True, method=9,
                   packed=zlib.compress(prose(2), 0)[2:-4]))
    for item in read(made, *passwords("marlin", "Müller", "swordfish")):
        assert (item.reason, unpacked(item)) == (None, plain | secret), item.name


def test_a_wrong_password_that_passes_the_check_byte_gives_no_child(archive, read, passwords):
    made = zip_by_hand(zip_member(b"a", b"the real words", method=0, password=b"swordfish"),
                       zip_member(b"b", b"open"))
    lucky = next(word for word in map(str, range(10000))
                 if archives.ZipCrypto(word.encode()).apply(made[31:43], True)[11] == made[17])
    item = read({"a.zip": made}, *passwords(lucky))
    assert (item.reason, names(item)) == ("encrypted", ["b"])

    archive.run("reprocess", *passwords(lucky, "swordfish"))

    assert archive.get(archive.only("real")["id"]) == b"the real words"
    assert archive.only("open")["id"] == item.children[0]["id"]


def test_7zip_is_started_once_for_many_members_and_never_shown_a_password(archive, share, tmp_path,
                                                                          passwords):
    write(share / "wide.zip", zip_by_hand(*(zip_member(b"%d" % n, b"word%d" % n, method=9)
                                            for n in range(300))))
    write(share / "locked.7z", seven_zip(THREE, "-pswordfish"))
    trace = tmp_path / "trace"
    archive.ingest(share, *passwords("swordfish"), env={"LSAN_OPTIONS": "detect_leaks=0"},
                   prefix=("strace", "-f", "--seccomp-bpf", "-v", "-s200", "-etrace=execve", "-o",
                           trace))
    assert (archive.count("word*"), archive.count("member")) == (300, 3)
    assert trace.read_text().count('"-tzip"') in (1, 2)  # `7z` may be a script
    assert "swordfish" not in trace.read_text()


def test_what_macos_puts_beside_a_file_is_no_exception(read):
    quiet, forked = read({"._a": archives.apple_double(b"\0\1https://example.org/offer\0"),
                          "._b": archives.apple_double(b"", b"resources")})
    assert (quiet.reason, quiet.children, quiet.has("offer")) == (None, [], True)
    assert names(forked) == ["resource-fork"]


def test_a_bomb_of_many_members_ends_as_limit(archive, read):
    archive.configure("extract.children = 50")
    nested = b"words"
    for _ in range(8):
        nested = zip_of({str(n): nested for n in range(8)})
    flat, deep = read({"flat.zip": zip_of({str(n): b"" for n in range(5000)}), "deep.zip": nested})
    assert (flat.reason, len(flat.children)) == ("limit", 50)
    assert {row["reason"] for row in archive.rows("exceptions", status=None)} == {"limit"}
    assert any(row["id"].startswith(deep.id) for row in archive.rows("exceptions", status=None))


def zeros_as_zstd(gigabytes):
    block = (128 * 1024 << 3 | 2).to_bytes(3, "little") + b"\0"
    return b"\x28\xb5\x2f\xfd\0\x38" + block * 8192 * gigabytes + b"\1\0\0"


@pytest.mark.full
@pytest.mark.parametrize("nested", [False, True])
def test_a_bomb_of_many_bytes_ends_as_limit(archive, read, nested):
    archive.configure("extract.expansion = 1")
    bomb = zip_by_hand(zip_member(b"zeros", bytes(1), method=93, packed=zeros_as_zstd(100)))
    read({"bomb.zip": zip_of({"a": bomb, "b": bomb}) if nested else bomb})
    rows = archive.rows("exceptions", status=None)
    assert rows and all(row["reason"] == "limit" and "extract.expansion" in row["message"]
                        for row in rows)


def test_endless_padding_after_a_tar_ends_as_limit(archive, read):
    archive.configure("extract.expansion = 1")
    item = read({"a.tar.zst": archives.zstd(tar_of(THREE)) + zeros_as_zstd(100)})
    assert (item.reason, unpacked(item)) == ("limit", THREE)


@pytest.mark.full
@pytest.mark.skipif(SANITIZED, reason="there is no memory limit under ASan")
def test_many_and_large_members_need_little_memory(archive, read):
    archive.configure("extract.memory = 64MB")
    many, large = read({
        "many.zip": zip_by_hand(*(zip_member(b"%d/%d" % (n % 99, n), b"w%d" % n, method=0)
                                  for n in range(200000))),
        "large.zip": zip_of({"large": bytes(300 * 1000 * 1000)})})
    assert (many.reason, len(many.children), archive.count("w199999")) == (None, 200000, 1)
    assert (large.reason, large.inside()[0].size) == (None, 300 * 1000 * 1000)
