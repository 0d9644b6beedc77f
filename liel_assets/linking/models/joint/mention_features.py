"""What a mention's own words say: whether it is an acronym, a common word, or a name that many bear."""

import math

import numpy as np

from liel_assets.compute.arrays import Array, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.packed import decoded
from liel_assets.compute.prefetching import prefetch_ahead
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import named, saturated
from liel_assets.store import usage
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.vocabulary import (
    CAPITAL,
    CAPITALS,
    LOWER_CASE,
    capitalised_share,
    case_counts,
    word_id,
)
from liel_assets.text.characters import Codes
from liel_assets.text.texts import ALL_CAPS, CAPITALISED

MENTION_FEATURES = (
    *named("mention", "in capitals", "letters", "usually capitalised"),
    *named("mention", "starts names", "ends names", "stands alone"),
    "popularity: against the uses of the name",
)
_NAME = np.dtype(
    [(name, np.float64) for name in ("letters", "capitalised", "uses", "starts", "ends", "alone")]
    + [("in_capitals", np.bool_)],
    align=True,
)


def add_mention_features(options: Options, queries: Queries) -> None:
    names = queries.batch.names
    _by_mention(*options, queries.index.tables, queries.name, names.tokens, *names.words)


@helper
def _described(index: IndexTables, tokens: Codes, starts: Ints, ends: Ints, offsets: Ints) -> Array:
    """A `_NAME` for each name.

    Its `uses` are those of its rarest word. Only a name of one word is said to start or end others.
    """
    vocabulary, used, unknown_share = index.vocabulary, index.usage, index.unknown_share
    names = np.zeros(len(offsets) - 1, _NAME)
    for at in range(len(names)):
        name = names[at]
        name.in_capitals, name.uses = True, np.inf
        for word in range(offsets[at], offsets[at + 1]):
            letters = ends[word] - starts[word]
            uses = case_counts(vocabulary, word_id(vocabulary, tokens[word]))
            has_capital = tokens[word] & CAPITALISED != 0
            name.letters += letters
            name.in_capitals &= tokens[word] & ALL_CAPS != 0 if letters > 1 else has_capital
            name.capitalised = max(name.capitalised, capitalised_share(uses, unknown_share) * has_capital)
            name.uses = min(name.uses, uses[CAPITAL] + uses[CAPITALS] if has_capital else uses[LOWER_CASE])
        if offsets[at + 1] == offsets[at] + 1:
            only = word_id(vocabulary, tokens[offsets[at]])
            first, last = usage.count_in(used, only, usage.FIRST), usage.count_in(used, only, usage.LAST)
            alone = usage.count_in(used, only, usage.ALONE)
            in_names = first + last + alone + 2
            name.starts, name.ends, name.alone = first / in_names, last / in_names, alone / in_names
    return names


@kernel()
def _by_mention(
    owner: Ints,
    entity: Ints,
    table: Array,
    index: IndexTables,
    of_query: Ints,
    tokens: Codes,
    starts: Ints,
    ends: Ints,
    offsets: Ints,
) -> None:
    names, links = _described(index, tokens, starts, ends, offsets), index.link_counts
    for at in range(len(table)):
        prefetch_ahead(links.codes, entity, at)
        row, name = table[at], names[of_query[owner[at]]]
        row["mention: in capitals"] = name.in_capitals
        row["mention: letters"] = saturated(name.letters, 3.0) * name.in_capitals
        row["mention: usually capitalised"] = name.capitalised if name.capitalised > 0 else 1.0
        row["mention: starts names"] = name.starts
        row["mention: ends names"] = name.ends
        row["mention: stands alone"] = name.alone
        share = min((decoded(links, entity[at]) + 1) / (name.uses + 1), 1.0)
        row["popularity: against the uses of the name"] = math.log(np.float32(share + 0.002)) / 3
