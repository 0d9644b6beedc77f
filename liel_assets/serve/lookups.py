"""The answers that need a linker but no text. Like all linking, they are made in a worker process."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from liel_assets.errors import LielError
from liel_assets.linking.linker import Linker
from liel_assets.serve.jobs import RefusalError, current_linker
from liel_assets.serve.served import Served
from liel_assets.store.release import AUTO, wikipedia_releases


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


def candidates(served: Served, lang: str, name: str, top: int) -> list[dict[str, Any]]:
    return [asdict(candidate) for candidate in one_linker(served, lang).candidates(name, top=top)]


def health(served: Served) -> dict[str, Any]:
    linkers = {lang: current_linker(served, lang) for lang in served.names()}
    releases = {lang: linker.release for lang, linker in linkers.items()}
    if not releases:
        raise RefusalError(503, "No language is built. Run `liel build LANG`.")
    auto = []
    if served.overlay.wiki:
        with suppress(LielError):  # none is a Wikipedia
            auto = [each.lang for each in wikipedia_releases(served.home)]
    return {"languages": releases, "auto": auto}


def one_linker(served: Served, lang: str) -> Linker:
    if lang == AUTO:
        raise RefusalError(422, "A name alone shows no language. Give 'lang' as a built one, not auto.")
    return current_linker(served, lang)
