"""The answers that need a linker but no text. Like all linking, they are made in a worker process."""

from dataclasses import asdict
from typing import Any

from liel_assets.linking.linker import Linker
from liel_assets.results import Entity
from liel_assets.serve.jobs import RefusalError, current_linker
from liel_assets.serve.served import Served
from liel_assets.store.release import AUTO


def entity(served: Served, lang: str, title: str | None, qid: str | None, id: str | None) -> dict[str, Any]:
    linker = one_linker(served, lang)
    ways = ((linker.entity, title), (linker.entity_by_qid, qid), (linker.own_entity, id))
    asked = [(look_up, name) for look_up, name in ways if name is not None]
    if len(asked) != 1:
        raise RefusalError(422, "Give either 'title' or 'qid', or the 'id' of an own entity.")
    [(look_up, name)] = asked
    if (found := look_up(name)) is None:
        raise RefusalError(404, f"No entity {name[:300]!r} in {lang}.")
    return asdict(found)


def named(served: Served, lang: str, name: str) -> Entity:
    """By an id in a catalogue, a title or a Wikidata id."""
    directory = one_linker(served, lang).directory
    if (found := directory.entity(directory.find([name])[0])) is None:
        raise RefusalError(404, f"No entity {name[:300]!r} in {lang}.")
    return found


def gist(text: str, characters: int = 200) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"


def candidates(served: Served, lang: str, name: str, top: int) -> list[dict[str, Any]]:
    return [asdict(candidate) for candidate in one_linker(served, lang).candidates(name, top=top)]


def health(served: Served) -> dict[str, Any]:
    linkers = {lang: current_linker(served, lang) for lang in served.names()}
    releases = {lang: linker.release for lang, linker in linkers.items()}
    if not releases:
        raise RefusalError(503, "No language is built. Run `liel build LANG`.")
    return {"languages": releases, "auto": served.wikipedias()}


def one_linker(served: Served, lang: str) -> Linker:
    if lang == AUTO:
        raise RefusalError(422, "A name alone shows no language. Give 'lang' as a built one, not auto.")
    return current_linker(served, lang)
