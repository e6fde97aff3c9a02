import pytest
from PIL import Image, ImageDraw, ImageFont
from replies import failure, follow, hits, joined, notes, settle, texts
from reportlab.lib.utils import ImageReader
from samples.documents import mail_of, pdf_of, saved

from lookonly import Toolkit
from lookonly._core.deadline import checkpoint, current_call
from lookonly._formats import ocr as reader
from lookonly._formats.ocr.layout import Piece, lines_of
from lookonly._search import order

LINES = ["The tenant must give written notice", "before the end of March 2026"]


def scan(lines=LINES, size=(480, 110), step=40):
    picture = Image.new("L", size, "white")
    for at, line in enumerate(lines):
        ImageDraw.Draw(picture).text((15, 15 + step * at), line, font=ImageFont.load_default(24))
    return picture


def test_without_the_extra_a_picture_is_left_out_and_the_extra_named(kit, root):
    (root / "a.png").write_bytes(saved(scan(), "PNG"))
    assert kit.read("a.png").split("\n")[1:] == ["[end]"]
    assert "ocr extra" in kit.search("notice")
    error = failure(kit, "read", path="a.png", part="text")
    assert error.kind == "unavailable"
    assert ".[ocr]" in error.message


@pytest.mark.parametrize("angle", [0, 90, 180, 273])
def test_a_picture_is_read_whichever_way_it_is_turned(ocr, kit, root, angle):
    turned = scan().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    (root / "a.png").write_bytes(saved(turned, "PNG"))
    reply = kit.read("a.png")
    assert texts(reply) == LINES
    assert "OCR" in notes(reply)[1]
    assert reply.image
    assert texts(kit.read("a.png", mode="image")) == []


def test_a_hit_is_marked_and_can_be_read_also_in_an_attachment(ocr, kit, root):
    (root / "a.png").write_bytes(data := saved(scan(), "PNG"))
    (root / "b.eml").write_bytes(mail_of("see", c_png=data))
    reply = kit.search("notice before")
    assert reply.count("read by OCR") == 2
    assert {hit.path for hit in hits([reply])} == {"a.png", "b.eml"}
    for hit in hits([reply]):
        assert texts(kit.read(hit.path, hit.part, start=hit.number))[0] == hit.text
    assert LINES[0] in kit.search("when must tenants notify", "a.png", ranked=True)


def test_a_tree_search_takes_pictures_last_and_a_few_at_a_time(ocr, kit, root, monkeypatch):
    monkeypatch.setattr(order, "_PICTURE_SECONDS", 0)
    for name in ("a.png", "b.png"):
        (root / name).write_bytes(saved(scan(LINES[:1], (480, 60)), "PNG"))
    (root / "z.txt").write_text("notice")
    pages = follow(kit, "search", pattern="notice")
    assert [[hit.path for hit in hits([page])] for page in pages] == [["z.txt", "a.png"], ["b.png"]]


def test_each_line_of_a_tall_picture_is_read_once(ocr, kit, root):
    tall = Image.new("L", (160, 2000), "white")
    lines = [f"Item {number}" for number in range(41, 47)]
    tall.paste(scan(lines, (160, 240), step=33), (0, 1400))
    (root / "a.png").write_bytes(saved(tall, "PNG"))
    for part in (None, "text"):
        assert [text for _, text in joined(follow(kit, "read", path="a.png", part=part))] == lines


def test_words_in_mixed_case_are_doubted_since_cyrillic_reads_so(ocr, kit, root):
    (root / "a.png").write_bytes(saved(scan(["KoMnaHnn MapTa aApecy"], (480, 60)), "PNG"))
    assert "could not make out" in kit.search("компании")


def scanned_page(stamp=None):
    def draw(canvas):
        canvas.setPageSize((480, 110))
        canvas.drawImage(ImageReader(scan()), 0, 0, 480, 110)
        if stamp:
            canvas.drawString(400, 5, stamp)

    return draw


def test_without_the_extra_a_stamped_scan_is_named_as_not_searched(kit, root):
    (root / "a.pdf").write_bytes(pdf_of(scanned_page("EX-00172")))
    assert "scanned text" in kit.search("written notice")
    assert ".[ocr]" in kit.read("a.pdf")


def test_a_stamped_scan_is_read_and_searched_with_its_stamp_once(ocr, kit, root):
    (root / "a.pdf").write_bytes(pdf_of(scanned_page("EX-00172")))
    reply = kit.read("a.pdf")
    assert texts(reply) == ["EX-00172", *LINES]
    assert "from line 2 on was read by OCR" in reply
    found = kit.search("written notice")
    assert [(hit.part, hit.number) for hit in hits([found])] == [("page 1", 2)]
    assert "read by OCR" in found
    assert "not searched" not in found


def test_an_outline_runs_no_ocr(ocr, kit, root, monkeypatch):
    monkeypatch.delattr(reader, "cached")
    (root / "a.pdf").write_bytes(pdf_of(scanned_page()))
    assert "OCR" in kit.outline("a.pdf")
    assert "PDF · 1 page" in kit.outline(".")


@pytest.mark.parametrize("runs_out", [False, True])
def test_slow_pages_come_a_few_at_a_time(ocr, root, monkeypatch, runs_out):
    pages_read = []

    def cached(*_):
        """Each page takes half of the time, or else a call's second page takes all of it."""
        call = current_call()
        pages_read.append(call)
        call._end -= 200 * (pages_read.count(call) - 1) if runs_out else 50
        checkpoint()
        return reader.Reading(["text"])

    monkeypatch.setattr(reader, "cached", cached)
    (root / "a.pdf").write_bytes(pdf_of(*[scanned_page()] * 3))
    pages = follow(Toolkit(root, timeout=100), "read", path="a.pdf")
    assert [(notes(page)[0], texts(page)) for page in pages] == [(f"page {n}", ["text"]) for n in (1, 2, 3)]


def test_slow_pages_of_an_attachment_are_each_shown_once(ocr, root, monkeypatch):
    done = {}

    def cached(key, _read):
        """A call has time for one page."""
        call = current_call()
        if key not in done and call in done.values():
            call._end = 0
            checkpoint()
        done.setdefault(key, call)
        return reader.Reading([f"text {key[1]}"])

    monkeypatch.setattr(reader, "cached", cached)
    (root / "a.eml").write_bytes(mail_of("see", a_pdf=pdf_of(*[scanned_page()] * 3)))
    settle(root / "a.eml")
    pages = follow(Toolkit(root), "read", path="a.eml")
    assert len(pages) == 3
    assert [text for _, text in joined(pages) if text.startswith("text")] == ["text 0", "text 1", "text 2"]


def test_prose_is_read_by_column_and_a_table_by_row():
    def piece(left, row, text):
        return Piece(left, 30 * row, left + 10 * len(text), 30 * row + 20, text, 1.0)

    title = "A title that runs across both of the columns"
    left, right = ([f"line {row} of the {side} column" for row in range(3)] for side in ("first", "other"))
    prose = [
        piece(x, 1 + row, text) for x, side in ((0, left), (300, right)) for row, text in enumerate(side)
    ]
    assert lines_of([*prose, piece(50, 0, title)]) == [title, *left, *right]
    table = [piece(x, row, text) for row in range(3) for x, text in ((0, left[row]), (300, str(row)))]
    assert lines_of(table) == [f"{text}  {row}" for row, text in enumerate(left)]
