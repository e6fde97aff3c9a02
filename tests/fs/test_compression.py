"""Compressed data is unpacked once, however it is paged, interrupted or shared."""

import contextvars
import gzip
import itertools
import random

import pytest
from replies import follow, hits, labels, settle
from samples.packing import tarred

from lookonly import Toolkit
from lookonly._core import deadline as _deadline
from lookonly._core.deadline import Deadline
from lookonly._fs import Sandbox, compression, unpackers
from lookonly._fs.archives import tree
from lookonly._fs.files import BLOCK

LINES = random.Random(0).randbytes(40 * BLOCK // 2).hex("\n", 40).encode()


@pytest.fixture
def starts(monkeypatch):
    """One item for each time that a gzip stream is begun, with a window far smaller than the samples."""
    begun, inflater = [], unpackers.Inflater
    monkeypatch.setattr(unpackers, "Inflater", lambda bits: begun.append(1) or inflater(bits))
    for module in (compression, tree):
        monkeypatch.setattr(module, "WINDOW", 4 * BLOCK)
    return begun


@pytest.fixture
def packed(root):
    (root / "a.gz").write_bytes(gzip.compress(LINES + b"\nneedle", 1))
    settle(root / "a.gz")


def test_members_are_searched_in_the_order_in_which_they_are_packed(root, kit, starts):
    members = {f"d{n % 9}/{n}.txt": b"needle\n" + LINES[:80_000] for n in range(100)}
    (root / "a.tgz").write_bytes(gzip.compress(tarred(members), 1))
    settle(root / "a.tgz")
    found = hits(follow(kit, "search", pattern="needle", path="a.tgz"))
    assert [hit.path for hit in found] == [f"a.tgz/{name}" for name in members]
    assert len(starts) <= 2
    assert labels(kit.find("a.tgz", glob="*.txt")) == sorted(f"a.tgz/{name}" for name in members)


def test_running_out_of_time_keeps_what_was_unpacked(root, packed, starts, monkeypatch):
    ticks = itertools.count(step=0.01)
    monkeypatch.setattr(_deadline, "time", type("Clock", (), {"monotonic": lambda: next(ticks)}))
    pages = follow(Toolkit(root, timeout=0.4), "search", pattern="needle", path="a.gz")
    assert (len(pages) > 3, [hit.text for hit in hits(pages)]) == (True, ["needle"])
    assert len(starts) <= 2


def test_calls_at_different_places_do_not_send_each_other_back(root, packed, starts):
    file = compression.decompressed(Sandbox([root]).open_file("a.gz"))
    calls = [contextvars.copy_context() for _ in range(6)]
    deadlines = [call.run(Deadline(60).__enter__) for call in calls]
    for step, (index, call) in itertools.product(range(10), enumerate(calls)):
        at = (index * 6 + step) * BLOCK
        assert call.run(file.read_at, at, 50) == LINES[at : at + 50]
    for call, deadline in zip(calls, deadlines, strict=True):
        call.run(deadline.__exit__)
    assert len(starts) <= 6
