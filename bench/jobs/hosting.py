"""The process behind a run. It keeps the jobs' folders, kernels and servers, and logs every call."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from bench.jobs.job import JOBS
from bench.jobs.material import FOLDERS, PYTHON
from bench.jobs.sides import SIDES, UsageError

_BRIEF = """\
Someone has asked you the questions below. Each job has its own folder of files, and some have a live Jupyter
kernel. Answer each rightly, working as you normally would, and change none of their files or variables.

Use your own shell for nothing but the two commands `do` and `answer`, as shown: no pipes, filters, loops or
other programs around them, and no other tool. Look at nothing outside a job's folder and kernel. Take the
answers from the material, not from memory.

# How to look

{side}

# How to answer

    {run}/answer JOB 'first part; second part'

Give the parts that the job names, in order, with semicolons between them. A part is a bare value with no
explanation, and the items of a list have commas between them. You are not told whether you were right. If you
cannot find a part, give ? for it.

# Jobs

{jobs}
"""


def host(run):
    settings = json.loads((run / "run.json").read_text())
    jobs = {name: JOBS[name] for name in settings["jobs"]}
    os.chdir(run)
    with socket.socket(socket.AF_UNIX) as listener, contextlib.ExitStack() as stack:
        # Copies, so that no reader can change what another sees.
        copies = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        side = SIDES[settings["side"]](run, stack)
        for job in jobs.values():
            folder = shutil.copytree(FOLDERS / job.name, copies / job.name)
            side.open(job.name, folder, stack.enter_context(_kernel(job, folder)) if job.cells else None)
        listener.bind("socket")
        listener.listen()
        stack.callback((run / "socket").unlink)
        asked = [f"{job.name}. {job.question}\nAnswer: {'; '.join(job.form)}" for job in jobs.values()]
        (run / "brief.md").write_text(_BRIEF.format(side=side.describe(), run=run, jobs="\n\n".join(asked)))
        print("ready", flush=True)
        while True:
            with listener.accept()[0] as connection, contextlib.suppress(ConnectionError):
                command, *words = json.loads(connection.makefile("rb").readline())
                if command == "stop":
                    stack.close()
                    return
                try:
                    reply = _reply(run, side, jobs, command, words)
                except UsageError as error:
                    reply = f"usage: {error}"
                connection.sendall(reply.encode())


def _reply(run, side, jobs, command, words):
    if not words or words[0] not in jobs:
        raise UsageError(f"name a job first: {', '.join(jobs)}")
    job, words = jobs[words[0]], words[1:]
    if command == "answer":
        answer = " ".join(words).strip().rstrip(";")
        if len(answer.split(";")) != len(job.form):
            raise UsageError(f"the answer has {len(job.form)} parts: {'; '.join(job.form)}")
        reply, entry = "Recorded.", {"answer": answer}
    else:
        began = time.perf_counter()
        reply = side.call(job.name, words)
        seconds = round(time.perf_counter() - began, 3)
        entry = {"call": words, "reply": reply, "bytes": len(reply.encode()), "seconds": seconds}
    with (run / "log.jsonl").open("a") as log:
        print(json.dumps({"job": job.name} | entry), file=log)
    return reply


@contextlib.contextmanager
def _kernel(job, folder):
    """A kernel that has run the job's cells. The last may still be running."""
    manager = KernelManager(connection_file=str(folder.with_suffix(".json")))
    manager._kernel_spec = KernelSpec(argv=[str(PYTHON), "-m", "ipykernel", "-f", "{connection_file}"])
    variables = os.environ | {"IPYTHONDIR": str(folder.with_suffix(".ipython"))}
    manager.start_kernel(cwd=folder, env=variables, stdout=subprocess.DEVNULL)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(120)
        for index, cell in enumerate(job.cells[:-1]):
            reply = client.execute(cell, silent=index == 0, reply=True, timeout=120)["content"]
            assert reply["status"] == "ok", reply
        client.execute(job.cells[-1])
        time.sleep(1)  # for it to fail, or to reach the place where it stays
        yield manager
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
