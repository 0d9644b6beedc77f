"""The titles of a wiki's articles in other languages, sorted by language and then by entity."""

from collections.abc import Iterator
from pathlib import Path

from liel_assets.arrays import Ints, find
from liel_assets.store.rows import Rows, load


class LanguageLinks:
    """`languages` maps each code to its stretch of the table. An index without the table has none."""

    def __init__(self, folder: Path) -> None:
        self.languages: dict[str, slice] = {}
        if (codes := folder / "language_links.languages.npy").exists():
            starts = load(folder / "language_links.starts.npy").tolist()
            self.languages = dict(zip(load(codes).tolist(), map(slice, starts, starts[1:]), strict=True))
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
