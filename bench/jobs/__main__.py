import argparse
import json
import subprocess
import sys
from pathlib import Path

from bench.jobs import code, data, do, documents, kernels, logs, material, scoring  # noqa: F401 (they add jobs)
from bench.jobs.job import JOBS


def chosen(prefixes):
    for prefix in prefixes:
        if not any(prefix in (name, name[0]) for name in JOBS):
            sys.exit(f"There is no set or job {prefix}.")
    return [JOBS[name] for name in sorted(JOBS) if not prefixes or name in prefixes or name[0] in prefixes]


def start(run, side, jobs):
    if run.exists():
        sys.exit(f"{run} exists. A run needs a new folder.")
    if not all((material.FOLDERS / job.name).is_dir() for job in jobs):
        sys.exit(f"There is no material in {material.HOME}. Run setup, or set JOBS_MATERIAL.")
    run.mkdir(parents=True)
    version = material.git(material.PROJECT, "describe", "--always", "--dirty")
    (run / "run.json").write_text(
        json.dumps({"side": side, "jobs": [j.name for j in jobs], "commit": version})
    )
    (run / "log.jsonl").touch()
    for command in ("do", "answer"):
        (run / command).write_text(f"#!{Path(sys.executable).resolve()} -IS\n{Path(do.__file__).read_text()}")
        (run / command).chmod(0o755)
    with (run / "errors.txt").open("w") as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors}
        command = [sys.executable, "-m", "bench.jobs", "host", run]
        host = subprocess.Popen(command, cwd=material.PROJECT, start_new_session=True, **streams)
    if not host.stdout.readline():
        sys.exit((run / "errors.txt").read_text())
    print((run / "brief.md").read_text())


def main():
    def folder(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(
        prog="python -m bench.jobs",
        description="Have LLM readers do the same jobs with lookonly and with a shell.",
        epilog="JOBS_MATERIAL names the material's folder, and JOBS_CORPORA that of the public test files.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("setup", help="build the material, and the shell side's Python")
    command.add_argument("jobs", nargs="*", help="sets or jobs; by default all")
    command = commands.add_parser("start", help="begin one reader's run, and print its brief")
    command.add_argument("run", type=folder, help="a new folder")
    command.add_argument("side", choices=["lookonly", "shell"])
    command.add_argument("jobs", nargs="+", help="a set (A, B or C), or jobs such as A01 A07")
    command = commands.add_parser("score", help="print right answers, calls and bytes")
    command.add_argument("runs", nargs="+", type=folder)
    command = commands.add_parser("transcript", help="print the calls and replies")
    command.add_argument("run", type=folder)
    command.add_argument("job", nargs="?")
    commands.add_parser("stop", help="end runs' servers and kernels").add_argument(
        "runs", nargs="+", type=folder
    )
    commands.add_parser("host", help="what start leaves running").add_argument("run", type=folder)
    arguments = parser.parse_args()

    match arguments.command:
        case "setup":
            material.set_up(chosen(arguments.jobs))
        case "start":
            start(arguments.run, arguments.side, chosen(arguments.jobs))
        case "score":
            print(scoring.score(arguments.runs))
        case "transcript":
            print(scoring.transcript(arguments.run, arguments.job))
        case "stop":
            for run in arguments.runs:
                try:
                    do.ask(run, ["stop"])
                except (FileNotFoundError, ConnectionRefusedError):
                    print(f"{run} is not running.")
        case "host":
            from bench.jobs.hosting import host

            host(arguments.run)


main()
