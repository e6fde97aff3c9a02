"""The `glob` argument of `find` and `search`."""

import pytest
from projects import write
from replies import labels, notes

from lookonly._frontends.cli.options import tool_arguments

FILES = ["a.go", "a_test.go", "b.md", "c,d.txt", "app/[locale]/[[...slug]]/page.tsx", "real/deep/e.rs"]


@pytest.mark.parametrize(
    ("glob", "found"),
    [
        *((glob, ["a.go"]) for glob in ("{*.go,!*_test.go}", "*.go,!*_test.go", "!*_test.go, *.go")),
        ("*.{go,md},!a_*", ["a.go", "b.md"]),
        ("!{*.go,app/,real}", ["b.md", "c,d.txt"]),
        ("c,d.txt", ["c,d.txt"]),
        ("[a,b].*", ["a.go", "b.md"]),
        ("app/[locale]/**", [FILES[4]]),
        ("app/[locale]/[[...slug]]/[o-q]*.tsx", [FILES[4]]),
    ],
)
def test_a_glob_may_be_several_exclude_some_and_name_brackets(kit, root, glob, found):
    write(root, dict.fromkeys(FILES, "x\n"))
    assert [path for path in labels(kit.find(glob=glob)) if not path.endswith("/")] == found
    assert labels(kit.search("x", glob=glob, files_only=True)) == found


def test_a_glob_goes_through_a_link_that_it_names_if_that_stays_inside(kit, root, tmp_path):
    write(root, dict.fromkeys(FILES, "x\n"))
    (root / "alias").symlink_to("real", target_is_directory=True)
    (root / "loop").symlink_to(".", target_is_directory=True)
    (root / "out").symlink_to(write(tmp_path / "outside", {"secret.rs": "x"}), target_is_directory=True)
    for glob in ("alias/**/*.rs", "loop/**/*.rs", "**/*.rs"):
        assert labels(kit.find(glob=glob)) == ["real/deep/e.rs"]
    reply = kit.find(glob="out/**")
    assert "secret" not in reply and "could not be opened: out" in notes(reply)[-1]


def test_the_command_takes_glob_twice(kit, root):
    write(root, dict.fromkeys(FILES, "x\n"))
    find = next(tool for tool in kit.tools if tool.name == "find")
    arguments = tool_arguments(find, ["--glob", "*.go", "--glob", "*.md", "--glob", "!*_test.go"])
    assert labels(kit.call("find", arguments)) == ["a.go", "b.md"]
