"""What runs do and show, whoever starts them."""

import re

import dagster as dg
import pytest

from liel_assets.defs import build_definitions, running
from tests.defs.support import build, export, has_article, liel, materialise, replace_dump, without_links

KB_ONLY = ("*es/database", "*es/index", "es/publish")


def test_a_run_with_nothing_to_do_says_so_once_and_only_observes_the_release(spanish, instance):
    result = materialise(spanish, *KB_ONLY, instance=instance)
    reused = len(result.get_step_success_events())
    assert dg.AssetKey(["es", "publish"]) not in [
        event.asset_key for event in result.get_asset_materialization_events()
    ]
    assert len(result.get_asset_observation_events()) == 1
    messages = [entry.user_message for entry in instance.all_logs(result.run_id)]
    assert messages.count(f"Reused {reused} assets, and built none.") == 1
    tags = instance.get_run_by_id(result.run_id).tags
    assert (tags["liel/built"], tags["liel/reused"]) == ("0", str(reused))


def test_a_build_with_nothing_to_do_makes_no_run(spanish, instance):
    build(spanish, "--kb-only")  # the home was copied, and the dump's new path is recorded
    runs = instance.get_runs_count()
    assert "Built 0 assets" in liel(spanish, "build", "--kb-only").stderr
    assert instance.get_runs_count() == runs


@pytest.mark.parametrize("asked", [{"force": True}, {"tags": {"liel/force": "true"}}])
def test_force_is_run_config_and_a_tag(spanish, asked):
    (event,) = materialise(spanish, "es/anchors", **asked).get_asset_materialization_events()
    assert event.materialization.metadata["status"].value == "built"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [(lambda dump: dump[:-500], "es.xml"), (without_links, "links .*went from .* a better one")],
)
def test_re_executing_from_failure_takes_the_mended_dump(spanish, instance, tmp_path, spoil, reason):
    (spanish / "dumps/es.xml").write_bytes(spoil(export("es", tmp_path)))
    liel(spanish, "build", "--kb-only", fails=True)
    failed = instance.get_runs()[0]
    errors = instance.all_logs(failed.run_id, dg.DagsterEventType.STEP_FAILURE)
    assert any(re.search(reason, each.dagster_event.step_failure_data.error.message) for each in errors)

    replace_dump(spanish, "es", extra="Nuevo")
    job = dg.build_reconstructable_job(running.__name__, "load_job", (str(spanish), "liel_es"))
    from_failure = dg.ReexecutionOptions.from_failure(failed.run_id, instance)
    result = dg.execute_job(
        job, instance, reexecution_options=from_failure, asset_selection=list(failed.asset_selection)
    )
    assert result.success
    assert "es__release" not in [event.step_key for event in result.get_step_success_events()]
    assert has_article(spanish, "es", "Nuevo")


def test_a_failed_check_says_what_it_guards_and_what_to_do_in_the_ui(spanish):
    replace_dump(spanish, "es", pages=slice(20))
    checks = materialise(spanish, "*es/entities").get_asset_check_evaluations()
    assert "Launchpad" in next(check.description for check in checks if not check.passed)
    specs = [spec for asset in build_definitions(spanish).assets for spec in asset.check_specs]
    assert specs and all(spec.description for spec in specs)


def test_a_rollback_does_not_need_the_run_history(republished):
    (republished / "dagster/history/runs.db").write_text("damaged")
    assert "will not show it" in liel(republished, "rollback", "es").stderr
    assert not has_article(republished, "es", "Nuevo")


def test_a_retry_policy_is_obeyed(spanish, monkeypatch):
    from liel_assets.build import tables

    real, failures = tables.build_anchors, [OSError("The share is away")]

    def flaky(task):
        if failures:
            raise failures.pop()
        return real(task)

    monkeypatch.setattr(tables, "build_anchors", flaky)
    definitions = build_definitions(spanish)
    job = dg.define_asset_job(
        "retried",
        "es/anchors",
        op_retry_policy=dg.RetryPolicy(1),
        executor_def=definitions.resolve_job_def("liel_es").executor_def,
    )
    merged = dg.Definitions.merge(definitions, dg.Definitions(jobs=[job]))
    assert merged.resolve_job_def("retried").execute_in_process(tags={"liel/force": "true"}).success
    assert not failures
