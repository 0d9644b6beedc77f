"""Fixing links in Chromium, against a real server."""

import pytest
from playwright.sync_api import expect

from liel_assets.evaluation.formats.jsonl import read_documents
from tests.liel_process import serving
from tests.serve.page.browsing import MARKUP, answer, download, drag_over, highlights, link, shown

TEXT = "😀 From Omaha to Lincoln, then Lincoln again, with the night owl of Big Town."
PHONE = {"viewport": {"width": 360, "height": 680}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def page(visit, own_server):
    opened = visit(own_server)
    link(opened, TEXT)
    expect(highlights(opened)).to_have_text(["Omaha", "Lincoln", "Lincoln", "Big Town"])
    return opened


def choose(page, name, words=None):
    if words:
        page.get_by_role("searchbox").fill(words)
    answer(page, name).click()
    expect(answer(page, name)).to_have_attribute("aria-pressed", "true")


def listed(page):
    return page.get_by_role("region", name="Your fixes").get_by_role("listitem")


@pytest.mark.parametrize("width", [1240, 360])
def test_a_missed_name_can_be_selected_and_searched_for(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    drag_over(page, " night owl")
    page.get_by_role("button", name="Link “night owl”").click()
    page.get_by_role("searchbox").fill("zzyzx")
    expect(page.get_by_text("Nothing is called “zzyzx”")).to_be_in_viewport()
    choose(page, "Abraham Lincoln", "abraham lincoln")
    assert shown(page)[3] == ("night owl", "Abraham Lincoln")
    expect(highlights(page).nth(3)).to_have_attribute("data-label", "person · fixed")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("visit", [PHONE], indirect=True)
def test_on_a_phone_a_selection_can_grow_over_names_and_lines(page):
    words = "Lincoln, then Lincoln again, with the night owl of"
    drag_over(page, words)
    page.get_by_role("button", name=f"Link “{words}”").tap()
    expect(highlights(page)).to_have_text(["Omaha", words, "Big Town"])


def test_other_edges_can_be_chosen_with_the_keyboard(page):
    page.get_by_role("textbox", name="Text").focus()
    for key in ["Control+End", "ArrowLeft", *["Shift+ArrowLeft"] * 4]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Link “Town”")).to_be_visible()
    for key in ["Tab", "Enter", "Tab", "Tab", "Tab"]:
        page.keyboard.press(key)
    page.keyboard.type("006\n")
    expect(highlights(page).last).to_have_attribute("title", "Mercury (own 006)")
    assert [text for text, _ in shown(page)] == ["Omaha", "Lincoln", "Lincoln", "Town"]


def test_a_fix_holds_here_or_everywhere_at_once_and_says_so(page):
    before = shown(page)
    highlights(page).nth(2).click()
    choose(page, "Lincoln (film)", "Lincoln (film)")
    assert shown(page)[1:3] == [before[1], ("Lincoln", "Lincoln (film)")]
    page.get_by_label("Everywhere").check()
    expect(highlights(page).nth(1)).to_have_attribute("title", "Lincoln (film)")
    expect(listed(page)).to_have_count(1)

    highlights(page).nth(1).click()
    expect(page.locator("#details h2")).to_have_text("Lincoln (film)")
    expect(page.locator("#decided")).to_contain_text("Your fix decided this. It holds wherever")
    expect(page.locator("#chosen")).not_to_contain_text("%")
    page.get_by_role("button", name="Remove this fix").click()
    expect(listed(page)).to_have_count(0)
    assert shown(page) == before
    highlights(page).last.click()
    expect(page.locator("#decided")).to_contain_text("One of the server’s corrections")


def test_a_restarted_server_shows_what_the_page_showed(page, visit, own_server, tmp_path):
    highlights(page).nth(0).click()
    choose(page, "Not a name")
    highlights(page).nth(1).click()
    page.get_by_label("Everywhere").check()
    choose(page, "Something that liel does not know")
    highlights(page).nth(2).click()
    page.get_by_label("Only here").check()
    expect(listed(page)).to_have_count(3)
    page.get_by_role("searchbox").fill("Detroit")
    expect(answer(page, "Quillfeather Press (own Detroit)")).to_be_visible()
    answer(page, "city in Michigan").click()
    expect(page.locator("#details h2")).to_have_text("Detroit")
    expected = [
        ("Omaha", "Not a name"),
        ("Lincoln", "Unknown entity"),
        ("Lincoln", "Detroit"),
        ("Big Town", "Omaha, Nebraska"),
    ]
    assert shown(page) == expected

    [labelled] = read_documents(download(page, "labels", tmp_path))
    assert [(TEXT[slice(*each.span)], each.entity) for each in labelled.mentions] == [
        ("Lincoln", None),
        *expected[2:],
    ]
    options = ("--entities", own_server.catalogue, "--corrections", download(page, "corrections", tmp_path))
    with serving(own_server.home, *options) as restarted:
        link(again := visit(restarted), TEXT)
        expect(highlights(again)).to_have_count(4)
        assert shown(again) == expected


def test_fixes_stay_listed_and_are_not_lost_unawares(page, tmp_path):
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    highlights(page).first.click()
    choose(page, "Not a name")
    link(page, f"{TEXT} That was all.")
    expect(highlights(page).first).to_have_attribute("title", "Not a name")
    link(page, "Omaha is elsewhere.")
    expect(listed(page)).to_contain_text(["not used in this text"])
    page.reload()
    expect(page.get_by_text("will be lost")).to_be_visible()
    download(page, "corrections", tmp_path)
    expect(page.get_by_text("will be lost")).to_be_hidden()
    page.reload()
    assert warnings == ["beforeunload"]
    page.get_by_role("button", name="Remove the fix of Omaha").click()
    expect(listed(page)).to_have_count(0)


def test_the_users_text_stays_text(page):
    link(page, f"{MARKUP} They left Norvale.")
    highlights(page).filter(has_text="Norvale").click()
    for place in ("#details h2", "#description", "#candidates"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    answer(page, MARKUP).click()
    expect(listed(page)).to_contain_text([f"Norvale → {MARKUP}"])
    expect(listed(page)).to_contain_text(["<b>&amp;</b> They left"])
    assert page.locator("img, b, #details a").count() == 0
