"""Whatever comes in, the reply is within the budget and is never an `internal` error.

Quick and seeded here. `make fuzz` runs it far longer, and `make fuzz SEED=7` with other inputs.
"""

import json
import os
import random
import zipfile
from io import BytesIO

import pytest
from replies import labels
from samples import PHRASE, all_samples, write_all
from samples.packing import zipped

from lookonly import Toolkit, readFile

SEED = os.environ.get("LOOKONLY_FUZZ")
EFFORT = 25 if SEED else 1
BUDGET = 2000

FRAGMENTS = [
    *"/.\\\"'[](){}<>,;:|*?+^$#~&=!-_ \t\n\r\0aA0é🙂\ud800\u2028",
    *["..", "../", "-1", "99999999999999999999", "1e9", "~1", "**", "\\x", "\\x2f", "[0]", "['a']", "[::0]"],
    *[
        "page ",
        "slide 1",
        "cell ",
        "#2",
        "(?",
        "{2,",
        "__class__",
        "rows",
        "json",
        "bundle.zip",
        "sep=",
        '""',
    ],
]
NUMBERS = [0, 1, 2, 3, 50, -1, -50, 10**9, 10**9 + 95, 1_999_999_999, 2**31, 2**63, -(2**63), 10**30]
SQL = [
    "SELECT",
    "*",
    "FROM",
    "t",
    "(",
    ")",
    ",",
    ";",
    "'*.csv'",
    "count(*)",
    "WITH",
    "AS",
    "--",
    "'",
    "1",
    "DESCRIBE",
]


def chance(*names):
    return random.Random(f"{SEED} {names}")


def scramble(rng, *words):
    return "".join(rng.choice([*FRAGMENTS, *words * 8]) for _ in range(rng.randint(0, 6)))


def check(kit, tool, **arguments):
    for _ in range(2):
        reply = kit.call(tool, arguments)
        assert reply.error is None or reply.error.kind != "internal", (tool, arguments, reply)
        assert "That is a bug" not in reply, (tool, arguments, reply)  # as a note on one page
        assert len(reply.encode()) <= BUDGET, (tool, arguments)
        assert reply.error or reply.rsplit("\n", 1)[1].startswith(("[end]", "[next] ")), (tool, arguments)
        if reply.next is None:
            break
        tool, arguments = reply.next
    return reply


def check_read_file(root, **params):
    result = readFile(params, root=root)
    assert result["success"] or "bug" not in result["error"], (params, result)


def mutated(rng, data):
    if data.startswith(b"PK\3\4") and rng.random() < 0.7:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        victim = rng.choice(sorted(members, key=lambda name: -len(members[name]))[:8])
        return zipped(members | {victim: mutated(rng, members[victim])})
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 20])):
        at = rng.randrange(min(len(data), rng.choice([64, 1024, 1 << 30, 1 << 30])) + 1)
        length = rng.choice([1, 1, 4, 40, 1 << 30 if rng.random() < 0.3 else 2])
        filler = rng.choice([b"", rng.randbytes(4), b"\xff" * 4, b"\0" * 4, data[at : at + 200] * 2])
        text = rng.choice(FRAGMENTS).encode("utf-8", "surrogatepass")
        data[at : at + length] = rng.choice([filler, filler[:length], text])
    return bytes(data)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("samples"))


@pytest.mark.parametrize("name", all_samples())
def test_mutated_samples(root, name):
    rng, kit = chance(name), Toolkit(root, budget=BUDGET, timeout=10)
    original = all_samples()[name](PHRASE)
    for _ in range(3 * EFFORT):
        (root / name).write_bytes(mutated(rng, original))
        outline = check(kit, "outline", path=name)
        for part in [None, *([] if outline.error else labels(outline)[-1:])]:
            check(kit, "read", path=name, part=part, mode=rng.choice(["auto", "auto", "document", "image"]))
        check(kit, "search", pattern=PHRASE)
        check(kit, "query", path=name, sql="SELECT * FROM t")
        check_read_file(root, filePath=name, readMode=rng.choice(["auto", "document", "json", "csv", "xml"]))


@pytest.mark.parametrize("name", all_samples())
def test_parts_and_the_arguments_of_footers(folder, name):
    rng, kit = chance(name), Toolkit(folder, budget=BUDGET)
    parts = [None, *labels(kit.outline(name))]
    for _ in range(6 * EFFORT):
        part = rng.choice([rng.choice(parts), scramble(rng, *parts[1:4])])
        numbers = {key: rng.choice([None, rng.choice(NUMBERS)]) for key in ("start", "limit", "column")}
        encoding = rng.choice([None] * 9 + ["utf-16", "utf-7", "cp037", "ascii"])
        check(kit, "read", path=name, part=part, encoding=encoding, **numbers)
        check(kit, "outline", path=name, part=part, start=numbers["start"])
        check(kit, "search", pattern="e", path=name, start=numbers["start"], context=rng.choice([0, 2]))


def test_paths_globs_and_patterns(root):
    rng, kit = chance(), Toolkit(root, budget=BUDGET, deny=["*.key"])
    (root / "bundle.zip").write_bytes(all_samples()["bundle.zip"](PHRASE))
    (root / "a").write_text("aA0 é🙂 (x) [y]\n" * 3 + "é a" * 900)
    for _ in range(400 * EFFORT):
        check(kit, rng.choice(["read", "outline", "find"]), path=scramble(rng, "a", "bundle.zip/", "docs"))
        check(kit, "find", glob=scramble(rng), start=rng.choice([1, 1, *NUMBERS]))
        pattern = scramble(rng, "a", r"\b", r"\w")
        check(kit, "search", pattern=pattern, regex=rng.random() < 0.8, ignore_case=rng.random() < 0.5)
        (root / ".gitignore").write_text(scramble(rng), errors="replace")


def test_expressions_and_symbols(root):
    namespace = {"rows": [{"a": (1, 2.5, None), 0: {b"x"}}, range(9), "text"], "json": json}
    rng, kit = chance(), Toolkit(root, namespace=namespace, budget=BUDGET)
    for _ in range(400 * EFFORT):
        expression = rng.choice(["", "rows", "json.", "_last"]) + scramble(rng, "[0]", "loads")
        search = rng.choice([None, None, scramble(rng)])
        check(kit, "inspect", expression=expression, search=search, start=rng.choice([1] * 20 + NUMBERS))
        check(kit, "source", symbol=scramble(rng, "json", ".", "loads"), start=rng.choice([1] * 20 + NUMBERS))


def test_tables_and_sql(root):
    rng, kit = chance(), Toolkit(root, budget=BUDGET)
    cells = [
        "a",
        "1",
        "1,5",
        "2024-01-02",
        '"',
        '"x"',
        "",
        " ",
        "é",
        ",",
        ";",
        "\t",
        "|",
        "\n",
        "\n",
        "\r\n",
        "#",
    ]
    for round_ in range(150 * EFFORT):
        (root / "a.csv").write_text("".join(rng.choices(cells, k=rng.randint(0, 60))))
        check(kit, "outline", path="a.csv")
        check_read_file(root, filePath="a.csv", readMode="csv", parseOptions={"header": rng.random() < 0.8})
        if round_ % 3 == 0:
            check(kit, "query", path="a.csv", sql="SELECT * FROM t")
            check(
                kit,
                "query",
                path=rng.choice(["a.csv", "."]),
                sql=" ".join(rng.choices(SQL, k=rng.randint(0, 6))),
            )
