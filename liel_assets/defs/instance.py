"""Where Dagster keeps its run history: in DAGSTER_HOME if that is set, else in the home."""

import os
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.instance.config import dagster_instance_config
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage
from dagster._serdes import ConfigurableClassData
from dagster_shared.yaml_utils import safe_load_yaml

from liel_assets.defs.event_log import ConnectedEventLog
from liel_assets.store.folders import write_atomically
from liel_assets.store.home import Home, default_home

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


def open_instance(home: Home) -> dg.DagsterInstance:
    """The instance for one run from the command line."""
    folder = dagster_home(home)
    settings, _ = dagster_instance_config(str(folder))
    ours = safe_load_yaml(SETTINGS)
    overrides = {key: ours[key] for key in ("telemetry", "compute_logs") if key not in settings}
    if not settings.keys() & {"storage", "event_log_storage"}:
        overrides["event_log_storage"] = {
            "module": ConnectedEventLog.__module__,
            "class": ConnectedEventLog.__name__,
            "config": {"base_dir": str(folder / "history" / "runs")},
        }
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(folder), overrides=overrides))


class HomeStorage(DagsterSqliteStorage):
    """The run history of the default home. The checkout's dagster.yaml gives it to a plain `dagster dev`."""

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData, config_value: Any) -> "HomeStorage":
        return cls(str(dagster_home(shown_home(Home(default_home())))), inst_data)
