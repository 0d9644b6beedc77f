import json
import re
import shutil

import pytest
from click.testing import CliRunner

from liel_assets.cli import main
from liel_assets.linking.linker import MODELS
from liel_assets.sample import EXAMPLES
from tests.evaluation.samples import write_jsonl

MARKUP = "<img src=x onerror=alert(1)>"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def liel(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def document(text, name, title):
    start = text.index(name)
    return {"text": text, "mentions": [{"start": start, "end": start + len(name), "title": title}]}


@pytest.fixture(scope="module")
def benchmarks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmarks")
    for lang in ("en", "es"):
        write_jsonl(folder / f"{lang}-senses.jsonl", [document(*example) for example in EXAMPLES[lang]])
    write_jsonl(folder / "en-markup.jsonl", [document(f"Ford {MARKUP} \ud83d", "Ford", MARKUP)])
    write_jsonl(folder / "fr-unbuilt.jsonl", [])
    return folder


@pytest.fixture(scope="module")
def page(sample_home, benchmarks, tmp_path_factory):
    """The report, open in Chromium, which must ask for nothing else."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed.")
    out = tmp_path_factory.mktemp("report") / "report.html"
    out.write_text("<!doctype html>\n<title>liel evaluation report</title>")  # an earlier one
    result = liel("report", benchmarks, "--home", sample_home, "--out", out)
    assert result.exit_code == 0, result.output
    assert "fr-unbuilt.jsonl: its language is not built" in result.stderr
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        seen = []
        page.on("request", lambda request: seen.append(request.url))
        page.on("console", lambda message: seen.append(message.text))
        page.goto(out.as_uri())
        assert seen == [out.as_uri()]
        yield page


def figures(page, row):
    cells = (
        page.locator("#accuracy table").first.locator("tr", has_text=row).first.locator("td > :first-child")
    )
    return [float(text) for text in cells.all_inner_texts()]


def test_the_main_table_has_the_figures_of_liel_evaluate_and_their_mean(page, sample_home, benchmarks):
    models = page.locator("#accuracy thead").first.locator("th").all_inner_texts()[1:]
    options = [f"--model={model}" for model in models]
    lines = liel("evaluate", "--lang", "en", "--home", sample_home, "--json", *options).stdout.splitlines()
    assert len(lines) == 5
    assert figures(page, "held-out") == [round(100 * json.loads(line)["in_kb_accuracy"], 1) for line in lines]
    assert figures(page, "markup") == [0] * 5
    assert figures(page, "mean of 2") == [value / 2 for value in figures(page, "senses")]


def test_a_datasets_text_stays_text(page):
    errors = page.locator("#errors details", has_text="markup")
    errors.locator("summary").click()
    assert errors.locator("blockquote").inner_text().count(MARKUP) == 2
    assert page.locator("img").count() == 0


def test_it_warns_against_comparison_and_draws_its_plots(page):
    caveat = page.locator(".caveat").inner_text()
    assert "published ones" in caveat and "guided" not in page.content()
    assert caveat.count("entities from") == 3
    assert page.locator("#bayes thead th").count() == 1 + 4
    assert page.locator("#calibration svg").count() == 6
    assert page.locator("#accuracy .wide svg").bounding_box()["height"] > 200
    assert "--study" in page.locator("footer").inner_text()


def test_it_reads_without_the_manual(page):
    verdict = page.locator("#verdict").inner_text()
    assert re.search(rf"en: {figures(page, 'held-out')[-1]}% .*on held-out pages", verdict)
    assert "on senses. Only 2 mentions in 2 documents: too few" in verdict
    assert verdict.count("better than") == 4
    assert {"Held-out", "NIL", *MODELS} <= set(page.locator("#terms dt").all_inner_texts())
    assert (
        page.locator("#accuracy table").first.locator("tr", has_text="senses").locator("small").count() == 0
    )
    links = [link.get_attribute("href") for link in page.locator("nav a").all()]
    assert links == [f"#{each.get_attribute('id')}" for each in page.locator("main section").all()]
    assert "#transfer" not in links
    assert page.locator("table:not(:has(tbody tr))").count() == 0


def test_each_table_of_weights_has_its_own_caption(page):
    captions = page.locator("#weights h4").all_text_contents()
    assert len(set(captions)) == page.locator("#weights .weights").count() == 3
    assert page.locator("#weights details[open] p").inner_text().startswith("shipped, trained on")


def test_nothing_runs_off_a_phones_screen(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    beyond = "[...document.querySelectorAll('main td, main svg')].filter(e => e.getBoundingClientRect().right > 390)"
    assert page.evaluate(f"{beyond}.length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize(
    ("argument", "message"),
    [("fr=news.tsv", "no dataset of a built language"), ("en=absent.tsv", "no such file")],
)
def test_mistakes_are_refused_before_any_work(argument, message, sample_home, tmp_path):
    result = liel("report", argument, "--home", sample_home, "--out", tmp_path / "report.html")
    assert result.exit_code == 1
    assert message in result.stderr
    assert "Scoring" not in result.stderr


@pytest.mark.parametrize("name", ["liel.toml", "own.csv", "gold.jsonl"])
def test_only_an_earlier_report_is_replaced(name, sample_home, tmp_path):
    gold = write_jsonl(tmp_path / "gold.jsonl", [document(*EXAMPLES["en"][0])])
    (out := tmp_path / name).write_bytes(before := gold.read_bytes())
    result = liel("report", f"en={gold}", "--home", sample_home, "--out", out)
    assert (result.exit_code, out.read_bytes()) == (1, before)
    assert f"{out} is " in result.stderr and "Scoring" not in result.stderr
