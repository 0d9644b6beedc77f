"""The errors that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LielError(Exception):
    """A problem that the user can fix. The message names the cause and says what to do."""


class DocumentError(LielError, ValueError):
    """One document is malformed; others in the same run may be fine."""


def check_format(path: Path, stored: int, current: int) -> None:
    """Only a published release is migrated, so anything else in an older format must be made again."""
    if stored > current:
        raise LielError(
            f"{path} has format {stored}, from a newer liel; this one reads format {current}. Upgrade liel."
        )
    if stored < current:
        raise LielError(
            f"{path} has format {stored}, from an older liel; this one reads format {current}. "
            "Run `liel build`, or open the release by its home and language, which migrates it."
        )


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
    "python_calamine",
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
