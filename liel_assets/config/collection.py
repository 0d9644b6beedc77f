"""A table under `collections` in liel.toml. Its keys are the options of `liel link`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from liel_assets.config import values

_OPENING = {"lang", "model", "release", "entities", "corrections", "only", "wiki"}
_READING = {"path", "column", "id_column", "keep"}


def _type(name: str) -> str:
    from liel_assets.store.types import TYPES  # a build with nothing to do does without NumPy

    if name not in TYPES:
        raise ValueError(f"must be a list of {', '.join(TYPES)}, not {name!r}.")
    return name


_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Types = Annotated[list[Annotated[values.Text, AfterValidator(_type)]], _ONE_OR_MORE]
_Top = Annotated[int, Field(strict=True, ge=0), values.expects("a whole number, without quotes")]
_Probability = Annotated[float, Field(strict=True, ge=0, le=1), values.expects("a number from 0 to 1")]


class Collection(BaseModel):
    """`path` names a table or is a glob, and may be relative to the home."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    path: values.Text
    column: values.Text = "text"
    id_column: values.Text | None = None
    keep: Annotated[list[values.Text], _ONE_OR_MORE] = []

    lang: values.Text
    model: values.Text = "joint"
    release: values.Text | None = None
    entities: Annotated[list[values.Location], _ONE_OR_MORE] = []
    corrections: values.Location | None = None
    only: values.Location | None = None
    wiki: values.Flag = True

    top: _Top = 0
    explain: values.Flag = False
    concepts: values.Flag = False
    threshold: _Probability | None = None
    types: _Types | None = None
    titles_in: values.LanguageCode | None = None

    @property
    def opening(self) -> dict[str, Any]:
        """The arguments of `Linker.open`."""
        return self.model_dump(include=_OPENING)

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `Linker.link`."""
        return self.model_dump(exclude=_OPENING | _READING)
