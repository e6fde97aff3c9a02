"""Finds the text of an Office, OpenDocument or EPUB package that `read` neither shows nor says it leaves out.

It needs no expected output, and shares no code with the converters: every text in every XML member counts
unless a row of `NOT_CONTENT` says why it does not. To cover another kind of package, add its suffix to
`SUFFIXES` and its rows there.
"""

import re
import unicodedata
import zipfile
from collections import Counter
from html.entities import entitydefs
from xml.etree.ElementTree import XMLParser, fromstring

from replies import follow, joined, notes, texts

SUFFIXES = [".docx", ".docm", ".dotx", ".pptx", ".ppsx", ".potx", ".odt", ".ott", ".odp", ".otp", ".epub"]

# A pattern for the member, one for the path of tags down to the text, and why no reader sees it.
NOT_CONTENT = [
    (r"docProps/|(.*/)?meta\.xml|.*\.opf|META-INF/|docMetadata/", "", "facts about the file"),
    (r"(.*/)?settings\.xml|Configurations2/|.*/theme/|ppt/(pres|view)Props", "", "settings"),
    (r"(?i)customXml/", "", "data for programs; a content control holds its own copy"),
    (r".*\.ncx|(.*/)?(nav|toc)\.xhtml", "", "the contents, which repeat the headings"),
    (r".*/diagrams/drawing", "", "a drawn copy of a diagram"),
    (r"word/glossary/", "/placeholder-part/", "the prompts of content controls"),
    (r"ppt/(slideLayouts|slideMasters)/", "/placeholder/", "prompts, which a slide replaces"),
    (r"ppt/(notes|handout)Masters/", "", "printed on notes and handouts only"),
    (r"ppt/", "/fld/|/timing/", "the slide's number and today's date; animation"),
    (r"styles\.xml", "/placeholder/|/handout-master/|/notes/|-style/|-configuration/", "prompts and formats"),
    ("", "/(instrText|delInstrText|fldData|f|formatCode|tableStyleId|binary-data)/$", "codes and formulas"),
    ("", "/(posOffset|align|pct\\w+|ClientData|LinkType|LockedField|FieldCodes)/", "the layout of a drawing"),
    ("", "/Fallback/", "a copy of the branch before it, for older programs"),
    (
        "",
        "/(date|creator-initials|sender-initials|note-citation|desc|title|page-number)/$",
        "labels of objects",
    ),
    (r"content\.xml", "-source/|-style/|-decl/$", "patterns for indexes, numbers and footers"),
    ("", "/change-info/", "who changed what; each author is named once"),
    ("", "/semantics/annotation/", "the source of a formula that is shown"),
    (r".*\.x?html?", "/(head|script|style|rp)/", "not drawn by a browser"),
]
_LARGEST_COUNTED = 200_000


def vanished(kit, root, path):
    """The (member, text) of each run of text that is not accounted for."""
    pages = follow(kit, "read", path=path)
    lines = "\n".join(text for _, text in joined(pages))
    shown, said = _letters(lines), "\n".join(note for page in pages for note in notes(page))
    missing = []
    with zipfile.ZipFile(root / path) as package:
        unused = _unused_templates(package)
        for member in package.namelist():
            if not member.endswith((".xml", "html", ".htm")) or member in unused:
                continue
            if f'{path}/{member}"' in said or ("more embedded file" in said and f"({member})" in lines):
                continue
            runs = list(_runs(member, package.read(member)))
            at = 0
            for text, count in Counter(runs).items():
                letters = _letters(text)
                found = shown.find(letters, at)
                at = found if found >= 0 else shown.find(letters)
                # A chart stores its categories with each series, and the pages of a master share headers.
                must_repeat = len(shown) < _LARGEST_COUNTED and not re.search(r"/charts/|styles\.xml", member)
                if at < 0 or (letters and must_repeat and shown.count(letters) < count):
                    missing.append((member, text))
                at = max(at, 0)
    return missing


def checked_lines(kit, root, data):
    """The lines of a sample, less empty ones and the rules of tables. A package must lose no text."""
    (root / "a").write_bytes(data)
    if data.startswith(b"PK"):
        assert vanished(kit, root, "a") == []
    return [line for line in texts(kit.read("a")) if line and not line.startswith("| ---")]


def _runs(member, data):
    rules = [path for name, path, _ in NOT_CONTENT if re.match(name, member)]
    if "" in rules or not data.strip():
        return
    excused = re.compile("|".join(rules))
    parser = XMLParser()
    parser.entity.update(entitydefs)
    root = fromstring(data, parser)
    waiting = [(root, "/")]
    while waiting:
        element, above = waiting.pop()
        path = f"{above}{_role(element)}/"
        own = [text for text in (element.text, *(child.tail for child in element)) if text and text.strip()]
        if own and not excused.search(path):
            yield from own
        waiting += [(child, path) for child in reversed(element)]


def _role(element):
    """An element's tag, unless it is a placeholder."""
    tag = element.tag.rpartition("}")[2]
    if tag == "sp" and element.find("*/*/{*}ph") is not None:
        return "placeholder"
    if tag == "frame" and any(name.endswith("presentation:1.0}class") for name in element.attrib):
        return "placeholder"
    if tag == "docPart" and "placeholder" in [
        v for each in element.iterfind(".//{*}gallery") for v in each.attrib.values()
    ]:
        return "placeholder-part"
    return tag


def _unused_templates(package):
    """The layouts and masters that no slide is drawn on."""

    def targets(members):
        links = (re.sub(r"([^/]+)$", r"_rels/\1.rels", member) for member in members)
        text = "".join(package.read(each).decode() for each in links if each in names)
        return {f"ppt/{each}" for each in re.findall(r'(slide(?:Layout|Master)s/[^"]+)"', text)}

    names = set(package.namelist())
    layouts = targets(name for name in names if name.startswith("ppt/slides/"))
    return (
        {name for name in names if re.match("ppt/slide(Layout|Master)s/", name)} - layouts - targets(layouts)
    )


def _letters(text):
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text))
