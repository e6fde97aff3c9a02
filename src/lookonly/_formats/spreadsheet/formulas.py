"""The text of formulas: moving one, and telling one that sums up its column."""

import re

from lookonly._formats.spreadsheet.places import Place, column_index, column_name

# Text in quotes is matched only so that it is passed over.
_REFERENCE = re.compile(
    r""""[^"]*"|'[^']*'|(?<![\w.$])(?:(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})|(\$?[A-Z]{1,3}:\$?[A-Z]{1,3}))(?![\w(!])"""
)
SUMMARY = (
    r"[=+]*(?:ROUND\()?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\("
    r"|(?:SUBTOTAL|AGGREGATE)\((?:[0-9]+[,;] ?)+)?"
    r"\$?(?P<column>[A-Z]{1,3})\$?[0-9]+(?:[:+,;] ?\$?(?P=column)\$?[0-9]+)+(?:[,;)][0-9,;)]*)?"
)
"""A formula over the cells of one column: `SUM(B2:B9)`, `SUBTOTAL(9,B2:B9)` or `B5+B9`."""


def sums_its_column(formula: str, place: Place) -> bool:
    found = re.fullmatch(SUMMARY, formula)
    return found is not None and column_index(found["column"]) == place[1]


def moved(formula: str, rows: int, columns: int) -> str:
    """Return a formula as it reads when copied this far down and across."""

    def move_column(found: re.Match[str]) -> str:
        return found[0] if found[1] else column_name(column_index(found[0]) + columns)

    def move(found: re.Match[str]) -> str:
        if found[5]:
            return re.sub(r"(\$?)[A-Z]+", move_column, found[5])
        if not found[2]:
            return found[0]
        column = column_name(column_index(found[2]) + (0 if found[1] else columns))
        return f"{found[1]}{column}{found[3]}{int(found[4]) + (0 if found[3] else rows)}"

    return _REFERENCE.sub(move, formula)
