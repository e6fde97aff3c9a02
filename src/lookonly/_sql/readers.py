"""The files and options of a call such as `read_csv('a.csv', header=false)`."""

from lookonly._core.errors import LookError
from lookonly._core.wording import listed, shortened
from lookonly._sql.tree import Node
from lookonly._views.tables.table import Options

READERS = (
    *(f"read_{kind}{auto}" for kind in ("csv", "json", "ndjson") for auto in ("", "_auto")),
    *("read_parquet", "parquet_scan", "read_xlsx", "sqlite_scan"),
)
FOR_ANY_FORMAT = ("all_varchar", "auto_detect", "filename", "hive_partitioning", "union_by_name")

_OPTIONS = ("delim", "quote", "escape", "header", "skip", "encoding", "sheet", *FOR_ANY_FORMAT)
_FLAGS = ("header", *FOR_ANY_FORMAT)
_SYNONYMS = {"sep": "delim", "delimiter": "delim", "separator": "delim"}
_JSON_LAYOUTS = ("array", "newline_delimited", "nd", "unstructured", "json", "jsonl", "ndjson")


def reader_arguments(function: Node) -> tuple[tuple[str, ...], Options]:
    """A flag comes as "true" or "false", and `filename` as the name of its column or ""."""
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
        setting = _setting(reader, name, value)
        if setting is not None and options.setdefault(name, setting) != setting:
            raise LookError("bad_argument", f"{reader} was given two values for {name}. Keep one.")
    files = [each["expression"] for each in given[0].get("arguments", ())]
    files = files if files and given[0].get("function_name") == "list_value" else given[:1]
    return tuple(_constant(reader, file) for file in files), options


def _setting(reader: str, name: str, value: Node) -> str | None:
    """Return an option's value, or None if it asks for no more than is always done."""
    if name == "sample_size":  # every cell is checked
        return None
    if name == "format" and _constant(reader, value).lower() in _formats_of(reader):
        return None
    if name not in _OPTIONS:
        refused = shortened(name, 60)
        raise LookError("bad_argument", f"{reader} takes no {refused} here. Its options: {listed(_OPTIONS)}.")
    kind = value.get("literal", {}).get("kind")
    if name in ("quote", "escape") and kind == "NULL_LITERAL":
        return ""
    if name not in _FLAGS:
        return _constant(reader, value)
    is_cast = value.get("type_expr", {}).get("type_name", "").upper() in ("BOOLEAN", "BOOL")
    text = _constant(reader, value["child"] if is_cast else value)
    if name == "filename" and kind == "STRING" and text.lower() not in ("true", "false"):
        return text
    is_on = _truth(name, text)
    if name == "filename":
        return "filename" if is_on else ""
    if name == "auto_detect" and is_on:
        return None
    if name == "union_by_name" and "json" in reader:  # DuckDB too unites the keys of all records regardless
        return None
    return "true" if is_on else "false"


def _formats_of(reader: str) -> tuple[str, ...]:
    if "json" in reader:
        return ("auto", *_JSON_LAYOUTS)
    return ("auto", *(kind for kind in ("csv", "parquet", "xlsx") if kind in reader))


def _truth(name: str, text: str) -> bool:
    if text.lower() in ("true", "t", "yes", "y"):
        return True
    if text.lower() in ("false", "f", "no", "n"):
        return False
    try:
        return float(text) != 0
    except ValueError:
        shown = shortened(text, 20)
        raise LookError("bad_argument", f'{name} must be true or false, not "{shown}".') from None


def _constant(reader: str, value: Node) -> str:
    if "text" not in value.get("literal", ()):
        raise LookError(
            "bad_argument", f"the arguments of {reader} must be plain values, as in {reader}('a.csv')."
        )
    return str(value["literal"]["text"])
