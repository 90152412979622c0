"""What `make install`, `make deb` and `make demo` give works away from the checkout."""
import os
import re
import shutil
import subprocess

import pytest

from harness import ENVIRONMENT, PROGRAM, ROOT, SANITIZED, call, write
from samples import pdf

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")
OUTSIDE_MAKE = {name: value for name, value in ENVIRONMENT.items()
                if name not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}


def run(*args, status=0, **variables):
    done = subprocess.run(args, capture_output=True, text=True, stdin=subprocess.DEVNULL, cwd="/",
                          env=OUTSIDE_MAKE | variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def make(build, *args, installed=None):
    """Takes the programs under test as they are, and the manual of what is `installed`."""
    names = "muniment", "muniment-net", "muniment-worker", "muniment-sql", "muniment-smb"
    made = [PROGRAM.parent / name for name in names]
    made += [installed / "share/man/man1/muniment.1"] if installed else []
    build.mkdir(exist_ok=True)
    return run("make", "-C", ROOT, f"BUILD={build}", "INSTALL_PACKAGES=no",
               *(f"--old-file={shutil.copy(file, build)}" for file in made), *args)


def assert_finds_a_pdf(program, folder):
    write(folder / "share/invoice.pdf", pdf("forty lanterns"))
    run(program, "init", folder / "archive")
    run(program, "-C", folder / "archive", "ingest", folder / "share")
    assert run(program, "-C", folder / "archive", "search", "lanterns", "--count")[:2] == "1\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    make(folder / "build", "install", f"DESTDIR={folder}/a stage", "PREFIX=/opt/muniment")
    run("rm", "-r", folder / "build")
    return folder / "a stage/opt/muniment"


def test_the_installed_program_finds_its_worker_also_through_a_link(prefix, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin/muniment")
    assert_finds_a_pdf(tmp_path / "link", tmp_path)


def test_the_installed_pages_have_all_that_they_link_to(prefix):
    readme = prefix / "share/doc/muniment/README.md"
    names = re.findall(r"\]\(([^)#:]+)[#)]", readme.read_text())

    assert "docs/review.png" in names and all((readme.parent / name).exists() for name in names)


def test_the_manual_has_every_command_and_option(prefix):
    page = run("groff", "-man", "-Tascii", "-ww", "-P-cbou", prefix / "share/man/man1/muniment.1")

    commands = re.findall(r"^  ([a-z-]+) ", call("--help").stdout.decode(), re.M)
    assert "warning:" not in page and len(commands) > 10
    for command in commands:
        assert f"\n   {command}\n" in page
        for option in re.findall(r"^  (?:-., )?(--[a-z-]+)", call(command, "-h").stdout.decode(),
                                 re.M):
            assert option in page


@pytest.mark.parametrize("line, offered", [
    ("muniment reb", ["rebuild"]), ("muniment -C x search --la", ["--latest"]),
    ("muniment custodian m", ["merge"]), ("muniment search --color a", ["always", "auto"])])
def test_completion(prefix, line, offered):
    script = """. /usr/share/bash-completion/bash_completion; . "$1"
        COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _muniment; echo "${COMPREPLY[@]}" """

    said = run("bash", "-c", script, "bash", prefix / "share/bash-completion/completions/muniment",
               line, PATH=f"{prefix}/bin:{os.environ['PATH']}")

    assert sorted(said.split()) == offered


def test_the_retention_job_s_units_are_sound_and_not_enabled(prefix, tmp_path):
    make(tmp_path / "build", "install", f"PREFIX={tmp_path}/usr", installed=prefix)
    units = tmp_path / "usr/lib/systemd/system"

    assert sorted(path.name for path in units.iterdir()) == [
        "muniment-retention@.service", "muniment-retention@.timer", "muniment-web@.service",
        "muniment@.service"]
    assert f'"{tmp_path}/usr/bin/muniment"' in (units / "muniment-retention@.service").read_text()
    if shutil.which("systemd-analyze"):
        assert "muniment" not in run("systemd-analyze", "verify", "--man=no",
                                     *(units / f"muniment-retention@srv-archive.{kind}"
                                       for kind in ("service", "timer")))


def test_uninstall_removes_all_that_install_made(prefix, tmp_path):
    make(tmp_path / "build", "install", f"PREFIX={tmp_path}/usr", installed=prefix)
    make(tmp_path / "build", "uninstall", f"PREFIX={tmp_path}/usr")

    assert [path for path in (tmp_path / "usr").rglob("*") if path.is_file()] == []


def test_the_debian_package(tmp_path):
    make(tmp_path / "build", "deb", "DPKG_DEB_COMPRESSOR_LEVEL=0")
    (package,) = (tmp_path / "build").glob("*.deb")

    run("dpkg-deb", "--extract", package, tmp_path / "root")

    assert "libpoppler-glib" in run("dpkg-deb", "--field", package, "Depends")
    assert (tmp_path / "root/usr/share/man/man1/muniment.1.gz").exists()
    assert_finds_a_pdf(tmp_path / "root/usr/bin/muniment", tmp_path)


def test_the_demonstration_leaves_its_source_as_it_was(tmp_path):
    original = write(tmp_path / "my $(papers)/terms.txt", "the terms of the deal")

    said = run(ROOT / "scripts/demo", PROGRAM, tmp_path / "demo", SOURCE=str(original.parent))

    assert "the same, byte for byte" in said and "Amended during" in said
    assert list(original.parent.iterdir()) == [original]
    assert original.read_text() == "the terms of the deal"


def test_the_demonstration_replaces_no_folder_but_its_own(tmp_path):
    original = write(tmp_path / "papers/terms.txt", "terms")
    other = write(tmp_path / "other/keep.txt", "keep")
    for work in original.parent, tmp_path, other.parent:
        run(ROOT / "scripts/demo", PROGRAM, work, SOURCE=str(original.parent), status=2)
    assert original.exists() and other.exists()
