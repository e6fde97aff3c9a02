import pytest

from lookonly._views.tables.cell_types import infer_type, infer_types


@pytest.mark.parametrize(
    ("cells", "sql"),
    [
        ("1|-2|", "BIGINT"),
        ("00123|5", "VARCHAR"),
        ("+4915112345678|+4412345678", "VARCHAR"),
        ("12E3|45E1|77", "VARCHAR"),
        ("12345678901234567890123|1", "HUGEINT"),
        ("1" * 39, "VARCHAR"),
        ("1.5|2.25", "DECIMAL(18,2)"),
        ("0.12345678901234567890|1", "DECIMAL(38,20)"),
        ("1e-5|.5|3.25", "DOUBLE"),
        ("1.000000000000000056e-01|2", "DOUBLE"),
        ("1e5|0." + "1" * 30, "VARCHAR"),
        ("TRUE|false", "BOOLEAN"),
        ("2024-02-29", "DATE"),
        ("2023-02-29", "VARCHAR"),
        ("2024-01-02|2024-01-02T03:04:05", "TIMESTAMP"),
        ("2024-01-02 03:04:05.123456789", "TIMESTAMP_NS"),
        ("1.2.10|1.3.11", "VARCHAR"),
        ("10.0.0.1|1.2.3.4", "VARCHAR"),
        ("NA|DE|FR", "VARCHAR"),
    ],
)
def test_a_type_holds_every_value_without_loss(cells, sql):
    assert infer_type(cells.split("|")).sql == sql


@pytest.mark.parametrize(
    ("cells", "wording"),
    [
        ("13/02/2024|01/03/2024", "date (day-first)"),
        ("02/13/2024|01/03/2024", "date (month-first)"),
        ("01/02/2024", "text (dates that could be day-first (%d/%m/%Y) or month-first (%m/%d/%Y))"),
        ("1|2|3|soon", 'text (mostly integers, but also "soon")'),
        ("1|NA", 'integer ("NA" read as missing)'),
        ("5%|2.5%", "number (in %)"),
    ],
)
def test_guesses_and_doubts_are_worded(cells, wording):
    assert str(infer_type(cells.split("|"))) == wording


def test_other_columns_and_then_the_delimiter_settle_the_decimal_mark():
    assert infer_types([["1.234"], ["2,5"]])[0].sql == "BIGINT"
    assert infer_types([["1.234"], ["2.5"]], ";")[0].sql == "DECIMAL(18,3)"
    assert "in doubt" in infer_types([["1.234"]], ";")[0].note
