"""Tables in, tables out."""

import csv
import datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from liel_assets import Linker
from liel_assets.sample import EXAMPLES
from tests.liel_process import LIEL, as_lines, json_lines, on_terminal, run
from tests.tables.saving import save

PRESIDENT, CITY = (example.text for example in EXAMPLES["en"])
TEXTS = [CITY, None, f" {PRESIDENT}"]
DAY = datetime.date(2026, 1, 2)


@pytest.fixture
def link(sample_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: run(
        "link", "--home", sample_home, "--lang", "en", *arguments, **options
    )


@pytest.fixture
def expected(sample_home):
    linker = Linker.open("en", sample_home)
    return lambda ids: [
        (id, link.start, link.title)
        for id, text in zip(ids, TEXTS, strict=True)
        for link in linker.link(text or "")
    ]


def write_csv(name, rows, **dialect):
    with open(name, "w", newline="", encoding="utf-8-sig") as file:  # noqa: PTH123
        csv.writer(file, **dialect).writerows(rows)


def test_parquet_keeps_the_types_of_its_columns(link, expected):
    pq.write_table(
        pa.table({"n": pa.array([4, 5, 6], pa.int16()), "Body": TEXTS, "title": [DAY] * 3}), "in.parquet"
    )
    done = link(
        "in.parquet",
        "--column",
        "body",
        "--id-column",
        "n",
        "--keep",
        "title",
        "--top",
        2,
        "--output",
        "out.parquet",
    )
    said = [line for line in done.stderr.splitlines() if not line.startswith(b"Compiling")]
    assert (done.returncode, done.stdout, said) == (0, b"", [])
    assert duckdb.sql("SELECT n, start, title FROM 'out.parquet'").fetchall() == expected([4, 5, 6])
    written = pq.read_table("out.parquet")
    assert written.column_names[:3] == ["n", "input_title", "kb"]
    assert (written["n"].type, written["input_title"][0].as_py()) == (pa.int16(), DAY)
    rows = json_lines(link("in.parquet", "--column", "body", "--keep", "title").stdout)
    assert [(row["document"], row["start"], row["title"]) for row in rows] == expected(range(3))
    assert rows[0]["input_title"] == "2026-01-02"


def test_a_column_of_string_views_can_be_kept(link):
    pq.write_table(pa.table({"text": pa.array([CITY], pa.string_view())}), "in.parquet")
    assert json_lines(link("in.parquet", "--keep", "text").stdout)[0]["input_text"] == CITY


def test_a_spreadsheet_comes_back_safe_to_open(link, expected):
    notes = ["=HYPERLINK(1)", "", "-5"]
    rows = [["Tickets", "", ""], ["ID", "Text", "@note"], *zip(["007", "8", "9"], TEXTS, notes, strict=True)]
    write_csv("in.csv", rows, delimiter=";")
    assert link("in.csv", "--keep", "@note", "--output", "out.csv").returncode == 0
    with open("out.csv", newline="", encoding="utf-8-sig") as file:  # noqa: PTH123
        written = list(csv.DictReader(file))
    assert [(row["ID"], int(row["start"]), row["title"] or None) for row in written] == expected(
        ["007", "8", "9"]
    )
    assert {row["'@note"] for row in written} == {"'=HYPERLINK(1)", "-5"}


def test_a_table_on_a_pipe_and_several_tables(link, expected):
    piped = link("--column", "body", input=as_lines({"id": n, "body": text} for n, text in enumerate(TEXTS)))
    assert [(row["id"], row["start"], row["title"]) for row in json_lines(piped.stdout)] == expected(range(3))
    write_csv("a.csv", [["text"], [CITY]])
    write_csv("b.tsv", [["TEXT"], [CITY]])
    rows = json_lines(link("a.csv", "b.tsv").stdout)
    assert {(row["file"], row["document"]) for row in rows} == {("a.csv", 0), ("b.tsv", 0)}


def test_a_workbook_a_packed_file_and_a_folder_of_parts_are_tables(link, tmp_path, expected):
    rows = [["text", "n"], *([text or "", ""] for text in TEXTS)]
    names = [save(tmp_path / name, rows).name for name in ("in.xlsx", "in.csv.gz", "parts")]
    found = json_lines(link(*names).stdout)
    for name in names:
        links = [(row["document"], row["start"], row["title"]) for row in found if row["file"] == name]
        assert links == expected(range(3))
    assert b"is among the inputs" in link("parts", "--output", "parts/links.parquet").stderr


def test_workers_write_the_same_table(link):
    write_csv("in.csv", [["text"], *([CITY if n % 50 == 0 else " " * 2000 + "."] for n in range(800))])
    for jobs in (1, 2):
        assert link("in.csv", "--jobs", jobs, "--output", f"{jobs}.parquet").returncode == 0
    assert pq.read_table("1.parquet") == pq.read_table("2.parquet")
    assert set(pq.read_table("2.parquet")["document"].to_pylist()) == set(range(0, 800, 50))


def test_no_rows_give_a_table_with_the_usual_columns(link, tmp_path):
    for name, texts in (("none", []), ("some", [CITY])):
        pq.write_table(pa.table({"text": pa.array(texts, pa.string())}), "in.parquet")
        assert link("in.parquet", "--output", f"{name}.parquet").returncode == 0
    assert pq.read_schema("none.parquet") == pq.read_schema("some.parquet")
    assert link("--jsonl", "--output", "empty.parquet").returncode == 0
    assert "title" in pq.read_schema("empty.parquet").names


def test_documents_become_rows_with_their_given_mentions(link, tmp_path):
    (tmp_path / "in.jsonl").write_bytes(
        as_lines([{"id": "a", "text": CITY, "mentions": [{"start": 0, "end": 2}]}])
    )
    assert link("in.jsonl", "--output", "out.parquet").returncode == 0
    assert duckdb.sql("SELECT id, text FROM 'out.parquet'").fetchall() == [("a", "We")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["body.csv"], "Its columns are 'id', 'body'. Name the one to link with --column."),
        (["body.csv", "--column", "body", "--output", "alias.csv"], "is among the inputs"),
        (["body.csv", "--column", "body", "--output", "out.xlsx"], "must end in"),
        (["late.csv", "--output", "out.csv"], "late.csv, row 20003: it has 3 cells"),
        (["late.csv", "bad.jsonl"], "Link each kind by itself"),
        (["bad.jsonl", "--output", "out.csv"], "out.csv was not written"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_file(link, tmp_path, arguments, cause):
    write_csv("body.csv", [["id", "body"], [1, CITY]])
    write_csv("late.csv", [["id", "text"], [0, CITY], *[[1, ""]] * 20_000, [2, "a", "b"]])
    (tmp_path / "bad.jsonl").write_bytes(as_lines([{"text": CITY}, {}]))
    (tmp_path / "alias.csv").symlink_to("body.csv")
    (tmp_path / "out.csv").write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = link(*arguments)
    assert done.returncode == 1 and cause in done.stderr.decode()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_auto_uses_the_lang_column_and_counts_what_it_leaves(link, sample_home):
    write_csv("in.csv", [["text", "lang"], [CITY, ""], [EXAMPLES["es"][0].text, ""], [CITY, "fr"]])
    done = link("in.csv", "--lang", "auto")
    assert {(row["document"], row["kb"]) for row in json_lines(done.stdout)} == {(0, "en"), (1, "es")}
    assert done.stderr.endswith(b"not linked: 1.\n")
    command = [*LIEL, "link", "--home", sample_home, "--lang", "en", "in.csv", "--output", "out.jsonl"]
    assert "100%" in on_terminal(command)[1]
