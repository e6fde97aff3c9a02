"""Turns the lines and fills of a page into rules, and finds the sets of rules that cross each other."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from lookonly._formats.pdf.drawing.graphics import Fill
from lookonly._formats.pdf.geometry import SNAP, Box, Rule, Rules, area, encloses, turned, union

_SHORTEST = 4
_SAME_LINE = 1.2
_WHITE = [255, 255, 255]


def drawn_rules(lines: Iterable[Box], turns: int) -> Rules:
    horizontal, vertical = [], []
    for left, bottom, right, top in (turned(box, turns) for box in lines) if turns else lines:
        if right - left >= top - bottom:
            horizontal.append(((bottom + top) / 2, left, right))
        else:
            vertical.append(((left + right) / 2, bottom, top))
    return Rules(joined(horizontal), joined(vertical))


def fill_edges(fills: Sequence[Fill], turns: int) -> Rules:
    """Return the edges that show: not those between fills of one colour, nor of a fill on its own colour."""
    edges: tuple[Counter[tuple[float, ...]], ...] = Counter(), Counter()
    shown: list[Fill] = []
    for fill in fills:
        under = next((each for each in reversed(shown[-40:]) if encloses(each.box, fill.box, 1)), None)
        if fill.colour[:3] == (under.colour[:3] if under else _WHITE):
            continue
        shown.append(fill)
        left, bottom, right, top = (round(side) for side in turned(fill.box, turns))
        edges[0].update((at, left, right, *fill.colour) for at in (bottom, top))
        edges[1].update((at, bottom, top, *fill.colour) for at in (left, right))
    horizontal, vertical = (
        joined([edge[:3] for edge, count in each.items() if count == 1]) for each in edges
    )
    return Rules(horizontal, vertical)


def bar_charts(fills: Sequence[Fill], turns: int) -> list[Box]:
    """Return the bounds of each set of bars: fills of one breadth and several lengths, on one baseline."""
    sets: dict[tuple[float, ...], list[Box]] = {}
    for fill in fills:
        left, bottom, right, top = box = turned(fill.box, turns)
        sets.setdefault((0, round(bottom), round(right - left), *fill.colour), []).append(box)
        sets.setdefault((1, round(left), round(top - bottom), *fill.colour), []).append(box)
    return [
        union(bars)
        for bars in sets.values()
        if len(bars) > 3 and len({round(area(bar) ** 0.5) for bar in bars}) > 3
    ]


def combined(one: Rules, other: Rules) -> Rules:
    return Rules(joined([*one.horizontal, *other.horizontal]), joined([*one.vertical, *other.vertical]))


def joined(pieces: Iterable[tuple[float, ...]]) -> list[Rule]:
    """Join pieces of one line, such as dashes or the borders of neighbouring cells. The result is sorted."""
    lines: list[tuple[float, list[tuple[float, float]]]] = []
    for at, start, stop in sorted(pieces):
        if not lines or at - lines[-1][0] > _SAME_LINE:
            lines.append((at, []))
        lines[-1][1].append((start, stop))
    rules = []
    for at, spans in lines:
        spans.sort()
        first, last = spans[0]
        for start, stop in spans:
            if start > last + SNAP:
                rules.append(Rule(at, first, last))
                first, last = start, stop
            elif stop > last:
                last = stop
        rules.append(Rule(at, first, last))
    return [rule for rule in rules if rule.stop - rule.start >= _SHORTEST]


def lattices(rules: Rules) -> list[Rules]:
    """Return each set of rules that are connected by crossing or touching."""
    places = [rule.at for rule in rules.vertical]
    leaders = list(range(len(places)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    touching = []
    for rule in rules.horizontal:
        near = range(bisect_left(places, rule.start - SNAP), bisect_right(places, rule.stop + SNAP))
        met = [
            at for at in near if rules.vertical[at].start - SNAP <= rule.at <= rules.vertical[at].stop + SNAP
        ]
        if met:
            touching.append((rule, met[0]))
            first = leader(met[0])
            for other in met[1:]:
                leaders[leader(other)] = first
    found: dict[int, Rules] = {}
    for rule, index in touching:
        found.setdefault(leader(index), Rules([], [])).horizontal.append(rule)
    for index, rule in enumerate(rules.vertical):
        if leader(index) in found:
            found[leader(index)].vertical.append(rule)
    return list(found.values())


def bounds(lattice: Rules) -> Box:
    xs = [end for rule in lattice.horizontal for end in rule[1:]] + [rule.at for rule in lattice.vertical]
    ys = [end for rule in lattice.vertical for end in rule[1:]] + [rule.at for rule in lattice.horizontal]
    return min(xs), min(ys), max(xs), max(ys)


def between(rules: Sequence[Rule], low: float, high: float) -> Sequence[Rule]:
    """Return those of the sorted rules that lie between two places."""
    place = attrgetter("at")
    return rules[bisect_left(rules, low, key=place) : bisect_right(rules, high, key=place)]
