"""Train the tagger that finds names in a script without case, on the wiki's prose and its typed titles."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from liel_assets.build.types.classifier import fit
from liel_assets.compute.arrays import Ints, find, pack, rows_at
from liel_assets.compute.parallel import ordered_map
from liel_assets.compute.progress import Facts
from liel_assets.linking.batches.sections import batched
from liel_assets.linking.mentions import tagging
from liel_assets.linking.mentions.proposals import Proposals, propose
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.spans import best_apart
from liel_assets.linking.types.features import Features
from liel_assets.store.index import NAME_TAGGER_FILE, Index
from liel_assets.store.rows import save_array
from liel_assets.store.types import OTHER, PERSON, UNKNOWN, stored_weights
from liel_assets.text.characters import is_mostly_cased
from liel_assets.text.texts import Texts

MIN_NAMES = 1000  # in the prose; with fewer, names are found by the dictionary alone
MAX_CHARACTERS = 500_000
TITLES_OF_A_TYPE = 8000
RATE, DROPOUT = 0.2, 0.25
_NAME_PROBABILITY, _TERM_PROBABILITY = 0.03, 0.25  # of an unlinked phrase being a link elsewhere

_SURE_PROBABILITY = 0.85  # a phrase that is so often a link is a name, whatever its type

_QUALIFIER = re.compile(r" ?[(（].*")
_NAME_PARTS = re.compile(r"[ ·・]")
_TITLE_MARKS = ("《》", "『』", "〈〉", "«»")


class _Name(NamedTuple):
    """A span of a text. Its `type` is `OTHER` for the title of a work, and `UNKNOWN` if it may be no name."""

    start: int
    end: int
    type: int
    is_known: bool = True


class _Marked(NamedTuple):
    text: str
    names: list[_Name]


def write_name_tagger(folder: Path, prose: pl.DataFrame, threads: int = 1) -> Facts:
    """Add the weights to an index. `prose` has pages with the `starts`, `ends` and `targets` of their links."""
    save_array(folder / NAME_TAGGER_FILE, np.zeros((0, 4), np.int8))
    prose = prose.filter(pl.col("prose").str.len_chars().cum_sum() < MAX_CHARACTERS)
    if 2 * sum(map(is_mostly_cased, prose["prose"])) >= len(prose):
        return {"rows": 0}
    index, random = Index(folder), Random(0)
    rows = batched((row, len(row[0]), 0) for row in prose.iter_rows())
    marked, batches = zip(*ordered_map(partial(_marked_pages, index), rows, threads), strict=True)
    pages = list(chain(*marked))
    if sum(name.type != UNKNOWN for page in pages for name in page.names) < MIN_NAMES:
        return {"rows": 0}
    # Prose shows where names stand, and titles show far more of the characters that they are made of.
    titles = [_titles(index, kind, random) for kind in range(OTHER)]
    renamed = ([_with_other_names(page, titles, random) for page in batch] for batch in marked)
    more = ordered_map(
        lambda batch: _examples(*_read(index, [page.text for page in batch]), batch), renamed, threads
    )
    features, tags = map(np.concatenate, zip(*batches, *more, strict=True))
    (folder / NAME_TAGGER_FILE).unlink()  # the open index maps it
    save_array(folder / NAME_TAGGER_FILE, stored_weights(fit(features, tags, RATE, DROPOUT, balance=0.55)))
    return {"rows": len(tags)}


def _read(index: Index, texts: list[str]) -> tuple[Words, Proposals]:
    words = Words(index, Texts.of(texts))
    return words, propose(words, np.zeros(len(texts), np.bool_), concepts=True)


def _marked_pages(index: Index, batch: list[tuple[Any, ...]]) -> tuple[list[_Marked], tuple[Features, Ints]]:
    """The pages and their examples. Links say what a span is, or else the longest phrases of the dictionary do."""
    (words, known), pages = _read(index, [text for text, *_ in batch]), []
    spans = rows_at(known, np.lexsort((known.starts - known.ends, words.text[known.first])))
    # ICU knows the common nouns, so a linked phrase that it cuts into single characters is a name.
    probability, is_no_word = spans.phrases.link_probability, spans.size == spans.ends - spans.starts
    shifts = words.texts.starts[words.text[spans.first]]
    columns = (
        spans.starts - shifts,
        spans.ends - shifts,
        spans.phrases.entity,
        np.where(is_no_word & (probability > _TERM_PROBABILITY), 1, probability),
    )
    bounds = words.text[spans.first].searchsorted(np.arange(len(batch) + 1))
    for (text, starts, ends, targets), first, stop in zip(batch, bounds, bounds[1:], strict=False):
        linked = np.array(
            [
                starts,
                ends,
                [-1 if each is None else each for each in targets],
                [_TERM_PROBABILITY] * len(starts),
            ]
        )
        pages.append(_marked(index, text, np.hstack([linked, [column[first:stop] for column in columns]])))
    return pages, _examples(words, known, pages)


def _marked(index: Index, text: str, spans: np.ndarray) -> _Marked:
    """`spans` has the rows start, end, entity and link probability, in order of precedence."""
    starts, ends, entities = spans[:3].astype(np.int64)
    kinds = np.where(entities >= 0, index.types.of(entities), UNKNOWN)
    names = []
    for start, end, kind, probability in zip(
        starts.tolist(), ends.tolist(), kinds.tolist(), spans[3].tolist(), strict=True
    ):
        is_title = text[start - 1 : start] + text[end : end + 1] in _TITLE_MARKS
        if end - start < 2 or (probability < _NAME_PROBABILITY and not is_title):
            continue
        if kind < OTHER or is_title or probability > _SURE_PROBABILITY:
            names.append(_Name(start, end, OTHER if is_title else min(kind, OTHER)))
        elif kind == UNKNOWN or (probability >= _TERM_PROBABILITY and end - start > 2):
            names.append(_Name(start, end, UNKNOWN))
    chosen = best_apart([name.start for name in names], [name.end for name in names], range(len(names)))
    return _Marked(text, sorted(names[place] for place in chosen))


def _titles(index: Index, kind: int, random: Random) -> list[str]:
    rows = np.flatnonzero(index.types.entities[:, kind] > 220)
    # Text names well-known things more often, and their names are shorter.
    fame = (index.linking_pages[rows] + 1.0) ** 0.7
    chosen = random.choices(range(len(rows)), fame.tolist(), k=TITLES_OF_A_TYPE) if len(rows) else []
    titles = (_QUALIFIER.sub("", index.titles.string(row)) for row in rows[chosen].tolist())
    return [title for title in titles if 1 < len(title) <= tagging.LONGEST_NAME]


def _with_other_names(page: _Marked, titles: Sequence[list[str]], random: Random) -> _Marked:
    """Each name gives way to another of its type, or to a person's surname, which the dictionary often lacks."""
    pieces, names, copied, length = [], [], 0, 0
    for start, end, kind, _ in page.names:
        name = page.text[start:end]
        if kind < OTHER and titles[kind]:
            name = random.choice(titles[kind])
        if kind == PERSON and random.random() < 0.6:
            name = random.choice([part for part in _NAME_PARTS.split(name) if len(part) > 1] or [name])
        pieces += [page.text[copied:start], name]
        length += start - copied + len(name)
        names.append(_Name(length - len(name), length, kind, is_known=random.random() < 0.25))
        copied = end
    return _Marked("".join(pieces) + page.text[copied:], names)


def _examples(words: Words, known: Proposals, pages: Sequence[_Marked]) -> tuple[Features, Ints]:
    tags, hidden = np.full(len(words.texts.codes), tagging.OUTSIDE), []
    for page, shift in zip(pages, words.texts.starts.tolist(), strict=True):
        for start, end, kind, is_known in page.names:
            span = tags[shift + start : shift + end]
            span[:], span[0], span[-1] = (
                (UNKNOWN,) * 3 if kind == UNKNOWN else (tagging.INSIDE, tagging.BEGINS, tagging.ENDS)
            )
            if not is_known:
                hidden.append((shift + start) << 32 | shift + end)
    shown = np.flatnonzero(~find(np.array(hidden, np.int64), pack(known.starts, known.ends))[1])
    return tagging.character_features(words, rows_at(known, shown)), tags
