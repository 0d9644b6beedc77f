import gzip
import random

import polars as pl
import pytest

from liel_assets.errors import LielError
from liel_assets.wiki import sql_dumps
from liel_assets.wiki.page_props import NAMES, write_page_props
from tests.wikimedia_server import page_props_sql

ROWS = [
    (1, "defaultsort", "O'Brien"),
    (1, "wikibase_item", "Q42"),
    (2, "disambiguation", ""),
    (3, "hiddencat", ""),
]
AWKWARD = [
    b"'",
    b"\\",
    b"\n",
    b"),(",
    b"\xff\x8b",
    b"(7,",
    b"(7,'wikibase_item','Q7',NULL)",
    b";",
    "中".encode(),
]


def read(tmp_path, data, name="page_props.sql.gz"):
    (tmp_path / name).write_bytes(data)
    facts = write_page_props(tmp_path / name, tmp_path)
    rows = pl.read_parquet(tmp_path / "page_props.parquet").rows()
    assert facts["rows"] == len(rows)
    return rows


@pytest.mark.parametrize("separator", [",", ",\n"])
def test_exactly_the_useful_rows_come_back_whatever_other_values_hold(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(sql_dumps, "BLOCK_BYTES", 1000)
    rng = random.Random(1)
    rows = []
    for page in range(3000):
        name = rng.choice([*NAMES, "templatedata", "not_hiddencat", "wikibase_item_2"])
        useful = f"Q{page}" if name == "wikibase_item" else ""
        rows.append((page, name, useful if name in NAMES else b"".join(rng.choices(AWKWARD, k=4))))
    sql = b"".join(page_props_sql(rows[i : i + 100], separator) for i in range(0, len(rows), 100))
    assert read(tmp_path, gzip.compress(sql)) == [row for row in rows if row[1] in NAMES]


def test_a_plain_file_saved_on_windows(tmp_path):
    sql = b"\xef\xbb\xbf" + page_props_sql(ROWS).replace(b"\n", b"\r\n")
    assert read(tmp_path, sql, "page_props.sql") == ROWS[1:]


def test_rows_from_before_there_were_sort_keys(tmp_path):
    sql = b"INSERT INTO `page_props` VALUES (1,'hiddencat',''),(2,'wikibase_item','Q2');"
    assert read(tmp_path, sql, "page_props.sql") == [(1, "hiddencat", ""), (2, "wikibase_item", "Q2")]


def test_no_file_and_an_empty_table_give_the_same_empty_result(tmp_path):
    assert read(tmp_path, gzip.compress(page_props_sql())) == []
    assert write_page_props(None, tmp_path)["rows"] == 0
    table = pl.read_parquet(tmp_path / "page_props.parquet")
    assert table.is_empty() and table.schema == {"page_id": pl.Int64, "name": pl.String, "value": pl.String}


def test_a_cut_anywhere_in_the_gzip_is_refused(tmp_path):
    packed = gzip.compress(page_props_sql(ROWS))
    for end in range(len(packed)):
        with pytest.raises(LielError, match=r"page_props\.sql\.gz"):
            read(tmp_path, packed[:end])


@pytest.mark.parametrize("separator", [",", ",\n"])
def test_a_cut_anywhere_in_the_rows_of_a_valid_gzip_is_refused(tmp_path, separator):
    sql = page_props_sql(ROWS, separator)
    for end in range(sql.index(b"INSERT"), sql.index(b"ENABLE")):
        with pytest.raises(LielError, match="cut off"):
            read(tmp_path, gzip.compress(sql[:end]))


def test_another_table_is_refused(tmp_path):
    with pytest.raises(LielError, match="not an SQL dump of the page_props table"):
        read(tmp_path, gzip.compress(b"INSERT INTO `redirect` VALUES (1,0,'A','','');\n"))
