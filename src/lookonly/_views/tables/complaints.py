"""The errors of DuckDB on which we act. It tells them apart only in words, so a test pins each."""

import re
from enum import Enum


class Complaint(Enum):
    LONG_OBJECT = "maximum_object_size"
    CELL_COUNT = r"Expected Number of Columns: (\d+) Found: (\d+)"
    NOT_UTF8 = "(?i)utf-8|unicode"
    UNEXPECTED_VALUE = "transform"
    DECIMAL_OVERFLOW = "Overflow.*DECIMAL|Needed scale"
    TEXT_OPERAND = r"(?s)^Binder Error: (?:(?!Candidate).)*VARCHAR"
    UNCLASSIFIED = r"^(?!(?!IO)[\w ]+ Error: )"
    """A failure of a file's decoder, which names neither its kind nor the file."""

    def within(self, error: Exception) -> re.Match[str] | None:
        return re.search(self.value, str(error))
