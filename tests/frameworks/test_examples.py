"""Each example runs as written, and the tests read what its SDK sent to the model."""

import base64
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"
NEEDS = {
    "with_pydantic_ai": "pydantic_ai",
    "with_langchain": "langchain_anthropic",
    "with_openai_agents": "agents",
    "with_anthropic": "anthropic",
    "with_anthropic_strict": "anthropic",
    "with_llm": "llm",
}


def require(package):
    if not find_spec(package):
        pytest.skip(f"{package} is not installed; it is in the frameworks dependency group")


def run_python(model, home, *words):
    environment = {**model.environment, "HOME": str(home)}
    done = subprocess.run([sys.executable, *words], env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("example", NEEDS)
def test_the_model_gets_text_failures_and_pictures(example, model, kit, root, tmp_path):
    require(NEEDS[example])
    (root / "notes.txt").write_text("one\ntwö\nthree\n", encoding="utf-8")
    Image.new("RGB", (40, 30), "teal").save(root / "chart.png")
    model.calls = [
        ("read", {"path": "notes.txt", "start": "2", "limit": None, "mode": None}),
        ("read", {"path": "note.txt"}),
        ("read", {"file_path": "notes.txt"}),
        ("read", {"path": "chart.png"}),
    ]

    printed = run_python(model, tmp_path, EXAMPLES / f"{example}.py", root, "What is here?")

    assert printed.strip() == model.ANSWER
    good, missing, misnamed, picture = model.results()
    assert good == (kit.read("notes.txt", start=2), [])
    assert missing[0].startswith("error: not_found: ") and "Did you mean notes.txt?" in missing[0]
    # Most frameworks refuse that call themselves, in words of their own.
    assert any(word in misnamed[0].lower() for word in ("error", "required"))
    expected = kit.read("chart.png")
    assert picture == (expected, [("image/png", base64.b64encode(expected.image.data).decode())])

    offered = model.requests[0]["tools"]
    assert [tool["name"] for tool in offered] == [tool.name for tool in kit.tools]
    assert "-50 reads the last 50" in json.dumps(offered[0])
    if example == "with_openai_agents":
        assert all(tool["strict"] for tool in offered)
    if example == "with_anthropic_strict":
        assert_within_anthropics_limits(offered)


def assert_within_anthropics_limits(tools):
    assert all(tool["strict"] for tool in tools)
    schemas = [tool["input_schema"] for tool in tools]
    assert all(schema["additionalProperties"] is False for schema in schemas)
    assert json.dumps(schemas).count('"anyOf"') <= 16
    assert sum(len(schema["properties"]) - len(schema["required"]) for schema in schemas) <= 24


def test_the_notebook_shows_its_variables_to_the_model(model, tmp_path):
    require("llm")
    model.calls = [("symval", {"syms": "orders[-1]['total']"}), ("symsrc", {"sym": "with_tax"})]
    model.calls.append(("symval", {"syms": "invoices"}))
    run_cells = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(open(sys.argv[1]))["cells"]:
    if cell["cell_type"] == "code":
        shell.run_cell("".join(cell["source"]), store_history=True).raise_error()
"""

    assert model.ANSWER in run_python(model, tmp_path, "-c", run_cells, EXAMPLES / "inspecttools.ipynb")

    value, source, missing = (text for text, _ in model.results())
    assert "-12.5" in value
    assert "def with_tax(order" in source
    assert "Symbol 'invoices' not found" in missing
