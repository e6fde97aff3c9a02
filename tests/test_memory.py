"""What is parsed whole gets an answer or a quick refusal, and the memory goes back."""

import os
import threading
import time
import weakref

import psutil
import pytest
from replies import failure, labels

from lookonly import readFile
from lookonly._core import cache
from lookonly._views.trees import parsed
from lookonly._worker import in_worker


@pytest.mark.parametrize(
    ("name", "line", "count"),
    [
        ("a.yaml", "- [1, 2, 3, 4, 5, 6, 7, 8]\n", 1_500_000),
        ("a.toml", "[[a]]\nb = [1, 2, 3]\n", 1_000_000),
        ("a.py", "def f(a):\n    pass\n\n", 1_000_000),
        ("a.eml", "--b\n\n", 2_000_000),
    ],
    ids=["YAML", "TOML", "source", "mail"],
)
def test_what_is_too_dense_to_outline_is_refused_and_can_be_read(root, kit, name, line, count):
    headers = "From: a@b.c\nSubject: s\nContent-Type: multipart/mixed; boundary=b\n\n"
    (root / name).write_text(headers * name.endswith(".eml") + line * count)
    assert failure(kit, "outline", path=name).kind == "too_large"
    assert labels(kit.read(name, mode="text", start=count, limit=1)) == [str(count)]


DOCUMENTS = {
    "yaml": "base: &b {x: 1, on: yes}\nday: 2024-01-02\ncopy: *b\nitems:\n" + "  - n: é\n    m: [1]\n" * 2500,
    "toml": "day = 2024-01-02T03:04:05Z\n[base]\nx = 1\n[copy]\n" + '[[items]]\nn = "é"\n' * 2500,
}


@pytest.mark.parametrize("kind", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_worker_answers_as_the_main_process_does(root, kit, monkeypatch, kind, encoding):
    name = f"a.{kind}"
    (root / name).write_text("#\n" * 40_000 + DOCUMENTS[kind], encoding)
    kit.read(name, start=-1)

    def replies():
        return [
            *(
                kit.call("read", {"path": name, "part": part})
                for part in ("/base", "/copy", "/items/-1", "/no")
            ),
            *(kit.call("outline", {"path": name, "part": part}) for part in (None, "/items", "/no")),
            kit.outline(name, "/items/*", start=1990),
            readFile({"filePath": name, "readMode": kind}, root=root)["content"],
        ]

    monkeypatch.setattr(parsed, "_PARSED_HERE", 1 << 30)
    here = replies()
    monkeypatch.setattr(parsed, "_PARSED_HERE", 0)
    assert replies() == here


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_a_large_tree_is_not_kept_in_the_main_process(root, kit, kind):
    (root / f"a.{kind}").write_text(DOCUMENTS[kind] + "\n" * 300_000)
    held = set(cache.CACHE._entries)
    assert "/items" in labels(kit.outline(f"a.{kind}"))
    assert not [key for key in set(cache.CACHE._entries) - held if kind.upper() in key]


def test_a_worker_that_has_grown_ends_with_its_call():
    pid = in_worker(os.getpid)
    in_worker(exec, "import sys; sys.kept = b'x' * (400 << 20)", {})
    assert not psutil.pid_exists(pid)


def test_a_worker_that_holds_a_large_file_waits_for_the_next_page_and_then_ends():
    worker = psutil.Process(in_worker(os.getpid))
    in_worker(exec, "import lookonly._worker.child as c; c.CACHE.put(1, b'x' * (400 << 20), 400 << 20)", {})
    assert in_worker(os.getpid) == worker.pid
    in_worker(exec, "import lookonly._worker.child as c; c.LINGER_SECONDS = 0", {})
    while worker.is_running():
        time.sleep(0.01)
    assert in_worker(len, "next") == 4


def test_a_value_that_outweighs_the_cache_is_let_go(monkeypatch):
    monkeypatch.setattr(cache, "LINGER_SECONDS", 0.01)
    small, value, gone = cache.Cache(100_000), {"large"}, threading.Event()
    weakref.finalize(value, gone.set)
    small.put("large", value, 200_000)
    small.put("small", "kept", 10)
    del value
    assert gone.wait(30)
    assert small.take("small") == "kept"
