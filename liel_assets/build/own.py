"""The user's catalogue and corrections, as a release keeps them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from liel_assets.build.task import Task
from liel_assets.catalogue.entries import Entries
from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.indexing import index_entries
from liel_assets.catalogue.rules import latest, load_corrections, read_corrections, save_corrections
from liel_assets.compute.progress import Facts
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.catalogue.sameness import LACKING, merged_with_wiki
from liel_assets.linking.sources.corrections import entities_of
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.overlay import for_other_kbs, listed, no_such_entity
from liel_assets.store.index import Index


def build_catalogue(task: Task, entries: Entries) -> Facts:
    """The shipped weights merge it with the wiki, so that new ones do not call for a new catalogue."""
    wiki = Index(task.inputs["index"]) if "index" in task.inputs else None
    catalogue = index_entries(entries, lang=task.lang, wiki=wiki)
    catalogue = merged_with_wiki(catalogue, wiki, CatalogueModel.load(None).sameness)
    catalogue.save(task.out)
    facts: Facts = {"rows": len(catalogue), "names": catalogue.about["names"]}
    if wiki is not None:
        facts["merged"] = len(np.unique(catalogue["merged.entity"]))
    notes = list(entries.notes)
    if lacking := catalogue.about.get(LACKING):
        notes.append(f"The wiki lacks these titles in `same_as`: {listed(lacking)}.")
    if notes:
        facts["note"] = " ".join(notes)
    return facts


def build_corrections(task: Task, kb: str, paths: Sequence[Path], earlier: Sequence[Path]) -> Facts:
    """An unknown entity is refused, unless a kept release, whose `own` folders are `earlier`, was built with it."""
    index, catalogue = task.inputs.get("index"), task.inputs.get("catalogue")
    directory = Directory(Index(index) if index else None, [Catalogue.open(catalogue)] if catalogue else [])
    once_known = {each.entity for folder in earlier for each in load_corrections(folder)}
    corrections, gone, notes = [], 0, []
    for path in paths:
        of_file, lost = read_corrections(path), []
        rows = [each for each in of_file if each.holds_in(kb, index is not None)]
        for each, entity in zip(rows, entities_of(rows, directory), strict=True):
            if entity is None:
                if each.entity not in once_known:
                    raise no_such_entity(path, each)
                lost.append(f"{each.entity} (row {each.row})")
        corrections += [replace(each, kb="") for each in rows]  # a release may be imported under another name
        if of_file and not rows:
            notes.append(for_other_kbs(path, of_file))
        if lost:
            gone += len(lost)
            notes.append(f"{path}: these entities are gone, so their texts are not linked: {listed(lost)}.")
    save_corrections(task.out, corrections := latest(corrections))
    facts: Facts = {"rows": len(corrections), "gone": gone}
    return facts | {"note": " ".join(notes)} if notes else facts
