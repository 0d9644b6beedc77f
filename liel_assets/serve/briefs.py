"""Answers that are short enough for a language model's context: no offsets, no empty fields, no long lists."""

from collections.abc import Mapping
from typing import Any

from liel_assets.results import OWN, Link, SalientEntity
from liel_assets.serve import lookups
from liel_assets.serve.jobs import current_linker
from liel_assets.serve.matching import MatchJob
from liel_assets.serve.served import Served

Brief = dict[str, Any]

_DOUBTFUL = 0.9  # below this score, a match lists its rivals
_NEGLIGIBLE = 0.05
_DESCRIPTION_CHARACTERS = 600


def of_text(lang: str, text: str, limit: int, served: Served) -> Brief:
    linked = current_linker(served, lang).link(text, about=True)
    about, scores = linked.about or [], dict[str | None, float]()
    for link in linked:
        scores[link.entity_id] = max(link.score, scores.get(link.entity_id, 0))
    entities = [
        _entity(each)
        | {"mentions": each.mentions}
        | ({"score": round(scores[each.entity_id], 2)} if each.title else {})
        for each in about[:limit]
    ]
    return {"entities": entities} | _filled(
        {"left_out": max(len(about) - limit, 0), "kb": linked.kb, "warning": linked.warning}
    )


def of_names(job: MatchJob, served: Served) -> Brief:
    return {"matches": [_match(link) for (link,) in job.matched(served)]}


def of_entity(lang: str, name: str, served: Served) -> Brief:
    entity = lookups.named(served, lang, name)
    facts = {name: getattr(entity, name) for name in ("title", "type", "url", "qid", "fields")}
    description = lookups.gist(entity.description, _DESCRIPTION_CHARACTERS)
    return _filled(facts | {"id": entity.id if entity.source == OWN else None, "description": description})


def _match(link: Link) -> Brief:
    rivals = [
        _filled(
            {"title": each.title, "id": each.source == OWN and each.entity_id, "score": round(each.score, 2)}
        )
        for each in link.candidates
        if each.entity_id != link.entity_id and each.score >= _NEGLIGIBLE
    ]
    if link.title is None:
        return _entity(link) | _filled({"candidates": rivals})
    return _entity(link) | _filled(
        {"score": round(link.score, 2), "candidates": link.score < _DOUBTFUL and rivals}
    )


def _entity(link: Link | SalientEntity) -> Brief:
    facts = {"id": link.source == OWN and link.entity_id, "qid": link.qid, "type": link.type}
    return {"text": lookups.gist(link.text), "title": link.title} | _filled(facts | {"fields": link.fields})


def _filled(values: Mapping[str, Any]) -> Brief:
    return {name: value for name, value in values.items() if value}
