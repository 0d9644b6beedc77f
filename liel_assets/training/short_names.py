"""The short names that training gives to entities, and those of strangers, whom the wiki does not know."""

import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from liel_assets.linking.candidates.merging import find_candidates
from liel_assets.linking.models.ranking import NIL
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.types import PERSON
from liel_assets.text.short_forms import acronym, name_words
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Labelled

WELL_KNOWN_SHARE = 0.001  # of all pages link to such an entity
# An entity with this many links, none of them by some short name, is as likely as not to be called so.
LINKS_AGAINST_INITIALS, LINKS_AGAINST_A_PART = 3, 30
MIXED_SHARE = 0.05  # of strangers have one person's first name and another's surname
FIRST_NAMES = 3  # more draws of a stranger's first name, by which one's own people go
_SURE_PRIOR = 0.7
_IDEOGRAPHS = re.compile("[\u3400-\u9fff]{4,}")


class CasualNames:
    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._index = index
        named = sorted(
            {(page.text[start:end], entity) for page in pages for start, end, entity in page.labels}
        )
        named = [(name, entity) for name, entity in named if entity != NIL]
        forms = sorted({form for name, _ in named for form in _short_forms(name)})
        found = find_candidates(index, Texts.of(forms), held_out=np.ones(len(forms), np.bool_))
        found = found.take((found.links > 0) | (found.source & marks.OWN_NAME != 0))
        self._in_use = {
            (forms[form], entity)
            for form, entity in zip(found.owner.tolist(), found.entity.tolist(), strict=True)
        }
        taken = well_known(index, forms)
        self._strangers: dict[int, list[str]] = defaultdict(list)
        self._people: list[list[str]] = []
        kinds = index.types.of(np.array([entity for _, entity in named], np.int64)).tolist()
        for (name, _), kind in zip(named, kinds, strict=True):
            forms = _short_forms(name)
            if kind == PERSON and forms and len(words := name_words(name)) == 2:
                self._people.append(words)
                forms = [*forms, *words[:1] * FIRST_NAMES]
            self._strangers[kind] += [form for form in forms if form not in taken and " " not in form]

    def shortened(self, name: str, entity: int, kind: int, random: Random) -> str:
        """Anyone may go by a surname. But a much linked thing is not called what no editor ever called it."""
        form = random.choice(_short_forms(name) or [name])
        is_initials = form == acronym(name)
        if entity == NIL or (form, entity) in self._in_use or (kind == PERSON and not is_initials):
            return form
        against = LINKS_AGAINST_INITIALS if is_initials else LINKS_AGAINST_A_PART
        return form if random.random() * (against + self._index.link_counts[entity]) < against else name

    def stranger(self, kind: int, random: Random) -> str | None:
        """The short name of something else of this type. A name is drawn as often as there are bearers of it."""
        if kind == PERSON and self._people and random.random() < MIXED_SHARE:
            return f"{random.choice(self._people)[0]} {random.choice(self._people)[1]}"
        return random.choice(self._strangers[kind]) if self._strangers[kind] else None


def well_known(index: Index, names: list[str]) -> dict[str, set[int]]:
    """The names that are often linked, and mostly to one entity."""
    found = find_candidates(index, Texts.of(names), held_out=np.ones(len(names), np.bool_))
    is_sure = found.exact_links > _SURE_PRIOR * found.exact_total
    found = found.take(is_sure & (found.exact_links >= 2 + WELL_KNOWN_SHARE * index.articles))
    return {names[name]: {entity} for name, entity in zip(found.owner, found.entity.tolist(), strict=True)}


def _short_forms(name: str) -> list[str]:
    """A surname, a first word or initials; of ideographs, the first or last few. The likelier ones stand twice."""
    if _IDEOGRAPHS.fullmatch(name):
        sizes = range(2, max(2, len(name) // 2 + 1) + 1)
        return [form for size in sizes for form in (name[:size], name[:size], name[-size:])]
    words = name_words(name)
    if len(words) < 2 or name[0].islower() or name[0].isdigit():
        return []
    forms = [words[-1], words[0]] if len(words) > 2 else [words[-1], words[-1], words[0]]
    if len(words) > 2:
        forms += [acronym(name), " ".join(words[:-1]), " ".join(words[1:]), f"{words[0]} {words[-1]}"]
    return [
        form
        for form in forms
        if len(form) >= (2 if form.isupper() or not name[0].isupper() else 3)
        and not form[0].islower()
        and not form.split()[-1].islower()
    ]
