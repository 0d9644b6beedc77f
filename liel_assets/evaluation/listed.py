"""Scoring raw text against the full list of each document's entities, where every false link counts."""

from liel_assets.evaluation.answer_key import TitleKey
from liel_assets.evaluation.gold import OWN_PREFIX, Dataset, name_of
from liel_assets.evaluation.metrics import Tallies, set_overlap
from liel_assets.linking.linker import Linker

SURE = 0.8  # confidence times score


class ListedEntities:
    """A dataset's lists, resolved against the KB of `linker`."""

    def __init__(self, dataset: Dataset, linker: Linker) -> None:
        key = TitleKey(linker)
        resolved = [[key.gold(each) for each in document.entities or ()] for document in dataset.documents]
        self._texts = [document.text for document in dataset.documents]
        self._gold = [{_comparable(label): covered for label, covered in its if label} for its in resolved]

    def counts(self) -> dict[str, int]:
        covered = [each for document in self._gold for each in document.values()]
        return {
            "documents": len(self._gold),
            "entities": len(covered),
            "missing_entities": covered.count(False),
        }

    def tallies(self, linker: Linker) -> Tallies:
        """Over pairs of document and entity. An entity is sure if one of its links is."""
        found, sure = [], []
        for links in linker.link_many(self._texts):
            named = [(_comparable(name), link) for link in links if (name := name_of(link))]
            found.append([name for name, _ in named])
            sure.append([name for name, link in named if (link.confidence or 1) * link.score >= SURE])
        return set_overlap("entity", self._gold, found) | set_overlap("sure_entity", self._gold, sure)


def _comparable(label: str) -> str:
    """Titles that differ only in case are nearly always one article. Own ids are not."""
    return label if label.startswith(OWN_PREFIX) else label.casefold()
