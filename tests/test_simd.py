import random
import subprocess
import sys

import pytest

from lookonly._core import simd as _simd

PROGRAM = """
import sys
sys.modules["stringzilla"] = None
from lookonly import Toolkit
kit = Toolkit(sys.argv[1])
print(kit.read("a.log", start=90_000, limit=1), kit.search("entry 77777"))
print(kit.search("ÉND", ignore_case=True))
"""


def test_counting_and_searching_work_without_stringzilla(root):
    (root / "a.log").write_text("".join(f"entry {n}\n" for n in range(1, 100_001)) + "énd\n", "utf-8")
    output = subprocess.check_output([sys.executable, "-X", "utf8", "-c", PROGRAM, root], encoding="utf-8")
    shown = [line for line in output.split("\n") if "\t" in line]
    assert shown == ["90000\tentry 90000", "77777\tentry 77777", "100001\ténd"]


@pytest.mark.parametrize("size", [0, 1, 63, 65, 65_535, 65_536, 65_537, 300_000])
@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_either_way_of_counting_agrees_with_python(size, kind):
    pytest.importorskip("stringzilla")
    for data in (random.Random(size).randbytes(size), b"\n" * size):
        for byte in (b"\n", b"\0", b"\x01", b"\xff"):
            assert _simd._count_by_sum(kind(data), byte) == _simd.count(kind(data), byte) == data.count(byte)
            assert _simd._count_by_sum_in_place(memoryview(bytearray(data)), byte) == data.count(byte)
