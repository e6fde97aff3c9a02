"""SQL as the tree that DuckDB's `json_serialize_sql` gives."""

from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]


def walk(value: object, local_names: frozenset[str] = frozenset()) -> Iterator[tuple[Node, frozenset[str]]]:
    """Yield every node, outer first, with the names that WITH has defined for it."""
    if isinstance(value, list):
        for item in value:
            yield from walk(item, local_names)
    elif isinstance(value, dict):
        yield value, local_names
        if value.get("type") == "RECURSIVE_CTE_NODE":
            local_names |= {value["cte_name"].lower()}
        for entry in value.get("cte_map", {}).get("map", ()):
            yield from walk(entry["value"], local_names)
            local_names |= {entry["key"].lower()}
        for key, item in value.items():
            if key != "cte_map":
                yield from walk(item, local_names)


def nodes_in(value: object) -> Iterator[Node]:
    return (node for node, _ in walk(value))


def replaced(value: Any, others: dict[int, Node]) -> Any:
    """Return a copy with other expressions, under the same aliases, for the nodes of these ids."""
    if id(value) in others:
        return others[id(value)] | {"alias": value["alias"]}
    if isinstance(value, dict):
        return {key: replaced(item, others) for key, item in value.items()}
    return [replaced(item, others) for item in value] if isinstance(value, list) else value


def column_of(node: Node) -> str:
    """Return in lower case the name that an expression consists of, or ""."""
    return str(node.get("column_names", [""])[-1].lower())


def groups(node: Node) -> bool:
    is_distinct = any(each["type"] == "DISTINCT_MODIFIER" for each in node.get("modifiers", ()))
    return (
        is_distinct
        or bool(node.get("group_expressions"))
        or node.get("aggregate_handling") == "FORCE_AGGREGATES"
    )
