"""Using the web page as a person does."""

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = '<img src="x" onerror="document.title=1"><b>&amp;</b>'

_CORNERS = """(linked, [start, end]) => {
  const corner = (place, side) => {
    const nodes = document.createTreeWalker(linked, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode().length <= place) place -= nodes.currentNode.length;
    const range = new Range();
    range.setStart(nodes.currentNode, place);
    range.setEnd(nodes.currentNode, place + 1);
    const box = range.getBoundingClientRect();
    return [box[side] + (side === "left" ? 1 : -1), box.top + box.height / 2];
  };
  return [corner(start, "left"), corner(end - 1, "right")];
}"""


def link(page, text, lang="en"):
    if lang:
        page.get_by_label("Language").select_option(lang)
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Link", exact=True).click()


def highlights(page):
    return page.locator("#linked").get_by_role("button")


def shown(page):
    """Each highlighted text, with the answer that its tooltip gives."""
    return [
        tuple(each) for each in highlights(page).evaluate_all("all => all.map(e => [e.textContent, e.title])")
    ]


def answer(page, name):
    return page.locator("#candidates").get_by_role("button", name=name)


def drag_over(page, words):
    """Select the first place where these words stand in the linked text."""
    linked = page.locator("#linked")
    linked.scroll_into_view_if_needed()
    start, length = (
        len(each.encode("utf-16-le")) // 2 for each in (linked.text_content().partition(words)[0], words)
    )
    first, last = linked.evaluate(_CORNERS, [start, start + length])
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last, steps=3)
    page.mouse.up()


def download(page, kind, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=f"Download {kind}").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path
