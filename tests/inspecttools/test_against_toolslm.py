"""The same calls through toolslm and through us. docs/compatibility.md lists each difference."""

import inspect
import json
import re
import sys

import pytest
from projects import write

from lookonly import inspecttools as ours

theirs = pytest.importorskip("toolslm.inspecttools")

NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "id": "a", "source": ["# Title\n", "a < b"]},
        {"cell_type": "raw", "source": "raw"},
        {
            "cell_type": "code",
            "id": "b",
            "source": ["print(1)\n", "2"],
            "outputs": [
                {"output_type": "stream", "name": "stdout", "text": ["1\n"]},
                {"output_type": "execute_result", "data": {"text/plain": ["2"]}},
                {"output_type": "display_data", "data": {"image/png": "AAAA"}},
                {"output_type": "display_data", "data": {"text/markdown": "*a*", "text/plain": "a"}},
                {"output_type": "error", "ename": "ValueError", "evalue": "no"},
            ],
        },
    ]
}
FILES = {
    "shop/__init__.py": "from .cart import Cart, price",
    "shop/cart.py": """
        def price(item):
            return 1 < 2
        class Cart:
            items = [1, 2]
            @property
            def total(self):
                return 3
            def add(self): ...
    """,
    "shop/_modidx.py": "skipped = True",
    "shop/empty.py": "",
    "shop/big.py": "x = 1\r\n" * 300,
    "shop/README.md": "# Shop",
    "shop/demo.ipynb": json.dumps(NOTEBOOK),
    "shop/logo.png": b"\x89PNG\r\n\x1a\n\0\0\xff",
    "shop/tax/__init__.py": "RATE = 2",
    "shop/tax/eu/vat.py": "VAT = 3",
    "shop/tax/app.js": "let a;",
    "shop/.hidden/h.py": "h = 1",
    "lone.py": "def f(): ...",
}
SETUP = """
import json, shop, shop.tax, lone, os, collections
cart, n, text = shop.Cart(), 42, "One two one"
xs, d, rows = [3, "a", 3, "a"], {"k": [1, 2], "f": shop.price}, [[1, 2], [3, 4]]
class Bad:
    def __repr__(self): raise ValueError("no")
bad, big = Bad(), list(range(10_000))
deep, counts = eval("[" * 150 + "]" * 150), collections.defaultdict(int)
"""
MISSING = "SymbolNotFound(Symbol '{}' not found. Consider using `importmodule` first.)".format

SAME = [
    "resolve('n'), resolve(' xs[1] '), resolve('shop.Cart.items[1]'), resolve('cart.total'), resolve(5)",
    "resolve('xs'), resolve('_last[1]'), resolve('shop'), resolve('_last.price')",
    "resolve('absent')",
    "resolve('xs[9]')",
    "symslice('xs[9]', 0, 1), symslice('d[0]', 0, 1)",
    "symval('n,,text,'), symval(''), symval('no such'), symval('xs[n]'), symval('deep')",
    "symtype('n, text,shop.Cart,absent')",
    "symval('n,xs,d,text,absent'), symval('_last')",
    "symtype_val('n,xs,absent')",
    "symdir('shop.Cart'), symdir('cart', exclude_private=True)",
    "symdir('absent')",
    "symnth('d', 1), symtype('_last'), symnth('d', -2)",
    "symnth('d', 2)",
    "symlen('xs'), symlen('text')",
    "symlen('n')",
    "symslice('xs', 1, 3), symslice('text', -3, 99), symslice('n', 0, 1), symslice('absent', 0, 1)",
    "symsearch('text', 'o.e'), symsearch('text', 'one', flags=2), symsearch('xs', 'a', regex=False)",
    "symsearch('text', '(')",
    "symset('a'), _ai_sym",
    "importmodule('xml.dom'), xml.dom.__name__",
    "importmodule('absent')",
    "symsrc('absent'), symfiles_folder('absent'), symfiles_package('absent')",
    "symsrc('json.decoder.c_scanstring')",
    "symfiles_folder('os.getcwd')",
    "symfiles_folder('shop.tax'), symfiles_package('shop.tax'), symfiles_package('shop.price')",
]
OPTIONS = [
    *("", "types=None", "types='doc,js'", "types=['js', 'py']", "types='png'", "exts='md,.js'"),
    *("skip_file_re='^c'", "skip_folder_re='eu'", "prefix=True", "out=False", "ids=False"),
    *("include_base=False", """title='a "b" <c>'""", "max_size=900", "max_total=700", "files_only=True"),
    *("types='py,doc', readme_first=True", "recursive=False", "maxdepth=2", "symlinks=False"),
    *("file_glob='c*'", "types=None, file_re='^c'", "folder_re='tax'", "skip_file_glob='*.ipynb'"),
    *(
        "path_glob='*/tax/*'",
        "path_re='/eu/'",
        "ret_folders=True, files_only=True",
        "sort=False",
        "sort=False, types='py,doc', readme_first=True",
        "folder_re='shop'",
    ),
]
SAME += [f"symfiles_{kind}('shop.Cart', {each})" for kind in ("folder", "package") for each in OPTIONS]

DIFFERENT = {
    "resolve('rows[-1][0]')": 3,
    "resolve(\"d['k'][1]\")": 2,
    "resolve('xs[1:3]')": ["a", 3],
    "symval(\"d['k'][0:1],n\")": ["[1]", "42"],
    "symval('len,sys.maxsize')": [repr(len), repr(sys.maxsize)],
    "symval('shop.absent,n')": [MISSING("shop.absent"), "42"],
    "resolve('n'), _last": (42, 42),
    "symval('bad,n')": ["<repr of bad raised ValueError: no>", "42"],
    "symslice('counts[0]', 0, 1), len(counts)": ("Error: 0", 0),
    "'holds a call' in symval('f()')[0]": True,
    "len(symval('big')[0]) < 20_200": True,
    "len(symsearch('json.__doc__', '')) < 20_200": True,
    "symsrc('shop.price').startswith('File: ')": True,
    "'def total' in symsrc('shop.Cart.total')": True,
    "list(symfiles_package('lone.f', files_only=True))": ["lone.py"],
    "list(symfiles_folder('shop', file_re='^c', files_only=True))": ["cart.py"],
    "'[Folder: tax]' in symfiles_folder('shop', ret_folders=True)": True,
    "list(symfiles_folder('shop.tax', 'js', files_only=True))": ["app.js"],
}


@pytest.fixture(scope="module", autouse=True)
def project(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(write(tmp_path_factory.mktemp("project"), FILES))
        patch.setattr(sys, "dont_write_bytecode", True)
        yield
    for name in [name for name in sys.modules if name.partition(".")[0] in ("shop", "lone")]:
        del sys.modules[name]


def outcome(library, call):
    namespace = {"__dialog_name": "", **{name: getattr(library, name) for name in library.__all__}}
    exec(SETUP, namespace)
    try:
        return eval(call, namespace)
    except Exception as error:
        return "raises", type(error).__name__


@pytest.mark.parametrize("call", SAME)
def test_both_give_the_same(call):
    assert outcome(ours, call) == outcome(theirs, call)


@pytest.mark.parametrize("symbol", ["shop", "shop.price", "shop.Cart", "cart", "cart.add", "json.dumps"])
def test_source_is_the_same_but_for_the_comment_mark(symbol):
    assert "# " + outcome(ours, f"symsrc({symbol!r})") == outcome(theirs, f"symsrc({symbol!r})")


@pytest.mark.parametrize("call", DIFFERENT)
def test_we_differ_on_purpose(call):
    assert outcome(ours, call) == DIFFERENT[call] != outcome(theirs, call)


@pytest.mark.parametrize("name", sorted(set(theirs.__all__) - {"SymbolNotFound"}))
def test_arguments_and_defaults_are_the_same(name):
    def defaults(library):
        parameters = inspect.signature(getattr(library, name)).parameters
        return {key: each.default for key, each in parameters.items() if key not in ("path", "caller_symbol")}

    assert defaults(ours) == defaults(theirs)
    function = getattr(ours, name)
    assert set(re.findall(r"(?m)^ +(\w+): ", function.__doc__)) == set(function.__annotations__) - {"return"}


def test_the_names_are_the_same():
    assert sorted(ours.__all__) == sorted(theirs.__all__)
