"""The user's corrections and list of entities to keep, as their files and a release hold them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path

from liel_assets.catalogue.entries import MAX_NAME_CHARACTERS
from liel_assets.errors import LielError
from liel_assets.results import OWN, WIKI
from liel_assets.store.home import KB_NAME
from liel_assets.tables.reading import TableError, open_table

CORRECTIONS_FILE = "corrections.json"
CORRECTIONS_FORMAT = 3
UNKNOWN, NOT_A_NAME = "unknown", "not a name"
ENTITY_KINDS = (WIKI, OWN, UNKNOWN, NOT_A_NAME)


@dataclass(frozen=True, slots=True)
class Correction:
    """`text` is `entity`, or where that is empty, what `entity_kind` says. Raises `ValueError`.

    One that `is_local` holds only in the passage that its last three columns give.
    """

    text: str
    entity: str = ""
    entity_kind: str = ""
    kb: str = ""
    text_before: str = ""
    text_after: str = ""
    occurrence: int | None = None
    row: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not any(map(str.isalnum, self.text)) or len(self.text) > MAX_NAME_CHARACTERS:
            raise ValueError(
                f"`text` needs a letter or a digit, and has at most {MAX_NAME_CHARACTERS:,} characters."
            )
        if self.entity_kind not in ("", *ENTITY_KINDS):
            raise ValueError(
                f"`entity_kind` is one of {', '.join(ENTITY_KINDS)}, not {self.entity_kind!r:.40}."
            )
        if self.entity_kind and bool(self.entity) != (self.entity_kind in (WIKI, OWN)):
            has = "has no" if self.entity else "needs an"
            raise ValueError(f"a row whose `entity_kind` is {self.entity_kind!r} {has} `entity`.")
        if self.kb and not KB_NAME.fullmatch(self.kb):
            raise ValueError(f"`kb` is the name of one knowledge base, such as en, not {self.kb!r:.40}.")
        if self.occurrence is not None and self.occurrence < 1:
            raise ValueError("`occurrence` is a whole number from 1, or empty.")
        if not self.entity and not self.entity_kind:
            object.__setattr__(self, "entity_kind", NOT_A_NAME)

    @property
    def is_local(self) -> bool:
        return bool(self.text_before or self.text_after or self.occurrence)

    @property
    def subject(self) -> tuple[object, ...]:
        """What it is about. Of two corrections with one subject, only the later counts."""
        return " ".join(self.text.split()), self.kb, self.text_before, self.text_after, self.occurrence

    def holds_in(self, kb: str, has_wiki: bool) -> bool:
        """A catalogue by itself is `own`, under whichever name it is opened."""
        return self.kb in ("", kb) or (self.kb == OWN and not has_wiki)

    def cells(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in COLUMNS}


COLUMNS = tuple(each.name for each in fields(Correction) if each.compare)


def latest(corrections: Iterable[Correction]) -> list[Correction]:
    """In their order, without those that a later one replaces."""
    kept: dict[tuple[object, ...], Correction] = {}
    for each in corrections:
        kept.pop(subject := each.subject, None)
        kept[subject] = each
    return list(kept.values())


def read_corrections(path: Path) -> list[Correction]:
    """Raises `TableError`."""
    corrections: dict[tuple[object, ...], Correction] = {}
    for rows in open_table(path, COLUMNS[:2], COLUMNS[2:]):
        for row, *cells in zip(rows.numbers, *map(rows.texts, COLUMNS), strict=True):
            text, entity, kind, kb, before, after, number = cells
            kind = kind.lower().replace("_", " ")
            try:
                each = Correction(text, entity, kind, kb.lower(), before, after, _occurrence(number), row)
            except ValueError as error:
                raise TableError(path, row, str(error)) from None
            first = corrections.setdefault(each.subject, each)
            if (first.entity, first.entity_kind) != (each.entity, each.entity_kind):
                cause = (
                    f"{text!r} is corrected in another way in row {first.row}. Delete one of the two rows."
                )
                raise TableError(path, row, cause)
    return list(corrections.values())


def _occurrence(cell: str) -> int | None:
    """pandas writes 2 as 2.0 in a column that has gaps. What is no whole number becomes 0, and so is refused."""
    whole = re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", cell)
    return None if not cell else int(whole[1]) if whole else 0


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
    stored = {
        "format": CORRECTIONS_FORMAT,
        "corrections": [list(each.cells().values()) for each in corrections],
    }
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
        return [Correction(*cells) for cells in stored["corrections"]]
    except (ValueError, KeyError, TypeError) as error:
        raise LielError(f"{path} is damaged ({error}). Run `liel build` to mend it.") from error
