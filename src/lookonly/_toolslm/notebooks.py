"""A notebook as the compact markup that toolslm's callers expect."""

import json
from typing import Any

_TAGS = {"code": "code", "markdown": "md"}


def notebook_markup(text: str, with_outputs: bool, with_ids: bool) -> str | None:
    """Return the cells, or None if the text is not a notebook."""
    try:
        cells = [_cell(cell, with_outputs, with_ids) for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return element("notebook", "".join(cells))


def element(tag: str, content: str, **attributes: object) -> str:
    written = "".join(f" {name}={_quoted(str(value))}" for name, value in attributes.items() if value)
    return f"<{tag}{written}>{content}</{tag}>"


def _quoted(value: str) -> str:
    value = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return "'" + value.replace("'", "&#39;") + "'" if '"' in value else f'"{value}"'


def _cell(cell: dict[str, Any], with_outputs: bool, with_ids: bool) -> str:
    content = "".join(cell.get("source", ""))
    if with_outputs:
        outputs = "".join(map(_output, cell.get("outputs", ())))
        # toolslm leaves <source> unclosed, as HTML does.
        content = f"<source>{content}{outputs and element('outs', outputs)}"
    return element(_TAGS.get(cell["cell_type"], "raw"), content, id=with_ids and cell.get("id"))


def _output(output: dict[str, Any]) -> str:
    for mime in ("markdown", "plain"):
        if text := "".join(output.get("data", {}).get(f"text/{mime}", "")):
            return element("out", text, mime=mime)
    if "text" in output:
        return element("out", "".join(output["text"]), type="stream", name=output.get("name", "stdout"))
    if "ename" in output:
        return element("out", f"{output['ename']}: {output.get('evalue', '')}", type="error")
    return ""
