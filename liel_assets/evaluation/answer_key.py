"""A dataset's gold links and a linker's titles in common terms: current titles, or ids in TAC's KB."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from liel_assets.errors import LielError
from liel_assets.evaluation.formats.tac import read_kb
from liel_assets.evaluation.gold import OWN_PREFIX, Dataset, GoldMention, plain_title, wiki_of
from liel_assets.linking.linker import Linker
from liel_assets.results import OWN, Entity


class AnswerKey(Protocol):
    def gold(self, mention: GoldMention) -> tuple[str | None, bool]:
        """The mention's label (None for NIL), and whether the linker can give that answer at all."""

    def label(self, title: str) -> str | None:
        """The label of one of the linker's titles; None where the dataset would call it NIL."""

    def title(self, label: str) -> str:
        """The linker's title for a label that it can give."""

    def display(self, label: str) -> str:
        """A label as a person reads it."""


class TitleKey:
    """Gold titles, which are years old, resolved to the KB's own. The user's entities go by their ids."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._resolved: dict[tuple[str, str | None], Entity | None] = {}

    def gold(self, mention: GoldMention) -> tuple[str | None, bool]:
        if mention.entity is None:
            return None, True
        if (entity := self.entity(mention)) is None:
            return plain_title(mention.entity), False
        return f"{OWN_PREFIX}{entity.id}" if entity.source == OWN else entity.title, _is_answer(entity)

    def entity(self, mention: GoldMention) -> Entity | None:
        if mention.entity is None:
            return None
        if (key := (mention.entity, mention.entity_id)) not in self._resolved:
            self._resolved[key] = self._look_up(mention.entity, mention)
        return self._resolved[key]

    def _look_up(self, name: str, mention: GoldMention) -> Entity | None:
        if mention.by_qid:
            return self._linker.entity_by_qid(name)
        if name.startswith(OWN_PREFIX):
            return self._linker.own_entity(name.removeprefix(OWN_PREFIX))
        if mention.entity_id and (own := self._linker.own_entity(mention.entity_id)) and own.title == name:
            return own
        # Formats without ids hold an own id in the place of the title.
        return self._linker.entity(plain_title(name) if wiki_of(name) else name) or self._linker.own_entity(
            name
        )

    def label(self, title: str) -> str:
        return title

    def title(self, label: str) -> str:
        return label

    def display(self, label: str) -> str:
        own = label.startswith(OWN_PREFIX) and self._linker.own_entity(label.removeprefix(OWN_PREFIX))
        return f"{own.title} (own {own.id})" if own else label


class TacKey:
    """TAC's reference KB, which lists English titles.

    Another language reaches it through its language links. An `english` KB adds renamed titles and Wikidata ids.
    """

    def __init__(self, linker: Linker, english: Linker | None, kb: Sequence[Path]) -> None:
        self._titles = {id: plain_title(title) for id, title in read_kb(kb)}
        self._ids: dict[str, str] = {}
        translated = {} if english is linker else {there: here for here, there in linker.language_links("en")}
        entities = english.entities(self._titles.values()) if english else [None] * len(self._titles)
        for (id, title), entity in zip(self._titles.items(), entities, strict=True):
            current, local = entity.title if entity else title, entity
            if english is not linker:
                local = linker.entity(translated[current]) if current in translated else None
                local = local or (linker.entity_by_qid(entity.qid) if entity and entity.qid else None)
            # Where articles have since been merged, the id of the one that kept its title wins.
            if local and _is_answer(local) and (local.title not in self._ids or current == title):
                self._ids[local.title] = id
        self._reachable = {id: title for title, id in self._ids.items()}
        if english is not linker and not self._ids:
            raise LielError(
                f"TAC's KB is English, and none of its entities can be reached from {linker.lang}. Build "
                f"{linker.lang} from a dump that has its langlinks file, or both it and en with their page_props."
            )

    def gold(self, mention: GoldMention) -> tuple[str | None, bool]:
        return mention.entity, mention.entity is None or mention.entity in self._reachable

    def label(self, title: str) -> str | None:
        return self._ids.get(title)

    def title(self, label: str) -> str:
        return self._reachable[label]

    def display(self, label: str) -> str:
        return f"{self._titles[label]} ({label})" if label in self._titles else label


# TAC's years share one KB, which has 818,000 titles to resolve.
_tac_key = lru_cache(maxsize=1)(TacKey)


def answer_key(dataset: Dataset, linker: Linker, english: Linker | None = None) -> AnswerKey:
    if dataset.tac_kb is None:
        return TitleKey(linker)
    if not dataset.tac_kb:
        raise LielError(
            f"{dataset.name}: TAC's gold links are ids in its reference KB. Put its XML files, or a link "
            "to their folder, in the dataset's folder, or pass them to `liel evaluate --tac-kb`."
        )
    return _tac_key(linker, linker if linker.lang == "en" else english, tuple(dataset.tac_kb))


def _is_answer(entity: Entity | None) -> bool:
    return entity is not None and not entity.is_disambiguation
