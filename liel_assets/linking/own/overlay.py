"""What a user lays over a wiki's links: catalogues, then corrections, then the list of entities to keep."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, Protocol

from liel_assets.catalogue.entries import read_entries
from liel_assets.catalogue.index import ABOUT_FILE, Catalogue
from liel_assets.catalogue.indexing import index_entries
from liel_assets.catalogue.rules import Correction, load_corrections, read_corrections, read_only
from liel_assets.compute.lazy import lazy
from liel_assets.documents import Document
from liel_assets.errors import LielError
from liel_assets.linking.answers.cluster_ids import cluster_ids
from liel_assets.linking.own.corrections import Corrections
from liel_assets.linking.own.layer import CatalogueLayer
from liel_assets.linking.own.targets import Directory, Target, paired_with_wiki
from liel_assets.options import LinkOptions, OpenOptions
from liel_assets.results import Entity, Link
from liel_assets.store.index import Index
from liel_assets.tables.reading import TableError

UNKNOWN_ENTITY = (
    "{entity!r} is neither an id in the catalogue nor a title in the wiki. "
    "Correct it, or add it to the catalogue."
)
_NAMES_SHOWN = 5
_log = logging.getLogger("liel")


class Overlay(OpenOptions):
    """What the files that a caller adds to a release hold. Each is read once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Overlay, astuple(self)  # the paths, without what was read from them

    @lazy
    def catalogue(self) -> Catalogue | None:
        if not self.entities:
            return None
        entries = read_entries(self.entities, self.entity_columns)
        catalogue = index_entries(entries)
        catalogue.about["notes"] = entries.notes
        return catalogue

    @lazy
    def corrected(self) -> dict[Path, list[Correction]]:
        return {file: read_corrections(file) for file in self.corrections}

    @lazy
    def wanted(self) -> dict[Path, dict[str, int]]:
        return {file: read_only(file) for file in self.only}

    def check(self, directories: Sequence[Directory]) -> None:
        """Refuse or report the entities that the files name and that none of these knowledge bases has."""

        def unknown(names: Iterable[str]) -> list[str]:
            missing = [name for name in names if name]
            for each in directories:
                missing = [name for name, found in zip(missing, each.find(missing), strict=True) if not found]
            return missing

        for note in self.catalogue.about["notes"] if self.catalogue else ():
            _log.warning("%s", note)
        for file, corrections in self.corrected.items():
            rows = {each.entity: each.row for each in reversed(corrections)}
            if names := unknown(each.entity for each in corrections):
                raise TableError(file, rows[names[0]], UNKNOWN_ENTITY.format(entity=names[0]))
        for file, wanted in self.wanted.items():
            if len(names := unknown(wanted)) == len(wanted):
                raise TableError(file, wanted[names[0]], UNKNOWN_ENTITY.format(entity=names[0]))
            if places := [f"{name} (row {wanted[name]})" for name in names]:
                _log.warning("%s: nothing can link to these unknown entities: %s.", file, listed(places))
        wikis = [each.wiki for each in directories if each.wiki is not None]
        if self.catalogue is not None and wikis:
            lacking = [set(paired_with_wiki(self.catalogue, wiki)[1]) for wiki in wikis]
            if names := sorted(set.intersection(*lacking)):
                _log.warning("The wiki lacks these titles in `same_as`: %s.", listed(names))


NO_OVERLAY = Overlay()


class Layer(Protocol):
    def link(
        self, documents: Sequence[Document], links: Sequence[list[Link]], options: LinkOptions
    ) -> list[list[Link]]: ...


class Layers:
    """`kept` is a release's folder of what the user built into it. The overlay's files come on top of that."""

    def __init__(self, wiki: Index | None, kept: Path | None, overlay: Overlay) -> None:
        self.catalogues = [Catalogue.open(kept)] if kept and (kept / ABOUT_FILE).exists() else []
        if (added := overlay.catalogue) is not None:
            self.catalogues.append(added if wiki is None else paired_with_wiki(added, wiki)[0])
        if wiki is None and not self.catalogues:
            raise LielError("Without a wiki there is nothing to link to. Give a catalogue with `--entities`.")
        self.directory = Directory(wiki, self.catalogues)
        self._layers: list[Layer] = [CatalogueLayer(catalogue, wiki) for catalogue in self.catalogues]
        # A kept correction whose entity is gone leaves its text unlinked, since the old link was wrong.
        targets = {each.text: target for each, target in self._targets(load_corrections(kept))}
        # The overlay may serve several languages. A correction holds in those that have its entity.
        targets |= {
            each.text: target
            for corrections in overlay.corrected.values()
            for each, target in self._targets(corrections)
            if target.title or not each.entity
        }
        if targets:
            self._layers.append(Corrections(targets))
        if wanted := [name for names in overlay.wanted.values() for name in names]:
            self._layers.append(Only(filter(None, self.directory.find(wanted))))

    def link(
        self, documents: Sequence[Document], links: Iterable[list[Link]] | None, options: LinkOptions
    ) -> Iterable[list[Link]]:
        """Revise the wiki's links, or start from none."""
        if links is None:
            links = [
                [Target().link(*span, each.text, 1.0) for span in each.spans or ()] for each in documents
            ]
        if not self._layers:
            return links
        revised = list(links)
        for layer in self._layers:
            revised = layer.link(documents, revised, options)
        return map(_clustered, documents, revised)

    def _targets(self, corrections: Sequence[Correction]) -> Iterable[tuple[Correction, Target]]:
        entities = self.directory.find([each.entity for each in corrections])
        return zip(corrections, map(Target.of, entities), strict=True)


class Only:
    """Drops the links to other entities. It never moves one to a listed entity, which would make it wrong."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._kept = {(entity.source, str(entity.id)) for entity in entities}

    def link(
        self, documents: Sequence[Document], links: Sequence[list[Link]], options: LinkOptions
    ) -> list[list[Link]]:
        return [
            [
                self._limited(link)
                for link in before
                if document.spans is not None or (link.source, link.entity_id) in self._kept
            ]
            for document, before in zip(documents, links, strict=True)
        ]

    def _limited(self, link: Link) -> Link:
        candidates = tuple(each for each in link.candidates if (each.source, each.entity_id) in self._kept)
        if link.title is None or (link.source, link.entity_id) in self._kept:
            return replace(link, candidates=candidates) if link.candidates else link
        return Target().instead_of(link, candidates=candidates, explanation=None)


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more:,} more" * (more > 0)


def _clustered(document: Document, links: list[Link]) -> list[Link]:
    """Where a layer has made a mention NIL, the document's unknown names are grouped anew."""
    if all(link.title or link.cluster for link in links):
        return links
    unknown = sorted({(link.start, link.end) for link in links if link.title is None})
    ids = cluster_ids(document, [document.text[start:end] for start, end in unknown])
    clusters: Mapping[tuple[int, int], str] = dict(zip(unknown, ids, strict=True))
    return [link if link.title else replace(link, cluster=clusters[link.start, link.end]) for link in links]
