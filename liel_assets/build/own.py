"""The user's catalogue and corrections, as a release keeps them."""

from collections.abc import Sequence
from pathlib import Path

from liel_assets.build.task import Task
from liel_assets.catalogue.entries import Entries
from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.indexing import index_entries
from liel_assets.catalogue.rules import load_corrections, read_corrections, save_corrections
from liel_assets.compute.progress import Facts
from liel_assets.linking.own.overlay import UNKNOWN_ENTITY, listed
from liel_assets.linking.own.targets import Directory, paired_with_wiki
from liel_assets.store.index import Index
from liel_assets.tables.reading import TableError


def build_catalogue(task: Task, entries: Entries) -> Facts:
    catalogue, notes = index_entries(entries), list(entries.notes)
    facts: Facts = {"rows": len(catalogue), "names": catalogue.about["names"]}
    if "index" in task.inputs:
        catalogue, unknown = paired_with_wiki(catalogue, Index(task.inputs["index"]))
        if unknown:
            notes.append(f"The wiki lacks these titles in `same_as`: {listed(unknown)}.")
    catalogue.about["lang"] = task.lang
    catalogue.save(task.out)
    return facts | {"note": " ".join(notes)} if notes else facts


def build_corrections(task: Task, paths: Sequence[Path], earlier: Sequence[Path]) -> Facts:
    """An unknown entity is refused, unless a kept release, whose `own` folders are `earlier`, was built with it."""
    index, catalogue = task.inputs.get("index"), task.inputs.get("catalogue")
    directory = Directory(Index(index) if index else None, [Catalogue.open(catalogue)] if catalogue else [])
    once_known = {each.entity for folder in earlier for each in load_corrections(folder)}
    corrections, gone, notes = {}, 0, []
    for path in paths:
        rows, lost = read_corrections(path), []
        for each, entity in zip(rows, directory.find([each.entity for each in rows]), strict=True):
            if each.entity and entity is None:
                if each.entity not in once_known:
                    raise TableError(path, each.row, UNKNOWN_ENTITY.format(entity=each.entity))
                lost.append(f"{each.entity} (row {each.row})")
            corrections[" ".join(each.text.split())] = each  # a later file wins
        if lost:
            gone += len(lost)
            notes.append(f"{path}: these entities are gone, so their texts are not linked: {listed(lost)}.")
    save_corrections(task.out, corrections.values())
    facts: Facts = {"rows": len(corrections), "gone": gone}
    return facts | {"note": " ".join(notes)} if notes else facts
