"""One item's custody: its trail, its dossier, and its download with a proof."""
import hashlib
import io
import json
import subprocess
import sys
import zipfile

import pytest

from disposal_tools import Dated
from harness import ROOT, call, flip, write
from samples import mail
from ushering import Usher


def told(archive, item, *options):
    return [row["action"] for row in archive.rows("trail", item, *options)]


def words_in(pdf):
    done = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    return " ".join(done.stdout.decode().split())


@pytest.fixture(scope="module")
def worked_original(firm_original, tmp_path_factory):
    """Both matters have worked on the second agreement, and Acme on the price list."""
    folder = tmp_path_factory.mktemp("worked")
    firm = firm_original.twin(folder)
    agreement = firm.ids["agreement.pdf#2"]
    for matter in "Acme", "Bolt":
        inside = ("--matter", matter)
        firm.run("tag", "add", f"{matter}-hot", agreement, *inside)
        firm.run("hold", "place", f"{matter}-hold", "--query", "warranty", "--reason", "r", *inside)
        firm.run("redact", "add", firm.ids["list.txt"], "--words", "list", "--reason",
                 f"{matter}-secret", *inside)
        firm.run("produce", f"{matter}-set", "--query", "warranty AND fifty", "--prefix", matter,
                 "--accept-repeats", "--out", folder / matter, *inside)
    firm.run("tag", "add", "everywhere", "--query", "price", "--no-matter")
    firm.run("hold", "place", "Bolt-wide", "--custodian", "Sales", "--reason", "r")
    firm.run("hold", "place", "elsewhere", "--custodian", "Finance", "--reason", "r")
    firm.run("hold", "release", "Acme-hold", "--reason", "settled")
    firm.run("volume", "seal")
    firm.run("volume", "export", "1", folder / "disk", "--label", "D-1")
    return firm


@pytest.fixture
def worked(worked_original, tmp_path):
    return worked_original.twin(tmp_path)


def test_a_trail_has_what_the_log_has_and_holds_productions_and_media(worked):
    agreement = worked.ids["agreement.pdf#2"]
    rows = worked.rows("trail", agreement, "--all-matters")
    assert all(row in rows for row in worked.rows("log", agreement, "--all-matters"))
    in_matter = ["tagged", "hold-placed", "production-numbered", "production-finished"]
    assert [row["action"] for row in rows if row["action"] != "crawl-finished"] == [
        "crawl-started", "captured", "extracted", *in_matter * 2, "tagged", "hold-placed",
        "hold-released", "volume-exported"]
    in_acme = worked.printed("trail", agreement, "--matter", "Acme")
    assert "Acme-hold" in in_acme and "another matter" in in_acme and "Bolt-h" not in in_acme
    assert told(worked, agreement, "--versions").count("captured") == 2


def test_an_attachment_has_a_trail_of_its_own(worked):
    inner, outer = worked.ids["list.txt"], worked.ids["proposal.eml"]
    assert (told(worked, inner).count("redacted"), told(worked, outer).count("redacted")) == (2, 0)
    (reading,) = (row for row in worked.rows("trail", inner) if row["action"] == "extracted")
    assert [item["name"] for item in reading["items"]] == ["list.txt"]
    assert "no item" in worked.refusal("trail", outer + ".9")


def test_a_hold_is_in_a_trail_only_if_it_kept_the_item(archive, share, read):
    def holds(item):
        return [row["hold"] for row in archive.rows("trail", item.id) if "hold" in row]

    first, other = read({"a.txt": "draft", "b.txt": "lunch"}, "--custodian", "Al")
    archive.run("hold", "place", "early", "--query", "final", "--reason", "r")
    archive.run("hold", "place", "brief", "--query", "lunch", "--reason", "r")
    for name in "early", "brief":
        archive.run("hold", "release", name, "--reason", "r")
    (share / "a.txt").rename(share / "c.txt")
    archive.ingest(share)
    last = read({"c.txt": "final"})
    archive.run("hold", "place", "late", "--query", "final", "--reason", "r")
    assert (holds(first), holds(last), holds(other)) == (["late"], ["late"], ["brief", "brief"])
    assert [hold["name"] for hold in archive.summary("why", first.id)["holds"]] == ["late"]
    assert "renamed" in told(archive, last.id, "--versions")


def test_a_confined_reader_learns_of_no_other_matter(worked):
    agreement = worked.ids["agreement.pdf#2"]
    with Usher(worked) as usher:
        def all_said(user, **options):
            pdf = usher.run(user, "dossier", agreement, "--pdf", "-", "--all-matters", **options)
            return words_in(pdf.out) + "".join(
                usher.run(user, command, item, "--json", *more, **options).out.decode()
                for command in ("trail", "dossier") for item in (agreement, worked.ids["list.txt"])
                for more in ((), ("--all-matters",)))

        assert "Bolt-secret" in all_said("counsel")
        said = all_said("reviewer", matter="Acme")
        assert all(name in said for name in ("Acme-hot", "Acme-hold", "Acme-secret", "everywhere"))
        assert "bolt" not in said.lower() and "another matter" not in said
        assert "found by the search" not in said and "may not see are left out" in said
        rows = usher.rows("reviewer", "trail", agreement, matter="Acme")
        assert [row["action"] for row in rows].count("production-finished") == 1
        said = all_said("auditor")
        assert not any(word in said.lower() for word in ("acme", "bolt", "in the matter"))


def test_views_are_told_without_what_others_searched_for(firm):
    item = firm.ids["list.txt"]
    with Usher(firm) as usher:
        def views(user, **options):
            return [(row.get("matter"), row.get("query"))
                    for row in usher.rows(user, "trail", item, "--all-matters", **options)
                    if row["action"] == "accessed"]

        for matter in None, "Acme", "Bolt":
            usher.run("counsel", "text", item, matter=matter, viewed=item)
        usher.run("counsel", "text", item, viewed=firm.ids["proposal.eml"])
        assert views("counsel") == [(None, "sought"), ("Acme", "sought"), ("Bolt", "sought")]
        assert views("reviewer", matter="Acme") == [(None, None), ("Acme", "sought")]
        assert views("auditor") == [(None, None)] * 3


@pytest.mark.parametrize("words", [
    ("pages",), ("pages", "--page", "1"), ("text",), ("text", "--html"), ("trail",), ("get",),
    ("dossier", "--json"), ("get", "--with-proof", "-"), ("prove",), ("diff",)])
def test_a_hidden_item_is_as_one_that_does_not_exist(firm_original, words):
    ids = firm_original.ids
    with Usher(firm_original) as usher:
        def answer(item):
            done = usher.run("reviewer", *words, item, matter="Acme", status=2)
            return done.out, done.err.replace(item, "ID")

        assert answer(ids["salaries.txt"]) == answer("M1-9999") == answer(ids["reply.eml"] + ".7")
        assert (answer(str(firm_original.top / "finance/salaries.txt"))
                == answer(str(firm_original.top / "finance/none.txt")))
        usher.run("reviewer", *words, ids["agreement.pdf#2" if "diff" in words else "rebate.eml"],
                  matter="Acme")


def test_a_dossier_has_every_version_and_a_proof(worked, tmp_path):
    item, path = worked.ids["agreement.pdf#2"], tmp_path / "dossier.pdf"
    dossier = worked.summary("dossier", item, "--pdf", path, "--matter", "Acme")
    assert dossier["trail"] == worked.rows("trail", item, "--versions", "--matter", "Acme")
    text, history = words_in(path.read_bytes()), worked.rows("history", item)
    assert len(history) == 2
    for version in history:
        assert version["sha256"] in text and version["captured"][:19].replace("T", " ") in text
    assert worked.printed("checkpoint").splitlines()[2] in text and "Acme-hold" in text
    subprocess.run(["pdfdetach", "-saveall", path], cwd=tmp_path, check=True)
    call("check-proof", tmp_path / f"proof-{item}.json", "--public-key", dossier["public_key"],
         "--file", write(tmp_path / "copy", worked.get(item)))
    assert "choose another name" in worked.refusal("dossier", item, "--pdf", path)


@pytest.mark.full
def test_a_destroyed_version_stays_in_the_trail_and_the_dossier(tmp_path, share):
    archive = Dated.create(tmp_path / "archive")
    for words in "first", "second":
        archive.save(share, {"a.txt": words})
    gone, kept = archive.rows("history", share / "a.txt")
    archive.day = 3000
    assert archive.dispose(archive.plan())["destroyed"] == 1
    assert told(archive, gone["id"])[-1] == "destroyed"
    assert "destroyed" in archive.warned("dossier", gone["id"], "--json", status=1)
    text = words_in(archive.run("dossier", kept["id"], "--pdf", "-").stdout)
    assert "Destroyed since" in text and kept["sha256"] in text and gone["sha256"] not in text


def unpacked(archive, item, folder):
    done = archive.run("get", item, "--with-proof", "-")
    zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(folder)
    (command,) = (line for line in (folder / "README.txt").read_text().splitlines()
                  if "muniment check-proof" in line)
    return subprocess.run(["sh", "-c", 'printf "%s\\0" ' + command], capture_output=True,
                          check=True).stdout.split(b"\0")[1:-1]


def test_a_download_checks_out_as_its_note_says(archive, read, tmp_path):
    message = mail("hello", [("../it's: $(é)?.txt", b"one"), ("privileged.txt", b"two")])
    record = read({"proof.json": bytes(message)})
    for item, name in (record, "proof.json"), (record.inside()[0], ".._it's_ $(é)_.txt"):
        folder = tmp_path / item.id
        command = unpacked(archive, item.id, folder)
        assert (folder / "document" / name).read_bytes() == item.content
        proven = json.loads(call(*command, "--json", cwd=folder).stdout)
        assert (proven["id"], proven["sha256"]) == (item.id, item.sha256)
        done = subprocess.run([sys.executable, ROOT / "tests/reader", "proof", "proof.json",
                               "--key", "public-key.txt"], cwd=folder, capture_output=True)
        assert json.loads(done.stdout)["sha256"] == item.sha256
        assert "detail" not in json.loads((folder / "proof.json").read_text())
        flip(folder / "document" / name)
        assert b"is not the" in call(*command, cwd=folder, status=1).stderr


def test_an_items_statement_cannot_be_changed_or_moved(archive, read, tmp_path):
    first, second = (archive.summary("prove", item.inside()[0].id) for item in read({
        f"{n}.eml": bytes(mail("hello", [("a.txt", n.encode())])) for n in "12"}))
    key = archive.printed("public-key").strip()
    one, two = (hashlib.sha256(content).hexdigest() for content in (b"1", b"2"))
    for change, status in (({}, 0), ({"item": first["item"].replace(one, two)}, 1),
                           ({"item": second["item"]}, 1), ({"format": "muniment-proof-1"}, 2)):
        call("check-proof", write(tmp_path / "proof", json.dumps(first | change)),
             "--public-key", key, status=status)


def test_damaged_bytes_give_no_zip(archive, read, tmp_path):
    item = read({"a.txt": "words " * 100})
    (pack,) = (archive.path / "volumes").glob("content-*/*.pack")
    flip(pack, -5)
    assert archive.run("get", item.id, "--with-proof", "-", status=1).stdout == b""
    archive.run("get", item.id, "--with-proof", tmp_path / "a.zip", status=1)
    assert not (tmp_path / "a.zip").exists()
