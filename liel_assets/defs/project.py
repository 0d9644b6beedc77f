"""Assembling a home's Dagster definitions."""

import dagster as dg

from liel_assets.config.reading import Config
from liel_assets.defs.assets import AssetFactory
from liel_assets.defs.automation import define_schedule, define_sensor
from liel_assets.defs.executor import define_executor
from liel_assets.defs.graph import select
from liel_assets.defs.naming import Names


def define_project(config: Config, names: Names, *, is_sample: bool = False) -> dg.Definitions:
    if not config.languages:
        return dg.Definitions()
    executor = define_executor(config)

    def job(name: str, description: str, keys: list[str]):  # type: ignore[no-untyped-def]
        selection = [names.asset_key(key) for key in keys]
        return dg.define_asset_job(names.job(name), selection, description=description, executor_def=executor)

    jobs = {
        lang: job(lang, f"Builds and publishes {lang}.", select(config, [lang])) for lang in config.languages
    }
    every = job("all", "Builds and publishes every language.", select(config, config.languages))
    study = job(
        "all_with_study",
        "Also adds the transfer table and the ablation to the report.",
        select(config, config.languages, study=True),
    )
    return dg.Definitions(
        assets=AssetFactory(config, names, is_sample).assets(),
        jobs=[*jobs.values(), every, study],
        schedules=[define_schedule(config, names, every.name)],
        sensors=[define_sensor(config.home, names, jobs)],
    )
