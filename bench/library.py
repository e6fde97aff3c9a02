"""Search of 500 PDF and Office files: the first time, and again."""

import math
import random
import re
import sysconfig
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from bench.inputs import DATA
from bench.measuring import cold, compare
from bench.peers import SCRATCH
from bench.workloads import our_server

_KINDS = ["pdf"] * 5 + ["docx"] * 3 + ["pptx", "xlsx"]
_NEEDLE = "the lighthouse is insured"
_WITH_NEEDLE = [100, 205, 308, 409, 494]
_LINES_IN_A_PAGE = 45  # which makes 3.3 KB
# What ripgrep-all does, which no package of Debian or conda-forge offers.
_CONVERTER = """#!/bin/sh
case "$1" in
*.pdf) exec pdftotext "$1" - ;;
*) exec pandoc --to plain --wrap none "$1" ;;
esac
"""


def library():
    converter = SCRATCH / "to-text"
    converter.write_text(_CONVERTER)
    converter.chmod(0o755)
    expected = [f"{number:03}." for number in _WITH_NEEDLE]
    with our_server() as ours:
        folder = _written("reports", pages=10)
        ripgrep = "rg", "-n", "--no-ignore", "--pre", converter, _NEEDLE, "reports"
        contenders = {"lookonly": _searches(ours, folder)[0], "`rg --pre`, pdftotext, pandoc": cold(*ripgrep)}
        work = "First search of 500 PDF and Office files"
        yield compare(work, contenders, expected, rounds=3, target=1 / 3, in_chart="Search of 500 documents")
        contenders = {
            "lookonly": _searches(ours, folder, glob="*.pdf")[0],
            "`rg --pre`, pdftotext": cold(*ripgrep, "--glob", "*.pdf"),
            "pdfgrep": cold("pdfgrep", "-rn", _NEEDLE, "reports"),
        }
        work = "First search of the 250 PDFs among them"
        yield _best_peer_first(compare(work, contenders, ["100.pdf", "494.pdf"], rounds=3, target=1 / 3))
    with our_server() as ours:
        first, again = _searches(ours, _written("books", pages=125))
        contenders = {"lookonly, the first time": first, "lookonly": again}
        work = "Second search of 500 documents with 200 MB of text"
        measured = compare(work, contenders, expected, rounds=1, target=0.1, in_chart="")
        yield measured._replace(results=dict(reversed(measured.results.items())))


def _best_peer_first(comparison):
    ours, *peers = comparison.results.items()
    peers.sort(key=lambda peer: math.inf if isinstance(peer[1], str) else peer[1].wall)
    return comparison._replace(results=dict([ours, *peers]))


def _searches(server, folder, **options):
    def whole():
        return server.call_to_the_end("search", pattern=_NEEDLE, path=folder.name, **options)

    def afresh():
        for path in folder.iterdir():
            path.touch()
        time.sleep(0.05)  # until a file has settled, nothing about it is cached
        return server.measure(whole)

    return afresh, lambda: server.measure(whole)


def _written(name, pages):
    folder = DATA / name
    if not folder.exists():
        (unfinished := DATA / f"{name}.new").mkdir(exist_ok=True)
        with ProcessPoolExecutor() as pool:
            list(pool.map(_write, [unfinished] * 500, range(500), [pages] * 500))
        unfinished.rename(folder)
    return folder


@cache
def _words():
    """Those of Python's own help, as often as they occur there."""
    topics = Path(sysconfig.get_path("stdlib"), "pydoc_data", "topics.py")
    return re.findall(r"(?<= )[a-z]+(?= )", topics.read_text("utf-8"))


def _write(folder, number, count):
    chance, kind = random.Random(number), _KINDS[number % 10]
    pages = [
        [" ".join(chance.choices(_words(), k=13)) for _ in range(_LINES_IN_A_PAGE)] for _ in range(count)
    ]
    if number in _WITH_NEEDLE:
        pages[count // 2][9] = _NEEDLE
    {"pdf": _pdf, "docx": _docx, "pptx": _pptx, "xlsx": _xlsx}[kind](
        str(folder / f"{number:03}.{kind}"), pages
    )


def _pdf(path, pages):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(path, invariant=True)
    for lines in pages:
        text = canvas.beginText(40, 800)
        text.textLines(lines)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()


def _docx(path, pages):
    import docx

    document = docx.Document()
    end = document.add_paragraph()
    for lines in pages:
        for first in range(0, len(lines), 5):
            end.insert_paragraph_before(". ".join(lines[first : first + 5]))
    document.save(path)


def _pptx(path, pages):
    import pptx

    deck = pptx.Presentation()
    for title, *lines in pages:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(lines)
    deck.save(path)


def _xlsx(path, pages):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["page", "note"])
    for number, lines in enumerate(pages, 1):
        for line in lines:
            book.active.append([number, line])
    book.save(path)
