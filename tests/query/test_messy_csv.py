"""Every tool must find in a CSV file the rows that were written to it, whichever reader it takes."""

import csv
import gzip
import hashlib
import io
import os
import random

import pytest
from replies import follow, header, hits, joined, notes, rows, texts

from lookonly import readFile

WORDS = ["pear", "é ü", "a,b", "a;b", 'say "hi"', "two\nlines", " padded ", "", 'x, "y", z', "C:\\temp", "#1"]
FILLER = "".join(f"{n},{'w' * 200},{n % 7}\n" for n in range(5500))
LARGE = "id,name,n\n" + FILLER
LAST = "SELECT count(*) OVER (), * FROM read_csv('t', all_varchar=true) QUALIFY row_number() OVER () > 5500"


def messy(rng, count):
    """Return a file's text, its records, and the line where each begins."""
    delimiter, newline = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"])
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting)
    above = rng.choice([[], [""], ["Stock report", ""], ["# exported today"]])
    text.write("".join(line + newline for line in above))
    writer.writerow(["id", "name", "note", "n"])
    records, starts, line = [], [], len(above) + 2
    faults = {rng.randrange(5, count): rng.choice(["blank", "cells", "short", "total"]) for _ in range(3)}
    for number in range(count):
        record = [str(number), rng.choice(WORDS), f"k{number}k" + "w" * (count // 25), str(rng.randrange(99))]
        fault = faults.get(number)
        if fault in ("blank", "cells"):
            writer.writerow([""] * (4 if fault == "cells" else 0))
            line += 1
        elif fault:
            record = record[:3] if fault == "short" else ["Total", "", record[2], "5"]
        writer.writerow(record)
        records.append(record + [""] * (4 - len(record)))
        starts.append(line)
        line += 1 + record[1].count("\n")
    return text.getvalue(), records, starts


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOOKONLY_SEEDS", 8))))
def test_all_tools_agree_and_no_line_is_lost(root, kit, seed):
    rng = random.Random(seed)
    text, records, starts = messy(rng, 5200 if seed % 3 == 0 else 30)
    data = text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
    (root / "a.csv").write_bytes(gzip.compress(data, 1) if seed % 4 == 3 else data)
    assert (len(data) > 2**20) == (seed % 3 == 0)

    found = readFile({"filePath": "a.csv"}, root=root)["content"]
    assert [list(record.values()) for record in found] == records
    assert any(each.startswith(f"{len(records):,} rows, 4 columns") for each in notes(kit.outline("a.csv")))

    cells = "concat(id, '/', name, '/', note, '/', n)"
    sql = f"SELECT count(*), md5(string_agg({cells}, '/')) FROM read_csv('t', all_varchar=true)"
    reply = kit.query("a.csv", sql)
    digest = hashlib.md5("/".join(map("/".join, records)).encode()).hexdigest()
    assert texts(reply) == [f"{len(records)},{digest}"]
    said = " ".join(notes(reply))
    assert ("looks like a total" in said) == any(record[0] == "Total" for record in records)
    assert ("empty row" in said) == (
        starts[-1] - starts[0] >= len(records) + text.count("two\n") - ("\n" in records[-1][1])
    )
    assert ("Stock report" in said) == ("Stock report" in text)
    assert texts(kit.query("a.csv", "SELECT count(*), sum(n) FROM t")) == [
        f"{len(records)},{sum(int(record[3] or 0) for record in records)}"
    ]

    tail = joined(follow(kit, "read", path="a.csv", part="id", start=starts[-30]))
    assert tail == [(str(start), record[0]) for start, record in zip(starts, records, strict=True)][-30:]
    at = rng.randrange(len(records))
    (hit,) = hits(follow(kit, "search", pattern=f"k{at}k", path="a.csv"))
    assert hit.number == starts[at] + records[at][1].count("\n")
    assert f"k{at}k" in rows(kit.read("a.csv", start=hit.number, limit=1))[0][1]


@pytest.mark.parametrize(
    "ending",
    [
        '1, "a",2\n',
        '1, "a,b"\n',
        '1,"a" ,2\n',
        '1,"a" "b",2\n',
        '1,"" "",2\n',
        "1,a\n ,\r3,b,4\n",
        '1,"a"b,2\n',
        "1,a,2\r\n3,b,4\r5,c,6\n",
        '1,a,2\n,"",\n\t\n \xa0, ,\n3,b,4\n,,',
        "1,a,2,\n3,b\0c,4\n",
    ],
)
def test_the_fast_reader_never_differs_from_the_plain_one(root, ask, ending):
    reply = ask(LARGE + ending, LAST)
    records = readFile({"filePath": "a.csv"}, root=root)["content"]
    expected = [[str(len(records)), *record.values()] for record in records[5500:]]
    assert list(csv.reader(texts(reply))) == expected


@pytest.mark.parametrize("names", ['id,"name" (full),n', 'id,na"me,n', 'id,"na\nme",n', 'id, "name",n,'])
def test_a_stray_quote_in_the_header_loses_no_row(answer, names):
    body = "".join(f"{n},person number {n},1\n" for n in range(60_000))
    assert answer(f"{names}\n{body}", "SELECT count(*), sum(n) FROM t") == ["60000,60000"]


@pytest.mark.parametrize("row", ["Subtotal,,9", "7,TOTAL,9", '"North Total",,9', "合計,,9"])
@pytest.mark.parametrize("rest", ["1,a,2\n3,b,4\n", FILLER], ids=["small", "large"])
def test_a_total_row_is_flagged_wherever_it_is(ask, row, rest):
    assert "looks like a total" in notes(ask(f"id,name,n\n5,c,6\n{row}\n{rest}", "SELECT sum(n) FROM t"))[0]


def test_a_name_that_holds_the_word_total_is_no_total(ask):
    assert notes(ask("film,genre,year\nTotal Recall,action,1990\n")) == ["columns: film,genre,year"]


def test_backslash_escapes_are_read_as_databases_write_them(root, kit, ask):
    content = 'id,note,n\n1,"a 3\\" nail",5\n2,\\N,\\N\n3,"up\\ndown",7\n4,D:\\new\\x.txt,8\n5,a\\\\b,9\n'
    reply = ask(content)
    assert texts(reply) == ['1,"a 3"" nail",5', "2,,", '3,"up␊down",7', "4,D:\\new\\x.txt,8", "5,a\\b,9"]
    assert "escape=''" in notes(reply)[0]
    assert readFile({"filePath": "a.csv"}, root=root)["content"][2]["note"] == "up\ndown"
    assert texts(kit.query("a.csv", "SELECT note FROM read_csv('t', escape='') WHERE id = 5")) == ["a\\\\b"]


def test_a_dumped_null_among_words_is_null(ask):
    reply = ask("id\tnote\n1\tred\n2\t\\N\n", "SELECT count(note) FROM t", "a.tsv")
    assert texts(reply) == ["1"]
    assert "read as missing" in notes(reply)[0]


@pytest.mark.parametrize("cell", ["c;d", "c,d", "c|d"])
def test_one_column_stays_one_though_a_cell_holds_a_delimiter(root, kit, ask, cell):
    reply = ask(f"label\nb\n{cell}\n")
    assert list(csv.reader(texts(reply))) == [["b"], [cell]]
    assert "1 column" in header(reply) and "1 column" in header(kit.read("a.csv"))
    assert readFile({"filePath": "a.csv"}, root=root)["content"] == [{"label": "b"}, {"label": cell}]


@pytest.mark.parametrize(
    ("content", "count"),
    [("1,2\n3,4\n", 1), ("Report\n\na,b\n1,2\n", 2), ("# note\na,b\n1,2\n", 2), ("a,b\nkg,m\n1,2\n3,4\n", 2)],
)
def test_a_guess_names_the_call_that_overrules_it(kit, ask, content, count):
    source = notes(ask(content))[0].partition("Otherwise query ")[2].rstrip(".")
    assert texts(kit.query("a.csv", f"SELECT count(*) {source}")) == [str(count)]


@pytest.mark.parametrize(
    "row", ["2,b,4", " , , ", "2,b", "2,b,4,5", '2, "b,4\n3, c",5', '2,"b" ,4', "2,b,4\r3,c,5"]
)
def test_the_first_rows_of_a_large_file_are_those_of_a_small_one(answer, row):
    head, sql = f"id,name,n\n1,a,3\n{row}\n6,d,7\n8,e,9\n", "FROM t LIMIT 3"
    assert answer(head + FILLER, sql, "large.csv") == answer(head + "8,e,9\n" * 20, sql, "small.csv")
