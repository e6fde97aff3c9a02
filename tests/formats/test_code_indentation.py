"""Naming a hit's symbol by indentation must agree with the parser, or leave the question to it."""

import argparse
from pathlib import Path

import pytest
from samples.code import SOURCES

from lookonly._formats.code.indentation import Indentation
from lookonly._formats.code.languages import language_of
from lookonly._formats.code.symbols import list_symbols
from lookonly._views.view import unique_names

TRAPS = {
    "a.py": 'class A:\n    """\ndef no():\n    x\n"""\n    @p\n    def f(s):\n        1\n'
    "    @f.setter\n    def f(\n        s,\n    ):\n# note\n        2\n"
    "run(\n    key=1\n)\nX = [\n    1,\n]\n",
    "a.go": "package a\n\n// F is.\nfunc F() {\n\ts := `\nfunc no() {\n\tx\n}`\nloop:\n\ty('`')\n}\n"
    "func init() {}\nfunc init() {}\nconst (\n\tA = iota\n\tB\n)\nfunc (t *T[K]) M() {\n}\n",
    "a.rs": 'impl<T> A<T> {\n    fn f<\'a>() {\n        r#"\nfn no() {"#;\n        fn inner() {}\n    }\n}\n'
    "impl<T> B for A<T>\nwhere\n    T: C,\n{\n    /// Doc.\n    fn f() {\n    }\n}\n",
    "a.js": "class A {\n  #f (a) {\n    if (a) {\n      b(`\n}\nfunction no() {`)\n    }\n  }\n}\n"
    "function g () {\n  const h = () => {\n    c()\n  }\n}\n",
    "A.java": "class A {\n  void f() {\n  }\n   void f(int a) {\n     b();\n   }\n"
    "  /*\n  void no() {\n  */\n}\n",
}
TEXTS = {**SOURCES, **TRAPS, "argparse.py": Path(argparse.__file__).read_text(encoding="utf-8")}


@pytest.mark.parametrize("name", [name for name in TEXTS if Indentation.knows(language_of(name))])
def test_each_line_is_named_as_the_outline_names_it(name):
    language, text = language_of(name), TEXTS[name]
    symbols, _ = list_symbols(language, text)
    parts = list(zip(unique_names(symbol[0] for symbol in symbols), symbols, strict=True))[::-1]
    indentation, answered = Indentation(language, text), 0
    numbers = [number for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    for number in numbers:
        if (found := indentation.name_at(number)) is not None:
            expected = next((part for part, (*_, first, last) in parts if first <= number <= last), "")
            assert found == expected, number
            answered += 1
    assert answered > len(numbers) / 5
