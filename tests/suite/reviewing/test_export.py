"""Records leave the archive as a BagIt bag, or as plain files as they stood on a date."""
import csv
import json
import os
import random
import re
import subprocess
import threading
import unicodedata
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crawling import Repository, crawl, saved
from evidence_tools import sha256
from harness import FAKETIME, UNPRIVILEGED, Archive, call, files_under, flip, write
from samples import mail, noise
from strikes import traced

MARK = "EXPORT-NOT-FINISHED.txt"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in files_under(folder)}


def checked(bag):
    """The index's rows, of a bag that is complete and valid by RFC 8493 and by sha256sum."""
    subprocess.run(["sha256sum", "-c", "--strict", "--quiet", "manifest-sha256.txt",
                    "tagmanifest-sha256.txt"], cwd=bag, check=True)
    assert (bag / "bagit.txt").read_bytes() == (
        b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
    assert sorted(os.listdir(bag)) == [
        "bag-info.txt", "bagit.txt", "data", "manifest-sha256.txt", "tagmanifest-sha256.txt"]
    listed = [line[66:] for line in (bag / "manifest-sha256.txt").read_text("utf-8").splitlines()]
    payload = files_under(bag / "data")
    assert sorted(listed) == sorted(str(path.relative_to(bag)) for path in payload)
    assert not re.search(r'[%\\:*?"<>|\0-\x1f]|[. ](/|$)', "/".join(listed))
    assert max(len(name.encode()) for name in listed) < 1024
    names = [unicodedata.normalize("NFC", str(path)).casefold() for path in bag.rglob("*")]
    assert len(set(names)) == len(names)
    oxum = f"Payload-Oxum: {sum(path.stat().st_size for path in payload)}.{len(payload)}\n"
    assert oxum in (bag / "bag-info.txt").read_text()
    with open(bag / "data/index.csv", encoding="utf-8-sig", newline="") as index:
        rows = list(csv.DictReader(index))
    files = [row["file"] for row in rows if row["file"]]
    assert sorted(files) == sorted(name for name in listed if name.startswith("data/documents/"))
    assert all(sha256((bag / row["file"]).read_bytes()) == row["sha256"]
               for row in rows if row["file"])
    return rows


def documents(bag, below=""):
    checked(bag)
    return contents(bag / "data/documents" / str(below).lstrip("/"))


def custody(bag, row):
    return json.loads((bag / row["custody"]).with_suffix(".json").read_text())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    """A share that was crawled on 1 January of 2020, 2021, 2022 and 2023."""
    folder = tmp_path_factory.mktemp("export")

    def in_year(year):
        return {"prefix": (FAKETIME, "-m", "--exclude-monotonic", f"{year}-01-01 12:00 UTC"),
                "env": {"NO_FAKE_STAT": "1"}}

    def save(name, content, modified, mode=0o644):
        os.utime(write(share / name, content), (modified, modified))
        (share / name).chmod(mode)

    archive = Archive.create(folder / "archive", **in_year(2020))
    share = archive.share = folder / "share"
    save("hr/pay.txt", "pay 100", 1_000_000_000.25, 0o640)
    save("hr/draft.txt", "the offer", 1_100_000_000)
    save("hr/gone.txt", "soon gone", -86400)
    save("hr/deep/run.sh", "echo hello", 1_200_000_000, 0o4755)
    save("hr-legal/advice.eml", bytes(mail("cover", [("list.txt", b"walnut")])), 1_300_000_000)
    save("old/kept.txt", "in a folder that moves", 1_300_000_000)
    archive.ingest(share, "--custodian", "Ana", **in_year(2020))
    save("hr/pay.txt", "pay 200", 1_400_000_000, 0o640)
    (share / "hr/gone.txt").unlink()
    archive.ingest(share, **in_year(2021))
    (share / "hr/draft.txt").rename(share / "hr/offer.txt")
    (share / "old").rename(share / "new")
    (share / "hr/pay.txt").chmod(0o600)
    archive.ingest(share, **in_year(2022))
    save("hr/offer.txt", "the better offer", 1_500_000_000)
    archive.ingest(share, **in_year(2023))
    return archive


def test_a_bag_has_every_version_under_its_name_and_date(years, out):
    report = years.summary("export", "--all", "--out", out)

    rows = checked(out)
    ids = {row["id"] for row in rows}
    first, _ = (row["id"] for row in years.rows("history", years.share / "hr/pay.txt"))
    found = documents(out, years.share / "hr")
    assert found[f"pay (v1 {first}).txt"] == b"pay 100" and found["pay.txt"] == b"pay 200"
    assert found["gone.txt"] == b"soon gone" and len(found) == 7
    assert ids == {hit["id"].split(".")[0] for hit in years.rows("search", "size>=0")}
    assert (report["records"], report["written"], report["problems"]) == (10, 10, 0)
    times = {(out / row["file"]).read_bytes(): (out / row["file"]).stat().st_mtime for row in rows}
    assert (times[b"pay 100"], times[b"soon gone"]) == (1_000_000_000.25, -86400)


def test_each_record_has_its_custody_and_a_proof_that_needs_no_archive(years, out):
    years.run("export", "--all", "--out", out)

    assert (out / "data/public.key").read_bytes() == years.run("public-key").stdout
    assert (out / "data/checkpoint").read_bytes() == years.run("checkpoint").stdout
    for row in checked(out):
        events, words = custody(out, row)["events"], (out / row["custody"]).read_text()
        logged = years.rows("log", row["id"])
        for event in logged:
            if event["action"] == "extracted":
                event["items"] = len(event["items"])
        assert events == logged and all(event["summary"] in words for event in events)
        proof = (out / row["custody"]).with_suffix(".proof.json")
        assert json.loads(proof.read_text())["checkpoint"] == (out / "data/checkpoint").read_text()
        said = call("check-proof", proof, "--file", out / row["file"], "--public-key",
                    out / "data/public.key").stdout.decode()
        assert row["path"] in said


def test_exporting_only_reads(years, tmp_path, out):
    copy = years.copy(tmp_path / "copy")
    subprocess.run(["chmod", "-R", "a-w", copy.path], check=True)
    before = contents(copy.path)

    copy.run("export", "--query", "pay", "--out", out, prefix=UNPRIVILEGED)

    assert len(checked(out)) == 2 and contents(copy.path) == before


@pytest.mark.parametrize("words, expected", [
    ("--query pay", ["pay 100", "pay 200"]),
    ("--query pay --latest", ["pay 200"]),
    ("--query pay --as-of 2020", ["pay 100"]),
    ("--query better --all-versions", ["the better offer", "the offer", "the offer"]),
    ("hr/offer.txt", ["the better offer", "the offer", "the offer"]),
    ("hr/deep/ hr/gone.txt", ["echo hello", "soon gone"]),
    ("hr --latest", ["echo hello", "pay 200", "soon gone", "the better offer"]),
    ("hr --as-of 2021-06", ["echo hello", "pay 200", "the offer"]),
    ("PAY", ["pay 100"]),
    ("PAY --all-versions", ["pay 100", "pay 200"]),
    ("PAY --as-of 2022", ["pay 200"]),
    ("--ids LIST", ["pay 100"]),
])
def test_records_are_chosen(years, tmp_path, out, words, expected):
    pay = years.only("100")["id"]
    listed = write(tmp_path / "ids.csv", f"name;ID\r\npay.txt;{pay}\r\n")
    arguments = [{"PAY": pay, "LIST": listed}.get(word, word) for word in words.split()]

    years.run("export", *arguments, "--out", out, cwd=years.share)

    assert sorted(content.decode() for content in documents(out).values()) == expected


def test_a_hit_inside_a_record_brings_the_record(years, out):
    assert "exported whole" in years.warned("export", "--query", "walnut", "--out", out)

    assert list(documents(out, years.share)) == ["hr-legal/advice.eml"]


def test_sources_at_the_same_paths_are_told_apart(archive, share, tmp_path, out):
    for name in ("one", "two"):
        archive.ingest(write(share / "memo.txt", name).parent, "--source", name)

    archive.run("export", "--source", "two", "--out", out)
    archive.run("export", share, "--plain", "--out", tmp_path / "both")

    assert documents(out, share) == {"memo.txt": b"two"}
    assert sorted(contents(tmp_path / "both").values()) == [b"one", b"two"]


def test_a_matter_s_tags_are_told_only_within_it(case, tmp_path):
    case.run("tag", "add", "Hot", "--query", "price", "--note", "acmenote", "--matter", "Acme")
    case.run("tag", "add", "Cold", case.ids["fixing.txt"], "--note", "boltnote", "--matter", "Bolt")
    case.run("tag", "add", "Vital", case.ids["fixing.txt"], "--note", "widenote", "--no-matter")

    def notes(name, *options):
        case.run("export", case.ids["fixing.txt"], "--out", tmp_path / name, *options)
        everything = b"".join(contents(tmp_path / name).values())
        return set(re.findall(rb"(acme|bolt|wide)note", everything))

    assert notes("none") == {b"wide"}
    assert notes("acme", "--matter", "Acme") == {b"wide", b"acme"}
    assert notes("bare", "--matter", "Acme", "--no-tags") == set()
    assert "scope" in case.refusal("export", "--all", "--matter", "Acme", "--out", tmp_path / "x")


@pytest.mark.parametrize("words, expected", [
    ("hr --as-of 2020-01-01", {"hr/pay.txt": "pay 100", "hr/draft.txt": "the offer",
                               "hr/gone.txt": "soon gone", "hr/deep/run.sh": "echo hello"}),
    ("hr --as-of 2022-12-31", {"hr/pay.txt": "pay 200", "hr/offer.txt": "the offer",
                               "hr/deep/run.sh": "echo hello"}),
    ("hr", {"hr/pay.txt": "pay 200", "hr/offer.txt": "the better offer",
            "hr/deep/run.sh": "echo hello"}),
    ("hr/pay.txt --as-of 2021-01-01T11:59", {"pay.txt": "pay 100"}),
    ("hr/pay.txt --as-of 2021-01-01T11:59 --zone America/New_York", {"pay.txt": "pay 200"}),
    ("hr/offer.txt --as-of 2020", {"draft.txt": "the offer"}),
    ("hr/draft.txt --as-of 2023", {"offer.txt": "the better offer"}),
    ("hr/gone.txt --latest", {"gone.txt": "soon gone"}),
    ("new --as-of 2020", {"old/kept.txt": "in a folder that moves"}),
    ("hr/deep new", {"hr/deep/run.sh": "echo hello", "new/kept.txt": "in a folder that moves"}),
])
def test_files_are_put_back_as_they_stood(years, out, words, expected):
    years.run("export", "--plain", *words.split(), "--out", out, cwd=years.share)

    assert contents(out) == {name: content.encode() for name, content in expected.items()}


@pytest.mark.parametrize("year, modified, mode", [
    ("2020", 1_000_000_000.25, 0o640), ("2021", 1_400_000_000, 0o640),
    ("2022", 1_400_000_000, 0o600)])
def test_plain_files_have_the_time_and_mode_of_that_date(years, out, year, modified, mode):
    years.run("export", "--plain", years.share / "hr", "--as-of", year, "--out", out)

    pay = (out / "hr/pay.txt").stat()
    assert (pay.st_mtime, pay.st_mode & 0o7777) == (modified, mode)
    assert (out / "hr/deep/run.sh").stat().st_mode & 0o7777 == 0o755
    assert out.stat().st_mode & 0o777 == 0o700


def test_a_repository_is_put_back_as_each_commit_had_it(archive, tmp_path):
    chance, repository = random.Random(8), Repository(tmp_path / "repo")
    names, tree, trees = ["a.txt", "A.txt", "b.txt", "d/a.txt", "d/e/c.txt", "f/b.txt"], {}, []
    for step in range(12):
        change = {"always.txt": f"step {step}".encode()}
        name, other = chance.sample(names, 2)
        if name in tree and chance.random() < 0.6:
            change |= {name: None} | ({other: tree[name]} if chance.random() < 0.6 else {})
        else:
            change[name] = noise(50 + step).hex().encode()
        repository.commit(change)
        tree = {name: content for name, content in (tree | change).items() if content}
        trees.append(tree)
    archive.run("source", "add", "repo", repository.path, "--kind", "git")
    crawl(archive, "repo")

    for day, tree in enumerate(trees, 2):
        out = tmp_path / f"day{day}"
        archive.run("export", "--plain", repository.path, "--as-of", f"2024-01-{day:02}",
                    "--out", out)
        assert {name: content for name, content in contents(out / "repo").items()
                if not name.startswith(".git")} == tree


ODD_NAMES = [
    b"Report.txt", b"report.txt", b"REPORT.TXT", b"Dir/x", b"dir/x", b"caf\xe9.txt", b"caf\xe8.txt",
    "café".encode(), "café".encode(), b"line\nbreak\r", b"50%.txt", b"50_.txt", b"50%0A.txt",
    b"..\\..\\up.txt", b"...", b"dot./x", b"space /x", b"CON", b"aux.txt", b"-rf", b"~/x", b"*",
    b"=1+1.csv", b"$HOME", b"\x1b[31mred", "a\u2028b\u202e".encode(), b"n" * 251 + b".txt",
    b"N" * 251 + b".txt", "語".encode() * 85, b"\xff" * 255, b"\xfe" * 255 + b"/x", MARK.encode(),
    b"/".join([b"d" * 200] * 9) + b"/x", b"/".join([b"d" * 200] * 8) + b"/x",
]


def test_names_of_any_bytes_stay_inside_and_apart(archive, share, tmp_path, out):
    for number, name in enumerate(ODD_NAMES):
        write(share / os.fsdecode(name), f"file {number}")
    archive.ingest(share)
    before = set(tmp_path.iterdir())

    archive.run("export", "--all", "--out", out)
    archive.run("export", share, "--plain", "--out", tmp_path / "plain")
    archive.run("export", "--all", "--plain", "--out", tmp_path / "top")

    found = documents(out, share)
    assert sorted(found.values()) == sorted(contents(share).values())
    assert {"caf_E9.txt", "_CON", "_aux.txt", "line_break_", "語" * 85} <= found.keys()
    assert sum(name.endswith(".txt") and len(name) == 255 for name in found) == 2
    assert contents(tmp_path / "plain/share") == contents(share)
    assert sorted(contents(tmp_path / "top").values()) == sorted(found.values())
    assert set(tmp_path.iterdir()) - before == {out, tmp_path / "plain", tmp_path / "top"}
    assert not any(b"\x1b" in content for content in contents(out).values())


def test_a_file_and_a_folder_of_one_name_and_a_name_like_a_version_s(archive, share, out):
    archive.ingest(write(share / "notes", "a file").parent, "--custodian", "=cmd()")
    (share / "notes").unlink()
    write(share / "notes/a.txt", "first")
    archive.ingest(share)
    first = archive.only("first")["id"]
    write(share / "notes/a.txt", "second")
    write(share / f"notes/a (v1 {first}).txt", "a lookalike")
    archive.ingest(share)

    archive.run("export", "--all", "--out", out)

    found = documents(out, share)
    assert (found["notes (M1-2)"], found["notes/a.txt"], len(found)) == (b"a file", b"second", 4)
    assert checked(out)[0]["custodian"] == "'=cmd()"


def test_web_addresses_become_paths(archive, tmp_path, out):
    links = ["a", "a/", "a/b", "a//b", "index.html", "q?to=../../../x", "q?to=..%2F..", "A",
             "up%2F..%2F..%2F..%2F..%2Fx", "b%5C..%5Cx", "long" * 100]

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            body = (self.path + "".join(f'<a href="/{link}">.</a>' for link in links)).encode()
            self.send_response(404 if self.path.endswith((".txt", ".xml")) else 200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        archive.run("source", "add", "web", address, "--kind", "web",
                    "--rules", f"include queries {address}*")
        stored = crawl(archive, "web")["stored"]
        server.shutdown()

    archive.run("export", address, "--out", out)
    archive.run("export", address, "--plain", "--out", tmp_path / "plain")

    found = documents(out, f"127.0.0.1_{server.server_port}")
    assert len(set(found.values())) == stored >= 10
    assert found["a/index.html"].startswith(b"/a/<") and "q_to=.._.._.._x" in found
    assert sorted(contents(tmp_path / "plain").values()) == sorted(found.values())


def test_sharepoint_s_versions_are_told_apart(archive, contracts, tmp_path, out):
    document = saved(contracts, "Q1 #2/100% sure.txt", b"one", b"two", b"three")
    crawl(archive, "legal")

    archive.run("export", document.encoded_url, "--out", out)
    archive.run("export", contracts.url, "--plain", "--out", tmp_path / "plain")

    rows = sorted(checked(out), key=lambda row: row["version"])
    assert [(out / row["file"]).read_bytes() for row in rows] == [b"one", b"two", b"three"]
    assert rows[2]["file"].endswith("/sites/legal/Contracts/Q1 #2/100_ sure.txt")
    assert {"name": "version label", "value": "2.0"} in custody(out, rows[1])["properties"]
    assert contents(tmp_path / "plain") == {"Contracts/Q1 #2/100% sure.txt": b"three"}


@pytest.mark.parametrize("words, cause", [
    ("", "give one of"), ("--all hr", "give one of"), ("hr --families", "need --query"),
    ("h", "no document"), ("M1-999", "M1-999"), ("M1-2.9", "M1-2.9"), ("--source x", "'x'"),
    ("--query unheard", "no record"), ("hr --as-of 03/04/2021", "03/04/2021"),
    ("hr --as-of 2019", "only from 2020-01-01"), ("hr/gone.txt --plain", "--latest"),
    ("hr --latest --all-versions", "does not go"),
])
def test_a_mistake_makes_no_folder(years, out, words, cause):
    assert cause in years.warned("export", *words.split(), "--out", out, cwd=years.share, status=2)
    assert not out.exists()


@pytest.mark.parametrize("form", [(), ("--plain",)])
def test_a_used_folder_is_refused(years, out, form):
    precious = write(out / "pay.txt", "keep me")
    export = ("export", years.share / "hr/pay.txt", *form, "--out")

    assert "not empty" in years.refusal(*export, out)
    assert "new or empty" in years.refusal(*export, precious)
    assert "inside the archive" in years.refusal(*export, years.path / "state/out")
    assert contents(out) == {"pay.txt": b"keep me"}
    precious.unlink()
    years.run(*export, out)


def test_offline_volumes_are_named_before_anything_is_written(site, out):
    site.take_offline()

    assert "D-1" in site.archive.summary("export", "--all", "--dry-run", "--out", out)["attach"]
    said = site.archive.warned("export", "--all", "--out", out, status=1)

    assert "content-000001" in said and "the vault" in said and not out.exists()
    site.archive.run("export", "--query", "lunch", "--out", out)
    assert documents(out, site.share) == {"plain.txt": b"lunch menu"}


def test_a_damaged_record_costs_only_itself(site, tmp_path, out):
    packs = files_under(site.archive.path / "volumes")
    flip(max(packs, key=os.path.getsize))

    said = site.archive.warned("export", "--all", "--out", out, status=1)
    site.archive.run("export", site.share, "--plain", "--out", tmp_path / "plain", status=1)

    (lost,) = (row for row in checked(out) if row["problem"])
    assert lost["path"].endswith("scan.bin") and not lost["file"] and lost["id"] in said
    assert len(documents(out)) == 4 and custody(out, lost)["events"]
    assert "Records-With-Problems: 1\n" in (out / "bag-info.txt").read_text()
    del site.files["scan.bin"]
    assert contents(tmp_path / "plain/share") == site.files


def test_a_lost_register_costs_the_trails_and_not_the_documents(site, out):
    for pack in files_under(site.archive.path / "volumes/register-000001"):
        pack.unlink()

    site.archive.run("export", "--all", "--out", out, status=1)

    assert all("no proof" in row["problem"] for row in checked(out))
    assert len(documents(out)) == 5


def test_a_destroyed_version_is_told_of(site, tmp_path, out):
    doomed = site.archive.only("doomedword")["id"]
    site.dispose()

    report = site.archive.summary("export", site.share, "--out", out)

    assert report["destroyed"] >= 1 and report["records"] == len(checked(out))
    assert not any(b"doomedword" in content for content in contents(out).values())
    assert "destroyed" in site.archive.warned("export", doomed, "--out", tmp_path / "x",
                                              status=(1, 2))


@pytest.mark.parametrize("call_name, fault", [
    ("write", "signal=KILL:when=9"), ("write", "signal=INT:when=9"),
    ("write", "error=ENOSPC:when=9"), ("write", "error=ENOSPC:when=3"),
    ("syncfs", "signal=KILL:when=1"), ("syncfs", "error=EIO:when=1")])
def test_a_stopped_export_is_no_bag(years, tmp_path, out, call_name, fault):
    traced(years, tmp_path / "log", "export", "--all", "--out", out, calls=call_name,
           options=("-e", f"inject={call_name}:{fault}"), status=(-9, 1, 130))

    assert (out / MARK).exists()
    assert not {"bagit.txt", "manifest-sha256.txt"} & set(os.listdir(out))
    assert "not finished" in years.refusal("export", "--all", "--out", out)
