import csv
import gzip
import json
import os
import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from replies import CORPORA, failure, header, needs_corpora, notes, texts

from lookonly import Toolkit
from lookonly._formats.log.stamps import EPOCH, TEMPLATES
from lookonly._formats.recognition import queried_view
from lookonly._fs import Sandbox
from lookonly._views.tables.rows import csv_line

CHANGED = datetime(2024, 6, 1, tzinfo=UTC).timestamp()
TRACE = 'Traceback (most recent call last):\n  File "a.py", line 3\n\nValueError: bad'
AT = "2024-03-05 10:02:03"

# A line, and its time, level, message and some of its fields.
LAYOUTS = [
    (f"{AT} ERROR disk full", AT, "ERROR", "disk full", {}),
    (f"{AT} disk full", AT, None, "disk full", {}),
    (f"{AT} seq=1 WARN disk full", AT, "WARN", "disk full", {"source": "seq=1"}),
    ("2024-03-05T12:02:03.123456789+02:00 [info] up", AT + ".123456", "INFO", "up", {}),
    ("2024-03-05T10:02:03.5Z\tINFO\tup", AT + ".5", "INFO", "up", {}),
    (f"{AT},250 - shop.db - WARNING - slow", AT + ".25", "WARNING", "slow", {"logger": "shop.db"}),
    (f"{AT}.250 [pool 1] ERROR c.a.Cart - lost", AT + ".25", "ERROR", "lost", {"thread": "pool 1"}),
    (f"{AT}.250  INFO 71 --- [  main] c.a.App   : up", AT + ".25", "INFO", "up", {"pid": 71}),
    (f"{AT},250 - INFO  [Peer[id=1]/Vote@7] - up", AT + ".25", "INFO", "up", {"thread": "Peer[id=1]/Vote@7"}),
    (f"{AT}, Info                  SETUP    up", AT, "INFO", "SETUP    up", {}),
    (f"{AT}.250 | ERROR    | lost", AT + ".25", "ERROR", "lost", {}),
    (f"{AT}.250 UTC [88] LOG:  up", AT + ".25", "LOG", "up", {"pid": 88}),
    (f"[{AT}] shop.ERROR: lost", AT, "ERROR", "lost", {"source": "shop"}),
    (f"\x1b[32m{AT}\x1b[0m \x1b[1mINFO\x1b[0m up", AT, "INFO", "up", {}),
    (f"[ERROR] {AT} lost", AT, "ERROR", "lost", {}),
    (f"web-1  | {AT} INFO up", AT, "INFO", "up", {"prefix": "web-1  |"}),
    ("WARNING:shop.db:slow", None, "WARNING", "slow", {"logger": "shop.db"}),
    ("10:02:03.250 [main] INFO  c.a.App - up", "2024-06-01 10:02:03.25", "INFO", "up", {}),
    ("24/03/05 10:02:03 INFO store.Blocks: up", AT, "INFO", "up", {"logger": "store.Blocks"}),
    ("25/03/2024 10:02:03 INFO up", "2024-03-25 10:02:03", "INFO", "up", {}),
    ("20240305-1:2:3:45|Steps|300|one more", "2024-03-05 01:02:03.045", None, "one more", {"pid": 300}),
    ("77 node-2 unix.hw state.down 1709632923 1 link lost", AT, None, "1 link lost", {}),
    ("- 2019.03.05 n1 Mar 5 10:02:03 n1/n1 cron[9]: ran", "2019-03-05 10:02:03", None, "ran", {"pid": 9}),
    ("Mar  5 10:02:03 web sshd[7]: error: no key", AT, "ERROR", "error: no key", {"host": "web", "pid": 7}),
    ("2024-03-05T10:02:03+00:00 web cron: ran", AT, None, "ran", {"program": "cron"}),
    ("<34>1 2024-03-05T10:02:03Z web su 7 ID4 - ran", AT, None, "ran", {"priority": 34, "program": "su"}),
    ("03-05 10:02:03.250  17  23 E Camera: lost", AT + ".25", "E", "lost", {"tag": "Camera"}),
    ("E0305 10:02:03.250000       1 pod.go:7] lost", AT + ".25", "E", "lost", {"source": "pod.go:7"}),
    ("2024-03-05T10:02:03Z stderr F ERROR lost", AT, "ERROR", "ERROR lost", {"stream": "stderr"}),
    ("2024/03/05 10:02:03 [crit] 7#7: *12 lost", AT, "CRIT", "lost", {"connection": 12}),
    (
        "[Tue Mar 05 10:02:03.25 2024] [core:error] [pid 7:tid 9] [client 10.0.0.1:5] lost",
        *(AT + ".25", "ERROR", "lost", {"module": "core", "client": "10.0.0.1:5"}),
    ),
    (
        '10.0.0.1 - ann [05/Mar/2024:03:32:03 -0630] "GET /a?b=1 HTTP/1.1" 503 12 "-" "curl/8 (a, b)"',
        *(AT, "ERROR", "GET /a?b=1 HTTP/1.1", {"path": "/a?b=1", "status": 503, "agent": "curl/8 (a, b)"}),
    ),
    (
        r'level=warn ts=2024-03-05T10:02:03Z msg="a \"b\" user=x" user="ann b" ms=7',
        *(AT, "WARN", 'a "b" user=x', {"user": "ann b", "ms": 7}),
    ),
]  # fmt: skip


def save(root, content, name="app.log"):
    (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(root / name, (CHANGED, CHANGED))
    return name


def plain_rows(root, name):
    with Sandbox([root]).open_file(name) as file:
        table = queried_view(file).main_table()
        return [dict(zip((each.name for each in table.columns()), row, strict=True)) for row in table.rows()]


def printed(row):
    """As `query` prints it."""
    return csv_line(
        f"{cell:%Y-%m-%d %H:%M:%S.%f}".rstrip("0").rstrip(".") if isinstance(cell, datetime) else cell
        for cell in row.values()
    )


@pytest.mark.parametrize(("line", "time", "level", "message", "fields"), LAYOUTS, ids=range(len(LAYOUTS)))
def test_a_layout_gives_its_columns_under_any_name(root, kit, line, time, level, message, fields):
    name = save(root, f"{line}\n{line}\n{TRACE}\n{line}\n{line}", "out.1")
    rows = plain_rows(root, name)
    assert [row["line"] for row in rows] == [1, 2, 7, 8]
    assert list(rows[0])[:5] == ["line", "time", "level", "message", "pattern"]
    assert rows[0]["time"] == (time and datetime.fromisoformat(time))
    assert [(row["level"], row["message"]) for row in rows[:2]] == [
        (level, message),
        (level, f"{message}\n{TRACE}"),
    ]
    assert {key: str(rows[1][key]) for key in fields} == {key: str(value) for key, value in fields.items()}
    reply = kit.query(name, "FROM t")
    assert texts(reply) == list(map(printed, rows))
    assert "4 continuation lines" in header(reply)


def test_every_way_to_write_a_time_reads_as_strftime_wrote_it(root, kit):
    time = datetime(2024, 3, 25, 16, 7, 9)
    codes = {"%_": "T", "%f": "", "%L": "", "%z": "", "%Z": " +0000", EPOCH: "1711382829", "%-": "%"}
    times = []
    for at, template in enumerate(TEMPLATES):
        written = time.strftime(re.sub("%[_fLzZs-]", lambda code: codes[code[0]], template))
        name = save(root, f"{written} INFO up\n", f"{at:02}.log")
        expected = time if "d" in template or template == EPOCH else time.replace(month=6, day=1)
        expected = expected if "S" in template or template == EPOCH else expected.replace(second=0)
        if template.startswith("%d/%m/%y"):
            expected = expected.replace(year=2025, day=24)  # which 25/03/24 spells too
        assert plain_rows(root, name)[0]["time"] == expected, template
        times.append(str(expected))
    assert texts(kit.query("*.log", "SELECT time FROM t")) == times


def test_what_a_time_leaves_out_is_assumed_and_said(root, kit):
    name = save(root, "Dec 31 23:59:59 web cron: ran\nFeb 29 00:00:01 web cron: ran\n")
    reply = kit.query(name, "SELECT time FROM t")
    assert texts(reply) == ["2023-12-31 23:59:59", "2024-02-29 00:00:01"]
    assert "no year; assumed 2023" in reply
    assert "no zone" in header(reply)
    assert "taken as month, day, year" in kit.query(save(root, "03/05/2024 10:02:03 up\n", "b"), "FROM t")
    assert "from +02:00 to UTC" in kit.query(save(root, f"{AT}+02:00 up\n", "c"), "FROM t")


def test_the_top_errors_of_some_minutes_are_one_call(root, kit):
    messages = ["ERROR timeout on shard-{} after 30 ms", "INFO served /a/{}", "ERROR no user {}@example.com"]
    lines = (f"2024-03-05 10:{n // 6:02}:00 {messages[n % 6 % 4 % 3].format(n)}\n" for n in range(60))
    sql = """SELECT pattern, count(*) FROM t WHERE level = 'ERROR' AND time::TIME BETWEEN '10:02' AND '10:05'
        GROUP BY 1 ORDER BY 2 DESC"""
    assert texts(kit.query(save(root, "".join(lines)), sql)) == [
        "timeout on <*> after <*> ms,12",
        "no user <*>,4",
    ]
    outline = notes(kit.outline("app.log"))
    assert outline[:3] == [
        "60 entries in 60 lines",
        "time: 2024-03-05 10:00:00 to 2024-03-05 10:09:00",
        "levels: ERROR 40, INFO 20",
    ]
    assert "  30 × ERROR timeout on <*> after <*> ms" in outline


def test_no_key_of_logfmt_is_out_of_reach(root, kit):
    line, rare = "ts=2024-03-05T10:02:03Z level=info msg=" + "a" * 500, r" path=C:\\a"
    save(root, f"{line}\n" * 201 + f"{line}{rare}\n" + f"{line}\n" * 999)
    assert texts(kit.query("app.log", "SELECT max(path) FROM t")) == [r"C:\\a"]
    save(root, f"{line}\n" * 4500 + f"{line}{rare}\n")
    reply = kit.query("app.log", "SELECT line FROM t WHERE text LIKE '%path=%'")
    assert (texts(reply), "text has each whole line" in reply) == (["4501"], True)


def test_a_file_may_mix_layouts(root, kit):
    name = save(root, f"{AT} INFO up\n{AT} INFO on\nE0305 10:02:04.000000 1 pod.go:7] lost\n")
    assert texts(kit.query(name, "SELECT line, level, message FROM t")) == [
        "1,INFO,up",
        "2,INFO,on",
        "3,E,lost",
    ]


@pytest.mark.parametrize("sql", ["read_csv('access.log*')", "'access.log*'", "'*'"])
def test_rotated_and_compressed_files_unite(root, kit, sql):
    line = '10.0.0.1 - - [05/Mar/2024:10:02:03 +0000] "GET / HTTP/1.1" 200 5\n'
    save(root, "", "access.log")
    save(root, line * 2, "access.log.1")
    save(root, gzip.compress(line.encode() * 3), "access.log.2.gz")
    save(root, "# Logs\n", "README.md")
    assert texts(kit.query(".", f"SELECT count(*), sum(bytes) FROM {sql}")) == ["5,25"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "uv.lock",
            'version = 1\n\n[[package]]\nname = "a"\nwheels = [\n' + '    { url = "u", size = 1 },\n' * 9,
        ),
        ("a.py", "import a, b\nimport c, d\n\nprint(a, b)\n"),
        ("a.c", "int a;\nint b;\nint c;\n"),
        ("Makefile", "all:\n\tcc a\n\tcc b\n\tcc c\n"),
        ("a.md", f"# Notes\n\nIt failed, we think.\nSee below.\n\n{AT} ERROR lost\n"),
        ("a.toml", "a = [1, 2]\nb = [3, 4]\n"),
        ("letter.txt", "Dear Ann, how are you\nI am well, thank you\nYours, as ever Bo\n"),
        ("times", f"{AT}\n{AT}\n"),
    ],
)
def test_other_text_is_its_lines(root, kit, name, text):
    reply = kit.query(save(root, text, name), "FROM t")
    assert notes(reply) == ["columns: line,text"]
    assert texts(reply) == [csv_line(row) for row in enumerate(text.splitlines(), 1)]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (f"time,level,message\n{AT},INFO,up and running\n{AT},WARN,slow\n", "time,level,message"),
        (f"{AT},7,ok\n{AT},8,ok\n{AT},9,ok\n", "column_1,column_2,column_3"),
        ("id|name\n1|Ann Lee\n2|Bo Li\n", "id,name"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "a,b,c"),
    ],
)
def test_delimited_text_is_a_csv_under_any_name(root, kit, text, columns):
    assert notes(kit.query(save(root, text), "FROM t"))[-1] == f"columns: {columns}"


def test_a_banner_with_a_comma_is_no_header(root, kit):
    name = save(root, "Starting, please wait\n" + f"{AT},250 INFO up\n" * 3)
    assert texts(kit.query(name, "SELECT count(*), count(time) FROM t")) == ["4,3"]


def test_options_ask_for_any_text_as_csv(root, kit):
    for name in ("app.log", "a.py"):
        save(root, f"{AT} INFO up\n", name)
        assert texts(kit.query(name, "SELECT column_3 FROM read_csv('t', delim=' ', header=false)")) == [
            "INFO"
        ]
    assert failure(kit, "query", path="app.log", sql="FROM read_xlsx('t', sheet='a')").kind == "not_found"


@pytest.mark.parametrize("name", ["app.log", "app.json", "app.jsonl"])
@pytest.mark.parametrize("banner", ["Starting v1.2, please wait\n", ""])
def test_stray_text_in_a_json_log_is_left_out_and_named(root, kit, name, banner):
    record = json.dumps({"ts": 1709632923.5, "level": "info", "msg": "took 7 ms"}) + "\n"
    save(root, banner + record + "ValueError: bad\n42\n" + record * 299, name)
    reply = kit.query(name, "SELECT count(*), max(line), min(time), min(level), min(pattern) FROM t")
    assert texts(reply) == [f"300,{302 + bool(banner)},{AT}.5,info,took <*> ms"]
    assert f"Left out {2 + bool(banner)} lines" in reply
    assert "levels: INFO 300" in notes(kit.outline(name))


def test_json_gains_the_columns_of_a_log_only_when_they_are_asked_for(root, kit):
    record = {"log": f"{AT} ERROR lost 7\n", "stream": "stderr", "time": "2024-03-05T10:02:03.123456789Z"}
    name = save(root, f"{json.dumps(record)}\n\n" * 2, "c-json.log")
    assert notes(kit.query(name, "FROM t"))[-1] == "columns: log,stream,time"
    assert texts(kit.query(name, "SELECT line, level, message FROM t"))[1] == f"3,ERROR,{AT} ERROR lost 7"
    described = [line.split(",")[0] for line in texts(kit.query(name, "DESCRIBE t"))]
    assert described == [*record, "line", "level", "message", "pattern"]
    save(root, '{"id": 1, "message": "hi"}\n' * 2, "data.jsonl")
    assert len(texts(kit.query("data.jsonl", "DESCRIBE t"))) == 2


def messy_log(rng, size, quirk):
    """Return the text, and the line, time, level and message of each row."""
    lines = ["Starting, please wait", ""][: rng.randrange(3)]
    rows = [(at, None, None, line) for at, line in enumerate(lines, 1)]
    time = datetime(2024, 3, 5)
    words = ["cart", "Łódź", '"quoted', "a,b", "7", "\\", "\t;", "/a/b", "x=1"]
    messages = [f"{' '.join(['on', *rng.choices(words, k=rng.randrange(500))])} end" for _ in range(50)]
    for at in range(size):
        time += timedelta(milliseconds=rng.randrange(2000))
        level, message = rng.choice(["INFO", "WARN", "ERROR"]), rng.choice(messages)
        message += f"\n{TRACE}" if rng.random() < 0.05 else ""
        written = f"{time.isoformat(' ', 'milliseconds')} {level} {message}"
        if at == size * 2 // 3 and quirk == "colour":
            written = f"\x1b[31m{written}\x1b[0m"
        if at == size * 2 // 3 and quirk == "lone CR":
            written, message = f"{written}\r{AT} INFO", f"{message}\n{AT} INFO"
        rows.append((len(lines) + 1, time, level, message))
        lines += written.split("\n")
    newline = "\r\n" if quirk == "CRLF" else "\n"
    return newline.join(lines) + rng.choice(["", newline]), rows


@pytest.mark.parametrize(
    ("seed", "size", "quirk"),
    [(seed, 30, quirk) for seed, quirk in enumerate(["", "CRLF", "colour", "lone CR", "UTF-16", "gzip"])]
    + [(1, 5_000, "CRLF"), (4, 1_500, "gzip")],
)
def test_all_tools_agree_and_no_line_is_lost(root, kit, seed, size, quirk):
    text, rows = messy_log(random.Random(seed), size, quirk)
    data = text.encode("utf-16" if quirk == "UTF-16" else "utf-8")
    assert size != 5_000 or len(data) > 4 << 20, "too small for DuckDB to read it directly"
    name = save(root, gzip.compress(data, 1) if quirk == "gzip" else data)
    assert [tuple(row.values())[:4] for row in plain_rows(root, name)] == rows

    errors = [row for row in rows if row[2] == "ERROR"]
    counts = "count(*), count(*) FILTER (level = 'ERROR'), sum(epoch_ms(time) % 1000)"
    expected = f"{len(rows)},{len(errors)},{sum(row[1].microsecond // 1000 for row in rows if row[1])}"
    assert texts(kit.query(name, f"SELECT {counts} FROM t")) == [expected]
    sums = f"{sum(row[0] for row in rows)},{sum(len(row[3]) for row in rows)}"
    whole = kit.query(name, f"SELECT {counts}, sum(line), sum(length(message)) FROM t")
    assert texts(whole) == [f"{expected},{sums}"]
    joined = re.search(r"([\d,]+) continuation", header(whole))
    last = kit.read(name, start=-1).split("\n")[1].partition("\t")[0]
    assert len(rows) + int(joined[1].replace(",", "") if joined else 0) == int(last)
    assert texts(kit.query(name, "FROM t LIMIT 1"))[0].startswith("1,")

    line, time = errors[-1][:2]
    assert f"\n{line}\t" in kit.search(f"{time.isoformat(' ', 'milliseconds')} ERROR", name)
    outline = kit.outline(name)
    assert f"{rows[-1][1]:%Y-%m-%d %H:%M:%S}" in outline
    assert (
        "From a sample" if len(data) > 2 << 20 else f"{len(rows):,} entries in {int(last):,} lines"
    ) in outline


@pytest.mark.parametrize(
    "odd", [f"\x1b[31m{AT} INFO\x1b[0m", f"{AT} INFO 1%\r{AT} INFO", f"{AT} INFO \x01 \udce9"]
)
def test_a_count_of_a_large_log_is_right_despite_a_late_odd_line(root, kit, odd):
    lines = f"{AT} INFO {'up ' * 300}\n" * 2500
    name = save(root, f"{lines}{odd}\n{lines}".encode("utf-8", "surrogateescape"))
    assert texts(kit.query(name, "SELECT count(*), count(level) FROM t")) == ["5001,5001"]


def test_a_long_run_of_other_lines_is_not_one_entry(root, kit):
    name = save(root, f"{AT} INFO up\n" * 9000 + ("x" * 999 + "\n") * 4500)
    counted = texts(kit.query(name, "SELECT count(*) FROM t"))
    assert counted == texts(kit.query(name, "SELECT count(line) FROM t"))
    assert int(counted[0]) > 12_000


LABELLED_TIMES = {
    "Android": ("Date Time", "%m-%d %H:%M:%S.%f"),
    "Apache": ("Time", "%a %b %d %H:%M:%S %Y"),
    "BGL": ("Time", "%Y-%m-%d-%H.%M.%S.%f"),
    "HDFS": ("Date Time", "%y%m%d %H%M%S"),
    "Hadoop": ("Date Time", "%Y-%m-%d %H:%M:%S,%f"),
    "Linux": ("Month Date Time", "%b %d %H:%M:%S"),
    "OpenStack": ("Date Time", "%Y-%m-%d %H:%M:%S.%f"),
    "Proxifier": ("Time", "%m.%d %H:%M:%S"),
}


@needs_corpora
@pytest.mark.parametrize("system", LABELLED_TIMES)
def test_public_logs_have_their_labelled_times_and_levels(system):
    folder, name = CORPORA / "logs", f"{system}_2k.log"
    with open(folder / f"{name}_structured.csv", newline="") as file:
        labels = list(csv.DictReader(file))
    rows = plain_rows(folder, name)
    columns, form = LABELLED_TIMES[system]
    assert len(rows) == len(labels)
    for row, label in zip(rows, labels, strict=True):
        written = " ".join(map(label.get, columns.split()))
        year = "" if "%y" in form.lower() else f"{row['time'].year} "
        assert row["time"] == datetime.strptime(year + written, (year and "%Y ") + form)
        if "Level" in label and system != "Linux":  # whose label of that name is the host
            assert row["level"] == label["Level"].upper()
    reply = Toolkit(folder, budget=1_000_000).query(name, "FROM t")
    assert texts(reply) == list(map(printed, rows))
