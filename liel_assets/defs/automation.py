"""The schedule that looks for new releases and the sensor that watches local dumps. Both start off."""

import json
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import dagster as dg
from dagster._utils.schedules import is_valid_cron_string

from liel_assets.config.reading import Config, load_config
from liel_assets.defs.guard import Outputs, digest
from liel_assets.defs.locks import is_building
from liel_assets.defs.naming import Names
from liel_assets.defs.sources import every_file, local_source
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.release import built_languages
from liel_assets.wiki.dump_files import find_dump_files

SENSOR_SECONDS = 30
SETTLING_SECONDS = 2.0
"""A dump that changed within this time may still be being copied."""


def define_schedule(config: Config, names: Names, job_name: str) -> dg.ScheduleDefinition:
    if not is_valid_cron_string(config.cron):
        raise LielError(
            f'{config.home.config_file}: `cron` must be a schedule such as "0 3 * * *", not {config.cron!r}.'
        )

    @dg.schedule(
        name=names.job("refresh"),
        job_name=job_name,
        cron_schedule=config.cron,
        execution_timezone="UTC",
        description="Brings every language up to date. With no new release, its run reuses every asset.",
    )
    def refresh() -> dg.RunRequest | dg.SkipReason:
        if busy := [lang for lang in config.languages if is_building(config.home, lang)]:
            return dg.SkipReason(f"Still building {', '.join(busy)}.")
        return dg.RunRequest()

    return refresh


def define_sensor(home: Home, names: Names, jobs: Mapping[str, dg.JobDefinition]) -> dg.SensorDefinition:
    """`jobs` has each language's job."""

    @dg.sensor(
        name=names.job("local_dumps"),
        jobs=list(jobs.values()),
        minimum_interval_seconds=SENSOR_SECONDS,
        description="Rebuilds a language when its local dump is replaced.",
    )
    def local_dumps(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        seen = json.loads(context.cursor or "{}")
        for lang, language in load_config(home).languages.items():
            if lang not in jobs or language.dump is None:
                continue
            try:
                state = _settled_state(language.dump)
                if state and state != seen.get(lang):
                    if not _is_built_from(home, lang, language.dump):
                        yield dg.RunRequest(run_key=f"{lang}-{state}", job_name=jobs[lang].name)
                    seen[lang] = state
            except (LielError, OSError) as error:
                context.log.warning(f"{lang}: {error}")
        context.update_cursor(json.dumps(seen))

    return local_dumps


def _settled_state(dump: Path) -> str | None:
    """Changes whenever a file of the dump is written or replaced. None while that is going on."""

    def look() -> list[tuple[float, int, str]]:
        files = every_file(find_dump_files(dump))
        return [(path.stat().st_ctime, path.stat().st_size, path.name) for path in files]

    state = look()
    if time.time() - max(state)[0] < SETTLING_SECONDS:
        time.sleep(SETTLING_SECONDS)
    return digest(state) if look() == state else None


def _is_built_from(home: Home, lang: str, dump: Path) -> bool:
    outputs = Outputs(home)
    try:
        outputs.require(f"{lang}/index")
    except LielError:
        return False
    return (
        lang in built_languages(home.root)
        and outputs.version(f"{lang}/release") == local_source(dump).version
    )
