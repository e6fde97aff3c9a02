"""`kit.functions()` and `kit.acall`, as frameworks use them."""

import asyncio
import inspect
import io
import json
import subprocess
import sys

import pytest
from PIL import Image
from pydantic import TypeAdapter

from lookonly import Privilege, Reply, Toolkit

EVERY_TOOL = "read outline find search query source inspect read_tool_code readFile".split()  # noqa: SIM905


def test_a_function_is_named_typed_and_documented_like_its_tool(kit):
    for tool, function in zip(kit.tools, kit.functions(), strict=True):
        assert function.__name__ == tool.name
        assert inspect.getdoc(function).startswith(tool.description)
        schema = TypeAdapter(function).json_schema()
        assert list(schema["properties"]) == list(tool.parameters["properties"])
        assert schema.get("required") == tool.parameters.get("required")


def test_a_failure_is_returned(kit):
    read = kit.functions()[0]
    assert read("missing.txt").startswith("error: not_found: ")
    assert read(file_path="a.txt").startswith(
        "error: bad_argument: read has no argument file_path. Use path."
    )
    assert read().startswith("error: bad_argument: read needs the argument path.")


def test_the_users_own_code_gets_a_reply_with_its_picture(kit, root):
    Image.new("RGB", (4, 3)).save(root / "dot.png")
    reply = kit.functions()[0]("dot.png")
    assert isinstance(reply, Reply) and reply.image.mime_type == "image/png"


def test_every_tool_has_a_strict_schema(root):
    schemas = pytest.importorskip("agents.function_schema")
    for function in Toolkit(root, privileges=~Privilege(0), tools=EVERY_TOOL).functions():
        schema = schemas.function_schema(function, strict_json_schema=True).params_json_schema
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False


def test_a_strict_call_may_fill_nested_options_with_null(root):
    (root / "a.csv").write_text("x;y\n1;2\n")
    (read_file,) = Toolkit(root, tools=["readFile"]).functions()
    options = {
        "delimiter": ";",
        "header": None,
        "quote": None,
        "skipRows": None,
        "maxRows": None,
        "pointer": None,
    }
    reply = TypeAdapter(read_file).validate_python(
        {"filePath": "a.csv", "readMode": None, "parseOptions": options}
    )
    assert json.loads(reply)["content"] == [{"x": "1", "y": "2"}]


def test_no_framework_is_imported(root):
    Image.new("RGB", (4, 3)).save(root / "dot.png")
    code = "import sys, lookonly; lookonly.Toolkit('.').functions()[0]('dot.png'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    assert not {"agents", "anthropic", "langchain_core", "llm", "pydantic", "pydantic_ai"} & set(modules)


def test_acall_runs_calls_side_by_side(root, tmp_path):
    (tmp_path / "meet.py").write_text(
        "import threading\nall_here = threading.Barrier(40)\ndef run():\n    return all_here.wait(20)\n"
    )
    kit = Toolkit(root, tools_dir=tmp_path)

    async def together():
        return await asyncio.gather(*(kit.acall("meet") for _ in range(40)))

    assert sorted(map(int, asyncio.run(together()))) == list(range(40))


def test_acall_works_in_a_forked_process(root):
    code = """
import asyncio, multiprocessing, lookonly
def look():
    print(asyncio.run(asyncio.wait_for(lookonly.Toolkit(".").acall("find"), 20)), flush=True)
look()
child = multiprocessing.get_context("fork").Process(target=look)
child.start()
child.join()
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).count("[end]") == 2


def test_a_gif_is_sent_in_a_format_that_every_model_takes(kit, root):
    Image.new("RGB", (4, 3), "teal").save(root / "dot.gif")
    image = kit.read("dot.gif").image
    with Image.open(io.BytesIO(image.data)) as sent:
        assert (image.mime_type, sent.format) == ("image/png", "PNG")
        assert sent.getpixel((0, 0)) == (0, 128, 128)


def test_the_agents_sdk_drops_a_picture_from_chat_completions_as_the_manual_says():
    converter = pytest.importorskip("agents.models.chatcmpl_converter").Converter
    blocks = [{"type": "input_text", "text": "dot.png"}, {"type": "input_image", "image_url": "data:,"}]
    (message,) = converter.items_to_messages(
        [{"type": "function_call_output", "call_id": "1", "output": blocks}]
    )
    assert message["content"] == [{"type": "text", "text": "dot.png"}]
