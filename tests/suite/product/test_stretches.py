"""Holds, plans and productions in an archive that they go through a stretch at a time."""
import datetime
from pathlib import Path

from harness import Archive, days_later, write
from production_checker import dat
from samples import mail

MESSAGES = 1500
PEOPLE = {"ana": (2015, 2016), "ben": (2016, 2017), "cy": (2015, 2018)}
FORWARDED = b"From x Mon Jan  5 10:00:00 2015\n" + bytes(
    mail("forwarded", [("advice.txt", b"the zebrafish clause")])).replace(b"\r", b"") + b"\n"


def mailbox(person, year, last_year):
    return "".join(f"From x Mon Jan  5 10:00:00 2015\nFrom: {person}@example.com\nSubject: {n}\n"
                   f"Date: 5 Jan {last_year if n == MESSAGES else year} 10:00:00 +0000\n\n"
                   f"{person}{year} {n}\n\n" for n in range(1, MESSAGES + 1)).encode()


def test_every_stretch_is_judged_and_shown_alike(tmp_path):
    archive, share = Archive.create(tmp_path / "archive", "--cap", "10MB"), tmp_path / "share"
    future = datetime.date.today().year + 4
    for person, years in PEOPLE.items():
        for year in years:
            write(share / person / f"mail/{year}.mbox",
                  mailbox(person, year, future if year == 2018 else year))
        for n in range(30):
            write(share / person / f"notes/{n}.txt", f"note {n} of {person}")
        write(share / person / "sent.mbox", FORWARDED)
        archive.ingest(share / person, "--custodian", person)
    # A later version is another custodian's, and the mailboxes leave their source.
    write(share / "ana/notes/7.txt", "amended")
    for box in share.glob("*/mail/*.mbox"):
        box.unlink()
    for person in PEOPLE:
        archive.ingest(share / person, "--custodian", "dee" if person == "ana" else person)
    assert len(list(archive.path.glob("index/shard-??????.db"))) > 1

    def place(name, *terms):
        archive.run("hold", "place", name, "--reason", "suit", *terms)
        return {(str(Path(row["path"]).relative_to(share)), row["version"])
                for row in archive.rows("hold", "show", name, "--records")}

    both_versions = {("ana/notes/7.txt", 1), ("ana/notes/7.txt", 2)}
    assert place("named", "--ids", archive.only("amended")["id"]) == both_versions
    assert place("later", "--custodian", "dee") == both_versions
    assert place("folder", "--source", share / "ben/notes") == {
        (f"ben/notes/{n}.txt", 1) for n in range(30)}
    # A date in the future cannot be believed, and so may be in the range.
    assert place("dated", "--query", "path:mail", "--from", "2016", "--to", "2016") == {
        ("ana/mail/2016.mbox", 1), ("ben/mail/2016.mbox", 1), ("cy/mail/2018.mbox", 1)}
    assert place("words", "--query", "cy2015") == {("cy/mail/2015.mbox", 1)}

    archive.run("tag", "add", "Privileged", "--no-matter", "--query", "custodian:ana AND zebrafish")
    archive.run("produce", "first", "--query", "custodian:cy AND path:sent AND forwarded",
                "--prefix", "A", "--out", tmp_path / "out", "--profile",
                write(tmp_path / "natives.profile", "images = none\n"))
    rows = dat(tmp_path / "out/VOL001.dat")
    assert [(row["ALLCUSTODIANS"], row["WITHHELD"]) for row in rows] == [
        ("ana; ben; cy", "N"), ("ana; ben; cy", "Y")]

    # The date of its last message keeps the mailbox of 2018.
    later = days_later(8 * 366)
    plan = archive.summary("dispose", "plan", **later)["plan"]
    assert {str(Path(row["path"]).relative_to(share)): row["standing"] for row in archive.rows(
        "dispose", "show", plan, "--records", **later)} == {
        "ana/mail/2015.mbox": "due", "ana/mail/2016.mbox": "held", "ben/mail/2016.mbox": "held",
        "ben/mail/2017.mbox": "due", "cy/mail/2015.mbox": "held", "ana/notes/7.txt": "held"}
