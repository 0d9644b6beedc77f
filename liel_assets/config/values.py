"""The kinds of value in liel.toml: pydantic types that say in plain words what they expect."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from liel_assets.errors import LielError
from liel_assets.options import OptionError, options_of
from liel_assets.store.home import KB_NAME, LANGUAGE_CODE


def expects(expectation: str) -> WrapValidator:
    """Replaces pydantic's account of a wrong value. It goes last in an `Annotated`."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"must be {expectation}, not {value!r}.") from None

    return WrapValidator(validate)


def as_option(group: type, name: str) -> PlainValidator:
    """Reads a value as every other interface reads this option of `LinkOptions` or `OpenOptions`."""

    def validate(value: Any) -> Any:
        try:
            return options_of(group)[name].read(name, value)
        except OptionError as error:
            raise ValueError(error.problem) from None

    return PlainValidator(validate)


def read_value(name: str, kind: Any, value: Any) -> Any:
    """Validate a value from outside the file, such as an option of a command."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise LielError(f"{name} {error.errors()[0]['ctx']['error']}") from None


def _bytes(size: Any) -> int | None:
    match = re.fullmatch(r"\s*(\d{1,6}(?:\.\d+)?)\s*([mgt])(i?)b?\s*", str(size), re.IGNORECASE)
    if match is None:
        return None
    return int(float(match[1]) * (1024 if match[3] else 1000) ** ("mgt".index(match[2].lower()) + 2))


def _in_home(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / path.expanduser()


def _mirror(url: str) -> str:
    from liel_assets.wiki.mirror import check_mirror  # a local build does without the HTTP library

    return check_mirror(url)


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,80}", name):
        raise ValueError("cannot name an asset: rename it, using letters, digits, - and _ only.")
    return name


def _unreserved(name: str) -> str:
    if name.replace("-", "_") in ("auto", "all", "all_with_study", "collections", "liel", "own", "rest"):
        raise ValueError(f"cannot be {name!r}, which liel itself uses. Choose another name.")
    return name


def _distinct(table: dict[str, Any]) -> dict[str, Any]:
    seen: dict[str, str] = {}
    for name in table:
        if (other := seen.setdefault(name.lower().replace("-", "_"), name)) != name:
            raise ValueError(f"has `{other}` and `{name}`, which are too alike. Rename one.")
    return table


Text = Annotated[str, Field(strict=True, pattern=r"\S"), expects("text in quotes")]
Flag = Annotated[bool, Field(strict=True), expects("true or false, without quotes")]
Count = Annotated[int, Field(strict=True, gt=0), expects("a whole number above 0, without quotes")]
Share = Annotated[float, Field(strict=True, ge=0, lt=1), expects("a number from 0 to below 1, such as 0.05")]
Sigma = Annotated[
    Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] | Literal["auto"],
    expects('a number above 0, or "auto"'),
]
Size = Annotated[int, Field(gt=0), BeforeValidator(_bytes), expects('a size such as "3GB" or "512MB"')]
DumpDate = Annotated[
    str,
    BeforeValidator(lambda value: date.fromisoformat(str(value)).strftime("%Y%m%d")),
    expects('a date such as "2026-12-01"'),
]
DumpKind = Annotated[Literal["dumps", "content"], expects('"dumps" or "content"')]
Mirror = Annotated[Text, AfterValidator(_mirror)]
LanguageCode = Annotated[
    str,
    Field(pattern=f"^{LANGUAGE_CODE.pattern}$"),
    expects("the code in a Wikipedia's address, in lower case, such as es or zh-yue"),
]
KbName = Annotated[
    str,
    Field(pattern=f"^{KB_NAME.pattern}$"),
    expects("the code in a Wikipedia's address, such as es or zh-yue, or 2 to 40 of a-z, 0-9, - and _"),
    AfterValidator(_unreserved),
]
Location = Annotated[
    Path,
    BeforeValidator(TypeAdapter(Text).validate_python),
    AfterValidator(_in_home),
    expects("a path in quotes"),
]
"""A path, which may be relative to the file."""
Locations = Annotated[
    tuple[Location, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    expects("a path in quotes, or a list of them"),
]
AssetName = Annotated[str, AfterValidator(_name)]
DISTINCT_NAMES = AfterValidator(_distinct)
"""For a table whose keys name assets: neither Dagster's steps nor some file systems tell `a-b` from `A_b`."""
