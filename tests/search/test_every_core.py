"""Scouts, threads and transcripts make a search faster, and never change what it says."""

import os
import random
import re
import signal
import sys
import threading
import time
from itertools import islice

import pytest
from replies import CORPORA, follow, header, labels, needs_corpora, notes, settle
from samples import PHRASE, write_all

from lookonly import Toolkit
from lookonly._core.errors import LookError
from lookonly._search import ahead, prefilter, results, skipping, transcripts
from lookonly._worker import scouts

has_scouts = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot pass descriptors to a scout")


@pytest.fixture
def scouted(monkeypatch):
    """Start two scouts at once on any machine. Gives a search that returns only once they did some of it."""
    monkeypatch.setattr(scouts, "cores", lambda: 3)
    monkeypatch.setattr(scouts, "_WORTH_STARTING", -1)
    jobs, make = [], scouts._Job.__init__
    monkeypatch.setattr(scouts._Job, "__init__", lambda job, *rest: (make(job, *rest), jobs.append(job))[0])
    run = scouts._Job.run
    monkeypatch.setattr(scouts._Job, "run", lambda job: (jobs.remove(job), run(job))[1])

    def search(kit, before=lambda: None, **arguments):
        for _ in range(200):
            jobs.clear()
            before()
            pages = follow(kit, "search", **arguments)
            if any(job.outcome for job in jobs):
                return pages
            time.sleep(0.05)
        raise AssertionError("no scout did any work")

    yield search
    scouts.stop_idle_scouts()


@pytest.fixture
def tree(root):
    """Gives each file that holds the needle."""
    chance, expected = random.Random(18), []
    for number in range(2500):
        path = root / f"d{chance.randrange(12)}" / f"e{chance.randrange(6)}" / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        has_needle = chance.random() < 0.03
        path.write_bytes(f"hay\n{'needle' * has_needle}\n".encode(chance.choice(["utf-8"] * 30 + ["utf-16"])))
        expected += [path] * has_needle
    (root / "d9" / "e1" / "binary").write_bytes(b"\0\1\2\3needle" * 20)
    return [path.relative_to(root).as_posix() for path in sorted(expected)]


def files_named(pages):
    return [note for page in pages for note in notes(page) if note.endswith(".txt")]


@has_scouts
def test_scouts_give_the_same_hits_in_the_same_order(root, tree, scouted):
    assert files_named(scouted(Toolkit(root), pattern="needle")) == tree
    assert (
        files_named(scouted(Toolkit(root, budget=1000), pattern="NEE?DLE", regex=True, ignore_case=True))
        == tree
    )


@has_scouts
def test_scouts_account_for_every_file_and_pass_over_links_and_denied_files(root, tree, scouted):
    (root.parent / "secret").write_text("thimble\n")
    (root / "d8" / "link").symlink_to(root.parent / "secret")
    (root / "d8" / "private.key").write_text("thimble\n")
    (reply,) = scouted(Toolkit(root, deny=["*.key"]), pattern="thimble")
    assert "no match in 2,502 files" in reply
    assert "1 linked" in header(reply)
    assert "1 binary" in header(reply)


@has_scouts
@pytest.mark.parametrize("sent", ["SIGKILL", "SIGSTOP"])
def test_a_scout_that_dies_or_hangs_loses_no_hit(root, kit, tree, scouted, monkeypatch, sent):
    scouted(kit, pattern="needle")
    takes, struck = scouts._Scout.takes, set()

    def failing(scout, job):
        if scout in struck:
            return takes(scout, job)
        struck.add(scout)
        os.kill(scout._worker.process.pid, signal.SIGSTOP)
        is_taken = takes(scout, job)
        os.kill(scout._worker.process.pid, getattr(signal, sent))
        return is_taken

    monkeypatch.setattr(scouts, "_PATIENCE", 0.05)
    monkeypatch.setattr(scouts._Scout, "takes", failing)
    assert files_named(follow(kit, "search", pattern="needle")) == tree


@has_scouts
@pytest.mark.parametrize("pattern", ["Needle", r"^[A-Z][a-z]{5}-*$|-[A-Z]\w+"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_scouts_number_the_lines_of_a_large_file(root, kit, scouted, monkeypatch, pattern, line_end):
    monkeypatch.setattr(skipping, "_STRETCH", 3 * skipping.BLOCK)
    monkeypatch.setattr(skipping, "_WORTH_SHARING", 0)
    chance = random.Random(5)
    data = bytearray(line_end.join(b"-" * chance.choice([0, 9, 80, 300]) for _ in range(150_000)))
    data[9 * skipping.BLOCK - 20_000 : 9 * skipping.BLOCK + 50] = b"-" * 20_050
    places = [block * skipping.BLOCK + shift for block, shift in ((9, -15_000), (14, -3), (20, -8), (27, 0))]
    for place in places + chance.sample(range(len(data) - 20), 6):
        data[place - 1 : place + 6] = b"-Needle"
    (path := root / "a.log").write_bytes(data)
    lines = data.split(b"\n")
    pages = scouted(kit, lambda: (path.touch(), settle(path)), pattern=pattern, regex=True, path="a.log")
    assert labels(pages[0]) == [str(at) for at, line in enumerate(lines, 1) if b"Needle" in line]
    assert labels(kit.read("a.log", start=-1)) == [str(len(lines) - (not lines[-1]))]


def without_transcripts(monkeypatch, kit, **arguments):
    with monkeypatch.context() as patch:
        patch.setattr(ahead, "is_document", lambda _name: False)
        patch.setattr(results, "transcribed", lambda _file: None)
        return follow(kit, "search", **arguments)


def bodies(pages):
    """The header of a page that is cut depends on how far the search had time to count."""
    return [page.partition("\n")[2] for page in pages[:-1]] + pages[-1:]


@pytest.mark.parametrize(
    "arguments",
    [
        {"pattern": PHRASE},
        {"pattern": "ZEBRA", "ignore_case": True, "context": 2},
        {"pattern": r"quartz\s+\d+", "regex": True, "multiline": True},
        {"pattern": "e", "files_only": True},
        {"pattern": "not in any file"},
    ],
)
def test_transcripts_say_what_the_documents_do(root, kit, monkeypatch, arguments):
    write_all(root)
    settle(max(root.iterdir(), key=lambda path: path.stat().st_ctime_ns))
    expected = bodies(without_transcripts(monkeypatch, kit, **arguments))
    assert bodies(follow(kit, "search", **arguments)) == expected
    assert bodies(follow(kit, "search", **arguments)) == expected
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("lookonly-ahead")]


@needs_corpora
def test_transcripts_say_what_public_documents_do(monkeypatch):
    pattern = "of the following"
    kit = Toolkit(CORPORA / "documents", timeout=300)
    expected = bodies(without_transcripts(monkeypatch, kit, pattern=pattern))
    assert labels(expected[-1]) or len(expected) > 1
    assert bodies(follow(kit, "search", pattern=pattern)) == expected


def write_letter(path, text):
    import docx

    document = docx.Document()
    document.add_paragraph(text)
    document.save(path)
    settle(path)


def test_a_second_search_converts_only_the_document_that_changed(root, kit, monkeypatch):
    for name in "abc":
        write_letter(root / f"{name}.docx", f"The rent of {name} is due.")
    assert notes(kit.search("rent of b")) == ["b.docx"]
    write_letter(root / "c.docx", "The deposit is due.")
    opened, view_of = [], ahead.view_or_archive
    for module in (ahead, results):
        monkeypatch.setattr(
            module, "view_or_archive", lambda file, at: opened.append(file.name) or view_of(file, at)
        )
    assert notes(kit.search("rent of")) == ["a.docx", "b.docx"]
    assert opened == ["c.docx"]


def test_a_document_too_long_to_keep_is_still_searched(root, kit, monkeypatch):
    monkeypatch.setattr(transcripts, "_LONGEST", 5)
    write_letter(root / "a.docx", "The rent is due.")
    assert notes(kit.search("rent")) == notes(kit.search("is due")) == ["a.docx"]


@pytest.fixture
def program(root):
    """1,500 files of C, which only the parser can name. Gives each that defines `moor`, and its caller."""
    callers = {}
    for number in range(1500):
        path = root / f"d{number // 50:02}" / f"{number:04}.c"
        path.parent.mkdir(exist_ok=True)
        path.write_text("int idle;\n")
        if number % 60 == 59:
            text = f"int moor(int a) {{\n  return a;\n}}\nint ship{number}(void) {{\n  return moor(1);\n}}\n"
            path.write_text(text, encoding="utf-16" if number == 599 else "utf-8")
            callers[path.relative_to(root).as_posix()] = f"ship{number}"
    return callers


@has_scouts
@pytest.mark.parametrize("budget", [1000, 20_000])
def test_sifting_goes_on_while_a_hit_is_named_and_loses_no_file(root, program, scouted, budget):
    pages = scouted(Toolkit(root, budget=budget), pattern="moor(1)")
    assert [note for page in pages for note in notes(page)] == [
        f"{path} · part: {caller}" for path, caller in program.items()
    ]


@has_scouts
def test_a_walk_that_fails_while_a_hit_is_named_fails_the_search(kit, program, monkeypatch):
    batches = prefilter.batches

    def failing(found):
        yield from islice(batches(found), 2)
        raise LookError("unavailable", "the disk is gone.")

    monkeypatch.setattr(prefilter, "batches", failing)
    with pytest.raises(LookError, match="the disk is gone"):
        kit.search("moor(1)")


@has_scouts
def test_source_lists_every_definition_in_order_with_scouts_and_two_workers(kit, program, scouted):
    scouted(kit, pattern="moor(1)")
    for _ in range(3):
        assert re.findall(r'"path":"(.*?)"', kit.source("moor")) == list(program)
