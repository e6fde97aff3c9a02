import datetime
import re

import pytest
import xlwt
from openpyxl.comments import Comment
from replies import CORPORA, failure, follow, header, joined, labels, needs_corpora, notes, rows, texts
from samples.documents import with_member, zip_of
from samples.tables import ledger, ods_of, xls_of, xlsb_of, xlsx_of

from lookonly import Toolkit
from lookonly._formats.spreadsheet.table import SheetTable
from lookonly._fs.files import MemoryFile

WRITERS = {"xlsx": xlsx_of, "xls": xls_of, "xlsb": xlsb_of, "ods": ods_of}
SHEET_XML = "xl/worksheets/sheet1.xml"
DAY = datetime.date(2025, 3, 1)
REPORT = [[], [None, "Stock report"], [], [None, "day", "item", "count"], [None, DAY, "pear, ripe", 3.0]]
REPORT += [[], [None, DAY, None, 2.5]]

each_format = pytest.mark.parametrize("suffix", WRITERS)


@pytest.fixture
def read(root, kit):
    def read(data, name="a.xlsx", **arguments):
        (root / name).write_bytes(data)
        return kit.read(name, **arguments)

    return read


@each_format
def test_rows_are_csv_under_the_sheets_own_numbers(read, kit, suffix):
    reply = read(WRITERS[suffix]({"Stock": REPORT}), f"a.{suffix}")
    assert rows(reply) == [
        ("2", "Stock report"),
        ("4", "day,item,count"),
        ("5", '2025-03-01,"pear, ripe",3'),
        ("7", "2025-03-01,,2.5"),
    ]
    assert notes(reply) == ["Stock", "Rows begin at column B."]
    assert notes(kit.read(f"a.{suffix}", start=-1))[-1] == "columns (row 4): day,item,count"
    assert rows(kit.outline(f"a.{suffix}")) == [
        ("Stock", "2 rows, B4:D7, header in row 4 · day date, item text, count number")
    ]


@each_format
def test_footers_show_every_row_of_every_sheet_once(root, suffix):
    sheets = ledger("figs") | {"Long": [[number, "x"] for number in range(1500)]}
    (root / "a.bin").write_bytes(WRITERS[suffix](sheets))
    lines = joined(follow(Toolkit(root, budget=2000), "read", path="a.bin"))
    assert [int(label) for label, _ in lines] == [
        number for table in sheets.values() for number in range(1, len(table) + 1)
    ]


def test_moments_keep_their_kind(read):
    cells = [
        datetime.datetime(2025, 3, 1, 9, 30, 15),
        datetime.time(9, 30),
        datetime.timedelta(hours=30),
        datetime.date(1850, 3, 4),
        True,
        12_345_678_901_234,
        "two\nlines",
    ]
    assert texts(read(xlsx_of({"S": [cells]}))) == [
        '2025-03-01 09:30:15,09:30:00,30:00:00,1850-03-04,true,12345678901234,"two␊lines"'
    ]


@pytest.mark.parametrize(("make", "suffix"), [(xls_of, "xls"), (xlsb_of, "xlsb")])
def test_dates_before_1900_are_dates_in_the_binary_formats(root, kit, make, suffix):
    early = [datetime.date(1850, 3, 4), datetime.date(1776, 7, 4)]
    (root / f"a.{suffix}").write_bytes(make({"S": [[*early, -5], [early[0], "x", -0.25]]}))
    assert texts(kit.read(f"a.{suffix}")) == ["1850-03-04,1776-07-04,-5", "1850-03-04,x,-0.25"]


def test_a_stray_cell_in_the_far_corner_leaves_the_sheet_readable(root, kit):
    rows = [[None, "day", None, "n"], [None, datetime.date(1850, 3, 4), None, "#N/A"]]
    book = xlsx_of({"Other": [[0]], "S": rows}, lambda book: book["S"].cell(10_000, 1 << 14, "stray"))
    (root / "a.xlsx").write_bytes(book)
    assert texts(kit.read("a.xlsx", part="S")) == ["day,,n", "1850-03-04,,#N/A", "," * 16_382 + "stray"]


def test_what_is_hidden_is_named_and_shown(read, kit):
    def hide(book):
        book["Secret"].sheet_state = "hidden"
        book["Open"].row_dimensions[2].hidden = book["Open"].column_dimensions["B"].hidden = True

    reply = read(xlsx_of({"Open": [[1, 2], [3, 4]], "Secret": [[5]]}, hide))
    assert "hidden: Secret" in header(reply)
    assert texts(reply) == ["1,2", "3,4", "5"]
    assert notes(reply)[1].endswith("row 2; column B.")
    assert texts(kit.outline("a.xlsx"))[1].startswith("hidden")


def test_a_formula_with_no_stored_value_is_shown(read):
    reply = read(xlsx_of({"S": [[1, 2, "=A1+B1"], [], [None, '=IF(A1<2,"a","b")']]}))
    assert rows(reply) == [("1", "1,2,=A1+B1"), ("3", ',"=IF(A1<2,""a"",""b"")",')]
    assert "2 formulas (first at C1)" in notes(reply)[1]


def with_cells(cells):
    """A workbook whose one sheet has this XML for its rows."""
    return with_member(
        xlsx_of({"S": [[1]]}), SHEET_XML, lambda xml: re.sub(rb"<row.*</row>", lambda _: cells.encode(), xml)
    )


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ('<row r="1"><c r="A1"><f>1+1</f><v>2</v></c></row>', ["2"]),
        ('<row r="1"><c r="A1"><f>1+1</f><v>0</v></c></row>', ["=1+1"]),  # as XlsxWriter leaves it
        ('<row r="1"><c r="A1"><v>1</v></c><c r="B1" t="str"><f>""</f><v></v></c></row>', ["1"]),
        ('<row r="1"><c r="A1" t="e"><f>1/0</f><v>#DIV/0!</v></c></row>', ["#DIV/0!"]),
        ('<row><c><v>1</v></c></row><row><c><v>2</v></c><c t="e"><v>#N/A</v></c></row>', ["1", "2,#N/A"]),
        (
            '<row r="1"><c r="A1"><f t="shared" ref="A1:A2" si="0">B1*$C$1&amp;LOG10(D$1)</f><v/></c></row>'
            '<row r="2"><c r="A2"><f t="shared" si="0"/><v/></c></row>',
            ["=B1*$C$1&LOG10(D$1)", "=B2*$C$1&LOG10(D$1)"],
        ),
    ],
)
def test_formulas_and_errors_as_programs_store_them(read, cells, shown):
    assert texts(read(with_cells(cells))) == shown


def test_errors_are_shown_in_the_other_formats_too(read):
    xls = xls_of({"S": [[1]]}, lambda book: book.get_sheet(0).row(0).set_cell_error(1, "#DIV/0!"))
    error = b'<table:table-cell office:value-type="string" office:string-value="" calcext:value-type="error">'
    ods = ods_of({"S": [[1, error + b"<text:p>#DIV/0!</text:p></table:table-cell>"]]})
    for name, data in {"a.xls": xls, "a.ods": ods, "a.xlsb": xlsb_of({"S": [[1, b"\7"]]})}.items():
        assert texts(read(data, name)) == ["1,#DIV/0!"]


def test_uncalculated_formulas_in_the_other_formats(read):
    ods = ods_of({"S": [[1, b'<table:table-cell table:formula="of:=SUM([.A1:.A3])"/>']]})
    assert texts(read(ods, "a.ods")) == ["1,=SUM(A1:A3)"]
    assert "1 formula (at B1)" in notes(read(xls_of({"S": [[1, xlwt.Formula("A1*2")]]}), "a.xls"))[1]


def test_comments_and_merges_are_kept(read):
    def annotate(book):
        book["S"]["B2"].comment = Comment("check\nthis", "Kim")
        book["S"].merge_cells("A1:B1")

    reply = read(xlsx_of({"S": [["Both"], [1, 2]]}, annotate))
    assert texts(reply)[1] == "1,2 [comment on B2 by Kim: check this]"
    assert "A1:B1" in notes(reply)[1]


def test_typed_rows_leave_out_the_title_and_name_what_is_doubtful():
    table = [["Report"], [], [None, "day", "n"], [None, DAY, 1], [None, DAY, "#N/A"], [None, "Total", 1]]
    found = SheetTable(MemoryFile(xlsx_of({"S": table}), "a.xlsx", "a.xlsx", object()), "S", 0, False)
    assert [column.name for column in found.columns()] == ["day", "n"]
    assert list(found.rows()) == [[DAY, 1], [DAY, None], ["Total", 1]]
    assert [
        word in note
        for word, note in zip(("Report", "C5", "total"), map(str, found.omissions()), strict=True)
    ] == [True] * 3


def test_a_sheets_outline_lists_its_columns(read, kit):
    read(xlsx_of(ledger("figs")))
    assert rows(kit.outline("a.xlsx", part="depots"))[1:] == [
        ("Depots.name", "column A · text"),
        ("Depots.capacity", "column B · integer"),
        ("Depots.remark", "column C · text"),
    ]
    assert "Orders, Depots" in failure(kit, "read", path="a.xlsx", part="Q5").message


def test_a_workbook_in_an_archive_is_read(read, kit):
    read(zip_of({"in.xlsx": xlsx_of({"S": [[1, 2]]})}), "a.zip")
    assert texts(kit.read("a.zip/in.xlsx")) == ["1,2"]


@each_format
def test_a_truncated_workbook_is_called_that(root, kit, suffix):
    data = WRITERS[suffix](ledger("figs"))
    (root / f"a.{suffix}").write_bytes(data[: len(data) // 2])
    error = failure(kit, "read", path=f"a.{suffix}")
    assert error.kind == "bad_format" and "truncated" in error.message


def test_a_corrupt_sheet_spares_the_others(root, kit):
    data = with_member(xlsx_of(ledger("figs")), SHEET_XML, lambda xml: xml[:2000])
    (root / "a.xlsx").write_bytes(data)
    assert 'sheet "Orders"' in failure(kit, "read", path="a.xlsx").message
    assert len(rows(kit.read("a.xlsx", part="Depots"))) == 21
    assert labels(kit.outline("a.xlsx")) == ["Orders", "Depots"]


def test_an_encrypted_workbook_is_called_that(root, kit):
    manifest = b'<manifest:manifest xmlns:manifest="m"><manifest:file-entry><manifest:encryption-data/>'
    manifest += b"</manifest:file-entry></manifest:manifest>"
    (root / "a.ods").write_bytes(
        with_member(ods_of({"S": [[1]]}), "META-INF/manifest.xml", lambda _: manifest)
    )
    # The record after the first becomes FILEPASS.
    (root / "a.xls").write_bytes(xls_of({"S": [[1]]}).replace(b"\xe1\0\2\0\xb0\4", b"\x2f\0\2\0\1\0", 1))
    for name in ("a.ods", "a.xls"):
        assert "encrypted" in failure(kit, "read", path=name).message


def test_bombs_are_refused(root, kit):
    data = bytearray(xlsx_of({"S": [[1]]}))
    entry = data.index(b"PK\1\2")
    data[entry + 24 : entry + 28] = (3 << 30).to_bytes(4, "little")
    (root / "zip.xlsx").write_bytes(data)
    (root / "far.xlsx").write_bytes(xlsx_of({"S": [[1] * 200]}, lambda book: book["S"].cell(1 << 20, 1, 1)))
    wide = b'<table:table-cell table:number-columns-repeated="16000" '
    wide += b'office:value-type="float" office:value="1"/>'
    tall = b'<table:table-row table:number-rows-repeated="1000000">'
    ods = with_member(
        ods_of({"S": [[wide]]}), "content.xml", lambda xml: xml.replace(b"<table:table-row>", tall)
    )
    (root / "repeats.ods").write_bytes(ods)
    for name in ("zip.xlsx", "far.xlsx", "repeats.ods"):
        assert failure(kit, "read", path=name).kind == "too_large"


def test_an_entity_bomb_is_called_that(root, kit):
    def arm(xml):
        return b'<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>' + xml.replace(b">hi<", b">&b;<")

    (root / "a.ods").write_bytes(with_member(ods_of({"S": [["hi"]]}), "content.xml", arm))
    assert "entity bomb" in failure(kit, "read", path="a.ods").message


def test_a_sheet_answers_to_its_own_spelling(read):
    assert texts(read(xlsx_of({"A": [[1]], "Q1  sales": [[2]]}), part="Q1  sales")) == ["2"]


@needs_corpora
def test_public_workbooks_read_or_are_encrypted():
    kit = Toolkit(CORPORA / "documents")
    paths = [*(CORPORA / "documents/calamine").iterdir(), *(CORPORA / "documents/markitdown").glob("*.xls*")]
    for path in paths:
        if "pass" in path.name:
            assert "encrypted" in failure(kit, "read", path=str(path)).message
        else:
            follow(kit, "read", path=str(path))
            assert labels(kit.outline(str(path)))
    assert texts(kit.read("calamine/errors.xlsx"))[:2] == ["#DIV/0!", "#NAME?"]
    assert texts(kit.read("calamine/date_1904.xlsx"))[0] == "2021-01-01,15"
