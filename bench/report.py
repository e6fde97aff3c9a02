"""Writes comparisons as a Markdown table and as a chart."""

import math
import os
import platform
import re
import time
from html import escape
from pathlib import Path

from bench.peers import PROJECT

HEADING = (
    "| Work | Contender | CPU | Wall | Peak memory | Reply | lookonly ÷ it | Target |\n"
    "| --- | --- | --: | --: | --: | --: | --: | --- |"
)


def conditions(versions):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else platform.machine()
    return (
        f"{time.strftime('%B %Y')}; {os.cpu_count()} cores of {name}; "
        f"Linux; Python {platform.python_version()}; {', '.join(versions)}."
    )


def rows_of(comparison):
    ours = next(iter(comparison.results.values()))
    rows = []
    for index, (name, result) in enumerate(comparison.results.items()):
        cells = [comparison.work * (index == 0), name]
        if isinstance(result, str):
            cells += [result.replace("|", "\\|"), "", "", "", "", ""]
        else:
            ratio = None if index == 0 or isinstance(ours, str) else ours.wall / result.wall
            cells += [
                _time(result.cpu),
                _time(result.wall),
                size(result.peak),
                size(len(result.reply.encode())),
            ]
            cells.append("" if ratio is None else _ratio(ratio))
            target = comparison.target if index == 1 else None
            cells.append(
                f"≤ {target:.3g}: {'met' if ratio and ratio <= target else '**missed**'}" if target else ""
            )
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def size(count):
    if count < 1024:
        return f"{count:.0f} B"
    return f"{count / 1024:.1f} KB" if count < 1 << 20 else f"{count / (1 << 20):,.0f} MB"


def publish(sections, comparisons):
    """Fill the marked places of docs/benchmarks.md in order, and draw docs/benchmarks.svg."""
    page, remaining = PROJECT / "docs" / "benchmarks.md", iter(sections)
    marked = r"(?s)(<!-- measured -->\n).*?(<!-- /measured -->)"
    page.write_text(
        re.sub(marked, lambda match: f"{match[1]}{next(remaining)}\n{match[2]}", page.read_text())
    )
    page.with_suffix(".svg").write_text(_chart([each for each in comparisons if each.in_chart]))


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
