"""Rewrite the plain arrays of a new index in fewer bytes. `rows.load_column` opens either form."""

from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np

from liel_assets.compute.arrays import Array, Ints, distinct, find, offsets_of
from liel_assets.compute.packed import WORD_BITS, WORDS_IN_A_BLOCK, bucket_of
from liel_assets.store.folders import remove_folder
from liel_assets.store.rows import ArrayWriter, load, save_array
from liel_assets.text.hashing import Keys, scrambled

_ROWS_AT_ONCE = 2**18
_KEYS_IN_A_BUCKET = 12  # on average: about what the processor fetches at once

# The columns of one table share their codes.
_CODED = (
    ("names.count", "names.source"),
    ("entities.links", "entities.pages"),
    ("words.counts",),
    ("usage.places", "usage.spare"),
    ("category_words.token", "category_words.stem"),
    ("context_totals",),
)
_USUAL_VALUES = {"link_contexts.count": 1, "page_terms.count": 1, "outlinks.count": 1, "phrases.counts": 0}
_HASHES = ("names.keys", "parts.keys")
_READ_WITH_CLIPPING = ("topics.rows", "topics.columns", "link_contexts.norms")
_ROWS_OF_PAGES = ("inlinks.entity",)


def pack_index(folder: Path, only: Container[str] | None = None) -> None:
    """The plain files may have other names too, so they are set aside and never written to."""
    (plain := folder / "plain").mkdir()

    def has(name: str) -> bool:
        return (only is None or name in only) and (folder / f"{name}.npy").exists()

    def taken(name: str) -> Array:
        return load((folder / f"{name}.npy").rename(plain / name))

    for names in _CODED:
        if has(names[0]):
            _write_coded(folder, {name: taken(name) for name in names})
    for name in filter(has, _USUAL_VALUES):
        _write_sparse(folder, name, taken(name), _USUAL_VALUES[name])
    for name in filter(has, _HASHES):
        _write_hashes(folder, name, taken(name))
    for name in filter(has, _READ_WITH_CLIPPING):
        save_array(folder / f"{name}.npy", _without_repeated_end(taken(name)))
    for name in filter(has, _ROWS_OF_PAGES):
        save_array(folder / f"{name}.npy", _narrowed(taken(name)))
    remove_folder(plain)


def _write_coded(folder: Path, columns: dict[str, Array]) -> None:
    def keys_of(rows: slice) -> Keys:
        pieces = [column[rows].reshape(len(column[rows]), -1) for column in columns.values()]
        keys = np.zeros(len(pieces[0]), np.uint64)
        for piece in pieces:
            for bits in piece.view(f"u{piece.itemsize}").T:
                keys = scrambled(keys + bits + np.uint64(1))
        return keys

    name, first = next(iter(columns.items()))
    kinds: Array = np.zeros(0, np.uint64)
    for rows in _chunks(first):
        kinds = distinct(np.concatenate([kinds, keys_of(rows)]))
    codes, examples = np.empty(len(first), np.int32), np.empty(len(kinds), np.int64)
    for rows in _chunks(first):
        codes[rows] = find(kinds, keys_of(rows))[0]
        examples[codes[rows]] = np.arange(rows.start, rows.stop)
    save_array(folder / f"{name.partition('.')[0]}.codes.npy", _narrowed(_without_repeated_end(codes)))
    for name, column in columns.items():
        save_array(folder / f"{name}.values.npy", column[examples])


def _write_sparse(folder: Path, name: str, column: Array, usual: int) -> None:
    with (
        ArrayWriter(folder / f"{name}.is_listed.npy", np.uint64) as words,
        ArrayWriter(folder / f"{name}.listed_before.npy", np.uint32) as before,
        ArrayWriter(folder / f"{name}.listed.npy", column.dtype) as listed,
    ):
        listed.append(np.array([usual]))
        for rows in _chunks(column):
            is_listed = column[rows] != usual
            padded = np.pad(is_listed, (0, -len(is_listed) % WORD_BITS))
            words.append(bits := np.packbits(padded, bitorder="little").view("<u8"))
            before.append(listed.length - 1 + offsets_of(np.bitwise_count(bits))[:-1:WORDS_IN_A_BLOCK])
            listed.append(column[rows].compress(is_listed))


def _write_hashes(folder: Path, name: str, keys: Keys) -> None:
    sizes = np.zeros(len(keys) // _KEYS_IN_A_BUCKET + 1, np.int64)
    with ArrayWriter(folder / f"{name}.rests.npy", np.uint32) as rests:
        for rows in _chunks(keys):
            np.add.at(sizes, bucket_of(keys[rows], len(sizes)), 1)
            rests.append(keys[rows])
    save_array(folder / f"{name}.buckets.npy", offsets_of(sizes).astype(np.uint32))


def _chunks(column: Array) -> Iterator[slice]:
    return (slice(at, min(at + _ROWS_AT_ONCE, len(column))) for at in range(0, len(column), _ROWS_AT_ONCE))


def _without_repeated_end(column: Array) -> Array:
    """Rare words come last, as may entities that nothing links to, and most columns say the same of them all."""
    differs = column[::-1] != column[-1:]
    return column[: len(column) - differs.argmax() + 1] if differs.any() else column[:1]


def _narrowed(numbers: Ints) -> Ints:
    return numbers.astype(np.uint16) if numbers.max(initial=0) < 2**16 else numbers
