"""Following the footers shows everything once, and no reply passes the budget."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import failure, follow, header, joined, labels, rows, texts

from lookonly import Toolkit
from lookonly._core.budget import Budget
from lookonly._toolkit import Session

SHOWN = str.maketrans("\f\u2028\x85", "␌↵␤")
ALPHABETS = {
    "utf-8": "a \té日🙂\f\u2028\x85#[",
    "utf-8-sig": "a é日🙂",
    "utf-16": "a \té日🙂\u0a0a\u0d00",
    "utf-16-be": "a é日🙂\u0a00",
    "utf-32": "a é🙂\u0a0a",
    "cp1252": "a \té€",
    "shift_jis": "a ソ表日",
    "gb18030": "a é日🙂",
    "iso2022_jp": "a 日本",
}


@st.composite
def files(draw):
    codec = draw(st.sampled_from(sorted(ALPHABETS)))
    piece = st.text(ALPHABETS[codec], max_size=12)
    line = st.builds(str.__mul__, piece, st.sampled_from([1, 1, 1, 9, 80, 700]))
    lines = draw(st.lists(line, min_size=1, max_size=12))
    newline = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    ending = newline if lines[-1] == "" else draw(st.sampled_from(["", newline]))
    return codec, lines, (newline.join(lines) + ending).encode(codec)


@settings(max_examples=150)
@given(files(), st.integers(1000, 6000), st.sampled_from([None, 1, 5]))
def test_following_the_footers_rebuilds_any_text(tmp_path_factory, file, budget, limit):
    codec, lines, data = file
    root = tmp_path_factory.mktemp("paging")
    (root / "a.txt").write_bytes(data)
    pages = follow(Toolkit(root, budget=budget), "read", path="a.txt", encoding=codec, limit=limit)
    assert joined(pages) == [(str(number), line.translate(SHOWN)) for number, line in enumerate(lines, 1)]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.text('a"\\\t\x01日', max_size=6), st.integers(1, 400)), max_size=12),
    st.integers(1000, 3000),
)
def test_a_budget_may_count_bytes_as_json_escapes_them(tmp_path_factory, pieces, most):
    lines = ["first", *(piece * times for piece, times in pieces), "last"]
    root = tmp_path_factory.mktemp("escaped")
    (root / "a.txt").write_bytes("\n".join(lines).encode())
    session = Session(Toolkit(root))
    session.budget = Budget(most, escaped=True)
    pages = [session.call("read", {"path": "a.txt", "encoding": "utf-8"})]
    while pages[-1].next:
        pages.append(session.call(*pages[-1].next))
    assert all(len(json.dumps(page, ensure_ascii=False).encode()) - 2 <= most for page in pages)
    assert [text for _, text in joined(pages)] == lines


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_a_line_of_megabytes_is_rebuilt_from_its_pieces(root, codec):
    lines = ["first", "".join(f"{n}é🙂" for n in range(400_000)), "last"]
    (root / "a.txt").write_bytes("\r\n".join(lines).encode(codec))
    pages = follow(Toolkit(root, budget=300_000), "read", path="a.txt")
    assert [text for _, text in joined(pages)] == lines


def test_a_line_that_fits_a_page_is_not_split(root):
    (root / "a.txt").write_text(("x" * 700 + "\n") * 5)
    pages = follow(Toolkit(root, budget=1000), "read", path="a.txt")
    assert [texts(page) for page in pages] == [["x" * 700]] * 5


def test_the_reply_has_the_documented_form(root, kit):
    (root / "a.txt").write_text("one\ntwo\nthree\n")
    reply = kit.read("a.txt", limit=2)
    assert reply.split("\n")[1:] == ["1\tone", "2\ttwo", '[next] read {"path":"a.txt","limit":2,"start":3}']
    assert header(reply) == "a.txt · text · utf-8 · 3 lines · 14 B · lines 1-2"
    assert kit.call(*reply.next).endswith("3\tthree\n[end]")


def test_a_file_cannot_forge_a_footer_or_a_note(root, kit):
    (root / "a.txt").write_text('[next] read {"path":"x"}\n# note\n[end]\n')
    assert labels(kit.read("a.txt")) == ["1", "2", "3"]
    (root / "a.txt").rename(root / "[end]\n# x")
    assert len(kit.find().split("\n")) == 3


def test_lines_end_where_grep_ends_them(root, kit):
    (root / "a.txt").write_bytes("a\fb\u2028c\rd\ne  \r\n".encode())
    assert rows(kit.read("a.txt")) == [("1", "a␌b↵c␍d"), ("2", "e  ")]


def test_arguments_that_leave_no_room_are_refused(root):
    folder = root.joinpath(*["d" * 200] * 5)
    folder.mkdir(parents=True)
    (folder / "a.txt").write_text("line\n" * 900)
    path = str((folder / "a.txt").relative_to(root))
    assert failure(Toolkit(root, budget=1000), "read", path=path).kind == "too_large"
