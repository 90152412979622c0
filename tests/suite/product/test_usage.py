"""Wrong paths, options, settings and passphrases; locks; and where the archive is."""
import fcntl
import json
import subprocess

import pytest

from harness import ENVIRONMENT, PROGRAM, UNPRIVILEGED, Archive, call, files_under, refusal, write


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    archive = Archive.create(folder / "archive")
    archive.ingest(write(folder / "share/memo.txt", "pay 100").parent)
    return archive


def snapshot(folder):
    return {path: path.read_bytes() for path in files_under(folder)}


@pytest.mark.parametrize("command, cause", [
    ("", "command is missing"), ("search", "argument is missing"),
    ("serach x", "'serach' (the nearest is 'search')"), ("xyzzy", "no command 'xyzzy';"),
    ("search x --fast", "--fast"), ("search x --limit many", "many"),
    ("search x --as-of someday", "someday"), ("search x --color pink", "pink"),
    ("search x --syntax sql", "sql"), ("status now", "one argument too many"),
    ("get memo", "memo"), ("get 1-999", "1-999"), ("get 1-0", "1-0"), ("get 2-2", "2-2"),
    ("get 1-2.7", "1-2.7"), ("get 1-2 -o /nonexistent/out", "/nonexistent/out"),
    ("history /nonexistent", "/nonexistent"), ("log --last few", "few"), ("prove 1-1", "1-1"),
    ("ingest /nonexistent", "/nonexistent"), ("ingest gopher://example.com/", "gopher"),
    ("ingest . --kind tape", "tape"), ("ingest . --manifest /nonexistent", "/nonexistent"),
    ("verify --checkpoint /nonexistent", "/nonexistent"), ("crawls --list lost", "lost"),
    ("config reset", "reset"), ("custodian rename", "usage"),
])
def test_a_mistake_gets_one_line_and_changes_nothing(filled, command, cause):
    before = snapshot(filled.path / "ledger")

    assert cause in filled.refusal(*command.split(), cwd=filled.path.parent / "share")
    assert snapshot(filled.path / "ledger") == before


@pytest.mark.parametrize("cap", ["30", "large", "-4MB", "999999999999TB"])
def test_a_bad_cap_makes_no_archive(tmp_path, cap):
    assert "MB" in refusal("init", tmp_path / "archive", f"--cap={cap}").replace("GB", "MB")
    assert not (tmp_path / "archive").exists()


def test_nothing_is_ever_overwritten(filled, tmp_path):
    precious = write(tmp_path / "full/precious", "keep me")

    refusal("init", filled.path)
    refusal("init", precious.parent)
    refusal("init", tmp_path / "new", "--recovery-key", precious)
    filled.refusal("get", "1-2", "-o", precious)

    assert snapshot(tmp_path) == {precious: b"keep me"}
    assert filled.get("1-2") == b"pay 100"


def test_secrets_are_private_and_the_recovery_key_is_not_kept(tmp_path):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "recovery")

    key = (tmp_path / "recovery").read_bytes().strip()

    for path in (tmp_path / "recovery", *(archive.path / "keys").glob("s*.key")):
        assert path.stat().st_mode & 0o777 == 0o600
    assert not any(key in content for content in snapshot(archive.path).values())
    assert "outside" in refusal("init", tmp_path / "a", "--recovery-key", tmp_path / "a/key")


def test_the_archive_is_named_by_option_variable_or_place(filled, archive, tmp_path):
    def records(*args, **options):
        return json.loads(call(*args, "status", "--json", **options).stdout)["records"]
    variable = {"MUNIMENT_ARCHIVE": str(filled.path)}

    assert records(cwd=filled.path / "volumes") == 1
    assert records(cwd=archive.path, env=variable) == 1
    assert records("-C", archive.path, env=variable) == 0
    assert "-C ARCHIVE" in refusal("status", cwd=tmp_path)
    assert "init" in refusal("-C", tmp_path, "status")


def test_reading_writes_nothing_and_works_on_a_read_only_copy(filled, tmp_path):
    copy = filled.copy(tmp_path / "copy")
    subprocess.run(["chmod", "-R", "a-w", copy.path], check=True)
    before = snapshot(copy.path)

    for command in ("search pay", "get 1-2", "history 1-2", "log 1-2", "status", "crawls",
                    "verify", "checkpoint", "prove 1-2"):
        assert copy.run(*command.split(), prefix=UNPRIVILEGED).stdout
    done = copy.run("ingest", filled.path.parent / "share", prefix=UNPRIVILEGED, status=None)

    assert done.returncode and b"Permission denied" in done.stderr
    assert snapshot(copy.path) == before
    subprocess.run(["chmod", "-R", "u+w", copy.path], check=True)


@pytest.mark.parametrize("command", ["get 1-2", "search pay", "checkpoint", "log", "prove 1-2"])
def test_output_that_cannot_be_written_is_a_failure(filled, command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([PROGRAM, "-C", filled.path, *command.split()], stdout=full,
                              stderr=subprocess.PIPE, env=ENVIRONMENT)

    assert done.returncode == 1 and b"No space left" in done.stderr


def test_a_passphrase_guards_all_but_the_public_checks(tmp_path, share):
    right = write(tmp_path / "right", "correct horse\n")
    archive = Archive.create(tmp_path / "archive", "--passphrase-file", right)
    write(share / "memo.txt", "pay 100")
    archive.ingest(share, env={"MUNIMENT_PASSPHRASE_FILE": str(right)})
    notepad = write(tmp_path / "notepad", "\ufeffcorrect horse\r\n")
    wrong = write(tmp_path / "wrong", "battery staple\n")

    assert archive.count("pay", "--passphrase-file", notepad) == 1
    assert "passphrase" in archive.refusal("get", "1-2", "--passphrase-file", wrong)
    assert "--passphrase-file" in archive.refusal("get", "1-2")
    key = archive.run("public-key").stdout.decode().strip()
    assert archive.summary("verify", "--public-key", key)["sound"]


def test_settings_take_effect_through_the_ledger(archive, share):
    write(share / "memo.txt", "pay")
    write(archive.path / "config/settings.conf", "\ufeff# slow disks\r\nExtract.Seconds=900\r\n")
    assert b"config apply" in archive.run("ingest", share).stderr
    assert archive.summary("config", "show")["extract.seconds"] == 600

    archive.run("config", "apply")

    (archive.path / "config/settings.conf").unlink()
    assert archive.summary("config", "show")["extract.seconds"] == 900
    assert archive.rows("log", "--last", "1")[0]["action"] == "configured"


@pytest.mark.parametrize("text, cause", [
    ("extract.second = 9", "no setting"), ("extract.seconds", "KEY = VALUE"),
    ("extract.seconds = 0", "from 1"), ("extract.memory = lots", "lots"),
    ("extract.depth = 3\nextract.depth = 4", "twice"),
])
def test_a_bad_setting_is_refused_with_its_line(archive, share, text, cause):
    write(archive.path / "config/settings.conf", f"# mine\n{text}\n")

    for command in (["config", "apply"], ["ingest", share]):
        said = archive.refusal(*command)
        assert cause in said and f"line {1 + len(text.splitlines())}" in said


def test_a_second_writer_is_told_who_holds_the_lock_or_waits(archive, share):
    write(share / "memo.txt", "pay")
    archive.ingest(share)
    with open(archive.path / "state/commit.lock") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        first = archive.start("ingest", share)
        assert b"waiting" in first.stderr.readline()

        said = archive.refusal("ingest", share, "--no-wait")
        second = archive.start("ingest", share)

        assert str(first.pid) in said and str(first.pid).encode() in second.stderr.readline()
        assert archive.count("pay") == 1
    for process in (first, second):
        assert b"1 unchanged" in process.communicate()[0] and process.returncode == 0
