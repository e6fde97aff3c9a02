import gc
import gzip
import io
import os

import pytest
from samples.documents import saved

from lookonly import readFile


def test_a_result_has_the_agreed_shape(root, read):
    (root / "sales.csv").write_text("city,total\nLyon,7\n")
    os.utime(root / "sales.csv", (0, 1772357400.75))
    result = read("/sandbox/sales.csv", readMode="csv", parseOptions={"delimiter": ",", "header": True})
    assert result["readInfo"].pop("readTime") >= 0
    assert result == {
        "success": True,
        "content": [{"city": "Lyon", "total": "7"}],
        "metadata": {
            "size": 18,
            "encoding": "utf-8",
            "mimeType": "text/csv",
            "lastModified": "2026-03-01T09:30:00+00:00",
        },
        "readInfo": {"bytesRead": 18, "format": "csv", "isPartial": False},
    }


def test_the_root_comes_from_the_environment_and_then_the_current_folder(root, tmp_path, monkeypatch):
    (root / "a.txt").write_text("root")
    (tmp_path / "a.txt").write_text("here")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOOKONLY_ROOT", str(root))
    assert readFile({"filePath": "/sandbox/a.txt"})["content"] == "root"
    assert readFile({"filePath": "a.txt"}, root=tmp_path)["content"] == "here"
    monkeypatch.delenv("LOOKONLY_ROOT")
    if not os.path.isdir("/sandbox"):
        assert readFile({"filePath": "a.txt"})["content"] == "here"


@pytest.mark.parametrize(
    ("name", "data", "kind", "media", "value"),
    [
        ("a.JSON", '{"a": 1}', "json", "application/json", {"a": 1}),
        (".babelrc", '{"a": 1}', "json", "application/json", {"a": 1}),
        ("a.ipynb", '{"cells": []}', "json", "application/json", {"cells": []}),
        ("a.json", '{"a": 1}\n{"a": 2}\n', "jsonl", "application/jsonl", [{"a": 1}, {"a": 2}]),
        ("a.jsonl", '[\n {"a": 1}\n]\n', "json", "application/json", [{"a": 1}]),
        ("a.yml", "a: 1\n", "yaml", "application/yaml", {"a": 1}),
        ("a.toml", "a = 1\n", "toml", "application/toml", {"a": 1}),
        ("feed", "<?xml version='1.0'?><a>1</a>", "xml", "application/xml", {"a": "1"}),
        ("a.tsv", "a\tb\n1\t2\n", "csv", "text/tab-separated-values", [{"a": "1", "b": "2"}]),
        ("a.md", "# Title\n", "text", "text/markdown", "# Title\n"),
        ("a.log", "[2026-01-02] up\n", "text", "text/plain", "[2026-01-02] up\n"),
        ("a.ini", "[main]\na=1\n", "text", "text/plain", "[main]\na=1\n"),
        ("a.txt", b"GIF89a\1\0\1\0\0\0\0;", "binary", "image/gif", b"GIF89a\1\0\1\0\0\0\0;"),
    ],
)
def test_auto_parses_what_it_recognises(read, name, data, kind, media, value):
    result = read(name, data)
    assert (result["content"], result["metadata"]["mimeType"]) == (value, media)
    assert result["readInfo"]["format"] == kind
    assert "warnings" not in result["readInfo"]


def test_auto_gives_text_for_a_range_and_for_a_file_that_does_not_parse(read):
    result = read("a.json", '{"a": 1}', startByte=1, endByte=3)
    assert (result["content"], result["metadata"]["mimeType"]) == ('"a"', "application/json")
    result = read("b.json", '{"a": }')
    assert (result["content"], result["readInfo"]["format"]) == ('{"a": }', "text")
    assert "line 1, column 7" in result["readInfo"]["warnings"][0]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-32", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"k": "é😀"}'),
        ("a.yaml", "k: é😀\r\n"),
        ("a.toml", 'k = "é😀"\r'),
        ("a.xml", "<k>é😀</k>"),
    ],
)
def test_data_parses_in_any_unicode_encoding(content, codec, name, text):
    assert content(name, text.encode(codec)) == {"k": "é😀"}


def test_a_few_stray_bytes_are_replaced_and_reported(read):
    lines = "Grüße aus Köln\n" * 30
    result = read("a.log", lines.encode() + b"\xff\n")
    assert result["content"] == lines + "\ufffd\n"
    assert "U+FFFD" in result["readInfo"]["warnings"][0]


@pytest.mark.parametrize("params", [{}, {"startByte": 2}, {"readMode": "json"}, {"readMode": "csv"}])
def test_a_wrong_encoding_names_the_byte(error, params):
    message = error("a.txt", b'["caf\xe9"]', encoding="utf-8", **params)
    assert message.startswith("Encoding Error") and "byte offset 5" in message


def test_a_named_encoding_does_not_make_a_picture_text(content):
    assert content("a.png", b"\x89PNG\r\n\x1a\n\0\0", encoding="utf-8") == b"\x89PNG\r\n\x1a\n\0\0"


def test_max_size_bounds_what_is_read_and_not_the_file(content, error):
    assert content("a.txt", "0123456789", maxSize=10) == "0123456789"
    assert error("a.txt", maxSize=9).startswith("File Too Large")
    assert content("a.txt", maxSize=3, startByte=7, endByte=10**12) == "789"


def test_compressed_text_reads_through_and_max_size_counts_the_inside(read, content, error):
    packed = gzip.compress(b"[" + b"1," * 5000 + b"1]")
    result = read("a.json.gz", packed)
    assert (result["content"], result["metadata"]["size"]) == ([1] * 5001, len(packed))
    assert content("a.json.gz", readMode="binary") == packed
    assert content("a.json.gz", startByte=0, endByte=1) == b"\x1f\x8b"
    assert error("a.json.gz", maxSize=1000).startswith("File Too Large")


def test_a_document_gives_its_text(read, content, error):
    from docx import Document

    document = Document()
    document.add_heading("Terms", 1)
    document.add_paragraph("Pay within thirty days.")
    result = read("terms.docx", saved(document), readMode="document")
    assert result["content"].split() == ["#", "Terms", "Pay", "within", "thirty", "days."]
    assert result["metadata"]["mimeType"].endswith("wordprocessingml.document")
    assert content("terms.docx", readMode="document", startByte=2, endByte=6) == "Terms"
    assert content("plain.txt", "as it is\r\n", readMode="document") == "as it is\r\n"
    assert error("a.bin", bytes(range(256)), readMode="document").startswith("Format Error")


def test_the_pages_of_a_document_are_named(content):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(io.BytesIO())
    for words in ("first words", "second words"):
        canvas.drawString(72, 720, words)
        canvas.showPage()
    text = content("a.pdf", canvas.getpdfdata(), readMode="document")
    assert text == "# page 1\nfirst words\n\n# page 2\nsecond words\n"


@pytest.mark.parametrize(
    "path", ["../secret", "/sandbox/../secret", "link", "/sandbox-2/secret", "../absent"]
)
def test_a_path_that_leads_out_is_denied(root, error, path):
    (root.parent / "secret").write_text("hidden")
    (root / "link").symlink_to(root.parent / "secret")
    assert error(path).startswith("Permission Denied")


@pytest.mark.parametrize(
    "params",
    [
        {"readMode": "jsno"},
        {"encoding": "base64"},
        {"encoding": "klingon", "readMode": "binary"},
        {"startByte": 2, "endByte": 1},
        {"startByte": 100, "endByte": 10},
        {"startByte": 1.5},
        {"maxSize": -1},
        {"path": "a.csv"},
        {"parseOptions": 3},
        {"parseOptions": {"headers": True}},
        {"parseOptions": {"maxRows": -1}},
        {"parseOptions": {"delimiter": ";;"}},
        {"filePath": 7},
        {"filePath": ""},
        {"filePath": "."},
        {"filePath": "a\0b"},
        {"filePath": "a/" * 3000},
    ],
)
def test_a_bad_parameter_is_named_as_such(error, params):
    assert error("a.csv", "a,b\n1,2\n", **params).startswith("Invalid Parameter")


def test_nothing_makes_it_raise(root, error):
    assert error("absent.txt").startswith("File Not Found")
    for params in (None, "a.txt", {}, {1: 2}):
        assert readFile(params, root=root)["errorType"] == "Invalid Parameter"
    assert readFile({"filePath": "a"}, root=3)["errorType"] == "Invalid Parameter"
    assert readFile({"filePath": "a"}, root=root / "absent")["errorType"] == "File Not Found"


def test_the_garbage_collector_is_left_as_it_was_found(content, error):
    data = "[" + "1," * 600_000
    assert error("a.json", data, readMode="json").startswith("Format Error")
    assert gc.isenabled()
