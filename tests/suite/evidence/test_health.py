"""`health` gives each reason for attention, and verification goes a slice at a time."""
import pytest

from harness import UNPRIVILEGED, days_later, flip, write
from samples import noise


def reasons(archive, *args, **options):
    done = archive.summary("health", *args, status=None, **options)
    assert archive.run("health", *args, status=None, **options).returncode == (not done["healthy"])
    return {row["check"]: row["reason"] for row in done["reasons"]}


@pytest.fixture
def tended(site):
    site.archive.run("verify")
    site.replicate()
    site.archive.run("drill", site.copy)
    site.replicate()
    assert reasons(site.archive) == {}
    return site


def test_an_archive_that_nobody_has_tended(site):
    assert reasons(site.archive).keys() == {"verification", "copies", "drills"}
    assert reasons(site.archive, "--skip", "verification,drills", "--copies", "0") == {}
    assert "no check 'weather'" in site.archive.refusal("health", "--skip", "weather")


def test_checks_fall_due(tended):
    assert reasons(tended.archive, **days_later(89)) == {}
    assert reasons(tended.archive, **days_later(91)).keys() == {"verification"}
    assert reasons(tended.archive, "--verify-days", "999", **days_later(366)).keys() == {"drills"}


def test_copies_and_witnesses_that_lag(tended, tmp_path):
    tended.archive.run("witness", "add", tmp_path / "witness")
    tended.add("note.txt", b"a short note")

    assert reasons(tended.archive, **days_later(1)) == {}
    assert reasons(tended.archive, **days_later(2)).keys() == {"copies", "proof"}
    tended.archive.run("replicate")
    tended.archive.run("witness", "publish")
    assert reasons(tended.archive, **days_later(2)) == {}
    assert "should have 2" in reasons(tended.archive, "--copies", "2")["copies"]


def test_a_source_that_fails_until_a_crawl_of_it_is_whole(tended):
    write(tended.share / "locked.txt", "no entry").chmod(0)
    tended.archive.run("ingest", tended.share, prefix=UNPRIVILEGED, status=1)
    tended.archive.ingest(write(tended.folder / "other/fine.txt", "fine").parent)

    assert "could not capture 1 document" in reasons(tended.archive)["sources"]

    (tended.share / "locked.txt").chmod(0o600)
    tended.archive.ingest(tended.share)
    assert reasons(tended.archive) == {}


def test_low_disk_damage_stale_media_and_a_restore_that_waits(tended):
    assert reasons(tended.archive, "--free", "1000TB").keys() == {"disk"}
    assert "confirm-restore" in reasons(tended.restore())["work"]
    tended.archive.run("volume", "export", "1", tended.disk, "--label", "D-1")
    tended.dispose()
    assert reasons(tended.archive).keys() == {"media"}
    flip(tended.archive.path / "volumes/content-000002/000001.pack")
    tended.archive.run("verify", status=1)
    assert "found damage" in reasons(tended.archive)["verification"]


def test_slices_take_the_longest_unchecked_first_and_together_cover_all(site):
    for n in range(12):
        site.add(f"{n}.bin", noise(200_000, n + 1))
    packs = len(list(site.archive.path.glob("volumes/*/*.pack")))
    slices = [site.archive.summary("verify", "--slice", "300kB")]
    while not slices[-1]["all_read_since"]:
        assert "verification" in reasons(site.archive)
        slices.append(site.archive.summary("verify", "--slice", "300kB"))

    assert len(slices) >= 3 and slices[0]["steps_left"] > 0
    assert sum(each["packs"] for each in slices) >= packs > max(each["packs"] for each in slices)
    assert "verification" not in reasons(site.archive)

    again = site.archive.summary("verify", "--slice", "1kB", **days_later(100))
    assert again["all_read_since"] <= slices[-1]["time"]
    assert "verification" in reasons(site.archive, **days_later(100))


def test_damage_is_in_every_slice_and_starves_none(site):
    for n in range(8):
        site.add(f"{n}.bin", noise(200_000, n + 1))
    damaged = site.archive.path / "volumes/content-000002/000002.pack"
    flip(damaged)
    site.archive.run("verify", status=1)
    hidden = sorted(site.archive.path.glob("volumes/content*/*.pack"))[-1]
    flip(hidden)

    faults = [" ".join(site.archive.summary("verify", "--slice", "100kB", status=1)["faults"])
              for _ in range(14)]

    assert all(str(damaged) in each for each in faults) and str(hidden) in faults[-1]
