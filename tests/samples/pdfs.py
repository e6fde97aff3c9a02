"""Pages drawn with reportlab, and PDFs written out by hand for what it cannot make."""

import io
import itertools

from replies import texts

from samples.documents import pdf_of, picture_of


def lines_of(kit, root, *pages):
    """What `read` shows of a PDF, given as its bytes or as a function that draws each page."""
    (root / "a.pdf").write_bytes(pages[0] if isinstance(pages[0], bytes) else pdf_of(*pages))
    return texts(kit.read("a.pdf"))


def placed(*items):
    def draw(canvas):
        for x, y, text in items:
            canvas.drawString(x, y, text)

    return draw


def scan(canvas):
    from reportlab.lib.utils import ImageReader

    canvas.drawImage(ImageReader(io.BytesIO(picture_of("PNG"))), 0, 0, 595, 842)


def raw_pdf(content, font="", catalogue="", page="", resources="", objects=()):
    """One page with the font /F. The further objects are numbered from 6."""
    bodies = [
        f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R {page} "
        f"/Resources << /Font << /F 5 0 R >> {resources} >> >>",
        stream(content),
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {font} >>",
        *objects,
    ]
    text, offsets = "%PDF-1.7\n", ""
    for number, body in enumerate(bodies, 1):
        offsets += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(bodies) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}".encode("latin-1")


def stream(content, entries=""):
    return f"<< /Length {len(content)} {entries} >>\nstream\n{content}\nendstream"


def shown(x, y, text):
    return f"BT /F 11 Tf {x} {y} Td ({text}) Tj ET\n"


def glyphs_pdf(*items):
    """Each item is a place and the glyphs drawn from there to the right. A glyph may be several letters."""
    glyphs = dict.fromkeys(glyph for *_, line in items for glyph in line)
    codes = {glyph: 32 if glyph == " " else code for code, glyph in enumerate(glyphs, 48)}
    pairs = " ".join(f"<{code:02X}> <{glyph.encode('utf-16-be').hex()}>" for glyph, code in codes.items())
    content = "".join(shown(x, y, "".join(f"\\{codes[glyph]:03o}" for glyph in line)) for x, y, line in items)
    to_unicode = (
        f"1 begincodespacerange <00> <FF> endcodespacerange {len(codes)} beginbfchar {pairs} endbfchar"
    )
    return raw_pdf(content, font="/ToUnicode 6 0 R", objects=[stream(to_unicode)])


def tagged_pdf(tags):
    """A tag is its type, with any attributes after a space, then its children: tags, or (x, y, text)."""
    numbers, objects, owners, content = itertools.count(7), {}, [], []

    def write(tag, parent):
        number, kids = next(numbers), []
        for child in tag[1:]:
            if isinstance(child[0], str):
                kids.append(f"{write(child, number)} 0 R")
            else:
                kids.append(str(len(owners)))
                content.append(f"/Span << /MCID {len(owners)} >> BDC {shown(*child)} EMC\n")
                owners.append(f"{number} 0 R")
        kind, _, attributes = tag[0].partition(" ")
        objects[number] = (
            f"<< /Type /StructElem /S /{kind} /P {parent} 0 R /Pg 3 0 R /K [{' '.join(kids)}] "
            f"/A << /O /Table {attributes} >> >>"
        )
        return number

    top = write(("Document", *tags), 6)
    tree = f"<< /Type /StructTreeRoot /K [{top} 0 R] /ParentTree << /Nums [0 [{' '.join(owners)}]] >> >>"
    return raw_pdf(
        "".join(content),
        catalogue="/MarkInfo << /Marked true >> /StructTreeRoot 6 0 R",
        page="/StructParents 0",
        objects=[tree, *(objects[number] for number in sorted(objects))],
    )
