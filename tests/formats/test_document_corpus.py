import pytest
from replies import CORPORA, failure, follow, joined, labels, needs_corpora, notes
from vanishing import SUFFIXES, vanished

from lookonly import Toolkit

pytestmark = needs_corpora

FOLDER = CORPORA / "documents"
ENCRYPTED = "pdf-samples/libreoffice-writer-password.pdf"
WITHOUT_TEXT = ("medical_report_scan.pdf", "empty.docx")


def paths(suffixes):
    found = (path for path in FOLDER.glob("*/*") if path.suffix in suffixes.split())
    return sorted({path.relative_to(FOLDER).as_posix() for path in found} - {ENCRYPTED})


@pytest.fixture(scope="module")
def kit():
    return Toolkit(FOLDER)


@pytest.mark.parametrize("path", paths(".pdf .docx .doc .odt .rtf .epub .pptx .ppt .eml"))
def test_every_document_reads_and_so_do_its_parts(kit, path):
    pages = follow(kit, "read", path=path)
    if path.endswith(WITHOUT_TEXT):
        assert "no text" in notes(pages[0])[-1]
    else:
        assert joined(pages)
    assert "corrupt" not in " ".join(note for page in pages for note in notes(page))
    for part in labels(kit.outline(path))[:40]:
        kit.read(path, part, limit=1)


@pytest.mark.parametrize(
    "path",
    sorted(each.relative_to(CORPORA).as_posix() for each in CORPORA.rglob("*") if each.suffix in SUFFIXES),
)
def test_no_text_vanishes(path):
    assert vanished(Toolkit(CORPORA), CORPORA, path) == []


@pytest.mark.parametrize("path", paths(".png .jpg .bmp .tiff"))
def test_every_image_is_shown(kit, path):
    assert kit.read(path).image.data


def test_the_encrypted_pdf_says_so(kit):
    assert "encrypted" in failure(kit, "read", path=ENCRYPTED).message


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("markitdown/SPARSE-2024-INV-1234_borderless_table.pdf", "|  | B-07 |  | 289 | -23 |  |"),
        ("pdf-samples/multicolumn.pdf", "| Country | Population (millions) | Area (km²) | Capital |"),
        ("pdf-samples/multicolumn.pdf", "mauris. Nam arcu libero, nonummy eget, consectetuer\n"),
        ("pdf-samples/google-doc-document.pdf", "| 83,190,556² |"),
        ("pdf-samples/libreoffice-form.pdf", "[field First Name: Alice]"),
        ("markitdown/equations.docx", r"\frac{mλ}{a}"),
        ("mammoth/text-box.docx", "Datum plane"),
        ("mammoth/footnotes.docx", "[^1]: A tachyon walks into a bar."),
        ("unstructured/simple.doc", "\t2023\n"),
        ("unstructured/mime-word-encoded-subject.eml", "Subject: Simple email with ☸☿ Unicode subject"),
    ],
)
def test_what_is_easily_misread_is_right(kit, path, text):
    assert text in kit.read(path)
