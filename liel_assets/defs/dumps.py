"""The assets that find, fetch and read a dump. Parsed parts are kept, so a killed build resumes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import dagster as dg

from liel_assets.build.parsers import load_libraries, parsers
from liel_assets.build.task import Task
from liel_assets.compute.parallel import Processes
from liel_assets.compute.progress import Facts, occasionally
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.sources import check_disk, dump_files, every_file, record_source
from liel_assets.errors import LielError
from liel_assets.store import folders
from liel_assets.store.changes import digest
from liel_assets.wiki.dump_files import DumpFiles

_PARSING = ("held_out_share", "language")


def define_for_kb(kb: Group) -> list[dg.AssetsDefinition]:
    @dg.asset(**kb.options("release"))
    def release(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """Which dump to build from: the newest complete one on the server, or local files."""
        with kb.guard(context) as guard:
            return guard.result(*record_source(guard))

    @kb.asset(["release"])
    def dump(guard: Guard) -> dg.MaterializeResult:
        """The dump's files, downloaded and verified, or read where they are."""

        def work(task: Task) -> Facts:
            if guard.language.check_disk:
                check_disk(guard)
            files = dump_files(guard, recheck=guard.force)
            return {"rows": len(files.parts), "files": ", ".join(path.name for path in every_file(files))}

        return guard.build(work)

    @kb.asset(["dump"])
    def pages(guard: Guard) -> dg.MaterializeResult:
        """Every page of the dump, parsed once: titles, words, links and categories."""
        return _read_pages(guard, force=guard.force)

    @kb.asset(["dump"])
    def page_props(guard: Guard) -> dg.MaterializeResult:
        """Wikidata ids, disambiguation flags, hidden categories, language links and coordinates, from side files."""

        def work(task: Task) -> Facts:
            from liel_assets.wiki.side_tables import write_side_tables

            return write_side_tables(dump_files(guard), task.out)

        return guard.build(work, guard.settings("dump"))

    def pages_in_parts(spec: dg.AssetSpec) -> dg.AssetsDefinition:
        """`pages` with a step for each part of the dump, so that several workers can read it."""
        name = spec.key.to_python_identifier()
        op = partial(dg.op, ins={"after": dg.In(dg.Nothing)}, required_resource_keys=kb.resource_keys)

        @op(name=f"{name}_list", out=dg.DynamicOut(dg.Nothing))
        def list_parts(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput]:
            with kb.guard(context, spec) as guard:
                recipe = guard.recipe(guard.settings("dump", *_PARSING))
                is_done = not guard.force and guard.outputs.reusable(guard.path, recipe)
                parts = 0 if is_done else len(dump_files(guard).parts)
            yield from (dg.DynamicOutput(None, str(number)) for number in range(parts))

        @op(name=f"{name}_parse", out=dg.Out(dg.Nothing))
        def parse(context: dg.OpExecutionContext) -> None:
            with kb.guard(context, spec) as guard:
                _parse_part(guard, dump_files(guard), int(context.get_mapping_key() or 0), guard.force)

        @op(name=f"{name}_collect", out=dg.Out(dg.Nothing))
        def collect(context: dg.OpExecutionContext) -> dg.Output:
            with kb.guard(context, spec) as guard:
                result = _read_pages(guard)
            return dg.Output(None, metadata=result.metadata, data_version=result.data_version)

        @dg.graph_asset(
            key=spec.key,
            ins={"dump": dg.AssetIn(dump.key, dagster_type=dg.Nothing)},
            description=spec.description,
            group_name=spec.group_name,
            code_version=spec.code_version,
        )
        def graph(dump):  # type: ignore[no-untyped-def]
            return collect(list_parts(dump).map(parse).collect())

        return graph

    fans_out = kb.project.config.celery_broker
    return [
        release,
        dump,
        pages_in_parts(pages.get_asset_spec()) if fans_out else pages,
        page_props,
    ]


def _read_pages(guard: Guard, force: bool = False) -> dg.MaterializeResult:
    """Without `force`, even a forced build takes the parts that are already parsed."""

    def work(task: Task) -> Facts:
        from liel_assets.build.pages import collect_pages

        files = dump_files(guard)
        # Two parts at a time keep the parsers busy while one is being written. On an error the parsers
        # close first, which stops the other part.
        with ThreadPoolExecutor(min(2, task.settings.parsers)) as pool, parsers(task.settings) as processes:
            parse = partial(_parse_part, guard, files, force=force, processes=processes)
            parsing = pool.map(parse, range(len(files.parts)))
            load_libraries()  # for the later steps, which would wait for it with idle cores
            parsed = list(parsing)
        for number, folder in enumerate(parsed):
            folders.link_folder(folder, task.out / "parts" / f"{number:05}")
        facts = collect_pages(task, files.parts)
        for unused in set(parsed[0].parent.iterdir()).difference(parsed):
            folders.remove_folder(unused)
        return facts

    return guard.build(work, guard.settings("dump", *_PARSING))


def _parse_part(
    guard: Guard, files: DumpFiles, number: int, force: bool, processes: Processes | None = None
) -> Path:
    """The folder of one parsed part."""
    from liel_assets.build.pages import parse_part

    part, place = files.parts[number], f"part {number + 1} of {len(files.parts)}"
    reads = guard.settings(*_PARSING) | {"files": [part, files.siteinfo]}
    path = f"{guard.kb}/.parts/{digest(guard.files.recorded(reads)['files'])}"

    def work(out: Path) -> Facts:
        guard.progress(f"reading {place}, {part.name}")
        settings, progress = guard.language.settings, occasionally(guard.progress)
        return parse_part(guard.kb, part, files.siteinfo, out, settings, progress, processes)

    try:
        _, built = guard.build_part(path, work, reads, force)
    except LielError:
        if not guard.language.dump:  # fetch it again if it has decayed on disk, for the next build
            dump_files(guard, recheck=True)
        raise
    if not built and not guard.config.celery_broker:
        guard.progress(f"keeping {place}, already read")
    return guard.outputs.folder(path)
