import struct

import pytest
from replies import texts
from samples.documents import docx_of, epub_of, odf_of
from samples.legacy_office import doc_of, sprm

from lookonly._views.numerals import format_like, numeral


@pytest.fixture
def labels(kit, root):
    def labels(data):
        (root / "a").write_bytes(data)
        return [line.removesuffix("x").strip() for line in texts(kit.read("a")) if line]

    return labels


def level(depth, pattern, form="decimal", extra=""):
    settings = f'<w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{pattern}"/>'
    return f'<w:lvl w:ilvl="{depth}">{settings}{extra}</w:lvl>'


def numbered(items, levels, override="", **parts):
    """An item is its list and depth, or its settings. Lists 1 and 2 share a definition."""
    settings = (
        each
        if isinstance(each, str)
        else f'<w:numPr><w:ilvl w:val="{each[1]}"/><w:numId w:val="{each[0]}"/></w:numPr>'
        for each in items
    )
    body = "".join(f"<w:p><w:pPr>{each}</w:pPr><w:r><w:t>x</w:t></w:r></w:p>" for each in settings)
    uses = "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="7"/>{own}</w:num>'
        for number, own in ((1, ""), (2, override))
    )
    return docx_of(
        body, numbering=f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>{uses}', **parts
    )


OUTLINE = level(0, "%1") + level(1, "%1.%2") + level(2, "%1.%2.%3")


def test_two_lists_of_one_definition_count_together(labels):
    items = [(1, 0), (1, 0), (1, 1), (2, 1), (1, 1), (2, 0)]
    assert labels(numbered(items, OUTLINE)) == ["1", "2", "2.1", "2.2", "2.3", "3"]


def test_an_override_restarts_the_count_once(labels):
    override = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride>'
    assert labels(numbered([(1, 0), (2, 0), (2, 0), (1, 0)], OUTLINE, override)) == ["1", "5", "6", "7"]


def test_a_level_that_is_skipped_is_counted(labels):
    assert labels(numbered([(1, 0), (1, 2), (1, 1)], OUTLINE)) == ["1", "1.1.1", "1.2"]


@pytest.mark.parametrize(("after", "shown"), [(0, "abc"), (1, "aba"), (2, "aaa")])
def test_a_level_restarts_only_after_the_levels_that_it_names(labels, after, shown):
    levels = (
        level(0, "%1") + level(1, "%2") + level(2, "%3", "lowerLetter", f'<w:lvlRestart w:val="{after}"/>')
    )
    assert "".join(labels(numbered([(1, 2), (1, 1), (1, 2), (1, 0), (1, 2)], levels))[::2]) == shown


def test_legal_numbering_is_in_digits(labels):
    levels = level(0, "Article %1", "upperRoman") + level(1, "%1.%2", "decimalZero", "<w:isLgl/>")
    assert labels(numbered([(1, 0), (1, 1)], levels)) == ["Article I", "1.01"]


def test_a_style_numbers_its_paragraphs_unless_one_opts_out(labels):
    style = (
        '<w:style w:styleId="H"><w:name w:val="heading 2"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    )
    levels = level(0, "%1") + level(1, "%1.%2", extra='<w:pStyle w:val="H"/>')
    styled, bare = '<w:pStyle w:val="H"/>', '<w:numPr><w:numId w:val="0"/></w:numPr>'
    assert labels(numbered([styled, styled + bare, styled], levels, styles=style)) == [
        "## 1.1",
        "##",
        "## 1.2",
    ]


def test_a_deleted_item_takes_no_number_from_the_next(labels):
    deleted = '<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del/></w:rPr>'
    assert labels(numbered([(1, 0), deleted, (1, 0)], OUTLINE)) == ["1", "[deleted: 2]", "2"]


def test_numbers_are_drawn_in_their_own_script(labels):
    forms = [
        ("第%1条", "chineseCountingThousand"),
        ("（%2）", "chineseCounting"),
        ("%3)", "russianLower"),
        ("REQ-%4", "decimalZero"),
    ]
    levels = "".join(level(depth, *form) for depth, form in enumerate(forms))
    assert labels(numbered([(1, depth) for depth in range(4)], levels)) == [
        "第一条",
        "（一）",
        "а)",
        "REQ-01",
    ]


@pytest.mark.parametrize(
    ("name", "number", "drawn"),
    [
        ("upperRoman", 1994, "MCMXCIV"),
        ("lowerLetter", 28, "bb"),
        ("ordinal", 112, "112th"),
        ("ordinalText", 40, "Fortieth"),
        ("cardinalText", 121, "One hundred twenty-one"),
        ("chicago", 6, "††"),
        ("chineseCountingThousand", 12, "十二"),
        ("chineseCountingThousand", 110, "一百一十"),
        ("chineseCountingThousand", 1005, "一千零五"),
        ("chineseLegalSimplified", 12, "壹拾贰"),
        ("japaneseCounting", 115, "百十五"),
        ("koreanLegal", 21, "스물하나"),
        ("ideographZodiacTraditional", 11, "甲戌"),
        ("decimalEnclosedCircle", 21, "21"),
        ("russianLower", 10, "к"),
        ("hebrew1", 15, "טו"),
        ("thaiCounting", 21, "ยี่สิบเอ็ด"),
        ("vietnameseCounting", 25, "hai mươi lăm"),
        ("upperLetter", 0, "0"),
        (format_like("001, 002, 003, ..."), 12, "012"),
        (format_like("α, β, γ, ..."), 4, "δ"),
        (format_like("а, б, .., аа, аб, ... (ru)"), 3, "в"),
    ],
)
def test_each_format_writes_its_numbers(name, number, drawn):
    assert numeral(number, name) == drawn


def doc_list():
    def definition(form, pattern):
        return struct.pack("<iB23xH", 1, form, len(pattern)) + pattern.encode("utf-16-le")

    levels = definition(1, "\0.") + definition(4, "(\1)") + definition(0, "") * 7
    tables = {73: struct.pack("<HI24x", 1, 7) + levels, 74: struct.pack("<II12x4x", 1, 7)}
    return doc_of(
        [(sprm(0x460B, 1) + sprm(0x260A, depth), ("x\f\r", b"")) for depth in (0, 1, 1, 0)], tables=tables
    )


def odt_list():
    levels = (
        '<text:list-level-style-number text:level="1" style:num-format="I" style:num-suffix="."/>'
        '<text:list-level-style-number text:level="2" style:num-format="a" '
        'style:num-prefix="(" style:num-suffix=")"/>'
    )
    item = "<text:list-item><text:p>x</text:p>{}</text:list-item>"
    inner = f"<text:list>{item.format('') * 2}</text:list>"
    body = (
        f'<text:list xml:id="one" text:style-name="L">{item.format(inner)}</text:list>'
        f'<text:list text:continue-list="one" text:style-name="L">{item.format("")}</text:list>'
    )
    return odf_of("text", body, f'<text:list-style style:name="L">{levels}</text:list-style>')


LISTS = {
    "doc": doc_list,
    "odt": odt_list,
    "rtf": lambda: (
        rb"{\rtf1{\*\listtable{\list{\listlevel\levelnfc1{\leveltext\'02\'00.;}}"
        rb"{\listlevel\levelnfc4{\leveltext\'03(\'01);}}\listid7}}{\*\listoverridetable{\listoverride\listid7\ls1}}"
        rb"\ls1 x\par\ilvl1 x\par x\par\ilvl0 x\par}"
    ),
    "rtf as it was drawn": lambda: (
        b"{\\rtf1%b}"
        % b"".join(rb"{\pntext %b\tab}x\par" % label for label in (b"I.", b"(a)", b"(b)", b"II."))
    ),
}


@pytest.mark.parametrize("kind", LISTS)
def test_other_formats_draw_their_numbers_too(labels, kind):
    assert labels(LISTS[kind]()) == ["I.", "(a)", "(b)", "II."]


def test_a_list_in_a_book_keeps_its_letters_and_its_direction(labels):
    lists = (
        '<ol type="a" start="2"><li>x</li><li value="5"><p>x</p></li></ol>'
        '<ol reversed=""><li>x</li><li>x</li></ol>'
    )
    assert [each[2:] for each in labels(epub_of(lists))] == ["b.", "e.", "2.", "1."]
