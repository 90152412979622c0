"""A cluster that loses nodes, shards or documents, or turns requests away."""
import base64
import json
import re
import shutil
import signal
import socket
import ssl
import subprocess

import pytest

from disposal_tools import DUE, Dated
from harness import Archive, call, files_under, write
from servers import serving

DOOMED = b"xqzdoomedqzx"


def archive_with(tmp_path, name, settings, count=70):
    """Its items fill several blocks of rows, and so reach each partition."""
    archive = Dated.create(tmp_path / name)
    archive.share = tmp_path / f"{name}-share"
    archive.configure(settings)
    archive.save(archive.share, {f"{n}.txt": f"common word{n}" for n in range(count)})
    archive.index = archive.summary("cluster", status=None)["index"]
    return archive


def failure(archive, *args):
    done = archive.run(*args, status=1)
    assert args[0] != "search" or done.stdout == b""
    return done.stderr.decode()


class Proxy:
    """Stands before the cluster, and lets `meddle` answer in its place."""

    def __init__(self, cluster):
        self.cluster, self.meddle = cluster, lambda request, body: None

    def __call__(self, request, body):
        return self.meddle(request, body) or self.cluster.send(request.command, request.path, body)


def test_a_node_is_killed_and_a_disposal_waits_for_it(cluster, tmp_path):
    proxy = Proxy(cluster)
    with serving(proxy) as url:
        mirrored = archive_with(tmp_path, "mirrored",
                                cluster.settings(nodes=f"{cluster.urls[1]}, {url}", partitions=2))
        bare = archive_with(tmp_path, "bare", cluster.settings(partitions=2, mirrors=0))
        cluster.ask("PUT", f"/{bare.index}/_settings",
                    {"routing.allocation.total_shards_per_node": 1})
        cluster.await_nodes(2)
        mirrored.save(mirrored.share, {"memo.txt": b"common " + DOOMED})
        cluster.ask("POST", f"/{mirrored.index}/_flush")
        assert cluster.holding(DOOMED) == {"n0", "n1"}
        mirrored.save(mirrored.share, {"memo.txt": b"common again " + DOOMED})
        mirrored.save(mirrored.share, {"memo.txt": "common, and revised"})
        assert cluster.holding(DOOMED) == {"n0", "n1"}
        mirrored.day = DUE
        plan = mirrored.plan()["plan"]
        mirrored.run("dispose", "approve", plan)

        cluster.kill(1)
        try:
            assert mirrored.count("common") == 73
            cluster.await_nodes(1)
            assert "partition of the index is missing" in failure(bare, "search", "common")
            assert not bare.summary("status", status=1)["searchable"]
            write(bare.share / "late.txt", "common latecomer")
            assert bare.ingest(bare.share, status=1)["stored"] == 1
            assert "in force" in bare.warned("hold", "place", "Suit", "--query", "latecomer",
                                             "--reason", "subpoena")
            mirrored.save(mirrored.share, {"late.txt": "common latecomer"})
            assert mirrored.count("common latecomer") == 1
            assert [row["about"] for row in mirrored.summary("health", status=1)["reasons"]
                    if row["check"] == "cluster"] == ["nodes"]
            said = failure(mirrored, "dispose", "run", plan)
            assert "nothing was destroyed" in said and "do not answer: n1" in said
        finally:
            cluster.start(1)
            cluster.await_nodes(2)
        assert bare.ingest(bare.share)["stored"] == 0 and bare.count("common") == 71

        # The cluster fails after the point of no return.
        mirrored.configure(cluster.settings(nodes=url))
        proxy.meddle = lambda request, body: b'"delete"' in body and (403, b'{"error": "not now"}')
        plan = mirrored.plan()["plan"]
        mirrored.run("dispose", "approve", plan)
        assert "traces are not all removed" in failure(mirrored, "dispose", "run", plan)
        assert mirrored.summary("certificate", plan)["finished"] is None
        assert mirrored.count("common") == 72
        mirrored.save(mirrored.share, {"later.txt": "common"})
        assert mirrored.count("common") == 73 and cluster.holding(DOOMED) == {"n0", "n1"}

        proxy.meddle = lambda request, body: None
        mirrored.run("dispose", "run", plan)
        assert cluster.holding(DOOMED) == set()
        assert [path for path in files_under(mirrored.path) if DOOMED in path.read_bytes()] == []
        assert mirrored.summary("certificate", plan)["finished"]
        assert mirrored.count("comm*") == 73 and mirrored.count("xqz* OR again") == 0
        assert mirrored.summary("cluster")["troubles"] == []

        # As from a snapshot: a destroyed item is back and the newest is gone, so the count fits.
        path = f"/{mirrored.index}"
        (hit,) = cluster.ask("GET", f"{path}/_search?sort=row:desc&size=1")["hits"]["hits"]
        (note,) = json.loads((mirrored.path / "config/cluster.json").read_text())
        cluster.ask("DELETE", f"{path}/_doc/{hit['_id']}?routing={hit['_routing']}")
        cluster.ask("POST", f"{path}/_doc?routing=2", {"row": 70, "run": note["runs"][0]})
        cluster.ask("POST", f"{path}/_refresh")
        assert cluster.ask("GET", f"{path}/_count")["count"] == 73
        assert "lacks 1 of the 73 items" in failure(mirrored, "search", "common")


def test_an_index_that_does_not_fit_the_rows_fails_every_search(cluster, tmp_path):
    archive = archive_with(tmp_path, "archive", cluster.settings(mirrors=0), count=5)
    name = archive.index
    cluster.ask("PUT", f"/{name}/_settings", {"blocks.write": True})
    cluster.ask("POST", f"/{name}/_clone/older")
    cluster.ask("PUT", f"/{name}/_settings", {"blocks.write": False})
    archive.save(archive.share, {"new.txt": "common"})

    (hit,) = cluster.ask("GET", f"/{name}/_search?q=w:word3")["hits"]["hits"]
    cluster.ask("DELETE", f"/{name}/_doc/{hit['_id']}?routing={hit['_routing']}&refresh=true")
    for query in ("common", "absent", "word1 W/2 common"):
        assert "lacks 1 of the 6 items" in failure(archive, "search", query)
    cluster.ask("DELETE", f"/{name}")
    assert "no longer has this archive's index" in failure(archive, "search", "common")
    cluster.ask("PUT", f"/{name}")
    assert "lacks 6 of the 6 items" in failure(archive, "search", "common")
    cluster.ask("DELETE", f"/{name}")
    cluster.ask("POST", f"/older/_clone/{name}")
    assert "lacks 1 of the 6 items" in failure(archive, "search", "common")
    cluster.ask("DELETE", "/older")

    shutil.rmtree(archive.path / "index")
    shutil.rmtree(archive.path / "state")
    archive.run("rebuild")
    assert archive.count("common") == 6 and cluster.send("GET", f"/{name}")[0] == 404


def test_copies_restores_and_drills_leave_the_index_alone(cluster, tmp_path):
    archive = Archive.create(tmp_path / "archive", "--recovery-key", tmp_path / "key")
    archive.configure(cluster.settings(mirrors=0))
    archive.ingest(write(tmp_path / "share/a.txt", "common").parent)
    name, indexes = archive.summary("cluster")["index"], cluster.ask("GET", "/_alias")
    archive.run("replicate", tmp_path / "replica")
    archive.run("drill", tmp_path / "replica")
    call("restore", tmp_path / "replica", tmp_path / "restored", "--recovery-key", tmp_path / "key")
    restored = Archive(tmp_path / "restored")
    assert restored.count("common") == 1 and cluster.ask("GET", "/_alias") == indexes
    assert restored.summary("cluster", status=1)["others"] == [name]

    copy = archive.copy(tmp_path / "copy")
    assert "belongs to another folder" in failure(copy, "search", "common")
    assert "belongs to another folder" in copy.warned("rebuild")
    assert copy.count("common") == 1 == archive.count("common")
    moved = copy.copy(tmp_path / "moved")
    (trouble,) = moved.summary("cluster", "adopt")["troubles"]
    assert trouble["about"] == name and "may still use it" in trouble["reason"]
    copy.run("cluster", "forget", name)
    assert "is in use" in archive.refusal("cluster", "drop", name)
    assert "no index of this archive's" in archive.refusal("cluster", "drop", "*")
    archive.run("cluster", "drop", copy.summary("cluster", status=1)["index"])
    assert cluster.ask("GET", "/_alias") == indexes

    # Both now take the index for theirs, as the clones of a machine would.
    twin = archive.copy(tmp_path / "twin")
    twin.run("cluster", "adopt")
    twin.ingest(write(tmp_path / "theirs/b.txt", "common stranger").parent)
    assert twin.count("common") == 2 and archive.count("common OR stranger") == 1
    ours = write(tmp_path / "ours/c.txt", "common").parent
    assert "another copy of this archive writes" in failure(archive, "ingest", ours)
    archive.run("rebuild")
    archive.ingest(ours)
    assert archive.count("stranger") == 0 and twin.count("stranger") == 1


def test_refused_documents_are_sent_again_or_reported(cluster, tmp_path):
    proxy, refused = Proxy(cluster), set()

    def grudge(request, body):
        """Turns away the first request whole, and then all but a few items of each."""
        if "/_bulk" not in request.path:
            return None
        if not refused:
            refused.add("the first")
            return 429, b"{}"
        actions = re.findall(rb".*\n.*\n", body)
        new = [action for action in actions if action not in refused][:2]
        refused.update(new)
        taken = [action for action in actions if action in refused and action not in new]
        answer = cluster.send("POST", request.path, b"".join(taken))[1] if taken else b"{}"
        outcomes = dict(zip(taken, json.loads(answer).get("items", [])))
        busy = {"index": {"status": 429, "error": {"type": "rejected_execution_exception"}}}
        return 200, json.dumps({"items": [outcomes.get(each, busy) for each in actions]}).encode()

    with serving(proxy) as url:
        archive = archive_with(tmp_path, "archive", cluster.settings(nodes=url, mirrors=0), count=1)
        for number in range(8):
            write(archive.share / f"more{number}.txt", "common more")
        proxy.meddle = lambda request, body: request.path == "/" and (
            200, b'{"cluster_uuid": "_na_"}')
        said = failure(archive, "ingest", archive.share)
        assert "all that was captured is kept" in said and "not yet joined" in said
        assert "not yet joined" in failure(archive, "rebuild")
        proxy.meddle = lambda request, body: None
        cluster.ask("PUT", f"/{archive.index}/_settings", {"blocks.write": True})
        said = failure(archive, "ingest", archive.share)
        assert "was not indexed" in said and "blocked" in said
        assert "behind the ledger" in archive.warned("search", "common", status=1)
        cluster.ask("PUT", f"/{archive.index}/_settings", {"blocks.write": False})
        proxy.meddle = grudge
        archive.ingest(archive.share)
        assert len(refused) == 1 + 8 and archive.count("common") == 9

        # A writer is killed when the cluster has its documents, and its rows are not committed.
        def kill(request, body):
            if "/_bulk" in request.path:
                cluster.send("POST", request.path + "&refresh=true", body)
                writer.kill()
                return 500, b"{}"

        write(archive.share / "last.txt", "common orphan")
        proxy.meddle = kill
        writer = archive.start("ingest", archive.share)
        writer.communicate()
        proxy.meddle = lambda request, body: None
        assert cluster.ask("GET", f"/{archive.index}/_count?q=w:orphan")["count"] == 1
        assert archive.printed("search", "common", "--count", status=1).split() in (["9"], [])
        archive.ingest(archive.share)
        assert archive.names("orphan") == ["last.txt"] and archive.count("common") == 10
        assert cluster.ask("GET", f"/{archive.index}/_count")["count"] == 10

        def lose_a_shard(request, body):
            answer = json.loads(cluster.send("POST", request.path, body)[1])
            answer["responses"][-1]["_shards"]["total"] += 1
            return 200, json.dumps(answer).encode()

        proxy.meddle = lose_a_shard
        assert "only 1 of the index's 2 shards" in failure(archive, "search", "common")


def test_tls_a_login_and_nodes_that_do_not_answer(cluster, tmp_path):
    pem, secret = tmp_path / "node.pem", write(tmp_path / "secret", "open sesame\n")
    subprocess.run(["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-subj", "/CN=node", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem],
                   check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    proxy, login = Proxy(cluster), f"Basic {base64.b64encode(b'ana:open sesame').decode()}"
    proxy.meddle = lambda request, body: request.headers["Authorization"] != login and (401, b"")
    with serving(proxy, tls) as url, socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {"nodes": url, "user": "ana", "password": f"file {secret}", "mirrors": 0}
        archive = archive_with(tmp_path, "archive", cluster.settings(roots=pem, **settings), 2)
        assert archive.count("common") == 2
        assert "sesame" not in archive.printed("config") + archive.printed("log", "--json")
        assert [path for path in files_under(archive.path) if b"sesame" in path.read_bytes()] == []
        write(secret, "open barley")
        assert "refuses the login" in failure(archive, "search", "common")
        archive.configure(cluster.settings(**settings))
        assert "certificate" in failure(archive, "search", "common")
        archive.configure(cluster.settings(user="ana", password=f"file {secret}"))
        proxies = {"no_proxy": "none.invalid", "http_proxy": url, "all_proxy": url}
        assert archive.printed("search", "common", "--count", env=proxies).split() == ["2"]

        mute = f"http://127.0.0.1:{silent.getsockname()[1]}"
        archive.configure(cluster.settings(nodes=mute, seconds=1))
        assert "timed out" in failure(archive, "search", "common")
        archive.run("hold", "place", "Suit", "--query", "word1", "--reason", "subpoena")
        archive.day = DUE
        assert "timed out" in failure(archive, "dispose", "plan")
        archive.day = 0
        assert "no node of the cluster answers" in failure(archive, "rebuild")
        assert archive.count("size>0") == 2
        write(archive.share / "new.txt", "common")
        with socket.create_server(("127.0.0.1", 0)) as hung:
            archive.configure(cluster.settings(nodes=f"http://127.0.0.1:{hung.getsockname()[1]}"))
            writer = archive.start("ingest", archive.share)
            hung.settimeout(300)
            with hung.accept()[0]:
                writer.send_signal(signal.SIGINT)
                assert b"stopped" in writer.communicate(timeout=50)[1]
        archive.configure(cluster.settings())
        archive.ingest(archive.share)
        archive.configure(cluster.settings(nodes=f"{mute} {cluster.urls[0]}", seconds=8))
        assert archive.count("common AND NOT word1") == 2


@pytest.mark.parametrize("lines, cause", [
    ("nodes = es1:9200", "give addresses such as"),
    ("nodes = https://ana:sesame@127.0.0.1:1", "may hold no login"),
    ("user = ana\ncluster.password = sesame", "may hold no secret"),
    ("nodes = http://node.invalid\ncluster.user = ana\ncluster.password = env P", "in the clear"),
    ("user = ana", "set both"),
    ("mirrors = two", "whole number from 0"),
    ("mirrors = 1\nCluster.Mirrors = 2", "set twice"),
    ("shards = 2", "no setting 'cluster.shards'"),
    ("prefix = a/*", "small letters"),
])
def test_wrong_settings_are_refused(archive, lines, cause):
    write(archive.path / "config/settings.conf", f"cluster.{lines}\n")
    said = archive.refusal("config", "apply")
    assert cause in said and "sesame" not in said
