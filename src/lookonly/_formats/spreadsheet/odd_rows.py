"""Finds the rows of a table that a count or a sum should not take in. Runs in the worker."""

import math
import re
from collections.abc import Sequence
from typing import Any

from lookonly._formats.spreadsheet.headers import ROWS_COMPARED, kind, sample
from lookonly._formats.spreadsheet.region import Region
from lookonly._formats.spreadsheet.sheet import value_of
from lookonly._views.tables.header_row import filled, has_second_header, is_total
from lookonly._views.tables.quoting import identifier, literal

_TOTAL = (
    r"(?:grand |sub[- ]?|sous-)?tota(?:ls?|le|les|al|ux)|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|итого|всего"
)
_LABEL = re.compile(
    rf"(?i)(?:{_TOTAL}|sum|total g[eé]n[eé]ral|(?:.* )(?:sub-?)?totals?|.*[合小総总][計计])[\s:*]*"
    rf"|(?:{_TOTAL}) ?:.*|(?:grand |sub[- ]?|sous-)total\b.*"
)
# "Total assets" may be a total and "Total Recall" a film, so the numbers decide.
_OPENING = re.compile(rf"(?i)(?:{_TOTAL})\b")
_STEMS = [stem.encode() for stem in ("tota", "summe", "gesamt", "того", "сего", "ИТОГО", "計", "计")]
_SPELLED_NUMBER = re.compile(r"-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,18})(?:\.[0-9]+)?")
_MOST_LABELS = 6
_LONGEST_LABEL = 80


def total_rows(region: Region) -> list[int]:
    """Return the numbers of the rows that a label, a formula or their values show to be totals."""
    sheet, body = region.sheet, region.body
    sure = {number for number in sheet.extras.totals if body.top <= number <= body.bottom}
    sure = {number for number in sure if sheet.numbers(body._replace(top=number, bottom=number))}
    possible = {number for number in sheet.extras.possible_totals if body.top < number <= body.bottom}
    last = list(sheet.rows(body._replace(top=max(body.top, body.bottom - 1))))[-1:]
    for number, cells in (*sheet.rows(body, _STEMS), *last):
        texts = [cell.strip() for cell in map(value_of, cells) if type(cell) is str]
        texts = [text for text in texts if len(text) < _LONGEST_LABEL]
        if any(map(_LABEL.fullmatch, texts)) and _has_amount(cells):
            sure.add(number)
        elif texts and _OPENING.match(texts[0]):
            possible.add(number)
    for number, cells in last:
        if is_total(list(map(value_of, cells))):
            sure.add(number)
        elif cells[next(iter(region.columns))] == "" and region.count > 2:
            possible.add(number)
    return sorted(sure | _adding_up(region, sure, possible - sure))


def header_rows(region: Region) -> list[int]:
    """Return the numbers of the rows that repeat the header, as on each page of a printed report."""
    head = region.layout.head
    if head.height != 1 or filled(head.labels) < 2:
        return []
    at, word = max(enumerate(head.labels), key=lambda label: len(label[1]))
    return [
        number
        for number, cells in region.sheet.rows(region.body, [word.encode("utf-8", "replace").lower()])
        if cells[at : at + 1] == [word] and tuple(str(value_of(cell) or "") for cell in cells) == head.labels
    ]


def unit_rows(region: Region) -> list[int]:
    """Return the number of the first row, if it looks like units or more of the header."""
    below = sample(region.sheet, region.body, ROWS_COMPARED)
    is_judged = region.layout.head.height and not region.sheet.extras.uncalculated
    return [below[0][0]] if is_judged and has_second_header([row for _, row in below]) else []


def struck_rows(region: Region) -> list[int]:
    return sorted({place[0] + 1 for place in region.sheet.extras.struck if region.body.holds(place)})


def condition_without(region: Region, numbers: Sequence[int]) -> str | None:
    """Return SQL that is true of every row but these, if the text in some column tells them apart."""
    wanted = set(numbers)
    odd = [values for number, values in region.rows() if number in wanted]
    labels = {at: {_label(row[at]) for row in odd} for at in range(len(region.columns))}
    labels = {at: own for at, own in labels.items() if all(each is None or type(each) is str for each in own)}
    with_word = {at for at, own in labels.items() if all("total" in str(each).lower() for each in own)}
    for number, values in region.rows():
        if number not in wanted:
            for at in [at for at, own in labels.items() if _label(values[at]) in own]:
                del labels[at]
            with_word -= {at for at in with_word if "total" in str(values[at]).lower()}
        if not labels:
            return None
    for at, own in sorted(labels.items(), key=lambda item: None in item[1]):
        name = identifier(list(region.columns.values())[at])
        texts = sorted({str(row[at]) for row in odd if _label(row[at]) is not None})
        tests = [f"{name} IS NOT NULL"] if None in own else []
        if any(row[at] is not None and _label(row[at]) is None for row in odd):
            continue  # a dash is NULL only in a column of numbers
        if len(texts) > _MOST_LABELS or not all(map(str.isprintable, texts)):
            if at not in with_word:
                continue
            tests.append(f"coalesce({name}, '') NOT ILIKE '%total%'")
        elif len(texts) == 1:
            tests.append(f"{name} IS DISTINCT FROM {literal(texts[0])}")
        elif texts:
            tests.append(f"coalesce({name}, '') NOT IN ({', '.join(map(literal, texts))})")
        return " AND ".join(tests)
    return None


def _label(value: object) -> object:
    """Return a value as far as SQL is sure to see it so: text that spells a number may be converted."""
    if type(value) is not str:
        return value
    found = kind(value)
    return value if found == "text" else None if found == "absent" else 0


def _has_amount(cells: list[Any]) -> bool:
    return any(type(cell) is tuple or kind(value_of(cell)) == "number" for cell in cells)


def _adding_up(region: Region, sure: set[int], possible: set[int]) -> set[int]:
    """Return the possible totals whose numbers add up the rows above, back to a total, a gap or the top."""
    found: set[int] = set()
    sums = [0.0] * len(region.columns)
    starts, previous = [sums], 0
    for number, values in region.rows() if possible else ():
        amounts = [_amount(value) for value in values[: len(sums)]]
        if number > previous + 1 or not any(amounts):
            starts.append(sums)
        previous = number
        if number in possible and any(_is_sum(amounts, sums, start) for start in (starts[0], *starts[-20:])):
            found.add(number)
        if number in sure or number in found:
            starts.append(sums)
        else:
            sums = [total + amount for total, amount in zip(sums, amounts, strict=True)]
    return found


def _amount(value: Any) -> float:
    """A number may be stored as text among others that are not."""
    if type(value) is str and _SPELLED_NUMBER.fullmatch(value):
        return float(value.replace(",", ""))
    return value if type(value) in (int, float) else 0


def _is_sum(amounts: Sequence[Any], sums: Sequence[float], start: Sequence[float]) -> bool:
    agree = [
        math.isclose(amount, total - before, rel_tol=1e-3)
        for amount, total, before in zip(amounts, sums, start, strict=True)
        if amount
    ]
    return bool(agree) and 2 * sum(agree) >= len(agree)
