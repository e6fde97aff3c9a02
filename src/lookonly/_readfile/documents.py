"""The text of a PDF, an Office file or anything else that `read` converts."""

from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._formats.recognition import view_of
from lookonly._fs import File, MemoryFile
from lookonly._text import Text
from lookonly._text.encoding import UTF8
from lookonly._views.view import TextView

_MOST_NOTES = 50


def document_text(file: File, encoding: str | None, warnings: list[str]) -> Text:
    """Return the sections in order, each under its name if there are several."""
    view = view_of(file, "document", encoding)
    if view.is_binary or view.is_picture:
        raise LookError("bad_format", f'{file.path} is no document that has text. Use readMode "binary".')
    if isinstance(view, TextView):
        return view.text
    sections = list(view.sections(None))
    data = bytearray()
    notes = []
    for section in sections:
        content = section.load()
        notes += [f"{section.name}: {note}" if section.name else note for note in content.remarks]
        if section.name and len(sections) > 1:
            gap = "\n" if data else ""
            data += f"{gap}# {section.name}\n".encode("utf-8", "replace")
        for _, line in content.lines.read():
            data += line.encode("utf-8", "replace") + b"\n"
            if len(data) > WHOLE_FILE_BYTES:
                limit = size_text(WHOLE_FILE_BYTES)
                raise LookError("too_large", f"the text of {file.path} is over the limit of {limit}.")
    warnings += notes[:_MOST_NOTES]
    if len(notes) > _MOST_NOTES:
        warnings.append(f"And {len(notes) - _MOST_NOTES:,} more such notes.")
    return Text(MemoryFile(bytes(data), file.path, file.name, (file.key, "document", encoding)), UTF8)
