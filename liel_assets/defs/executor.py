"""The executor of liel's jobs: Dagster's in-process one or Celery, with languages kept independent."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.execution.api import create_execution_plan, execute_plan_iterator
from dagster._core.execution.context.system import PlanOrchestrationContext
from dagster._core.execution.plan.plan import ExecutionPlan
from dagster._core.execution.retries import RetryMode
from dagster._core.executor.in_process import InProcessExecutor

from liel_assets.config.reading import Config
from liel_assets.defs.locks import hold_languages
from liel_assets.defs.naming import LANGUAGE_TAG
from liel_assets.defs.nodes import SHARED
from liel_assets.errors import LielError
from liel_assets.store.home import Home


def define_executor(config: Config) -> dg.ExecutorDefinition:
    broker = config.celery_broker
    if broker and not find_spec("dagster_celery"):
        raise LielError(
            f"{config.home.config_file}: `celery_broker` needs liel's `celery` extra. Install it."
        )

    @dg.executor(name="liel_celery" if broker else "liel_in_process")
    def executor(context: dg.InitExecutorContext) -> dg.Executor:
        if not broker:
            return _by_language(InProcessExecutor, config.home)(RetryMode.DISABLED)
        from dagster_celery.executor import CeleryExecutor

        return _by_language(CeleryExecutor, config.home)(RetryMode.DISABLED, broker=broker, backend=broker)

    return executor


def _by_language(base: Any, home: Home) -> Any:
    """A subclass of an executor that locks the run's languages, and lets none be stopped by another."""

    class ByLanguage(base):
        def execute(
            self, context: PlanOrchestrationContext, plan: ExecutionPlan
        ) -> Iterator[dg.DagsterEvent]:
            steps = map(plan.get_step, plan.step_handles_to_execute)
            languages = {_op(step.key): (step.tags or {}).get(LANGUAGE_TAG, SHARED) for step in steps}
            ended, failed = set(), {SHARED}
            locked = set(languages.values()) - {SHARED}
            with hold_languages(home, locked, context.log.info):
                for lang in locked:
                    _take_over(context, home.locks / f"{lang}.run")
                for event in super().execute(context, plan):
                    if event.is_step_failure:
                        failed.add(languages[_op(event.step_key)])
                    elif event.is_step_success or event.is_step_skipped:
                        ended.add(_op(event.step_key))
                    yield event
                # Dagster abandons all that follows a failure, so one in the training language would keep
                # every other from publishing. Those carry on, with the models that exist.
                waiting = [key for key in plan.step_keys_to_execute if key == _op(key) and key not in ended]
                if stranded := [key for key in waiting if languages[key] not in failed]:
                    yield from _execute_here(context, stranded)
                for lang in locked:
                    (home.locks / f"{lang}.run").unlink(missing_ok=True)

    return ByLanguage


def _take_over(context: PlanOrchestrationContext, marker: Path) -> None:
    """A run that left its marker behind was killed, and the UI would show it as running for ever."""
    killed = context.instance.get_run_by_id(marker.read_text()) if marker.exists() else None
    if killed and not killed.is_finished and killed.run_id != context.run_id:
        context.instance.report_run_failed(killed, "The process of this run was killed.")
    marker.write_text(context.run_id)


def _op(step_key: str) -> str:
    """A step's key without the `[part]` of a step that fans out."""
    return step_key.partition("[")[0]


def _execute_here(context: PlanOrchestrationContext, step_keys: list[str]) -> Iterator[dg.DagsterEvent]:
    run = context.dagster_run
    plan = create_execution_plan(context.job, run.run_config, step_keys_to_execute=step_keys)
    return execute_plan_iterator(plan, context.job, run, context.instance, run_config=run.run_config)
