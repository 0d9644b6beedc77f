"""A catalogue of format 2, indexed anew. It kept an alias only as the stems of its words and a key of its letters."""

import json
from itertools import pairwise
from pathlib import Path
from string import capwords

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import ABOUT_FILE, Arrays, Catalogue
from liel_assets.catalogue.indexing import Lessons, index_entries, names_by_key
from liel_assets.catalogue.language import NO_LANGUAGE
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Ints
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.catalogue.sameness import merged_with_wiki
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows, load
from liel_assets.text.characters import decode
from liel_assets.text.hashing import scramble

_STRINGS = ("id", "name", "description", "url", "type", "same_as")
_MAIN, _ACRONYM, _COMMON, _LABELLED = 1, 2, 8, 16
_TAUGHT = ("contexts.", "phrases.", "modifiers.")
_ENDINGS = ("", "e", "y", "s", "es", "ies")


def write_catalogue(old: Path, new: Path, wiki: Index | None, models: Path | None) -> None:
    """What labels taught stays, but for the weights, whose features are gone."""
    about = json.loads((old / ABOUT_FILE).read_bytes())
    arrays = {name: load(old / f"{Path(name).name}.npy") for name in about["arrays"]}
    entries, lessons, names = _entries(arrays)
    catalogue = index_entries(entries, lessons, about.get("lang", NO_LANGUAGE), wiki)

    # The old keys know the endings and the small words that the stems lack.
    texts = Rows(catalogue["given.offsets"], bytes=catalogue["given.bytes"])
    has_words = np.diff(Terms.of(list(map(texts.string, range(len(names))))).offsets) > 0
    letters, keys = catalogue["name.letters"].copy(), arrays["name.key"].take(names[has_words])
    letters[: len(keys)] = np.where(catalogue["given.flags"][has_words] == _MAIN, letters[: len(keys)], keys)
    changed = catalogue.arrays | {"name.letters": letters}
    changed |= names_by_key(changed) | {
        name: each for name, each in arrays.items() if name.startswith(_TAUGHT)
    }
    kept = {"labelled": about["labelled"]} if "labelled" in about else {}
    merged_with_wiki(
        Catalogue(changed, catalogue.about | kept), wiki, CatalogueModel.load(models).sameness
    ).save(new)


def _entries(arrays: Arrays) -> tuple[list[Entry], Lessons, Ints]:
    """With the old number of each name, in the order in which `index_entries` takes them."""
    tables = {
        field: Rows(arrays[f"entity_{field}.offsets"], bytes=arrays[f"entity_{field}.bytes"])
        for field in _STRINGS
    }
    entity, flags, texts = arrays["name.entity"].tolist(), arrays["name.flags"].tolist(), _texts(arrays)
    # Each name has the uses of all that differ from it only in the order of their words.
    labelled = np.flatnonzero(arrays["name.flags"] & _LABELLED)
    groups = (scramble(arrays["name.entity"]) + arrays["name.bag"]).take(labelled)
    leaders = set(labelled.take(np.unique(groups, return_index=True)[1]).tolist())
    aliases: list[list[str]] = [[] for _ in arrays["entity.popularity"]]
    lessons, taught = Lessons(), dict[int, list[int]]()
    for name, (row, text) in enumerate(zip(entity, texts, strict=True)):
        if flags[name] & _LABELLED:
            # Spaces keep apart the names whose stems are alike.
            lessons.names[row][text + " " * len(lessons.names[row])] = round(arrays["name.uses"][name]) * (
                name in leaders
            )
            taught.setdefault(row, []).append(name)
        elif not flags[name] & _MAIN:
            aliases[row].append(text)
    entries = [
        Entry(
            **{field: table.string(row) for field, table in tables.items()},
            aliases=tuple(aliases[row]),
            popularity=popularity,
            fields=(),
        )
        for row, popularity in enumerate(np.expm1(arrays["entity.popularity"].astype(np.float64)).tolist())
    ]
    given = np.flatnonzero((arrays["name.flags"] & _LABELLED) == 0).tolist()
    return (
        entries,
        lessons,
        np.array([*given, *(name for each in taught.values() for name in each)], np.int64),
    )


def _texts(arrays: Arrays) -> list[str]:
    """Each name as words with its stems."""
    letters, firsts, sizes = (
        decode(arrays["term.letters"]),
        arrays["term.first"].tolist(),
        arrays["term.size"],
    )
    stems = [letters[first : first + size] for first, size in zip(firsts, sizes.tolist(), strict=True)]
    words = list(stems)
    for ending in reversed(_ENDINGS):
        terms = Terms.of([stem + ending for stem in stems])
        for term in terms.owner[terms.sizes == sizes.take(terms.owner)].tolist():
            words[term] = stems[term] + ending
    offsets, term_of = arrays["name_terms.offsets"].tolist(), arrays["name_terms.term"].tolist()
    texts = (" ".join(words[term] for term in term_of[start:end]) for start, end in pairwise(offsets))
    return [
        text.upper() if flags & _ACRONYM else text if flags & _COMMON else capwords(text)
        for text, flags in zip(texts, arrays["name.flags"].tolist(), strict=True)
    ]
