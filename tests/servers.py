"""The servers that tests start, all on loopback."""
import base64
import contextlib
import hashlib
import hmac
import http.client
import http.server
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import uuid
from datetime import datetime, timezone
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from harness import ROOT, wait_for, write

MINIO = shutil.which("minio", path=f"{ROOT}/build/minio/bin:{os.environ['PATH']}")
USER, PASSWORD = "testadmin", "testsecret123"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(answer, tls=None):
    """`answer(request, body)` gives (status, body, headers), or None if it has answered itself."""
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle_any(self):
            reply = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if reply:
                self.reply(*reply)

        def reply(self, status, body, headers=None, cut=None):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[:cut])
            self.close_connection = cut is not None

        def log_message(self, *_):
            pass

        do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = handle_any

    Handler.disable_nagle_algorithm = True
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Minio:
    def __init__(self, folder):
        if not MINIO:
            if os.environ.get("REQUIRE_MINIO"):
                pytest.fail("MinIO is not installed, and these tests must run")
            pytest.skip("MinIO is not installed; it takes micromamba, or minio on the PATH")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = subprocess.Popen(
            [MINIO, "server", "--address", f"127.0.0.1:{self.port}", "--certs-dir",
             folder / "certs", folder / "data"],
            env={"HOME": str(folder), "MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD,
                 "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"},
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(self.is_ready)

    def is_ready(self):
        with contextlib.suppress(OSError):
            return self.send("GET", "/", status=None).status == 200

    def stop(self):
        self.process.kill()
        self.process.wait()

    def forward(self, method, target, body, headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, target, body, headers)
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply

    def send(self, method, path, query=None, body=b"", headers=None, status=(200, 204)):
        """One request, signed as AWS's version 4 has it."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {"host": f"127.0.0.1:{self.port}", "x-amz-date": now,
                   "content-md5": base64.b64encode(hashlib.md5(body).digest()).decode(),
                   "x-amz-content-sha256": hashlib.sha256(body).hexdigest()} | (headers or {})
        names, scope = sorted(headers), f"{now[:8]}/us-east-1/s3/aws4_request"
        search = "&".join(f"{name}={quote(value, safe='')}"
                          for name, value in sorted((query or {}).items()))
        canonical = "\n".join([method, quote(path), search,
                               *(f"{name}:{headers[name]}" for name in names), "", ";".join(names),
                               headers["x-amz-content-sha256"]])
        key = f"AWS4{PASSWORD}".encode()
        for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n"
                     + hashlib.sha256(canonical.encode()).hexdigest()):
            key = hmac.digest(key, part.encode(), "sha256")
        headers["authorization"] = (f"AWS4-HMAC-SHA256 Credential={USER}/{scope}, "
                                    f"SignedHeaders={';'.join(names)}, Signature={key.hex()}")
        reply = self.forward(method, f"{quote(path)}?{search}", body, headers)
        assert status is None or reply.status in status, reply.body
        return reply


class Bucket:
    """A new bucket. `options` make the program use it."""

    def __init__(self, minio, locked, prefix="legal/copy"):
        self.minio, self.name, self.prefix = minio, uuid.uuid4().hex, prefix + "/"
        minio.send("PUT", f"/{self.name}",
                   headers={"x-amz-bucket-object-lock-enabled": "true"} if locked else {})
        self.address = f"s3://{self.name}/{prefix}"
        self.options = self.through(minio.url)

    @staticmethod
    def through(endpoint):
        return {"env": {"AWS_ACCESS_KEY_ID": USER, "AWS_SECRET_ACCESS_KEY": PASSWORD,
                        "AWS_ENDPOINT_URL": endpoint}}

    def send(self, method, name, *args, **options):
        return self.minio.send(method, f"/{self.name}/{self.prefix}{name}", *args, **options)

    def versions(self, start=""):
        """(name, version) of each, the newest version of a name first."""
        reply = self.minio.send("GET", f"/{self.name}",
                                {"versions": "", "prefix": self.prefix + start})
        return [(row.findtext("{*}Key").removeprefix(self.prefix), row.findtext("{*}VersionId"))
                for row in ElementTree.fromstring(reply.body).findall("{*}Version")]

    def locks(self, start=""):
        """Of each: its mode, until when, and whether it is held."""
        found = []
        for name, version in self.versions(start):
            header = self.send("HEAD", name, {"versionId": version}).getheader
            found.append((header("x-amz-object-lock-mode"),
                          datetime.fromisoformat(header("x-amz-object-lock-retain-until-date")),
                          header("x-amz-object-lock-legal-hold") == "ON"))
        return found

    def shorten_locks(self, seconds, start=""):
        """Lets time pass, as only a lock for governance allows."""
        until = datetime.fromtimestamp(int(time.time()) + seconds, timezone.utc)
        body = ("<Retention><Mode>GOVERNANCE</Mode><RetainUntilDate>"
                f"{until:%Y-%m-%dT%H:%M:%SZ}</RetainUntilDate></Retention>").encode()
        for name, version in self.versions(start):
            self.send("PUT", name, {"retention": "", "versionId": version}, body,
                      {"x-amz-bypass-governance-retention": "true"})
        return until


class Relay:
    """Stands before MinIO, keeps what it is sent, and lets `meddle` answer in its place."""

    def __init__(self, minio):
        self.minio, self.requests, self.meddle = minio, [], lambda request, forward: None

    def __call__(self, request, body):
        def forward():
            reply = self.minio.forward(request.command, request.path, body, {
                name: value for name, value in request.headers.items() if name != "Expect"})
            return reply.status, reply.body, {name: value for name, value in reply.getheaders()
                                              if name != "Transfer-Encoding"}

        self.requests.append((request.command, request.path, request.headers, len(body)))
        meddled = self.meddle(request, forward)
        return None if meddled is True else meddled or forward()

    def count(self, method, pattern):
        return sum(sent == method and bool(re.search(pattern, path))
                   for sent, path, *_ in self.requests)


class Authority:
    """`openssl ts`, with a root and a signer of its own."""

    def __init__(self, folder, days=3650):
        self.folder, self.root, self.prefix = folder, folder / "root.pem", ()
        write(folder / "serial", "01\n")
        write(folder / "config", "[tsa]\ndefault_tsa = it\n[it]\nserial = serial\n"
              "signer_cert = signer.pem\nsigner_key = signer.key\nsigner_digest = sha256\n"
              "default_policy = 1.2.3.4\ndigests = sha256\ness_cert_id_alg = sha256\n")
        new = ("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
               "-days", str(days))
        self.openssl(*new, "-subj", "/CN=Test root", "-keyout", "root.key", "-out", "root.pem")
        self.openssl(*new, "-subj", "/CN=Test stamps", "-keyout", "signer.key", "-out",
                     "signer.pem", "-CA", "root.pem", "-CAkey", "root.key", "-addext",
                     "extendedKeyUsage=critical,timeStamping", "-addext",
                     "basicConstraints=CA:FALSE")

    def openssl(self, *args, **options):
        return subprocess.run([*self.prefix, "openssl", *args], cwd=self.folder, check=True,
                              capture_output=True, **options).stdout

    def __call__(self, request, body):
        assert request.headers["Content-Type"] == "application/timestamp-query"
        return 200, self.openssl("ts", "-reply", "-config", "config", "-queryfile", "/dev/stdin",
                                 input=body), {"Content-Type": "application/timestamp-reply"}


class WebWitness(dict):
    """Keeps what is PUT, and never replaces it."""

    def __call__(self, request, body):
        if request.command == "GET":
            return (200, self[request.path]) if request.path in self else (404, b"")
        assert request.command == "PUT" and request.headers["If-None-Match"] == "*"
        return (201 if self.setdefault(request.path, body) is body else 412), b""
