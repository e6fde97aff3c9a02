import io
import struct
import zipfile

import pytest
from docx import Document
from replies import failure, follow, header, joined, labels, notes, texts
from samples.documents import SAMPLES, docx, epub, odf_of, odt, picture_of, saved, with_member, zip_of
from samples.legacy_office import doc_of, ole, sprm

from lookonly import Toolkit

KINDS = ["docx", "doc", "odt", "rtf", "epub"]


@pytest.fixture
def read(kit, root):
    def read(data):
        (root / "a").write_bytes(data)
        return [line for line in texts(kit.read("a")) if line]

    return read


@pytest.fixture
def refusal(kit, root):
    def refusal(name, data):
        (root / name).write_bytes(data)
        return str(failure(kit, "read", path=name))

    return refusal


def with_body(xml):
    return with_member(
        saved(Document()), "word/document.xml", lambda old: old.replace(b"<w:body>", b"<w:body>" + xml)
    )


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_whole_whatever_its_name(root, kind):
    (root / "a.xlsx").write_bytes(SAMPLES[f"survey.{kind}"]("café"))
    pages = follow(Toolkit(root, budget=1000), "read", path="a.xlsx")
    lines = [text for _, text in joined(pages) if text]
    assert kind.upper() in header(pages[0])
    assert len(lines) == 27
    assert lines[14] == "Divers reported café near the steps."


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "epub"])
def test_headings_are_parts(kit, read, kind):
    read(SAMPLES[f"survey.{kind}"]("rust"))
    assert labels(kit.outline("a")) == ["Survey", "Findings", "Costs"]
    assert texts(kit.read("a", "Costs"))[:3] == [
        "# Costs",
        "",
        "Costs note 1: the north pier was inspected at low tide.",
    ]


@pytest.mark.parametrize(
    ("table_style", "is_corrupt"),
    [
        (b'<w:style w:type="table" w:styleId="T"><w:name w:val="T"/></w:style>', False),
        (b'<w:style w:type="table" w:styleId="T"/>', False),
        (b'<w:style w:type="table" w:styleId="T">', True),
    ],
)
def test_the_style_after_an_unused_one_holds(kit, read, table_style, is_corrupt):
    hiding = b'<w:style w:type="character" w:styleId="H"><w:rPr><w:vanish/></w:rPr></w:style>'
    data = with_member(
        with_body(b'<w:p><w:r><w:rPr><w:rStyle w:val="H"/></w:rPr><w:t>secret</w:t></w:r></w:p>'),
        "word/styles.xml",
        lambda old: old.replace(b"</w:styles>", table_style + hiding + b"</w:styles>"),
    )
    assert read(data) == ["[hidden: secret]"]
    assert ("styles.xml is corrupt" in kit.read("a")) == is_corrupt


def test_docx_keeps_what_a_reader_sees(kit, read):
    document = Document()
    paragraph = document.add_paragraph("snake_case * 10")
    paragraph.add_run("2").font.superscript = True
    document.add_comment(paragraph.add_run(" m"), "Sure?", "Ann")
    document.add_paragraph("# not a heading")
    for text in ("one", "two"):
        document.add_paragraph(text, "List Number")
    for cell, text in zip(document.add_table(2, 2)._cells, ("A", "B", "", "x|y"), strict=True):
        cell.text = text
    document.add_picture(io.BytesIO(picture_of("PNG")))
    document.sections[0].header.paragraphs[0].text = "Confidential"
    assert read(saved(document)) == [
        "snake_case * 10² m[comment by Ann: Sure?]",
        "\\# not a heading",
        "1. one",
        "2. two",
        "| A | B |",
        "| --- | --- |",
        "|  | x\\|y |",
        "![image](word/media/image1.png)",
        "# Headers and footers",
        "Confidential",
    ]
    assert kit.read("a/word/media/image1.png").image.data == picture_of("PNG")


CHANGED = {
    "docx": lambda: with_body(
        b'<w:p><w:r><w:t>Pay:</w:t></w:r><w:del w:author="Ann"><w:r><w:delText>5</w:delText></w:r></w:del>'
        b'<w:ins w:author="Ann"><w:r><w:t>9</w:t></w:r></w:ins></w:p>'
    ),
    "doc": lambda: doc_of(
        [(b"", ("Pay:", b""), ("5", sprm(0x0800, 1)), ("9", sprm(0x0801, 1)), ("\r", b""))]
    ),
    "rtf": lambda: rb"{\rtf1 Pay:{\deleted 5}{\revised 9}\par}",
    "odt": lambda: odf_of(
        "text",
        '<text:tracked-changes><text:changed-region text:id="a"><text:deletion><text:p>5</text:p>'
        "</text:deletion></text:changed-region>"
        '<text:changed-region text:id="b"><text:insertion/></text:changed-region>'
        '</text:tracked-changes><text:p>Pay:<text:change text:change-id="a"/>'
        '<text:change-start text:change-id="b"/>9<text:change-end text:change-id="b"/></text:p>',
    ),
}


@pytest.mark.parametrize("kind", CHANGED)
def test_tracked_changes_are_spelled_out(kit, read, kind):
    assert read(CHANGED[kind]()) == ["Pay:[deleted: 5][inserted: 9]"]
    assert "Tracked changes" in notes(kit.read("a"))[0]


def test_footnotes_are_numbered_where_they_are_cited(read):
    note = '<text:note text:id="n" text:note-class="footnote"><text:note-body><text:p>At noon.</text:p>'
    data = odf_of("text", f"<text:p>Measured{note}</text:note-body></text:note>.</text:p>")
    assert read(data) == ["Measured[^1].", "# Footnotes", "[^1]: At noon."]


def field(settings):
    opening = f'<w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar>'
    return opening + '<w:fldChar w:fldCharType="end"/>'


@pytest.mark.parametrize(
    ("run", "shown"),
    [
        ("<w:t>10</w:t><w:noBreakHyphen/><w:t>20</w:t>", "10-20"),
        ('<w:t>5</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t>', "5μg"),
        ('<w:rPr><w:rFonts w:ascii="Symbol"/><w:sz w:val="20"/></w:rPr><w:t>m &lt; ³ ≠</w:t>', "μ < ≥ ≠"),
        (
            '<w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Webdings" w:char="F061"/>',
            "☑[Webdings 61]",
        ),
        ("<w:t>5 \uf06dg</w:t>", "5 [symbol, perhaps μ]g"),
        (field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "[x]"),
        (field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "[ ]"),
        (
            field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="a"/><w:listEntry w:val="b"/></w:ddList>'
            ),
            "b",
        ),
        (
            "<w:ruby><w:rt><w:r><w:t>かん</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>漢</w:t></w:r></w:rubyBase></w:ruby>",
            "漢(かん)",
        ),
    ],
)
def test_docx_keeps_characters_that_are_not_stored_as_text(read, run, shown):
    assert read(with_body(f"<w:p><w:r>{run}</w:r></w:p>".encode())) == [shown]


def test_odt_shows_the_figures_of_a_chart(read):
    link = 'xlink:href="./Object 1"'
    frame = f'<draw:frame draw:name="c"><draw:object {link}/></draw:frame>'
    row = "<table-row><table-cell><p>Q1</p></table-cell><table-cell><p>5</p></table-cell></table-row>"
    data = io.BytesIO(odf_of("text", f"<text:p>Sales{frame}</text:p>"))
    with zipfile.ZipFile(data, "a") as package:
        package.writestr(
            "Object 1/content.xml", f"<a><body><chart><chart><table>{row}</table></chart></chart></body></a>"
        )
    assert "| Q1 | 5 |" in read(data.getvalue())


def test_rtf_in_the_symbol_font_is_shown_as_it_is_drawn(read):
    fonts = rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f3\fcharset2{\*\panose 05}Symbol;}}"
    text = (
        rb"5 {\f3 m}g \f3 \'b3\f0  3 {\field{\*\fldinst SYMBOL 109 \\f " + b'"Symbol"' + rb"}{\fldrslt\f3}}L}"
    )
    assert read(fonts + text) == ["5 μg ≥ 3 μL"]


def test_an_empty_document_says_so(kit, read):
    assert read(saved(Document())) == []
    assert notes(kit.read("a")) == ["The document has no text."]


LOCKED = {
    "a.docx": lambda: ole({"EncryptedPackage": b"x", "EncryptionInfo": b"x"}),
    "a.doc": lambda: doc_of(["x"], encrypted=True),
    "a.odt": lambda: with_member(odt("x"), "META-INF/manifest.xml", lambda _: "<encryption-data/>"),
    "a.epub": lambda: with_member(epub("x"), "META-INF/encryption.xml", lambda _: '<a URI="Costs.xhtml"/>'),
}


@pytest.mark.parametrize("name", LOCKED)
def test_encryption_is_named(refusal, name):
    assert "encrypted" in refusal(name, LOCKED[name]())


@pytest.mark.parametrize("kind", [*KINDS, "pptx", "ppt", "odp"])
def test_a_truncated_file_says_so(kit, root, kind):
    data = SAMPLES[f"survey.{kind}"]("x")
    (root / f"a.{kind}").write_bytes(data[: len(data) // 2])
    assert "truncated" in kit.call("read", {"path": f"a.{kind}"})


@pytest.mark.parametrize(
    ("name", "member"),
    [("survey.docx", "word/document.xml"), ("survey.odt", "content.xml"), ("survey.epub", "Costs.xhtml")],
)
def test_broken_xml_is_not_passed_over(kit, root, name, member):
    (root / name).write_bytes(with_member(SAMPLES[name]("x"), member, lambda xml: xml[: len(xml) * 3 // 4]))
    assert "corrupt" in kit.call("read", {"path": name})


@pytest.mark.parametrize("text", ["salt & rust", "salt < rust", "salt<br>rust"])
def test_a_chapter_in_loose_html_is_read_in_full(read, text):
    lines = read(with_member(epub("HERE"), "Findings.xhtml", lambda xml: xml.replace(b"HERE", text.encode())))
    assert f"Divers reported {text} near the steps.".replace("<br>", "\n") in "\n".join(lines)


def test_a_zip_bomb_is_refused_before_it_is_unpacked(refusal):
    data = bytearray(docx("x"))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 3 << 30)
    assert "too_large" in refusal("a.docx", data)


@pytest.mark.parametrize(
    ("name", "member"), [("survey.docx", "word/document.xml"), ("survey.odp", "content.xml")]
)
def test_an_entity_bomb_is_not_expanded(kit, root, name, member):
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    doctype = f'?><!DOCTYPE d [<!ENTITY e0 "boom">{levels}]>'.encode()
    data = with_member(
        SAMPLES[name]("HERE"), member, lambda xml: xml.replace(b"?>", doctype).replace(b"HERE", b"&e9;")
    )
    (root / name).write_bytes(data)
    reply = kit.call("read", {"path": name})
    assert "entities" in reply
    assert "boom" not in reply


def test_other_content_under_an_office_name_is_read_for_what_it_is(kit, root):
    (root / "a.docx").write_bytes(zip_of({"b.txt": "hello"}))
    (root / "a.doc").write_text("hello")
    assert labels(kit.read("a.docx")) == ["a.docx/b.txt"]
    assert texts(kit.read("a.doc")) == ["hello"]
