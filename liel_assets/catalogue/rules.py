"""The user's corrections and list of entities to keep, as their files and a release hold them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from liel_assets.catalogue.entries import MAX_NAME_CHARACTERS
from liel_assets.errors import LielError
from liel_assets.tables.reading import TableError, open_table

CORRECTIONS_FILE = "corrections.json"
CORRECTIONS_FORMAT = 3


class Correction(NamedTuple):
    """`text` is always `entity`, an own id or a title; or, where that is empty, never linked."""

    text: str
    entity: str
    row: int | None = None


def read_corrections(path: Path) -> list[Correction]:
    """Raises `TableError`."""
    corrections: dict[str, Correction] = {}
    for rows in open_table(path, ("text", "entity")):
        for text, entity, row in zip(rows.texts("text"), rows.texts("entity"), rows.numbers, strict=True):
            if not any(map(str.isalnum, text)) or len(text) > MAX_NAME_CHARACTERS:
                cause = (
                    f"`text` needs a letter or a digit, and has at most {MAX_NAME_CHARACTERS:,} characters."
                )
                raise TableError(path, row, cause)
            first = corrections.setdefault(" ".join(text.split()), Correction(text, entity, row))
            if first.entity != entity:
                cause = (
                    f"{text!r} is corrected in another way in row {first.row}. Delete one of the two rows."
                )
                raise TableError(path, row, cause)
    return list(corrections.values())


def read_only(path: Path) -> dict[str, int]:
    """Each listed entity with its row. Raises `TableError`."""
    listed = {
        entity: row
        for rows in open_table(path, ("entity",))
        for entity, row in zip(rows.texts("entity"), rows.numbers, strict=True)
        if entity
    }
    if not listed:
        raise TableError(path, None, "it lists no entity. Put a title or an own id in each row.")
    return listed


def save_corrections(folder: Path, corrections: Iterable[Correction]) -> None:
    stored = {"format": CORRECTIONS_FORMAT, "corrections": [[each.text, each.entity] for each in corrections]}
    (folder / CORRECTIONS_FILE).write_text(json.dumps(stored))


def load_corrections(folder: Path | None) -> list[Correction]:
    """What `save_corrections` was given, or nothing where it was never called."""
    if folder is None or not (path := folder / CORRECTIONS_FILE).exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != CORRECTIONS_FORMAT:
            raise LielError(
                f"{path} has format {stored['format']}; this liel reads {CORRECTIONS_FORMAT}. Upgrade liel."
            )
        return [Correction(text, entity) for text, entity in stored["corrections"]]
    except (ValueError, KeyError, TypeError) as error:
        raise LielError(f"{path} is damaged ({error}). Run `liel build` to mend it.") from error
