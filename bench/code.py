"""What it costs to name the symbols around hits, and to find a definition by its bare name.

`python -m bench.code FOLDER SUFFIX LITERAL NAME ...` measures the same on the files of another tree.
"""

import os
import re
import sys
import sysconfig
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

from bench import report
from bench.inputs import DATA
from bench.measuring import Server, compare
from bench.peers import OURS, SCRATCH


def code():
    """The tree's files are cut at random lines. One that is cut inside a string needs the parser's repairs,
    so naming is also measured in whole modules."""
    files = chain(_files(DATA / "tree", ".py"), islice(_whole_modules(), 40))
    literals = {"40 hits in whole modules": "LANTERN_MARK", "40 hits in cut files": "HARBOUR_LIMIT"}
    names = {"a name that 40 files define": "HARBOUR_LIMIT", "a very common name": "close"}
    yield from _comparisons("20,000 files", files, literals, names)


def _files(tree, suffix):
    paths = filter(Path.is_file, tree.rglob(f"*{suffix}"))
    return ((path.relative_to(tree), path.read_bytes()) for path in paths)


def _whole_modules():
    """Yield modules of Python's library for the tree's packages, each with a mark on its middle `return`."""
    for index, path in enumerate(sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))):
        data = path.read_bytes()
        if ends := [found.end() for found in re.finditer(rb"(?m)^ +return \w+$", data)]:
            at = ends[len(ends) // 2]
            yield Path(f"package{index % 50}", path.name), data[:at] + b"  # LANTERN_MARK" + data[at:]


def _comparisons(title, files, literals, names):
    """A literal must be rare enough for its search to reach every file. The first is `source`'s baseline."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        named, unnamed = Path(scratch, "named"), Path(scratch, "unnamed")
        holders = _write_twins(files, named, unnamed, [*literals.values(), *names.values()])
        with (
            Server(OURS / "lookonly", "serve", named) as ours,
            Server(OURS / "lookonly", "serve", unnamed) as plain,
        ):
            for kind, literal in literals.items():
                contenders = {
                    name: _afresh(holders[literal], server.calling("search", pattern=literal))
                    for name, server in (("lookonly", ours), ("lookonly, same files as text", plain))
                }
                expected = dict(zip(contenders, ([literal, " · part: "], literal), strict=True))
                yield compare(f"{title}: search naming {kind}", contenders, expected, rounds=11, target=1.25)
            literal = next(iter(literals.values()))
            search = _afresh(holders[literal], ours.calling("search", pattern=literal))
            for kind, name in names.items():
                source = _afresh(holders[name], ours.calling("source", symbol=name))
                contenders = {"lookonly": source, "lookonly, literal search": search}
                expected = dict(zip(contenders, (f"{name} · ", " · part: "), strict=True))
                yield compare(f"{title}: `source` of {kind}", contenders, expected, target=2)


def _write_twins(files, named, unnamed, words):
    """Write each file, and link it under a suffix that has no outline. Returns those that hold each word."""
    holders = {word: [] for word in words}
    for path, data in files:
        copy, twin = named / path, unnamed / path.with_suffix(".txt")
        for each in (copy, twin):
            each.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(data)
        os.link(copy, twin)
        for word, paths in holders.items():
            if word.encode() in data:
                paths.append(copy)
    return holders


def _afresh(paths, contender):
    """The contender, with nothing cached about these files or their twins."""

    def run():
        for path in paths:
            os.utime(path)
        time.sleep(0.05)
        return contender()

    return run


def main():
    folder, suffix, literal, *names = sys.argv[1:]
    files = _files(Path(folder), suffix)
    for comparison in _comparisons(folder, files, {literal: literal}, {name: name for name in names}):
        print(report.row_of(comparison), flush=True)


if __name__ == "__main__":
    main()
