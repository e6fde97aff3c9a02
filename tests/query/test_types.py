import json

import pytest
from replies import notes, texts


def long_csv(last, cell=str, count=3000):
    """A table whose last value lies beyond any sample."""
    return "id,v\n" + "".join(f"{n},{cell(n)}\n" for n in range(count)) + f"{count},{last}\n"


def padded(content):
    """The same table, so large that it is not surveyed before the query."""
    return content.replace("\n", "," + "x" * 800 + "\n").replace("x" * 800, "pad", 1)


def test_codes_and_long_ids_keep_their_digits(answer):
    row = "00123,123456789012345678901234567890,9007199254740993,+4915112345678"
    assert answer(f"zip,huge,id,phone\n{row}\n") == [row]
    assert answer(f"zip,huge,id,phone\n{row}\n", "SELECT id + 1 FROM t WHERE zip = '00123'") == [
        "9007199254740994"
    ]


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        ("1.234,50", "2,25", "1236.75"),
        ("1,234.50", "2.25", "1236.75"),
        ("1 234,5", "1\xa0000", "2234.5"),
        ("1'234.5", " 1 ", "1235.5"),
        ("$1,234.50", "($4.50)", "1230.00"),
        ("12,5 €", "−2 €", "10.5"),
        ("0.1", "0.2", "0.3"),
        ("１２．５", "1", "13.5"),
        ("1,23,456", "4-", "123452"),
    ],
)
def test_numbers_are_read_as_people_write_them(answer, first, second, total):
    assert answer(f"name;v\na;{first}\nb;{second}\n", "SELECT sum(v) FROM t") == [total]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("13/02/2024", "2024-02-13"),
        ("2/13/24", "2024-02-13"),
        ("01.02.2024", "2024-02-01"),
        ("13-Feb-24", "2024-02-13"),
        ("February 13, 2024", "2024-02-13"),
        ("2/13/2024 3:04 PM", "2024-02-13 15:04:00"),
        ("2024-02-13T03:04:05+02:00", "2024-02-13 01:04:05+00"),
    ],
)
def test_dates_are_read_as_people_write_them(answer, cell, value):
    assert answer(f"name;day\na;{cell}\n", "SELECT day FROM t WHERE year(day) = 2024") == [value]


def test_dates_of_unknown_order_stay_text_and_say_so(ask):
    reply = ask("day\n01/02/2024\n03/04/2024\n")
    assert texts(reply) == ["01/02/2024", "03/04/2024"]
    assert "could be day-first (%d/%m/%Y) or month-first" in notes(reply)[0]


@pytest.mark.parametrize("size", [str, padded])
class TestLateValues:
    @pytest.mark.parametrize("last", ["pending", "00123", "1.125", "123456789012345678901234567890", "0x10"])
    def test_an_odd_value_is_shown(self, answer, size, last):
        assert answer(size(long_csv(last)), "SELECT v FROM t WHERE id = 3000") == [last]

    def test_arithmetic_goes_on_and_names_what_it_left_out(self, ask, size):
        reply = ask(size(long_csv("pending")), "SELECT sum(v), count(*) FROM t")
        assert texts(reply) == [f"{sum(range(3000))},3001"]
        assert '1 other value ("pending") counted as NULL' in notes(reply)[0]

    def test_numbers_are_not_ranked_as_text(self, answer, size):
        content = size(long_csv("pending"))
        assert answer(content, "SELECT max(v) FROM t") == ["2999"]
        assert answer(content, "SELECT v FROM t ORDER BY 1 DESC LIMIT 1") == ["2999"]
        assert answer(content, "SELECT id FROM t WHERE v = 'pending'") == ["3000"]

    def test_a_word_for_missing_is_null_and_named(self, ask, size):
        reply = ask(size(long_csv("N/A")), "SELECT count(v), max(v) FROM t")
        assert texts(reply) == ["3000,2999"]
        assert notes(reply)[0] == 'v: "N/A" read as missing'

    def test_a_late_date_settles_the_order(self, answer, size):
        content = size(long_csv("13/02/2024", lambda _: "01/02/2024"))
        assert answer(content, "SELECT min(v) FROM t") == ["2024-02-01"]

    def test_a_column_that_begins_empty_gets_its_type(self, answer, size):
        assert answer(size(long_csv("2.5", lambda _: "")), "SELECT sum(v) FROM t") == ["2.5"]


def test_an_impossible_date_is_kept(answer):
    content = long_csv("2023-02-30", lambda _: "2023-02-01")
    assert answer(content, "SELECT v FROM t WHERE id = 3000") == ["2023-02-30"]


def test_json_loses_no_digit_and_guesses_no_date(ask):
    long = 123456789012345678901234567890
    reply = ask(json.dumps([{"id": long, "in": {"id": long}, "day": "01-02-2024", "n": "12"}]), name="a.json")
    assert texts(reply) == [f"{long},{{'id': {long}}},01-02-2024,12"]
    assert any("day-first" in each for each in notes(reply))


def test_json_keys_and_types_that_come_late_are_kept(answer):
    content = '{"v": 1}\n' * 30_000 + '{"v": "x", "late": true}\n'
    assert answer(content, "SELECT v, late FROM t WHERE late", name="a.jsonl") == ["x,true"]


def test_all_varchar_gives_the_cells_as_they_are(answer):
    assert answer("v\n1.50\n2\nNA\n", "FROM read_csv('t', all_varchar=true)") == ["1.50", "2", "NA"]


def test_exact_decimals_neither_round_a_median_nor_overflow(answer):
    assert answer("v\n1.5\n2.0\n", "SELECT median(v) FROM t") == ["1.75"]
    assert answer("v\n1000000.0625\n", "SELECT round(v * v * v / 1e18) FROM t") == ["1.0"]


def test_a_json_number_never_has_a_decimal_comma(answer):
    assert answer('[{"a": 1.234, "b": "2,5"}]', "SELECT a FROM t", name="a.json") == ["1.234"]


def test_a_cell_that_only_begins_like_its_neighbours_is_kept(answer):
    cell = "1" + " " * 200 + "x"
    assert answer(f"id,v\n1,2\n2,{cell}\n", "SELECT v FROM t WHERE id = 2") == [cell]


@pytest.mark.parametrize("sql", ["SELECT t FROM t", "SELECT {'v': #1} FROM t", "SELECT {'v': x} FROM t a(x)"])
def test_a_column_is_typed_though_the_query_never_names_it(answer, sql):
    assert answer('v\n"1,234.5"\n', sql) == ["{'v': 1234.5}"]


def test_nested_json_keeps_long_integers_wherever_they_come(ask):
    early = '{"o": {"ids": [1], "x": 0.5, "at": "12:30", "deep": [{"n": 1.5}]}}\n' * 2000
    last = '{"o": {"ids": [123456789012345678901234], "x": 1.5, "deep": [{"n": 9007199254740993}]}}'
    sql = "SELECT o.ids[1], o.deep[1].n, sum(o.x), max(o.at) FROM t GROUP BY ALL"
    reply = ask(early + last, sql, "a.jsonl")
    assert texts(reply) == ["1,1.5,1000.0,12:30", "123456789012345678901234,9007199254740993,1.5,"]
    assert "too long for a double" in notes(reply)[0]


def test_json_that_is_not_records_says_that_it_rounds(ask):
    assert "may be rounded" in notes(ask("[123456789012345678901234, 5]", name="a.json"))[0]


def test_a_column_with_no_values_can_be_summed(answer):
    assert answer("a,b\n1,\n", "SELECT sum(b), count(*) FILTER (b > 1), sum(a) FROM t") == [",0,1"]


def test_an_error_says_why_dates_are_text(root, kit):
    (root / "a.csv").write_text("day,n\n01/02/2024,1\n03/04/2024,2\n")
    assert "day-first" in kit.call("query", {"path": "a.csv", "sql": "SELECT year(day) FROM t"})


def test_addresses_and_telephone_numbers_are_not_grouped_digits(answer):
    rows = ["192.168.100.200,555 123 456", "10.100.200.123,600 700 800"]
    assert answer("\n".join(["ip,phone", *rows])) == rows


@pytest.mark.parametrize(("cell", "guess"), [('"1,2"', "decimal comma"), ("25/12/68", "1969 to 2068")])
def test_a_guess_at_a_value_is_named(ask, cell, guess):
    assert guess in notes(ask(f"name,v\nx,{cell}\n"))[0]


VERSIONS = "v\n1.10\n1.1\n3.9\n3.10\n"


def test_spellings_that_differ_are_not_merged(ask, answer):
    reply = ask(VERSIONS, "SELECT v, count(*) FROM t GROUP BY v ORDER BY v")
    assert texts(reply) == ["1.1,1", "1.10,1", "3.10,1", "3.9,1"]
    assert '"1.1", "1.10"' in notes(reply)[0]
    assert answer(VERSIONS) == VERSIONS.split()[1:]
    assert answer(VERSIONS, "SELECT count(DISTINCT v) FROM t") == ["4"]
    assert answer(VERSIONS, "SELECT count(*) FROM t WHERE v = '1.10'") == ["1"]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT sum(v) FROM t", "21.20"),
        ("SELECT * FROM t ORDER BY 1 DESC LIMIT 1", "10.50"),
        ("SELECT v AS w FROM t WHERE w > 10", "10.50"),
        ("SELECT max(w) FROM (SELECT v AS w FROM t)", "10.50"),
    ],
)
def test_such_spellings_are_numbers_where_a_query_needs_numbers(ask, sql, expected):
    reply = ask("v\n9.5\n10.50\n1.2\n", sql)
    assert texts(reply) == [expected]
    assert "1.1 equals 1.10" in notes(reply)[0]


@pytest.mark.parametrize("size", [str, padded])
@pytest.mark.parametrize(("usual", "last"), [("1.1", "1.10"), ("1.10", "1.1")])
def test_a_late_spelling_is_not_merged(answer, size, usual, last):
    content = size(long_csv(last, lambda n: usual if n else "2.25"))
    assert answer(content, "SELECT count(DISTINCT v) FROM t") == ["3"]


@pytest.mark.parametrize("size", [str, padded])
@pytest.mark.parametrize("word", ["Infinity", "inf", "+Inf"])
def test_infinity_is_a_number(answer, size, word):
    assert answer(size(long_csv(word)), "SELECT id, v FROM t WHERE v > 5000") == ["3000,inf"]
