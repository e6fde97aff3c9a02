"""What is measured. Each peer gets its best way to do the work."""

import os
import time

from bench.inputs import DATA, fact
from bench.measuring import Comparison, Library, Sample, Server, cold, compare
from bench.peers import OURS, REFERENCE_SERVER, THEIRS

LOOKONLY = OURS / "lookonly"
SYMBOLS = [
    *[
        "pandas.DataFrame.merge",
        "pandas.read_csv",
        "pandas.Series.map",
        "numpy.linspace",
        "numpy.linalg.norm",
    ],
    *["sqlalchemy.create_engine", "sqlalchemy.orm.Session.get", "pydantic.BaseModel.model_dump"],
    *["requests.Session.request", "requests.get"],
]


def our_server():
    return Server(LOOKONLY, "serve", DATA)


def reference_server():
    return Server(*REFERENCE_SERVER, DATA)


def our_library(setup=""):
    return Library(OURS / "python", f"from lookonly import *\nkit = Toolkit('.')\n{setup}")


def deepagents():
    setup = "from deepagents.backends import FilesystemBackend as B; files = B('.', max_file_size_mb=2000)"
    return Library(THEIRS / "python", setup)


def serving():
    def starting(start):
        def contender():
            with start() as server:
                wall = time.perf_counter() - server.began
                return Sample(server.cpu(), wall, server.memory("VmRSS"), server.tools)

        return contender

    contenders = {"lookonly": starting(our_server), "reference server": starting(reference_server)}
    yield compare("Server start to `tools/list`", contenders, '"read', rounds=9, in_chart="Server start")
    with our_server() as ours, reference_server() as reference:
        contenders = {
            "lookonly": ours.calling("read", 200, path="module.py"),
            "reference server": reference.calling("read_text_file", 200, path=str(DATA / "module.py")),
        }
        work = "10 KB source file over MCP, warm"
        yield compare(work, contenders, "the last line", rounds=9, target=1.2, in_chart="10 KB file over MCP")
    contenders = {
        "lookonly": cold(LOOKONLY, "read", "module.py"),
        "`python -c pass`": cold(OURS / "python", "-c", "pass"),
    }
    expected = dict(zip(contenders, ("the last line", ""), strict=True))
    yield compare(
        "`lookonly read` of a small file, cold", contenders, expected, rounds=21, target=4, in_chart=""
    )


def large_log():
    last, middle = fact("log lines"), fact("log lines") // 2
    with our_server() as ours, reference_server() as reference:
        contenders = {
            "lookonly": ours.calling("read", 50, path="app.log", start=-100),
            "lookonly, 90 KB log": ours.calling("read", 50, path="small.log", start=-100),
            "reference server": reference.calling("read_text_file", 50, path=str(DATA / "app.log"), tail=100),
        }
        yield compare("1 GB log: last 100 lines", contenders, f"seq={last} ", rounds=9, target=1.25)

        jump = ours.calling("read", path="app.log", start=middle, limit=100)
        with deepagents() as agent:
            contenders = {
                "lookonly": _touching(DATA / "app.log", jump),
                "`wc -l`": cold("wc", "-l", "app.log"),
                "deepagents": agent.evaluating(f"files.read('/app.log', {middle - 1}, 100).file_data"),
            }
            expected = dict.fromkeys(contenders, f"seq={middle + 99} ") | {"`wc -l`": str(last)}
            yield compare(
                "1 GB log: first jump to the middle",
                contenders,
                expected,
                target=1.2,
                in_chart="Middle of a 1 GB log",
            )
        contenders = {
            "lookonly": ours.calling("read", 50, path="app.log", start=middle // 2, limit=100),
            "lookonly, 90 KB log": ours.calling("read", 50, path="small.log", start=500, limit=100),
        }
        expected = dict(zip(contenders, (f"seq={middle // 2} ", f"seq={last - 500} "), strict=True))
        yield compare("1 GB log: second jump", contenders, expected, rounds=9, target=1.25)
    pages = {
        "lookonly": (["app.log", f"--start={middle}"], f"seq={middle} "),
        "lookonly, head": (["app.log"], "seq=1 "),
        "lookonly, tail": (["app.log", "--start=-100"], f"seq={last} "),
        "lookonly, 200 MB on one line": (["large.json"], '"version":3'),
    }
    contenders = {name: cold(LOOKONLY, "read", *words) for name, (words, _) in pages.items()}
    yield compare("1 GB log: the middle, cold", contenders, {name: page[1] for name, page in pages.items()})


def searching():
    in_log = [f"code={code}" for _, code in fact("log errors")]
    in_tree = [f"Quay{index:05}" for index in range(499, 20_000, 500)]
    searches = [
        ("1 GB log: literal", "app.log", "Timeout talking", "-F", in_log, 1),
        ("1 GB log: any case", "app.log", "timeout talking", "-Fi", in_log, 1),
        ("1 GB log: regex", "app.log", r"shard-\d+ code=E\d{4}$", "", in_log, 1),
        ("1 GB log: regex with no literal", "app.log", r"[A-Z]\d{4}", "", in_log, 1),
        ("20,000 files: literal", "tree", "HARBOUR_LIMIT", "-F", in_tree, 1.2),
        ("20,000 files: any case", "tree", "harbour_limit", "-Fi", in_tree, 1.2),
        ("20,000 files: regex", "tree", r"\w+_LIMIT = Q[a-z]+\d{5}", "", in_tree, 1.2),
    ]
    _cache_afresh(DATA / "app.log")
    with our_server() as ours, deepagents() as agent:
        for work, path, pattern, flags, expected, target in searches:
            options = {"regex": "F" not in flags, "ignore_case": "i" in flags}
            contenders = {
                "lookonly": ours.calling("search", pattern=pattern, path=path, **options),
                "`rg -n`": cold(
                    "rg", "-n", "--no-require-git", "--no-ignore-parent", *flags.split(), pattern, path
                ),
            }
            if flags == "-F":
                contenders["deepagents"] = agent.evaluating(f"files.grep({pattern!r}, '/{path}').matches")
            runs = {"Search": contenders}
            if path == "app.log":
                first = {**contenders, "lookonly": _touching(DATA / path, contenders["lookonly"])}
                runs = {"First search": first, "Repeat search": contenders}
            for kind, run in runs.items():
                title = f"{kind}, {work}"
                in_chart = title.partition(":")[0] if flags == "-F" else None
                yield compare(title, run, expected, rounds=11, target=target, in_chart=in_chart)


def large_data():
    sql = "SELECT region, sum(units), avg(price) FROM {} GROUP BY region ORDER BY region"
    with our_server() as ours, Library(THEIRS / "python", "import duckdb") as duckdb:
        ours.call("query", path="small.csv", sql="SELECT 1")
        query = ours.calling("query", path="large.csv", sql=sql.format("t"))
        contenders = {
            "lookonly": _touching(DATA / "large.csv", query),
            "DuckDB": duckdb.evaluating(
                f"duckdb.connect().sql({sql.format(repr('large.csv'))!r}).fetchall()"
            ),
        }
        yield compare(
            "Group-by over 200 MB of CSV",
            contenders,
            str(fact("large.csv")["north"]),
            target=1.5,
            in_chart="SQL on 200 MB of CSV",
        )
    for kind, title in (("csv", "CSV"), ("parquet", "Parquet")):
        with our_server() as ours:
            contenders = {
                name: _touching(DATA / f"{size}.{kind}", ours.calling("read", path=f"{size}.{kind}"))
                for name, size in (("lookonly", "large"), ("lookonly, a small file", "small"))
            }
            yield compare(f"First page of 200 MB of {title}", contenders, "2026-02-02", rounds=9)
    contenders = {
        name: cold(LOOKONLY, "read", f"{size}.parquet")
        for name, size in (("lookonly", "large"), ("lookonly, a small file", "small"))
    }
    yield compare("First page of 200 MB of Parquet, cold", contenders, "2026-02-02")

    load = cold(OURS / "python", "-c", "import json; print(json.load(open('large.json'))['summary'])")
    contenders = {"lookonly": cold(LOOKONLY, "outline", "large.json"), "`json.load`": load}
    yield compare("200 MB of JSON: outline, cold", contenders, "c0ffee42", rounds=3, target=0.25)
    contenders["lookonly"] = cold(LOOKONLY, "read", "large.json", "--part", "/summary")
    yield compare(
        "200 MB of JSON: last key, cold",
        contenders,
        "c0ffee42",
        rounds=3,
        target=0.25,
        in_chart="Last key of 200 MB of JSON",
    )

    for name, peer, theirs, key, count in (
        (
            "medium.json",
            "`json.load`",
            "json.load(open('medium.json'))",
            "['orders']",
            fact("medium.json")["orders"],
        ),
        (
            "medium.csv",
            "`csv.DictReader`",
            "list(csv.DictReader(open('medium.csv', newline='')))",
            "",
            fact("medium.csv")["rows"],
        ),
    ):
        with our_library() as ours, Library(OURS / "python", "import csv, json") as plain:
            contenders = {
                "lookonly": ours.evaluating(
                    f"len(readFile({{'filePath': {name!r}}}, root='.')['content']{key})"
                ),
                peer: plain.evaluating(f"len({theirs}{key})"),
            }
            yield compare(f"`readFile` of 40 MB of {name[7:].upper()}", contenders, str(count), target=1)


def python_objects():
    python = THEIRS / "python"
    programs = {
        "import, `inspect.getsource`": "import inspect, {module}; print(inspect.getsource({symbol}))",
        "jedi, cache warm": "import jedi; found = jedi.Interpreter('import {module}\\n{symbol}', [])"
        ".goto(follow_imports=True)[-1]; print(found.get_line_code(after=40))",
        "toolslm": "__msg_id = 0\nfrom toolslm.inspecttools import *\n"
        "import {module}\nprint(symsrc('{symbol}'))",
    }
    each = []
    for symbol in SYMBOLS:
        module = "sqlalchemy.orm" if ".orm." in symbol else symbol.partition(".")[0]
        contenders = {
            "lookonly": cold(LOOKONLY, "--python", python, "source", symbol, cwd=DATA / "documents")
        }
        for name, program in programs.items():
            contenders[name] = cold(python, "-c", program.format(module=module, symbol=symbol))
        each.append(
            compare(f"`source {symbol}`, cold", contenders, f"def {symbol.rpartition('.')[2]}(", rounds=3)
        )
    yield each[0]._replace(target=1)
    results = {}
    for name in each[0].results:
        right = [one.results[name] for one in each if isinstance(one.results[name], Sample)]
        cpu, wall, peak, reply = zip(*right, strict=True)
        label = name if len(right) == len(each) else f"{name} ({len(right)} right)"
        results[label] = Sample(sum(cpu), sum(wall), max(peak), "".join(reply))
    yield Comparison("`source` of ten symbols, each cold", results, 0.5, "Source of ten symbols")

    setup = "kit = Toolkit(namespace={'large': list(range(10**7)), 'small': list(range(1000))})"
    with our_library(setup) as ours:
        contenders = {
            name: ours.evaluating(f"kit.inspect('{variable}')", 20)
            for name, variable in (("lookonly", "large"), ("lookonly, 1,000 items", "small"))
        }
        yield compare("`inspect` of a list of ten million", contenders, "[9]")


def _cache_afresh(path):
    """Read a file in from disk, so that it is cached in large pages. ripgrep maps those twice as fast."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while file.read(1 << 20):
            pass


def _touching(path, contender):
    """The contender, with nothing cached about the file."""

    def afresh():
        os.utime(path)
        time.sleep(0.05)
        return contender()

    return afresh
