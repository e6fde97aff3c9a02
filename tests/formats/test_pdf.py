import io
import json

import pytest
from PIL import Image
from replies import failure, follow, header, joined, labels, notes, rows, texts
from samples.documents import lines_page, mail_of, pdf_of
from samples.pdfs import lines_of, placed, scan, tagged_pdf

from lookonly import Toolkit


@pytest.fixture
def book(root):
    marks = {1: ("Start", 0), 2: ("Detail", 1), 4: ("2024", 0), 5: ("End", 0)}
    pages = (
        lines_page([f"sheet {page} line {line}" for line in range(1, 41)], *marks.get(page, ()))
        for page in range(1, 7)
    )
    (root / "book.pdf").write_bytes(pdf_of(*pages))
    return "book.pdf"


@pytest.mark.parametrize(
    ("part", "pages"),
    [
        (None, range(1, 7)),
        ("page 3", [3]),
        ("3", [3]),
        ("page 2-4", [2, 3, 4]),
        ("page 5..", [5, 6]),
        ("Start", [1, 2, 3]),
        ("detail", [2, 3]),
        ("2024 (bookmark)", [4]),
        ("Detail..", range(2, 7)),
    ],
)
def test_footers_show_a_part_once_and_no_more(root, book, part, pages):
    shown = joined(follow(Toolkit(root, budget=1000), "read", path=book, part=part))
    assert shown == [(str(line), f"sheet {page} line {line}") for page in pages for line in range(1, 41)]


def test_a_long_file_that_two_workers_share_keeps_its_pages_and_headings_in_order(kit, root):
    def page(number):
        def draw(canvas):
            placed(*((60, 700 - 14 * line, f"page {number} goes on at line {line}") for line in range(40)))(
                canvas
            )
            canvas.setFont("Helvetica-Bold", 20)
            canvas.drawString(60, 760, f"Chapter {number}")

        return draw

    data = pdf_of(*map(page, range(60)))
    (root / "a.pdf").write_bytes(data)
    (root / "b.pdf").write_bytes(data)
    shown = [text for _, text in joined(follow(kit, "read", path="a.pdf"))]
    assert shown == [
        text
        for number in range(60)
        for text in (f"Chapter {number}", *(f"page {number} goes on at line {line}" for line in range(40)))
    ]
    assert rows(kit.outline("b.pdf")) == [(f"Chapter {at}", f"h1 · page {at + 1}") for at in range(60)]


def test_outline_lists_bookmarks_and_then_the_pages_of_one(kit, book):
    assert rows(kit.outline(book))[:2] == [("Start", "h1 · pages 1-3"), ("Detail", "h2 · pages 2-3")]
    assert labels(kit.outline(book, "Start")) == ["Start", "Detail"]
    assert labels(kit.outline(book, "Detail")) == ["page 2", "page 3"]


def test_outline_without_bookmarks_gives_the_opening_of_each_page(kit, root):
    (root / "a.pdf").write_bytes(pdf_of(lines_page(["Dear Bo"]), scan))
    assert rows(kit.outline("a.pdf")) == [("page 1", "Dear Bo"), ("page 2", 'no text; mode="image" shows it')]


def test_a_wrong_part_is_told_what_there_is(kit, book):
    assert "6 pages" in failure(kit, "read", path=book, part="page 7").message
    assert "Did you mean Detail?" in failure(kit, "read", path=book, part="Detials").message


@pytest.mark.parametrize("path", ["a.pdf", "a.eml/a.pdf"])
def test_a_scanned_page_names_the_call_that_draws_it(kit, root, path):
    data = pdf_of(lines_page(["cover"]), scan)
    (root / "a.pdf").write_bytes(data)
    (root / "a.eml").write_bytes(mail_of("see", a_pdf=data))
    advice = notes(kit.read(path))[-1]
    assert "has no text" in advice
    drawn = kit.call("read", json.loads(advice.partition(" read ")[2]))
    picture = Image.open(io.BytesIO(drawn.image.data))
    assert picture.height == 1568
    assert picture.getpixel((500, 500)) == (0, 128, 128)


def test_a_stamp_does_not_pass_for_the_text_of_a_scan(kit, root):
    (root / "a.pdf").write_bytes(pdf_of(lambda canvas: (scan(canvas), canvas.drawString(9, 9, "EX-001"))))
    assert "Most of this page is a picture" in kit.read("a.pdf")


def test_nor_does_a_long_stamp_and_a_search_says_so(kit, root):
    stamp = [
        (20, 830 - 6 * line, f"Case 1:24-cv-0042 Document 7 Filed 03/01/24 line {line} " * 3)
        for line in range(5)
    ]
    (root / "a.pdf").write_bytes(
        pdf_of(lambda canvas: (scan(canvas), canvas.setFontSize(5), placed(*stamp)(canvas)))
    )
    assert "whose text is not read" in notes(kit.read("a.pdf"))[-1]
    assert "scanned text" in kit.search("indemnity")


@pytest.mark.parametrize("is_under", [False, True])
def test_the_ocr_layer_of_a_scan_is_read_and_named(kit, root, is_under):
    def draw(canvas):
        text = canvas.beginText(60, 700)
        text.setTextRenderMode(0 if is_under else 3)
        text.textLines("Dear Bo,\nThe pier is sound.")
        steps = [lambda: scan(canvas), lambda: canvas.drawText(text)]
        for step in steps[::-1] if is_under else steps:
            step()

    assert lines_of(kit, root, draw) == ["Dear Bo,", "The pier is sound."]
    assert "OCR layer" in notes(kit.read("a.pdf"))[-1]


def typeset(*lines):
    """A line that starts with # is set large, with ## bold, and the rest plain."""

    def draw(canvas):
        for number, line in enumerate(lines):
            marks, _, title = line.partition(" ")
            canvas.setFont(
                *{"#": ("Helvetica", 17), "##": ("Helvetica-Bold", 11)}.get(marks, ("Helvetica", 11))
            )
            canvas.drawString(60, 780 - 22 * number, title if line.startswith("#") else line)

    return draw


def prose(name, count):
    return [f"The {name} clause goes on at line {number}" for number in range(count)]


@pytest.fixture
def contract(root):
    pages = (
        typeset("# Terms", *prose("first", 5), "## Payment", *prose("second", 25)),
        typeset(*prose("third", 30)),
        typeset(*prose("fourth", 20), "## Notice", *prose("fifth", 3)),
        typeset("# Annex", "## Table 1: Rates", *prose("sixth", 3)),
    )
    (root / "contract.pdf").write_bytes(pdf_of(*pages))
    return "contract.pdf"


def test_outline_without_bookmarks_finds_headings_by_their_type(kit, contract):
    assert rows(kit.outline(contract)) == [
        ("Terms", "h1 · pages 1-3"),
        ("Payment", "h2 · pages 1-3"),
        ("Notice", "h2 · page 3"),
        ("Annex", "h1 · page 4"),
    ]
    assert labels(kit.outline(contract, "Terms")) == ["Terms", "Payment", "Notice"]


@pytest.mark.parametrize("budget", [1000, 20_000])
def test_a_heading_is_read_from_its_line_to_the_next_heading(root, contract, budget):
    shown = joined(follow(Toolkit(root, budget=budget), "read", path=contract, part="Payment"))
    assert [text for _, text in shown] == [
        "Payment",
        *prose("second", 25),
        *prose("third", 30),
        *prose("fourth", 20),
    ]
    assert shown[0][0] == "7"


def test_a_running_head_is_a_heading_once(kit, root):
    (root / "a.pdf").write_bytes(
        pdf_of(*(typeset("# Acme Report", *prose(name, 3), f"## On {name}") for name in "abc"))
    )
    assert labels(kit.outline("a.pdf")) == ["Acme Report", "On a", "On b", "On c"]


def test_tags_name_headings_that_look_like_the_text(kit, root):
    tags = [("H1", (60, 700, "Scope")), ("P", (60, 680, "All of it.")), ("H2", (60, 660, "Limits"))]
    (root / "a.pdf").write_bytes(tagged_pdf(tags))
    assert rows(kit.outline("a.pdf")) == [("Scope", "h1 · page 1"), ("Limits", "h2 · page 1")]


def test_an_outline_of_headings_names_the_scans_between_them(kit, root):
    (root / "a.pdf").write_bytes(pdf_of(typeset("# One", *prose("a", 3), "# Two"), scan))
    assert "page 2" in notes(kit.outline("a.pdf"))[-1]


def test_drawing_says_when_it_shows_one_page_of_several(kit, book):
    assert "only page 1 is drawn" in header(kit.read(book, mode="image"))
    assert "only" not in header(kit.read(book, "page 2", mode="image"))


def test_fields_comments_and_links_are_shown(kit, root):
    def draw(canvas):
        canvas.drawString(60, 700, "Claim")
        canvas.acroForm.textfield(name="name", value="Ann Lee", x=60, y=600)
        canvas.acroForm.checkbox(name="agreed", checked=True, x=60, y=500)
        canvas.textAnnotation("Too high")
        canvas.linkURL("https://example.com/terms", (60, 690, 100, 710))

    assert lines_of(kit, root, draw) == [
        "Claim",
        "[field name: Ann Lee]",
        "[field agreed: ticked (Yes)]",
        "[comment: Too high]",
        "[link: https://example.com/terms]",
    ]


def test_a_password_is_named_but_mere_restrictions_are_no_bar(kit, root):
    from reportlab.lib.pdfencrypt import StandardEncryption

    (root / "a.pdf").write_bytes(pdf_of(lines_page(["hello"]), encrypt="secret"))
    (root / "b.pdf").write_bytes(
        pdf_of(lines_page(["hello"]), encrypt=StandardEncryption("", "x", canPrint=0))
    )
    assert "encrypted" in failure(kit, "read", path="a.pdf").message
    assert texts(kit.read("b.pdf")) == ["hello"]


def test_a_truncated_file_says_so(kit, root):
    data = pdf_of(lines_page(["hello"]))
    (root / "a.pdf").write_bytes(data[:300])
    (root / "b.pdf").write_bytes(data[:-20])
    assert "truncated" in failure(kit, "read", path="a.pdf").message
    assert "its end is missing" in header(kit.read("b.pdf"))


@pytest.mark.parametrize(("name", "before"), [("a.docx", b""), ("a.pdf", b"\xef\xbb\xbf\r\n")])
def test_a_pdf_is_known_by_its_content(kit, root, name, before):
    (root / name).write_bytes(before + pdf_of(lines_page(["hello"])))
    assert texts(kit.read(name)) == ["hello"]


@pytest.mark.parametrize("shares_a_page", [False, True])
def test_a_change_under_the_next_bookmark_is_not_this_ones(root, kit, shares_a_page):
    from reportlab.pdfgen.canvas import Canvas

    for name, days in (("old.pdf", 7), ("new.pdf", 14)):
        canvas = Canvas(str(root / name))
        for top, title, text in (
            (760, "Delivery", "We ship by sea."),
            (600, "Returns", f"Within {days} days."),
        ):
            if title == "Returns" and not shares_a_page:
                canvas.showPage()
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title)
            canvas.drawString(72, top, title)
            canvas.drawString(72, top - 20, text)
        canvas.save()
    assert "{+14+}" in kit.diff("old.pdf", "new.pdf", "Returns")
    assert "{+14+}" not in kit.diff("old.pdf", "new.pdf", "Delivery")
