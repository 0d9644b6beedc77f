"""The definitions: what they show, and merging them into another project."""

import re
import shutil
import subprocess
import sys

import dagster as dg
import pytest

from liel_assets import sample
from liel_assets.config.demo import prepare_demo
from liel_assets.defs import build_definitions
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.release import built_languages
from tests.defs.support import (
    CHECKOUT,
    LIEL,
    build,
    configure,
    environment,
    has_article,
    liel,
    replace_dump,
    tables,
)


def materialisations(home):
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        events = instance.get_latest_materialization_events(instance.all_asset_keys())
    return {key.to_user_string(): event.asset_materialization.metadata for key, event in events.items()}


def test_the_demo_links_its_examples_and_stays_in_its_own_home(demo):
    folder, printed = demo
    for examples in sample.EXAMPLES.values():
        for example in examples:
            assert f"{example.name} → {example.title} (" in printed
    assert [path.name for path in folder.iterdir()] == ["demo"]
    assert built_languages(folder / "demo") == sorted(sample.LANGUAGES)
    assert "--home" in liel(folder, "status").stdout


def test_assets_carry_row_counts_previews_scores_and_the_report(demo):
    metadata = materialisations(demo[0] / "demo")
    assert all("dagster/row_count" in each for each in metadata.values())
    assert metadata["es/links"]["dagster/row_count"].value == len(tables(demo[0] / "demo", "es")["links"])
    assert len(metadata["es/anchors"]["preview"].value.splitlines()) == 7
    assert isinstance(metadata["es/evaluation"]["joint/in_kb_accuracy"], dg.FloatMetadataValue)
    assert "data:image" in metadata["liel/report"]["summary"].value


def test_previews_have_the_published_columns_with_titles(demo):
    metadata = materialisations(demo[0] / "demo")

    def preview(name):
        lines = re.sub(r"\\(.)", r"\1", metadata[f"es/{name}"]["preview"].value).splitlines()
        return [line[2:-2].split(" | ") for line in (lines[0], *lines[2:])]

    published = tables(demo[0] / "demo", "es")
    titles = {row[0]: row[1] for row in published["entities"]}
    headings, *rows = preview("anchors")
    assert headings == ["text", "entity_id", "entity", "count"]
    for text, id, title, count in rows:
        assert (text, int(id), int(count)) in published["anchors"]
        assert titles[int(id)] == title
    assert {row[1] for row in preview("pages")[1:]} & set(titles.values())
    assert {"anchors", "entities"} <= {row[0] for row in preview("database")}


def test_an_evaluation_has_few_plots_and_all_its_scores_in_a_table(demo):
    metadata = materialisations(demo[0] / "demo")["es/evaluation"]
    assert sum(isinstance(each.value, int | float) for each in metadata.values()) <= 5
    assert "liel" in metadata["scores"].value


def test_spanish_stays_readable_and_its_group_holds_nothing_else(demo):
    job = dg.define_asset_job("spanish", "group:es")
    definitions = dg.Definitions.merge(build_definitions(demo[0] / "demo"), dg.Definitions(jobs=[job]))
    specs = [spec for spec in definitions.resolve_all_asset_specs() if spec.key.path[0] == "es"]
    assert len(specs) <= 20
    assert sum(not dep.asset_key.path[-1].startswith("model_") for spec in specs for dep in spec.deps) <= 56
    assert definitions.resolve_job_def("spanish").asset_layer.selected_asset_keys == {
        spec.key for spec in specs
    }


def test_the_manuals_file_in_defs_is_loaded_and_built(spanish, tmp_path):
    manual = (CHECKOUT / "docs/dagster.md").read_text("utf-8")
    example = re.search(r"```py\n(# liel_assets/defs/.*?)```", manual, re.DOTALL)[1]
    shutil.copytree(CHECKOUT / "liel_assets", tmp_path / "checkout/liel_assets")
    (tmp_path / "checkout" / example.split()[1]).write_text(example)
    subprocess.run(
        [*LIEL, "build", "--kb-only"], check=True, cwd=tmp_path / "checkout", env=environment(spanish)
    )
    assert materialisations(spanish)["es/ambiguous_names"]["dagster/row_count"].value > 0
    with dg.DagsterInstance.from_config(str(spanish / "dagster")) as instance:
        checks = instance.all_logs(instance.get_runs()[0].run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    assert "most_links_resolve" in [entry.dagster_event.event_specific_data.check_name for entry in checks]


def test_an_edit_of_the_sample_is_never_overwritten(tmp_path, monkeypatch):
    demo = prepare_demo(Home(tmp_path)).root
    (demo / "dumps/es.xml").write_text("mine")
    configure(demo, "es", held_out_share=0.3)
    monkeypatch.setattr(sample, "write_dump", lambda lang, path: path.write_text("newer") and path)
    prepare_demo(Home(tmp_path))
    assert [(demo / f"dumps/{lang}.xml").read_text() for lang in ("es", "en")] == ["mine", "newer"]
    assert "0.3" in (demo / "liel.toml").read_text()


def test_two_homes_merge_into_another_project(spanish, tmp_path):
    @dg.asset(key="report", deps=[["wiki", "es", "publish"]])
    def theirs():
        return "theirs"

    own = dg.Definitions(
        [theirs],
        jobs=[dg.define_asset_job("all", [theirs])],
        resources={"io_manager": dg.InMemoryIOManager()},
        executor=dg.multiprocess_executor,
    )
    second = shutil.copytree(spanish, tmp_path / "second")
    merged = dg.Definitions.merge(own, build_definitions(second), build_definitions(spanish, "wiki"))
    dg.Definitions.validate_loadable(merged)
    assert merged.resolve_job_def("all").executor_def is dg.multiprocess_executor

    replace_dump(spanish, "es", extra="Nuevo")
    assert merged.resolve_job_def("wiki_liel_es").execute_in_process().success
    assert has_article(spanish, "es", "Nuevo")
    assert not has_article(second, "es", "Nuevo")
    assert build(spanish) == set()


def test_merged_definitions_need_a_configuration(tmp_path):
    with pytest.raises(LielError, match=r"no .*liel\.toml"):
        build_definitions(tmp_path)


def test_an_idle_build_imports_no_numerical_library(home):
    script = (
        "import sys; from liel_assets.cli import main; main(['build'], standalone_mode=False);"
        "assert not {'polars', 'duckdb', 'numba', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], env=environment(home), check=True)
