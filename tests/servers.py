"""Real lookonly processes, and the official MCP client connected to them."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys

import psutil
from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "lookonly"]
TOKEN = "a-token-for-the-tests"


def run_command(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, encoding="utf-8", **options)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def heed_ctrl_c():
    """A `preexec_fn`: the children of a background job, as in CI, would otherwise ignore SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


if os.name == "nt":
    heed_ctrl_c = None  # Popen takes no preexec_fn there


def stdio_client(*words, mode="auto", env=None):
    """`async with stdio_client(root, "--kernel", file) as client`."""
    arguments = [*COMMAND[1:], "serve", *map(str, words)]
    return Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=env), mode=mode)


def call_all(words, *calls, **options):
    """Start a server, make each (tool, arguments) call in turn, and return the results."""

    async def talk():
        async with stdio_client(*words, **options) as client:
            return [await client.call_tool(tool, arguments) for tool, arguments in calls]

    return asyncio.run(talk())


def text_of(result):
    return result.content[0].text


@contextlib.contextmanager
def http_server(*words):
    """Serve on a free loopback port with TOKEN, and yield the URL."""
    command = [*COMMAND, "serve", *map(str, words), "--http", "0"]
    env = {**os.environ, "LOOKONLY_TOKEN": TOKEN}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            assert "listening on" in line, line
            yield line.split()[-1]
        finally:
            server.terminate()
