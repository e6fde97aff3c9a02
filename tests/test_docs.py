"""The manual's examples run, its links lead somewhere, and its reference is the code's."""

import json
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from servers import run_command

import lookonly
from lookonly._core.errors import Kind

PROJECT = Path(__file__).parents[1]
SHOP = PROJECT / "examples" / "shop"
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def blocks(language):
    return [
        pytest.param(match[1], id=f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}")
        for page in PAGES
        for text in [page.read_text("utf-8")]
        for match in re.finditer(rf"(?ms)^```{language}\n(.*?)^```$", text)
    ]


@pytest.mark.parametrize("block", blocks("console"))
def test_a_command_gives_the_reply_that_is_shown(block):
    for exchange in ("\n" + block).split("\n$ ")[1:]:
        command, _, shown = exchange.partition("\n")
        done = run_command(*shlex.split(command)[1:], cwd=SHOP)
        expected = re.escape(shown.strip()).replace(r"\.\.\.", "(?s:.*)")
        assert re.fullmatch(expected, (done.stdout + done.stderr).strip()), done.stdout + done.stderr


@pytest.mark.parametrize("block", blocks("python"))
def test_a_python_example_runs(block, tmp_path):
    (tmp_path / "example.py").write_text(block, "utf-8")
    done = subprocess.run([sys.executable, tmp_path / "example.py"], cwd=SHOP, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("block", blocks("json"))
def test_a_json_example_is_valid_and_a_host_is_told_to_serve(block):
    value = json.loads(block)
    for key in {"servers", "mcpServers"} & set(value):
        assert value[key]["lookonly"]["args"][0] == "serve"


def test_the_demo_shows_every_tool_and_one_refusal():
    output = subprocess.check_output([sys.executable, PROJECT / "examples" / "demo.py"], encoding="utf-8")
    assert len(set(re.findall(r"(?m)^>>> (\w+)", output))) == 7
    assert re.findall(r"(?m)^error: (\w+)", output) == ["denied"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))
    prose = re.sub(r"`[^`\n]*`", "", text)
    paths = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose)]
    paths += [PROJECT / path for path in re.findall(r"`((?:tests|bench|examples)/[\w/.]+)", text)]
    assert [path for path in paths if not path.exists()] == []


def test_the_reference_is_current_and_holds_every_public_name():
    script = runpy.run_path(str(PROJECT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run `make reference`"
    assert tuple(script["ERRORS"]) == get_args(Kind)
    public = {
        f"lookonly.{each.name}" for each in pkgutil.iter_modules(lookonly.__path__) if each.name[0] != "_"
    }
    assert public | {"lookonly"} == {module.__name__ for module in script["MODULES"]} | {"lookonly.tools"}
