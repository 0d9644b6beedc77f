"""Mentions whose entity is known, with the words around them: links, and an article's names for its subject."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from liel_assets.build.prose_links import Links, ProseLinks
from liel_assets.build.sql import Sql, texts_of
from liel_assets.build.words import ShardText
from liel_assets.compute.arrays import Bools, Ints, joined, ranges, rank_in_run, rows_at
from liel_assets.compute.parallel import ordered_map
from liel_assets.linking.types.features import neighbours
from liel_assets.text.characters import Codes
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts

LINKS_OF_AN_ENTITY, OWN_MENTIONS = 32, 8
MAX_MENTIONS = 2**24  # a larger wiki gives fewer for each entity
_WORDS_SEARCHED = 800

_LAST_WORDS = r"""
SELECT regexp_extract(bare(title), '^(?:\p{Lu}\S* ){0,2}(\p{Lu}\S+)$', 1) FROM entities WHERE has_page ORDER BY row
"""


class KnownMentions(NamedTuple):
    """Each mention's entity, its last token and its `neighbours`."""

    entity: Ints
    last: Codes
    around: Codes

    @classmethod
    def join(cls, pieces: Sequence[tuple[Ints, Codes, Codes]]) -> Self:
        nothing = np.zeros(0, np.int32), np.zeros(0, np.uint32), np.zeros((0, 4), np.uint32)
        return cls(*map(np.concatenate, zip(nothing, *pieces, strict=True)))

    def where(self, kept: Bools) -> Self:
        return type(self)(
            self.entity.compress(kept), self.last.compress(kept), self.around.compress(kept, axis=0)
        )


class LinkPairs(NamedTuple):
    """An `entity` and the `other` one that is linked beside it. `joint` is the word between them and the side."""

    entity: Ints
    other: Ints
    joint: Codes


NO_PAIRS = LinkPairs(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.uint32))


def last_word_hashes(texts: Texts) -> Codes:
    """The token of each text's last word, shifted past its flags."""
    return np.append(texts.tokens, np.uint32(0))[texts.words.offsets[1:] - 1] >> np.uint32(3)


def links_of_an_entity(totals: Ints) -> int:
    """The most that keeps the sample within `MAX_MENTIONS`. Most entities have few links, and leave room to others."""
    with_as_many = np.bincount(np.minimum(totals, LINKS_OF_AN_ENTITY), minlength=LINKS_OF_AN_ENTITY + 1)
    with_at_least = with_as_many[:0:-1].cumsum()[::-1]
    return max(1, int(np.count_nonzero(with_at_least.cumsum() <= MAX_MENTIONS)))


def sample_mentions(
    sql: Sql, shards: Iterable[ShardText], prose: ProseLinks, threads: int
) -> tuple[KnownMentions, LinkPairs]:
    limit, pieces, pairs = links_of_an_entity(prose.totals), [], [NO_PAIRS]
    last_words = sql.frame(_LAST_WORDS).to_series()
    own_limit = min(OWN_MENTIONS, MAX_MENTIONS // 2 // max(len(last_words), 1))

    def sample(shard: ShardText) -> tuple[list[tuple[Ints, Codes, Codes]], LinkPairs]:
        every = prose.of(shard.rows, shard.starts)
        is_drawn = prose.is_drawn(every, limit)
        links = rows_at(every, np.flatnonzero(is_drawn))
        around = neighbours(shard.tokens, links.first, links.end)
        linked = links.target, shard.tokens.take(links.end - 1), around
        own = _own_mentions(shard, texts_of(last_words.gather(shard.rows)), own_limit)
        return [linked, own], _pairs_among(every, is_drawn, shard.tokens)

    for mentions, neighbouring in ordered_map(sample, shards, threads):
        pieces += mentions
        pairs.append(neighbouring)
    return KnownMentions.join(pieces), joined(pairs)


def _pairs_among(links: Links, is_drawn: Bools, tokens: Codes) -> LinkPairs:
    """The neighbours of the links that are drawn: names in the same sentence, at most one word away."""
    is_name = links.is_name & (links.target >= 0)
    between = links.first[1:] - links.end[:-1]
    left = np.flatnonzero(
        is_name[1:] & is_name[:-1] & (between >= 0) & (between <= 1) & (np.diff(links.page) == 0)
    )
    left = left[(tokens[links.end[left]] | tokens[links.first[left + 1]]) & OPENS_SENTENCE == 0]
    word = (tokens[links.end[left]] >> np.uint32(3) << np.uint32(1)) * (between[left] == 1)
    own, other = np.concatenate([left, left + 1]), np.concatenate([left + 1, left])
    joint, kept = np.concatenate([word, word + np.uint32(1)]), is_drawn[own]
    return LinkPairs(links.target[own[kept]], links.target[other[kept]], joint[kept])


def _own_mentions(shard: ShardText, last_words: Texts, limit: int) -> tuple[Ints, Codes, Codes]:
    """Where an article calls its subject by the last word of its name: editors link no "Lincoln said"."""
    wanted = last_word_hashes(last_words)
    lengths = (
        np.minimum(shard.lengths, _WORDS_SEARCHED) * shard.counted * (last_words.ends > last_words.starts)
    )
    places = ranges(shard.starts, lengths)
    found = np.flatnonzero(shard.tokens.take(places) >> np.uint32(3) == wanted.repeat(lengths))
    page, places = lengths.cumsum().searchsorted(found, side="right"), places[found]
    around = neighbours(shard.tokens, places, places + 1)
    is_alone = (around[:, 1:3] & (CAPITALISED | OPENS_SENTENCE) != CAPITALISED).all(axis=1)
    kept = np.flatnonzero(
        is_alone & (shard.tokens[places] & CAPITALISED > 0) & (places > shard.starts[page] + 3)
    )
    kept = kept[rank_in_run(page[kept]) < limit]
    return shard.rows[page[kept]], shard.tokens[places[kept]], around[kept]
