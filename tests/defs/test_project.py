"""The definitions: what they show, and merging them into another project."""

import shutil
import subprocess
import sys

import dagster as dg
import pytest

from liel_assets import sample
from liel_assets.defs import build_definitions
from liel_assets.errors import LielError
from liel_assets.store.release import built_languages
from tests.defs.support import build, environment, has_article, liel, replace_dump, tables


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
