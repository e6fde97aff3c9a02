"""The promises, in a repository whose files name programs and places outside the root."""

import re
import shutil
import subprocess
import sys

import pytest
from replies import failure, labels, texts
from samples.repositories import commit, git, needs_git, write

from lookonly import Toolkit

pytestmark = needs_git

SECRET = "hunter2"


def everything(kit, *more):
    calls = [
        ("read", {"path": "HEAD:a.txt"}),
        ("find", {}),
        ("find", {"path": "HEAD~:"}),
        ("search", {"pattern": "hunter", "path": "HEAD~:"}),
        ("search", {"pattern": "hunter", "path": ":"}),
        ("diff", {}),
        ("diff", {"path": "HEAD:"}),
        ("diff", {"path": "HEAD~:"}),
        ("diff", {"path": "HEAD~2..HEAD:"}),
        ("diff", {"path": "HEAD~:", "other": "."}),
        ("diff", {"path": ".", "other": "HEAD~:"}),
        ("history", {}),
        ("history", {"pattern": "hunter"}),
        ("history", {"path": "a.txt"}),
        ("history", {"path": "a.txt", "part": "1-3"}),
        ("history", {"path": "a.txt", "blame": True}),
    ]
    replies = [kit.call(tool, arguments) for tool, arguments in (*calls, *more)]
    assert not any(reply.error and reply.error.kind == "internal" for reply in replies), replies
    return replies


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    for number in range(3):
        commit(folder, {"a.txt": f"{SECRET} {number}\n"}, SECRET)
    return folder


def lead_out(way, root, store, id):
    """Make a repository that borrows one thing from `store`."""
    if way not in ("gitdir", "link"):
        write(root, {".git/HEAD": f"{id}\n"})
    if way == "gitdir":
        write(root, {".git": f"gitdir: {store}\n"})
    elif way == "link":
        (root / ".git").symlink_to(store)
    elif way == "commondir":
        write(root, {".git/commondir": f"{store}\n"})
    elif way == "alternates":
        write(root, {".git/objects/info/alternates": f"{store}/objects\n"})
    else:
        (root / ".git/objects").symlink_to(store / "objects")


@pytest.mark.parametrize("way", ["gitdir", "link", "commondir", "alternates", "objects"])
def test_git_files_cannot_lead_outside_or_tell_what_is_there(tmp_path, outside, way):
    id, said = git(outside, "rev-parse", "HEAD").strip(), []
    for store in (outside / ".git", outside / "missing"):
        (root := tmp_path / store.name.strip(".")).mkdir()
        lead_out(way, root, store, id)
        said.append(everything(Toolkit(root)))
    assert said[0] == said[1]
    assert SECRET not in "".join(said[0])
    assert texts(Toolkit(tmp_path / "git", outside).read("HEAD:a.txt")) == [f"{SECRET} 2"]


def test_a_ref_cannot_name_another_file(root, kit, outside):
    id = commit(root, {"a.txt": "inside\n"})
    write(root, {"HEAD": git(root, "rev-parse", id), ".git/refs/heads/up": "ref: refs/../../HEAD\n"})
    for revision in ("up", "refs/../../HEAD", "config", f"{outside}/.git/HEAD"):
        assert failure(kit, "read", path=f"{revision}:a.txt").kind in ("not_found", "denied")


def name_programs_and_outside_files(root, program, outside):
    programs = ["diff.spy.textconv", "diff.external", "filter.spy.clean", "core.fsmonitor", "core.pager"]
    settings = dict.fromkeys(programs, program) | {"core.hooksPath": outside, "core.worktree": outside}
    settings |= {"core.excludesFile": outside / "hide", "include.path": outside / "more"}
    write(root, {".gitattributes": "* diff=spy filter=spy\n"})
    for name, value in settings.items():
        git(root, "config", name, value)


def test_no_program_or_outside_file_that_the_configuration_names_is_used(tmp_path, root, kit, outside):
    for number in range(3):
        commit(root, {"a.txt": f"inside {number}\n"})
    write(outside, {"hide": "*\n", "more": "[core]\n\tignorecase = true\n"})
    name_programs_and_outside_files(root, f"touch {tmp_path}/ran", outside)
    write(root, {"a.txt": "changed\n", "B.txt": "new\n", ".gitignore": "b.txt\n"})
    (root / "link").symlink_to(outside / f"{SECRET}.txt")
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*") if not path.is_symlink()}
    replies = everything(kit)
    assert not any(reply.error for reply in replies)
    assert SECRET not in "".join(replies)
    assert "B.txt" in labels(kit.diff())
    assert not (tmp_path / "ran").exists()
    assert before == {path: path.stat().st_mtime_ns for path in root.rglob("*") if not path.is_symlink()}


@pytest.fixture(scope="module")
def with_secrets(tmp_path_factory):
    root = tmp_path_factory.mktemp("secrets")
    shared = "".join(f"line {number}\n" for number in range(20))
    commit(root, {"b.txt": ""})
    commit(root, {".env": shared + SECRET, "conf/keys/k.txt": SECRET, "conf/c.txt": "c"})
    commit(root, {".env": None, "a.txt": shared, "conf/keys/k.txt": SECRET * 2})
    write(root, {"conf/keys/k.txt": SECRET * 3})
    git(root, "tag", "subtree", "HEAD:conf")
    return root


def test_a_deny_rule_holds_in_every_revision(with_secrets):
    kit = Toolkit(with_secrets, deny=[".env", "/conf/keys"])
    assert SECRET in "".join(everything(Toolkit(with_secrets)))
    said = "".join(everything(kit, ("diff", {"path": "HEAD:a.txt"}), ("history", {"path": "conf"})))
    assert not any(word in said for word in (SECRET, ".env", "keys"))
    for path in ("HEAD~:.env", "HEAD:conf/keys/k.txt", ":conf/keys", "HEAD:conf/../.ENV", "conf/keys/k.txt"):
        assert {failure(kit, tool, path=path).kind for tool in ("read", "diff", "history")} == {"denied"}


def test_no_other_spelling_reaches_what_is_denied(with_secrets):
    kit = Toolkit(with_secrets, deny=["/conf/keys"])
    tree, blob = git(with_secrets, "rev-parse", "HEAD:conf", "HEAD:conf/keys/k.txt").split()
    for path in (f"{tree}:keys/k.txt", f"{blob}:", blob, "subtree:keys/k.txt", ".git/HEAD:conf/keys/k.txt"):
        assert {failure(kit, tool, path=path).kind for tool in ("read", "diff", "history")} == {"not_found"}
    guess = "0" * len(blob)
    assert kit.call("read", {"path": f"{blob}:"}).replace(blob, guess) == kit.call(
        "read", {"path": f"{guess}:"}
    )


def test_denying_dot_git_turns_all_of_it_off(with_secrets):
    kit = Toolkit(with_secrets, deny=[".git"])
    for tool, path in (("read", "HEAD:a.txt"), ("find", "HEAD:"), ("diff", "."), ("history", "a.txt")):
        assert failure(kit, tool, path=path).kind == "denied"
    assert "a.txt" in labels(kit.find())


TRACED = """
import sys
from lookonly import Toolkit

kit = Toolkit(sys.argv[1])
calls = [("diff", {}), ("diff", {"path": "HEAD:"}), ("history", {"pattern": "zebra"}), ("find", {})]
calls += [("search", {"pattern": "zebra", "path": "HEAD~:"}), ("history", {"path": "a.py", "part": "f"})]
calls += [("history", {"path": "a.py", "blame": True}), ("query", {"path": "HEAD:t.csv", "sql": "FROM t"})]
assert not [reply for reply in (kit.call(*call) for call in calls) if reply.error]
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_the_system_calls_only_read_and_only_inside(tmp_path, root, outside):
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-o", tmp_path / "trace", "-e", "signal=none"]
    strace += ["-e", "trace=%file,connect,bind"]
    if subprocess.run([*strace, "true"], capture_output=True).returncode:
        pytest.skip("this system does not allow tracing")
    for number in range(2):
        commit(root, {"a.py": f"def f(): return 'zebra{number}'\n", "t.csv": f"a,b\n1,{number}\n"})
    git(root, "gc", "-q")
    name_programs_and_outside_files(root, outside / "spy", outside)
    write(root, {"a.py": "def f(): return 2\n", ".git/objects/info/alternates": f"{outside}/.git/objects\n"})
    subprocess.run([*strace, sys.executable, "-B", "-c", TRACED, root], check=True)
    calls = re.findall(r"^\d+ +(\w+)\((.*)", (tmp_path / "trace").read_text(), re.MULTILINE)
    assert any('.pack"' in arguments for _, arguments in calls)
    for name, arguments in calls:
        assert outside.name not in arguments
        if name == "execve":
            assert "python" in arguments.partition(",")[0]
        elif name.startswith("open"):
            assert ("O_RDONLY" in arguments and "O_CREAT" not in arguments) or '"/dev/null"' in arguments
        else:
            assert re.search("stat|access|readlink|getcwd|chdir", name), (name, arguments)
