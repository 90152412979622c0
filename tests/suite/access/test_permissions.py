"""An employee finds what the source's present permissions let them read, and nothing else."""
import os
import pwd
import random
import shutil
import struct
import subprocess
import sys

import pytest

from builders.archives import zip_of
from crawling import add_farm, counts, crawl, events
from harness import ROOT, UNPRIVILEGED, Archive, open_folder, write

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


@pytest.fixture
def share():
    return open_folder()


def hire(archive, name, *accounts, groups=()):
    archive.run("user", "add", name, "--role", "employee", "--no-password",
                *(f"--account={account}" for account in accounts),
                *(f"--group={group}" for group in groups))


def found(archive, user, *options, query="size>=0"):
    return archive.names(query, "--as-user", user, *options)


def texts(archive, user, *options):
    return sorted(archive.contents("size>=0", "--as-user", user, *options))


KERNEL = """
import os, sys
user, *groups = map(int, sys.argv[1:])
os.setgroups(groups), os.setgid(60999), os.setuid(user)
print("\\n".join(path for path in sys.stdin.read().split() if os.access(path, os.R_OK)))
"""
UIDS, GIDS = range(61001, 61006), range(62001, 62005)


def shuffle_rights(chance, path):
    """An owner, a group, a mode, and for half of them an ACL with any mask."""
    def bits():
        return chance.choice((0, 1, 4, 5, 5, 7, 7) if path.is_dir() else range(8))

    os.chown(path, chance.choice(UIDS), chance.choice(GIDS))
    entries = [(0x01, bits(), 0), (0x04, bits(), 0), (0x20, bits(), 0)]
    if chance.random() < 0.5:
        entries += [(0x02, bits(), uid) for uid in chance.sample(UIDS, chance.randrange(3))]
        entries += [(0x08, bits(), gid) for gid in chance.sample(GIDS, chance.randrange(3))]
        entries.append((0x10, bits(), 0))
    entries.sort(key=lambda entry: (entry[0], entry[2]))
    os.setxattr(path, "system.posix_acl_access",
                struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *each) for each in entries))


@as_root
@pytest.mark.parametrize("seed", [1, 2])
def test_every_decision_is_the_kernels(archive, share, seed):
    chance = random.Random(seed)
    folders = [share / "top"]
    for number in range(30):
        folders.append(chance.choice(folders[:12]) / f"d{number}")
    files = [write(chance.choice(folders) / f"f{number}.txt", str(number)) for number in range(250)]
    things = files + [folder for folder in folders[1:] if folder.exists()]
    archive.run("source", "add", "top", folders[0])
    people = {uid: chance.sample(GIDS, chance.randrange(4)) for uid in UIDS}
    for uid, groups in people.items():
        hire(archive, f"u{uid}", uid, groups=groups)

    # The later rounds change only some, and so folders above files that are untouched.
    for changed in (things, chance.sample(things, 40), things[-8:]):
        for path in changed:
            shuffle_rights(chance, path)
        crawl(archive)
        readable = 0
        for uid, groups in people.items():
            kernel = subprocess.run([sys.executable, "-S", "-c", KERNEL, *map(str, (uid, *groups))],
                                    input="\n".join(map(str, files)), capture_output=True,
                                    text=True, check=True).stdout.split()
            hits = archive.rows("search", "size>=0", "--as-user", f"u{uid}")
            assert {hit["path"] for hit in hits} == set(kernel)
            readable += len(kernel)
        assert 50 < readable < len(files) * len(people) - 50


def test_a_folder_above_the_start_counts_and_its_change_costs_no_version(archive, share):
    write(share / "home/docs/memo.txt", "memo")
    archive.run("source", "add", "docs", share / "home/docs")
    hire(archive, "ana", "61001")
    for mode, names in ((0o711, ["memo.txt"]), (0o700, []), (0o755, ["memo.txt"])):
        (share / "home").chmod(mode)
        crawl(archive)
        assert found(archive, "ana") == names
    assert counts(crawl(archive)) == {"unchanged": 1}
    assert len(events(archive, "captured")) == 1 and len(events(archive, "changed")) == 2


def test_old_versions_and_contents_follow_the_document(archive, share):
    file = share / "papers.zip"
    hire(archive, "ana", "61001")
    for text, mode in (("first", 0o600), ("second", 0o644)):
        write(file, zip_of({"inside.txt": text.encode()})).chmod(mode)
        archive.ingest(share)
    everything = ["inside.txt"] * 2 + ["papers.zip"] * 2
    assert found(archive, "ana") == everything

    (share / "closed").mkdir(0o700)
    file = file.rename(share / "closed/papers.zip")
    assert found(archive, "ana") == everything
    archive.ingest(share)
    assert found(archive, "ana") == []

    (share / "closed").chmod(0o755)
    archive.ingest(share)
    assert len(found(archive, "ana")) == 6
    file.unlink()
    archive.ingest(share, "--allow-empty")
    assert found(archive, "ana") == []


def test_a_new_file_does_not_open_the_one_that_was_deleted_at_its_path(archive, share):
    write(share / "other.txt", "other")
    file = write(share / "notes.txt", "secret")
    file.chmod(0o600)
    hire(archive, "ana", "61001")
    archive.ingest(share)
    file.unlink()
    archive.ingest(share)
    write(file, "public")
    archive.ingest(share)
    assert texts(archive, "ana") == [b"other", b"public"]


def test_a_link_opens_nothing_that_its_target_keeps_closed(archive, share):
    write(share / "vault/a/secret.txt", "secret")
    write(share / "vault/b.txt", "secret too")
    (share / "vault").chmod(0o700)
    write(share / "open/c.txt", "public")
    (share / "top").mkdir()
    for name, target in (("a", "vault/a"), ("b.txt", "vault/b.txt"), ("c.txt", "open/c.txt")):
        (share / "top" / name).symlink_to(share / target)
    archive.ingest(share / "top", "--follow-links")
    hire(archive, "ana", "61001")
    assert archive.count("size>0") == 3 and found(archive, "ana") == ["c.txt"]


def test_an_account_of_this_machine_brings_its_groups(archive, share):
    write(share / "team.txt", "team").chmod(0o040 if os.geteuid() == 0 else 0o440)
    write(share / "others.txt", "others").chmod(0o604)
    member = pwd.getpwuid(os.getuid())
    if os.geteuid() == 0:
        member = pwd.getpwnam("nobody")
        for file in share.iterdir():
            os.chown(file, 0, member.pw_gid)
    archive.ingest(share)
    hire(archive, "member", member.pw_name)
    hire(archive, "shouted", member.pw_name.upper())
    hire(archive, "stranger")
    assert found(archive, "member") == ["others.txt"] * (os.geteuid() != 0) + ["team.txt"]
    assert found(archive, "shouted") == ["others.txt"]
    assert found(archive, "stranger") == []


def test_what_a_crawl_could_not_look_at_is_hidden_until_it_can(archive, share):
    for name in ("a.txt", "b.txt", "sub/c.txt", "old/d.txt"):
        write(share / name, name)
    archive.run("source", "add", "hr", share)
    hire(archive, "ana", "61001")
    crawl(archive)
    for name in ("a.txt", "sub"):
        (share / name).chmod(0)
    for _ in range(2):
        assert crawl(archive, prefix=UNPRIVILEGED, status=1)["failed"] == 2
        assert found(archive, "ana") == ["b.txt", "d.txt"]
    (share / "a.txt").chmod(0o644)
    (share / "sub").chmod(0o755)
    archive.run("source", "change", "hr", "--rules", "exclude */old/*")
    crawl(archive)
    assert found(archive, "ana") == ["a.txt", "b.txt", "c.txt"]
    archive.run("source", "remove", "hr", "--reason", "Retired")
    assert found(archive, "ana") == []


def test_permissions_that_are_not_the_sources_own_mean_no(archive, share):
    hire(archive, "ana", "61001")
    archive.ingest(write(share / "plain/a.txt", "a").parent)
    archive.ingest(write(share / "copied/b.txt", "b").parent, "--medium", "A laptop's disk")
    samba = write(share / "samba/c.txt", "c")
    os.setxattr(samba, "user.NTACL", b"\4\0")
    archive.ingest(samba.parent)
    write(share / "theirs/1.txt", "d")
    archive.ingest("--load-file", write(share / "theirs/a.csv", "BEGBATES,TEXTPATH\nX-1,1.txt\n"),
                   "--source", "theirs")
    write(share / "code/e.txt", "e")
    for words in (("init",), ("add", "."), ("-c", "user.name=a", "-c", "user.email=a@example.com",
                                            "commit", "-m", "First")):
        subprocess.run(["git", "-C", share / "code", *words], check=True, capture_output=True)
    archive.ingest(share / "code", "--kind", "git")
    assert archive.count("size>0") >= 5 and found(archive, "ana") == ["a.txt"]


def test_an_archive_from_before_folders_were_recorded_shows_nothing(tmp_path):
    old = Archive(shutil.copytree(ROOT / "tests/fixtures/format-1/archive", tmp_path / "old"))
    old.run("rebuild")
    hire(old, "ana", "root", "nobody", groups=["root"])
    assert old.count("size>=0") > 0 and found(old, "ana") == []


def login(kind, name):
    return f"{name.title()}@Corp.Example" if kind == "graph" else f"CORP\\{name.title()}"


def test_sharepoint_roles_groups_and_everyone(archive, farm, legal, contracts, kind):
    farm.principal("Everyone").claim = "c:0(.s|true"
    farm.principal("HR", []).claim = "c:0t.c|tenant|0b1d6a52-7c3e-4f19-9a64-5d2e8c7f3b10"
    contracts.save("inherited.txt", b"one")
    contracts.save("own.txt", b"two").keep_to(ana="write", passerby="limited", viewer="view")
    contracts.save("all.txt", b"three").keep_to(Everyone="read")
    contracts.save("hr/pay.txt", b"four")
    contracts.folder("hr").keep_to(HR="read")
    linked = contracts.save("linked.txt", b"five")
    linked.keep_to()
    linked.share_link()
    crawl(archive)
    visitors = legal.groups[2].name.upper()
    for name, accounts, groups, names in (
            ("ana", [login(kind, "ana")], [], ["all.txt", "own.txt"]),
            ("passerby", [login(kind, "passerby")], [], ["all.txt"]),
            ("viewer", [login(kind, "viewer")], [], ["all.txt"]),
            ("bo", [login(kind, "bo")], [visitors, "hr"], ["all.txt", "inherited.txt", "pay.txt"]),
            ("cy", [f"[Legal] {login(kind, 'cy')}"],
             [f"[other] {visitors}", "0B1D6A52-7C3E-4F19-9A64-5D2E8C7F3B10"],
             ["all.txt", "pay.txt"]),
            ("elsewhere", [f"[other] {login(kind, 'ana')}"], [visitors], []),
            ("namesake", ["ana"], [], []),
            ("guest", ["ana_x.example#EXT#@corp.example"], [], [])):
        hire(archive, name, *accounts, groups=groups)
        assert found(archive, name) == names, name


def test_sharepoint_follows_changes_and_keeps_drafts_from_readers(archive, farm, legal, kind):
    add_farm(archive, farm, kind, legal.url)
    library = legal.library("Contracts", minor=True)
    for text, draft in ((b"first", False), (b"second", False), (b"draft", True)):
        lease = library.save("lease.txt", text, draft=draft)
    lease.keep_to(ana="write", bo="read")
    for name in ("ana", "bo"):
        hire(archive, name, login(kind, name))
    crawl(archive)
    assert texts(archive, "ana") == [b"draft", b"first", b"second"]
    assert texts(archive, "bo") == [b"first", b"second"]
    assert texts(archive, "bo", "--latest") == [b"second"]

    lease.keep_to(ana="write")
    crawl(archive)
    assert texts(archive, "bo") == []

    lease.delete()
    library.save("lease.txt", b"another").keep_to(bo="read")
    crawl(archive)
    assert (texts(archive, "ana"), texts(archive, "bo")) == ([], [b"another"])

    farm.can_enumerate = False
    crawl(archive, "--full")
    assert texts(archive, "bo") == []


def test_sharepoint_gives_old_versions_only_with_that_right(archive, farm, legal):
    add_farm(archive, farm, "sharepoint", legal.url)
    farm.principal("ana").claim = "i:0#.f|membership|ana@corp.example"
    library = legal.library("Contracts")
    library.save("lease.txt", b"first")
    library.save("lease.txt", b"second").keep_to(ana="restricted")
    crawl(archive)
    hire(archive, "ana", "Ana@corp.example")
    hire(archive, "pasted", "I:0#.F|Membership|ANA@corp.example")
    assert texts(archive, "ana") == texts(archive, "pasted") == [b"second"]
