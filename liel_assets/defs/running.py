"""`liel build` as Dagster runs like any other: one for each language, so that none can stop another."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import dagster as dg
from sqlalchemy.exc import DatabaseError

from liel_assets.compute.progress import Progress
from liel_assets.config.reading import Config, parse_config, read_config_text
from liel_assets.defs.assembling import define_project
from liel_assets.defs.guard import PROGRESS
from liel_assets.defs.history import BAD_INPUT, failed_assets
from liel_assets.defs.instance import dagster_home, open_instance
from liel_assets.defs.metadata import describe_work
from liel_assets.defs.models import followers
from liel_assets.defs.needs import stale
from liel_assets.defs.project import COLLECTIONS, REPORT, SHARED, STUDY, Project
from liel_assets.defs.publish import describe_release
from liel_assets.defs.releases import STAYS_ROLLED_BACK, is_withdrawn
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.release import Release

_INTERRUPTED = "it was interrupted. The next build keeps what is finished."


@dataclass(frozen=True)
class Failed:
    """A refusal is a failed check. Bad input is what liel itself reported, unlike a full disk or a bug."""

    key: str
    reason: str
    is_refusal: bool = False
    is_bad_input: bool = False


@dataclass
class Builder:
    """Makes runs, and keeps each asset's status and seconds, and the failures."""

    config: Config
    flags: Collection[str]
    say: Progress
    assets: dict[str, tuple[str, float]] = field(default_factory=dict)
    failures: list[Failed] = field(default_factory=list)

    def build(self, names: Collection[str], *, kb_only: bool = False, study: bool = False) -> None:
        """Bring these languages up to date, then what they share."""
        project = _load(self.config.home)[0]
        groups = {
            name: [asset.path for asset in project.declarations(name, training=not kb_only)]
            for name in self.config.in_build_order()
            if name in names
        }
        self._run_each(groups, [] if kb_only else [REPORT], self.flags)
        if study and not self.failures:
            self._run("all_with_study", [STUDY], self.flags)

    def follow_training(self, built: Collection[str]) -> None:
        """After a build of the training language, let the languages that it left out take its models."""
        if self.config.train_on in built and f"{self.config.train_on}/weights" in self.assets:
            behind = {name: paths for name, paths in followers(self.config).items() if name not in built}
            self._run_each(behind, [REPORT], ())

    def link_collections(self, built: Collection[str]) -> None:
        """Bring up to date the collections that link to these knowledge bases, or to none that liel.toml builds."""
        paths = [
            f"{COLLECTIONS}/{name}"
            for name in self.config.collections
            if not (kbs := self.config.linked_to(name)) or not set(kbs).isdisjoint(built)
        ]
        due = [path for path in paths if "force" in self.flags or self._needs_run([path])]
        if due and not self.failures:
            self._run(COLLECTIONS, due, self.flags)

    def _run_each(self, paths: Mapping[str, list[str]], last: list[str], flags: Collection[str]) -> None:
        """A run for each language that needs one. The assets in `last` join the last run."""
        pending = last if paths else []
        for number, name in enumerate(paths, 1):
            if flags or self._needs_run(paths[name]):
                joining, pending = (pending, []) if number == len(paths) else ([], pending)
                self._run(name, paths[name] + joining, flags)
        if pending and self._needs_run(pending):
            self._run("all", pending, flags)

    def _needs_run(self, paths: list[str]) -> bool:
        """Where there is nothing to do, the assets count as reused."""
        project, group = _load(self.config.home)[0], paths[0].partition("/")[0]
        if any(stale(self.config, [asset for asset in project.declarations(group) if asset.path in paths])):
            return True
        keys = [project.key(path) for path in paths]
        with _recording(self.config.home) as instance:  # a new run history must learn of them
            if not instance.get_latest_materialization_event(keys[-1]) or failed_assets(instance, keys):
                return True
        self.assets |= dict.fromkeys(paths, ("reused", 0.0))
        if group in self.config.languages and is_withdrawn(self.config, group):
            self.say(f"{group}/publish: {STAYS_ROLLED_BACK.format(group)}")
        return False

    def _run(self, job_name: str, paths: Sequence[str], flags: Collection[str]) -> None:
        if any(failure.reason == _INTERRUPTED for failure in self.failures):
            return
        home, project = self.config.home, Project(self.config)
        arguments = {"home": str(home.root), "name": project.name("liel", job_name)}
        job = dg.build_reconstructable_job(__name__, load_job.__name__, reconstructable_kwargs=arguments)
        run_config = {
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            "resources": {"liel_guard": {"config": dict.fromkeys(flags, True)}},
        }
        keys = [project.key(path) for path in paths]
        with _recording(home) as instance, _progress_to(self.say):
            events = dg.execute_job(job, instance, run_config, asset_selection=keys).all_events
        steps = {key.to_python_identifier(): path for key, path in zip(keys, paths, strict=True)}
        failures: list[Failed] = []
        for event in events:
            self._note(event, steps.get((event.step_key or "").partition(".")[0], SHARED), failures)
        self.failures += failures

    def _note(self, event: dg.DagsterEvent, path: str, failures: list[Failed]) -> None:
        if event.is_step_materialization:
            self._note_asset(event.step_materialization_data.materialization)
        elif event.is_asset_observation:
            self._note_asset(event.asset_observation_data.asset_observation)
        elif event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            check = event.asset_check_evaluation_data
            if check.blocking and not check.passed and check.severity == dg.AssetCheckSeverity.ERROR:
                reason = check.description or f"the check {check.check_name} failed."
                failures.append(Failed(check.asset_key.to_user_string(), reason, is_refusal=True))
        elif event.is_step_failure and (error := event.step_failure_data.error):
            if reported := event.step_failure_data.user_failure_data:
                # It sums up the step's failed checks, if there are any.
                refusals = [each for each in failures if each.key == path and each.is_refusal]
                failures[:] = [each for each in failures if each not in refusals]
                is_bad_input = BAD_INPUT in reported.metadata
                failures.append(Failed(path, reported.description or "", bool(refusals), is_bad_input))
            elif (cause := error.cause or error).cls_name == dg.DagsterExecutionInterruptedError.__name__:
                failures.append(Failed(path, _INTERRUPTED))
            elif cause.cls_name != "DagsterAssetCheckFailedError":
                failures.append(Failed(path, f"{cause.message.strip()} (`liel ui` shows the run's details)"))
        elif event.is_job_failure and not failures:
            error = event.job_failure_data.error
            is_interrupted = error and error.cls_name == dg.DagsterExecutionInterruptedError.__name__
            reason = error.message if error else event.message or ""
            failures.append(Failed(path, _INTERRUPTED if is_interrupted else reason.strip()))

    def _note_asset(self, event: dg.AssetMaterialization | dg.AssetObservation) -> None:
        path = event.asset_key.to_user_string()
        facts: dict[str, Any] = {"status": "built", "seconds": 0}  # an asset need not use the guard
        facts |= {
            name.replace("dagster/row_count", "rows"): each.value for name, each in event.metadata.items()
        }
        if self.assets.get(path, ("",))[0] != "built":
            self.assets[path] = facts["status"], float(facts["seconds"])
        if self.config.celery_broker:  # the workers said it where nobody is looking
            for line in describe_work(path, facts):
                self.say(line)


def observe_release(home: Home, release: Release, note: str) -> None:
    """Show on the `publish` asset that a release became current outside any run."""
    metadata = describe_release(release) | {"note": note}
    metadata["dagster/row_count"] = metadata.pop("rows")
    # An observation would leave the withdrawn release on the asset's Overview.
    event = dg.AssetMaterialization(
        [release.lang, "publish"], note, metadata, tags={"dagster/data_version": release.id}
    )
    with _recording(home) as instance:
        instance.report_runless_asset_event(event)


def load_job(home: str, name: str) -> dg.JobDefinition:
    """Dagster calls this by name, here and in Celery's workers."""
    return _load(Home(Path(home)))[1].resolve_job_def(name)


def _load(home: Home) -> tuple[Project, dg.Definitions]:
    return _definitions(home, read_config_text(home))


@lru_cache(maxsize=1)
def _definitions(home: Home, config_text: str) -> tuple[Project, dg.Definitions]:
    project = Project(parse_config(home, config_text))
    return project, define_project(project)


@contextmanager
def _recording(home: Home) -> Iterator[dg.DagsterInstance]:
    try:
        with open_instance(home) as instance:
            yield instance
    except DatabaseError as error:
        raise LielError(
            f"Cannot record the run in {dagster_home(home)}: {error.orig}. If the disk is full, make "
            "room. That folder holds only run history, and deleting it loses nothing that was built."
        ) from error


@contextmanager
def _progress_to(say: Progress) -> Iterator[None]:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())

    PROGRESS.setLevel(logging.INFO)
    PROGRESS.propagate = False
    PROGRESS.addHandler(handler := Handler())
    try:
        yield
    finally:
        PROGRESS.removeHandler(handler)
