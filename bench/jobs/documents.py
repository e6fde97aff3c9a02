"""Jobs in documents: compare two contracts, question a folder, total a workbook."""

import random
import re
import shutil
from pathlib import Path
from xml.sax.saxutils import escape

from bench.jobs.job import job, name, names, number
from bench.jobs.material import CORPORA, output

_LICENCES = Path("/usr/share/common-licenses")  # Debian's and Ubuntu's copies


def _contract(path, licence, edits=None, style="Normal"):
    """A real licence as a Word or PDF file, with each edit made in its one place."""
    import docx
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer

    blocks = re.split(r"\n\s*\n", re.sub(r"\*|[-=]{4,}", "", (_LICENCES / licence).read_text()))
    text = "\n".join(" ".join(block.split()) for block in blocks if block.strip())
    for old, new in (edits or {}).items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    if path.suffix == ".docx":
        document = docx.Document()
        for paragraph in text.splitlines():
            heading = re.fullmatch(r"\d[\d.]+ .{,50}", paragraph)
            document.add_paragraph(paragraph, "Heading 2" if heading else None)
        document.save(path)
    else:
        font = getSampleStyleSheet()[style]
        story = [each for line in text.splitlines() for each in (Paragraph(escape(line), font), Spacer(0, 8))]
        SimpleDocTemplate(str(path), invariant=True).build(story)


@job("A06", "compare two contracts", "generated")
def two_drafts(folder):
    """The other side sent our agreement back without tracked changes. Which numbered clauses did they alter?
    How many days do we now have to comply after a first notice, and in whose courts must a dispute be
    brought?
    Answer: list of clause numbers, as fine as the document numbers them; days; one word for the party"""
    _contract(folder / "agreement-ours.docx", "MPL-2.0")
    edits = {
        "fifty percent (50%)": "forty percent (40%)",
        "prior to 30 days": "prior to 10 days",
        "where the defendant maintains": "where the plaintiff maintains",
    }
    _contract(folder / "agreement-returned.docx", "MPL-2.0", edits)
    return [names(["1.14", "5.1", "8"]), number(10), name("plaintiff")]


@job("B06", "compare two contracts", "generated")
def renewal(folder):
    """The supplier says that this year's terms are only last year's, typeset again. Which numbered sections
    differ in wording? What share of ownership now counts as control, and which word was dropped from the
    patent grant?
    Answer: list of section numbers; percent; word"""
    _contract(folder / "terms-2024.pdf", "Apache-2.0")
    edits = {
        "fifty percent (50%)": "thirty percent (30%)",
        "royalty-free, irrevocable (except": "irrevocable (except",
        "indemnify, defend, and hold": "indemnify and hold",
    }
    _contract(folder / "terms-2025.pdf", "Apache-2.0", edits, style="Definition")
    return [names(["1", "3", "9"]), number(30), name("royalty-free")]


@job("C06", "compare two contracts", "generated")
def signed_copy(folder):
    """Is the signed PDF the same as the Word draft that we approved? Tell me which numbered sections differ
    in wording, for how many years the written offer must stay valid in the signed copy, and how many days it
    gives a holder to notify us after a violation has ceased.
    Answer: list of section numbers; years, in digits; days"""
    _contract(folder / "approved-draft.docx", "GPL-3")
    edits = {
        "at least three years": "at least seven years",
        "prior to 60 days": "prior to 180 days",
        "You are not responsible for enforcing": "You are responsible for enforcing",
    }
    _contract(folder / "signed.pdf", "GPL-3", edits)
    return [names(["6", "8", "10"]), number(7), number(180)]


def _library(folder):
    """Some forty reports, under the names that they were published with."""
    office = ["unstructured/handbook-872p.docx", "markitdown/test.docx", "markitdown/test.pptx"]
    files = [*CORPORA.glob("pdf-tables/*.pdf"), *(CORPORA / "documents" / each for each in office)]
    for pattern in ("WARN*.pdf", "nics*.pdf", "*.xlsx"):
        files += CORPORA.glob(f"hard-documents/{pattern}")
    for file in files:
        shutil.copy(file, folder)


def _figure(file, pattern):
    import docx

    if file.suffix == ".pdf":
        text = output("pdftotext", "-layout", file, "-")
    else:
        text = " ".join(paragraph.text for paragraph in docx.Document(file).paragraphs)
    (found,) = set(re.findall(pattern, " ".join(text.split())))
    return number(found.replace(",", ""))


@job("A07", "question documents", "real")
def bank_and_checks(folder):
    """Somewhere in these reports is a review of a New York bank. Which file is it, and what were the bank's
    lease financing receivables at the end of 2010? Also, within how many days must a standing trustee cancel
    and reissue stale checks?
    Answer: file name; thousands of dollars; days"""
    _library(folder)
    return [
        name("us-004.pdf"),
        _figure(folder / "us-004.pdf", r"Lease financing receivables [\d,]+ [\d.]+ ([\d,]+)"),
        _figure(folder / "handbook-872p.docx", r"canceled and reissued within (\d+) days"),
    ]


@job("B07", "question documents", "real")
def otters_and_training(folder):
    """One of these reports is said to contradict itself on how much of the river otter's range has high
    mercury deposition. Which file, and what do its table and its text each say? Also, a standing trustee may
    spend on training the greater of a formula and a fixed sum: what is the sum?
    Answer: file name; percent in the table; percent in the text; dollars"""
    _library(folder)
    return [
        name("us-038.pdf"),
        _figure(folder / "us-038.pdf", r"River Otter (\d+)%"),
        _figure(folder / "us-038.pdf", r"deposition for about (\d+)% of the range"),
        _figure(folder / "handbook-872p.docx", r"formula amount or the \$([\d,]+) maximum"),
    ]


@job("C07", "question documents", "real")
def graduates_and_budgets(folder):
    """I need two things from these reports. How many public high school graduates were projected for Nevada
    in 2018-19, and which file says so? And below what dollar amount may a line of a standing trustee's
    approved budget always go up without an amended budget?
    Answer: graduates; file name; dollars"""
    _library(folder)
    return [
        _figure(folder / "us-018.pdf", r"Nevada[ .]+24,580 (?:[\d,]+ ){4}([\d,]+)"),
        name("us-018.pdf"),
        _figure(folder / "handbook-872p.docx", r"change is less than 10% or \$([\d,]+)"),
    ]


def _ledger(path, title, sheets, subtotal_by):
    """Real payments, laid out by hand as it were: titles, subtotals, and some amounts typed as text."""
    import openpyxl

    rng, book = random.Random(title), openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append([f"{title}. Amounts are in pounds. Each of the other sheets has its own payments."])
    for label, rows in sheets:
        sheet = book.create_sheet(re.sub(r"[/:]", "-", label)[:31])
        for row in ([title], [label], [], list(rows.columns)):
            sheet.append(row)
        sheet.merge_cells("A1:D1")
        for key, group in rows.groupby(subtotal_by):
            for *cells, amount in group.itertuples(index=False):
                sheet.append([*cells, f"{amount:,.2f}" if rng.random() < 0.05 else amount])
            sheet.append(
                [f"Subtotal: {key}", *[None] * (len(rows.columns) - 2), round(group.Amount.sum(), 2)]
            )
            sheet.append([])
        sheet.append(["Grand total", *[None] * (len(rows.columns) - 2), round(rows.Amount.sum(), 2)])
    book.save(path)


def _payments(file, columns, **options):
    import pandas as pd

    rows = pd.read_csv(CORPORA / "csv" / file, encoding="latin-1", dtype=str, **options)[columns].dropna()
    return rows.assign(Amount=rows.Amount.str.replace(r"[^\d.-]", "", regex=True).astype(float))


@job("A08", "total a workbook", "generated")
def council_payments(folder):
    """This workbook holds a quarter's payments by the council. Across all departments, how many payments went
    to the supplier named exactly BT PLC, and what do they add up to? Which supplier was paid most in all?
    Answer: count; pounds; supplier"""
    columns = ["Name", "Payment category", "Document no.", "Department", "Amount"]
    rows = _payments("csvw/ESCC-payment-data-Q2281011.csv", columns, skiprows=1)
    sheets = [(key, group.drop(columns="Department")) for key, group in rows.groupby("Department")]
    _ledger(folder / "payments-q2.xlsx", "Payments to suppliers", sheets, "Payment category")
    paid = rows[rows.Name == "BT PLC"].Amount
    return [number(len(paid)), number(paid.sum(), 0.5), name(rows.groupby("Name").Amount.sum().idxmax())]


@job("B08", "total a workbook", "real")
def half_year(folder):
    """From this half-year workbook: what did the five geographic zones together sell in January to June 2023,
    and in the same months of 2022? Which product group's underlying trading operating profit fell most
    between the two, and by how much?
    Answer: millions of CHF; millions of CHF; product group; millions of CHF, as a positive number"""
    import openpyxl

    file = shutil.copy(CORPORA / "hard-documents/2023-half-year-analyses-by-segment.xlsx", folder)
    zones, _, products, *_ = openpyxl.load_workbook(file, data_only=True).worksheets
    sales = [number(sum(zones.cell(first + row, 2).value for row in range(5))) for first in (9, 24)]
    fall, group = max(
        (products.cell(row + 14, 3).value - products.cell(row, 3).value, products.cell(row, 1).value)
        for row in range(9, 16)
    )
    return [*sales, name(group), number(fall)]


@job("C08", "total a workbook", "generated")
def department_spending(folder):
    """This workbook holds the department's spending for April, a sheet for each week. How many payments were
    there for External Consultancy Fees over the month, and what do they add up to? Which supplier got most of
    that money?
    Answer: count; pounds; supplier"""
    columns = ["Supplier", "Date", "Expense Type", "Expense Area", "Amount"]
    rows = _payments("pollock/April-2011-for-publication.csv", columns)
    weeks = rows.groupby(rows.Date.str[:2].astype(int) // 7 + 1)
    _ledger(
        folder / "april.xlsx", "Spending", [(f"Week {key}", group) for key, group in weeks], "Expense Area"
    )
    fees = rows[rows["Expense Type"] == "External Consultancy Fees"]
    supplier = fees.groupby("Supplier").Amount.sum().idxmax()
    return [number(len(fees)), number(fees.Amount.sum(), 0.5), name(supplier)]
