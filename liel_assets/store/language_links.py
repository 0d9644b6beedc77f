"""The titles of a wiki's articles in other languages, sorted by language and then by entity."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from liel_assets.compute.arrays import Ints, find, offsets_of
from liel_assets.store.rows import ArrayWriter, Rows, RowsWriter, load, save_array


def write_language_links(
    folder: Path, counts: Mapping[str, int], batches: Iterable[tuple[Ints, Ints, bytes]]
) -> None:
    """`counts` has each language's number of links. A batch has entities, their titles' lengths, and the titles."""
    save_array(folder / "language_links.languages.npy", np.array(list(counts), np.str_))
    save_array(folder / "language_links.starts.npy", offsets_of(np.array(list(counts.values()), np.int64)))
    with (
        RowsWriter(folder, "language_links", bytes=np.uint8) as table,
        ArrayWriter(folder / "language_links.entity.npy", np.int32) as column,
    ):
        for entities, lengths, titles in batches:
            column.append(entities)
            table.append_rows(lengths, bytes=np.frombuffer(titles, np.uint8))


class LanguageLinks:
    """`languages` maps each code to its stretch of the table."""

    def __init__(self, folder: Path) -> None:
        codes, starts = (
            load(folder / f"language_links.{name}.npy").tolist() for name in ("languages", "starts")
        )
        self.languages: dict[str, slice] = dict(zip(codes, map(slice, starts, starts[1:]), strict=True))
        self._entities = load(folder / "language_links.entity.npy")
        self._titles = Rows.open(folder, "language_links", "bytes")

    def titles(self, lang: str, rows: Ints) -> list[str | None]:
        """The title in that language of the entity in each row."""
        if lang not in self.languages:
            return [None] * len(rows)
        stretch = self.languages[lang]
        places, found = find(self._entities[stretch], rows.astype(self._entities.dtype))
        pairs = zip((places + stretch.start).tolist(), found.tolist(), strict=True)
        return [self._titles.string(place) if is_found else None for place, is_found in pairs]

    def every(self, lang: str) -> Iterator[tuple[int, str]]:
        """The row and the title of each entity that has one in that language."""
        if stretch := self.languages.get(lang):
            for place, row in enumerate(self._entities[stretch].tolist(), stretch.start):
                yield row, self._titles.string(place)
