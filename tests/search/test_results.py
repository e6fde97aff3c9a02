import gzip
import itertools
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import failure, follow, header, hits, labels, notes, rows, settle, texts
from samples.packing import zipped

from lookonly import Toolkit
from lookonly._core import deadline as _deadline
from lookonly._search import results, runs


def log(count, every):
    return "".join(f"{n} {'needle' if n % every == 0 else 'hay'} {'.' * 40}\n" for n in range(1, count + 1))


def test_hits_come_under_their_file_with_their_line_numbers(root, kit):
    (root / "a.txt").write_text("one\nneedle\tx \nthree\n")
    (root / "b.txt").write_text("nothing\n")
    (root / "c.txt").write_bytes(b"needle\r\nlast needle")
    assert kit.search("needle") == (
        ". · matching lines\n# a.txt\n2\tneedle\tx \n# c.txt\n1\tneedle\n2\tlast needle\n[end]"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "shift_jis", "iso2022_jp"])
def test_any_encoding_and_line_end_is_searched_as_text(root, kit, codec, newline):
    lines = ["これは日本語の文章です。今日は良い天気ですね。"] * 30 + ["start 東京タワー end", "おわり"]
    (root / "a.txt").write_bytes(newline.join(lines).encode(codec))
    for pattern, regex in (("東京タワー", False), ("start", False), (r"^start \w+ end$", True)):
        assert rows(kit.search(pattern, regex=regex)) == [("31", "start 東京タワー end")]


def test_the_second_byte_of_a_character_is_not_a_match(root, kit):
    (root / "a.txt").write_bytes(
        ("これはソフトウェアの表示です。能力を表します。\n" * 20).encode("shift_jis")
    )
    assert b"\\" in (root / "a.txt").read_bytes()
    assert labels(kit.search("\\")) == []


def test_legacy_bytes_late_in_a_large_file_are_searched_as_read_shows_them(root, kit):
    tail = "Le garçon a commandé un café crème à côté de l'hôtel.\n"
    (root / "a.log").write_bytes(log(100_000, 10**9).encode() + tail.encode("cp1252") * 3)
    assert labels(kit.search("café")) == ["100001", "100002", "100003"]


@pytest.mark.parametrize("name", ["a.log", "a.log.gz", "wide.log", "a.zip"])
def test_paging_shows_each_hit_of_a_large_file_once(root, name):
    text = log(30_000, 97)
    data = {"a.log.gz": gzip.compress(text.encode(), 1), "wide.log": text.encode("utf-16")}
    data["a.zip"] = zipped({"inner.zip": zipped({"a.log": text})})
    (root / name).write_bytes(data.get(name, text.encode()))
    found = hits(follow(Toolkit(root, budget=2000), "search", pattern="needle"))
    assert [hit.number for hit in found] == list(range(97, 30_001, 97))
    assert all(hit.text.startswith(f"{hit.number} needle") for hit in found)


@settings(max_examples=40)
@given(st.lists(st.booleans(), min_size=1, max_size=120), st.integers(1, 4))
def test_context_shows_each_nearby_line_once_across_pages(tmp_path_factory, marks, context):
    root = tmp_path_factory.mktemp("context")
    (root / "a.txt").write_text("".join(f"{'needle' if mark else 'hay'} {'.' * 50}\n" for mark in marks))
    pages = follow(Toolkit(root, budget=1000), "search", pattern="needle", context=context)
    near = [n + 1 for n in range(len(marks)) if any(marks[max(n - context, 0) : n + context + 1])]
    assert [hit.number for hit in hits(pages)] == near


def test_a_later_page_does_not_read_the_earlier_files_again(root, monkeypatch):
    monkeypatch.setattr(results, "_COUNTING_SECONDS", (20, 20))
    for index in range(40):
        (root / f"{index:02}.txt").write_text(log(5, 1))
    kit = Toolkit(root, budget=1000)
    first = kit.search("needle")
    second = kit.call(*first.next)
    (root / "00.txt").write_text(log(500, 1))
    assert kit.call(*first.next) == second


def test_a_footer_from_deep_in_archives_is_accepted_back(root):
    data = log(7000, 50).encode()
    for name in ("z.log", "z.zip", "z.zip"):
        data = zipped({**{f"{n}.txt": "hay\n" for n in range(750)}, name: data})
    (root / "z.zip").write_bytes(data)
    pages = follow(Toolkit(root, budget=2000), "search", pattern="needle")
    assert max(int(page.next[1]["start"]) for page in pages[:-1]) > 2**64
    assert [hit.number for hit in hits(pages)] == list(range(50, 7001, 50))


@pytest.mark.parametrize("start", [2 * 10**9, 10**40, 10**5000], ids=["prefix", "index", "length"])
def test_a_start_that_no_footer_gave_is_refused(kit, start):
    assert "not from a footer" in failure(kit, "search", pattern="needle", start=start).message


def test_a_small_start_counts_hits(root, kit):
    (root / "a.txt").write_text(log(4, 2))
    (root / "b.txt").write_text(log(9, 3))
    assert labels(kit.search("needle", start=4)) == ["6", "9"]


@pytest.mark.parametrize("regex", [False, True])
def test_hits_in_a_long_line_show_the_stretch_and_its_column(root, kit, monkeypatch, regex):
    monkeypatch.setattr(runs, "PIECE", 200_000)
    line = "".join(f"{'é-' * 9001}needle{index:03}" for index in range(60))
    (root / "a.js").write_text(f"short\n{line}\nneedle999\n")
    *found, last = hits(follow(kit, "search", pattern="needle", path="a.js", regex=regex, ignore_case=regex))
    assert (last.number, last.text) == (3, "needle999")
    assert [re.search(r"needle(\d+)", hit.text)[1] for hit in found] == [f"{n:03}" for n in range(60)]
    for hit in found:
        assert hit.number == 2
        assert line[hit.column - 1 :].startswith(hit.text)
    assert texts(kit.read("a.js", start=2, column=found[50].column))[0].startswith(found[50].text)


def test_a_cut_in_a_long_line_is_no_line_end(root, kit, monkeypatch):
    monkeypatch.setattr(runs, "PIECE", 100_000)
    (root / "a.txt").write_text("b" + "a" * 700_000 + "b")
    assert labels(kit.search("^a|a$", regex=True)) == []


def test_in_a_tree_one_long_line_does_not_crowd_out_the_rest(root, kit):
    (root / "a.min.js").write_text(("needle" + "x" * 2000) * 500)
    (root / "b.js").write_text("needle\n")
    reply = kit.search("needle")
    assert reply.next is None
    assert "search this file alone" in texts(reply)[3]
    assert texts(reply)[4] == "needle"


def test_files_only_counts_matching_lines(root, kit):
    (root / "a.txt").write_text("needle needle\nhay\nneedle\n")
    (root / "b.zip").write_bytes(zipped({"c.txt": "needle\n", "d.txt": "hay\n"}))
    assert rows(kit.search("needle", files_only=True)) == [
        ("a.txt", "2 matching lines"),
        ("b.zip/c.txt", "1 matching line"),
    ]


def test_glob_chooses_the_files(root, kit):
    for name in ("a.py", "b.txt"):
        (root / name).write_text("needle\n")
    assert notes(kit.search("needle", glob="*.py")) == ["a.py"]
    assert notes(kit.search("needle", glob="!*.py")) == ["b.txt"]


def test_an_empty_result_says_what_was_left_out_and_how_to_include_it(root, kit):
    (root / ".gitignore").write_text("*.log\n")
    (root / "a.log").write_text("needle\n")
    (root / "b.bin").write_bytes(bytes(range(40)) + b"needle")
    (root / "c.gz").write_bytes(gzip.compress(b"needle\n" * 100)[:-12])
    said = "\n".join(notes(kit.search("needle")))
    assert "(ignored=true includes them): a.log" in said
    assert "(give one as path to search its bytes): b.bin" in said
    assert "unreadable (read one to learn why): c.gz" in said
    reply = kit.search("needle", ignored=True)
    assert rows(reply) == [("1", "needle")]
    assert "left out 1 binary, 1 unreadable" in header(reply)


def test_an_empty_result_points_out_a_regex_taken_literally(root, kit):
    (root / "a.txt").write_text("cat\n")
    assert "regex=true" in notes(kit.search("cat|dog"))[0]


def test_a_binary_file_gives_the_line_of_its_hex_dump(root, kit):
    (root / "b.bin").write_bytes(bytes(range(32)) * 9000 + b"needle")
    assert rows(kit.search("needle", "b.bin")) == rows(kit.read("b.bin", start=18_001))


@pytest.mark.parametrize("context", [0, 2])
def test_a_search_that_runs_out_of_time_resumes_without_loss(root, monkeypatch, context):
    (root / "a.log").write_text(log(200_000, 17_001))
    (root / "b.zip").write_bytes(zipped({f"m{n}.txt": "needle\n" for n in range(3)}))
    (root / "c.log").write_bytes(log(9000, 4001).encode("utf-16"))
    settle(root / "c.log")
    expected = hits(follow(Toolkit(root), "search", pattern="needle", context=context))
    ticks = itertools.count()
    monkeypatch.setattr(_deadline, "time", type("Clock", (), {"monotonic": lambda: next(ticks)}))
    pages = follow(Toolkit(root, timeout=13), "search", pattern="needle", context=context)
    assert sum("out of time" in page for page in pages) >= 2
    assert hits(pages) == expected


def test_a_file_that_no_call_can_get_into_is_named_and_passed(root, monkeypatch):
    (root / "a.zip").write_bytes(zipped({f"m{n}.txt": "needle\n" for n in range(50)}))
    (root / "b.txt").write_text("needle\n")
    ticks = itertools.count()
    monkeypatch.setattr(_deadline, "time", type("Clock", (), {"monotonic": lambda: next(ticks)}))
    kit = Toolkit(root, timeout=10)
    first, second = follow(kit, "search", pattern="needle")
    assert "a.zip could not be searched" in first
    assert rows(second) == [("1", "needle")]
    assert failure(kit, "search", pattern="needle", path="a.zip").kind == "timeout"


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("shift", [-7, -6, -3, 0, 1])
def test_skipping_through_a_huge_file_misses_nothing_at_the_edge_of_a_block(
    root, kit, monkeypatch, mark, shift
):
    monkeypatch.setattr(runs, "_WORTH_SKIPPING", 0)
    data = bytearray(b"-" * 98 + b"\r\n") * 80_000
    for block in (2, 3, 9, 17, 18, 30):
        data[block * runs.BLOCK + shift : block * runs.BLOCK + shift + 6] = b"NeedLe"
    (root / "a.log").write_bytes(mark + data)
    settle(root / "a.log")
    expected = [str(number) for number, line in enumerate(data.split(b"\n"), 1) if b"NeedLe" in line]
    assert labels(kit.search("NeedLe")) == labels(kit.search("needle", ignore_case=True)) == expected
    assert labels(kit.read("a.log", start=-1)) == [str(data.count(b"\n"))]


@pytest.mark.skipif(not hasattr(os, "preadv"), reason="only a system with preadv leaps")
def test_a_file_that_shrinks_during_a_leap_gives_no_stale_line(root, kit, monkeypatch):
    path, preadv = root / "a.log", os.preadv
    path.write_bytes(b"needle\n" + b"hay\n" * 2_000_000 + b"needle\n")
    settle(path)

    def shrinking(*arguments):
        os.truncate(path, 7 + 4 * 100_000)
        return preadv(*arguments)

    monkeypatch.setattr(os, "preadv", shrinking)
    assert labels(kit.search("needle", path="a.log")) == ["1"]


def test_a_large_file_is_searched_on_a_system_without_preadv(root, kit, monkeypatch):
    monkeypatch.delattr(os, "preadv", raising=False)
    (root / "a.log").write_bytes(b"hay\n" * 2_000_000 + b"needle\n")
    assert labels(kit.search("needle")) == ["2000001"]


def test_a_hit_in_code_stands_under_its_symbol(root, kit):
    (root / "a.py").write_text("class A:\n    def f(self):\n        pay()\n        pay()\n\n\npay()\n")
    assert [(hit.part, hit.number) for hit in hits([kit.search("pay(")])] == [
        ("A.f", 3),
        ("A.f", 4),
        (None, 7),
    ]


def test_hits_can_be_told_from_their_context(root, kit):
    (root / "a.txt").write_text("a\nneedle\nneedle\nb\nc\nd\ne\nneedle\n")
    assert notes(kit.search("needle", context=1)) == ["a.txt", "match at 2, 3", "a.txt", "match at 8"]


@pytest.mark.parametrize("context", [0, 1, 3])
def test_limit_counts_matches_and_the_footers_lose_no_line(root, kit, context):
    (root / "a.txt").write_text(log(40, 4))
    pages = follow(kit, "search", pattern="needle", limit=3, context=context)
    assert [sum("needle" in text for text in texts(page)) for page in pages] == [3, 3, 3, 1]
    assert hits(pages) == hits([kit.search("needle", context=context)])


def test_a_page_that_is_cut_says_how_much_there_is_and_where(root, kit, monkeypatch):
    monkeypatch.setattr(results, "_COUNTING_SECONDS", (20, 20))
    (root / "src").mkdir()
    for name, count in {"a.txt": 3, "src/b.txt": 5, "src/c.txt": 2}.items():
        (root / name).write_text(log(count, 1))
    for options in ({}, {"files_only": True}, {"context": 1}):
        assert header(kit.search("needle", limit=1, **options)).endswith(
            "10 from here on, in 3 files: src/ 7, a.txt 3"
        )


def test_a_start_that_was_meant_as_a_line_is_explained(root, kit):
    (root / "a.log").write_text(log(900, 300))
    reply = kit.search("needle", "a.log", start=500)
    assert "start counts matches, not lines" in header(reply)
    assert notes(reply) == ["no further match: there are only 3"]


def test_no_match_takes_two_lines_however_much_was_left_out(root, kit):
    for n in range(30):
        (root / f"{'long name ' * 5}{n}.bin").write_bytes(bytes(range(40)))
    reply = kit.search("needle")
    assert len(notes(reply)) == 2 and len(reply) < 300
