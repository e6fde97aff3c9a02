from functools import partial
from itertools import count, pairwise, product
from random import Random

import pytest
from replies import header, texts
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, Table
from samples.pdfs import lines_of, placed, tagged_pdf


@pytest.fixture
def read(kit, root):
    return partial(lines_of, kit, root)


def cells_of(lines):
    return [
        [cell.strip() for cell in line[1:-1].split("|")]
        for line in lines
        if line.startswith("| ") and "---" not in line
    ]


def laid_out(data, *style, widths=None):
    """A table that reportlab lays out. A long cell wraps."""

    def draw(canvas):
        wrapped = [
            [Paragraph(cell, ParagraphStyle("")) if len(cell) > 20 else cell for cell in row] for row in data
        ]
        table = Table(wrapped, widths or 100, style=style)
        table.drawOn(canvas, 50, 780 - table.wrapOn(canvas, 500, 800)[1])

    return draw


ALL = (0, 0), (-1, -1)
RULED = ("GRID", *ALL, 0.5, "black")

CELLS = [
    (60 + 120 * column, 700 - 16 * row, text)
    for row, cells in enumerate(
        [("Item", "In", "Out"), ("Bolt", "", "12"), ("Nut", "7", ""), ("Pin", "1", "2")]
    )
    for column, text in enumerate(cells)
    if text
]
GRID = ["| Item | In | Out |", "| --- | --- | --- |", "| Bolt |  | 12 |", "| Nut | 7 |  |", "| Pin | 1 | 2 |"]


@pytest.mark.parametrize("cells", [CELLS, sorted(CELLS, key=lambda cell: cell[0])], ids=["rows", "columns"])
def test_a_table_keeps_its_empty_cells_in_any_order_of_drawing(kit, read, cells):
    assert read(placed(*cells)) == GRID
    assert "guessed" in header(kit.read("a.pdf"))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_table_is_found_on_a_turned_page(read, degrees):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        canvas.translate(-200, -680)
        placed(*CELLS)(canvas)

    assert read(draw) == GRID


def test_a_heading_set_left_stays_over_figures_set_right(read):
    def draw(canvas):
        placed((60, 700, "Item"), (200, 700, "Qty"), (300, 700, "Unit"))(canvas)
        for y, name, amount in ((684, "Bolt", "12"), (668, "Nut", "7")):
            placed((60, y, name), (300, y, "kg"))(canvas)
            canvas.drawRightString(270, y, amount)

    assert read(draw) == [
        "| Item | Qty | Unit |",
        "| --- | --- | --- |",
        "| Bolt | 12 | kg |",
        "| Nut | 7 | kg |",
    ]


WRAPPED = [
    ["Item", "Use", "Price"],
    ["Bolt", "Holds the deck to the piles in all weathers", "12.50"],
    ["Washer of the wide and thin kind", "Spreads load", "3"],
    ["Nut", "", "7"],
    ["Pin", "Keeps the nut from working itself loose", "1"],
]


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize(
    "style",
    [
        pytest.param([RULED], id="grid"),
        pytest.param([("INNERGRID", *ALL, 0.5, "black")], id="inner rules"),
        pytest.param([("LINEBELOW", *ALL, 0.5, "black")], id="level rules"),
        pytest.param([("ROWBACKGROUNDS", *ALL, ["lightblue", "white"])], id="stripes"),
        pytest.param([("BACKGROUND", *ALL, "lightblue"), ("GRID", *ALL, 2, "white")], id="tiles"),
    ],
)
def test_a_wrapped_cell_is_one_cell(read, style, alignment):
    assert cells_of(read(laid_out(WRAPPED, *style, ("VALIGN", *ALL, alignment)))) == WRAPPED


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE"])
def test_also_where_nothing_is_drawn(read, alignment):
    assert cells_of(read(laid_out(WRAPPED, ("VALIGN", *ALL, alignment)))) == WRAPPED


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rules_are_turned_with_their_page(read, degrees):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        canvas.translate(-200, -700)
        laid_out(WRAPPED, RULED)(canvas)

    assert cells_of(read(draw)) == WRAPPED


def test_rules_keep_a_value_under_a_heading_that_it_does_not_line_up_with(read):
    data = [["City", "No. Of", "Kind"], ["Oslo", "150", "Closure"], ["Rome", "7", "Layoff"]]
    style = RULED, ("ALIGN", (0, 0), (-1, 0), "RIGHT")
    assert cells_of(read(laid_out(data, *style, widths=150))) == data


def test_a_page_that_continues_a_table_keeps_its_first_row_and_its_empty_column(kit, read):
    first = [["Day", "Firm", "Note", "Staff"], ["1/2", "Acme", "late", "5"], ["1/3", "Bolt", "", "6"]]
    second = [["1/4", "Cork", "", "7"], ["1/5", "Dent", "", "8"]]
    third = [["1/6", "Elm", "", "9"]]
    assert (
        cells_of(read(*(laid_out(page, RULED) for page in (first, second, third)))) == first + second + third
    )
    assert texts(kit.query("a.pdf", "select sum(Staff) from t")) == ["35"]


def test_rules_around_groups_of_rows_leave_the_rows_apart(read):
    data = [
        ["State", "Permit", "Other"],
        *([f"State {name}", str(at), str(9 * at)] for at, name in enumerate("ABCDEF")),
    ]
    style = [
        ("LINEBEFORE", *ALL, 1, "black"),
        *(("LINEBELOW", (0, at), (-1, at), 1, "black") for at in (0, 3, 6)),
    ]
    assert cells_of(read(laid_out(data, *style))) == data


@pytest.mark.parametrize(
    "rules",
    [[RULED], [("LINEBELOW", (1, 0), (2, 0), 1, "black"), ("LINEBELOW", (0, 1), (-1, 1), 1, "black")]],
    ids=["grid", "underlined"],
)
def test_a_heading_is_over_each_column_that_it_spans(read, rules):
    data = [
        ["Region", "2023", "", "Total"],
        ["", "units", "sales", ""],
        ["North", "1", "2", "3"],
        ["South", "4", "5", "9"],
    ]
    spans = [("SPAN", *ends) for ends in (((0, 0), (0, 1)), ((1, 0), (2, 0)), ((3, 0), (3, 1)))]
    assert cells_of(read(laid_out(data, *spans, *rules, ("ALIGN", (1, 0), (-1, -1), "CENTER")))) == [
        ["Region", "2023", "2023", "Total"],
        ["Region", "units", "sales", "Total"],
        *data[2:],
    ]


def test_a_tall_label_is_repeated_and_a_tall_figure_is_not(read):
    data = [["Region", "Shop", "Budget"], ["North", "Oslo", "900"], ["", "Bergen", ""]]
    spans = ("SPAN", (0, 1), (0, 2)), ("SPAN", (2, 1), (2, 2))
    assert cells_of(read(laid_out(data, RULED, *spans)))[1:] == [
        ["North", "Oslo", "900"],
        ["North", "Bergen", ""],
    ]


def test_a_title_and_notes_inside_the_frame_are_no_rows(read):
    data = [["Stock", ""], ["Item", "Qty"], ["Bolt", "12"], ["Counted in May", ""]]
    lines = read(laid_out(data, RULED, ("SPAN", (0, 0), (1, 0)), ("SPAN", (0, 3), (1, 3))))
    assert lines == ["Stock", "| Item | Qty |", "| --- | --- |", "| Bolt | 12 |", "Counted in May"]


def test_two_tables_have_an_empty_line_between_them(read):
    def draw(canvas):
        for name in ("Bolt", "Nut"):
            laid_out([["Item", "Qty"], [name, "12"]], RULED)(canvas)
            canvas.translate(0, -50)

    assert read(draw)[2:5] == ["| Bolt | 12 |", "", "| Item | Qty |"]


def test_text_that_a_cell_clips_stays_out_of_the_next_cell(read):
    data = [
        ("Code", "Description", "Qty"),
        ("A1", "Stainless hex bolt of size M8 x 40", "12"),
        ("A2", "Nut", "3"),
    ]

    def draw(canvas):
        for row, cells in enumerate(data):
            for text, left, width in zip(cells, (60, 110, 226), (46, 112, 40), strict=True):
                canvas.saveState()
                clip = canvas.beginPath()
                clip.rect(left, 696 - 16 * row, width, 15)
                canvas.clipPath(clip, stroke=0)
                canvas.drawString(left, 700 - 16 * row, text)
                canvas.restoreState()

    assert cells_of(read(draw))[1] == ["A1", "Stainless hex bolt of [hidden: size M8 x 40]", "12"]


@pytest.mark.parametrize(("degrees", "is_ruled"), [(90, False), (45, False), (90, True)])
def test_turned_headings_make_the_header_row(read, degrees, is_ruled):
    body = [["North", "11", "2", "0"], ["South", "9", "4", "1"], ["East", "7", "0", "3"]]
    names = ["Site", "Passed", "Not run", "Skipped"]

    def draw(canvas):
        canvas.drawString(60, 700, names[0])
        for column, name in enumerate(names[1:], 1):
            canvas.saveState()
            canvas.translate(68 + 70 * column, 700)
            canvas.rotate(degrees)
            canvas.drawString(0, 0, name)
            canvas.restoreState()
        for row, cells in enumerate(body):
            placed(*((60 + 70 * at, 680 - 16 * row, text) for at, text in enumerate(cells)))(canvas)
        if is_ruled:
            canvas.grid([55, 125, 195, 265, 335], [760, 692, 676, 660, 644])

    assert cells_of(read(draw)) == [names, *body]


def test_leaders_and_currency_signs_make_no_columns(read):
    def draw(canvas):
        placed((60, 700, "Item"), (270, 700, "2024"), (370, 700, "2023"))(canvas)
        for y, name in ((684, "Cash"), (668, "Debt")):
            placed((60, y, name + "." * 47), (250, y, "$"), (276, y, "120"), (350, y, "$"), (376, y, "950"))(
                canvas
            )

    assert cells_of(read(draw)) == [
        ["Item", "2024", "2023"],
        ["Cash", "$ 120", "$ 950"],
        ["Debt", "$ 120", "$ 950"],
    ]


def test_tags_tell_rows_and_spans_that_the_places_do_not(read):
    table = (
        "Table",
        ("TR", ("TH", (60, 700, "Name")), ("TH /ColSpan 2", (160, 700, "Office"))),
        (
            "TR",
            ("TD", (60, 686, "Ann"), (60, 672, "Lee")),
            ("TD", (160, 686, "Oslo"), (160, 672, "West")),
            ("TD", (260, 686, "4")),
        ),
        ("TR", ("TD", (60, 658, "Bo")), ("TD",), ("TD", (260, 658, "7"))),
    )
    assert cells_of(read(tagged_pdf([table]))) == [
        ["Name", "Office", "Office"],
        ["Ann Lee", "Oslo West", "4"],
        ["Bo", "", "7"],
    ]


def two_columns(canvas):
    for line in range(20):
        placed(*((x, 700 - 14 * line, f"and the story goes on at line {line}") for x in (60, 320)))(canvas)


def framed_columns(canvas):
    two_columns(canvas)
    placed((60, 730, "Weekly News"), (320, 730, "May issue"))(canvas)
    canvas.grid([50, 310, 560], [750, 720, 400])


def bar_chart(canvas):
    for at, height in enumerate((20, 24, 35, 31, 50)):
        canvas.rect(100 + 60 * at, 600, 30, height, fill=1)
        placed((100 + 60 * at, 585, f"Week {at}"), (100 + 60 * at, 603 + height, f"{height}.5"))(canvas)


def lettered_axes(canvas):
    canvas.lines([(100, 600, 300, 600), (130, 598, 130, 730), (190, 598, 190, 720)])
    for step in range(1, 5):
        canvas.lines(
            [(127, 600 + 28 * step, 133, 600 + 28 * step), (160 + 30 * step, 597, 160 + 30 * step, 603)]
        )
        placed((118, 588 + 28 * step, str(step)), (195, 588 + 28 * step, "PQRS"[step - 1]))(canvas)


def clipped_plot(canvas):
    canvas.grid(range(100, 501, 100), range(500, 701, 50))
    for step, label in enumerate(("0.25", "0.50", "0.75", "1.00")):
        placed((105, 520 + 50 * step, label), (205 + 50 * step, 520 + 50 * step, f"Run {step}"))(canvas)
    frame = canvas.beginPath()
    frame.rect(100, 500, 400, 200)
    canvas.clipPath(frame, stroke=0)
    canvas.lines([(-400, 560, 300, 640), (300, 640, 900, 560)])


def fractions(canvas):
    for at, (left, right) in enumerate((("ax + b", "ay"), ("cx + d", "cy"), ("ad + bc", "dy"), ("bx", "y"))):
        placed((200, 700 - 16 * at, left), (300, 700 - 16 * at, right))(canvas)
    placed((200, 636, "= y"), (300, 636, "> 0"))(canvas)


def numbered(*items):
    return placed(
        *(
            (x, 700 - 16 * at, text)
            for at, item in enumerate(items)
            for x, text in zip((60, 110, 500), item, strict=False)
        )
    )


@pytest.mark.parametrize(
    "draw",
    [
        two_columns,
        framed_columns,
        bar_chart,
        lettered_axes,
        clipped_plot,
        fractions,
        pytest.param(
            numbered(("1.", "Open the lid"), ("2.", "Pour it in"), ("3.", "Close the lid")), id="list"
        ),
        pytest.param(
            numbered(("1", "Scope", "2"), ("1.1", "Terms", "5"), ("2", "Price", "9")), id="contents"
        ),
    ],
)
def test_what_only_lines_up_is_no_table(read, draw):
    lines = read(draw)
    assert lines
    assert not cells_of(lines)


def test_a_table_of_letters_is_no_diagram(read):
    data = [["x", "a", "b"], ["a", "a", "b"], ["b", "b", "a"]]
    assert cells_of(read(laid_out(data, RULED, widths=30))) == data


@pytest.mark.parametrize("seed", range(3))
def test_no_word_is_lost_whatever_lines_are_drawn_around_it(read, seed):
    random, words = (
        Random(seed),
        (f"{start}{number:04}" for number in count() for start in ("word", "Name", "7,")),
    )
    written = []

    def draw(ruled, filled, canvas):
        xs = sorted(random.sample(range(40, 560, 65), random.randint(2, 7)))
        ys = sorted(random.sample(range(300, 700, 16), random.randint(2, 20)))
        for (left, right), (bottom, top) in product(pairwise(xs), pairwise(ys)):
            for side in ((left, top, right, top), (left, bottom, left, top)):
                if random.random() < ruled:
                    canvas.line(*side)
            for y in range(bottom + 4, top, 16)[:3]:
                if random.random() < filled:
                    written.append(next(words))
                    canvas.drawString(left + random.choice((2, 2, 8)), y, written[-1])

    for ruled, filled in product((0, 0.5, 0.9, 1), (0.3, 0.7, 1)):
        written.clear()
        shown = " ".join(read(partial(draw, ruled, filled)))
        assert [word for word in written if word not in shown] == []
