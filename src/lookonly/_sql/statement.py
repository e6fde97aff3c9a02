"""A caller's SQL as DuckDB parses it: whether it only reads, which tables it names, and how it is ordered."""

import copy
import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._sql.readers import READERS, reader_arguments
from lookonly._sql.tree import Node, column_of, groups, nodes_in, replaced, walk
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.table import Options
from lookonly._worker.engine import Engine

_GENERATORS = ("range", "generate_series", "unnest", "repeat", "json_each", "json_tree", "duckdb_functions")
_CATALOGS = ("duckdb_tables", "duckdb_columns", "pragma_table_info")
_REFUSED = ("current_setting", "json_serialize_plan", "nextval", "setval", "write_log")
_QUERIES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_SUFFIXES = ("csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx", "txt", "gz", "zst")
_RANKING = ("min", "max", "median", "quantile", "arg_m", "argm", "greatest", "least", "approx_quantile")
_TOTALS = ("count", "count_star", "sum", "avg", "min", "max")
_BY_ARRIVAL = (
    *("random", "uuid", "gen_random", "first", "last", "any_value", "arbitrary", "list", "array_agg"),
    *("string_agg", "group_concat", "arg_m", "argm", "min_by", "max_by", "mode", "approx", "reservoir"),
)


class Refused(LookError):
    """SQL that is not one SELECT over tables."""

    def __init__(self, what: str, instead: str = "") -> None:
        super().__init__("denied", f"query only reads, with one SELECT, so it refuses {what}.{instead}")


class Reference(NamedTuple):
    """A table in a FROM clause: a name, a file or a glob, or several files that are one table."""

    names: tuple[str, ...]
    options: Options
    node: Node


class Statement:
    """One SELECT. Making it raises `Refused` for any other SQL, or DuckDB's error for bad syntax.

    Attributes:
        nodes: Its tree, outer nodes first.
        references: The tables that it names.
        reads_catalog: Whether it asks about tables without naming them.
    """

    def __init__(self, engine: Engine, sql: str) -> None:
        self._engine = engine
        bare = sql.rstrip("; \t\r\n")
        # It will be a subquery, which a last comment or semicolon would break.
        self._sql = None if ";" in bare or "--" in bare else bare
        self._top: Node = _parsed(engine, sql)["statements"][0]["node"]
        self.nodes: list[Node] = []
        self.references: list[Reference] = []
        self.reads_catalog = False
        for node, local_names in walk(self._top):
            self.nodes.append(node)
            self._examine(node, local_names)
        columns = [node["column_names"] for node in self.nodes if node.get("class") == "COLUMN_REF"]
        columns += [[name] for node in self.nodes for name in node.get("using_columns", ())]
        self._words = {word.lower() for words in columns for word in words}
        self._has_star = self._has("class", "STAR")
        self._qualifiers = {words[0].lower() for words in columns if len(words) > 1}
        self._qualifiers |= {node["relation_name"].lower() for node in self.nodes if "relation_name" in node}

    @property
    def sql(self) -> str:
        """The caller's own text, unless the statement has been changed."""
        if self._sql is None:
            self._sql = self._written(self._top)
        return self._sql

    def with_expressions(self, others: dict[int, str]) -> "Statement":
        """Return a copy to run, with this SQL in place of the expressions whose nodes have these ids."""
        parsed = _parsed(self._engine, f"SELECT {', '.join(others.values())}")["statements"][0]["node"]
        other = copy.copy(self)
        other._top = replaced(self._top, dict(zip(others, parsed["select_list"], strict=True)))
        other._sql = None
        return other

    @property
    def lists_tables(self) -> bool:
        return bool(self._top.get("from_table", {}).get("show_type") == "SHOW_SPECIAL")

    @property
    def describes(self) -> bool:
        return self._has("show_type", "DESCRIBE")

    @property
    def interpolates(self) -> bool:
        """Whether it takes medians, which DuckDB would round to the places of an exact decimal."""
        names = ("median", "mad", "quantile_cont", "percentile_cont")
        return self._has("function_name", *names) or self._has("show_type", "SUMMARY")

    def names(self, column: str) -> bool:
        return column.lower() in self._words

    def uses(self, column: str) -> bool:
        return self.names(column) or self._has_star

    def ranks(self, column: str) -> bool:
        """Whether the result depends on how this column's values compare, which differs for text."""
        ranked = [each for order in self._orders(self.nodes) for each in self._sort_key(order["expression"])]
        for node in self.nodes:
            if node.get("function_name", "").startswith(_RANKING):
                ranked += [argument.get("expression", argument) for argument in node.get("arguments", ())]
            elif "THAN" in str(node.get("type")) or node.get("class") == "BETWEEN":
                ranked += [each for each in node.values() if isinstance(each, dict)]
        return column.lower() in map(column_of, ranked)

    def only_shows(self, column: str) -> bool:
        """Whether the column's values are only listed, grouped, counted or matched with strings."""
        top, name = self._top, column.lower()
        if sum(node.get("type") in _QUERIES for node in self.nodes) > 1 or self._has("type", "PIVOT"):
            return False
        shown = [*top["select_list"], *top["group_expressions"]]
        names = {name, *(each["alias"].lower() for each in shown if column_of(each) == name)} - {""}
        for node in self.nodes:
            if node.get("function_name") == "count":
                shown += [argument["expression"] for argument in node["arguments"]]
            elif node.get("type") in ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN"):
                subject, *others = node.get("children") or (node["left"], node["right"])
                if all(each.get("literal", {}).get("kind") == "STRING" for each in others):
                    shown.append(subject)
        keys = [order["expression"] for order in self._orders(top["modifiers"])]
        if groups(top) and not self._has("type", "LIMIT_MODIFIER"):  # every group shows, in whatever order
            shown += keys
        elif self.ranks(column) or any(key["class"] in ("STAR", "CONSTANT") for key in keys):
            return False
        uses = (node for node in nodes_in(top) if column_of(node) in names or node.get("columns"))
        return set(map(id, uses)) <= set(map(id, shown))

    def point(self, reference: Reference, view: str) -> None:
        """Make a reference mean this view. `orders.id` goes on meaning a column of 'orders.csv'."""
        node, name = reference.node, PurePosixPath(reference.names[0]).name
        implied = [each for each in (name, name.partition(".")[0]) if each.lower() in self._qualifiers]
        alias = node.get("alias") or "".join(implied[:1])
        if node.get("qualified_name") == {"path": [view]} and alias in (node.get("alias", ""), view):
            return
        kept: Node = {key: node[key] for key in ("sample", "column_name_alias") if key in node}
        node.clear()
        node.update(kept, type="BASE_TABLE", alias=alias, table_name=view, qualified_name={"path": [view]})
        self._sql = None

    @property
    def keeps_file_order(self) -> bool:
        """Whether rows come in the order of one table, on any number of threads."""
        mixes = self._has("type", "JOIN", "SUBQUERY", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "PIVOT")
        return not (
            mixes or any(self._orders(self.nodes)) or any(map(groups, self.nodes)) or self._depends_on_arrival
        )

    def repeatable(self, width: int, parallel: bool) -> tuple[str | None, bool]:
        """Make the order of rows repeatable, so that pages fit together.

        One thread always repeats itself. Several do only if the order is that of a file, or leaves no ties.
        Returns the SQL to run instead, if any, and whether it may run in parallel.
        """
        if self._depends_on_arrival:
            return None, False
        modifiers = list(self._top.get("modifiers", ()))
        orders = list(self._orders(modifiers))
        if not (parallel if orders else groups(self._top)):
            is_one_row = all(
                each.get("function_name") in _TOTALS for each in self._top.get("select_list", [{}])
            )
            return None, parallel and (is_one_row or self.keeps_file_order)
        if any(order["expression"].get("class") == "STAR" for order in orders):
            return None, len(orders) == 1 and not orders[0]["expression"].get("expr")  # ORDER BY ALL
        total = {"type": "ORDER_MODIFIER", "orders": [*orders, *map(_by_position, range(1, width + 1))]}
        modifiers = [each for each in modifiers if each["type"] != "ORDER_MODIFIER"]
        modifiers.insert(sum(each["type"] == "DISTINCT_MODIFIER" for each in modifiers), total)
        return self._written(self._top | {"modifiers": modifiers}), parallel

    def _written(self, top: Node) -> str:
        tree = json.dumps({"error": False, "statements": [{"node": top}]})
        return str(self._engine.rows(f"SELECT json_deserialize_sql({literal(tree)})")[0][0])

    @property
    def _depends_on_arrival(self) -> bool:
        inner = [each for node in self.nodes[1:] for each in node.get("modifiers", ())]
        return any(each["type"] != "DISTINCT_MODIFIER" for each in inner) or any(
            node.get("class") == "WINDOW"
            or node.get("sample")
            or node.get("distinct_on_targets")
            or (
                node.get("function_name", "").startswith(_BY_ARRIVAL)
                and node["function_name"] != "list_value"
            )
            for node in self.nodes
        )

    def _has(self, key: str, *values: str) -> bool:
        return any(node.get(key) in values for node in self.nodes)

    def _orders(self, nodes: list[Node]) -> Iterator[Node]:
        return (order for node in nodes for order in node.get("orders", ()))

    def _sort_key(self, key: Node) -> list[Node]:
        """Return a sort key, and the selected expressions that it may stand for."""
        spelling = key.get("literal", {}).get("text") or key.get("column_names", [""])[-1]
        selected = enumerate(self._top.get("select_list", ()), 1)
        return [key, *(each for at, each in selected if spelling in (str(at), each.get("alias")))]

    def _examine(self, node: Node, local_names: frozenset[str]) -> None:
        kind = node.get("type")
        if node.get("function_name") in _REFUSED:
            raise Refused(node["function_name"] + "()")
        if isinstance(kind, str) and kind.endswith("_NODE") and kind not in _QUERIES:
            raise Refused(kind.partition("_")[0])
        if kind == "TABLE_FUNCTION":
            self._examine_function(node)
        elif kind == "BASE_TABLE":
            path = node["qualified_name"]["path"]
            if len(path) > 1 and path[-2].lower() == "information_schema":
                self.reads_catalog = True
            elif len(path) > 1 or path[0].lower() not in local_names:
                path = path[1:] if len(path) == 2 and path[0].lower() == "main" else path
                name = ("." if path[-1].lower() in _SUFFIXES else "/").join(path)
                self.references.append(Reference((name,), {}, node))

    def _examine_function(self, node: Node) -> None:
        name = node["function"].get("function_name", "")
        if name in READERS:
            self.references.append(Reference(*reader_arguments(node["function"]), node))
        elif name in _CATALOGS:
            self.reads_catalog = True
        elif name not in _GENERATORS:
            raise Refused(f"{name}()", " Name a table or a file: FROM 'data.csv'.")


def _parsed(engine: Engine, sql: str) -> Node:
    statements = engine.connection.extract_statements(sql)
    if not statements:
        raise LookError("bad_argument", "sql is empty. Give one SELECT.")
    if len(statements) > 1:
        raise Refused(f"{len(statements)} statements")
    tree: Node = json.loads(
        engine.rows(f"SELECT json_serialize_sql({literal(sql)}, skip_null := true)")[0][0]
    )
    if not tree["error"]:
        return tree
    kind = statements[0].type.name
    if kind == "MULTI" and "pivot" in sql.lower():
        raise LookError(
            "bad_argument", "PIVOT needs its values listed: PIVOT t ON year IN (2024, 2025) USING sum(x)."
        )
    raise Refused(kind, " SHOW TABLES and DESCRIBE work." * (kind in ("PRAGMA", "CALL")))


def _by_position(position: int) -> Node:
    number = {
        "class": "CONSTANT",
        "type": "VALUE_CONSTANT",
        "literal": {"kind": "INTEGER", "text": str(position)},
    }
    return {"type": "ORDER_DEFAULT", "null_order": "ORDER_DEFAULT", "expression": number}
