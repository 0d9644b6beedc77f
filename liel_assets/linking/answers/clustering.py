"""Group the mentions of entities that the knowledge base lacks across a collection of documents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from liel_assets.compute.arrays import Floats, Ints, best_first, chunk_bounds, pack, run_starts, unpack
from liel_assets.linking.answers.cluster_ids import may_stand_for
from liel_assets.linking.batches.sections import MAX_NAME_CHARACTERS, batched
from liel_assets.results import Link, LinkedDocument, SalientEntity
from liel_assets.text.characters import simplified
from liel_assets.text.short_forms import comparable, short_forms
from liel_assets.text.texts import Texts, word_ids

SAME_WORD_SIMILARITY = 0.01  # of two documents, for a one-word name in both to be one thing
SHORT_FORM_SIMILARITY = 0.1  # for a short form in one to mean a longer name in the other
RIVALS_COMPARED = 20  # bounds the work for a name that is everywhere
_WORD_BITS = 20
_WORDS_AT_ONCE = 2**20

Named = TypeVar("Named", Link, SalientEntity)


def cluster_nils(documents: Sequence[LinkedDocument]) -> list[LinkedDocument]:
    """Merge the NIL clusters of different documents that name the same thing, and number them NIL1, NIL2, ...

    Clusters merge when they have the same full name, or when a one-word name or a short form in one fits
    the other and their documents share enough rare words.
    """
    names: dict[tuple[int, str], str] = {}
    for number, document in enumerate(documents):
        for link in document:
            if link.title is None:
                key = number, link.cluster or link.text
                names[key] = max(names.get(key, ""), link.text[:MAX_NAME_CHARACTERS], key=len)

    keys = sorted(names, key=lambda key: -len(names[key]))
    leaders = _leaders([names[key] for key in keys], [number for number, _ in keys], documents)
    leader_of = dict(zip(keys, leaders, strict=True))
    numbers = {each: number for number, each in enumerate(dict.fromkeys(map(leader_of.get, names)), 1)}

    def renumbered(number: int, link: Named) -> Named:
        if link.title is not None:
            return link
        return replace(link, cluster=f"NIL{numbers[leader_of[number, link.cluster or link.text]]}")

    clustered = []
    for number, document in enumerate(documents):
        clustered.append(document.with_links(renumbered(number, link) for link in document))
        clustered[-1].about = document.about and [renumbered(number, each) for each in document.about]
    return clustered


def _leaders(names: list[str], document_of: list[int], documents: Sequence[LinkedDocument]) -> list[int]:
    """Each name, longest first, joins the group of the earlier one that fits it best, or else leads its own."""
    pairs = np.fromiter(_rivals(names), [("name", int), ("rival", int), ("needed", float)])
    vectors, rows = _tf_idf([each.text for each in documents]), np.array(document_of, int)
    margins = _similarities(vectors, rows[pairs["name"]], rows[pairs["rival"]]) - pairs["needed"]
    pairs = pairs[margins > 0][best_first(pairs["name"][margins > 0], margins[margins > 0])]
    leaders = list(range(len(names)))
    for name, rival, _ in pairs[run_starts(pairs["name"])].tolist():
        leaders[name] = leaders[rival]
    return leaders


def _rivals(names: list[str]) -> Iterator[tuple[int, int, float]]:
    """Each name with the earlier ones that it may mean, and how similar their documents must be for that."""
    by_name: dict[str, list[int]] = defaultdict(list)
    by_short_form: dict[str, list[int]] = defaultdict(list)
    for number, written in enumerate(map(simplified, names)):
        name, forms = comparable(written), short_forms(written)
        needed = -1 if forms or " " in name else SAME_WORD_SIMILARITY
        yield from ((number, rival, needed) for rival in by_name[name][-RIVALS_COMPARED:])
        for rival in by_short_form[name][-RIVALS_COMPARED:]:
            if may_stand_for(written, names[rival]):
                yield number, rival, SHORT_FORM_SIMILARITY
        by_name[name].append(number)
        for form in forms:
            by_short_form[form].append(number)


def _tf_idf(texts: Sequence[str]) -> sparse.csr_array:
    """A unit vector for each text, weighing words by their rarity in this collection."""
    pieces = [sparse.csr_array((0, 2**_WORD_BITS), dtype=np.float32)]
    for batch in batched((text, len(text), 0) for text in texts):
        joined = Texts.of(batch)
        cells = joined.words.text, word_ids(joined.tokens, _WORD_BITS)
        pieces.append(
            sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(batch), 2**_WORD_BITS))
        )
    counts = sparse.vstack(pieces, format="csr")
    spread = np.bincount(counts.indices, minlength=2**_WORD_BITS)[counts.indices]
    counts.data = (1 + np.log(counts.data)) * np.log((len(texts) + 1) / spread)
    counts.data /= np.sqrt((counts * counts).sum(axis=1)).repeat(np.diff(counts.indptr))
    return counts


def _similarities(vectors: sparse.csr_array, left: Ints, right: Ints) -> Floats:
    """The cosine of each pair of rows. Two documents may share many names, and are compared once."""
    distinct, which = np.unique(pack(left, right), return_inverse=True)
    left, right = unpack(distinct)
    lengths, cosines = np.diff(vectors.indptr), np.zeros(len(distinct))
    for first, stop in chunk_bounds(lengths[left] + lengths[right], _WORDS_AT_ONCE):
        cosines[first:stop] = (vectors[left[first:stop]] * vectors[right[first:stop]]).sum(axis=1)
    return cosines[which]
