"""The two ways to do a job. Each side opens jobs, takes calls, and describes itself to the reader."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters

from bench.jobs.material import LIBRARIES, PROJECT, PYTHON

_MOST_CHARACTERS = 30_000
_MOST_SECONDS = 120
_PROGRAMS = ["git", "rg", "grep", "sed", "awk", "find", "diff", "jq", "sqlite3", "pdftotext", "unzip", "zcat"]


class UsageError(Exception):
    """A slip in using the wrapper, which no real host would pass on. It does not count as a call."""


class Lookonly:
    """A server for each job, from this checkout's source, with the job's folder as its root."""

    def __init__(self, run, stack):
        self.run, self.stack, self.clients, self.folders = run, stack, {}, {}
        self.portal = stack.enter_context(start_blocking_portal())

    def open(self, job, folder, kernel):
        self.folders[job] = str(folder)
        words = ["-m", "lookonly", "serve", folder, "--python", PYTHON]
        words += ["--kernel", kernel.connection_file] if kernel else []
        server = StdioServerParameters(
            command=sys.executable, args=list(map(str, words)), env={"PYTHONPATH": str(PROJECT / "src")}
        )
        self.clients[job] = self.stack.enter_context(self.portal.wrap_async_context_manager(Client(server)))

    def call(self, job, words):
        if len(words) not in (1, 2):
            raise UsageError("give a job, a tool and one JSON object")
        try:
            arguments = json.loads(words[1]) if len(words) == 2 else {}
        except ValueError as error:
            raise UsageError(f"the arguments are not JSON: {error}") from None
        if not isinstance(arguments, dict):
            raise UsageError("the arguments must be a JSON object")
        try:
            result = self.portal.call(self.clients[job].call_tool, words[0], arguments)
        except MCPError as error:
            return str(error)
        return "\n".join(getattr(block, "text", "[a picture, not shown here]") for block in result.content)

    def describe(self):
        """What a host would show, each piece once, with the jobs that it holds for if not all."""
        pieces = {}
        for job, client in self.clients.items():
            instructions = (client.instructions or "none").replace(self.folders[job], "<the job's folder>")
            pieces.setdefault(f"Server instructions: {instructions}", []).append(job)
            for tool in self.portal.call(client.list_tools).tools:
                pieces.setdefault(tool.model_dump_json(by_alias=True, exclude_none=True), []).append(job)
        shown = [
            piece if len(jobs) == len(self.clients) else f"(In {', '.join(jobs)}) {piece}"
            for piece, jobs in pieces.items()
        ]
        return f"""\
You have the tools of an MCP server. Its root is the job's folder, and it is attached to the job's kernel if
there is one. Call a tool in either way:

    {self.run}/do JOB TOOL '{{"argument": "value"}}'
    {self.run}/do JOB TOOL - <<'END'
    {{"argument": "a value with 'quotes'"}}
    END

""" + "\n\n".join(shown)


class Shell:
    """A new bash for each call, in the job's folder."""

    def __init__(self, run, stack):
        self.run, self.places = run, {}
        programs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (programs / "kernel").write_text(f"#!{PYTHON}\n{Path(__file__).with_name('kernel.py').read_text()}")
        (programs / "kernel").chmod(0o755)
        self.path = f"{programs}:{PYTHON.parent}:/usr/bin:/bin"
        self.scratch = stack.enter_context(tempfile.TemporaryDirectory())

    def open(self, job, folder, kernel):
        variables = {"PATH": self.path, "HOME": self.scratch, "TMPDIR": self.scratch, "LANG": "C.UTF-8"}
        if kernel:
            variables |= {"KERNEL_FILE": kernel.connection_file, "KERNEL_PID": str(kernel.provisioner.pid)}
        self.places[job] = {"cwd": folder, "env": variables}

    def call(self, job, words):
        if len(words) != 1:
            raise UsageError("give a job and one quoted command")
        with tempfile.TemporaryFile() as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            shell = subprocess.Popen(["bash", "-c", *words], process_group=0, **streams, **self.places[job])
            try:
                ending = f"\n[exit status {shell.returncode}]" if shell.wait(_MOST_SECONDS) else ""
            except subprocess.TimeoutExpired:
                os.killpg(shell.pid, signal.SIGKILL)
                shell.wait()
                ending = f"\n[stopped after {_MOST_SECONDS} seconds]"
            file.seek(0)
            text = file.read(4 * _MOST_CHARACTERS + 1).decode(errors="replace")
        if len(text) > _MOST_CHARACTERS:
            ending = f"\n[cut at {_MOST_CHARACTERS:,} characters]{ending}"
        return text[:_MOST_CHARACTERS].rstrip("\n") + ending

    def describe(self):
        programs = ", ".join(each for each in _PROGRAMS if shutil.which(each, path=self.path))
        return f"""\
You have a shell. Each call is a new bash in the job's folder, and may hold any script. Its output is cut at
{_MOST_CHARACTERS:,} characters, and it may take {_MOST_SECONDS} seconds. Call it in either way:

    {self.run}/do JOB 'command'
    {self.run}/do JOB - <<'END'
    any script, with 'quotes'
    END

Programs: {programs}, the usual Unix tools, and python.
Python has: {", ".join(LIBRARIES)}.
Put any scratch files in $TMPDIR.

In a job with a kernel, `kernel 'python code'` (or the code on stdin) runs code among the notebook's variables
and prints its output and last value. It uses a thread of its own, so it answers while a cell is running and
does not interrupt it. As in any IPython, `In` holds the cells, and `sys.last_value` the last exception until
another replaces it. $KERNEL_FILE is the connection file, and $KERNEL_PID the process."""


SIDES = {"lookonly": Lookonly, "shell": Shell}
