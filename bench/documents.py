"""Whole documents beside markitdown, and the pages of PDFs beside liteparse."""

import re
import shutil
import statistics
import time

from bench.inputs import CORPUS, DATA
from bench.measuring import Comparison, Library, Sample, compare
from bench.peers import THEIRS
from bench.workloads import _touching, our_library, our_server

_ROUNDS = 7
_MARKUP = {"unnamed", "slide", "number", "days", "endnote", "footnote"}  # markitdown's own words
_READ_WHOLE = """
def whole(path):
    pages = [kit.read(path, mode="document")]
    while pages[-1].next:
        pages.append(kit.call(*pages[-1].next))
    return "".join(pages)
"""
# Each peer's setup defines `whole` too. liteparse finds tables and headings only when it writes Markdown.
_MARKITDOWN = """
from markitdown import MarkItDown
convert = MarkItDown().convert
whole = lambda path: convert(path).text_content + "[end]"
"""
_LITEPARSE = """
from liteparse import LiteParse
parse = LiteParse(ocr_enabled=False, output_format="markdown", keep_headers_footers=True, quiet=True).parse
whole = lambda path: parse(path).text + "[end]"
"""


def documents():
    yield from _whole_documents()
    yield from _pdf_pages()
    with our_server() as ours:
        contenders = {
            name: _touching(DATA / "book.pdf", ours.calling("read", path="book.pdf", part=f"page {page}"))
            for name, page in (("lookonly", 300), ("lookonly, page 1", 1))
        }
        expected = dict(zip(contenders, ("Folio 300", "Folio 1\n"), strict=True))
        yield compare("Page 300 of a 500-page PDF", contenders, expected, rounds=9)


def _whole_documents():
    sets = {"generated documents": sorted((DATA / "documents").iterdir())}
    if CORPUS.is_dir():
        sets["public files"] = sorted(path for path in CORPUS.rglob("*") if path.is_file())
    with our_library(_READ_WHOLE) as ours, Library(THEIRS / "python", _MARKITDOWN) as peer:
        for title, paths in sets.items():
            pairs = [pair for path in paths if (pair := _convert_in_both(path, ours, "markitdown", peer))]
            results = {name: _combined([pair[name] for pair in pairs]) for name in pairs[0]}
            work = f"Whole documents, mean of {len(pairs)} {title}"
            yield Comparison(work, results, 1 / 12, "Documents" if title == list(sets)[-1] else None)


def _pdf_pages():
    """The long files decide the cost over all pages, and the short ones the mean of the files' costs."""
    paths = sorted(CORPUS.parent.rglob("*.pdf")) or [DATA / "documents" / "report.pdf", DATA / "book.pdf"]
    with our_library(_READ_WHOLE) as ours, Library(THEIRS / "python", _LITEPARSE) as peer:
        pairs = [pair for path in paths if (pair := _convert_in_both(path, ours, "liteparse", peer))]
    counts = [int(re.search(r" · (\d+) pages?", pair["lookonly"].reply)[1]) for pair in pairs]
    samples = {name: [pair[name] for pair in pairs] for name in pairs[0]}
    results = {name: _divided(_combined(each, sum), sum(counts)) for name, each in samples.items()}
    yield Comparison(f"A PDF page, over {sum(counts)} pages of {len(pairs)} files", results, 1, "A PDF page")
    results = {name: _combined(map(_divided, each, counts)) for name, each in samples.items()}
    yield Comparison("A PDF page, mean of those files", results, 1)


def _convert_in_both(path, ours, peer_name, peer):
    """Time both, if both read the file and ours holds nine in ten of the words that the peer finds."""
    copies = [shutil.copyfile(path, DATA / f"document{n}{path.suffix}").name for n in range(_ROUNDS)]
    time.sleep(0.1)
    results = {}
    # One after the other, as markitdown's threads spin on for a while. Each copy is new to the caches.
    for name, library in (("lookonly", ours), (peer_name, peer)):
        turns = (library.evaluating(f"whole({copy!r})")() for copy in copies)
        results |= compare("", {name: turns.__next__}, "[end]", rounds=_ROUNDS).results
    if any(isinstance(result, str) for result in results.values()):
        return None
    text = re.sub(r"\W", "", results["lookonly"].reply.lower())
    theirs = results[peer_name].reply.lower()
    words = set(re.findall(r"[^\W\d_]{4,}", theirs)) - _MARKUP
    if not words or sum(word in text for word in words) < 0.9 * len(words):
        print(f"(left out of the mean, as the two give different text or none: {path.name})")
        return None
    return results


def _divided(sample, count):
    return sample._replace(cpu=sample.cpu / count, wall=sample.wall / count)


def _combined(samples, combine=statistics.geometric_mean):
    cpu, wall, peak, reply = zip(*samples, strict=True)
    return Sample(combine(cpu), combine(wall), max(peak), "".join(reply))
