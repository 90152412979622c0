"""Whatever cuts a disposal short, each record is whole or certified destroyed."""
import fcntl
import json
import os

import pytest

from evidence_tools import snapshot, traces, verified
from harness import LONG_AGO, Archive, write
from samples import mail, noise
from strikes import FAULTS, THINNING, Stage, strike_each

BODY = noise(600).hex()


class Scene(Stage):
    """An approved plan for a patch's base, a mail, and a record that spans sealed volumes."""

    def __init__(self, folder):
        self.folder, self.share, self.log = folder, folder / "share", folder / "trace"
        archive = self.before = Archive.create(folder / "before", "--cap", "1MB", prefix=LONG_AGO)
        write(self.share / "memo.txt", f"memo doomedword {BODY}")
        write(self.share / "m.eml", bytes(mail("cover", [("doomedname.txt", b"memo attached")])))
        archive.ingest(self.share, prefix=LONG_AGO)
        write(self.share / "memo.txt", f"memo later {BODY}")
        write(self.share / "large.bin", noise(1_100_000))
        archive.ingest(self.share, prefix=LONG_AGO)
        for name in "m.eml", "large.bin":
            (self.share / name).unlink()
        archive.ingest(self.share, prefix=LONG_AGO)
        self.checkpoint = write(folder / "checkpoint", archive.run("checkpoint").stdout)
        self.plan = archive.summary("dispose", "plan")["plan"]
        archive.run("dispose", "approve", self.plan)
        self.args = ("dispose", "run", self.plan)

    def assert_whole_or_certified(self, archive):
        report = archive.summary("verify", "--checkpoint", self.checkpoint)
        assert (report["records"], report["destroyed"]) in ((4, 0), (1, 3))
        assert archive.run("certificate", self.plan, status=None).returncode == (
            0 if report["destroyed"] else 2)
        found = archive.run("search", "memo", "--count", status=None)
        assert found.returncode or int(found.stdout) == (1 if report["destroyed"] else 3)
        return report["destroyed"]

    def assert_done(self, archive):
        assert traces(archive, "doomedword", "doomedname", "large.bin") == []
        assert archive.contents("memo") == [f"memo later {BODY}".encode()]
        store = verified(archive)
        assert len(store.records()) == 1 and len(store.ledger.having("disposal-finished")) == 1
        assert [name for name in snapshot(archive) if ".next" in name] == []


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("disposal"))


@pytest.fixture
def scene(original, tmp_path):
    original.folder, original.log = tmp_path, tmp_path / "trace"
    return original


@pytest.mark.parametrize("stride", [11 * THINNING, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_write_of_a_disposal(scene, fault, stride):
    def check(archive, _):
        outcomes.add(scene.assert_whole_or_certified(archive))
        archive.run(*scene.args)
        scene.assert_done(archive)

    outcomes, points = set(), scene.points(*scene.args)
    evidence = [point for point in points if point[0].startswith(("ledger", "volumes"))]
    derived = [point for point in points if point not in evidence]
    start = list(FAULTS).index(fault)
    chosen = evidence[start::(stride + 1) // 2] + derived[start::stride * 4 - 3]

    assert strike_each(scene, chosen, fault, check, *scene.args) >= 50 // stride
    assert outcomes == {0, 3} or stride > 11


@pytest.mark.parametrize("command", [("ingest", "SHARE"), ("rebuild",), ("retention", "run")])
def test_status_tells_of_one_that_was_cut_short_and_other_commands_finish_it(scene, command):
    archive = scene.fresh()
    assert scene.strike(archive, ("volumes/content-000001/000001.pack.next", "rename", 1), "kill",
                        *scene.args)
    assert archive.summary("verify")["unfinished_disposal"]
    assert len(verified(archive).records()) == 1
    assert archive.summary("status", status=1)["unfinished_disposal"]
    assert "traces of the destroyed records are left" in archive.printed("status", status=1)

    archive.run(*(scene.share if word == "SHARE" else word for word in command))

    scene.assert_done(archive)
    assert not archive.summary("status")["unfinished_disposal"]


def test_drafts_are_durable_before_the_head_names_them(scene):
    assert scene.count_synced_commits(*scene.args) == 2


def test_a_hold_that_is_placed_at_the_last_moment_wins(scene):
    """The run has judged and drafted, and waits for what it takes to be a verification."""
    archive = scene.fresh()
    verifying = os.open(archive.path / "volumes", os.O_RDONLY)
    fcntl.flock(verifying, fcntl.LOCK_SH)
    with archive.start(*scene.args, "--json") as run:
        assert b"waiting for a verification" in run.stderr.readline()

        archive.run("hold", "place", "late", "--query", "doomedword", "--reason", "subpoena")
        os.close(verifying)
        report = json.loads(run.communicate()[0])

    assert (report["destroyed"], report["held"]) == (1, 2)  # large.bin cannot be searched
    assert archive.contents("doomedword") == [f"memo doomedword {BODY}".encode()]
    verified(archive)
