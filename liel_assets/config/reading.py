"""What liel.toml may hold, and reading it."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, InstanceOf, ValidationError, model_validator

from liel_assets.build.task import Settings
from liel_assets.config import values
from liel_assets.config.collection import Collection
from liel_assets.errors import LielError
from liel_assets.options import EntityColumns, OpenOptions
from liel_assets.store.home import Home
from liel_assets.store.release import AUTO
from liel_assets.wiki.names import is_known_wikipedia, may_be_wikipedia

FORMAT = 1
OWN_ASSETS = {"catalogue": "entities", "labels": "labels", "corrections": "corrections"}
"""The assets that are made of the user's files, each with the key that names those."""
CATALOGUE_OPTIONS = ("entity_columns", "entity_fields")
"""The keys that say how `entities` are read."""


class TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Inherited(TomlTable):
    """What a language takes from the top of the file unless it has its own."""

    mirror: values.Mirror | None = None
    source: values.DumpKind = "dumps"
    date: values.DumpDate | None = None
    language_links: values.Flag = True
    held_out_share: values.Share = Settings.held_out_share
    context_links: values.Count = Settings.context_links
    context_terms: values.Count = Settings.context_terms
    pmi_pages: values.Count = Settings.pmi_pages
    pmi_min_support: values.Count = Settings.pmi_min_support
    sigma: values.Sigma = Settings.sigma
    check_disk: values.Flag = True
    memory_limit: values.Size | None = None
    threads: values.Count | None = None


class Language(Inherited):
    """A table under `languages`. Without `dump`, a Wikipedia is downloaded, and any other is its `entities` alone."""

    dump: values.Location | None = None
    partial: values.Flag = Settings.partial
    datasets: Annotated[dict[values.AssetName, values.Location], values.DISTINCT_NAMES] = {}
    bayes_dataset: values.Text | None = None
    language: values.LanguageCode | None = None
    wiki: values.Flag = True
    entities: values.Locations = ()
    entity_columns: Annotated[EntityColumns, values.as_option(OpenOptions, "entity_columns")] = ()
    entity_fields: Annotated[tuple[str, ...], values.as_option(OpenOptions, "entity_fields")] = ()
    labels: values.Locations = ()
    corrections: values.Locations = ()

    @model_validator(mode="after")
    def _names_only_what_it_has(self) -> Self:
        if self.bayes_dataset and self.bayes_dataset not in self.datasets:
            raise ValueError("has a `bayes_dataset` that is not one of the names in its `datasets`.")
        for key in CATALOGUE_OPTIONS:
            if getattr(self, key) and not self.entities:
                raise ValueError(f"has `{key}`, but no `entities` for them.")
        return self

    @property
    def benchmarks(self) -> dict[str, Path]:
        """The datasets to score. One that weights were searched on would flatter them."""
        return {name: path for name, path in self.datasets.items() if name != self.bayes_dataset}

    @property
    def bayes_data(self) -> Path | None:
        return self.datasets[self.bayes_dataset] if self.bayes_dataset else None

    @property
    def settings(self) -> Settings:
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})

    @property
    def is_downloaded(self) -> bool:
        return self.wiki and not self.dump

    @property
    def own_files(self) -> dict[str, tuple[Path, ...]]:
        """The user's files, by the asset that they make."""
        return {asset: paths for asset, key in OWN_ASSETS.items() if (paths := getattr(self, key))}

    def describe_source(self) -> str:
        if not self.wiki:
            return ", ".join(map(str, self.entities))
        excerpt = " (an excerpt)" if self.partial else ""
        if self.dump:
            return f"{self.dump}{excerpt}"
        kind = "monthly dump" if self.source == "dumps" else "content export"
        dump = f"the {kind} of {self.date}" if self.date else f"the newest {kind}"
        return f"{dump} from {self.mirror or 'Wikimedia'}{excerpt}"


class File(Inherited):
    """The top of the file."""

    format: values.Count = FORMAT
    train_on: values.KbName = "en"
    cron: values.Text = "0 3 * * *"
    keep_releases: values.Count = 2
    celery_broker: values.Text | None = None
    contact: Annotated[str, Field(strict=True), values.expects("text in quotes")] | None = None
    languages: Annotated[dict[values.KbName, Language], values.DISTINCT_NAMES] = {}
    collections: Annotated[dict[values.AssetName, Collection], values.DISTINCT_NAMES] = {}


class Config(File):
    """A home's liel.toml, with each language's inherited values filled in."""

    home: InstanceOf[Home]

    @property
    def wikis(self) -> dict[str, Language]:
        """The knowledge bases that are more than a catalogue."""
        return {name: language for name, language in self.languages.items() if language.wiki}

    def linked_to(self, collection: str) -> list[str]:
        """The knowledge bases of this file that a collection may link to."""
        return [kb for kb in self.languages if self.collections[collection].lang in (kb, AUTO)]

    def in_build_order(self) -> list[str]:
        """The training language comes first, since the others choose among its models."""
        return sorted(self.languages, key=lambda name: name != self.train_on)


def load_config(home: Home) -> Config:
    if not home.config_file.exists():
        raise LielError(
            f"There is no {home.config_file}. `liel build LANG --home {home.root}` writes one; "
            "`liel demo` builds the sample."
        )
    return parse_config(home, read_config_text(home))


def read_config_text(home: Home) -> str:
    try:
        return home.config_file.read_bytes().decode()
    except UnicodeDecodeError:
        raise LielError(f"{home.config_file} is not UTF-8 text. Save it as UTF-8.") from None


def parse_config(home: Home, text: str) -> Config:
    try:
        return _validate(home, tomllib.loads(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError as error:
        raise LielError(f"{home.config_file} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise LielError(f"{home.config_file}: {_explain(error.errors()[0])}") from None
    except LielError as error:
        raise LielError(f"{home.config_file}: {error}") from None


def _validate(home: Home, document: dict[str, Any]) -> Config:
    if type(document.get("format")) is int and document["format"] > FORMAT:
        raise LielError(f"format {document['format']} is from a newer liel than this one. Upgrade liel.")
    file = File.model_validate(document, context=home.root)
    for name, collection in file.collections.items():
        collection.check(f"collections.{name}")
    inherited = {key: value for key, value in file if key in Inherited.model_fields}
    languages = {
        name: language.model_copy(
            update={key: inherited[key] for key in inherited.keys() - language.model_fields_set}
            | {"wiki": _has_wiki(name, language)}
        )
        for name, language in file.languages.items()
    }
    return Config.model_construct(None, **dict(file) | {"home": home, "languages": languages})


def _has_wiki(name: str, language: Language) -> bool:
    """Only a Wikipedia is ever downloaded. A name that merely looks like a code is one unless it has entities."""
    has_wiki = language.wiki
    if "wiki" not in language.model_fields_set and language.entities and not language.dump:
        has_wiki = is_known_wikipedia(name)
    if has_wiki and not language.dump and not (may_be_wikipedia(name) and language.language in (None, name)):
        raise LielError(
            f"{name} is not the code in a Wikipedia's address, such as es, or has another `language`. "
            "To build a knowledge base of your own under that name, give it a dump or entities."
        )
    if not has_wiki and (not language.entities or language.dump or language.datasets):
        raise LielError(
            f"`languages.{name}` has no wiki, so it needs `entities`, and takes no `dump` or `datasets`."
        )
    return has_wiki


def _explain(error: Mapping[str, Any]) -> str:
    place = [str(key) for key in error["loc"] if key != "[key]"]
    name = f"{'The name ' if '[key]' in error['loc'] else ''}`{'.'.join(place)}`"
    if error["type"] == "extra_forbidden":
        return f"{name} is not a setting. {_advise(place, error['input'])}"
    if error["type"] == "missing":
        return f"{name} is missing."
    if error["type"] in ("dict_type", "model_type"):
        return f"{name} must be a table of names and values, not {error['input']!r}."
    return f"{name} {error['msg'].removeprefix('Value error, ')}"


def _advise(place: list[str], value: Any) -> str:
    """What to do about an unknown key, at the top or in a table such as `languages.es`."""
    key, is_top = place[-1], len(place) == 1
    table = File if is_top else File.model_fields[place[0]].annotation.__args__[-1]  # type: ignore[union-attr]
    if key in File.model_fields:
        return "Move it to the top of the file, above every [table]."
    if key in Language.model_fields and not (key == "language" and isinstance(value, dict)):
        return "Move it under a language, such as [languages.es]."
    if close := difflib.get_close_matches(key.lower(), table.model_fields, n=1):
        return f"Did you mean `{close[0]}`?"
    if isinstance(value, dict) and is_top and len(key) <= 3:
        return f"Did you mean [languages.{key}]?"
    return f"The settings here are: {', '.join(sorted(table.model_fields))}."
