"""A kill, a full disk or an I/O error at any write loses nothing, and a second run ends the job."""
import pytest

from evidence_tools import assert_only_grew, snapshot, verified
from harness import Archive, write
from samples import mail, noise
from strikes import FAULTS, THINNING, Stage, strike_each

OLD, NEW = b"memo first " + noise(600).hex().encode(), b"memo second " + noise(600).hex().encode()


class Scene(Stage):
    """An archive with one record, and a share whose next crawl patches, spans and seals."""

    def __init__(self, folder):
        self.folder, self.share, self.log = folder, folder / "share", folder / "trace"
        self.before = Archive.create(folder / "before", "--cap", "1MB")
        write(self.share / "memo.txt", OLD)
        self.before.ingest(self.share)
        self.evidence = snapshot(self.before)
        self.checkpoint = write(folder / "checkpoint", self.before.run("checkpoint").stdout)
        write(self.share / "memo.txt", NEW)
        write(self.share / "large.bin", noise(1_100_000))
        write(self.share / "m.eml", bytes(mail("cover", [("inner.txt", b"memo attached")])))
        self.args = ("ingest", self.share)

    def assert_recovers(self, archive):
        archive.run("verify", "--checkpoint", self.checkpoint)
        assert_only_grew(self.evidence, archive)
        archive.ingest(self.share)
        self.assert_complete(archive)

    def assert_complete(self, archive):
        assert sorted(archive.contents("memo")) == [b"memo attached", OLD, NEW]
        assert len(verified(archive).records()) == 4


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


@pytest.mark.parametrize("stride", [3 * THINNING, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_each_write_of_evidence(scene, fault, stride):
    """With a stride of three, each write meets one of the three faults."""
    def check(archive, done):
        assert done.returncode == (-9 if fault == "kill" else 1), done
        cause = {"kill": b"", "error": b"Input/output error", "full disk": b"No space left"}[fault]
        assert cause in done.stderr
        scene.assert_recovers(archive)

    points = [point for point in scene.points(*scene.args)
              if point[0].startswith(("ledger", "volumes"))]
    points = points[list(FAULTS).index(fault) % stride::stride]

    assert strike_each(scene, points, fault, check, *scene.args) >= 40 // stride


@pytest.mark.parametrize("stride", [7 * THINNING, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_writes_of_the_index_and_state(scene, fault, stride):
    def check(archive, done):
        if done.returncode == 0:
            scene.assert_complete(archive)
        scene.assert_recovers(archive)

    points = [point for point in scene.points(*scene.args)
              if point[0].startswith(("index", "state"))]

    # About 80 are reached; the number varies from run to run.
    assert strike_each(scene, points[::stride], fault, check, *scene.args) >= 60 // stride


@pytest.mark.parametrize("stride", [9 * THINNING, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_stopped_rebuild_never_gives_fewer_hits_as_if_they_were_all(scene, fault, stride):
    def check(archive, _):
        done = archive.run("search", "memo", "--count", status=None)
        assert done.returncode or done.stdout == b"3\n"
        archive.run("rebuild")
        scene.assert_complete(archive)

    scene.before.ingest(scene.share)
    points = scene.points("rebuild")[::stride]

    assert strike_each(scene, points, fault, check, "rebuild") >= 50 // stride


def test_a_fault_while_recovering_from_a_kill(scene):
    def check(archive, _):
        scene.assert_recovers(archive)

    killed = scene.fresh()
    assert scene.strike(killed, ("ledger/head.new", "rename", 2), "kill", *scene.args)
    scene.before = killed.copy(scene.folder / "killed")
    points = [point for point in scene.points(*scene.args) if point[1] == "ftruncate"
              and point[0].startswith(("ledger", "volumes"))]

    for fault in "kill", "error":
        assert strike_each(scene, points, fault, check, *scene.args) >= 3


def test_a_head_is_published_only_after_all_that_it_names_is_synced(scene):
    assert scene.count_synced_commits(*scene.args) >= 3
