"""A user's file that changes while a step reads it is never recorded as done."""

import json

import polars as pl
import pytest

from liel_assets.defs import collection
from liel_assets.store.home import Home
from tests.defs.support import configure, failure_of, materialise

GOLD = json.dumps({"text": "Sevilla", "mentions": [{"start": 0, "end": 7, "title": "Sevilla"}]}) + "\n"
CATALOGUE = "id,name\n7,Molinos Farrow\n"
NEWS = '[collections.news]\npath = "news.csv"\nlang = "es"\nentities = "own.csv"\n'
FILES = {
    "own.csv": CATALOGUE,
    "fixes.csv": "text,entity\nla ciudad,Sevilla\n",
    "labels.jsonl": GOLD,
    "gold.jsonl": GOLD,
    "news.csv": "text\nSevilla\n",
    "seeds/es.toml": "# none yet\n",
}
CASES = [
    ("es/catalogue", "own.csv", "build.own:build_catalogue"),
    ("es/corrections", "fixes.csv", "build.own:build_corrections"),
    ("es/labels", "labels.jsonl", "evaluation.labels:build_labels"),
    ("es/datasets/gold", "gold.jsonl", "evaluation.run:evaluate_dataset"),
    ("es/types", "seeds/es.toml", "build.types.step:build_types"),
    ("es/pages", "dumps/es.xml", "build.pages:parse_part"),
    ("es/page_props", "dumps/es.xml", "wiki.side_tables:write_side_tables"),
    ("collections/news", "news.csv", "build.collection:link_table"),
    ("collections/news", "own.csv", "build.collection:link_table"),
]


@pytest.mark.parametrize(("key", "file", "step"), CASES)
def test_even_if_it_is_put_back_before_the_step_ends(home, monkeypatch, key, file, step):
    (home / "seeds").mkdir()
    for name, text in FILES.items():
        (home / name).write_text(text)
    own = {"entities": "own.csv", "corrections": "fixes.csv", "labels": "labels.jsonl"}
    name = next((name for name in own if own[name] == file and key.startswith("es")), None)
    configure(home, "es", datasets={"gold": "gold.jsonl"}, **({name: file} if name else {}))
    (home / "liel.toml").write_text((home / "liel.toml").read_text() + NEWS)

    def manifests():
        return {path: path.read_bytes() for path in Home(home).work.rglob("manifest.json")}

    def rewrite(*arguments, **options):
        original = (home / file).read_bytes()
        (home / file).write_bytes(b"")
        (home / file).write_bytes(original)
        return {"rows": 0}

    before = manifests()
    monkeypatch.setattr(f"liel_assets.{step.replace(':', '.')}", rewrite)
    assert f"{file} changed while it was read" in failure_of(materialise(home, key, force=True))
    assert manifests() == before


def test_an_edit_between_two_tables_of_a_collection_is_not_credited_to_the_second(spanish, monkeypatch):
    for name, text in {
        "a.csv": "text\nZorblat\n",
        "b.csv": "text\nZorblat\n",
        "own.tsv": "id\tname\n7\tOtra\n",
    }.items():
        (spanish / name).write_text(text)
    table = NEWS.replace("news.csv", "*.csv").replace("own.csv", "own.tsv")
    (spanish / "liel.toml").write_text((spanish / "liel.toml").read_text() + table)

    def link_then_edit(*arguments):
        part = real(*arguments)
        (spanish / "own.tsv").write_text("id\tname\n7\tZorblat\n")
        return part

    real = collection._link_file
    with monkeypatch.context() as patch:
        patch.setattr(collection, "_link_file", link_then_edit)
        assert "own.tsv changed" in failure_of(materialise(spanish, "collections/news"))
    assert materialise(spanish, "collections/news").success
    assert pl.read_parquet(spanish / "work/collections/news/*.parquet")["entity_id"].to_list() == ["7", "7"]
