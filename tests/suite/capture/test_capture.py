"""A crawl of a folder misses nothing, and its numbers add up."""
import hashlib
import os
import random
import shutil
import socket
import threading

import pytest

from harness import UNPRIVILEGED, Archive, wait_for, write


def numbers(report):
    return [report[key] for key in ("stored", "unchanged", "excluded", "failed")]


def listed(archive, which):
    return {os.path.basename(row["path"]): row["reason"]
            for row in archive.rows("crawls", "--list", which)}


def states(archive, path):
    return [(os.path.basename(row["path"]), row["state"]) for row in archive.rows("history", path)]


def test_only_what_is_new_or_changed_is_stored(archive, share):
    write(share / "kept.txt", "kept")
    write(share / "sub/memo.txt", "pay 100")
    assert numbers(archive.ingest(share)) == [2, 0, 0, 0]
    assert numbers(archive.ingest(share)) == [0, 2, 0, 0]

    write(share / "sub/memo.txt", "pay 9000")
    write(share / "new.txt", "new")

    assert numbers(archive.ingest(share)) == [2, 1, 0, 0]
    assert set(listed(archive, "stored")) == {"memo.txt", "new.txt"}
    assert set(listed(archive, "unchanged")) == {"kept.txt"}
    assert archive.contents("pay") == [b"pay 100", b"pay 9000"]


def test_a_change_that_keeps_size_and_time_is_captured(archive, share):
    memo = write(share / "memo.txt", "pay 100")
    before = memo.stat()
    archive.ingest(share)

    write(memo, "pay 900")
    os.utime(memo, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert archive.ingest(share)["stored"] == 1
    assert archive.contents("pay") == [b"pay 100", b"pay 900"]


@pytest.mark.parametrize("seconds, shown", [
    (0, "1970-01-01T00:00:00Z"), (-86400, "1969-12-31T00:00:00Z"),
    (4102444800, "2100-01-01T00:00:00Z")])
def test_a_file_that_arrives_with_any_time_is_captured(archive, share, seconds, shown):
    write(share / "first.txt", "first")
    archive.ingest(share)
    os.utime(write(share / "late.txt", "latecomer"), (seconds, seconds))

    archive.ingest(share)

    assert archive.only("latecomer")["modified"] == shown


def test_a_touch_is_an_event_and_a_return_to_old_bytes_is_a_version(archive, share):
    memo = write(share / "memo.txt", "pay 100")
    archive.ingest(share)
    os.utime(memo, (1, 1))
    memo.chmod(0o600)
    assert numbers(archive.ingest(share)) == [0, 1, 0, 0]
    assert "changed" in [row["action"] for row in archive.rows("log", memo)]

    for text in ("pay 900", "pay 100"):
        write(memo, text)
        archive.ingest(share)

    assert [hit["version"] for hit in archive.rows("search", "pay")] == [1, 2, 3]
    assert archive.contents("pay", "--latest") == [b"pay 100"]


def test_losing_the_state_folder_makes_no_false_version(archive, share):
    write(share / "memo.txt", "pay 100")
    archive.ingest(share)
    shutil.rmtree(archive.path / "state")
    assert numbers(archive.ingest(share)) == [0, 1, 0, 0]


def test_a_rename_links_both_paths(archive, share):
    write(share / "draft.txt", "terms")
    archive.ingest(share)
    (share / "draft.txt").rename(share / "final.txt")

    report = archive.ingest(share)

    assert (report["renamed"], report["vanished"]) == (1, 0)
    story = [("draft.txt", "renamed"), ("final.txt", "current")]
    assert states(archive, share / "draft.txt") == states(archive, share / "final.txt") == story
    assert archive.names("terms", "--latest") == ["final.txt"]


def test_a_renamed_folder_renames_its_files(archive, share):
    for n in range(5):
        write(share / f"old/{n}.txt", f"file {n}")
    archive.ingest(share)
    (share / "old").rename(share / "new")
    assert archive.ingest(share)["renamed"] == 5


def test_swapped_names_are_new_versions(archive, share):
    write(share / "a.txt", "alpha")
    write(share / "b.txt", "beta")
    archive.ingest(share)
    for old, new in (("a.txt", "c"), ("b.txt", "a.txt"), ("c", "b.txt")):
        (share / old).rename(share / new)

    assert numbers(archive.ingest(share)) == [2, 0, 0, 0]
    assert archive.names("alpha", "--latest") == ["b.txt"]


def test_a_deleted_file_is_kept_and_its_return_is_no_version(archive, share):
    write(share / "other.txt", "other")
    memo = write(share / "memo.txt", "pay 100")
    archive.ingest(share)
    memo.unlink()
    assert archive.ingest(share)["vanished"] == 1
    assert archive.contents("pay") == [b"pay 100"]

    write(memo, "pay 100")

    assert numbers(archive.ingest(share)) == [0, 2, 0, 0]
    assert [row["action"] for row in archive.rows("log", memo)
            if row["action"] in ("vanished", "returned")] == ["vanished", "returned"]


def test_crawling_a_subfolder_leaves_the_rest_alone(archive, share):
    for name in ("hr/a.txt", "hr2/b.txt", "hr.txt"):
        write(share / name, name)
    archive.ingest(share)
    report = archive.ingest(f"{share}/hr2/../hr/")
    assert (numbers(report), report["vanished"]) == ([0, 1, 0, 0], 0)


def test_any_bytes_may_be_in_a_name(archive, share):
    names = [bytes([byte]) + b"x" for byte in range(1, 256) if byte != ord("/")]
    names += [b"n" * 255, b"-rf", b" ", b"\\xff", "é".encode(), "e\u0301".encode()]
    for name in names:
        write(share / os.fsdecode(name), b"needle " + name.hex().encode())

    assert archive.ingest(share)["stored"] == len(names)

    hits = archive.rows("search", "needle")
    assert len({hit["path"] for hit in hits}) == len(names)
    assert {hit["sha256"] for hit in hits} == {
        hashlib.sha256(b"needle " + name.hex().encode()).hexdigest() for name in names}
    assert numbers(archive.ingest(share)) == [0, len(names), 0, 0]
    assert len(archive.rows("history", share / os.fsdecode(b"\xffx"))) == 1


def test_a_path_longer_than_the_system_takes_is_captured(archive, share):
    folder = os.open(share, os.O_RDONLY)
    for _ in range(30):
        os.mkdir("d" * 200, dir_fd=folder)
        folder, outer = os.open("d" * 200, os.O_RDONLY, dir_fd=folder), folder
        os.close(outer)
    with open(os.open("deep.txt", os.O_CREAT | os.O_WRONLY, dir_fd=folder), "w") as file:
        file.write("needle")
    os.close(folder)

    assert numbers(archive.ingest(share)) == [1, 0, 0, 0]
    assert len(archive.only("needle")["path"]) > 6000


def test_empty_hidden_and_hard_linked_files_are_documents(archive, share):
    write(share / "empty", "")
    os.link(write(share / ".hidden/.one", "twin"), share / "two")
    assert numbers(archive.ingest(share)) == [3, 0, 0, 0]
    assert archive.names("twin") == [".one", "two"]
    assert archive.contents("name:empty") == [b""]
    assert archive.rows("exceptions") == []


def test_links_pipes_and_sockets_are_excluded_with_reasons(archive, share, monkeypatch):
    write(share / "memo.txt", "memo")
    (share / "loop").symlink_to(".")
    (share / "broken").symlink_to("nowhere")
    os.mkfifo(share / "pipe")
    monkeypatch.chdir(share)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")

    assert numbers(archive.ingest(share)) == [1, 0, 4, 0]
    assert listed(archive, "excluded") == {
        "loop": "a symbolic link to .", "broken": "a symbolic link to nowhere",
        "pipe": "a named pipe", "socket": "a socket"}


def test_followed_links_end_at_loops(archive, share, tmp_path):
    write(tmp_path / "elsewhere/memo.txt", "needle")
    (share / "out").symlink_to(tmp_path / "elsewhere")
    (share / "loop").symlink_to(".")
    (share / "self").symlink_to("self")

    assert numbers(archive.ingest(share, "--follow-links")) == [1, 0, 2, 0]
    assert archive.only("needle")["path"] == f"{share}/out/memo.txt"


def test_an_archive_does_not_capture_itself(share):
    archive = Archive.create(share / "archive")
    write(share / "memo.txt", "memo")
    assert numbers(archive.ingest(share)) == [1, 0, 1, 0]
    assert "part of the archive" in archive.refusal("ingest", archive.path / "keys")


def test_unreadable_files_fail_and_are_not_called_gone(archive, share):
    write(share / "open.txt", "open")
    write(share / "folder/inside.txt", "inside")
    archive.ingest(share)
    write(share / "secret.txt", "secret").chmod(0)
    (share / "folder").chmod(0)

    report = archive.ingest(share, status=1, prefix=UNPRIVILEGED)

    assert (numbers(report), report["vanished"]) == ([0, 1, 0, 2], 0)
    assert all("Permission denied" in reason for reason in listed(archive, "failed").values())
    (share / "folder").chmod(0o700)
    (share / "secret.txt").chmod(0o600)
    assert numbers(archive.ingest(share, prefix=UNPRIVILEGED)) == [1, 2, 0, 0]


def test_a_missing_or_emptied_folder_fails_the_crawl(archive, share):
    memo = write(share / "sub/memo.txt", "memo")
    archive.ingest(share)

    memo.unlink()
    assert b"--allow-empty" in archive.run("ingest", share, status=1).stderr
    shutil.rmtree(share)
    assert b"mounted" in archive.run("ingest", share, status=1).stderr

    assert [crawl["outcome"] for crawl in archive.rows("crawls")] == ["complete"] + 2 * ["failed"]
    assert states(archive, memo) == [("memo.txt", "current")]
    share.mkdir()
    assert archive.ingest(share, "--allow-empty")["vanished"] == 1


@pytest.mark.parametrize("size", [300_000, 17_000_000])
def test_a_file_being_rewritten_is_never_stored_torn(archive, share, size):
    """Each state of the file is one letter throughout; the writer pauses halfway through each."""
    target = write(share / "busy.bin", b"\1" * size)
    rounds, stop = [], threading.Event()

    def rewrite():
        with target.open("r+b", buffering=0) as file:
            while not stop.is_set():
                file.seek(0)
                for _ in range(2):
                    file.write(bytes([len(rounds) % 7 + 1]) * (size // 2))
                    stop.wait(0.05)
                rounds.append(None)

    writer = threading.Thread(target=rewrite)
    writer.start()
    try:
        wait_for(lambda: rounds)
        busy = archive.ingest(share, status=None)
    finally:
        stop.set()
        writer.join()

    assert busy["stored"] + busy["failed"] == 1
    archive.ingest(share)
    versions = archive.contents("name:busy")
    assert versions[-1] == target.read_bytes()
    assert all(len(set(version)) == 1 for version in versions)


def test_random_histories_match_a_model(archive, share):
    rng = random.Random(7)
    present, versions = {}, {}
    write(share / "anchor", "anchor")
    for step in range(12):
        for change in range(6):
            name, other = rng.sample(["a", "b", "a.b", "c/d", "c/e", "c.d", "f/g/h"], 2)
            action = rng.choice(["write", "write", "remove", "rename"])
            if action == "write":
                present[name] = f"needle {step} {change}".encode()
                write(share / name, present[name])
            elif name in present and action == "remove":
                (share / name).unlink()
                del present[name]
            elif name in present:
                (share / other).parent.mkdir(parents=True, exist_ok=True)
                (share / name).rename(share / other)
                present[other] = present.pop(name)
        assert archive.ingest(share)["seen"] == len(present) + 1
        for name, content in present.items():
            if versions.setdefault(name, [])[-1:] != [content]:
                versions[name].append(content)

    found = {(hit["path"], hit["version"]): hit["sha256"]
             for hit in archive.rows("search", "needle")}
    assert found == {(f"{share}/{name}", n): hashlib.sha256(content).hexdigest()
                     for name, all in versions.items() for n, content in enumerate(all, 1)}
