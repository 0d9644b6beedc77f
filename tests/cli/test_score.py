import json
import os

import pytest
from click.testing import CliRunner

from liel_assets.cli import main
from tests.evaluation.samples import write, write_jsonl


def run(*arguments):
    return CliRunner().invoke(main, ["score", *map(str, arguments)], catch_exceptions=False)


def score(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def document(id, *mentions):
    """Mentions are (position, title) or (position, title, more fields)."""
    listed = [{"start": at, "end": at + 1, "title": title, **dict(*more)} for at, title, *more in mentions]
    return {"id": id, "text": "abcdef", "mentions": listed}


@pytest.mark.parametrize(
    ("gold", "results", "prefix"),
    [
        ("gold.tab", "expected.txt", ""),
        ("gold.tab", "expected_focus_inkb.txt", "in_kb_"),
        ("focus_inkb.tab", "expected_focus_inkb.txt", ""),
    ],
)
def test_scores_match_nist(gold, results, prefix, test_data):
    folder = test_data / "scorer"
    rows = [line.split("\t") for line in (folder / results).read_text().splitlines()[3:]]
    names = ["accuracy", *(f"{b}_{part}" for b in ("b3", "b3plus") for part in ("precision", "recall", "f1"))]
    assert len(rows) == 5
    for system, *expected in rows:
        scores = score(folder / gold, folder / system)
        assert [f"{scores[prefix + name]:.3f}" for name in names] == expected


def test_link_files_as_people_save_them(tmp_path):
    gold = write(tmp_path / "gold.tab", "Q1\tE01\nQ2\tNIL1\nQ3\tNIL1\n")
    saved = "\ufeffMy run\r\nquery_id,entity_id\r\n\r\nq3,nil9\r\nq2 NIL9\r\nQ1\tE02\t0.2\r\nQ1\tE01\t0.7\r\n"
    assert score(gold, write(tmp_path / "run.tab", saved))["b3plus_f1"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Q1\tE01\nQ2\n", "line 2: expected a query id"),
        ("Q1\tE01\nQ1\tE02\n", "line 2: query 'Q1' has two links"),
        ("Q9\tE01\n", "no query id in common"),
        ("", "found neither"),
        ('{"mentions": []}', "must both be"),
    ],
)
def test_bad_link_files_are_refused(content, message, tmp_path):
    result = run(write(tmp_path / "gold.tab", "Q1\tE01\nQ2\tE02\n"), write(tmp_path / "run.tab", content))
    assert result.exit_code == 1
    assert message in result.stderr


def test_documents_are_matched_by_id_and_mentions_by_span(tmp_path):
    gold = [document("a", (0, "São Paulo"), (1, "B"), (2, None)), document("b", (0, "C"), (1, None))]
    predicted = [
        document("b", (0, "C"), (4, "D")),
        document("a", (2, None), (1, None, {"candidates": [{"title": "B"}]}), (0, "s%C3%A3o_Paulo")),
    ]
    scores = score(write_jsonl(tmp_path / "gold", gold), write_jsonl(tmp_path / "run", predicted))
    expected = {
        "accuracy": 3 / 5,
        "in_kb_accuracy": 1,
        "candidate_recall": 1,
        "bot_f1": 2 / 3,
        "link_f1": 2 / 3,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert (scores["unanswered"], scores["unscored"]) == (1, 1)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([document("z")], "no document with the id 'z'"),
        ([document(None), document(None)], "has 2 documents and the gold file 1"),
        ([document("a") | {"text": "other"}], "another text"),
    ],
)
def test_output_for_other_documents_is_refused(predicted, message, tmp_path):
    result = run(
        write_jsonl(tmp_path / "gold", [document("a", (0, "A"))]), write_jsonl(tmp_path / "run", predicted)
    )
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_pipe_is_refused_rather_than_half_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in run(write(tmp_path / "gold.tab", "Q1\tE01\n"), tmp_path / "pipe").stderr


def test_two_systems_get_a_paired_test(tmp_path):
    gold = write(tmp_path / "gold.tab", "".join(f"Q{n}\tE{n}\n" for n in range(40)))
    other = write(tmp_path / "other.tab", "".join(f"Q{n}\tE{n % 10}\n" for n in range(40)))
    assert score(gold, gold, "--against", other)["comparisons"]["accuracy"]["difference"] == 0.75
    assert "100.0 (100.0-100.0) p<0.001" in run(gold, gold, "--against", other).stdout
