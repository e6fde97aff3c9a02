"""Jupyter notebooks: each cell with its outputs, pictures left out and named."""

import json
from binascii import a2b_base64, crc32
from collections.abc import Iterable, Sequence
from functools import partial

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES, WORKER_BYTES
from lookonly._core.reply import Image
from lookonly._core.wording import counted, listed, shortened, size_text
from lookonly._formats.notebook.cells import Cell, NotANotebook, Notebook, read_notebook
from lookonly._formats.notebook.outputs import output_lines, summary
from lookonly._formats.registry import by_suffix
from lookonly._fs import MemoryFile
from lookonly._text import Text
from lookonly._views.view import Content, LineList, PagedView, Section, TextView, View, unique_names


class NotebookView(PagedView):
    kind = "notebook"

    def __init__(self, text: Text, notebook: Notebook) -> None:
        super().__init__(text.file)
        self._text = text
        self._notebook = notebook

    def facts(self) -> list[str]:
        decoding = [fact for fact in self._text.facts if fact not in ("utf-8", "CRLF")]
        return [*filter(None, [self._notebook.language]), counted(len(self.names), "cell"), *decoding]

    def section_names(self) -> Sequence[str]:
        return [f"cell {number}" for number in range(1, len(self._notebook.cells) + 1)]

    def load(self, index: int) -> Content:
        cell = self._notebook.cells[index]
        lines = [*LineList.of(cell.source).lines]
        parts = iter(self._pictures(index))
        for output in cell.outputs:
            if output.picture:
                output = output._replace(
                    remark=f'{output.remark}: mode="image" part="{next(parts)}" shows it'
                )
            lines += output_lines(output)
        return Content(LineList(lines), [_label(cell)])

    def compared(self, part: str | None) -> Iterable[Section]:
        return (Section(self.names[at], partial(self._comparable, at)) for at in self.select(part))

    def _comparable(self, index: int) -> Content:
        """A cell without its run count or its place. Its kind is line 0, and a picture is a checksum."""
        cell = self._notebook.cells[index]
        lines = [f"[{cell.kind} cell]", *LineList.of(cell.source).lines]
        for output in cell.outputs:
            checksum = f"picture {crc32(output.picture.encode()):08x}"
            lines += output_lines(output._replace(remark=checksum) if output.picture else output)
        return Content(LineList(lines, 0))

    def describe(self, index: int) -> str:
        cell = self._notebook.cells[index]
        lines = LineList.of(cell.source).lines
        opening = next((" ".join(line.split()) for line in lines if line.strip()), "")
        facts = (cell.kind, counted(len(lines), "line"), shortened(opening, 80), summary(cell.outputs))
        return " · ".join(filter(None, facts))

    def picture(self, part: str | None) -> Image:
        from lookonly._formats import image

        pictures = {
            name: data for index in range(len(self.names)) for name, data in self._pictures(index).items()
        }
        if part not in pictures:
            hint = f"give one of these as part: {listed(pictures)}" if pictures else "it has none"
            raise LookError("bad_argument", f'mode="image" shows a picture in {self.file.path}; {hint}.')
        path = f"{part} of {self.file.path}"
        try:
            found = image.view(MemoryFile(a2b_base64(pictures[part]), path, part, (self.file.key, part)))
        except ValueError:
            found = None
        if found is None:
            raise LookError("bad_format", f"the picture in {path} is damaged. Run the cell again.")
        return found.picture(None)

    def _pictures(self, index: int) -> dict[str, str]:
        pictures = [output.picture for output in self._notebook.cells[index].outputs if output.picture]
        return dict(zip(unique_names([self.names[index]] * len(pictures)), pictures, strict=True))


class _BrokenView(TextView):
    """What cannot be read as cells is still text, which its owner may want to mend."""

    def __init__(self, text: Text, fault: str) -> None:
        super().__init__(text)
        self._fault = fault

    def facts(self) -> list[str]:
        return [*super().facts(), f"not readable as a notebook: {self._fault}"]


def view(text: Text) -> View | None:
    notebook = CACHE.get((text.file.key, "notebook", text.encoding), lambda: _parse(text), _weight)
    if isinstance(notebook, str):
        return _BrokenView(text, notebook) if by_suffix(text.file.name).module == "notebook" else None
    return NotebookView(text, notebook)


def _parse(text: Text) -> Notebook | str:
    """Return the notebook, or why it is none."""
    try:
        source = text.whole()
        if 80 * sum(map(source.count, ",[{")) > WORKER_BYTES:
            return f"too many values for the limit of {size_text(WORKER_BYTES)} of memory"
        return read_notebook(json.loads(source, strict=False))
    except json.JSONDecodeError as error:
        return f"bad JSON at line {error.lineno}, column {error.colno}"
    except (RecursionError, ValueError):
        return "its JSON is too deep, or holds too long a number"
    except NotANotebook as error:
        return str(error)
    except LookError as error:
        if error.kind != "too_large":
            raise
        return f"over the limit of {size_text(WHOLE_FILE_BYTES)}"


def _label(cell: Cell) -> str:
    return cell.kind if cell.run is None else f"{cell.kind}, In [{cell.run}]"


def _weight(notebook: Notebook | str) -> int:
    if isinstance(notebook, str):
        return 0
    return sum(
        300 + len(cell.source) + sum(200 + len(each.text) + len(each.picture) for each in cell.outputs)
        for cell in notebook.cells
    )
