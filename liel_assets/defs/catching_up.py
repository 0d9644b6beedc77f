"""A re-execution skips the steps that succeeded, though the dump or the file that they took was mended since."""

from collections.abc import Mapping

import dagster as dg

from liel_assets.defs.needs import stale
from liel_assets.defs.project import Project
from liel_assets.errors import LielError

CATCHING_UP_TAG = "liel/catching_up_for"
"""Names the re-execution, which holds the language meanwhile."""


def catch_up(
    context: dg.OpExecutionContext, project: Project, kb: str, resources: Mapping[str, object]
) -> None:
    """Bring up to date, in a run of their own, the KB's assets that this re-execution builds on and leaves out."""
    skipped = _skipped_inputs(context, project, kb)
    if not any(stale(project.config, [each for each in project.declarations(kb) if each.path in skipped])):
        return
    context.log.info(f"The inputs of {kb} have changed since the first run, so its earlier steps run again.")
    selection = [project.key(path) for path in skipped]
    job = dg.define_asset_job(project.name("liel", kb), selection, executor_def=dg.in_process_executor)
    definitions = dg.Definitions(project.assets, jobs=[job], resources=resources)
    result = definitions.resolve_job_def(job.name).execute_in_process(
        {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        context.instance,
        raise_on_error=False,
        tags={CATCHING_UP_TAG: context.run.run_id},
    )
    if not result.success:
        reported = [event.step_failure_data.user_failure_data for event in result.get_step_failure_events()]
        reasons = " ".join(failure.description or "" for failure in reported if failure)
        raise LielError(f"The earlier steps failed in run {result.run_id[:8]}. {reasons}".strip())


def _skipped_inputs(context: dg.OpExecutionContext, project: Project, kb: str) -> set[str]:
    run, paths = context.run, {each.path for each in project.declarations(kb)}
    steps = run.step_keys_to_execute and {step.partition(".")[0] for step in run.step_keys_to_execute}
    first = context.instance.get_run_by_id(run.root_run_id or run.run_id) or run
    keys = [
        key for key in map(project.key, paths) if not first.asset_selection or key in first.asset_selection
    ]
    repeated = dg.AssetSelection.assets(
        *(
            key
            for key in keys
            if (not run.asset_selection or key in run.asset_selection)
            and (not steps or key.to_python_identifier() in steps)
        )
    )
    skipped = (repeated.upstream() - repeated.downstream()).resolve(project.assets)
    return {project.path(key) for key in keys if key in skipped}
