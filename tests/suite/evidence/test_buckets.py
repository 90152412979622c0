"""Copies in S3, against MinIO: Object Lock, uploads in parts, and a network that fails."""
import json
import time
from datetime import datetime, timedelta, timezone

import pytest

from harness import Archive, call, flip, write
from samples import noise
from servers import PASSWORD, USER, Bucket, Relay, free_port, serving
from sites import holdings

CONTENT = "volumes/content-000001/000001.pack"


@pytest.fixture
def bucket(minio):
    return Bucket(minio, locked=True)


@pytest.fixture
def relay(minio):
    relay = Relay(minio)
    with serving(relay) as url:
        relay.options = Bucket.through(url)
        yield relay


def replicate(archive, bucket, *args, options=None, **more):
    return archive.summary("replicate", bucket.address, *args, **(options or bucket.options),
                           **more)


def days_left(bucket, start):
    return {round((until - datetime.now(timezone.utc)) / timedelta(days=1))
            for _, until, _ in bucket.locks(start)}


def held(bucket, start):
    return {is_held for *_, is_held in bucket.locks(start)}


def keep_for(archive, period):
    text = (f"zone = UTC\n[class All]\nauthority = The Act\nkeep = {period}\nthen = destroy\n"
            "[rule All]\nclass = All\nrecords = others\n")
    archive.run("policy", "apply", write(archive.path.parent / "test.policy", text),
                "--reason", "r")


@pytest.mark.parametrize("locked", [False, True])
def test_a_bucket_is_a_copy_like_any_other(site, minio, locked):
    bucket = Bucket(minio, locked, "odd name+=\u00e4/copy")
    assert replicate(site.archive, bucket)["lock"] == ("compliance" if locked else None)
    site.add("note.txt", b"a short note")
    assert 0 < replicate(site.archive, bucket)["bytes_sent"] < 3000
    before = bucket.versions()

    assert replicate(site.archive, bucket)["bytes_sent"] == 0

    assert bucket.versions() == before and len(dict(before)) == len(before)
    restored = site.restore(source=bucket.address, **bucket.options)
    assert holdings(restored) == holdings(site.archive)
    assert bucket.address in " ".join(json.loads(restored.said.stdout)["secrets"])
    assert site.archive.summary("drill", bucket.address, **bucket.options)["passed"]
    flip(site.archive.path / CONTENT)
    assert site.archive.summary("repair", bucket.address, **bucket.options)["mended"] == [CONTENT]


def test_a_pack_is_locked_until_its_earliest_due_date_and_the_ledger_outlasts_it(
        archive, share, bucket):
    keep_for(archive, "3 years from capture")
    archive.ingest(write(share / "memo.txt", "memo").parent)
    due = archive.summary("why", archive.only("memo")["id"])["due"]

    replicate(archive, bucket)

    ((mode, until, is_held),) = bucket.locks(CONTENT)
    assert (mode, until, is_held) == ("COMPLIANCE", datetime.fromisoformat(due), False)
    assert all(lock[1] >= until for start in ("ledger", "snapshots")
               for lock in bucket.locks(start))
    ((name, version),) = bucket.versions(CONTENT)
    bucket.send("DELETE", name, {"versionId": version}, status=(400, 403))

    keep_for(archive, "5 years from capture")
    assert replicate(archive, bucket)["locks_changed"] > 0
    assert bucket.locks(CONTENT)[0][1].year == until.year + 2
    keep_for(archive, "1 year from capture")
    assert replicate(archive, bucket)["troubles"] == []
    assert bucket.locks(CONTENT)[0][1].year == until.year + 2


def test_a_date_that_is_past_or_unknown_gives_90_days_and_is_renewed(site, bucket):
    replicate(site.archive, bucket, "--lock", "governance")
    assert days_left(bucket, "volumes") == {90}
    assert replicate(site.archive, bucket)["locks_changed"] == 0
    bucket.shorten_locks(30 * 86400, "volumes")

    report = replicate(site.archive, bucket, "--read-all")

    assert report["locks_changed"] == len(bucket.versions("volumes"))
    assert days_left(bucket, "volumes") == {90}
    assert {mode for mode, *_ in bucket.locks("volumes")} == {"GOVERNANCE"}


def test_legal_holds_follow_ours(site, bucket):
    replicate(site.archive, bucket)
    site.archive.run("hold", "place", "suit", "--ids", site.archive.only("doomedword")["id"],
                     "--reason", "r")

    replicate(site.archive, bucket)

    assert all(held(bucket, start) == {True} for start in (CONTENT, "volumes/register", "ledger"))
    assert held(bucket, "volumes/content-000002") == {False} and True in held(bucket, "snapshots")
    ((name, version),) = bucket.versions(CONTENT)
    bucket.send("PUT", name, {"legal-hold": "", "versionId": version},
                b"<LegalHold><Status>OFF</Status></LegalHold>")
    assert replicate(site.archive, bucket)["locks_changed"] == 1 and held(bucket, CONTENT) == {True}

    site.archive.run("hold", "release", "suit", "--reason", "settled")
    for path in (site.archive.path / "index").glob("*"):
        path.unlink()
    site.archive.run("replicate", **bucket.options, status=1)
    assert held(bucket, CONTENT) == {True}
    site.archive.run("rebuild")
    replicate(site.archive, bucket)
    assert [held(bucket, start) for start in ("volumes", "ledger", "snapshots")] == [{False}] * 3


def test_a_hold_reaches_the_pack_that_a_held_patch_is_built_on(tmp_path, share, bucket):
    archive = Archive.create(tmp_path / "archive", "--cap", "1MB")
    base = noise(100_000)
    archive.ingest(write(share / "report.bin", base).parent)
    archive.ingest(write(share / "report.bin", base + b"more").parent)
    archive.ingest(write(share / "unheld.bin", noise(100_000, 1)).parent)
    newest = archive.only("name:report.bin", "--latest")["id"]
    archive.run("hold", "place", "suit", "--ids", newest, "--reason", "r")

    replicate(archive, bucket)

    assert [is_held for *_, is_held in bucket.locks("volumes/content")] == [True, True, False]


def test_destroyed_records_stay_named_until_their_lock_ends(site, bucket):
    replicate(site.archive, bucket, "--lock", "governance")
    plan = site.dispose()["plan"]

    report = replicate(site.archive, bucket)

    assert report["holds_destroyed"] and len(bucket.versions(CONTENT)) == 2
    assert site.archive.rows("copies", "list")[0]["locked_until"] == report["locked_until"]
    assert len(site.archive.summary("certificate", plan)["copies"]) == 1
    site.archive.run("health", "--skip", "verification,drills")

    until = bucket.shorten_locks(2, "volumes")
    time.sleep(max(until.timestamp() - time.time(), 0) + 0.1)
    assert not replicate(site.archive, bucket, "--read-all")["holds_destroyed"]
    assert len(bucket.versions(CONTENT)) == 1 and days_left(bucket, CONTENT) == {90}
    assert site.archive.summary("certificate", plan)["copies"] == []
    assert holdings(site.restore(source=bucket.address, **bucket.options)) == holdings(site.archive)


def test_whoever_has_the_credentials_cannot_hide_or_replace_a_locked_copy(site, bucket):
    replicate(site.archive, bucket)
    for name, _ in bucket.versions():
        bucket.send("PUT", name, body=b"ransom")
        bucket.send("DELETE", name)

    restored = site.restore(source=bucket.address, **bucket.options)

    assert holdings(restored) == holdings(site.archive)
    assert replicate(site.archive, bucket)["bytes_sent"] == 0


def test_a_large_pack_goes_in_parts_and_every_request_is_as_amazon_demands(
        archive, share, bucket, relay):
    archive.ingest(write(share / "large.bin", noise(20_000_000)).parent)
    relay.meddle = lambda request, _: "uploadId" in request.path and request.command != "PUT" and (
        200 if request.command == "POST" else 403,
        b"<Error><Code>InternalError</Code><Message>late</Message></Error>")
    assert "InternalError" in archive.warned("replicate", bucket.address, **relay.options, status=1)
    relay.meddle = lambda *_: None

    assert replicate(archive, bucket, options=relay.options)["packs_sent"] >= 1

    assert relay.count("PUT", "partNumber=2") == 2 and relay.count("DELETE", "uploadId") == 2
    ((name, _),) = bucket.versions(CONTENT)
    assert b"<Upload>" not in bucket.minio.send("GET", f"/{bucket.name}", {
        "uploads": "", "prefix": bucket.prefix + name}).body
    assert days_left(bucket, CONTENT) == {90}
    for method, path, headers, _ in relay.requests:
        assert len(headers["x-amz-content-sha256"]) == 64
        assert ("Content-MD5" in headers) == (method in ("PUT", "POST"))
        creates = (method, "?" in path) == ("PUT", False) or (method, "uploadId" in path) == (
            "POST", True)
        assert (headers["If-None-Match"] == "*") == creates
    assert archive.summary("drill", bucket.address, **relay.options)["passed"]


def test_a_listing_of_several_pages(site, minio):
    bucket = Bucket(minio, locked=False)
    replicate(site.archive, bucket)
    for n in range(1000):
        bucket.send("PUT", f"other/{n}", body=b"x")

    assert replicate(site.archive, bucket)["bytes_sent"] == 0


def test_passing_faults_of_the_network_are_ridden_out(site, bucket, relay):
    tries = {}

    def meddle(request, forward):
        asked = request.command, request.path
        count = tries[asked] = tries.get(asked, 0) + 1
        if count == 1:
            return 503, b"", {"Retry-After": "0"}
        if count == 2 and "content-000002" in request.path and request.command != "HEAD":
            status, body, headers = forward()
            if request.command == "GET":
                request.reply(status, body, headers, cut=len(body) // 2)
            request.close_connection = True
            return True

    relay.meddle = meddle

    replicate(site.archive, bucket, options=relay.options)

    assert len(dict(bucket.versions())) == len(bucket.versions())
    tries.clear()
    assert holdings(site.restore(source=bucket.address, **relay.options)) == holdings(site.archive)


def test_a_bucket_that_keeps_throttling_loses_nothing_and_the_next_run_goes_on(site, bucket, relay):
    slow_down = (503, b"<Error><Code>SlowDown</Code><Message>Less</Message></Error>",
                 {"Retry-After": "0"})
    relay.meddle = lambda request, _: "register" in request.path and slow_down

    said = site.archive.warned("replicate", bucket.address, **relay.options, status=1)

    assert "SlowDown" in said and "throttled after 7 tries" in said
    assert bucket.versions("snapshots") == []
    assert "SlowDown" in site.archive.printed("health", status=1)
    assert b"never finished" in site.restore(source=bucket.address, **bucket.options,
                                             status=1).said.stderr
    relay.meddle = lambda *_: None
    assert replicate(site.archive, bucket, options=relay.options)["bytes_sent"] < 20_000
    assert holdings(site.restore(source=bucket.address, **bucket.options)) == holdings(site.archive)


def test_what_reads_back_otherwise_is_no_copy(site, bucket, relay):
    def meddle(request, forward):
        if request.command == "GET" and CONTENT in request.path:
            status, body, headers = forward()
            return status, body[:-1] + bytes([body[-1] ^ 1]), headers

    relay.meddle = meddle

    assert "does not read back" in site.archive.warned("replicate", bucket.address,
                                                       **relay.options, status=1)
    assert bucket.versions("snapshots") == []


def test_each_wrong_setting_is_named_and_no_secret_is(site, minio, bucket, tmp_path):
    def said(address=bucket.address, *args, status=1, **env):
        text = site.archive.warned("replicate", address, *args, status=status,
                                   env=bucket.options["env"] | env)
        assert PASSWORD not in text and "wrongsecret" not in text
        return text

    assert "cannot reach" in said(AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_port()}")
    assert "SignatureDoesNotMatch" in said(AWS_SECRET_ACCESS_KEY="wrongsecret")
    assert "NoSuchBucket" in said("s3://absent-bucket")
    assert "needs credentials" in said(status=2, AWS_ACCESS_KEY_ID="")
    assert "no login" in said(status=2, AWS_ENDPOINT_URL="http://me:wrongsecret@127.0.0.1:1")
    assert "s3://BUCKET" in said("s3://", status=2)
    assert "does not have Object Lock" in said(Bucket(minio, False).address, "--lock", "compliance",
                                               status=2)
    with serving(lambda *_: (200, b"<html><body>Please log in</body></html>")) as url:
        assert "check the endpoint" in said(AWS_ENDPOINT_URL=url)
    assert site.archive.rows("copies", "list") == []
    replicate(Archive.create(tmp_path / "other"), bucket)
    assert "another archive" in said(status=2)


def test_the_endpoint_and_profile_are_remembered_and_the_secret_is_not(site, minio, bucket):
    file = write(site.folder / "credentials", "\ufeff[default]\r\naws_access_key_id = x\r\n\r\n"
                 f"[vault]\r\naws_access_key_id = {USER}\r\naws_secret_access_key={PASSWORD} \r\n")
    options = {"env": {"AWS_SHARED_CREDENTIALS_FILE": str(file)}}
    where = (bucket.address + "/", "--endpoint", minio.url + "/", "--profile", "vault")
    site.archive.run("replicate", *where, **options)
    site.add("note.txt", b"a short note")

    assert site.archive.summary("replicate", **options)["bytes_sent"] > 0

    assert PASSWORD not in site.archive.printed("log", "--json")
    call("restore", where[0], site.folder / "restored", *where[1:], "--recovery-key", site.key,
         **options)


def test_a_witness_in_a_bucket_keeps_its_word_though_it_is_deleted(site, bucket, tmp_path):
    site.archive.run("witness", "add", bucket.address, **bucket.options)
    old = site.archive.copy(tmp_path / "old")
    site.add("note.txt", b"a short note")
    site.archive.run("witness", "publish", **bucket.options)
    for name, _ in bucket.versions():
        bucket.send("DELETE", name)

    site.archive.run("verify", **bucket.options)
    assert "rolled back" in old.printed("verify", **bucket.options, status=1)
    assert min(days_left(bucket, "")) > 3650
