"""Writes comparisons as a Markdown table, a chart and CSV."""

import csv
import math
import os
import platform
import re
import time
from html import escape
from pathlib import Path

from bench.peers import PROJECT

HEADING = """| Work | lookonly | Beside | Ratio | Target | CPU | Memory |
| --- | --: | --- | --: | --- | --: | --: |"""


def conditions(versions):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else platform.machine()
    return (
        f"{time.strftime('%B %Y')}; {os.cpu_count()} cores of {name}; "
        f"Linux; Python {platform.python_version()}; {', '.join(versions)}."
    )


def row_of(comparison):
    """lookonly beside its baseline, by the clock."""
    ours, theirs, *_ = comparison.results.values()
    baseline = list(comparison.results)[1].removeprefix("lookonly, ")
    if failure := next((each for each in (ours, theirs) if isinstance(each, str)), None):
        return f"| {comparison.work} | | {baseline} | | **no result**: {failure.replace('|', ' ')} | | |"
    verdict = "**missed**" if _is_missed(comparison) else "met"
    cells = [
        comparison.work,
        _time(ours.wall),
        baseline,
        _ratio(ours.wall / theirs.wall),
        f"{comparison.target:.3g}, {verdict}" if comparison.target else "",
        _time(ours.cpu),
        size(ours.peak),
    ]
    return f"| {' | '.join(cells)} |"


def write_rows(comparisons, path):
    """Every contender's own figures, as CSV."""
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(
            ["work", "contender", "wall_ms", "cpu_ms", "peak_mb", "reply_bytes", "target", "failure"]
        )
        for work, results, target, _ in comparisons:
            for index, (name, result) in enumerate(results.items()):
                figures, failure = [""] * 4, result
                if not isinstance(result, str):
                    times = [round(seconds * 1000, 3) for seconds in (result.wall, result.cpu)]
                    figures, failure = [*times, result.peak >> 20, len(result.reply.encode())], ""
                limit = f"{target:.3g}" if target and index == 1 else ""
                table.writerow([work.replace("`", ""), name.replace("`", ""), *figures, limit, failure])


def size(count):
    if count < 1024:
        return f"{count:.0f} B"
    return f"{count / 1024:.1f} KB" if count < 1 << 20 else f"{count / (1 << 20):,.0f} MB"


def publish(conditions, comparisons):
    """Write the headline rows and each miss into docs/benchmarks.md, with the chart and CSV beside it."""
    shown = [each for each in comparisons if each.in_chart is not None or _is_missed(each)]
    others = sum(bool(each.target) for each in comparisons if each not in shown)
    rest = f"{others} further targets are met. [benchmarks.csv](benchmarks.csv) has every row and contender."
    text = "\n".join([conditions, "", HEADING, *map(row_of, shown), "", rest])
    page = PROJECT / "docs" / "benchmarks.md"
    marked = r"(?s)(<!-- measured -->\n).*?(<!-- /measured -->)"
    page.write_text(re.sub(marked, lambda match: f"{match[1]}{text}\n{match[2]}", page.read_text()))
    page.with_suffix(".svg").write_text(_chart([each for each in comparisons if each.in_chart]))
    write_rows(comparisons, page.with_suffix(".csv"))


def _is_missed(comparison):
    ours, theirs, *_ = comparison.results.values()
    if isinstance(ours, str) or isinstance(theirs, str):
        return True
    return bool(comparison.target) and ours.wall > comparison.target * theirs.wall


def _time(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def _ratio(ratio):
    return f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"


def _chart(comparisons):
    """A bar for each, on a logarithmic scale, from the line at which both take the same time."""
    bars = []
    for comparison in comparisons:
        (_, ours), (peer, theirs), *_ = comparison.results.items()
        bars.append((theirs.wall / ours.wall, f"{comparison.in_chart} · {peer.replace('`', '')}"))
    level, height = 470, 56 + 26 * len(bars)
    shapes = [
        f'<rect width="760" height="{height}" rx="6" fill="#fff"/>',
        '<text x="16" y="26" font-weight="600">lookonly against its best peer, by the clock</text>',
    ]
    for index, (speed, label) in enumerate(sorted(bars, reverse=True)):
        y, length = 42 + 26 * index, abs(math.log2(speed)) * 36
        left, colour, word = (
            (level, "#1a7f64", "faster") if speed >= 1 else (level - length, "#c2571a", "slower")
        )
        shapes += [
            f'<text x="16" y="{y + 14}">{escape(label)}</text>',
            f'<rect x="{left:.0f}" y="{y}" width="{max(length, 1):.0f}" height="18" fill="{colour}"/>',
            f'<text x="{left + length + 8:.0f}" y="{y + 14}">{max(speed, 1 / speed):.1f}× {word}</text>',
        ]
    shapes.append(f'<path d="M{level} 36V{height - 12}" stroke="#57606a"/>')
    attributes = f'viewBox="0 0 760 {height}" font-family="sans-serif" font-size="14" fill="#1f2328"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>\n' + "\n".join(shapes) + "\n</svg>\n"
