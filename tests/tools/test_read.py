import os

import pytest
from replies import failure, follow, header, joined, labels, rows, settle, texts
from samples.packing import COMPRESSORS

from lookonly import Toolkit
from lookonly._fs.files import DiskFile
from lookonly._text import text as text_module

COUNT = 200_000
LOG = "".join(f"entry {n} of the log\n" for n in range(1, COUNT + 1))


def entries(*numbers):
    return [(str(n), f"entry {n} of the log") for n in numbers]


@pytest.fixture
def bytes_read(monkeypatch):
    counts = []
    read_at = DiskFile.read_at

    def counting(self, offset, count):
        data = read_at(self, offset, count)
        counts.append(len(data))
        return data

    monkeypatch.setattr(DiskFile, "read_at", counting)
    return counts


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_any_range_of_a_large_file(root, kit, codec):
    (root / "a.log").write_bytes(LOG.encode(codec))
    for start in (150_000, 2, 11_397, 11_398, COUNT - 1):
        assert rows(kit.read("a.log", start=start, limit=2)) == entries(start, start + 1)
    assert rows(kit.read("a.log", start=-2)) == entries(COUNT - 1, COUNT)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_text_reads_through(root, kit, suffix):
    (root / f"a.log.{suffix}").write_bytes(COMPRESSORS[suffix](LOG[:900_000].rpartition("\n")[0].encode()))
    assert rows(kit.read(f"a.log.{suffix}", start=30_000, limit=1)) == entries(30_000)
    assert rows(kit.read(f"a.log.{suffix}", limit=1)) == entries(1)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_truncated_compressed_data_says_so(root, kit, suffix):
    (root / "a").write_bytes(COMPRESSORS[suffix](LOG[:5000].encode())[:-30])
    reply = kit.call("read", {"path": "a"})
    error = reply.error or kit.call(*reply.next).error
    assert (error.kind, "truncated" in error.message) == ("bad_format", True)


def test_the_tail_of_a_huge_file_is_numbered_from_the_end_until_counted(root, kit, monkeypatch, bytes_read):
    monkeypatch.setattr(text_module, "_NUMBERED_FROM_END", 1_000_000)
    (root / "a.log").write_text(LOG)
    settle(root / "a.log")
    tail = joined(follow(Toolkit(root, budget=1000), "read", path="a.log", start=-100))
    assert tail == [(str(n - COUNT - 1), f"entry {n} of the log") for n in range(COUNT - 99, COUNT + 1)]
    assert max(bytes_read) <= 65_536
    kit.read("a.log", start=COUNT)
    assert labels(kit.read("a.log", start=-1)) == [str(COUNT)]


def test_the_head_and_a_second_jump_read_little(root, kit, bytes_read):
    (root / "a.log").write_text(LOG)
    settle(root / "a.log")
    kit.read("a.log")
    assert sum(bytes_read) < 200_000
    kit.read("a.log", start=190_000)
    bytes_read.clear()
    assert rows(kit.read("a.log", start=120_000, limit=1)) == entries(120_000)
    assert sum(bytes_read) < 500_000


def test_the_first_page_of_a_giant_line_reads_little(root, kit, bytes_read):
    (root / "a.txt").write_text("x" * 20_000_000)
    assert kit.read("a.txt").next[1]["column"] > 19_000
    assert sum(bytes_read) < 2_000_000


def test_an_empty_file(root, kit):
    (root / "a.txt").touch()
    assert kit.read("a.txt").split("\n")[1:] == ["[end]"]
    assert rows(kit.read("a.txt", start=-5)) == []


def test_binary_is_a_hex_dump_with_its_type(root, kit):
    (root / "a.txt").write_bytes(b"\x7fELF" + bytes(range(20)))
    reply = kit.read("a.txt")
    assert "application/x-elf" in header(reply)
    assert texts(reply)[0] == "00000000  7f 45 4c 46 00 01 02 03 04 05 06 07 08 09 0a 0b  .ELF............"


def test_bytes_mode_dumps_text_too(root, kit):
    (root / "a.txt").write_bytes(b"hi\r\n")
    assert texts(kit.read("a.txt", mode="bytes"))[0].split() == ["00000000", "68", "69", "0d", "0a", "hi.."]


def test_a_folder_reads_as_its_entries(root, kit):
    (root / "sub" / "deep").mkdir(parents=True)
    (root / "a.txt").write_text("abc")
    assert rows(kit.read(".")) == rows(kit.find(depth=1)) == [("a.txt", "3 B"), ("sub/", "-")]


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="there is no /proc")
def test_a_file_that_reports_size_zero_shows_its_content():
    assert texts(Toolkit("/proc/self").read("status"))[0].startswith("Name:")


def test_a_missing_file_suggests_its_neighbour(root, kit):
    (root / "server.py").touch()
    assert "Did you mean server.py?" in failure(kit, "read", path="sever.py").message


def test_a_name_is_found_as_it_looks_on_a_screen(root, kit):
    (root / "cafe\u0301 9.41\u202fAM.txt").write_text("found")
    assert texts(kit.read("café 9.41 AM.txt")) == ["found"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"start": 0},
        {"start": 9},
        {"limit": 0},
        {"column": 0},
        {"column": 9},
        {"part": "x"},
        {"mode": "image"},
    ],
)
def test_a_position_that_the_file_lacks_is_a_bad_argument(root, kit, arguments):
    (root / "a.txt").write_text("one\ntwo\n")
    assert failure(kit, "read", path="a.txt", **arguments).kind == "bad_argument"


def test_cr_ends_lines_also_when_the_first_is_long(root, kit):
    (root / "a.txt").write_bytes(b"x" * 70_000 + b"\rsecond\r")
    assert rows(kit.read("a.txt", start=2)) == [("2", "second")]


def test_polling_from_the_last_line_gives_an_empty_page_and_then_the_new_lines(root, kit):
    (root / "a.log").write_text("one\ntw")
    empty = kit.read("a.log", start=3)
    assert (rows(empty), empty.error, empty.next) == ([], None, None)
    assert "read again with start=3. Line 2 has no line end" in empty
    (root / "a.log").write_text("one\ntwo\nthree\n")
    assert rows(kit.read("a.log", start=3)) == [("3", "three")]
    assert "rotated" in failure(kit, "read", path="a.log", start=5).message


def test_polling_a_huge_file_after_its_tail(root, kit, monkeypatch):
    monkeypatch.setattr(text_module, "_NUMBERED_FROM_END", 1_000_000)
    (root / "a.log").write_text(LOG)
    tail = kit.read("a.log", start=-2)
    assert (labels(tail), "start=0" in tail) == (["-2", "-1"], True)
    for start in (0, COUNT + 1):
        empty = kit.read("a.log", start=start)
        assert (rows(empty), f"start={COUNT + 1}." in empty) == ([], True)
