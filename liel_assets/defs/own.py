"""The assets made of the user's own files: a catalogue, labels and corrections. Each exists only if configured."""

from pathlib import Path

import dagster as dg

from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.needs import own_versions
from liel_assets.errors import LielError
from liel_assets.store.publishing import readable_history, weights_in_use


def define_for_every_kb(kb: Group) -> list[dg.AssetsDefinition]:
    index = ["index"] if kb.language.wiki else []
    entities = [*index, *(["catalogue"] if kb.language.entities else [])]

    @dg.asset(**kb.options("catalogue", index))
    def catalogue(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The user's own entities, indexed by their names."""

        def work(task: Task) -> Facts:
            from liel_assets.build.own import build_catalogue

            return build_catalogue(task, guard.language.entities)

        with kb.guard(context) as guard:
            return guard.build(work, _files(guard, "catalogue"))

    @dg.asset(**kb.options("labels", [*entities, *(["weights"] if index else [])]))
    def labels(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The names, priors, contexts and weights that the user's labels teach, if held-out labels bear them out."""

        def work(task: Task) -> Facts:
            from liel_assets.evaluation.labels import build_labels

            models = task.inputs.get("weights") or weights_in_use(guard.config.home.root, kb.name)
            return build_labels(task, guard.language.labels, guard.language.entities, models, _earlier(guard))

        with kb.guard(context) as guard:
            return guard.build(
                work, _files(guard, "labels"), if_current=[f"{kb.name}/weights"] if index else []
            )

    @dg.asset(**kb.options("corrections", entities))
    def corrections(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The texts that always, or never, link."""

        def work(task: Task) -> Facts:
            from liel_assets.build.own import build_corrections

            assert guard.language.corrections
            return build_corrections(task, guard.language.corrections, _earlier(guard))

        with kb.guard(context) as guard:
            return guard.build(work, _files(guard, "corrections"))

    assets = {"catalogue": catalogue, "labels": labels, "corrections": corrections}
    return [assets[name] for name in kb.language.own_files]


def _files(guard: Guard, asset: str) -> dict[str, str | None]:
    paths = guard.language.own_files.get(asset)
    if not paths:
        raise LielError(
            f"{guard.config.home.config_file} no longer has {guard.path}. Reload the definitions."
        )
    if missing := [path for path in paths if not (path.exists() or "#" in path.name)]:
        raise LielError(f"There is no {missing[0]}. Correct its path in {guard.config.home.config_file}.")
    return {"files": own_versions(guard.language)[asset], "language": guard.language.language}


def _earlier(guard: Guard) -> list[Path]:
    return [release.own for release in readable_history(guard.config.home.root, guard.kb).releases]
