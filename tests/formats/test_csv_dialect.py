import contextlib
import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import CORPORA, needs_corpora
from samples.tables import delimited

from lookonly import LookError
from lookonly._formats.csv.dialect import numbered_rows, records, rows, sniff
from lookonly._fs.files import MemoryFile
from lookonly._text import open_text

PEOPLE = [{"name": "Ana", "age": "31"}, {"name": "Bob", "age": "45"}, {"name": "Eva", "age": "28"}]


def text_of(data, name="a.csv", encoding=None):
    data = data.encode() if isinstance(data, str) else data
    return open_text(MemoryFile(data, name, name, object()), encoding)


def parsed(data, **options):
    """The records, and all warnings as one string."""
    text, warnings = text_of(data), []
    dialect = sniff(text, **options)
    return list(records(text, dialect, warnings)), " ".join([*dialect.warnings, *warnings])


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        ("name,age\nAna,31\nBob,45\nEva,28\n", ""),
        ("name;age\r\nAna;31\r\nBob;45\r\nEva;28", ""),
        ("name\tage\rAna\t31\rBob\t45\rEva\t28\r", ""),
        ("name|age\nAna|31\nBob|45\nEva|28\n", ""),
        ('name, age\n"Ana", "31"\nBob, 45\nEva, 28\n', ""),
        ('name, age\nAna,"31"\n"Bob", 45\nEva, 28\n', ""),
        ("'name','age'\n'Ana',31\n'Bob',45\n'Eva',28\n", ""),
        ("name,age,\nAna,31,\nBob,45,\nEva,28,\n", ""),
        ("name\tage\nAna\t31\nBob\t45\nEva\t28\n".encode("utf-16"), ""),
        ("sep=;\nname;age\nAna;31\nBob;45\nEva;28\n", '"sep=" line'),
        ("Staff list,\n,\nname,age\nAna,31\nBob,45\nEva,28\n", '1 title row above the header: "Staff list"'),
        ("# made on Monday\n# by hand\nname,age\nAna,31\nBob,45\nEva,28\n", "2 comment lines"),
        ("name,age\nAna,31\n\nBob,45\n,\nEva,28\n", "2 empty rows (first at line 3)"),
        ("```csv\nname,age\nAna,31\nBob,45\nEva,28\n```\n", "code fence"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data, warning):
    found, warnings = parsed(data)
    assert found == PEOPLE
    assert warning in warnings and bool(warning) == bool(warnings)


@pytest.mark.parametrize(
    ("data", "delimiter"),
    [
        ("1,5;2,5;3,5\n4,5;5,5;6,5\n", ";"),
        ("name;place\nRuiz, Ana;Málaga, Spain\nLee, Bob;Leeds, UK\n", ";"),
        ('id,tags\n1,"a;b;c"\n2,"d;e;f"\n', ","),
        ("id,tags\n1,a|b|c\n2,d|e\n3,f|g|h|i\n", ","),
        ("7,Coast,north|south|east|west,1.5|2.5|3.5|4.5,on,off\n", ","),
        ("1, a;\n2, b;\n3, c;\n", ","),
        ("query\nstars\nmoons\ncomets\nrings;\ndust\nice\n", ","),
    ],
)
def test_a_mark_inside_cells_is_not_taken_for_the_delimiter(data, delimiter):
    assert sniff(text_of(data)).delimiter == delimiter


def test_a_close_second_guess_is_named():
    _, warnings = parsed("a,b;c\nd,e;f\ng,h;i\n")
    assert "comma" in warnings and "semicolon" in warnings and "nearly as well" in warnings


def test_no_cell_is_lost():
    found, warnings = parsed("a,a,\nx,y,z\nx,y,z,extra\nx\n")
    assert found == [
        {"a": "x", "a_2": "y", "column_3": "z"},
        {"a": "x", "a_2": "y", "column_3": "z", "column_4": "extra"},
        {"a": "x", "a_2": "", "column_3": ""},
    ]
    assert "made unique" in warnings and "more cells" in warnings and "too few" in warnings


@pytest.mark.parametrize(
    ("data", "header"),
    [
        ("1,2.5,x\n2,3.5,y\n3,4.5,z\n", False),
        ("2025-01-01,5\n2025-01-02,6\n", False),
        ("country,2020,2021\nPeru,5,6\nChad,7,8\n", True),
        ("first,last\nAna,Ruiz\n", True),
    ],
)
def test_a_header_is_told_from_data(data, header):
    assert sniff(text_of(data)).header is header


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        ("item,mass\n,kg\npear,1\nplum,2\nfig,3\n", "units"),
        ("item,mass\npear,1\nplum,2\nfig,3\nTotal,6\n", "(line 5) looks like a total"),
    ],
)
def test_a_row_that_may_not_be_data_is_kept_and_named(data, warning):
    found, warnings = parsed(data)
    assert len(found) == 4 and warning in warnings


@pytest.mark.parametrize("cell", ['"say ""hi"", ok"', r'"say \"hi\", ok"'])
def test_quotes_inside_quotes_are_understood(cell):
    assert parsed(f"id,text\n1,{cell}\n2,plain\n")[0][0] == {"id": "1", "text": 'say "hi", ok'}


def test_a_stray_quote_is_kept_and_named():
    found, warnings = parsed('id,text\n1,"a 5" nail, bent"\n2,plain\n')
    assert found[0] == {"id": "1", "text": 'a 5" nail, bent'}
    assert "stray quote" in warnings


def test_a_quote_that_is_never_closed_is_located():
    with pytest.raises(LookError, match="broken quoting at line 3, column 3"):
        parsed('a,b\n1,x\n2,"open\n3,y\n')


def test_a_huge_cell_is_read_without_touching_the_limit_of_the_csv_module():
    before = csv.field_size_limit()
    assert len(parsed(f"a,b\n1,{'x' * 300_000}\n")[0][0]["b"]) == 300_000
    assert csv.field_size_limit() == before


def test_rows_carry_the_line_where_they_begin_and_can_resume_there():
    text = text_of('Title\n\nid,note\n1,"two\nlines"\n2,b\n\n3,c\n')
    dialect = sniff(text)
    found = list(numbered_rows(text, dialect))
    assert found == [(4, ["1", "two\nlines"]), (6, ["2", "b"]), (8, ["3", "c"])]
    assert list(numbered_rows(text, dialect, from_line=6)) == found[1:]


@pytest.mark.parametrize(
    "options", [{"delimiter": ";;"}, {"quote": ",", "delimiter": ","}, {"skip_rows": -1}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(LookError, match="bad_argument"):
        parsed("a,b\n", **options)


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('ab1 ,;\t|"\n\ré', max_size=6), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",;\t|"),
)
def test_whatever_the_csv_module_quotes_comes_back(table, delimiter):
    table = [[str(number), *row] for number, row in enumerate(table)]
    text = text_of(delimited([["id", "a", "b"], *table], delimiter, quoting=csv.QUOTE_ALL))
    assert list(rows(text, sniff(text, header=True))) == table


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"a1 ,;\t|\"'\\\n\r#\0", "sep=", "```", "\n\n", "2020"]), max_size=30))
def test_any_text_gives_rows_or_a_plain_error(pieces):
    text = text_of("".join(pieces), encoding="utf-8")
    with contextlib.suppress(LookError):
        list(records(text, sniff(text), []))


@needs_corpora
def test_the_delimiter_of_public_files_is_found():
    def reading(text, **options):
        dialect = sniff(text, **options)
        try:
            return dialect.columns, list(rows(text, dialect))
        except LookError:
            return dialect.delimiter

    labelled = [line.split("\t") for line in (CORPORA / "csv/manifest.tsv").read_text().splitlines()[1:]]
    wrong = []
    for name, delimiter in labelled:
        text = text_of((CORPORA / "csv" / name).read_bytes(), name)
        if text is None or (
            sniff(text) != sniff(text, delimiter=delimiter)
            and reading(text) != reading(text, delimiter=delimiter)
        ):
            wrong.append(name)
    assert len(wrong) <= len(labelled) / 100, wrong


def test_the_closing_fence_of_one_column_is_no_row():
    assert parsed("```\nname\nAna\n```\n")[0] == [{"name": "Ana"}]
