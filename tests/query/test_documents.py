"""Tables inside documents are parts and can be queried."""

import io

import pytest
from replies import CORPORA, failure, labels, needs_corpora, notes, rows, texts

STOCK = [["item", "qty", "price"], ["bolt", "4", "1,200.50"], ["nut | washer", "6", "3.25"]]
STAFF = [["name", "age"], ["Ann", "41"], ["Bo", "29"]]


def markdown(tables):
    def lines(table):
        cells = [[cell.replace("|", "\\|") for cell in row] for row in table]
        return "\n".join(" | ".join(row) for row in [cells[0], [":--"] * len(cells[0]), *cells[1:]])

    return ("```\na | b\n--|--\n```\n\n" + "\n\nMore.\n\n".join(map(lines, tables))).encode()


def html(tables):
    def table(rows):
        return "".join("<tr>" + "".join(f"<td><b>{cell}</b></td>" for cell in row) for row in rows)

    return "<p>More.</p>".join(f"<table>{table(each)}</table>" for each in tables).encode()


def docx(tables):
    import docx

    document = docx.Document()
    for each in tables:
        fill(document.add_table(len(each), len(each[0])), each)
        document.add_paragraph("More.")
    return saved(document)


def pptx(tables):
    import pptx

    deck = pptx.Presentation()
    for each in tables:
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        fill(shapes.add_table(len(each), len(each[0]), 0, 0, 5_000_000, 2_000_000).table, each)
    return saved(deck)


def pdf(tables, repeat=1):
    from reportlab.platypus import PageBreak, SimpleDocTemplate, Table

    buffer, grid = io.BytesIO(), [("GRID", (0, 0), (-1, -1), 0.5, "black")]
    drawn = (Table(each, colWidths=110, style=grid, repeatRows=repeat) for each in tables)
    SimpleDocTemplate(buffer).build([piece for table in drawn for piece in (table, PageBreak())])
    return buffer.getvalue()


def fill(table, cells):
    for number, row in enumerate(cells):
        for at, text in enumerate(row):
            table.cell(number, at).text = text


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


WRITERS = {"a.md": markdown, "a.html": html, "export.xls": html, "a.docx": docx, "a.pptx": pptx, "a.pdf": pdf}


@pytest.mark.parametrize("name", WRITERS)
def test_each_table_is_outlined_read_and_queried(root, kit, name):
    (root / name).write_bytes(WRITERS[name]([STOCK, STAFF]))
    outline = dict(rows(kit.outline(name)))
    assert outline["table 1"].endswith("2 rows · item, qty, price")
    assert "table 3" not in outline
    assert texts(kit.read(name, "table 2")) == ["Ann,41", "Bo,29"]
    assert texts(kit.read(name, "table 1.item")) == ["bolt", "nut | washer"]
    assert texts(kit.query(name, "SELECT sum(qty), sum(price) FROM t")) == ["10,1203.75"]
    assert texts(kit.query(name, 'SELECT max(age) FROM "table 2"')) == ["41"]
    assert texts(kit.query(".", f"SELECT count(*) FROM '{name}/table 2'")) == ["2"]
    assert texts(kit.query(name, "SELECT count(*) FROM read_csv('table_2', header=false)")) == ["3"]


@pytest.mark.parametrize("repeat", [0, 1])
def test_a_table_that_runs_over_pages_is_one_table(root, kit, repeat):
    (root / "a.pdf").write_bytes(pdf([[STAFF[0], *([f"Person {n}", str(n)] for n in range(100))]], repeat))
    reply = kit.query("a.pdf", "SELECT count(*), sum(age) FROM t")
    assert texts(reply) == ["100,4950"]
    assert "page 1 to page 3 were joined" in notes(reply)[0]


def test_a_total_row_is_flagged_and_an_option_that_means_nothing_is_refused(root, kit):
    (root / "a.md").write_bytes(markdown([[*STAFF, ["**Total**", "70"]]]))
    assert "Row 3 looks like a total" in notes(kit.query("a.md", "SELECT sum(age) FROM t"))[0]
    (root / "a.docx").write_bytes(docx([STAFF]))
    assert (
        "takes no delim" in failure(kit, "query", path="a.docx", sql="FROM read_csv('t', delim=';')").message
    )


def test_a_header_of_two_rows_is_joined(root, kit):
    head = [["", "Last year", "Last year", "Later"], ["item", "sold", "kept", "sold"]]
    (root / "a.docx").write_bytes(docx([[*head, *([f"no {n}", "1", "2", "3"] for n in "abc")]]))
    reply = kit.query("a.docx", "FROM t")
    assert notes(reply)[-1] == "columns: item,Last year sold,Last year kept,Later sold"
    assert len(rows(reply)) == 3


def test_a_heading_keeps_its_name(root, kit):
    (root / "a.md").write_bytes(b"# Table 1\n\n" + markdown([STAFF]))
    assert labels(kit.outline("a.md")) == ["Table 1", "table 1#2"]
    assert texts(kit.read("a.md", "table 1"))[0] == "# Table 1"
    assert texts(kit.read("a.md", "table 1#2")) == ["Ann,41", "Bo,29"]


def test_a_document_without_tables_says_what_it_is(root, kit):
    (root / "a.docx").write_bytes(docx([]))
    assert "is DOCX in which no table was found" in failure(kit, "query", path="a.docx", sql="FROM t").message


def test_repeated_elements_of_xml_are_tables(root, kit):
    (root / "a.xml").write_text(
        "<shop><tag>x</tag><tag>y</tag>"
        '<order id="007"><to><city>Oslo</city></to><line sku="a">2</line><line sku="b">3</line></order>'
        '<order id="008"><line sku="a">5</line></order></shop>'
    )
    assert notes(kit.outline("a.xml"))[-1] == "tables for query: order, line, tag"
    orders = kit.query("a.xml", "FROM t")
    assert notes(orders)[-1] == "columns: id,to_city,line_sku,line"
    assert texts(orders) == ["007,Oslo,a; b,2; 3", "008,,a,5"]
    assert texts(kit.query("a.xml", "SELECT order_id, sum(line) FROM line GROUP BY 1")) == ["007,5", "008,5"]
    assert texts(kit.query(".", "FROM 'a.xml/shop/order/to'")) == ["Oslo"]
    assert "no element /shop/ordr" in failure(kit, "query", path=".", sql="FROM 'a.xml/shop/ordr'").message


@needs_corpora
def test_a_public_report_over_many_pages_adds_up():
    from lookonly import Toolkit

    (report,) = (CORPORA / "hard-documents").glob("WARN*.pdf")
    reply = Toolkit(report.parent, timeout=170).query(report.name, 'SELECT count(*), sum("No. Of") FROM t')
    assert texts(reply) == ["633,53515"]
