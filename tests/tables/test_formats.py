"""Workbooks, gzip, folders of Parquet parts, and Parquet's less usual values."""

import datetime
import io
import json
import zipfile

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from liel_assets.store.changes import FileChangedError
from liel_assets.tables.formats.reader import BATCH_ROWS
from liel_assets.tables.reading import TableError, is_table, open_table
from liel_assets.tables.writing import row_writer
from tests.tables.saving import save, save_workbook


def read(path, *names):
    return [row for rows in open_table(path, names) for row in zip(*map(rows.texts, names), strict=True)]


NAMES = ["t.csv", "t.csv.gz", "t.jsonl", "t.jsonl.gz", "t.xlsx", "t.parquet", "parts"]


@pytest.mark.parametrize("name", NAMES)
def test_every_format_gives_the_same_rows_and_lists_its_columns(tmp_path, name):
    path = save(tmp_path / name, [["Note", "ID", "name"], ["x", "007", "José"], ["y", "8", "李娜"]])
    assert read(path, "id", "name") == [("007", "José"), ("8", "李娜")]
    assert open_table(path, ["name"]).header == ["Note", "ID", "name"]
    assert is_table(str(path)) == (".jsonl" not in name)


@pytest.mark.parametrize("name", NAMES)
def test_a_table_that_is_rewritten_while_it_is_read_is_refused(tmp_path, name):
    rows = [["id", "text"], *([str(number), "Omaha"] for number in range(20))]
    batches = open_table(save(tmp_path / name, rows), ["text"]).batches(1)
    next(batches)
    save(tmp_path / name, rows[:5])
    with pytest.raises(FileChangedError, match="changed while it was read"):
        list(batches)


@pytest.mark.parametrize("name", NAMES)
def test_a_table_that_is_replaced_before_its_turn_is_read_by_its_new_header(tmp_path, name):
    table = open_table(save(tmp_path / name, [["id", "text"], ["1", "a"], ["2", "b"]]), ["text"])
    save(tmp_path / name, [["text", "id"], ["new", "1"], ["newer", "2"]])
    assert [text for rows in table for text in rows.texts("text")] == ["new", "newer"]


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    path = save(tmp_path / name, [["text"], *([str(number)] for number in range(BATCH_ROWS))])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(TableError, match=f"{name}: this (is not a whole|cannot be read)"):
        read(path, "text")


def test_a_workbook_gives_its_first_sheet_with_the_columns(tmp_path):
    rows = [
        ["Our list"],
        [],
        [None, "ID", "name"],
        [None, 7, datetime.date(2026, 1, 2)],
        [],
        [None, 1.5, "B"],
    ]
    sheets = {"Empty": [], "Notes": [["id", "note"]], "List": rows, "Old": [["id", "name"], [1, "A"]]}
    path = save_workbook(tmp_path / "t.xlsx", sheets)
    assert read(path, "id", "name") == [("7", "2026-01-02"), ("1.5", "B")]
    assert [list(rows.numbers) for rows in open_table(path, ["id", "name"]).batches(100)] == [[4, 5, 6]]
    with pytest.raises(TableError, match=r"no column 'text'.*'id', 'note'\. That is the sheet 'Notes'"):
        open_table(path, ["text"])


def test_an_archive_that_is_no_workbook_is_refused_with_advice(tmp_path):
    with zipfile.ZipFile(tmp_path / "own.xlsx", "w") as archive:
        archive.writestr("own.csv", "id\n1\n")
    with pytest.raises(TableError, match="save the sheet as CSV UTF-8"):
        read(tmp_path / "own.xlsx", "id")


def test_the_folders_of_parts_give_their_columns(tmp_path):
    rows = "FROM (VALUES ('a', 'en', 2025), ('b', 'es', 2026), ('c', 'x y', NULL)) AS rows(text, lang, year)"
    duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/parts' (FORMAT parquet, PARTITION_BY (lang, year))")
    expected = [("a", "en", "2025"), ("b", "es", "2026"), ("c", "x y", "")]
    assert read(tmp_path / "parts", "text", "lang", "year") == expected
    assert read(tmp_path / "parts", "lang") == [("en",), ("es",), ("x y",)]


def test_a_folder_needs_parts_that_all_have_the_columns(tmp_path):
    with pytest.raises(TableError, match="holds no Parquet files"):
        read(tmp_path, "text")
    save(tmp_path / "a.parquet", [["text"], ["x"]])
    save(tmp_path / "b.parquet", [["body"], ["y"]])
    with pytest.raises(TableError, match=r"b\.parquet: there is no column 'text'"):
        read(tmp_path, "text")


VIEW, NANOSECONDS = pa.string_view(), pa.timestamp("ns")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([10**9 + 1], NANOSECONDS), "1970-01-01T00:00:01.000000001"),
        (pa.array([10**9], pa.timestamp("ns", "UTC")), "1970-01-01T00:00:01+00:00"),
        (pa.array([1], pa.time64("ns")), "00:00:00.000000001"),
        (pa.array([1], pa.duration("ns")), "1 ns"),
        (pa.array([2_932_897], pa.date32()), "10000-01-01"),
        (pa.array([253_402_300_800_000], pa.timestamp("ms")), "10000-01-01T00:00:00.000"),
        (
            pa.array([[{"at": 1}, None]], pa.list_(pa.struct({"at": NANOSECONDS}))),
            [{"at": "1970-01-01T00:00:00.000000001"}, None],
        ),
        (pa.array([[("k", 0)]], pa.map_(pa.string(), NANOSECONDS)), [["k", "1970-01-01T00:00:00"]]),
        (pa.array([["a", "b"]], pa.list_(VIEW)), ["a", "b"]),
        (pa.array([{"k": ["a"]}], pa.struct({"k": pa.large_list(VIEW)})), {"k": ["a"]}),
        (pa.array([float("inf")]), None),
    ],
)
def test_any_value_of_parquet_can_be_kept(tmp_path, column, expected):
    pq.write_table(pa.table({"kept": column}), tmp_path / "t.parquet")
    (rows,) = open_table(tmp_path / "t.parquet", ["kept"])
    written = {suffix: io.BytesIO() for suffix in (".jsonl", ".csv", ".parquet")}
    for suffix, stream in written.items():
        with row_writer(stream, suffix) as write:
            write({"kept": rows.taken("kept", [0, 0])})
    assert list(map(json.loads, written[".jsonl"].getvalue().splitlines())) == [{"kept": expected}] * 2
    assert len(written[".csv"].getvalue().splitlines()) == 3
    assert pq.read_table(written[".parquet"])["kept"][1].cast(column.type) == column[0]


def test_parquet_with_text_that_is_not_utf8_is_refused_with_its_row(tmp_path):
    pq.write_table(pa.table({"note": pa.array([b"a", b"\xff"]).view(pa.string())}), tmp_path / "t.parquet")
    with pytest.raises(TableError, match="row 2: `note` holds text that is not UTF-8"):
        read(tmp_path / "t.parquet", "note")
