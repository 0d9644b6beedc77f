"""Tables read the same however they were saved, and a fault is named with its row."""

import csv
import io
import pickle
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from liel_assets.tables.files import TextTables
from liel_assets.tables.formats.reader import BATCH_ROWS
from liel_assets.tables.reading import TableError, open_table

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


def test_a_long_table_comes_in_batches_that_know_their_rows(tmp_path):
    lines = "".join(f"{number},x\n" for number in range(2, 3 * BATCH_ROWS))
    table = open_table(written(tmp_path, f"id,name\n{lines}"), ["id"])
    batches = list(table)
    assert len(batches) == 3 and table.share_read == 1
    assert all(rows.texts("id") == list(map(str, rows.numbers)) for rows in batches)


def posts(path, *names):
    return [row for rows in open_table(path, names) for row in zip(*map(rows.values, names), strict=True)]


STRAY = [("1", '"Hello from Omaha'), ("2", "Lincoln"), ("3", 'a pizza of 12"')]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_stray_quotation_mark_never_swallows_rows(tmp_path, separator):
    def saved(rows):
        return written(tmp_path, "".join(separator.join(row) + "\n" for row in [("id", "text"), *rows]))

    with pytest.raises(TableError, match="row 2: the quoting is ambiguous"):
        posts(saved(STRAY), "id", "text")
    telling = [*STRAY, ("4", 'no writer that quotes would leave "this" bare')]
    assert posts(saved(telling), "id", "text") == telling


def test_a_stray_quotation_mark_never_swallows_a_cell(tmp_path):
    with pytest.raises(TableError, match="the quoting is ambiguous"):
        posts(written(tmp_path, 'id\ttext\tsize\n1\t"Hello\t12"\n'), "id", "text")


@pytest.mark.parametrize("separator", "\t,;")
def test_what_the_csv_module_wrote_is_read_exactly_or_called_ambiguous(tmp_path, separator):
    generator, refused = random.Random(0), 0
    for _ in range(300):
        pieces = ["a", "text", "7", " ", '"', "\n", ",", ";", "\t"]
        rows = [(str(n), "x" + "".join(generator.choices(pieces, k=5))) for n in range(3)]
        content = io.StringIO()
        csv.writer(content, delimiter=separator).writerows([("id", "text"), *rows])
        try:
            assert posts(written(tmp_path, content.getvalue()), "id", "text") == rows
        except TableError as error:
            assert "ambiguous" in str(error)
            refused += 1
    assert refused < 10


def test_a_letter_with_a_comma_in_its_last_line_is_one_cell(tmp_path):
    path = written(tmp_path, 'id,text\n1,"Dear Bob\nThanks, Al"\n')
    assert posts(path, "id", "text") == [("1", "Dear Bob\nThanks, Al")]


@pytest.mark.parametrize(
    "content",
    ["id,text,note\n1,a\n2\n,,\n3\n", '{"text": "a"}\n{"text": null}\n{"id": 2}\n{"id": 3}\n'],
)
def test_rows_that_lack_a_needed_cell_are_counted_in_a_warning(tmp_path, caplog, content):
    posts(written(tmp_path, content), "text")
    (message,) = caplog.messages
    assert "own.csv: 2 row(s) lack a column" in message and "first is row 3 ('text')" in message


def test_a_row_with_more_familiar_words_than_the_header_stays_data(tmp_path):
    path = written(tmp_path, "ticket,body,field\n1,a,x\n2,b,y\n3,body,lang\n4,c,z\n")
    (rows,) = open_table(path, ["body"], ["id", "lang"])
    assert rows.values("body") == ["a", "b", "body", "c"]


@pytest.mark.parametrize(
    "content",
    [
        "ticket,body,field\n1,text,lang\n2,b,c\n",
        "ticket,body,field\nx,a,\ny,text,lang\n",
        "ticket;body\n1;a, text, b\n",
        "ticket\nOmaha\ntext\nLincoln\n",
    ],
)
def test_a_data_row_does_not_stand_in_for_a_missing_column(tmp_path, content):
    with pytest.raises(TableError, match=r"row 1: there is no column 'text'\. Its columns are 'ticket'"):
        open_table(written(tmp_path, content), ["text"], ["id", "lang"])


@pytest.mark.parametrize(
    ("content", "separator"),
    [
        ('text\na\n""\nb\n\n  \n" "\nc\n', ","),
        ("text,n\r\na,1\r\n,\r\n\r\nb,2\r\n , \r\n \t\r\n,3\r\nc,4\r\n,\r\n", ","),
        ('text\tn\na\t1\n\t\n\n""\nb\t2\n', "\t"),
    ],
)
def test_rows_have_the_positions_that_pandas_gives_them(tmp_path, content, separator):
    pd = pytest.importorskip("pandas")
    path = written(tmp_path, content)
    (batch,) = TextTables({path: None}, "text", None, [])
    frame = pd.read_csv(path, sep=separator, keep_default_na=False)
    assert list(zip(batch.ids(), batch.rows.values("text"), strict=True)) == list(frame["text"].items())


def test_a_stray_quotation_mark_is_noticed_in_rows_that_leave_out_their_last_cell(tmp_path):
    content = "id\ttext\tnote\n" + "".join(f"{id}\t{text}\n" for id, text in STRAY)
    with pytest.raises(TableError, match="the quoting is ambiguous"):
        posts(written(tmp_path, content), "id", "text")


def test_a_quoted_tsv_file_that_is_cut_short_is_not_read_as_unquoted(tmp_path):
    with pytest.raises(TableError, match="row 3: a cell cannot be read"):
        posts(written(tmp_path, 'text\tid\n"Dear Bob\nThanks"\t1\n"Dear Al'), "text")
