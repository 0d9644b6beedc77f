"""Tables read the same however they were saved, and a fault is named with its row."""

import pickle
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from liel_assets.tables.reading import BATCH_ROWS, TableError, open_table

ROWS = [("007", "Núñez, José", ["Pepe", "J. N."]), ("8", "Acme", [])]
CLEAN = 'id,name,aliases\n007,"Núñez, José",Pepe|J. N.\n8,Acme,\n'


def written(tmp_path, content, name="own.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path):
    table = open_table(path, ["id", "name"], ["aliases", "url"])
    return [
        row
        for rows in table
        for row in zip(rows.texts("id"), rows.texts("name"), rows.lists("aliases"), strict=True)
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "ID;Name ;ALIASES\n007;Núñez, José;Pepe | J. N.\n8;Acme\n",
        "sep=;\nid;name;aliases;\n007;Núñez, José;Pepe|J. N.;\n;;;\n  \n8;Acme;;\n",
        "name\tid\taliases\nNúñez, José\t007\tPepe|J. N.\nAcme\t8\t\n",
        'id, name, aliases\n007, "Núñez, José", Pepe|J. N.\n8, Acme,\n',
        "Our customers,,\n\nExported,2026-01-01,by name\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        '{"ID": "007", "name": "Núñez, José", "aliases": ["Pepe", "J. N."]}\r\n\n{"id": 8, "Name": "Acme"}',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(written(tmp_path, content)) == ROWS


def test_parquet_keeps_its_types_and_gives_ids_as_text(tmp_path):
    path = tmp_path / "own.parquet"
    pq.write_table(pa.table({"Id": [7.0, None], "name": ["A", "B"], "aliases": [["x"], None]}), path)
    assert read(path) == [("7", "A", ["x"]), ("", "B", [])]
    assert next(iter(open_table(path, ["id"]))).values("id") == [7.0, None]


def test_one_column_keeps_its_commas_and_a_text_keeps_its_spaces(tmp_path):
    (rows,) = open_table(written(tmp_path, 'Text\nParis, Texas\n" Lyon; France"\n'), ["text"])
    assert rows.values("text") == ["Paris, Texas", " Lyon; France"]


def test_a_tsv_file_may_quote_its_cells_or_not(tmp_path):
    for cell in ('"Hi" he said', '"""Hi"" he said"'):
        assert read(written(tmp_path, f"id\tname\n1\t{cell}\n")) == [("1", '"Hi" he said', [])]


def test_a_value_is_not_taken_for_the_header(tmp_path):
    with pytest.raises(TableError, match=r"no column 'text'\. Its columns are 'kind', 'body'"):
        open_table(written(tmp_path, "kind,body\ntext,Hello\n"), ["text"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;label\n1;A, B, C\n", "row 1: there is no column 'name'. Its columns are 'id', 'label'"),
        ("", "It is empty"),
        ("id,Name,NAME\n", "2 columns are named 'name'"),
        ("Title\nid,name\n1,A\n\n2,B, Inc.\n", "row 5: it has 3 cells"),
        ('id,name\n1,"A\n2,B\n', "row 2: a cell cannot be read"),
        ("id,name\n1,José\n".encode("cp1252"), "line 2 is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1 is not UTF-8"),
        ('{"id": 1, "name": "A"}\n{"id": 2,\n', "row 2: Not valid JSON"),
        ('{"id": 1, "name": {"en": "A"}}\n', "row 1: `name` must be a text"),
        (b"PAR1 and no more", "not a whole Parquet file"),
    ],
)
def test_a_fault_is_named_with_its_file_and_row(tmp_path, content, message):
    with pytest.raises(TableError, match=f"own.csv.*{message}") as raised:
        read(written(tmp_path, content))
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_workbook_is_refused_with_advice(tmp_path):
    with zipfile.ZipFile(tmp_path / "own.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    with pytest.raises(TableError, match="Save the sheet as CSV UTF-8"):
        read(tmp_path / "own.xlsx")


def test_a_long_table_comes_in_batches_that_know_their_rows(tmp_path):
    lines = "".join(f"{number},x\n" for number in range(2, 3 * BATCH_ROWS))
    table = open_table(written(tmp_path, f"id,name\n{lines}"), ["id"])
    batches = list(table)
    assert len(batches) == 3 and table.share_read == 1
    assert all(rows.texts("id") == list(map(str, rows.numbers)) for rows in batches)
