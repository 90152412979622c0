"""The search-term report, and samples."""
import csv
import hashlib
import io
from fractions import Fraction
from html.parser import HTMLParser
from math import comb

import pytest

from builders.internet_mail import mixed
from harness import Archive, write

TERMS = ['"price fixing" W/5 agree*', "rebate OR (kick* AND NOT kickoff)", "1,000", "A. Smith"]


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    top = tmp_path_factory.mktemp("firm")
    archive = Archive.create(top / "archive")
    write(top / "ann/locked.pdf", b"%PDF-1.4 cut short")
    for text in "we agreed on price fixing", "we agree on price fixing and a rebate":
        write(top / "ann/memo.txt", text)
        archive.ingest(top / "ann", "--custodian", "Ann <b>")
    write(top / "bob/mail.eml", mixed(
        b"\nsee this", b"Content-Disposition: attachment; filename=a.txt\n\na kickback"))
    for number in range(60):
        write(top / f"bob/{number}.txt", f"filler w{number:03}{'x' * 600} {'odd' * (number % 2)}")
    archive.ingest(top / "bob", "--custodian", "Bob")
    return archive


def report(archive, path, *options, status=0):
    return archive.summary("terms", path, *options, status=status)


def figures(row):
    return [row[key] for key in ("hits", "with_families", "unique", "versions", "documents")] + [
        part["hits"] for part in row["by_custodian"]]


def test_each_term_and_the_total_count_nothing_twice(firm, tmp_path):
    whole = report(firm, write(tmp_path / "terms.txt", "\n".join(TERMS)))

    assert [figures(row) for row in whole["terms"]] == [
        [2, 2, 1, 2, 1, 2, 0], [2, 3, 1, 2, 2, 1, 1], [0] * 7, [0] * 7]
    assert figures(whole["total"]) == [3, 4, 2, 3, 2, 2, 1]
    assert (whole["searched"], whole["searched_documents"], whole["unsearchable"]) == (65, 63, 1)
    assert "agree*" in whole["terms"][0]["reading"]
    assert [(word["word"], word["items"]) for word in whole["terms"][0]["expansions"][0]["words"]
            ] == [("agree", 1), ("agreed", 1)]


def test_the_scope_narrows_counts_custodians_and_expansions(firm, tmp_path):
    terms = write(tmp_path / "terms.txt", "agree*\nrebate AND date>1990")

    whole = report(firm, terms, "--latest", "--within", "custodian:ann")

    assert figures(whole["terms"][0]) == [1, 1, 1, 1, 1, 1]
    assert len(whole["terms"][0]["expansions"][0]["words"]) == 1 and whole["searched"] == 2
    assert report(firm, write(terms, "rebate AND date>1990"))["undated"] == 1


def test_duplicates_are_left_out_of_rows_totals_and_samples(read, archive, tmp_path):
    read({"a.txt": "rebate", "b.txt": "rebate", "c.txt": "other", "d.txt": "other"})

    whole = report(archive, write(tmp_path / "terms.txt", "rebate"), "--dedupe", "global")
    missed = archive.rows("sample", "rebate", "--non-hits", "--dedupe", "global")

    assert figures(whole["terms"][0]) == figures(whole["total"]) == [1] * 6
    assert whole["duplicates"] == 1 and [hit["name"] for hit in missed] == ["c.txt"]


def test_a_bad_line_fails_alone(firm, tmp_path):
    terms = write(tmp_path / "terms.csv", b'"open quote\nrebate\n(a\ncaf\xe9\nx,y\n"kickback"\n')

    rows = report(firm, terms, status=1)["terms"]

    assert [row["hits"] for row in rows] == [None, 1, None, None, None, 1]
    for row, cause in zip(rows, ["quote", "", "bracket", "UTF-8", "more cells", ""]):
        assert cause in (row["error"] or "")


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def lines(form, marks="1234"):
    return "".join(form.format(mark, term) for mark, term in zip(marks, TERMS))


NUMBERED = [[number, term, "a note"] for number, term in enumerate(TERMS, 1)]
LISTS = {
    "numbers.txt": "Exhibit A\nAgreed list\n\n" + lines("{}. {};\r\n"),
    "word.txt": ("Search Terms:\n" + lines("({})\t{}\n\n", "abcd")).encode("utf-16"),
    "letters.txt": lines("{}) {}\n", "abcd"),
    "levels.txt": lines("{} {}\n", ["1.1", "1.2", "2.1", "2.2"]),
    "restarts.txt": lines("{}. {}\n", "abab"),
    "roman.txt": lines("({}) {}\n", ["i", "ii", "iii", "iv"]),
    "pdf.txt": lines("{} {}\v"),
    "tight.txt": lines("{}.{}\u2028").replace("3.1", "3. 1"),
    "bullets.txt": "\ufeff# from the order\n" + lines("•\u00a0{1} \n"),
    "table.txt": "No.\tSearch Term\tNotes\n" + lines("{}\t{}\tsee order\n"),
    "excel.csv": as_csv([["Smith v. Jones", "", ""], [], ["#", "TERM", "Notes"], *NUMBERED]),
    "german.txt": as_csv([["Nr", "Query", "Comment"], *NUMBERED], delimiter=";"),
    "quoted.csv": as_csv([["Keywords"], *([term] for term in TERMS)], quoting=csv.QUOTE_ALL),
    "column.csv": as_csv([term] for term in TERMS),
    "bare.csv": as_csv(([f"T{n}", term] for n, term, _ in NUMBERED), delimiter=";"),
    "typed.csv": "id;term\n" + lines("{};{}\n"),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_is_read_however_it_was_saved(firm, tmp_path, name):
    rows = report(firm, write(tmp_path / name, LISTS[name]), "--no-expansions")["terms"]

    assert [row["term"] for row in rows] == TERMS


def test_a_term_that_cannot_hit_says_why(firm, tmp_path):
    terms = write(tmp_path / "terms.csv", "Search Term;Revised Search Term\nrebate, kickback;x\n"
                  "rebtae OR price;x\ncustodian:(bob OR smth);x\n")

    whole = report(firm, terms)

    for row, cause in zip(whole["terms"], ["never the phrase", "'rebate'", "custodian smth"]):
        assert cause in row["warnings"][-1]
    assert [len(row["warnings"]) for row in whole["terms"]] == [2, 1, 1]
    assert "write OR" in whole["terms"][0]["warnings"][0]
    assert "not from 'Revised Search Term'" in whole["warnings"][0]


def test_unique_hits_are_among_the_hits_when_copies_differ_in_them(read, archive, tmp_path):
    mail = mixed(b"\nlunch", b"Content-Disposition: attachment; filename=a.txt\n\nkickback")
    read({"first.eml": mail, "second.eml": mail})
    terms = write(tmp_path / "terms.txt", "kickback\nname:second")

    whole = report(archive, terms, "--dedupe", "global")

    assert [(row["hits"], row["unique"]) for row in whole["terms"]] == [(1, 1), (1, 1)]
    assert whole["total"]["hits"] == 2


def test_no_line_is_passed_over_in_silence(firm, tmp_path):
    whole = report(firm, write(tmp_path / "terms.txt", "Keyword\nrebate\nquery\nterms"))

    assert [row["term"] for row in whole["terms"]] == ["rebate", "query", "terms"]
    assert whole["warnings"] == ["line 1 was taken for a heading, not a term: Keyword"]
    assert "no term" in firm.refusal("terms", write(tmp_path / "empty.txt", "\n \n"))
    assert "10000 terms" in firm.refusal("terms", write(tmp_path / "long.txt", "a\n" * 10001))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_every_format_has_all_of_an_expansion_and_keeps_text_as_text(firm, tmp_path):
    terms = write(tmp_path / "terms.txt", 'w0*\n=== rebate\n"<script>alert(1)</script>"')
    words = [f"w{number:03}{'x' * 600} (1)" for number in range(60)]

    table = " ".join(firm.run("terms", terms).stdout.decode().split())
    page = Page(firm.run("terms", terms, "--html").stdout.decode())
    rows = list(csv.DictReader(io.StringIO(
        firm.run("terms", terms, "--csv").stdout.decode("utf-8-sig"))))

    for whole in table, "".join(page.texts), " ".join(row["Words"] for row in rows):
        assert ", ".join(words) in whole
    assert not page.tags & {"script", "b"} and "Ann <b>" in page.texts
    assert max(len(row["Words"]) for row in rows) < 32767
    assert [row["Hits"] for row in rows[:3]] == ["60", "", "0"]
    assert rows[2]["Term"] == "'=== rebate"


def test_a_sample_can_be_drawn_again_by_anyone(firm):
    ids = [hit["id"] for hit in firm.rows("search", "filler")]
    ids.sort(key=lambda one: hashlib.sha256(f"docket 7:{one}".encode()).digest())

    drawn = firm.rows("sample", "filler", "--seed", "docket 7", "--size", "9")
    unseeded = firm.run("sample", "filler", "--size", "9", "--json")
    seed = unseeded.stderr.decode().split("seed ")[1].split(":")[0]

    assert [hit["id"] for hit in drawn] == ids[:9]
    assert firm.run("sample", "filler", "--size", "9", "--json", "--seed", seed
                    ).stdout == unseeded.stdout


def test_non_hits_leave_out_the_families_of_hits_and_keep_the_unsearchable(firm):
    def names(*options):
        return sorted(hit["name"] for hit in firm.rows(
            "sample", "filler OR kickback OR price", "--non-hits", *options))

    assert names() == ["locked.pdf", "mail.eml"] and names("--families") == ["locked.pdf"]


@pytest.mark.parametrize("size, found", [(20, 0), (20, 7), (20, 20), (60, 11)])
def test_the_interval_is_the_exact_one(firm, size, found):
    def chance(having, counts):
        return Fraction(sum(comb(having, count) * comb(60 - having, size - count)
                            for count in counts), comb(60, size))

    plausible = [having for having in range(61)
                 if min(chance(having, range(found + 1)),
                        chance(having, range(found, size + 1))) > Fraction(5, 100)]
    shown = firm.summary("sample", "filler", "--size", str(size), "--found", str(found),
                         "--confidence", "90%")

    assert (shown["low"], shown["high"]) == (plausible[0], plausible[-1])


def test_a_sample_is_sized_by_its_margin_and_judged_by_a_query(firm):
    options = ("sample", "filler", "--seed", "1", "--margin", "10")
    odd = sum(int(hit["name"].removesuffix(".txt")) % 2 for hit in firm.rows(*options))

    shown = firm.summary(*options, "--relevant", "odd")

    assert (shown["size"], shown["found"]) == (38, odd) and shown["margin"] <= 0.1
    assert "38 items" in firm.refusal(*options, "--found", "39")
    assert "percentage" in firm.refusal("sample", "filler", "--confidence", "0.95")
