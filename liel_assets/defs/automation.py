"""The schedules and the sensors. Each asks for a run of a job only if that has work to do."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

import dagster as dg

from liel_assets.build.outputs import Outputs
from liel_assets.config.collection_plan import CollectionPlan
from liel_assets.config.reading import OWN_ASSETS, Config
from liel_assets.defs.history import failed_assets, failed_on_its_input, report_killed_run
from liel_assets.defs.models import followers, trained_models
from liel_assets.defs.needs import stale
from liel_assets.defs.project import COLLECTIONS, REPORT, Project
from liel_assets.defs.recipes import Declaration, UserFiles, own_versions, setting
from liel_assets.defs.releases import STAYS_ROLLED_BACK, TABLES, is_withdrawn, release_in_use, unpublished
from liel_assets.defs.resources import IN_TURN_TAG
from liel_assets.defs.sources import find_source
from liel_assets.errors import LielError
from liel_assets.store.changes import digest
from liel_assets.store.locks import is_building

SENSOR_SECONDS = 30
SETTLING_SECONDS = 2.0
"""A file that changes within this time is still being written."""
MOST_TRIES = 3
"""Of the same inputs, by a sensor whose runs are interrupted or fail for a cause other than those inputs."""
STARTING_SECONDS = 120
"""A run that has left the queue and has not reached its first step by now was killed."""
LANGUAGE_TAG, _SUBJECT_TAG, _STATE_TAG = "liel/language", ".dagster/liel_subject", ".dagster/liel_state"


class Pending(NamedTuple):
    """What a sensor finds to do: the paths of some assets, and a digest of all that they would be made from."""

    paths: list[str]
    state: str


Finder = Callable[[Project, dg.DagsterInstance, str], Pending | None]
"""Is given the name of a language or a collection."""


def define_automation(project: Project, jobs: Mapping[str, Any]) -> dg.Definitions:
    """`jobs` has the job of each language, and of the collections, by the name of its group."""
    languages = {name: name for name in project.config.in_build_order()}
    collections = dict.fromkeys(project.config.collections, COLLECTIONS)

    def sensor(name: str, find: Finder, groups: Mapping[str, str], is_on: bool) -> dg.SensorDefinition:
        return dg.sensor(
            name=project.name(name),
            description=find.__doc__,
            jobs=[jobs[group] for group in dict.fromkeys(groups.values())],
            minimum_interval_seconds=SENSOR_SECONDS,
            default_status=dg.DefaultSensorStatus("RUNNING" if is_on else "STOPPED"),
        )(lambda context: _look(project.now(), context.instance, find, groups))

    sensors = [
        ("liel_local_dumps", _unpublished_files, languages, False),
        ("liel_new_models", _unused_models, languages, True),
        ("liel_changed_collections", _unlinked_files, collections, True),
    ]
    return dg.Definitions(
        schedules=[_define_schedule(project, name, jobs[name]) for name in languages],
        sensors=[sensor(name, find, groups, is_on) for name, find, groups, is_on in sensors if groups],
    )


def _define_schedule(project: Project, name: str, job: Any) -> dg.ScheduleDefinition:
    """A schedule can start only one job, so each language has its own."""

    def refresh(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Builds the language if its dump, files, settings or code have changed."""
        now = project.now()
        if advice := now.reload_advice(name):
            raise dg.Failure(advice)
        if is_building(now.config.home, name):
            return dg.SkipReason(f"{name} is being built.")
        assets = now.declarations(name)
        if _due(now, context.instance, assets):
            keys = [now.key(path) for path in (*(asset.path for asset in assets), REPORT)]
            return dg.RunRequest(asset_selection=keys, tags=_tags(now.config, name))
        return dg.SkipReason(_rollback_note(now.config, name) or f"{name} is up to date.")

    cron, is_on = project.config.cron, os.environ.get("LIEL_REFRESH") == "1"  # `liel ui` may set it
    try:
        return dg.schedule(
            cron,
            name=project.name("liel_refresh", name),
            description=refresh.__doc__,
            job=job,
            execution_timezone="UTC",
            default_status=dg.DefaultScheduleStatus("RUNNING" if is_on else "STOPPED"),
        )(refresh)
    except dg.DagsterInvalidDefinitionError:
        raise LielError(
            f'{project.config.home.config_file}: `cron` must be a schedule such as "0 3 * * *", not {cron!r}.'
        ) from None


def _rollback_note(config: Config, name: str) -> str | None:
    return f"{name} {STAYS_ROLLED_BACK.format(name)}." if is_withdrawn(config, name) else None


def _tags(config: Config, group: str) -> dict[str, str]:
    tags = {} if config.celery_broker else {IN_TURN_TAG: "true"}
    if group in config.languages:
        tags |= {LANGUAGE_TAG: group, "dagster/priority": str(-config.in_build_order().index(group))}
    return tags


def _due(project: Project, instance: dg.DagsterInstance, assets: Sequence[Declaration]) -> bool:
    keys = [project.key(asset.path) for asset in assets]
    return bool(assets) and bool(failed_assets(instance, keys) or any(stale(project.config, assets)))


def _look(
    project: Project, instance: dg.DagsterInstance, find: Finder, groups: Mapping[str, str]
) -> dg.SensorResult:
    """One tick of a sensor. `groups` has the group of each name to look at, and trouble with one stops no other."""
    home, wanted, notes, problems = project.config.home, {}, [], []
    for name, group in groups.items():
        report_killed_run(instance, home, group)
        try:
            if advice := project.reload_advice(group):
                notes.append(advice)
            elif not is_building(home, group) and (work := find(project, instance, name)):
                subject = project.name(find.__name__, name)
                runs = instance.get_run_records(dg.RunsFilter(tags={_SUBJECT_TAG: subject}), limit=MOST_TRIES)
                if reason := _reason_to_wait(project.config, instance, runs, work):
                    notes.append(f"{name}: {reason}")
                else:
                    wanted[name] = (
                        work,
                        subject,
                        digest(subject, work, [each.dagster_run.run_id for each in runs]),
                    )
            elif note := _rollback_note(project.config, group):
                notes.append(note)
        except (LielError, OSError) as error:
            problems.append(f"{name}: {error}")

    time.sleep(SETTLING_SECONDS if wanted else 0)
    requests = []
    for name, (work, subject, run_key) in wanted.items():
        with suppress(LielError, OSError):  # the next tick reports it
            if find(project, instance, name) == work:
                request = dg.RunRequest(
                    run_key,
                    job_name=project.name("liel", groups[name]),
                    asset_selection=[project.key(path) for path in work.paths],
                    tags=_tags(project.config, groups[name])
                    | {_SUBJECT_TAG: subject, _STATE_TAG: work.state},
                )
                requests.append(request)
    if problems and not requests:
        raise dg.Failure(" ".join(problems + notes))
    return dg.SensorResult(
        requests, skip_reason=None if requests else " ".join(notes) or "Nothing to do yet."
    )


def _reason_to_wait(
    config: Config, instance: dg.DagsterInstance, runs: Iterable[dg.RunRecord], work: Pending
) -> str | None:
    """`runs` are the sensor's latest for this language or collection, newest first."""
    tries = list(takewhile(lambda each: each.dagster_run.tags.get(_STATE_TAG) == work.state, runs))
    if not tries:
        return None
    last = tries[0].dagster_run
    may_start = time.time() - tries[0].update_timestamp.timestamp() < STARTING_SECONDS
    if not last.is_finished and (
        may_start or last.status == dg.DagsterRunStatus.QUEUED or config.celery_broker
    ):
        return f"run {last.run_id[:8]} is on its way."
    if failed_on_its_input(instance, last):
        return f"run {last.run_id[:8]} failed, and nothing has changed since."
    if len(tries) == MOST_TRIES:
        return f"{MOST_TRIES} runs did not finish the work. Start one yourself once the cause is mended."
    return None


def _unpublished_files(project: Project, instance: dg.DagsterInstance, name: str) -> Pending | None:
    """Builds a KB whose local dump, catalogue, labels or corrections are not what is published."""
    config, language = project.config, project.config.languages[name]
    source = find_source(config, name).version if language.dump else None
    assets = project.declarations(name, training=False)
    own = [asset for asset in assets if asset.path.partition("/")[2] in OWN_ASSETS]
    wiki = [asset for asset in assets if asset not in own and asset.path != f"{name}/publish"]
    changed = set() if is_withdrawn(config, name) else unpublished(config, name)
    if language.dump and (changed.difference(OWN_ASSETS) or _due(project, instance, wiki)):
        paths = [*(asset.path for asset in project.declarations(name)), REPORT]
    elif (changed.intersection(OWN_ASSETS) or _due(project, instance, own)) and _has_tables(config, name):
        paths = [*(asset.path for asset in own), f"{name}/publish"]  # an edit must not fetch a newer dump
    else:
        return None
    seeds, current = (
        UserFiles().recorded({"seeds": setting(config, name, "seeds")}),
        release_in_use(config, name),
    )
    files = source, seeds, own_versions(language.own_files)
    return Pending(paths, digest(assets, repr(language), files, current and current.id))


def _has_tables(config: Config, name: str) -> bool:
    """Whether the user's files have what they need of the wiki."""
    try:
        Outputs(config.home).require(*(f"{name}/{table}" for table in TABLES if name in config.wikis))
    except LielError:
        return False
    return True


def _unused_models(project: Project, instance: dg.DagsterInstance, name: str) -> Pending | None:
    """After new training, has each other language choose its weights again and publish."""
    config = project.config
    if is_building(config.home, config.train_on) or not (paths := followers(config).get(name)):
        return None
    defined = {asset.path for asset in project.declarations(name)}
    versions = [Outputs(config.home).version(path) for path in (*trained_models(config), f"{name}/index")]
    return Pending([*(path for path in paths if path in defined), REPORT], digest(versions))


def _unlinked_files(project: Project, instance: dg.DagsterInstance, name: str) -> Pending | None:
    """Links a collection when its files, its settings or its releases have changed."""
    assets = [asset for asset in project.declarations(COLLECTIONS) if asset.path == f"{COLLECTIONS}/{name}"]
    if name not in project.config.collections or not _due(project, instance, assets):
        return None
    try:
        state = digest(assets, UserFiles().recorded(CollectionPlan(project.config, name).settings))
    except (LielError, OSError) as error:
        state = digest(str(error))  # a run will show it
    return Pending([assets[0].path], state)
