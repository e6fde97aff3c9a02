"""The package works as users get it: from a wheel or from git, in an environment of its own."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import PathDistribution

import pyarrow.feather
import pytest
from manual import PROJECT, blocks, check_console, check_python, make_shop, training
from mcp import Client, StdioServerParameters
from PIL import Image, ImageDraw
from servers import text_of

UV = [sys.executable, "-m", "uv", "--quiet"]
EXTRAS = "[data,ocr,s3]"
EVERY_INSTALL = bool(os.environ.get("LOOKONLY_INSTALLS"))
SLOW = pytest.mark.skipif(not EVERY_INSTALL, reason="`make installs` runs this")


def wheel(folder):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, PROJECT], check=True)
    return next(folder.glob("*.whl")).as_uri()


def git_url(_folder):
    if not (PROJECT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "platform",
    [
        "aarch64-apple-darwin",
        "x86_64-apple-darwin",
        "x86_64-pc-windows-msvc",
        "aarch64-manylinux_2_28",
        "x86_64-manylinux_2_28",
    ],
)
def test_a_plain_install_resolves_from_wheels_alone(platform, python):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    target = ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
    resolved = subprocess.run(
        [*UV, "pip", "compile", "--only-binary", ":all:", *target, "-"],
        input="\n".join(project["dependencies"]),
        env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": "13.0"},
        capture_output=True,
        text=True,
    )
    assert resolved.returncode == 0, resolved.stderr


@pytest.mark.parametrize(
    ("source", "extras"),
    [
        (wheel, ""),
        pytest.param(git_url, "", marks=SLOW),
        pytest.param(wheel, EXTRAS, marks=SLOW),
        pytest.param(git_url, EXTRAS, marks=SLOW),
    ],
)
def test_a_fresh_install_runs_the_readme_and_serves(tmp_path, source, extras):
    venv = tmp_path / "venv"
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    # No dependency may need building, so no user needs a compiler.
    options = ["--only-binary", ":all:", "--no-binary", "lookonly"] if source is git_url else ["--no-build"]
    # Bytecode, as pip writes it, counts toward the size, but is slow to make.
    options += ["--compile-bytecode"] if EVERY_INSTALL and not extras else []
    requirement = f"lookonly{extras} @ {source(tmp_path)}"
    subprocess.run([*UV, "pip", "install", "--python", venv, *options, requirement], check=True)
    programs = venv / ("Scripts" if os.name == "nt" else "bin")
    command = str(programs / "lookonly")

    assert next(venv.rglob("lookonly/py.typed"))
    assert under_the_gpl(venv) == []
    if not extras:
        size = sum(path.lstat().st_size for path in venv.rglob("*"))
        print(f"A plain install takes {size / 1e6:.0f} MB.")
        assert size < (300_000_000 if EVERY_INSTALL else 260_000_000)

    shop, readme = make_shop(tmp_path / "shop"), PROJECT / "README.md"
    with training(tmp_path) as env:
        for block in blocks(readme, "console").values():
            check_console(block, shop, [command], env)
    for block in blocks(readme, "python").values():
        check_python(block, shop, tmp_path, programs / "python")

    pyarrow.feather.write_feather(pyarrow.table({"city": ["Oslo"]}), shop / "cities.arrow")
    picture = Image.new("RGB", (600, 100), "white")
    ImageDraw.Draw(picture).text((20, 20), "Invoice 1042", fill="black", font_size=48)
    picture.save(shop / "scan.png")

    async def talk():
        async with Client(StdioServerParameters(command=command, args=["serve", str(shop)])) as client:
            paths = ["cart.py::Cart.total", "cities.arrow", "scan.png::text"]
            return [text_of(await client.call_tool("read", {"path": path})) for path in paths]

    code, table, scan = asyncio.run(talk())
    assert "def total" in code
    assert ("Oslo" if extras else ".[data]") in table
    assert ("Invoice 1042" if extras else ".[ocr]") in scan
    assert any(venv.rglob("botocore/__init__.py")) == bool(extras)


def under_the_gpl(venv):
    """The installed packages whose metadata names the GPL or AGPL, with no other licence to choose."""
    found = []
    for package in map(PathDistribution, venv.rglob("*.dist-info")):
        fields = package.metadata
        declared = [fields.get("License-Expression", ""), fields.get("License", "").partition("\n")[0]]
        for licence in [*declared, *fields.get_all("Classifier", [])]:
            if all(re.search(r"\bA?GPL|GNU (Affero )?General", choice) for choice in licence.split(" OR ")):
                found.append(package.name)
    return found
