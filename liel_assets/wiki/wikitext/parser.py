"""Decide what each piece of markup shows and links to."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from liel_assets.compute.arrays import Array, Bools, Ints, offsets_of, ranges
from liel_assets.text.characters import Codes, decode, encode
from liel_assets.text.texts import Texts
from liel_assets.text.titles import DOTTED_I_LANGUAGES
from liel_assets.wiki.site import QUOTATION_MARKS, Site
from liel_assets.wiki.stretches import take_stretches
from liel_assets.wiki.titles import LinkKind, parse_target
from liel_assets.wiki.wikitext import scanner as markup
from liel_assets.wiki.wikitext import templates
from liel_assets.wiki.wikitext.lead import Lead, read_lead
from liel_assets.wiki.wikitext.renderer import MarkedPages, Rendered, render
from liel_assets.wiki.wikitext.scanner import END, FIRST_CHILD, FIRST_PIPE, KIND, LISTED, START
from liel_assets.wiki.wikitext.wrappers import Unwrapper

_OPENING_CHARACTERS = 2000  # the lead is looked for in this much of a page's prose
_MAX_TARGET, _MAX_TEMPLATE_NAME, _MAX_VARIANTS = 800, 40, 500

# Most targets are titles already. Each of these characters passes through `parse_target` unchanged.
_PLAIN = r"[A-Za-z0-9À-ÖØ-öø-žА-я一-鿿(),.'’!?&/+\-–·]"
_ALREADY_A_TITLE = rf"^[A-Z0-9А-Я一-鿿]( ?{_PLAIN})*$"
_ANY_TITLE = "X"
_PROPERTY_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]++::)++\s*+([^\[\]|\n]*+)(\|[^\[\]]*+)?\]\]")
_VARIANT_TEXT = re.compile(r"(?:^|[;|])\s*(?:zh|sr)(?:-(\w+))?\s*:\s*([^;]*)")
_ONE_WAY_RULE = re.compile(r"=>\s*(?:zh|sr)[\w-]*\s*:")
_VARIANT_ORDER = {"cn": 0, "hans": 1, None: 2, "sg": 3}


class Parsed(NamedTuple):
    """A batch of pages. `page` columns count pages of the batch from 0.

    `links` has `page, target, text, start, end, listed`, in reading order. `start` and `end` are positions in
    `prose`, or -1 for links in templates, tables, captions and references. `categories` has `page, category`,
    and `templates` has `page, template`: each page's distinct templates, in lower case. `language_links` has
    `page, position, lang, title`. `lead_lengths` counts the characters of each page's prose before its first heading.
    """

    prose: Texts
    links: pl.DataFrame
    categories: pl.DataFrame
    language_links: pl.DataFrame
    templates: pl.DataFrame
    leads: list[Lead]
    lead_lengths: Ints
    is_disambiguation: Bools


class WikitextParser:
    """Parses the pages of one wiki. Threads may share it."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._unwrap = Unwrapper(site.lang)
        self._parse_target = lru_cache(2**17)(partial(parse_target, site=site))
        characters = pl.Series([chr(code) for code in range(0x3000)])
        self._is_trail = characters.str.contains(site.link_trail or r"[^\s\S]").to_numpy(writable=True)
        self._is_trail[list(map(ord, QUOTATION_MARKS))] = False

    def parse(self, pages: Sequence[str]) -> Parsed:
        pages = [self._unwrap(page) for page in pages]
        if self._site.is_semantic:
            pages = [_PROPERTY_LINK.sub(_without_properties, page) for page in pages]
        if self._site.link_prefix:
            pages = list(map(self._with_prefixes_in_links, pages))
        # The kernels peek a few characters ahead, and expect a line break on both sides of a page.
        codes = encode("\n" + "\n\n".join([*pages, "   "]))
        nodes = markup.scan(codes, offsets_of(np.fromiter(map(len, pages), np.int64, len(pages)) + 2))
        kinds, firsts = nodes[:, KIND].copy(), codes.take(nodes[:, START])
        page_of = np.cumsum(kinds == markup.PAGE, dtype=np.int32) - 1
        shown = _shown_by_kind(codes, nodes)

        called = np.flatnonzero(kinds == markup.TEMPLATE)
        names = _strings(codes, nodes[called, START] + 2, _head_ends(nodes[called]), _MAX_TEMPLATE_NAME)
        names = names.str.to_lowercase().str.replace_all("_", " ", literal=True).str.strip_chars()
        is_disambiguation = np.zeros(len(pages), np.bool_)
        switches = np.flatnonzero((kinds == markup.MARK) & (firsts == markup.UNDERSCORE))
        for node, (start, end) in zip(switches, nodes[switches, START : END + 1].tolist(), strict=True):
            is_disambiguation[page_of[node]] |= decode(codes[start:end]) == "__DISAMBIG__"
        marks = pl.select(templates.is_disambiguation_template(pl.lit(names), self._site.lang)).to_series()
        is_disambiguation[page_of[called[marks.to_numpy()]]] = True

        linking = np.flatnonzero(kinds == markup.LINK)
        roles, titles = self._link_targets(codes, nodes[linking])
        shown[linking[(roles != LinkKind.ARTICLE) & (roles != LinkKind.TEXT)]] = 0
        is_article = roles == LinkKind.ARTICLE
        # As in MediaWiki, a link that holds another link is none.
        is_article[:-1] &= nodes[linking[1:], START] >= nodes[linking[:-1], END]
        links, is_link = linking[is_article], np.zeros(len(nodes), np.bool_)
        is_link[links] = True

        out = render(MarkedPages(codes, nodes, shown, is_link, self._is_trail))
        prose = Texts(
            out.prose, np.append(out.spans[kinds == markup.PAGE, 0], len(out.prose)).astype(np.int64)
        )
        link_table = pl.DataFrame(
            {
                "page": page_of[links],
                "target": titles.filter(is_article),
                "text": _split(out.labels, collapse_spaces=True),
                "start": out.spans[links, 0],
                "end": out.spans[links, 1],
                "listed": nodes[links, LISTED] > 0,
            }
        )
        is_category = roles == LinkKind.CATEGORY
        categories = pl.DataFrame(
            {"page": page_of[linking[is_category]], "category": titles.filter(is_category)}
        )
        is_foreign = roles == LinkKind.LANGUAGE
        foreign = titles.filter(is_foreign).str.splitn(":", 2).struct.rename_fields(["lang", "title"])
        language_links = foreign.struct.unnest().with_columns(
            page=page_of[linking[is_foreign]], position=linking[is_foreign]
        )
        used = pl.DataFrame({"page": page_of[called], "template": names}).unique(maintain_order=True)
        lengths = _lead_lengths(prose, out, kinds, firsts)
        leads = _leads(prose, lengths, out, kinds, firsts)
        return Parsed(prose, link_table, categories, language_links, used, leads, lengths, is_disambiguation)

    def _with_prefixes_in_links(self, page: str) -> str:
        """`a[[b]]` as `[[b|ab]]`, and `a[[b|c]]` as `[[b|ac]]`, where `b` is an article."""

        def join(link: re.Match[str]) -> str:
            prefix, target, pipe = link.groups()
            if self._parse_target(target)[0] != LinkKind.ARTICLE:
                return link[0]
            return f"[[{target}|{prefix}{'' if pipe else target.removeprefix(':')}"

        letter = self._site.link_prefix
        return re.sub(rf"(?<!{letter})({letter}++)\[\[([^\[\]{{}}|\n]++)(?:(\|)|(?=\]\]))", join, page)

    def _link_targets(self, codes: Codes, nodes: Array) -> tuple[Array, pl.Series]:
        written, firsts = _terminated(codes, nodes[:, START] + 2, _head_ends(nodes), _MAX_TARGET)
        if self._site.capitalises:  # early for a to z, so that most lower-case targets are titles too
            if self._site.lang in DOTTED_I_LANGUAGES:
                written[firsts[written[firsts] == ord("i")]] = ord("İ")
            written[firsts[written[firsts] - np.uint32(ord("a")) < 26]] -= 32
        return self.targets(_split(written))

    def targets(self, titles: pl.Series) -> tuple[Array, pl.Series]:
        """`parse_target` for a column."""
        roles = np.full(len(titles), LinkKind.ARTICLE, np.int8)
        odd = (~titles.str.contains(_ALREADY_A_TITLE) | (titles.str.len_bytes() > 255)).arg_true()
        if len(odd):
            # A prefix does the same to any title, so all such targets share one answer in the cache.
            written = titles.gather(odd)
            prefix, rest = written.str.splitn(":", 2).struct.unnest()
            is_prefixed = prefix.str.contains(r"^[\p{L}-]+$") & rest.str.contains(_ALREADY_A_TITLE).fill_null(
                False
            )
            is_prefixed &= written.str.len_bytes() < 250
            asked = (prefix + f":{_ANY_TITLE}").zip_with(is_prefixed, written)
            odd_roles, odd_titles = zip(*map(self._parse_target, asked.to_list()), strict=True)
            roles[odd.to_numpy()] = np.frombuffer(bytes(odd_roles), np.int8)
            found = pl.Series(odd_titles, dtype=pl.String)
            found = (found.str.strip_suffix(_ANY_TITLE) + rest).zip_with(is_prefixed & (found != ""), found)
            titles = titles.clone().scatter(odd, found)
        return roles, titles


def _without_properties(link: re.Match[str]) -> str:
    """`[[Lives in::Karsh Keep|Greyhold]]` as a plain link. A number or an address names no page."""
    value, label = link[1], link[2] or ""
    if any(map(str.isalpha, value)) and "://" not in value:
        return f"[[:{value}{label}]]"
    return label[1:] or value


def _shown_by_kind(codes: Codes, nodes: Array) -> Array:
    """The span that each node shows, before targets are considered."""
    kinds, starts, ends = nodes[:, KIND], nodes[:, START], nodes[:, END]
    shown = np.zeros((len(nodes), 2), np.int32)
    pages = kinds == markup.PAGE
    shown[pages] = nodes[pages, START : END + 1]
    links = np.flatnonzero(kinds == markup.LINK)
    target, pipe = starts[links] + 2, nodes[links, FIRST_PIPE]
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
    flags, has_flags, _ = content.partition("|")
    if has_flags and not {"H", "T", "-"}.isdisjoint(flags.replace(" ", "").split(";")):
        return 0, 0
    if _ONE_WAY_RULE.search(content) and not _VARIANT_TEXT.search(content):
        return 0, 0
    if variants := list(_VARIANT_TEXT.finditer(content)):
        best = min(variants, key=lambda variant: _VARIANT_ORDER.get(variant[1], len(_VARIANT_ORDER)))
        return start + best.start(2), start + best.end(2)
    return start + 2 * content.startswith(("A|", "R|")), end


def _head_ends(nodes: Array) -> Ints:
    """Where each target or template name ends. Markup inside leaves its first bracket, which no title has."""
    ends = np.where(nodes[:, FIRST_PIPE], nodes[:, FIRST_PIPE], nodes[:, END] - 2)
    return np.where(nodes[:, FIRST_CHILD], np.minimum(ends, nodes[:, FIRST_CHILD] + 2), ends)


def _lead_lengths(prose: Texts, out: Rendered, kinds: Ints, first: Codes) -> Ints:
    """The lead ends at the first heading that has prose before it."""
    places = out.spans[:, 0]
    headings = places[(places >= 0) & (kinds == markup.LINE) & (first == markup.EQUALS)]
    next_heading = np.append(headings, len(prose.codes))[headings.searchsorted(prose.starts, side="right")]
    return np.minimum(prose.ends, next_heading) - prose.starts


def _leads(prose: Texts, lengths: Ints, out: Rendered, kinds: Ints, first: Codes) -> list[Lead]:
    """From each node's kind and first character."""
    places = out.spans[:, 0]
    in_prose = places >= 0
    is_indent = (kinds == markup.MARK) & (
        (first == markup.COLON) | (first == markup.STAR) | (first == markup.HASH)
    )
    ends = prose.starts + np.minimum(lengths, _OPENING_CHARACTERS)
    is_bold = out.emphasis[:, 2] > 0
    tables = (out.emphasis[is_bold, :2], out.emphasis[~is_bold, :2], places[in_prose & is_indent, None])
    bold, italic, indents = (_rows_within(table, prose.starts, ends) for table in tables)
    return [
        read_lead(decode(prose.codes[start:end]), bold[page], italic[page], [at for (at,) in indents[page]])
        for page, (start, end) in enumerate(zip(prose.starts.tolist(), ends.tolist(), strict=True))
    ]


def _rows_within(table: Array, starts: Ints, ends: Ints) -> list[list[Any]]:
    """For each stretch, the rows of a sorted table of places that start in it, counted from its start."""
    firsts = table[:, 0].searchsorted(starts)
    counts = np.maximum(table[:, 0].searchsorted(ends) - firsts, 0)
    rows = (table[ranges(firsts, counts)] - starts.repeat(counts)[:, None]).tolist()
    return [rows[first:stop] for first, stop in pairwise(offsets_of(counts).tolist())]


def _strings(codes: Codes, starts: Ints, ends: Ints, limit: int) -> pl.Series:
    return _split(_terminated(codes, starts, ends, limit)[0])


def _terminated(codes: Codes, starts: Ints, ends: Ints, limit: int) -> tuple[Codes, Ints]:
    """The spans, each cut to `limit` and ended with a NUL, and where each starts."""
    lengths = np.clip(ends - starts, 0, limit) + 1
    found, offsets = take_stretches(codes, starts, starts + lengths), offsets_of(lengths)
    found[offsets[1:] - 1] = 0
    return found, offsets[:-1]


def _split(terminated: Codes, collapse_spaces: bool = False) -> pl.Series:
    """Strings that each end with a NUL, as a column, without making a Python string for each."""
    joined = pl.Series([decode(terminated)])
    if collapse_spaces:
        joined = joined.str.replace_all(r"\s{2,}|[^\S ]", " ")
    strings = joined.str.split("\0").explode(empty_as_null=False)[:-1]
    return strings.str.strip_chars() if collapse_spaces else strings
