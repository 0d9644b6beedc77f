"""Telling the user of the small install what needs the full one."""

from collections.abc import Iterator
from contextlib import contextmanager

from liel_assets.errors import LielError

LEFT_OUT = {
    "dagster",
    "duckdb",
    "httpx",
    "indexed_bzip2",
    "jinja2",
    "lxml",
    "mwconstants",
    "polars",
    "pyarrow",
    "threadpoolctl",
    "tomlkit",
    "yaml",
}
"""The libraries that liel imports and the dependency group `link` lacks."""


class SmallInstallError(LielError):
    """What was asked for needs a library that the small install leaves out."""


@contextmanager
def needing_full_install(purpose: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := (error.name or "").partition(".")[0]) not in LEFT_OUT:
            raise
        raise SmallInstallError(
            f"{purpose} needs the full install of liel, and this one lacks {library}. "
            "Run `pip install .` in liel's folder, without --no-deps."
        ) from None
