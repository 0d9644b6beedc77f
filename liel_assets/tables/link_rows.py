"""Links, or with `about` each document's entities, as the rows of a table, beside the columns that the caller keeps."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any, get_args, get_origin

import numpy as np

from liel_assets.documents import Document
from liel_assets.errors import DocumentError, LielError, needing_full_install
from liel_assets.results import ASKED_BY, Link, LinkedDocument, SalientEntity, as_json, plain_fields
from liel_assets.tables.field_types import FieldTypes, field_type

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

POSITION = "document"
"""The column that tells the texts apart where they have no ids."""

FILE = "file"
"""The column that tells several tables apart."""

_NO_FIELDS: FieldTypes = {}
_PLAIN = plain_fields(Link)
_NESTED = {each.name: each for each in fields(Link) if each.name not in (*_PLAIN, "fields")}
# A tuple of records, such as the candidates, is a list of structs. Any other nested field is JSON text.
_STRUCTS = {
    name: plain_fields(get_args(each.type)[0])
    for name, each in _NESTED.items()
    if get_origin(each.type) is tuple
}
_TYPES: dict[str, Any] = {"kb": str, **_PLAIN, **dict.fromkeys(_NESTED, str)}
# Arrays carry their own type, which leaves these names free for the columns kept beside links.
_ONLY_OF_ENTITIES = {"mentions": np.int64, "salience": np.float64}


@dataclass(frozen=True)
class LinkRows:
    """For each link, the position of its text and its fields. `foreign` counts texts in no built language."""

    positions: list[int]
    columns: dict[str, Any]
    foreign: int
    fields: FieldTypes

    @classmethod
    def of(
        cls, linked: Iterable[LinkedDocument], options: Mapping[str, Any], fields: FieldTypes = _NO_FIELDS
    ) -> "LinkRows":
        """`options` are those that the documents were linked with. Some add a column, as each of the `fields` does."""
        positions: list[int] = []
        columns: dict[str, Any] = {name: [] for name in link_columns(options)}
        cells = [(column, _cell_of(name)) for name, column in columns.items() if name != "kb"]
        for name, heading in field_columns(fields).items():
            cells.append((columns.setdefault(heading, []), partial(_field_of, name, fields[name])))
        foreign = 0
        for position, document in enumerate(linked):
            foreign += document.warning is not None
            if not (rows := document.about if options.get("about") else document):
                continue
            positions += [position] * len(rows)
            columns["kb"] += [document.kb] * len(rows)
            for column, cell in cells:
                column += map(cell, rows)
        for name in _ONLY_OF_ENTITIES.keys() & columns:
            columns[name] = np.array(columns[name], _ONLY_OF_ENTITIES[name])
        return cls(positions, columns, foreign, fields)

    def to_polars(self) -> "pl.DataFrame":
        import polars as pl

        types = _types(self.fields) | {name: pl.List(pl.Struct(struct)) for name, struct in _STRUCTS.items()}
        return pl.DataFrame(self.columns, schema={name: types.get(name) for name in self.columns})


def _cell_of(name: str) -> Callable[[Link | SalientEntity], Any]:
    value_of = attrgetter(name)
    if name not in _NESTED:
        return value_of
    if name in _STRUCTS:
        return lambda link: as_json(value_of(link))
    return lambda link: json.dumps(as_json(value), ensure_ascii=False) if (value := value_of(link)) else None


def _field_of(name: str, kind: type, link: Link | SalientEntity) -> Any:
    value = link.fields.get(name) if link.fields else None
    return value if value is None else kind(value)


def field_columns(fields: Collection[str]) -> dict[str, str]:
    """A field has its own name, or `field_` before it where every table of links may have that name."""
    return free_names(fields, [*_TYPES, *_ONLY_OF_ENTITIES, "id", FILE, POSITION], "field_")


def _types(fields: FieldTypes) -> dict[str, Any]:
    return _TYPES | {column: fields[name] for name, column in field_columns(fields).items()}


def link_columns(options: Mapping[str, Any]) -> list[str]:
    record = SalientEntity if options.get("about") else Link
    asked = [each.name for each in fields(record) if options.get(each.metadata.get(ASKED_BY, ""))]
    return ["kb", *plain_fields(record), *asked]


def arrow_types(
    fields: FieldTypes = _NO_FIELDS, columns: Collection[str] | None = None
) -> "dict[str, pa.DataType]":
    """The type of each of a link's columns, or of these, so that it is the same in a batch where all are null."""
    import pyarrow as pa

    arrow = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

    def in_arrow(kinds: Mapping[str, type]) -> "dict[str, pa.DataType]":
        return {name: arrow[kind] for name, kind in kinds.items()}

    structs = {name: pa.list_(pa.struct(in_arrow(each))) for name, each in _STRUCTS.items()}
    types = in_arrow(_types(fields)) | structs
    return types if columns is None else {name: types[name] for name in columns}


def output_names(kept: Collection[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """A kept column has its own name, or `input_` before it where a link's field has that name."""
    return free_names(kept, [*_TYPES, *reserved], "input_")


def free_names(wanted: Collection[str], reserved: Iterable[str], prefix: str) -> dict[str, str]:
    # SQL engines and spreadsheets ignore letter case.
    taken, own = {name.lower() for name in reserved}, {name.lower() for name in wanted}
    names = {}
    for name in wanted:
        free = name
        while free.lower() in taken or (free != name and free.lower() in own):
            free = prefix + free
        names[name] = free
    return names


def cell_documents(texts: Sequence[Any], langs: Sequence[Any] | None) -> Iterable[Document]:
    """The documents of a column. An empty cell is an empty text, and a number is its digits."""
    for text, lang in zip(texts, langs or [None] * len(texts), strict=True):
        if not isinstance(text, str):
            if not isinstance(text, int | float | None):
                raise DocumentError(f"The column to link must hold text, not {type(text).__name__}.")
            text = "" if text is None or text != text else str(text)
        yield Document(text, lang=lang if isinstance(lang, str) else None)


def to_frame(documents: Iterable[LinkedDocument], about: bool = False) -> "pl.DataFrame":
    """One row for each link, or with `about` each entity. `document` is the document's id, or else its position."""
    with needing_full_install("`to_frame`"):
        import polars as pl  # slow to import, and most callers never need it

    linked = list(documents)
    if about and any(each.about is None for each in linked):
        raise LielError("These documents were linked without `about=True`.")
    ids = [position if each.id is None else each.id for position, each in enumerate(linked)]
    rows = LinkRows.of(linked, {"about": about}, _fields_in(linked))
    if any(isinstance(id, str) for id in ids):
        ids = list(map(str, ids))
    column = pl.Series(POSITION, ids, dtype=None if ids else pl.Int64)
    return rows.to_polars().insert_column(0, column.gather(pl.Series(rows.positions, dtype=pl.Int64)))


def _fields_in(documents: Iterable[LinkedDocument]) -> FieldTypes:
    kinds: dict[str, set[type]] = defaultdict(set)
    for link in chain.from_iterable(documents):
        for name, value in (link.fields or {}).items():
            kinds[name].add(type(value))
    return {name: field_type(name, each) for name, each in kinds.items()}
