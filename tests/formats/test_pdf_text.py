from functools import partial

import pytest
from replies import texts
from samples.documents import lines_page
from samples.pdfs import glyphs_pdf, lines_of, placed, raw_pdf, shown, stream


@pytest.fixture
def read(kit, root):
    return partial(lines_of, kit, root)


def test_columns_of_prose_are_read_one_after_the_other(read):
    items = [
        (x, 700 - 14 * line, f"The {side} column goes on at line {line}")
        for x, side in ((50, "left"), (320, "right"))
        for line in range(12 if side == "left" else 3)
    ]
    assert read(placed(*items)) == [text for *_, text in items]


def test_a_watermark_stays_out_of_the_lines_that_it_crosses(read):
    prose = [f"Clause {number} holds for the whole term." for number in range(9)]

    def draw(canvas):
        lines_page(prose)(canvas)
        canvas.translate(100, 680)
        canvas.rotate(45)
        canvas.drawString(0, 0, "DRAFT FOR REVIEW")

    assert read(draw) == [*prose, "DRAFT FOR REVIEW"]


def test_a_word_broken_at_a_line_end_is_whole_again(read):
    lines = ["Example: an exam-", "ple of the well-", "known kind, which is well-known"]
    assert read(lines_page(lines)) == [
        "Example: an example",
        "of the well-known",
        "kind, which is well-known",
    ]


def test_a_hyphen_that_may_be_real_stays_and_a_search_finds_either_spelling(kit, read):
    lines = ["no resignation: they re-", "sign the re-", "sult of COVID-", "19 and anti-", "Soviet work"]
    shown = read(lines_page(lines))
    assert shown[:2] == ["no resignation: they re-sign", "the re-sult"]
    assert shown[-1] == "[hyphenated at a line's end, so perhaps: resign, result]"
    assert shown[0] in texts(kit.search("re-sign"))
    assert texts(kit.search(r"\bresult\b", regex=True)) == shown[-1:]


def test_wide_spaces_that_line_up_in_prose_make_no_table(read):
    words = [(x, y, "and so it ends.") for y in (700, 686, 672) for x in (60, 152)]
    assert read(placed(*words)) == ["and so it ends. and so it ends."] * 3


def test_an_exponent_is_not_read_as_another_digit(read):
    def draw(canvas):
        text = canvas.beginText(60, 700)
        for words, size, rise in (("about 10", 12, 0), ("6", 8, 5), (" cells", 12, 0)):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert read(draw) == ["about 10⁶ cells"]


def run_of(*pieces):
    """Text on one line, each piece with its size and rise."""

    def draw(canvas):
        text = canvas.beginText(60, 700)
        for words, size, rise in pieces:
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    return draw


@pytest.mark.parametrize(
    ("before", "script", "rise", "after", "line"),
    [
        ("pure H", "2", -2, "O only", "pure H₂O only"),
        ("the value x", "max", -2, " holds", "the value x_(max) holds"),
        ("about 2", "n", 5, ", or so", "about 2^(n), or so"),
        ("see the total", "a", 5, " below", "see the total^(a) below"),
        ("on the 4", "th", 5, " day", "on the 4th day"),
        ("", "12", 5, " See the annex", "¹² See the annex"),
    ],
)
def test_raised_and_lowered_text_is_marked(read, before, script, rise, after, line):
    assert read(run_of((before, 12, 0), (script, 8, rise), (after, 12, 0))) == [line]


def test_a_subscript_that_is_drawn_after_its_line_goes_to_its_place(read):
    def draw(canvas):
        placed((60, 700, "the CO"), (106, 700, "level rose"))(canvas)
        canvas.setFontSize(8)
        canvas.drawString(98, 698, "2")

    assert read(draw) == ["the CO₂ level rose"]


@pytest.mark.parametrize(
    ("before", "crossed", "height", "line"),
    [
        ("Pay in ", "thirty", 3.3, "Pay in ~~thirty~~ long unpaid days"),
        ("Pay in ", "thirty long", 3.3, "Pay in ~~thirty long~~ unpaid days"),
        ("Pay in thirty long ", "un", 3.3, "Pay in thirty long ~~un~~paid days"),
        ("Pay in ", "thirty", -1.5, "Pay in thirty long unpaid days"),
    ],
)
@pytest.mark.parametrize("is_filled", [False, True])
def test_a_line_through_words_strikes_them_and_one_under_them_does_not(
    read, before, crossed, height, line, is_filled
):
    def draw(canvas):
        canvas.drawString(60, 700, "Pay in thirty long unpaid days")
        left, width = 60 + canvas.stringWidth(before), canvas.stringWidth(crossed)
        if is_filled:
            canvas.rect(left, 700 + height, width, 0.6, stroke=0, fill=1)
        else:
            canvas.line(left, 700 + height, left + width, 700 + height)

    assert read(draw) == [line]


def test_a_gridline_through_a_label_does_not_strike_it(read):
    assert read(lambda canvas: (canvas.drawString(200, 700, "Peak"), canvas.line(60, 703, 500, 703))) == [
        "Peak"
    ]


def test_a_reviewer_strikes_words_too(read):
    strike = "<< /Subtype /StrikeOut /Rect [60 697 85 710] /QuadPoints [60 710 85 710 60 697 85 697] >>"
    assert read(raw_pdf(shown(60, 700, "thirty days"), page=f"/Annots [{strike}]")) == ["~~thirty~~ days"]


SECOND = shown(60, 600, "It costs 900.")
LAYERS = {
    "catalogue": "/OCProperties << /OCGs [6 0 R 7 0 R] /D << /OFF [6 0 R] >> >>",
    "resources": "/Properties << /Off 6 0 R /On 7 0 R >>",
    "objects": ["<< /Type /OCG /Name (Old) >>", "<< /Type /OCG /Name (New) >>"],
}


def in_form(box):
    form = stream(SECOND, f"/Subtype /Form /BBox [{box}] /Resources << /Font << /F 5 0 R >> >>")
    return {"resources": "/XObject << /X 6 0 R >>", "objects": [form]}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        pytest.param(f"0 0 50 50 re W n {SECOND}", {}, id="clipped"),
        pytest.param(f"3 Tr {SECOND}", {}, id="invisible"),
        pytest.param(SECOND, {"page": "/CropBox [0 650 595 842]"}, id="cropped"),
        pytest.param(f"1 g {SECOND}", {}, id="white"),
        pytest.param(f"50 590 200 30 re f {SECOND}", {}, id="black on black"),
        pytest.param(f"{SECOND} 1 g 50 590 200 30 re f", {}, id="covered"),
        pytest.param(f"/G gs {SECOND}", {"resources": "/ExtGState << /G << /ca 0 >> >>"}, id="transparent"),
        pytest.param(f"/OC /Off BDC {SECOND} EMC", LAYERS, id="layer off"),
        pytest.param("1 0 0 1 100 -50 cm /X Do", in_form("0 0 50 50"), id="outside its form"),
    ],
)
def test_what_no_reader_sees_is_marked(read, content, options):
    data = raw_pdf(shown(60, 700, "It costs 700.") + content, **options)
    assert read(data) == ["It costs 700.", "[hidden: It costs 900.]"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        pytest.param(f"50 590 200 30 re W n {SECOND}", {}, id="inside its clip"),
        pytest.param(f"50 590 200 30 re f 1 g {SECOND}", {}, id="white on black"),
        pytest.param(f"0 600 m 200 700 l 200 500 l f 1 g {SECOND}", {}, id="white on a shape"),
        pytest.param(f"{SECOND} 50 590 200 30 re S", {}, id="framed"),
        pytest.param(f"{SECOND} 1 g 50 590 200 30 re f 0 g {SECOND}", {}, id="covered and drawn again"),
        pytest.param(f"{SECOND} 50 590 200 30 re 52 592 196 26 re f*", {}, id="framed by a fill"),
        pytest.param(
            f"{SECOND} /G gs 1 1 0 rg 50 590 200 30 re f",
            {"resources": "/ExtGState << /G << /BM /Multiply >> >>"},
            id="highlighted",
        ),
        pytest.param(f"/OC /On BDC {SECOND} EMC", LAYERS, id="layer on"),
        pytest.param("1 0 0 1 100 -50 cm /X Do", in_form("50 590 200 620"), id="inside its form"),
    ],
)
def test_what_a_reader_sees_is_not(read, content, options):
    assert read(raw_pdf(shown(60, 700, "It costs 700.") + content, **options)) == [
        "It costs 700.",
        "It costs 900.",
    ]


def test_words_under_a_black_bar_are_marked_in_their_line(read):
    def draw(canvas):
        canvas.drawString(60, 700, "Paid to Ann Lee in May")
        canvas.rect(
            60 + canvas.stringWidth("Paid to "), 697, canvas.stringWidth("Ann Lee"), 13, stroke=0, fill=1
        )

    assert read(draw)[0].split() == ["Paid", "to", "[hidden:", "Ann", "Lee]", "in", "May"]


def test_invisible_letters_inside_a_word_are_taken_out_of_it(read):
    content = "BT /F 11 Tf 60 700 Td (Sec. 4.) Tj 3 Tr (ZZ) Tj 0 Tr (Scope) Tj ET"
    assert read(raw_pdf(content)) == ["Sec. 4. Scope", "[hidden: ZZ]"]


@pytest.mark.parametrize(
    ("drawn", "word"),
    [
        (r"[(Gen)-111(\301)444(eve)] TJ", "Genève"),
        (r"[(Fran)-83(\313)416(cois)] TJ", "François"),
        (r"[(Franc)416(\313)-83(ois)] TJ", "François"),
        (r"[(Garc)27(\302)305(\365a)] TJ", "García"),
        (r"[(Espa)-111(\304)444(na)] TJ", "España"),
        (r"[(Dvo\317)333(r)-111(\302)444(ak)] TJ", "Dvořák"),
        (r"[(une )-111(\302)444(etude)] TJ", "une étude"),
        (r"2 2.5 Td (\302) Tj -2 -2.5 Td (Ecole) Tj", "École"),
        (r"(it\302s \301a\301 x^e) Tj", "it´s `a` x^e"),
    ],
)
def test_an_accent_joins_the_letter_that_it_is_drawn_on(read, drawn, word):
    assert read(raw_pdf(f"BT /F 11 Tf 60 700 Td {drawn} ET", font="/Encoding /StandardEncoding")) == [word]


def backwards(text):
    return list(text[::-1])


@pytest.mark.parametrize(
    ("glyphs", "line"),
    [
        ([*backwards("نتاجية"), "لإ", "ا"], "الإنتاجية"),
        (["م", "\ufefc", "س"], "سلام"),
        ([*backwards("שקל"), *" 1,250.50 ", *backwards("המחיר הוא")], "המחיר הוא 1,250.50 שקל"),
        ([".", *backwards("היום"), *" Big Data ", *backwards("אני לומד על")], "אני לומד על Big Data היום."),
        (["(", *backwards("עולם"), *") ", *backwards("שלום")], "שלום (עולם)"),
        ([")", *backwards("עולם"), *"( ", *backwards("שלום")], "שלום (עולם)"),
        ([*"They said ", *backwards("שלום עולם"), *" and left"], "They said שלום עולם and left"),
    ],
)
def test_right_to_left_text_is_in_reading_order(read, glyphs, line):
    assert read(glyphs_pdf((60, 700, glyphs))) == [line]


def test_a_right_to_left_table_begins_at_the_right(read):
    cells = [("שם", "כמות", "עיר"), ("דני", "12", "חיפה"), ("רות", "35", "אילת")]
    items = [
        (400 - 100 * column, 700 - 16 * row, list(text) if text.isdigit() else backwards(text))
        for row, texts_of_row in enumerate(cells)
        for column, text in enumerate(texts_of_row)
    ]
    lines = read(glyphs_pdf(*items))
    assert [lines[0], *lines[2:]] == [f"| {' | '.join(row)} |" for row in cells]


def test_a_dash_that_its_font_calls_soft_still_shows(read):
    assert read(glyphs_pdf((60, 700, "25\xad36 days"))) == ["25-36 days"]


def test_a_letter_that_its_font_does_not_name_is_said_to_be_unknown(kit, read):
    assert read(glyphs_pdf((60, 700, "Con\x1frmed cases"))) == ["Con\ufffdrmed cases"]
    assert "unnamed letters" in kit.search("confirmed")
