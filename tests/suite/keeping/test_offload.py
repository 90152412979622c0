"""Freeing SharePoint: what goes, what never does, and what must be proved first."""
import json
import os
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from crawling import add_farm, crawl, events, is_download, running, saved, versions
from disposal_tools import DUE, Dated
from evidence_tools import verified
from harness import Archive, Item, call, flip
from samples import noise

SIZE = 10_000


class Crowded:
    """a.txt and b.txt, saved in turn four times each: 80 kB under a budget of 55 kB."""

    def __init__(self, folder, farm, kind):
        self.farm, self.copy, self.key = farm, folder / "copy", folder / "recovery"
        self.archive = Archive.create(folder / "archive", "--recovery-key", self.key)
        self.site = farm.site("/sites/legal")
        self.library = self.site.library("Contracts", minor=True)
        farm.graph_recycles = False
        for number in range(1, 5):
            self.a, self.b = (self.save(name, number) for name in "ab")
        add_farm(self.archive, farm, kind, self.site.url, "--budget", "55kB", "--tries", "1")
        self.secure()

    def save(self, name, number, **options):
        content = f"word{name}{number} {noise(SIZE).hex()}".encode()[:SIZE]
        return self.library.save(f"{name}.txt", content, **options)

    def secure(self):
        crawl(self.archive)
        self.archive.run("replicate", self.copy)

    def set(self, *words):
        self.archive.run("source", "change", "legal", *words)

    def plan(self):
        return self.archive.summary("offload", "plan", "legal")

    def approved(self):
        plan = self.plan()["plan"]
        self.archive.run("offload", "approve", plan)
        return plan

    def run(self, plan=None, **options):
        return self.archive.summary("offload", "run", plan or self.approved(), **options)

    def left(self):
        """As 'a34 b234'."""
        return " ".join(name + "".join(version.label[0] for version in document.versions)
                        for name, document in (("a", self.a), ("b", self.b)))


WHOLE = "a1234 b1234"


@pytest.fixture
def full(tmp_path, farm, kind):
    return Crowded(tmp_path, farm, kind)


def is_removal(request):
    return request.method == "DELETE" or "DeleteByID" in request.path


def test_the_oldest_versions_go_until_it_fits(full):
    archive, before = full.archive, versions(full.archive, full.a.url)
    plan = full.plan()
    assert (plan["versions"], plan["bytes"], plan["short_by"]) == (3, 3 * SIZE, 0)
    listed = archive.rows("offload", "show", plan["plan"])
    assert sorted((row["path"], row["label"]) for row in listed) == [
        (full.a.url, "1.0"), (full.a.url, "2.0"), (full.b.url, "1.0")]
    assert "not approved" in archive.refusal("offload", "run", plan["plan"])
    archive.run("offload", "approve", plan["plan"])
    assert full.left() == WHOLE
    done = full.run(plan["plan"])
    assert (done["removed"], done["budgets"][0]["size"]) == (3, full.site.size())
    assert full.left() == "a34 b234" and full.site.size() == 5 * SIZE
    assert [(row["address"], row["version_label"]) for row in events(archive, "offloaded")] == [
        (full.a.url, "1.0"), (full.b.url, "1.0"), (full.a.url, "2.0")]
    assert crawl(archive, "--full")["stored"] == 0 and versions(archive, full.a.url) == before
    assert [bool(row["offloaded"]) for row in archive.rows("history", full.a.url)] == [
        True, True, False, False]
    audit = archive.summary("source", "audit", "legal")
    assert (audit["offloaded"], audit["gaps"]) == (3, [])
    assert full.plan()["plan"] is None and verified(archive)
    archive.refusal("offload", "run", plan["plan"])


def test_never_the_current_or_the_published_version(full):
    full.save("a", 5, draft=True), full.save("a", 6, draft=True)
    full.secure()
    full.set("--budget", "1kB")
    assert full.plan()["short_by"] == 3 * SIZE - 1000
    full.run()
    assert [[version.label for version in each.versions] for each in (full.a, full.b)] == [
        ["4.0", "4.2"], ["4.0"]]


def test_a_version_that_has_become_current_since_the_plan_stays(full):
    full.save("a", 5, draft=True), full.save("a", 6, draft=True)
    full.secure()
    full.set("--budget", "1kB")
    plan = full.approved()
    full.a.discard_draft()
    assert full.run(plan)["spared"] == 1 and full.a.versions[-1].label == "4.1"


def test_recycle_bins_count(full, kind):
    """Graph does not tell of the second stage."""
    waste = full.library.save("waste.bin", noise(2 * SIZE))
    waste.delete()
    for _ in range(2 if kind == "sharepoint" else 1):
        (row,) = full.archive.rows("offload", "report")
        assert (row["size"], row["recycled"]) == (10 * SIZE, 2 * SIZE)
        assert full.plan()["versions"] == 5
        full.site.empty_bin()


def test_versions_that_wait_in_a_bin_are_not_made_up_for_by_more(tmp_path, farm):
    full = Crowded(tmp_path, farm, "graph")
    farm.graph_recycles = True
    assert full.run()["budgets"][0]["clearing"] == 3 * SIZE
    assert full.plan()["plan"] is None and full.left() == "a34 b234"


def test_a_librarys_budget_takes_nothing_from_another(full):
    other = saved(full.site.library("Other"), "c.txt", noise(SIZE), noise(SIZE))
    full.secure()
    full.set("--budget", f"{other.list.url} -> 15kB")
    assert full.run()["removed"] == 1 and len(other.versions) == 1 and full.left() == WHOLE


@pytest.mark.parametrize("when", ["before the plan", "after approval"])
def test_a_hold_here_keeps_versions_there(full, when):
    plan = when == "after approval" and full.approved()
    full.archive.run("hold", "place", "suit", "--reason", "subpoena", "--query", "worda1")
    full.run(plan)
    assert full.left().startswith("a1") and full.left().split()[1] != "b1234"


def test_a_hold_on_an_earlier_record_of_the_same_version_keeps_it(full):
    held = full.archive.only("worda4")["id"]
    full.archive.run("hold", "place", "suit", "--reason", "subpoena", "--ids", held)
    full.a.move("moved.txt")
    crawl(full.archive)
    full.library.save("moved.txt", b"later")
    full.secure()
    full.set("--budget", "1kB")
    full.run()
    assert "4" in full.left().split()[0] and full.left().endswith("b4")


def test_a_hold_that_is_placed_during_the_run_is_heeded(full):
    plan = full.approved()

    def place_hold(request):
        if is_removal(request) and not events(full.archive, "hold-placed"):
            full.archive.run("hold", "place", "suit", "--reason", "subpoena",
                             "--source", full.site.url)
    full.farm.meddle = place_hold
    done = full.run(plan)
    assert (done["removed"], done["held"], full.left()) == (1, 2, "a234 b1234")


@pytest.mark.parametrize("when", ["before the plan", "after approval"])
def test_a_hold_there_keeps_them_too(full, when):
    plan = when == "after approval" and full.approved()
    full.site.preserve()
    assert full.run(plan)["held"] == 3 if plan else full.plan()["held_there"] == 6
    assert full.left() == WHOLE


def test_an_item_on_hold_there_is_passed_over(tmp_path, farm):
    full = Crowded(tmp_path, farm, "sharepoint")
    full.a.held = True
    full.run()
    assert full.left() == "a1234 b4"


def test_a_refusal_by_the_source_is_a_failure_and_no_removal(full):
    full.farm.can_edit = False
    plan = full.approved()
    assert full.run(plan, status=1)["failed"] == 3 and events(full.archive, "offloaded") == []
    full.farm.can_edit = True
    assert full.run(plan)["removed"] == 3


def test_an_answer_of_200_is_not_taken_for_a_removal(full):
    full.farm.meddle = lambda request: is_removal(request) and (200, "{}")
    assert full.run(status=1)["removed"] == 0 and events(full.archive, "offloaded") == []


def test_what_no_copy_has_yet_stays(full):
    for number in (5, 6):
        full.save("a", number)
    crawl(full.archive)
    full.set("--budget", "1kB")
    assert full.plan()["uncopied"] == 1
    full.run()
    assert full.left() == "a56 b4"


def test_the_required_number_of_copies(full, tmp_path):
    full.set("--copies", "2")
    assert "replicate" in full.archive.refusal("offload", "plan", "legal")
    full.archive.run("replicate", tmp_path / "second")
    plan = full.approved()
    os.rename(tmp_path / "second", tmp_path / "away")
    assert full.run(plan, status=1)["failed"] == 3 and full.left() == WHOLE
    os.rename(tmp_path / "away", tmp_path / "second")
    full.run(plan)
    assert [len(row["copies"]) for row in events(full.archive, "offloaded")] == [2] * 3


@pytest.mark.parametrize("where", ["archive", "copy", "source", "error page"])
def test_nothing_goes_whose_bytes_do_not_match_everywhere(full, where):
    plan = full.approved()
    if where == "archive":
        pack = full.archive.path / "volumes/content-000001/000001.pack"
        pack.write_bytes(pack.read_bytes()[:200] + bytes(pack.stat().st_size - 200))
    elif where == "copy":
        for piece in full.copy.glob("volumes/content-*/*"):
            flip(piece)
    for document in (full.a, full.b) if where in ("source", "error page") else ():
        full.farm.garble(document, noise(SIZE if where == "source" else 65))
    full.archive.run("offload", "run", plan, status=1)
    assert full.left() == WHOLE and events(full.archive, "offloading") == []


def test_another_document_under_the_same_name_is_left_alone(full):
    plan = full.approved()
    full.a.delete()
    full.a = saved(full.library, "a.txt", *(noise(SIZE) for _ in range(4)))
    full.run(plan)
    assert full.left() == "a1234 b234"


def test_a_document_that_was_renamed_is_followed(full):
    full.a.move("old/renamed.txt")
    full.secure()
    full.run()
    assert full.left() == "a34 b234"


def test_no_more_goes_than_is_still_needed(full):
    plan = full.approved()
    full.set("--budget", "75kB")
    assert full.run(plan)["spared"] == 2 and full.left() == "a234 b1234"


@pytest.mark.parametrize("moment", ["before the removal", "after it"])
def test_a_killed_run_goes_on_and_every_removal_has_its_entry(full, moment):
    plan = full.approved()

    def kill(request):
        if is_removal(request):
            process.kill(), process.wait()
            return moment == "before the removal" and (500, "")
    full.farm.meddle = kill
    with running(full.archive, "offload", "run", plan) as process:
        assert process.wait(60) == -9
    full.farm.meddle = lambda request: None
    assert full.run(plan)["removed"] == 3 and full.left() == "a34 b234"
    assert len(events(full.archive, "offloaded")) == 3 and verified(full.archive)


def test_a_disposal_tells_which_versions_the_source_still_has(full, tmp_path):
    full.run()
    archive = Dated(full.archive.path)
    there = {archive.only(word)["id"] for word in ("worda3", "wordb2", "wordb3")}
    archive.day = DUE
    plan = archive.plan()
    assert (plan["due"], plan["at_source"]) == (6, 3) and archive.dispose(plan)["at_source"] == 3
    archive.run("certificate", plan["plan"], "-o", tmp_path / "certificate.json")
    (group,) = json.loads((tmp_path / "certificate.json").read_text())["at_source"]
    assert set(group["ids"]) == there
    assert archive.rows("offload", "show", archive.summary("offload", "list")["plan"]) == []
    assert archive.summary("offload", "report")["size"] == 5 * SIZE and verified(archive)


def test_a_cancelled_plan_does_not_run(full):
    plan = full.approved()
    full.archive.run("offload", "cancel", plan, "--reason", "second thoughts")
    assert "cancelled" in full.archive.refusal("offload", "run", plan) and full.left() == WHOLE
    assert [row["state"] for row in full.archive.rows("offload", "list")] == ["cancelled"]


def test_a_restored_archive_offloads_nothing_until_its_holds_are_confirmed(full, tmp_path):
    plan = full.approved()
    full.archive.run("replicate", full.copy)
    shutil.rmtree(full.archive.path)
    call("restore", full.copy, full.archive.path, "--recovery-key", full.key)
    assert "confirm" in full.archive.refusal("offload", "run", plan) and full.left() == WHOLE


@pytest.mark.parametrize("name", ["a.txt", "Ana's 5% #2.txt"])
def test_a_version_is_put_back_beside_its_document_and_never_over_a_file(full, name):
    full.run()
    full.a.move(f"f/{name}")
    crawl(full.archive)
    first = Item(full.archive, full.archive.only("worda1")["id"])
    address = full.archive.summary("offload", "put-back", first.id)["address"]
    assert address == f"{full.library.url}/f/a (version 1.0, 2024-01-01).txt"
    back = full.farm.find(address.removeprefix(full.farm.url))
    assert back.current.content == first.content and full.left() == "a34 b234"
    full.archive.run("offload", "put-back", first.id, status=1)
    assert len(back.versions) == len(events(full.archive, "put-back")) == 1


def test_the_report_tells_growth_and_when_the_budget_is_passed(archive, farm, legal, kind):
    library, now = legal.library("Contracts"), datetime.now(timezone.utc)
    for days in range(100, 0, -10):
        farm.now = now - timedelta(days=days - 1)
        library.save("a.bin", noise(SIZE))
    add_farm(archive, farm, kind, legal.url, "--budget", "160kB")
    crawl(archive)
    (row,) = archive.rows("offload", "report")
    assert (row["size"], row["monthly_growth"]) == (10 * SIZE, 3 * SIZE)
    assert row["passes_budget"][:10] == f"{now + timedelta(days=60):%F}"


def test_what_cannot_be_offloaded_is_refused(archive, farm, legal, share):
    archive.run("source", "add", "disk", share)
    assert "only from SharePoint" in archive.refusal("offload", "plan", "disk")
    add_farm(archive, farm, "sharepoint", legal.subsite("eu").url)
    assert "no budget" in archive.refusal("offload", "plan", "legal")
    archive.run("source", "change", "legal", "--budget", "1GB")
    assert "site collection or a library" in archive.refusal("offload", "plan", "legal")


def test_the_approved_version_stays_while_later_ones_wait_for_approval(full):
    for number in (5, 6):
        full.save("a", number).await_approval()
    full.secure()
    full.set("--budget", "1kB")
    full.run()
    assert full.left() == "a46 b4"


def test_a_hold_there_that_comes_while_a_version_is_checked_is_heeded(full):
    plan, placed = full.approved(), []

    def preserve(request):
        if is_download(request) and not placed:
            placed.append(full.site.preserve())
    full.farm.meddle = preserve
    assert full.run(plan)["held"] == 3 and full.left() == WHOLE


def test_a_version_that_becomes_current_while_it_is_checked_stays(full):
    full.set("--budget", "75kB")
    plan = full.approved()

    def go_back(request):
        if "download.aspx" in request.path or "$value" in request.path:
            content = full.a.versions[0].content
            del full.a.versions[1:]
            return 200, content
    full.farm.meddle = go_back
    assert full.run(plan)["spared"] == 1 and events(full.archive, "offloading") == []


def test_a_document_that_has_moved_under_a_hold_since_the_last_crawl_keeps_its_versions(full):
    full.library.save("Acme/terms.txt", b"terms")
    full.secure()
    full.archive.run("hold", "place", "suit", "--reason", "subpoena",
                     "--source", f"{full.library.url}/Acme")
    plan = full.approved()
    full.a.move("Acme/a.txt")
    assert full.run(plan, status=1)["failed"] == 2 and full.left() == "a1234 b234"
    crawl(full.archive)
    assert full.run(plan)["held"] == 2 and full.left() == "a1234 b234"


def test_a_site_collections_preservation_keeps_the_versions_in_its_subsites(full):
    deep = saved(full.site.subsite("eu").library("Docs"), "c.txt", noise(SIZE), noise(SIZE))
    full.secure()
    full.site.preserve()
    assert full.plan()["plan"] is None and len(deep.versions) == 2


def test_a_size_that_the_server_withholds_is_not_taken_for_nothing(tmp_path, farm):
    full = Crowded(tmp_path, farm, "sharepoint")
    farm.meddle = lambda request: "Usage" in request.path and (
        200, json.dumps({"d": {"ServerRelativeUrl": full.site.path}}))
    assert b"size" in full.archive.run("offload", "plan", "legal", status=1).stderr


def test_what_was_offloaded_from_one_site_does_not_excuse_anothers_bin(tmp_path, farm):
    full, other = Crowded(tmp_path, farm, "graph"), farm.site("/sites/hr")
    farm.graph_recycles = True
    other.library("Docs").save("waste.bin", noise(2 * SIZE)).delete()
    full.set("--start", full.site.url, "--start", other.url,
             "--budget", f"{full.site.url} -> 55kB", "--budget", f"{other.url} -> 1kB")
    assert [row["clearing"] for row in full.run()["budgets"]] == [3 * SIZE, 0]


def test_libraries_of_one_site_share_what_waits_in_its_bin(tmp_path, farm):
    full = Crowded(tmp_path, farm, "graph")
    farm.graph_recycles = True
    other = full.site.library("Other")
    full.set("--budget", f"{full.library.url} -> 55kB", "--budget", f"{other.url} -> 1kB")
    assert [row["clearing"] for row in full.run()["budgets"]] == [3 * SIZE] * 2
