"""Which statement a dotted name leads to. In each project, the right one is marked `# this`."""

import sys

import pytest
from projects import write
from replies import failure, header, notes, texts

THIS = "def f(): ...  # this\n"
OTHER = "def f(): ...  # other\n"
THIS_CLASS = "class A:\n    def f(self): ...  # this\n"
OTHER_CLASS = "class B:\n    def f(self): ...  # other\n"


def branches(test):
    return f"if {test}:\n    {THIS}else:\n    {OTHER}"


CASES = {
    "the last of two definitions": ("m.f", {"m.py": OTHER + THIS}),
    "a relative import": ("p.g", {"p/__init__.py": "from .a import f as g", "p/a.py": THIS}),
    "an import from the parent": ("p.q.b.f", {"p/q/b.py": "from ..a import f", "p/a.py": THIS}),
    "a module's alias": ("m.x.f", {"m.py": "import p.a as x", "p/a.py": THIS}),
    "an alias made before a redefinition": ("m.g", {"m.py": f"{THIS}g = f\n{OTHER}"}),
    "an alias in a tuple": ("m.b", {"m.py": f"{THIS}a, b = 1, f"}),
    "the last star import": (
        "m.f",
        {"m.py": "from a import *\nfrom b import *", "a.py": OTHER, "b.py": THIS},
    ),
    "a star import past __all__": (
        "m.f",
        {"m.py": "from a import *\nfrom b import *", "a.py": THIS, "b.py": f"__all__ = ['g']\n{OTHER}"},
    ),
    "an __all__ built from others": (
        "m.f",
        {
            "m.py": f"{OTHER}from a import *",
            "a.py": "import b\nfrom b import *\n__all__ = ['x']\n__all__ += b.__all__",
            "b.py": f"__all__ = []\n__all__.append('f')\n{THIS}",
        },
    ),
    "a cycle of star imports": ("a.f", {"a.py": f"{THIS}from b import *", "b.py": "from a import *"}),
    "the handler of a failed import": (
        "m.f",
        {"m.py": f"try:\n    from absent import f\nexcept ImportError:\n    {THIS}"},
    ),
    "an import that succeeds": (
        "m.f",
        {"m.py": f"try:\n    from a import f\nexcept ImportError:\n    {OTHER}", "a.py": THIS},
    ),
    "the handler of a missing name": (
        "m.f",
        {"m.py": f"try:\n    from a import f\nexcept ImportError:\n    {THIS}", "a.py": ""},
    ),
    "a version check": ("m.f", {"m.py": "import sys\n" + branches("sys.version_info[:2] >= (3, 8)")}),
    "a platform check": ("m.f", {"m.py": "import sys\n" + branches(f"sys.platform == {sys.platform!r}")}),
    "a flag set by a failed import": (
        "m.f",
        {
            "m.py": "from c import FAST\n" + branches("not FAST"),
            "c.py": "try:\n    import absent\n    FAST = True\nexcept ImportError:\n    FAST = False",
        },
    ),
    "not the main block": ("m.f", {"m.py": branches("__name__ != '__main__'")}),
    "what runs, not what is declared": ("m.f", {"m.py": branches("not typing.TYPE_CHECKING")}),
    "a declaration behind a lazy __getattr__": (
        "m.f",
        {"m.py": "if TYPE_CHECKING:\n    from a import f\ndef __getattr__(name): ...", "a.py": THIS},
    ),
    "an import inside __getattr__": (
        "m.f",
        {"m.py": "def __getattr__(name):\n    from a import f as g\n    return g", "a.py": THIS},
    ),
    "the implementation of overloads": ("m.f", {"m.py": f"@overload\n{OTHER}@overload\n{OTHER}{THIS}"}),
    "a function that hides its module": ("p.f", {"p/__init__.py": "from .f import f", "p/f.py": THIS}),
    "a module hidden by its function": ("p.f.f", {"p/__init__.py": "from .f import f", "p/f.py": THIS}),
    "a package before a module": ("p.f", {"p/__init__.py": THIS, "p.py": OTHER}),
    "source before its stub": ("m.f", {"m.py": THIS, "m.pyi": OTHER}),
    "a src layout": ("p.f", {"src/p/__init__.py": THIS}),
    "a namespace package in two folders": ("ns.b.f", {"ns/a.py": OTHER, "src/ns/b.py": THIS}),
    "the first base": ("m.C.f", {"m.py": f"{THIS_CLASS}{OTHER_CLASS}class C(A, B): ..."}),
    "a diamond": (
        "m.D.f",
        {"m.py": f"{OTHER_CLASS}class C(B): ...\n{THIS_CLASS.replace('A', 'A(B)')}class D(C, A): ..."},
    ),
    "a generic base": ("m.C.f", {"m.py": f"{THIS_CLASS}Alias = A[int]\nclass C(Alias): ..."}),
    "a base of the same name": ("m.A.f", {"m.py": "from a import A\nclass A(A): ...", "a.py": THIS_CLASS}),
    "a base's method, not a declaration": (
        "m.C.f",
        {"m.py": f"{THIS_CLASS}class C(A):\n    if TYPE_CHECKING:\n        {OTHER}"},
    ),
    "a method attached later": ("m.B.f", {"m.py": f"{OTHER_CLASS}{THIS}B.f = f"}),
    "a metaclass's method": ("m.C.f", {"m.py": f"{THIS_CLASS}class C(metaclass=A): ..."}),
    "an instance's method": ("m.g", {"m.py": f"{THIS_CLASS}one = A()\ng = one.f"}),
    "an attribute of instances": (
        "m.A.x",
        {"m.py": "class A:\n    def __init__(self):\n        self.x = 1  # this"},
    ),
    "a nested function": ("m.g.f", {"m.py": f"{OTHER}def g():\n    {THIS}"}),
    "not the text of a string": ("m.f", {"m.py": f'{THIS}TEXT = """\n{OTHER}"""'}),
    "a project's file, past its namesake of a folder": ("m.f", {"m/notes.txt": "", "src/m.py": THIS}),
    "the colon of an entry point": ("m:A.f()", {"m.py": THIS_CLASS}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_name_leads_to(kit, root, case):
    symbol, files = CASES[case]
    write(root, files)
    reply = kit.source(symbol)
    assert [line.rpartition("# ")[2] for line in texts(reply)] == ["this"]
    assert "guess" not in reply


def test_a_dotted_name_never_leads_to_a_namesake(kit, root):
    write(root, {"m.py": "import a\nclass C: ...", "a.py": OTHER + OTHER_CLASS})
    for symbol in ("m.f", "m.C.f", "m.B"):
        assert failure(kit, "source", symbol=symbol).kind == "not_found"


def test_a_cycle_that_defines_nothing_ends_at_the_import(kit, root):
    write(root, {"a.py": "from b import f\nclass C(C): ...", "b.py": "from a import f"})
    assert "could not be followed" in kit.source("a.f")
    assert failure(kit, "source", symbol="a.C.x").kind == "not_found"


def test_a_dense_web_of_star_imports_is_searched_once(kit, root):
    stars = "".join(f"from m{n} import *\n" for n in range(25))
    write(root, {f"m{n}.py": stars for n in range(25)})
    assert failure(kit, "source", symbol="m0.f").kind == "not_found"


def test_an_endless_chain_is_refused(kit, root):
    write(root, {f"m{n}.py": f"from m{n + 1} import f" for n in range(400)})
    assert failure(kit, "source", symbol="m0.f").kind == "too_large"


def test_an_undecided_branch_shows_both_and_says_so(kit, root):
    write(root, {"m.py": branches("read_settings()")})
    reply = kit.source("m.f")
    assert len(texts(reply)) == 2
    assert "depends on line 1" in notes(reply)[0]


def test_a_built_in_base_hides_a_later_mixin(kit, root):
    write(root, {"m.py": "class Mixin:\n    def get(self): ...\nclass C(dict, Mixin): ..."})
    assert "dict.get is compiled" in kit.source("m.C.get")


def test_an_unreadable_base_that_comes_first_is_named(kit, root):
    write(root, {"m.py": f"from absent import Base\n{THIS_CLASS}class C(Base, A): ..."})
    assert "Base comes first" in kit.source("m.C.f")


def test_a_dataclass_does_not_borrow_its_base_s_constructor(kit, root):
    write(root, {"m.py": "class A:\n    def __init__(self): ...\n@dataclass\nclass B(A):\n    x: int"})
    assert texts(kit.source("m.B.__init__")) == ["@dataclass", "class B(A):", "    x: int"]


def test_a_compiled_module_gives_its_stub_or_says_so(kit, root):
    write(
        root,
        {"a.abi3.so": b"", "a.pyi": THIS, "b.abi3.so": b"", "c.abi3.so": b"", "c-stubs/__init__.pyi": THIS},
    )
    for symbol in ("a.f", "c.f"):
        assert " · stub · " in header(kit.source(symbol))
    assert "compiled and ships no stub" in kit.source("b.f")


def test_a_python_fallback_is_marked_as_one(kit, root):
    source = f"{THIS}try:\n    from fast import f\nexcept ImportError:\n    pass"
    write(root, {"m.py": source, "fast.abi3.so": b""})
    assert "compiled code from fast replaces f" in notes(kit.source("m.f"))[0]
