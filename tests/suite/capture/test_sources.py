"""Named sources: their files, rules, custodians and secrets."""
import os
import subprocess

import pytest

from crawling import Repository, add_farm, counts, crawl, events, left_out, paths, source_row
from harness import UNPRIVILEGED, Item, files_under, wait_for, write
from samples import noise

SITE = "http://127.0.0.1:1"


def fill(folder, *names):
    for name in names:
        write(folder / name, f"words of {name}")


def add_file(archive, content, name="hr", verb="add", **options):
    file = write(archive.path.parent / "source.conf", content)
    return archive.run("source", verb, name, "--file", file, **options)


def taken(archive, share):
    return [os.path.relpath(path, share) for path in paths(archive)]


def ruling(archive, address, name="hr"):
    return archive.summary("source", "rule", name, address)


def test_a_source_is_added_tried_changed_and_removed(archive, share):
    fill(share, "a.txt")
    archive.run("source", "add", "HR", "share", "--priority", "High", cwd=share.parent)
    assert archive.summary("source", "test", "hr")["found"] == "a folder with 1 name"
    row = source_row(archive, "HR")
    assert (row["start"], row["priority"], row["state"], row["fresh"]) == (
        [str(share)], "high", "new", None)
    assert counts(crawl(archive)) == {"stored": 1}
    row = source_row(archive, "HR")
    assert row["state"] == "idle" and row["fresh"] == row["last_crawl"] < row["next_crawl"]

    archive.run("source", "change", "hr", "--priority", "", "--depth", "3", "--reason", "tidy")
    assert archive.printed("source", "show", "hr") == f"start = {share}\ndepth = 3\n"
    assert "changes nothing" in archive.refusal("source", "change", "hr", "--depth", "3")
    assert "keeps its kind" in archive.refusal("source", "change", "hr", "--kind", "git")
    assert "already" in archive.refusal("source", "add", "hr", share.parent / "other")
    assert "reason" in archive.refusal("source", "remove", "hr")
    archive.run("source", "remove", "hr", "--reason", "closed")

    assert archive.rows("source", "list") == [] and archive.count("words") == 1
    assert [row["reason"] for row in events(archive, "source-defined")] == [None, "tidy", "closed"]
    archive.run("source", "add", "HR", share)
    assert counts(crawl(archive)) == {"unchanged": 1}


def test_sources_outlive_the_index_and_the_state(archive, share):
    archive.run("source", "add", "hr", share, "--depth", "1")
    subprocess.run(["rm", "-r", archive.path / "index", archive.path / "state"], check=True)
    archive.run("rebuild")
    assert "depth = 1" in archive.printed("source", "show", "hr")


def test_a_source_goes_on_with_an_ingest_of_its_name_and_warns_of_a_plain_one(archive, share):
    for name in "hr", "hr-legal", "sales":
        write(share / name / "memo.txt", name)
    archive.ingest(share / "hr-legal")
    archive.ingest(share / "sales", "--source", "sales")

    assert archive.warned("source", "add", "hr", share / "hr") == ""
    assert archive.warned("source", "add", "sales", share / "sales") == ""
    assert "does not go on with" in archive.warned("source", "add", "legal", share / "hr-legal")
    assert [archive.summary("crawl", name)["stored"] for name in ("sales", "legal")] == [0, 1]


def test_a_test_tells_of_each_start_address(archive, share):
    file = write(share / "one.txt", "one")
    (share / "empty").mkdir()
    assert "gone cannot be read now" in archive.warned(
        "source", "add", "hr", file, share / "empty", share / "gone")
    assert [(row["works"], row["warnings"])
            for row in archive.rows("source", "test", "hr", status=1)] == [
        (True, []), (True, ["it is empty; is it mounted?"]), (False, [])]


@pytest.mark.parametrize("first, second, overlap", [
    ("/srv/hr", "/srv/hr/pay", True), ("/srv/hr/pay", "/srv/hr/", True),
    ("/srv/hr", "/srv/x/../hr", True), ("/srv/hr", "/srv/hr-legal", False),
    ("/srv/hr", "/srv/HR", False), (f"{SITE}/hr", f"{SITE}/hr-legal", False),
    (f"{SITE}/hr/index.html", f"{SITE}/HR/pay/", True), (SITE, f"{SITE}/a%20b/", True),
    (SITE, f"{SITE}2", False)])
def test_addresses_may_not_overlap(archive, first, second, overlap):
    together = archive.run("source", "add", "both", first, second, status=2 * overlap)
    if not overlap:
        archive.run("source", "remove", "both", "--reason", "split")
    archive.run("source", "add", "hr", first)
    apart = archive.run("source", "add", "other", second, status=2 * overlap)
    assert (b"keep the wider one" in together.stderr) == overlap
    assert (b"of the source 'hr'" in apart.stderr) == overlap


def test_an_overlap_is_seen_past_a_like_name_through_a_link_and_in_a_change(archive, share):
    archive.run("source", "add", "hr", share / "hr", share / "hr-legal", share / "hr.old")
    assert "overlaps" in archive.refusal("source", "add", "pay", share / "hr/pay")
    link = share.parent / "link"
    link.symlink_to(share)
    assert "overlaps" in archive.refusal("source", "add", "pay", link / "hr")
    assert f"write {share}/hr" in add_file(archive, f"start = {link}/hr", "pay",
                                           status=2).stderr.decode()
    archive.run("source", "add", "pay", share / "pay")
    assert "overlaps" in archive.refusal("source", "change", "pay", "--start", share)
    assert "part of the archive" in archive.refusal("source", "add", "own", archive.path / "keys")
    archive.run("source", "add", "history", share / "hr", "--kind", "git")


def test_a_source_may_have_500_start_addresses(archive):
    starts = [f"{SITE}/{number}/" for number in range(501)]
    assert "500 start addresses" in archive.refusal("source", "add", "web", *starts)
    archive.run("source", "add", "web", *starts[:500])
    assert source_row(archive, "web")["start"] == starts[:500]


@pytest.mark.full
def test_an_archive_may_have_500_sources(archive):
    for number in range(500):
        archive.run("source", "add", f"s{number}", f"/srv/{number}")
    assert "500 sources" in archive.refusal("source", "add", "more", "/srv/more")
    archive.run("source", "change", "s7", "--depth", "1")
    archive.run("source", "remove", "s0", "--reason", "room")
    archive.run("source", "add", "more", "/srv/more")
    assert len(archive.rows("source", "list")) == 500


def test_sources_are_crawled_by_priority_and_a_failing_one_holds_up_no_other(archive, share):
    for name, priority in ("a", "low"), ("b", "normal"), ("c", "high"), ("d", "high"):
        archive.run("source", "add", name, share / name, "--priority", priority)
    fill(share, "a/1.txt", "b/1.txt", "d/1.txt")
    assert [(row["source"], row["stored"]) for row in archive.rows("crawl", status=1)] == [
        ("c", 0), ("d", 1), ("b", 1), ("a", 1)]
    assert "is it mounted" in source_row(archive, "c")["trouble"]


CLEAN = """# The people's share
start = /srv/hr
        /srv/old hr
types = pdf, docx
rules = include /srv/hr/tmp/keep
        exclude tmp
custodians = /srv/hr/home/* -> \\1
"""


@pytest.mark.parametrize("content", [
    CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"), CLEAN.encode("utf-16"),
    CLEAN.replace(" = ", "=").replace("        ", "\t").replace("rules", "RULES")
    .replace("include", "Include").rstrip(),
    CLEAN.replace("pdf, docx", '"*.PDF; *.Docx"').replace("->", "\u2192"),
    CLEAN.replace("pdf, docx", ".pdf|.docx").replace("/srv/old hr", "\u201c/srv/old hr/\u201d"),
    CLEAN.replace("exclude tmp", '"exclude tmp"').replace("start = ", "start =\n  ")],
    ids=range(7))
def test_a_file_means_the_same_however_it_is_saved(archive, content):
    add_file(archive, content)
    assert source_row(archive, "hr")["start"] == ["/srv/hr", "/srv/old hr"]
    assert [ruling(archive, f"/srv/hr/{name}")["verdict"]
            for name in ("a.pdf", "a.docx", "a.txt", "tmp/a.pdf", "tmp/keep/a.pdf")] == [
        "included", "included", "excluded", "excluded", "included"]
    assert ruling(archive, "/srv/hr/home/ana/a.pdf")["custodian"] == "ana"


def test_what_could_be_misread_is_refused_with_its_line(archive):
    for line, cause in [
            ("prority = high", "is it 'priority'"), ("types = *.*", "ending"),
            ("types = ,", "lacks a value"), ("types = tar.gz", "ending"),
            ("custodian = Ana #hr", "comment"), ("rules = exclude *.tmp\t# junk", "comment"),
            ("rules = include '*.pdf'", "single quotes"), ("rules = include hr\\pay", "backslash"),
            ("rules = include *.pdf, *.doc", "several"), ("rules = include *.pdf *.doc", "several"),
            ("rules = exclude regex (", "regular expression"), ("rules = skip tmp", "not a rule"),
            ("  exclude sort=name", "in quotes"), ("[host", "[login PATTERN]"),
            ("bandwidth = 10 Mbps", "bits"), ("depth = -1", "whole number"),
            ("hours = 9-5", "not hours"), ("zone = Berlin time", "zone"),
            ("hops = 1", "kind 'files'"), ("start = /srv/b", "already set"),
            ("custodians = /srv/hr/ana", "-> VALUE")]:
        said = add_file(archive, f"start = /srv/hr\n{line}\n", status=2).stderr.decode()
        assert "source.conf, line 2: " in said and cause in said, line
    add_file(archive, "start = /srv/hr\n" + "#" * 1_000_000, status=2)
    assert archive.rows("source", "list") == []


def test_options_keep_their_meaning_and_the_file_s_comments(archive):
    add_file(archive, "# Ask Ana\nstart = /srv/hr\nrules = exclude a\n  exclude b\n# Deep\n"
             "depth = 9\n")
    archive.run("source", "change", "hr", "--rules", "exclude c", "--rules", "exclude sort=name",
                "--rules", "exclude no #1", "--custodians", "x -> X", "--custodians", "#a -> A",
                "--custodians", "[b] -> B")
    assert [ruling(archive, f"/srv/hr/{name}")["rule"]
            for name in ("a", "b", "c", "sort=name", "no #1")] == [None, None, 1, 2, 3]
    assert [ruling(archive, f"/srv/hr/{name}/f")["custodian"] for name in ("#a", "[b]")] == [
        "A", "B"]
    shown = archive.printed("source", "show", "hr")
    assert shown.startswith("# Ask Ana\n") and "# Deep\ndepth = 9\n" in shown
    assert b"changes nothing" in add_file(archive, shown, verb="change", status=2).stderr
    assert "line break" in archive.refusal("source", "change", "hr", "--custodian", "a\ndepth = 0")


def test_the_first_rule_that_matches_decides(archive, share):
    wanted = ["a.txt", "drafts/final/b.txt", "hr-legal/c.txt", "scan-x.txt"]
    unwanted = {"A.TMP": 3, "drafts/d.txt": 2, "hr/e.txt": 4, "x/scan-12.txt": 5}
    fill(share, *wanted, *unwanted)
    rules = ["include drafts/final", "exclude drafts", "exclude *.tmp", f"exclude {share}/hr",
             r"exclude regex /scan-\d+\.txt$"]
    archive.run("source", "add", "hr", share, *(f"--rules={rule}" for rule in rules))
    assert counts(crawl(archive)) == {"stored": 4, "excluded": 4}
    assert taken(archive, share) == wanted
    assert left_out(archive, "excluded") == {str(share / name): f"by the rule '{rules[rule - 1]}'"
                                             for name, rule in unwanted.items()}
    assert {name: ruling(archive, share / name)["rule"] for name in unwanted} == unwanted
    assert "Rule 1 is the first that matches" in archive.printed(
        "source", "rule", "hr", share / wanted[1])
    assert ruling(archive, f"{share}-2/a.txt")["verdict"] == "outside"


def test_rules_for_the_web_follow_links_and_admit_queries(archive):
    archive.run("source", "add", "hr", f"{SITE}/", "--rules", "follow /index",
                "--rules", "include queries /view", "--types", "pdf html")
    assert [ruling(archive, SITE + path)["verdict"]
            for path in ("/index/a.pdf", "/view?id=1", "/edit?id=1", "/a.php", "/a.zip")] == [
        "followed", "included", "excluded", "followed", "excluded"]


@pytest.mark.parametrize("options, names", [
    (("--types", "pdf"), ["a.PDF", "x/y/d.pdf"]),
    (("--skip-types", "pdf,txt"), ["x/c"]),
    (("--depth", "0"), ["a.PDF", "b.txt"]),
    (("--depth", "1"), ["a.PDF", "b.txt", "x/c"])])
def test_types_and_depth_narrow_a_crawl(archive, share, options, names):
    every = ["a.PDF", "b.txt", "x/c", "x/y/d.pdf"]
    fill(share, *every)
    archive.run("source", "add", "hr", share, *options)
    crawl(archive)
    assert taken(archive, share) == names == [
        name for name in every if ruling(archive, share / name)["verdict"] == "included"]


def test_a_rule_that_takes_all_or_nothing_gets_a_warning(archive, share):
    assert f"all of {share} is left out" in archive.warned(
        "source", "add", "hr", share, "--rules", "exclude share")
    assert "matches nothing" in archive.warned("source", "change", "hr", "--rules", "exclude /x")
    assert archive.warned("source", "change", "hr", "--rules", f"exclude {share}/x") == ""


def test_a_change_of_rules_says_why_the_crawl_is_full(archive, farm, kind):
    site = farm.site("/sites/legal")
    site.library("Contracts").save("old/a.txt", b"once left out")
    add_farm(archive, farm, kind, site.url, "--rules", "exclude old")
    crawl(archive)
    assert "full" not in archive.printed("source", "change", "legal", "--priority", "low")
    assert crawl(archive)["mode"] == "incremental"
    assert "full" in archive.printed("source", "change", "legal", "--rules", "")
    report = crawl(archive)
    assert (report["mode"], report["stored"]) == ("full", 1)
    assert "rules" in report["reason"] == archive.rows("crawls")[-1]["reason"]


def test_custodians_follow_from_paths(archive, share):
    fill(share, "home/ana/x/a.txt", "home/shared/b.txt", "u-17/c.txt", "d.txt")
    archive.run("source", "add", "hr", share, "--custodian", "HR",
                "--custodians", "home/shared -> Team", "--custodians", f"{share}/home/* -> \\1",
                "--custodians", r"regex /u-(\d+)/ -> CORP\user\1")
    crawl(archive)
    assert {hit["name"]: hit["custodian"] for hit in archive.rows("search", "words")} == {
        "a.txt": "ana", "b.txt": "Team", "c.txt": "CORP\\user17", "d.txt": "HR"}


def test_custodians_follow_from_authors(archive, farm):
    site = farm.site("/sites/legal")
    library = site.library("Contracts")
    library.save("a.txt", b"first", author="ana")
    library.save("b.txt", b"second", author="bo")
    add_farm(archive, farm, "sharepoint", site.url, "--custodians", "author *ana -> Ana Roy")
    crawl(archive)
    assert [archive.only(word)["custodian"] for word in ("first", "second")] == ["Ana Roy", None]


def test_an_address_is_shown_as_people_know_it(archive, share):
    fill(share, "hr/pay/a.txt", "hr-legal/b.txt")
    archive.run("source", "add", "hr", share, "--show", f"{share}/hr -> \\\\files\\hr")
    crawl(archive)
    hit = archive.only("name:a.txt")
    assert (hit["path"], hit["shown_as"]) == (f"{share}/hr/pay/a.txt", r"\\files\hr\pay\a.txt")
    assert Item(archive, hit["id"]).shown_as == hit["shown_as"]
    assert hit["shown_as"] in archive.printed("search", "words")
    assert archive.only("name:b.txt").get("shown_as") is None


def test_a_survey_counts_and_stores_nothing(archive, share):
    write(share / "a.bin", noise(100_000))
    write(share / "b.txt", "same words " * 10_000)
    write(share / "c.tmp", "left out")
    write(share / "d.txt", "locked").chmod(0)
    archive.run("source", "add", "hr", share, "--skip-types", "tmp", "--bandwidth", "1kB/s")
    before = {path: path.read_bytes() for path in archive.evidence()}
    survey = archive.summary("source", "survey", "hr", prefix=UNPRIVILEGED)
    assert [survey[part] for part in ("documents", "bytes", "excluded", "failed")] == [
        2, 210_000, 1, 1]
    assert 100_000 < survey["disk"] < 102_000 and survey["seconds"] >= 210
    assert {path: path.read_bytes() for path in archive.evidence()} == before
    assert source_row(archive, "hr")["state"] == "new"


def test_a_survey_of_a_repository_counts_each_file_once(archive, tmp_path):
    repository = Repository(tmp_path / "code")
    repository.commit({"a.txt": "one", "b.txt": "two"})
    repository.commit({"a.txt": "three"})
    archive.run("source", "add", "code", repository.path, "--kind", "git")
    survey = archive.summary("source", "survey", "code")
    assert (survey["documents"], survey["versions"]) == (2, 3)


def test_a_survey_of_a_library_counts_versions_and_leaves_the_first_crawl_whole(
        archive, farm, kind):
    library = farm.site("/sites/legal").library("Contracts")
    for number in range(3):
        library.save("a.txt", b"draft %d" % number)
    add_farm(archive, farm, kind, library.url)
    before = {path: path.read_bytes() for path in archive.evidence()}
    survey = archive.summary("source", "survey", "legal")
    assert [survey[part] for part in ("documents", "versions", "bytes")] == [1, 3, 21]
    assert {path: path.read_bytes() for path in archive.evidence()} == before
    assert crawl(archive)["stored"] == 3


@pytest.fixture
def guarded(archive, farm):
    """Gives the source `legal` a password, as a source's file names one."""
    site = farm.site("/sites/legal")
    site.library("Contracts").save("a.txt", b"behind a login")
    add_farm(archive, farm, "sharepoint", site.url)
    return lambda reference: archive.run("source", "change", "legal", "--password", reference)


@pytest.mark.parametrize("origin", ["file", "env", "command"])
def test_a_secret_is_fetched_and_written_nowhere(archive, farm, guarded, origin, tmp_path):
    file = write(tmp_path / "the word", farm.password + "\n")
    guarded({"file": f"file {file}", "env": "env WORD", "command": f"command cat '{file}'"}[origin])
    done = archive.run("crawl", env={"WORD": farm.password} if origin == "env" else {})
    assert archive.count("behind") == 1
    said = [done.stdout, done.stderr, archive.run("log", "--json").stdout,
            archive.run("source", "show", "legal").stdout]
    assert not any(farm.password.encode() in content for content in (
        *said, *(path.read_bytes() for path in files_under(archive.path))))


def test_a_secret_s_file_may_be_saved_in_any_way(archive, farm, guarded, tmp_path):
    guarded(f"file {tmp_path}/word")
    for content in (farm.password, f"\ufeff{farm.password}\r\n\r\n", f"{farm.password}\nnote",
                    f"{farm.password}\r\n".encode("utf-16")):
        write(tmp_path / "word", content)
        assert archive.summary("source", "test", "legal")["works"]
    write(tmp_path / "word", f"{farm.password} \n")
    assert "ends with a space" in archive.printed("source", "test", "legal", status=1)


def test_a_secret_that_cannot_be_had_is_named_as_the_cause(archive, guarded, tmp_path):
    for reference, cause in [
            (f"file {tmp_path}/none", "No such file"), ("env NO_SUCH_WORD", "is not set"),
            (f"file {write(tmp_path / 'blank', chr(10) + 'word')}", "first line"),
            ("command false", "command for the secret failed"),
            ("command head -c 1000000 /dev/zero", "printed over")]:
        guarded(reference)
        assert cause in archive.summary("source", "test", "legal", status=1)["trouble"]


def test_a_secret_s_command_that_hangs_ends_with_the_crawl(archive, guarded, tmp_path):
    mark = tmp_path / "mark"
    guarded(f"command sh -c 'echo $$ > {mark}; exec sleep 600'")
    process = archive.start("crawl")
    wait_for(lambda: mark.exists() and mark.read_text())
    process.terminate()
    process.communicate(timeout=30)
    assert not os.path.exists(f"/proc/{mark.read_text().strip()}")


def test_a_secret_itself_is_refused_and_not_repeated(archive):
    for words in [(SITE, "--user", "ana", "--password", "hunter2"),
                  ("http://ana:hunter2@127.0.0.1:1/",),
                  (SITE, "--proxy", "http://ana:hunter2@127.0.0.1:1")]:
        said = archive.refusal("source", "add", "web", *words)
        assert "recorded for good" in said and "hunter2" not in said
