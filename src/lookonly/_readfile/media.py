"""The media type of a whole file."""

import mimetypes

from lookonly._formats.registry import FORMATS, UNKNOWN, by_signature, by_suffix
from lookonly._fs import File
from lookonly._readfile.subject import data_format
from lookonly._text import open_text


def media_type(file: File, read_as_text: bool) -> str:
    signed, named, text = by_signature(file.head), by_suffix(file.name), open_text(file)
    if named.signs(file.head) and (text is None or named is signed):
        return named.media_type or str(signed.media_type)
    if signed.name == "PDF" or (text is None and not (read_as_text and signed is UNKNOWN)):
        return str(signed.media_type)
    mode = data_format(text) if text else None
    if mode and mode != named.read_mode:
        named = next(spec for spec in FORMATS if spec.read_mode == mode)
    if named.module and named.media_type and not named.signatures:
        return named.media_type
    usual = mimetypes.types_map.get(file.suffix, "")
    return usual if usual.startswith("text/") else "text/plain"
