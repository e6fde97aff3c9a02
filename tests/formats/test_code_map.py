import re
import zipfile
from pathlib import Path

import pytest
from projects import write
from replies import follow, joined, labels, notes, rows
from samples import all_samples
from samples.code import SOURCES

from lookonly import Toolkit


def test_each_source_file_is_listed_with_its_public_names_first(kit, root):
    (root / "pkg").mkdir()
    (root / "pkg" / "a.py").write_text("N = 1\ndef _hidden(): 1\nclass A:\n  def m(s): 1\ndef f(): 1\n")
    (root / "pkg" / "__init__.py").touch()
    (root / "pkg" / "main.py").write_text("print(1)\n")
    (root / "run").write_text("#!/bin/sh\nstart() { :; }\n")
    assert rows(kit.outline(".")) == [
        ("pkg/__init__.py", "(empty)"),
        ("pkg/a.py", "A, f, N, _hidden"),
        ("pkg/main.py", "(no definitions)"),
        ("run", "start"),
    ]


def test_every_name_in_the_map_is_a_part(kit, root):
    for name, text in SOURCES.items():
        (root / name).write_text(text)
    mapped = dict(rows(kit.outline(".")))
    assert mapped["cart.go"] == "Priced, Cart, Receipt, Limit, spare"
    assert mapped["cart.rs"] == "Cart, Priced, cents, till, LIMIT"
    del mapped["cart.cpp"]  # the name of its test holds a comma
    for name, names in mapped.items():
        assert set(names.split(", ")) <= set(labels(kit.outline(name)))


def test_a_file_that_is_one_module_is_told_by_its_members(kit, root):
    (root / "a.rb").write_text("module Shop\n  class Cart\n    def add; end\n  end\nend\n")
    assert rows(kit.outline(".")) == [("a.rb", "Shop.Cart")]


def test_a_script_is_told_by_its_methods_and_not_by_the_variables_of_its_callbacks(kit, root):
    (root / "a.js").write_text(
        "var app = {};\napp.use = function () {};\nready(function () { var n = 1; });\n"
    )
    assert rows(kit.outline(".")) == [("a.js", "app.use, app")]


def test_what_is_left_out_is_noted(kit, root):
    (root / ".git").mkdir()
    (root / ".gitignore").write_text("build/\n")
    (root / "build").mkdir()
    (root / "build" / "out.py").write_text("def built(): 1\n")
    (root / "a.py").write_text("def f(): 1\n")
    (root / "link.py").symlink_to("a.py")
    reply = kit.outline(".")
    assert labels(reply) == ["a.py"]
    for omitted in ("build/", ".gitignore", "link.py"):
        assert omitted in " ".join(notes(reply))


def test_files_that_are_not_worth_parsing_say_why(kit, root):
    (root / "big.c").write_text("int a;\n" * 200_000)
    (root / "clip.ts").write_bytes(bytes(range(256)) * 4)
    (root / "min.js").write_text("var a=1;" * 2000)
    assert rows(kit.outline(".")) == [
        ("big.c", "(1.3 MB: outline it by itself)"),
        ("clip.ts", "(binary)"),
        ("min.js", "(minified or generated: outline it by itself)"),
    ]


@pytest.mark.parametrize(("budget", "files"), [(2000, 15), (20_000, 150), (50_000, 400)])
def test_long_lists_are_cut_so_that_a_package_fits_one_reply(root, budget, files):
    for number in range(files):
        (root / f"module_{number}.py").write_text("".join(f"def function_{n}(): 1\n" for n in range(30)))
    (root / "small.py").write_text("def one(): 1\n")
    reply = Toolkit(root, budget=budget).outline(".")
    assert reply.next is None
    assert len(reply) > budget / 2
    mapped = dict(rows(reply))
    shown, _, rest = mapped["module_7.py"].partition(" +")
    assert rest == f"{30 - len(shown.split(', '))} more"
    assert mapped["small.py"] == "one"


def test_a_large_tree_is_paged_with_each_file_once(kit, root):
    for number in range(600):
        (root / f"a_module_with_a_long_name_{number:03}.py").write_text(
            f"def function_number_{number}(): 1\n"
        )
    pages = follow(kit, "outline", path=".")
    assert len(pages) > 1
    assert [names for _, names in joined(pages)] == [f"function_number_{number}" for number in range(600)]


def test_an_archive_is_mapped_like_a_folder(kit, root):
    with zipfile.ZipFile(root / "dist.whl", "w") as wheel:
        wheel.writestr("pkg/a.py", "def f(): 1\n")
    assert rows(kit.outline("dist.whl")) == [("dist.whl/pkg/a.py", "f")]


def test_a_folder_without_code_lists_its_text_files(kit, root):
    (root / "a.txt").write_text("hello")
    assert rows(kit.outline(".")) == [("a.txt", "text · 1 line · 5 B")]


def test_a_folder_of_documents_and_data_has_a_line_for_each_file(root, kit):
    samples = all_samples()
    for name in ("orders.csv", "orders.jsonl", "ledger.xlsx", "ledger.sqlite"):
        (root / name).write_bytes(samples[name]("figs"))
    (root / "notes.md").write_text("# Plans\nNone.\n")
    (root / "terms.pdf").write_bytes((Path(__file__).parents[2] / "examples/shop/terms.pdf").read_bytes())
    (root / "cut.xlsx").write_bytes(samples["ledger.xlsx"]("figs")[:900])
    said = {path: text.rpartition(" · ")[0] for path, text in rows(kit.outline("."))}
    assert said.pop("cut.xlsx").startswith("is a truncated or corrupt XLSX")
    assert re.fullmatch(r'PDF · "\w.*" · 3 pages', said.pop("terms.pdf"))
    assert said == {
        "ledger.sqlite": "SQLite · 2 tables",
        "ledger.xlsx": "XLSX · 2 sheets: Orders, Depots",
        "notes.md": 'Markdown · "Plans" · 2 lines',
        "orders.csv": "CSV · 40 rows, 4 columns · id, day, goods, price",
        "orders.jsonl": "JSONL · 14 records",
    }


@pytest.fixture
def repository(root):
    files = {
        f"pkg/part{n % 4}/m{n}.py": f"from core.model import Order\ndef step{n}(): Order\n"
        for n in range(110)
    }
    files |= {f"a_tests/test_{n}.py": "from core.model import Unused\n" for n in range(120)}
    files |= {"core/model.py": "class Unused: ...\nclass Order: ...\n", "README.md": "# Shop\n"}
    files |= {".github/ci.yml": "a: 1\n", "dist/a.js": "let a\n", "web/src/main/a.ts": "let a\n"}
    return write(root, files)


def test_a_large_repository_is_its_folders_and_most_used_definitions(kit, repository):
    reply = kit.outline(".")
    assert labels(reply) == [
        *("core/", "pkg/", "pkg/part0/", "pkg/part1/", "pkg/part2/", "pkg/part3/", "web/src/main/"),
        *("a_tests/", "dist/", ".github/", "core/model.py::Order"),
    ]
    said = dict(rows(reply))
    assert re.fullmatch(r"110 files · [\d.]+ KB · Python", said["pkg/"])
    assert said["core/model.py::Order"] == "class Order · 110 files"
    assert rows(kit.read("core/model.py::Order")) == [("2", "class Order: ...")]
    assert 'outline {"path":"pkg/"}' in reply and "README.md" in reply


@pytest.mark.parametrize(("budget", "most"), [(2000, 2000), (50_000, 6200)])
def test_an_overview_is_one_short_page_however_many_folders_there_are(repository, budget, most):
    write(repository, {f"a_service_with_a_long_name_{n}/main.go": "package main\n" for n in range(200)})
    reply = Toolkit(repository, budget=budget).outline(".")
    assert reply.next is None and len(reply.encode()) <= most
    assert "other folders: " in reply
