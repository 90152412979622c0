"""What destroying records does to the packs, whatever plan it was that named them."""
import random
import shutil
import subprocess

import pytest

from evidence_tools import snapshot, traces, verified
from harness import ENVIRONMENT, PROGRAM, Archive, files_under, flip, write
from samples import mail, noise

BODY = noise(3000).hex()


def destroy(archive, *ids, status=0):
    done = subprocess.run([PROGRAM.parent / "tests/destroy", archive.path, *ids], text=True,
                          capture_output=True, env=ENVIRONMENT)
    assert done.returncode == status, done.stderr
    return done.stderr


def ids_of(archive, query):
    return [hit["id"] for hit in archive.rows("search", query)]


def sizes(archive):
    return {folder.name: sum(path.stat().st_size for path in files_under(folder))
            for folder in (archive.path / "volumes").iterdir()}


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.full),
                                  pytest.param(3, marks=pytest.mark.full)])
def test_versions_outlive_the_bases_of_their_patches(archive, share, seed):
    """Two documents start from one object, so that their patches are siblings."""
    kept = {}
    for version in range(5):
        for name in "ab":
            word = f"edit{name}{version}x" if version else "origin"
            write(share / f"{name}.txt", f"{word} {BODY}")
        archive.ingest(share)
    for hit in archive.rows("search", "size>0"):
        kept[hit["id"]] = archive.get(hit["id"])
    assert sizes(archive)["content-000001"] < 2 * len(BODY)
    order = [ids_of(archive, "origin")]
    rest = random.Random(seed).sample(sorted(set(kept) - set(order[0])), 7)
    order += [rest[:1], rest[1:4], rest[4:]]

    for doomed in order:
        destroy(archive, *doomed)

        words = [kept.pop(record).split()[0].decode() + " " for record in doomed]
        store = verified(archive)
        assert {record: store.read(store.address(record)) for record in kept} == kept
        assert traces(archive, *words) == []
        assert sizes(archive)["content-000001"] < 2 * len(BODY)
    archive.run("verify")
    assert {record: archive.get(record) for record in kept} == kept


def test_a_shared_object_lives_until_its_last_record_goes(archive, share):
    write(share / "loose.txt", "sharedword")
    write(share / "cover.eml", bytes(mail("coverword", [("inner.txt", b"sharedword")])))
    archive.ingest(share)
    loose, cover = (archive.only(query)["id"] for query in ("name:loose.txt", "coverword"))

    destroy(archive, loose)
    assert archive.contents("sharedword") == [b"sharedword"]
    assert traces(archive, "sharedword", "loose.txt", "inner.txt") == ["sharedword", "inner.txt"]
    destroy(archive, cover)

    assert traces(archive, "sharedword", "coverword", "inner.txt", "cover.eml") == []
    assert archive.summary("verify")["destroyed"] == 2
    assert verified(archive).records() == []


def test_a_name_goes_from_the_crawls_that_gave_it(archive, share):
    single = write(share / "loneword.txt", "first")
    archive.ingest(single)
    write(single, "second")
    archive.ingest(single)

    destroy(archive, *ids_of(archive, "first"))
    assert len(archive.rows("crawls")) == 2 and archive.contents("second") == [b"second"]
    destroy(archive, *ids_of(archive, "second"))

    assert traces(archive, "loneword") == []
    archive.run("verify")


def test_lists_of_known_files_are_not_taken_for_leftovers(archive, share, tmp_path):
    write(share / "doomed.txt", "doomed")
    archive.ingest(share)
    listed = write(tmp_path / "list.txt", "".join(f"{n:064x}\n" for n in range(1, 600)))
    archive.run("known", "add", listed)

    destroy(archive, *ids_of(archive, "doomed"))

    verified(archive)
    archive.run("verify")


@pytest.fixture(scope="module")
def spread_original(tmp_path_factory):
    """Several sealed volumes, one record that spans two of them, and many small ones."""
    folder = tmp_path_factory.mktemp("spread")
    archive = Archive.create(folder / "archive", "--cap", "1MB")
    rng = random.Random(5)
    for n in range(40):
        write(folder / f"share/{n:02}.bin", rng.randbytes(40_000))
    write(folder / "share/large.bin", rng.randbytes(1_200_000))
    write(folder / "share/tiny.txt", "tinyword")
    archive.ingest(folder / "share")
    write(folder / "checkpoint", archive.run("checkpoint").stdout)
    return archive


@pytest.fixture
def spread(spread_original, tmp_path):
    archive = spread_original.copy(tmp_path / "archive")
    archive.checkpoint = spread_original.path.parent / "checkpoint"
    return archive


def changed_packs(archive, before, kind):
    after = snapshot(archive, "volumes")
    return [name for name, content in before.items()
            if name.startswith(f"volumes/{kind}") and name.endswith(".pack")
            and after[name] != content]


def test_only_the_packs_that_held_a_record_change_and_their_volumes_are_sealed_again(spread):
    before, room = snapshot(spread, "volumes"), sum(sizes(spread).values())
    assert "volumes/content-000001/MANIFEST" in before

    destroy(spread, *ids_of(spread, "name:03.bin"))
    assert len(changed_packs(spread, before, "content")) == 1
    destroy(spread, *ids_of(spread, "name:large.bin OR name:04.bin OR tinyword"))

    assert room - sum(sizes(spread).values()) > 1_270_000
    assert max(sizes(spread).values()) <= 1_000_000
    spread.run("verify", "--checkpoint", spread.checkpoint)
    assert len(verified(spread).records()) == 38
    subprocess.run(["sha256sum", "--quiet", "-c", "MANIFEST"], check=True,
                   cwd=spread.path / "volumes/content-000001")


@pytest.mark.parametrize("victim", ["content-000001/000001.pack", "register-000001/000001.pack"])
@pytest.mark.parametrize("harm", [flip, lambda path: path.unlink()], ids=["flipped", "missing"])
def test_damage_stops_it_before_anything_changes(spread, victim, harm):
    doomed = ids_of(spread, "name:00.bin")
    harm(spread.path / "volumes" / victim)
    before = snapshot(spread)

    assert "nothing was destroyed" in destroy(spread, *doomed, status=1)

    assert snapshot(spread) == before


def test_a_pack_that_is_put_back_is_found_out(spread):
    before = snapshot(spread, "volumes")
    destroy(spread, *ids_of(spread, "tinyword"))

    for name in changed_packs(spread, before, "register"):
        write(spread.path / name, before[name])

    assert "was destroyed, and yet is there" in spread.printed("verify", status=1)


def test_one_damaged_byte_of_a_map_costs_no_record(archive, share):
    write(share / "a.txt", "doomed")
    write(share / "b.txt", "survivor")
    archive.ingest(share)
    destroy(archive, *ids_of(archive, "doomed"))
    (survivor,) = ids_of(archive, "survivor")
    pack = archive.path / "volumes/content-000001/000001.pack"

    for at in (4, 20, -130, -40, -16, -8):
        flip(pack, at)
        assert archive.get(survivor) == b"survivor"
        flip(pack, at)
    flip(pack, -40)
    archive.run("verify", status=1)


def test_a_survivor_is_read_while_only_some_packs_are_replaced(archive, share):
    """Its old pack has it as a patch, and its base has left the new one."""
    write(share / "a.txt", f"early {BODY}")
    write(share / "other.txt", "bystander")
    archive.ingest(share)
    destroy(archive, *ids_of(archive, "bystander"))
    write(share / "a.txt", f"late {BODY}")
    archive.ingest(share)
    pack = archive.path / "volumes/content-000001/000002.pack"
    patch = pack.read_bytes()
    assert len(patch) < 1000
    destroy(archive, *ids_of(archive, "early"))

    shutil.move(pack, f"{pack}.next")
    write(pack, patch)

    assert archive.contents("late") == [f"late {BODY}".encode()]


def test_a_tag_s_note_goes_with_the_last_record_that_it_was_set_on(archive, share):
    for name in "abc":
        write(share / f"{name}.txt", f"memo {name}")
    archive.ingest(share)
    a, b, c = ids_of(archive, "memo")
    archive.run("tag", "add", "health", a, b, "--note", "diagnosisword")
    archive.run("tag", "add", "all", a, b, c, "--note", "commonword")
    archive.run("tag", "remove", "all", a, b, "--note", "removalword")

    destroy(archive, a)
    assert ids_of(archive, "note:diagnosisword") == [b]
    destroy(archive, b)

    assert traces(archive, "diagnosisword", "removalword", "commonword") == ["commonword"]
    for command in "verify", "log", "rebuild":
        archive.run(command)
        assert ids_of(archive, "tag:all") == [c]
    verified(archive)


def test_versions_that_must_stand_alone_take_no_volume_past_the_cap(tmp_path, share):
    """The first later version, which becomes the base of the others, has little of the old one."""
    archive, old = Archive.create(tmp_path / "archive", "--cap", "1MB"), noise(100_000)
    paths = [write(share / f"{number:02}.bin", old) for number in range(12)]
    archive.ingest(share)
    bases = ids_of(archive, "size>0")
    later = [old[:5000], *(old + bytes([number]) for number in range(11))]
    for path, content in zip(paths, later):
        write(path, content)
    archive.ingest(share)
    before = snapshot(archive)

    assert "raise the cap" in destroy(archive, *bases, status=1)

    assert snapshot(archive) == before
    archive.run("cap", "2MB")
    destroy(archive, *bases)
    assert archive.contents("size>0") == later
    assert 1_000_000 < max(sizes(archive).values()) <= 2_000_000


def test_a_volume_filled_under_a_higher_cap_has_room_for_its_map(tmp_path, share):
    archive = Archive.create(tmp_path / "archive", "--cap", "3MB")
    write(share / "a.txt", "tinyword")
    write(share / "b.bin", noise(1_200_000))
    archive.ingest(share)
    archive.run("cap", "1MB")

    destroy(archive, *ids_of(archive, "tinyword"))

    assert traces(archive, "tinyword") == [] and len(verified(archive).records()) == 1
