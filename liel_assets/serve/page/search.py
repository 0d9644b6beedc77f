"""The entities that the page suggests for what is typed in its search box."""

from typing import Any

from liel_assets.catalogue.entries import without_wiki_address
from liel_assets.linking.linker import Linker
from liel_assets.results import OWN, Candidate, Entity
from liel_assets.serve.lookups import one_linker
from liel_assets.serve.served import Served

SUGGESTIONS = 6


def suggestions(served: Served, lang: str, words: str) -> list[dict[str, Any]]:
    """That of an own id, a Wikidata id, a title or an address, and then those with such a name."""
    # A correction of these very words would leave the other candidates in no order.
    linker, name = one_linker(served, lang).with_corrections([]), without_wiki_address(words)
    exact = [linker.own_entity(words), linker.entity_by_qid(name), linker.entity(name)]
    [link] = linker.match([name], top=SUGGESTIONS)
    similar = [_entity(linker, each) for each in link.candidates] if name == words or not any(exact) else []
    found = {
        (each.source, str(each.id)): each
        for each in (*exact, *similar)
        if each and not each.is_disambiguation
    }
    return [
        {"title": each.title, "entity_id": id, "source": source, "description": each.description}
        for (source, id), each in list(found.items())[:SUGGESTIONS]
    ]


def _entity(linker: Linker, candidate: Candidate) -> Entity | None:
    if candidate.source == OWN:
        return linker.own_entity(candidate.entity_id or "")
    return linker.entity(candidate.title)
