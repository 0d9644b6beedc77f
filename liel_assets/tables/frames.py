"""Polars and pandas frames in, a frame of links of the same kind out."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

from liel_assets.documents import Document
from liel_assets.errors import LielError, needing_full_install
from liel_assets.results import LinkedDocument
from liel_assets.tables.field_types import FieldTypes
from liel_assets.tables.header import choose_columns
from liel_assets.tables.link_rows import (
    POSITION,
    LinkRows,
    arrow_types,
    cell_documents,
    field_columns,
    link_columns,
    output_names,
)
from liel_assets.tables.match_rows import Matcher, input_names, matched_rows

# Only this many rows are Python objects at a time.
_SLICE_ROWS = 8192


class _Polars:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def values(self, column: str, rows: slice) -> list[Any]:
        return self.frame[column][rows].to_list()

    def packed(self, rows: LinkRows) -> Any:
        return rows.to_polars()

    def joined(self, links: list[Any], positions: Any, kept: dict[str, str], numbered: bool) -> Any:
        import polars as pl

        # `gather` and `concat` would start Polars' threads, which a process forked later waits for in vain.
        columns = [pl.Series(POSITION, positions)] if numbered else []
        columns += [self.frame[name][positions].alias(output) for name, output in kept.items()]
        return pl.DataFrame(columns).hstack(reduce(pl.DataFrame.vstack, links))

    def beside(self, links: list[Any], renamed: dict[str, str]) -> Any:
        import polars as pl

        return self.frame.rename(renamed).hstack(reduce(pl.DataFrame.vstack, links))


class _Pandas:
    def __init__(self, frame: Any) -> None:
        with needing_full_install("Linking a pandas frame"):
            import_module("pyarrow")
        self.frame = frame

    def values(self, column: str, rows: slice) -> list[Any]:
        return self.frame[column].iloc[rows].to_numpy(dtype=object, na_value=None).tolist()

    def packed(self, rows: LinkRows) -> Any:
        import pyarrow as pa

        types = arrow_types(rows.fields)
        return pa.table({name: pa.array(values, types.get(name)) for name, values in rows.columns.items()})

    def joined(self, links: list[Any], positions: Any, kept: dict[str, str], numbered: bool) -> Any:
        import pyarrow as pa

        taken = self.frame[list(kept)].iloc[positions].rename(columns=kept)
        if numbered:
            # The row's label, which is its position unless the caller has set an index.
            taken.insert(0, POSITION, taken.index.to_flat_index())
        return taken.reset_index(drop=True).join(pa.concat_tables(links).to_pandas())

    def beside(self, links: list[Any], renamed: dict[str, str]) -> Any:
        import pandas as pd
        import pyarrow as pa

        # By position, since an index may hold a label twice.
        frames = [
            self.frame.rename(columns=renamed).reset_index(drop=True),
            pa.concat_tables(links).to_pandas(),
        ]
        return pd.concat(frames, axis=1).set_axis(self.frame.index)


def link_frame(
    link_many: Callable[..., Iterator[LinkedDocument]],
    frame: Any,
    column: str,
    id_column: str | None,
    keep: Sequence[str],
    options: Mapping[str, Any],
    fields: FieldTypes,
) -> Any:
    kind = _kind_of(frame)
    keep = [keep] if isinstance(keep, str) else keep
    header = [name for name in frame.columns if isinstance(name, str)]
    names = choose_columns(header, [column, *filter(None, [id_column]), *keep], ["id", "lang"], "The frame")
    id_name = names.get(id_column or "id")
    reserved = [*link_columns(options), *field_columns(fields).values(), *([] if id_name else [POSITION])]
    kept = output_names(dict.fromkeys(filter(None, [id_name, *(names[name] for name in keep)])), reserved)

    links, positions, foreign = [], [], 0
    for some in _slices(frame):
        langs = kind.values(names["lang"], some) if "lang" in names else None
        documents: Iterable[Document] = cell_documents(kind.values(names[column], some), langs)
        rows = LinkRows.of(link_many(documents, **options), options, fields)
        links.append(kind.packed(rows))
        positions.append(np.array(rows.positions, np.int64) + some.start)
        foreign += rows.foreign
    _warn_of(foreign)
    return kind.joined(links, np.concatenate(positions), kept, id_name is None)


def match_frame(
    linker: Matcher,
    frame: Any,
    column: str,
    context: Sequence[str],
    options: Mapping[str, Any],
    with_kb: bool,
) -> Any:
    kind = _kind_of(frame)
    context = [context] if isinstance(context, str) else context
    header = [name for name in frame.columns if isinstance(name, str)]
    names = choose_columns(header, [column, *context], ["lang"] * with_kb, "The frame")
    matches, foreign = [], 0
    for some in _slices(frame):
        cells, *around = (kind.values(names[name], some) for name in (column, *context))
        langs = kind.values(names["lang"], some) if "lang" in names else []
        rows = matched_rows(linker, cells, around, langs, options, with_kb)
        matches.append(kind.packed(rows))
        foreign += rows.foreign
    _warn_of(foreign)
    return kind.beside(matches, input_names(header, rows.columns))


def _slices(frame: Any) -> Iterator[slice]:
    """At least one, so that an empty frame still gets its columns."""
    return (slice(first, first + _SLICE_ROWS) for first in range(0, max(len(frame), 1), _SLICE_ROWS))


def _warn_of(foreign: int) -> None:
    if foreign:
        warnings.warn(f"Texts in none of the built languages, and so not linked: {foreign:,}.", stacklevel=4)


def _kind_of(frame: Any) -> _Polars | _Pandas:
    for each in type(frame).__mro__:
        library = each.__module__.partition(".")[0]
        if each.__name__ == "DataFrame" and library in ("polars", "pandas"):
            return _Polars(frame) if library == "polars" else _Pandas(frame)
    raise LielError(f"The frame must be a Polars or pandas DataFrame, not {type(frame).__name__}.")
