"""Every way to start the assets shares one graph, one guard and one run history."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import dagster as dg
import httpx
import pytest

from liel_assets.defs.instance import open_instance
from liel_assets.store.home import Home
from tests.defs.support import (
    CHECKOUT,
    environment,
    free_port,
    has_article,
    is_listening,
    replace_dump,
    running,
    wait_for,
)

needs_dg = pytest.mark.skipif(not shutil.which("dg", path=Path(sys.executable).parent), reason="needs dg")
MATERIALIZE = ["dagster", "asset", "materialize", "-m", "liel_assets.defs.definitions", "--select"]


@pytest.mark.parametrize("command", [MATERIALIZE, pytest.param(["dg", "launch", "--assets"], marks=needs_dg)])
def test_dagsters_commands_build_and_record_their_run_in_the_home(spanish, command):
    replace_dump(spanish, "es", extra="Nuevo")
    subprocess.run([*command, "group:es"], cwd=CHECKOUT, env=environment(spanish), check=True)
    assert has_article(spanish, "es", "Nuevo")
    with open_instance(Home(spanish)) as instance:
        assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.SUCCESS] * 2
        assert not instance.telemetry_enabled


@pytest.mark.parametrize(
    "command",
    [["dagster", "dev", "-w", "workspace.yaml"], pytest.param(["dg", "dev"], marks=needs_dg)],
)
def test_the_ui_shows_the_assets_and_the_command_lines_run(spanish, tmp_path, command):
    port = free_port()
    query = "{ assetNodes { assetKey { path } } runsOrError { ... on Runs { results { status } } } }"
    with running(
        [*command, "--port", port], tmp_path / "log", signal.SIGKILL, cwd=CHECKOUT, env=environment(spanish)
    ) as server:
        wait_for(lambda: is_listening(port) or server.poll() is not None)
        reply = httpx.post(
            f"http://127.0.0.1:{port}/graphql", json={"query": query}, timeout=60, trust_env=False
        )
    data = reply.json()["data"]
    assert {"assetKey": {"path": ["es", "anchors"]}} in data["assetNodes"]
    assert data["runsOrError"]["results"] == [{"status": "SUCCESS"}]
    assert "Telemetry" not in (tmp_path / "log").read_text()
