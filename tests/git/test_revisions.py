import hashlib
import random
import shutil

import pytest
from replies import failure, header, labels, notes, rows, texts
from samples.packing import zipped
from samples.repositories import commit, git, needs_git, write

from lookonly import Toolkit

pytestmark = needs_git


@pytest.fixture(scope="module", params=["files", "reftable"])
def branched(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("branched")
    if request.param == "reftable" and not git(root, "init", "--ref-format=reftable", check=False):
        pytest.skip("reftables need git 2.45")
    for number in range(3):
        commit(root, {"src/n.txt": f"main {number}\n"})
        git(root, "tag", *(["-am", "Release"] if number else []), f"v{number}")
    git(root, "checkout", "-qb", "src/topic", "v1")
    commit(root, {"src/n.txt": "topic\n"})
    git(root, "checkout", "-q", "main")
    git(root, "merge", "-X", "ours", "--no-edit", "src/topic")
    git(root, "remote", "add", "origin", ".")
    git(root, "fetch", "-q", "origin")
    git(root, "remote", "set-head", "origin", "main")
    git(root, "branch", "-u", "origin/main")
    git(root, "gc", "-q")
    commit(root, {"src/n.txt": "latest\n"})
    for text in ("stashed first", "stashed last", "staged"):
        write(root, {"src/n.txt": text + "\n"})
        git(root, *(["add", "."] if text == "staged" else ["stash"]))
    return root


SPELLINGS = "HEAD @ main v0 v1 v2^{} v2^{commit} HEAD^{tree} HEAD~ HEAD~2 HEAD^^2 HEAD~1^2~1 HEAD^0 src/topic"
SPELLINGS += " refs/heads/src/topic origin origin/main @{u} main@{upstream}~1"
SPELLINGS += " @{-1} main@{2} stash stash@{1} FETCH_HEAD"


@pytest.mark.parametrize("revision", [*SPELLINGS.split(), ""])
def test_a_revision_is_spelled_as_git_spells_it(branched, revision):
    path = f"{revision}:src/n.txt"
    assert texts(Toolkit(branched).read(path)) == git(branched, "show", path).splitlines()


def test_an_id_may_be_short_and_may_be_loose_or_packed(branched):
    for id in git(branched, "rev-list", "HEAD").split():
        for spelled in (
            id,
            id[:7],
            id[:5].upper(),
            git(branched, "describe", "--tags", "--long", id).strip(),
        ):
            assert texts(Toolkit(branched).read(f"{spelled}:src/n.txt")) == [
                git(branched, "show", f"{id}:src/n.txt").strip()
            ]


@pytest.mark.parametrize(
    ("path", "kind", "words"),
    [
        ("mian:src", "not_found", "Did you mean main?"),
        ("v0/x:src", "not_found", "no revision"),
        ("refs/stash/x:src", "not_found", "no revision"),
        ("nothing:", "not_found", "Its refs: main, src/topic, stash, origin/HEAD"),
        ("HEAD~99:", "not_found", "has 0 parents"),
        ("HEAD@{yesterday}:", "not_found", "history lists commits"),
        ("HEAD:src/m.txt", "not_found", "Did you mean HEAD:src/n.txt?"),
        ("v0..v1:src", "bad_argument", "only diff and history"),
        ("HEAD:../x", "denied", "out of its revision"),
    ],
)
def test_a_mistake_gets_the_way_forward(branched, path, kind, words):
    error = failure(Toolkit(branched), "read", path=path)
    assert (error.kind, words in error.message) == (kind, True), error


def test_a_repository_above_the_root_is_out_of_reach_and_says_so(branched):
    kit = Toolkit(branched / "src")
    for tool, path in (("read", "HEAD:n.txt"), ("diff", "."), ("history", "n.txt")):
        assert "makes its top folder a root" in failure(kit, tool, path=path).message


def test_every_tool_and_format_works_in_a_revision(root, kit):
    files = {"a.py": "def old(): pass\n", "t.csv": "n\n1\n2\n", "z.zip": zipped({"in.txt": "needle\n"})}
    commit(root, files)
    commit(root, dict.fromkeys(files))
    assert labels(kit.outline("HEAD~:a.py")) == ["old"]
    assert texts(kit.query("HEAD~:t.csv", "SELECT sum(n) FROM t")) == ["3"]
    assert "HEAD~:z.zip/in.txt" in kit.search("needle", "HEAD~:")
    assert rows(kit.find("HEAD~:", glob="*.csv")) == [("HEAD~:t.csv", "6 B")]


def test_a_file_that_really_has_the_name_wins(root, kit):
    commit(root, {"a.txt": "committed\n"})
    try:
        write(root, {"HEAD:a.txt": "real\n"})
    except OSError:
        pytest.skip("this file system refuses the name")
    assert texts(kit.read("HEAD:a.txt")) == ["real"]
    write(root, {"logs/12:30.log": ""})
    assert "Did you mean logs/12:30.log?" in failure(kit, "read", path="logs/12:31.log").message


def test_a_link_leads_within_its_revision_and_never_to_the_working_tree(root, kit):
    write(root, {"a.txt": "then\n", "sub/b": ""})
    (root / "sub/near").symlink_to("../a.txt")
    (root / "absolute").symlink_to(root / "a.txt")
    (root / "around").symlink_to("../root/a.txt")
    commit(root, {})
    write(root, {"a.txt": "now\n"})
    assert texts(kit.read("HEAD:sub/near")) == ["then"]
    assert {failure(kit, "read", path=f"HEAD:{name}").kind for name in ("absolute", "around")} == {"denied"}


@pytest.mark.parametrize(
    "options", [[], ["--bare"], ["--shared"], ["--separate-git-dir=store"], ["--no-local", "--depth=1"]]
)
def test_a_clone_of_any_kind_is_read_from_a_subfolder(root, kit, options):
    commit(root / "source", {"a.txt": "one\n"})
    commit(root / "source", {"a.txt": "two\n"})
    git(root, "clone", "-q", *options, "source", "vendor/lib")
    assert texts(kit.read("vendor/lib/HEAD:a.txt")) == ["two"]
    if "--depth=1" in options:
        assert "--unshallow" in failure(kit, "read", path="vendor/lib/HEAD~:a.txt").message
        assert "shallow" in notes(kit.history("vendor/lib"))[0]
    else:
        assert len(rows(kit.history("vendor/lib/a.txt"))) == 2


def test_a_repository_of_sha256_ids(root, kit):
    git(root, "init", "-q", "--object-format=sha256")
    commit(root, {"d/a.txt": "one\n"})
    git(root, "gc", "-q")
    commit(root, {"d/a.txt": "two\n"})
    assert texts(kit.read("HEAD~:d/a.txt")) == ["one"]
    assert len(rows(kit.history("d/a.txt"))) == 2
    assert header(kit.diff()).endswith("no changes")


def test_a_worktree_has_its_own_head_and_the_shared_excludes(root, kit):
    commit(root / "main", {"a.txt": "main\n"})
    git(root / "main", "worktree", "add", "-q", "../side")
    commit(root / "side", {"a.txt": "side\n"})
    write(root, {"main/.git/info/exclude": "*.tmp\n", "side/x.tmp": ""})
    assert [texts(kit.read(f"side/{revision}:a.txt")) for revision in ("HEAD", "main")] == [
        ["side"],
        ["main"],
    ]
    assert labels(kit.find("side")) == ["side/a.txt"]
    assert "add the main checkout as a root" in failure(Toolkit(root / "side"), "diff").message
    assert header(Toolkit(root / "side", root / "main").diff()).endswith("no changes")


def test_a_submodule_is_a_folder_at_the_commit_that_was_recorded(tmp_path, root, kit):
    commit(tmp_path / "lib", {"a.c": "old\n"})
    commit(root, {})
    git(root, "submodule", "add", "-q", "--name", "library", tmp_path / "lib", "vendor/lib")
    commit(root, {})
    newer = commit(root / "vendor/lib", {"a.c": "new\n"})
    assert [texts(kit.read(path)) for path in ("HEAD:vendor/lib/a.c", "vendor/lib/HEAD:a.c")] == [
        ["old"],
        ["new"],
    ]
    assert f"→ {newer}" in dict(rows(kit.diff()))["vendor/lib"]
    commit(root, {})
    assert ("+1", "new") in rows(kit.diff("HEAD:vendor/lib"))
    write(root, {"vendor/lib/a.c": "dirty\n"})
    assert "uncommitted changes" in dict(rows(kit.diff()))["vendor/lib"]
    assert rows(kit.history("HEAD:vendor/lib/a.c", blame=True)) == [("1", f"{newer} new")]
    git(root, "submodule", "deinit", "-f", "vendor/lib")
    assert texts(kit.read("HEAD~:vendor/lib/a.c")) == ["old"]
    (root / ".git/modules").rename(tmp_path / "gone")
    assert "git submodule update --init" in failure(kit, "read", path="HEAD:vendor/lib/a.c").message


def test_an_lfs_pointer_leads_to_its_content_or_says_what_it_is(root, kit):
    content = b"n\n1\n2\n"
    digest = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content)}\n"
    commit(root, {"t.csv": pointer, ".gitattributes": "*.csv filter=lfs\n"})
    assert "Git LFS pointer to 6 B" in failure(kit, "read", path="HEAD:t.csv").message
    write(root, {f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": content, "t.csv": content})
    assert texts(kit.query("HEAD:t.csv", "SELECT sum(n) FROM t")) == ["3"]
    assert dict(rows(kit.find("HEAD:")))["HEAD:t.csv"] == "6 B"
    assert header(kit.diff()).endswith("no changes")


def test_a_missing_object_says_how_to_get_it(root, kit):
    commit(root, {"a.txt": "one\n"})
    id = git(root, "rev-parse", "HEAD:a.txt").strip()
    (root / ".git/objects" / id[:2] / id[2:]).rename(root / ".git/lost")
    assert "git fetch --refetch" in failure(kit, "read", path="HEAD:a.txt").message


@pytest.mark.parametrize("victim", ["objects/pack/*.pack", "objects/pack/*.idx", "index", "packed-refs"])
def test_damage_gives_an_error_or_the_right_text_and_never_a_crash(tmp_path, victim):
    lines = [f"line {number}" for number in range(300)]
    for last in ("one", "two", "three"):
        commit(tmp_path / "whole", {"d/a.txt": "\n".join([*lines, last])})
    git(tmp_path / "whole", "gc", "-q")
    rng, kinds = random.Random(0), set()
    for attempt in range(12):
        root = shutil.copytree(
            tmp_path / "whole", tmp_path / str(attempt), ignore=shutil.ignore_patterns("hooks")
        )
        (path,) = (root / ".git").glob(victim)
        data = bytearray(path.read_bytes())
        at = rng.randrange(len(data))
        data[at : at + 8 if attempt % 2 else None] = rng.randbytes(8)
        path.chmod(0o644)
        path.write_bytes(data)
        kit = Toolkit(root)
        calls = [("read", "HEAD~2:d/a.txt"), ("diff", "."), ("diff", "HEAD:"), ("history", "d/a.txt")]
        replies = [kit.call(tool, {"path": path}) for tool, path in calls]
        assert replies[0].error or texts(replies[0]) == [*lines, "one"]
        kinds |= {reply.error.kind for reply in replies if reply.error}
    assert "bad_format" in kinds
    assert kinds <= {"bad_format", "unavailable", "not_found", "too_large"}
