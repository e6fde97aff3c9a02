"""DuckDB still words its errors as we expect."""

import duckdb
import pytest

from lookonly._views.tables.complaints import Complaint

CSV = "FROM read_csv('{}', auto_detect=false, strict_mode=true, columns={{a: 'VARCHAR', b: 'VARCHAR'}})"
CAUSES = {
    Complaint.LONG_OBJECT: (b'{"a": "' + b"x" * 40_000_000 + b'"}', "FROM read_json('{}')"),
    Complaint.CELL_COUNT: (b"1,2\n3\n", CSV),
    Complaint.NOT_UTF8: (b"1,2\n\xe9,\xff\n", CSV),
    Complaint.UNEXPECTED_VALUE: (b'{"a": "x"}', "FROM read_json('{}', columns={{a: 'INTEGER'}})"),
    Complaint.DECIMAL_OVERFLOW: (b"", f"SELECT a * a FROM (SELECT {'9' * 30}.5 AS a)"),
    Complaint.TEXT_OPERAND: (b"", "SELECT sum(a) FROM (SELECT 'x'::VARCHAR AS a)"),
}


def error_of(sql):
    with pytest.raises(duckdb.Error) as caught:
        duckdb.connect().execute(sql).fetchall()
    return caught.value


@pytest.mark.parametrize("complaint", CAUSES)
def test_each_cause_gives_its_complaint_and_no_other(tmp_path, complaint):
    data, sql = CAUSES[complaint]
    (tmp_path / "a").write_bytes(data)
    error = error_of(sql.format(tmp_path / "a"))
    assert [each for each in Complaint if each.within(error)] == [complaint]


def test_a_failure_to_read_is_unclassified_and_a_fault_in_sql_is_not(tmp_path):
    assert Complaint.UNCLASSIFIED.within(error_of(f"FROM read_parquet('{tmp_path / 'absent'}')"))
    assert not any(each.within(error_of("SELECT absent")) for each in Complaint)
