"""Samples of delimited files, workbooks and databases."""

import csv
import datetime
import io
import sqlite3
import struct
from contextlib import closing
from html import escape

from samples.documents import zip_of

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)
_EPOCH = datetime.date(1899, 12, 30)
_ODS = "application/vnd.oasis.opendocument.spreadsheet"


def ledger(phrase):
    """Two tables, by name."""
    first = datetime.date(2025, 3, 1)
    orders = [
        [number, first + datetime.timedelta(number), f"Crate of pears, grade {number % 4}", number * 2.5]
        for number in range(1, 41)
    ]
    depots = [[f"Depot {number}", number * 100, "open on weekdays"] for number in range(1, 21)]
    depots[11][2] = f"ask about {phrase} first"
    return {
        "Orders": [["id", "day", "goods", "price"], *orders],
        "Depots": [["name", "capacity", "remark"], *depots],
    }


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue().encode()


def xlsx_of(sheets, change=lambda book: None):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    return _saved(book)


def merging(*ranges):
    """A `change` for `xlsx_of` that merges these ranges of the first sheet."""
    return lambda book: [book.worksheets[0].merge_cells(each) for each in ranges]


def xls_of(sheets, change=lambda book: None):
    import xlwt

    book = xlwt.Workbook()
    dated, plain = xlwt.easyxf(num_format_str="yyyy-mm-dd"), xlwt.easyxf()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                if isinstance(cell, datetime.date):
                    sheet.write(number, at, (cell - _EPOCH).days, dated)
                elif cell is not None:
                    sheet.write(number, at, cell, plain)
    change(book)
    return _saved(book)


def ods_of(sheets):
    """A cell that is bytes is taken for its XML."""

    def cell_xml(cell):
        if cell is None or isinstance(cell, bytes):
            return cell.decode() if cell else "<table:table-cell/>"
        if isinstance(cell, datetime.date):
            value = f'"date" office:date-value="{cell}"'
        else:
            value = '"string"' if isinstance(cell, str) else f'"float" office:value="{cell}"'
        shown = f"<text:p>{escape(str(cell))}</text:p>"
        return f"<table:table-cell office:value-type={value}>{shown}</table:table-cell>"

    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(
            f"<table:table-row>{''.join(map(cell_xml, row or [None]))}</table:table-row>" for row in rows
        )
        + "</table:table>"
        for name, rows in sheets.items()
    )
    return zip_of(
        {
            "mimetype": _ODS,
            "META-INF/manifest.xml": '<manifest xmlns="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"/>',
            "content.xml": f'<office:document-content {_ODS_NAMESPACES} xmlns:calcext="urn:calcext">'
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
            "</office:document-content>",
        }
    )


def xlsb_of(sheets, merges=()):
    """Just the records of [MS-XLSB] that a reader needs.

    A cell that is bytes is an error's code, and a tuple is a number and its format. A merge is its first and
    last row, then column.
    """
    codes = []

    def record(kind, body=b""):
        return (
            b"".join(
                bytes([value] if value < 128 else [value & 127 | 128, value >> 7])
                for value in (kind, len(body))
            )
            + body
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell_record(at, cell):
        if isinstance(cell, datetime.date):
            return record(2, struct.pack("<IIi", at, 1, (cell - _EPOCH).days << 2 | 2))
        if isinstance(cell, tuple):
            codes.append(cell[1])
            return record(5, struct.pack("<IId", at, len(codes) + 1, cell[0]))
        place = struct.pack("<II", at, 0)
        if isinstance(cell, int | float):
            return record(5, place + struct.pack("<d", cell))
        return record(3, place + cell) if isinstance(cell, bytes) else record(6, place + text(str(cell)))

    members, bundle, relations = {}, b"", ""
    for index, (name, rows) in enumerate(sheets.items(), 1):
        body = b"".join(
            record(0, struct.pack("<I", number) + bytes(13))
            + b"".join(cell_record(at, cell) for at, cell in enumerate(row) if cell is not None)
            for number, row in enumerate(rows)
        )
        extent = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, max(map(len, rows)) - 1))
        target = f"worksheets/sheet{index}.bin"
        tail = b"".join(record(176, struct.pack("<4I", *each)) for each in merges) + record(130)
        members["xl/" + target] = record(129) + extent + record(145) + body + record(146) + tail
        bundle += record(156, struct.pack("<II", 0, index) + text(f"rId{index}") + text(name))
        relations += f'<Relationship Id="rId{index}" Type="{_RELATIONS}/worksheet" Target="{target}"/>'
    members["xl/workbook.bin"] = record(131) + record(143) + bundle + record(144) + record(132)
    formats = [record(44, struct.pack("<H", at) + text(code)) for at, code in enumerate(codes, 164)]
    styles = [record(47, struct.pack("<HH12x", 0, at)) for at in (0, 14, *range(164, 164 + len(codes)))]
    members["xl/styles.bin"] = b"".join(
        record(kind, struct.pack("<I", len(items))) + b"".join(items) + record(kind + 1)
        for kind, items in ((615, formats), (617, styles))
    )
    members["xl/_rels/workbook.bin.rels"] = f"<Relationships>{relations}</Relationships>"
    members["_rels/.rels"] = (
        f'<Relationships><Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" '
        'Target="xl/workbook.bin"/></Relationships>'
    )
    return zip_of(members)


def sqlite_of(tables):
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, (columns, *rows) in tables.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            values = [
                [str(cell) if isinstance(cell, datetime.date) else cell for cell in row] for row in rows
            ]
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", values)
        connection.commit()
        return connection.serialize()


def _saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _orders(phrase):
    rows = ledger(phrase)["Orders"]
    rows[25][2] = f"Sent back: {phrase} again"
    return rows


SAMPLES = {
    "orders.csv": lambda phrase: delimited(_orders(phrase)),
    "orders.tsv": lambda phrase: delimited(_orders(phrase), "\t"),
    "ledger.xlsx": lambda phrase: xlsx_of(ledger(phrase)),
    "ledger.xls": lambda phrase: xls_of(ledger(phrase)),
    "ledger.xlsb": lambda phrase: xlsb_of(ledger(phrase)),
    "ledger.ods": lambda phrase: ods_of(ledger(phrase)),
    "ledger.sqlite": lambda phrase: sqlite_of(ledger(phrase)),
}
