"""The package works as users get it: from a wheel or from git, in an environment of its own."""

import asyncio
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from servers import text_of

PROJECT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def wheel(folder):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, PROJECT], check=True)
    return next(folder.glob("*.whl"))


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


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_a_fresh_install_reads_and_serves(tmp_path, root, requirement):
    venv = tmp_path / "venv"
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    # No dependency may need building, so no user needs a compiler.
    binary_only = ["--only-binary", ":all:"] * (requirement is wheel)
    subprocess.run([*UV, "pip", "install", "--python", venv, *binary_only, requirement(tmp_path)], check=True)
    assert sum(path.lstat().st_size for path in venv.rglob("*")) < 260_000_000, "bytecode adds some 30 MB"
    assert next(venv.rglob("lookonly/py.typed"))

    (root / "a.py").write_text("def f():\n    pass\n")
    command = str(venv / ("Scripts" if os.name == "nt" else "bin") / "lookonly")
    assert subprocess.check_output([command, "read", "a.py"], cwd=root, text=True).endswith("pass\n[end]\n")

    async def outline():
        async with Client(StdioServerParameters(command=command, args=["serve", str(root)])) as client:
            return await client.call_tool("outline", {"path": "a.py"})

    assert "def f()" in text_of(asyncio.run(outline()))
