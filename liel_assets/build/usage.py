"""Count where each word stands relative to linked names."""

import numpy as np

from liel_assets.build.prose_links import ProseLinks
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.build.words import shard_texts
from liel_assets.compute.arrays import Array, Bools, Ints, wide
from liel_assets.compute.compiling import kernel
from liel_assets.compute.progress import Facts
from liel_assets.store.usage import AFTER, ALONE, BEFORE, FIRST, INSIDE, LAST, PLACES, STOPPED, save_places
from liel_assets.store.vocabulary import Vocabulary, WordTables, word_id
from liel_assets.text.characters import Codes
from liel_assets.text.texts import OPENS_SENTENCE


def build_usage(task: Task) -> Facts:
    vocabulary, prose = Vocabulary.open(task.inputs["words"]), ProseLinks(task.inputs["occurrences"])
    counts = np.zeros((len(vocabulary), PLACES), np.uint32)
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
    for shard in shards:
        links = prose.of(shard.rows, shard.starts)
        count_places(
            counts, vocabulary, shard.tokens, shard.counted_spans(), links.first, links.end, links.is_name
        )
    save_places(task.out, counts)
    return {"rows": int(np.count_nonzero(counts))}


def count_places(
    counts: Array,
    vocabulary: Vocabulary,
    tokens: Codes,
    pages: tuple[Ints, Ints],
    first: Ints,
    end: Ints,
    is_name: Bools,
) -> None:
    """Add to `counts[word, place]` from pages, as starts and ends, and their links `tokens[first:end]` in order."""
    _count_stops(counts, vocabulary.tables, tokens, *map(wide, pages))
    _count_names(counts, vocabulary.tables, tokens, wide(first), wide(end), is_name)


@kernel()
def _count_stops(counts: Ints, vocabulary: WordTables, tokens: Codes, starts: Ints, ends: Ints) -> None:
    """Count the words that end a sentence or one of the pages `starts:ends`."""
    for page in range(len(starts)):
        for at in range(starts[page], ends[page]):
            if at + 1 == ends[page] or tokens[at + 1] & OPENS_SENTENCE:
                counts[word_id(vocabulary, tokens[at]), STOPPED] += 1


@kernel()
def _count_names(
    counts: Ints, vocabulary: WordTables, tokens: Codes, firsts: Ints, ends: Ints, is_name: Bools
) -> None:
    """Count the words of the linked names `firsts:ends` by their place, and the unlinked words beside them."""
    for link in range(len(firsts)):
        if is_name[link]:
            first, end = firsts[link], ends[link]
            for at in range(first, end):
                place = (
                    ALONE if end - first == 1 else FIRST if at == first else LAST if at == end - 1 else INSIDE
                )
                counts[word_id(vocabulary, tokens[at]), place] += 1
            if first > (ends[link - 1] if link else 0) and not tokens[first] & OPENS_SENTENCE:
                counts[word_id(vocabulary, tokens[first - 1]), BEFORE] += 1
            following = firsts[link + 1] if link + 1 < len(firsts) else len(tokens)
            if end < following and not tokens[end] & OPENS_SENTENCE:
                counts[word_id(vocabulary, tokens[end]), AFTER] += 1
