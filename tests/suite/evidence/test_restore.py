"""A copy and the recovery key give a working archive, in a new epoch."""
import json
import os
import shutil

import pytest

from evidence_tools import verified
from harness import Archive, call, flip, refusal, write
from sites import FIRST, SECOND, holdings, tree
from strikes import THINNING, killed_at


@pytest.fixture
def copied(site):
    site.archive.run("hold", "place", "suit", "--query", "lunch", "--reason", "pending")
    site.replicate()
    return site


def test_all_comes_back_from_the_copy_and_the_recovery_key_alone(site, tmp_path):
    archive = site.archive
    write(archive.path / "config/words.txt", 'C++\n"a;b"\nAT&T\n"#tag"\n"end,"\n')
    write(archive.path / "config/thesaurus.txt", "lunch, midday meal\n")
    write(archive.path / "config/noise.txt", "the\n")
    archive.configure("extract.depth = 7\n")
    archive.run("rebuild")
    archive.run("tag", "add", "hot", archive.only("lunch")["id"])
    archive.run("hold", "place", "suit", "--custodian", "Ana", "--reason", "pending")
    archive.run("receipt", "issue", "memo", "-o", tmp_path / "receipt")
    archive.run("prove", archive.only("lunch")["id"], "-o", tmp_path / "proof")
    site.replicate()
    expected, checkpoint = holdings(archive), site.checkpoint()
    for folder in archive.path, site.share:
        shutil.rmtree(folder)
    before = tree(site.copy)

    restored = site.restore("--checkpoint", checkpoint)

    report = json.loads(restored.said.stdout)
    assert (report["epoch"], report["records"], report["holds"], report["sound"]) == (2, 5, 1, True)
    assert holdings(restored) == expected and tree(site.copy) == before
    assert restored.names("tag:hot") == ["plain.txt"]
    assert not restored.summary("config", "apply")["changed"]
    restored.run("receipt", "rerun", tmp_path / "receipt")
    restored.run("verify", "--checkpoint", checkpoint, "--public-key", site.public)
    assert verified(restored).ledger.having("extracted")[-1].number(2) == 1


@pytest.mark.parametrize("name, text", [
    ("thesaurus.txt", '"Smith, Jo", C# => x\n"a; b", "a #1", "<c> -> d"\n'),
    ("thesaurus.xml",
     '<XML><expansion><sub>"5" pipe; R&amp;D</sub><sub>#5</sub></expansion></XML>'),
    ("thesaurus.txt", "x, y\nkey, synonym\n"), ("fields.conf", "keeper = name: owner\n")])
def test_a_dictionary_comes_back_as_a_file_that_says_the_same(site, name, text):
    write(site.archive.path / "config" / name, text)
    site.archive.run("config", "apply")
    site.replicate()

    assert not site.restore().summary("config", "apply")["changed"]


def test_new_records_have_the_new_epoch_and_unchanged_files_are_no_new_versions(copied):
    restored = copied.restore()
    packs = tree(restored.path / "volumes")
    write(copied.share / "new.txt", "afterwards")

    report = restored.ingest(copied.share, "--custodian", "Ana")

    assert (report["stored"], report["unchanged"]) == (1, 4)
    assert restored.only("afterwards")["id"].startswith("M2-")
    after = tree(restored.path / "volumes")
    assert all(after[name] == content for name, content in packs.items())
    restored.run("prove", restored.only("afterwards")["id"], "-o", copied.folder / "proof")
    call("check-proof", copied.folder / "proof", "--public-key", copied.public)
    assert [row["cause"] for row in restored.rows("key", "list")] == ["founding", "restore"]


def test_the_restored_archive_goes_on_with_the_copy_and_the_lost_one_may_not(copied):
    restored = copied.restore()
    restored.run("matter", "create", "Acme")

    assert restored.summary("replicate", copied.copy)["bytes_sent"] < 2000

    assert "keep that copy" in copied.archive.refusal("replicate", copied.copy)
    again = copied.restore(name="again")
    assert json.loads(again.said.stdout)["epoch"] == 3 and verified(again)


def test_an_epoch_that_was_used_already_can_be_passed_over(copied):
    assert json.loads(copied.restore("--epoch", "5").said.stdout)["epoch"] == 5


def test_nothing_is_destroyed_until_a_person_confirms_and_approves_again(site):
    plan = site.archive.summary("dispose", "plan")["plan"]
    site.archive.run("dispose", "approve", plan)
    site.replicate()
    restored = site.restore()

    for verb in "run", "approve":
        assert "confirm-restore" in restored.refusal("dispose", verb, plan)
    restored.run("retention", "run", "--run-approved", status=None)
    assert restored.summary("confirm-restore")["confirmed"] is False
    assert restored.contents("doomedword") == [FIRST]

    restored.run("confirm-restore", "--reason", "checked with Legal")

    assert "approved again" in restored.refusal("dispose", "run", plan)
    restored.run("dispose", "approve", plan)
    assert restored.summary("dispose", "run", plan)["destroyed"] == 1
    assert "no restore" in restored.refusal("confirm-restore")


def test_a_wrong_recovery_key_or_place_changes_nothing(copied, tmp_path):
    Archive.create(tmp_path / "other", "--recovery-key", tmp_path / "other-key")
    text = copied.key.read_text()
    before = tree(tmp_path)

    def refused(source=copied.copy, target="new", key=copied.key):
        return refusal("restore", source, tmp_path / target, "--recovery-key", key)

    assert "does not open" in refused(key=tmp_path / "other-key")
    assert "not a recovery key" in refused(key=copied.public)
    assert "takes a file" in refused(key=text.strip())
    assert "archive already" in refused(target="other")
    assert "not empty" in refused(target="share")
    assert "inside the copy" in refused(target="copy/new")
    assert "no copy at" in refused(source=tmp_path / "absent")
    assert "not a copy" in refused(source=copied.share)
    assert tree(tmp_path) == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize("retype", [
    lambda key: key.lower().encode(), lambda key: key.replace("-", " ").encode(),
    lambda key: key.replace("-", "\u2013").replace("\n", "\r\n").encode("utf-16"),
    lambda key: key[18:].replace("-", "\n").encode(),
    lambda key: f"Recovery key of the archive, 2026\n\n  {key}\nCabinet 3\n".encode()])
def test_a_recovery_key_as_people_keep_it(copied, retype):
    write(copied.key, retype(copied.key.read_text()))

    assert copied.restore().count("lunch") == 1


def test_a_copy_that_lacks_the_checkpoint_is_not_restored_as_if_it_had_it(copied, tmp_path):
    fork = copied.archive.copy(tmp_path / "fork")
    fork.run("matter", "create", "Bolt")
    forked = write(tmp_path / "forked", fork.run("checkpoint").stdout)
    copied.archive.run("matter", "create", "Acme")
    newest = copied.checkpoint()

    assert b"newer copy" in copied.restore("--checkpoint", newest, status=1).said.stderr
    assert not (tmp_path / "restored").exists()
    behind = copied.restore(name="behind")
    assert "the rest is lost" in behind.printed("verify", "--checkpoint", newest, status=1)

    copied.replicate()
    unfinished = copied.restore("--checkpoint", forked, status=1)
    assert b"rewritten" in unfinished.said.stderr
    assert "muniment restore" in unfinished.refusal("search", "memo")
    assert copied.restore("--checkpoint", newest).count("lunch") == 1


def test_search_and_holds_work_before_the_content_is_back(copied):
    target = copied.folder / "restored"
    killed_at(target / "volumes/content-000001/000001.pack.part", "pwrite64", "restore",
              copied.copy, target, "--recovery-key", copied.key)
    restored = Archive(target)

    assert restored.count("memo") == 3 and restored.count("lunch") == 1
    restored.run("hold", "place", "late", "--query", "doomedword", "--reason", "subpoena")
    assert "not been restored yet" in restored.warned("get", restored.only("doomedword")["id"],
                                                      status=1)
    restored.run("verify", status=1)
    assert "has not ended" in restored.refusal("confirm-restore", "--reason", "too soon")
    assert "has not ended" in restored.warned("replicate", copied.folder / "second", status=1)

    copied.restore()

    assert holdings(restored) == (holdings(copied.archive)[0], ["suit", "late"])
    assert len(verified(restored).ledger.having("restored")) == 1


@pytest.mark.parametrize("harm", [flip, os.unlink, lambda path: os.truncate(path, 1000)])
def test_one_damaged_pack_blocks_no_other_and_a_second_copy_mends_it(copied, tmp_path, harm):
    copied.archive.run("replicate", tmp_path / "second")
    harm(max(copied.pieces("volumes/content"), key=os.path.getsize))

    restored = copied.restore(status=1)

    report = json.loads(restored.said.stdout)
    assert [row["path"] for row in report["affected"]] == [str(copied.share / "scan.bin")]
    assert restored.contents("memo AND NOT attached") == [FIRST, SECOND]
    restored.run("repair", tmp_path / "second")
    assert holdings(restored) == holdings(copied.archive)


def test_a_damaged_register_is_never_fewer_hits_in_silence(copied, tmp_path):
    copied.archive.run("replicate", tmp_path / "second")
    flip(copied.pieces("volumes/register")[0], 400)

    restored = copied.restore(status=1)

    restored.run("search", "memo", status=1)
    assert restored.summary("repair", tmp_path / "second")["rebuilt"]
    assert holdings(restored) == holdings(copied.archive)


def test_a_damaged_ledger_is_taken_from_another_copy(copied, tmp_path):
    copied.archive.run("replicate", tmp_path / "second")
    flip(copied.pieces("ledger")[0])

    assert b"another copy" in copied.restore(status=1).said.stderr

    assert holdings(copied.restore(source=tmp_path / "second")) == holdings(copied.archive)


def test_an_earlier_snapshot_serves_but_is_not_passed_off_as_the_newest(copied):
    earlier = {path: path.read_bytes() for path in copied.pieces("snapshots")}
    copied.add("note.txt", b"a short note")
    copied.replicate()
    for path in copied.pieces("snapshots"):
        flip(path)
    for path, content in earlier.items():
        write(path, content)

    restored = copied.restore(status=1)

    assert "an earlier one was used" in json.loads(restored.said.stdout)["faults"][0]
    assert (restored.count("lunch"), restored.count("note")) == (1, 0)


def test_offline_volumes_stay_offline_and_can_be_attached_from_the_copy(copied):
    copied.take_offline()
    copied.replicate()

    restored = copied.restore()

    assert json.loads(restored.said.stdout)["offline"] == ["content-000001 (on D-1, at the vault)"]
    restored.run("volume", "attach", "1", copied.copy)
    assert restored.contents("doomedword") == [FIRST]


def test_the_secrets_to_enter_again_are_listed(copied, tmp_path):
    def secrets(*options, **names):
        return " ".join(json.loads(copied.restore(*options, **names).said.stdout)["secrets"])

    assert "a passphrase for the keys" in secrets()
    passphrase = ("--passphrase-file", write(tmp_path / "passphrase", "open sesame\n"))
    assert "a passphrase for the keys" not in secrets(*passphrase, name="locked")
    assert "passphrase" in Archive(tmp_path / "locked").refusal("search", "lunch")
    assert Archive(tmp_path / "locked").count("lunch", *passphrase) == 1


@pytest.mark.parametrize("stride", [211 * THINNING, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("half", [0, 1])
def test_a_flipped_bit_anywhere_in_a_copy(tmp_path, share, half, stride):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "key")
    archive.ingest(write(share / "memo.txt", "pay 100").parent)
    archive.run("replicate", tmp_path / "copy")
    files = tree(tmp_path / "copy")
    # The marker is known by its name alone, and a snapshot is read from its last twin.
    places = [(name, at) for name, content in files.items() if not name.endswith((".txt", "-a"))
              for at in range(len(content))]

    for name, at in places[half::2 * stride]:
        flip(tmp_path / "copy" / name, at)
        shutil.rmtree(tmp_path / "restored", ignore_errors=True)
        call("restore", tmp_path / "copy", tmp_path / "restored", "--recovery-key",
             tmp_path / "key", status=0 if name.startswith("snapshots") else 1)
        write(tmp_path / "copy" / name, files[name])
    print("FLIPPED", len(places[half::2 * stride]))
    assert len(places) > 2000
