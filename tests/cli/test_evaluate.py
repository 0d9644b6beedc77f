import json
import math

import pytest
from click.testing import CliRunner

from liel_assets.cli import main
from tests.evaluation import samples
from tests.evaluation.samples import write_jsonl

TEXT = "Abraham Lincoln never saw Omaha, nor met Zed Quill or Ixion Varga."


def liel(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def evaluate(sample_home):
    def run(*arguments, lang="en"):
        result = liel("evaluate", "--lang", lang, "--home", sample_home, "--json", *arguments)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


def gold(path, text, titles):
    mentions = [
        {"start": text.index(name), "end": text.index(name) + len(name), "title": title}
        for name, title in titles.items()
    ]
    return write_jsonl(path, [{"id": "a", "text": text, "mentions": mentions}])


def test_old_titles_resolve_and_lacking_ones_are_errors(evaluate, tmp_path):
    titles = {
        "Abraham Lincoln": "Abe_Lincoln",
        "Omaha": "https://en.wikipedia.org/wiki/Omaha%2C_Nebraska",
        "Zed Quill": None,
        "Ixion Varga": "Ixion Varga",
    }
    [line] = evaluate(gold(tmp_path / "news.jsonl", TEXT, titles), "--model", "prior", "--detect")
    assert (line["dataset"], line["model"], line["missing_entities"]) == ("news", "prior", 1)
    assert (line["accuracy"], line["covered_accuracy"], line["b3plus_f1"]) == (3 / 4, 1, 3 / 4)
    assert line["in_kb_accuracy"] == line["candidate_recall"] == line["link_recall"] == 2 / 3
    assert line["bot_f1"] == line["link_f1"] == pytest.approx(0.8)


def test_documents_that_list_their_entities_show_false_links(evaluate, tmp_path):
    documents = [
        {"text": "Abraham Lincoln left Detroit. Detroit wept.", "entities": ["Abe_Lincoln", "Ixion Varga"]},
        {
            "text": "It was made in Detroit.",
            "entities": [{"title": "DETROIT", "salience": 2}, {"title": None}],
        },
        {"text": "It was made by Henry Ford.", "entities": []},
    ]
    [line] = evaluate(write_jsonl(tmp_path / "listed.jsonl", documents))
    assert (line["documents"], line["entities"]) == (3, 3)
    assert (line["entity_precision"], line["entity_recall"]) == (2 / 4, 2 / 3)
    assert line["sure_entity_recall"] <= line["entity_recall"]


def test_salience_is_scored_on_the_documents_that_have_some(evaluate, tmp_path):
    text = "Henry Ford made cars. " * 3 + "Some were sold in Detroit, it is said."
    gains = [{"Henry Ford": 1, "Detroit": 3, "detroit": 2}, {"Henry Ford": 4}, {"Detroit": 0}]
    documents = [
        {"text": text, "entities": [{"title": title, "salience": gain} for title, gain in each.items()]}
        for each in gains
    ]
    [line] = evaluate(write_jsonl(tmp_path / "listed.jsonl", documents))
    swapped = (1 + 3 / math.log2(3)) / (3 + 1 / math.log2(3))
    assert line["salience_ndcg"] == line["counting_ndcg"] == pytest.approx((swapped + 1) / 2)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"entities": [3]}, "an entity is a title"),
        ({"mentions": []}, "either every document"),
        ({"entities": [{"title": "A", "salience": "high"}]}, 'a "salience" is a number'),
    ],
)
def test_a_bad_list_of_entities_is_refused_by_its_line(sample_home, tmp_path, second, cause):
    path = write_jsonl(tmp_path / "listed.jsonl", [{"text": "a", "entities": ["A"]}, {"text": "b"} | second])
    result = liel("evaluate", "--lang", "en", "--home", sample_home, path)
    assert result.exit_code == 1
    assert f"{path}, line 2" in result.stderr
    assert cause in result.stderr


def test_chinese_gold_titles_resolve_in_either_script(evaluate, tmp_path):
    [line] = evaluate(gold(tmp_path / "news.jsonl", "她喜欢网球。", {"网球": "網球"}), lang="zh")
    assert line["in_kb_accuracy"] == 1


def test_held_out_pages_are_the_default_and_later_models_are_tested_against_the_first(evaluate):
    prior, joint = evaluate("--model", "prior", "--model", "joint")
    assert (prior["dataset"], joint["against"]) == ("held-out", "prior")
    assert "link_f1" not in joint
    low, high = joint["intervals"]["in_kb_accuracy"]
    assert 0.5 < low <= joint["in_kb_accuracy"] <= high
    difference = joint["comparisons"]["accuracy"]["difference"]
    assert difference == pytest.approx(joint["accuracy"] - prior["accuracy"])


def test_kore50_scores_the_same_from_its_tsv_and_its_json_lines(evaluate, test_data):
    folder = test_data / "benchmarks"
    tsv, jsonl = evaluate(folder / "original" / "KORE50.tsv", folder / "en-kore50.jsonl", "--detect")
    assert tsv | {"dataset": "en-kore50"} == jsonl
    assert tsv["mentions"] == 148


def test_written_tac_links_score_the_same_in_liel_score(evaluate, sample_home, tmp_path):
    sources = {"a": f"<DOC>{TEXT}</DOC>", "b": "<DOC>Zed Quill praised Henry Ford.</DOC>"}
    queries = [
        ("a", "Abraham Lincoln", "E01"),
        ("a", "Omaha", "NIL1"),
        ("a", "Zed Quill", "NIL2"),
        ("b", "Zed Quill", "NIL2"),
        ("b", "Henry Ford", "E03"),
    ]
    folder = samples.tac(tmp_path / "tac", sources, queries, {"E01": "Abe_Lincoln", "E02": "Henry_Ford"})
    (folder / "kb").rename(tmp_path / "kb")
    assert "--tac-kb" in liel("evaluate", "--lang", "en", "--home", sample_home, folder).stderr
    [line] = evaluate(
        folder, "--model", "prior", "--tac-kb", tmp_path / "kb", "--write-links", tmp_path / "out"
    )
    written = tmp_path / "out" / "tac.prior.tab"
    links = [row.split("\t")[1] for row in written.read_text().splitlines()]
    assert links == ["E01", "NIL0001", "NIL0002", "NIL0002", "E02"]
    scored = json.loads(liel("score", folder / "eval" / "links.tab", written, "--json").stdout)
    assert scored["b3plus_f1"] == pytest.approx(line["b3plus_f1"]) == pytest.approx(0.8)
    inside = ["--tac-kb", tmp_path / "kb", "--write-links", folder / "eval"]
    assert (
        "among the inputs" in liel("evaluate", "--lang", "en", "--home", sample_home, folder, *inside).stderr
    )
    assert not list(folder.rglob("tac.*.tab"))


def test_tuning_fits_the_named_dataset(evaluate, sample_home, tmp_path):
    # Only the context can pick the rarer sense.
    text = "We drove from Omaha to Lincoln to see the university campus and the state capitol."
    mention = {"start": 23, "end": 30, "title": "Lincoln, Nebraska"}
    path = write_jsonl(tmp_path / "cities.jsonl", [{"text": text, "mentions": [mention]}] * 60)
    [line] = evaluate(path, "--tune", path)
    assert (line["model"], line["in_kb_accuracy"]) == ("bayes-weighted", 1)


def test_the_table_reports_broken_spans(sample_home, tmp_path):
    path = samples.wned(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"<offset>14<", b"<offset>15<"))
    result = liel("evaluate", "--lang", "en", "--home", sample_home, path)
    assert "6 mentions (2 NIL), 1 broken spans" in result.stdout
    assert "In-KB accuracy" in result.stdout
    assert "(15, 19) in 'one'" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--lang", "fr"], "liel build fr"),
        (["--lang", "en", "absent.tsv"], "no such file"),
        (["--lang", "en", "--model", "best"], "joint"),
        (["--lang", "en", "--write-links", "out"], "need a TAC dataset"),
    ],
)
def test_mistakes_get_a_message(arguments, message, sample_home):
    result = liel("evaluate", "--home", sample_home, *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
