"""Running assets from the command line, as a Dagster run like any other."""

import logging
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.execution.api import execute_run_iterator
from sqlalchemy.exc import DatabaseError

from liel_assets.config.reading import Config, parse_config, read_config_text
from liel_assets.defs.assets import BAD_INPUT, PROGRESS
from liel_assets.defs.instance import dagster_home, open_instance
from liel_assets.defs.naming import Names, flag_tag
from liel_assets.defs.nodes import SHARED
from liel_assets.defs.project import define_project
from liel_assets.errors import LielError
from liel_assets.progress import Progress
from liel_assets.store.home import Home

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Materialised:
    key: str
    status: str
    seconds: float


@dataclass(frozen=True)
class Failed:
    """A refusal is a failed check. Bad input is what liel itself reported, unlike a full disk or a bug."""

    key: str
    reason: str
    is_refusal: bool = False
    is_bad_input: bool = False


@dataclass
class Summary:
    assets: list[Materialised] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)


def load_job(home: str, name: str) -> dg.JobDefinition:
    """Dagster calls this by name, here and in Celery's workers."""
    place = Home(Path(home))
    return _job(place, read_config_text(place), name)


@lru_cache(maxsize=1)
def _job(home: Home, config_text: str, name: str) -> dg.JobDefinition:
    return define_project(parse_config(home, config_text), Names()).resolve_job_def(name)


def materialise(config: Config, keys: Sequence[str], flags: Collection[str], say: Progress) -> Summary:
    """Bring these assets up to date, telling `say` of each as it finishes."""
    follower = _Follower(keys, say)
    try:
        with open_instance(config.home) as instance, _progress_to(say):
            for event in _run(instance, config, keys, flags):
                follower.follow(event)
    except DatabaseError as error:
        raise LielError(
            f"Cannot record the run in {dagster_home(config.home)}: {error.orig}. If the disk is full, make "
            "room. That folder holds only run history, and deleting it loses nothing that was built."
        ) from error
    return follower.summary


def _run(
    instance: dg.DagsterInstance, config: Config, keys: Sequence[str], flags: Collection[str]
) -> Iterator[dg.DagsterEvent]:
    names = Names()
    selection = {names.asset_key(key) for key in keys}
    name = names.job("all_with_study" if f"{SHARED}/study" in keys else "all")
    arguments = {"home": str(config.home.root), "name": name}
    job = dg.build_reconstructable_job(__name__, load_job.__name__, reconstructable_kwargs=arguments)
    job = job.get_subset(asset_selection=selection)
    run = instance.create_run_for_job(
        job.get_definition(),
        run_config=_QUIET,
        tags={flag_tag(flag): "true" for flag in flags},
        asset_selection=selection,
        job_code_origin=job.get_python_origin(),
    )
    return execute_run_iterator(job, run, instance)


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


class _Follower:
    """Turns a run's events into a summary and a line for each asset that did work."""

    def __init__(self, keys: Sequence[str], say: Progress) -> None:
        self.summary = Summary()
        self._keys = {Names().op(key): key for key in keys}
        self._say = say
        self._started: dict[str, float] = {}

    def follow(self, event: dg.DagsterEvent) -> None:
        key = self._keys.get((event.step_key or "").partition(".")[0], SHARED)
        if event.is_step_start:
            self._started.setdefault(key, time.perf_counter())
        elif event.is_step_materialization:
            self._materialised(key, event.step_materialization_data.materialization)
        elif event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            if not (evaluation := event.asset_check_evaluation_data).passed:
                self.summary.failures.append(Failed(key, evaluation.description or "", is_refusal=True))
        elif event.is_step_failure and all(failure.key != key for failure in self.summary.failures):
            self.summary.failures.append(_failure(key, event))
        elif event.is_job_failure and not self.summary.failures:
            error = event.job_failure_data.error
            self.summary.failures.append(
                Failed(key, (error.message if error else event.message or "").strip())
            )

    def _materialised(self, key: str, materialisation: dg.AssetMaterialization) -> None:
        facts: dict[str, Any] = {name: value.value for name, value in materialisation.metadata.items()}
        seconds = round(time.perf_counter() - self._started[key], 2)
        self.summary.assets.append(Materialised(key, str(facts["status"]), seconds))
        if facts["status"] == "built":
            rows = facts["dagster/row_count"]
            result = facts.get("release") or f"{rows:,} {'row' if rows == 1 else 'rows'}"
            if "resolved_share" in facts:
                result += f"; {facts['resolved_share']:.0%} of links resolve"
            self._say(f"{key}: built in {seconds:.1f} s, {result}")
        if facts.get("note") and (facts["status"] == "built" or "release" in facts):
            self._say(f"{key}: {facts['note']}")


def _failure(key: str, event: dg.DagsterEvent) -> Failed:
    data = event.step_failure_data
    if reported := data.user_failure_data:
        return Failed(key, reported.description or "", is_bad_input=BAD_INPUT in reported.metadata)
    error = data.error and (data.error.cause or data.error)
    if error and error.cls_name == dg.DagsterExecutionInterruptedError.__name__:
        return Failed(key, "it was interrupted. The next build keeps what is finished.")
    return Failed(key, f"{error.message.strip() if error else ''} (`liel ui` shows the run's details)")
