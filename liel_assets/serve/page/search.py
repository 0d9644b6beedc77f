"""The entities that the page suggests for what is typed in its search box."""

from typing import Any

from liel_assets.catalogue.entries import without_wiki_address
from liel_assets.linking.linker import Linker
from liel_assets.results import OWN, Candidate, Entity
from liel_assets.serve.lookups import one_linker
from liel_assets.serve.served import Served

SUGGESTIONS = 6
_COMPLETED_AMONG = 200


def suggestions(served: Served, lang: str, words: str) -> list[dict[str, Any]]:
    """That of an own id, a Wikidata id, a title or an address, and then those with such a name."""
    # A correction of these very words would leave the other candidates in no order.
    linker = one_linker(served, lang).with_corrections([])
    wiki = linker.directory.wiki
    name = without_wiki_address(words.removeprefix(wiki.article_url if wiki else ""))
    exact = [linker.own_entity(words), linker.entity_by_qid(name), linker.entity(name)]
    similar = (
        [_entity(linker, each) for each in _similar(linker, name)] if name == words or not any(exact) else []
    )
    found = {
        (each.source, str(each.id)): each
        for each in (*exact, *similar)
        if each and not each.is_disambiguation
    }
    return [
        {"title": each.title, "entity_id": id, "source": source, "description": each.description}
        for (source, id), each in list(found.items())[:SUGGESTIONS]
    ]


def _similar(linker: Linker, name: str) -> list[Candidate]:
    """The last word may be half typed, so unless the name has a match, the titles that it begins come first."""
    whole, begun = linker.match([name, name.rpartition(" ")[0]], top=_COMPLETED_AMONG)
    completed = [each for each in begun.candidates if each.title.casefold().startswith(name.casefold())]
    return [*(whole.candidates[:1] if whole.title else ()), *completed, *whole.candidates][: 2 * SUGGESTIONS]


def _entity(linker: Linker, candidate: Candidate) -> Entity | None:
    if candidate.source == OWN:
        return linker.own_entity(candidate.entity_id or "")
    return linker.entity(candidate.title)
