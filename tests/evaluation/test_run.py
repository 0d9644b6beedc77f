from base64 import b64decode

import numpy as np
import pytest
from lxml import etree, html

from liel_assets.build.task import Settings
from liel_assets.errors import LielError
from liel_assets.evaluation.page.verdict import interval_of_mean
from liel_assets.evaluation.report import is_report, write_report
from liel_assets.evaluation.run import evaluate_dataset, evaluate_held_out
from liel_assets.evaluation.study import StudyInput, run_study
from liel_assets.linking.linker import MODELS
from liel_assets.store.release import current_release
from liel_assets.training.models import FEATURE_GROUPS
from tests.evaluation import samples


@pytest.fixture
def english(sample_home):
    release = current_release(sample_home, "en")
    return {"index": release.index, "models": release.models}


def test_a_dataset_gives_numeric_facts_and_a_summary_for_dagster(english, tmp_path):
    facts = evaluate_dataset(tmp_path, **english, dataset=samples.aida(tmp_path), name="a|b<i>")
    assert facts["rows"] == 6
    assert {f"{model}/in_kb_accuracy" for model in MODELS} | {"joint/link_f1"} <= facts.keys()
    assert {type(value) for value in facts.values()} == {int, float}
    write_report(tmp_path, evaluations=[tmp_path], study=None)
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert r"| en | a\|b\<i\> | " in summary
    plot = etree.fromstring(b64decode(summary.split("base64,")[1].split(")")[0]))
    assert "en a|b<i>" in "".join(plot.itertext())


def test_the_verdict_has_intervals_and_warns_of_many_mentions_in_one_document(english, tmp_path):
    def document(titles):
        spans = [{"start": 6 * at, "end": 6 * at + 4, "title": title} for at, title in enumerate(titles)]
        return {"text": "Ford, " * len(titles), "mentions": spans}

    titles = ["Ford Motor Company", "Henry Ford", "Gerald Ford"]
    datasets = {
        "long": [document(titles[:1] * 37)],
        "news": [document([titles[number % 3]] * 4) for number in range(9)],
        "chat": [document([titles[number % 2]] * 4) for number in range(9)],
    }
    for name, documents in datasets.items():
        (tmp_path / name).mkdir()
        file = samples.write_jsonl(tmp_path / f"{name}.jsonl", documents)
        evaluate_dataset(tmp_path / name, **english, dataset=file, name=name)
    write_report(tmp_path, evaluations=[tmp_path / name for name in datasets], study=None)
    items = html.parse(tmp_path / "report.html").xpath("//section[@id='verdict']/ul[1]/li")
    mean, long = (" ".join(item.text_content().split()) for item in items)
    assert "(95% interval " in mean and mean.endswith("on average over news, chat.")
    assert long.endswith("% on long. Only 37 mentions in 1 document: too few to judge by.")
    assert is_report(tmp_path / "report.html")


def test_the_interval_of_a_mean_is_that_of_resampling_each_dataset():
    random = np.random.default_rng(0)
    shares, sizes = [0.9, 0.6, 0.75], [400, 60, 150]
    drawn = np.array([random.binomial(n, p, 20_000) / n for p, n in zip(shares, sizes, strict=True)])
    intervals = np.percentile(drawn, [2.5, 97.5], axis=1).T.tolist()
    expected = np.percentile(drawn.mean(axis=0), [2.5, 97.5])
    assert interval_of_mean(shares, intervals) == pytest.approx(expected, abs=0.004)


def test_a_wiki_with_no_test_pages_gives_a_note_and_still_a_report(english, tmp_path):
    facts = evaluate_held_out(tmp_path, **english, held_out=tmp_path / "absent")
    assert facts["rows"] == 0
    assert "too small" in facts["note"]
    for evaluations in ([tmp_path], []):
        write_report(tmp_path, evaluations=evaluations, study=None)
        assert "Nothing was scored" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_results_of_another_version_are_refused(tmp_path):
    (tmp_path / "evaluation.json").write_text('{"format": 2}')
    with pytest.raises(LielError, match="another version"):
        write_report(tmp_path, evaluations=[tmp_path], study=None)


def test_the_study_trains_on_each_language_and_without_each_group(sample_home, english, tmp_path):
    releases = {lang: current_release(sample_home, lang) for lang in ("en", "es", "zh")}
    languages = {
        lang: StudyInput(each.index, each.models, None if lang == "zh" else each.held_out)
        for lang, each in releases.items()
    }
    facts = run_study(tmp_path, languages=languages, train_on="en", settings=Settings())
    assert "zh has too few" in facts["note"]
    evaluate_held_out(tmp_path, **english, held_out=releases["en"].held_out)
    write_report(tmp_path, evaluations=[tmp_path], study=tmp_path)
    page = html.parse(tmp_path / "report.html")

    def table(section, cells):
        return page.xpath(f"//section[@id='{section}']/details[summary='liel']//{cells}/text()")

    assert table("transfer", "thead//th")[1:] == ["trained on en", "trained on es"]
    assert table("transfer", "td[@class='lang']") == ["en", "es"]
    assert table("ablation", "thead//th")[2:] == [f"without {group}" for group in FEATURE_GROUPS["liel"]]
