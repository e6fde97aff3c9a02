"""No call waits on an unrelated one: not for a worker, not for a lock, and not after a fork."""

import asyncio
import os
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO

import pytest
from servers import stdio_client, text_of

from lookonly import Toolkit
from lookonly._context import Setup
from lookonly._worker import ask, in_worker_answering

ENDLESS = "SELECT max(hash(range)) FROM range(10000000000000)"


@pytest.fixture
def database(root):
    with closing(sqlite3.connect(root / "0.db")) as connection:
        connection.executescript("CREATE TABLE t(a); INSERT INTO t VALUES ('found')")


def test_five_calls_at_once_to_a_new_server(root, database):
    calls = [("query", {"path": ".", "sql": "from '0.db/t'"})] * 4 + [("outline", {"path": "0.db"})]

    async def talk():
        async with stdio_client(root) as client:
            return await asyncio.gather(*(client.call_tool(*call) for call in calls))

    *queries, outline = map(text_of, asyncio.run(talk()))
    assert all("1\tfound" in reply for reply in queries), queries
    assert "1 row" in outline


def test_a_call_that_waits_for_a_worker_holds_nothing_that_the_busy_ones_need(root, database):
    """The same five calls in their worst order: the outline begins once the queries have their workers."""
    kit, all_busy = Toolkit(root), threading.Barrier(5, timeout=30)

    def query(_):
        all_busy.wait()
        time.sleep(0.5)
        return str(kit.query(".", "from '0.db/t'"))

    with ThreadPoolExecutor(4) as threads:
        queries = [threads.submit(in_worker_answering, query, ask, None) for _ in range(4)]
        all_busy.wait()
        assert "1 row" in kit.outline("0.db")
        assert all("1\tfound" in each.result() for each in queries)


def test_a_trivial_query_is_answered_while_slow_ones_run(root):
    kit = Toolkit(root)

    async def race():
        slow = [asyncio.create_task(kit.acall("query", {"path": ".", "sql": ENDLESS})) for _ in range(4)]
        await asyncio.sleep(0.5)
        reply = await kit.acall("query", {"path": ".", "sql": "SELECT 42"})
        return reply, [each.cancel() for each in slow]

    reply, were_running = asyncio.run(race())
    assert "1\t42" in reply
    assert all(were_running)


def test_more_than_a_few_workers_can_be_busy_at_once():
    all_busy = threading.Barrier(6, timeout=30)
    with ThreadPoolExecutor(6) as threads:
        places = threads.map(lambda _: in_worker_answering(lambda _: all_busy.wait(), ask, None), range(6))
        assert sorted(places) == list(range(6))


def test_resources_are_made_side_by_side_and_a_duplicate_is_closed():
    setup, all_making, made = Setup(), threading.Barrier(3, timeout=30), []

    def make():
        all_making.wait()
        made.append(resource := BytesIO())
        return resource

    with ThreadPoolExecutor(3) as threads:
        first, again, other = threads.map(lambda name: setup.resource(name, make), "aab")
    assert first is again is not other
    assert {each for each in made if not each.closed} == {first, other}


PROLOGUE = """
import gzip, os, signal, sys, threading, psutil
from lookonly import Privilege, Toolkit
from lookonly._worker import in_worker
kit = Toolkit(sys.argv[1])
holding, never = threading.Event(), threading.Event()

def stall(*_):
    holding.set()
    never.wait()

def meanwhile(work):
    threading.Thread(target=work, daemon=True).start()
    holding.wait()

def in_fork(work):
    if not (pid := os.fork()):
        signal.alarm(20)
        work()
        sys.exit()
    assert os.waitpid(pid, 0)[1] == 0, "the forked copy hung or failed"
"""
SCENES = {
    "the cache and the cursors": """
from lookonly._core.cache import CACHE
from lookonly._fs.compression import _CURSORS
open(sys.argv[1] + "/a.gz", "wb").write(gzip.compress(b"words"))
meanwhile(lambda: (CACHE._lock.acquire(), _CURSORS._lock.acquire(), stall()))
in_fork(lambda: kit.read("a.gz"))
""",
    "a count of lines": """
from lookonly._text import line_index
open(sys.argv[1] + "/a.log", "w").write("line\\n" * 200_000)
never.wait(0.1)
checkpoint, line_index.checkpoint = line_index.checkpoint, stall
meanwhile(lambda: kit.read("a.log", start=150_000))
line_index.checkpoint = checkpoint
in_fork(lambda: kit.read("a.log", start=150_000))
""",
    "an import": """
def hook(event, arguments):
    if event == "exec" and "tomllib" in getattr(arguments[0], "co_filename", "") and not holding.is_set():
        stall()
sys.addaudithook(hook)
open(sys.argv[1] + "/a.toml", "w").write("a = 1")
meanwhile(lambda: kit.outline("a.toml"))
in_fork(lambda: kit.outline("a.toml"))
""",
    "subprocesses": """
kit = Toolkit(privileges=Privilege.IMPORT)
kit.inspect("json"), in_worker(abs, 1)
ours = psutil.Process().children()
def pipes(pid):
    names = (os.path.realpath(f"/proc/{pid}/fd/{fd}") for fd in os.listdir(f"/proc/{pid}/fd"))
    return {name.partition("pipe:")[2] for name in names} - {""}
def work():
    assert not any(pipes("self") & pipes(each.pid) for each in ours)
    kit.inspect("json"), in_worker(abs, 1)
    assert len(psutil.Process().children()) == 2
    kit.close()
in_fork(work)
kit.inspect("json"), in_worker(abs, 1)
assert len(ours) == 2 and psutil.Process().children() == ours
""",
}


def play(scene, root):
    done = subprocess.run([sys.executable, "-c", PROLOGUE + scene, root], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="this needs fork and /proc")
@pytest.mark.parametrize("held", SCENES)
def test_a_forked_copy_is_free_of_what_its_parent_held(root, held):
    play(SCENES[held], root)


def test_workers_end_with_the_last_toolkit_and_no_sooner(root):
    scene = """
worker = in_worker(os.getpid)
Toolkit(sys.argv[1]).close()
assert in_worker(os.getpid) == worker
kit.close()
assert not psutil.Process().children()
"""
    play(scene, root)
