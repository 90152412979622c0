"""Random histories, in which the archive must keep and destroy just what a simple model does."""
import random
from collections import Counter
from dataclasses import dataclass
from typing import Optional

import pytest

from evidence_tools import traces, verified
from harness import FAKETIME, Archive, write
from samples import noise

PEOPLE = ("ana", "ben", "cho")
WORDS = ("audit", "bribe", "lunch", "merger", "picnic")
BODY = noise(500).hex()
# Time moves by hundreds of days, so no period ends near the moment of a step.
PERIODS = [(days, start) for days in (150, 350, 750) for start in ("capture", "superseded or left")]
FOR_EVER = (10**6, "capture")


@dataclass
class Record:
    person: str
    name: str
    word: str
    content: str
    captured: int
    ended: Optional[int] = None


class World:
    def __init__(self, folder, seed):
        self.folder, self.rng = folder, random.Random(seed)
        self.archive = Archive.create(folder / "archive", "--cap", "2MB")
        self.day, self.serial, self.seen = 0, 0, Counter()
        self.records, self.gone, self.holds = {}, {}, {}
        self.versions = {person: {} for person in PEOPLE}

    def do(self, how, *args):
        clock = ("env", "NO_FAKE_STAT=1", FAKETIME, "-m", "--exclude-monotonic",
                 "-f", f"+{self.day}d")
        return getattr(self.archive, how)(*args, prefix=clock)

    def due(self):
        def has_run(record, days, start):
            since = record.captured if start == "capture" else record.ended
            return since is not None and since + days < self.day

        def periods(record):
            return [period for key, period in self.policy.items()
                    if key in (record.person, record.word)]

        return {key for key, record in self.records.items() if periods(record)
                and all(has_run(record, *period) for period in periods(record))}

    def held(self):
        documents = {(record.person, record.name) for key, record in self.records.items()
                     if {key, record.person, record.word} & set(self.holds.values())}
        return {key for key, record in self.records.items()
                if (record.person, record.name) in documents}

    def capture(self):
        """People's documents have the same names and, often, the same bytes."""
        person = self.rng.choice(PEOPLE)
        versions, written = self.versions[person], {}
        for name in self.rng.sample("abcdef", 3):
            if versions.get(name) == "deleted":
                continue
            for record in self.records.values():
                if (record.person, record.name, record.ended) == (person, name, None):
                    record.ended = self.day
            if name in versions and name in "abc" and self.rng.random() < 0.2 and written:
                (self.folder / person / name).unlink()
                versions[name] = "deleted"
                continue
            versions[name] = versions.get(name, 0) + 1
            word = self.rng.choice(WORDS)
            content = f"{word}x{name}{versions[name]}x {word} {BODY}"
            written[name] = Record(person, name, word, content, self.day)
            write(self.folder / person / name, content)
        if written:
            self.do("ingest", self.folder / person, "--custodian", person)
        for hit in self.do("rows", "search", "size>0"):
            if hit["id"] not in self.records:
                self.records[hit["id"]] = written.pop(hit["name"])
        assert not written

    def hold(self):
        choices = [("--custodian", self.rng.choice(PEOPLE)), ("--query", self.rng.choice(WORDS))]
        choices += [("--ids", self.rng.choice(sorted(self.records)))] * 2 if self.records else []
        option, value = self.rng.choice(choices)
        self.serial += 1
        self.holds[f"hold{self.serial}"] = value
        self.do("run", "hold", "place", f"hold{self.serial}", option, value, "--reason", "suit")

    def release(self):
        if self.holds:
            name = self.rng.choice(sorted(self.holds))
            del self.holds[name]
            self.do("run", "hold", "release", name, "--reason", "settled")

    def change_policy(self):
        keys = self.rng.sample(PEOPLE, self.rng.choice((2, 3, 3))) + [self.rng.choice(WORDS)]
        self.policy = {key: self.rng.choice(PERIODS * 2 + [FOR_EVER]) for key in keys}
        self.serial += 1
        text = f"title = Policy {self.serial}\nzone = UTC\n"
        for key, period in self.policy.items():
            keep = "for ever" if period == FOR_EVER else "%d days from %s\nthen = destroy" % period
            text += (f"[class {key}]\nauthority = a test\nkeep = {keep}\n[rule {key}]\n"
                     f"class = {key}\n{'custodian' if key in PEOPLE else 'query'} = {key}\n")
        self.do("run", "policy", "apply", write(self.folder / "p.policy", text), "--reason", "new")

    def wait(self):
        self.day += self.rng.choice((100, 200, 400))

    def rebuild(self):
        self.do("run", "rebuild")

    def dispose(self):
        plan = self.do("summary", "dispose", "plan")
        listed = self.due() - self.held()
        assert (plan["due"], plan["held"]) == (len(listed), len(self.due() & self.held()))
        self.do("run", "dispose", "approve", plan["plan"])
        self.rng.choice((self.hold, self.hold, self.release, self.change_policy, self.capture))()
        doomed = listed & self.due() - self.held()

        assert self.do("summary", "dispose", "run", plan["plan"])["destroyed"] == len(doomed)

        self.seen.update(destroyed=len(doomed), held=plan["held"], spared=len(listed - doomed))
        self.gone |= {key: self.records.pop(key) for key in doomed}
        assert {hit["id"] for hit in self.do("rows", "search", "size>0")} == set(self.records)

    def live(self, steps):
        weights = {self.capture: 7, self.wait: 5, self.dispose: 4, self.release: 4, self.hold: 1,
                   self.change_policy: 1, self.rebuild: 1}
        self.change_policy()
        for step in self.rng.choices(list(weights), list(weights.values()), k=steps):
            print(self.day, step.__name__)
            step()

    def check_evidence(self):
        self.do("run", "verify")
        store = verified(self.archive)
        kept = {key: record.content for key, record in self.records.items()}
        assert {row["id"]: store.read(store.address(row["id"])).decode()
                for row in store.records()} == kept
        marks = {record.content.split()[0] for record in self.gone.values()
                 if record.content not in kept.values()}
        assert traces(self.archive, *marks) == []


@pytest.mark.parametrize("seeds, steps", [
    (range(1), 45), pytest.param(range(1, 21), 100, marks=pytest.mark.full)])
def test_the_archive_keeps_and_destroys_what_the_model_does(tmp_path, seeds, steps):
    seen = Counter()
    for seed in seeds:
        print("seed", seed)
        world = World(tmp_path / str(seed), seed)
        world.live(steps)
        world.check_evidence()
        seen += world.seen

    print(seen)
    assert min(seen["destroyed"], seen["held"], seen["spared"]) >= len(seeds)
