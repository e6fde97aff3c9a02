"""What word-processor files and books hold besides plain paragraphs."""

import struct
from functools import partial

import pytest
from replies import notes, texts
from samples.documents import SAMPLES, docx_of, epub_of, odf_of, with_member
from samples.legacy_office import doc_of, plex, sprm
from vanishing import checked_lines, vanished


@pytest.fixture
def read(kit, root):
    return partial(checked_lines, kit, root)


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def p(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def cell(content, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{content if '<' in content else p(content)}</w:tc>"


def row(*cells):
    return f"<w:tr>{''.join(each if '<' in each else cell(each) for each in cells)}</w:tr>"


def control(content):
    return f'<w:sdt><w:sdtPr><w:alias w:val="x"/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>'


def field(code, result=None):
    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    shown = "" if result is None else mark("separate") + run(result)
    return f"{mark('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{shown}{mark('end')}"


@pytest.mark.parametrize("kind", ["docx", "odt", "epub", "pptx", "odp"])
def test_no_text_of_the_samples_vanishes(read, kind):
    assert read(SAMPLES[f"survey.{kind}"]("rust"))


def test_the_check_finds_text_that_is_not_shown(kit, root):
    data = docx_of(p("kept") + p("<w:r><w:unknown>kept</w:unknown></w:r>"), {"new.xml": "<a>lost</a>"})
    (root / "a").write_bytes(data)
    assert vanished(kit, root, "a") == [("word/document.xml", "kept"), ("word/new.xml", "lost")]


def odf_style(name, look):
    return (
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
    )


WORDS = ("thirty", " 10", "6", " H", "2", "O ", "secret")


def marked(plain, *looks):
    """The words in turn: struck, raised, lowered and hidden, with plain ones between."""
    forms = [looks[0], plain, looks[1], plain, looks[2], plain, looks[3]]
    return list(zip(WORDS, forms, strict=True))


def page_of(*looks):
    return "<p>" + "".join(form.format(word) for word, form in marked("{}", *looks)) + "</p>"


CSS = (
    ".s{text-decoration:line-through} span.u{vertical-align:super} .d{vertical-align:sub} p .h{display:none}"
)
STYLED_PAGE = page_of(*(f'<span class="{name}">{{}}</span>' for name in "sudh"))
TAGGED_PAGE = page_of("<del>{}</del>", "<sup>{}</sup>", "<sub>{}</sub>", '<span hidden="">{}</span>')
WORD_LOOKS = (
    "<w:dstrike/>",
    '<w:vertAlign w:val="superscript"/>',
    '<w:vertAlign w:val="subscript"/>',
    "<w:vanish/>",
)
MARKED = {
    "docx": lambda: docx_of(p("".join(run(*each) for each in marked("", *WORD_LOOKS)))),
    "docx by style": lambda: docx_of(
        p("".join(run(word, f'<w:rStyle w:val="{name}"/>') for word, name in marked("", *"0123"))),
        styles="".join(
            f'<w:style w:styleId="{index}"><w:basedOn w:val="base{index}"/></w:style>'
            f'<w:style w:styleId="base{index}"><w:rPr>{look}</w:rPr></w:style>'
            for index, look in enumerate(WORD_LOOKS)
        ),
    ),
    "doc": lambda: doc_of(
        [
            (
                b"",
                *marked(b"", sprm(0x0837, 0x81), sprm(0x2A48, 1), sprm(0x2A48, 2), sprm(0x083C, 1)),
                ("\r", b""),
            )
        ]
    ),
    "rtf": lambda: rb"{\rtf1{\strike thirty} 10\super 6\nosupersub  H{\dn6 2}O \v secret\v0\par}",
    "odt": lambda: odf_of(
        "text",
        "<text:p>"
        + "".join(
            f'<text:span text:style-name="{name}">{word}</text:span>' for word, name in marked("", *"sudh")
        )
        + "</text:p>",
        odf_style("s", 'style:text-line-through-style="solid"')
        + odf_style("u", 'style:text-position="33% 58%"')
        + odf_style("d", 'style:text-position="sub 58%"')
        + odf_style("h", 'text:display="none"'),
    ),
    "epub": lambda: epub_of(TAGGED_PAGE),
    "epub by style": lambda: epub_of(STYLED_PAGE, {"style.css": CSS}),
}


@pytest.mark.parametrize("kind", MARKED)
def test_marks_that_change_meaning_are_kept(read, kind):
    assert read(MARKED[kind]()) == ["~~thirty~~ 10⁶ H₂O [hidden: secret]"]


@pytest.mark.parametrize("page", [TAGGED_PAGE, f"<style>{CSS}</style>{STYLED_PAGE}"])
def test_a_web_page_keeps_them_too(kit, root, page):
    (root / "a.html").write_text(page + "<p>a<s>(b)</s>c</p>")
    assert texts(kit.read("a.html", mode="document")) == [
        "~~thirty~~ 10^6 H_2O [hidden: secret]",
        "",
        "a~~(b)~~c",
    ]


def test_what_some_screens_show_is_not_hidden(read):
    css = ".w{display:none} @media print{.w{display:block} p{display:none}} p::after{display:none}"
    assert read(epub_of('<p class="w">Menu</p>', {"style.css": css})) == ["Menu"]


def test_a_run_can_turn_off_what_its_style_turns_on(read):
    style = '<w:style w:styleId="s"><w:rPr><w:vanish/></w:rPr></w:style>'
    body = p(run("a ") + run("b", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="s"/>')
    assert read(docx_of(body, styles=style)) == ["[hidden: a] b"]


def test_rows_and_cells_in_content_controls_are_kept(read):
    rows = row("Item", "Cost") + control(control(row("Ladder", "120")) + row("Paint", control(cell("45"))))
    assert read(
        docx_of(control(f"<w:tbl>{rows}{row('Total', '165')}</w:tbl>") + p(control(run("Signed"))))
    ) == [
        "| Item | Cost |",
        "| Ladder | 120 |",
        "| Paint | 45 |",
        "| Total | 165 |",
        "Signed",
    ]


def doc_row(edges, *words, merges=()):
    in_table = sprm(0x2416, 1)
    cells = b"".join(struct.pack("<H18x", merge << 5) for merge in merges)
    shape = sprm(0xD608, struct.pack(f"<B{len(edges)}h", len(words), *edges) + cells)
    return [
        *((in_table, (word + "\a", b"")) for word in words),
        (in_table + sprm(0x2417, 1) + shape, ("\a", b"")),
    ]


def odf_row(*cells):
    made = (
        f"<table:table-cell {span}><text:p>{text}</text:p></table:table-cell>"
        if text
        else "<table:covered-table-cell/>"
        for text, _, span in (each.partition(" ") for each in cells)
    )
    return f"<table:table-row>{''.join(made)}</table:table-row>"


MERGED = {
    "docx": lambda: docx_of(
        "<w:tbl>"
        + row(cell("Place", '<w:gridSpan w:val="2"/>'), "Units")
        + row(cell("North", '<w:vMerge w:val="restart"/>'), "Oslo", "10")
        + row(cell("", "<w:vMerge/>"), "Alta", "20")
        + row(cell("Total", '<w:gridSpan w:val="2"/>'), "30")
        + "</w:tbl>"
    ),
    "doc": lambda: doc_of(
        doc_row((0, 205, 300), "Place", "Units")
        + doc_row((0, 100, 200, 300), "North", "Oslo", "10", merges=[3])
        + doc_row((0, 100, 200, 300), "", "Alta", "20", merges=[1])
        + doc_row((0, 200, 300), "Total", "30")
    ),
    "rtf": lambda: (
        rb"{\rtf1\trowd\cellx205\cellx300\intbl Place\cell Units\cell\row"
        rb"\trowd\clvmgf\cellx100\cellx200\cellx300 North\cell Oslo\cell 10\cell\row"
        rb"\cell Alta\cell 20\cell\trowd\clvmrg\cellx100\cellx200\cellx300\row"
        rb"\trowd\cellx200\cellx300 Total\cell 30\cell\row}"
    ),
    "odt": lambda: odf_of(
        "text",
        "<table:table>"
        + odf_row('Place table:number-columns-spanned="2"', "", "Units")
        + odf_row('North table:number-rows-spanned="2"', "Oslo", "10")
        + odf_row("", "Alta", "20")
        + odf_row('Total table:number-columns-spanned="2"', "", "30")
        + "</table:table>",
    ),
}


@pytest.mark.parametrize("kind", MERGED)
def test_each_value_stays_under_its_header_among_merged_cells(read, kind):
    assert read(MERGED[kind]()) == [
        "| Place | Place | Units |",
        "| North | Oslo | 10 |",
        "| North | Alta | 20 |",
        "| Total |  | 30 |",
    ]


def test_a_row_that_starts_late_and_a_nested_table_keep_their_columns(read):
    late = row('<w:trPr><w:gridBefore w:val="1"/></w:trPr>', cell(f"<w:tbl>{row('x', 'y')}</w:tbl>"))
    assert read(docx_of(f"<w:tbl>{row('A', 'B')}{late}</w:tbl>")) == ["| A | B |", "|  | x / y |"]
    assert read(
        rb"{\rtf1\intbl A\cell\itap2 x\nestcell y\nestcell{\*\nesttableprops\trowd\cellx1\cellx2\nestrow}"
        rb"{\nonesttables\par}\itap1\cell\trowd\cellx5\cellx9\row}"
    ) == ["| A | x / y |"]


def test_a_table_in_a_book_is_a_table_though_some_rows_are_short(read):
    table = "<table><tr><td>Plate</td></tr><tr><td>I</td><td>Eiger</td></tr><tr><td>II</td></tr></table>"
    assert read(epub_of(table)) == ["| Plate |  |", "| I | Eiger |", "| II |  |"]


def test_a_text_box_is_shown_once(read):
    box = f"<w:txbxContent>{p('Boxed')}</w:txbxContent>"
    choice = (
        f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    )
    emoji = "<mc:Choice><symEx/></mc:Choice><mc:Fallback><w:t>😀</w:t></mc:Fallback>"
    runs = "".join(
        f"<w:r><mc:AlternateContent>{each}</mc:AlternateContent></w:r>" for each in (choice, emoji)
    )
    assert read(docx_of(p(run("Body ") + runs))) == ["Body 😀", "Boxed"]
    assert read(rb"{\rtf1 Body{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt Boxed\par}}{\shprslt Boxed}}}") == [
        "Body",
        "Boxed",
    ]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (field("DATE", "1 May"), "1 May"),
        (field(r'HYPERLINK "https://example.com" \o "tip"', "site"), "[site](https://example.com)"),
        (field(r'HYPERLINK \l "_Toc1"', "Scope"), "Scope"),
        (field(r'SYMBOL 109 \f "Symbol"'), "μ"),
        (field("MACROBUTTON NoMacro Your name"), "Your name"),
        (field(r"SEQ Table \* ROMAN") + run(", ") + field(r"SEQ Table \* ROMAN"), "I, II"),
        (field(r"EQ \* jc2 \o\ad(\s\up 9(かん),漢)"), "漢(かん)"),
        (run("a") + field('XE "index entry"'), "a"),
        (f'<w:fldSimple w:instr="PAGE">{run("7")}</w:fldSimple>', "7"),
        (f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('a')}</w:moveTo>", "[deleted: a][inserted: a]"),
    ],
)
def test_a_field_shows_what_word_draws(read, content, shown):
    assert read(docx_of(p(content))) == [shown]


def test_a_field_that_never_ends_does_not_swallow_the_text(read):
    begun = '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
    assert read(docx_of(p(run("One") + begun + run("two")) + p("Three"))) == ["One", "two", "Three"]


def test_odt_and_rtf_keep_the_state_of_a_form(read):
    ticked = '<text:param text:name="Checkbox_Checked" text:value="true"/>'
    box = f'<text:p><text:fieldmark text:type="field.FORMCHECKBOX">{ticked}</text:fieldmark></text:p>'
    assert read(odf_of("text", box)) == ["[x]"]
    assert read(rb"{\rtf1{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}}}") == [
        "[x]"
    ]


def test_equations_are_latex(read):
    def x(tag, text):
        return f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"

    office = (
        f"<m:oMath><m:f>{x('num', 'a')}<m:den><m:rad><m:deg/>{x('e', 'b')}</m:rad></m:den></m:f></m:oMath>"
    )
    mathml = (
        "<math><semantics><mfrac><mi>a</mi><msqrt><mi>b</mi></msqrt></mfrac>"
        "<annotation>x</annotation></semantics></math>"
    )
    frame = '<text:p><draw:frame><draw:object xlink:href="./F"/></draw:frame></text:p>'
    for data in (
        docx_of(p(office)),
        odf_of("text", frame, members={"F/content.xml": mathml}),
        rb"{\rtf1{\mmath{\*\moMath{\mf{\mnum{\mr a}}{\mden{\mrad{\mdeg}{\me{\mr b}}}}}}{\mmathPict x}}}",
    ):
        assert read(data) == [r"$\frac{a}{\sqrt{b}}$"]


def test_smartart_is_nested_as_it_is_drawn(read):
    names = {4: "Welder", 2: "Sales", 1: "Director", 3: "Plant"}
    points = "".join(
        f'<pt modelId="{key}"><t><p><r><t>{name}</t></r></p></t></pt>' for key, name in names.items()
    )
    links = "".join(
        f'<cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>'
        for parent, child, order in ((1, 3, 1), (0, 1, 0), (3, 4, 0), (1, 2, 0))
    )
    model = (
        f'<dataModel><pt modelId="0"/>{points}{links}<cxn type="presOf" srcId="4" destId="2"/></dataModel>'
    )
    data = docx_of(p('<w:r><w:drawing><relIds r:dm="data.xml"/></w:drawing></w:r>'), {"data.xml": model})
    assert read(data) == ["- Director", "  - Sales", "  - Plant", "    - Welder"]


def test_a_waterfall_chart_shows_its_figures(read):
    data = (
        '<strDim type="cat"><lvl><pt idx="0">Rent</pt></lvl></strDim>'
        '<numDim><lvl><pt idx="0">-5</pt></lvl></numDim>'
    )
    series = '<series layoutId="waterfall"><tx><v>Cash</v></tx><dataId val="0"/></series>'
    chart = (
        f'<chartSpace><chartData><data id="0">{data}</data></chartData><chart>{series}</chart></chartSpace>'
    )
    assert read(docx_of(p('<w:r><w:drawing><chart r:id="c.xml"/></w:drawing></w:r>'), {"c.xml": chart})) == [
        "Chart (waterfall)",
        "|  | Cash |",
        "| Rent | -5 |",
    ]


CHUNKS = {
    "a.html": lambda: "<p>Café</p>",
    "a.mht": lambda: (
        "MIME-Version: 1.0\nContent-Type: text/html; charset=latin-1\n"
        "Content-Transfer-Encoding: quoted-printable\n\n<p>Caf=E9</p>"
    ),
    "a.rtf": lambda: rb"{\rtf1 Caf\'e9}",
    "a.txt": lambda: "Café".encode("utf-16"),
    "a.docx": lambda: docx_of(p("Café")),
}


@pytest.mark.parametrize("name", CHUNKS)
def test_a_document_that_word_would_take_in_is_shown_in_place(read, name):
    body = p("Before") + f'<w:altChunk r:id="{name}"/>' + p("After")
    assert read(docx_of(body, {name: CHUNKS[name]()})) == ["Before", "Café", "After"]


def test_an_embedded_file_is_an_omission_with_the_path_that_opens_it(kit, read):
    embedded = '<w:r><w:object><OLEObject ProgID="Word.Document.12" r:id="inner.docx"/></w:object></w:r>'
    lines = read(docx_of(p(embedded), {"inner.docx": docx_of(p("Inside"))}))
    assert lines == ["![embedded Word.Document.12](word/inner.docx)"]
    assert notes(kit.read("a")) == [
        'Embedded Word.Document.12 is left out. To see it, read path="a/word/inner.docx".'
    ]
    assert texts(kit.read("a/word/inner.docx")) == ["Inside"]
    assert read(doc_of(["\x13 EMBED Excel.Sheet.8 \x14\x01\x15"])) == ["![embedded Excel.Sheet.8]()"]


def test_notes_and_comments_that_nothing_cites_are_kept(read):
    data = docx_of(
        p(run("Body") + '<w:r><w:endnoteReference w:id="2"/></w:r>'),
        footnotes=f'<w:footnote w:id="2">{p("Loose")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{p("Cited")}</w:endnote>',
        comments=f'<w:comment w:id="1" w:author="Bo">{p("Reply")}</w:comment>',
    )
    assert read(data) == [
        "Body[^1]",
        "# Footnotes",
        "[^1]: Cited",
        "[^2]: Loose",
        "# Comments",
        "[comment by Bo: Reply]",
    ]


def test_a_footnote_of_a_doc_is_cited_where_it_stands(read):
    tables = {2: plex([5, 9], b"\1\0"), 3: plex([0, 7, 8])}
    data = doc_of(["Noted\x02.", "\x02Noon.", ""], tables=tables, other_stories=[8])
    assert read(data) == ["Noted[^1].", "# Footnotes", "[^1]: Noon."]


def test_rtf_is_decoded_by_its_fonts_and_escapes(read):
    fonts = rb"{\rtf1\ansi\ansicpg1251{\fonttbl\f0 Arial;\f1\fcharset128 Mincho;}"
    text = rb"\'e4\'e0 {\f1\'95\\}{\uc2\u8364\'80\'80}\u-10179?\u-8704?{\pict\bin2 }}}\{x\}}"
    assert read(fonts + text) == ["да 表€😀![image](){x}"]


def test_a_page_outside_the_reading_order_is_named(kit, read):
    item = b'<item id="b" href="notes.xhtml" media-type="application/xhtml+xml"/></manifest>'
    book = epub_of('<p><img src="../p.png"/></p>', {"notes.xhtml": "<html><body>Aside</body></html>"})
    assert (
        read(with_member(book, "book.opf", lambda old: old.replace(b"</manifest>", item)))[0]
        == "![image](p.png)"
    )
    assert 'path="a/notes.xhtml"' in notes(kit.read("a"))[0]


def test_text_before_a_fault_in_the_xml_is_kept(kit, root):
    (root / "a").write_bytes(docx_of(p("salt & rust") + "<w:p></w:r>" + p("lost")))
    assert texts(kit.read("a")) == ["salt & rust"]
    assert "corrupt" in notes(kit.read("a"))[0]
