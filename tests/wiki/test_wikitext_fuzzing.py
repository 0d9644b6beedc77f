"""Properties that hold for any page.

Run them with NUMBA_BOUNDSCHECK=1 and a fresh NUMBA_CACHE_DIR to check the kernels' reads too.
"""

from random import Random

import polars as pl
import pytest

from liel_assets.wiki.titles import LinkKind, parse_target
from liel_assets.wiki.wikitext.parser import _ALREADY_A_TITLE, WikitextParser
from tests.wiki.sites import site_of

PIECES = [
    *"[]{}<>|-=*#:;!&'_/ \n\n\tab😀北",
    *("[[", "]]", "[[", "]]", "{{", "}}", "{{{", "}}}", "\n{|", "\n|}", "\n|", "\n==", "\n*", "-{", "}-", "''", "'''"),
    *("<!--", "-->", "<ref>", "</ref>", "<ref/>", "<nowiki>", "</nowiki>", "<math>", "</math>", "<br>", "<p"),
    *("[[Oslo]]", "[[Oslo|", "[[File:", "[[Category:", "[http://a ", "[//", "__A__", "&amp;", "&#", "&#10;", "&#x41;"),
    *("{{nowrap|", "{{tsl|a|b|", "{{le|", "{{formatnum:", "1=", "zh-cn:", "{{a}}"),
]  # fmt: skip


def by_page(parsed):
    prose = parsed.prose
    found = [["".join(map(chr, prose.codes[a:b]))] for a, b in zip(prose.starts, prose.ends, strict=True)]
    for page, target, text, start, end, _ in parsed.links.iter_rows():
        if start >= 0:
            assert prose.starts[page] <= start <= end <= prose.ends[page] + 1
        found[page].append((target, text, start - prose.starts[page] if start >= 0 else None, end - start))
    for page, name in parsed.categories.rows():
        found[page].append(name)
    return [[*each, [lead]] for each, lead in zip(found, parsed.leads, strict=True)]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("seed", range(3))
def test_a_page_reads_alike_whatever_its_neighbours_and_links_lie_where_they_say(lang, seed):
    random, site = Random(seed), site_of(lang)
    pages = ["".join(random.choices(PIECES, k=random.randrange(40))) for _ in range(3000)]
    parser = WikitextParser(site)
    found = by_page(parser.parse(pages))
    for page, ours, reversed_ in zip(pages, found, by_page(parser.parse(pages[::-1]))[::-1], strict=True):
        assert ours == reversed_, page
        prose, *links = ours
        for target, text, start, length in (each for each in links if isinstance(each, tuple)):
            assert not set(target) & set("<>[]{}|#\n"), page
            assert start is None or "".join(prose[start : start + length].split()) == "".join(text.split()), (
                page
            )


def test_a_page_of_one_piece_repeated_fits_the_buffers():
    parser = WikitextParser(site_of("en"))
    for piece in set(PIECES):
        parsed = parser.parse([piece * 2000])
        assert len(parsed.prose) == 1
        assert len(parsed.links) == (2000 if piece == "[[Oslo]]" else 0)


def test_deep_nesting_needs_no_recursion():
    page = "{{a|" * 50_000 + "[[Oslo]]" + "}}" * 50_000
    assert WikitextParser(site_of("en")).parse([page]).links["target"].to_list() == ["Oslo"]


def test_targets_taken_as_titles_unread_are_titles():
    characters = [chr(code) for code in range(0xD800)]
    targets = pl.Series([form.format(each) for each in characters for form in ("{}a", "A{}", "A{} b")])
    shortcut, site = targets.filter(targets.str.contains(_ALREADY_A_TITLE)), site_of("en")
    assert len(shortcut) > 1000
    assert [each for each in shortcut if parse_target(each, site) != (LinkKind.ARTICLE, each)] == []


@pytest.mark.parametrize("lang", ["en", "es", "zh"])
def test_targets_that_share_a_prefix_are_read_as_each_alone(lang):
    prefixes = [
        "Category",
        "categoría",
        "File",
        "en",
        "es",
        "zh-yue",
        "w",
        "wikt",
        "Alien",
        "http",
        "",
        "A_b",
        "%41",
    ]
    rests = ["X", "XX", "Fox", "fox", " Fox", "Fox#Diet", "de:Fuchs", "//fox", "狐", "", "F" * 244, "F" * 256]
    targets, site = [f"{prefix}:{rest}" for prefix in prefixes for rest in rests], site_of(lang)
    kinds, titles = WikitextParser(site).targets(pl.Series(targets))
    assert list(zip(kinds, titles, strict=True)) == [parse_target(target, site) for target in targets]
