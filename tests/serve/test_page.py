"""The web page in Chromium, against a real server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from liel_assets import Linker
from liel_assets.sample import EXAMPLES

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
    expect(page.locator("#candidates th")).to_have_text([each.title for each in city.candidates])
    expect(page.locator("#evidence th")).to_have_count(len(city.explanation.evidence))


def test_the_keyboard_is_enough(page, english):
    expect(page.get_by_label("Language")).to_have_value("en")
    page.get_by_role("textbox", name="Text").fill(CITY.text)
    page.keyboard.press("Control+Enter")
    expect(highlights(page).first).to_be_visible()
    for key in ["Tab"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text(english.link(CITY.text)[0].title)


def test_titles_and_descriptions_stay_text(page):
    def with_markup(route):
        reply = route.fetch().json()
        for mention in reply["mentions"]:
            mention.update(title=MARKUP, url="javascript:void 0", candidates=[{"title": MARKUP, "score": 1}])
            mention["explanation"]["runner_up"] = MARKUP
        route.fulfill(json=reply)

    page.route("**/link", with_markup)
    page.route("**/entity?*", lambda route: route.fulfill(json={"description": MARKUP}))
    link(page, CITY.text)
    highlights(page).first.click()
    for place in ("#details h2", "#description", "#candidates th"):
        expect(page.locator(place)).to_have_text(MARKUP)
    assert page.locator("img, b, #details a").count() == 0


def test_no_names_and_refusals_are_explained(page):
    link(page, "...")
    expect(page.get_by_role("status")).to_contain_text("No names found")
    page.get_by_role("textbox", name="Text").evaluate(
        "box => { box.style.display = 'none'; box.value = '字'.repeat(7e5) }"
    )
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("over the limit")


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 320, "height": 640})
    link(page, f"{CITY.text} {'w' * 200}")
    highlights(page).first.click()
    expect(page.locator("#details h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
