"""The files that a caller lays over a release: catalogues, corrections, and the list of entities to keep."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from liel_assets.catalogue.columns import open_catalogue
from liel_assets.catalogue.entries import Entries, read_entries
from liel_assets.catalogue.fields import DESCRIPTION, WIKI_FIELDS, needing_columns
from liel_assets.catalogue.index import Catalogue, has_catalogue
from liel_assets.catalogue.indexing import index_entries
from liel_assets.catalogue.rules import Correction, read_corrections, read_only
from liel_assets.compute.lazy import lazy
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.catalogue.sameness import LACKING, merged_with_wiki
from liel_assets.linking.sources.corrections import entities_of
from liel_assets.linking.sources.directory import Directory
from liel_assets.options import OpenOptions, OptionError
from liel_assets.results import OWN, WIKI
from liel_assets.store.index import Index
from liel_assets.tables.header import folded
from liel_assets.tables.reading import TableError

NO_SUCH_ENTITY = (
    "{entity!r} is neither an id in the catalogue nor a title in the wiki. "
    "Correct it, or add it to the catalogue."
)
_NO_SUCH_KIND = {
    WIKI: "{entity!r} is no title in the wiki. Correct it, or its `entity_kind`.",
    OWN: "{entity!r} is no id in the catalogue. Correct it, or add it to the catalogue.",
}
_NAMES_SHOWN = 5
_log = logging.getLogger("liel")


class Overlay(OpenOptions):
    """What the files that a caller adds to a release hold. Each is read once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Overlay, astuple(self)  # the paths, without what was read from them

    @lazy
    def entries(self) -> Entries:
        return read_entries(self.entities, self.entity_columns, self.entity_fields)

    @lazy
    def _notes(self) -> list[str]:
        return self.entries.notes if self.entities else []

    def forget_entries(self) -> None:
        """Once they are indexed and checked, they only take memory and slow Python's search for garbage."""
        vars(self).pop("entries", None)

    @lazy
    def _indexed(self) -> dict[str, Catalogue]:
        """By the language of the texts."""
        return {}

    @lazy
    def corrected(self) -> dict[Path, list[Correction]]:
        return {file: read_corrections(file) for file in self.corrections}

    @lazy
    def wanted(self) -> dict[Path, dict[str, int]]:
        return {file: read_only(file) for file in self.only}

    def catalogues(
        self, kept: Path | None, lang: str, wiki: Index | None, model: CatalogueModel
    ) -> list[Catalogue]:
        """That of a release's folder `kept`, and then this one."""
        catalogues = [Catalogue.open(kept)] if has_catalogue(kept) else []
        if self.entities:
            if lang not in self._indexed:
                self._indexed[lang] = index_entries(self.entries, lang=lang, wiki=wiki)
            catalogues.append(merged_with_wiki(self._indexed[lang], wiki, model.sameness))
        return catalogues

    @property
    def correction_rows(self) -> list[Correction]:
        """Those of all files, in their order."""
        return [each for rows in self.corrected.values() for each in rows]

    def wanted_entities(self, directory: Directory) -> list[int]:
        found = directory.find([name for names in self.wanted.values() for name in names])
        return [each for each in found if each is not None]

    def check(self, by_kb: Mapping[str, Directory]) -> None:
        """Refuse or report the entities that the files name and that none of these knowledge bases has."""
        directories = list(by_kb.values())

        def unknown(names: Iterable[str]) -> list[str]:
            missing = [name for name in names if name]
            for each in directories:
                missing = [
                    name for name, found in zip(missing, each.find(missing), strict=True) if found is None
                ]
            return missing

        self._check_fields(directories)
        for file, corrections in self.corrected.items():
            _check_corrections(file, corrections, by_kb)
        for file, wanted in self.wanted.items():
            if len(names := unknown(wanted)) == len(wanted):
                raise TableError(file, wanted[names[0]], NO_SUCH_ENTITY.format(entity=names[0]))
            if places := [f"{name} (row {wanted[name]})" for name in names]:
                _log.warning("%s: nothing can link to these unknown entities: %s.", file, listed(places))
        for note in self._notes:
            _log.warning("%s", note)
        if self.entities and directories:
            lacking = [set(each.catalogues[-1].about.get(LACKING, ())) for each in directories]
            if names := sorted(set.intersection(*lacking)):
                _log.warning("The wiki lacks these titles in `same_as`: %s.", listed(names))

    def _check_fields(self, directories: Sequence[Directory]) -> None:
        releases = [each.catalogues[: -1 if self.entities else None] for each in directories]
        kept = [name for catalogues in releases for each in catalogues for name in each.field_types]
        has_wiki = any(each.wiki is not None for each in directories)
        lacking = [
            name
            for name in needing_columns(self.entity_fields, has_wiki)
            if folded(name) not in map(folded, kept)
        ]
        if lacking and self.entities:
            open_catalogue(self.entities, self.entity_columns, required=lacking)
        elif lacking:
            known = ", ".join(dict.fromkeys([*(WIKI_FIELDS if has_wiki else [DESCRIPTION]), *kept]))
            raise OptionError(
                "entity_fields",
                f"is wrong: no entity has the field {lacking[0]!r}. They have {known}. "
                "A release keeps only the columns that `liel build --entity-field` names.",
            )


NO_OVERLAY = Overlay()


def no_such_entity(file: Path, correction: Correction) -> TableError:
    cause = _NO_SUCH_KIND.get(correction.entity_kind, NO_SUCH_ENTITY)
    return TableError(file, correction.row, cause.format(entity=correction.entity))


def for_other_kbs(file: Path, corrections: Sequence[Correction]) -> str:
    """What to say of a file that has no row for the knowledge bases in use."""
    return f"{file}: no correction holds, since their `kb` is {listed(sorted({each.kb for each in corrections}))}."


def _check_corrections(file: Path, corrections: Sequence[Correction], by_kb: Mapping[str, Directory]) -> None:
    holding: set[Correction] = set()
    known: set[Correction] = set()
    for kb, directory in by_kb.items():
        rows = [each for each in corrections if each.holds_in(kb, directory.wiki is not None)]
        holding.update(rows)
        known.update(
            each
            for each, entity in zip(rows, entities_of(rows, directory), strict=True)
            if entity is not None
        )
    if lacking := holding - known:
        raise no_such_entity(file, min(lacking, key=lambda each: each.row or 0))
    if corrections and not holding:
        _log.warning("%s", for_other_kbs(file, corrections))


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more:,} more" * (more > 0)
