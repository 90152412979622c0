"""What is inside a record becomes items, or an exception. Formats are in unit/test_worker*.c."""
import hashlib
import subprocess

import pytest

from harness import write
from samples import mail, noise, pdf, pdf_of


def reasons(archive):
    return {row["name"]: row["reason"] for row in archive.rows("exceptions")}


def test_the_format_is_judged_by_content(archive, share):
    write(share / "report.txt", pdf("first page", "walrus on the second"))
    write(share / "note.pdf", "a walrus in plain text")
    archive.ingest(share)

    types = {hit["name"]: hit["type"] for hit in archive.rows("search", "walrus")}

    assert types == {"report.txt": "application/pdf", "note.pdf": "text/plain"}
    assert reasons(archive) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1251"])
def test_text_is_found_in_any_encoding(archive, share, encoding):
    text = "Contract 17. Договор поставки подписан обеими сторонами и вступает в силу сегодня.\r\n"
    write(share / "contract.txt", text.encode(encoding))
    archive.ingest(share)

    assert archive.contents("договор поставки") == [text.encode(encoding)]


def test_a_family_has_ids_hashes_and_bytes_of_its_own(archive, share):
    terms = pdf("indemnity clause")
    inner = mail("the forwarded part", [("terms.pdf", terms)], Subject="Inner")
    write(share / "outer.eml", bytes(mail("see below", [("forward.eml", inner)])))
    archive.ingest(share, "--custodian", "Counsel")

    top, middle, leaf = map(archive.only, ("below", "forwarded", "indemnity"))

    assert (top["parent"], middle["parent"], leaf["parent"]) == (None, top["id"], middle["id"])
    assert (leaf["name"], leaf["custodian"], leaf["path"]) == ("terms.pdf", "Counsel", top["path"])
    assert leaf["sha256"] == hashlib.sha256(terms).hexdigest()
    assert archive.get(leaf["id"]) == terms
    archive.run("rebuild")
    assert archive.only("indemnity") == leaf


def test_each_copy_of_an_attachment_is_a_hit(archive, share):
    for number in range(3):
        write(share / f"{number}.eml", bytes(mail("hello", [(f"{number}.pdf", pdf("shared"))])))
        archive.ingest(share)

    assert archive.names("shared") == ["0.pdf", "1.pdf", "2.pdf"]


def test_what_cannot_be_read_is_kept_named_and_listed(archive, share, tmp_path):
    plain = write(tmp_path / "plain.pdf", pdf("secret"))
    subprocess.run(["qpdf", "--encrypt", "user", "owner", "256", "--", plain, share / "locked.pdf"],
                   check=True)
    write(share / "broken.pdf", b"%PDF-1.4\n" + noise(300))
    write(share / "firmware.bin", b"\0\1\2" + noise(500))
    write(share / "carrier.eml", bytes(mail("fine", [("inside.bin", b"\0\1\2" + noise(99))])))

    assert archive.ingest(share)["exceptions"] == 4

    assert reasons(archive) == {"locked.pdf": "encrypted", "broken.pdf": "corrupt",
                                "firmware.bin": "unsupported", "inside.bin": "unsupported"}
    assert archive.contents("locked") == [(share / "locked.pdf").read_bytes()]


def test_passing_the_text_limit_keeps_the_start_and_is_listed(archive, share):
    archive.configure("extract.text = 10kB")
    write(share / "long.txt", "opening " + "filler " * 5000 + "closing")
    archive.ingest(share)

    assert (archive.count("opening"), archive.count("closing")) == (1, 0)
    assert reasons(archive) == {"long.txt": "limit"}


def test_passing_the_depth_limit_is_listed(archive, share):
    archive.configure("extract.depth = 2")
    message = mail("level4")
    for level in (3, 2, 1, 0):
        message = mail(f"level{level}", [(f"{level + 1}.eml", message)])
    write(share / "0.eml", bytes(message))
    archive.ingest(share)

    assert archive.names("text:level=") == ["0.eml", "1.eml", "2.eml"]
    assert reasons(archive) == {"3.eml": "limit"}


def test_a_parser_that_hangs_costs_one_item(archive, share):
    archive.configure("extract.seconds = 1")
    # Each form draws the next ten times, so the page takes 10^12 steps.
    forms = "".join(
        f"{10 + i} 0 obj\n<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {11 + i} 0 R>>>>"
        f"/Length 60>>\nstream\n{'/X Do ' * 10}\nendstream\nendobj\n" for i in range(12))
    endless = pdf_of("/X Do").replace(b"/Font<</F1 3 0 R>>", b"/XObject<</X 10 0 R>>")
    write(share / "b.pdf", endless.replace(b"xref\n", forms.encode() + b"xref\n", 1))
    for name in "ac":
        write(share / f"{name}.txt", "neighbour")

    assert archive.ingest(share)["stored"] == 3

    assert reasons(archive) == {"b.pdf": "limit"}
    assert archive.names("neighbour") == ["a.txt", "c.txt"]


def test_exceptions_of_a_source_as_typed_and_of_a_mistyped_custodian(archive, read, share):
    read({"a.dwg": b"AC1015\0\0"}, "--custodian", "Counsel")
    assert len(archive.rows("exceptions", "--source", "share/", cwd=share.parent)) == 1
    done = archive.run("exceptions", "--custodian", "Council")
    assert done.stdout == b"" and b"no exception fits, of 1 " in done.stderr
