"""Runs a contender and takes its CPU time, wall time, peak memory and reply, subprocesses included."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from bench.inputs import DATA


class Sample(NamedTuple):
    cpu: float
    wall: float
    peak: int
    reply: str


class Comparison(NamedTuple):
    """`results` holds lookonly first, then the baseline of the `target`. A string is a failure.

    `target` is the most that lookonly's time by the clock may be, as a multiple of the baseline's.
    A row with `in_chart` is a headline, and has a bar of that name unless the name is empty.
    """

    work: str
    results: dict[str, Sample | str]
    target: float | None = None
    in_chart: str | None = None


def compare(work, contenders, expected, *, rounds=7, target=None, in_chart=None):
    """Run each in turn, `rounds` times, and keep its fastest. A wrong answer gets no time.

    `expected` is what a reply must hold, or a mapping of that by contender.
    """
    samples = {name: [] for name in contenders}
    failures = {}
    for _ in range(rounds):
        for name, contender in contenders.items():
            # One run of a slow contender says enough.
            if name in failures or (samples[name] and samples[name][0].wall > 8):
                continue
            sample = contender()
            needed = expected[name] if isinstance(expected, dict) else expected
            if all(piece in sample.reply for piece in ([needed] if isinstance(needed, str) else needed)):
                samples[name].append(sample)
            else:
                failures[name] = f"no right answer: {' '.join(sample.reply[:70].split())}"
    results = {name: failures.get(name) or _fastest(samples[name]) for name in contenders}
    return Comparison(work, results, target, in_chart)


def cold(*command, cwd=DATA):
    """A contender that is a new process each time."""
    peaks = {}

    def run(watch):
        with tempfile.TemporaryFile() as output:
            began = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            while not (ended := os.wait4(process.pid, os.WNOHANG if watch else 0))[0]:
                peaks.update({pid: peak for pid in _family(process.pid) if (peak := _status(pid, "VmHWM"))})
                time.sleep(0.001)
            wall, usage, process.returncode = time.perf_counter() - began, ended[2], 0
            output.seek(0)
            return Sample(usage.ru_utime + usage.ru_stime, wall, sum(peaks.values()), output.read().decode())

    def contender():
        # Watching memory takes a core, so it gets a run of its own, which also warms the page cache.
        if not peaks:
            run(watch=True)
        return run(watch=False)

    return contender


class Warm:
    """A process that stays up, and answers a line of JSON with a line of JSON."""

    def __init__(self, *command):
        self.began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=DATA, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.kill()
        self.process.wait()

    def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline() or "null")

    def cpu(self):
        return sum(map(_cpu_of, _family(self.process.pid)))

    def memory(self, field="VmHWM"):
        return sum(_status(pid, field) for pid in _family(self.process.pid))

    def measure(self, action, repeat=1):
        cpu, began = self.cpu(), time.perf_counter()
        for _ in range(repeat):
            reply = action()
        wall = time.perf_counter() - began
        return Sample((self.cpu() - cpu) / repeat, wall / repeat, self.memory(), reply)


class Server(Warm):
    """An MCP server, spoken to in plain JSON-RPC so that no client's cost is counted."""

    def __init__(self, *command):
        super().__init__(*command)
        self.requests = 0
        client = {"name": "bench", "version": "0"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        self.tools = json.dumps(
            self.request("tools/list")["tools"], separators=(",", ":"), ensure_ascii=False
        )

    def request(self, method, **params):
        self.requests += 1
        self.send({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params})
        while (message := self.receive()) and message.get("id") != self.requests:
            pass
        return message.get("result") if message else None

    def call(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        return (
            "".join(block.get("text", "") for block in result["content"]) if result else "the server failed"
        )

    def call_to_the_end(self, tool, **arguments):
        """Follow each footer."""
        pages = [self.call(tool, **arguments)]
        while (footer := pages[-1].rpartition("\n")[2].split(" ", 2))[0] == "[next]":
            pages.append(self.call(footer[1], **json.loads(footer[2])))
        return "\n".join(pages)

    def calling(self, tool, repeat=1, **arguments):
        """A contender that makes this call."""
        return lambda: self.measure(lambda: self.call(tool, **arguments), repeat)


class Library(Warm):
    """A Python process that has run `setup`, and evaluates expressions."""

    _LOOP = """
import json, os, sys
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
exec(sys.argv[1])
for line in sys.stdin:
    try:
        answer = str(eval(json.loads(line)))
    except Exception as error:
        answer = repr(error)
    print(json.dumps(answer), file=answers, flush=True)
"""

    def __init__(self, python, setup):
        super().__init__(python, "-c", self._LOOP, setup)
        self.evaluate("0")

    def evaluate(self, expression):
        self.send(expression)
        return self.receive() or "the process died"

    def evaluating(self, expression, repeat=1):
        """A contender that evaluates this."""
        return lambda: self.measure(lambda: self.evaluate(expression), repeat)


def _fastest(samples):
    """On shared cores, noise only ever adds time."""
    return min(samples, key=lambda sample: sample.wall)._replace(peak=max(sample.peak for sample in samples))


def _family(pid):
    yield pid
    with contextlib.suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            for child in Path(f"/proc/{pid}/task/{task}/children").read_text().split():
                yield from _family(int(child))


def _cpu_of(pid):
    """Its own time to the nanosecond, from its CPU clock, and that of the children it has reaped."""
    try:
        reaped = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        return time.clock_gettime(~pid << 3 | 2) + sum(map(int, reaped)) / os.sysconf("SC_CLK_TCK")
    except OSError:
        return 0.0


def _status(pid, field):
    try:
        return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024
    except (OSError, IndexError):
        return 0
