"""A kill, an I/O error or a full disk at any step of a copy, restore, hand-over, hold or key change
loses nothing, and the same command then ends the job."""
import re
import subprocess

import pytest

from evidence_tools import traces, verified
from harness import Archive, call, flip
from sites import FIRST, SECOND, Site, tree
from strikes import FAULTS, THINNING, Yard, strike_each

CAUSES = {"error": b"Input/output error", "full disk": b"No space left"}


class Scene(Yard):
    """Subclasses have `set_up`, `args`, `holds` for just after a fault, and `is_done`."""

    least = 10  # faults that the whole sweep must reach
    ends_with = (0,)

    def __init__(self, folder):
        self.site = Site(folder / "site")
        self.archive = self.site.archive
        self.set_up(self.site, self.archive)
        self.checkpoint = self.site.checkpoint()
        super().__init__(self.site.folder, self.archive)

    def assert_whole(self, archive):
        archive.run("verify", "--checkpoint", self.checkpoint)
        assert archive.contents("later OR lunch") == [SECOND, b"lunch menu"]

    def holds(self):
        self.assert_whole(self.archive)


class Replicating(Scene):
    least = 25

    def set_up(self, site, archive):
        self.args = ("replicate", site.copy)

    def is_done(self):
        self.assert_whole(self.site.restore())
        assert tree(self.site.copy / "unfinished") == {}


class Refreshing(Replicating):
    """Whenever it stops, the copy can be restored: as it was before the disposal, or after."""

    def set_up(self, site, archive):
        super().set_up(site, archive)
        site.replicate()
        self.plan = site.dispose()["plan"]

    def holds(self):
        restored = self.site.restore(name="meanwhile")
        assert restored.contents("later") == [SECOND]
        assert (self.archive.summary("certificate", self.plan)["copies"]
                or len(self.site.pieces("volumes/content-000001/000001")) == 1)

    def is_done(self):
        super().is_done()
        assert traces(Archive(self.site.folder / "restored"), "doomedword") == []
        assert self.archive.summary("certificate", self.plan)["copies"] == []


class Restoring(Scene):
    least = 100
    ends_with = (0, 2)  # the fault may have come after its end

    def set_up(self, site, archive):
        site.replicate()
        self.copied, self.restored = tree(site.copy), Archive(site.folder / "restored")
        self.args = ("restore", site.copy, self.restored.path, "--recovery-key", site.key)

    def holds(self):
        assert tree(self.site.copy) == self.copied
        found = self.restored.run("search", "memo", "--count", status=None)
        assert found.returncode or found.stdout == b"3\n"

    def is_done(self):
        self.assert_whole(self.restored)
        assert len(verified(self.restored).ledger.having("restored")) == 1
        assert [name for name in tree(self.restored.path / "volumes")
                if not name.endswith((".pack", "MANIFEST"))] == []


class Exporting(Scene):
    least = 25

    def set_up(self, site, archive):
        self.args = ("volume", "export", "1", site.disk, "--label", "D-1")
        archive.run(*self.args)

    def is_done(self):
        call("check-volume", self.site.disk, "--public-key", self.site.public)
        assert [path.name for path in self.site.disk.iterdir()] == ["content-000001"]


class Detaching(Scene):
    def set_up(self, site, archive):
        archive.run("volume", "export", "1", site.disk, "--label", "D-1")
        self.args = ("volume", "detach", "1", "--place", "the vault")

    def holds(self):
        offline = self.archive.summary("verify")["offline_volumes"]
        self.archive.run("get", self.archive.only("doomedword")["id"], status=offline)

    def is_done(self):
        assert list(tree(self.archive.path / "volumes/content-000001")) == ["MANIFEST"]
        self.archive.run("volume", "attach", "1")
        self.assert_whole(self.archive)


class Attaching(Detaching):
    ends_with = (0, 2)

    def set_up(self, site, archive):
        site.take_offline()
        self.args = ("volume", "attach", "1")

    def is_done(self):
        self.assert_whole(self.archive)


class Repairing(Scene):
    def set_up(self, site, archive):
        site.replicate()
        for name in "ledger/00000000.entries", "volumes/content-000001/000001.pack":
            flip(archive.path / name)
        self.args = ("repair", site.copy)

    def holds(self):
        self.archive.run("checkpoint")

    def is_done(self):
        self.assert_whole(self.archive)
        assert verified(self.archive).ledger.having("repaired")


class Holding(Scene):
    ends_with = (0, 2)

    def set_up(self, site, archive):
        self.args = ("hold", "place", "suit", "--query", "doomedword", "--reason", "subpoena")

    def is_done(self):
        plan = self.archive.summary("dispose", "plan")
        assert (plan["due"], plan["held"]) == (0, 1)
        assert self.archive.contents("doomedword") == [FIRST]


class Rotating(Scene):
    def set_up(self, site, archive):
        self.args = ("key", "rotate")

    def is_done(self):
        assert len(tree(self.archive.path / "keys")) == 4 and verified(self.archive)


class Rewrapping(Rotating):
    def set_up(self, site, archive):
        self.args = ("key", "recovery")


SCENES = [Replicating, Refreshing, Restoring, Exporting, Detaching, Attaching, Repairing, Holding,
          Rotating, Rewrapping]


@pytest.mark.parametrize("stride", [19 * THINNING, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("kind", SCENES)
def test_a_fault_at_each_step(tmp_path, kind, stride):
    scene = kind(tmp_path)
    points = scene.points(*scene.args)
    for start, fault in enumerate(FAULTS):
        def check(archive, done):
            assert done.returncode != 1 or CAUSES[fault] in done.stderr or b"disk" in done.stderr
            if done.returncode:
                scene.holds()
                archive.run(*scene.args, status=scene.ends_with)
            scene.is_done()

        first = (start * 7 + SCENES.index(kind)) % min(stride, len(points))
        struck = strike_each(scene, points[first::stride], fault, check, *scene.args)
        assert struck >= scene.least // stride


def moments(scene, wanted):
    """What was not yet synced at each call that `wanted(call, path)` picks. There must be one."""
    found = [unsynced for call, path, unsynced in scene.unsynced_at_each(*scene.args)
             if wanted(call, path)]
    assert found
    return found


def outside_derived(paths):
    """Nor a folder of work that is removed. What leaves one is checked as it is renamed."""
    return {path for path in paths if not re.search(r"/(index|state)\b|[/.]unfinished(/former)?$"
                                                    r"|/unfinished/", path)}


@pytest.mark.parametrize("kind, calls, target", [
    (Replicating, "renameat2", "copy/snapshots/"), (Refreshing, "unlink", "copy/volumes/"),
    (Refreshing, "unlink", "copy/snapshots/"), (Restoring, "rename", "restored/keys"),
    (Restoring, "unlink", "restored/volumes/RESTORING"),
    (Exporting, "rename", "disk/content-000001"), (Exporting, "rename", "archive/ledger/head"),
    (Detaching, "unlink", "archive/volumes/content-000001/0"),
    (Attaching, "rename", "archive/ledger/head"), (Holding, "rename", "archive/ledger/head"),
    (Rotating, "rename", "archive/ledger/head"), (Rotating, "rename", "archive/keys/signing.key")])
def test_all_is_synced_before_the_step_that_relies_on_it(tmp_path, kind, calls, target):
    """A kill leaves the page cache whole, so only this order speaks for a power cut."""
    def wanted(call, path):
        return call == calls and (path == target or calls != "rename" and path.startswith(target))

    for unsynced in moments(kind(tmp_path), wanted):
        assert outside_derived(unsynced) == set()


@pytest.mark.parametrize("kind", SCENES)
def test_nothing_is_renamed_or_acknowledged_before_it_is_synced(tmp_path, kind):
    scene = kind(tmp_path)

    assert outside_derived(*moments(scene, lambda call, _: call == "exit")) == set()


def test_a_disk_that_really_fills(site, tmp_path):
    """The copy's disk is a small file system in a mount namespace of the test's own."""
    small = ("unshare", "--map-root-user", "--mount", "sh", "-ec",
             'mount -t tmpfs -o size=100k none "$0"; exec "$@"', tmp_path / "small")
    (tmp_path / "small").mkdir()
    if subprocess.run([*small, "true"], capture_output=True).returncode:
        pytest.skip("this account may not make a mount namespace")
    site.archive.run("volume", "seal")
    site.replicate()

    for command in [("replicate", tmp_path / "small"),
                    ("volume", "export", "2", tmp_path / "small", "--label", "D-2"),
                    ("restore", site.copy, tmp_path / "small", "--recovery-key", site.key)]:
        said = site.archive.warned(*command, prefix=small, status=1)
        assert "No space left" in said or "disk is full" in said

    assert site.archive.rows("volume", "list")[1]["media"] == [] and verified(site.archive)
