"""The executor of liel's jobs: Dagster's in-process one or Celery, with languages kept independent."""

from collections.abc import Iterator

import dagster as dg
from dagster._core.execution.api import create_execution_plan, execute_plan_iterator
from dagster._core.execution.context.system import PlanOrchestrationContext
from dagster._core.execution.plan.plan import ExecutionPlan
from dagster._core.execution.retries import RetryMode
from dagster._core.executor.in_process import InProcessExecutor

from liel_assets.config import Config
from liel_assets.defs.locks import hold_languages
from liel_assets.defs.naming import LANGUAGE_TAG
from liel_assets.defs.nodes import SHARED
from liel_assets.errors import LielError
from liel_assets.home import Home


class LanguagesExecutor(dg.Executor):
    def __init__(self, home: Home, inner: dg.Executor) -> None:
        self._home, self._inner = home, inner

    @property
    def retries(self) -> RetryMode:
        return self._inner.retries

    def execute(
        self, plan_context: PlanOrchestrationContext, execution_plan: ExecutionPlan
    ) -> Iterator[dg.DagsterEvent]:
        steps = map(execution_plan.get_step, execution_plan.step_handles_to_execute)
        languages = {step.key: (step.tags or {}).get(LANGUAGE_TAG, SHARED) for step in steps}
        waiting, failed = dict(languages), {SHARED}
        with hold_languages(self._home, set(languages.values()) - {SHARED}, plan_context.log.info):
            for event in self._inner.execute(plan_context, execution_plan):
                if event.is_step_failure or event.is_step_success or event.is_step_skipped:
                    key = (event.step_key or "").partition("[")[0]
                    lang = waiting.pop(key, None) or waiting.pop(f"{key}[?]", None)
                    if event.is_step_failure:
                        failed.add(lang or languages.get(f"{key}[?]", SHARED))
                yield event
            # Dagster abandons all that follows a failure, so one in the training language would keep every
            # other from publishing. Those carry on with the models that exist.
            if stranded := [key for key, lang in waiting.items() if lang not in failed and "[" not in key]:
                yield from _resume(plan_context, stranded)


def _resume(context: PlanOrchestrationContext, step_keys: list[str]) -> Iterator[dg.DagsterEvent]:
    run = context.dagster_run
    plan = create_execution_plan(context.job, run.run_config, step_keys_to_execute=step_keys)
    return execute_plan_iterator(plan, context.job, run, context.instance, run_config=run.run_config)


def define_executor(config: Config) -> dg.ExecutorDefinition:
    @dg.executor(name="liel_celery" if config.celery_broker else "liel_in_process")
    def executor(context: dg.InitExecutorContext) -> dg.Executor:
        if config.celery_broker:
            return LanguagesExecutor(config.home, _celery(config.celery_broker))
        return LanguagesExecutor(config.home, InProcessExecutor(RetryMode.DISABLED))

    return executor


def _celery(broker: str) -> dg.Executor:
    try:
        from dagster_celery.executor import CeleryExecutor
    except ImportError as error:
        raise LielError(
            "`celery_broker` needs liel's `celery` extra. Install it, or remove that line."
        ) from error
    return CeleryExecutor(RetryMode.DISABLED, broker=broker, backend=broker)
