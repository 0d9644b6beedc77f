"""The index as kernels read it."""

import zlib
from typing import Any, NamedTuple

from numba import types
from numba.experimental import structref

from liel_assets.compute.arrays import Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.compute.packed import CodedTable, HashTable, SparseTable
from liel_assets.store.rows import Ragged
from liel_assets.store.types import Types
from liel_assets.store.usage import Usage
from liel_assets.store.vocabulary import WordTables


class Dictionary(NamedTuple):
    """`Index.names`. Name `r` has the entries `offsets[r]:offsets[r + 1]` of the other columns."""

    offsets: Ints
    entity: Ints
    links: CodedTable
    source: CodedTable
    form: Ints


class Profiles(NamedTuple):
    """A bag of words for each row, and its length as a vector."""

    words: Ragged
    counts: SparseTable
    norms: Floats


class IndexTables(NamedTuple):
    """The arrays of an `Index`, under their names there."""

    name_keys: HashTable
    dictionary: Dictionary
    part_keys: HashTable
    parts: Ragged
    phrase_counts: SparseTable
    phrase_scale: float
    vocabulary: WordTables
    unknown_share: float
    usage: Usage
    articles: int
    flags: Ints
    link_counts: CodedTable
    linking_pages: CodedTable
    types: Types
    title_units: Ragged
    title_words: Ragged
    title_stems: Ragged
    page_terms: Profiles
    link_contexts: Profiles
    inlinks: Ragged
    word_topics: CodedTable
    entity_topics: CodedTable


@structref.register
class _ReferenceType(types.StructRef):
    """Numba's type of a `_Reference`."""

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        """Or else the name of each compiled function would spell out every table."""
        return f"IndexTables{zlib.crc32(self.name.encode())}", ()


class _Reference(structref.StructRefProxy):
    """Has the fields of `IndexTables` in a kernel, and none in Python."""


structref.define_proxy(_Reference, _ReferenceType, IndexTables._fields)


@kernel()
def by_reference(tables: IndexTables) -> Any:
    """The tables as one argument. Numba would convert each array of a tuple at every call of a kernel."""
    return _Reference(*tables)
