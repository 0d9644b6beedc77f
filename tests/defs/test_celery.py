"""Several machines, played by two Celery workers with real Redis and Postgres on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
import pytest

from tests.defs.support import build, free_port, is_listening, running, tables, wait_for, write_parts

pytest.importorskip("dagster_celery")
pytest.importorskip("dagster_postgres")

POSTGRES = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
INITDB = shutil.which("initdb", path=POSTGRES)
pytestmark = pytest.mark.skipif(
    not (INITDB and shutil.which("redis-server")), reason="needs Redis and Postgres"
)


@pytest.fixture
def postgres(tmp_path):
    programs, port = Path(INITDB).resolve().parent, str(free_port())
    with TemporaryDirectory() as folder:
        account = {"cwd": folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            shutil.chown(folder, "nobody")
            account["user"] = "nobody"
        subprocess.run([programs / "initdb", "-N", "-U", "liel", "data"], check=True, **account)
        server = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with running(server, tmp_path / "postgres.log", stop=signal.SIGINT, **account):
            wait_for(
                lambda: (
                    not subprocess.call(
                        [programs / "pg_isready", "-h", "127.0.0.1", "-p", port, "-U", "liel"]
                    )
                )
            )
            yield f"postgresql+psycopg2://liel@127.0.0.1:{port}/postgres"


@pytest.fixture
def redis(tmp_path):
    port = free_port()
    server = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(server, tmp_path / "redis.log", cwd=tmp_path):
        wait_for(lambda: is_listening(port))
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture
def workers(redis, tmp_path):
    celery = [
        sys.executable,
        "-m",
        "celery",
        "-A",
        "dagster_celery.app",
        "-b",
        redis,
        "--result-backend",
        redis,
    ]
    options = ["worker", "--concurrency", "1", "--prefetch-multiplier", "1", "--loglevel", "INFO"]
    logs = {name: tmp_path / f"{name}.log" for name in ("one", "two")}
    with ExitStack() as stack:
        for name, log in logs.items():
            stack.enter_context(running([*celery, *options, "-n", f"{name}@test"], log, signal.SIGKILL))
        wait_for(lambda: all("ready." in log.read_text() for log in logs.values()))
        yield {f"{name}@test" for name in logs}


def test_two_workers_share_the_parts_and_give_the_same_tables(
    postgres, redis, workers, tmp_path, monkeypatch
):
    monkeypatch.setattr("dagster_celery.core_execution_loop.TICK_SECONDS", 0.1)  # a wait after each step
    options = ["--kb-only", "--dump", f"es={write_parts('es', tmp_path / 'parts', 4)}"]
    local, shared = tmp_path / "local", tmp_path / "shared"
    (shared / "dagster").mkdir(parents=True)
    (shared / "liel.toml").write_text(f'celery_broker = "{redis}"\n')
    (shared / "dagster/dagster.yaml").write_text(
        f"storage:\n  postgres:\n    postgres_url: {postgres}\ntelemetry:\n  enabled: false\n"
    )

    assert build(shared, *options) == build(local, *options)
    assert tables(shared, "es") == tables(local, "es")
    with dg.DagsterInstance.from_config(str(shared / "dagster")) as instance:
        events = instance.all_logs(instance.get_runs()[0].run_id, dg.DagsterEventType.ENGINE_EVENT)
    parsers = {
        event.step_key: metadata["Celery worker"].value
        for event in events
        if "Celery worker" in (metadata := event.dagster_event.engine_event_data.metadata)
        and "_parse[" in event.step_key
    }
    assert (len(parsers), set(parsers.values())) == (4, workers)
    assert build(shared, *options) == set()

    for name in "abc":
        (shared / f"{name}.csv").write_text("text\nLa mezquita de Córdoba\n", encoding="utf-8")
    with (shared / "liel.toml").open("a") as file:
        file.write('\n[collections.news]\npath = "*.csv"\nlang = "es"\n')
    assert build(shared, *options) == {"collections/news"}
    with dg.DagsterInstance.from_config(str(shared / "dagster")) as instance:
        steps = [each.step_key for each in instance.get_run_step_stats(instance.get_runs()[0].run_id)]
    assert (
        sum("_link[" in step for step in steps)
        == len(list(shared.glob("work/collections/news/*.parquet")))
        == 3
    )
