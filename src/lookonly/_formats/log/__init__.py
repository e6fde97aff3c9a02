"""Logs. `read` and `search` show their lines; only `query` and `outline` load this package."""

from lookonly._formats.log.recognition import grammar_of
from lookonly._formats.log.records import RecordLog, record_log
from lookonly._formats.log.summary import summary
from lookonly._formats.log.table import LineTable, LogTable

__all__ = ["LineTable", "LogTable", "RecordLog", "grammar_of", "record_log", "summary"]
