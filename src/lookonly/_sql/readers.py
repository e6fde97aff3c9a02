"""The files and options of a call such as `read_csv('a.csv', header=false)`."""

from lookonly._core.errors import LookError
from lookonly._core.wording import listed, shortened
from lookonly._sql.tree import Node
from lookonly._views.tables.table import Options, flag_option

READERS = (
    *(f"read_{kind}{auto}" for kind in ("csv", "json", "ndjson") for auto in ("", "_auto")),
    *("read_parquet", "parquet_scan", "read_xlsx", "sqlite_scan"),
)
FLAGS = ("all_varchar", "filename", "hive_partitioning")
"""The options that hold for a table of any format."""

_OPTIONS = ("delim", "quote", "escape", "header", "skip", "encoding", "sheet", *FLAGS)
_SYNONYMS = {"sep": "delim", "delimiter": "delim", "separator": "delim"}
_ALWAYS_TRUE = {
    "auto_detect": "what no option gives is always detected. all_varchar=true keeps cells as text",
    "union_by_name": "files are always united by column name. header=false names columns by position",
}
_JSON_LAYOUTS = ("auto", "array", "newline_delimited", "nd", "unstructured")


def reader_arguments(function: Node) -> tuple[tuple[str, ...], Options]:
    reader = function["function_name"]
    given: list[Node] = []
    named: list[tuple[str, Node]] = []
    for argument in function.get("arguments", ()):
        name, value = argument.get("name"), argument["expression"]
        if value["type"] == "COMPARE_EQUAL" and "column_names" in value["left"]:
            name, value = value["left"]["column_names"][-1], value["right"]
        if name:
            named.append((_SYNONYMS.get(name.lower(), name.lower()), value))
        else:
            given.append(value)
    if not given or len(given) > 1 + (reader == "sqlite_scan"):
        raise LookError("bad_argument", f"{reader} takes a file or a list of files, then named options.")
    named += [("sheet", table) for table in given[1:]]
    options: dict[str, str] = {}
    for name, value in named:
        if name not in _OPTIONS:
            _require_in_force(reader, name, value)
        elif options.setdefault(name, _constant(reader, value)) != _constant(reader, value):
            raise LookError("bad_argument", f"{reader} was given two values for {name}. Keep one.")
    for name in ("header", *FLAGS):
        flag_option(options, name)
    files = [each["expression"] for each in given[0].get("arguments", ())]
    files = files if files and given[0].get("function_name") == "list_value" else given[:1]
    return tuple(_constant(reader, file) for file in files), options


def _require_in_force(reader: str, name: str, value: Node) -> None:
    """Refuse an option of DuckDB's own readers, unless it asks for what is done anyway."""
    if name in _ALWAYS_TRUE:
        if not flag_option({name: _constant(reader, value)}, name):
            raise LookError("bad_argument", f"{name} cannot be false: {_ALWAYS_TRUE[name]}.")
    elif name == "sample_size":  # every cell is checked, which is more than any sample
        if not _constant(reader, value).removeprefix("-").isdigit():
            raise LookError("bad_argument", "sample_size must be a number. It can be left out.")
    elif name != "format" or "json" not in reader or _constant(reader, value).lower() not in _JSON_LAYOUTS:
        refused = shortened(name, 60)
        raise LookError("bad_argument", f"{reader} takes no {refused} here. Its options: {listed(_OPTIONS)}.")


def _constant(reader: str, value: Node) -> str:
    if "text" not in value.get("literal", ()) or value["literal"]["kind"] == "NULL_LITERAL":
        raise LookError(
            "bad_argument", f"the arguments of {reader} must be plain values, as in {reader}('a.csv')."
        )
    return str(value["literal"]["text"])
