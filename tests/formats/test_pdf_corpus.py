"""Public PDFs, against their labels, against Poppler's reading of them, and against a rule that must hold."""

import importlib.util
import re
import shutil
import subprocess
import unicodedata
from collections import Counter

import pytest
from replies import CORPORA, follow, joined, labels, needs_corpora, notes, rows

from lookonly import Toolkit

pytestmark = needs_corpora

PDFS = sorted(
    path.relative_to(CORPORA).as_posix() for path in CORPORA.rglob("*.pdf") if "password" not in path.name
)
WARN = "hard-documents/WARN-Report-for-7-1-2015-to-03-25-2016.pdf"


@pytest.fixture(scope="module")
def kit():
    return Toolkit(CORPORA, budget=1_000_000)


def lines_of(kit, path):
    return [text for _, text in joined(follow(kit, "read", path=path))]


def table_rows(lines):
    return [
        [cell.strip() for cell in line[1:-1].split("|")] for line in lines if re.match(r"\| (?!---)", line)
    ]


def letters(text):
    """Without accents, ligatures, raising and the signs between words, on which readers may differ."""
    kept = (
        each
        for each in unicodedata.normalize("NFKD", text)
        if unicodedata.category(each) in ("Lu", "Ll", "Lo", "Nd")
    )
    return "".join(kept).casefold().replace("ı", "i")


def vanished(theirs, ours):
    """Return the letters that we show less often than another reader, and the words that we break."""
    shown = letters(ours)
    lost = Counter(letters(theirs)) - Counter(shown)
    # Only words of prose: Poppler orders the parts of a formula in its own way.
    words = (letters(word) for word in re.findall(r"(?<!\S)[A-Za-z][a-z]{3,}(?=[.,;:]?\s)", theirs))
    return [*lost.elements(), *(word for word in words if word not in shown)]


def test_the_check_notices_a_lost_figure_and_a_broken_word():
    assert vanished("Pay 12 and 12 now ", "Pay 12 and now") == ["1", "2"]
    assert vanished("was assigned 3 ", "was assi 3 gned") == ["assigned"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler's pdftotext is not installed")
@pytest.mark.parametrize("path", PDFS)
def test_each_word_of_a_page_is_shown_or_said_to_be_left_out(kit, path):
    command = ["pdftotext", "-layout", "-cropbox", "-enc", "UTF-8", CORPORA / path, "-"]
    pages = subprocess.run(command, capture_output=True, check=True).stdout.decode().split("\f")[:-1]
    assert pages
    kit.read(path)
    lost = {}
    for number, theirs in enumerate(pages, 1):
        reply = kit.read(path, f"page {number}")
        ours, said = "\n".join(text for _, text in rows(reply)), " ".join(notes(reply))
        # A glyph that has no name may be a ligature: three letters, and the word that they are in.
        allowed = 4 * ours.count("\ufffd") if "\ufffd" in said else 0
        if "unreliable" not in said and len(missing := vanished(theirs, ours)) > allowed:
            lost[number] = missing
    assert not lost


def test_tables_agree_with_the_labels_of_the_icdar_competition(kit):
    spec = importlib.util.spec_from_file_location("table_score", CORPORA.parent / "tools" / "table_score.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    files = sorted((CORPORA / "pdf-tables").rglob("*.pdf"))
    *_, f1 = scorer.score(files, lambda path: lines_of(kit, path.relative_to(CORPORA).as_posix()))
    assert f1 >= 0.92


@pytest.mark.parametrize(
    "path",
    [
        "documents/markitdown/test.pdf",
        "documents/pdf-samples/crazyones-pdfa.pdf",
        "documents/pdf-samples/pdflatex-4-pages.pdf",
        "documents/pdf-samples/pdflatex-outline.pdf",
        "hard-documents/multi_page.pdf",
        "hard-documents/right_to_left_01.pdf",
    ],
)
def test_prose_has_no_tables(kit, path):
    assert not table_rows(lines_of(kit, path))


def test_a_table_over_many_pages_keeps_its_columns(kit):
    head, *body = table_rows(lines_of(kit, WARN))
    notices = [row for row in body if re.fullmatch(r"\d\d/\d\d/\d{4}", row[0])]
    assert {len(row) for row in notices} == {len(head)}
    assert (len(notices), sum(int(row[head.index("No. Of")]) for row in notices)) == (633, 53_515)


def test_each_value_of_a_wide_table_is_under_its_headings(kit):
    groups, names, *states, totals = table_rows(
        lines_of(kit, "hard-documents/nics-background-checks-2015-11.pdf")
    )
    assert (len(names), len(states)) == (25, 55)
    alabama = dict(zip(zip(groups, names, strict=True), states[0], strict=True))
    assert (alabama["Redemption", "Handgun"], alabama["Rentals", "Handgun"]) == ("2,179", "")
    for column in range(1, 25):
        *figures, total = (int(re.sub(r"\D", "", row[column]) or 0) for row in (*states, totals))
        assert sum(figures) == total or names[column] == "Totals"


def test_a_ligature_of_lam_and_alef_is_in_reading_order(kit):
    assert lines_of(kit, "hard-documents/right_to_left_01.pdf")[0].startswith("تحسين الإنتاجية وحل المشكلات")


def test_a_document_without_bookmarks_has_its_headings_as_parts(kit):
    path, part = "hard-documents/multi_page.pdf", "The Modern Era (1990s - Present)"
    assert part in labels(kit.outline(path))
    assert rows(kit.read(path, part))[-1][1] == "for teams and remote work."
