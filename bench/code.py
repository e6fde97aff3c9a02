"""What it costs to name the symbols around hits, and to find a definition by its bare name.

`python -m bench.code FOLDER SUFFIX LITERAL NAME ...` measures the same on the files of another tree.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from bench import report
from bench.inputs import DATA
from bench.measuring import Server, compare
from bench.peers import OURS, SCRATCH


def code():
    names = {"a name that 40 files define": "HARBOUR_LIMIT", "a very common name": "close"}
    yield from _comparisons("20,000 files", DATA / "tree", ".py", "HARBOUR_LIMIT", names)


def _comparisons(title, tree, suffix, literal, names):
    """Each `source` is set beside the search for `literal`, which must be rare enough to reach every file."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        named, unnamed = _twins(tree, suffix, Path(scratch))
        words = [word.encode() for word in (literal, *names.values())]
        files = filter(Path.is_file, named.rglob("*"))
        holders = [path for path in files if any(map(path.read_bytes().count, words))]

        def afresh(contender):
            """A file that has changed is in no cache of the server's. Its twin changes with it."""

            def run():
                for path in holders:
                    os.utime(path)
                time.sleep(0.05)
                return contender()

            return run

        with (
            Server(OURS / "lookonly", "serve", named) as ours,
            Server(OURS / "lookonly", "serve", unnamed) as plain,
        ):
            search = afresh(ours.calling("search", pattern=literal))
            contenders = {
                "lookonly": search,
                "lookonly, same files as text": afresh(plain.calling("search", pattern=literal)),
            }
            expected = dict(zip(contenders, ([literal, " · part: "], literal), strict=True))
            yield compare(f"{title}: search that names symbols", contenders, expected, rounds=11, target=1.25)
            for kind, name in names.items():
                contenders = {
                    "lookonly": afresh(ours.calling("source", symbol=name)),
                    "lookonly, literal search": search,
                }
                expected = dict(zip(contenders, (f"{name} · ", literal), strict=True))
                yield compare(f"{title}: `source` of {kind}", contenders, expected, target=2)


def _twins(tree, suffix, scratch):
    """Copy a tree's source files, and link each copy under a suffix that has no outline."""
    named, unnamed = scratch / "named", scratch / "unnamed"
    for path in filter(Path.is_file, tree.rglob(f"*{suffix}")):
        copy, twin = named / path.relative_to(tree), unnamed / path.relative_to(tree).with_suffix(".txt")
        for each in (copy, twin):
            each.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        os.link(copy, twin)
    return named, unnamed


if __name__ == "__main__":
    folder, suffix, literal, *names = sys.argv[1:]
    for comparison in _comparisons(folder, Path(folder), suffix, literal, {name: name for name in names}):
        print(report.row_of(comparison), flush=True)
