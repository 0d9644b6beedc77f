"""Which assets have work to do, so that the command line, the schedules and the sensors can spare a run.

They ask what a run would: an output's manifest, or for `publish` the release's record. An asset that does without
the guard has no manifest, and so always calls for a run.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from threading import Thread

from liel_assets.build.outputs import Outputs
from liel_assets.config.collection_plan import CollectionPlan
from liel_assets.config.reading import Config
from liel_assets.defs.project import COLLECTIONS
from liel_assets.defs.recipes import Declaration, UserFiles, is_reusable, make_recipe
from liel_assets.defs.releases import is_withdrawn, unpublished
from liel_assets.defs.sources import DumpSource, find_source, recorded_source
from liel_assets.errors import LielError

LOOK_SECONDS = 10.0
"""How long a mirror has to say which dump is its newest. After that it is left to a run, which can wait."""


def stale(config: Config, assets: Iterable[Declaration]) -> Iterator[str]:
    """The paths of those with work to do. Where that cannot be told, a run will show why."""
    # The mirror is asked last, so that a caller who wants only one seldom waits for it.
    for asset in sorted(assets, key=lambda each: each.path.endswith("/release")):
        with suppress(LielError, OSError):
            if _is_up_to_date(config, asset):
                continue
        yield asset.path


def _is_up_to_date(config: Config, asset: Declaration) -> bool:
    (kb, _, name), outputs = asset.path.partition("/"), Outputs(config.home)
    if kb == COLLECTIONS:
        settings = UserFiles().recorded(CollectionPlan(config, name).settings)
        return bool(outputs.reusable(asset.path, make_recipe(outputs, asset._replace(deps=()), settings)))
    if name == "release":
        recorded = recorded_source(outputs, kb)
        # The same dump at another path is no news.
        found = recorded and _look_for_source(config, kb)
        return bool(recorded and found and replace(found, label="") == replace(recorded, label=""))
    if name == "publish":
        return is_withdrawn(config, kb) or not unpublished(config, kb)
    return is_reusable(config, asset)


def _look_for_source(config: Config, kb: str) -> DumpSource | None:
    """None if the mirror gives no answer in time."""
    if config.languages[kb].dump:
        return find_source(config, kb)
    found: list[DumpSource] = []

    def look() -> None:
        with suppress(LielError, OSError):
            found.append(find_source(config, kb, retry=False))

    # A timeout on each request would not bound a server that answers drop by drop.
    thread = Thread(target=look, daemon=True)
    thread.start()
    thread.join(LOOK_SECONDS)
    return found[0] if found else None
