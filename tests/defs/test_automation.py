"""The schedules and the sensors, under the real Dagster daemon and tick by tick."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from threading import Thread
from types import SimpleNamespace

import dagster as dg
import pytest
from filelock import FileLock

from liel_assets import Linker
from liel_assets.defs import automation, build_definitions, needs
from liel_assets.defs.instance import dagster_home, open_instance, was_refreshing
from liel_assets.defs.releases import STAYS_ROLLED_BACK
from liel_assets.store.home import Home
from liel_assets.store.locks import hold_languages, is_building
from liel_assets.store.release import current_release
from tests.defs.support import (
    CHECKOUT,
    Sensor,
    build,
    configure,
    environment,
    export,
    failure_of,
    has_article,
    liel,
    materialise,
    replace_dump,
    running,
    wait_for,
)
from tests.wikimedia_server import WikimediaServer

CATALOGUE = "id,name\n007,Molinos Farrow\n"
STATUS = dg.DagsterRunStatus


@pytest.fixture(scope="module", autouse=True)
def daemon(demo, tmp_path_factory):
    """It waits for the next full minute, so it starts before the first test here, and the last one looks at it.

    Its home has a damaged English dump, a new Spanish one on a mirror, and a Chinese release that was rolled back.
    """
    folder = tmp_path_factory.mktemp("daemon")
    home = shutil.copytree(demo[0] / "demo", folder / "home")
    replace_dump(home, "zh", extra="新")
    build(home, "zh")
    liel(home, "rollback", "zh")
    kept = [current_release(home, lang) for lang in ("en", "zh")]
    (home / "dumps/en.xml").write_text("<mediawiki")
    (home / "liel.toml").write_text('cron = "* * * * *"\n' + (home / "liel.toml").read_text())
    history = str(dagster_home(Home(home)))
    command = ["dagster-daemon", "run", "-w", CHECKOUT / "workspace.yaml"]
    options = {"env": environment(home, DAGSTER_HOME=history, LIEL_REFRESH="1"), "cwd": CHECKOUT}
    with WikimediaServer() as server, dg.DagsterInstance.from_config(history) as instance:
        server.add_dump("es", "20260101", [export("es", folder, extra="Nuevo")])
        configure(home, "es", dump=None, mirror=server.url)
        with running(command, folder / "daemon.log", signal.SIGKILL, **options):
            yield SimpleNamespace(home=home, instance=instance, kept=kept)


def scheduled(home):
    """The languages whose schedule asks for a run."""
    definitions = build_definitions(home)
    with open_instance(Home(home)) as instance:
        results = [schedule(dg.build_schedule_context(instance)) for schedule in definitions.schedules]
    return [result.tags["liel/language"] for result in results if isinstance(result, dg.RunRequest)]


def test_a_schedule_asks_only_for_a_language_that_needs_a_run_and_is_not_being_built(home):
    assert scheduled(home) == []
    replace_dump(home, "es", extra="Nuevo")
    configure(home, "zh", pmi_pages=5)
    assert scheduled(home) == ["es", "zh"]
    with hold_languages(Home(home), ["es"], print):
        assert scheduled(home) == ["zh"]


def test_a_tick_skips_if_the_mirror_has_no_news_and_leaves_a_silent_mirror_to_a_run(
    home, tmp_path, monkeypatch
):
    with WikimediaServer() as server:
        server.add_dump("es", "20260101", [export("es", tmp_path)])
        configure(home, "es", dump=None, mirror=server.url)
        build(home, "es")
        assert scheduled(home) == []
    monkeypatch.setattr(needs, "LOOK_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(home, "es", mirror=f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert scheduled(home) == ["es"]
        with silent.accept()[0] as connection:  # the tick has ended while its request is still open
            connection.recv(9999)
            connection.setblocking(False)
            with pytest.raises(BlockingIOError):
                connection.recv(1)


def test_a_run_that_waits_for_a_mirror_keeps_no_other_from_its_turn(spanish):
    in_turn = {"liel/in_turn": "true"}
    with socket.create_server(("127.0.0.1", 0)) as slow:
        configure(spanish, "fr", mirror=f"http://127.0.0.1:{slow.getsockname()[1]}")
        waiting = Thread(target=materialise, args=(spanish, "fr/release"), kwargs={"tags": in_turn})
        waiting.start()
        with slow.accept()[0] as connection:
            with FileLock(Home(spanish).locks / "in turn.lock", blocking=False):
                assert is_building(Home(spanish), "fr")
            connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            waiting.join()


def test_they_start_off_unless_the_one_schedule_of_earlier_versions_was_on(spanish):
    definitions = build_definitions(spanish)
    schedule, sensor = (
        definitions.resolve_schedule_def("liel_refresh_es"),
        definitions.resolve_sensor_def("liel_local_dumps"),
    )
    assert (schedule.default_status.value, sensor.default_status.value) == ("STOPPED", "STOPPED")
    assert not was_refreshing(Home(spanish))
    (spanish / "earlier.py").write_text(
        "import dagster as dg\n"
        "job = dg.GraphDefinition('liel_all').to_job()\n"
        "defs = dg.Definitions(schedules=[dg.ScheduleDefinition('liel_refresh', job=job, cron_schedule='0 3 * * *')])"
    )
    start = [
        sys.executable,
        "-m",
        "dagster",
        "schedule",
        "start",
        "liel_refresh",
        "-f",
        spanish / "earlier.py",
    ]
    subprocess.run(start, check=True, env=environment(spanish, DAGSTER_HOME=str(spanish / "dagster")))
    assert was_refreshing(Home(spanish))


def test_the_sensor_asks_once_for_a_new_dump_and_names_a_missing_one(spanish, instance):
    sensor = Sensor(spanish, "liel_local_dumps", instance)
    assert sensor.tick() == []
    replace_dump(spanish, "es", extra="Nuevo")
    assert (sensor.enter(STATUS.STARTING).job_name, sensor.tick()) == ("liel_es", [])
    (spanish / "dumps/es.xml").unlink()
    with pytest.raises(dg.Failure, match=r"dumps/es\.xml"):
        sensor.tick()


def test_the_sensor_leaves_a_rollback_in_place_and_says_so(republished):
    liel(republished, "rollback", "es")
    with open_instance(Home(republished)) as instance:
        sensor = Sensor(republished, "liel_local_dumps", instance)
        assert sensor.tick() == [] and "es stays rolled back" in sensor.said


def test_the_sensor_waits_for_a_file_that_is_still_being_written(spanish, instance, monkeypatch):
    replace_dump(spanish, "es", extra="Nuevo")
    writing = SimpleNamespace(sleep=lambda _: replace_dump(spanish, "es", extra="Otro"), time=time.time)
    monkeypatch.setattr(automation, "time", writing)
    sensor = Sensor(spanish, "liel_local_dumps", instance)
    assert (len(sensor.tick()), len(sensor.tick())) == (0, 1)


def test_the_sensor_tries_again_after_a_stopped_run_but_not_for_ever(spanish, instance, monkeypatch):
    sensor = Sensor(spanish, "liel_local_dumps", instance)
    replace_dump(spanish, "es", extra="Nuevo")
    killed = sensor.enter(STATUS.STARTED)
    (Home(spanish).locks / "es.run").write_text(killed.run_id)
    with hold_languages(Home(spanish), ["es"], print):
        assert sensor.tick() == [] and not instance.get_run_by_id(killed.run_id).is_finished
    sensor.enter(STATUS.STARTING)
    assert instance.get_run_by_id(killed.run_id).is_failure
    monkeypatch.setattr(automation, "STARTING_SECONDS", 0)
    sensor.enter(STATUS.FAILURE)
    assert sensor.tick() == [] and "3 runs did not finish" in sensor.said


@pytest.fixture
def catalogue(spanish):
    (spanish / "own.csv").write_text(CATALOGUE)
    build(spanish, "es", "--kb-only", "--entities", spanish / "own.csv")
    return spanish / "own.csv"


def own_names(home):
    return [
        link.title
        for link in Linker.open("es", home).link("Molinos Farrow y Prensa Norvale")
        if link.source == "own"
    ]


def test_the_sensor_publishes_each_edit_and_fetches_no_dump(spanish, catalogue, instance):
    sensor = Sensor(spanish, "liel_local_dumps", instance)
    assert sensor.tick() == []
    for mended in (CATALOGUE, CATALOGUE + "008,Prensa Norvale\n"):
        catalogue.write_text(CATALOGUE + "007,Twice\n")
        assert not sensor.run().success
        assert sensor.tick() == [] and "nothing has changed" in sensor.said
        catalogue.write_text(mended)
        steps = [event.step_key for event in sensor.run().get_step_success_events()]
        assert (steps, sensor.tick()) == (["es__catalogue", "es__publish"], [])
    assert own_names(spanish) == ["Molinos Farrow", "Prensa Norvale"]

    catalogue.write_text(CATALOGUE)
    assert materialise(spanish, "es/catalogue").success  # as if the run had been stopped there
    assert sensor.run().success and own_names(spanish) == ["Molinos Farrow"]
    configure(spanish, "es", entities=None)
    assert sensor.run().success and own_names(spanish) == []
    assert sensor.tick() == []


def test_files_that_are_added_while_the_ui_runs_call_for_a_reload_and_stop_no_other_language(home):
    (home / "own.csv").write_text(CATALOGUE)
    with open_instance(Home(home)) as instance:
        sensor = Sensor(home, "liel_local_dumps", instance)
        configure(home, "es", entities="own.csv")
        assert sensor.tick() == [] and "gained es/catalogue. Reload" in sensor.said
        job = sensor.definitions.resolve_job_def("liel_es")
        result = job.execute_in_process(
            asset_selection=[dg.AssetKey(["es", "publish"])], raise_on_error=False
        )
        assert "gained es/catalogue. Reload" in failure_of(result)
        with pytest.raises(dg.Failure, match="gained es/catalogue"):
            sensor.definitions.resolve_schedule_def("liel_refresh_es")(dg.build_schedule_context(instance))
        replace_dump(home, "zh", extra="新")
        assert [request.job_name for request in sensor.tick()] == ["liel_zh"]


def test_the_schedules_take_a_new_release_keep_a_rollback_and_survive_a_failing_language(daemon):
    instance = daemon.instance

    def outcomes():
        """Of each schedule's first tick: its run's job and success, or its reason to skip."""
        found = {}
        for state in instance.all_instigator_state():
            ticks = instance.get_ticks(state.instigator_origin_id, state.selector_id)
            if state.name.startswith("liel_refresh") and ticks:
                runs = [instance.get_run_by_id(id) for id in ticks[-1].run_ids]
                ended = [(run.job_name, run.is_success) for run in runs if run.is_finished]
                found[state.name] = ticks[-1].skip_reason or ended
        return len(found) == 3 and all(found.values()) and found

    assert wait_for(outcomes, pause=1) == {
        "liel_refresh_en": [("liel_en", False)],
        "liel_refresh_es": [("liel_es", True)],
        "liel_refresh_zh": f"zh {STAYS_ROLLED_BACK.format('zh')}.",
    }
    assert has_article(daemon.home, "es", "Nuevo")
    assert [current_release(daemon.home, lang) for lang in ("en", "zh")] == daemon.kept
