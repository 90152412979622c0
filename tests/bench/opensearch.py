"""A real cluster of two OpenSearch nodes on loopback, for the tests too."""
import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

PREFIX = Path(__file__).resolve().parents[2] / "build/opensearch"
HOME = "libexec/opensearch"
NEEDED = [*(f"lib/jvm/{part}" for part in ("bin", "conf", "lib")), "lib/libz.so*",
          "lib/libstdc++.so*", "lib/libgcc_s.so*", f"{HOME}/lib", f"{HOME}/agent",
          f"{HOME}/modules/transport-netty4", f"{HOME}/modules/lang-painless"]
# A test's node lives for a minute or two, too short for the second compiler to pay.
FRUGAL = ["-Xms400m", "-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
          "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
WHOLE = "&wait_for_status=green&wait_for_no_relocating_shards=true"
LOGGING = """status = error
appender.out.type = Console
appender.out.name = out
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %p %c{1} %m%n
rootLogger.level = warn
rootLogger.appenderRef.out.ref = out
"""


def is_installed() -> bool:
    return (PREFIX / HOME).is_dir()


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [probe.getsockname()[1] for probe in probes]
    return ports


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


class Cluster:
    """Node 0 manages it, so node 1 is the one to kill."""

    def __init__(self, java_options: list[str] = FRUGAL) -> None:
        # OpenSearch refuses root, and `nobody` may be unable to reach the checkout.
        self.folder = Path(tempfile.mkdtemp(prefix="muniment-cluster-", dir="/tmp"))
        self.folder.chmod(0o755)
        self.java_options = java_options
        ports = free_ports(4)
        self.ports, self.transports = ports[:2], ports[2:]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.nodes: dict[int, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Cluster":
        try:
            for source in (path for pattern in NEEDED for path in PREFIX.glob(pattern)):
                target = self.folder / source.relative_to(PREFIX)
                target.parent.mkdir(parents=True, exist_ok=True)
                if source.is_dir():
                    shutil.copytree(source, target, copy_function=link_or_copy,
                                    ignore_dangling_symlinks=True)
                else:
                    link_or_copy(source.resolve(), target)
            for name in ("bin", "plugins", "extensions"):
                (self.folder / HOME / name).mkdir()
            self.start(0)
            self.start(1)
            self.await_nodes(2)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for number in list(self.nodes):
            self.kill(number)
        shutil.rmtree(self.folder)

    def data(self, number: int) -> Path:
        return self.folder / f"n{number}/data"

    def configure(self, own: Path, number: int) -> None:
        settings = {
            "node.name": f"n{number}", "node.roles": ["data", "cluster_manager"][:2 - number],
            "path.data": str(own / "data"), "path.logs": str(own / "logs"),
            "network.host": "127.0.0.1",
            "http.port": self.ports[number], "transport.port": self.transports[number],
            "discovery.seed_hosts": [f"127.0.0.1:{self.transports[0]}"],
            "cluster.initial_cluster_manager_nodes": ["n0"],
            "cluster.routing.allocation.disk.threshold_enabled": False,
            "bootstrap.system_call_filter": False}
        for name in ("data", "logs", "config", "tmp"):
            (own / name).mkdir(parents=True, exist_ok=True)
            if os.geteuid() == 0:
                shutil.chown(own / name, "nobody", "nogroup")
        (own / "config/opensearch.yml").write_text(json.dumps(settings))
        (own / "config/log4j2.properties").write_text(LOGGING)

    def start(self, number: int) -> None:
        own, home = self.folder / f"n{number}", self.folder / HOME
        for each in range(2):
            if not (self.folder / f"n{each}").exists():
                self.configure(self.folder / f"n{each}", each)
        account = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        (policy,) = home.glob("agent/opensearch-agent-bootstrap*.jar")
        with open(own / "out.log", "ab") as log:
            self.nodes[number] = subprocess.Popen(
                [*(account if os.geteuid() == 0 else ["setpriv"]), "--pdeathsig=KILL",
                 self.folder / "lib/jvm/bin/java", *self.java_options, "-XX:-UsePerfData",
                 f"-Xbootclasspath/a:{policy}", "--enable-native-access=ALL-UNNAMED",
                 f"-Djava.io.tmpdir={own}/tmp", f"-Dopensearch.path.home={home}",
                 f"-Dopensearch.path.conf={own}/config", "-Dopensearch.distribution.type=tar",
                 "-Dlog4j2.disable.jmx=true", "-cp", f"{home}/lib/*",
                 "org.opensearch.bootstrap.OpenSearch"],
                cwd=own, env={"PATH": os.defpath}, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def kill(self, number: int) -> None:
        node = self.nodes.pop(number)
        node.kill()
        node.wait()

    def send(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.ports[0],
                                                           timeout=300)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            return reply.status, reply.read()

    def ask(self, method: str, path: str, body: object = None) -> Any:
        status, text = self.send(method, path, None if body is None else json.dumps(body).encode())
        assert status in (200, 201), text
        return json.loads(text)

    def await_nodes(self, count: int) -> None:
        """And for every shard that they can have."""
        deadline = time.monotonic() + 300
        while True:
            with contextlib.suppress(OSError):
                if self.send("GET", f"/_cluster/health?wait_for_nodes={count}&timeout=5s"
                             + WHOLE * (count == 2))[0] == 200:
                    return
            for number, node in self.nodes.items():
                assert node.poll() is None and time.monotonic() < deadline, \
                    (self.folder / f"n{number}/out.log").read_text()
            time.sleep(0.5)

    def holding(self, word: bytes) -> set[str]:
        """The nodes that have the word in a file."""
        found = set()
        for number in range(2):
            for folder, _, names in os.walk(self.data(number)):
                for name in names:
                    with contextlib.suppress(FileNotFoundError):
                        if word in Path(folder, name).read_bytes():
                            found.add(f"n{number}")
        return found

    def settings(self, **more: object) -> str:
        """Lines for settings.conf."""
        return "".join(f"cluster.{key} = {value}\n"
                       for key, value in ({"nodes": " ".join(self.urls)} | more).items())
