"""Label some plain common nouns, which editors never link but users do mark."""

from random import Random

import numpy as np

from liel_assets.compute.arrays import Ints, best_of_each, maxima, rows_at
from liel_assets.linking.candidates.merging import find_candidates
from liel_assets.linking.candidates.variants import base_names
from liel_assets.linking.models.ranking import NIL
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text import characters as chars
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Label, Labelled

SHARE_OF_LABELS = 0.12
_MIN_PAGES, _USUAL_SHARE, _SURE_ENDING = 2, 0.15, 0.1


def with_plain_concepts(index: Index, page: Labelled) -> Labelled:
    """A linked "team" is some particular team. An unlinked one means the article of that title."""
    text = Texts.of([page.text])
    starts, ends, _ = text.words
    is_free = np.ones(len(page.text), np.bool_)
    for start, end, _ in page.labels:
        is_free[start:end] = False
    is_content = index.vocabulary.weights.take(index.vocabulary.ids(text.tokens)) > 0
    words = np.flatnonzero(text.has(chars.LOWER, starts) & is_content & is_free[starts] & (ends - starts > 3))
    names = Texts.of([page.text[start:end] for start, end in zip(starts[words], ends[words], strict=True)])
    meanings = _plain_meanings(index, names)
    known = np.flatnonzero(meanings != NIL)
    chosen = known[
        Random(page.page).sample(range(len(known)), min(len(known), int(SHARE_OF_LABELS * len(page.labels))))
    ]
    words, entities = words[chosen], meanings[chosen]
    added = map(Label, starts[words].tolist(), ends[words].tolist(), entities.tolist())
    return page._replace(labels=sorted([*page.labels, *added]))


def _plain_meanings(index: Index, words: Texts) -> Ints:
    """The best known article whose title is each word or its base form, unless links say that it means another."""
    found = find_candidates(index, words, held_out=np.ones(len(words), np.bool_))
    is_usual = found.exact_links > _USUAL_SHARE * found.exact_total
    rival_pages = maxima(found.owner, index.linking_pages.take(found.entity) * is_usual, len(words))

    bases = base_names(index, words, words.words.offsets[:-1], np.diff(words.words.offsets))
    bases = rows_at(bases, np.flatnonzero(bases.probability > _SURE_ENDING))
    word = np.concatenate([np.arange(len(words)), bases.run])
    entry, places = index.names.take(np.concatenate([index.names.rows_of(words.keys()), bases.row]))
    is_title = index.names["source"].take(places) & marks.TITLE != 0
    word, entity = word[entry[is_title]], index.names["entity"].take(places[is_title])
    pages = index.linking_pages.take(entity)
    best = best_of_each(word, pages)
    best = best[pages[best] >= np.maximum(rival_pages[word[best]], _MIN_PAGES)]
    meanings = np.full(len(words), NIL)
    meanings[word[best]] = entity[best]
    return meanings
