import asyncio
import inspect
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from replies import failure, labels, texts

from lookonly import LookError, Privilege, Toolkit
from lookonly.tool_loader import load_tool, load_tools

FILE_TOOLS = ["read", "outline", "find", "search", "query", "diff", "history"]


def names(kit):
    return [tool.name for tool in kit.tools]


def test_privileges_decide_which_tools_are_listed(root):
    assert names(Toolkit(root)) == [*FILE_TOOLS, "source"]
    assert names(Toolkit(namespace={})) == ["source", "inspect"]
    assert names(Toolkit(root, privileges=Privilege.READ_TOOL_CODE)) == ["read_tool_code"]
    assert names(Toolkit(root, tools=["readFile", "find", "inspect"])) == ["find", "readFile"]


def test_a_tool_that_is_not_listed_is_not_callable(root):
    kit = Toolkit(root, privileges=Privilege.READ_SOURCE)
    assert "--grant read_files" in failure(kit, "read", path=".").message
    assert failure(Toolkit(root, tools=["find"]), "read", path=".").kind == "bad_argument"
    with pytest.raises(LookError, match="denied"):
        kit.read(".")


def test_no_context_means_no_privilege():
    with pytest.raises(LookError, match="denied"):
        load_tool("find")({})


def test_a_method_raises_what_call_returns(kit):
    with pytest.raises(LookError) as raised:
        kit.read("missing")
    assert kit.call("read", {"path": "missing"}) == f"error: not_found: {raised.value.message}"


def test_what_models_send_is_accepted(root, kit):
    (root / "a.txt").write_text("1\n2\n3\n")
    assert labels(kit.call("read", {"path": "a.txt", "start": "2", "limit": 1.0, "part": None})) == ["2"]
    assert labels(kit.call("find", '{"ignored": "true"}')) == ["a.txt"]


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("read", {"file_path": "a"}, "path"),
        ("read", {}, "path"),
        ("read", {"path": "a", "start": "soon"}, "start"),
        ("read", {"path": "a", "start": True}, "start"),
        ("read", {"path": ["a"]}, "path"),
        ("read", {"path": "a", "mode": "hex"}, "bytes"),
        ("read", {"path": "a", "root": "/"}, "root"),
        ("read", {"path": "a", "ctx": 1}, "ctx"),
        ("read", "{not json", "JSON"),
        ("read", ["a"], "object"),
        ("reed", {}, "Did you mean read?"),
        (None, {}, "Tools: read"),
    ],
)
def test_a_wrong_call_is_told_what_is_right(kit, tool, arguments, advice):
    error = kit.call(tool, arguments).error
    assert error.kind == "bad_argument"
    assert advice in error.message


@pytest.mark.parametrize(
    "options",
    [{"budget": 999}, {"budget": 1_000_001}, {"timeout": 0}, {"tools": ["write"]}, {"deny": ["!a"]}],
)
def test_an_operators_mistake_raises(root, options):
    with pytest.raises(ValueError, match=r"budget|timeout|no tool|deny"):
        Toolkit(root, **options)


def test_a_missing_root_raises(root):
    with pytest.raises(LookError, match="does not exist"):
        Toolkit(root / "missing")


def test_a_closed_toolkit_says_so(root):
    with Toolkit(root) as kit:
        kit.find()
    assert "closed" in failure(kit, "find").message


def test_a_reply_is_a_string_that_survives_pickling(root, kit):
    (root / "a.txt").write_text("1\n2\n")
    reply = pickle.loads(pickle.dumps(kit.read("a.txt", limit=1)))
    assert isinstance(reply, str)
    assert (reply.next, reply.image, reply.error) == (
        ("read", {"path": "a.txt", "limit": 1, "start": 2}),
        None,
        None,
    )


def test_threads_share_a_toolkit(root, kit):
    (root / "a.txt").write_text("".join(f"line {n}\n" for n in range(1, 200_001)))
    starts = range(1, 200_000, 997)
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda start: texts(kit.read("a.txt", start=start, limit=1)), starts)
    assert list(found) == [[f"line {start}"] for start in starts]


def test_a_small_read_imports_nothing_heavy(root):
    (root / "a.py").write_text("x = 'é'\n")
    call = "lookonly.Toolkit(sys.argv[1]).call('read', {'path': 'a.py'})"
    program = f"import sys, lookonly; {call}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, root], text=True).split()
    assert not {"mcp", "chardet", "asyncio", "subprocess", "duckdb", "tree_sitter", "inspect"} & set(loaded)


@pytest.fixture
def tools_dir(tmp_path):
    folder = tmp_path / "tools"
    folder.mkdir()
    (folder / "shout.py").write_text(
        'def run(text: str, times: int = 1) -> str:\n    """Say it loudly.\n\n    Args:\n'
        '        text: What to say.\n    """\n    return text.upper() * times\n'
    )
    (folder / "head.py").write_text(
        "async def run(path: str, start: int = 1, ctx=None):\n"
        "    with ctx.sandbox.open_file(path) as file:\n"
        "        return ctx.page(path, file.stream().read().decode().split(), start)\n"
    )
    (folder / "fails.py").write_text("def run():\n    raise KeyError('oops')\n")
    (folder / "broken.py").write_text("def run(:\n")
    (folder / "no_run.py").write_text("x = 1\n")
    return folder


def test_a_signature_and_docstring_define_a_tool(root, tools_dir):
    kit = Toolkit(root, tools_dir=tools_dir)
    shout = next(tool for tool in kit.tools if tool.name == "shout")
    assert shout.description == "Say it loudly."
    assert shout.parameters["required"] == ["text"]
    assert shout.parameters["properties"]["text"] == {"type": "string", "description": "What to say."}
    assert kit.shout("a", times=2) == kit.call("shout", {"text": "a", "times": "2"}) == "AA"
    assert list(inspect.signature(kit.shout).parameters) == ["text", "times"]


def test_an_async_tool_gets_the_sandbox_and_the_pager(root, tools_dir):
    (root / "a").write_text("one two")
    kit = Toolkit(root, tools_dir=tools_dir)
    assert (
        texts(kit.head("a", start=2))
        == texts(asyncio.run(kit.acall("head", {"path": "a", "start": 2})))
        == ["two"]
    )
    assert failure(kit, "head", path="../tools/head.py").kind == "denied"


def test_a_tool_that_fails_to_load_is_named_and_the_rest_load(tools_dir, caplog):
    loaded, _ = load_tools(tools_dir)
    assert [tool.name for tool in loaded] == ["fails", "head", "shout"]
    assert "broken.py" in caplog.text
    assert "no_run.py" in caplog.text
    assert not (tools_dir / "__pycache__").exists()


def test_an_operators_tool_is_held_to_the_budget_and_cannot_raise(root, tools_dir):
    kit = Toolkit(root, tools_dir=tools_dir, budget=1000)
    assert len(kit.shout("é", times=5000).encode()) <= 1000
    assert "KeyError" in failure(kit, "fails").message


def test_cancelling_acall_stops_the_work(root, tmp_path):
    (tmp_path / "spin.py").write_text(
        "import threading\nfrom lookonly._core.deadline import checkpoint\n"
        "began, ended = threading.Event(), threading.Event()\n"
        "def run():\n    began.set()\n    try:\n        while True:\n            checkpoint()\n"
        "    finally:\n        ended.set()\n"
    )
    kit = Toolkit(root, tools_dir=tmp_path, timeout=600)
    events = vars(sys.modules["lookonly_tool_spin"])

    async def cancel():
        call = asyncio.create_task(kit.acall("spin"))
        await asyncio.to_thread(events["began"].wait)
        assert (await kit.acall("find")).error is None
        call.cancel()

    asyncio.run(cancel())
    assert events["ended"].wait(60)


def test_the_nine_tools_cost_little_context(root):
    tools = Toolkit(root, namespace={}).tools
    assert len(tools) == 9
    assert len(json.dumps([(tool.name, tool.description, tool.parameters) for tool in tools])) < 6000
