"""Lists of known files: how they are read, kept and used."""
import hashlib
import random
import sqlite3
import subprocess
import sys

import pytest

from builders.archives import zip_of
from builders.internet_mail import encoded, mixed
from harness import ROOT, Archive, files_under, flip, write

DRIVER, MEMO = b"driver words", b"memo words"
MD5, SHA1, SHA256 = (hashlib.new(kind, DRIVER).hexdigest() for kind in ("md5", "sha1", "sha256"))
# Nothing that merely stands beside a list's hashes may hide the memo.
DECOY = hashlib.sha256(MEMO).hexdigest()
SAMPLE = mixed(b"\nsample words", encoded(b"Content-Type: a/b; name=inner.bin\n", b"inner words"))


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    for name, content in {
            "driver.sys": DRIVER, "memo.txt": MEMO, "empty": b"", "sample.eml": SAMPLE,
            "files.zip": zip_of({"packed.sys": DRIVER}),
            "mail.eml": mixed(b"\nwords", encoded(b"Content-Type: a/b; name=sent.sys\n", DRIVER))
    }.items():
        write(folder / "share" / name, content)
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    return archive


FLAGGED = ["driver.sys", "packed.sys", "sent.sys"]
FORMS = {
    "plain": f"{SHA1.upper()}",
    "md5sum": f"# made today\n{MD5}  {DECOY}\n\\{MD5} *a\\nb\n",
    "titled": f"MD5, from the vendor\n{MD5}  driver.sys\n",
    "tagged": f"SHA1 (a = {DECOY}) = {SHA1}\n",
    "nsrl": '"SHA-1","MD5","CRC32","FileName","FileSize","ProductCode","OpSystemCode","SpecialCode"'
            f'\r\n"{SHA1}","{MD5}","0A0B0C0D","{DECOY}",12,1,"358",""\r\n',
    "sheet": f'\ufeffOur list\n;;\nName;Parent SHA256;MD5 Hash\n"a;b";{DECOY};\'{MD5}\n;;\n',
    "headless": f"driver.sys\t{MD5}\t{SHA256}\r",
    "hashdeep": f"%%%% HASHDEEP-1.0\n%%%% size,md5,filename\n## $ hashdeep\n12,{MD5},{DECOY}\n",
    "powershell": f"Algorithm  Hash  Path\n-----\nSHA256  {SHA256}  C:\\a b\r\n".encode("utf-16"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_list_is_read_as_people_have_it(held, tmp_path, name):
    added = held.summary("known", "add", write(tmp_path / f"{name}.txt", FORMS[name]))
    assert added == {"name": name, "hashes": 1, "passed_over": 0}
    assert held.names(f"known:{name.upper()}") == FLAGGED


def test_nsrls_database(held, tmp_path):
    def database(name, schema):
        with sqlite3.connect(tmp_path / name) as made:
            made.executescript(schema)
        made.close()
        return tmp_path / name

    path = database("a?b.db", "CREATE TABLE FILE (sha256, sha1, md5, crc32, file_name);" + "".join(
        f"INSERT INTO FILE VALUES ('{SHA256.upper()}', '{SHA1}', '{MD5}', '0', '{name}');"
        for name in "ab"))
    assert held.summary("known", "add", path, "--name", "rds")["hashes"] == 1
    assert held.names("known:rds") == FLAGGED
    assert "not a whole NSRL" in held.refusal("known", "add", database("b", "CREATE TABLE t (a)"))
    assert "no end" in held.refusal("known", "add", database(
        "c", "CREATE VIEW FILE AS WITH RECURSIVE r(sha256, sha1, md5) AS "
             "(VALUES (1, 1, 1) UNION ALL SELECT 1, 1, 1 FROM r) SELECT * FROM r"))


@pytest.mark.parametrize("content, cause", [
    (f"{MD5}\r\n{MD5[:-1]}\r\n", "line 2: this is no whole"),
    (f"{SHA256 * 2}  {DECOY}\n", "line 1: this is no whole"),
    (f"a,{SHA256},{DECOY}\n", "two hashes of one kind"),
    ("MD5\n", "has no MD5"),
    (zip_of({"NSRLFile.txt": MD5}), "unpack it"),
    ("a" * 200_000, "too long"),
], ids=range(6))
def test_a_doubtful_list_is_refused(held, tmp_path, content, cause):
    assert cause in held.refusal("known", "add", write(tmp_path / "bad", content))


def test_the_life_of_a_list(held, tmp_path):
    archive = Archive.create(tmp_path / "archive")
    assert b"no list of known files" in archive.run("search", "known:*").stderr
    hashes = [hashlib.md5(each).hexdigest() for each in (DRIVER, SAMPLE, b"")]
    path = write(tmp_path / "system.md5", "\n".join(hashes) + "\nend of list\n")
    assert b"passed over 1 row" in archive.run("known", "add", path).stderr
    assert "there is a list" in archive.refusal("known", "add", path, "--name", "SYSTEM")
    (row,) = archive.rows("known", "list")
    assert (row["hashes"], row["kinds"], row["file_sha256"]) == (
        3, ["md5"], hashlib.sha256(path.read_bytes()).hexdigest())
    path.unlink()
    subprocess.run([sys.executable, ROOT / "tests/reader", "verify", archive.path], check=True)

    archive.ingest(held.path.parent / "share")
    archive.run("rebuild")
    assert archive.names("known:*") == sorted(FLAGGED + ["sample.eml"])
    assert archive.only("name:driver", "--fields", "known")["fields"] == {"known": ["system"]}
    assert archive.names("words OR name:empty", "--skip-known") == [
        "empty", "mail.eml", "memo.txt", "sent.sys"]
    tally = archive.summary("search", "words", "--skip-known", "--summary")
    assert (tally["known"], tally["searched"]) == (4, 5)
    assert b"no list of known files is called 'sistem'" in archive.run(
        "search", "known:sistem").stderr

    archive.run("known", "remove", "System", "--reason", "too wide")
    assert archive.rows("known", "list") == [] and archive.count("words", "--skip-known") == 7
    assert b"removed the list of known files system: too wide" in archive.run("log").stdout
    assert "no list is called" in archive.refusal("known", "remove", "system")


def test_a_long_list_is_sorted_in_runs_and_is_evidence(archive, share):
    contents = [b"file %d" % i for i in range(40)]
    for i, content in enumerate(contents):
        write(share / f"f{i}", content)
    archive.ingest(share)
    listed = [hashlib.md5(content).hexdigest() for content in contents[::2]]
    filler = random.Random(1).randbytes(16 * 500_100).hex(" ", 16).split()
    path = write(share.parent / "long", "\n".join(listed[:15] + filler + listed[10:]))
    assert archive.summary("known", "add", path)["hashes"] == len(filler) + len(listed)
    assert archive.names("known:long") == sorted(f"f{i}" for i in range(0, 40, 2))

    flip(max(files_under(archive.path / "volumes"), key=lambda each: each.stat().st_size))
    done = archive.run("verify", status=1)
    assert b"the list of known files 'long'" in done.stdout + done.stderr
