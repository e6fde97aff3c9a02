"""`source` of a bare or partly qualified name, in any language."""

import json

import pytest
from projects import write
from replies import failure, follow, header, joined, labels, notes, rows, texts
from samples.code import SOURCES

from lookonly import Privilege, Toolkit

PROJECT = {
    "cli/command.go": """
        package cobra

        type Command struct {
            Use, Short string
        }

        // ParseFlags parses.
        func (c *Command) ParseFlags() {}

        func Now() {}
    """,
    "cli/run.go": "package cobra\nfunc run(c Command) {\n    c.ParseFlags()\n}\nfunc open() {}\n",
    "crates/walk-dir/src/lib.rs": """
        pub struct WalkDir<T> { depth: T }
        impl<T> WalkDir<T> {
            pub fn new() {}
        }
        impl Entry {
            fn new() {}
        }
    """,
    "a_test.go": "package a\nfunc Start() {}\n",
    "time/time.go": "package time\nfunc Now() {}\nfunc Start() {}\n",
    "Cart.java": "package com.shop;\nclass Cart {\n  Cart() {}\n}\n",
    "cart.rb": "class Basket\n  def empty?\n  end\nend\n",
    "view.js": "class View {\n  #draw() {}\n}\n",
}


@pytest.fixture
def project(kit, root):
    write(root, PROJECT)
    return kit


@pytest.mark.parametrize(
    ("symbols", "path", "lines"),
    [
        ("ParseFlags Command.ParseFlags (*Command).ParseFlags cobra.Command.ParseFlags", "command.go", "7 8"),
        ("Short Command.Short", "command.go", "4"),
        ("WalkDir::new WalkDir<T>::new() WalkDir::<T>::new walk_dir::WalkDir::new", "lib.rs", "3"),
        ("time.Now", "time/time.go", "2"),
        ("Cart com.shop.Cart", "Cart.java", "2 3 4"),
        ("empty? Basket#empty?", "cart.rb", "2 3"),
        ("draw View.#draw", "view.js", "2"),
    ],
)
def test_a_name_is_found_as_its_language_writes_it(project, symbols, path, lines):
    for symbol in symbols.split():
        reply = project.source(symbol)
        assert path in header(reply)
        assert labels(reply) == lines.split()


def test_whatever_an_outline_lists_is_found_by_its_bare_name(kit, root):
    write(root, {name: text.encode() for name, text in SOURCES.items()})
    for path in SOURCES:
        for part in labels(kit.outline(path)):
            word = part.partition("#")[0].rpartition(".")[2]
            if word.isidentifier() and " " not in part and not part.startswith(f"{word}.{word}"):
                reply = kit.source(f"*.{word}")
                assert path in header(reply) or f'"path":"{path}","part":"{part}"' in reply


def test_several_matches_are_listed_with_their_calls_and_tests_come_last(project):
    calls = [json.loads(call.removeprefix("read ")) for call in labels(project.source("Start"))]
    assert [call["path"] for call in calls] == ["time/time.go", "a_test.go"]
    assert texts(project.call("read", calls[0])) == ["func Start() {}"]


def test_a_long_list_is_paged_with_each_definition_once(root):
    write(root, {f"m{n:02}.go": "package m\nfunc Run() {}\n" for n in range(40)})
    pages = follow(Toolkit(root, budget=1000), "source", symbol="Run")
    assert "at least" in header(pages[0])
    assert [call for call, _ in joined(pages)] == [
        f'read {{"path":"m{n:02}.go","part":"Run"}}' for n in range(40)
    ]


def test_a_very_common_name_has_a_short_first_page_unless_limit_asks_for_more(kit, root):
    write(root, {f"m{n:02}.go": "package m\nfunc Run() {}\n" for n in range(60)})
    pages = follow(kit, "source", symbol="Run")
    assert [len(rows(page)) for page in pages] == [20, 40]
    assert "in up to 60 files; Owner.name narrows them" in header(pages[0])
    assert joined(pages) == rows(kit.source("Run", limit=100))


def test_limit_cuts_lines_and_lists(project):
    for symbol in ("ParseFlags", "new", "json.dumps", "json"):
        reply = project.source(symbol, limit=1)
        assert len(rows(reply)) == 1 and reply.next
    assert failure(project, "source", symbol="new", limit=0).kind == "bad_argument"


def test_the_wrong_owner_is_no_match(project):
    assert '"*.ParseFlags"' in failure(project, "source", symbol="Entry.ParseFlags").message


def test_a_name_that_python_has_too_names_the_project_s(project):
    reply = project.source("open")
    assert "compiled" in header(reply)
    assert 'read {"path":"cli/run.go","part":"open"}' in reply
    assert texts(project.source("*.open")) == ["func open() {}"]


def test_a_python_module_that_lacks_a_name_gets_a_hint_and_no_namesake(kit, root):
    write(root, {"pkg/__init__.py": "", "pkg/util.py": "def helper(): ..."})
    assert '"path":"pkg/util.py"' in failure(kit, "source", symbol="pkg.helper").message


def test_dependencies_count_only_where_the_project_has_no_definition(kit, root):
    write(
        root,
        {
            ".gitignore": "node_modules\n",
            "app/main.ts": "export function parse() {}\n",
            "app/node_modules/zod/package.json": '{"name": "zod", "version": "3.22.4"}',
            "app/node_modules/zod/dist/a.js": "function parse() {}\nclass ZodError {}\n",
            "vendor/yaml/a.go": "package yaml\nfunc Marshal() {}\n",
        },
    )
    assert "app/main.ts" in header(kit.source("parse"))
    assert "zod 3.22.4" in header(kit.source("ZodError"))
    assert "vendor/yaml/a.go" in header(kit.source("yaml.Marshal"))


def test_every_root_and_encoding_is_looked_in(root, tmp_path):
    other = write(tmp_path / "other", {"A.cs": "class Größe {}\nclass Width {}\n".encode("utf-16")})
    kit = Toolkit(root, other)
    assert texts(kit.source("Größe")) + texts(kit.source("Width")) == ["class Größe {}", "class Width {}"]


def test_what_is_denied_or_not_granted_is_not_looked_in(root):
    write(root, {"secret/a.go": "package a\nfunc Key() {}\n"})
    for kit in (Toolkit(root, deny=["secret"]), Toolkit(root, privileges=Privilege.READ_SOURCE)):
        error = failure(kit, "source", symbol="Key")
        assert error.kind == "not_found" and "a.go" not in error.message


def test_a_minified_file_is_named_and_not_parsed(kit, root):
    write(root, {"min.js": "var a=1;" * 2000 + "function packed(){}"})
    assert "minified: min.js" in failure(kit, "source", symbol="packed").message


def test_a_class_that_a_factory_makes_has_its_members(kit, root):
    text = """
        def create():
            class Validator:
                def check(self): ...
            return Validator
        def extend():
            return create()
        def either(flag):
            class Local:
                def check(self): ...
            if flag:
                return flag
            return Local
        Draft = extend()
        Unknown = either(1)
        class Mine(Draft): ...
    """
    write(root, {"m.py": text})
    assert labels(kit.source("m.Draft.check")) == labels(kit.source("m.Mine.check")) == ["3"]
    assert "a class, whose members are those of m.create.Validator" in notes(kit.source("m.Draft"))
    assert failure(kit, "source", symbol="m.Unknown.check").kind == "not_found"


def test_the_header_gives_a_package_s_version_and_whose_it_is(kit, root):
    assert f"pytest {pytest.__version__} in lookonly's own environment" in header(kit.source("pytest.approx"))
    site = ".venv/lib/python3.12/site-packages"
    write(
        root,
        {
            ".venv/pyvenv.cfg": "",
            f"{site}/yaml/__init__.py": "def load(): ...",
            f"{site}/other-1.0.dist-info/RECORD": "other/yaml/__init__.py,,\n",
            f"{site}/PyYAML-5.4.1.dist-info/RECORD": "yaml/__init__.py,,\n",
        },
    )
    assert "PyYAML 5.4.1 in the project's environment" in header(kit.source("yaml.load"))
