"""A literal finds in a converted document what a person would."""

import io
import random
import re
import shutil
import subprocess

import pytest
from replies import CORPORA, follow, hits, labels, needs_corpora, notes, rows, texts

from lookonly import Toolkit


def pdf_of(*lines):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(buffer := io.BytesIO())
    for index, line in enumerate(lines):
        canvas.drawString(72, 760 - 14 * index, line)
    canvas.save()
    return buffer.getvalue()


def docx_of(*paragraphs):
    """In a paragraph, every second run is bold."""
    import docx

    document = docx.Document()
    for runs in paragraphs:
        paragraph = document.add_paragraph()
        for index, text in enumerate(runs):
            paragraph.add_run(text).bold = bool(index % 2)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_phrase_that_wraps_gives_both_lines_as_read_has_them(root, kit):
    (root / "a.pdf").write_bytes(
        pdf_of("Either party may end this by written", "notice of thirty days.", "Fin")
    )
    reply = kit.search("by written notice of")
    assert notes(reply) == ["a.pdf · part: page 1"]
    assert rows(reply) == rows(kit.read("a.pdf", "page 1", limit=2))
    assert rows(kit.search("written notice", files_only=True)) == [("a.pdf", "2 matching lines")]


@pytest.mark.parametrize(
    "phrase", ["its termination is final", "its termi-nation is", "its termi- nation is"]
)
def test_a_word_that_is_split_at_a_line_end_is_found(root, kit, phrase):
    (root / "a.pdf").write_bytes(pdf_of("The lease ends and its termi-", "nation is final for both."))
    assert labels(kit.search(phrase))[0] == "1"


@pytest.mark.parametrize(
    ("runs", "phrase"),
    [
        (["a ", "material", " breach"], "material breach"),
        (["un", "fair", "ly dismissed"], "unfairly dismissed"),
        (["the Buyer’s “goods”"], 'Buyer\'s "goods"'),
        (["the Buyer's goods"], "Buyer’s goods"),
        (["an eﬃcient ﬁrm"], "efficient firm"),
        (["10\xa0kg in 1990–1995"], "10 kg in 1990-1995"),
        (["契約の", "解除", "について"], "契約の解除に"),
    ],
)
def test_marks_and_typography_do_not_hide_a_phrase(root, kit, runs, phrase):
    (root / "a.docx").write_bytes(docx_of(["Intro"], runs))
    assert labels(kit.search(phrase)) == ["3"]


@pytest.mark.parametrize("absent", ["therapist", "cat las", "1.5", "SELECT *", " is", "-7", "Epic Atlas"])
def test_looseness_invents_no_match(root, kit, absent):
    (root / "a.docx").write_bytes(docx_of(["the rapist; epic atlas; see 1. 5 of this; SELECT a; 7"]))
    assert labels(kit.search(absent)) == []


def test_in_a_long_paragraph_the_stretch_holds_the_phrase(root, kit):
    (root / "a.docx").write_bytes(
        docx_of([*["some ", "bold ", "words "] * 300, "a ", "grave", " breach", " x" * 900])
    )
    (hit,) = hits([kit.search("grave breach")])
    assert "grave" in hit.text and "breach" in hit.text
    assert texts(kit.read("a.docx", column=hit.column))[0].startswith(hit.text)


def test_text_files_match_exactly(root, kit):
    (root / "a.md").write_text("written\nnotice of a **material** breach\n")
    assert labels(kit.search("written notice")) == labels(kit.search("material breach")) == []


@pytest.mark.parametrize("filler", [0, 400_000])
def test_a_phrase_is_found_across_colour_codes(root, kit, filler):
    coloured = "\x1b[1;31mERROR\x1b[0m disk \x1b[4mfull\x1b[m\n"
    (root / "a.log").write_text("12:00 INFO fine\n" * filler + coloured + "12:00 INFO fine\n" * filler)
    assert rows(kit.search("ERROR disk full")) == [(str(filler + 1), "ERROR disk full")]
    assert texts(kit.search(r"\x1b\[4m", regex=True)) == [coloured.strip()]


def other_readers_text(path):
    """Runs of words by poppler, python-docx and python-pptx."""
    if path.suffix == ".pdf":
        done = subprocess.run(
            ["pdftotext", "-enc", "UTF-8", path, "-"], capture_output=True, encoding="utf-8"
        )
        return re.split("\n\n|\f", done.stdout)
    if path.suffix == ".docx":
        import docx

        try:
            return [paragraph.text for paragraph in docx.Document(path).paragraphs]
        except KeyError:  # it cannot open strict OOXML
            return []
    import pptx

    shapes = (shape for slide in pptx.Presentation(path).slides for shape in slide.shapes)
    return [shape.text_frame.text for shape in shapes if shape.has_text_frame]


def is_prose(words):
    """Poppler reads a table down its columns, and reverses Arabic ligatures: neither gives a phrase."""
    ordinary = [word for word in words if re.fullmatch(r"[a-zà-ÿ]{2,}[.,]?", word)]
    return len(words) >= 8 and 2 * len(ordinary) > len(words)


@needs_corpora
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_phrases_that_another_reader_takes_from_public_documents_are_found():
    kit, chance, documents = Toolkit(CORPORA, timeout=170), random.Random(14), {}
    for path in sorted(
        path for folder in ("documents", "hard-documents") for path in (CORPORA / folder).rglob("*")
    ):
        if path.suffix in (".pdf", ".docx", ".pptx") and "pass" not in path.name:
            passages = list(filter(is_prose, map(str.split, other_readers_text(path))))
            documents |= {path.relative_to(CORPORA).as_posix(): passages} if passages else {}
    missed = []
    for name in chance.choices(list(documents), k=500):
        words = chance.choice(documents[name])
        length = chance.randint(4, 8)
        first = chance.randrange(len(words) - length + 1)
        phrase = " ".join(words[first : first + length])
        if not labels(kit.search(phrase, name, limit=1)):
            missed.append((name, phrase))
    assert len(missed) <= 10, missed


def test_a_multiline_match_gives_each_of_its_lines_once_over_pages(root):
    (root / "a.py").write_bytes(b"".join(b"def crop%d(\r\n    self,\r\n): ...\r\n" % n for n in range(60)))
    kit = Toolkit(root, budget=1000)
    assert "multiline=true" in notes(kit.search(r"crop\d+\(\s+self", regex=True))[0]
    found = hits(follow(kit, "search", pattern=r"crop\d+\(\s+self", regex=True, multiline=True))
    assert [hit.number for hit in found] == [n for n in range(1, 181) if n % 3]
    assert labels(kit.search("crop7(\n    self", multiline=True)) == ["22", "23"]


def test_a_multiline_match_is_found_anywhere_in_a_large_file(root):
    (root / "a.txt").write_text("".join(f"{'.' * 200} open\nclose {'.' * 200}\n" for _ in range(8000)))
    reply = Toolkit(root).search(r"open\nclose", regex=True, multiline=True, files_only=True)
    assert texts(reply) == ["16,000 matching lines"]


def test_a_row_of_a_table_comes_under_its_header_once(root, kit):
    import docx

    document = docx.Document()
    for header in (("Loan", "2010"), ("Fee", "2011")):
        table = document.add_table(0, 2)
        for row in (header, ("Other", "1"), ("Lease one", "2"), ("Lease two", "3")):
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        document.add_paragraph("Lease terms")
    document.save(root / "a.docx")
    assert notes(kit.search("Lease")) == ["a.docx", "columns: | Loan | 2010 |", "columns: | Fee | 2011 |"]
