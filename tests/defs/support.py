"""Running liel and its servers, and making dumps from the sample."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path

import dagster as dg
import duckdb
import psutil
from click.testing import CliRunner
from lxml import etree

from liel_assets import sample
from liel_assets.cli import main
from liel_assets.config.editing import record
from liel_assets.defs import build_definitions
from liel_assets.store.home import Home
from liel_assets.store.release import current_release

CHECKOUT = Path(__file__).parents[2]
LIEL = [sys.executable, "-m", "liel_assets"]
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
TABLES = ("entities", "redirects", "anchors", "links", "categories", "priors", "category_pmi")


def liel(home, *arguments, fails=False):
    """Run a command in this process. An exception that would reach the user fails the test."""
    result = CliRunner().invoke(main, [*map(str, arguments), "--home", str(home)], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    assert "Traceback" not in result.output
    return result


def build(home, *arguments):
    """The keys of the assets that did work."""
    assets = json.loads(liel(home, "build", "--json", *arguments).stdout)["assets"]
    return {asset["key"] for asset in assets if asset["status"] == "built"}


def materialise(home, *selection, instance=None, tags=None, **flags):
    """Run assets as the UI does, with the guard's `flags` as run config."""
    job = dg.define_asset_job("selected", list(selection), executor_def=dg.in_process_executor)
    definitions = dg.Definitions.merge(build_definitions(home), dg.Definitions(jobs=[job]))
    return definitions.resolve_job_def(job.name).execute_in_process(
        QUIET | {"resources": {"liel_guard": {"config": flags}}}, instance, raise_on_error=False, tags=tags
    )


class Sensor:
    """One sensor of a UI that has loaded the home's definitions, and the daemon's part in starting its runs."""

    def __init__(self, home, name, instance):
        self.definitions, self.name, self.instance = build_definitions(home), name, instance

    def tick(self):
        """The runs that it asks for. `said` is then its reason to skip."""
        context = dg.build_sensor_context(self.instance, definitions=self.definitions)
        result = self.definitions.resolve_sensor_def(self.name).evaluate_tick(context)
        self.said = result.skip_message
        return result.run_requests

    def run(self):
        """The result of the one run that a tick asks for."""
        (request,) = self.tick()
        return self.definitions.resolve_job_def(request.job_name).execute_in_process(
            QUIET,
            self.instance,
            raise_on_error=False,
            asset_selection=request.asset_selection,
            tags=request.tags,
        )

    def enter(self, status):
        """Record the run that a tick asks for, as one that got no further than this status."""
        (request,) = self.tick()
        return self.instance.add_run(dg.DagsterRun(request.job_name, tags=request.tags, status=status))


def failure_of(result):
    (event,) = result.get_step_failure_events()
    return event.step_failure_data.user_failure_data.description


def configure(home, lang, **keys):
    record(Home(home), {lang: keys})


def export(lang, folder, *, extra=None, pages=slice(None)):
    """The bytes of the sample's export: only some `pages`, or with an `extra` article of that title."""
    root = etree.parse(sample.write_dump(lang, folder / "original" / f"{lang}.xml")).getroot()
    every = root.findall("{*}page")
    if extra:
        page = deepcopy(next(page for page in every if page.find("{*}redirect") is None))
        page.find("{*}title").text, page.find("{*}id").text = extra, "9000"
        root.append(page)
    for page in set(every) - set(every[pages]):
        root.remove(page)
    return etree.tostring(root, encoding="utf-8")


def without_links(dump):
    return re.sub(rb"\[\[([^\]|:]+)\|?([^\]]*)\]\]", rb"[[Nowhere|\1]]", dump, count=300)


def replace_dump(home, lang, **changes):
    (home / "dumps" / f"{lang}.xml").write_bytes(export(lang, home.parent, **changes))


def write_parts(lang, folder, count, extra=None):
    """The sample as a folder of parts. The `extra` article is in the last."""
    folder.mkdir(exist_ok=True)
    for number in range(count):
        title = extra if number == count - 1 else None
        part = export(lang, folder.parent, extra=title, pages=slice(number, None, count))
        (folder / f"part{number}.xml").write_bytes(part)
    return folder


def tables(home, lang):
    with duckdb.connect(current_release(home, lang).database, read_only=True) as database:
        return {name: database.table(name).order("ALL").fetchall() for name in TABLES}


def has_article(home, lang, title):
    return any(title in row for row in tables(home, lang)["entities"])


def answers(home, lang):
    from liel_assets import Linker

    linker = Linker.open(lang, home=home)
    return linker.release, [list(linker.link(example.text)) for example in sample.EXAMPLES[lang]]


def environment(home, **more):
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"LIEL_HOME": str(home), "PATH": programs} | more


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=300, pause=0.2):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, log, stop=signal.SIGTERM, **options):
    """A process that is gone afterwards, with all that it started. Its log is shown if the test fails."""
    with log.open("w") as file:
        process = subprocess.Popen(
            list(map(str, command)), stdout=file, stderr=subprocess.STDOUT, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        children = []
        with suppress(psutil.Error, subprocess.TimeoutExpired):
            children = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
            process.send_signal(stop)
            process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        for child in children:
            with suppress(psutil.Error):
                child.kill()
        process.wait()
        print(log.read_text()[-4000:])
