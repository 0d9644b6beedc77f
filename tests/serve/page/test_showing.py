"""The web page in Chromium, against a real server."""

import pytest
from playwright.sync_api import expect

from liel_assets import Linker
from liel_assets.linking.linker import MODELS
from liel_assets.options import DEFAULT_THRESHOLD
from liel_assets.sample import EXAMPLES
from tests.liel_process import serving
from tests.serve.page.browsing import MARKUP, highlights, link

CITY = EXAMPLES["en"][1]


@pytest.fixture
def page(visit, server):
    return visit(server)


def assert_plain_words_for(page, links):
    evidence = {kind: 1 for each in links for kind in each.explanation.evidence}
    said = page.evaluate("async evidence => (await import('/static/reasons.js')).reasons(evidence)", evidence)
    assert said and "Other evidence" not in str(said)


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
    expect(page.locator("#help")).to_contain_text(f"The model {model} ")
    highlights(page).last.click()
    expect(page.locator("#chosen")).to_contain_text(f"{links[-1].score:.0%} sure")
    assert_plain_words_for(page, links)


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


def test_what_the_text_is_about_stands_above_it(page, english):
    text = f"{EXAMPLES['en'][0].text} Later Zelda Quist thanked Grant."
    about = english.link(text, about=True).about
    link(page, text)
    listed = page.get_by_role("list", name="About").get_by_role("button")
    expect(listed).to_have_text([each.title or f"{each.text} (unknown)" for each in about[:5]])
    assert listed.last.bounding_box()["y"] < page.locator("#linked").bounding_box()["y"]
    listed.filter(has_text="Grant").click()
    expect(highlights(page).filter(has_text="Grant").first).to_have_attribute("aria-current", "true")


def test_the_threshold_starts_at_the_default_and_can_be_raised(page, english):
    text = f"{EXAMPLES['en'][0].text} {CITY.text}"
    link(page, text)
    expect(page.get_by_label("Threshold")).to_have_value(str(DEFAULT_THRESHOLD))
    page.get_by_label("Threshold").fill("0.95")
    surer = [each.text for each in english.link(text, threshold=0.95)]
    assert 0 < len(surer) < len(english.link(text))
    expect(highlights(page)).to_have_text(surer)


def test_the_page_recovers_from_a_server_that_did_not_answer(page):
    page.route("**/page/settings*", lambda route: route.abort(), times=2)
    page.reload()
    expect(page.locator("#error")).to_contain_text("does not answer")
    with page.expect_event("requestfailed"):
        link(page, CITY.text, lang=None)
    page.get_by_role("button", name="Try again").click()
    expect(highlights(page)).to_have_text(["Omaha", "Lincoln"])
    expect(page.locator("#error")).to_be_empty()
    page.route("**/page/link", lambda route: route.abort(), times=1)
    page.get_by_label("Language").select_option("es")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("status")).to_contain_text("Spanish")


def test_adjacent_names_are_two_highlights(page):
    link(page, "李娜去过北京上海。", "zh")
    one, other = (highlights(page).filter(has_text=name).bounding_box() for name in ("北京", "上海"))
    assert other["x"] - one["x"] - one["width"] >= 3


def test_the_keyboard_is_enough(page, english):
    expect(page.get_by_label("Language")).to_have_value("auto")
    page.get_by_role("textbox", name="Text").fill(CITY.text)
    page.keyboard.press("Control+Enter")
    expect(highlights(page).first).to_be_visible()
    for key in ["Tab"] * (11 + page.locator("#about-list li").count()) + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text(english.link(CITY.text)[0].title)
    page.keyboard.press("Escape")
    expect(highlights(page).first).to_be_focused()


def test_own_entities_are_marked_and_namesakes_have_their_ids(visit, own_server):
    page = visit(own_server)
    link(page, "Quillfeather Press bought Mercury, a sailing boat with a carbon mast.")
    expect(highlights(page)).to_have_count(2)
    press, boat = highlights(page).evaluate_all("all => all.map(e => e.dataset.label)")
    assert press.endswith("own") and boat.endswith("own 006")
    highlights(page).last.click()
    expect(page.locator("#chosen")).to_contain_text("The runner-up is “Mercury (own 005)”")
    assert_plain_words_for(page, own_server.restarted("en").link("Farow Mills sold Mercury 2.", explain=True))


def test_with_no_wiki_the_page_speaks_of_the_catalogue(visit, own_server):
    with serving(own_server.home, "--entities", own_server.catalogue, "--no-wiki") as server:
        page = visit(server)
        link(page, "Nothing of ours is in Omaha.", lang=None)
        expect(page.get_by_role("status")).to_have_text("None of your entities was found.")
        said = page.locator("body").inner_text()
        assert not [word for word in ("Wikipedia", "Language", "Model", "Concepts") if word in said]
        link(page, "Farrow Mills", lang=None)
        highlights(page).first.click()
        page.get_by_role("searchbox").fill("quillfeather press")
        page.keyboard.press("Enter")
        expect(highlights(page)).to_have_attribute("title", "Quillfeather Press (own Detroit)")


def test_no_names_and_refusals_are_explained(page):
    link(page, " \n", "auto")
    expect(page.get_by_role("status")).to_contain_text("no text yet")
    link(page, "...")
    expect(page.get_by_role("status")).to_contain_text("No names found")
    page.get_by_role("textbox", name="Text").evaluate(
        "box => { box.style.display = 'none'; box.value = '字'.repeat(7e5) }"
    )
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.locator("#error")).to_contain_text("over the limit")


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
