"""Scoring raw text against the full list of each document's entities, where every false link counts."""

from collections import Counter

from liel_assets.evaluation.answer_key import TitleKey
from liel_assets.evaluation.gold import OWN_PREFIX, Dataset, name_of
from liel_assets.evaluation.metrics import Tallies, ndcg, set_overlap
from liel_assets.linking.linker import Linker

SURE = 0.8  # confidence times score
RANKS = 3  # of a document's most salient entities


class ListedEntities:
    """A dataset's lists, resolved against the KB of `linker`."""

    def __init__(self, dataset: Dataset, linker: Linker) -> None:
        key = TitleKey(linker)
        resolved = [[key.gold(each) for each in document.entities or ()] for document in dataset.documents]
        self._texts = [document.text for document in dataset.documents]
        self._gold = [{_comparable(label): covered for label, covered in its if label} for its in resolved]
        self._gains: list[dict[str, float]] = []
        for document, its in zip(dataset.documents, resolved, strict=True):
            # Of two titles for one entity, the more salient comes last and stays.
            gains = sorted(
                (each.salience, _comparable(label))
                for each, (label, _) in zip(document.entities or (), its, strict=True)
                if label
            )
            self._gains.append({label: salience for salience, label in gains})

    def counts(self) -> dict[str, int]:
        covered = [each for document in self._gold for each in document.values()]
        return {
            "documents": len(self._gold),
            "entities": len(covered),
            "missing_entities": covered.count(False),
        }

    def tallies(self, linker: Linker) -> Tallies:
        """Over pairs of document and entity. An entity is sure if one of its links is."""
        found, sure, by_salience = [], [], []
        for links in linker.link_many(self._texts, about=True):
            named = [(_comparable(name), link) for link in links if (name := name_of(link))]
            found.append([name for name, _ in named])
            sure.append([name for name, link in named if (link.confidence or 1) * link.score >= SURE])
            by_salience.append([_comparable(name) for each in links.about or () if (name := name_of(each))])
        by_count = [[name for name, _ in Counter(names).most_common()] for names in found]
        return {
            **set_overlap("entity", self._gold, found),
            **set_overlap("sure_entity", self._gold, sure),
            "salience_ndcg": ndcg(self._gains, by_salience, RANKS),
            "counting_ndcg": ndcg(self._gains, by_count, RANKS),
        }


def _comparable(label: str) -> str:
    """Titles that differ only in case are nearly always one article. Own ids are not."""
    return label if label.startswith(OWN_PREFIX) else label.casefold()
