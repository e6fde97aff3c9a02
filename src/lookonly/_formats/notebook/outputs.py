"""A cell's outputs as the text that a person would have seen."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lookonly._core.wording import shortened, size_text
from lookonly._views.view import LineList

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B])"
_BARE_REPR = r"<[\w.]+(?: object)?(?: at 0x\w+)?>"
_RICH_TYPES = ("text/markdown", "text/latex", "application/json", "text/html")
_OLD_NAMES = {
    "text": "text/plain",
    "html": "text/html",
    "latex": "text/latex",
    "markdown": "text/markdown",
    "json": "application/json",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
}


class Output(NamedTuple):
    """One output.

    Attributes:
        kind: Such as "stdout", "error KeyError" or "image/png".
        remark: What is not shown of it.
        is_html: Whether the text must be converted when it is shown.
        picture: A picture that can be shown, in base64.
    """

    kind: str
    text: str = ""
    remark: str = ""
    is_html: bool = False
    picture: str = ""


def output_lines(output: Output) -> list[str]:
    text = output.text
    if output.is_html:
        from lookonly._formats.html import to_markdown

        text = to_markdown(text)
    return [f"[{', '.join(filter(None, (output.kind, output.remark)))}]", *LineList.of(text).lines]


def summary(outputs: Sequence[Output]) -> str:
    kinds = dict.fromkeys(output.kind for output in outputs)
    return shortened(f"gives {', '.join(kinds)}", 120) if kinds else ""


def read_outputs(outputs: Any) -> list[Output]:
    merged: list[tuple[Output, list[str]]] = []
    for raw in outputs if isinstance(outputs, list) else ():
        for output in _read(raw):
            # A kernel sends what is printed in many pieces, which need not end at a line's end.
            if merged and output.kind in ("stdout", "stderr") and merged[-1][0].kind == output.kind:
                merged[-1][1].append(output.text)
            else:
                merged.append((output, [output.text]))
    return [output._replace(text=_as_displayed("".join(pieces))) for output, pieces in merged]


def read_attachments(attachments: Any) -> Iterator[Output]:
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        for kind, data in bundle.items() if isinstance(bundle, dict) else ():
            yield _left_out(f"attachment {name} ({kind})", data)


def joined(value: Any) -> str:
    """A notebook keeps text as a string or as a list of lines."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _read(output: Any) -> Iterator[Output]:
    kind = output.get("output_type") if isinstance(output, dict) else None
    if kind == "stream":
        name = output.get("name", output.get("stream"))
        yield Output("stderr" if name == "stderr" else "stdout", joined(output.get("text")))
    elif kind in ("error", "pyerr"):
        name, frames = joined(output.get("ename")), output.get("traceback")
        text = "\n".join(map(joined, frames)) if isinstance(frames, list) else joined(frames)
        yield Output(_one_line(f"error {name}"), text or f"{name}: {joined(output.get('evalue'))}")
    elif kind in ("execute_result", "pyout", "display_data", "update_display_data"):
        bundle = output.get("data")
        if not isinstance(bundle, dict):
            bundle = {new: output[old] for old, new in _OLD_NAMES.items() if old in output}
        yield from _read_bundle("result" if kind in ("execute_result", "pyout") else "display", bundle)
    else:
        yield _left_out("output of an unknown kind", output)


def _read_bundle(label: str, bundle: dict[str, Any]) -> Iterator[Output]:
    """One value comes in several forms. Show the plainest that says something, and name the pictures."""
    plain = joined(bundle.get("text/plain"))
    unseen = [kind for kind in bundle if kind != "text/plain" and kind not in _RICH_TYPES]
    rich = next((kind for kind in _RICH_TYPES if kind in bundle), None)
    if rich and (not plain or re.fullmatch(_BARE_REPR, plain.strip())):
        yield Output(label, joined(bundle[rich]), f"from {rich}", is_html=rich == "text/html")
    elif plain:
        yield Output(label, plain)
    yield from (_left_out(kind, bundle[kind]) for kind in unseen)


def _left_out(kind: str, data: Any) -> Output:
    text = joined(data)
    picture = text if re.search("image/(?:png|jpeg|gif|webp)", kind) else ""
    size = size_text(len(text) * 3 // 4 if picture else len(text))
    return Output(_one_line(kind), remark=f"{size}, left out", picture=picture)


def _as_displayed(text: str) -> str:
    """Drop colour codes, and all but the last state of a progress bar."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    if "\r" in text or "\b" in text:
        lines = (re.sub("\b{2,}", "\r", line).rstrip("\r") for line in text.split("\n"))
        text = "\n".join(line.rpartition("\r")[2] for line in lines)
    return text


def _one_line(text: str) -> str:
    return shortened(" ".join(joined(text).split()), 100)
