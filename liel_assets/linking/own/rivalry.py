"""What the wiki has to say against a catalogue's entries, or for them."""

from collections.abc import Sequence

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Bools, Floats, Ints, find, pack
from liel_assets.linking.models.network import Features
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.matching import NAMESAKES
from liel_assets.linking.own.passages import Passage, joined_spans
from liel_assets.linking.own.wiki_context import WikiContext
from liel_assets.results import WIKI, Candidate, Link

_FEW_ACRONYMS, _MANY_ACRONYMS = 30, 3000  # in a catalogue: from none matching by chance, to any


def twins_of(catalogue: Catalogue, links: Sequence[Link | Candidate | None]) -> Ints:
    """For each link to the wiki, the row of the entry that stands for the same entity, or -1."""
    ids = [int(link.entity_id or -1) if link and link.source == WIKI else -1 for link in links]
    return catalogue.twins_of(np.array(ids, np.int64))


class Rivalry:
    """Pairs of a `mention`, numbered through the passages, and an `entity`; against the mentions' links so far."""

    def __init__(
        self, catalogue: Catalogue, passages: Sequence[Passage], context: Context, mention: Ints, entity: Ints
    ) -> None:
        self._catalogue, self._context, self._mention, self._entity = catalogue, context, mention, entity
        rivals = (each.rival for passage in passages for each in passage.mentions)
        self._links = [link if link and link.title else None for link in rivals]
        self._names = [passage.reading.name(each) for passage in passages for each in passage.mentions]
        self._passage = np.arange(len(passages)).repeat([len(each.mentions) for each in passages])
        self._spans = joined_spans(passages)

    def features(self, matched: Features) -> Features:
        """`matched` are the features of the same pairs' names."""
        is_whole = matched["name: same words"]
        is_in_wiki = self._catalogue["entity.is_in_wiki"].take(self._entity)
        is_twin = twins_of(self._catalogue, self._links).take(self._mention) == self._entity
        is_twin |= self._has_title(is_whole & ~is_in_wiki)
        certainty = (
            np.array([link.score if link else 0.0 for link in self._links]).take(self._mention) * ~is_twin
        )
        is_mere_acronym = matched["name: acronym"] & ~matched["name: main name"] & ~is_twin
        # Context speaks against an entry only if something shows that the entry is not the wiki's entity itself.
        may_differ = (self._catalogue.descriptions.lengths(self._entity) > 0) | is_mere_acronym | is_in_wiki
        is_variant = is_whole & ~matched["name: same letters"]
        return {
            "wiki: knows the name, and the entry only resembles it": certainty * ~is_whole,
            "wiki: knows the name, and the entry has it in other words": certainty * is_variant,
            "wiki: knows the word, and the entry only resembles it": self._is_familiar(~is_whole & ~is_twin),
            "wiki: the acronym may match by chance": is_mere_acronym
            * self._chance(is_whole & ~is_mere_acronym),
            "wiki: context fits its entity": self._doubts(is_whole & may_differ & ~is_twin),
            "wiki: the entry is its entity": is_twin,
            "wiki: the entry is another of its entities": certainty * is_in_wiki,
        }

    def _has_title(self, chosen: Bools) -> Bools:
        """Whether the entry's names include the title that the mention, in other words, is linked to."""
        linked = [at for at in np.unique(self._mention[chosen]).tolist() if self._links[at]]
        if not linked:
            return np.zeros_like(chosen)
        titles = [link.title or "" for at in linked if (link := self._links[at])]
        of_titles, of_names = Terms.of([*titles, *(self._names[at] for at in linked)]).bags.reshape(2, -1)
        asked, name = self._catalogue.by_name.look_up(of_titles * (of_titles != of_names), NAMESAKES)
        named = np.sort(pack(np.take(linked, asked), self._catalogue["name.entity"].take(name)))
        return chosen & find(named, pack(self._mention, self._entity))[1]

    def _is_familiar(self, chosen: Bools) -> Bools:
        """Whether the mention is one word, and a familiar one."""
        if self._context.wiki is None or not chosen.any():
            return np.zeros_like(chosen)
        mentions, which = np.unique(self._mention, return_inverse=True)
        names = Terms.of([self._names[at] for at in mentions.tolist()])
        owner = names.owner[names.is_content]
        is_familiar = self._context.is_familiar(names.texts, names.starts[names.is_content])
        is_lone = np.bincount(owner, minlength=len(mentions)) == 1
        return chosen & (is_lone & np.isin(np.arange(len(mentions)), owner[is_familiar])).take(which)

    def _chance(self, is_full_name: Bools) -> Floats:
        """How likely an acronym of this length is to be some entry's alias, where the passage names no entry."""
        if self._context.wiki is None:
            return np.zeros(len(self._mention))
        acronyms = max(self._catalogue.about["acronyms"], 1)
        crowding = np.interp(np.log(acronyms), np.log([_FEW_ACRONYMS, _MANY_ACRONYMS]), [0, 1])
        passage = self._passage.take(self._mention)
        letters = np.array([sum(map(str.isalnum, name[:10])) for name in self._names]).take(self._mention)
        return crowding * 0.5 ** np.maximum(letters - 3, 0) * ~np.isin(passage, passage[is_full_name])

    def _doubts(self, chosen: Bools) -> Floats:
        of_wiki = [link if link and link.source == WIKI else None for link in self._links]
        contested = np.flatnonzero(
            chosen & np.array([link is not None for link in of_wiki]).take(self._mention)
        )
        doubts = np.zeros(len(chosen))
        if self._context.wiki is not None and len(contested):
            mention = self._mention.take(contested)
            entries = [self._catalogue.entry(row) for row in self._entity.take(contested).tolist()]
            starts, ends = (each.take(mention) for each in self._spans)
            around = WikiContext(self._context.wiki, of_wiki, self._passage, mention)
            doubts[contested] = around.doubts(entries, self._context, starts, ends)
        return doubts
