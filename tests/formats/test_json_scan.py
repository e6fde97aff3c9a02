"""The scanner against the standard parser, with windows so small that they cut everything."""

import json
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookonly import LookError
from lookonly._formats.json import scanner as json_scan
from lookonly._fs import MemoryFile
from lookonly._views.trees.pointer import joined

WORDS = st.text('a[]{},:"\\/ é😀N`', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | WORDS,
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(WORDS, inner, max_size=6),
    max_leaves=30,
)
_keys = count()


def scanner_of(text):
    return json_scan.Scanner(MemoryFile(text.encode(), "a.json", "a.json", ("scan test", next(_keys))))


def commented(value):
    if isinstance(value, list):
        return "[ // a, ]\n" + "".join(f'{commented(item)} /* " */, ' for item in value) + "]"
    if isinstance(value, dict):
        return "{" + "".join(f"{json.dumps(k)} /**/: {commented(v)},// }}\n" for k, v in value.items()) + "}"
    return json.dumps(value)


def check(scanner, pointer, value):
    node, _ = scanner.find(pointer)
    assert scanner.value(node) == value
    if isinstance(value, list):
        assert list(scanner.items(node)) == value
    if isinstance(value, list | dict):
        assert scanner.length(node) == len(value)
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            check(scanner, joined(pointer, key), inner)


@settings(max_examples=300)
@given(
    VALUES,
    st.sampled_from([json.dumps, lambda value: json.dumps(value, indent=1, ensure_ascii=False), commented]),
    st.integers(4, 120),
    st.sampled_from([0, 64]),
)
def test_every_pointer_leads_to_its_value(value, write, window, few):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_scan, "WINDOW", window)
        patch.setattr(json_scan, "_FEW_MEMBERS", few)
        check(scanner_of(write([value, value])), "", [value, value])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"a": [1,\n 2 3]}', "line 2, column 4"),
        ('{"é": 1, b: 2}', "line 1, column 10"),
        ('{"a": [1, 2', "ends too early"),
        ('{"a": 1} {"b": 2}', "more follows"),
    ],
)
def test_a_fault_is_placed(text, said):
    with pytest.raises(LookError, match=said):
        scanner_of(text).find("/absent")
