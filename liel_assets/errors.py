"""The errors that users see."""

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
