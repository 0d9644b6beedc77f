"""Learn from labelled documents: names, priors, contexts, and adjustments of the catalogue's model.

The adjustments are fitted on what each fold of the documents looks like to a catalogue taught by the other folds.
On the documents that taught it, every labelled name would seem certain.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import Arrays, Catalogue
from liel_assets.catalogue.indexing import Lessons, index_entries
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Ints, owners_and_ranges, pack, sums
from liel_assets.linking.sources.catalogue.model import Adjustment, CatalogueModel
from liel_assets.linking.sources.catalogue.sameness import merged_with_wiki
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.training.catalogues.exercises import Exercises, JudgedSpots, Marked, Solved
from liel_assets.training.catalogues.refitting import fit_adjustment

FOLDS = 4
CONTEXT_CHARACTERS = 80  # on each side of a label
_CONTEXTS_KEPT = 200  # for an entity
_ABSENT_WEIGHT = 0.1  # of a mention whose entry is taken away, so that labels without NIL do not unlearn it


def stand_in(title: str | None, text: str) -> Entry:
    """The entry that labels add for the wiki's article of this title, or else for a text that they call NIL."""
    return Entry("", title, same_as=title) if title else Entry("", text)


@dataclass(frozen=True)
class Teacher:
    """Teaches a catalogue of these entries, beside this wiki, from texts whose labels lead to the entries' rows."""

    entries: Sequence[Entry]
    lang: str
    wiki: WikiSource | None
    model: CatalogueModel

    def teach(
        self, texts: Sequence[Marked], adjustments: Mapping[str, Adjustment] | None = None
    ) -> Catalogue:
        index, exercises = self.wiki.index if self.wiki else None, Exercises(texts, self.wiki)
        catalogue = index_entries(self.entries, _lessons(exercises), self.lang, index)
        catalogue = merged_with_wiki(catalogue, index, self.model.sameness)
        for learnt in (_modifiers, _phrases) if texts else ():
            catalogue = Catalogue(catalogue.arrays | learnt(exercises.spots(catalogue)), catalogue.about)
        catalogue.about["adjustments"] = adjustments or {}
        return catalogue

    def fit_adjustments(self, texts: Sequence[Marked]) -> dict[str, Adjustment]:
        spots: list[Solved] = []
        choices: list[Solved] = []
        for fold in range(min(FOLDS, len(texts))):
            catalogue = self.teach([each for at, each in enumerate(texts) if at % FOLDS != fold])
            unseen = Exercises(texts[fold::FOLDS], self.wiki)
            spots += (each.solved() for each in unseen.spots(catalogue))
            for question in unseen.given_questions(catalogue):
                solved = question.solved(question.chooser.shortlist(self.model.first))
                absent = solved.take(np.flatnonzero(~solved.is_gold & ~solved.features["name: same words"]))
                choices += [solved, absent._replace(weights=_ABSENT_WEIGHT * absent.weights)]
        return {
            "spans": fit_adjustment(self.model.spans, spots),
            "second": fit_adjustment(self.model.second_for(self.wiki is not None), choices),
        }


def _lessons(exercises: Exercises) -> Lessons:
    lessons = Lessons()
    for reading, text in zip(exercises.given.each if exercises.texts else (), exercises.texts, strict=True):
        names: dict[tuple[int, str], None] = {}
        for mention, (_, _, row) in zip(reading.given or (), text.labels, strict=True):
            if row >= 0:
                names[row, reading.name(mention)] = names[row, reading.spelt_out(mention)] = None
                if len(lessons.contexts[row]) < _CONTEXTS_KEPT:
                    start = max(mention.start - CONTEXT_CHARACTERS, 0)
                    lessons.contexts[row].append(reading.text[start : mention.end + CONTEXT_CHARACTERS])
        for row, name in names:
            lessons.names[row][name] += 1
    return lessons


def _phrases(batches: Iterable[JudgedSpots]) -> Arrays:
    """In how many texts each phrase stands, and in how many of those it is labelled."""
    verdicts: dict[tuple[int, int, int], list[bool]] = defaultdict(list)
    for batch, (_, wording, spots, _, is_mention, is_telling, _) in enumerate(batches):
        columns = (spots.phrase, wording.terms.owner.take(spots.runs.first), is_mention)
        for phrase, text, verdict in zip(*(each[is_telling].tolist() for each in columns), strict=True):
            verdicts[phrase, batch, text].append(verdict)
    keys, which = np.unique(np.array([phrase for phrase, _, _ in verdicts], np.uint64), return_inverse=True)
    shares = np.array([sum(each) / len(each) for each in verdicts.values()])
    return {
        "phrases.keys": keys,
        "phrases.seen": sums(which, np.ones(len(which)), len(keys)),
        "phrases.labelled": sums(which, shares, len(keys)),
    }


def _modifiers(batches: Iterable[JudgedSpots]) -> Arrays:
    """Words such as "chronic", which labels take in when they stand before a name, more often than not."""
    balance: Counter[int] = Counter()
    for _, wording, spots, mentions, *_ in batches:
        terms = wording.terms
        first, stop = terms.starts.searchsorted(mentions)
        mention, later = owners_and_ranges(first + 1, np.maximum(stop - first - 1, 0))
        is_name = np.isin(pack(later, stop.take(mention)), pack(*spots.runs))
        balance.update(_once_a_text(terms, later[is_name] - 1))
        first = first[first < len(terms)]
        balance.subtract(_once_a_text(terms, first[terms.follows_closely.take(first)] - 1))
    return {"modifiers.keys": np.array(sorted(key for key, count in balance.items() if count > 1), np.uint64)}


def _once_a_text(terms: Terms, words: Ints) -> list[int]:
    return [
        key
        for _, key in set(zip(terms.owner.take(words).tolist(), terms.keys.take(words).tolist(), strict=True))
    ]
