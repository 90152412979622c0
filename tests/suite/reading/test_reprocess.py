"""Reading again keeps ids, never makes an item less searchable, and adds nothing in vain."""
import hashlib
import signal
import subprocess

import pytest

from builders.archives import zip_by_hand, zip_member, zip_of
from evidence_tools import assert_only_grew, snapshot, verified
from harness import Archive, Item, flip, wait_for, write
from samples import mail, noise, pdf, prose

LONG = "opening " + "filler " * 5000 + "closing"
UNKNOWN = b"\0\1\2" + noise(500)


def reasons(archive):
    return {row["name"]: row["reason"] for row in archive.rows("exceptions")}


def everything(archive):
    """All that searches say, apart from the order."""
    return sorted(map(str, archive.rows("search", "size:0..", "--no-snippets")))


def assert_survives_rebuild(archive):
    before = everything(archive), archive.rows("exceptions", "--summary")
    archive.run("rebuild")
    assert (everything(archive), archive.rows("exceptions", "--summary")) == before
    archive.run("verify")
    verified(archive)


def test_a_raised_limit_finds_the_last_word_under_the_same_id(archive, read):
    archive.configure("extract.text = 10kB")
    parts = [("short.txt", b"brief"), ("long.txt", LONG.encode())]
    message = read({"m.eml": bytes(mail("cover", parts))})
    ids = [child["id"] for child in message.children]
    assert reasons(archive) == {"long.txt": "limit"}
    before = snapshot(archive)
    archive.configure("")

    assert archive.summary("reprocess") == {"read": 1, "changed": 1, "exceptions": 0}

    assert [archive.only(word)["id"] for word in ("brief", "closing")] == ids
    assert archive.count("opening") == archive.count("NOT opening") - 1 == 1
    assert archive.summary("status")["items"] == 3
    assert_only_grew(before, archive)
    assert_survives_rebuild(archive)


def test_a_raised_depth_opens_what_was_closed(archive, read):
    archive.configure("extract.depth = 1")
    message = mail("level4")
    for level in (3, 2, 1, 0):
        message = mail(f"level{level}", [(f"{level + 1}.eml", message)])
    read({"0.eml": bytes(message)})
    closed = archive.only("name:2.eml")["id"]
    archive.configure("extract.depth = 3")

    archive.run("reprocess")

    assert archive.only("level2")["id"] == archive.only("level3")["parent"] == closed
    assert reasons(archive) == {"4.eml": "limit"}
    assert_survives_rebuild(archive)


def test_more_children_get_new_ids_and_the_first_keep_theirs(archive, read):
    archive.configure("extract.children = 2")
    parts = [(f"{n}.txt", f"part{n}".encode()) for n in range(5)]
    message = read({"m.eml": bytes(mail("cover", parts))})
    assert (message.reason, len(message.children)) == ("limit", 2)
    assert "extract.children" in message.message
    archive.configure("")

    assert archive.summary("reprocess") == {"read": 1, "changed": 4, "exceptions": 0}

    now = Item(archive, message.id)
    assert now.children[:2] == message.children
    assert [child.content for child in now.inside()] == [content for _, content in parts]


def test_the_limit_on_children_counts_all_depths_also_when_read_again(archive, read):
    archive.configure("extract.children = 10")
    inner = [(f"{n}.eml", mail("inner", [(f"{n}-{m}.txt", b"leaf") for m in range(5)]))
             for n in range(4)]
    read({"m.eml": bytes(mail("cover", inner))})

    for _ in range(2):
        assert archive.summary("status")["items"] == 11
        assert set(reasons(archive).values()) == {"limit"}
        archive.run("reprocess")


@pytest.mark.parametrize("settings", ["extract.text = 10kB", "extract.off = text/* message/*",
                                      "extract.children = 1", "extract.depth = 1"])
def test_a_worse_reading_never_replaces_a_better(archive, read, settings):
    inner = mail("inner", [("deep.txt", b"deepest")])
    read({"m.eml": bytes(mail("cover", [("long.txt", LONG.encode()), ("inner.eml", inner)]))})
    before = everything(archive)
    archive.configure(settings)

    assert archive.summary("reprocess", "--query", "size:0..")["read"] == 4

    assert everything(archive) == before
    assert [archive.count(word) for word in ("cover", "closing", "deepest")] == [1, 1, 1]


def test_the_same_result_adds_nothing_to_the_ledger(archive, read):
    read({"a.bin": UNKNOWN, "m.eml": bytes(mail("cover", [("terms.pdf", pdf("terms"))]))})
    before = snapshot(archive)

    assert archive.summary("reprocess") == {"read": 1, "changed": 0, "exceptions": 1}
    assert archive.summary("reprocess", "--query", "size:0..")["read"] == 3

    assert snapshot(archive) == before


def test_items_are_chosen_by_id_path_reason_or_query(archive, read, share):
    archive.configure("extract.text = 10kB\nextract.off = .pdf")
    a, *_ = read({f"{name}.txt": f"{LONG} last{name}" for name in "abcd"} | {"e.pdf": pdf("laste")})
    archive.configure("")

    for choice, found in (([a.id], "a"), ([share / "b.txt"], "ab"), (["--query", "name:c"], "abc"),
                          (["--reason", "Switched-Off"], "abce"), ([], "abcde")):
        assert archive.summary("reprocess", *choice)["changed"] == 1
        assert "".join(name[0] for name in archive.names("last?")) == found


def test_a_named_item_is_read_with_all_inside_it(archive, read, share, tmp_path):
    locked = zip_by_hand(zip_member(b"pay.txt", b"quokka", password=b"swordfish"))
    named, _ = read({f"{n}.zip": zip_of({"a.zip": zip_of({f"{n}.zip": locked})}) for n in "xy"})
    passwords = "--passwords", write(tmp_path / "passwords", "swordfish")
    assert b"not tried on unchanged" in archive.run("ingest", share, *passwords).stderr

    assert archive.summary("reprocess", named.id, *passwords)["read"] == 3

    assert archive.only("quokka")["path"] == named.path


@pytest.mark.parametrize("args, cause", [
    (["--reason", "locked"], "encrypted"), (["1-999"], "1-999"), (["--query", "a AND"], "query"),
    (["1-2", "--reason", "limit"], "name items"), (["--passwords", "/nonexistent"], "nonexistent")])
def test_a_wrong_choice_is_refused(archive, read, args, cause):
    read({"a.txt": "words"})
    assert cause in archive.refusal("reprocess", *args)


def test_old_rows_go_from_every_shard(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    archive.configure("extract.text = 10kB")
    for number in range(120):
        write(share / f"{number}.txt", f"opening {prose(2000, number)} closing")
    archive.ingest(share)
    assert len(list(archive.path.glob("index/shard-??????.db"))) > 2
    archive.configure("")

    assert archive.summary("reprocess") == {"read": 120, "changed": 120, "exceptions": 0}

    counts = [archive.count(query, *options) for query in ("opening", "closing", "NOT closing")
              for options in ([], ["--latest"])]
    assert counts == [120, 120, 120, 120, 0, 0]


def test_an_interrupted_reprocess_carries_on(archive, share):
    archive.configure("extract.text = 1kB")
    for number in range(150):
        write(share / f"{number}.txt", f"{number} {LONG * 20} end")
    archive.ingest(share)
    archive.configure("")
    packs = sum(path.stat().st_size for path in archive.evidence())

    with archive.start("reprocess") as running:
        wait_for(lambda: sum(path.stat().st_size for path in archive.path.glob("volumes/*/*.pack"))
                 > packs or running.poll() is not None)
        running.send_signal(signal.SIGINT)
        running.communicate()
    archive.run("reprocess")

    assert (archive.count("end"), archive.count("NOT end"), reasons(archive)) == (150, 0, {})
    archive.run("verify")


def test_passwords_open_a_document_and_are_not_kept(archive, read, tmp_path):
    plain = write(tmp_path / "plain.pdf", pdf("merger terms"))
    locked = subprocess.check_output(
        ["qpdf", "--encrypt", "sésame 7", "x", "256", "--", plain, "-"])
    read({"m.eml": bytes(mail("cover", [("locked.pdf", locked)]))})
    item = archive.only("reason:encrypted")["id"]
    passwords = write(tmp_path / "list", "wrong\r\n\r\nsésame 7 \r\n".encode("utf-16"))

    archive.run("reprocess", "--passwords", passwords)
    archive.run("reprocess", item)

    assert archive.only("merger")["id"] == item and archive.get(item) == locked
    assert reasons(archive) == {}
    store = verified(archive)
    assert not any("sésame".encode() in store.read(entry.data(9))
                   for entry in store.ledger.entries if entry.data(9))


def test_children_that_are_no_longer_found_stay_gettable(archive, read, tmp_path):
    inner = mail("inner", [("deep.txt", b"deepest")])
    message = read({"m.eml": bytes(mail("cover", [("inner.eml", inner)]))})
    deep = archive.only("deepest")["id"]
    archive.run("attach", deep, write(tmp_path / "copy.txt", "by hand"), "--reason", "typed out")
    archive.configure("filter message/rfc822 = echo flattened")

    archive.run("reprocess", message.id)

    assert archive.names("flattened OR cover OR inner OR deepest OR hand") == ["copy.txt", "m.eml"]
    assert Item(archive, deep).superseded and archive.get(deep) == b"deepest"
    assert "superseded" in archive.refusal("reprocess", deep)
    assert_survives_rebuild(archive)

    archive.configure("")
    archive.run("reprocess", message.id)
    assert archive.only("deepest")["id"] != deep


def test_lost_text_is_made_again(archive, read):
    item = read({"a.txt": prose(50_000) + " needle"})
    flip(max(archive.path.glob("volumes/register-*/*.pack"), key=lambda path: path.stat().st_size))
    archive.run("rebuild")
    assert reasons(archive) == {"a.txt": "damaged"}

    archive.run("reprocess")

    assert archive.only("needle")["id"] == item.id and reasons(archive) == {}


def test_an_attached_copy_is_a_child_that_reprocessing_keeps(archive, read, tmp_path):
    original = read({"sealed.bin": UNKNOWN}, "--custodian", "Counsel")
    content = bytes(mail("opened at last", [("inner.txt", b"innermost")]))

    copy = archive.summary("attach", original.id, write(tmp_path / "open.eml", content),
                           "--reason", "decrypted with the escrow key")["id"]
    archive.run("reprocess", "--query", "size:0..")

    hit = archive.only("opened")
    assert (hit["id"], hit["parent"], hit["custodian"]) == (copy, original.id, "Counsel")
    assert archive.only("innermost")["parent"] == copy
    assert (archive.get(copy), archive.get(original.id)) == (content, UNKNOWN)
    assert Item(archive, copy).attached == "decrypted with the escrow key"
    assert [row["copy_attached"] for row in archive.rows("exceptions")] == [True]
    story = archive.run("log", original.id).stdout.decode()
    assert hashlib.sha256(content).hexdigest() in story and "escrow key" in story
    assert_survives_rebuild(archive)


def test_a_wrong_attach_is_refused_and_adds_nothing(archive, read, tmp_path):
    item, copy = read({"a.bin": UNKNOWN}).id, write(tmp_path / "copy", "words")
    before = snapshot(archive)

    assert "--reason" in archive.refusal("attach", item, copy)
    assert "no item" in archive.refusal("attach", item + ".4", copy, "--reason", "r")
    for path in tmp_path / "missing", tmp_path, write(tmp_path / "empty", ""):
        assert str(path) in archive.refusal("attach", item, path, "--reason", "r")

    assert snapshot(archive) == before


def test_the_log_says_which_extractor_made_which_text(archive, read):
    archive.configure("extract.text = 10kB")
    item = read({"long.txt": LONG})
    archive.configure("")
    archive.run("reprocess")

    events = [row for row in archive.rows("log", item.id) if row["action"] == "extracted"]

    assert [(event["cause"], event["items"][0]["extractor"], event["items"][0]["text_sha256"])
            for event in events] == [
        (None, item.extractor, hashlib.sha256(LONG.encode()[:10_000]).hexdigest()),
        ("reprocess", item.extractor, hashlib.sha256(LONG.encode()).hexdigest())]
