"""The options of linking, each defined once for Python, the command line, HTTP, spaCy and liel.toml.

To add one, add a field to `LinkOptions` or `OpenOptions`, and a `Kind` if none here fits.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from liel_assets.errors import LielError
from liel_assets.results import TYPES
from liel_assets.store.home import LANGUAGE_CODE

DEFAULT_THRESHOLD = 0.25
ROLES = ("id", "name", "aliases", "description", "url", "type", "popularity", "same_as")
"""What a column of a catalogue can be."""

EntityColumns = tuple[tuple[str, str], ...]
"""Pairs of a role and a column. An empty column says that none has the role."""
Function = TypeVar("Function", bound=Callable[..., Any])


class OptionError(LielError):
    """An option has a wrong value. The `problem` completes a sentence that starts with the option's `name`."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name, self.problem = name, problem

    def __str__(self) -> str:
        return f"`{self.name}` {self.problem}"


class Kind(NamedTuple):
    """The values that an option takes: in words, as JSON Schema, and as a check.

    `read` gives a value its one hashable form, which it accepts too, or raises `ValueError`, with a message if it
    knows more than `expected`. On the command line an array or an object is a repeatable option, and `read`
    gets its strings.
    """

    expected: str
    schema: Mapping[str, Any]
    read: Callable[[Any], Any]


def _flag(value: Any) -> bool:
    if value not in (False, True):
        raise ValueError
    return bool(value)


def _count(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise ValueError
    return int(value)


def _probability(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError
    return float(value)


def _language(value: Any) -> str:
    if not (isinstance(value, str) and LANGUAGE_CODE.fullmatch(value.lower())):
        raise ValueError
    return value.lower()


def _types(value: Any) -> tuple[str, ...]:
    names = {name.strip().lower() for each in _one_or_more(value, str) for name in each.split(",")}
    if unknown := names - {*TYPES, ""}:
        raise ValueError(f"{min(unknown)!r:.40} is not a type. The types are {', '.join(TYPES)}.")
    return tuple(name for name in TYPES if name in names)


def _files(value: Any) -> tuple[Path, ...]:
    paths = [Path(each).absolute() for each in _one_or_more(value, (str, os.PathLike))]
    return tuple(path for at, path in enumerate(paths) if path not in paths[at + 1 :])


def _names(value: Any) -> tuple[str, ...]:
    names = [name.strip() for name in _one_or_more(value, str)]
    if not all(names):
        raise ValueError
    # SQL engines and spreadsheets ignore the letter case of a column.
    return tuple({name.casefold(): name for name in names}.values())


def _entity_columns(value: Any) -> EntityColumns:
    if isinstance(value, Mapping):
        value = [(role, column) for role, columns in value.items() for column in _one_or_more(columns, str)]
    pairs = [each.split("=", 1) if isinstance(each, str) else each for each in _one_or_more(value, Sequence)]
    if not all(len(_one_or_more(each, str)) == 2 for each in pairs):
        raise ValueError
    columns = dict.fromkeys((role.strip().lower(), column.strip()) for role, column in pairs)
    if unknown := {role for role, _ in columns} - set(ROLES):
        raise ValueError(f"{min(unknown)!r:.40} is not a role. The roles are {', '.join(ROLES)}.")
    if ("name", "") in columns:
        raise ValueError("`name` needs a column.")
    return tuple(sorted(columns, key=lambda pair: ROLES.index(pair[0])))


def _one_or_more(value: Any, of: type | tuple[type, ...]) -> list[Any]:
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
    if not all(isinstance(each, of) for each in values):
        raise ValueError
    return values


_STRINGS = {"type": ["array", "string"], "items": {"type": "string"}}

FLAG = Kind("true or false", {"type": "boolean"}, _flag)
COUNT = Kind("a whole number, 0 or more", {"type": "integer", "minimum": 0}, _count)
PROBABILITY = Kind("a number from 0 to 1", {"type": "number", "minimum": 0, "maximum": 1}, _probability)
LANGUAGE = Kind("the code in a Wikipedia's address, such as en", {"type": "string"}, _language)
SOME_TYPES = Kind(f"one or more of {', '.join(TYPES)}", _STRINGS, _types)
FILES = Kind("the path of a table, or a list of them", _STRINGS, _files)
NAMES = Kind("a name, or a list of them", _STRINGS, _names)
COLUMNS_BY_ROLE = Kind(
    "roles with their columns, such as name=Company",
    {"type": "object", "additionalProperties": _STRINGS},
    _entity_columns,
)


class Option(NamedTuple):
    """On the command line it is spelt `flag`, or else as its name with hyphens, and `metavar` stands for its value."""

    default: Any
    kind: Kind
    help: str
    metavar: str | None = None
    flag: str | None = None

    def read(self, name: str, value: Any) -> Any:
        """The value in its one form. None stands for the default. Raises `OptionError`."""
        try:
            return self.default if value is None else self.kind.read(value)
        except (ValueError, OverflowError) as error:
            problem = (
                f"is wrong: {error}" if error.args else f"must be {self.kind.expected}, not {value!r:.60}."
            )
            raise OptionError(name, problem) from None


def option(default: Any, kind: Kind, help: str, metavar: str | None = None, flag: str | None = None) -> Any:
    return field(default=default, metadata={"option": Option(default, kind, help, metavar, flag)})


@cache
def options_of(group: type) -> dict[str, Option]:
    """The options of `LinkOptions` or `OpenOptions`, by name."""
    return {each.name: each.metadata["option"] for each in fields(group)}


def among(group: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the given values that are options of the group."""
    return {name: given[name] for name in options_of(group) if name in given}


class _Checked:
    def __post_init__(self) -> None:
        group: type = type(self)
        for name, each in options_of(group).items():
            if (value := getattr(self, name)) is not each.default:
                object.__setattr__(self, name, each.read(name, value))


@dataclass(frozen=True, kw_only=True)
class LinkOptions(_Checked):
    """The options of one call."""

    top: int = option(0, COUNT, "List this many candidates for each mention.", "K")
    explain: bool = option(False, FLAG, "Give the evidence for each answer.")
    concepts: bool = option(False, FLAG, "Find concepts as well as names.")
    threshold: float = option(DEFAULT_THRESHOLD, PROBABILITY, "Higher finds fewer, surer mentions.", "P")
    types: tuple[str, ...] = option(
        (), SOME_TYPES, f"Keep only links of these types, joined by commas: {', '.join(TYPES)}.", "TYPES"
    )
    titles_in: str | None = option(None, LANGUAGE, "Also give each article's title in this language.", "LANG")
    about: bool = option(False, FLAG, "Give each document's entities, the most salient first.")


ONLY_FOR_TEXTS = ("concepts", "about")
"""The options that make no sense where a cell is one name."""


def match_options(given: Mapping[str, Any]) -> LinkOptions:
    options = LinkOptions(**given)
    for name in ONLY_FOR_TEXTS:
        if getattr(options, name):
            raise OptionError(name, "is for linking texts, and not for matching names.")
    return options


@dataclass(frozen=True)
class OpenOptions(_Checked):
    """The user's own files, which a linker is opened with. HTTP takes them from `liel serve`, never from a request."""

    entities: tuple[Path, ...] = option((), FILES, "A table of your own entities, by name.", "FILE")
    corrections: tuple[Path, ...] = option(
        (), FILES, "A table of texts that always, or never, link: text, entity. Later tables win.", "FILE"
    )
    only: tuple[Path, ...] = option(
        (), FILES, "A table of the entities to link to, and no others: entity.", "FILE"
    )
    wiki: bool = option(True, FLAG, "Link to the wiki too, or to your own entities alone.")
    entity_columns: tuple[tuple[str, str], ...] = option(
        (),
        COLUMNS_BY_ROLE,
        f"Which column of your entities has a role: {', '.join(ROLES)}.",
        "ROLE=COLUMN",
        "--entity-column",
    )
    entity_fields: tuple[str, ...] = option(
        (),
        NAMES,
        "A fact to return with each link: description, latitude, longitude or a column of your entities.",
        "NAME",
        "--entity-field",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.entity_columns and not self.entities:
            raise OptionError("entity_columns", "names columns of `entities`, and none are given.")

    @property
    def files(self) -> list[Path]:
        """Every file that the options name."""
        names = [name for name, each in options_of(OpenOptions).items() if each.kind is FILES]
        return [file for name in names for file in getattr(self, name)]


def taking(*groups: type, without: Sequence[str] = ()) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature and docstring, for `help`, completion and spaCy."""

    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        added = [
            each.replace(annotation=each.empty)  # a field's type is narrower than what it accepts
            for group in groups
            for each in inspect.signature(group).parameters.values()
            if each.name not in without
        ]
        lines = [
            f"{name}: {each.help}"
            for group in groups
            for name, each in options_of(group).items()
            if name not in without
        ]
        function.__signature__ = signature.replace(parameters=[*named, *added])  # type: ignore[attr-defined]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        return function

    return spell_out
