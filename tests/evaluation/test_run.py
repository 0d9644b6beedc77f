from base64 import b64decode

import pytest
from lxml import etree, html

from liel_assets.build.task import Settings
from liel_assets.errors import LielError
from liel_assets.evaluation.report import write_report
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
