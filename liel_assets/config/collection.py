"""A table under `collections` in liel.toml. Its keys are the options of `liel link` or `liel match`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, create_model

from liel_assets.config import values
from liel_assets.errors import LielError
from liel_assets.options import FILES, ONLY_FOR_TEXTS, LinkOptions, OpenOptions, among, options_of

_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


def option_fields(group: type) -> dict[str, Any]:
    """The options of `LinkOptions` or `OpenOptions` as keys of liel.toml, for pydantic's `create_model`."""
    return {
        name: (
            values.Locations if option.kind is FILES else Annotated[Any, values.as_option(group, name)],
            option.default,
        )
        for name, option in options_of(group).items()
    }


_Options: Any = create_model(
    "Options",
    __config__=ConfigDict(extra="forbid", frozen=True, defer_build=True),
    **option_fields(OpenOptions),
    **option_fields(LinkOptions),
)


class Collection(_Options):
    """`path` names a table or is a glob, and may be relative to the home."""

    path: values.Text
    column: values.Text = "text"
    id_column: values.Text | None = None
    keep: Annotated[tuple[values.Text, ...], _ONE_OR_MORE] = ()

    match: values.Flag = False
    context: Annotated[tuple[values.Text, ...], _ONE_OR_MORE] = ()

    lang: values.Text
    model: values.Text = "joint"
    release: values.Text | None = None

    def check(self, key: str) -> None:
        """Refuse settings that do not go together. `key` is the collection's in liel.toml."""
        for name in ("id_column", "keep", *ONLY_FOR_TEXTS) if self.match else ("context",):
            if getattr(self, name):
                way = "without" if self.match else "with"
                raise LielError(f"`{key}.{name}` is only for a collection {way} `match = true`.")

    @property
    def opening(self) -> dict[str, Any]:
        """The arguments of `Linker.open`."""
        chosen = {"lang": self.lang, "model": self.model, "release": self.release}
        return chosen | among(OpenOptions, vars(self))

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `Linker.link`."""
        return among(LinkOptions, vars(self))
