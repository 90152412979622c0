"""The case that the product exists for, by the commands of docs/sharepoint-guide.md."""
import os
import re
import shutil
import subprocess
from datetime import datetime, timedelta, timezone

from crawling import events
from evidence_tools import verified
from harness import ENVIRONMENT, PROGRAM, ROOT, Archive, days_later, script_of, write
from samples import pdf, prose
from sharepoint import Farm

SETTINGS, *SECTIONS = re.split(r"^## ", (ROOT / "docs/sharepoint-guide.md").read_text(), flags=re.M)
MAKE, ADD, CRAWL, SCHEDULES, OFFLOAD, HOLD, RESTORE, FIND = map(script_of, SECTIONS)
NAMES = ("Acme/supply.pdf", "Bolt/lease.pdf", "Bolt/service.pdf")


def test_months_of_edits_under_a_budget_a_hold_and_a_lost_machine(tmp_path):
    def follow(script):
        clock = days_later(day)
        done = subprocess.run([*clock["prefix"], "bash", "-eo", "pipefail", "-c", script],
                              capture_output=True, text=True, env=env | clock["env"], cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def edit(words=""):
        farm.now = datetime.now(timezone.utc) + timedelta(days=day, hours=-1)
        for name in NAMES:
            content = pdf(f"{words * (name == NAMES[1])} {prose(300, len(written))}")
            document = library.save(name, content)
            written[document.url, document.current.label] = content
        return len(content)

    with Farm(login="ntlm") as farm:
        site, written, day = farm.site("/sites/legal"), {}, -190
        library = site.library("Contracts")
        size = edit("penalty clause")
        budget, archive = 18 * size, Archive(tmp_path / "archive")
        values = {"MUNIMENT_ARCHIVE": archive.path, "SITE": site.url, "ACCOUNT": farm.user,
                  "SECRET": write(tmp_path / "secret", farm.password), "BUDGET": str(budget),
                  "COPY": tmp_path / "copy", "SAFE": tmp_path}
        assert re.findall(r"(\w+)=", script_of(SETTINGS)) == list(values)
        env = ENVIRONMENT | values | {"PATH": f"{PROGRAM.parent}{os.pathsep}{ENVIRONMENT['PATH']}"}
        follow(MAKE + ADD + CRAWL)
        acme, lease, _ = (library.find(name.split("/")) for name in NAMES)

        for month in range(6):
            for _ in range(2):
                day += 15
                edit()
                follow(SCHEDULES)
            if month == 3:
                follow(HOLD)
                held_from = acme.versions[0].label
            follow(OFFLOAD)
            assert site.size() <= budget
        assert acme.versions[0].label == held_from != "1.0" and len(lease.versions) < 6
        assert len(events(archive, "offloaded")) == len(written) - sum(
            len(each.versions) for each in library.items.values() if not each.children)

        follow("muniment replicate")
        edit()
        archive.run("crawl")
        shutil.rmtree(archive.path)
        day = 0
        assert "0 missing, 0 different, 0 unreadable, 0 lost" in follow(RESTORE)
        follow(OFFLOAD)
        assert acme.versions[0].label == held_from
        assert {(hit["path"], hit["label"]): archive.get(hit["id"])
                for hit in archive.rows("search", "size>0")} == written

        assert "offloaded" in follow(FIND)
        first = written[lease.url, "1.0"]
        assert (tmp_path / "exhibit.pdf").read_bytes() == first
        assert [each.current.content for each in library.items.values()
                if "version 1.0" in each.name] == [first]
        assert verified(archive) and farm.rejected == []
