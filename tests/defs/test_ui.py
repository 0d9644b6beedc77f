"""A new user's first visit to `liel ui`, in a real browser. The tests share the server and its first run."""

import json
import re
import shutil
import time
from types import SimpleNamespace

import dagster as dg
import httpx
import pytest

from liel_assets import sample
from liel_assets.store.release import built_languages, current_release
from tests.defs.support import (
    LIEL,
    configure,
    environment,
    export,
    free_port,
    has_article,
    is_listening,
    liel,
    replace_dump,
    running,
    wait_for,
    without_links,
)

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
REPOSITORY = 'repositoryLocationName: "liel", repositoryName: "__repository__"'
PREVIEWED = {"es/catalogue": "007 Molinos Farrow", "collections/news": "Molinos Farrow own 007"}
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def ui(tmp_path_factory, own_dagster_home):
    """The UI of an empty home, after "Materialize all". A warning would keep the run from being launched."""
    folder, port = tmp_path_factory.mktemp("ui"), free_port()
    home, address = folder / "home", f"http://127.0.0.1:{port}"
    with (
        running([*LIEL, "ui", "--port", port], folder / "ui.log", env=environment(home)),
        playwright.sync_playwright() as browsers,
    ):
        wait_for(lambda: is_listening(port))
        browser = browsers.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(base_url=address)
        page.set_default_timeout(120_000)
        page.goto("/locations/liel/jobs/liel_all")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_text("Launched run").wait_for()
        page.goto("about:blank")
        with dg.DagsterInstance.from_config(str(home / "demo/dagster")) as instance:
            wait_for(lambda: instance.get_runs()[-1].is_finished, seconds=900, pause=1)
            yield SimpleNamespace(home=home, page=page, address=address, instance=instance)


def query(ui, text):
    reply = httpx.post(f"{ui.address}/graphql", json={"query": text}, timeout=60, trust_env=False)
    return reply.json()["data"]


def finished(ui, mutation):
    (launched,) = query(
        ui, f"mutation {{ {mutation} {{ ... on LaunchRunSuccess {{ run {{ id }} }} }} }}"
    ).values()
    return wait_for(lambda: (run := ui.instance.get_run_by_id(launched["run"]["id"])).is_finished and run)


def launch(ui, job):
    return finished(ui, f"launchRun(executionParams: {{selector: {{{REPOSITORY}, {job}}}}})")


def skip_reason(ui, dry_run):
    fields = "... on DryRunInstigationTick { evaluationResult { skipReason } }"
    (tick,) = query(ui, f"mutation {{ {dry_run} {{ {fields} }} }}").values()
    return tick["evaluationResult"]["skipReason"]


def preview(ui, path):
    ui.page.goto(f"/assets/{path}")
    return ui.page.get_by_role("row").filter(has_text="preview").get_by_role("table").inner_text()


def test_materialize_all_builds_the_sample_in_a_home_of_its_own(ui):
    (run,) = ui.instance.get_runs()
    assert run.is_success
    assert built_languages(ui.home / "demo") == sorted(sample.LANGUAGES)
    assert built_languages(ui.home) == []


def test_a_preview_shows_titles(ui):
    table = preview(ui, "es/links")
    assert table.split()[:5] == ["source_id", "source", "target_id", "target", "count"]
    assert "Argentina" in table


def test_the_report_opens_from_its_asset(ui):
    ui.page.goto("/assets/liel/report")
    address = ui.page.get_by_role("link", name="Open the report").first.get_attribute("href")
    ui.page.goto(address)
    assert "In-KB accuracy" in ui.page.locator("body").inner_text()
    assert ui.page.goto(re.sub(r"[^/]+/report.html", "report.html", address)).status == 404


def test_the_launchpad_offers_the_options_of_a_build(ui):
    job = f'{{{REPOSITORY}, pipelineName: "liel_es"}}'
    schema = query(
        ui,
        f"{{ runConfigSchemaOrError(selector: {job}) {{ ... on RunConfigSchema {{ rootDefaultYaml }} }} }}",
    )
    shown = schema["runConfigSchemaOrError"]["rootDefaultYaml"]
    assert all(f"{flag}: false" in shown for flag in ("force", "accept_drop", "republish"))


def test_other_languages_follow_new_training(ui):
    configure(ui.home / "demo", "en", sigma=2.0)
    assert launch(ui, 'jobName: "liel_en"').is_success

    def followers():
        runs = ui.instance.get_runs(dg.RunsFilter(tags={"dagster/sensor_name": "liel_new_models"}))
        return len(runs) == 2 and all(run.is_finished for run in runs) and runs

    assert {run.job_name for run in wait_for(followers, pause=1) if run.is_success} == {"liel_es", "liel_zh"}
    nodes = query(ui, "{ assetNodes { assetKey { path } staleStatus } }")["assetNodes"]
    assert [node["assetKey"]["path"] for node in nodes if node["staleStatus"] != "FRESH"] == [
        ["liel", "study"]
    ]


def test_a_failed_check_gives_its_reason_re_executing_takes_the_mended_dump_and_a_rollback_shows(ui):
    demo = ui.home / "demo"
    first = current_release(demo, "es")
    (demo / "dumps/es.xml").write_bytes(without_links(export("es", ui.home.parent)))
    failed = launch(ui, 'jobName: "liel_es"')
    ui.page.goto(f"/runs/{failed.run_id}")
    error = ui.page.get_by_text("The number of links went from").last.inner_text()
    assert error.index("a better one") < error.index("accept_drop")

    replace_dump(demo, "es", extra="Nuevo")
    again = f'reexecutionParams: {{parentRunId: "{failed.run_id}", strategy: FROM_FAILURE}}'
    assert finished(ui, f"launchRunReexecution({again})").is_success
    assert has_article(demo, "es", "Nuevo")
    assert {run.job_name for run in ui.instance.get_runs(limit=2)} == {"liel_es"}

    liel(demo, "rollback", "es")
    ui.page.goto("/assets/es/publish")
    ui.page.get_by_text("Restored by a rollback").first.wait_for()
    assert first.id in ui.page.get_by_role("row").filter(has_text=re.compile("^release")).inner_text()
    schedule = f'selectorData: {{{REPOSITORY}, scheduleName: "liel_refresh_es"}}, timestamp: {time.time()}'
    assert "es stays rolled back" in skip_reason(ui, f"scheduleDryRun({schedule})")


def test_new_files_call_for_a_reload_and_are_then_linked_and_previewed(ui):
    demo = ui.home / "demo"
    (demo / "own.csv").write_text("id,name\n007,Molinos Farrow\n")
    (demo / "news.csv").write_text("text\nMolinos Farrow está en Sevilla.\n", encoding="utf-8")
    configure(demo, "es", entities="own.csv")
    sensor = f'selectorData: {{{REPOSITORY}, sensorName: "liel_local_dumps"}}, cursor: null'
    assert "has gained es/catalogue. Reload" in skip_reason(ui, f"sensorDryRun({sensor})")

    with (demo / "liel.toml").open("a") as file:
        file.write('\n[collections.news]\npath = "news.csv"\nlang = "es"\n')
    query(ui, 'mutation { reloadRepositoryLocation(repositoryLocationName: "liel") { __typename } }')
    keys = ", ".join(f"{{path: {json.dumps(path.split('/'))}}}" for path in [*PREVIEWED, "es/publish"])
    assert launch(ui, f'jobName: "__ASSET_JOB", assetSelection: [{keys}]').is_success
    for path, shown in PREVIEWED.items():
        assert shown in " ".join(preview(ui, path).split())
