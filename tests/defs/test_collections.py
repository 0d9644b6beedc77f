"""Collections, and linking in the user's own assets."""

import gzip
import shutil

import dagster as dg
import duckdb
import polars as pl
import pytest

from liel_assets import Linker
from liel_assets.defs import LielResource
from liel_assets.defs import collection as collections
from liel_assets.sample import EXAMPLES
from tests.defs.support import Sensor, build, liel, materialise, replace_dump

SPAIN, ARGENTINA = (example.text for example in EXAMPLES["es"])
UNKNOWN = "Ayer hablamos con Zorblat Quux en Sevilla."
TABLE = '\n[collections.news]\npath = "news/*.parquet"\nlang = "auto"\ncolumn = "body"\ntitles_in = "en"\n'


def write(home, name, *texts):
    (home / "news").mkdir(exist_ok=True)
    pl.DataFrame({"id": range(len(texts)), "body": texts}).write_parquet(home / f"news/{name}.parquet")


@pytest.fixture
def news(spanish):
    with (spanish / "liel.toml").open("a") as file:
        file.write(TABLE)
    write(spanish, "a", SPAIN, None, UNKNOWN)
    write(spanish, "b", ARGENTINA, UNKNOWN)
    return spanish


def links(home):
    return duckdb.sql(
        f"SELECT file, id, start, title_in FROM '{home}/work/collections/news/*.parquet' ORDER BY ALL"
    ).fetchall()


def linked_files(home):
    said = liel(home, "build", "--kb-only").stderr.splitlines()
    return [line.rpartition("/")[2] for line in said if ": linking " in line]


def metadata(home):
    [event] = materialise(home, "collections/news").get_asset_materialization_events()
    return {name: each.value for name, each in event.materialization.metadata.items()}


def test_only_changed_files_are_linked_again_and_all_for_a_new_release(news):
    assert linked_files(news) == ["a.parquet", "b.parquet"]
    linker = Linker.open("es", news)
    assert links(news) == [
        (f"news/{name}.parquet", *row)
        for name in "ab"
        for row in linker.link_frame(pl.read_parquet(news / f"news/{name}.parquet"), "body", titles_in="en")
        .select("id", "start", "title_in")
        .rows()
    ]
    assert build(news, "--kb-only") == set()
    write(news, "b", UNKNOWN)
    write(news, "c", SPAIN)
    assert linked_files(news) == ["b.parquet", "c.parquet"]
    (news / "news/c.parquet").unlink()
    assert linked_files(news) == []
    assert {row[0] for row in links(news)} == {"news/a.parquet", "news/b.parquet"}

    before = metadata(news)
    assert (before["texts"], before["dagster/row_count"]) == (4, len(links(news)))
    assert (
        "| Zorblat Quux |" in before["commonest_unknown_names"]
        and "| Sevilla |" in before["commonest_entities"]
    )
    replace_dump(news, "es", extra="Zorblat Quux")
    assert linked_files(news) == ["a.parquet", "b.parquet"]
    assert (
        r"| Zorblat Quux | \(unknown\) | Zorblat Quux | 2 |" in metadata(news)["changes_since_last_release"]
    )


def test_workers_give_the_same_links(news, monkeypatch):
    build(news, "--kb-only")
    alone = links(news)
    monkeypatch.setattr(collections, "_SMALL_FILE_BYTES", 0)
    assert materialise(news, "collections/news", force=True).success
    assert links(news) == alone


def test_a_bad_file_is_named_and_the_earlier_output_stays(news):
    build(news, "--kb-only")
    before = links(news)
    pl.DataFrame({"text": ["x"]}).write_parquet(news / "news/c.parquet")
    assert "c.parquet: there is no column 'body'" in liel(news, "build", "--kb-only", fails=True).output
    assert links(news) == before


def test_a_home_of_imported_releases_can_link_collections(spanish, tmp_path):
    home = tmp_path / "other"
    liel(spanish, "export", "es", tmp_path / "es.liel")
    liel(home, "import", tmp_path / "es.liel")
    (home / "liel.toml").write_text(TABLE)
    assert "No file matches" in liel(home, "build", fails=True).output
    write(home, "a", SPAIN)
    assert build(home) == {"collections/news"} and links(home)


def test_the_sensor_asks_once_for_each_change_and_a_failed_collection_recovers(news, instance):
    sensor = Sensor(news, "liel_changed_collections", instance)
    assert sensor.run().success and sensor.tick() == []
    (news / "news/c.parquet").write_text("unreadable")
    assert not sensor.run().success and sensor.tick() == []
    (news / "news/c.parquet").unlink()
    assert sensor.run().success and sensor.tick() == []
    write(news, "c", SPAIN)
    sensor.enter(dg.DagsterRunStatus.STARTING)
    assert sensor.tick() == []


def test_workbooks_packed_tables_and_folders_of_parts_are_tables(news):
    (news / "liel.toml").write_text((news / "liel.toml").read_text().replace("*.parquet", "**"))
    (news / "news/c.csv.gz").write_bytes(gzip.compress(f"id,body\n0,{UNKNOWN}\n".encode()))
    shutil.copytree(news / "news", news / "parts", ignore=shutil.ignore_patterns("*.gz"))
    (news / "parts").rename(news / "news/d.parquet")
    (news / "news/d.parquet/_SUCCESS").touch()
    pl.DataFrame({"id": [0], "body": [UNKNOWN]}).write_excel(news / "news/e.xlsx")
    (news / "news/~$e.xlsx").write_text("Excel's lock")
    assert linked_files(news) == ["a.parquet", "b.parquet", "c.csv.gz", "d.parquet", "e.xlsx"]
    assert metadata(news)["texts"] == 5 + 1 + 5 + 1
    (news / "news/d.parquet/b.parquet").unlink()
    assert linked_files(news) == ["d.parquet"]


def test_a_new_file_is_linked_in_a_run_whose_release_has_no_news(news, instance):
    build(news, "--kb-only")
    write(news, "c", SPAIN)
    assert materialise(news, "es/publish", "collections/news", instance=instance).success
    assert "news/c.parquet" in {row[0] for row in links(news)}


@pytest.mark.parametrize(
    ("key", "before", "after"),
    [
        ("entities", "id,name\n7,Otra Cosa\n", "id,name\n7,Zorblat Quux\n"),
        ("corrections", "text,entity\nOtra Cosa,Madrid\n", "text,entity\nZorblat Quux,Madrid\n"),
    ],
)
def test_editing_a_file_of_the_users_relinks_it(news, key, before, after):
    def answers():
        frame = pl.read_parquet(news / "work/collections/news/*.parquet")
        return set(frame.filter(text="Zorblat Quux")["title"].is_not_null())

    (news / "liel.toml").write_text(f'{(news / "liel.toml").read_text()}{key} = "own.csv"\n')
    for content, is_known in ((before, False), (after, True)):
        (news / "own.csv").write_text(content)
        assert linked_files(news) == ["a.parquet", "b.parquet"]
        assert answers() == {is_known}


def test_its_preview_has_the_first_links_and_marks_own_entities(news):
    (news / "own.csv").write_text("id,name\n7,Zorblat Quux\n")
    (news / "liel.toml").write_text(f'{(news / "liel.toml").read_text()}entities = "own.csv"\n')
    write(news, "a", UNKNOWN)
    assert "| 0 | Zorblat Quux | Zorblat Quux | own | 7 |" in metadata(news)["preview"]


def test_a_users_asset_links_through_the_resource(spanish):
    @dg.asset
    def places(liel: LielResource) -> list[str]:
        return [link.title for link in liel.linker("es", model="prior").link(UNKNOWN) if link.title]

    result = dg.materialize([places], resources={"liel": LielResource(home=spanish)})
    assert "Sevilla" in result.output_for_node("places")


def test_with_about_the_rows_are_entities_and_the_counts_stay(news):
    write(news, "c", f"{UNKNOWN} {UNKNOWN}")
    before = metadata(news)
    with (news / "liel.toml").open("a") as file:
        file.write("about = true\n")
    after, counts = metadata(news), ["linked_mentions", "unknown_mentions"]
    assert [after[name] for name in counts] == [before[name] for name in counts]
    query = f"SELECT text, mentions, salience FROM '{news}/work/collections/news/c_*.parquet'"
    entities = Linker.open("es", news).link(f"{UNKNOWN} {UNKNOWN}", about=True).about
    assert duckdb.sql(query).fetchall() == [(each.text, 2, each.salience) for each in entities] != []


def test_a_collection_matches_a_column_of_names(spanish):
    (spanish / "towns.csv").write_text("Title,start\nsevilla,\nZorblat Quux,x\n,y\ncordoba,Argentina\n")
    table = '\n[collections.news]\npath = "towns.csv"\nlang = "es"\nmatch = true\ncolumn = "title"\ncontext = "start"\n'
    with (spanish / "liel.toml").open("a") as file:
        file.write(table)
    shown = metadata(spanish)
    assert (shown["matched_rows"], shown["unmatched_rows"]) == (2, 2)
    assert "| Zorblat Quux |" in shown["commonest_unknown_names"]
    rows = pl.read_parquet(spanish / "work/collections/news/*.parquet")
    assert rows.columns[:4] == ["file", "input_Title", "start", "title"]
    assert rows["title"].to_list() == ["Sevilla", None, None, "Córdoba (Argentina)"]
