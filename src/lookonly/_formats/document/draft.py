"""A document rewritten so that anydoc keeps what it would drop or run together.

anydoc has no comments, tracked changes, superscripts, headers or footers. Each format's module spells
the first three out in the text before anydoc sees it, and reads the last two by itself.
"""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.parsers import expat

from lookonly._core.limits import MB
from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._fs import File
from lookonly._views import markup

# Noncharacters, which Unicode sets aside for a program's own use. Each pair opens and closes a stretch.
RAISED = "\ufdd0", "\ufdd1"
DELETED = "\ufdd2", "\ufdd3"
INSERTED = "\ufdd4", "\ufdd5"

_MARK = re.compile("[\ufdd0-\ufdd5]")
_SPELLINGS = str.maketrans(
    {RAISED[0]: "", RAISED[1]: ""}
    | dict(zip(DELETED + INSERTED, ("[deleted: ", "]", "[inserted: ", "]"), strict=True))
)
_MEDIA = re.compile(r"(?i)\.(png|jpe?g|gif|bmp|tiff?|webp|emf|wmf|mp[34]|m4[av]|mov|wav|o?[dot]ttf|[ot]tf)$")
_HEAVY_BYTES = 4 * MB


class Draft(NamedTuple):
    """What anydoc is given, and what goes around its result.

    Attributes:
        data: The rewritten file.
        margins: The lines of each header and footer.
        notes: What a reader should know of the whole.
    """

    data: bytes
    margins: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()


def spelled_out(text: str) -> str:
    """Replace the marks in converted text by what a reader should see."""
    if text.isprintable() or not _MARK.search(text):
        return text
    for opening, closing in (DELETED, INSERTED, RAISED):
        text = text.replace(closing + opening, "").replace(opening + closing, "")
    text = re.sub(f"{RAISED[0]}([^{RAISED[0]}{RAISED[1]}]*){RAISED[1]}", lambda m: markup.raised(m[1]), text)
    return text.translate(_SPELLINGS)


def changes_note(authors: Sequence[str]) -> str:
    names = ", ".join(sorted(set(filter(None, authors)))[:10])
    return f"Tracked changes{' by ' if names else ''}{names} show as [inserted: …] and [deleted: …]."


def damage_notes(name: str, xml: bytes) -> list[str]:
    """Say what is wrong with a member, since anydoc makes what it can of broken XML and says nothing."""
    if b"<!ENTITY" in xml:
        return [f"{name} defines XML entities, which are not expanded."]
    parser = expat.ParserCreate()
    parser.UseForeignDTD(True)  # so that HTML's entities need no definition
    try:
        parser.Parse(xml, True)
    except expat.ExpatError as error:
        return [
            f"{name} is corrupt ({error}), so text may be missing. It can be read as a path in this file."
        ]
    except (LookupError, ValueError):
        pass  # an encoding that only anydoc has
    return []


def repacked(file: File, edited: Mapping[str, bytes]) -> bytes:
    """Return a ZIP with some members replaced. Pictures are only named, so their bytes are left out."""
    if not edited and file.size < _HEAVY_BYTES:
        return file.read_all()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(zip_names(file)):
            data = name.encode() if _MEDIA.search(name) else edited.get(name) or zip_member(file, name)
            archive.writestr(zipfile.ZipInfo(name), data or b"")
    return buffer.getvalue()
