"""What a hold covers, that nothing but its release frees a record, and how holds are placed."""
import fcntl
import json
import mailbox
import random
import shutil
from pathlib import Path

import pytest

from changes import NEW, OLD, add, change_something, configure, random_query
from evidence_tools import verified
from harness import Archive, days_later, flip, write
from samples import mail, noise, prose

UNREADABLE = b"\0\1\2" + noise(500)


def place(archive, *terms, name="suit"):
    return archive.summary("hold", "place", name, "--reason", "suit filed", *terms)


def held(archive, name="suit", **options):
    """How the hold keeps each record, by the file's name and, past the first, its version."""
    return {Path(row["path"]).name + (f"#{row['version']}" if row["version"] > 1 else ""):
            row["reach"] for row in archive.rows("hold", "show", name, "--records", **options)}


def covered(archive, *terms):
    """The names of what a new hold keeps."""
    name = f"hold{len(list(archive.path.parent.glob('placed*')))}"
    write(archive.path.parent / f"placed{name}", "")
    place(archive, *terms, name=name)
    return set(held(archive, name))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    archive = Archive.create(tmp_path_factory.mktemp("holds") / "archive")
    twin = bytes(mail("the same mail", Date=OLD))
    add(archive, "hr", {"memo.txt": "needle", "menu.txt": "lunch", "twin-a.eml": twin,
                        "blob.bin": UNREADABLE}, "--custodian", "Ana Lee", "--source", "hr")
    box = mailbox.mbox(write(archive.path.parent / "legal/box.mbox", ""))
    box.add(mail("first", Date=OLD))
    box.add(mail("second, on a rebate", Date=OLD))
    box.close()
    add(archive, "legal", {"twin-b.eml": twin,
                           "new.eml": bytes(mail("cover", [("a.txt", b"needle")], Date=NEW)),
                           "old.eml": bytes(mail("cover", [("b.txt", b"hay")], Date=OLD))},
        "--custodian", "ben", "--source", "hr-legal")
    archive.run("matter", "create", "Acme", "--zone", "Europe/Berlin")
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "size>0")}
    return archive


@pytest.fixture
def firm(original, tmp_path):
    archive = original.copy(tmp_path / "archive")
    archive.ids = original.ids
    return archive


ANA = {"memo.txt", "menu.txt", "twin-a.eml", "blob.bin"}
BEN = {"twin-b.eml", "new.eml", "old.eml", "box.mbox"}


def test_names_are_alternatives_kinds_narrow_and_ids_add(firm):
    assert covered(firm, "--custodian", "ana  LEE") == ANA
    assert covered(firm, "--custodian", "Ana Lee", "--custodian", "ben") == ANA | BEN
    assert covered(firm, "--custodian", "ben", "--query", "needle") == {"new.eml"}
    assert covered(firm, "--custodian", "ben", "--source", "hr") == set()
    assert covered(firm, "--source", "hr", "--ids", firm.ids["b.txt"]) == ANA | {"old.eml"}
    assert covered(firm, "--query", "lunch OR rebate", "--syntax", "kql", "--source", "hr") == {
        "menu.txt", "blob.bin"}
    assert covered(firm, "--all") == ANA | BEN


def test_a_hold_on_hr_does_not_reach_hr_legal(firm):
    assert covered(firm, "--source", "hr") == ANA


def test_a_folder_is_held_whichever_crawl_captured_it(archive, share):
    add(archive, "share", {"hr/a.txt": "a", "hr-legal/b.txt": "b"})

    assert covered(archive, "--source", f"{share}/hr/") == {"a.txt"}


def test_one_mail_in_two_mailboxes_is_kept_by_a_hold_on_either(firm):
    assert covered(firm, "--custodian", "ben", "--query", "same") == {"twin-b.eml"}
    assert covered(firm, "--custodian", "ana lee", "--query", "same") == {"twin-a.eml", "blob.bin"}


def test_families_mailboxes_and_the_unsearchable_are_kept(firm):
    report = place(firm, "--query", "needle OR rebate")

    assert held(firm) == {"memo.txt": "match", "new.eml": "match", "box.mbox": "match",
                          "blob.bin": "unsearchable"}
    assert (report["records"], report["items"], report["unsearchable_items"]) == (4, 7, 1)
    searchable, apart = firm.printed("hold", "show", "suit").split("Not wholly searchable:")
    assert "blob.bin" in apart and "blob.bin" not in searchable and "memo.txt" not in apart


def test_the_unsearchable_are_kept_under_a_not_and_only_in_scope(firm):
    assert "blob.bin" in covered(firm, "--query", "NOT name:blob")
    assert covered(firm, "--query", "needle AND path:legal") == {"new.eml"}
    assert covered(firm, "--query", "needle AND custodian:ben") == {"new.eml"}


def test_a_date_range_keeps_the_undated_and_goes_by_the_family(firm):
    place(firm, "--from", "2019", "--to", "2019-12-31")

    assert held(firm) == {"new.eml": "match", "memo.txt": "undated", "menu.txt": "undated",
                          "blob.bin": "undated"}
    assert covered(firm, "--to", "2005", "--query", "name:box") == {"box.mbox", "blob.bin"}
    assert covered(firm, "--query", "NOT date:2005 AND custodian:lee") == ANA - {"twin-a.eml"}
    assert covered(firm, "--query", "needle AND date:2005") == {"memo.txt", "blob.bin"}
    assert covered(firm, "--custodian", "ben", "--from", "2020") == set()
    assert covered(firm, "--custodian", "ben", "--from", "2020", "--matter", "Acme") == {"new.eml"}


def test_a_date_that_cannot_be_true_may_be_in_any_range(archive):
    add(archive, "mail", {f"{year}.eml": bytes(mail("cover", [("a.txt", b"needle")],
                                                    Date=f"01 Jan {year} 12:00:00 +0000"))
                          for year in (1970, 2005, 2019, 2999)})
    place(archive, "--from", "2018", "--to", "2020")

    assert held(archive) == {"2019.eml": "match", "1970.eml": "undated", "2999.eml": "undated"}
    for query in ("needle AND date:2019", "cover AND NOT date<2018 AND NOT date>2020",
                  "needle AND NOT familydate<2018 AND NOT familydate>2020"):
        assert covered(archive, "--query", query) == set(held(archive))


def test_later_arrivals_and_every_version_are_kept_through_renames(archive, share):
    add(archive, "share", {"a.txt": "first", "b.txt": "unrelated", "c.txt": "overwritten"})
    place(archive, "--query", "needle")
    add(archive, "share", {"a.txt": "needle"})
    add(archive, "share", {"a.txt": "third"})
    (share / "a.txt").rename(share / "moved.txt")
    archive.ingest(share)
    add(archive, "share", {"a.txt": "a new file at the old path", "moved.txt": "fourth"})

    assert held(archive) == {"a.txt#2": "match"} | dict.fromkeys(
        ["a.txt", "a.txt#3", "a.txt#4", "moved.txt", "moved.txt#2"], "version")


def test_a_corrected_or_merged_custodian_frees_nothing(archive):
    add(archive, "ana", {"before.txt": "x"}, "--custodian", "ana")
    archive.run("custodian", "correct", "cho", "--from", "ana", "--reason", "r")
    place(archive, "--custodian", "ana")
    place(archive, "--query", "custodian:ana", name="query")
    place(archive, "--query", "NOT custodian:cho", name="not")
    add(archive, "ana", {"corrected.txt": "y"}, "--custodian", "ana")
    archive.run("custodian", "correct", "cho", "--from", "ana", "--reason", "r")
    add(archive, "merged", {"merged.txt": "z"}, "--custodian", "ana")
    archive.run("custodian", "merge", "ana", "A. Lee", "--reason", "r")
    add(archive, "later", {"later.txt": "w"}, "--custodian", "ana")

    for name in ("suit", "query", "not"):
        assert held(archive, name) == {"corrected.txt": "earlier", "merged.txt": "match",
                                       "later.txt": "match"}


def test_a_tag_that_is_removed_or_set_frees_nothing(firm):
    def tag(verb, name, *options):
        firm.run("tag", verb, "hot", firm.ids[name], "--matter", "Acme", *options)
    for name in ("menu.txt", "memo.txt", "twin-a.eml"):
        tag("add", name, "--note", "admits it")
    tag("remove", "menu.txt")
    for name, query in (("tag", "tag:hot"), ("note", "note:admits"), ("not", "NOT tag:hot")):
        place(firm, "--query", query, "--matter", "Acme", "--source", "hr", name=name)
    add(firm, "more", {"late.txt": "x"}, "--source", "hr")
    firm.ids["late.txt"] = firm.only("name:late")["id"]
    tag("add", "late.txt", "--note", "admits more")
    assert held(firm, "not") == {"menu.txt": "match", "blob.bin": "match", "late.txt": "earlier"}

    tag("remove", "late.txt")
    tag("remove", "memo.txt")

    assert held(firm, "tag") == held(firm, "note") == {
        "twin-a.eml": "match", "memo.txt": "earlier", "late.txt": "earlier"}


def test_a_new_extraction_frees_nothing(archive):
    inner = mail("inner", [("deep.txt", b"needle")], Date=OLD)
    place(archive, "--query", "needle", "--to", "2006")
    place(archive, "--query", "attachment:deep", name="attached")
    add(archive, "share", {"m.eml": bytes(mail("cover", [("inner.eml", inner)], Date=OLD)),
                           "other.eml": bytes(mail("needle", Date=NEW))})
    archive.configure("filter message/rfc822 = echo flattened")

    archive.run("reprocess", archive.only("name:m.eml")["id"])
    archive.run("rebuild")

    assert archive.names("needle") == ["other.eml"]
    assert held(archive) == held(archive, "attached") == {"m.eml": "earlier"}
    assert covered(archive, "--query", "needle") == {"other.eml"}


def test_changed_dictionaries_free_nothing(archive):
    configure(archive, "thesaurus.txt", "car, auto\n")
    place(archive, "--query", "car&")
    place(archive, "--query", "shell", name="word")
    add(archive, "share", {"auto.txt": "auto", "lorry.txt": "lorry", "oil.txt": "shell&co oil"})

    configure(archive, "thesaurus.txt", "car, lorry\n")
    configure(archive, "words.txt", "shell&co\n")
    archive.run("rebuild")

    assert archive.count("shell OR car&") == 1
    assert held(archive) == {"auto.txt": "earlier", "lorry.txt": "match"}
    assert held(archive, "word") == {"oil.txt": "earlier"}


@pytest.mark.parametrize("query, kept", [
    ("attachment:red", {"cover.eml"}), ("note:red", {"noted.txt"}), ("custodian:red", {"own.txt"}),
    ("source:red", {"own.txt"}), ('"blue&co"', {"apart.txt"})])
def test_a_new_site_word_frees_nothing_in_any_field_or_in_the_query(archive, query, kept):
    place(archive, "--query", query)
    add(archive, "share", {"cover.eml": bytes(mail("cover", [("red&co.txt", b"x")])),
                           "noted.txt": "y", "apart.txt": "blue, co"})
    add(archive, "other", {"own.txt": "z"}, "--custodian", "Red&Co", "--source", "red&co")
    archive.run("tag", "add", "hot", archive.rows("search", "y")[0]["id"], "--note", "red&co")
    assert set(held(archive)) == kept

    configure(archive, "words.txt", "red&co\nblue&co\n")
    archive.run("rebuild")

    assert set(held(archive)) >= kept


def test_an_edited_saved_search_or_scope_frees_nothing(firm):
    firm.run("scope", "add", "Ben", "custodian:ben", "--latest")
    firm.run("saved", "add", "Pins", "needle", "--scope", "Ben")
    place(firm, "--query", "search:Pins")
    add(firm, "more", {"late.txt": "needle"}, "--custodian", "ben")

    firm.run("saved", "change", "Pins", "hay")
    firm.run("scope", "change", "Ben", "custodian:nobody")

    assert held(firm) == {"new.eml": "match", "late.txt": "match"}
    assert "'Pins' has changed" in firm.warned("hold", "show", "suit")


@pytest.mark.parametrize("query", ["duplicate:yes", "a AND NOT known:*", "owner:ruiz", "version:1",
                                   "allcustodians:ben", "thread:M1-2", "id:M1-2", "search:Threads"])
def test_a_field_that_could_free_a_record_is_refused(firm, query):
    if "search" in query:
        firm.run("saved", "add", "Threads", "needle", "--threads")

    said = firm.refusal("hold", "place", "x", "--reason", "r", "--query", query)
    assert "a hold cannot go by" in said


def test_unknown_names_are_warned_of_and_held_when_they_come(firm):
    firm.run("tag", "add", "Privileged", firm.ids["memo.txt"], "--no-matter")

    said = place(firm, "--custodian", "Anna Lee", "--custodian", "ben", "--source", "hr-legl",
                 "--source", "more",
                 "--query", "tag:priviliged OR custodian:(lee OR rius)")["warnings"]

    for words in ("custodian 'Anna Lee'; the nearest is 'Ana Lee'", "the nearest is 'hr-legal'",
                  "the nearest is 'Privileged'", "custodian 'rius'", "no record meets its terms"):
        assert any(words in line for line in said), said
    assert not any("'ben'" in line or "'lee'" in line for line in said)
    add(firm, "more", {"late.txt": "x"}, "--custodian", "Anna Lee", "--source", "more")
    assert held(firm) == {"late.txt": "match"}


def test_stale_sources_are_warned_of(archive, share):
    add(archive, "share", {"a.txt": "x"}, "--custodian", "ana")
    add(archive, "other", {"b.txt": "y"}, "--custodian", "ben")
    trial = ("hold", "place", "suit", "--reason", "r", "--custodian", "ana", "--dry-run")
    assert archive.warned(*trial) == ""

    (line,) = archive.warned(*trial, **days_later(40)).splitlines()
    assert f"'{share}' of the custodian 'ana' is stale" in line and "40 days ago" in line
    (share / "a.txt").unlink()
    archive.run("ingest", share, status=1)
    assert "failed" in archive.warned(*trial)
    assert archive.rows("hold", "list") == []


def test_placing_and_releasing_are_told_and_survive_a_rebuild(firm):
    place(firm, "--custodian", "ben", "--matter", "Acme")
    place(firm, "--custodian", "ben", name="second")
    assert "in force already" in firm.refusal("hold", "place", "SUIT", "--reason", "r", "--all")
    assert "'suit'" in firm.refusal("matter", "close", "Acme")
    assert "not in the matter" in firm.refusal("hold", "release", "second", "--reason", "r",
                                               "--matter", "Acme")
    assert [row["name"] for row in firm.rows("hold", "list", "--matter", "Acme")] == ["suit"]

    firm.run("hold", "release", "suit", "--reason", "settled")
    shutil.rmtree(firm.path / "index")
    firm.run("rebuild")

    assert [row["name"] for row in firm.rows("hold", "list")] == ["second"]
    assert firm.rows("hold", "list", "--all")[0]["release_reason"] == "settled"
    assert set(held(firm, "second")) == BEN
    assert "already released" in firm.refusal("hold", "release", "suit", "--reason", "r")
    assert "settled" not in firm.printed("log")
    assert "released the hold suit; reason: settled" in firm.printed("log", "--matter", "Acme")
    firm.run("matter", "close", "Acme")
    assert "closed" in firm.refusal("hold", "place", "x", "--reason", "r", "--all",
                                    "--matter", "Acme")
    assert place(firm, "--source", "hr")["in_force"] and set(held(firm)) == ANA
    verified(firm)


@pytest.mark.parametrize("arguments, cause", [
    ("place x --all", "--reason"), ("place x --reason r", "say what"),
    ("place x --reason r --all --custodian ben", "--all"), ("place --all --reason r", "usage"),
    ("place x --reason r --from 03/04/2019", "03/04/2019"),
    ("place x --reason r --ids M1-999", "M1-999"),
    ("place x --reason r --from 2020 --to 2019", "before"),
    ("place x --reason r --ids a.csv", "--ids-from"),
    ("place x --reason r --query a --query b", "twice"),
    ("place x --reason r --query (a", "bracket"),
    ("place x --reason r --query search:none", "none"),
    ("place x --reason r --all --matter Acne", "Acme"),
    ("place x --reason r --query a --syntax sql", "sql"), ("release x --reason r", "no hold"),
    ("show x", "no hold"), ("list --custodian ben", "usage")])
def test_a_mistake_is_refused_and_changes_nothing(original, arguments, cause):
    head = (original.path / "ledger/head").read_bytes()

    assert cause in original.refusal("hold", *arguments.split())
    assert (original.path / "ledger/head").read_bytes() == head


def test_a_hold_s_own_table_is_a_list_of_ids(firm, tmp_path):
    place(firm, "--query", "needle")
    table = write(tmp_path / "held.csv", firm.run("hold", "show", "suit", "--csv").stdout)

    assert covered(firm, "--ids-from", table) == {"memo.txt", "new.eml", "blob.bin"}


def test_placing_does_not_wait_for_an_ingest(firm):
    with open(firm.path / "state/ingest.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)

        assert place(firm, "--query", "needle")["records"] == 3


def test_what_the_index_lacks_is_held(firm):
    for shard in firm.path.glob("index/shard-*"):
        shard.unlink()

    done = firm.run("hold", "place", "suit", "--reason", "r", "--custodian", "ben",
                    "--query", "needle")

    assert b"could not be shown in full" in done.stderr
    assert held(firm, status=1) == dict.fromkeys(BEN, "unread")
    firm.run("rebuild")
    assert held(firm) == {"new.eml": "match"}


@pytest.mark.parametrize("part", ["shard", "catalog"])
def test_placing_succeeds_when_the_index_is_damaged(firm, part):
    for file in firm.path.glob(f"index/{part}-*.db"):
        file.write_bytes(noise(file.stat().st_size))

    done = firm.run("hold", "place", "suit", "--reason", "r", "--query", "needle")

    assert b"in force, but what it covers could not be shown" in done.stderr
    firm.run("rebuild")
    assert set(held(firm)) == {"memo.txt", "new.eml", "blob.bin"}


def test_a_hold_that_cannot_be_read_is_not_taken_for_none(firm):
    place(firm, "--all", name="other")
    firm.run("hold", "place", "suit", "--custodian", "ben", "--reason", prose(1000))
    packs = firm.path.glob("volumes/register-*/*.pack")
    pack = max(packs, key=lambda path: path.stat().st_mtime_ns)
    flip(pack, -100)
    firm.run("rebuild", status=None)

    for command in ("hold list", "hold show other", "dispose plan"):
        assert "could not be read" in firm.warned(*command.split(), status=1)


@pytest.mark.full
def test_a_long_list_of_ids_is_kept_whole(archive, tmp_path):
    add(archive, "share", {f"{n}.txt": str(n) for n in range(17_000)})
    ids = [hit["id"] for hit in archive.rows("search", "size>0")][::2]

    place(archive, "--ids-from", write(tmp_path / "ids", "\n".join(ids)))

    assert {row["id"] for row in archive.rows("hold", "show", "suit", "--records")} == set(ids)


@pytest.mark.parametrize("seed",
                         [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(1, 12))])
def test_a_hold_only_grows_and_has_all_that_its_query_finds(archive, seed):
    chance, queries, before = random.Random(seed), [], {}
    for step in range(25 if seed else 9):
        change_something(archive, chance)
        if step % 3 == 0:
            queries.append(random_query(chance))
            place(archive, "--query", queries[-1], name=str(len(queries)))
        for number, query in enumerate(queries, 1):
            now = {row["id"] for row in archive.rows("hold", "show", str(number), "--records")}
            hits = archive.rows("search", query)
            assert now >= before.get(number, set()), query
            assert now >= {hit["id"].split(".")[0] for hit in hits}, query
            before[number] = now


def test_a_hold_beats_expiry_even_after_approval(archive):
    for name in ("ana", "ben", "cho"):
        add(archive, name, {"sop.txt": f"obsolete {name}word"}, "--custodian", name)
        add(archive, name, {"sop.txt": "current"}, "--custodian", name)
    for name in ("first", "second"):
        place(archive, "--custodian", "ana", name=name)
    place(archive, "--custodian", "benn", name="misspelt")
    archive.run("hold", "release", "first", "--reason", "settled")
    later = days_later(2930)

    done = archive.run("dispose", "plan", "--json", **later)
    plan = json.loads(done.stdout)
    archive.run("dispose", "approve", plan["plan"], **later)
    archive.run("hold", "place", "late", "--query", "benword", "--reason", "subpoena", **later)
    run = archive.summary("dispose", "run", plan["plan"], **later)

    assert (plan["due"], plan["held"], run["destroyed"], run["held"]) == (2, 1, 1, 1)
    assert b"'benn'; the nearest is 'ben'" in done.stdout + done.stderr
    assert sorted(hit["custodian"] for hit in archive.rows("search", "obsolete")) == ["ana", "ben"]


def test_a_hold_beats_an_erasure_when_the_evidence_is_judged_afresh(firm):
    add(firm, "more", {"tagged.txt": "x", "moved.txt": "y"}, "--custodian", "Ana Lee")
    tagged, moved = (firm.only(f"name:{name}")["id"] for name in ("tagged", "moved"))
    plan = firm.summary("erase", "request", "DSR-1", "--custodian", "Ana Lee",
                        "--reason", "Art. 17")["plan"]
    firm.run("dispose", "approve", plan)
    place(firm, "--query", "tag:hot OR custodian:cho OR needle")
    place(firm, "--custodian", "ben", "--source", "hr-legal", name="elsewhere")
    firm.run("tag", "add", "hot", tagged, "--no-matter")
    firm.run("tag", "remove", "hot", tagged, "--no-matter")
    for name in ("cho", "Ana Lee"):
        firm.run("custodian", "correct", name, moved, "--reason", "r")

    run = firm.summary("dispose", "run", plan)

    assert (run["destroyed"], run["held"]) == (2, 4)
    assert firm.names("custodian:lee") == ["blob.bin", "memo.txt", "moved.txt", "tagged.txt"]


def test_versions_are_followed_past_one_that_was_destroyed(archive):
    for text in ("first", "second"):
        add(archive, "share", {"a.txt": text})
    first = archive.only("first")["id"]
    plan = archive.summary("dispose", "plan", **days_later(2930))["plan"]
    for verb in ("approve", "run"):
        archive.run("dispose", verb, plan, **days_later(2930))
    archive.run("rebuild")

    assert "destroyed" in place(archive, "--ids", first)["warnings"][0]
    assert held(archive) == {"a.txt#2": "version"}
