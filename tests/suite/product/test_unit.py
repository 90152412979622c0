"""Runs each case of the GTest programs in tests/unit as a test of its own."""
import re
import subprocess

import pytest

from harness import ENVIRONMENT, PROGRAM, ROOT


def run(name, *args, **variables):
    return subprocess.run([PROGRAM.parent / "tests" / name, *args], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace", timeout=600,
                          env=ENVIRONMENT | variables, cwd=ROOT)


def cases():
    """A program that is not built or lists nothing gives one case, which fails."""
    for source in sorted(ROOT.glob("tests/unit/test_*.c")):
        built = (PROGRAM.parent / "tests" / source.stem).exists()
        listing = run(source.stem, "-l").stdout if built else ""
        for path in re.findall(r"^(?:# )?(/\S+)$", listing, re.M) or [None]:
            yield pytest.param(source.stem, path, id=source.stem + (path or ""))


@pytest.mark.parametrize("name, path", cases())
def test_case(name, path, tmp_path):
    assert path, f"{name} lists no cases; 'make test-programs' builds it"
    done = run(name, "--tap", "-p", path, TMPDIR=str(tmp_path))
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    # A worker's leak changes no status, and shows only here.
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, said
    result = re.search(rf"^ok \d+ {re.escape(path)}(?: # SKIP (.*))?$", done.stdout, re.M)
    assert result, said
    if result[1]:
        pytest.skip(result[1])
