"""`liel match` and `liel merged`."""

import csv
import datetime
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from liel_assets import Linker, sample
from liel_assets.cli import main, streaming
from tests.liel_process import LIEL, json_lines, on_terminal

ADDED = ["title", "entity_id", "source", "url", "qid", "type", "score"]
LISTING = ["--entities", sample.COMPANIES, "--entity-column=id=Symbol", "--entity-column=name=Security Name"]


@pytest.fixture
def liel(sample_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments, input=None):
        given = [command, "--home", sample_home, "--lang", "en", *arguments]
        return CliRunner().invoke(main, list(map(str, given)), input, catch_exceptions=False)

    return run


def test_each_row_comes_out_once_with_all_its_columns(liel):
    table = ",Text,note,note,Title,start\n0,usa,a,b,Dr,x\n,,,,,\n2,lincoln,Nebraska,c,,y\n3,asdf,,,,\n"
    done = liel("match", "--column", "text", input=table)
    rows = json_lines(done.stdout)
    assert list(rows[0]) == ["column_1", "Text", "note", "note_4", "input_Title", "start", *ADDED]
    assert [list(row.values())[:6] for row in rows] == list(csv.reader(table.splitlines()))[1:]
    assert [row["title"] for row in rows] == ["United States", None, "Abraham Lincoln", None]
    assert done.stderr == "4 rows: 2 matched, 2 unmatched.\n"
    assert liel("match", "--column", "text", "--output", "out.parquet", input=table).exit_code == 0
    assert pq.read_table("out.parquet").to_pylist() == rows


def test_in_a_table_of_one_column_a_blank_line_is_an_empty_cell(liel):
    done = liel("match", "--column", "city", input="city\r\nOmaha, Nebraska\r\n\r\ndetroit\r\n\r\n")
    assert [row["title"] for row in json_lines(done.stdout)] == ["Omaha, Nebraska", None, "Detroit"]


def test_a_field_that_only_a_late_line_has_is_kept(liel):
    lines = [{"name": "usa"}] * 60 + [{"name": 7, "late": [1]}]
    done = liel("match", "--column", "name", input="\n".join(map(json.dumps, lines)))
    assert [(row["name"], row["late"]) for row in json_lines(done.stdout)[-2:]] == [("usa", None), (7, [1])]


def test_it_answers_as_python_does_also_in_workers(liel, sample_home, monkeypatch):
    monkeypatch.setattr(streaming, "WORKERS_AFTER_BYTES", 0)
    columns = {
        "company": ["GE", "lincoln", None, "farrow mills"] * 4200,
        "where": [None, ["Nebraska", "Omaha"], [], None] * 4200,
        "day": [datetime.date(2026, 1, 2)] * 16_800,
    }
    pq.write_table(pa.table(columns), "in.parquet")
    options = ["--context=where", "--top=2", "--entity-field=Sector", "--jobs=2", *LISTING]
    done = liel("match", "in.parquet", "--column=company", "--output=out.parquet", *options)
    assert done.stderr.endswith("16,800 rows: 12,600 matched, 4,200 unmatched.\n")
    out = pq.read_table("out.parquet")
    assert out.select(list(columns)).to_pydict() == columns
    assert out["Sector"].to_pylist() == ["Industry", None, None, "Food"] * 4200
    linker = Linker.open(
        "en", sample_home, entities=sample.COMPANIES, entity_columns=["id=Symbol", "name=Security Name"]
    )
    links = linker.match(columns["company"][:4], [None, "Nebraska, Omaha", None, None], top=2)
    names = [*ADDED, "candidates"]
    assert out.select(names).to_pylist()[-4:] == [
        {name: link.to_dict()[name] for name in names} for link in links
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--column=town"], "there is no column 'town'. Its columns are 'name', 'tags'"),
        (["--column=name", "--context=town"], "there is no column 'town'"),
        (["--column=tags", "--output=out.csv"], "must hold text, not list"),
        (["--column=name", "--output=in.jsonl"], "in.jsonl"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(liel, arguments, cause):
    Path("in.jsonl").write_text(content := '{"name": "usa", "tags": ["a"]}\n')
    done = liel("match", "in.jsonl", *arguments)
    assert (done.exit_code, done.stdout) == (1, "") and cause in done.stderr
    assert [file.read_text() for file in Path().iterdir()] == [content]


def test_a_terminal_shows_progress_and_an_empty_table_keeps_its_columns(sample_home, tmp_path):
    (tmp_path / "in.csv").write_text("name,n\n")
    options = ["--home", sample_home, "--lang", "auto", "--column", "name", "--output", "out.csv"]
    status, shown = on_terminal([*LIEL, "match", "in.csv", *options], cwd=tmp_path)
    assert status == 0 and "100%" in shown and shown.endswith("0 rows: 0 matched, 0 unmatched.\n")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").strip().split(",") == ["name", "n", *ADDED, "kb"]


def test_merged_entries_are_listed_and_can_be_overruled(liel):
    def merged(*options):
        return {
            row["id"]: (row["same_as"], row["score"] == 1)
            for row in json_lines(liel("merged", *options).stdout)
        }

    assert merged(*LISTING) == {
        "F": ("Ford Motor Company", False),
        "GE": ("General Electric", False),
        "HD": ("The Home Depot", False),
    }
    Path("own.csv").write_text("id,name,same_as\n1,Ford Motor Company,-\n2,The Big Store,Home Depot\n")
    assert merged("--entities", "own.csv") == {"2": ("The Home Depot", True)}
    assert "needs a wiki, and a catalogue" in liel("merged").stderr
