"""The asset that turns a KB's outputs into the release that linkers open."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg

from liel_assets.defs.checks import CHECKS, Figures, baseline, is_withdrawn, judge, origin
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.sources import download_folder, prune_downloads, recorded_source
from liel_assets.errors import LielError
from liel_assets.progress import Facts
from liel_assets.store import folders, publishing
from liel_assets.store.changes import digest
from liel_assets.store.publishing import readable_details, readable_history, weights_in_use
from liel_assets.store.release import Release

_TABLES = ("index", "database")
_TRAINED = ("held_out", "weights", "evaluation")


def define_for_kb(kb: Group) -> list[dg.AssetsDefinition]:
    # Code makes no new release by itself, so a code version could only leave it unsynced.
    options = kb.options("publish", [*_TABLES, *_TRAINED]) | {"code_version": None}

    @dg.asset(**options, output_required=False, dagster_type=dg.Nothing)  # type: ignore[arg-type]
    def publish(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult | dg.AssetObservation]:
        """The release that linkers open: the tables, the index and the weights, switched in together."""
        with kb.guard(context) as guard:
            release, built, notes = _update(guard)
            state = digest(release.id, [guard.outputs.version(path) for path in guard.deps])
            result = guard.result(release.id, describe_release(release) | notes | {"state": state}, built)
        last = context.instance.get_latest_materialization_event(context.asset_key)
        known = last.asset_materialization.metadata if last and last.asset_materialization else {}
        # With no news it is only observed, so that the assets which follow it do not run again.
        is_news = built or known.get("state") != dg.MetadataValue.text(state)
        yield result if is_news else dg.AssetObservation(context.asset_key, metadata=result.metadata)

    return [publish]  # type: ignore[list-item]


def describe_release(release: Release) -> Facts:
    entities = readable_details(release).get("figures", {}).get("entities", {}).get("rows", 0)
    return {"rows": entities, "release": release.id, "database": str(release.database)}


def _update(guard: Guard) -> tuple[Release, bool, Facts]:
    """The release that is current afterwards, whether it is new, and a note if there is one."""
    outputs, kb, home = guard.outputs, guard.kb, guard.config.home.root
    current = next(iter(readable_history(home, kb).releases), None)
    if current and is_withdrawn(guard):
        note = f"stays rolled back until its dump or settings change, or `liel build {kb} --republish`"
        return current, False, {"note": note, "rolled_back": "yes"}

    # Weights and scores from another index never join this one: it goes out with the weights in use.
    is_trained = all(outputs.matches_inputs(f"{kb}/{name}") for name in _TRAINED)
    names = [*_TABLES, *(_TRAINED if is_trained else ())]
    outputs.require(*(f"{kb}/{name}" for name in names))
    versions = {name: outputs.version(f"{kb}/{name}") for name in names if name != "evaluation"}

    is_same = versions.items() <= readable_details(current).get("versions", {}).items()
    if current and is_same and not guard.force and not folders.damaged_files(current.path):
        return current, False, {}
    release = _assemble(guard, versions, _checked_figures(guard, is_trained), is_trained)
    in_use = {readable_details(kept).get("download", "") for kept in readable_history(home, kb).releases}
    prune_downloads(guard.config, kb, in_use)
    return release, True, {}


def _checked_figures(guard: Guard, is_trained: bool) -> Figures:
    """Dagster's checks block only their own run, so they are repeated for a `publish` that runs alone."""
    names = {check.asset for check in CHECKS if is_trained or check.asset not in _TRAINED} | {"pages"}
    figures = {name: facts for name in sorted(names) if (facts := guard.outputs.facts(f"{guard.kb}/{name}"))}
    published = baseline(guard)
    if failures := [reason for passed, reason in judge(figures, published).values() if not passed]:
        raise LielError(" ".join(failures))
    return {**published, **figures}


def _assemble(guard: Guard, versions: dict[str, str | None], figures: Figures, is_trained: bool) -> Release:
    config, work = guard.config, guard.outputs.folder(guard.kb)
    source = recorded_source(guard.outputs, guard.kb)
    remote = source.remote_dump() if source else None
    details = {
        "origin": origin(guard),
        "source": source and source.label,
        "partial": guard.language.partial,
        "download": remote and download_folder(config, remote).name,
        "versions": versions,
        "figures": figures,
    }
    with TemporaryDirectory(prefix=".weights-", dir=work) as temporary:
        models = work / "weights" if is_trained else _copy_weights_in_use(guard, Path(temporary))
        content = [folders.checksum(path) for path in folders.content_files(models)]
        return publishing.publish(
            config.home.root,
            guard.kb,
            index=work / "index",
            database=work / "database" / "kb.duckdb",
            models=models,
            held_out=work / "held_out" if is_trained else None,
            release_id=f"{remote.date if remote else 'local'}-{digest(versions, content)[:8]}",
            details=details,
            keep=config.keep_releases,
        )


def _copy_weights_in_use(guard: Guard, out: Path) -> Path:
    from liel_assets.training.selection import choose_weights

    index, incumbent = (
        guard.outputs.folder(f"{guard.kb}/index"),
        weights_in_use(guard.config.home.root, guard.kb),
    )
    choose_weights(out, index=index, held_out=None, trained=[], incumbent=incumbent)
    return out
