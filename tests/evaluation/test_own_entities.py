"""Scoring links to the user's own entities, whose names need not be unique."""

import json

from tests.liel_process import as_lines, run

CATALOGUE = "id,name,description\n1,Lincoln,sailing boat\n2,Lincoln,savings account\n"


def document(text, **fields):
    return {"text": text, "mentions": [{"start": 0, "end": 7, **fields}]}


def test_own_entities_are_scored_by_id_and_the_wikis_by_title(sample_home, tmp_path):
    (tmp_path / "own.csv").write_text(CATALOGUE)
    right = [
        document("Lincoln is a sailing boat.", entity_id=1),
        document("Lincoln is my savings account.", entity_id="2", title="Lincoln"),
        document("Omaha  , Nebraska.", title="Omaha", entity_id="1", source="wiki"),
    ]
    wrong = [document("Lincoln was a sailing boat.", entity_id="2", title="Lincoln", source="own")]
    (tmp_path / "gold.jsonl").write_bytes(as_lines(right + wrong))
    options = ("--home", sample_home, "--lang", "en", "--entities", tmp_path / "own.csv", "--json")
    scores = json.loads(run("evaluate", tmp_path / "gold.jsonl", *options).stdout)
    assert scores["missing_mentions"] == 0
    assert scores["accuracy"] == 0.75


def test_score_tells_namesakes_apart(tmp_path):
    for name, ids in (("gold", "12"), ("system", "11")):
        documents = [document("Lincoln", title="Lincoln", entity_id=id, source="own") for id in ids]
        (tmp_path / name).write_bytes(as_lines(documents))
    scores = json.loads(run("score", tmp_path / "gold", tmp_path / "system", "--json").stdout)
    assert scores["accuracy"] == 0.5
