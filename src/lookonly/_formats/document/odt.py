"""Converts an ODT file."""

from lookonly._core.errors import LookError
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.opendocument import Writer, require_unencrypted
from lookonly._formats.office.package import xml_member
from lookonly._fs import File
from lookonly._views.markup import Block


def body(file: File, asides: Asides) -> list[Block]:
    require_unencrypted(file)
    content, common = (xml_member(file, name, asides.damage) for name in ("content.xml", "styles.xml"))
    if content.find("body") is None and common.tag != "absent" == content.tag:
        asides.damage.append("It has no content.xml: it holds only styles, or is corrupt.")
    elif content.find("body") is None:
        raise LookError(
            "bad_format",
            f"{file.path} is a corrupt ODT file: it has no body. "
            f'find with path="{file.path}/" lists what is there.',
        )
    blocks = Writer(file, content, common, asides).blocks(content.findall("body"))
    margins = Writer(file, common, common, asides)
    asides.margins += [margins.lines(margin) for page in common.iter("master-page") for margin in page]
    return blocks
