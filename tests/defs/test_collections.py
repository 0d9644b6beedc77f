"""Collections, and linking in the user's own assets."""

import dagster as dg
import duckdb
import polars as pl
import pytest

from liel_assets import Linker
from liel_assets.defs import LielResource, build_definitions
from liel_assets.defs import collection as collections
from liel_assets.sample import EXAMPLES
from tests.defs.support import build, liel, materialise, replace_dump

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


def test_the_sensor_asks_once_for_each_change(news, monkeypatch):
    monkeypatch.setattr(collections, "SETTLING_SECONDS", 0)
    definitions, cursor = build_definitions(news), None

    def asks():
        nonlocal cursor
        sensor = definitions.resolve_sensor_def("liel_changed_collections")
        result = sensor.evaluate_tick(dg.build_sensor_context(cursor=cursor, definitions=definitions))
        cursor = result.cursor
        return len(result.run_requests)

    assert (asks(), asks()) == (1, 0)
    build(news, "--kb-only")
    assert asks() == 0
    write(news, "c", SPAIN)
    assert asks() == 1


def test_a_users_asset_links_through_the_resource(spanish):
    @dg.asset
    def places(liel: LielResource) -> list[str]:
        return [link.title for link in liel.linker("es", model="prior").link(UNKNOWN) if link.title]

    result = dg.materialize([places], resources={"liel": LielResource(home=spanish)})
    assert "Sevilla" in result.output_for_node("places")
