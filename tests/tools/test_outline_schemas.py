"""The outline of a small folder says enough for a query to be the next call."""

import re
import sqlite3
from contextlib import closing

from replies import follow, labels, notes, texts

from lookonly import Toolkit

LOG = "".join(f"2026-01-23 10:00:0{n} deploy d-{n} service=shop set pool.size: 8 -> {n}\n" for n in range(9))


def fill(root):
    with closing(sqlite3.connect(root / "shop.db")) as database:
        database.executescript("CREATE TABLE orders (id INTEGER, total REAL); CREATE TABLE staff (name TEXT)")
    (root / "steps.jsonl").write_text('{"step": 1, "loss": 2.5}\n{"step": 2, "loss": 2.1}\n')
    for name in ("app.log", "app.log.1", "app.log.2"):
        (root / name).write_text(LOG)


def test_notes_name_the_tables_and_columns_and_the_glob_of_a_rotated_log(root, kit):
    fill(root)
    reply = kit.outline(".")
    assert labels(reply) == sorted(path.name for path in root.iterdir())
    said = "\n".join(notes(reply))
    assert re.search("orders: .*id INTEGER, total REAL", said)
    assert "steps.jsonl has the columns step, loss\n  its first row: 1,2.5" in said
    assert said.count("has the columns line, time") == 1
    series = re.search("FROM '.*'", said)[0]
    assert texts(kit.query(".", f"SELECT count(*) {series} WHERE message LIKE 'deploy%pool.size%'")) == ["27"]


def test_a_guess_in_the_first_row_is_named(root, kit):
    (root / "syslog").write_text("Mar 11 15:57:09 web1 systemd[1]: Started a session\n" * 9)
    assert any("no year; assumed" in note for note in notes(kit.outline(".")))


def test_they_never_cost_a_second_page_and_a_damaged_file_does_not_stop_them(root):
    fill(root)
    (root / "broken.parquet").write_bytes(b"PAR1 and no more")
    (page,) = follow(Toolkit(root, budget=1000), "outline", path=".")
    assert "has the columns" in page


def test_a_folder_of_many_files_gets_only_its_lines(root, kit):
    for number in range(30):
        (root / f"{number}.jsonl").write_text('{"step": 1}\n{"step": 2}\n')
    assert notes(kit.outline(".")) == []
