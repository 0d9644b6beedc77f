"""Where Dagster keeps its run history: in DAGSTER_HOME if that is set, else in the home."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from sqlalchemy import Engine, event

from liel_assets.store.folders import write_atomically
from liel_assets.store.home import Home

SETTINGS = """\
telemetry:
  enabled: false

# The dialog that asks for an email address.
nux:
  enabled: false

# Capturing each step's standard output costs two more processes. liel's steps log through Dagster instead.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Builds of one language take turns by file locks. A limit here would count killed runs for ever.
concurrency:
  runs:
    max_concurrent_runs: -1
"""


def shown_home(home: Home) -> Home:
    """The home whose assets the UI shows."""
    return home if home.config_file.exists() else home.demo


def dagster_home(home: Home) -> Path:
    """The folder of the Dagster instance, given liel's settings unless it is already someone's."""
    folder = Path(os.environ.get("DAGSTER_HOME") or home.run_history).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    is_ours = folder == home.run_history.absolute() or not any(folder.iterdir())
    if is_ours and not (folder / "dagster.yaml").exists():
        write_atomically(folder / "dagster.yaml", SETTINGS)
    return folder


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    """The instance for the command line. Someone else's gets liel's settings only where it has none."""
    folder = dagster_home(home)
    file = folder / "dagster.yaml"
    theirs, ours = yaml.safe_load(file.read_bytes() if file.exists() else "") or {}, yaml.safe_load(SETTINGS)
    overrides = {key: ours[key] for key in ("telemetry", "compute_logs") if key not in theirs}
    with dg.DagsterInstance.local_temp(str(folder), overrides) as instance, _keeping_sqlite_open():
        yield instance


@contextmanager
def _keeping_sqlite_open() -> Iterator[None]:
    """Dagster connects anew for each event, and the last connection to close waits for the disk.

    A power cut may now lose the newest events, but cannot damage the history.
    """
    files: set[str] = set()

    def keep(connection: Any, _: object) -> None:
        if (
            isinstance(connection, sqlite3.Connection)
            and connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
        ):
            connection.execute("PRAGMA synchronous = NORMAL")
            if (file := connection.execute("PRAGMA database_list").fetchone()[2]) not in files:
                files.add(file)
                other = kept.enter_context(closing(sqlite3.connect(file, check_same_thread=False)))
                other.execute("PRAGMA schema_version").fetchall()  # it counts only once it has read

    with ExitStack() as kept:
        event.listen(Engine, "connect", keep)
        kept.callback(event.remove, Engine, "connect", keep)
        yield


def was_refreshing(home: Home) -> bool:
    """Whether the run history has `liel_refresh` on, the one schedule that earlier versions had for all languages."""
    with open_instance(home) as instance:
        return any(
            each.name == "liel_refresh" and each.is_running for each in instance.all_instigator_state()
        )
