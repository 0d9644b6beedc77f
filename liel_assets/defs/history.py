"""What Dagster's run history says of failures, and putting it right after a killed run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from liel_assets.store.home import Home
from liel_assets.store.locks import is_building

BAD_INPUT = "bad_input"
"""In a failure's metadata: the same input would fail again, unlike after a full disk or an interruption."""


def failed_assets(instance: dg.DagsterInstance, keys: Iterable[dg.AssetKey]) -> list[dg.AssetKey]:
    """Those that the UI shows as failed. They stay so until a run, though their old output is good again."""
    failed = []
    for record in instance.get_asset_records(list(keys)):
        entry, made = record.asset_entry, record.asset_entry.last_materialization
        if entry.last_run_id and entry.last_run_id != (made and made.run_id):
            run = instance.get_run_by_id(entry.last_run_id)
            if run and run.status == dg.DagsterRunStatus.FAILURE:
                failed.append(entry.asset_key)
    return failed


def failed_on_its_input(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    records = instance.get_records_for_run(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE).records
    events = [record.event_log_entry.get_dagster_event() for record in records]
    reported = [event.step_failure_data.user_failure_data for event in events]
    return any(failure and BAD_INPUT in failure.metadata for failure in reported)


@contextmanager
def marked_as_running(instance: dg.DagsterInstance, home: Home, group: str, run_id: str) -> Iterator[None]:
    """For a run that holds the group's lock. Only a killed one leaves its marker behind."""
    marker = _marker(home, group)
    if (last := _marked_run(marker)) != run_id:
        _report_killed(instance, last)
    marker.write_text(run_id)
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


def report_killed_run(instance: dg.DagsterInstance, home: Home, group: str) -> None:
    """Else the UI would show it as running for ever."""
    marker = _marker(home, group)
    run_id = _marked_run(marker)
    # A live run removes its marker before it lets go of the lock.
    if run_id and not is_building(home, group) and _marked_run(marker) == run_id:
        _report_killed(instance, run_id)


def _report_killed(instance: dg.DagsterInstance, run_id: str | None) -> None:
    if run_id and (run := instance.get_run_by_id(run_id)) and not run.is_finished:
        instance.report_run_failed(run, "The process of this run was killed.")


def _marker(home: Home, group: str) -> Path:
    return home.locks / f"{group}.run"


def _marked_run(marker: Path) -> str | None:
    try:
        return marker.read_text()
    except FileNotFoundError:
        return None
