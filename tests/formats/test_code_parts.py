"""Parts that can be asked for though no outline lists them."""

import json

import pytest
from projects import write
from replies import failure, labels, notes, texts


@pytest.mark.parametrize(
    ("name", "text", "part", "lines"),
    [
        ("a.js", "var res = {};\nres.set =\nres.header = function () {};\n", "res.header", ["2", "3"]),
        (
            "a.py",
            "class User(BaseModel):\n    id: int\n    email: str = Field(\n)\n",
            "User.email",
            ["3", "4"],
        ),
        ("a.py", "class User:\n    id: int\n", "id", ["2"]),
        ("a.go", "package a\ntype T struct {\n\tname string\n}\nfunc (T) Name() {}\n", "T.name", ["3"]),
        ("a.rs", "enum Kind {\n    Big,\n    Small,\n}\n", "Kind::Small", ["3"]),
        ("a.ts", "interface A {\n  size?: number\n}\n", "A.size", ["2"]),
        ("a.c", "typedef struct tag {\n  int a;\n} name;\n", "tag", ["1", "2", "3"]),
        ("a.c", "enum e {\n  ONE,\n  TWO\n};\n", "TWO", ["3"]),
    ],
)
def test_a_field_or_alias_is_a_part(kit, root, name, text, part, lines):
    write(root, {name: text})
    assert part not in labels(kit.outline(name))
    assert labels(kit.read(name, part=part)) == lines


def test_a_short_name_means_a_method_before_a_field(kit, root):
    write(root, {"a.py": "class A:\n    x = 1\n    y = 1\nclass B:\n    def x(self): ...\n    y = 2\n"})
    assert labels(kit.read("a.py", part="x")) == ["5"]
    assert "A.y, B.y" in failure(kit, "read", path="a.py", part="y").message


def test_typescript_s_variance_is_understood(kit, root):
    write(root, {"a.ts": "export interface A<out T, in out U = T> {}\nclass B<\n  in T\n> {}\n"})
    reply = kit.outline("a.ts")
    assert (labels(reply), notes(reply)) == (["A", "B"], [])
    assert "A<out T, in out U = T>" in reply


@pytest.mark.parametrize(
    "part", ["/packages/node_modules/zod/v", "/packages/node_modules/a/node_modules/@b/c/v"]
)
def test_a_pointer_s_key_may_hold_plain_slashes(kit, root, part):
    keys = ("node_modules/a", "node_modules/zod", "node_modules/a/node_modules/@b/c")
    write(root, {"a.json": json.dumps({"packages": {key: {"v": f"/packages/{key}/v"} for key in keys}})})
    assert part in "".join(texts(kit.read("a.json", part=part)))
