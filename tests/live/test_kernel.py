"""`inspect` and `source` on a real ipykernel, in an environment that has no lookonly."""

import json
import os
import queue
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from jupyter_client import BlockingKernelClient
from replies import failure, follow, header, joined, labels, rows
from servers import call_all, text_of

from lookonly import Privilege, Toolkit


class Notebook:
    """A kernel and a front end to it."""

    def __init__(self, python, file):
        self.python, self.file = python, file
        self.start()

    def start(self):
        self.file.unlink(missing_ok=True)
        command = [self.python, "-m", "ipykernel_launcher", "-f", self.file]
        environment = {**os.environ, "IPYTHONDIR": str(self.file.parent / "ipython")}
        self.process = subprocess.Popen(
            command, env=environment, cwd=self.file.parent, stdout=subprocess.DEVNULL
        )
        while not (self.file.exists() and self.file.read_text().rstrip().endswith("}")):
            assert self.process.poll() is None
            time.sleep(0.05)
        self.client = BlockingKernelClient(connection_file=str(self.file))
        self.client.load_connection_file()
        self.client.start_channels(hb=False, stdin=False, control=False)
        self.client.kernel_info(reply=True, timeout=60)

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.client.stop_channels()

    def run(self, code):
        return self.client.execute(code, stop_on_error=False, reply=True, timeout=60)["content"]

    def begin(self, code, gate):
        """Start a cell that waits for the file `gate` to go, and then runs `code`."""
        wait = f"import pathlib, time\ngate = pathlib.Path({str(gate)!r})\ngate.touch()\n"
        wait += "while gate.exists(): time.sleep(0.02)"
        self.client.execute(f"{wait}\n{code}")
        while not gate.exists():
            time.sleep(0.02)

    def state(self):
        facts = (
            "(list(globals()), list(In), list(Out), id(_), id(getattr(__import__('sys'), 'last_value', 0)))"
        )
        reply = self.client.execute(
            "", silent=True, user_expressions={"facts": facts}, reply=True, timeout=60
        )
        assert reply["content"]["user_expressions"]["facts"]["status"] == "ok"
        return reply["content"]["execution_count"], reply["content"]["user_expressions"]

    def broadcast(self):
        """The kinds of message that front ends have been sent since the last time."""
        kinds = set()
        while True:
            try:
                kinds.add(self.client.get_iopub_msg(timeout=0.3)["msg_type"])
            except queue.Empty:
                return kinds


@pytest.fixture(scope="module")
def notebook(other_python, tmp_path_factory):
    notebook = Notebook(other_python, tmp_path_factory.mktemp("runtime") / "kernel-1a2b3c4d.json")
    try:
        notebook.run("import pandas as pd\nsales = pd.DataFrame({'city': ['Oslo', 'Rome'], 'units': [3, 0]})")
        notebook.run("rate = 2\n\ndef per_unit(total, units):\n    'Price of one.'\n    return total / units")
        notebook.run("exec = locals = json = sys = None\nnumbers = list(range(3000))\nrate")
        yield notebook
    finally:
        notebook.stop()


@pytest.fixture(autouse=True)
def runtime_folder(notebook, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(notebook.file.parent))


@pytest.fixture
def kit(notebook):
    with Toolkit(kernel=notebook.file) as kit:
        yield kit


def test_an_mcp_client_inspects_a_notebook_and_leaves_it_as_it_was(notebook, root):
    assert notebook.run("import lookonly")["ename"] == "ModuleNotFoundError"
    assert notebook.run("per_unit(10, 0)")["ename"] == "ZeroDivisionError"
    before = notebook.state()
    notebook.broadcast()
    calls = [
        ("inspect", {"expression": text}) for text in ("", "sales", "_last.city", "per_unit", "_exception")
    ]
    calls += [("source", {"symbol": "per_unit"}), ("inspect", {"expression": "missing"})]
    results = call_all([root, "--kernel", notebook.file], *calls)
    variables, frame, column, function, error, source, missing = map(text_of, results)

    assert {"sales", "per_unit", "pd", "_exception"} <= set(labels(variables))
    assert not {"In", "Out", "exit", "get_ipython"} & set(labels(variables))
    assert "2 rows × 2 columns" in header(frame)
    assert ("sales.iloc[1]", "'Rome', 0") in rows(frame)
    assert rows(column)[0] == ("sales.city.iloc[0]", "str · 'Oslo'")
    assert ("5", "    return total / units") in rows(function)
    assert "ZeroDivisionError('division by zero')" in error
    assert "_exception[2].units\tint · 0" in error
    assert ("_exception[2]", "per_unit · In[2]:5") in rows(error)
    assert "ZeroDivisionError('division by zero') in per_unit · In[2]:5. inspect _exception" in variables
    assert rows(source)[0] == ("3", "def per_unit(total, units):")
    assert missing.startswith("error: not_found")
    assert notebook.broadcast() <= {"status"}
    assert notebook.state() == before


def test_pages_come_whole_to_several_callers_at_once(kit):
    with ThreadPoolExecutor(3) as callers:
        listings = list(callers.map(lambda _: joined(follow(kit, "inspect", expression="numbers")), range(3)))
    assert listings == [[(f"numbers[{n}]", f"int · {n}") for n in range(3000)]] * 3


def test_source_finds_a_cells_class_and_its_methods(notebook, kit):
    notebook.run("class Cart:\n    def add(self, item):\n        pass")
    assert rows(kit.source("Cart"))[0] == ("1", "class Cart:")
    assert rows(kit.source("Cart.add"))[0] == ("2", "    def add(self, item):")
    assert failure(kit, "source", symbol="Basket").kind == "not_found"
    assert "inspect shows it" in failure(kit, "source", symbol="pd.concat").message


def test_a_cells_function_outranks_a_module_of_its_name(notebook, kit):
    notebook.run("def select(rows): ...")
    assert rows(kit.source("select")) == [("1", "def select(rows): ...")]


def test_sql_runs_over_a_frame_in_a_kernel_that_has_no_duckdb(notebook, kit):
    assert notebook.run("import duckdb")["ename"] == "ModuleNotFoundError"
    notebook.run("many = pd.DataFrame({'n': range(600_000), 'half': 0.5, 'at': pd.Timestamp('2026-03-01')})")
    reply = kit.inspect("many", sql='SELECT sum(n), sum(half), max("at") FROM t')
    assert rows(reply) == [("1", f"{sum(range(600_000))},300000.0,2026-03-01 00:00:00")]


def test_an_idle_kernels_threads_are_all_in_libraries(kit):
    assert not rows(folded := kit.inspect("_threads")) and "in libraries only. private=true" in folded
    listed = dict(rows(kit.inspect("_threads", private=True)))
    assert listed["_threads['MainThread']"].startswith("thread in a call")


def test_source_answers_from_files_while_the_kernel_is_busy(notebook, kit, tmp_path):
    notebook.begin("", tmp_path / "gate")
    try:
        assert "module" in header(kit.source("textwrap"))
        error = failure(kit, "source", symbol="textwrap.dedant")
    finally:
        (tmp_path / "gate").unlink()
    assert error.kind == "not_found"
    assert "textwrap.dedent" in error.message and "busy" in error.message


@pytest.mark.parametrize("name", ["1a2b3c4d", "1a2b", "kernel-1a2b3c4d.json", "latest"])
def test_a_kernel_is_found_by_its_id_or_as_the_latest(name):
    with Toolkit(kernel=name) as kit:
        assert header(kit.inspect("rate")) == 'rate · int · in kernel "1a2b3c4d"'


def test_latest_passes_over_the_file_that_a_crashed_kernel_left(notebook, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    with Toolkit(kernel="latest") as kit:
        assert failure(kit, "inspect").kind == "unavailable"
        shutil.copy2(notebook.file, tmp_path)
        crashed = {**json.loads(notebook.file.read_text()), "transport": "ipc", "ip": str(tmp_path / "gone")}
        (tmp_path / "kernel-crashed.json").write_text(json.dumps(crashed))
        (tmp_path / "kernel-broken.json").write_text("{")
        (tmp_path / "kernel-odd.json").write_text(json.dumps({**crashed, "transport": "pigeon"}))
        assert 'kernel "1a2b3c4d"' in header(kit.inspect("rate"))


@pytest.mark.parametrize("text", [None, "", "[]", '{"ip": 1, "shell_port": 1}'])
def test_a_file_that_names_no_kernel_is_unavailable(tmp_path, text):
    if text is not None:
        (tmp_path / "file.json").write_text(text)
    with Toolkit(kernel=tmp_path / "file.json") as kit:
        assert failure(kit, "inspect").kind == "unavailable"


def test_a_busy_kernel_times_out_and_finishes_its_cell(notebook, kit, tmp_path):
    notebook.begin("finished = True", tmp_path / "gate")
    with Toolkit(kernel=notebook.file, timeout=1) as impatient:
        error = failure(impatient, "inspect", expression="rate")
    (tmp_path / "gate").unlink()
    assert (error.kind, "needs subshells" in error.message) == ("timeout", True)
    assert rows(kit.inspect("finished")) == [("finished", "True")]


def test_a_call_that_waits_behind_a_failing_cell_is_answered(notebook, kit, tmp_path):
    notebook.begin("raise KeyError('late')", tmp_path / "gate")
    with ThreadPoolExecutor(1) as caller:
        waiting = caller.submit(kit.inspect, "_exception")
        time.sleep(0.3)
        (tmp_path / "gate").unlink()
        assert "KeyError('late')" in waiting.result()


def test_a_dead_kernel_is_unavailable_and_a_restarted_one_works(other_python, tmp_path):
    notebook = Notebook(other_python, tmp_path / "kernel-mortal.json")
    try:
        with Toolkit(kernel=notebook.file) as kit, ThreadPoolExecutor(1) as caller:
            notebook.run("life = 1")
            assert rows(kit.inspect("life")) == [("life", "1")]
            notebook.begin("", tmp_path / "gate")
            waiting = caller.submit(failure, kit, "inspect", expression="life")
            time.sleep(0.3)
            notebook.stop()
            assert waiting.result().kind == "unavailable"
            assert failure(kit, "inspect", expression="life").kind == "unavailable"
            notebook.start()
            notebook.run("life = 2")
            assert rows(kit.inspect("life")) == [("life", "2")]
    finally:
        notebook.stop()


def test_what_a_background_thread_prints_stays_with_its_cell(tmp_path):
    code = """
import threading, time
done = threading.Event()
def report():
    while not done.wait(0.002):
        print("tick", flush=True)
    print("last", flush=True)
class Job:
    noise = property(lambda _: print("ours", flush=True))
    finish = property(lambda _: done.set())
job = Job()
threading.Thread(target=report).start()
"""
    notebook = Notebook(sys.executable, tmp_path / "kernel-thread.json")
    try:
        notebook.broadcast()  # what the kernel printed as it started
        cell = notebook.client.execute(code, reply=True, timeout=60)["parent_header"]
        with Toolkit(kernel=notebook.file, privileges=Privilege.EVALUATE) as kit:
            for expression in ("done", "job.noise", "job.finish"):
                kit.inspect(expression)
        printed = defaultdict(str)
        while "last" not in "".join(printed.values()):
            message = notebook.client.get_iopub_msg(timeout=60)
            if message["msg_type"] == "stream":
                parent = message["parent_header"]
                printed[parent.get("session"), parent.get("msg_id")] += message["content"]["text"]
    finally:
        notebook.stop()
    assert set(printed.pop((cell["session"], cell["msg_id"])).split()) == {"tick", "last"}
    assert list(printed.values()) == ["ours\n"]


TRAINING = """
import os, threading, time
done, hooks, step = threading.Event(), [], 0
get_ipython().events.register("post_execute", lambda: hooks.append(step))
get_ipython().set_next_input("next cell")
def report():
    while not done.wait(0.01):
        print("tick", flush=True)
def train(rate):
    global step
    open("gate", "w").close()
    while os.path.exists("gate"):
        step += 1
reporter = threading.Thread(target=report)
reporter.start()
train(0.25)
done.set()
reporter.join()
print("hooks", len(hooks), "typed", input())
6 * 7
"""


def test_a_kernel_in_an_endless_loop_is_watched_and_its_cell_goes_on_as_it_would_have(tmp_path, root):
    notebook = Notebook(sys.executable, tmp_path / "kernel-busy.json")
    client = notebook.client
    try:
        client.stdin_channel.start()
        notebook.broadcast()
        cell = client.execute(TRAINING, allow_stdin=True)
        while not (tmp_path / "gate").exists():
            time.sleep(0.02)
        calls = [("inspect", {"expression": text}) for text in ("step", "step", "_threads", "")]
        first, second, stack, variables = map(text_of, call_all([root, "--kernel", notebook.file], *calls))
        (tmp_path / "gate").unlink()
        client.get_stdin_msg(timeout=60)
        client.input("yes")
        reply = client.get_shell_msg(timeout=60)["content"]
        printed, results = defaultdict(str), []
        while True:  # as nbclient does, up to the first idle status under the cell's id
            message = client.get_iopub_msg(timeout=60)
            parent, content = message["parent_header"].get("msg_id"), message["content"]
            if message["msg_type"] == "stream":
                printed[parent] += content["text"]
            elif message["msg_type"] == "execute_result":
                results.append((parent, content["data"]["text/plain"]))
            elif parent == cell and content.get("execution_state") == "idle":
                break
        after = notebook.run("assert not [t for t in threading.enumerate() if 'subshell' in t.name]")
    finally:
        notebook.stop()
    assert "busy" in header(first)
    assert 0 < int(rows(first)[0][1]) < int(rows(second)[0][1])
    assert re.search(r"\n1[12]\t +(while os|step \+= 1)", stack) and "].rate\tfloat · 0.25" in stack
    assert re.search(r"# MainThread is in train · In\[1\]:\d+\. inspect _threads", variables)
    assert list(printed) == [cell]
    assert re.fullmatch(r"(tick\n)+hooks 0 typed yes\n", printed[cell])
    assert results == [(cell, "42")]
    assert (reply["execution_count"], reply["payload"][0]["text"]) == (1, "next cell")
    assert (after["status"], after["execution_count"]) == ("ok", 2)
