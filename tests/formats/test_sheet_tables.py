"""Sheets as people build them: what is a table, a header, a label and a total."""

import csv
import datetime
import random
import re
from collections import namedtuple

import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from replies import CORPORA, failure, follow, hits, joined, labels, needs_corpora, notes, rows, texts
from samples.documents import with_member
from samples.tables import merging, ods_of, xls_of, xlsb_of, xlsx_of

from lookonly import Toolkit

SALES = [["region", "units", "value"], ["North", 10, 1.5], ["South", 20, 2.5]]
STAFF = [["name", "role", "age"], ["Kim", "cook", 41], ["Lee", "clerk", 29]]


@pytest.fixture
def ask(root, kit):
    def ask(sheet, sql="FROM t", *merges):
        (root / "a.xlsx").write_bytes(xlsx_of({"S": sheet}, merging(*merges)))
        return kit.query("a.xlsx", sql)

    return ask


def columns(reply):
    return next(csv.reader([notes(reply)[-1].removeprefix("columns: ")]))


def note_on(reply, words):
    (found,) = [note for note in notes(reply) if words in note]
    return found


def without(reply, words="total"):
    """The FROM clause, with any WHERE, that the note on these rows offers."""
    call = note_on(reply, words).partition(" out: ")[2]
    return call if call.startswith("FROM") else f"FROM t {call}"


GROUPS = [["region", "item", "units"], ["North", "bolt", 10], [None, "nut", 20], [None, "pin", 30]]
GROUPS += [["South", "bolt", 1], [None, "nut", 2]]


def spanning(text, height):
    opening = f'<table:table-cell office:value-type="string" table:number-rows-spanned="{height}">'
    return f"{opening}<text:p>{text}</text:p></table:table-cell>".encode()


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "xlsb", "ods"])
def test_merged_labels_fill_down(root, kit, suffix):
    def merge(book):
        book.get_sheet(0).merged_ranges.extend([(1, 3, 0, 0), (4, 5, 0, 0)])

    spans = {"North": spanning("North", 3), "South": spanning("South", 2)}
    data = {
        "xlsx": lambda: xlsx_of({"S": GROUPS}, merging("A2:A4", "A5:A6")),
        "xls": lambda: xls_of({"S": GROUPS}, merge),
        "xlsb": lambda: xlsb_of({"S": GROUPS}, merges=[(1, 3, 0, 0), (4, 5, 0, 0)]),
        "ods": lambda: ods_of({"S": [[spans.get(cell, cell) for cell in row] for row in GROUPS]}),
    }[suffix]()
    (root / f"a.{suffix}").write_bytes(data)
    reply = kit.query(f"a.{suffix}", "SELECT region, sum(units) FROM t GROUP BY 1 ORDER BY 1")
    assert texts(reply) == ["North,60", "South,3"]
    assert texts(kit.query(f"a.{suffix}", 'FROM "S!A3:C4"')) == ["North,nut,20", "North,pin,30"]


def test_labels_that_are_not_merged_stay_empty_with_the_way_to_fill_them(ask, kit):
    call = note_on(ask(GROUPS), "label above").partition("down: ")[2]
    assert texts(kit.query("a.xlsx", f"SELECT {call} FROM t")) == ["North"] * 3 + ["South"] * 2


def test_a_merged_amount_is_counted_once(ask):
    sheet = [["year", "item", "freight"], [2024, "bolt", 50], [None, "nut", None]]
    assert texts(ask(sheet, "FROM t", "A2:A3", "C2:C3")) == ["2024,bolt,50", "2024,nut,"]


YEARS = [["region", 2024, None, 2025], [None, "units", "value", "units", "value"], ["North", 1, 10, 2, 20]]
JOINED = ["region", "2024 units", "2024 value", "2025 units", "2025 value"]


@pytest.mark.parametrize(
    ("sheet", "merges", "names"),
    [
        (YEARS, ["A1:A2", "B1:C1", "D1:E1"], JOINED),
        (YEARS, [], JOINED),
        ([["Report"], [], *YEARS], ["A1:E1", "B3:C3", "D3:E3"], JOINED),
        (
            [[None, "Sales"], ["region", 2023, 2024], ["North", 5, 6]],
            ["B1:C1"],
            ["region", "Sales 2023", "Sales 2024"],
        ),
        (
            [["id", "Name"], [None, "first", "last"], ["a", "Kim", "Lee"]],
            ["A1:A2", "B1:C1"],
            ["id", "Name first", "Name last"],
        ),
        (
            [["region", "Actual"], [None, "H1", None, "H2"], [None, "in", "out", "in", "out"], YEARS[2]],
            ["A1:A3", "B1:E1", "B2:C2", "D2:E2"],
            ["region", "Actual H1 in", "Actual H1 out", "Actual H2 in", "Actual H2 out"],
        ),
        # A merged title, and a merged name over data, join nothing.
        ([["Report"], *SALES[:2]], ["A1:C1"], SALES[0]),
        ([["Report"], *SALES[:2]], ["A1:B1"], SALES[0]),
        ([["age", "name"], [41, "Kim", "Lee"]], ["B1:C1"], ["age", "name", "column_3"]),
    ],
)
def test_a_header_of_several_rows_is_joined(ask, sheet, merges, names):
    reply = ask([*sheet, sheet[-1]], "FROM t", *merges)
    assert columns(reply) == names
    assert len(rows(reply)) == 2


def test_a_joined_header_names_the_call_that_parts_it(ask, kit):
    call = note_on(ask(YEARS, "FROM t", "B1:C1", "D1:E1"), "join rows 1-2").partition("alone: ")[2]
    assert texts(kit.query("a.xlsx", call)) == [",units,value,units,value", "North,1,10,2,20"]


def test_stacked_tables_are_named_and_kept_apart(ask, kit):
    total = ["Total", 30, 4]
    sheet = [["Year 2024"], *SALES, total, [], ["2025"], *SALES, [], [], *STAFF, [], ["Source: the till"]]
    reply = ask(sheet, "SELECT sum(units) FROM t")
    assert '"S table 2" (A8:C10), "S table 3" (A13:C15)' in note_on(reply, "only the table at A2:C5")
    assert texts(kit.query("a.xlsx", f"SELECT sum(units) {without(reply)}")) == ["30"]
    names = ["S", "S table 2", "S table 3"]
    assert labels(kit.outline("a.xlsx")) == texts(kit.query("a.xlsx", "SHOW TABLES")) == names
    staff = kit.query(".", "FROM 'a.xlsx/S table 3'")
    assert texts(staff) == ["Kim,cook,41", "Lee,clerk,29"]
    assert "Source: the till" in note_on(staff, "1 note row")
    assert labels(kit.read("a.xlsx", part="table 3")) == ["13", "14", "15", "17"]
    assert rows(kit.read("a.xlsx", part="S table 3.age")) == [("14", "41"), ("15", "29")]
    assert "S table 3" in failure(kit, "query", path=".", sql="FROM 'a.xlsx/S table 4'").message


def test_tables_side_by_side_are_kept_apart_if_their_lengths_differ(ask, kit):
    left = [*SALES, ["East", 1, 1], ["West", 2, 2]]
    reply = ask([[*one, None, *other] for one, other in zip(left, [*STAFF, [], []], strict=True)])
    assert columns(reply) == SALES[0]
    assert texts(kit.query("a.xlsx", 'SELECT sum(age) FROM "S table 2"')) == ["70"]
    reply = ask([[*one, None, *other] for one, other in zip(SALES, STAFF, strict=True)])
    assert columns(reply) == SALES[0] + STAFF[0]
    assert 'FROM "S!E1:G3"' in note_on(reply, "may be another table")


def test_a_summary_above_the_main_table_is_a_table_too(ask, kit):
    wide = [[*"abcdef"], *([[1, 2, 3, 4, 5, 6]] * 8)]
    assert len(rows(ask([["what", "n"], ["in", 1], ["out", 2], [], *wide]))) == 8
    assert texts(kit.query("a.xlsx", 'FROM "S table 2"')) == ["in,1", "out,2"]


@pytest.mark.parametrize(
    "more",
    [
        [[], ["East", 1, 1.5], ["West", 2, 2.5]],
        [[], ["Abroad"], ["East", 1, 1.5]],
        [[], ["East", "—", "—"], ["West", 2, 2.5]],
        [[], ["East", "n/a", "n/a"], ["West", 2, 2.5]],
        [[], ["East", "closed", "closed"], ["West", 2, 2.5]],
        [[], ["East", "closed", None], ["West", 2, 2.5]],
        [["East"]],
    ],
)
def test_a_gap_alone_does_not_end_a_table(ask, more):
    assert len(rows(ask(SALES + more))) == 2 + len(list(filter(None, more)))


@pytest.mark.parametrize(
    ("body", "flagged"),
    [
        ([["a", 1], ["b", 2], ["Subtotal", 3], ["c", 4], ["Subtotal", 4], ["Grand total:", 7]], "4, 6-7"),
        ([["a", 1], ["b", 2], ["North Total", 3], ["c", 4]], "4"),
        ([["a", 1], ["b", 2], ["Total fruit", 3], ["Total Recall", 4]], "4"),
        ([["a", 1], ["b", 2], ["c", 4], [None, 7]], "5"),
        ([["a", 1], ["b", 2], ["c", 4], ["合計", 7]], "5"),
        ([["a", 1], ["b", 2], ["both", "=SUM(B2:B3)"], ["c", 4], ["all", "=B4+B5"]], "4, 6"),
        ([["a", 1], [None, 2], ["c", 4], [None, "=SUBTOTAL(9,B2:B4)"]], "5"),
    ],
)
def test_totals_are_flagged_with_the_way_to_leave_them_out(ask, kit, body, flagged):
    reply = ask([["what", "n"], *body])
    assert len(rows(reply)) == len(body)
    assert re.match(f"Rows? {flagged} looks? like", note_on(reply, "kept as data"))
    assert texts(kit.query("a.xlsx", f"SELECT sum(n), count(*) {without(reply, 'kept as data')}")) == ["7,3"]


def test_sums_across_and_running_sums_are_not_totals(ask):
    sheet = [["a", "b", "both", "so far"]]
    sheet += [[row, 2, f"=SUM(A{row}:B{row})", f"=SUM(A$2:A{row})"] for row in (2, 3, 4)]
    assert "total" not in ask(sheet)


def test_a_repeated_header_is_flagged(ask, kit):
    reply = ask(SALES + SALES)
    assert texts(kit.query("a.xlsx", f"SELECT count(*) {without(reply, 'repeats the header')}")) == ["4"]


def test_options_are_obeyed_or_refused(ask, kit):
    def query(options):
        return kit.query("a.xlsx", f"FROM read_xlsx('t', {options})")

    ask([[], *STAFF, ["x", "y", 0], *SALES])
    assert columns(query("skip=5")) == SALES[0]
    assert texts(query("skip=5")) == ["North,10,1.5", "South,20,2.5"]
    assert texts(query("skip=5, header=false"))[0] == "region,units,value"
    assert texts(query("header=false"))[0] == "name,role,age"
    assert columns(query("skip=6, header=true")) == ["North", "10", "1.5"]
    assert rows(query("skip=99")) == []
    for options in ("delim=';'", "skip='x'", "header='maybe'"):
        sql = f"FROM read_xlsx('t', {options})"
        assert failure(kit, "query", path="a.xlsx", sql=sql).kind == "bad_argument"


def test_ranges_names_and_columns_are_parts_and_tables(root, kit):
    def name(book):
        book["Q1 sales"].add_table(Table(displayName="Sales", ref="A2:C4"))
        book.defined_names["Amounts"] = DefinedName("Amounts", attr_text="'Q1 sales'!$B$3:$C$4")

    (root / "a.xlsx").write_bytes(xlsx_of({"Cover": STAFF, "Q1 sales": [["Report"], *SALES]}, name))
    assert labels(kit.outline("a.xlsx")) == ["Cover", "Q1 sales", "Sales", "Amounts"]
    for part in ("Amounts", "Q1 sales!B3:C4", "'Q1 sales'!$B$3:$C$4", "q1 sales!b3:z"):
        assert rows(kit.read("a.xlsx", part=part)) == [("3", "10,1.5"), ("4", "20,2.5")]
        assert texts(kit.query("a.xlsx", f'FROM "{part}"')) == ["10,1.5", "20,2.5"]
    assert texts(kit.query("a.xlsx", "SELECT sum(units) FROM sales")) == ["30"]
    assert texts(kit.query(".", "FROM 'a.xlsx/Cover!A1:A2'")) == ["Kim"]
    assert rows(kit.read("a.xlsx", part="Q1 sales.units")) == [("3", "10"), ("4", "20")]
    assert texts(kit.read("a.xlsx", part="role")) == ["cook", "clerk"]
    assert "Q1 sales.units" in failure(kit, "read", path="a.xlsx", part="Q1 sales.unit").message
    assert (
        rows(kit.read("a.xlsx", part="Cover!X1:Z9")) == rows(kit.query("a.xlsx", 'FROM "Cover!X1:Z9"')) == []
    )


def test_subtotals_are_flagged_by_their_label_when_an_amount_is_stored_as_text(root, kit):
    group = [["Ash", 1, "1,200.00"], ["Total Oil", 2, 5], ["Subtotal: Parks", None, 1205]]
    sheets = {name: [[f"Payments, {name}"], [], ["name", "ref", "amount"], *group * 2] for name in "ABCDE"}
    (root / "a.xlsx").write_bytes(xlsx_of(sheets))
    condition = re.search(r"rows 6, 9 look like totals \(for the rest: (.*?)\) ·", kit.outline("a.xlsx"))[1]
    union = " UNION ALL ".join(f"FROM {name}" for name in sheets)
    reply = kit.query("a.xlsx", f"SELECT sum(amount)::INT FROM ({union}) {condition}")
    assert texts(reply) == [str(5 * 2 * 1205)]
    assert '"Payments, A". ' in notes(reply)[0]
    assert "Likewise in a.xlsx/B, a.xlsx/C and 2 more" in notes(reply)[0]


def test_a_query_spares_the_sheets_that_it_does_not_name(root, kit):
    data = xlsx_of({"Bad": STAFF, "Good": SALES})
    (root / "a.xlsx").write_bytes(with_member(data, "xl/worksheets/sheet1.xml", lambda xml: xml[:600]))
    assert texts(kit.query("a.xlsx", "SELECT count(*) FROM Good")) == ["2"]
    assert texts(kit.query("a.xlsx", "SHOW TABLES")) == ["Bad", "Good"]


@needs_corpora
def test_a_published_report_sums_to_its_own_totals():
    kit, path = Toolkit(CORPORA / "hard-documents"), "2023-half-year-analyses-by-segment.xlsx"
    for table, total in (("t", "46293"), ('"table 2"', "45580")):
        condition = without(kit.query(path, f"FROM {table}"), "like a total").removeprefix("FROM t ")
        assert texts(kit.query(path, f'SELECT sum("Sales (a)") FROM {table} {condition}')) == [total]


Built = namedtuple("Built", "names data totals")


def messy_sheet(chance, size):
    """Return a sheet's rows and merges, and what each table on it holds."""
    sheet, merges, tables = [[]] * chance.randrange(3), [], []
    for index in range(chance.randint(1, 3)):
        sheet += [[]] * chance.randint(1, 3) * bool(index)
        if titles := [[f"Report {index}, part {line}"] for line in "ab"[: chance.randrange(3)]]:
            sheet += titles + [[]] * chance.randrange(2)
        top, amounts = len(sheet) + 1, chance.randint(2, 4)
        if chance.random() < 0.3:
            amounts, names = 4, ["group", "item", "day", "Plan in", "Plan out", "Real in", "Real out"]
            sheet += [[*names[:3], "Plan", None, "Real"], [None, None, None, "in", "out", "in", "out"]]
            merges += [f"A{top}:A{top + 1}", f"D{top}:E{top}", f"F{top}:G{top}"]
        else:
            names = ["group", "item", "day", *chance.sample(["in", "out", "net", "tax", "fee"], amounts)]
            sheet.append(names)
        data, totals = [], 0
        is_merged, has_subtotals, is_spaced = (chance.random() < 0.4 for _ in range(3))
        for group in range(chance.randint(1, 4)):
            sheet += [[]] * (is_spaced and group > 0)
            own = [
                [f"G{group}", f"item-{index}-{group}-{at}", datetime.date(2025, 1, 1 + at % 28)]
                + [chance.randint(1, 999) for _ in range(amounts)]
                for at in range(chance.randint(2, size))
            ]
            merges += [f"A{len(sheet) + 1}:A{len(sheet) + len(own)}"] * is_merged
            sheet, data = sheet + own, data + own
            if has_subtotals:
                sheet.append([f"G{group} Total", None, None, *map(sum, list(zip(*own, strict=True))[3:])])
                totals += 1
        if chance.random() < 0.5:
            sheet.append(["Total", None, None, *map(sum, list(zip(*data, strict=True))[3:])])
            totals += 1
        sheet += [[], ["Figures are provisional."]] * (chance.random() < 0.3)
        tables.append(Built(names, data, totals))
    return sheet, merges, tables


@pytest.mark.parametrize(("seed", "size"), [*((seed, 5) for seed in range(16)), (24, 700)])
def test_every_tool_agrees_on_a_messy_sheet_and_no_row_is_lost(root, kit, seed, size):
    sheet, merges, tables = messy_sheet(random.Random(seed), size)
    (root / "a.xlsx").write_bytes(xlsx_of({"S": sheet}, merging(*merges)))
    lines = dict(joined(follow(kit, "read", path="a.xlsx")))
    assert list(lines) == [str(number) for number, row in enumerate(sheet, 1) if row]
    accounted = 0
    for (name, described), table in zip(rows(kit.outline("a.xlsx")), tables, strict=True):
        reply = kit.query("a.xlsx", f'SELECT count(*) FROM "{name}"')
        count = len(table.data) + table.totals
        assert texts(reply) == [str(count)] and described.startswith(f"{count:,} rows")
        assert ("kept as data" in reply) == ("total" in described) == bool(table.totals)
        condition = without(reply, "kept as data").removeprefix("FROM t ") if table.totals else ""
        pages = follow(kit, "query", path="a.xlsx", sql=f'FROM "{name}" {condition}')
        assert columns(pages[0]) == table.names
        assert [text for _, text in joined(pages)] == [",".join(map(str, row)) for row in table.data]
        (hit,) = hits(follow(kit, "search", pattern=table.data[-1][1] + ",", path="a.xlsx"))
        assert lines[str(hit.number)] == hit.text and sheet[hit.number - 1] == table.data[-1]
        skipped = sum(map(int, re.findall(r"(\d+) (?:title|note) row", reply)))
        accounted += skipped + (2 if "header in rows" in described else 1) + count
    assert accounted == len(lines)
