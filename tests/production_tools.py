"""What the tests of productions share."""
import hashlib

from harness import call, write
from production_checker import Production
from samples import mail, pdf

ADVICE = b"Counsel advises that the zebrafish clause would not survive any challenge in court."
LEDGER = b"deal,price,side\n1,200,bid\n2,300,ask\n3,400,bid\n4,500,ask\n"
NATIVES_ONLY = "images = none\n"


class Suit:
    """Three families: a contract of three pages, a ledger, and a mail with two attachments."""

    def __init__(self, archive, share):
        self.archive, self.share, self.folders = archive, share, 0
        self.mail = bytes(mail("see the papers", [("advice on merger.txt", ADVICE),
                                                  ("agenda.txt", b"agenda for the deal")],
                               Subject="The deal", Cc="Ana Lee <ana@corp.example>"))
        self.add({"contract.pdf": pdf("the deal with Jane Quixote", "account 4455667788",
                                      "signed")})
        self.add({"ledger.csv": LEDGER})
        self.add({"note.eml": self.mail})
        archive.run("matter", "create", "Acme")
        self.key = write(share.parent / "key", archive.run("public-key").stdout)

    def add(self, documents, custodian="Ana"):
        for name, content in documents.items():
            write(self.share / custodian / name, content)
        self.archive.ingest(self.share / custodian, "--custodian", custodian)

    def receive(self, *documents):
        """One family of another party's production: each a name, a native or None, and a text."""
        folder, rows = self.share.parent / "received", [
            "BEGBATES,BEGATTACH,FILENAME,NATIVEPATH,TEXTPATH,FROM,SUBJECT,DATESENT,MD5HASH"]
        for count, (name, native, text) in enumerate(documents, 1):
            write(folder / f"{count}.txt", text)
            write(folder / name, native or b"")
            rows.append(f"X-{count},X-1,{name},{name if native else ''},{count}.txt,"
                        + ("cy@x.example,Heron,2019-04-03," if name.endswith(".eml") else ",,,")
                        + (hashlib.md5(native).hexdigest() if native else ""))
        self.archive.ingest("--load-file", write(folder / "theirs.csv", "\n".join(rows) + "\n"),
                            "--source", "theirs")

    def id(self, name):
        return self.archive.rows("search", f'name:="{name}"')[0]["id"]

    def tag(self, name, tag="Privileged: Attorney-client", *words):
        self.archive.run("tag", "add", tag, self.id(name), "--matter", "Acme", *words)

    def redact(self, *words, **options):
        return self.archive.summary("redact", "add", "--matter", "Acme", "--reason", "Personal",
                                    *words, **options)

    def folder(self):
        self.folders += 1
        return self.share.parent / f"out{self.folders}"

    def profile(self, text):
        return "--profile", write(self.share.parent / "own.profile", text)

    def words(self, out, *words, name=None, query="size>=0"):
        return ("produce", name or out.name, "--matter", "Acme", "--prefix", "ABC", "--out", out,
                "--query", query, *words)

    def load(self, out, whole=True):
        call("verify-production", out, "--public-key", self.key)
        return Production(out, whole)

    def produce(self, *words, **options):
        """It has passed both checks, and has what the command `said`."""
        out = self.folder()
        said = self.archive.summary(*self.words(out, *words, **options))
        production = self.load(out)
        production.said = said
        return production

    def refusal(self, *words, **options):
        return self.archive.refusal(*self.words(self.folder(), *words, **options))
