"""What holds for a sample of every format and encoding."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from replies import follow, header, hits, joined, labels, texts
from samples import PHRASE, all_samples, with_text, write_all

from lookonly import Toolkit


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("samples"))


def files_in(kit, name):
    """The sample itself or, for an archive, the files in it at any depth."""
    if "· archive" not in kit.read(name).split("\n")[0]:
        return [name]
    members = [label for label in labels(kit.find(name)) if not label.endswith("/")]
    return [path for member in members for path in files_in(kit, member)]


@pytest.mark.parametrize("name", all_samples())
def test_footers_show_the_file_and_each_part_once_within_the_budget(folder, name):
    small, large = Toolkit(folder, budget=1000), Toolkit(folder, budget=1_000_000)
    for path in files_in(large, name):
        parts = joined(follow(small, "outline", path=path))
        assert [label for label, _ in parts] == labels(large.outline(path))
        assert len(set(parts)) == len(parts)
        for part in [None, *(label for label, _ in parts)]:
            whole = follow(large, "read", path=path, part=part)
            assert len(whole) == (2 if "hex dump" in header(whole[0]) else 1)  # its first page is short
            assert joined(follow(small, "read", path=path, part=part)) == joined(whole)


def test_one_search_finds_the_phrase_in_every_sample_and_reading_each_hit_shows_it(folder):
    kit = Toolkit(folder)
    found = hits(follow(kit, "search", pattern=PHRASE))
    assert sorted(hit.path.split("/")[0] for hit in found) == sorted(with_text(kit))
    for hit in found:
        assert PHRASE in texts(kit.read(hit.path, hit.part, start=hit.number, column=hit.column, limit=1))[0]


EVERY_TOOL = """
import json, sys
from lookonly import Privilege, Toolkit, readFile

root, *paths = sys.argv[1:]
kit = Toolkit(root, privileges=~Privilege(0), namespace={"rows": [{"a": 1}]})
calls = [("find", {}), ("outline", {"path": "."}), ("search", {"pattern": "zebra.*47", "regex": True})]
calls += [("source", {"symbol": "json.loads"}), ("read_tool_code", {"filename": "find.py"})]
calls += [("inspect", {"expression": name}) for name in ("rows", "colorsys.rgb_to_hls")]
for path in paths:
    calls += [("read", {"path": path, "mode": mode}) for mode in ("auto", "document", "image")]
    calls += [("outline", {"path": path}), ("query", {"path": path, "sql": "SELECT * FROM t ORDER BY ALL"})]
    for mode in ("auto", "document"):
        readFile({"filePath": path, "readMode": mode}, root=root)
print(json.dumps(sorted({tool for tool, arguments in calls if kit.call(tool, arguments).error is None})))
"""
WATCHED = "/^(creat|(mkdir|mknod|(sym|un)?link|rename|open)(at2?)?|truncate|connect|bind|execve)$"


def harmful_calls(tmp_path, root, *paths):
    """The system calls that could write or connect, of every tool on each of the paths."""
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-o", tmp_path / "trace", "-e", "signal=none"]
    strace += ["-e", f"trace={WATCHED}"]
    if subprocess.run([*strace, "true"], capture_output=True).returncode:
        pytest.skip("this system does not allow tracing")
    # -B: caching lookonly's own bytecode is Python's doing, and an installer has usually done it.
    output = subprocess.check_output([*strace, sys.executable, "-B", "-c", EVERY_TOOL, root, *paths])
    assert len(json.loads(output)) == 8
    calls = re.findall(r"^\d+ +(\w+)\((.*)", (tmp_path / "trace").read_text(), re.MULTILINE)
    assert sum(name == "execve" for name, _ in calls) >= 3, "the subprocesses were not traced"
    return [
        (name, arguments)
        for name, arguments in calls
        if name != "execve"
        and not (name.startswith("open") and "O_RDONLY" in arguments and "O_CREAT" not in arguments)
        and '"/dev/null"' not in arguments
    ]


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_no_tool_creates_or_writes_a_file_or_makes_a_connection(folder, tmp_path):
    assert harmful_calls(tmp_path, folder, *all_samples()) == []
