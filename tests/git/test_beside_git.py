"""Our answers beside git's own, on generated repositories and on this project's.

LOOKONLY_GIT_REPOSITORY names another in its place, and LOOKONLY_GIT_SAMPLES how many files to try.
"""

import os
import random
import re
from pathlib import Path

import pytest
from replies import follow, joined, labels, rows
from samples.repositories import commit, edit, generate, git, needs_git, write

from lookonly import Toolkit
from lookonly._core.wording import escape_name, unescape_name

pytestmark = needs_git

SAMPLES = int(os.environ.get("LOOKONLY_GIT_SAMPLES", 8))
PROJECT = os.environ.get("LOOKONLY_GIT_REPOSITORY", Path(__file__).parents[2])


@pytest.fixture(scope="module", params=[1, 2, "project"])
def repository(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    if request.param != "project":
        return generate(folder, request.param, steps=18)
    git(folder, "clone", "-q", PROJECT, ".", check=False)
    if not (folder / ".git").exists() or (folder / ".git/shallow").exists():
        pytest.skip("this is not a whole checkout of the project")
    return folder


@pytest.fixture
def kit(repository):
    return Toolkit(repository, budget=1_000_000)


def some(items):
    return random.Random(0).sample(items, min(SAMPLES, len(items)))


def files_at(repository, revision="HEAD"):
    listing = git(repository, "ls-tree", "-rz", revision).split("\0")[:-1]
    return [entry.partition("\t")[2] for entry in listing if entry.startswith("100")]


def text_files(repository):
    return [name for name in files_at(repository) if name.endswith((".c", ".txt", ".py", ".md", ".h", ".rs"))]


def changed_files(reply):
    """The (letter, old path, path) of each file that a diff lists."""
    found = set()
    for label, text in rows(reply):
        if re.fullmatch(r"[-+~]?\d+|…|[-+~]/.*", label):
            break
        origin = re.match(r"renamed from (.*?)(?: ·|, | \(|$)", text)
        letter = "?" if text.startswith("untracked") else text[0].upper()
        found.add((letter, unescape_name(origin[1]) if origin else None, unescape_name(label)))
    return found


def named_by_git(output):
    words, found = iter(output.split("\0")[:-1]), set()
    for status in words:
        found.add((status[0].replace("T", "M"), next(words) if status[0] == "R" else None, next(words)))
    return found


def test_a_revision_holds_the_same_files_with_the_same_bytes(repository, kit):
    for id in some(git(repository, "rev-list", "HEAD").split())[:3]:
        names = files_at(repository, id)
        listed = {label for label, size in joined(follow(kit, "find", path=f"{id}:")) if size[0].isdigit()}
        assert listed >= {f"{id}:{escape_name(name)}" for name in names}
        assert len(listed) <= len(git(repository, "ls-tree", "-r", id).splitlines())
        for name in some(names):
            with kit._setup.sandbox.open_file(f"{id}:{escape_name(name)}") as file:
                assert file.read_all().decode("utf-8", "surrogateescape") == git(
                    repository, "show", f"{id}:{name}"
                )


def test_a_commit_changes_the_same_files(repository, kit):
    for line in some(git(repository, "rev-list", "--min-parents=1", "--parents", "HEAD").splitlines()):
        id, parent = line.split()[:2]
        expected = named_by_git(git(repository, "diff", "-z", "-M", "--name-status", parent, id))
        assert changed_files(kit.diff(f"{id}:")) == expected, id


@pytest.mark.parametrize("dots", ["..", "..."])
def test_a_range_has_the_same_commits_and_changed_files(repository, kit, dots):
    ids = git(repository, "rev-list", "--max-count=8", "--all").split()
    for span in (f"{one}{dots}{other}" for one, other in zip(some(ids)[:3], some(ids)[1:], strict=False)):
        listed = [label for label, _ in joined(follow(kit, "history", path=f"{span}:"))]
        assert sorted(listed) == sorted(git(repository, "log", "--format=%h", span).split())
        found = changed_files(kit.diff(f"{span}:", context=0))
        assert found == named_by_git(git(repository, "diff", "-z", "-M", "--name-status", span))


def test_a_path_has_the_same_commits_in_the_same_order(repository, kit):
    names = some(files_at(repository))
    for name in {*names, *(name.rpartition("/")[0] or "." for name in names)}:
        found = joined(follow(kit, "history", path=escape_name(name)))
        if not any("renamed from" in text for _, text in found):
            expected = git(repository, "log", "--format=%h", *(["--", name] if name != "." else []))
            assert [id for id, _ in found] == expected.split(), name
        else:
            # With --follow, git leaves out every merge, and keeps commits that a merge threw away.
            merges = git(repository, "log", "--format=%h", "--merges").split()
            followed = git(repository, "log", "--format=%h", "--follow", "--", name).split()
            ours = [id for id, _ in found if id not in merges]
            assert ours == [id for id in followed if id in ours], name
            assert ours[-1] == followed[-1] or "C" in git(
                repository, "log", "--format=", "--follow", "--name-status", "--", name
            )


def test_blame_names_the_same_commit_for_98_percent_of_lines(repository, kit):
    agreed = total = 0
    for name in some(text_files(repository)):
        expected = re.findall(
            r"(?m)^([0-9a-f]{40}) \d+ \d+", git(repository, "blame", "--porcelain", "--", name)
        )
        found = [
            text.partition(" ")[0]
            for _, text in joined(follow(kit, "history", path=escape_name(name), blame=True))
        ]
        agreed += sum(id.startswith(short) for id, short in zip(expected, found, strict=True))
        total += len(expected)
    print(f"blame agrees on {agreed:,} of {total:,} lines")
    assert agreed >= 0.98 * total > 0


def changes_more_than_order(patch, pattern):
    for file in patch.split("\ndiff --git ")[1:]:
        lines = [line.rstrip("\r") for line in file.partition("\n@@")[2].split("\n") if pattern in line[1:]]
        removed, added = (sorted(line[1:] for line in lines if line[0] == sign) for sign in "-+")
        if removed != added:
            return True
    return False


def test_a_pattern_keeps_the_same_commits(repository, kit):
    for name in some(text_files(repository))[:2]:
        line = max((repository / name).read_text().splitlines(), key=len).strip()
        folder = name.rpartition("/")[0] or "."
        for pattern in (line, line[: len(line) // 2]):
            regex = re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", pattern)
            log = git(repository, "log", "--format=%x00%h", "-M", "-U0", f"-G{regex}", "--", folder)
            patches = log.split("\0")[1:]
            expected = [patch.split()[0] for patch in patches if changes_more_than_order(patch, pattern)]
            found = labels(kit.history(escape_name(folder), pattern=pattern))
            assert [label for label in found if label[0] not in "-+~"] == expected != []


STATES = {
    "not staged": " x",
    "staged": "x ",
    "staged, then changed again": "xx",
    "untracked": "??",
    "unmerged": "UU",
}


def status_of(root):
    found = {}
    for label, text in rows(Toolkit(root).diff()):
        if re.fullmatch(r"[-+~]?\d+", label):
            break
        state = max((state for state in STATES if text.partition(" · ")[0].endswith(state)), key=len)
        found[unescape_name(label)] = STATES[state]
    return found


def status_by_git(root):
    words, found = iter(git(root, "status", "--porcelain", "-z", "-uall").split("\0")[:-1]), {}
    for word in words:
        found[word[3:].rstrip("/")] = re.sub("[MADRT]", "x", word[:2])
        if "R" in word[:2]:
            next(words)
    return found


@pytest.mark.parametrize(
    "form",
    [
        ["update-index", "--index-version", "2"],
        ["update-index", "--index-version", "4"],
        ["update-index", "--split-index"],
    ],
    ids=["plain", "compressed", "split"],
)
def test_status_agrees(root, form):
    rng = random.Random(3)
    names = [f"{folder}{letter}.c" for folder in ("", "src/", "src/ü x/") for letter in "abcdefgh"]
    for name in names:
        edit(rng, root / name)
    commit(
        root, {".gitignore": "*.log\nout/\n", ".ignore": "*.txt\n", "was-file": "x\n", "was-folder/a": "y\n"}
    )
    git(root, *form)
    assert status_of(root) == {}
    rng.shuffle(names)
    for name in names[:6]:
        edit(rng, root / name)
    write(root, {names[6]: None, names[7]: None, "new.c": "new\n", "out/kept": "1\n", "later.c": "2\n"})
    git(root, "mv", names[8], "renamed.c")
    git(root, "add", "-f", *names[:4], names[6], "new.c", "out/kept")
    git(root, "add", "-N", "later.c")
    edit(rng, root / names[0])
    write(root, {names[1]: git(root, "show", f"HEAD:{names[1]}"), names[9]: (root / names[9]).read_bytes()})
    write(
        root,
        {
            "a.log": "",
            "out/junk": "",
            "notes.txt": "",
            "fresh/deep/x": "",
            "was-file": None,
            "was-folder/a": None,
        },
    )
    (root / "was-folder").rmdir()
    write(root, {"was-file/a": "z\n", "was-folder": "w\n"})
    (root / names[10]).chmod(0o755)
    git(root, "update-index", "--assume-unchanged", names[11])
    edit(rng, root / names[11])
    commit(root / "nested", {"a": "a"})
    assert len(status_by_git(root)) > 15
    assert status_of(root) == status_by_git(root)


def test_status_agrees_in_a_conflict_and_in_a_sparse_checkout(root):
    commit(root, {"a.txt": "base\n", "in/b": "b\n", "out/c": "c\n"})
    git(root, "sparse-checkout", "set", "--sparse-index", "in")
    assert not (root / "out").exists()
    assert status_of(root) == status_by_git(root) == {}
    git(root, "checkout", "-qb", "side")
    commit(root, {"a.txt": "side\n"})
    git(root, "checkout", "-q", "main")
    commit(root, {"a.txt": "main\n"})
    git(root, "merge", "side", check=False)
    assert status_of(root) == status_by_git(root) == {"a.txt": "UU"}
    assert "merge in progress" in Toolkit(root).diff()


@pytest.mark.parametrize(
    ("attributes", "autocrlf", "is_clean"),
    [
        ("", "true", True),
        ("*.txt text eol=crlf", "false", True),
        ("", "false", False),
        ("*.txt -text", "true", False),
    ],
)
def test_line_ends_that_git_converts_are_no_change(root, attributes, autocrlf, is_clean):
    commit(root, {"a.txt": "one\ntwo\n", ".gitattributes": attributes})
    git(root, "config", "core.autocrlf", autocrlf)
    write(root, {"a.txt": "one\r\ntwo\r\n"})
    assert (status_of(root) == {}) == (git(root, "diff", "HEAD") == "") == is_clean
