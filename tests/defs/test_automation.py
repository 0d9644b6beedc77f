"""The schedule and the sensor, under the real Dagster daemon."""

import subprocess
import sys
from contextlib import contextmanager

import dagster as dg
import pytest

from liel_assets.defs import automation, build_definitions
from liel_assets.defs.instance import dagster_home
from liel_assets.store.home import Home
from liel_assets.store.locks import hold_languages
from liel_assets.store.release import current_release
from tests.defs.support import (
    CHECKOUT,
    build,
    configure,
    environment,
    export,
    has_article,
    liel,
    replace_dump,
    running,
    wait_for,
)
from tests.wikimedia_server import WikimediaServer

WORKSPACE = ["-w", CHECKOUT / "workspace.yaml"]


@contextmanager
def daemon(home, kind, name):
    """Turns one schedule or sensor on, and yields a function that waits for its first runs to end."""
    folder = str(dagster_home(Home(home)))
    options = {"env": environment(home, DAGSTER_HOME=folder), "cwd": CHECKOUT}
    subprocess.run([sys.executable, "-m", "dagster", kind, "start", name, *WORKSPACE], check=True, **options)
    with (
        running(["dagster-daemon", "run", *WORKSPACE], home.parent / "daemon.log", **options),
        dg.DagsterInstance.from_config(folder) as instance,
    ):

        def finished(count):
            runs = instance.get_runs(dg.RunsFilter(tags={f"dagster/{kind}_name": name}), ascending=True)
            return len(runs) >= count and all(run.is_finished for run in runs[:count]) and runs[:count]

        yield lambda count: wait_for(lambda: finished(count), pause=1)


def test_the_schedule_takes_a_new_release_keeps_a_rollback_and_survives_a_failing_language(home, tmp_path):
    replace_dump(home, "zh", extra="新")
    build(home, "zh", "--kb-only")
    liel(home, "rollback", "zh")
    kept = [current_release(home, lang) for lang in ("en", "zh")]
    (home / "dumps/en.xml").write_text("<mediawiki")
    (home / "liel.toml").write_text('cron = "* * * * *"\n' + (home / "liel.toml").read_text())
    with WikimediaServer() as server:
        server.add_dump("es", "20260101", [export("es", tmp_path, extra="Nuevo")])
        configure(home, "es", dump=None, mirror=server.url)
        with daemon(home, "schedule", "liel_refresh") as first_runs:
            succeeded = {run.tags["liel/language"]: run.is_success for run in first_runs(3)}
    assert succeeded == {"en": False, "es": True, "zh": True}
    assert has_article(home, "es", "Nuevo")
    assert [current_release(home, lang) for lang in ("en", "zh")] == kept


def ticks(home, name):
    """A function that has the sensor look, and returns the jobs that it asks for."""
    definitions, cursor = build_definitions(home), None

    def tick():
        nonlocal cursor
        context = dg.build_sensor_context(cursor=cursor, definitions=definitions)
        result = definitions.resolve_sensor_def(name).evaluate_tick(context)
        cursor = result.cursor
        return [request.job_name for request in result.run_requests]

    return tick


def test_the_sensor_asks_once_for_each_change_and_names_a_missing_dump(spanish, monkeypatch):
    monkeypatch.setattr(automation, "SETTLING_SECONDS", 0)
    tick = ticks(spanish, "liel_local_dumps")
    assert tick() == []
    replace_dump(spanish, "es", extra="Nuevo")
    assert (tick(), tick()) == (["liel_es"], [])
    (spanish / "dumps/es.xml").unlink()
    with pytest.raises(dg.Failure, match=r"dumps/es\.xml"):
        tick()


def test_the_schedule_asks_only_for_languages_that_need_a_run_and_are_not_being_built(home):
    def requested():
        result = build_definitions(home).resolve_schedule_def("liel_refresh")()
        return [request.tags["liel/language"] for request in result] if isinstance(result, list) else []

    build(home)
    assert requested() == []
    replace_dump(home, "es", extra="Nuevo")
    configure(home, "zh", pmi_pages=5)
    assert requested() == ["es", "zh"]
    with hold_languages(Home(home), ["es"], print):
        assert requested() == ["zh"]


def test_both_start_off(spanish):
    definitions = build_definitions(spanish)
    schedule, sensor = (
        definitions.resolve_schedule_def("liel_refresh"),
        definitions.resolve_sensor_def("liel_local_dumps"),
    )
    assert (schedule.default_status.value, sensor.default_status.value) == ("STOPPED", "STOPPED")
