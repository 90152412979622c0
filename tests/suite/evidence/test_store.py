"""Bytes are stored once, encrypted, as patches where that helps, and under the cap."""
import pytest

from harness import Archive, files_under, write
from samples import mail, noise, prose

FRAME = 262_144
MB = 1_000_000


def content_bytes(archive):
    return archive.summary("status")["content_bytes"]


def test_sizes_at_every_boundary_come_back(archive, share):
    sizes = [0, 1, 511, 512, *range(FRAME - 16, FRAME + 2, 3), 2**20, 2**20 + 1, 16 * MB + 1]
    for size in sizes:
        write(share / f"{size}.bin", noise(size, size))
    archive.ingest(share)

    hits = archive.rows("search", "ext:bin")

    assert sorted(hit["size"] for hit in hits) == sizes
    assert all(archive.get(hit["id"]) == noise(hit["size"], hit["size"]) for hit in hits)


def test_copies_are_records_of_one_object(archive, share):
    content = noise(MB)
    write(share / "ann/a.bin", content)
    write(share / "ann/b.bin", content)
    write(share / "bob/c.bin", content)

    archive.ingest(share / "ann", "--custodian", "Ann")
    archive.ingest(share / "bob", "--custodian", "Bob")

    assert archive.contents("ext:bin") == [content] * 3
    assert content_bytes(archive) < 1.01 * MB


def test_text_is_compressed(archive, share):
    write(share / "log.txt", "the same line again\n" * 50_000)
    archive.ingest(share)

    assert content_bytes(archive) < 10_000


def test_evidence_shows_no_content_name_or_custodian(archive, share):
    raw = noise(5000)
    write(share / "whistleblower.txt", "embezzlement")
    write(share / "raw.bin", raw)
    write(share / "m.eml", bytes(mail("short", Subject="kickback")))
    archive.ingest(share, "--custodian", "Treasurer")
    digest = archive.only("embezzlement")["sha256"]

    stored = b"".join(path.read_bytes() for path in archive.evidence())

    for secret in (b"whistleblower", b"embezzlement", b"kickback", b"Treasurer", raw[100:116],
                   digest.encode(), bytes.fromhex(digest)):
        assert secret not in stored


def test_versions_are_patches_and_a_long_chain_starts_afresh(archive, share):
    versions = [noise(200_000)]
    for number in range(35):
        at = 5000 * number
        versions.append(versions[-1][:at] + b"inserted %d" % number + versions[-1][at:])
    for version in versions:
        write(share / "deal.bin", version)
        archive.ingest(share)

    assert 400_000 < content_bytes(archive) < 420_000
    assert archive.contents("deal") == versions


def test_a_renamed_and_unrelated_version_still_comes_back(archive, share):
    versions = [noise(50_000, 1), noise(50_000, 2), b"", noise(50_000, 1) + b"more"]
    for version in versions:
        write(share / "deal.bin", version)
        archive.ingest(share)

    assert archive.contents("deal") == versions


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """An archive with the least cap, several times full of every kind of thing."""
    folder = tmp_path_factory.mktemp("capped")
    archive = Archive.create(folder / "archive", "--cap", "1MB")
    for part in range(2):
        for number in range(3000 * part, 3000 * (part + 1)):
            write(folder / f"share/{'deep-' * 30}/{number}.txt", f"memo {prose(60, number)}")
        write(folder / f"share/large{part}.bin", noise(2_500_000, part))
        archive.ingest(folder / "share")
    return archive


def test_nothing_passes_the_cap(capped):
    volumes = list((capped.path / "volumes").iterdir())
    databases = [path.name for path in (capped.path / "index").glob("*.db")]

    for kind in ("content", "register"):
        assert sum(volume.name.startswith(kind) for volume in volumes) > 1
    for kind in ("catalog", "shard"):
        assert sum(name.startswith(kind) for name in databases) > 1
    assert max(sum(p.stat().st_size for p in files_under(volume)) for volume in volumes) <= MB
    assert max(p.stat().st_size for p in files_under(capped.path / "index", capped.path / "state",
                                                     capped.path / "ledger")) <= MB


def test_all_is_found_and_returned_across_volumes_and_shards(capped):
    assert capped.count("memo") == 6000
    assert capped.contents("name:4321") == [f"memo {prose(60, 4321)}".encode()]
    assert capped.contents("large?") == [noise(2_500_000, part) for part in range(2)]
    assert capped.summary("verify")["records"] == 6002
    assert capped.ingest(capped.path.parent / "share")["unchanged"] == 6002
