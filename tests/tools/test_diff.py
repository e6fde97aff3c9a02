import io
import json
import random
import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import failure, follow, header, joined, notes, rows
from samples.packing import zipped
from samples.repositories import commit, needs_git, write

from lookonly import Toolkit
from lookonly._diff import sequences


@pytest.fixture
def compare(root, kit):
    def compare(suffix, old, new, **arguments):
        write(root, {f"old{suffix}": old, f"new{suffix}": new})
        return kit.diff(f"old{suffix}", f"new{suffix}", **arguments)

    return compare


def rebuilt(old, pages):
    """Apply the pages of a diff to the old lines, checking each line that they quote."""
    shown = []
    for label, text in joined(pages):
        shown.append((shown[-1][0], shown.pop()[1] + text) if label == "…" else (label, text))
    removed = {-int(label): text for label, text in shown if label[0] == "-"}
    assert all(old[number - 1] == text for number, text in removed.items())
    lines = [line for number, line in enumerate(old, 1) if number not in removed]
    for label, text in shown:
        if label[0] == "+":
            lines.insert(int(label) - 1, text)
    assert all(lines[int(label) - 1] == text for label, text in shown if label.isdigit())
    return lines


some_lines = st.lists(
    st.sampled_from(["", "}", "a", "  b", "# x", "[end]", "+1\tx", "é" * 400])
    | st.text("abc \té", max_size=30),
    max_size=60,
)


@settings(max_examples=60)
@given(some_lines, some_lines, some_lines, st.integers(0, 4), st.sampled_from(["\n", "\r\n"]))
def test_the_old_text_and_the_pages_give_the_new(tmp_path_factory, shared, one, other, context, ending):
    root = tmp_path_factory.mktemp("pair")
    old, new = one[::2] + shared + one[1::2], other[:9] + shared[::-1][::2] + shared[1:] + other[9:]
    write(root, {"old.txt": "".join(x + "\n" for x in old), "new.txt": "".join(x + ending for x in new)})
    assert (
        rebuilt(
            old, follow(Toolkit(root, budget=1000), "diff", path="old.txt", other="new.txt", context=context)
        )
        == new
    )


@settings(max_examples=100)
@given(st.lists(st.integers(0, 40), max_size=80), st.lists(st.integers(0, 40), max_size=80))
def test_long_sequences_are_compared_in_pieces_and_still_rightly(old, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sequences, "_LARGEST_SIDE", 5)
        edits = sequences.edits(old, new)
    for start, stop, new_start, new_stop in reversed(edits):
        old[start:stop] = new[new_start:new_stop]
    assert old == new


def test_lines_of_code_come_under_the_name_of_their_symbol(compare):
    code = "class Cart:\n    def add(self):\n        pass\n\n    def total(self):\n        return {}\n"
    reply = compare(".py", code.format(1), code.format(2), context=1)
    assert reply.split("\n") == [
        "old.py → new.py · +1 -1",
        "# @@ Cart.total",
        "5\t    def total(self):",
        "-6\t        return 1",
        "+6\t        return 2",
        "[end]",
    ]
    assert header(compare(".py", code.format(1), code.format(2), part="add")).endswith(
        "no changes in this part"
    )


def test_an_added_function_is_shown_whole_and_not_astride_its_neighbour(compare):
    one, two, three = (f"/**\n * {name}\n */\nvoid {name}() {{\n}}\n\n" for name in "abc")
    assert [
        text for _, text in rows(compare(".c", one + three, one + two + three, context=0))
    ] == two.splitlines()


def test_a_change_in_a_very_long_line_is_shown_by_its_column(compare):
    old = "var a=1;" * 200_000
    ((label, text),) = rows(compare(".txt", old + "var z=1;", old + "var z=2;"))
    assert (label, text[:16]) == ("~1", "[column 1600007]")
    assert "z=[-1-]{+2+};" in text


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (b"caf\xc3\xa9\r\n", "line ends: LF → CRLF"),
        ("café\n".encode("utf-16"), "encoding: utf-8 → utf-16-le with BOM"),
        (b"caf\xc3\xa9", "newline at end of file: yes → no"),
    ],
)
def test_a_difference_that_lines_do_not_show_is_said(compare, new, said):
    reply = compare(".txt", "café\n", new)
    assert header(reply).endswith("only encoding or line ends")
    assert said in notes(reply)
    assert header(compare(".txt", new, new)).endswith("identical")


def contract(price, days, size=11):
    import docx

    document, rng = docx.Document(), random.Random(0)
    document.styles["Normal"].font.size = docx.shared.Pt(size)
    words = ["the", "buyer", "shall", "pay", "seller", "within", "notice", "of", "any", "goods", "term"]
    for page in range(1, 51):
        document.add_heading(f"Clause {page}")
        for paragraph in range(4):
            figure = {(7, 1): f"costs ${price} in", (43, 2): f"after {days} days"}.get((page, paragraph), "")
            document.add_paragraph(" ".join([*rng.choices(words, k=50), figure, *rng.choices(words, k=50)]))
        document.add_page_break()
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def test_two_figures_in_a_contract_of_50_pages_take_under_1_kb(compare):
    old = contract("1,200.50", 30)
    reply = compare(".docx", old, contract("1,500.50", 45))
    assert re.findall(r"\[-.*?\+}", reply) == ["[-1,200.50-]{+1,500.50+}", "[-30-]{+45+}"]
    assert notes(reply) == ["@@ Clause 7", "@@ Clause 43"]
    assert len(reply.encode()) < 1000
    assert "only formatting" in header(compare(".docx", old, contract("1,200.50", 30, size=14)))


def test_words_that_flow_to_another_line_or_page_have_not_changed(compare):
    from reportlab.pdfgen.canvas import Canvas

    def printed(words, a_line):
        canvas = Canvas(saved := io.BytesIO())
        for line, at in enumerate(range(0, len(words), a_line)):
            canvas.drawString(50, 700 - 14 * (line % 10), " ".join(words[at : at + a_line]))
            if line % 10 == 9:
                canvas.showPage()
        canvas.save()
        return saved.getvalue()

    words = [f"word{number}" for number in range(200)]
    reply = compare(".pdf", printed(words, 8), printed([*words[:150], "other", *words[151:]], 7))
    assert re.findall(r"\[-.*?\+}", reply) == ["[-word150-]{+other+}"]
    assert (notes(reply), len(rows(reply))) == (["@@ page 3"], 1)


CLAUSES = [
    "1.13. Goods are what the order lists.",
    "1.14. Control means the power to direct an entity, whether by contract or otherwise, as set out in "
    "Section 2.1. It also means ownership, direct or not, by one party or several, "
    "of more than {} percent of its shares.",
    "(a) An option to buy shares counts as ownership if its holder can use it within {} days.",
]


def test_a_passage_begins_with_its_paragraphs_number_and_a_row_with_its_first_cell(compare):
    import docx

    def written(figure, table):
        document = docx.Document()
        for clause in (*CLAUSES[:2], "It is not changed.", CLAUSES[2], "Prices:"):
            document.add_paragraph(clause.format(figure))
        for row, cells in zip(document.add_table(len(table), 3).rows, table, strict=True):
            for cell, text in zip(row.cells, cells.split(), strict=True):
                cell.text = text
        document.save(saved := io.BytesIO())
        return saved.getvalue()

    old = written(50, ["Item Units Price", "Bolt 3 1", "Nut 4 7"])
    new = written(40, ["Item Units Price", "Bolt 3 1", "Pin 1 1", "Nut 4 9"])
    assert [text for _, text in rows(compare(".docx", old, new, context=0))] == [
        "1.14. Control means the …more than [-50-]{+40+} percent of…",
        "[after 1.14. Control means the] (a) An option to …it within [-50-]{+40+} days.",
        "| Pin | 1 | 1 |",
        "(Nut) Price: 7 → 9",
    ]


def test_a_wrapped_line_follows_its_clause_across_pages_and_not_one_that_it_refers_to(compare):
    from reportlab.pdfgen.canvas import Canvas

    def printed(figure):
        canvas = Canvas(saved := io.BytesIO())
        lines = [
            CLAUSES[0],
            *re.split(r"(?<=entity,) |(?<=Section) |(?<=several,) ", CLAUSES[1].format(figure)),
        ]
        for at, line in enumerate(lines):
            canvas.drawString(50, 700 - 14 * at, line)
            if at == 3:
                canvas.showPage()
        canvas.save()
        return saved.getvalue()

    [(_, text)] = rows(compare(".pdf", printed(50), printed(40)))
    assert text == "[after 1.14. Control means the] of more than [-50-]{+40+} percent of its shares."


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_one_cell_in_a_sheet_of_10000_rows_takes_under_1_kb(compare):
    table = [["sku", "units", "price"], *([f"A{n}", n % 7, n] for n in range(10_000))]
    old = workbook(Q1=table[:3], Q2=table)
    table[7001][2] = 9.5
    reply = compare(".xlsx", old, workbook(Q1=table[:3], Q2=table))
    assert reply.split("\n") == [
        "old.xlsx → new.xlsx · 1 cell changed",
        "# @@ Q2",
        "~7002\t(A7000) price: 7000 → 9.5",
        "[end]",
    ]


def test_rows_are_matched_when_they_move_and_columns_by_name(compare):
    old = 'id,name,qty\n1,ash,5\n2,"two\nlines",6\n3,cedar,7\n4,elm,8\n'
    new = 'id;qty;note;name\n4;8;;elm\n1;5;x;ash\n2;9;;"two\nlines"\n5;1;new;fir\n'
    reply = compare(".csv", old, new)
    assert sorted(rows(reply)) == [("+6", "5,1,new,fir"), ("-5", "3,cedar,7"), ("~4", "(2) qty: 6 → 9")]
    assert {"columns added: note", "1 row moved, unchanged"} <= set(notes(reply))


def test_a_table_is_compared_across_formats(root, kit):
    write(
        root,
        {
            "a.csv": "sku,units\nA,1\nB,2\n",
            "b.xlsx": workbook(R=[["x"]], S=[["sku", "units"], ["A", 1], ["B", 3]]),
        },
    )
    assert rows(kit.diff("a.csv", "b.xlsx")) == [("~3", "(B) units: 2 → 3")]


def test_a_database_tells_null_from_empty_text_and_names_new_tables(root, kit):
    for name, more in (("a.db", ""), ("b.db", "UPDATE t SET v = '' WHERE id = 2; CREATE TABLE u(x);")):
        with closing(sqlite3.connect(root / name)) as database:
            database.executescript(f"CREATE TABLE t(id, v); INSERT INTO t VALUES (1, 'x'), (2, NULL); {more}")
    reply = kit.diff("a.db", "b.db")
    assert rows(reply) == [("~2", '(2) v: (empty) → ""'), ("+2", "table,u,u,3,CREATE TABLE u(x)")]
    assert "u was added" in reply


@pytest.mark.parametrize("suffix", [".json", ".yaml"])
def test_values_come_under_their_pointers(compare, suffix):
    items = [{"id": n, "kind": "box", "size": 1} for n in range(3)]
    old = json.dumps({"on/off": 1, "gone": [1], "items": items})
    items[1:2] = [{"id": 9}, items[1] | {"size": 2}]
    reply = compare(suffix, old, json.dumps({"items": items, "on/off": True}, indent=2))
    assert rows(reply) == [
        ("~/on~1off", "1 → true"),
        ("-/gone", "[1]"),
        ("+/items/1", '{"id": 9}'),
        ("~/items/2/size", "1 → 2"),
    ]


def test_a_comment_is_not_lost_beside_a_value_and_layout_alone_is_said(compare):
    assert rows(compare(".yaml", "a: 1\nb: 2 # old\n", "a: 3\nb: 2 # new\n"))[1:] == [
        ("-2", "b: 2 # old"),
        ("+2", "b: 2 # new"),
    ]
    value = dict.fromkeys(map(str, range(50)))
    reply = compare(".json", json.dumps(value), json.dumps(value, indent=1))
    assert ("only formatting" in header(reply), rows(reply)) == (True, [])
    assert rows(compare(".json", '{"a": 1', '{"a": 2')) == [("-1", '{"a": 1'), ("+1", '{"a": 2')]


def test_a_notebook_is_compared_without_its_counts_and_metadata(compare):
    def notebook(sources, run):
        plot = {"output_type": "display_data", "data": {"image/png": "AAAA"}}
        cells = [
            {
                "cell_type": "code",
                "id": f"{run}{at}",
                "execution_count": run + at,
                "source": text,
                "outputs": [plot],
            }
            for at, text in enumerate(sources)
        ]
        return json.dumps({"cells": cells, "metadata": {"run": run}, "nbformat": 4})

    reply = compare(".ipynb", notebook(["a = 1", "b = 2"], 1), notebook(["a = 1", "b = 3"], 7), context=0)
    assert reply.split("\n")[1:-1] == ["# @@ cell 2", "-1\tb = 2", "+1\tb = 3"]
    assert "only formatting, metadata" in header(compare(".ipynb", notebook(["a"], 1), notebook(["a"], 2)))


def test_folders_give_each_file_with_its_counts_and_then_the_changes(root, kit):
    body = "".join(f"line {number}\n" for number in range(10))
    write(root / "a", {"same": "1\n", "gone": "2\n", "edit": "3\n", "was": body, "data": b"\0\1\2"})
    write(
        root,
        {
            "b.zip": zipped(
                {"same": "1\n", "new": "4\n", "edit": "5\n", "is": body + "x\n", "data": b"\0\1\3"}
            )
        },
    )
    reply = kit.diff("a", "b.zip", context=0)
    assert rows(reply)[:5] == [
        ("data", "modified · binary 3 B → binary 3 B"),
        ("edit", "modified · +1 -1"),
        ("gone", "deleted · +0 -1"),
        ("is", "renamed from was · +1 -0"),
        ("new", "added · +1 -0"),
    ]
    assert rows(reply)[5:] == [("-1", "3"), ("+1", "5"), ("-1", "2"), ("+11", "x"), ("+1", "4")]
    assert "the bytes differ from offset 2" in reply


def test_footers_show_every_file_and_change_once(root):
    for number in range(60):
        write(root, {f"{side}/{number}.txt": f"{side} {number}\n" * number for side in "ab"})
    pages = follow(Toolkit(root, budget=1000), "diff", path="a", other="b")
    assert joined(pages) == rows(Toolkit(root, budget=100_000).diff("a", "b"))
    assert all(re.fullmatch(r"# \d+\.txt", page.split("\n")[1]) for page in pages[3:])


@needs_git
def test_a_commit_begins_with_its_whole_message_and_a_path_narrows_it(root, kit):
    body = "".join(f"line {number}\n" for number in range(10))
    commit(root, {"a.txt": body, "d/b.txt": "1\n"})
    id = commit(root, {"a.txt": None, "c.txt": body + "x\n", "d/b.txt": "2\n"}, "Subject\n\nFirst.\nSecond.")
    reply = kit.diff("HEAD:d")
    assert notes(reply)[0].startswith(f"commit {id}")
    assert notes(reply)[1:5] == ["    Subject", "", "    First.", "    Second."]
    assert rows(reply) == [("d/b.txt", "modified · +1 -1"), ("-1", "1"), ("+1", "2")]
    assert rows(kit.diff("HEAD:c.txt", context=0)) == [("+11", "x")]
    assert rows(kit.diff("HEAD~", "HEAD")) == rows(kit.diff("HEAD~..HEAD:")) == rows(kit.diff("HEAD"))


@needs_git
def test_a_working_path_is_compared_with_head_though_deleted_or_in_an_archive(root, kit):
    commit(root, {"d/a.txt": "1\n", "z.zip": zipped({"m": "old\n"})})
    write(root, {"d/a.txt": None, "z.zip": zipped({"m": "new\n"})})
    (root / "d").rmdir()
    assert rows(kit.diff("d/a.txt")) == rows(kit.diff("d"))[1:] == [("-1", "1")]
    assert rows(kit.diff("z.zip/m")) == rows(kit.diff("z.zip"))[1:] == [("-1", "old"), ("+1", "new")]
    assert failure(kit, "diff", path="never.txt").kind == "not_found"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"path": "a.py", "other": "d"}, "two files or two folders"),
        ({"path": "a.py", "other": "d/b.py", "part": "mian"}, "Did you mean main?"),
        ({"path": "a.py", "other": "d/b.py", "start": 99}, "past the end"),
        ({"path": "a.py"}, "no git repository"),
    ],
)
def test_a_mistake_gets_the_way_forward(root, kit, arguments, words):
    write(root, {"a.py": "def main(): 1\n", "d/b.py": "def main(): 2\n"})
    assert words in failure(kit, "diff", **arguments).message


def test_an_operators_own_tool_of_the_name_wins(tmp_path, root):
    write(tmp_path, {"tools/diff.py": "def run() -> str:\n    return 'mine'\n"})
    kit = Toolkit(root, tools_dir=tmp_path / "tools")
    assert kit.call("diff") == "mine"
    assert [tool.name for tool in kit.tools].count("diff") == 1


@pytest.mark.parametrize(("lines", "first_page"), [(2, 12 + 12 * 4), (200, 12)])
def test_a_large_change_of_many_files_shows_their_list_alone_first(root, kit, lines, first_page):
    for side in ("old", "new"):
        (root / side).mkdir()
        for number in range(12):
            (root / side / f"{number}.txt").write_text("".join(f"{side} {n}\n" for n in range(lines)))
    pages = follow(kit, "diff", path="old", other="new")
    assert len(rows(pages[0])) == first_page
    assert sum(len(rows(page)) for page in pages) == 12 + 12 * 2 * lines


def test_between_two_formats_only_words_count(root, kit):
    import docx
    from reportlab.pdfgen.canvas import Canvas

    document, canvas = docx.Document(), Canvas(str(root / "signed.pdf"))
    for number, title in enumerate(("Term", "Notice", "Law"), 1):
        text = f"Each <party> agrees to what this clause says, and will do so within {number}0 days."
        document.add_heading(f"{number}. {title}", 2)
        document.add_paragraph(text)
        canvas.drawString(72, 800 - 60 * number, f"{number}. {title}")
        canvas.drawString(72, 780 - 60 * number, text.replace("20", "90"))
    document.save(root / "draft.docx")
    canvas.save()
    assert re.findall(r"\[-.*?-\]|\{\+.*?\+\}", kit.diff("draft.docx", "signed.pdf")) == ["[-20-]", "{+90+}"]
