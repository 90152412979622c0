"""Seeded corpora of any size, which build/tests/generate draws from the corpus's text files.

A corpus is spread evenly over its custodians and years. Any slice of it has the same bytes when
it is made alone, so a large archive can be filled piece by piece:

    mail = Generated(bench, "mailboxes", 10_000_000)
    for year in mail.years:
        mail.write(out, year=year)              # out/ada.bababa/2018.mbox, ...
        for folder in sorted(out.iterdir()):    # each has its custodian's name
            ...

    share = Generated(bench, "share", 44_000)
    share.write(out)                            # out/ada.bababa/2018/000/000012.txt, ...
    share.write(out, edits=1)                   # writes a tenth of the text files anew

Each call first reads the text, which takes a second or two.
"""
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from measure import Bench, run


@dataclass
class Written:
    files: int
    messages: int
    attachments: int
    bytes: int


@dataclass
class Generated:
    bench: Bench
    kind: Literal["share", "mailboxes"]
    count: int  # of files, or of messages
    people: int = 200
    years: range = range(2018, 2025)
    words: int = 0  # on average; else 100 in a message, and as the corpus has them in a file
    message_percent: int = 10  # of a share's files
    edited_percent: int = 10  # of its text files, in each round of edits
    seed: int = 1

    def write(self, out: Path, custodians: range | None = None, year: int = 0,
              edits: int = 0) -> Written:
        custodians = range(self.people) if custodians is None else custodians
        options = {"seed": self.seed, "count": self.count, "words": self.words,
                   "people": self.people, "first-year": self.years.start, "years": len(self.years),
                   "message-percent": self.message_percent, "round": edits,
                   "edited-percent": self.edited_percent, "first-custodian": custodians.start,
                   "custodians": len(custodians), "only-year": year}
        return Written(**json.loads(run([
            self.bench.program.parent / "tests/generate", self.kind, self.bench.corpus / "text",
            out, *(f"--{name}={value}" for name, value in options.items())])))
