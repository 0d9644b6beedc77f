"""The assets made of the user's own files: a catalogue, labels and corrections. Each exists only if configured."""

from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.store.publishing import kept_own_folders, weights_in_use

if TYPE_CHECKING:
    from liel_assets.catalogue.entries import Entries

_CATALOGUE = ("entities", "entity_columns", "entity_fields", "language")


def define_for_every_kb(kb: Group) -> list[dg.AssetsDefinition]:
    index = ["index"] if kb.language.wiki else []
    entities = [*index, *(["catalogue"] if kb.language.entities else [])]

    @kb.asset(index)
    def catalogue(guard: Guard) -> dg.MaterializeResult:
        """The user's own entities, indexed by their names."""

        def work(task: Task) -> Facts:
            from liel_assets.build.own import build_catalogue

            return build_catalogue(task, _entries(guard))

        return guard.build(work, guard.settings(*_CATALOGUE))

    @kb.asset([*entities, *(["weights"] if index else [])])
    def labels(guard: Guard) -> dg.MaterializeResult:
        """The names, priors, contexts and weights that the user's labels teach, if held-out labels bear them out."""

        def work(task: Task) -> Facts:
            from liel_assets.evaluation.labels import build_labels

            models = task.inputs.get("weights") or weights_in_use(guard.config.home.root, kb.name)
            entries = _entries(guard)
            return build_labels(task, guard.language.labels, entries, models, _earlier(guard))

        settings = guard.settings("labels", *_CATALOGUE)
        return guard.build(work, settings, if_current=[f"{kb.name}/weights"] if index else [])

    @kb.asset(entities)
    def corrections(guard: Guard) -> dg.MaterializeResult:
        """The texts that always, or never, link."""

        def work(task: Task) -> Facts:
            from liel_assets.build.own import build_corrections

            return build_corrections(task, kb.name, guard.language.corrections, _earlier(guard))

        return guard.build(work, guard.settings("corrections", "language"))

    assets = {"catalogue": catalogue, "labels": labels, "corrections": corrections}
    return [assets[name] for name in kb.language.own_files]


def _entries(guard: Guard) -> "Entries":
    from liel_assets.catalogue.entries import read_entries
    from liel_assets.catalogue.fields import needing_columns

    kb = guard.language
    required = needing_columns(kb.entity_fields, kb.wiki)
    return read_entries(kb.entities, kb.entity_columns, kb.entity_fields, required)


def _earlier(guard: Guard) -> list[Path]:
    return kept_own_folders(guard.config.home.root, guard.kb)
