"""The git connector against real repositories, on the disk and behind Apache."""
import hashlib
import os
import random
import shutil
import threading

import pytest

from apache import run
from crawling import Repository, counts, crawl, events, left_out, secret, state, versions
from disposal_tools import Dated
from evidence_tools import traces
from harness import Item, files_under, flip, wait_for, write
from servers import serving
from web_tools import add, breakdown, reasons, taken

LONG = "".join(f"clause {number}\n" for number in range(40))


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "repo")


@pytest.fixture
def top(archive, repo):
    """What the paths of a source at `repo` start with."""
    add(archive, repo.path, "--kind", "git", name="code")
    return f"{repo.path}/"


@pytest.fixture
def web(apache):
    apache.empty()
    return apache


def publish(repo, bare):
    repo.git("-C", bare, "fetch", "--prune", repo.path, "+refs/*:refs/*")
    run("chmod", "-R", "a+rX", bare.parent.parent)


def contents(archive, path):
    return [content.decode() for _, content in versions(archive, path)]


def standing(archive, top):
    """What the archive has as current at each of the default branch's paths."""
    return {path: archive.get(last["id"]).decode() for path in taken(archive, top)
            for last in [[row for row in archive.rows("history", top + path)
                          if row["path"] == top + path][-1]]
            if not path.startswith(".git/") and last["state"] == "current"}


def test_every_version_comes_with_its_author_and_commit(archive, repo, top):
    first = repo.commit({"d/lease.txt": "rent is low", "other.txt": "other"}, "Draft the lease")
    second = repo.commit({"d/lease.txt": "rent is high"}, "Raise it", author="Bo")
    third = repo.commit({"d/lease.txt": "rent is low"})
    write(repo.path / "d/lease.txt", "not committed")
    assert counts(crawl(archive)) == {"stored": 4}
    assert [(row["label"], row["author"], row["effective"], row["state"])
            for row in archive.rows("history", top + "d/lease.txt")] == [
        (first, "Ana <ana@corp.example>", "2024-01-02T10:00:00Z", "superseded"),
        (second, "Bo <bo@corp.example>", "2024-01-03T10:00:00Z", "superseded"),
        (third, "Ana <ana@corp.example>", "2024-01-04T10:00:00Z", "current")]
    assert Item(archive, archive.only("high")["id"]).source_properties["comment"] == ["Raise it"]
    assert archive.contents("rent", "--as-of", "2024-01-03") == [b"rent is high"]


def test_renames_and_deletions_are_followed_and_no_crawl_repeats_them(archive, repo, top):
    repo.commit({"a.txt": LONG, "gone.txt": "gone", "back.txt": "back"})
    repo.commit({"a.txt": None, "d/b.txt": LONG + "more", "gone.txt": None, "back.txt": None})
    crawl(archive)
    repo.commit({"d/b.txt": None, "c.txt": LONG + "more", "back.txt": "back"})
    repo.commit({"a.txt": "another"})
    report = crawl(archive)
    assert (report["stored"], report["renamed"], report["vanished"]) == (3, 1, 0)
    assert [row["path"] for row in archive.rows("history", top + "c.txt")][:3] == [
        top + "a.txt", top + "d/b.txt", top + "c.txt"]
    assert archive.rows("history", top + "gone.txt")[-1]["state"] == "vanished"
    assert counts(crawl(archive)) == {}
    assert counts(crawl(archive, "--full")).keys() == {"unchanged"}
    assert standing(archive, top) == {
        "a.txt": "another", "c.txt": LONG + "more", "back.txt": "back"}


def test_a_branch_lies_apart_until_it_is_merged(archive, repo, top):
    repo.commit({"a.txt": "base", "b.txt": "base"})
    repo.git("switch", "-c", "work/new")
    repo.commit({"a.txt": "theirs", "c.txt": "added"})
    repo.git("switch", "--detach", "main")
    repo.commit({"tagged.txt": "only a tag has this"})
    repo.git("tag", "-a", "-m", "First", "v1")
    repo.git("switch", "main")
    repo.commit({"b.txt": "ours"})
    crawl(archive)
    side = ".git/refs/heads/work/new/"
    assert taken(archive, top) == {"a.txt", "b.txt", side + "a.txt", side + "c.txt",
                                   ".git/refs/tags/v1/tagged.txt"}
    assert standing(archive, top) == {"a.txt": "base", "b.txt": "ours"}
    repo.git("merge", "--no-commit", "work/new")
    merge = repo.commit({"b.txt": "settled in the merge"})
    crawl(archive)
    assert contents(archive, top + "a.txt") == ["base", "theirs"]
    assert versions(archive, top + "b.txt")[-1] == (merge, b"settled in the merge")
    assert state(archive, top + side + "a.txt") == "vanished"
    assert state(archive, top + ".git/refs/tags/v1/tagged.txt") == "current"


def test_what_a_merge_threw_away_is_kept_and_is_not_current(archive, repo, top):
    repo.commit({"a.txt": "base", "kept.txt": "kept"})
    repo.git("switch", "-c", "side")
    repo.commit({"a.txt": "rejected", "kept.txt": None, "extra.txt": "extra"})
    repo.git("switch", "main")
    repo.git("merge", "-s", "ours", "side")
    crawl(archive)
    assert standing(archive, top) == {"a.txt": "base", "kept.txt": "kept"}
    assert archive.count("rejected OR extra") == 2
    assert counts(crawl(archive, "--full")).keys() == {"unchanged"}


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(n, marks=pytest.mark.full)
                                          for n in range(3, 15))])
def test_any_history_gives_every_blob_and_ends_as_the_tip_stands(archive, repo, top, seed):
    chance, names = random.Random(seed), ["a", "b", "c", "d/e", "d/f"]
    repo.commit({"first": "first"})
    repo.git("branch", "side")
    written = {b"first"}
    for number in range(24):
        repo.git("switch", branch := chance.choice(["main", "side"]))
        name, other = chance.sample(names, 2)
        there, act = (repo.path / name).exists(), chance.randrange(6)
        if act == 0:
            repo.git("merge", "-s", "ours", "side" if branch == "main" else "main")
        elif act == 1 and there:
            repo.commit({other: (repo.path / name).read_text(), name: None})
        elif act == 2 and there:
            repo.commit({name: None})
        else:
            repo.commit({name: f"text {number}"})
            written.add(f"text {number}".encode())
        repo.git("switch", "main")
        if number % 6 == 5:
            crawl(archive)
    assert {hashlib.sha256(each).hexdigest() for each in written} == {
        hit["sha256"] for hit in archive.rows("search", "size>0")}
    tip = {name: (repo.path / name).read_text() for name in repo.git("ls-files").split()}
    assert standing(archive, top) == tip
    assert counts(crawl(archive, "--full")).keys() == {"unchanged"}


@pytest.mark.parametrize("remote", [False, True])
def test_history_that_is_rewritten_stays_here(archive, repo, web, remote):
    bare, url = web.publish_git("deals")
    repo.commit({"a.txt": "one"})
    repo.commit({"a.txt": "bribe", "note.txt": "bribe note"})
    publish(repo, bare)
    add(archive, address := url if remote else str(repo.path), "--kind", "git")
    assert crawl(archive)["stored"] == 3
    repo.git("reset", "--hard", "HEAD~")
    repo.commit({"b.txt": "clean"})
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    publish(repo, bare)
    crawl(archive)
    assert archive.contents("bribe") == [b"bribe", b"bribe note"]
    assert standing(archive, address + "/") == {"a.txt": "one", "b.txt": "clean"}


def test_odd_names_and_messages_are_kept(archive, repo, top):
    names = ["a b#?%41.txt", "é.txt", "e\u0301.txt", "A.txt", "a.txt", "line\nbreak", "-x", "c:\\d",
             os.fsdecode(b"\xe9.txt"), os.fsdecode(b"\xe8.txt")]
    repo.commit({name: f"file {number}" for number, name in enumerate(names)} | {"empty": ""})
    repo.git("config", "i18n.commitEncoding", "ISO-8859-1")
    write(repo.path / "a.txt", "later")
    repo.git("commit", "--all", "--quiet", "-m", os.fsdecode(b"caf\xe9"))
    assert counts(crawl(archive))["stored"] == len(names) + 2
    assert [contents(archive, top + name)[0] for name in names] == [
        f"file {number}" for number in range(len(names))]
    assert Item(archive, archive.only("later")["id"]).source_properties["comment"] == ["café"]


def test_links_and_submodules_are_named_and_not_followed(archive, repo, top, tmp_path):
    first = repo.commit({"was.txt": "a file"})
    (repo.path / "was.txt").unlink()
    (repo.path / "was.txt").symlink_to(write(tmp_path / "outside", "outside"))
    (repo.path / "library").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{first},library")
    repo.commit({})
    assert counts(crawl(archive)) == {"stored": 1, "excluded": 2, "vanished": 1}
    assert reasons(archive, "excluded", top) == {
        "was.txt": "a symbolic link", "library": "a submodule, which is a repository of its own"}


def test_a_file_in_lfs_is_taken_from_its_store_or_fails(archive, repo, top):
    digest = hashlib.sha256(big := b"the real drawing").hexdigest()
    repo.commit({"a.txt": "plain", "big.txt": "version https://git-lfs.github.com/spec/v1\n"
                                              f"oid sha256:{digest}\nsize {len(big)}\n"})
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    assert "only a pointer" in left_out(archive, "failed")[top + "big.txt"]
    flip(stored := write(repo.path / ".git/lfs/objects" / digest[:2] / digest[2:4] / digest, big))
    assert crawl(archive, status=1)["stored"] == 0
    assert "pointer's hash" in left_out(archive, "failed")[top + "big.txt"]
    write(stored, big)
    assert crawl(archive)["stored"] == 1 and archive.contents("drawing") == [big]


def test_rules_and_custodians_hold_on_every_branch(archive, repo):
    repo.commit({"docs/a.txt": "a", "docs/old/b.txt": "b", "src/c.txt": "c"})
    repo.git("switch", "-c", "side")
    repo.commit({"docs/a.txt": "a2", "docs/old/b.txt": "b2", "src/c.txt": "c2"})
    repo.git("switch", "main")
    top = f"{repo.path}/"
    add(archive, repo.path, "--kind", "git", "--rules", f"include {top}docs",
        "--rules", "exclude *", "--depth", "1", "--custodians", f"{top}docs -> Writers")
    crawl(archive)
    assert taken(archive, top) == {"docs/a.txt", ".git/refs/heads/side/docs/a.txt"}
    assert archive.count("custodian:Writers") == 2


def test_a_repository_that_is_missing_empty_or_shallow_loses_nothing(archive, repo, top, tmp_path):
    repo.commit({"a.txt": "one"})
    repo.commit({"a.txt": "two"})
    crawl(archive)
    whole = repo.path.rename(tmp_path / "whole")
    assert "no repository is there" in breakdown(archive)
    Repository(repo.path)
    assert "no commits any more" in breakdown(archive, "--full")
    shutil.rmtree(repo.path)
    run("git", "clone", "--depth=1", f"file://{whole}", repo.path)
    assert "shallow" in breakdown(archive)
    add(archive, "git@localhost:deals.git", "--kind", "git", name="ssh")
    assert "SSH is not spoken" in breakdown(archive, "ssh")


def test_a_damaged_version_fails_and_comes_once_it_is_mended(archive, repo, top):
    repo.commit({"a.txt": "one"})
    blob = repo.git("rev-parse", "HEAD:a.txt")
    repo.commit({"a.txt": "two"})
    stored = repo.path / ".git/objects" / blob[:2] / blob[2:]
    aside = stored.rename(repo.path.parent / "aside")
    assert counts(crawl(archive, status=1)) == {"stored": 1, "failed": 1}
    aside.rename(stored)
    crawl(archive)
    assert archive.count("one") == 1 and standing(archive, top) == {"a.txt": "two"}


def test_a_killed_crawl_captures_each_version_once(archive, repo, top):
    commits = "".join(
        f"commit refs/heads/main\ncommitter Ana <a@corp.example> {1700000000 + n} +0000\ndata 0\n"
        f"M 644 inline {n % 5}.txt\ndata 2000\n{n:<2000}\n" for n in range(60))
    run("git", "-C", repo.path, "fast-import", input=commits)
    archive.run("source", "change", "code", "--bandwidth", "20KB/s")
    with archive.start("crawl") as process:
        wait_for(lambda: events(archive, "captured"))
        process.kill()
    assert len(events(archive, "captured")) < 60
    archive.run("source", "change", "code", "--bandwidth", "")
    crawl(archive)
    assert len(events(archive, "captured")) == 60
    assert [int(each) for each in contents(archive, top + "3.txt")] == list(range(3, 60, 5))


def test_a_server_is_asked_with_a_password_and_only_for_what_is_new(archive, repo, web):
    bare, url = web.publish_git("deals", protected=True)
    repo.git("branch", "-m", "trunk")
    repo.commit({"big.bin": random.Random(1).randbytes(1_500_000)})
    repo.git("tag", "-a", "-m", "First", "v1")
    run("git", "-C", bare, "symbolic-ref", "HEAD", "refs/heads/trunk")
    publish(repo, bare)
    add(archive, url)
    assert "401" in breakdown(archive)
    archive.run("source", "change", "web", "--user", web.user, "--password", secret(archive, "no"))
    assert "the login was refused" in breakdown(archive)
    secret(archive, web.password)
    assert archive.summary("source", "test", "web")["found"].endswith("2 branches and tags")
    assert archive.summary("source", "survey", "web")["bytes"] == 1_500_000
    assert counts(crawl(archive)) == {"stored": 1}
    repo.commit({"a.txt": "new"})
    publish(repo, bare)
    assert crawl(archive)["stored"] == 1 and contents(archive, url + "/a.txt") == ["new"]
    first, second = (row["hosts"][0]["bytes"] for row in archive.rows("crawls")[-2:])
    assert second < 10_000 < first
    assert traces(archive, web.password) == []
    shutil.rmtree(bare)
    assert "404" in breakdown(archive)


def test_a_server_is_reached_with_its_own_authority_through_a_proxy(archive, repo, web):
    bare, url = web.publish_git("deals")
    repo.commit({"a.txt": "one"})
    publish(repo, bare)
    add(archive, url.replace(web.url, web.tls_url), "--proxy", web.guarded_proxy_url,
        "--proxy-user", web.user, "--proxy-password", secret(archive, web.password),
        "--contact", "records@corp.example")
    assert "give 'ca'" in breakdown(archive)
    archive.run("source", "change", "web", "--ca", web.ca)
    assert crawl(archive)["stored"] == 1
    assert {each.sender for each in web.log() if not each.proxied} == {"records@corp.example"}


def test_a_redirect_is_followed_on_the_same_server_alone(archive, repo, web):
    bare, url = web.publish_git("deals")
    repo.commit({"a.txt": "one"})
    publish(repo, bare)
    web.put({".htaccess": f"Redirect 301 /old.git {url}\nRedirect 302 /sso.git /login.html?\n"
                          f"Redirect 301 /far.git {url.replace(web.url, web.other_url)}",
             "plain.git/info/refs": "a list for dumb HTTP"})
    assert archive.ingest(web.url + "/old.git")["stored"] == 1
    for name, cause in ("far", "on another server"), ("sso", "a login"), ("plain", "smart HTTP"):
        assert cause in archive.warned("ingest", f"{web.url}/{name}.git", status=1)
    assert {each.port for each in web.log()} == {web.ports["plain"]}


def test_a_silent_server_times_out(archive):
    ended = threading.Event()
    with serving(lambda *_: ended.wait(60) and None) as url:
        add(archive, url + "/deals.git", "--timeout", "1s", "--tries", "1")
        assert "timeout" in breakdown(archive)
        ended.set()


def test_a_mirror_is_made_anew_when_it_is_broken_and_keeps_nothing_destroyed(archive, repo, web):
    def mirrors():
        return list(archive.path.glob("state/**/mirrors/*"))

    archive, (bare, url) = Dated(archive.path), web.publish_git("deals")
    repo.commit({"a.txt": "one", "cv.txt": "xqzword"})
    publish(repo, bare)
    add(archive, url)
    crawl(archive)
    write(mirrors()[0] / "refs/heads/main.lock", "")
    repo.commit({"a.txt": "two"})
    publish(repo, bare)
    assert crawl(archive)["stored"] == 1 and files_under(*mirrors())
    archive.dispose(archive.summary("erase", "request", "R", "--reason", "asked", url + "/cv.txt"))
    assert mirrors() == []
    for _ in "12":
        assert crawl(archive)["stored"] == 0 and mirrors() == []
    assert archive.count("xqzword") == 0


def test_ingest_test_and_survey_take_a_local_repository(archive, repo, top):
    repo.commit({"a.txt": "one", "b.txt": "three"})
    repo.commit({"a.txt": "two"})
    assert archive.summary("source", "test", "code")["found"].endswith("1 branch or tag")
    survey = archive.summary("source", "survey", "code")
    assert (survey["documents"], survey["versions"], survey["bytes"]) == (2, 3, 11)
    archive.run("source", "remove", "code", "--reason", "only tried")
    assert counts(archive.ingest(repo.path, "--kind", "git")) == {"stored": 3}
    assert archive.ingest(repo.path, "--kind", "git")["stored"] == 0
