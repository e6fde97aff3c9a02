"""Samples of PDFs, documents, presentations, emails and images."""

import io
import zipfile
from email.message import EmailMessage
from html import escape

from samples.legacy_office import doc_of, ppt_of

TITLES = ("Survey", "Findings", "Costs")
_ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (
        *((each, each) for each in ("office", "text", "table", "style", "presentation")),
        ("draw", "drawing"),
        ("svg", "svg-compatible"),
        ("fo", "xsl-fo-compatible"),
    )
)


def chapters(phrase):
    """Titles with their paragraphs."""
    made = [
        (
            title,
            [f"{title} note {number}: the north pier was inspected at low tide." for number in range(1, 9)],
        )
        for title in TITLES
    ]
    made[1][1][4] = f"Divers reported {phrase} near the steps."
    return made


def zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def with_member(package, name, change):
    """A ZIP with one member passed through `change`."""
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    return zip_of(members | {name: change(members.get(name, b""))})


def saved(thing, *arguments, **options):
    buffer = io.BytesIO()
    thing.save(buffer, *arguments, **options)
    return buffer.getvalue()


def pdf_of(*pages, **options):
    """Each page is a function that draws on a reportlab canvas."""
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(io.BytesIO(), invariant=True, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def lines_page(lines, bookmark=None, level=0):
    def draw(canvas):
        for number, line in enumerate(lines):
            canvas.drawString(60, 780 - 15 * number, line)
        if bookmark:
            key = f"page{canvas.getPageNumber()}"
            canvas.bookmarkPage(key, fit="XYZ", top=841)
            canvas.addOutlineEntry(bookmark, key, level)

    return draw


def odf_of(kind, body, styles="", members=None):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    content = (
        f'<?xml version="1.0"?><office:document-content {_ODF_NAMESPACES} '
        'xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><office:automatic-styles>{styles}'
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return zip_of(
        {"mimetype": media_type, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
        | (members or {})
    )


def docx_of(body, members=None, **parts):
    """A keyword is a kind of relationship, and the XML inside its part. The id of a member is its name."""
    names = " ".join(
        f'xmlns:{prefix}="http://schemas.openxmlformats.org/{name}"'
        for prefix, name in (
            ("w", "wordprocessingml/2006/main"),
            ("r", "officeDocument/2006/relationships"),
            ("m", "officeDocument/2006/math"),
            ("mc", "markup-compatibility/2006"),
        )
    )
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    members = {f"{kind}.xml": f"<w:{kind} {names}>{xml}</w:{kind}>" for kind, xml in parts.items()} | (
        members or {}
    )
    links = "".join(
        f'<Relationship Id="{name}" Type="/{name.partition(".")[0]}" Target="{name}"/>' for name in members
    )
    members["_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
    return zip_of(
        {"[Content_Types].xml": "<Types/>"} | {f"word/{name}": data for name, data in members.items()}
    )


def epub_of(body, members=None):
    """A book of one chapter, which links to `style.css`."""
    page = (
        f'<html><head><title/><link rel="stylesheet" href="../style.css"/></head><body>{body}</body></html>'
    )
    package = (
        '<package><manifest><item id="a" href="text/a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>'
    )
    return zip_of(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": package,
            "text/a.xhtml": page,
        }
        | (members or {})
    )


def mail_of(text, html=None, subject="Pier survey", **attachments):
    """An attachment's keyword is its name, with `_` for the dot."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Ann <ann@example.com>", "bo@example.com", subject
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message.as_bytes()


def picture_of(kind, size=(64, 48), mode="RGB", colour="teal", **options):
    from PIL import Image

    return saved(Image.new(mode, size, colour), kind, **options)


def pdf(phrase):
    return pdf_of(*(lines_page([title, *lines], title) for title, lines in chapters(phrase)))


def docx(phrase):
    from docx import Document

    document = Document()
    for title, lines in chapters(phrase):
        document.add_heading(title, 1)
        for line in lines:
            document.add_paragraph(line)
    return saved(document)


def doc(phrase):
    return doc_of(line for title, lines in chapters(phrase) for line in (title, *lines))


def odt(phrase):
    parts = (
        f'<text:h text:outline-level="1">{title}</text:h>{_tagged("text:p", lines)}'
        for title, lines in chapters(phrase)
    )
    return odf_of("text", "".join(parts))


def rtf(phrase):
    text = "".join(
        rf"{{\pard\outlinelevel0 {title}\par}}" + "".join(rf"{{\pard {line}\par}}" for line in lines)
        for title, lines in chapters(phrase)
    )
    spelled = (each if each.isascii() else rf"\u{ord(each)}?" for each in text)
    return (r"{\rtf1\ansi " + "".join(spelled) + "}").encode()


def epub(phrase):
    pages = {
        f"{title}.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><h1>{title}</h1>'
        f"{_tagged('p', lines)}</body></html>"
        for title, lines in chapters(phrase)
    }
    items = (f'<item id="{each}" href="{each}.xhtml" media-type="application/xhtml+xml"/>' for each in TITLES)
    spine = (f'<itemref idref="{each}"/>' for each in TITLES)
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" version="3.0">'
        '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>Ann Lee</dc:creator></metadata>'
        f"<manifest>{''.join(items)}</manifest><spine>{''.join(spine)}</spine></package>"
    )
    container = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>'
    )
    return zip_of(
        {"mimetype": "application/epub+zip", "META-INF/container.xml": container, "book.opf": package} | pages
    )


def pptx(phrase):
    from pptx import Presentation

    deck = Presentation()
    for title, lines in chapters(phrase):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = "\n".join(lines[:-1])
        slide.notes_slide.notes_text_frame.text = lines[-1]
    return saved(deck)


def ppt(phrase):
    return ppt_of([(title, "\r".join(lines)) for title, lines in chapters(phrase)])


def odp(phrase):
    def frame(role, lines):
        box = f"<draw:text-box>{_tagged('text:p', lines)}</draw:text-box>"
        return f'<draw:frame presentation:class="{role}">{box}</draw:frame>'

    pages = (
        f"<draw:page>{frame('title', [title])}{frame('outline', lines[:-1])}"
        f"<presentation:notes>{frame('notes', lines[-1:])}</presentation:notes></draw:page>"
        for title, lines in chapters(phrase)
    )
    return odf_of("presentation", "".join(pages))


def eml(phrase):
    first, second, third = (lines for _, lines in chapters(phrase))
    return mail_of(
        "\n".join(first), findings_txt="\n".join(second).encode(), costs_pdf=pdf_of(lines_page(third))
    )


def _tagged(tag, lines):
    return "".join(f"<{tag}>{escape(line)}</{tag}>" for line in lines)


SAMPLES = {f"survey.{make.__name__}": make for make in (pdf, docx, doc, odt, rtf, epub, pptx, ppt, odp, eml)}
