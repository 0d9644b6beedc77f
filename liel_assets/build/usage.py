"""Count where each word stands relative to linked names."""

import numpy as np

from liel_assets.arrays import Bools, Ints, ranges
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.build.words import shard_texts
from liel_assets.progress import Facts
from liel_assets.store import usage
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text.characters import Codes
from liel_assets.text.texts import OPENS_SENTENCE

IS_NAME = r"NOT regexp_matches(text, '^\p{Ll}|^\PL*$')"
_LINKS = f"""
CREATE TABLE in_prose AS
SELECT source, first_word, end_word, {IS_NAME} AS is_name
FROM occurrences WHERE counted AND start >= 0 AND end_word > first_word ORDER BY source
"""
_LINKS_OF_SHARD = "FROM in_prose WHERE source BETWEEN ? AND ?"


def build_usage(task: Task) -> Facts:
    vocabulary = Vocabulary.open(task.inputs["words"])
    counts = np.zeros(2**vocabulary.bits * usage.PLACES, np.uint32)
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        sql.run(_LINKS)
        for shard in shards:
            links = sql.frame(_LINKS_OF_SHARD, shard.rows[[0, -1]].tolist())
            source, first, end, is_name = (column.to_numpy() for column in links)
            starts = shard.starts[source - shard.rows[0]]
            cells = place_cells(vocabulary, shard.tokens, starts + first, starts + end, is_name)
            np.add.at(counts, cells, np.uint32(1))
            held_out = shard.tokens.take(ranges(shard.starts, shard.lengths * ~shard.counted))
            np.subtract.at(counts, _stopped_cells(vocabulary, held_out), np.uint32(1))
    usage.save_places(task.out, counts.reshape(-1, usage.PLACES))
    return {"rows": int(np.count_nonzero(counts))}


def place_cells(vocabulary: Vocabulary, tokens: Codes, first: Ints, end: Ints, is_name: Bools) -> Ints:
    """`word * PLACES + place` for each word in or beside the names among the links `tokens[first:end]`."""
    is_free = np.ones(len(tokens) + 1, np.bool_)
    is_free[ranges(first, end - first)] = is_free[-1] = False
    first, end = first[is_name], end[is_name]
    opens = np.append(tokens & OPENS_SENTENCE != 0, True)
    several = end - first > 1
    places = {
        usage.ALONE: first[~several],
        usage.FIRST: first[several],
        usage.INSIDE: ranges(first[several] + 1, (end - first - 2)[several]),
        usage.LAST: end[several] - 1,
        usage.BEFORE: first[is_free[first - 1] & ~opens[first]] - 1,
        usage.AFTER: end[is_free[end] & ~opens[end]],
    }
    cells = [vocabulary.ids(tokens.take(words)) * usage.PLACES + place for place, words in places.items()]
    return np.concatenate([*cells, _stopped_cells(vocabulary, tokens)])


def _stopped_cells(vocabulary: Vocabulary, tokens: Codes) -> Ints:
    """Every page opens a sentence, so the last word of all is followed by the first."""
    return (
        vocabulary.ids(tokens.take(np.flatnonzero(tokens & OPENS_SENTENCE) - 1)) * usage.PLACES
        + usage.STOPPED
    )
