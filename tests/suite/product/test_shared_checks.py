"""Runs the black-box checks in ../shared/checks, where that folder is beside the checkout."""
import subprocess
import sys

import pytest

from harness import ENVIRONMENT, PROGRAM, ROOT, SANITIZED

CHECKS = ROOT.parent / "shared/checks"
REACHED = ["custody", "formats", "queries", "retention", "restore"]
# Under the sanitizers they take minutes.
pytestmark = [pytest.mark.full] * SANITIZED


@pytest.mark.skipif(not CHECKS.is_dir(), reason="there is no ../shared/checks")
@pytest.mark.parametrize("name", REACHED)
def test_check_holds(name):
    done = subprocess.run([sys.executable, "-B", CHECKS / name], cwd=ROOT, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace", timeout=900,
                          env=ENVIRONMENT | {"MUNIMENT": str(PROGRAM)})
    assert done.returncode == 0, done.stdout + done.stderr
