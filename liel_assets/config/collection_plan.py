"""The files, settings and releases that a collection stands for at one moment."""

import glob
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from liel_assets.config.collection import Collection
from liel_assets.config.reading import Config
from liel_assets.errors import LielError
from liel_assets.store.release import AUTO, built_languages, kept_release, wikipedia_releases

if TYPE_CHECKING:
    from liel_assets.linking.linker import Linker
    from liel_assets.tables.files import TextTables
    from liel_assets.tables.match_rows import CellTable


@dataclass(frozen=True)
class CollectionPlan:
    """Each property is looked up once."""

    config: Config
    name: str

    @cached_property
    def collection(self) -> Collection:
        if self.name not in self.config.collections:
            raise LielError(
                f"{self.config.home.config_file} no longer has {self.name}. Reload the definitions."
            )
        return self.config.collections[self.name]

    @cached_property
    def files(self) -> dict[str, Path]:
        """The tables, by their paths as the pattern spells them. liel's own outputs are never among them."""
        home, pattern = self.config.home, str(Path(self.collection.path).expanduser())
        is_exact = (home.root / pattern).exists()
        names = [pattern] if is_exact else glob.glob(pattern, root_dir=home.root, recursive=True)  # noqa: PTH207  (it may be absolute)
        found = {name: home.root / name for name in sorted(names)}
        # Spark and Dask write one table as a folder of parts. Excel puts ~$NAME beside an open workbook.
        folders = {
            path for path in found.values() if path.is_dir() and (is_exact or path.suffix == ".parquet")
        }
        work = home.work.resolve()
        files = {
            name: path
            for name, path in found.items()
            if (path in folders or (path.is_file() and not path.name.startswith("~$")))
            and folders.isdisjoint(path.parents)
            and not (path.resolve().is_relative_to(work) or work.is_relative_to(path.resolve()))
        }
        if not files:
            raise LielError(
                f"No file matches {home.root / pattern}. Correct `collections.{self.name}.path`, "
                'which names a table or is a pattern such as "news/*.parquet".'
            )
        return files

    @cached_property
    def releases(self) -> dict[str, str]:
        root, collection = self.config.home.root, self.collection
        if not collection.wiki and collection.lang not in built_languages(root):
            return {}
        if collection.lang == AUTO:
            return {each.lang: each.id for each in wikipedia_releases(root)}
        return {collection.lang: kept_release(root, collection.lang, collection.release).id}

    @cached_property
    def method(self) -> dict[str, Any]:
        """All that decides a file's links, besides the file."""
        return self.collection.model_dump(exclude={"path"}) | {"releases": self.releases}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.method | {"files": self.files}

    def settings_of(self, file: str) -> dict[str, Any]:
        return self.method | {"file": self.files[file]}

    def table(self, file: str) -> "TextTables | CellTable":
        from liel_assets.tables.files import TextTables
        from liel_assets.tables.match_rows import CellTable

        path, collection = self.files[file], self.collection
        if collection.match:
            return CellTable(path, collection.column, collection.context, with_kb=True, file=file)
        return TextTables({path: file}, collection.column, collection.id_column, collection.keep)

    @property
    def matched_column(self) -> str | None:
        """What the output calls the column of names, if the collection matches one."""
        if not self.collection.match:
            return None
        from liel_assets.tables.link_rows import FILE
        from liel_assets.tables.match_rows import input_names, match_columns

        added = match_columns(self.collection.options, self.linker.fields, with_kb=True)
        return input_names([self.collection.column], [FILE, *added])[self.collection.column]

    @cached_property
    def linker(self) -> "Linker":
        from liel_assets.linking.linker import AutoLinker, Linker

        linker = Linker.open(home=self.config.home.root, **self.collection.opening)
        parts = linker.linkers.values() if isinstance(linker, AutoLinker) else [linker]
        if self.releases and self.releases != {each.kb: each.release for each in parts}:
            raise LielError("A release was published just as linking began. Run this again.")
        return linker
