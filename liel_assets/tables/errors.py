"""What can be wrong with a table."""

from pathlib import Path

from liel_assets.errors import LielError


class TableError(LielError):
    """A table cannot be used. Rows count as in a spreadsheet, from 1 at the top of the file."""

    def __init__(self, path: Path | str, row: int | None, cause: str) -> None:
        super().__init__(path, row, cause)

    def __str__(self) -> str:
        path, row, cause = self.args
        return f"{path}, row {row}: {cause}" if row else f"{path}: {cause}"


class MissingColumnError(TableError):
    """The message lists the columns that the table has."""
