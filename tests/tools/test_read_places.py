"""`read` of a location, a range of lines, and several files."""

import os
import zipfile

import pytest
from projects import write
from replies import failure, follow, joined, labels, notes, texts
from samples import all_samples

from lookonly import Toolkit

CODE = "import os\nclass TestA:\n    def test_x(self):\n        pass\nx = 1\n"


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        *((path, "3 4 5") for path in ("a.py:3", "a.py:3:9", "a.py:3: error: A::b", "a.py(3,9)", "a.py#L3")),
        ('  File "a.py", line 3, in test_x', "3 4 5"),
        *((path, "2 3") for path in ("a.py:2-3", "a.py#L2-L3")),
        *((f"a.py::{part}", "3 4") for part in ("TestA.test_x", "TestA::test_x", "test_x[a::b-1:2]")),
        ("a.py:4-99", "4 5"),
        ("a.zip/a.py:5", "5"),
    ],
)
def test_a_location_is_read_as_tools_print_it(kit, root, path, lines):
    write(root, {"a.py": CODE})
    with zipfile.ZipFile(root / "a.zip", "w") as archive:
        archive.writestr("a.py", CODE)
    assert labels(kit.read(path)) == lines.split()


@pytest.mark.parametrize("arguments", [{"path": "a.log:100-700"}, {"path": "a.log", "part": "100-700"}])
def test_a_range_is_paged_to_its_end_and_no_further(root, arguments):
    write(root, {"a.log": "line\n" * 1000})
    pages = follow(Toolkit(root, budget=1000), "read", **arguments)
    assert [int(label) for label, _ in joined(pages)] == list(range(100, 701))


def test_a_range_is_lines_in_any_format_unless_a_part_has_that_name(kit, root):
    write(
        root, {"a.json": '{\n"1-2": 7,\n"b": 8\n}', "a.csv": "a,b\n1,2\n3,4\n5,6\n", "a.md": "x\n# 1-2\ny\n"}
    )
    assert labels(kit.read("a.json", part="2-3")) == labels(kit.read("a.csv:2-3")) == ["2", "3"]
    assert "7" in kit.read("a.json", part="1-2") and "{" not in "".join(texts(kit.read("a.json", part="1-2")))
    assert texts(kit.read("a.md", part="1-2")) == ["# 1-2", "y"]
    assert texts(kit.read("a.md:1-2")) == ["x", "# 1-2"]


@pytest.mark.parametrize("name", ["a.py(3)", "a.py#L3", "[a].py", "{a,b}.py", "a.py:3", "a.py::x", "*.py"])
def test_a_real_name_wins(kit, root, name):
    if os.name == "nt" and set(name) & set(":*"):
        pytest.skip("Windows has no such names")
    write(root, {"a.py": CODE, name: "real\n"})
    assert texts(kit.read(name)) == ["real"]


@pytest.mark.parametrize(
    ("arguments", "kind", "phrase"),
    [
        ({"path": "a.py:9-12"}, "bad_argument", "past the end"),
        ({"path": "a.py:3-2"}, "bad_argument", "end before"),
        ({"path": "a.pyy:3"}, "not_found", "Did you mean a.py?"),
        ({"path": "a.py::x", "part": "y"}, "bad_argument", "Leave out part"),
        ({"path": "*.go"}, "not_found", "no file matches"),
        ({"path": "../*.py"}, "denied", "outside"),
        ({"path": "*.py", "start": -5}, "bad_argument", "one file"),
    ],
)
def test_a_failure_names_its_cause(kit, root, arguments, kind, phrase):
    write(root, {"a.py": CODE})
    error = failure(kit, "read", **arguments)
    assert (error.kind, phrase in error.message) == (kind, True), error


def headings(reply):
    return [text.partition(" · ")[0] for text in notes(reply)]


@pytest.mark.parametrize(
    ("glob", "paths"),
    [
        ("src/{b,a}.go", "src/b.go src/a.go"),
        ("src/*.go,!*_test.go", "src/a.go src/b.go"),
        ("{src/a.go,top.go}", "src/a.go top.go"),
        ("*.go", "top.go"),
        ("src/[id]/*.go", "src/[id]/c.go"),
        ("src/**/[cd].go", "src/[id]/c.go src/i/d.go"),
    ],
)
def test_a_glob_reads_each_match_under_its_name(kit, root, glob, paths):
    names = ["top.go", "src/a.go", "src/b.go", "src/a_test.go", "src/[id]/c.go", "src/i/d.go"]
    write(root, {name: f"// {name}\n" for name in names})
    reply = kit.read(glob)
    assert headings(reply) == paths.split()
    assert texts(reply) == [f"// {path}" for path in paths.split()]


@pytest.mark.parametrize("more", [{}, {"part": "2-60"}, {"limit": 7}])
def test_following_a_glob_s_footers_shows_what_each_file_s_own_do(root, more):
    files = {"a.txt": "one\n" * 400, "b.txt": "x\n" + "long " * 900 + "\ny\n", "d.txt": "1\n2\n"}
    if "part" not in more:
        files["c.xlsx"] = all_samples()["ledger.xlsx"]("figs")
    write(root, files)
    kit = Toolkit(root, budget=1000)
    alone = [line for name in sorted(files) for line in joined(follow(kit, "read", path=name, **more))]
    assert joined(follow(kit, "read", path="*", **more)) == alone


def test_what_a_glob_does_not_show_is_named_unless_it_is_denied(root):
    write(
        root,
        {"a.txt": "a\n", "b.bin": bytes(range(256)), "c.xlsx": b"PK\x03\x04", "secret": "x", "z.txt": ""},
    )
    reply = Toolkit(root, deny=["secret"]).read("{*,gone.txt}")
    assert texts(reply) == ["a"]
    assert all(name in "".join(notes(reply)) for name in ("b.bin", "c.xlsx", "z.txt", "gone.txt"))
    assert "secret" not in reply
