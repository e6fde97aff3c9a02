"""What a cell says besides its value, and what a sheet holds outside its cells."""

import re
import zipfile
from io import BytesIO

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from replies import failure, follow, hits, labels, notes, rows, texts
from samples.documents import with_member, zip_of
from samples.tables import ods_of, xls_of, xlsb_of, xlsx_of

ADDRESS = "https://example.org/contract-17.pdf"


def formatted(suffix, cells):
    """A workbook of one column under the header `n`, given each cell's number and format."""
    if suffix == "xlsb":
        return xlsb_of({"S": [["n"], *([cell] for cell in cells)]})

    def write(book):
        for row, (number, code) in enumerate(cells, 1):
            if suffix == "xls":
                book.get_sheet(0).write(row, 0, number, xlwt.easyxf(num_format_str=code))
            else:
                book["S"].cell(row + 1, 1, number).number_format = code

    return (xls_of if suffix == "xls" else xlsx_of)({"S": [["n"]]}, write)


def members_of(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


excel_formats = pytest.mark.parametrize("suffix", ["xlsx", "xls", "xlsb"])


@excel_formats
def test_only_a_date_format_makes_a_date(root, kit, suffix):
    numbers = ["Standard", "G/標準", "#,##0 DM", "G/通用格式", "0.00E+00", "[Red]0.0", "# ?/16"]
    dates = ["yyyy-mm-dd", "d.m.yy", "[$-409]mmmm d, yyyy;@", 'yyyy"年"m"月"d"日"']
    (root / f"a.{suffix}").write_bytes(formatted(suffix, [(45000, code) for code in numbers + dates]))
    assert texts(kit.read(f"a.{suffix}"))[1:] == ["45000"] * len(numbers) + ["2023-03-15"] * len(dates)


@excel_formats
def test_leading_zeros_are_kept(root, kit, suffix):
    cells = [(2134, "00000"), (60601, "00000"), (10002, "000\\-0000"), (7, '"INV-"000'), (1234, "00")]
    (root / f"a.{suffix}").write_bytes(formatted(suffix, cells))
    shown = ["02134", "60601", "001-0002", "INV-007", "1234"]
    assert texts(kit.read(f"a.{suffix}"))[1:] == texts(kit.query(f"a.{suffix}", "FROM t")) == shown


@excel_formats
def test_currencies_in_one_column_are_told_apart(root, kit, suffix):
    cells = [
        (100, '"$"#,##0'),
        (100, "[$¥-411]#,##0"),
        (5, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]"),
    ]
    (root / f"a.{suffix}").write_bytes(formatted(suffix, cells))
    assert texts(kit.read(f"a.{suffix}"))[1:] == ["$100", "¥100", "5 €"]
    assert texts(kit.query(f"a.{suffix}", 'SELECT n + 1, "n unit" FROM t')) == ["101,$", "101,¥", "6,€"]


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ("0.0%", "% (0.15 is 15%)"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$"),
        ('0.0 "km/h"', "km/h"),
        ('"£"#,##0,"K"', "£"),
        ("#,##0_);(#,##0)", None),
    ],
)
def test_a_columns_one_unit_is_named_and_its_values_are_plain(root, kit, code, unit):
    (root / "a.xlsx").write_bytes(formatted("xlsx", [(0.15, code), (2, code)]))
    read, query = kit.read("a.xlsx"), kit.query("a.xlsx", "FROM t")
    assert texts(read) == ["n", "0.15", "2"]
    assert notes(read)[1:] == ([f"Number formats: {unit} in A2:A3."] if unit else [])
    assert notes(query)[:-1] == ([f'Number formats: {unit} in "n".'] if unit else [])


def test_raised_lowered_and_struck_text_is_marked(root, kit):
    def rich(*runs):
        return CellRichText(*(TextBlock(InlineFont(**run[1]), run[0]) for run in runs))

    def strike(book):
        for cell in book["S"][5]:
            cell.font = Font(strike=True)

    sheet = [
        ["what", "value"],
        ["count", rich(("10", {}), ("6", {"vertAlign": "superscript"}))],
        ["water", rich(("H", {}), ("2", {"vertAlign": "subscript"}), ("O", {}))],
        ["price", rich(("40", {"strike": True}), ("35", {}))],
        ["cancelled", 9],
    ]
    (root / "a.xlsx").write_bytes(xlsx_of({"S": sheet}, strike))
    shown = ["count,10⁶", "water,H₂O", "price,~~40~~35"]
    assert texts(kit.read("a.xlsx"))[1:] == [*shown, "~~cancelled~~,~~9~~"]
    condition = notes(kit.query("a.xlsx", "FROM t"))[0].partition("struck out;")[2].partition("out: ")[2]
    assert texts(kit.query("a.xlsx", f"FROM t {condition}")) == shown


def test_a_shared_strings_first_run_takes_the_cells_font(root, kit):
    def strike(book):
        book["S"]["A1"].font = Font(strike=True)

    members = members_of(xlsx_of({"S": [[1, 1]]}, strike))
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet] = members[sheet].replace(b't="n"', b't="s"')
    members["xl/sharedStrings.xml"] = (
        '<sst><si><t>x</t></si><si><r><t>40</t></r><r><rPr><sz val="11"/></rPr><t>35</t></r></si></sst>'
    )
    (root / "a.xlsx").write_bytes(zip_of(members))
    assert texts(kit.read("a.xlsx")) == ["~~40~~35,4035"]


def test_xls_marks_runs_in_strings_that_span_records(root, kit):
    def write(book):
        sheet = book.get_sheet(0)
        sheet.write_rich_text(2, 0, ["10", ("6", xlwt.easyfont("escapement superscript"))])
        sheet.write_rich_text(3, 0, [("40", xlwt.easyfont("struck_out on")), ("35", xlwt.easyfont(""))])

    (root / "a.xls").write_bytes(xls_of({"S": [["x" * 9000], ["ж" * 9000]]}, write))
    assert texts(kit.read("a.xls", start=3)) == ["10⁶", "~~40~~35"]


def test_a_link_shows_its_address(root, kit):
    def link(book):
        book["S"]["B2"].hyperlink = ADDRESS
        book["S"]["B3"].hyperlink = "mailto:kim@example.org"

    sheet = [["supplier", "document"], ["Northby", "Contract"], ["Southby", "kim@example.org"]]
    (root / "a.xlsx").write_bytes(xlsx_of({"S": sheet}, link))
    assert texts(kit.read("a.xlsx"))[1:] == [f"Northby,[Contract]({ADDRESS})", "Southby,kim@example.org"]
    assert texts(kit.query("a.xlsx", "FROM t")) == [f"Northby,Contract,{ADDRESS}", "Southby,kim@example.org,"]


def test_ods_keeps_formats_marks_links_formulas_and_text_boxes(root, kit):
    def cell(attributes, text):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>".encode()

    text, money = 'office:value-type="string"', 'office:value-type="currency" office:value="100"'
    sheet = [
        [cell('office:value-type="float" office:value="2134"', "02134"), cell(money, "$100.00")],
        [cell(text, '10<text:span text:style-name="up">6</text:span>'), cell(money, "100 €")],
        [
            cell(text + ' table:style-name="gone"', "old"),
            cell(text, f'<text:a x:href="{ADDRESS}">Deed</text:a>'),
        ],
        [
            None,
            cell('table:formula="of:=SUM([.B1:.B2])" office:value-type="float" office:value="200"', "200"),
        ],
    ]
    styles = '<office:automatic-styles xmlns:s="s"><s:style s:name="up"><s:text-properties '
    styles += 's:text-position="super 58%"/></s:style><s:style s:name="gone"><s:text-properties '
    styles += (
        's:text-line-through-style="solid"/></s:style></office:automatic-styles><office:body xmlns:x="x">'
    )
    box = "<table:shapes><x:frame><text:p>Draft only</text:p></x:frame></table:shapes></table:table>"
    box += '<table:named-range table:name="Fees" table:cell-range-address="$S.$B$1:.$B$2"/>'
    (root / "a.ods").write_bytes(
        with_member(
            ods_of({"S": sheet}),
            "content.xml",
            lambda xml: xml.replace(b"<office:body>", styles.encode()).replace(
                b"</table:table>", box.encode()
            ),
        )
    )
    assert texts(kit.read("a.ods")) == ["02134,$100", "10⁶,100 €", f"~~old~~,[Deed]({ADDRESS})", ",200"]
    assert texts(kit.read("a.ods", mode="formulas"))[-1] == ",=SUM(B1:B2)"
    assert texts(kit.read("a.ods", part="S objects")) == ["text box: Draft only"]
    assert texts(kit.read("a.ods", part="Fees")) == ["$100", "100 €"]


def with_cells(cells):
    return with_member(
        xlsx_of({"S": [[1]], "Plain": []}),
        "xl/worksheets/sheet1.xml",
        lambda xml: re.sub(rb"<row.*</row>", cells.encode(), xml),
    )


def calculated():
    """A workbook whose formulas have stored values, one of them filled down."""
    cells = (
        '<row r="1"><c r="A1"><v>2</v></c><c r="B1"><f t="shared" ref="B1:B2" si="0">A1*Rate</f><v>4</v></c>'
    )
    cells += '</row><row r="2"><c r="A2"><v>3</v></c><c r="B2"><f t="shared" si="0"/><v>6</v></c></row>'
    return with_cells(cells)


def test_formulas_are_shown_on_request_and_searched(root, kit):
    (root / "a.xlsx").write_bytes(calculated())
    assert texts(kit.read("a.xlsx")) == ["2,4", "3,6"]
    assert texts(kit.read("a.xlsx", mode="formulas")) == ["2,=A1*Rate", "3,=A2*Rate"]
    assert rows(kit.read("a.xlsx", part="S!B2", mode="formulas")) == [("2", "=A2*Rate")]
    assert labels(kit.outline("a.xlsx")) == ["S", "S formulas", "Plain"]
    (hit,) = hits(follow(kit, "search", pattern="A2*Rate"))
    assert texts(kit.read(hit.path, hit.part, start=hit.number)) == [hit.text] == ["B2: =A2*Rate"]
    assert "formulas" not in kit.search("absent")
    (root / "a.txt").write_text("x")
    assert "workbooks" in failure(kit, "read", path="a.txt", mode="formulas").message


def test_formulas_whose_results_are_empty_are_shown_too(root, kit):
    empty = '<c r="{}" t="str"><f>T(1)</f><v></v></c>'.format
    cells = f'<row r="1">{empty("A1")}<c r="B1"><v>1</v></c>{empty("C1")}</row><row r="2">{empty("B2")}</row>'
    (root / "a.xlsx").write_bytes(with_cells(cells))
    assert texts(kit.read("a.xlsx", mode="formulas")) == ["=T(1),1,=T(1)", ",=T(1)"]


def test_formulas_that_cannot_be_read_are_named(root, kit):
    (root / "a.xls").write_bytes(xls_of({"S": [[1, xlwt.Formula("A1*2")]]}))
    assert re.search("not searched.* formulas", kit.search("A1*2"))
    assert "are not read" in kit.read("a.xls", mode="formulas")


def test_each_text_in_the_package_is_found_where_read_shows_it(root, kit):
    def furnish(book):
        sheet = book["S"]
        sheet["A1"].comment = Comment("«comment»", "Kim")
        sheet["A2"].hyperlink = "https://example.org/«link»"
        sheet["A2"].hyperlink.tooltip = "«tooltip»"
        sheet.oddHeader.center.text, sheet.oddFooter.left.text = "«header»", "«footer» &P"
        rule = DataValidation("list", '"«choice»,b"', sqref="B1:B9", prompt="«prompt»", error="«error»")
        sheet.add_data_validation(rule)
        book.defined_names["Rate"] = DefinedName("Rate", attr_text='"«constant»"')
        for holder, title in ((sheet, "«chart»"), (book.create_chartsheet("Graph"), "«chartsheet»")):
            chart = BarChart()
            chart.add_data(Reference(sheet, 2, 1, 2, 2))
            chart.title, chart.x_axis.title = title, title.replace("»", "axis»")
            holder.add_chart(chart)

    box = "<twoCellAnchor><from><col>3</col><row>1</row></from><grpSp><sp><txBody><p><r><t>«text</t></r>"
    box += "<r><t>box»</t></r></p><p><r><t>«second»</t></r></p></txBody></sp></grpSp></twoCellAnchor></wsDr>"
    members = members_of(xlsx_of({"S": [["a", 1], ["b", 2]]}, furnish))
    drawing = "xl/drawings/drawing1.xml"
    members[drawing] = members[drawing].replace(b"</wsDr>", box.encode())
    (root / "a.xlsx").write_bytes(zip_of(members | {"xl/vbaProject.bin": b"\0"}))
    package = re.sub("</t></r><r><t>", "", b"".join(members.values()).decode())
    words = set(re.findall(r"«\w+»", package.replace("&#171;", "«").replace("&#187;", "»")))
    assert len(words) == 15
    for word in words:
        (hit,) = hits([kit.search(word, "a.xlsx")])[:1]
        assert texts(kit.read("a.xlsx", hit.part, start=hit.number, limit=1)) == [hit.text]
    assert 'part="S objects"' in kit.read("a.xlsx")
    assert "text box at D2: «textbox»" in texts(kit.read("a.xlsx", part="S objects"))
    assert re.search("not searched.* macros", kit.search("absent"))
