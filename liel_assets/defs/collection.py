"""The collections in liel.toml: the user's tables, linked into Parquet a file at a time."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg

from liel_assets.build.task import Task
from liel_assets.compute import machine
from liel_assets.compute.parallel import Processes
from liel_assets.compute.progress import Facts, occasionally
from liel_assets.config.collection_plan import CollectionPlan
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.project import COLLECTIONS, Project
from liel_assets.store import folders
from liel_assets.store.changes import digest
from liel_assets.text.grids import markdown_grid

_LINKS, _SUMMARY = "links.parquet", "summary.json"
_NOTES = {
    "texts_in_no_language": "Texts in none of the built languages, and so not linked",
    "short_rows": "Rows with too few cells for the columns that were asked for",
}
_SMALL_FILE_BYTES = 500_000  # linked sooner than a process starts


def define_collections(project: Project) -> list[dg.AssetsDefinition]:
    return [_define_asset(project, name) for name in project.config.collections]


def _define_asset(project: Project, name: str) -> dg.AssetsDefinition:
    group = Group(project, COLLECTIONS, __name__)
    settings = project.config.collections[name]
    row = "name" if settings.match else "entity of a text" if settings.about else "link"
    description = f"One row for each {row} in {settings.path}, as a Parquet file for each table."

    deps = [f"/{kb}/publish" for kb in project.config.linked_to(name)]
    # Checks go by name, and a collection may have any.
    options: dict[str, Any] = group.options(name, deps, function="_collect") | {"check_specs": None}

    @dg.asset(**options, description=description)
    def collection(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with group.guard(context) as guard:
            return _collect(guard, CollectionPlan(guard.config, name), guard.force)

    if not project.config.celery_broker:
        return collection

    spec = collection.get_asset_spec()
    step, op = spec.key.to_python_identifier(), partial(dg.op, required_resource_keys=group.resource_keys)

    @op(name=f"{step}_list", ins={"after": dg.In(dg.Nothing)}, out=dg.DynamicOut(dg.Nothing))
    def list_files(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput]:
        with group.guard(context, spec) as guard:
            plan = CollectionPlan(guard.config, name)
            stale = [file for file in plan.files if guard.force or not _is_linked(guard, plan, file)]
        yield from (dg.DynamicOutput(None, _stem(file)) for file in stale)

    @op(name=f"{step}_link", ins={"after": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def link_file(context: dg.OpExecutionContext) -> None:
        with group.guard(context, spec) as guard:
            plan = CollectionPlan(guard.config, name)
            for file in plan.files:
                if _stem(file) == context.get_mapping_key():
                    _link_file(guard, plan, file, guard.force)

    @op(name=f"{step}_collect", ins={"after": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def collect(context: dg.OpExecutionContext) -> dg.Output:
        with group.guard(context, spec) as guard:
            result = _collect(guard, CollectionPlan(guard.config, name), force=False)
        return dg.Output(None, metadata=result.metadata, data_version=result.data_version)

    ins = {
        f"release_{number}": dg.AssetIn(dep.asset_key, dagster_type=dg.Nothing)
        for number, dep in enumerate(spec.deps)
    }

    @dg.graph_asset(
        key=spec.key,
        ins=ins,
        description=description,
        group_name=spec.group_name,
        code_version=spec.code_version,
    )
    def graph(**releases):  # type: ignore[no-untyped-def]
        return collect(list_files(list(releases.values())).map(link_file).collect())

    return graph


def _stem(file: str) -> str:
    """A name for a table's output and its step, which no other table's has."""
    return f"{re.sub('[^A-Za-z0-9]+', '_', Path(file).stem)[:60].strip('_') or 'table'}_{digest(file)[:10]}"


def _part_path(plan: CollectionPlan, file: str) -> str:
    return f"{COLLECTIONS}/.parts/{plan.name}/{_stem(file)}"


def _is_linked(guard: Guard, plan: CollectionPlan, file: str) -> bool:
    return bool(guard.outputs.reusable(_part_path(plan, file), guard.part_recipe(plan.settings_of(file))))


def _link_file(
    guard: Guard, plan: CollectionPlan, file: str, force: bool, processes: Processes | None = None
) -> tuple[Path, Facts, bool]:
    """The folder of one table's links, its counts, and whether it had to be linked."""

    def work(out: Path) -> Facts:
        from liel_assets.build.collection import link_table

        guard.progress(f"linking {file}")
        tables = plan.table(file)
        workers = _workers(guard) if processes and tables.size > _SMALL_FILE_BYTES else 1
        progress = occasionally(guard.progress)
        return link_table(
            tables,
            plan.linker,
            plan.collection.options,
            out / _LINKS,
            progress,
            processes if workers > 1 else None,
            workers,
        )

    path = _part_path(plan, file)
    manifest, built = guard.build_part(path, work, plan.settings_of(file), force)
    return guard.outputs.folder(path), manifest.facts, built


def _workers(guard: Guard) -> int:
    return guard.config.threads or machine.limits().cores


def _collect(guard: Guard, plan: CollectionPlan, force: bool) -> dg.MaterializeResult:
    def work(task: Task) -> Facts:
        from liel_assets.build.collection import summarise

        with Processes(_workers(guard)) as processes:
            parts = {file: _link_file(guard, plan, file, force, processes) for file in plan.files}
        outputs = {file: task.out / f"{_stem(file)}.parquet" for file in parts}
        for file, (folder, _, _) in parts.items():
            folders.link_file(folder / _LINKS, outputs[file])
        kept = [folder for folder, _, _ in parts.values()]
        for unused in set(kept[0].parent.glob("[!.]*")).difference(kept):
            folders.remove_folder(unused)

        counts = [facts for _, facts, _ in parts.values()]
        facts, grids = summarise(task, list(outputs.values()), plan.collection.about, plan.matched_column)
        facts |= {name: sum(int(each[name]) for each in counts) for name in counts[0]}
        facts |= {"files": len(parts), "releases": _described(plan.releases)}
        if notes := [f"{what}: {facts[count]:,}." for count, what in _NOTES.items() if facts[count]]:
            facts["note"] = " ".join(notes)
        summary = {title: markdown_grid(grid[0], grid[1:]) for title, grid in grids.items()}
        (task.out / _SUMMARY).write_text(json.dumps(summary | _changes(guard, plan, task, outputs)))
        return facts

    # Its releases are among its settings, since it may use one that is imported or kept.
    result = replace(guard, asset=guard.asset._replace(deps=())).build(work, plan.settings)
    tables = {title: dg.MetadataValue.md(text) for title, text in _summary(guard).items()}
    return dg.MaterializeResult(
        metadata={**(result.metadata or {}), **tables}, data_version=result.data_version
    )


def _changes(guard: Guard, plan: CollectionPlan, task: Task, outputs: dict[str, Path]) -> dict[str, str]:
    """What the latest change of release did to the links of the files that stayed the same."""
    from liel_assets.build.collection import compare

    title, last = "changes_since_last_release", guard.outputs.manifest(guard.path)
    if last is None or not guard.outputs.is_whole(guard.path):
        return {}
    before = last.recipe.settings
    if any(settings.get(key) for settings in (plan.method, before) for key in ("about", "match")):
        return {}  # such rows have no spans to compare
    if before["releases"] == plan.releases:
        return {name: text for name, text in _summary(guard).items() if name == title}
    files = guard.files.recorded(plan.files)
    same = [outputs[file] for file, mark in files.items() if before["files"].get(file) == mark]
    count, grid = compare(task, [(guard.outputs.folder(guard.path) / now.name, now) for now in same])
    heading = (
        f"From {_described(before['releases'])} to {_described(plan.releases)}, "
        f"in the {len(same):,} of {len(outputs):,} files that are the same. Mentions with another answer: {count:,}."
    )
    return {title: f"{heading}\n\n{markdown_grid(grid[0], grid[1:])}" if count else heading}


def _summary(guard: Guard) -> dict[str, str]:
    return json.loads((guard.outputs.folder(guard.path) / _SUMMARY).read_bytes())


def _described(releases: dict[str, str]) -> str:
    return ", ".join(f"{kb} {release}" for kb, release in releases.items()) or "no release"
