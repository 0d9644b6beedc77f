"""The examples that a drawn catalogue and its passages give to the networks for text."""

from collections.abc import Iterator

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.arrays import distinct, range_sums, ranges, sums
from liel_assets.linking.models.network import Network
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.training.catalogues.drawing import SHORT, Drawing
from liel_assets.training.catalogues.exercises import Exercises, JudgedSpots, Marked, Solved
from liel_assets.training.catalogues.labels import Teacher
from liel_assets.training.catalogues.stock import CONCEPT, part_of

_COMMON_WORD = 0.55
_USUAL_QUERIES = 100


class TextLesson:
    """Alone or beside a wiki, and now and then with labels."""

    def __init__(self, drawing: Drawing, wiki: WikiSource | None, model: CatalogueModel) -> None:
        self._drawing, self._wiki, self._stretches, teaching = drawing, wiki, drawing.stretches, []
        drawing.fill_same_as()
        if drawing.has_labels:
            labelled, self._stretches = map(list, zip(*map(drawing.halves, drawing.stretches), strict=True))
            teaching = self._as_users_label(labelled)
        self._catalogue = Teacher(drawing.entries, drawing.stock.index.lang, wiki, model).teach(teaching)
        self._catalogue.about["entities"] = max(self._catalogue.about["entities"], drawing.size)
        without_case = wiki is not None and drawing.random.random() < 0.15
        self._raw = Exercises(list(drawing.passages(self._stretches)), wiki, without_case)
        self._spotted = list(self._raw.spots(self._catalogue))

    def spans(self) -> Iterator[Solved]:
        return (
            _evened(_with_concepts(each, self._catalogue, self._drawing).solved()) for each in self._spotted
        )

    def choices(self, first: Network | None) -> Iterator[Solved]:
        """Among the entries that the `first` network shortlists, or else among all candidates."""
        drawing, catalogue = self._drawing, self._catalogue
        marked = drawing.passages(list(map(drawing.with_loose_names, self._stretches)), self._others_marked())
        given = Exercises(list(marked), self._wiki)
        for question in (
            *self._raw.found_questions(catalogue, self._spotted),
            *given.given_questions(catalogue),
        ):
            choices = question.chooser.shortlist(first) if first else question.chooser.candidates()
            solved = question.solved(choices)
            # Most mentions have one entry with their name, and teach little. Few have a word beside them that decides.
            namesakes = sums(solved.query, choices.features["name: same words"], len(solved.weights))
            apposed = choices.features.get("context: description right after", np.zeros(len(solved.query)))
            is_told = sums(solved.query, apposed > 0.4, len(namesakes)) > 0
            yield _evened(
                solved._replace(weights=solved.weights * np.where(namesakes > 1, 2 + 8 * is_told, 1))
            )

    def _others_marked(self) -> list[float]:
        """The shares of the mentions of other things that a caller may mark.

        Who marks spans for a catalogue alone marks the things that it should have, unless it is a short list.
        """
        is_short = self._drawing.size < SHORT and self._drawing.kinds != (CONCEPT,)
        if self._wiki:
            return [1, 1, 1, 1, 1, 0.5, 0.5, 0]
        return [0.5] if is_short else [0, 0, 0.05, 0.15]

    def _as_users_label(self, stretches: list[Marked]) -> list[Marked]:
        drawing, random = self._drawing, self._drawing.random
        if random.random() < 0.4:
            drawing.add_stand_ins(stretches, self._wiki is not None)
        texts = list(drawing.passages(stretches, others=[0]))
        if random.random() < 0.6:  # or the words of the same page would make the counts seem worthless
            texts = [part_of(each, start, end) for each in texts for start, end, _ in each.labels]
        if self._wiki:  # each text several times, or a high count would betray the strangers
            texts = [each for each in texts for _ in range(random.choice([1, 1, 2, 4, 12]))]
            texts += drawing.labelled_strangers()
        return [each._replace(mentions=[label[:2] for label in each.labels], unsure=()) for each in texts]


def _evened(solved: Solved) -> Solved:
    """A large catalogue matches far more, and would drown what the small ones teach."""
    return solved._replace(weights=solved.weights / (1 + len(distinct(solved.query)) / _USUAL_QUERIES) ** 0.7)


def _with_concepts(judged: JudgedSpots, catalogue: Catalogue, drawing: Drawing) -> JudgedSpots:
    """Editors link few common nouns, but who lists one wants it wherever its name stands outside another."""
    spots, terms, features = judged.spots, judged.wording.terms, judged.spots.features
    is_concept = np.array(
        list(map(drawing.is_concept, catalogue["name.entity"].take(spots.name).tolist())), np.bool_
    )
    starts, ends = judged.mentions[:, ~np.isin(judged.mentions[0], terms.starts[terms.is_lower])]
    is_in_a_name = np.zeros(len(terms.texts.codes), np.bool_)
    is_in_a_name[ranges(starts, ends - starts)] = True
    is_concept &= range_sums(is_in_a_name, spots.starts, spots.ends) == 0
    is_concept &= ~(features["name: start"] | features["case: name in capitals"])

    # "Art history" is also "history of art" and "History, Art", but neither "history art" nor "art of history".
    has_small_words = features["name: small words added"] + features["name: small words dropped"] > 0
    is_in_order = features["name: other order"] == has_small_words
    is_in_order |= features["name: other order, of a name with a comma"]
    is_plain = is_in_order & ~(features["name: typo"] | features["name: words split in lower case"])
    is_mention = judged.is_mention | (is_concept & is_plain & features["name: main name"])
    # Whether another of its link texts means it here cannot be told, unless that is a word like any other.
    is_doubtful = is_concept & is_plain & (features["span: its rarest word"] < _COMMON_WORD)
    return judged._replace(is_mention=is_mention, is_telling=is_mention | (judged.is_telling & ~is_doubtful))
