"""Turn entries, and what labels say of them, into a `Catalogue`."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import (
    ACRONYM,
    COMMON,
    JOINED,
    LABELLED,
    MAIN,
    PROPER,
    STRINGS,
    Arrays,
    Catalogue,
    filter_slots,
)
from liel_assets.catalogue.spelling import Spellings, can_vary, edge_keys, typo_keys
from liel_assets.catalogue.synonyms import learn_variation
from liel_assets.catalogue.terms import CONJUNCTION, CONTENT, LEGAL_FORM, Terms
from liel_assets.compute.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    chunk_bounds,
    distinct,
    offsets_of,
    owners,
    pack,
    ranges,
    rank_in_run,
    run_lengths,
    run_starts,
    sums,
    unpack,
)
from liel_assets.text.hashing import Keys, scramble
from liel_assets.text.texts import Texts

CONTEXT_TERMS = 48  # of an entry's description, and of the words around its labels
MAX_DESCRIPTION_CHARACTERS = 2000  # the rest is shown, but is no evidence

_QUALIFIED = re.compile(r"(.*\S) +\([^()]*\)")
_CHARACTERS_AT_ONCE = 2**20
_ACRONYM_LETTERS = 5
_COMMON_SHARE = (
    0.1  # of entries that are seen to be common nouns, for all to be taken as such; and of those, proper
)
_UNSEEN_ENTRIES = 50  # keeps every word of a tiny catalogue from looking frequent


@dataclass
class Lessons:
    """By an entry's row: how many documents label it with each text, and the words around those labels."""

    names: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    contexts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def index_entries(entries: Sequence[Entry], lessons: Lessons | None = None) -> Catalogue:
    lessons = lessons or Lessons()
    texts, names = _all_names(entries, lessons)
    described, words, terms = _read_names(texts)
    del texts
    names |= described
    entity, size = names["entity"], len(entries)
    name, term = owners(names["size"]), terms["key"].searchsorted(words["key"]).astype(np.int32)

    # Names of one entity with the same words in any order are one for matching in part.
    _, leaders, group = np.unique(scramble(entity) + names["bag"], return_index=True, return_inverse=True)
    names["uses"] = sums(group, names["uses"], len(leaders)).take(group).astype(np.float32)
    is_leader = np.zeros(len(entity), np.bool_)
    is_leader[leaders] = True
    leading = np.flatnonzero(is_leader.take(name))
    name_of, term_of = name.take(leading), term.take(leading)

    spread = np.bincount(distinct(pack(term_of, entity.take(name_of))) >> 32, minlength=len(terms["key"]))
    synonyms, optional = learn_variation(entity, names["bag"], name_of, term_of, terms["key"], spread)
    terms["weight"] = (_rarity(spread, size) * (1 - optional / 2)).astype(np.float32)
    names["mass"] = sums(name, terms["weight"].take(term), len(entity)).astype(np.float32)
    names["flags"] |= _case_flags(entries, names, group) | (names["is_joined"] * np.uint8(JOINED))

    popularity = np.log1p(np.fromiter((entry.popularity for entry in entries), np.float64, size))
    uses = sums(entity.take(leaders), names["uses"].take(leaders), size)
    likeliest = np.argsort(-(popularity + np.log1p(uses)).take(entity), kind="stable")
    lightest = best_first(term_of, -names["mass"].take(name_of))
    in_names = distinct(pack(entity.take(name), words["context"]))
    descriptions = {
        row: entry.description[:MAX_DESCRIPTION_CHARACTERS]
        for row, entry in enumerate(entries)
        if entry.description
    }
    tables = {
        "entity": {
            "names": np.bincount(entity.take(leaders), minlength=size).astype(np.int32),
            "popularity": popularity.astype(np.float32),
            "uses": uses.astype(np.float32),
            "is_own": np.fromiter((bool(entry.id) for entry in entries), np.bool_, size),
            "is_in_wiki": np.fromiter((bool(entry.same_as) for entry in entries), np.bool_, size),
        },
        **{f"entity_{field}": _strings([getattr(entry, field) for entry in entries]) for field in STRINGS},
        "name": {
            column: names[column]
            for column in ("entity", "key", "bag", "flags", "mass", "uses", "stops", "commas")
        },
        "term": terms,
        "name_terms": {"offsets": offsets_of(names["size"]), "term": term},
        "postings": _rows(term_of.take(lightest), len(spread), name=name_of.take(lightest).astype(np.int32)),
        "synonyms": _rows(synonyms.term, len(spread), term=synonyms.other, similarity=synonyms.similarity),
        "by_id": _keyed(_forms([entry.id for entry in entries]), np.arange(size)),
        "by_name": _by_name(names, likeliest),
        "by_spelling": _by_spelling(terms, spread),
        "descriptions": _prose(descriptions, size, in_names),
        "contexts": _prose({row: " ".join(each) for row, each in lessons.contexts.items()}, size, in_names),
        "twins": {"wiki_id": np.zeros(0, np.int64), "entity": np.zeros(0, np.int64)},
        "modifiers": {"keys": np.zeros(0, np.uint64)},
        "phrases": {"keys": np.zeros(0, np.uint64), "seen": np.zeros(0), "labelled": np.zeros(0)},
    }
    about = {
        "entities": int(tables["entity"]["is_own"].sum()),
        "names": len(entity),
        "acronyms": int(np.count_nonzero((names["flags"] & (ACRONYM | MAIN)) == ACRONYM)),
        "longest": int(names["words"].max(initial=0)),
        "unknown_weight": float(_rarity(np.ones(1), size)[0]),
    }
    arrays = {f"{table}.{column}": each for table in tables for column, each in tables[table].items()}
    return Catalogue(arrays, about)


def _all_names(entries: Sequence[Entry], lessons: Lessons) -> tuple[list[str], Arrays]:
    """Each entry's name, its aliases, and then the texts that labels give it."""
    given = [_given_names(entry) for entry in entries]
    taught = [(row, *each) for row, counts in lessons.names.items() for each in counts.items()]
    texts = [*chain.from_iterable(given), *(text for _, text, _ in taught)]
    counts = np.fromiter(map(len, given), np.int64, len(given))
    flags, uses = np.full(len(texts), LABELLED, np.uint8), np.zeros(len(texts))
    flags[: counts.sum()] = np.where(ranges(0, counts) == 0, MAIN, 0)
    uses[counts.sum() :] = [count for _, _, count in taught]
    entity = np.concatenate([owners(counts), np.array([row for row, _, _ in taught], np.int64)])
    return texts, {"entity": entity.astype(np.int32), "flags": flags, "uses": uses}


def _given_names(entry: Entry) -> tuple[str, ...]:
    if not entry.id:
        return ()
    unqualified = entry.name.endswith(")") and _QUALIFIED.fullmatch(entry.name)
    return (entry.name, *entry.aliases, unqualified[1]) if unqualified else (entry.name, *entry.aliases)


def _in_chunks(texts: Sequence[str]) -> Iterator[tuple[int, Terms]]:
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    for first, stop in chunk_bounds(sizes, _CHARACTERS_AT_ONCE) or [(0, 0)]:
        # A text's ligatures and loose accents are settled in its view, so those of names must be too.
        yield (
            first,
            Terms.of([unicodedata.normalize("NFKC", text.replace("™", "")) for text in texts[first:stop]]),
        )


def _joined(chunks: Sequence[Arrays]) -> Arrays:
    return {column: np.concatenate([chunk[column] for chunk in chunks]) for column in chunks[0]}


def _read_names(texts: Sequence[str]) -> tuple[Arrays, Arrays, Arrays]:
    """Columns for each name, for each word of those that is no filler, and for each distinct term."""
    names: list[Arrays] = []
    words: list[Arrays] = []
    terms: list[Arrays] = []
    for _, chunk in _in_chunks(texts):
        content = np.flatnonzero(chunk.is_content)
        names.append(_describe_names(chunk))
        words.append({"key": chunk.keys.take(content), "context": chunk.context_keys.take(content)})
        new = content.take(np.unique(words[-1]["key"], return_index=True)[1])
        letters, sizes = chunk.spelling(new)
        varies = can_vary(sizes, chunk.has_digit.take(new))
        terms.append({"key": chunk.keys.take(new), "letters": letters, "size": sizes, "varies": varies})
    seen = _joined(terms)
    keys, kept = np.unique(seen["key"], return_index=True)
    sizes = seen["size"].take(kept)
    terms_once = {
        "key": keys,
        "letters": seen["letters"].take(ranges(offsets_of(seen["size"]).take(kept), sizes)),
        "first": offsets_of(sizes)[:-1],
        "size": sizes,
        "varies": seen["varies"].take(kept),
    }
    return _joined(names), _joined(words), terms_once


def _describe_names(terms: Terms) -> Arrays:
    texts = terms.texts

    def inside(before: Ints) -> Ints:
        return before.take(texts.ends) - before.take(texts.starts)

    def count(words: Bools) -> Ints:
        return np.bincount(terms.owner[words], minlength=len(texts)).astype(np.int32)

    capitals, lower_case = inside(terms.capitals_before), inside(terms.lower_case_before)
    words = np.diff(terms.offsets).astype(np.int32)
    is_lower = terms.capitals_before.take(terms.ends) == terms.capitals_before.take(terms.starts)
    is_lower &= terms.lower_case_before.take(terms.ends) > terms.lower_case_before.take(terms.starts)
    is_last = terms.offsets.take(terms.owner + 1) == np.arange(1, len(terms) + 1)
    return {
        "key": texts.keys(),
        "bag": terms.bags,
        "words": words,
        "size": count(terms.is_content),
        "stops": np.minimum(inside(terms.stops_before), 255).astype(np.uint8),
        "commas": np.minimum(inside(terms.commas_before), 255).astype(np.uint8),
        "is_acronym": (capitals > lower_case) & (capitals + lower_case <= _ACRONYM_LETTERS),
        "is_joined": count(terms.kinds == CONJUNCTION) > 0,
        "is_company": count((terms.kinds == LEGAL_FORM) & ~terms.is_content) > 0,
        "ends_in_lower_case": count(is_last & is_lower & (terms.kinds == CONTENT)) > 0,
    }


def _case_flags(entries: Sequence[Entry], names: Arrays, group: Ints) -> Array:
    """Whether each name needs a capital. "Asthma" and "Apple" look alike, so the rest of the catalogue tells."""
    entity, is_given = names["entity"], (names["flags"] & LABELLED) == 0

    def entities_with(chosen: Bools) -> Bools:
        return np.bincount(entity[chosen], minlength=len(entries)) > 0

    is_proper = np.fromiter((entry.type not in ("", "other") for entry in entries), np.bool_, len(entries))
    is_proper |= entities_with(names["is_company"])
    # Two spellings of one word are a singular and its plural.
    lone = np.flatnonzero((names["words"] == 1) & ~names["is_acronym"] & is_given)
    spellings = np.bincount(
        group[lone[np.unique(names["key"][lone], return_index=True)[1]]], minlength=len(group)
    )
    is_common = entities_with((names["ends_in_lower_case"] & is_given) | (spellings.take(group) > 1))
    seen = is_common[~is_proper].sum()
    is_common |= seen > _COMMON_SHARE * len(entries) and is_proper.sum() < _COMMON_SHARE * seen
    is_common = (is_common & ~is_proper).take(entity) | names["ends_in_lower_case"]
    flags = np.select([names["is_acronym"], is_common, is_proper.take(entity)], [ACRONYM, COMMON, PROPER])
    return flags.astype(np.uint8)


def _rarity(spread: Array, entries: int) -> Floats:
    """Inverse document frequency, with entries for documents."""
    return np.log(1 + (entries + _UNSEEN_ENTRIES) / (spread + 1))


def _by_name(names: Arrays, order: Ints) -> Arrays:
    """Names by their letters and by their bag of words, in this order under each key."""
    keys = np.stack([names["key"], np.where(names["bag"] == names["key"], 0, names["bag"])], axis=1)
    keys = keys.take(order, axis=0).ravel()
    return _keyed(keys[keys != 0], order.repeat(2)[keys != 0])


def _by_spelling(terms: Arrays, spread: Ints) -> Arrays:
    varying = np.flatnonzero(terms["varies"])
    varying = varying.take(np.argsort(-spread.take(varying), kind="stable"))
    spellings = Spellings(terms["letters"], terms["first"], terms["size"])
    keys, items = [], []
    for first, stop in chunk_bounds(terms["size"].take(varying), _CHARACTERS_AT_ONCE) or [(0, 0)]:
        for keys_of in (typo_keys, edge_keys):
            word, found = keys_of(spellings.take(varying[first:stop]))
            keys.append(found)
            items.append(varying[first:stop].take(word).astype(np.int32))
    return _keyed(np.concatenate(keys), np.concatenate(items))


def _prose(texts: Mapping[int, str], size: int, in_names: Ints) -> Arrays:
    """The weightiest words of each entry's text, but for those of its names, which every mention holds."""
    rows, chunks = np.fromiter(texts, np.int64, len(texts)), []
    for first, terms in _in_chunks(list(texts.values())):
        # Short words are grammar in most scripts, and a small catalogue has no frequencies to show it.
        letters = terms.ends - terms.starts
        strength = np.where(terms.is_ideograph, 0.5, np.clip((letters - 2) / 4, 0, 1) ** 2)
        keys = pack(rows.take(first + terms.owner), terms.context_keys)[strength > 0]
        keys, at, counts = np.unique(keys, return_index=True, return_counts=True)
        weights = (strength[strength > 0].take(at) * (1 + np.log(counts))).astype(np.float32)
        is_new = (
            in_names.take(in_names.searchsorted(keys), mode="clip") != keys if len(in_names) else keys < 0
        )
        chunks.append({"keys": keys[is_new], "weights": weights[is_new]})
    found = _joined(chunks)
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
    encoded = [text.encode(errors="replace") for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    return {"offsets": offsets_of(lengths), "bytes": np.frombuffer(b"".join(encoded), np.uint8)}


def _keyed(keys: Keys, items: Ints) -> Arrays:
    order = keys.argsort(kind="stable")
    keys = keys.take(order)
    starts = run_starts(keys)
    slots = np.zeros(8 << len(starts).bit_length(), np.bool_)
    slots[filter_slots(keys, len(slots))] = True
    return {
        "keys": keys.take(starts),
        "offsets": offsets_of(run_lengths(starts, len(keys))),
        "item": items.take(order).astype(np.int32),
        "filter": slots,
    }
