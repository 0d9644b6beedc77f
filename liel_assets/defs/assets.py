"""The factory that turns each node of the graph into a Dagster asset with its checks."""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import dagster as dg

from liel_assets.config.reading import Config, load_config
from liel_assets.defs.checks import checks_of, judge
from liel_assets.defs.code_version import code_version
from liel_assets.defs.graph import asset_graph
from liel_assets.defs.metadata import describe_output
from liel_assets.defs.naming import LANGUAGE_TAG, Names, flag_tag
from liel_assets.defs.nodes import FLAGS, SHARED, Node, Outcome, Run
from liel_assets.defs.pages import Pages
from liel_assets.defs.releases import Publisher
from liel_assets.defs.sources import dump_files
from liel_assets.errors import LielError

PROGRESS = logging.getLogger("liel.progress")
"""Gets a copy of the messages that steps send to Dagster's log, for the command line."""
BAD_INPUT = "bad_input"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class AssetFactory:
    config: Config
    names: Names
    is_sample: bool = False

    def assets(self) -> list[dg.AssetsDefinition]:
        fans_out = self.config.celery_broker is not None
        return [
            self._fanned_out_pages(node) if fans_out and node.name == "pages" else self._asset(node)
            for node in asset_graph(self.config).values()
        ]

    def _spec(self, node: Node) -> dg.AssetSpec:
        return dg.AssetSpec(
            self.names.asset_key(node.key),
            deps=[self.names.asset_key(key) for key in node.inputs],
            description=f"Sample. {node.description}" if self.is_sample else node.description,
            group_name=self.names.group(f"sample_{node.lang}" if self.is_sample else node.lang),
            code_version=code_version(*node.modules),
            kinds={"sample"} if self.is_sample else None,
        )

    def _tags(self, node: Node) -> dict[str, str]:
        """On one machine, each language is finished before the next starts, the training language first."""
        if self.config.celery_broker:
            return {LANGUAGE_TAG: node.lang}
        order = [self.config.train_on, *self.config.languages, SHARED]
        return {LANGUAGE_TAG: node.lang, "dagster/priority": str(-order.index(node.lang))}

    def _asset(self, node: Node) -> dg.AssetsDefinition:
        spec = self._spec(node)
        checks = [
            dg.AssetCheckSpec(check.name, asset=spec.key, blocking=True) for check in checks_of(node.name)
        ]

        @dg.multi_asset(
            name=self.names.op(node.key), specs=[spec], check_specs=checks, op_tags=self._tags(node)
        )
        def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
            with self._start(context, node) as run:
                outcome = asset_graph(run.config)[node.key].update(run)
                return dg.MaterializeResult(
                    metadata=describe_output(node, outcome, run.outputs.folder(node.key)),
                    data_version=dg.DataVersion(outcome.version),
                    check_results=_check(run, node, outcome),
                )

        return asset

    def _fanned_out_pages(self, node: Node) -> dg.AssetsDefinition:
        """`pages` with a step for each dump part, so that several workers can read the dump."""
        spec, name, tags = self._spec(node), self.names.op(node.key), self._tags(node)
        after = {"after": dg.In(dg.Nothing)}

        def pages(run: Run) -> Pages:
            return Pages(run.config.languages[node.lang], parts_are_fresh=True)

        @dg.op(name=f"{name}_list", ins=after, out=dg.DynamicOut(dg.Nothing), tags=tags)
        def list_parts(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput]:
            with self._start(context, node) as run:
                numbers = pages(run).parts_to_parse(run)
            yield from (dg.DynamicOutput(None, str(number)) for number in numbers)

        @dg.op(name=f"{name}_parse", ins=after, out=dg.Out(dg.Nothing), tags=tags)
        def parse_part(context: dg.OpExecutionContext) -> None:
            with self._start(context, node) as run:
                files = dump_files(run, pages(run).language)
                pages(run).parse(run, files, int(context.get_mapping_key() or 0), force=run.force)

        @dg.op(name=f"{name}_collect", ins=after, out=dg.Out(dg.Nothing), tags=tags)
        def collect(context: dg.OpExecutionContext) -> dg.Output:
            with self._start(context, node) as run:
                outcome = pages(run).guarded.update(run)
                metadata = describe_output(node, outcome, run.outputs.folder(node.key))
            return dg.Output(None, metadata=metadata, data_version=dg.DataVersion(outcome.version))

        @dg.graph(name=name, ins={"dump": dg.GraphIn()})
        def graph(dump):  # type: ignore[no-untyped-def]
            return collect(list_parts(dump).map(parse_part).collect())

        return dg.AssetsDefinition.from_graph(
            graph,
            keys_by_input_name={"dump": self.names.asset_key(node.inputs[0])},
            keys_by_output_name={"result": spec.key},
            group_name=spec.group_name,
            descriptions_by_output_name={"result": node.description},
            code_versions_by_output_name={"result": spec.code_version},
        )

    @contextmanager
    def _start(self, context: dg.AssetExecutionContext | dg.OpExecutionContext, node: Node) -> Iterator[Run]:
        """A step's view of its run. liel.toml is read afresh, as a worker outlives many edits of it."""

        def progress(message: str) -> None:
            PROGRESS.info("%s: %s", node.key, message)
            context.log.info(message)

        flags = {flag: context.run.tags.get(flag_tag(flag), "").lower() == "true" for flag in FLAGS}
        try:
            config = load_config(self.config.home)
            if node.key not in asset_graph(config):
                raise LielError(
                    f"{config.home.config_file} no longer has {node.key}. Reload the definitions."
                )
            yield Run(config, progress, **flags)
        except Exception as error:
            # DuckDB and Polars raise errors of their own, with only the system's words to tell the cause.
            if any(os.strerror(code) in str(error) for code in _NO_ROOM):
                advice = f"Make room in {self.config.home.root} and build again; finished work is kept."
                raise dg.Failure(f"{str(error).rstrip('.')}. {advice}") from error
            if isinstance(error, LielError):
                raise dg.Failure(str(error), {BAD_INPUT: True}) from None
            if isinstance(error, OSError):
                raise dg.Failure(str(error)) from error
            raise


def _check(run: Run, node: Node, outcome: Outcome) -> list[dg.AssetCheckResult]:
    if not checks_of(node.name):
        return []
    baseline = Publisher(run, run.config.languages[node.lang]).baseline()
    return [
        dg.AssetCheckResult(check_name=name, passed=verdict.passed, description=verdict.reason)
        for name, verdict in judge({node.name: outcome.facts}, baseline).items()
    ]
