"""The seeds of a language: the shipped files, with the user's on top. Standard library only."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from liel_assets.errors import DocumentError, LielError
from liel_assets.store.types import TYPES
from liel_assets.text.decoding import decode

SHIPPED = Path(__file__).parent / "seeds"
_LISTS = ("endings", "is", "of", "breaks", "demonyms")


@dataclass
class Seeds:
    """`words`, `known` and `titles` give each a place in `TYPES`. `lists` has the language's few words of grammar."""

    head_is_last: bool = False
    has_words: bool = False
    lists: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _LISTS})
    words: dict[str, int] = field(default_factory=dict)
    known: dict[str, int] = field(default_factory=dict)
    titles: dict[str, int] = field(default_factory=dict)

    def add(self, path: Path) -> None:
        """Add a seed file. A word or title that is already there takes its new type."""
        origin = str(path)
        try:
            file = tomllib.loads(decode(path.read_bytes()))
        except (OSError, DocumentError, tomllib.TOMLDecodeError) as error:
            raise LielError(f"{origin} cannot be read as TOML: {error}") from error
        _check_keys(file, ("head", *_LISTS, "words", "known", "titles"), origin)
        if file.get("head", "first") not in ("first", "last"):
            raise LielError(f'{origin}: `head` is "first" or "last".')
        if "head" in file:
            self.head_is_last = file["head"] == "last"
        for name in _LISTS:
            self.lists[name] += _strings(file.get(name, []), name, origin)
        for name, known in (("words", self.words), ("known", self.known), ("titles", self.titles)):
            _check_keys(file.get(name, {}), TYPES, f"{origin}, [{name}]")
            for kind, values in file.get(name, {}).items():
                # A title may hold a comma, so one string is one title.
                listed = [values] if name == "titles" and isinstance(values, str) else values
                for value in _strings(listed, f"{name}.{kind}", origin):
                    known.pop(value, None)
                    known[value] = TYPES.index(kind)


def read_seeds(lang: str, own: Path | None = None) -> Seeds:
    """`own` is where the user's seed file is, if there is one."""
    seeds = Seeds()
    seeds.add(SHIPPED / "common.toml")
    common = len(seeds.words)
    for path in (SHIPPED / f"{lang}.toml", own):
        if path and path.exists():
            seeds.add(path)
    seeds.has_words = len(seeds.words) > common
    return seeds


def _check_keys(table: Any, known: tuple[str, ...], origin: str) -> None:
    if not isinstance(table, dict):
        raise LielError(f"{origin} must be a table with any of {', '.join(known)}.")
    if unknown := [key for key in table if key not in known]:
        raise LielError(f"{origin} has the unknown key `{unknown[0]}`. The keys are {', '.join(known)}.")


def _strings(value: Any, key: str, origin: str) -> list[str]:
    values = value.split(",") if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
        raise LielError(f'{origin}: `{key}` is a list of strings, such as ["one", "two"].')
    return [each.strip() for each in values if each.strip()]
