"""How many of a page's words OCR reads, and how long it takes. Needs the `ocr` extra and the public PDFs.

    python bench/ocr_accuracy.py [DEGREES ...]

Ten seeded pages with text are drawn at 200 dpi, turned, and saved as scans. The truth is PDFium's text.
"""

import random
import re
import statistics
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

import psutil
import pypdfium2

from lookonly import Toolkit

PDFS = Path(__file__).parents[2] / "shared" / "corpora" / "pdf-tables"
PAGES, DPI, TARGET = 10, 200, 0.97


def words(text):
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text)))


def pages():
    chance = random.Random(1)
    for path in chance.sample(sorted(PDFS.glob("*.pdf")), PAGES):
        with_text = [page for page in pypdfium2.PdfDocument(path) if page.get_textpage().count_chars() > 500]
        yield chance.choice(with_text)


def worker_seconds():
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def measure(degrees, folder):
    kit = Toolkit(folder, budget=1_000_000, timeout=300)
    found = total = 0
    clock, processor = [], []
    for number, page in enumerate(pages()):
        scan = (
            page.render(scale=DPI / 72, grayscale=True).to_pil().rotate(degrees, expand=True, fillcolor=255)
        )
        scan.save(folder / (name := f"{number}-{degrees}.pdf"), resolution=DPI)
        began, used = time.monotonic(), worker_seconds()
        reply = kit.read(name)
        clock.append(time.monotonic() - began)
        processor.append(worker_seconds() - used)
        truth = words(page.get_textpage().get_text_range())
        found += (truth & words("\n".join(re.findall(r"(?m)^\d+\t(.*)", reply)))).total()
        total += truth.total()
    print(
        f"turned {degrees}°: {found / total:.1%} of {total:,} words; a page takes a median of "
        f"{statistics.median(clock):.1f} s, and {statistics.median(processor):.1f} s of CPU time"
    )
    return found / total


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shares = [measure(int(each), Path(folder)) for each in sys.argv[1:] or (0, 90, 182)]
    sys.exit(min(shares) < TARGET)
