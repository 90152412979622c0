"""The engine under every remote source: its queue, its order, its limits and its log."""
import json
import re
import shutil
import threading
import time

import pytest

from crawling import (add_farm, counts, crawl, events, is_download, left_out, paths, running, saved,
                      source_row, versions)
from disposal_tools import DUE, Dated
from evidence_tools import verified
from harness import call, files_under, flip, wait_for, write
from samples import noise


class Gate:
    """Lets so many downloads through, and keeps the rest waiting until it is opened."""

    def __init__(self, farm, allowed):
        self.left, self.reached, self.opened = allowed, threading.Event(), threading.Event()
        farm.meddle = self.meddle

    def meddle(self, request):
        if is_download(request):
            self.left -= 1
            if self.left < 0:
                self.reached.set()
                self.opened.wait(60)


def fill(library, count, folder=""):
    return [saved(library, f"{folder}n{number}.txt", f"old {number}".encode(),
                  f"new {number}".encode()) for number in range(count)]


def order_of_capture(archive):
    return [row["path"] for row in events(archive, "captured")]


def check_whole(archive, documents):
    assert len(events(archive, "captured")) == 2 * len(documents)
    assert archive.count("old") == archive.count("new", "--latest") == len(documents)
    assert verified(archive)


@pytest.mark.parametrize("how", ["kill", "signal", "pause"])
def test_a_crawl_that_is_cut_short_loses_no_place(archive, farm, contracts, how):
    documents = fill(contracts, 30)
    gate = Gate(farm, 25)
    with running(archive, "crawl") as process:
        assert gate.reached.wait(60)
        wait_for(lambda: len(events(archive, "captured")) >= 10)
        time.sleep(0.3)
        if how == "pause":
            archive.run("source", "pause", "legal")
        else:
            process.kill() if how == "kill" else process.terminate()
        assert process.wait(60) != 0
    gate.opened.set()
    if how == "pause":
        assert "paused" in archive.refusal("crawl", "legal")
        assert source_row(archive, "legal")["state"] == "paused"
        archive.run("source", "resume", "legal")
    had, listings = len(events(archive, "captured")), farm.count("/items\\?|/delta$")
    report = crawl(archive)
    assert (report["mode"], report["stored"]) == ("full", 60 - had) and report["unchanged"] < 20
    assert farm.count("/items\\?|/delta$") == listings
    check_whole(archive, documents)
    assert crawl(archive)["mode"] == "incremental"


def test_stop_ends_this_crawl_and_the_next_goes_on(archive, farm, contracts):
    documents = fill(contracts, 30)
    gate = Gate(farm, 10)
    with running(archive, "crawl") as process:
        assert gate.reached.wait(60)
        archive.run("source", "stop", "legal")
        assert process.wait(60) == 1
    gate.opened.set()
    crawl(archive)
    check_whole(archive, documents)


@pytest.mark.parametrize("harm", ["lost", "damaged", "old"])
def test_without_its_queue_a_crawl_misses_nothing_and_repeats_nothing(archive, contracts, harm,
                                                                      tmp_path):
    documents = fill(contracts, 3)
    crawl(archive)
    (queue,) = archive.path.glob("state/**/queue.db")
    earlier = queue.read_bytes()
    documents += fill(contracts, 2, "more/")
    crawl(archive)
    documents += fill(contracts, 2, "last/")
    if harm == "lost":
        shutil.rmtree(archive.path / "state")
    else:
        queue.write_bytes(earlier if harm == "old" else noise(8192))
    assert crawl(archive)["stored"] == 4
    check_whole(archive, documents)


def test_a_full_disk_ends_the_crawl_and_loses_nothing(archive, contracts):
    documents = fill(contracts, 5)
    big = contracts.save("scan.bin", noise(3_000_000))
    archive.run("crawl", prefix=("sh", "-c", 'trap "" XFSZ; ulimit -f 2000; exec "$@"', "-"),
                status=1)
    crawl(archive)
    assert versions(archive, big.url) == [("1.0", big.versions[0].content)]
    assert archive.count("old") == len(documents) and verified(archive)


def test_a_backlog_does_not_delay_a_fresh_change(archive, farm, contracts):
    archive.run("source", "change", "legal", "--continuous", "every 1 second", "--requests", "1")
    fill(contracts, 150)
    farm.latency = 0.02
    with running(archive, "crawl"):
        wait_for(lambda: farm.downloads > 4)
        fresh = contracts.save("fresh.txt", b"fresh")
        wait_for(lambda: fresh.url in order_of_capture(archive))
    assert order_of_capture(archive).index(fresh.url) < 150


def test_asking_for_changes_does_not_starve_the_backlog_or_keep_a_crawl_going(archive, farm, legal,
                                                                              contracts):
    archive.run("source", "change", "legal", "--continuous", "every 1 second", "--requests", "1")
    for number in range(14):
        legal.library(f"Empty{number}")
    documents = fill(contracts, 10)
    crawl(archive)
    documents += fill(contracts, 10, "more/")
    farm.meddle = lambda request: time.sleep(0.15) if re.search(
        r"GetChanges|delta\?token", request.path) else None
    with running(archive, "crawl", "--full") as process:
        assert process.wait(40) == 0
    check_whole(archive, documents)


def test_a_held_custodian_comes_before_the_backlog(archive, farm, contracts):
    archive.run("source", "change", "legal", "--custodians", "*/zed/* -> Zed", "--requests", "1")
    fill(contracts, 40)
    held = fill(contracts, 3, "zed/")
    archive.run("hold", "place", "suit", "--custodian", "Zed", "--reason", "subpoena")
    crawl(archive)
    assert {each.url for each in held} <= set(order_of_capture(archive)[:24])


def test_start_addresses_take_turns(archive, farm, kind):
    large, small = (farm.site(f"/sites/{name}").library("Docs") for name in ("large", "small"))
    fill(large, 60)
    few = fill(small, 4)
    add_farm(archive, farm, kind, large.url, small.url, "--requests", "1")
    crawl(archive)
    assert {each.url for each in few} <= set(order_of_capture(archive)[:50])


@pytest.mark.parametrize("words, most", [((), 8), (("--requests", "3"), 3),
                                         (("--pause", "1 ms"), 1)])
def test_no_more_requests_at_once_than_the_impact_rule_allows(archive, farm, legal, words, most):
    fill(legal.library("Contracts"), 2 * most)
    add_farm(archive, farm, "sharepoint", legal.url, *words)
    farm.latency = 0.05
    crawl(archive)
    assert most - 2 <= farm.most_at_once <= most


def test_the_bandwidth_limit_is_kept(archive, farm, legal):
    library = legal.library("Contracts")
    for number in range(6):
        library.save(f"n{number}.bin", noise(500_000))
    add_farm(archive, farm, "sharepoint", legal.url, "--bandwidth", "1MB/s")
    crawl(archive)
    (host,) = archive.rows("crawls", "--hosts")
    assert host["bytes"] > 3_000_000 and host["bytes_per_second"] < 1_500_000


def test_the_log_by_crawl_source_host_cause_and_document(archive, farm, legal, share):
    library = legal.library("Contracts")
    add_farm(archive, farm, "sharepoint", legal.url)
    archive.run("source", "add", "disk", write(share / "a.txt", "text").parent)
    documents = [library.save(f"n{number}.pdf", noise(1000 + number)) for number in range(5)]
    for document in documents[:3]:
        farm.garble(document, b"sorry")
    farm.forbid(documents[3])
    assert source_row(archive, "legal")["fresh"] is None
    archive.run("crawl", status=1)
    groups = archive.rows("crawls", "--errors")
    assert [group["count"] for group in groups] == [3, 1] and "403" in groups[1]["reason"]
    assert sorted(groups[0]["examples"]) == [each.url for each in documents[:3]]
    assert source_row(archive, "legal")["fresh"] is None
    farm.mend()
    crawl(archive, "legal")
    assert source_row(archive, "legal")["fresh"]
    assert [(row["mode"], row["stored"], row["failed"])
            for row in archive.rows("crawls", "--source", "legal")] == [
        ("full", 1, 4), ("incremental", 4, 0)]
    assert [row["outcome"] for row in archive.rows("crawls", "--document", documents[0].url)] == [
        "failed", "stored"]
    (host,) = archive.rows("crawls", "--hosts")
    assert host["host"] == farm.url and 0 <= len(farm.requests) - host["requests"] <= 2
    assert "no crawl has met" in archive.refusal("crawls", "--document", f"{library.url}/none")
    assert archive.rows("crawls", "--since", "2999") == []


def test_what_a_server_says_stays_text(archive, farm, contracts, kind):
    archive.run("source", "change", "legal", "--tries", "1")
    contracts.save("lease.txt", b"rent")
    text = "\x1b[2Jwiped\nline"
    said = json.dumps({"error": {"message": {"value": text} if kind == "sharepoint" else text}})
    farm.meddle = lambda request: is_download(request) and (
        403, said, {"Content-Type": "application/json"})
    done = archive.run("crawl", status=1)
    shown = done.stdout + done.stderr + archive.run("crawls", "--errors").stdout
    assert b"wiped" in shown and b"\x1b" not in shown and b"\nline" not in shown


def test_a_survey_estimates_and_stores_nothing(archive, farm, contracts):
    for number in range(8):
        saved(contracts, f"n{number}.bin", noise(1000), noise(3000))
    before = [path.read_bytes() for path in archive.evidence()]
    survey = archive.summary("source", "survey", "legal")
    assert (survey["documents"], survey["versions"], survey["bytes"]) == (8, 16, 32_000)
    assert survey["seconds"] > 0 and survey["disk"] >= 32_000
    assert [path.read_bytes() for path in archive.evidence()] == before
    assert counts(crawl(archive)) == {"stored": 16}


def test_source_test_warns_of_what_would_be_missed(archive, farm, legal):
    legal.library("Sound")
    legal.library("Unversioned", versioning=False)
    legal.subsite("eu").library("Limited", limit=5)
    legal.library("Drafts", minor=True, draft_visibility=1)
    add_farm(archive, farm, "sharepoint", legal.url)
    assert len(archive.summary("source", "test", "legal")["warnings"]) == 2
    farm.can_edit = False
    said = "\n".join(archive.summary("source", "test", "legal")["warnings"])
    assert re.search("Unversioned has versioning switched off", said) and "Sound" not in said
    assert re.search("Limited keeps only 5", said) and re.search("Drafts shows drafts only", said)


def test_an_audit_lists_the_gaps_and_is_checked_without_the_archive(archive, farm, contracts,
                                                                    tmp_path):
    lost = saved(contracts, "lost.txt", b"one", b"two", b"three")
    lost.drop_version("2.0")
    dropped, altered, refused = (saved(contracts, f"{name}.txt", b"one", b"two")
                                 for name in ("dropped", "altered", "refused"))
    crawl(archive)
    dropped.drop_version("1.0"), altered.overwrite(b"owt", keep_time=True), farm.forbid(refused)
    late = contracts.save("late.txt", b"late")
    report, key = tmp_path / "audit", write(tmp_path / "key", archive.run("public-key").stdout)
    audit = archive.summary("source", "audit", "legal", contracts.url, "--read", "--out", report,
                            status=1)
    assert [(gap["path"], gap["version"], gap["gap"]) for gap in audit["gaps"]] == [
        (altered.url, "2.0", "different"), (late.url, "1.0", "missing"),
        (lost.url, "2.0", "lost"), (refused.url, None, "unreadable")]
    assert (audit["matched"], audit["dropped"]) == (4, 1)
    shutil.rmtree(archive.path)
    assert late.url in call("check-audit", report, "--public-key", key).stdout.decode()
    report.write_text(report.read_text().replace("missing", "lacking"))
    call("check-audit", report, "--public-key", key, status=1)


def test_reread_captures_again_what_the_archive_has_lost(archive, contracts):
    content = noise(100_000)
    scan = contracts.save("scan.bin", content)
    crawl(archive)
    flip(archive.path / "volumes/content-000001/000001.pack")
    assert crawl(archive, "--reread")["stored"] == 1
    assert archive.get(archive.rows("history", scan.url)[-1]["id"]) == content


def test_reread_covers_what_an_unfinished_crawl_has_already_passed(archive, farm, contracts):
    fill(contracts, 30)
    gate = Gate(farm, 25)
    with running(archive, "crawl"):
        wait_for(lambda: gate.reached.is_set() and len(events(archive, "captured")) >= 10)
    gate.opened.set()
    report = crawl(archive, "--reread")
    assert report["stored"] + report["unchanged"] == 60


@pytest.fixture
def dated(archive):
    return Dated(archive.path)


def test_a_destroyed_version_stays_out_and_its_neighbours_stay_in(dated, farm, contracts):
    lease = saved(contracts, "lease.txt", b"doomed text", b"kept text")
    crawl(dated)
    dated.day = DUE
    assert dated.dispose(dated.plan())["destroyed"] == 1
    lease.move("rent.txt")
    contracts.save("rent.txt", b"doomed text")
    for words in ((), ("--full",)):
        assert crawl(dated, *words)["excluded"] == 1
    assert [row.get("label") for row in dated.rows("history", lease.url)] == [None, "2.0", "3.0"]
    audit = dated.summary("source", "audit", "legal", status=(0, 1))
    assert [(gap["version"], gap["gap"]) for gap in audit["gaps"]] == [("1.0", "destroyed")]


def test_a_disposal_leaves_no_name_in_the_crawlers_state(dated, farm, legal, contracts):
    doomed = contracts.save("doomedname.txt", b"doomed text")
    task = legal.list("Tasks").add({"Title": "doomedtitle"})
    contracts.save("other.txt", b"other")
    crawl(dated)
    farm.forbid(doomed), doomed.overwrite(b"more")
    crawl(dated, status=1)
    farm.mend(), doomed.delete(), task.delete()
    crawl(dated)
    dated.day = DUE
    assert dated.dispose(dated.plan())["destroyed"] == 2
    assert [path for path in files_under(dated.path) if b"doomed" in path.read_bytes()] == []
    assert "doomed" not in dated.printed("log", "--json")
    assert crawl(dated, "--full")["stored"] == 0 and len(paths(dated)) == 1
    assert left_out(dated, "failed") == {}
