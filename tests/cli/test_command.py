"""The command with its output piped: exact replies, exit statuses and usage errors."""

import json
import os
import subprocess
import sys

import pytest
from replies import follow
from servers import COMMAND

import lookonly as package
from lookonly import Toolkit


def test_piped_output_is_exactly_the_reply_in_any_locale(lookonly, kit, root):
    (root / "raw.txt").write_text("\x1b[31mred\x1b[0m\t東京 \n" * 3, encoding="utf-8")
    done = lookonly("read", "raw.txt", "--limit", 2, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout, done.stderr) == (0, kit.read("raw.txt", limit=2) + "\n", "")


@pytest.mark.parametrize(
    ("words", "tool", "arguments"),
    [
        ("read --start -2 app.log", "read", {"path": "app.log", "start": -2}),
        ("find", "find", {}),
        (
            "search LINE --ignore-case app.log",
            "search",
            {"pattern": "LINE", "path": "app.log", "ignore_case": True},
        ),
        ("search --pattern=-x app.log", "search", {"pattern": "-x", "path": "app.log"}),
        ("search -- --all", "search", {"pattern": "--all"}),
        ("search -1", "search", {"pattern": "-1"}),
    ],
)
def test_values_and_flags_mix(lookonly, kit, words, tool, arguments):
    assert lookonly(*words.split()).stdout == kit.call(tool, arguments) + "\n"


def test_all_follows_the_footers_to_the_end(lookonly, root):
    pages = follow(Toolkit(root, budget=1000), "read", path="app.log")
    assert len(pages) > 3
    assert lookonly("read", "app.log", "--all", "--budget", 1000).stdout == "\n".join(pages) + "\n"


def test_the_operators_options_bound_the_call(lookonly, root, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "b.txt").write_text("beside\n")
    beside = tmp_path / "other" / "b.txt"
    assert "error: denied" in lookonly("read", beside).stderr
    assert "beside" in lookonly("--root", ".", "--root", beside.parent, "read", beside).stdout
    assert "app.log" not in lookonly("--deny", "*.log", "find").stdout
    assert "--grant read_tool_code" in lookonly("read_tool_code", "read.py").stderr
    assert json.loads(lookonly("--grant", "read_tool_code", "read_tool_code", "read.py").stdout)["success"]


def test_an_operators_tool_gets_flags_and_help(lookonly, tmp_path):
    (tmp_path / "greet.py").write_text(
        "def run(name: str, times: int = 1, polite: bool = True):\n"
        '    "Greet 100%."\n    return [name, times, polite]'
    )
    done = lookonly("--tools-dir", tmp_path, "greet", "Zoë", "--times", 2, "--no-polite")
    assert json.loads(done.stdout) == ["Zoë", 2, False]
    assert "Greet 100%." in lookonly("--tools-dir", tmp_path, "greet", "--help").stdout


def test_readfile_answers_in_json_on_stdout(lookonly):
    good, bad = lookonly("readFile", "app.log", "--end-byte", 3), lookonly("readFile", "missing")
    assert (good.returncode, json.loads(good.stdout)["content"]) == (0, "line")
    assert (bad.returncode, json.loads(bad.stdout)["errorType"]) == (1, "File Not Found")


@pytest.mark.parametrize(
    ("words", "beginning"),
    [
        ("read ap.log", "error: not_found: "),
        ("read app.log --start top", "error: bad_argument: start must be a whole number"),
    ],
)
def test_a_tools_error_goes_to_stderr_with_status_1(lookonly, words, beginning):
    done = lookonly(*words.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(beginning)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "examples:"),
        ("reed app.log", "Did you mean read?"),
        ("read", "required: path"),
        ("read app.log other.log", "unrecognized arguments: other.log"),
        ("read app.log --star 3", "Did you mean --start?"),
        ("search -i line", "there is no flag -i"),
        ("--start 3 read app.log", "flags follow its name"),
        ("--budget 5 read app.log", "budget must be from 1,000"),
        ("--timeout 0 read app.log", "timeout must be more than 0"),
        ("--grant write read app.log", "there is no privilege write"),
        ("--tools find read app.log", "Tools: find."),
        ("--root nowhere read app.log", "nowhere"),
        ("--tools-dir nowhere --help", "nowhere cannot be listed"),
        ("--http 0 read app.log", "--http goes with serve"),
        ("serve", "serve needs the folder"),
        ("serve nowhere", "nowhere"),
        ("serve . --port 1", "unrecognized arguments: --port"),
    ],
)
def test_a_usage_error_names_its_cause_with_status_2(lookonly, words, cause):
    done = lookonly(*words.split(), stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_help_has_the_tools_and_examples(lookonly, kit):
    general, of_read = lookonly("--help"), lookonly("read", "--help")
    assert general.returncode == of_read.returncode == 0
    assert all(f"\n  {tool.name} " in general.stdout for tool in kit.tools)
    assert "lookonly serve ~/project" in general.stdout
    assert "--start" in of_read.stdout and "lookonly read app.log --start -100" in of_read.stdout
    assert lookonly("--version").stdout == f"lookonly {package.__version__}\n"


@pytest.mark.parametrize("words", [["read", "app.log", "--all"], ["--help"]])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_it_quietly(lookonly, root, words, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(
        [*COMMAND, *words], cwd=root, env=environment, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_a_failure(root):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "find"], cwd=root, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"lookonly: No space left on device\n")


def test_a_projects_modules_are_not_run_as_ours(lookonly, root):
    for name in ("json", "argparse"):
        (root / f"{name}.py").write_text("raise SystemExit('the project ran')")
    assert lookonly("read", "app.log", "--limit", 1).stdout.endswith('"start":2}\n')


def test_a_small_read_imports_nothing_heavy(lookonly, root):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from lookonly._frontends.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", code, "read", "app.log"], cwd=root, capture_output=True)
    assert done.returncode == 0
    heavy = {"mcp", "chardet", "pydantic", "asyncio", "logging", "inspect", "dataclasses", "subprocess"}
    if sys.version_info[:2] == (3, 14):  # its argparse imports these, for colour, whatever it is asked
        heavy -= {"inspect", "dataclasses"}
    assert not heavy & set(done.stderr.decode().split())
