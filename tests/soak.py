"""Drives mixed calls, good and bad, from 16 concurrent callers through one server: `make soak`.

Every reply must be the one that the same call gets alone, or for the long log the one that its line
numbers dictate. Memory and open descriptors, the workers' included, must level off. Each tenth of the
calls begins with no workers, and with a burst of calls to a server that has just started.
"""

import asyncio
import contextlib
import os
import random
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

import psutil
import wine
from replies import labels, rows
from samples import PHRASE, all_samples, write_all
from servers import stdio_client, text_of

from lookonly import Toolkit

CALLERS = 16
LOG_LINES = 400_000
STAGES = 10
BAD_CALLS = [
    ("read", {"path": "missing.txt"}),
    ("read", {"path": "../outside"}),
    ("read", {"path": "pipe"}),
    ("read", {"file_path": "plain.txt"}),
    ("read", {"path": "cp1252.txt", "encoding": "utf-8"}),
    ("read", {"path": "broken/survey.pdf"}),
    ("read", {"path": "broken/survey.docx"}),
    ("outline", {"path": "plain.txt", "start": "soon"}),
    ("search", {"pattern": "(?<=a)b", "regex": True}),
    ("query", {"path": ".", "sql": "COPY (SELECT 1) TO 'out.csv'"}),
    ("source", {"symbol": "json.lods"}),
]
FOLDER_CALLS = [
    ("query", {"path": ".", "sql": "FROM 'tables/0.db/t'"}),
    ("query", {"path": "tables", "sql": "SELECT sum(n) FROM '*.csv'"}),
    ("query", {"path": "tables", "sql": "SELECT n FROM '0.db/t' JOIN '1.csv' USING (n)"}),
    ("outline", {"path": "tables/0.db"}),
    ("outline", {"path": "tables/large.yaml"}),
    ("outline", {"path": "."}),
]


def prepare(root):
    """Fill the root, and return the calls with the reply that each gets alone."""
    (root / "broken").mkdir(parents=True)
    write_all(root)
    for name in ("survey.pdf", "survey.docx"):
        (root / "broken" / name).write_bytes((root / name).read_bytes()[:700])
    os.mkfifo(root / "pipe")
    (root / "long.log").write_text("".join(f"entry {n}\n" for n in range(1, LOG_LINES + 1)))
    (root / "tables").mkdir()
    with contextlib.closing(sqlite3.connect(root / "tables" / "0.db")) as database:
        database.executescript("CREATE TABLE t(n); INSERT INTO t VALUES (1), (2)")
    for n in (1, 2):
        (root / "tables" / f"{n}.csv").write_text(f"n\n{n}\n")
    (root / "tables" / "large.yaml").write_text(f"- note: {'words ' * 50}\n" * 1000)
    calls = [
        *BAD_CALLS * 5,
        *FOLDER_CALLS * 5,
        ("find", {}),
        ("search", {"pattern": PHRASE}),
        ("source", {"symbol": "json.loads"}),
    ]
    with Toolkit(root) as kit:
        for path in all_samples():
            calls += [("read", {"path": path}), ("outline", {"path": path})]
            calls += [("read", {"path": path, "part": part}) for part in labels(kit.outline(path))[-1:]]
            calls.append(("search", {"pattern": r"z\w+ quartz", "path": path, "regex": True}))
            calls.append(("query", {"path": path, "sql": "SELECT count(*) FROM t"}))
        assert not any(kit.call(*call).error for call in FOLDER_CALLS)
        return [(tool, arguments, kit.call(tool, arguments)) for tool, arguments in calls]


def says_the_same(reply, alone):
    """A header says more about a file once its lines have been counted."""
    lines, expected = (each.split("\n")[not alone.error :] for each in (reply, alone))
    if not wine.RUNNING:
        return lines == expected
    # Wine is too slow for an outline to open every file.
    return len(lines) == len(expected) and all(
        line == other or (line.endswith("for lack of time") and line.split("\t")[0] == other.split("\t")[0])
        for line, other in zip(lines, expected, strict=True)
    )


def footprint(server):
    """Megabytes and descriptors of the server and its workers, once they are at rest."""
    family = [server, *server.children(recursive=True)]
    descriptors = sum(each.num_handles() if psutil.WINDOWS else each.num_fds() for each in family)
    return sum(each.memory_info().rss for each in family) >> 20, descriptors


async def soak(root, total, cold_starts=STAGES):
    """Return the wrong replies, and the footprint after each tenth of the calls."""
    known, rng, wrong, footprints = prepare(root), random.Random(1), [], []
    others = set(psutil.Process().children())

    async def make_calls(client, turns, choices=known):
        for _ in turns:
            if rng.random() < 0.2:
                start = rng.randrange(1, LOG_LINES)
                tool, arguments = "read", {"path": "long.log", "start": start, "limit": 1}
                reply = text_of(await client.call_tool(tool, arguments))
                is_right = rows(reply) == [(str(start), f"entry {start}")]
            else:
                tool, arguments, alone = rng.choice(choices)
                if rng.random() < 0.2 and (path := root / arguments.get("path", ".")).is_file():
                    # A new copy is a new file to the caches, which so keep filling, as they do over days.
                    os.replace(shutil.copy(path, root.parent / "copy"), path)
                result = await client.call_tool(tool, arguments)
                reply = text_of(result)
                is_right = says_the_same(reply, alone)
                is_right = is_right and result.is_error == bool(alone.error) and "internal" not in reply[:16]
            if not is_right:
                wrong.append((tool, arguments, reply[:300]))

    async with stdio_client(root) as client:
        (server,) = set(psutil.Process().children()) - others
        in_folders = [each for each in known if each[:2] in FOLDER_CALLS]
        for stage in range(STAGES):
            if stage < cold_starts:
                for worker in server.children():
                    with contextlib.suppress(psutil.NoSuchProcess):
                        worker.kill()
                async with stdio_client(root) as new:
                    await asyncio.gather(*(make_calls(new, [1], in_folders) for _ in range(CALLERS)))
            turns = iter(range(total // STAGES))
            await asyncio.gather(*(make_calls(client, turns) for _ in range(CALLERS)))
            footprints.append(footprint(server))
    return wrong, footprints


def main(total):
    with tempfile.TemporaryDirectory() as folder:
        wrong, footprints = asyncio.run(soak(Path(folder).resolve() / "root", total))
    for stage, (megabytes, descriptors) in enumerate(footprints, 1):
        print(f"{total * stage // STAGES:6,} calls: {megabytes} MB, {descriptors} descriptors")
    print(f"{len(wrong)} wrong replies", *wrong[:20], sep="\n")
    early, late = (map(max, zip(*half, strict=True)) for half in (footprints[:6], footprints[6:]))
    is_level = all(after <= before * 1.15 for before, after in zip(early, late, strict=True))
    print("Memory and descriptors level off." if is_level else "Memory or descriptors keep rising.")
    return bool(wrong) or not is_level


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
