"""Finds the examples in a page of the manual, and runs them as a reader would."""

import contextlib
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_client import KernelManager
from servers import COMMAND

PROJECT = Path(__file__).parents[1]
EXAMPLES = PROJECT / "examples"
make_shop = runpy.run_path(str(EXAMPLES / "make_shop.py"))["make_shop"]


def blocks(page, language):
    """The text of each fenced block in this language, by its line number."""
    text = page.read_text("utf-8")
    return {
        text.count("\n", 0, match.start()) + 1: match[1]
        for match in re.finditer(rf"(?ms)^```{language}\n(.*?)^```$", text)
    }


def cases(pages, language):
    return [
        pytest.param(block, id=f"{page.name}:{line}")
        for page in pages
        for line, block in blocks(page, language).items()
    ]


def check_console(block, folder, command=COMMAND, env=None):
    """Each `$ lookonly` line must print the lines under it, in which `...` stands for any text."""
    for exchange in ("\n" + block.replace("\\\n", "")).split("\n$ ")[1:]:
        line, _, shown = exchange.partition("\n")
        words = [*command, *shlex.split(line, comments=True)[1:]]
        done = subprocess.run(words, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        printed = (done.stdout + done.stderr).strip()
        assert re.fullmatch(re.escape(shown.strip()).replace(r"\.\.\.", "(?s:.*)"), printed), (
            f"$ {line}\n{printed}"
        )


def check_python(block, folder, scratch, python=sys.executable):
    (scratch / "example.py").write_text(block, "utf-8")
    done = subprocess.run([python, scratch / "example.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@contextlib.contextmanager
def training(folder):
    """Run examples/train.py in a kernel, and yield an environment in which that is the only kernel."""
    env = {**os.environ, "JUPYTER_RUNTIME_DIR": str(folder), "IPYTHONDIR": str(folder / "ipython")}
    manager = KernelManager(connection_file=str(folder / "kernel-7c1e52a9.json"))
    manager.start_kernel(env=env, cwd=EXAMPLES)
    client = manager.blocking_client()
    try:
        client.start_channels(hb=False, stdin=False, control=False)
        client.wait_for_ready(timeout=60)
        client.execute("%run -i train.py")
        while client.get_iopub_msg(timeout=60)["msg_type"] != "stream":  # it prints after its last step
            pass
        yield env
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
