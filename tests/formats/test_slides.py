import io
import struct
from functools import partial

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from replies import failure, follow, header, joined, notes, rows, texts
from samples.documents import SAMPLES, odf_of, picture_of, pptx, saved, with_member
from samples.legacy_office import ppt_of, ppt_shape, ppt_table
from vanishing import checked_lines

from lookonly import Toolkit

INCH = 914_400


@pytest.mark.parametrize("kind", ["pptx", "ppt", "odp"])
def test_each_slide_is_a_part_whatever_the_name(kit, root, kind):
    (root / "a.pdf").write_bytes(SAMPLES[f"survey.{kind}"]("rust"))
    assert f"{kind.upper()} · 3 slides" in header(kit.outline("a.pdf"))
    assert rows(kit.outline("a.pdf")) == [
        ("slide 1", "Survey"),
        ("slide 2", "Findings"),
        ("slide 3", "Costs"),
    ]
    assert "reported rust" in kit.read("a.pdf", "slide 2")
    each = [row for number in "123" for row in rows(kit.read("a.pdf", number))]
    assert joined(follow(Toolkit(root, budget=1000), "read", path="a.pdf")) == each
    assert "3 slides" in failure(kit, "read", path="a.pdf", part="slide 4").message


@pytest.mark.parametrize("kind", ["pptx", "odp"])
def test_speaker_notes_follow_their_slide(kit, root, kind):
    (root / "a").write_bytes(SAMPLES[f"survey.{kind}"]("rust"))
    assert texts(kit.read("a", "slide 3"))[-2:] == [
        "Speaker notes:",
        "> Costs note 8: the north pier was inspected at low tide.",
    ]


def test_shapes_are_read_from_the_top_with_tables_charts_and_pictures(kit, root):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.element.set("show", "0")
    slide.shapes.title.text = "Sales"
    slide.shapes.add_picture(io.BytesIO(picture_of("PNG")), 0, 5 * INCH)
    data = CategoryChartData()
    data.categories = ["North"]
    data.add_series("Units", [7])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 3 * INCH, INCH, INCH, data)
    slide.shapes.add_table(1, 2, 0, 2 * INCH, INCH, INCH).table.cell(0, 1).text = "Q1"
    (root / "a.pptx").write_bytes(saved(deck))
    reply = kit.read("a.pptx")
    assert [line for line in texts(reply) if line and "---" not in line] == [
        "## Sales",
        "|  | Q1 |",
        "Chart (pie)",
        "|  | Units |",
        "| North | 7 |",
        "![image.png](ppt/media/image1.png)",
    ]
    assert "hidden in the slide show" in notes(reply)
    assert kit.read("a.pptx/ppt/media/image1.png").image is not None


def test_a_damaged_slide_does_not_hide_the_others(kit, root):
    (root / "a.pptx").write_bytes(with_member(pptx("rust"), "ppt/slides/slide1.xml", lambda xml: xml[:500]))
    reply = kit.read("a.pptx")
    assert "corrupt" in notes(reply)[1]
    assert "reported rust" in reply


@pytest.fixture
def read(kit, root):
    return partial(checked_lines, kit, root)


def new_slide(layout=6):
    deck = Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[layout])


def add_box(slide, text, *box):
    shape = slide.shapes.add_textbox(*(int(each * INCH) for each in box))
    shape.text = text
    return shape


def boxes_pptx(boxes):
    deck, slide = new_slide()
    for box in boxes:
        add_box(slide, *box)
    return saved(deck)


def boxes_odp(boxes):
    frames = (
        f'<draw:frame svg:x="{x}in" svg:y="{y}in" svg:width="{width}in" svg:height="{height}in">'
        f"<draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"
        for text, x, y, width, height in boxes
    )
    return odf_of("presentation", f"<draw:page>{''.join(frames)}</draw:page>")


def boxes_ppt(boxes):
    shapes = [
        ppt_shape([int(576 * each) for each in (x, y, x + width, y + height)], text)
        for text, x, y, width, height in boxes
    ]
    return ppt_of([()], shapes)


# Each box is its text, left, top, width and height, in the order in which a person reads them.
COLUMNS = [
    ("Keep", 1, 2, 4, 0.5),
    ("Cheap", 1, 2.6, 4, 2),
    ("Replace", 5.2, 2, 4, 0.5),
    ("Costly", 5.2, 2.6, 4, 2),
]
ARRANGEMENTS = {
    "headings over columns": COLUMNS,
    "columns between wide lines": [("Intro", 1, 1, 8, 0.5), *COLUMNS, ("Source", 1, 6, 8, 0.5)],
    "columns on a backdrop": [("Panel", 0.5, 0.5, 9, 6), *COLUMNS],
    "two rows of cards": [*COLUMNS, *((text + "2", x, y + 3, *size) for text, x, y, *size in COLUMNS)],
    "labels beside texts": [
        ("When", 1, 1, 1, 0.5),
        ("May", 3, 1, 6, 0.5),
        ("Why", 1, 2, 1, 0.5),
        ("Rust", 3, 2, 6, 2),
    ],
    "a grid": [(f"r{y}c{x}", 3 * x, y, 2, 0.8) for y in range(3) for x in range(3)],
    "a ragged row": [("one", 1, 2.2, 2, 1), ("two", 4, 2, 2, 1), ("three", 7, 1.8, 2, 1)],
    "right to left": [("אחת", 6, 1, 2, 1), ("שתיים", 1, 1, 2, 1)],
}


@pytest.mark.parametrize("make", [boxes_pptx, boxes_odp, boxes_ppt])
@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_shapes_are_read_as_a_person_reads_them(read, make, name):
    boxes = ARRANGEMENTS[name]
    assert read(make(boxes[::-1])) == [box[0] for box in boxes]


def test_placeholders_take_their_places_and_bullets_from_the_layout(read):
    deck, slide = new_slide(4)  # two headings, each over a list
    for shape, text in zip(
        slide.placeholders, ("Options", "Keep", "Cheap", "Replace", "Costly"), strict=True
    ):
        shape.text = text
    slide.shapes.element.append(slide.placeholders[1].element)
    assert read(saved(deck)) == ["## Options", "Keep", "- Cheap", "Replace", "- Costly"]


def test_the_text_of_a_master_and_of_unseen_shapes_is_marked(read):
    deck, slide = new_slide()
    deck.slide_master.shapes.element.append(add_box(slide, "Confidential", 1, 7, 2, 0.3).element)
    add_box(slide, "Old price", 1, 1, 2, 1).element.nvSpPr.cNvPr.set("hidden", "1")
    add_box(slide, "Aside", 11, 3, 2, 1)
    assert read(saved(deck)) == ["[hidden: Old price]", "[hidden: Aside]", "[from the master: Confidential]"]


def test_pptx_keeps_marks_numbers_and_merged_cells(read):
    deck, slide = new_slide()
    frame = add_box(slide, "", 1, 1, 4, 1).text_frame
    for text, look in (
        ("30", {"strike": "sngStrike"}),
        (" x", {}),
        ("2", {"baseline": "-25000"}),
        ("6", {"baseline": "30000"}),
    ):
        (run := frame.paragraphs[0].add_run()).text = text
        run.font._element.attrib.update(look)
    for _ in range(2):
        (item := frame.add_paragraph()).text = "item"
        settings = item._p.get_or_add_pPr()
        settings.append(
            settings.makeelement(settings.tag[:-3] + "buAutoNum", type="romanLcParenBoth", startAt="4")
        )
    table = slide.shapes.add_table(2, 2, INCH, 3 * INCH, INCH, INCH).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(1, 1).text = "North", "7"
    assert read(saved(deck)) == ["~~30~~ x₂⁶", "(iv) item", "(v) item", "| North |  |", "| North | 7 |"]


def test_ppt_keeps_marks_numbers_and_tables(read):
    plain, shifted = "<II", "<IIh"
    paragraphs = struct.pack("<IHIIHIH", 4, 0, 0, 4, 0, 1, 1)
    runs = (
        struct.pack(plain, 1, 0)
        + struct.pack(shifted, 1, 0x80000, -25)
        + struct.pack(shifted, 1, 0x80000, 30)
    )
    text = ppt_shape((0, 0, 90, 9), "x26\ra\rb", paragraphs + runs, struct.pack("<I3H8x", 0x3000000, 1, 4, 4))
    cells = [ppt_shape((0, 0, 9, 18), "North"), ppt_shape((9, 9, 18, 18), "7"), ppt_shape((9, 0, 18, 9), "5")]
    assert read(ppt_of([()], [ppt_table((0, 50, 90, 90), cells), text])) == [
        "x₂⁶",
        "(iv) a",
        "(v) b",
        "| North | 5 |",
        "| North | 7 |",
    ]


def test_odp_keeps_marks(read):
    look = 'style:text-line-through-style="solid" style:text-position="super"'
    style = f'<style:style style:name="s" style:family="text"><style:text-properties {look}/></style:style>'
    box = '<draw:text-box><text:p>10<text:span text:style-name="s">6</text:span></text:p></draw:text-box>'
    assert read(odf_of("presentation", f"<draw:page><draw:frame>{box}</draw:frame></draw:page>", style)) == [
        "10~~⁶~~"
    ]
