"""Decide what each piece of markup shows and links to."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from liel_assets.arrays import Array, Bools, Ints, offsets_of, ranges
from liel_assets.text.characters import Codes, decode, encode
from liel_assets.text.texts import Texts
from liel_assets.wiki.site import Site
from liel_assets.wiki.titles import Target, parse_target
from liel_assets.wiki.wikitext import scanner as markup
from liel_assets.wiki.wikitext import templates
from liel_assets.wiki.wikitext.renderer import render
from liel_assets.wiki.wikitext.scanner import END, FIRST_CHILD, KIND, LISTED, PIPES, START

LEAD_CHARACTERS = 300  # bold text that starts this early names the article
_MAX_TARGET, _MAX_TEMPLATE_NAME, _MAX_VARIANTS = 800, 40, 500

# Most targets are titles already. Each of these characters passes through `parse_target` unchanged.
_PLAIN = r"[A-Za-z0-9À-ÖØ-öø-žА-я一-鿿(),.'!?+\-–·]"
_ALREADY_A_TITLE = rf"^[A-Z0-9А-Я一-鿿]( ?{_PLAIN})*$"
_VARIANT_TEXT = re.compile(r"(?:^|[;|])\s*(?:zh|sr)(?:-(\w+))?\s*:\s*([^;]*)")
_VARIANT_ORDER = {"cn": 0, "hans": 1, None: 2, "sg": 3}


class Parsed(NamedTuple):
    """A batch of pages. `page` columns count pages of the batch from 0.

    `links` has `page, target, text, start, end, listed`, in reading order. `start` and `end` are positions in
    `prose`, or -1 for links in templates, tables, captions and references. `categories` has `page, category`,
    and `bold_names` has `page, name`.
    """

    prose: Texts
    links: pl.DataFrame
    categories: pl.DataFrame
    bold_names: pl.DataFrame
    is_disambiguation: Bools


class WikitextParser:
    """Parses the pages of one wiki. Threads may share it."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._parse_target = lru_cache(2**17)(partial(parse_target, site=site))
        characters = pl.Series([chr(code) for code in range(0x3000)])
        self._is_trail = characters.str.contains(site.link_trail or r"[^\s\S]").to_numpy(writable=True)

    def parse(self, pages: Sequence[str]) -> Parsed:
        # The kernels peek a few characters ahead, and expect a line break on both sides of a page.
        codes = encode("\n" + "\n\n".join([*pages, "   "]))
        nodes = markup.scan(codes, offsets_of(np.fromiter(map(len, pages), np.int64, len(pages)) + 2))
        kinds = nodes[:, KIND]
        page_of = np.cumsum(kinds == markup.PAGE, dtype=np.int32) - 1
        shown = _shown_by_kind(codes, nodes)

        called = np.flatnonzero(kinds == markup.TEMPLATE)
        names = _strings(codes, nodes[called, START] + 2, _head_ends(nodes[called]), _MAX_TEMPLATE_NAME)
        names = names.str.to_lowercase().str.replace_all("_", " ", literal=True).str.strip_chars()
        linking_templates = _unwrap(codes, nodes, shown, called, names)
        is_disambiguation = np.array(["__DISAMBIG__" in page for page in pages], np.bool_)
        marks = pl.select(templates.is_disambiguation_template(pl.lit(names), self._site.lang)).to_series()
        is_disambiguation[page_of[called[marks.to_numpy()]]] = True

        linking = np.sort(np.concatenate([np.flatnonzero(kinds == markup.LINK), linking_templates]))
        roles, titles = self._targets(codes, nodes[linking], shown[linking])
        shown[linking[(roles == Target.CATEGORY) | (roles == Target.HIDDEN)]] = 0
        is_article = roles == Target.ARTICLE
        # As in MediaWiki, a link that holds another link is none.
        is_article[:-1] &= nodes[linking[1:], START] >= nodes[linking[:-1], END]
        links, is_link = linking[is_article], np.zeros(len(nodes), np.bool_)
        is_link[links] = True

        out = render(codes, nodes, shown, is_link, self._is_trail)
        prose = Texts(
            out.prose, np.append(out.spans[kinds == markup.PAGE, 0], len(out.prose)).astype(np.int64)
        )
        link_table = pl.DataFrame(
            {
                "page": page_of[links],
                "target": titles.filter(is_article),
                "text": _collapse_spaces(_split(out.labels)),
                "start": out.spans[links, 0],
                "end": out.spans[links, 1],
                "listed": nodes[links, LISTED] > 0,
            }
        )
        is_category = roles == Target.CATEGORY
        categories = pl.DataFrame(
            {"page": page_of[linking[is_category]], "category": titles.filter(is_category)}
        )
        return Parsed(prose, link_table, categories, _bold_names(prose, out.bold), is_disambiguation)

    def _targets(self, codes: Codes, nodes: Array, shown: Array) -> tuple[Array, pl.Series]:
        is_template = nodes[:, KIND] == markup.TEMPLATE
        starts = np.where(is_template, shown[:, 0], nodes[:, START] + 2)
        written, firsts = _joined(
            codes, starts, np.where(is_template, shown[:, 1], _head_ends(nodes)), _MAX_TARGET
        )
        if self._site.capitalises:  # early for a to z, so that most lower-case targets are titles too
            written[firsts[written[firsts] - np.uint32(ord("a")) < 26]] -= 32
        titles = _split(written)
        roles = np.full(len(nodes), Target.ARTICLE, np.int8)
        odd = (~titles.str.contains(_ALREADY_A_TITLE) | (titles.str.len_bytes() > 255)).arg_true()
        if len(odd):
            odd_roles, odd_titles = zip(*map(self._parse_target, titles.gather(odd).to_list()), strict=True)
            roles[odd.to_numpy()] = np.frombuffer(bytes(odd_roles), np.int8)
            titles = titles.scatter(odd, pl.Series(odd_titles, dtype=pl.String))
        return roles, titles


def _shown_by_kind(codes: Codes, nodes: Array) -> Array:
    """The span that each node shows, before templates and targets are considered."""
    kinds, starts, ends = nodes[:, KIND], nodes[:, START], nodes[:, END]
    shown = np.zeros((len(nodes), 2), np.int32)
    pages = kinds == markup.PAGE
    shown[pages] = nodes[pages, START : END + 1]
    links = np.flatnonzero(kinds == markup.LINK)
    target, pipe = starts[links] + 2, nodes[links, PIPES]
    shown[links, 0] = np.where(pipe, pipe + 1, target + (codes[target] == markup.COLON))
    shown[links, 1] = ends[links] - 2
    external = np.flatnonzero(kinds == markup.EXTERNAL)
    shown[external, 1] = ends[external] - 1
    shown[external, 0] = np.minimum(nodes[external, markup.URL_END] + 1, ends[external] - 1)
    literal = kinds == markup.LITERAL
    shown[literal] = nodes[literal, START : END + 1] + [len("<nowiki>"), -len("</nowiki>")]
    for node in np.flatnonzero(kinds == markup.VARIANT).tolist():
        shown[node] = _shown_variant(codes, int(starts[node]) + 2, int(ends[node]) - 2)
    return shown


def _shown_variant(codes: Codes, start: int, end: int) -> tuple[int, int]:
    """The Simplified text of `-{zh-cn:...;zh-tw:...}-`, all of `-{text}-`, and nothing of a rule."""
    content = decode(codes[start : min(end, start + _MAX_VARIANTS)])
    if content.startswith(("H|", "T|", "-|")):
        return 0, 0
    if variants := list(_VARIANT_TEXT.finditer(content)):
        best = min(variants, key=lambda variant: _VARIANT_ORDER.get(variant[1], len(_VARIANT_ORDER)))
        return start + best.start(2), start + best.end(2)
    return start + 2 * content.startswith(("A|", "R|")), end


def _unwrap(codes: Codes, nodes: Array, shown: Array, called: Ints, names: pl.Series) -> Ints:
    """Show the text of templates that only wrap it, and return those of them that are links."""
    numbers = called[names.str.starts_with(templates.FORMATNUM).to_numpy()]
    heads = codes.take(nodes[numbers, START, None] + np.arange(_MAX_TEMPLATE_NAME + 2), mode="clip")
    shown[numbers, 0] = nodes[numbers, START] + (heads == markup.COLON).argmax(axis=1) + 1
    shown[numbers, 1] = np.where(nodes[numbers, PIPES], nodes[numbers, PIPES], nodes[numbers, END] - 2)

    is_wrapper = names.is_in(list(templates.WRAPPERS))
    wrappers = called[is_wrapper.to_numpy()]
    rules = np.array([templates.WRAPPERS[name] for name in names.filter(is_wrapper).to_list()], int).reshape(
        -1, 2
    )
    opening, closing = nodes[wrappers, PIPES + rules[:, 0] - 1], nodes[wrappers, PIPES + rules[:, 0]]
    numbered = (codes[opening + 2] == markup.EQUALS) & (codes[opening + 1] == rules[:, 0] + ord("0"))
    window = np.stack(
        [opening + 1 + 2 * numbered, np.where(closing, closing, nodes[wrappers, END] - 2)], axis=1
    )
    shown[wrappers[opening > 0]] = window[opening > 0]
    return wrappers[(opening > 0) & (rules[:, 1] > 0)]


def _head_ends(nodes: Array) -> Ints:
    """Where each target or template name ends. Markup inside leaves its first bracket, which no title has."""
    ends = np.where(nodes[:, PIPES], nodes[:, PIPES], nodes[:, END] - 2)
    return np.where(nodes[:, FIRST_CHILD], np.minimum(ends, nodes[:, FIRST_CHILD] + 2), ends)


def _bold_names(prose: Texts, bold: Array) -> pl.DataFrame:
    pages = (prose.offsets.searchsorted(bold[:, 0], side="right") - 1).astype(np.int32)
    early = bold[:, 0] - prose.starts[pages] < LEAD_CHARACTERS
    names = _collapse_spaces(_strings(prose.codes, bold[early, 0], bold[early, 1], _MAX_TARGET))
    return pl.DataFrame({"page": pages[early], "name": names})


def _strings(codes: Codes, starts: Ints, ends: Ints, limit: int) -> pl.Series:
    return _split(_joined(codes, starts, ends, limit)[0])


def _joined(codes: Codes, starts: Ints, ends: Ints, limit: int) -> tuple[Codes, Ints]:
    """The spans, each cut to `limit` and ended with a NUL, and where each starts."""
    lengths = np.clip(ends - starts, 0, limit) + 1
    joined, offsets = codes.take(ranges(starts, lengths)), offsets_of(lengths)
    joined[offsets[1:] - 1] = 0
    return joined, offsets[:-1]


def _split(terminated: Codes) -> pl.Series:
    """Strings that each end with a NUL, as a column, without making a Python string for each."""
    utf8 = decode(terminated).encode()
    ends = np.flatnonzero(np.frombuffer(utf8, np.uint8) == 0)
    offsets = np.append(0, ends - np.arange(len(ends)))
    return pl.Series(
        pa.LargeStringArray.from_buffers(
            len(ends), pa.py_buffer(offsets), pa.py_buffer(utf8.replace(b"\0", b""))
        )
    )


def _collapse_spaces(strings: pl.Series) -> pl.Series:
    return strings.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
