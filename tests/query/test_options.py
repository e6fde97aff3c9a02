"""An option is obeyed or refused."""

import pytest
from replies import failure, notes, texts
from samples.query import parquet
from samples.tables import xlsx_of


@pytest.fixture(autouse=True)
def files(root):
    (root / "k=a%20b").mkdir()
    (root / "k=a%20b/a.csv").write_text("n\n1\n")
    (root / "a.csv").write_bytes("junk\nn;w\n1.50;'é;x'\n".encode("cp1252"))
    (root / "b.csv").write_text("Title\n\nn;w\n1;x\n2;y\n")
    (root / "b.tsv").write_text("n\tw\n1\tx\n")
    (root / "wider.csv").write_text("w,n\nx,2\n")
    (root / "b.json").write_text('[{"w": "x"}]')
    (root / "a.json").write_text('[{"n": 1}]')
    (root / "a.parquet").write_bytes(parquet("x"))
    (root / "a.xlsx").write_bytes(xlsx_of({"A": [["n"], [1]], "B": [["n"], [2]]}))


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("FROM read_csv('a.csv', sep=';', quote='''', skip=1, header=true, encoding='latin-1')", "1.50,é;x"),
        ("FROM read_csv('k*/a.csv', auto_detect=true, union_by_name=true, sample_size=-1)", "1,a b"),
        ("FROM read_csv('k*/a.csv', hive_partitioning=false)", "1"),
        ("FROM read_csv('k=a%20b/a.csv', hive_partitioning=true)", "1,a b"),
        ("FROM read_json('a.json', format='array', filename=true)", "1,a.json"),
        ("SELECT typeof(n) FROM read_json('a.json', all_varchar=true)", "VARCHAR"),
        ("SELECT DISTINCT typeof(amount) FROM read_parquet('a.parquet', all_varchar=true)", "VARCHAR"),
        ("FROM read_xlsx('a.xlsx', sheet='B')", "2"),
        ("FROM read_csv('b.csv', auto_detect=false, skip=2) LIMIT 1", "1;x"),
        ("SELECT count(*) FROM read_csv('b.csv', auto_detect=false, delim=';', header=false)", "4"),
        ("SELECT sum(n) FROM read_csv('b.csv', auto_detect=false, delim=';', skip=2)", "3"),
        ("FROM read_csv('b.tsv', auto_detect=false)", "1,x"),
        ("FROM read_json('a.json', auto_detect=false)", "1"),
        ("FROM read_csv('b.tsv', union_by_name=false)", "1,x"),
        ("SELECT sum(n) FROM read_csv(['b.tsv', 'wider.csv'], union_by_name=false)", "3"),
        ("SELECT count(n), count(w) FROM read_json('*.json', union_by_name=false)", "1,1"),
        ("SELECT source FROM read_csv('b.tsv', filename='source')", "b.tsv"),
        ("FROM read_csv('b.tsv', filename=false, format='csv', sample_size=10 * 100)", "1,x"),
        ("FROM read_csv('b.tsv', header='no', all_varchar=1::BOOLEAN) LIMIT 1", "n,w"),
        ("FROM read_csv('b.tsv', header='yes', quote=NULL)", "1,x"),
    ],
)
def test_an_option_is_obeyed(kit, sql, expected):
    assert texts(kit.query(".", sql)) == [expected]


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("read_csv(['wider.csv', 'k*/a.csv'], union_by_name=false)", "a.csv lacks the first file's w"),
        ("read_csv('a.csv', all_varchar='maybe')", "all_varchar"),
        ("read_csv('b.tsv', filename='N')", "has a column N"),
        ("read_csv('a.csv', format='array')", "format"),
        ("read_csv('a.csv', delim=';', sep=',')", "two values"),
        ("read_csv('a.csv', escape='~')", "escape"),
        ("read_csv('a.csv', sheet='B')", "one table"),
        ("read_json('a.json', skip=1)", "skip"),
        ("read_parquet('a.parquet', encoding='utf-16')", "encoding"),
        ("read_xlsx('a.xlsx/A', sheet='B')", "two tables"),
    ],
)
def test_an_option_is_refused(kit, source, named):
    assert named in failure(kit, "query", path=".", sql=f"FROM {source}").message


def test_columns_that_the_first_file_lacks_are_named_when_left_out(kit):
    sql = "FROM read_csv(['k*/a.csv', 'wider.csv'], union_by_name=false, hive_partitioning=false)"
    reply = kit.query(".", sql)
    assert texts(reply) == ["1", "2"]
    assert "left out what the first file lacks: w." in reply


def test_a_call_that_overrules_a_guess_keeps_the_options_given(kit):
    assert "delim=';', skip=0" in notes(kit.query(".", "FROM read_csv('a.csv', delim=';')"))[0]
