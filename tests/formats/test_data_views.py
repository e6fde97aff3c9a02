"""JSON, JSONL, YAML, TOML and XML, through read and outline."""

import json
import subprocess
import sys
import tracemalloc

import pytest
from replies import failure, follow, header, joined, labels, notes, rows, texts
from samples.data import SAMPLES

from lookonly import Toolkit, streamFile
from lookonly._formats.json import scanner as json_scan


@pytest.fixture
def saved(root):
    def save(name, data):
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return name

    return save


def value_at(kit, path, part):
    return json.loads("\n".join(text for _, text in joined(follow(kit, "read", path=path, part=part))))


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", SAMPLES)
def test_lines_are_exact_and_every_listed_part_reads_alike_however_saved(kit, saved, name, newline, codec):
    text = SAMPLES[name]("a phrase").decode()
    clean, variant = saved(name, text), saved("v" + name, text.replace("\n", newline).encode(codec))
    assert texts(kit.read(variant)) == text.splitlines()
    assert rows(kit.outline(variant)) == rows(kit.outline(clean))
    for part in labels(kit.outline(variant)):
        assert rows(kit.read(variant, part)) == rows(kit.read(clean, part)) != []


@pytest.mark.parametrize("name", SAMPLES)
def test_reading_lines_loads_no_parser(root, saved, name):
    saved(name, SAMPLES[name]("a phrase"))
    code = f"import sys, lookonly; lookonly.Toolkit('.').read({name!r}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True
    )
    assert not {"msgspec", "yaml", "tomllib", "pyexpat"} & set(loaded.stdout.split())


def test_the_outline_merges_the_items_of_an_array(kit, saved):
    items = [{"id": 1, "note": None}, {"id": 2.5, "note": "hi", "tags": ["a", "b"]}, {"id": 3, "note": None}]
    assert rows(kit.outline(saved("a.json", json.dumps({"a/b\t": True, "items": items})))) == [
        ("/a~1b\\x09", "boolean · true"),
        ("/items", "array · 3 items"),
        ("/items/0", "object · 2 to 3 keys · shape of all 3 items"),
        ("/items/0/id", "number · 1"),
        ("/items/1/note", 'string or null · "hi"'),
        ("/items/1/tags", 'array · 2 items of string · first "a" · in 1 of 3'),
    ]
    assert texts(kit.read("a.json", "/a~1b\\x09")) == ["true"]


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_many_keys_are_summed_up_and_can_be_listed(kit, saved, name):
    saved(name, json.dumps({"by": {f"k{number}": {"n": number} for number in range(300)}}))
    outline = kit.outline(name)
    assert len(rows(outline)) < 20 and labels(outline)[-1] == "/by/k299"
    assert '288 more keys: outline with part="/by/*" lists them' in notes(outline)
    listed = joined(follow(kit, "outline", path=name, part="/by/*"))
    assert [label for label, _ in listed] == ["/by", *(f"/by/k{number}" for number in range(300))]


def test_a_json_part_keeps_its_text_and_line_numbers(kit, saved):
    saved("a.json", '{\n  "a": 1,\n  "b": [\n    1.50, // half\n    2\n  ],\n  "c": 3\n}\n')
    assert rows(kit.read("a.json", "/b")) == [
        ("3", "["),
        ("4", "    1.50, // half"),
        ("5", "    2"),
        ("6", "  ]"),
    ]
    assert rows(kit.read("a.json", "/b", start=-1)) == [("6", "  ]")]
    assert rows(kit.read("a.json", "$.b[1]")) == [("5", "2")]
    assert labels(kit.read("a.json", "/c..")) == ["7", "8"]


def test_a_long_value_on_one_line_is_laid_out_and_paged(root, saved):
    value = {
        "rows": [{"n": number, "text": "é" * 90 * (number % 9), "v": [1.5] * 50} for number in range(30)]
    }
    kit = Toolkit(root, budget=1000)
    assert value_at(kit, saved("a.json", json.dumps({"x": value}, ensure_ascii=False)), "/x") == value


def test_a_large_file_is_outlined_and_entered_in_little_memory(root, kit, saved):
    items = [{"id": number, "text": "a, [b " * 40} for number in range(60_000)]
    text = json.dumps({"items": items, "long": ["x" * 1_500_000, 1], "last": {"n": 7}})
    saved("a.json", text)
    kit.outline(saved("warm.json", "[1]"))
    tracemalloc.start()
    try:
        outline, last = dict(rows(kit.outline("a.json", "/items"))), value_at(kit, "a.json", "/last")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(text) / 4
    assert (outline["/items"], last) == ("array · 60,000 items", {"n": 7})
    assert "a sample" in outline["/items/0"]
    assert labels(kit.outline("a.json"))[-1] == "/last/n"
    assert value_at(kit, "a.json", "/items/-2") == items[-2]
    assert json.loads(texts(kit.read("a.json", "/items", start=40_002, limit=1))[0][:-1]) == items[40_000]
    assert value_at(Toolkit(root, budget=500_000), "a.json", "/long") == ["x" * 1_500_000, 1]


@pytest.mark.parametrize(
    ("name", "part", "said"),
    [
        ("shop.json", "/order", "Did you mean orders?"),
        ("shop.json", "/orders/14", "14 items, from /0 to /13"),
        ("shop.json", "/currency/0", "single value"),
        ("orders.jsonl", "/city", "as in /0/name"),
        ("orders.jsonl", "/14", "14 records"),
        ("shop.yaml", "/orders", "2 items"),
        ("shop.toml", "/shop/nam", "Did you mean name?"),
        ("shop.xml", "/shop/order[15]", "14 <order> elements"),
        ("shop.xml", "/shop/orders", "holds name, order"),
        ("shop.xml", "/shop/order/absent", "/shop/order[1] holds"),
        ("shop.xml", "//order", "no element path"),
        ("shop.xml", "/shop/order[1]/@ID", "attributes there: id"),
    ],
)
def test_a_wrong_part_names_what_is_there(kit, saved, name, part, said):
    error = failure(kit, "read", path=saved(name, SAMPLES[name]("a phrase")), part=part)
    assert error.kind == "bad_argument" and said in error.message


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml", "a.toml", "a.xml"])
def test_a_broken_file_still_reads_and_its_outline_says_where(kit, saved, name):
    assert texts(kit.read(saved(name, '{"a": [1'))) == ['{"a": [1']
    error = failure(kit, "outline", path=name)
    assert error.kind == "bad_format" and "at line" in error.message


@pytest.mark.parametrize("padding", [0, 800_000])
def test_of_a_repeated_key_the_last_counts_at_any_size(root, kit, saved, padding):
    saved("a.json", f'{{"a": [1], "pad": {[0] * padding}, "\\u0061": [2, 3]}}')
    assert value_at(kit, "a.json", "/a") == [2, 3]
    assert rows(kit.outline("a.json"))[0] == ("/a", "array · 2 items of integer · first 2")
    assert notes(kit.outline("a.json"))[0] == "object · 2 keys"
    assert value_at(kit, "a.json", "/a/0") == 2
    assert list(streamFile({"filePath": "a.json", "parseOptions": {"pointer": "/a"}}, root=root)) == [2, 3]


def test_a_part_says_when_a_later_key_was_not_looked_for(kit, saved, monkeypatch):
    whole = f'{{"a": 1, "pad": {[0] * 200_000}}}'
    cut = kit.read(saved("cut.json", whole[:-9]), "/a")
    assert texts(cut) == ["1"] and "ends too early" in notes(cut)[1]
    monkeypatch.setattr(json_scan, "WHOLE_FILE_BYTES", 500_000)
    huge = kit.read(saved("huge.json", whole), "/a")
    assert texts(huge) == ["1"] and "not looked for, since the file is over" in notes(huge)[1]


@pytest.mark.parametrize(("beside", "inside"), [(0, 1), (50_000, 1), (0, 5000)])
def test_a_skipped_value_nests_500_levels_and_no_more(kit, saved, monkeypatch, beside, inside):
    monkeypatch.setattr(json_scan, "WINDOW", 16_384)
    for levels, kind in ((499, None), (500, "too_large")):
        deep = "[" * levels + '"]]",' * inside + "0" + "]" * levels
        saved(f"{levels}.json", f'{{"pad": {[0] * beside}, "deep": {deep}, "z": 1}}')
        error = kit.call("read", {"path": f"{levels}.json", "part": "/z"}).error
        assert (error and error.kind) == kind


def test_the_outline_says_when_it_pools_the_items_of_several_arrays(kit, saved):
    for count, said in (
        (3, "6 items, pooled from 3 such"),
        (99_000, "2,000 items, pooled from 1,000 sampled"),
    ):
        outline = kit.outline(saved(f"{count}.json", json.dumps([{"in": [{"n": 1}, {"n": 2}]}] * count)))
        assert dict(rows(outline))["/0/in/0"] == f"object · 1 key · shape of {said} arrays"


def test_pretty_printed_values_in_a_row_are_records(kit, saved):
    saved("a.json", '{\n  "a": 1\n}\n{\n  "a": [\n    2\n  ]\n}\n{\n  "a":')
    assert notes(kit.outline("a.json"))[1] == "not JSON: 1 record, first at line 9"
    assert rows(kit.read("a.json", "/1/a")) == [("5", "["), ("6", "    2"), ("7", "  ]")]


def test_content_decides_between_json_and_jsonl(kit, saved):
    assert " · JSONL · " in header(kit.read(saved("a.json", '{"a": 1}\n{"a": 2}\n')))
    assert " · JSON · " in header(kit.read(saved("a.jsonl", '[\n{"a": 1},\n{"a": 2}\n]\n')))
    assert " · JSONL · " in header(kit.read(saved("app.log", '{"a": 1}\n{"a": 2}\n')))
    assert " · JSONL · " in header(kit.read(saved("b.json", (json.dumps(["x" * 99_000]) + "\n") * 2)))
    assert " · JSON · " in header(kit.read(saved("numbers", "[1, 2]")))
    assert " · text · " in header(kit.read(saved("b.log", "[12:00] up\n[12:01] down\n")))


def test_jsonl_records_are_indexed_past_blank_and_broken_lines(kit, saved):
    saved("a.jsonl", '```json\n{"a": 1}\n\noops\n{"a": 2, "b": [5]}\n{"a": ')
    outline = kit.outline("a.jsonl")
    assert labels(outline) == ["/0", "/0/a", "/2/b"]
    assert "not JSON: 2 records, first at line 4" in notes(outline)
    assert rows(kit.read("a.jsonl", "/2/b/0")) == [("5", "5")]


def test_a_yaml_part_is_shown_as_written_unless_it_needs_an_anchor(kit, saved):
    saved(
        "a.yaml",
        "é😀: &b\n  x: 1  # one\n  y: !Ref z\n\n# next\nlist:\n  - k: 1\n    m: |\n      t\n  - <<: *b\n",
    )
    assert rows(kit.read("a.yaml", "/list/0")) == [("7", "    k: 1"), ("8", "    m: |"), ("9", "      t")]
    assert texts(kit.read("a.yaml", "/é😀")) == ["&b", "  x: 1  # one", "  y: !Ref z"]
    assert value_at(kit, "a.yaml", "/list/1") == {"x": 1, "y": {"!Ref": "z"}}
    assert rows(kit.read("a.yaml", "/list/1/x")) == [("2", "1")]


def test_a_toml_part_gathers_a_table_from_all_over_the_file(kit, saved):
    saved("a.toml", "[tool.a]\nday = 2024-03-01\n[other]\n[tool.b]\nn = 1\n")
    assert value_at(kit, "a.toml", "tool") == {"a": {"day": "2024-03-01"}, "b": {"n": 1}}


def test_the_xml_outline_lists_each_path_once(kit, saved):
    saved("a.xml", '<f xmlns:m="u">\n<e id="1"/>\n<e k="é>">\n  <m:t>Hi</m:t>\n</e >\n</f>')
    assert rows(kit.outline("a.xml")) == [
        ("/f", '1 element · @xmlns:m="u"'),
        ("/f/e[1]", '2 elements · @id="1" @k="é>"'),
        ("/f/e[2]/m:t", '1 element · text "Hi"'),
    ]
    assert labels(kit.outline("a.xml", "/f/e[2]")) == ["/f/e[2]", "/f/e[2]/m:t"]
    assert rows(kit.read("a.xml", "/f/e[2]")) == [
        ("3", '<e k="é>">'),
        ("4", "  <m:t>Hi</m:t>"),
        ("5", "</e >"),
    ]
    assert texts(kit.read("a.xml", "/f/e[2]/@k")) == ["é>"]
    first = kit.read("a.xml", "/f/e")
    assert texts(first) == ['<e id="1"/>'] and "first of several" in notes(first)[0]
