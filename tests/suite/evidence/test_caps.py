"""No volume or database file passes the cap, also once that changes; and status looks ahead."""
import contextlib
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from evidence_tools import Forger, assert_only_grew, snapshot, verified
from harness import FAKETIME, Archive, files_under, write
from samples import noise
from test_faults import Scene, strike_each

MB = 1_000_000
MEMOS = 500


def volumes(archive):
    return {folder.name: sum(path.stat().st_size for path in files_under(folder))
            for folder in (archive.path / "volumes").iterdir()}


def databases(archive):
    """Each with its log. It may be called while they are written."""
    sizes = {}
    for path in (archive.path / "index").glob("*.db"):
        with contextlib.suppress(FileNotFoundError):
            sizes[path.name] = path.stat().st_size + Path(f"{path}-wal").stat().st_size
    return sizes


def unique_words(count, seed):
    return noise(8 * count, seed).hex(" ", 8)


def largest_database_during(archive, *args):
    with ThreadPoolExecutor() as pool:
        running, largest = pool.submit(archive.run, *args), 0
        while not running.done():
            largest = max([largest, *databases(archive).values()])
        running.result()
    return largest


@pytest.fixture(scope="module")
def roomy_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roomy")
    deep = folder.joinpath("share", *["deep-" * 50] * 5)
    for number in range(MEMOS):
        write(deep / f"{number}.txt", f"memo {unique_words(150, number)}")
    write(folder / "share/large.bin", noise(1_200_000))
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    assert min(*databases(archive).values(), volumes(archive)["content-000001"]) > MB
    return archive


@pytest.fixture
def roomy(roomy_original, tmp_path):
    """Under the usual cap, with a catalog, a shard and a content volume of over 1 MB each."""
    return roomy_original.copy(tmp_path / "archive")


def test_a_lowered_cap_remakes_the_index_and_seals_what_is_above_it(roomy, share):
    evidence, hits, before = snapshot(roomy), roomy.rows("search", "size>0"), volumes(roomy)

    said = roomy.printed("cap", "1", "MB", "--reason", "smaller tapes")

    assert "from 30.0 GB to 1.0 MB" in said and "sealed; filled under an earlier cap" in said
    assert max(databases(roomy).values()) <= MB
    assert roomy.rows("search", "size>0") == hits
    assert_only_grew(evidence, roomy)
    (change,) = [row for row in roomy.rows("log") if row["action"] == "cap-changed"]
    assert (change["before"], change["cap"], change["reason"]) == (30_000 * MB, MB, "smaller tapes")
    assert change["summary"] == "changed the cap from 30.0 GB to 1.0 MB: smaller tapes"
    sealed = volumes(roomy)
    assert ({row["name"] for row in roomy.summary("status")["volumes"] if row["sealed"]}
            == {name for name, size in before.items() if size > MB})

    write(share / "later.bin", noise(1_500_000, 1))
    write(share / "later.txt", "memo")
    roomy.ingest(share)

    assert all(size <= MB or size == sealed[name] for name, size in volumes(roomy).items())
    assert roomy.count("memo") == MEMOS + 1
    roomy.run("verify")
    assert len(verified(roomy).records()) == MEMOS + 3


def test_only_files_without_room_for_their_log_are_made_again(roomy):
    sizes = databases(roomy)
    smaller, larger = sorted(sizes, key=sizes.get)
    with open(roomy.path / "index" / smaller) as kept:
        roomy.run("cap", str(2 * sizes[larger] - 2))

        assert os.fstat(kept.fileno()).st_nlink == 1
    assert max(databases(roomy).values()) < sizes[larger]
    assert roomy.count("memo") == MEMOS


def test_an_open_volume_fills_to_the_cap_of_the_day(archive, share):
    def add(seed, count):
        for number in range(count):
            write(share / f"{seed}-{number}.bin", noise(50_000, 100 * seed + number))
        archive.ingest(share)
        return {name: size for name, size in volumes(archive).items() if "content" in name}

    add(0, 18)
    archive.run("cap", "1MB")
    assert max(add(1, 4).values()) <= MB

    archive.run("cap", "3MB")
    sizes = add(2, 30)

    assert len(sizes) == 2 and MB < sizes["content-000002"] <= 3 * MB
    archive.run("verify")


def test_status_shows_each_file_against_the_cap(roomy_original):
    status, shown = roomy_original.summary("status"), roomy_original.printed("status")

    assert {row["name"]: row["bytes"] for row in status["volumes"]} == volumes(roomy_original)
    assert ({row["name"]: row["bytes"] for row in status["database_files"]}
            == databases(roomy_original))
    assert shown.count("0% of the cap") == 4 and "not yet known" in shown
    assert status["growth"] == {"days": 0, "bytes_a_day": None, "records_a_day": None}
    (disk,) = status["disks"]
    assert disk["full"] is None and disk["bytes"] == shutil.disk_usage(roomy_original.path).total
    assert roomy_original.summary("cap")["volumes"] == status["volumes"]


def test_a_bad_or_unchanged_cap_adds_nothing_to_the_ledger(archive):
    evidence = snapshot(archive)

    assert "1MB or more" in archive.refusal("cap", "30")
    assert "large" in archive.refusal("cap", "large")
    assert "new size" in archive.refusal("cap", "--reason", "why")
    assert "shorten" in archive.refusal("cap", "2MB", "--reason", "why " * 300)
    assert "already 30.0 GB" in archive.printed("cap", "30gb")
    assert snapshot(archive) == evidence


@pytest.mark.parametrize("changes", [(), ("2MB", "3MB")])
def test_verify_finds_a_head_whose_cap_is_not_the_ledgers(archive, changes):
    for size in changes:
        archive.run("cap", size)
    archive.run("verify")
    forger = Forger(archive)
    forger.put("cap ", "cap 2000000")
    forger.sign()

    assert "the head has a cap of 2000000 bytes" in archive.printed("verify", status=1)


@pytest.mark.parametrize("spread", [None, pytest.param(20, marks=pytest.mark.full)])
def test_after_a_kill_status_says_so_and_the_next_command_finishes(roomy, share, tmp_path, spread):
    def check(archive, _):
        status = archive.summary("status", status=None)
        assert status["refitting"] or status["cap"] > MB or max(databases(archive).values()) <= MB
        if status["refitting"]:
            assert "not yet refitted" in archive.printed("status", status=1)
        done = archive.run("search", "memo", "--count", status=None)
        assert done.returncode or int(done.stdout) == MEMOS

        archive.run(*(("ingest", share) if status["cap"] == MB else ("cap", "1MB")))

        assert archive.summary("status")["cap"] == MB >= max(databases(archive).values())
        assert archive.count("memo") == MEMOS
        archive.run("verify")

    write(share / "later.txt", "later")
    scene = Scene(tmp_path / "scene")
    scene.before = roomy
    points = [("ledger/head.new", "rename", 1), ("index/catalog-000002.db.new", "rename", 1),
              ("index/shard-000002.db.new", "rename", 1)]
    if spread:
        points = scene.points("cap", "1MB")
        points = points[::len(points) // spread]

    assert strike_each(scene, points, "kill", check, "cap", "1MB") >= 3


def test_a_record_its_text_and_its_words_each_span_several_files(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    text = unique_words(200_000, 1)
    words = text.split()
    write(share / "long.txt", text)

    assert largest_database_during(archive, "ingest", share) <= MB

    sizes = volumes(archive)
    assert max(sizes.values()) <= MB
    for kind in "content", "register":
        assert sum(size for name, size in sizes.items() if kind in name) > MB
    assert sum(size for name, size in databases(archive).items() if "shard" in name) > 2 * MB
    hit = archive.only(f'{words[0]} AND "{words[99_999]} {words[100_000]}" AND {words[-1]}')
    assert archive.get(hit["id"]) == text.encode()
    assert archive.printed("text", hit["id"]).split() == words
    assert archive.rows("exceptions") == []


def test_no_database_with_its_log_passes_the_cap_while_it_is_written(roomy):
    roomy.run("cap", "1MB")

    assert largest_database_during(roomy, "rebuild") <= MB


START = datetime(2040, 1, 1, tzinfo=timezone.utc)


def on_day(day):
    return {"prefix": (FAKETIME, "-f", f"@{START + timedelta(day):%Y-%m-%d %H:%M:%S}"),
            "env": {"TZ": "UTC", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}}


def load(archive, folder, day, count, size):
    for number in range(count):
        write(folder / f"{day}-{number}.bin", noise(size, f"{folder.name} {day} {number}"))
    archive.ingest(folder, **on_day(day))


@pytest.fixture(scope="module")
def growing(tmp_path_factory):
    """Two first loads, a one-off, a folder that is renamed, and 400 kB in two files each week."""
    folder = tmp_path_factory.mktemp("growing")
    archive, share = Archive.create(folder / "archive"), folder / "share"
    load(archive, share / "old", 0, 4, 500_000)
    load(archive, folder / "second", 1, 4, 500_000)
    archive.early = archive.summary("status")["growth"]
    for day in 7, 14, 21, 28:
        load(archive, share / "old", day, 2, 200_000)
        if day == 14:
            load(archive, share / "old", 17, 1, 5_000_000)
            (folder / "second").joinpath("1-0.bin").rename(folder / "second/renamed.bin")
            archive.ingest(folder / "second", **on_day(19))
    return archive


def test_growth_is_the_steady_rate_without_first_loads_one_offs_or_copies(growing):
    status = growing.summary("status", **on_day(28))

    assert growing.early == {"days": 1, "bytes_a_day": None, "records_a_day": None}
    growth, (disk,) = status["growth"], status["disks"]
    assert growth["days"] == 28 and growth["records_a_day"] == pytest.approx(9 / 28, rel=0.01)
    assert growth["bytes_a_day"] == pytest.approx(400_000 / 7, rel=0.06)
    assert disk["folders"] == ["volumes", "ledger", "index"]


def test_each_file_system_has_its_own_date(growing, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("this system allows no mount namespaces")
    script = ('mount -t tmpfs -o size=20m none "$1" && cp -a "$0"/. "$1" && '
              'mount --bind "$1" "$0" && shift && exec "$@"')
    options = on_day(28)
    options["prefix"] = ("unshare", "-rm", "sh", "-c", script, growing.path / "volumes", tmp_path,
                         *options["prefix"])

    small, rest = growing.summary("status", **options)["disks"]

    assert (small["folders"], rest["folders"]) == (["volumes"], ["ledger", "index"])
    assert rest["bytes_a_day"] < small["bytes_a_day"] / 10
    days = (datetime.fromisoformat(small["full"]) - START) / timedelta(1) - 28
    assert days == pytest.approx((20 * 2**20 - 10_600_000) / (400_000 / 7), rel=0.05)
    printed = growing.printed("status", **options)
    assert f"volumes/; at this rate full on {small['full'][:10]}" in printed
