"""Converts a whole document to Markdown. Runs in the worker."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lookonly._core.errors import LookError, encrypted
from lookonly._formats.office.containers import zip_names
from lookonly._fs import File
from lookonly._views import markup

if TYPE_CHECKING:
    from lookonly._formats.document.blocks import Writer


def convert(file: File, kind: str) -> tuple[list[str], list[str], bool]:
    """Return the lines, notes on them, and whether they name pictures inside the package."""
    if kind == "DOC":
        return _convert_doc(file)
    draft = import_module(f"lookonly._formats.document.{kind.lower()}").draft(file)
    writer = _parse(file, draft.data, kind)
    lines = _assembled(writer.body(), writer.notes(), [], draft.margins)
    return lines, list(draft.notes), writer.names_members


def _convert_doc(file: File) -> tuple[list[str], list[str], bool]:
    from lookonly._formats.document.doc import body_and_asides, with_markers, with_references

    body, notes, comments, margins = body_and_asides(file)
    try:
        writer = _parse(file, file.read_all(), "DOC")
    except LookError:
        return _assembled(body, notes, comments, margins), ["Headings and list numbers are guesses."], False
    model = writer.body()
    body = with_references(with_markers(body, model), model)
    return _assembled(body, writer.notes() or notes, comments, margins), [], False


def _assembled(
    body: list[str], notes: list[list[str]], comments: list[list[str]], margins: Iterable[Sequence[str]]
) -> list[str]:
    distinct = map(list, dict.fromkeys(map(tuple, margins)))
    return markup.spaced(
        [
            body,
            markup.titled("Footnotes", notes),
            markup.titled("Comments", comments),
            markup.titled("Headers and footers", distinct),
        ]
    )


def _parse(file: File, data: bytes, kind: str) -> "Writer":
    import anydoc

    from lookonly._formats.document.blocks import Writer

    name: Any = kind.lower()
    try:
        return Writer(anydoc.to_document(data, name), zip_names(file))
    except anydoc.EncryptedError:
        raise encrypted(file.path) from None
    except anydoc.ResourceLimitError as error:
        raise LookError("too_large", f"{file.path} is past a limit of the {kind} parser ({error}).") from None
    except anydoc.ConvertError as error:
        raw = f'find with path="{file.path}/" lists' if zip_names(file) else 'mode="text" shows'
        raise LookError(
            "bad_format", f"{file.path} is a corrupt {kind} file ({error}). {raw} what is there."
        ) from None
