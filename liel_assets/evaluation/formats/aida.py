"""AIDA-CoNLL and KORE50: a token a line."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from liel_assets.evaluation.formats.files import FormatError, numbered_lines
from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention, wiki_of

SPLITS = ("train", "testa", "testb")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


@dataclass
class _Draft:
    """A document being read. Each token is followed by a space, or between sentences by a line break."""

    id: str
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    mentions: list[GoldMention] = field(default_factory=list)

    def add(self, token: str, new_sentence: bool) -> tuple[int, int]:
        if new_sentence and self.pieces:
            self.pieces[-1] = "\n"
        self.pieces += [token, " "]
        start, self.length = self.length, self.length + len(token) + 1
        return start, start + len(token)


def read(path: Path, name: str) -> list[Dataset]:
    """The file's documents; where their ids mark AIDA's splits, one dataset for each split."""
    splits: dict[str, list[GoldDocument]] = {split: [] for split in SPLITS}
    for draft in _drafts(path):
        marked = re.search(r"\d(test[ab])\b|(test[ab])$", draft.id)
        document = GoldDocument(draft.id, "".join(draft.pieces), tuple(draft.mentions))
        splits[marked[1] or marked[2] if marked else "train"].append(document)
    if not splits["testa"] and not splits["testb"]:
        return [Dataset(name, splits["train"])]
    return [Dataset(f"{name}#{split}", documents) for split, documents in splits.items() if documents]


def _drafts(path: Path) -> list[_Draft]:
    drafts: list[_Draft] = []
    after_blank = False
    for number, line in numbered_lines(path):
        columns = [column.strip() for column in line.rstrip().split("\t")]
        if columns[0].startswith("-DOCSTART-"):
            id = columns[0].removeprefix("-DOCSTART-").strip()
            drafts.append(_Draft(id.removeprefix("(").removesuffix(")")))
        elif drafts and any(columns):
            try:
                _add_token(drafts[-1], columns, after_blank)
            except ValueError as error:
                raise FormatError(path, number, str(error)) from None
        elif len(columns) >= 4:
            raise FormatError(path, number, "a mention stands before the first -DOCSTART- line.")
        after_blank = not any(columns)
    return drafts


def _add_token(draft: _Draft, columns: list[str], after_blank: bool) -> None:
    start, end = draft.add(columns[0], after_blank)
    match columns:
        case [token] if not re.search(r"[ ,;|][BI][ ,;|]", token):
            pass
        case [_, "B" | "b", stated, entity, *more]:
            draft.mentions.append(GoldMention(start, end, _title(entity, more), stated=stated))
        case [_, "I" | "i", _, _, *_]:
            if not draft.mentions or draft.mentions[-1].end != start - 1:
                raise ValueError("a token marked I must follow one marked B or I.")
            draft.mentions[-1] = replace(draft.mentions[-1], end=end)
        case _:
            raise ValueError(
                "expected a token alone, or a token, B or I, the mention and the entity, separated by tabs."
            )


def _title(entity: str, more: list[str]) -> str | None:
    if entity.upper() == "--NME--":
        return None
    if more and wiki_of(more[0]):
        return more[0]
    # JSON has the same escapes, and joins surrogate pairs.
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), entity)
