"""What docs/search.md tells people to type works."""
import re
import subprocess

from builders.internet_mail import message
from harness import ENVIRONMENT, PROGRAM, ROOT, write

GUIDE = (ROOT / "docs/search.md").read_text()


def test_the_guide_from_start_to_end(archive, share, tmp_path):
    write(share / "mail.eml", message(b"The rebate is secret. So is price fixing.",
                                      b"Date: Fri, 15 Mar 2019 10:30:00 +0000\n"))
    write(share / "undated.txt", "a rebate")
    write(tmp_path / "terms.txt", "1. rebate*\n2. price W/5 fix*\n")
    archive.ingest(share, "--custodian", "Ann Lee")
    script = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.S))

    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True,
                          env=ENVIRONMENT | {"MUNIMENT_ARCHIVE": str(archive.path),
                                             "PATH": f"{PROGRAM.parent}:{ENVIRONMENT['PATH']}"})

    assert done.returncode == 0, done.stderr
    assert "left out 1 undated item" in done.stderr and "undated.txt" in done.stdout
    assert "mail.eml" in (tmp_path / "responsive.csv").read_text()
    assert "the same 1 result" in done.stdout
    terms = re.findall(r"^\| [^`|]+ \| `(.+)` \|$", GUIDE, re.M)
    assert len(terms) > 10
    archive.run("terms", write(tmp_path / "examples.txt", "\n".join(terms)))
