"""The schedule and the sensors. Each asks for a run for each language that needs one."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dagster as dg

from liel_assets.build.outputs import Outputs
from liel_assets.config.reading import Config, load_config
from liel_assets.defs.evaluation import REPORT
from liel_assets.defs.groups import Project
from liel_assets.defs.models import trained_models
from liel_assets.defs.needs import is_settled, own_versions
from liel_assets.defs.resources import IN_TURN_TAG
from liel_assets.defs.sources import find_source, recorded_source
from liel_assets.errors import LielError
from liel_assets.store.changes import digest
from liel_assets.store.folders import damaged_files
from liel_assets.store.locks import is_building
from liel_assets.store.publishing import readable_history

SENSOR_SECONDS = 30
SETTLING_SECONDS = 2.0
"""A dump that changes within this time is still being copied."""
LANGUAGE_TAG = "liel/language"


def define_automation(
    project: Project, jobs: Mapping[str, Any], specs: Sequence[dg.AssetSpec]
) -> dg.Definitions:
    """`jobs` has each language's job by its name, and `all`."""
    home, names = project.config.home, project.config.in_build_order()
    language_jobs = [jobs[name] for name in names]

    def request(name: str, state: str, **options: Any) -> dg.RunRequest:
        tags = {LANGUAGE_TAG: name, "dagster/priority": str(-names.index(name))}
        turn = {} if project.config.celery_broker else {IN_TURN_TAG: "true"}
        return dg.RunRequest(run_key=f"{name}-{state}", tags=tags | turn, **options)

    def refresh() -> list[dg.RunRequest] | dg.SkipReason:
        """Builds each language whose dump, files, settings or code have changed."""
        now, requests = replace(project, config=load_config(home)), []
        for name in names:
            own = [spec for spec in specs if spec.group_name == project.group_name(name)]
            if name in now.config.languages and not is_building(home, name) and needs_run(now, own):
                keys = [*(spec.key for spec in own), project.key(REPORT)]
                requests.append(request(name, "scheduled", asset_selection=keys))
        return requests or dg.SkipReason("Every language is up to date, or is being built.")

    try:
        schedule = dg.schedule(
            project.config.cron, name=project.name("liel_refresh"), job=jobs["all"], execution_timezone="UTC"
        )(refresh)
    except dg.DagsterInvalidDefinitionError:
        raise LielError(
            f'{home.config_file}: `cron` must be a schedule such as "0 3 * * *", not {project.config.cron!r}.'
        ) from None

    @dg.sensor(
        name=project.name("liel_local_dumps"), jobs=language_jobs, minimum_interval_seconds=SENSOR_SECONDS
    )
    def local_dumps(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Rebuilds a KB when its local dump is replaced, and what reads the user's files when one is edited."""
        config, seen = load_config(home), json.loads(context.cursor or "{}")
        requests, problems = [], []
        for name in names:
            try:
                dump = _unbuilt_dump(config, name)
                version = _unbuilt_files(config, name, dump)
            except (LielError, OSError) as error:
                problems.append(f"{name}: {error}")
                continue
            if version and version != seen.get(name):
                # With the time, a dump that comes back after another is not taken for one already run.
                state, edited = digest(version, time.time()), [*config.languages[name].own_files, "publish"]
                # An edit must not fetch a newer dump.
                keys = None if dump else [project.key(f"{name}/{asset}") for asset in edited]
                requests.append(request(name, state, job_name=jobs[name].name, asset_selection=keys))
            seen[name] = version
        if problems and not requests:
            raise dg.Failure(" ".join(problems))
        return dg.SensorResult(requests, cursor=json.dumps(seen))

    @dg.sensor(
        name=project.name("liel_new_models"),
        jobs=language_jobs,
        minimum_interval_seconds=SENSOR_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def new_models() -> Iterator[dg.RunRequest]:
        """After new training, has each other language choose its weights again and publish."""
        config = load_config(home)
        for name, paths in followers(config).items():
            if name in jobs and not (is_building(home, name) or is_building(home, config.train_on)):
                state = digest([Outputs(home).version(path) for path in (*trained_models(config), paths[0])])
                keys = [project.key(path) for path in (*paths, REPORT)]
                yield request(name, state, job_name=jobs[name].name, asset_selection=keys)

    return dg.Definitions(schedules=[schedule], sensors=[local_dumps, new_models])


def needs_run(project: Project, specs: Sequence[dg.AssetSpec]) -> bool:
    """Whether any of these assets has work to do. If that cannot be told, a run will show why."""
    config, paths = project.config, [project.path(spec.key) for spec in specs]
    try:
        return not all(is_settled(config, *project.describe(spec)) for spec in specs) or any(
            find_source(config, kb) != recorded_source(Outputs(config.home), kb)
            for kb in config.languages
            if f"{kb}/release" in paths
        )
    except (LielError, OSError):
        return True


def followers(config: Config) -> dict[str, list[str]]:
    """The languages whose weights were chosen before the latest training, with the assets that they need."""
    outputs = Outputs(config.home)
    models = outputs.versions(filter(outputs.is_whole, trained_models(config)))
    behind = {}
    for name, language in config.wikis.items():
        weights = outputs.manifest(f"{name}/weights")
        is_behind = weights and not models.items() <= weights.recipe.optional_inputs.items()
        if is_behind and name != config.train_on and outputs.matches_inputs(f"{name}/weights"):
            assets = (
                "weights",
                "evaluation",
                "publish",
                *(f"datasets/{each}" for each in language.benchmarks),
            )
            behind[name] = [f"{name}/{asset}" for asset in assets]
    return behind


def _is_whole(config: Config, name: str) -> bool:
    releases = readable_history(config.home.root, name).releases
    return bool(releases) and not damaged_files(releases[0].path)


def _unbuilt_files(config: Config, name: str, dump: str | None) -> str | None:
    """A version of the unbuilt `dump` and the user's files, once those have stopped changing. None if all is built."""
    language, outputs = config.languages.get(name), Outputs(config.home)
    if language is None or not (versions := own_versions(language)):
        return dump
    manifests = {asset: outputs.manifest(f"{name}/{asset}") for asset in versions}
    built = {asset: each and each.recipe.settings["files"] for asset, each in manifests.items()}
    if not dump and (built == versions or (language.wiki and not outputs.version(f"{name}/index"))):
        return None
    time.sleep(SETTLING_SECONDS)
    return digest(dump, versions) if own_versions(language) == versions else None


def _unbuilt_dump(config: Config, name: str) -> str | None:
    """The version of a local dump that has stopped changing, unless the language is built from it."""
    if name not in config.languages or not config.languages[name].dump:
        return None
    outputs, version = Outputs(config.home), find_source(config, name).version
    with suppress(LielError):
        outputs.require(f"{name}/index")
        if outputs.version(f"{name}/release") == version and _is_whole(config, name):
            return None
    time.sleep(SETTLING_SECONDS)
    return version if find_source(config, name).version == version else None
