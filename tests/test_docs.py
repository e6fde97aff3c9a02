"""The manual's examples run, its links lead somewhere, and its reference is the code's."""

import json
import pkgutil
import re
import runpy
import subprocess
import sys
import tomllib
from typing import get_args

import pytest
from manual import EXAMPLES, PROJECT, cases, check_console, check_python, make_shop, training

import lookonly
from lookonly._core.errors import Kind

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return make_shop(tmp_path_factory.mktemp("manual") / "shop")


@pytest.fixture(scope="module")
def kernel_env(tmp_path_factory):
    with training(tmp_path_factory.mktemp("kernel")) as env:
        yield env


@pytest.mark.parametrize("block", cases(PAGES, "console"))
def test_a_command_gives_the_reply_that_is_shown(block, shop, request):
    check_console(block, shop, env=request.getfixturevalue("kernel_env") if "--kernel" in block else None)


@pytest.mark.parametrize("block", cases(PAGES, "python"))
def test_a_python_example_runs(block, shop, tmp_path):
    check_python(block, shop, tmp_path)


@pytest.mark.parametrize("block", cases(PAGES, "json"))
def test_a_json_example_is_valid_and_a_host_is_told_to_serve(block):
    value = json.loads(block)
    for key in {"servers", "mcpServers"} & set(value):
        assert value[key]["lookonly"]["args"][0] == "serve"


def test_the_demo_shows_every_tool_and_one_refusal():
    output = subprocess.check_output([sys.executable, "-X", "utf8", EXAMPLES / "demo.py"], encoding="utf-8")
    with lookonly.Toolkit(".", namespace={}) as kit:
        assert set(re.findall(r"(?m)^>>> (\w+)", output)) == {tool.name for tool in kit.tools}
    assert re.findall(r"(?m)^error: (\w+)", output) == ["denied"]


def without_code_blocks(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = without_code_blocks(page)
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", re.sub(r"`[^`\n]*`", "", text))
    targets = [(page.parent / (name or page.name), anchor) for name, anchor in links]
    targets += [(PROJECT / path, "") for path in re.findall(r"`((?:tests|bench|examples)/[\w/.-]+)", text)]
    assert [path for path, _ in targets if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in targets if anchor and anchor not in anchors(path)] == []


def test_the_page_on_libraries_names_every_dependency():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    required = {re.match(r"tree-sitter|[\w.-]+", each)[0] for each in project["dependencies"] + extras}
    page = (PROJECT / "docs" / "libraries.md").read_text("utf-8")
    cells = re.findall(r"(?m)^\|[^|]+\|([^|]+)\|[^|]+\|$", page)
    assert set(re.findall(r"`([\w.-]+)`", " ".join(cells))) == required


def test_the_reference_is_current_and_holds_every_public_name():
    script = runpy.run_path(str(PROJECT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run `make reference`"
    assert tuple(script["ERRORS"]) == get_args(Kind)
    public = {
        f"lookonly.{each.name}" for each in pkgutil.iter_modules(lookonly.__path__) if each.name[0] != "_"
    }
    assert public | {"lookonly"} == {module.__name__ for module in script["MODULES"]} | {"lookonly.tools"}
