import os
import shutil
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import failure, follow, joined, labels, notes, rows, texts
from samples.repositories import commit, git, needs_git, write

from lookonly import Toolkit
from lookonly._fs import walk
from lookonly._fs.folders import DiskFolder


def plant(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("x")


def test_entries_come_in_a_stable_order_with_sizes(root, kit):
    plant(root, "b.txt", "a/z.txt", "a/b/c.txt")
    assert kit.find().split("\n")[1:] == [
        "a/\t-",
        "a/b/\t-",
        "a/b/c.txt\t1 B",
        "a/z.txt\t1 B",
        "b.txt\t1 B",
        "[end]",
    ]
    assert labels(kit.find("a", depth=1)) == ["a/b/", "a/z.txt"]


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.py", ["a.py", "src/b.py", "src/x/c.py"]),
        ("src/*.py", ["src/b.py"]),
        ("src/**/*.{py,ts}", ["src/b.py", "src/x/c.py", "src/x/d.ts"]),
        ("**/x/*", ["src/x/c.py", "src/x/d.ts"]),
        ("!src", ["a.py"]),
    ],
)
def test_globs(root, kit, glob, expected):
    plant(root, "a.py", "src/b.py", "src/x/c.py", "src/x/d.ts")
    assert labels(kit.find(glob=glob)) == expected


def test_paging_lists_each_entry_once(root):
    names = [f"d{n % 7}/file{n:03}.txt" for n in range(300)]
    plant(root, *names)
    listed = [label for label, _ in joined(follow(Toolkit(root, budget=1000), "find", glob="*.txt"))]
    assert listed == sorted(names)


def test_it_says_when_ignore_rules_hid_something(root, kit):
    plant(root, "a.py", "build/out.o")
    (root / ".ignore").write_text("build/\n")
    assert notes(kit.find()) == ["left out 1 entry by ignore rules (ignored=true includes them): build/"]
    assert "build/out.o" in labels(kit.find(ignored=True))
    assert labels(kit.find("build")) == ["build/out.o"]


def test_rules_above_the_folder_that_is_listed_apply(root, kit):
    plant(root, "src/a.py", "src/a.log")
    (root / ".gitignore").write_text("/src/*.log\n")
    assert labels(kit.find("src")) == ["src/a.py"]


@pytest.mark.parametrize(
    "name", [b"new\nline", b"tab\there", b"\x1b[31mred", b"caf\xe9", b"back\\x41", b"# note"]
)
def test_an_awkward_name_is_shown_escaped_and_accepted_back(root, kit, name):
    try:
        (root / os.fsdecode(name)).write_text("found")
    except OSError:
        pytest.skip("this file system refuses the name")
    (shown,) = labels(kit.find())
    assert shown.isprintable()
    assert texts(kit.read(shown)) == ["found"]


def test_a_depth_below_one_is_refused(kit):
    assert failure(kit, "find", depth=0).kind == "bad_argument"


FILES = [
    f"{folder}{name}"
    for folder in ("", "a/", "a/b/", "a/b/a/", "b/", "ab/")
    for name in ("x", "a.c", "ba", "#x", "x y", "!x", "[x]")
]
segments = st.sampled_from(
    [
        "a",
        "b",
        "x",
        "*",
        "**",
        "a*",
        "*.c",
        "?",
        "[ab]",
        "[!a]*",
        "[a-c]a",
        r"\#x",
        r"\!x",
        "x y",
        r"\[x]",
        "a**",
        "[[:alpha:]]",
    ]
)
rules = st.builds(
    lambda *parts: "".join(parts),
    st.sampled_from(["", "", "!", "#"]),
    st.sampled_from(["", "", "/"]),
    st.lists(segments, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " ", "\r"]),
)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    plant(root, *FILES)
    subprocess.run(["git", "init", "--quiet", root], check=True)
    return root


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@settings(max_examples=200)
@given(st.lists(st.lists(rules, max_size=4), min_size=3, max_size=3))
def test_ignore_rules_hide_what_git_hides(repository, rule_files):
    for name, lines in zip((".gitignore", "a/.gitignore", ".git/info/exclude"), rule_files, strict=True):
        (repository / name).write_text("".join(line + "\n" for line in lines))
    command = ["git", "-c", "core.excludesFile=", "ls-files", "-z", "--others", "--exclude-standard"]
    expected = subprocess.run(command, cwd=repository, capture_output=True, text=True, check=True).stdout
    found = [label for label in labels(Toolkit(repository).find()) if not label.endswith("/")]
    assert sorted(found) == sorted(expected.split("\0")[:-1])


@pytest.mark.parametrize("arguments", [{}, {"glob": "*1.txt"}, {"depth": 2}, {"ignored": True}])
def test_a_later_page_does_not_walk_the_earlier_folders_again(root, monkeypatch, arguments):
    plant(root, *(f"d{n % 30:02}/e{n % 4}/file{n}.{'txt' if n % 7 else 'log'}" for n in range(900)))
    (root / ".gitignore").write_text("*.log\n")
    whole = Toolkit(root, budget=100_000).find(**arguments)
    scanned, scan = [], DiskFolder._scan
    monkeypatch.setattr(DiskFolder, "_scan", lambda folder: scanned.append(folder.path) or scan(folder))
    monkeypatch.setattr(walk, "_WORTH_A_BOOKMARK", 1)
    pages = follow(Toolkit(root, budget=1000), "find", **arguments)
    assert (joined(pages), notes(pages[-1])) == (rows(whole), notes(whole))
    assert max(map(scanned.count, scanned)) <= 3


@needs_git
def test_a_tracked_file_is_never_hidden_though_its_untracked_neighbours_are(root, kit):
    commit(root, {"a.log": "x", "out/deep/kept": "x", "b.gen": "x"})
    plant(root, "b.log", "out/junk", "out/deep/junk", "out/other/junk")
    write(root, {".gitignore": "*.log\nout/\n.*ignore\n", ".ignore": "*.gen\n"})
    assert labels(kit.find()) == ["a.log", "b.gen", "out/", "out/deep/", "out/deep/kept"]
    assert labels(kit.search("x", files_only=True)) == git(root, "ls-files").split()


@needs_git
@pytest.mark.parametrize("ignorecase", ["true", "false"])
def test_the_repository_says_whether_case_counts_and_may_name_more_rules(root, kit, ignorecase):
    commit(root, {".gitignore": "*.LOG\n/Build/out\n", "rules": "*.tmp\n"})
    git(root, "config", "core.ignoreCase", ignorecase)
    git(root, "config", "core.excludesFile", "rules")
    plant(root, "a.log", "b.LOG", "build/OUT", "c.tmp")
    found = [label for label in labels(kit.find()) if not label.endswith("/")]
    assert found == sorted(git(root, "ls-files", "--cached", "--others", "--exclude-standard").split())


def test_files_can_be_sorted_by_time_or_size_and_limited(root, kit):
    for name, size, day in (("a", 3, 2), ("d/b", 1, 3), ("c", 2, 1)):
        write(root, {name: "x" * size})
        os.utime(root / name, (0, time.mktime((2024, 5, day, 12, 0, 0, 0, 0, -1))))
    assert rows(kit.find(sort="newest", limit=1)) == [("d/b", "1 B\t2024-05-03 12:00:00")]
    assert [labels(page) for page in follow(kit, "find", sort="largest", limit=2)] == [["a", "c"], ["d/b"]]
    assert labels(kit.find(limit=2)) == ["a", "c"]
    assert failure(kit, "find", limit=0).kind == "bad_argument"
