"""Turn entries, and what labels say of them, into a `Catalogue`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import (
    COMPANY,
    CORE,
    LABELLED,
    MAIN,
    SENTENCE_CASE,
    START,
    STRINGS,
    Arrays,
    Catalogue,
)
from liel_assets.catalogue.language import NO_LANGUAGE, commonest_words, commonness, languages_of, word_shares
from liel_assets.catalogue.names import (
    CHARACTERS_AT_ONCE,
    function_words,
    in_chunks,
    joined_columns,
    read_names,
)
from liel_assets.catalogue.spelling import Spellings, edge_keys, typo_keys
from liel_assets.catalogue.synonyms import learn_variation
from liel_assets.compute.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    chunk_bounds,
    distinct,
    find,
    offsets_of,
    owners,
    pack,
    range_maxima,
    ranges,
    rank_in_run,
    run_starts,
    sums,
    unpack,
)
from liel_assets.compute.compiling import kernel
from liel_assets.compute.grouping import first_places, grouped, stable_sort
from liel_assets.compute.key_search import key_filter
from liel_assets.store.index import Index
from liel_assets.store.types import ORGANIZATION, PERSON, PLACE, TYPE_NAMES, UNKNOWN
from liel_assets.tables.field_types import field_type
from liel_assets.text.hashing import Keys, scramble
from liel_assets.text.texts import Texts

CONTEXT_TERMS = 48  # of an entry's description, and of the words around its labels
MAX_DESCRIPTION_CHARACTERS = 2000  # the rest is shown, but is no evidence

_TRAILING_WORD = re.compile(r"(.+?)(?:, | \()(\w{2,3})\)?( [-(].*)?")
_MOST_SHARERS = 12  # of a mere start of a name; one that more entries have is not kept
_FEWEST_COMPANIES = 0.03  # of the entries
_LANGUAGE_SAMPLE = 500  # entries
_UNSEEN_ENTRIES = 50  # keeps every word of a tiny catalogue from looking frequent
_TYPE_CODES = {name or "": code for code, name in enumerate(TYPE_NAMES)}


@dataclass
class Lessons:
    """By an entry's row: how many documents label it with each text, and the words around those labels."""

    names: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    contexts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def index_entries(
    entries: Sequence[Entry],
    lessons: Lessons | None = None,
    lang: str = NO_LANGUAGE,
    wiki: Index | None = None,
) -> Catalogue:
    """`lang` is the language of the texts to link, if that is known. The `wiki` only says how common words are."""
    lessons, size = lessons or Lessons(), len(entries)
    sample = entries[:: size // _LANGUAGE_SAMPLE + 1]
    [own_lang] = languages_of(
        Texts.of([" ".join(f"{each.name} {each.description[:100]}" for each in sample)]), lang
    )
    texts, sources = _all_names(entries, lessons, own_lang)
    slight = function_words(own_lang)
    names, words, terms = read_names(texts, sources["flags"], slight, own_lang, wiki)
    names |= {column: sources[column].take(names["source"]) for column in ("entity", "uses")}
    names = _distinctive(names)

    # Names of one entity with the same words in any order are one for matching in part.
    leaders, group = grouped(scramble(names["entity"]) + names["bag"])
    is_whole = (names["flags"] & (CORE | START)) == 0
    names["uses"] = sums(group, names["uses"] * is_whole, len(leaders)).take(group).astype(np.float32)
    leaders = np.sort(leaders[is_whole.take(leaders)])
    name_of, word_of = _words_of(names, leaders, words["is_content"])
    entity, term_of = names["entity"], words["term"].take(word_of)

    spread = np.bincount(distinct(pack(term_of, entity.take(name_of))) >> 32, minlength=len(terms["key"]))
    bags = names["bag"] - names["numbers"]
    synonyms, optional = learn_variation(entity, bags, name_of, term_of, terms["key"], spread)
    terms["weight"] = term_weights(spread, size, terms.pop("share")) * (1 - optional / 2).astype(np.float32)
    names |= _weights_of_names(names, terms["weight"].take(words["term"]), words["is_content"])

    popularity = np.log1p(_popularity(entries))
    uses = sums(entity.take(leaders), names["uses"].take(leaders), size)
    lightest = best_first(term_of, -names["mass"].take(name_of))
    in_names = distinct(pack(entity.take(name_of), words.pop("context").take(word_of)))
    described = {
        row: each.description[:MAX_DESCRIPTION_CHARACTERS]
        for row, each in enumerate(entries)
        if each.description
    }
    around_labels = {row: " ".join(each) for row, each in lessons.contexts.items()}
    wholes, kinds = terms.pop("whole"), _kinds(entries, names)
    is_proper = np.isin(kinds, (PERSON, ORGANIZATION, PLACE))
    has_common_name = sums(entity, is_whole & ((names["flags"] & SENTENCE_CASE) != 0), size) > 0
    tables = {
        "entity": {
            "names": np.bincount(entity.take(leaders), minlength=size).astype(np.int32),
            "popularity": popularity.astype(np.float32),
            "standing": _standing(popularity),
            "uses": uses.astype(np.float32),
            "kind": kinds,
            "is_own": np.fromiter((bool(entry.id) for entry in entries), np.bool_, size),
            "is_common": has_common_name & ~is_proper,
            "article": np.full(size, -1, np.int32),
        },
        **{f"entity_{field}": _strings(map(attrgetter(field), entries)) for field in STRINGS},
        # Nothing reads these but a later format's migration.
        "given": _strings(texts) | sources,
        "name": {column: values for column, values in names.items() if column not in ("source", "body_end")},
        "word": words,
        "term": terms,
        "with_ending": {"keys": np.sort(wholes), "term": wholes.argsort().astype(np.int32)},
        "postings": _rows(term_of.take(lightest), len(spread), name=name_of.take(lightest).astype(np.int32)),
        "synonyms": _rows(synonyms.term, len(spread), term=synonyms.other, similarity=synonyms.similarity),
        "by_id": _keyed(_forms([entry.id for entry in entries]), np.arange(size)),
        "by_spelling": _by_spelling(terms, spread),
        "descriptions": _prose(described, size, in_names, own_lang, wiki),
        "contexts": _prose(around_labels, size, in_names, own_lang, wiki),
        "function_words": {"keys": slight},
        "merged": {"article": np.zeros(0, np.int64), "entity": np.zeros(0, np.int64), "score": np.zeros(0)},
        "modifiers": {"keys": np.zeros(0, np.uint64)},
        "phrases": {"keys": np.zeros(0, np.uint64), "seen": np.zeros(0), "labelled": np.zeros(0)},
    }
    is_main = is_whole & ((names["flags"] & MAIN) != 0) & (names["size"] > 1)
    about = {
        "lang": lang,
        "entities": int(tables["entity"]["is_own"].sum()),
        "names": len(texts),
        "longest": int(names["size"].max(initial=0)),
        "common_nouns": float(np.sum((names["flags"][is_main] & SENTENCE_CASE) != 0) / (is_main.sum() + 1)),
        "proper_names": float(is_proper.sum() / max(size, 1)),
        "plurals": _share_with_plural(names, group, is_whole),
        "has_popularity": bool(popularity.any()),
        "is_labelled": bool(lessons.names),
    }
    if names_of_fields := dict(entries[0].fields) if entries else {}:
        given = [dict(entry.fields) for entry in entries]
        tables["entity_fields"] = _strings(
            json.dumps(list(each.values()), ensure_ascii=False) for each in given
        )
        about["fields"] = {
            name: field_type(name, (type(each.get(name)) for each in given)).__name__
            for name in names_of_fields
        }
    arrays = {f"{table}.{column}": each for table in tables for column, each in tables[table].items()}
    return Catalogue(arrays | names_by_key(arrays), about)


def term_weights(spread: Array, entries: int, shares: Floats) -> Floats:
    """From 0 to 1: inverse document frequency, with entries for documents, and less for a language's common words."""
    rarity = np.log(1 + (entries + _UNSEEN_ENTRIES) / (np.maximum(spread, 1) + 1))
    return (rarity / np.log(1 + (entries + _UNSEEN_ENTRIES) / 2) * (1 - 0.8 * commonness(shares))).astype(
        np.float32
    )


def _all_names(entries: Sequence[Entry], lessons: Lessons, lang: str) -> tuple[list[str], Arrays]:
    """Each entry's name, its aliases, and then the texts that labels give it."""
    articles = set(commonest_words(lang))
    given = [
        (*dict.fromkeys((_in_order(entry.name, articles), *entry.aliases)),) if entry.id else ()
        for entry in entries
    ]
    taught = [(row, *each) for row, counts in lessons.names.items() for each in counts.items()]
    texts = [*chain.from_iterable(given), *(text for _, text, _ in taught)]
    counts = np.fromiter(map(len, given), np.int64, len(given))
    flags, uses = np.full(len(texts), LABELLED, np.uint8), np.zeros(len(texts), np.float32)
    flags[: counts.sum()] = np.where(ranges(0, counts) == 0, MAIN, 0)
    uses[counts.sum() :] = [count for _, _, count in taught]
    entity = np.concatenate([owners(counts), np.array([row for row, _, _ in taught], np.int64)])
    return texts, {"entity": entity.astype(np.int32), "flags": flags, "uses": uses}


def _in_order(name: str, articles: Container[str]) -> str:
    """A list that is sorted by name writes "Walt Disney Company (The)"."""
    match = _TRAILING_WORD.fullmatch(name) if ", " in name or "(" in name else None
    return (
        f"{match[2]} {match[1]}{match[3] or ''}"
        if match and match[2].istitle() and match[2].lower() in articles
        else name
    )


def _distinctive(names: Arrays) -> Arrays:
    """The names with the number of entries that share each, but for the starts that too many share."""
    _, key = grouped(names["letters"])
    sharers = np.bincount(distinct(pack(key, names["entity"])) >> 32).take(key)
    kept = np.flatnonzero(((names["flags"] & START) == 0) | (sharers <= _MOST_SHARERS))
    kept = kept.take(((names["flags"].take(kept) & (CORE | START)) != 0).argsort(kind="stable"))
    return {
        column: values.take(kept)
        for column, values in (names | {"sharers": sharers.astype(np.int32)}).items()
    }


def _words_of(names: Arrays, chosen: Ints, is_content: Bools) -> tuple[Ints, Ints]:
    """Pairs of a name and a word of it that counts in its bag."""
    sizes = names["size"].take(chosen)
    name, place = chosen.repeat(sizes), ranges(0, sizes)
    word = names["first"].take(name) + place
    counts = is_content.take(word) | (place == 0) | (place == names["size"].take(name) - 1)
    return name[counts], word[counts]


def _weights_of_names(names: Arrays, weights: Floats, is_content: Bools) -> Arrays:
    """The `mass` of each name's words; and for a mere start, how many words it `lacks` and the weightiest of them."""
    stop, before = (
        names["first"] + names["size"],
        np.append(0, np.cumsum(weights * is_content, dtype=np.float64)),
    )
    return {
        "mass": np.maximum(before.take(stop) - before.take(names["first"]), 0.1).astype(np.float32),
        "lacks": np.minimum(names["body_end"] - stop, 255).astype(np.uint8),
        "lacking_weight": range_maxima(weights, stop, names["body_end"]),
    }


def _kinds(entries: Sequence[Entry], names: Arrays) -> Ints:
    """An untyped entry with a legal form is an organization, unless so few have one that it is chance."""
    kinds = np.fromiter((_TYPE_CODES[entry.type] for entry in entries), np.int8, len(entries))
    companies = distinct(names["entity"][(names["flags"] & (MAIN | COMPANY)) == MAIN | COMPANY])
    if len(companies) >= _FEWEST_COMPANIES * len(entries):
        kinds[companies[kinds.take(companies) == UNKNOWN]] = ORGANIZATION
    return kinds


def _popularity(entries: Sequence[Entry]) -> Floats:
    """An entry without one has that of all the entries whose descriptions list it, as its towns list a state."""
    given = np.fromiter((entry.popularity for entry in entries), np.float64, len(entries))
    if given.all() or not given.any():
        return given
    by_description, by_part = defaultdict[str, float](float), defaultdict[str, float](float)
    for entry in entries:
        by_description[entry.description] += entry.popularity
    for description, total in by_description.items():
        for part in description.split(", "):
            by_part[part] += total
    for row in np.flatnonzero(given == 0).tolist():
        given[row] = by_part.get(entries[row].name, 0)
    return given


def _standing(popularity: Floats) -> Floats:
    """How far each entry's popularity lies above the usual, whatever its unit. 0 where none is given."""
    given = popularity[popularity > 0]
    usual, spread = (given.mean(), max(given.std(), 0.5)) if len(given) else (0, 1)
    certainty = len(given) / (len(given) + _UNSEEN_ENTRIES)  # a few entries do not show what is usual
    return ((popularity > 0) * np.clip((popularity - usual) / spread, -2, 4) * certainty).astype(np.float32)


def _share_with_plural(names: Arrays, group: Ints, is_whole: Bools) -> float:
    """Of the entries, those with one name in two numbers. Only common nouns have a plural."""
    given = np.flatnonzero(is_whole & ((names["flags"] & LABELLED) == 0) & (names["size"] == 1))
    spellings = given.take(first_places(scramble(group.take(given)) + names["letters"].take(given)))
    has_two = np.bincount(group.take(spellings), minlength=len(group)).take(group.take(spellings)) > 1
    return len(distinct(names["entity"].take(spellings[has_two]))) / (
        len(distinct(names["entity"].take(given))) + 5
    )


def names_by_key(arrays: Arrays) -> Arrays:
    """The table `by_name`: by letters and by bag of words. Under each key, main names of popular entries come first."""
    flags, letters, bag = (
        arrays["name.flags"],
        arrays["name.letters"] + arrays["name.numbers"],
        arrays["name.bag"],
    )
    popularity = (arrays["entity.popularity"] + np.log1p(arrays["entity.uses"])).take(arrays["name.entity"])
    order = np.lexsort((-popularity, (flags & (MAIN | LABELLED)) == 0, flags & START))
    keys = np.stack([letters, np.where(bag == letters, 0, bag)], axis=1).take(order, axis=0).ravel()
    return {
        f"by_name.{column}": each
        for column, each in _keyed(keys[keys != 0], order.repeat(2)[keys != 0]).items()
    }


def _by_spelling(terms: Arrays, spread: Ints) -> Arrays:
    varying = np.flatnonzero(terms["varies"])
    varying = varying.take(np.argsort(-spread.take(varying), kind="stable"))
    spellings = Spellings(terms["letters"], terms["first"], terms["size"])
    keys, items = [], []
    for first, stop in chunk_bounds(terms["size"].take(varying), CHARACTERS_AT_ONCE) or [(0, 0)]:
        for keys_of in (typo_keys, edge_keys):
            word, found = keys_of(spellings.take(varying[first:stop]))
            keys.append(found)
            items.append(varying[first:stop].take(word).astype(np.int32))
    return _keyed(np.concatenate(keys), np.concatenate(items))


def _prose(texts: Mapping[int, str], size: int, in_names: Ints, lang: str, wiki: Index | None) -> Arrays:
    """The weightiest words of each entry's text, but for those of its names, which every mention holds."""
    rows, chunks = np.fromiter(texts, np.int64, len(texts)), []
    for first, terms in in_chunks(list(texts.values())):
        # A small catalogue has no frequencies to show which words are grammar, but the language has.
        shares = word_shares(
            terms.texts.tokens.take(terms.segment), np.zeros(len(terms), np.int64), [lang], wiki
        )
        strength = np.clip(2.5 - 3.6 * commonness(shares), 0, 1) * np.where(
            terms.sizes > 1, 1, terms.is_ideograph / 2
        )
        keys = pack(rows.take(first + terms.owner), terms.context_keys)[strength > 0]
        keys, at, counts = np.unique(keys, return_index=True, return_counts=True)
        weights = (strength[strength > 0].take(at) * (1 + np.log(counts))).astype(np.float32)
        is_new = ~find(in_names, keys)[1]
        chunks.append({"keys": keys[is_new], "weights": weights[is_new]})
    found = joined_columns(chunks)
    row, word = unpack(found["keys"])
    _, which, spread = np.unique(word, return_inverse=True, return_counts=True)
    weights = found["weights"] * (np.log((len(texts) + 1) / spread) / np.log(len(texts) + 1.001)).take(which)
    order = best_first(row, weights)
    order = order[rank_in_run(row.take(order)) < CONTEXT_TERMS]
    columns = {"word": word.take(order).astype(np.int32), "weight": weights.take(order).astype(np.float32)}
    return _rows(row.take(order), size, **columns)


def _forms(ids: Sequence[str]) -> Keys:
    starts = range(0, len(ids) + 1, 2**16)
    return np.concatenate([Texts.of(ids[start : start + 2**16]).forms() for start in starts])


def _rows(row: Ints, size: int, **columns: Array) -> Arrays:
    return {"offsets": offsets_of(np.bincount(row, minlength=size)), **columns}


def _strings(texts: Iterable[str]) -> Arrays:
    texts = list(texts)
    data = np.frombuffer("".join(texts).encode("utf-8", "replace"), np.uint8)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return {"offsets": _byte_offsets(data, lengths), "bytes": data}


@kernel()
def _byte_offsets(data: Array, lengths: Ints) -> Ints:
    """Of texts with these numbers of characters, in their UTF-8 `data`."""
    offsets, at = np.zeros(len(lengths) + 1, np.int64), 0
    for text in range(len(lengths)):
        for _ in range(lengths[text]):
            at += 1 + (data[at] >= 0xC0) + (data[at] >= 0xE0) + (data[at] >= 0xF0)
        offsets[text + 1] = at
    return offsets


def _keyed(keys: Keys, items: Ints) -> Arrays:
    keys, order = stable_sort(keys)
    starts = run_starts(keys)
    each_once = keys.take(starts)
    return {
        "keys": each_once,
        "offsets": np.append(starts, len(keys)),
        "item": items.take(order).astype(np.int32),
        "filter": key_filter(each_once),
    }
