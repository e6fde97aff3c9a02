import subprocess
import sys

import pytest
from replies import failure, follow, header, joined, labels, notes, rows, texts
from samples.code import SOURCES

from lookonly._formats.code import signatures_only

OUTLINES = {
    "cart.py": "LIMIT|Cart|Cart.total|Cart.total#2|Cart.add|Cart.add.check|receipt",
    "cart.js": "LIMIT|Cart|Cart.add|Cart.onClick|Cart.clear|handlers|handlers.open|handlers.close|hidden"
    "|describe a cart|it starts empty|receipt",
    "cart.ts": "Cents|Priced|Priced.discount|Size|Cart|Cart.constructor|Cart.add|Cart.total|Till"
    "|Till.receipt|Till.receipt#2",
    "cart.tsx": "Props|Cart|Cart.add|default",
    "cart.go": "Limit|spare|Priced|Priced.Price|Cart|Cart.Add|Receipt",
    "cart.rs": "LIMIT|Cart|Priced|Priced.price|impl Cart|Cart.add|impl Display for Cart|Cart.fmt|cents|till"
    "|till.receipt",
    "Cart.java": "Priced|Priced.price|Cart|Cart.LIMIT|Cart.Cart|Cart.add|Cart.add#2|Cart.Line|Cart.Size"
    "|Cart.Size.receipt",
    "cart.c": "LIMIT|cart|cart_visitor|cart_add|cart_open|receipt",
    "cart.cpp": "Size|Cart|Cart.Cart|Cart.~Cart|Cart.operator==|Cart.first|Cart.add"
    "|TEST(CartTest, PrintsReceipt)",
    "Cart.cs": "Line|Cart|Cart.Limit|Cart.Total|Cart.this[]|Cart.Add|Cart.operator+|Cart.Receipt",
    "cart.rb": "LIMIT|Shop|Shop.Cart|Shop.Cart.add|Shop.Cart.empty?|Shop.Cart.build|Shop.Cart.check"
    "|task receipt",
    "cart.php": "Priced|Priced.price|Cart|Cart.LIMIT|Cart.add|receipt",
    "Cart.kt": "Cents|Line|Cart|Cart.total|Cart.add|companion object|Cart.empty|Till|Till.receipt",
    "Cart.swift": "Priced|Priced.price|Priced.discount|Cart|Cart.init|Cart.total|Cart.add|extension Cart"
    "|Cart.receipt",
    "cart.sh": "LIMIT|cart_add|trace|receipt",
}
every_language = pytest.mark.parametrize("name", SOURCES)


def adder(name):
    return next(part for part in OUTLINES[name].split("|") if part.lower().endswith("add"))


@pytest.fixture
def sources(root):
    for name, text in SOURCES.items():
        (root / name).write_text(text)


@every_language
def test_the_outline_lists_each_definition(kit, sources, name):
    reply = kit.outline(name)
    assert labels(reply) == OUTLINES[name].split("|")
    assert notes(reply) == []


@every_language
def test_a_part_runs_from_its_doc_comment_to_its_end(kit, sources, name):
    lines = SOURCES[name].split("\n")
    first = next(number for number, line in enumerate(lines, 1) if "Adds one item." in line)
    last = next(number for number, line in enumerate(lines, 1) if "in the body" in line)
    last += name != "cart.py"
    expected = [(str(number), lines[number - 1]) for number in range(first, last + 1)]
    assert rows(kit.read(name, part=adder(name))) == expected
    assert dict(rows(kit.outline(name)))[adder(name)].endswith(f" · lines {first}-{last}")


@pytest.mark.parametrize(
    ("name", "part", "signature"),
    [
        ("cart.py", "Cart.total", "@property def total(self) -> int"),
        (
            "cart.py",
            "Cart.add",
            "@functools.singledispatchmethod async def add(self, name: str, count: int = 1) -> None",
        ),
        ("cart.go", "Priced", "type Priced interface"),
        ("cart.go", "Cart.Add", "func (c *Cart[T]) Add(name string, count int) error"),
        ("cart.c", "receipt", "SHOP_API const char *receipt(void)"),
        ("cart.cpp", "Cart", "template <typename T> class SHOP_EXPORT Cart : public Basket"),
        ("cart.cpp", "Cart.Cart", "explicit Cart(int limit)"),
        ("cart.rb", "Shop.Cart.check", "private def check(count)"),
        ("cart.tsx", "Cart.add", "const add = (name: string) =>"),
    ],
)
def test_a_signature_is_one_line_without_comments(kit, sources, name, part, signature):
    assert dict(rows(kit.outline(name)))[part].rpartition(" · ")[0] == signature


@every_language
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace('in the body")', 'in the body"').replace('body"\n}', 'body" (\n}'),
        lambda text: text.replace('in the body"', "in the body"),
        lambda text: text.replace('in the body"', 'in the body" {'),
    ],
    ids=["open bracket", "open quote", "open brace"],
)
def test_a_syntax_error_costs_no_definition(kit, root, name, damage):
    (root / name).write_text(damage(SOURCES[name]))
    reply = kit.outline(name)
    assert labels(reply) == OUTLINES[name].split("|")
    # To a shell, a brace after a word is one more word.
    assert name == "cart.sh" or "syntax not understood at line" in notes(reply)[0]


@every_language
def test_a_merge_conflict_is_outlined_by_our_side(kit, root, name):
    line = next(line for line in SOURCES[name].split("\n") if "in the body" in line)
    (root / name).write_text(
        SOURCES[name].replace(line, f"<<<<<<< HEAD\n{line}\n=======\n{line}\n>>>>>>> topic")
    )
    assert labels(kit.outline(name)) == OUTLINES[name].split("|")


@every_language
def test_a_truncated_file_keeps_what_came_before_the_cut(kit, root, name):
    (root / name).write_text(SOURCES[name].partition("the body")[0])
    expected = OUTLINES[name].split("|")
    assert set(expected[: expected.index(adder(name)) + 1]) <= set(labels(kit.outline(name)))


def test_a_part_that_holds_a_syntax_error_says_so(kit, root):
    (root / "a.py").write_text("def f():\n    g(1,\n\n\ndef h():\n    pass\n")
    assert "not all of this parses" in notes(kit.read("a.py", part="f"))[0]
    assert notes(kit.read("a.py", part="h")) == []


@pytest.mark.parametrize("part", ["Shop::Cart#add", "Cart.add", "add", "add()", "cart.ADD"])
def test_a_part_may_be_written_as_its_language_does_or_cut_short(kit, sources, part):
    assert labels(kit.read("cart.rb", part=part)) == ["5", "6", "7", "8"]


def test_a_repeated_name_points_to_its_namesakes(kit, sources):
    assert notes(kit.read("cart.py", part="Cart.total")) == ["also defined as Cart.total#2 (lines 19-21)"]
    assert texts(kit.read("cart.py", part="Cart.total#2"))[0] == "    @total.setter"


def test_a_wrong_or_ambiguous_part_names_the_right_ones(kit, root, sources):
    assert "Did you mean Cart.add" in failure(kit, "read", path="cart.py", part="Cart.ad").message
    (root / "a.py").write_text("class A:\n  def f(s): 1\nclass B:\n  def f(s): 2\n")
    assert "A.f, B.f" in failure(kit, "read", path="a.py", part="f").message


def test_the_outline_of_a_type_has_the_methods_that_stand_apart(kit, sources):
    assert labels(kit.outline("cart.go", part="Cart")) == ["Cart", "Cart.Add"]
    assert labels(kit.outline("cart.rs", part="Cart")) == ["Cart", "Cart.add", "Cart.fmt"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")]
)
def test_ranges_hold_in_any_encoding_and_line_end(kit, root, encoding, newline):
    text = "# Le café du marché était fermé à Noël\n\n\ndef préparer():\n    return 1\n"
    (root / "a.py").write_bytes(text.replace("\n", newline).encode(encoding))
    assert rows(kit.outline("a.py")) == [("préparer", "def préparer() · lines 4-5")]


def test_a_form_feed_or_lone_cr_ends_no_line(kit, root):
    (root / "a.js").write_bytes("// a\rb\n\f\nlet s = 'x\u2028y';\nfunction f() {}\n".encode())
    assert rows(kit.read("a.js", part="f")) == [("4", "function f() {}")]


def test_a_comment_that_trails_code_or_stands_apart_is_not_taken_in(kit, root):
    (root / "a.py").write_text("#!/bin/python\ndef f(): 1  # of f\ndef g(): 2\n# of neither\n\ndef h(): 3\n")
    assert [text.rpartition(" · ")[2] for text in texts(kit.outline("a.py"))] == [
        "line 2",
        "line 3",
        "line 6",
    ]


@pytest.mark.parametrize(
    ("line", "body"),
    [("#!/usr/bin/env -S python3.12 -u", "def go(): pass"), ("#!/bin/sh -e", "go() { :; }")],
)
def test_a_script_is_known_by_its_first_line(kit, root, line, body):
    (root / "deploy").write_text(f"{line}\n{body}\n")
    assert labels(kit.outline("deploy")) == ["go"]


def test_a_header_may_be_c_or_cpp(kit, root):
    (root / "c.h").write_text("__BEGIN_DECLS\nint rename(char *old, char *new) __THROW;\n__END_DECLS\n")
    (root / "cpp.h").write_text("namespace a {\nclass B {\n  void c();\n};\n}\n")
    assert rows(kit.outline("c.h")) == [("rename", "int rename(char *old, char *new) __THROW · line 2")]
    assert labels(kit.outline("cpp.h")) == ["B", "B.c"]


def test_a_file_without_definitions_says_so(kit, root):
    (root / "a.py").write_text("print(1)\n")
    assert "no parts" in notes(kit.outline("a.py"))[0]


def test_kotlin_that_ends_in_an_annotation_is_no_hang(kit, root):
    (root / "A.kt").write_text("class A {\n    val total: Int = 0\n\n    @Throw")
    assert labels(kit.outline("A.kt")) == ["A", "A.total"]


def test_deep_nesting_is_no_crash(kit, root):
    (root / "a.js").write_text("function f() {}\n" + "if (a) {" * 3000 + "}" * 3000 + "\nfunction g() {}\n")
    assert labels(kit.outline("a.js")) == ["f", "g"]


def test_a_long_outline_and_a_long_part_are_paged(kit, root):
    (root / "a.py").write_text(
        "class A:\n" + "".join(f"    def m{n}(self): pass\n" for n in range(1500)) + "B = 1"
    )
    assert len(joined(follow(kit, "outline", path="a.py"))) == 1502
    assert len(joined(follow(kit, "read", path="a.py", part="A"))) == 1501


def test_a_changed_file_gets_a_new_outline(kit, root):
    for name in ("f", "g"):
        (root / "a.py").write_text(f"def {name}(): pass\n")
        assert labels(kit.outline("a.py")) == [name]


def test_a_plain_read_loads_no_parser(kit, root, sources):
    assert " · Python · " in header(kit.read("cart.py"))
    script = "import sys, lookonly; lookonly.Toolkit(sys.argv[1]).read('cart.py'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, root], text=True).split()
    assert [name for name in loaded if "tree_sitter" in name or "_worker" in name or ".code." in name] == [
        "lookonly._formats.code.languages"
    ]


@every_language
def test_signatures_only_keeps_doc_comments_and_drops_bodies(name):
    skeleton = signatures_only(name, SOURCES[name])
    assert "receipt" in skeleton.lower() or "export default" in skeleton
    assert "in the body" not in skeleton
    assert "PHRASE" not in skeleton
    # In the TSX sample that comment is inside a function.
    assert "Adds one item." in skeleton or name == "cart.tsx"


def test_signatures_only_of_python_is_python():
    text = '"""Top."""\nimport os\nclass A:\n    x: int\n    def f(self):\n        """Doc."""\n        go()\n'
    expected = '"""Top."""\n\nclass A:\n    x: int\n    def f(self):\n        """Doc."""\n        ...'
    assert signatures_only("a.py", text) == expected
    compile(signatures_only("cart.py", SOURCES["cart.py"]), "cart.py", "exec")


def test_signatures_only_declines_an_unknown_language():
    assert signatures_only("a.ex", "defmodule A do\nend\n") is None
