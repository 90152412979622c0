"""A drill restores into a scratch folder, compares, times, and signs what it found."""
import os
import shutil

from evidence_tools import tamper, traces
from harness import Archive, call, files_under, flip, write
from samples import noise


def test_a_drill_passes_leaves_nothing_behind_and_signs_its_report(site, tmp_path):
    site.replicate()
    site.add("note.txt", b"a short note")

    report = site.archive.summary("drill", site.copy, "--recovery-key", site.key, "--query",
                                  "memo W/3 attached", "-o", tmp_path / "report")

    assert report["passed"] and report["recovery_key"] and report["entries_behind"] > 0
    assert report["records"] == 5 and report["searches"] == report["searches_agreed"] >= 7
    assert report["content_bytes_read"] == report["content_bytes"] > 200_000
    assert 0 < report["projected_searchable_seconds"] < report["objective_seconds"] == 4 * 3600
    assert files_under(site.archive.path / "state/scratch") == []
    assert site.archive.rows("log")[-1]["statement"] == (tmp_path / "report").read_text()
    check = ("check-drill", tmp_path / "report", "--public-key", site.public)
    assert b"passed" in call(*check).stdout
    write(tmp_path / "report", report["statement"].replace("records 5", "records 6"))
    call(*check, status=1)


def test_a_projection_past_the_objective_fails(site):
    site.replicate()

    report = site.archive.summary("drill", site.copy, "--project", "1000TB", status=1)

    assert report["faults"] == ["it would not be searchable within the objective"]
    assert "drill at" in site.archive.printed("health", status=1)


def test_a_sample_fetches_only_some_content(site, tmp_path):
    for n in range(4):
        site.add(f"{n}.bin", noise(200_000, n + 1))
    site.replicate()

    report = site.archive.summary("drill", site.copy, "--sample", "150kB", "--scratch",
                                  tmp_path / "room")

    assert 150_000 <= report["content_bytes_read"] < report["content_bytes"] / 2
    assert os.listdir(tmp_path / "room") == []


def test_damage_in_the_copy_fails_it_and_the_report_names_no_document(site):
    site.replicate()
    for start in "volumes/content-000001/0", "volumes/register", "ledger":
        flip(site.pieces(start)[0], 100)

        report = site.archive.summary("drill", site.copy, status=1)

        assert start in " ".join(report["faults"]) and "memo" not in report["statement"]


def test_searches_that_differ_fail_it(site):
    site.replicate()
    tamper(site.archive, "UPDATE records SET version = 9")

    report = site.archive.summary("drill", site.copy, "--query", "version:1", status=1)

    assert report["searches_agreed"] == report["searches"] - 1


def test_what_was_destroyed_since_the_copy_is_no_difference_and_leaves_no_trace(site):
    site.replicate()
    site.dispose()

    assert site.archive.summary("drill", site.copy)["passed"]
    assert traces(site.archive, "doomedword") == []


def test_a_wrong_key_or_copy_is_no_drill(site, tmp_path):
    site.replicate()
    Archive.create(tmp_path / "other", "--recovery-key", tmp_path / "key").run(
        "replicate", tmp_path / "theirs")

    assert "does not open" in site.archive.refusal("drill", site.copy, "--recovery-key",
                                                   tmp_path / "key", "-o", tmp_path / "report")
    assert "another archive" in site.archive.refusal("drill", tmp_path / "theirs")
    shutil.rmtree(site.copy)
    assert "mounted" in site.archive.refusal("drill", site.copy)
    assert not (tmp_path / "report").exists()
