"""Mentions whose entity is known, with the words around them: links, and an article's names for its subject."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from liel_assets.build.prose_links import ProseLinks
from liel_assets.build.sql import Sql, texts_of
from liel_assets.build.words import ShardText
from liel_assets.compute.arrays import Bools, Ints, ranges, rank_in_run
from liel_assets.linking.types.features import neighbours
from liel_assets.text.characters import Codes
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts

LINKS_OF_AN_ENTITY, OWN_MENTIONS = 32, 8
MAX_MENTIONS = 2**24  # a larger wiki gives fewer for each entity
_WORDS_SEARCHED = 800

_LAST_WORDS = r"""
SELECT regexp_extract(bare(title), '^(?:\p{Lu}\S* ){0,2}(\p{Lu}\S+)$', 1) FROM entities WHERE has_page ORDER BY row
"""


class Mentions(NamedTuple):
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


def last_word_hashes(texts: Texts) -> Codes:
    """The token of each text's last word, shifted past its flags."""
    return np.append(texts.tokens, np.uint32(0))[texts.words.offsets[1:] - 1] >> np.uint32(3)


def sample_mentions(sql: Sql, shards: Iterable[ShardText], prose: ProseLinks) -> Mentions:
    limit, pieces = max(1, MAX_MENTIONS // len(prose.totals)), []
    last_words = sql.frame(_LAST_WORDS).to_series()
    for shard in shards:
        links = prose.sample(shard.rows, shard.starts, min(LINKS_OF_AN_ENTITY, limit))
        around = neighbours(shard.tokens, links.first, links.end)
        pieces.append((links.target, shard.tokens.take(links.end - 1), around))
        pieces.append(
            _own_mentions(shard, texts_of(last_words.gather(shard.rows)), min(OWN_MENTIONS, limit // 2))
        )
    return Mentions.join(pieces)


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
