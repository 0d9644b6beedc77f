"""The web page in Chromium, against a real server."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from liel_assets import Linker
from liel_assets.evaluation.formats.jsonl import read_documents
from liel_assets.linking.linker import MODELS
from liel_assets.sample import EXAMPLES
from tests.liel_process import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
CITY = EXAMPLES["en"][1]
MARKUP = '<img src="x" onerror="document.title=1"><b>&amp;</b>'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser, server):
    """The page, which must ask no other host for anything and raise no error."""
    with browser.new_context() as context:
        opened, requested, errors = context.new_page(), [], []
        opened.on("request", lambda request: requested.append(request.url))
        opened.on("pageerror", lambda error: errors.append(error))
        opened.goto(server.address)
        yield opened
    assert all(url.startswith(server.address) for url in requested)
    assert errors == []


def link(page, text, lang="en"):
    page.get_by_label("Language").select_option(lang)
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Link", exact=True).click()


def highlights(page):
    return page.get_by_role("region", name="Links").get_by_role("button")


@pytest.mark.parametrize("lang", EXAMPLES)
def test_highlights_cover_the_mentions_and_the_text_stays_text(page, sample_home, lang):
    text = f"👩‍👩‍👧 𠮷 e\u0301 {MARKUP}\n\n{EXAMPLES[lang][1].text}"
    link(page, text, lang)
    names = [each.text for each in Linker.open(lang, home=sample_home).link(text)]
    assert names
    expect(highlights(page)).to_have_text(names)
    assert page.locator("#linked").text_content() == text
    assert page.locator("img, b").count() == 0


def test_a_click_shows_description_rivals_and_evidence(page, english):
    link(page, CITY.text)
    highlights(page).filter(has_text=CITY.name).click()
    details, entity = page.get_by_role("complementary"), english.entity(CITY.title)
    expect(details.get_by_role("link", name=CITY.title)).to_have_attribute("href", entity.url)
    assert entity.description
    expect(details).to_contain_text(entity.description)
    [city] = (each for each in english.link(CITY.text, top=5, explain=True) if each.text == CITY.name)
    expect(page.locator("#candidates span")).to_contain_text([each.title for each in city.candidates])
    expect(page.locator("#reasons li").first).to_contain_text("to this answer")
    expect(page.locator("#evidence")).to_be_hidden()
    page.get_by_text("Show the numbers").click()
    expect(page.locator("#evidence th:visible")).to_have_count(len(city.explanation.evidence))


@pytest.mark.parametrize("model", MODELS)
def test_each_model_can_be_chosen_and_has_plain_words_for_its_evidence(page, sample_home, model):
    link(page, CITY.text)
    page.get_by_label("Model").select_option(model)
    links = Linker.open("en", sample_home, model).link(CITY.text, explain=True)
    highlights(page).last.click()
    expect(page.locator("#chosen")).to_contain_text(f"{links[-1].score:.0%} sure")
    evidence = {kind: 1 for each in links for kind in each.explanation.evidence}
    said = page.evaluate("async evidence => (await import('/static/reasons.js')).reasons(evidence)", evidence)
    assert len(said) == len(evidence) and "Other evidence" not in str(said)


def test_types_have_a_word_and_a_colour_and_can_be_filtered(page, english):
    text = f"{EXAMPLES['en'][0].text} {CITY.text}"
    links = english.link(text)
    link(page, text)
    expect(highlights(page)).to_have_count(len(links))
    style = (
        "all => all.map(e => [getComputedStyle(e, '::after').content, getComputedStyle(e).borderBottomColor])"
    )
    words, colours = zip(*highlights(page).evaluate_all(style), strict=True)
    assert list(words) == [f'"\u2060{each.type}"' if each.type else "none" for each in links]
    assert len(set(colours)) == len(set(words)) > 1
    page.get_by_label("place", exact=True).uncheck()
    expect(highlights(page)).to_have_text([each.text for each in links if each.type != "place"])


def test_what_is_shown_matches_the_inputs_and_they_are_kept(page, server):
    link(page, CITY.text, "auto")
    expect(page.get_by_role("status")).to_contain_text("English")
    page.get_by_role("textbox", name="Text").press_sequentially("!")
    expect(highlights(page)).to_have_count(0)
    link(page, EXAMPLES["es"][0].text, "en")
    page.get_by_label("Language").select_option("es")
    expect(page.get_by_role("status")).to_contain_text("Spanish")
    names = highlights(page).all_text_contents()
    page.goto(f"{server.address}/health")
    page.go_back()
    expect(page.get_by_label("Language")).to_have_value("es")
    expect(highlights(page)).to_have_text(names)


def test_fixes_download_as_files_that_liel_reads(page, sample_home, tmp_path):
    link(page, CITY.text)
    highlights(page).filter(has_text="Omaha").click()
    page.get_by_label("Not a name").check()
    highlights(page).filter(has_text=CITY.name).click()
    page.get_by_role("radio", name="Abraham Lincoln").check()
    page.get_by_label("Another title").fill("detroit")
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="Detroit")).to_be_checked()
    page.reload()
    for kind in ("labels", "corrections"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download {kind}").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    corrected = Linker.open("en", sample_home, corrections=tmp_path / "corrections-en.csv").link(CITY.text)
    assert [(each.text, each.title) for each in corrected] == [(CITY.name, "Detroit")]
    [labelled] = read_documents(tmp_path / "labels-en.jsonl")
    assert [(each.span, each.entity) for each in labelled.mentions] == [
        ((corrected[0].start, corrected[0].end), "Detroit")
    ]


def test_adjacent_names_are_two_highlights(page):
    link(page, "李娜去过北京上海。", "zh")
    one, other = (highlights(page).filter(has_text=name).bounding_box() for name in ("北京", "上海"))
    assert other["x"] - one["x"] - one["width"] >= 3


def test_the_keyboard_is_enough(page, english):
    expect(page.get_by_label("Language")).to_have_value("auto")
    page.get_by_role("textbox", name="Text").fill(CITY.text)
    page.keyboard.press("Control+Enter")
    expect(highlights(page).first).to_be_visible()
    for key in ["Tab"] * 10 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text(english.link(CITY.text)[0].title)
    page.keyboard.press("Escape")
    expect(highlights(page).first).to_be_focused()


def test_a_catalogues_text_stays_text(page, sample_home, tmp_path):
    entry = {
        "id": MARKUP,
        "name": MARKUP,
        "aliases": ["Norvale"],
        "description": MARKUP,
        "url": "javascript:void 0",
    }
    (tmp_path / "own.jsonl").write_text(json.dumps(entry))
    with serving(sample_home, "--entities", tmp_path / "own.jsonl") as client:
        other = page.context.new_page()
        other.goto(client.address)
        link(other, "They left Norvale.")
        highlights(other).first.click()
        for place in ("#details h2", "#description", "#candidates"):
            expect(other.locator(place)).to_contain_text(MARKUP)
        assert other.locator("img, b, #details a").count() == 0
        other.close()


def test_no_names_and_refusals_are_explained(page):
    link(page, "...")
    expect(page.get_by_role("status")).to_contain_text("No names found")
    page.get_by_role("textbox", name="Text").evaluate(
        "box => { box.style.display = 'none'; box.value = '字'.repeat(7e5) }"
    )
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("over the limit")


@pytest.mark.parametrize("width", [320, 390])
def test_on_a_phone_the_text_and_the_panel_are_both_usable(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    link(page, f"{'w' * 200} {CITY.text * 6}")
    panel = page.get_by_role("complementary")
    for name in (highlights(page).first, highlights(page).last):
        name.click()
        box = name.bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= panel.bounding_box()["y"]
        expect(page.locator("#details h2")).to_be_in_viewport()
        panel.evaluate("panel => panel.scrollTop = 1000")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport()
    page.get_by_role("button", name="Close").click()
    expect(panel).to_be_hidden()
