"""Drives the program as its users do."""
import atexit
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("MUNIMENT", ROOT / "build/muniment")).resolve()
FAKETIME = str(ROOT / "tests/tools/faketime")
SANITIZED = b"__asan_init" in PROGRAM.read_bytes()

ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not name.startswith(("MUNIMENT_", "AWS_")) and name != "NO_COLOR"}
# No test may use the account's own credentials, or reach Amazon or a proxy for want of an endpoint.
ENVIRONMENT |= {"AWS_SHARED_CREDENTIALS_FILE": os.devnull, "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
                "no_proxy": "*"}
# A sanitizer's own status would otherwise be 1, which means something here.
# Built with UBSAN=trap, a program meets undefined behaviour with SIGILL, which ASan then reports.
ENVIRONMENT["ASAN_OPTIONS"] = "exitcode=99:verify_asan_link_order=0:handle_sigill=1"
ENVIRONMENT["UBSAN_OPTIONS"] = "exitcode=99:halt_on_error=1:print_stacktrace=1"
ENVIRONMENT["G_SLICE"] = "always-malloc"

# Servers and visitors under other accounts read what the tests write.
os.umask(0o022)

# As a prefix, makes permissions bind root as they do anyone.
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()


def days_later(days):
    """Options for a command that runs so many days from now."""
    return {"prefix": (FAKETIME, "-m", "--exclude-monotonic", "-f", f"{days:+}d"),
            "env": {"NO_FAKE_STAT": "1"}}


LONG_AGO = days_later(-3000)["prefix"]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def open_folder():
    """A new folder that every account can reach and read, which no folder of pytest's is."""
    folder = Path(tempfile.mkdtemp(prefix="muniment-", dir="/tmp")).resolve()
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def script_of(text):
    """The commands on a page of the manual."""
    return "".join(re.findall(r"```sh\n(.*?)```", text, re.S))


def files_under(*folders):
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def flip(path, at=None):
    """Changes one bit, in the middle unless told where."""
    content = bytearray(path.read_bytes())
    content[len(content) // 2 if at is None else at] ^= 0x10
    path.write_bytes(content)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)


def call(*args, status=0, prefix=(), env=None, **options):
    """Runs the program and expects that status, one of a tuple, or with None any of its own."""
    done = subprocess.run([*prefix, PROGRAM, *map(os.fspath, args)], stdin=subprocess.DEVNULL,
                          capture_output=True, env=ENVIRONMENT | (env or {}), timeout=300,
                          **options)
    said = done.stderr.decode(errors="replace")
    assert "Sanitizer" not in said and "runtime error" not in said and "GLib" not in said, said
    allowed = (0, 1, 2) if status is None else status if isinstance(status, tuple) else (status,)
    assert done.returncode in allowed, said
    return done


def refusal(*args, **options):
    """The one line of a command that is refused."""
    done = call(*args, status=2, **options)
    assert done.stdout == b"" and len(done.stderr.splitlines()) == 1, done
    return done.stderr.decode()


class Archive:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, *args, **options):
        call("init", path, *args, **options)
        return cls(path)

    def run(self, *args, **options):
        return call("-C", self.path, *args, **options)

    def refusal(self, *args, **options):
        return refusal("-C", self.path, *args, **options)

    def printed(self, *args, **options):
        return self.run(*args, **options).stdout.decode()

    def warned(self, *args, **options):
        return self.run(*args, **options).stderr.decode()

    def start(self, *args):
        return subprocess.Popen([PROGRAM, "-C", self.path, *args], stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=ENVIRONMENT)

    def summary(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def rows(self, *args, **options):
        lines = self.run(*args, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def ingest(self, *args, **options):
        """The crawl's numbers, which must always add up."""
        report = self.summary("ingest", *args, **options)
        parts = ("stored", "unchanged", "excluded", "failed")
        assert report["seen"] == sum(report[part] for part in parts)
        return report

    def count(self, query, *args):
        return int(self.run("search", query, "--count", *args).stdout)

    def names(self, query, *args):
        return sorted(hit["name"] for hit in self.rows("search", query, *args))

    def only(self, query, *args):
        (hit,) = self.rows("search", query, *args)
        return hit

    def get(self, item_id):
        return self.run("get", item_id).stdout

    def contents(self, query, *args):
        """The bytes of each hit, in the order of capture."""
        hits = self.rows("search", query, *args)
        hits.sort(key=lambda hit: [int(n) for n in hit["id"].split("-")[1].split(".")])
        return [self.get(hit["id"]) for hit in hits]

    def evidence(self):
        return files_under(self.path / "ledger", self.path / "volumes")

    def copy(self, path):
        subprocess.run(["rm", "-rf", path], check=True)
        subprocess.run(["cp", "-a", self.path, path], check=True)
        return Archive(path)

    def configure(self, settings):
        write(self.path / "config/settings.conf", settings)
        self.run("config", "apply")


class Item:
    """What `show --json` says of an item, as attributes; and its text, bytes and children."""

    def __init__(self, archive, id_or_path):
        self.archive = archive
        vars(self).update(archive.summary("show", id_or_path))

    @property
    def text(self):
        return self.archive.run("text", self.id).stdout.decode()

    @property
    def content(self):
        return self.archive.get(self.id)

    def inside(self):
        return [Item(self.archive, child["id"]) for child in self.children]

    def has(self, query):
        """Whether a search finds this item."""
        return any(hit["id"] == self.id for hit in self.archive.rows("search", query))
