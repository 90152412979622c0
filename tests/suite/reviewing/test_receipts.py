"""Search receipts."""
import hashlib
import json
import shutil

import pytest

from harness import call, refusal, write
from reader import evidence


@pytest.fixture
def signed(archive, share, tmp_path):
    write(share / "memo.txt", "the rebate scheme")
    write(share / "other.txt", "nothing")
    archive.ingest(share, "--custodian", "Ann")
    archive.receipt = tmp_path / "receipt.txt"
    archive.claims = archive.summary("receipt", "issue", "rebat* AND custodian:ann", "--latest",
                                     "-o", archive.receipt)
    return archive


def test_a_receipt_states_the_search_and_anyone_can_check_it(signed, tmp_path):
    claims, key = signed.claims, signed.path / "keys/public.key"
    ids = signed.run("receipt", "show", claims["id"], "--ids").stdout
    mailed = write(tmp_path / "mailed", b"\xef\xbb\xbf\r\n"
                   + signed.receipt.read_bytes().replace(b"\n", b" \r\n"))
    forged = write(tmp_path / "forged", signed.receipt.read_text().replace("hits 1", "hits 0"))

    assert ids == signed.only("rebate")["id"].encode() + b"\n"
    assert hashlib.sha256(ids).hexdigest() == claims["results_sha256"]
    assert (claims["hits"], claims["searched"], claims["options"]) == (1, 2, {"latest": True})
    assert "rebat*" in claims["reading"] and claims["dictionaries"]["thesaurus"] is None
    lines = evidence.PublicKey(key).open_note(signed.receipt.read_text())
    entries = [evidence.leaf(entry.raw) for entry in evidence.Ledger(signed.path).entries]
    assert f'root "{evidence.tree(entries[:claims["position"]]).hex()}"' in lines
    assert json.loads(call("receipt", "check", mailed, "--public-key", key, "--json").stdout
                      )["query"] == "rebat* AND custodian:ann"
    assert b"was changed" in call("receipt", "check", forged, "--public-key", key, status=1).stderr
    assert "not a search receipt" in refusal("receipt", "check", key, "--public-key", key)
    assert [row["id"] for row in signed.rows("receipt", "list")] == [claims["id"]]
    assert signed.run("receipt", "show", claims["id"]).stdout == signed.receipt.read_bytes()
    assert b"receipt" in signed.run("log", "--last", "1").stdout
    signed.run("verify")


def test_it_gives_the_same_hits_whatever_happened_since(signed, share):
    hit = signed.only("rebate")
    write(share / "memo.txt", "all removed")
    write(share / "new.txt", "another rebate")
    signed.ingest(share, "--custodian", "Ann")
    signed.run("custodian", "merge", "Ann", "Bea", "--reason", "married")
    signed.run("rebuild")

    again = signed.summary("receipt", "rerun", signed.receipt)

    assert signed.count("rebat* AND custodian:ann", "--latest") == 0
    assert again["same"] and (again["hits"], again["searched"]) == (1, 2)
    assert [row["id"] for row in signed.rows("receipt", "hits", signed.claims["id"])] == [hit["id"]]


def test_it_uses_the_dictionaries_of_its_day(archive, share):
    write(share / "plus.txt", "fast C++ code")
    write(share / "plain.txt", "quick C code")
    write(archive.path / "config/thesaurus.txt", "fast, quick")
    archive.run("config", "apply")
    archive.ingest(share)
    claims = archive.summary("receipt", "issue", "fast& W/1 c")
    write(archive.path / "config/thesaurus.txt", "fast, rapid")
    write(archive.path / "config/words.txt", "C++")
    archive.run("config", "apply")
    archive.run("rebuild")

    again = archive.summary("receipt", "rerun", claims["id"])

    assert archive.count("fast& W/1 c") == 0 and claims["dictionaries"]["thesaurus"]
    assert again["same"] and again["hits"] == 2 and again["new_reading"] is None


def test_it_names_exactly_what_was_read_again(archive, share):
    archive.configure("extract.off = .kept .lost .won .idle")
    texts = {"rebate.kept": "text", "a.lost": "text", "a.won": "rebate", "a.idle": "other",
             "a.txt": "rebate"}
    for name, text in texts.items():
        write(share / name, text)
    archive.ingest(share)
    claims = archive.summary("receipt", "issue", "rebate OR (ext:lost AND NOT text)")
    archive.configure("")
    archive.run("reprocess")
    write(share / "later.txt", "rebate")
    archive.ingest(share)

    again = archive.summary("receipt", "rerun", claims["id"])

    assert again["same"] and again["hits"] == 3 and again["unsearchable"] == 4
    assert [again[key] for key in ("reextracted", "reextracted_lost", "reextracted_gained")] == [
        [archive.only(f"ext:{ending}")["id"]] for ending in ("kept", "lost", "won")]
    assert b"a.won" in archive.run("receipt", "rerun", claims["id"]).stdout


def test_an_index_that_is_behind_neither_issues_nor_confirms(signed):
    for shard in (signed.path / "index").glob("shard-*"):
        shard.unlink()

    again = signed.summary("receipt", "rerun", signed.receipt, status=1)

    assert not again["same"] and len(again["missing"]) == 1
    assert b"no receipt" in signed.run("receipt", "issue", "rebate", status=1).stderr


def test_a_receipt_shows_that_the_archive_was_put_back(archive, tmp_path):
    earlier = archive.copy(tmp_path / "earlier")
    archive.run("receipt", "issue", "rebate", "-o", tmp_path / "receipt")
    shutil.rmtree(archive.path)

    assert b"put back" in earlier.run("receipt", "rerun", tmp_path / "receipt", status=1).stderr
    assert "no receipt R0" in earlier.refusal("receipt", "show", "R0")


def test_a_receipt_shows_all_that_narrowed_its_search_and_stays_in_its_matter(signed):
    acme = ("--matter", "Acme")
    signed.run("matter", "create", "Acme", "--within", "custodian:ann")
    signed.run("matter", "create", "Bolt")
    signed.run("saved", "add", "Reb", "rebate", *acme)

    claims = signed.summary("receipt", "issue", "--saved", "Reb", "--within", "ext:txt", *acme)

    assert claims["options"] == {"matter": "Acme", "saved": "Reb", "within": "ext:txt"}
    assert {one["name"]: one["is"] for one in claims["definitions"]} == {
        "Acme": {"within": "custodian:ann"}, "Reb": {"query": "rebate"}}
    assert signed.summary("receipt", "rerun", claims["id"], *acme)["same"]
    assert "another matter" in signed.refusal("receipt", "hits", claims["id"], "--matter", "Bolt")
    assert "--matter" in signed.refusal("receipt", "show", claims["id"])
    assert [row["id"] for row in signed.rows("receipt", "list", *acme)] == [claims["id"]]
    assert "takes no" in signed.refusal("receipt", "rerun", claims["id"], "--latest", *acme)
    signed.run("matter", "close", "Acme")
    assert "closed" in signed.refusal("receipt", "issue", "rebate", *acme)
