"""Includes point one way: base <- archive, policy <- ingest, discovery <- retention <- app."""
import re

import pytest

from harness import ROOT, write

# A folder may include its own headers and those of a lower rank.
RANKS = {"base": 0, "archive": 1, "policy": 1, "ingest": 2, "discovery": 2, "retention": 3,
         "app": 4, "tests": 5}
# Parsers read hostile bytes, so they run only in the worker, which has no part of the archive.
WORKER = ("discovery/extract/", "app/worker/")
WORKER_MAY_INCLUDE = (*WORKER, "base/", "discovery/worker/")
# Within each of these lists, a folder may include those before it.
STACKS = [
    ["ingest/sources", "ingest/net", "ingest/remote"],
    ["discovery/index", "discovery/query", "discovery/cluster", "discovery/search",
     "discovery/review", "discovery/people", "discovery/produce"],
    ["retention/space", "retention/schedule", "retention/holds", "retention/destruction",
     "retention/plans", "retention/offload", "retention"],
]


def allowed(source, header):
    layer, other = source.split("/")[0], header.split("/")[0]
    if ".." in header.split("/") or other not in RANKS:
        return False
    if layer != other and RANKS[other] >= RANKS[layer]:
        return False
    folder, other_folder = source.rpartition("/")[0], header.rpartition("/")[0]
    if any(folder in stack and other_folder in stack[stack.index(folder) + 1:] for stack in STACKS):
        return False
    if source.startswith(WORKER):
        return header.startswith(WORKER_MAY_INCLUDE)
    return not header.startswith(WORKER)


def wrong_includes(root):
    for layer in RANKS.keys() - {"tests"}:
        for path in sorted(root.glob(f"{layer}/**/*.[ch]")):
            source = str(path.relative_to(root))
            for mark, header in re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]',
                                           path.read_text(), re.M):
                if (mark == '"' or (root / header).exists()) and not allowed(source, header):
                    yield f"{source} includes {header}"


def test_includes_point_one_way():
    assert list(wrong_includes(ROOT)) == []


def test_every_folder_of_code_has_a_rank():
    folders = {path.relative_to(ROOT).parts[0] for path in ROOT.glob("*/**/*.[ch]")}
    assert {"base", "app"} <= folders <= RANKS.keys() | {"build"}


@pytest.mark.parametrize("source, include", [
    ("base/a.c", '"archive/b.h"'),
    ("base/a.h", "<archive/b.h>"),
    ("archive/a.c", '"policy/b.h"'),
    ("ingest/connectors/a.c", '"discovery/b.h"'),
    ("discovery/a.c", '"ingest/b.h"'),
    ("discovery/search/a.c", '"discovery/review/b.h"'),
    ("retention/a.c", '"app/b.h"'),
    ("retention/holds/a.c", '"retention/plans/b.h"'),
    ("base/a.c", '"base/../app/b.h"'),
    ("discovery/a.c", '"discovery/extract/b.h"'),
    ("discovery/extract/office/a.c", '"archive/b.h"'),
])
def test_a_wrong_include_is_found(tmp_path, source, include):
    write(tmp_path / include[1:-1], "")
    write(tmp_path / source, f"#include <stdio.h>\n#include {include}\n")
    assert list(wrong_includes(tmp_path)) == [f"{source} includes {include[1:-1]}"]
