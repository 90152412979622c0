"""A site's words, thesaurus and noise words: reading them, and when each takes effect."""
import pytest

from harness import Archive, write

TEXTS = {
    "phone.txt": "A contract with AT&T's lab for R&D.",
    "tee.txt": "Meet at T junction.",
    "plus.txt": "Written in C++11 for .NET.",
    "plain.txt": "Written in C, net of tax.",
}

SHIPPED = """<XML ID="Microsoft Search Thesaurus">
<!--  Commented out
    <thesaurus xmlns="x-schema:tsSchema.xml">
        <diacritics_sensitive>0</diacritics_sensitive>
        <expansion><sub>motor  car</sub><sub weight="0.5">Ford &amp; Co, Inc</sub></expansion>
        <replacement><pat>GM</pat><pat>Chevy</pat><sub>General Motors</sub></replacement>
    </thesaurus>
-->
</XML>
"""


def as_notepad_saves(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le")


def apply(archive, files, **options):
    for name, content in files.items():
        write(archive.path / "config" / name, content)
    return archive.run("config", "apply", **options)


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return Archive.create(tmp_path_factory.mktemp("blank") / "archive")


@pytest.fixture
def config(blank):
    """The same archive each time, without dictionaries in its folder."""
    for path in (blank.path / "config").iterdir():
        if path.name != "settings.conf":
            path.unlink()
    return blank


def test_site_words_wait_for_a_rebuild_and_never_mix(archive, share):
    for name, text in TEXTS.items():
        write(share / name, text)
    archive.ingest(share)
    assert b"need a re-index" in apply(archive, {"words.txt": "AT&T\nC++\n.NET\n"}).stdout
    write(share / "later.txt", "More C++.")
    archive.ingest(share)

    waiting = archive.summary("search", "C++", "--summary")
    assert waiting["hits"] == 3 and any("muniment rebuild" in w for w in waiting["warnings"])
    assert archive.summary("status")["needs_rebuild"]

    archive.run("rebuild")
    assert archive.summary("search", "AT&T", "--summary")["warnings"] == []
    assert archive.names("C++") == ["later.txt", "plus.txt"]
    assert archive.names("C++ .NET", "--syntax", "kql") == ["plus.txt"]
    assert archive.names("c") == archive.names("net") == ["plain.txt"]
    assert archive.names("at&t W/2 lab") == ["phone.txt"]
    assert archive.names("AT&T*") == ["phone.txt", "tee.txt"]
    assert archive.names(".net PRE/1 zebra OR for .NET") == ["plus.txt"]

    again = apply(archive, {"words.txt": ".net\nc++\nAT&T\n", "noise.txt": "the"})
    assert b"No re-index" in again.stdout
    (archive.path / "config/words.txt").unlink()
    assert archive.summary("config", "apply")["needs_rebuild"]
    write(share / "last.txt", "Still C++.")
    archive.ingest(share)
    assert archive.names("C++") == ["last.txt", "later.txt", "plus.txt"]


def test_words_applied_before_the_first_capture_need_no_rebuild(archive, share):
    lex = as_notepad_saves("#CUSTOMER_WB\nR&D\nC#\ndogfood\ndog food\nN,N-dimethyl\n")
    done = apply(archive, {"Custom0009.lex": lex})
    assert b"No re-index" in done.stdout and b"line 5" in done.stderr
    assert archive.summary("config", "show", "words") == ["c#", "n,n-dimethyl", "r&d"]
    write(share / "sharp.txt", "C# in R&D")
    write(share / "flat.txt", "C in R and D")
    archive.ingest(share)
    assert archive.names("C#") == archive.names("r&d") == ["sharp.txt"]
    assert archive.names("c") == ["flat.txt"]


def test_only_the_ledgers_copy_counts(archive, share):
    write(share / "a.txt", "the the the the cat")
    write(share / "b.txt", "the cat cat dog dog")
    archive.ingest(share)
    write(archive.path / "config/noise.txt", "# usual\nThe, of\n")
    assert b"not in effect" in archive.run("ingest", share).stderr

    def ranked():
        return [hit["name"] for hit in archive.rows("search", "the OR cat")]

    assert ranked() == ["a.txt", "b.txt"]
    archive.run("config", "apply")
    (archive.path / "config/noise.txt").unlink()
    assert ranked() == ["b.txt", "a.txt"]
    assert archive.count('"the cat"') == 2


@pytest.mark.parametrize("name, content, rules", [
    ("thesaurus.txt", '# cars\ncar; auto ;\n\nW2K,NT5 -> "Windows, 2000"  # old\n',
     ["car, auto", "W2K, NT5 => Windows， 2000"]),
    ("tsENU.xml", as_notepad_saves(SHIPPED), []),
    ("tsenu.xml", as_notepad_saves(SHIPPED.replace("<!--  Commented out", "").replace("-->", "")),
     ["motor car, Ford & Co， Inc", "GM, Chevy => General Motors"]),
    ("Thesaurus.csv", "\ufeffKey,Synonym,Language\r\nHR,Human Resources\r\nUN,Nations unies,fr\r\n",
     ["HR => HR, Human Resources", "UN => UN, Nations unies"]),
], ids=["text", "shipped", "xml", "csv"])
def test_reads_a_thesaurus_as_it_is(config, name, content, rules):
    done = apply(config, {name: content})
    assert b"need a re-index" not in done.stdout
    assert (b"outside its comment" in done.stderr) == (not rules)
    assert config.summary("config", "show", "thesaurus") == rules


@pytest.mark.parametrize("name, content, cause", [
    ("words.txt", "AT&T\nProcter & Gamble\n", "line 2: 'Procter & Gamble' has a space"),
    ("words.txt", "AT&T,C++\n", "may be several words"),
    ("words.txt", "++\n", "no letter or digit"),
    ("words.txt", b"AT&T\nL'Or\xe9al\n", "line 2: this is not UTF-8"),
    ("thesaurus.txt", "car, auto\nlorry\n", "line 2: 'lorry' gives no synonym"),
    ("thesaurus.txt", "a => b => c\n", "two arrows"),
    ("thesaurus.csv", "UN,United Nations,en\n", "no header"),
    ("thesaurus.csv", "Key,Synonym,Language\ncar,auto,vehicle\n", "line 2: 'vehicle' is no lang"),
    ("tsenu.xml", "<XML><thesaurus>\n<expansion></XML>", "not well-formed"),
    ("tsenu.xml", "<XML><thesaurus>\n<synonym>a</synonym></thesaurus></XML>", "line 2: <synonym>"),
    ("fields.conf", "due = when: Due\n", "line 1: there is no type 'when'"),
    ("fields.conf", "size = size: Bytes\n", "built-in"),
    ("fields.conf", "a = from\nA = to\n", "line 2: 'a' is declared twice"),
    ("fields.conf", "sender = form\n", "no field 'form'"),
])
def test_refuses_what_is_wrong_or_ambiguous(config, name, content, cause):
    write(config.path / "config" / name, content)
    said = config.refusal("config", "apply")
    assert name in said and cause in said


def test_the_thesaurus_expands_or_replaces(archive, share):
    for name, text in TEXTS.items():
        write(share / name, text)
    apply(archive, {"words.txt": "AT&T", "thesaurus.txt": "Ma Bell, AT&T\njunction => tax"})
    archive.ingest(share)
    assert archive.names("ma bell", "--synonyms") == ["phone.txt"]
    assert archive.names("junction&") == ["plain.txt"]
    assert archive.names("junction") == ["tee.txt"]


def test_marks_and_options_reach_words_joined_to_a_wildcard_and_show_in_the_reading(archive, share):
    texts = {"car": "car-xenon", "auto": "motor vehicle xenon", "runs": "w-2 runs",
             "run": "w 20 run", "walks": "runs to walks"}
    for name, text in texts.items():
        write(share / name, text)
    apply(archive, {"words.txt": "W-2\ncar-xenon", "thesaurus.txt": "car, motor vehicle"})
    archive.ingest(share)

    for query, options, names in [("car-x*", (), ["car"]), ("car&-x*", (), ["auto", "car"]),
                                  ("car-x*", ("--synonyms",), ["auto", "car"]),
                                  ("w-2*-run", (), ["run"]), ("w-2*-run~", (), ["run", "runs"]),
                                  ("w-2*-run", ("--stem",), ["run", "runs"]),
                                  ("w-2*-ru%ns", (), ["run", "runs"]),
                                  ("*r&x-run", ("--stem",), []),
                                  ("vehicle~-*n", ("--syntax", "kql"), ["auto"]),
                                  ("run~-*o-walk", (), []), ("run~-*o-walk~", (), ["walks"])]:
        assert archive.names(query, *options) == names, query
        assert archive.names(archive.summary("explain", query, *options)["reading"]) == names, query
    assert "does not have 'bus'" in archive.warned("search", "*x-bus&")


def test_names_a_file_that_it_does_not_read(config):
    assert b"word-list.doc is not read" in apply(config, {"word-list.doc": "AT&T"}).stderr
