"""What docs/recovery.md tells people to type brings an archive back."""
import re
import shutil
import subprocess

import pytest

from evidence_tools import verified
from harness import ENVIRONMENT, PROGRAM, ROOT, flip, script_of, write
from servers import Bucket
from sites import holdings

SETTINGS, *SECTIONS = re.split(r"^## ", (ROOT / "docs/recovery.md").read_text(), flags=re.M)


@pytest.mark.parametrize("kind", ["folder", "bucket"])
def test_the_runbook_from_start_to_end(site, request, kind):
    def follow():
        # The disk that the tests run on may well be nearly full.
        script = scripts.pop(0).replace("muniment health", "muniment health --skip disk")
        done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    archive = site.archive
    bucket = Bucket(request.getfixturevalue("minio"), locked=True) if kind == "bucket" else None
    values = {"MUNIMENT_ARCHIVE": archive.path, "COPY": bucket.address if bucket else site.copy,
              "WITNESS": site.folder / "witness", "SAFE": site.folder, "SHARE": site.share}
    assert re.findall(r"(\w+)=", script_of(SETTINGS)) == list(values)
    env = ENVIRONMENT | values | {"PATH": f"{PROGRAM.parent}:{ENVIRONMENT['PATH']}"}
    env |= bucket.options["env"] if bucket else {}
    scripts = [script for script in map(script_of, SECTIONS) if script]
    archive.run("hold", "place", "suit", "--query", "doomedword", "--reason", "subpoena")
    before = holdings(archive)

    assert "Drill:       passed" in follow()
    flip(archive.path / "volumes/content-000001/000001.pack")
    assert "MENDED    volumes/content-000001/000001.pack" in follow()
    shutil.rmtree(archive.path)
    write(site.share / "new.txt", "newcomer")
    assert "Confirmed, with 1 hold in force" in follow()

    items, holds = holdings(archive)
    newcomer = archive.only("newcomer")["id"]
    assert newcomer.startswith("M2-") and items.pop(newcomer)
    assert (items, holds) == before and verified(archive) and not scripts
