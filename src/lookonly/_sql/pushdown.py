"""Works out from a statement what it needs of one table. In any doubt it asks for more."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from lookonly._sql.statement import Statement
from lookonly._sql.tree import Node, column_of, groups, nodes_in
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.request import Filter, Operand, Request, Total

_COMPARISONS = {
    "COMPARE_EQUAL": ("IN", "IN"),
    "COMPARE_NOTEQUAL": ("<>", "<>"),
    "COMPARE_LESSTHAN": ("<", ">"),
    "COMPARE_LESSTHANOREQUALTO": ("<=", ">="),
    "COMPARE_GREATERTHAN": (">", "<"),
    "COMPARE_GREATERTHANOREQUALTO": (">=", "<="),
}
_ENDS = ((">=", "lower"), ("<=", "upper"))
_NULL_TESTS = {"OPERATOR_IS_NULL": "IS NULL", "OPERATOR_IS_NOT_NULL": "IS NOT NULL"}
_TOTALS = ("count_star", "count", "sum", "avg", "min", "max")
# Any other function might be an aggregate, or give another value each time.
_SCALARS = (
    *("abs", "ceil", "floor", "round", "nullif", "greatest", "least", "concat", "length", "lower", "upper"),
    *("left", "right", "substr", "substring", "trim", "replace", "split_part", "contains", "starts_with"),
    *("year", "quarter", "month", "week", "day", "hour", "date_part", "date_trunc", "strftime", "typeof"),
)
_PLAIN_CLASSES = ("CONSTANT", "COMPARISON", "CONJUNCTION", "OPERATOR", "BETWEEN", "CASE", "CAST", "TYPE")
_MOST_VALUES = 1000


def total_name(position: int) -> str:
    """Return the column under which a table gives one of the totals that were requested."""
    return identifier(f"\x01total {position}")


class Pushdown:
    """The request of one table in a FROM clause.

    Attributes:
        merges: By the `id` of an aggregate's node, SQL that gets its value from the request's totals.
    """

    def __init__(self, statement: Statement, table: Node, columns: Mapping[str, Operand]) -> None:
        """`columns` are the table's, by their names in lower case."""
        self.request = Request()
        self.merges: dict[int, str] = {}
        self._columns = columns
        self._alias = (table.get("alias") or table["table_name"]).lower()
        self._totals: list[Total] = []
        select = next((node for node in statement.nodes if _reads(node.get("from_table"), table)), None)
        if select is None or select["type"] != "SELECT_NODE" or select.get("sample"):
            return
        self._select = select
        is_alone = select["from_table"] is table
        joins = nodes_in(select["from_table"])
        self._shared = {name.lower() for join in joins for name in join.get("using_columns", ())}
        filters, rest = [], []
        for test in _conjuncts(select.get("where_clause")):
            found = self._filters(test)
            # An outer join makes NULLs of its own.
            filters += [each for each in found if is_alone or each.operator != "IS NULL"]
            if not found or test["class"] == "FUNCTION":
                rest.append(test)
        self.request = Request(filters=tuple(filters))
        if is_alone and not select.get("qualify"):
            self._aliases = {each["alias"].lower() for each in select["select_list"] if each.get("alias")}
            if not rest:
                self._add_limit()
            if select is statement.nodes[0]:
                self._add_totals(rest)

    def _operand(self, node: Node) -> Operand | None:
        *table, name = [each.lower() for each in node.get("column_names", [""])]
        is_own = table == [self._alias] if table else name not in self._shared
        return self._columns.get(name) if is_own else None

    def _filters(self, test: Node) -> list[Filter]:
        """Return filters that are together the same as a test, or for LIKE that follow from it."""
        kind = test["type"]
        if kind in _COMPARISONS:
            forward, backward = _COMPARISONS[kind]
            left, right = test["left"], test["right"]
            return self._filter(left, forward, [right]) or self._filter(right, backward, [left])
        if kind == "COMPARE_BETWEEN":
            low, high = (self._filter(test["input"], sign, [test[end]]) for sign, end in _ENDS)
            return low + high if low and high else []
        if kind == "COMPARE_IN" and len(test.get("children", ())) <= _MOST_VALUES:
            return self._filter(test["children"][0], "IN", test["children"][1:])
        if kind in _NULL_TESTS:
            return self._filter(test["children"][0], _NULL_TESTS[kind], [])
        if test.get("function_name") == "~~":
            subject, pattern = _arguments(test)
            return [each for like in self._filter(subject, "LIKE", [pattern]) for each in _implied(like)]
        return []

    def _filter(self, subject: Node, operator: str, constants: list[Node]) -> list[Filter]:
        column = self._operand(subject)
        if column is None or not column.type:
            return []
        values = [value for each in constants if (value := _value(each, column)) is not None]
        return [Filter(column, operator, tuple(values))] if len(values) == len(constants) else []

    def _add_limit(self) -> None:
        select = self._select
        modifiers = {each["type"]: each for each in select["modifiers"]}
        limit = modifiers.get("LIMIT_MODIFIER", {})
        if limit.get("limit_type") != "ROW_COUNT" or groups(select) or select.get("having"):
            return
        counts = [_text(limit.get("limit", {})), _text(limit["offset"]) if "offset" in limit else "0"]
        orders = modifiers.get("ORDER_MODIFIER", {}).get("orders", [])
        is_by_row = all(map(_is_by_row, nodes_in([select["select_list"], orders])))
        if not is_by_row or not all(re.fullmatch("[0-9]{1,15}", each) for each in counts):
            return
        request = self.request._replace(limit=sum(map(int, counts)))
        if not orders:
            self.request = request
            return
        key, column = orders[0], self._operand(orders[0]["expression"])
        is_renamed = column_of(key["expression"]) in self._aliases or any(
            each.get("replace_list") or each.get("rename_list") for each in select["select_list"]
        )
        if column and column.type and not is_renamed and key["null_order"] == "ORDER_DEFAULT":
            self.request = request._replace(order=column, is_descending=key["type"] == "DESCENDING")

    def _add_totals(self, tests: list[Node]) -> None:
        select = self._select
        clauses = [select["select_list"], select["group_expressions"], tests]
        later = [select.get("having"), select["modifiers"]]
        calls = [node for node in nodes_in([clauses, later]) if node.get("function_name") in _TOTALS]
        if not (calls or groups(select)) or select["cte_map"]["map"]:
            return
        # Past the grouping, a name outside an aggregate is either a key already or an alias.
        aliases = self._aliases if calls or select["group_expressions"] else set()
        keys = [*self._keys(clauses, set()), *self._keys(later, aliases)]
        if None not in keys and (keys or not groups(select)):
            positions = tuple(dict.fromkeys(key.position for key in keys if key))
            self.request = self.request._replace(keys=positions, totals=tuple(self._totals))

    def _keys(self, value: object, aliases: set[str]) -> Iterator[Operand | None]:
        """Yield the columns that are read outside totals, and None for what needs the rows themselves."""
        if isinstance(value, list):
            for item in value:
                yield from self._keys(item, aliases)
        elif not isinstance(value, dict):
            return
        elif value.get("class") == "COLUMN_REF":
            column, name = self._operand(value), ".".join(value["column_names"]).lower()
            if name not in (aliases if column else self._aliases):
                yield column
        elif value.get("function_name") == "count" and value.get("distinct"):  # blind to repeated rows
            yield from list(self._keys(list(value.values()), set())) or [None]
        elif value.get("class") == "FUNCTION" and value["function_name"] in _TOTALS:
            if not self._merge(value):
                yield None
        elif _is_by_row(value) and value.get("class") != "STAR" and not value.get("distinct_on_targets"):
            yield from self._keys(list(value.values()), aliases)
        else:
            yield None

    def _merge(self, call: Node) -> bool:
        name, columns = call["function_name"], [self._operand(each) for each in _arguments(call)]
        if call["distinct"] or call.get("filter") or call["order_bys"]["orders"] or call["export_state"]:
            return False
        column = columns[0] if len(columns) == 1 else None
        is_text_counted = name == "count" and column is not None and column.type == "VARCHAR"
        if not (name == "count_star" or is_text_counted or (column and column.is_number)):
            return False
        if name == "avg" and column:
            scale = 10**column.places  # whole numbers, so that only the division rounds
            total = f"sum({self._total('sum', column)}) * {scale}"
            total = f"({total})::HUGEINT" if column.places else total
            merged = f"({total})::DOUBLE / nullif(sum({self._total('count', column)}) * {scale}, 0)::DOUBLE"
        elif name.startswith("count"):
            merged = f"coalesce(sum({self._total('count', column)}), 0)::BIGINT"
        else:
            merged = f"{name}({self._total(name, column)})"
        self.merges[id(call)] = merged
        return True

    def _total(self, function: str, column: Operand | None) -> str:
        total = Total(function, column)
        if total not in self._totals:
            self._totals.append(total)
        return total_name(self._totals.index(total))


def _reads(source: Node | None, table: Node) -> bool:
    """Whether a FROM clause takes the table's rows in such a way that WHERE may as well be applied first."""
    if source is None or source is table:
        return source is table and not table.get("sample") and not table.get("column_name_alias")
    is_plain_join = (
        source.get("ref_type") in ("REGULAR", "CROSS")
        and source["join_type"] in ("INNER", "LEFT", "RIGHT")
        and not (source.get("alias") or source.get("sample"))
    )
    return is_plain_join and (_reads(source["left"], table) or _reads(source["right"], table))


def _conjuncts(test: Node | None) -> list[Node]:
    if test and test["type"] == "CONJUNCTION_AND":
        return [each for child in test["children"] for each in _conjuncts(child)]
    return [test] if test else []


def _arguments(call: Node) -> list[Node]:
    return [each["expression"] for each in call["arguments"]]


def _is_by_row(node: Node) -> bool:
    """Whether a node's value depends on nothing but the values below it."""
    if node.get("class") == "FUNCTION":
        return bool(node["is_operator"] or node["function_name"] in _SCALARS)
    is_plain = node.get("class") in (None, "COLUMN_REF", "STAR", *_PLAIN_CLASSES)
    return is_plain and node.get("type") != "OPERATOR_UNPACK"


def _text(node: Node) -> str:
    return str(node.get("literal", {}).get("text", ""))


def _value(node: Node, column: Operand) -> int | float | str | date | None:
    """Return a constant that compares with the column in the same way in any engine."""
    cast = node.get("type_expr", {}).get("type_name", "").upper()
    if column.is_moment and cast in ("DATE", "TIMESTAMP"):
        node = node["child"]
    kind, text = node.get("literal", {}).get("kind"), _text(node)
    if column.is_number and kind in ("INTEGER", "NUMERIC"):
        if re.fullmatch("-?[0-9]{1,19}" if column.type == "BIGINT" else "-?[0-9]{1,15}", text):
            return int(text) if abs(int(text)) < 2**63 else None
        return float(text) if re.fullmatch(r"-?[0-9]*\.[0-9]+", text) and len(text) <= 16 else None
    if column.is_moment and kind == "STRING" and re.match("[12][0-9]{3}-[0-9]{2}-[0-9]{2}", text):
        try:
            return date.fromisoformat(text[:10])
        except ValueError:
            return None
    return text if column.type == "VARCHAR" and kind == "STRING" else None


def _implied(like: Filter) -> Iterator[Filter]:
    column, _, (pattern,) = like
    if isinstance(pattern, str):
        pieces = re.split("[%_]", pattern)
        if start := re.match("[ -}]+", pieces[0]):
            yield Filter(column, ">=", (start[0],))
            yield Filter(column, "<", (start[0][:-1] + chr(ord(start[0][-1]) + 1),))
        yield Filter(column, "CONTAINS", (max(pieces, key=len),))
