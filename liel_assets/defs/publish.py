"""The asset that turns a KB's outputs into the release that linkers open."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dagster as dg

from liel_assets.compute.progress import Facts
from liel_assets.config.reading import OWN_ASSETS
from liel_assets.defs.checks import CHECKS, Figures, joined, judge, worth_keeping
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.project import COLLECTIONS
from liel_assets.defs.releases import (
    STAYS_ROLLED_BACK,
    TABLES,
    TRAINED,
    assets_to_publish,
    built_versions,
    origin,
    release_in_use,
    unpublished,
)
from liel_assets.defs.sources import download_folder, prune_downloads, recorded_source
from liel_assets.errors import LielError
from liel_assets.store import folders, publishing
from liel_assets.store.changes import digest
from liel_assets.store.publishing import readable_details, readable_history, weights_in_use
from liel_assets.store.release import Release


def define_for_every_kb(kb: Group) -> list[dg.AssetsDefinition]:
    wiki = [*TABLES, *TRAINED] if kb.language.wiki else []
    # Code makes no new release by itself, so a code version could only leave it unsynced.
    options = kb.options("publish", [*wiki, *kb.language.own_files]) | {"code_version": None}

    @dg.asset(**options, output_required=False, dagster_type=dg.Nothing)  # type: ignore[arg-type]
    def publish(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult | dg.AssetObservation]:
        """The release that linkers open: the tables, the index and the weights, switched in together."""
        with kb.guard(context) as guard:
            release, built, notes = _update(guard)
            state = digest(release.id, [guard.outputs.version(path) for path in guard.asset.deps])
            result = guard.result(release.id, describe_release(release) | notes | {"state": state}, built)
        last = context.instance.get_latest_materialization_event(context.asset_key)
        known = last.asset_materialization.metadata if last and last.asset_materialization else {}
        # With no news it is only observed, so that the assets which follow it do not run again. Dagster would
        # then skip a collection of this run too, which may have new files.
        is_news = built or known.get("state") != dg.MetadataValue.text(state)
        selected = map(kb.project.path, context.job_def.asset_layer.selected_asset_keys)
        has_collections = any(path.startswith(f"{COLLECTIONS}/") for path in selected)
        yield (
            result
            if is_news or has_collections
            else dg.AssetObservation(context.asset_key, metadata=result.metadata)
        )

    return [publish]  # type: ignore[list-item]


def describe_release(release: Release) -> Facts:
    figures = readable_details(release).get("figures", {})
    entities = sum(figures.get(asset, {}).get("rows", 0) for asset in ("entities", "catalogue"))
    database: Facts = {"database": str(release.database)} if release.has_wiki else {}
    return {"rows": entities, "release": release.id, **database}


def _update(guard: Guard) -> tuple[Release, bool, Facts]:
    """The release that is current afterwards, whether it is new, and a note if there is one."""
    outputs, kb, home = guard.outputs, guard.kb, guard.config.home.root
    if (current := release_in_use(guard.config, kb)) and guard.stays_rolled_back:
        return current, False, {"note": STAYS_ROLLED_BACK.format(kb), "rolled_back": "yes"}

    names = assets_to_publish(guard.config, kb)
    outputs.require(*(f"{kb}/{name}" for name in names))
    changed = unpublished(guard.config, kb)
    if current and not changed and not guard.force:
        return current, False, {}
    versions, is_trained = built_versions(guard.config, kb), "weights" in names
    # An edit of the user's files must not cost a copy of the whole index.
    same_wiki = current if changed <= set(OWN_ASSETS) and not guard.force else None
    if same_wiki:
        published = readable_details(same_wiki).get("versions", {})
        versions = {name: version for name, version in published.items() if name not in OWN_ASSETS} | versions
    release = _assemble(guard, versions, _checked_figures(guard, is_trained), is_trained, same_wiki)
    in_use = {readable_details(kept).get("download", "") for kept in readable_history(home, kb).releases}
    prune_downloads(guard.config, kb, in_use)
    return release, True, {}


def _checked_figures(guard: Guard, is_trained: bool) -> Figures:
    """Dagster's checks block only their own run, so they are repeated for a `publish` that runs alone."""
    names = {check.asset for check in CHECKS if is_trained or check.asset not in TRAINED}
    # The outputs of what liel.toml no longer lists may still lie about.
    absent = (set(OWN_ASSETS) if guard.language.wiki else names) - guard.language.own_files.keys()
    figures = {
        name: facts for name in sorted(names - absent) if (facts := guard.outputs.facts(f"{guard.kb}/{name}"))
    }
    recent = guard.baseline
    verdicts = judge(figures, recent, blocking_only=True).values()
    if failures := [reason for passed, reason in verdicts if not passed]:
        raise LielError(joined(failures))
    published = recent[0] if recent else {}
    return {name: facts for name, facts in published.items() if name not in absent} | figures


def _assemble(
    guard: Guard,
    versions: dict[str, str | None],
    figures: Figures,
    is_trained: bool,
    same_wiki: Release | None,
) -> Release:
    config, work = guard.config, guard.outputs.folder(guard.kb)
    source = recorded_source(guard.outputs, guard.kb) if guard.language.wiki else None
    remote = source.remote_dump() if source else None
    details = {
        "origin": origin(config, guard.kb),
        "source": source.label if source else guard.language.describe_source(),
        "partial": guard.language.partial,
        "download": remote and download_folder(config, remote).name,
        "versions": versions,
        "figures": figures,
        "earlier_figures": worth_keeping(guard.baseline),
    }
    # What labels make holds the catalogue too.
    own = [
        work / name for name in guard.language.own_files if name != "catalogue" or not guard.language.labels
    ]
    with TemporaryDirectory(prefix=".weights-", dir=work) as temporary:
        wiki: dict[str, Any] = {"same_wiki": same_wiki}
        models = same_wiki.models if same_wiki else Path(temporary)
        if guard.language.wiki and not same_wiki:
            models = work / "weights" if is_trained else _copy_weights_in_use(guard, Path(temporary))
            wiki = {"index": work / "index", "database": work / "database" / "kb.duckdb", "models": models}
            wiki["held_out"] = work / "held_out" if is_trained else None
        content = [folders.checksum(path) for path in folders.content_files(models)]
        return publishing.publish(
            config.home.root,
            guard.kb,
            **wiki,
            own=own,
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
