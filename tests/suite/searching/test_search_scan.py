"""Compares the index with a plain scan of this project's own pages and sources."""
import ctypes
import functools
import random
import re

import pytest

from harness import ROOT, Archive, write

STEMMER = ctypes.CDLL("libstemmer.so")
STEMMER.sb_stemmer_new.restype = STEMMER.sb_stemmer_stem.restype = ctypes.c_void_p
ENGLISH = ctypes.c_void_p(STEMMER.sb_stemmer_new(b"english", None))
GROUPS = ["aeiouy", "bfpv", "cgjkqsxz", "dt", "l", "mn", "r"]
SOUNDS = {letter: str(digit) for digit, letters in enumerate(GROUPS) for letter in letters}


@functools.cache
def stem(word):
    found = STEMMER.sb_stemmer_stem(ENGLISH, word.encode(), len(word))
    return ctypes.string_at(found, STEMMER.sb_stemmer_length(ENGLISH))


@functools.cache
def soundex(word):
    digits = SOUNDS.get(word[0], "0") + "".join(SOUNDS.get(letter, "") for letter in word[1:])
    return word[0] + re.sub(r"(.)\1+", r"\1", digits)[1:].replace("0", "")[:3]


def within(edits, a, b):
    if edits == 0 or not a or not b:
        return a == b or max(len(a), len(b)) <= edits
    if a[0] == b[0]:
        return within(edits, a[1:], b[1:])
    return any(within(edits - 1, *pair) for pair in ((a[1:], b), (a, b[1:]), (a[1:], b[1:])))


def term_like(word, rng):
    """A term that stands for the word, and a test of which others it stands for."""
    cut, kind = rng.randint(1, len(word)), rng.randrange(9)
    if word.isdigit() and kind < 6:
        low, high = max(int(word) - rng.randrange(9), 0), int(word) + rng.randrange(99)
        return f"{low}~~{high}", lambda other: other.isdigit() and low <= int(other) <= high
    if word.isalpha() and kind < 2:
        return f"{word}~", lambda other: stem(other) == stem(word)
    if word.isalpha() and kind == 2:
        return f"#{word}", lambda other: other.isalpha() and soundex(other) == soundex(word)
    if word.isalpha() and kind == 3:
        edits = rng.randint(1, 2)
        return (word[:cut] + "%" * edits + word[cut:],
                lambda other: other.startswith(word[:cut]) and within(edits, word, other))
    if kind == 4:
        pattern = rf"({word[:cut]}|[0-9]+)\w{{0,{len(word) - cut + 1}}}"
        return f"##{pattern}", re.compile(pattern).fullmatch
    if kind in (5, 6):
        typed = rng.choice([word[:cut] + "*", "*" + word[cut - 1:], f"{word[0]}*{word[1:][-1:]}",
                            word[:cut - 1] + "?" + word[cut:], re.sub(r"\d", "=", word)])
        return typed, re.compile(
            typed.replace("?", ".").replace("*", ".*").replace("=", r"\d")).fullmatch
    return word, word.__eq__


class Corpus:
    def __init__(self, texts, rng):
        self.rng = rng
        self.words = {name: re.findall(r"\w+", text.lower()) for name, text in texts.items()}
        self.places = {}
        for name, words in self.words.items():
            for at, word in enumerate(words):
                self.places.setdefault(word, []).append((name, at))

    def phrase(self, nearby):
        """This and `spans` give a query and its matches, as (name, first, last)."""
        start = self.rng.randrange(len(nearby))
        terms = [term_like(word, self.rng) for word in nearby[start:][:self.rng.choice((1, 1, 2))]]
        starts = set.intersection(*(
            {(name, at - offset) for word in filter(test, self.places)
             for name, at in self.places[word]} for offset, (_, test) in enumerate(terms)))
        return ('"' + " ".join(typed for typed, _ in terms) + '"',
                {(name, at, at + len(terms) - 1) for name, at in starts})

    def spans(self, nearby, depth):
        if depth == 0:
            return self.phrase(nearby)
        sides = [self.spans(nearby, depth - 1), self.spans(nearby, self.rng.randrange(depth))]
        (left, xs), (right, ys) = self.rng.sample(sides, 2)
        operator, most = self.rng.choice(("OR", "W", "W", "PRE", "NOT W")), self.rng.randint(1, 9)
        if operator == "OR":
            return f"({left} OR {right})", xs | ys
        starting, ending, found = {}, {}, set()
        for name, first, last in ys:
            starting.setdefault((name, first), []).append(last)
            ending.setdefault((name, last), []).append(first)
        for name, first, last in xs:
            pairs = set()
            for step in range(1, most + 1):
                pairs |= {(name, first, end) for end in starting.get((name, last + step), ())}
                if operator != "PRE":
                    pairs |= {(name, start, last) for start in ending.get((name, first - step), ())}
            found |= pairs if operator != "NOT W" else set() if pairs else {(name, first, last)}
        return f"({left} {operator}/{most} {right})", found

    def query(self):
        words = self.rng.choice([words for words in self.words.values() if words])
        nearby = words[self.rng.randrange(len(words)):][:12]
        typed, found = self.spans(nearby, self.rng.randint(0, 2))
        return f"text:({typed})", {name for name, _, _ in found}


@pytest.mark.parametrize("patterns, rounds", [
    (["docs/q*.md", "docs/c*.md", "base/*.[ch]"], 80),
    pytest.param(["docs/*.md", "base/*.[ch]", "archive/**/*.[ch]", "discovery/query/*.[ch]"], 1500,
                 marks=pytest.mark.full),
], ids=["some", "many"])
def test_the_index_agrees_with_a_scan(tmp_path, patterns, rounds):
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    texts = {f"{n}.txt": re.sub(r"[^\0-\x7f]", " ", path.read_text())
             for n, path in enumerate(paths)}
    for name, text in texts.items():
        write(tmp_path / "share" / name, text)
    archive = Archive.create(tmp_path / "archive")
    archive.ingest(tmp_path / "share")
    # The scan knows only English stems.
    foreign = set(archive.names("language:* AND NOT language:en"))
    corpus = Corpus({name: texts[name] for name in texts if name not in foreign}, random.Random(1))
    telling = 0

    for _ in range(rounds):
        query, expected = corpus.query()
        assert set(archive.names(query)) - foreign == expected, query
        telling += 0 < len(expected) < len(corpus.words)

    assert telling > rounds / 2
