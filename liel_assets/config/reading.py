"""Reading liel.toml."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from liel_assets.build.task import Settings
from liel_assets.config import values
from liel_assets.errors import LielError
from liel_assets.store.home import Home

FORMAT = 1

_SHARED_KEYS: dict[str, values.Reader] = {
    "mirror": values.mirror,
    "source": values.source,
    "date": values.release_date,
    "held_out_share": values.share,
    "context_links": values.count,
    "context_terms": values.count,
    "pmi_pages": values.count,
    "pmi_min_support": values.count,
    "sigma": values.sigma,
    "memory_limit": values.size,
    "threads": values.count,
}
"""Keys that a language takes from the top of the file unless it has its own."""

_HOME_KEYS: dict[str, values.Reader] = {
    "format": values.count,
    "train_on": values.language_code,
    "cron": values.text,
    "keep_releases": values.count,
    "celery_broker": values.text,
    "languages": values.table,
}
_LANGUAGE_KEYS: dict[str, values.Reader] = {
    "dump": values.text,
    "partial": values.flag,
    "datasets": values.table,
    "bayes_dataset": values.text,
}


@dataclass(frozen=True)
class Language:
    """One language's source and settings. Without `dump`, it is downloaded."""

    code: str
    settings: Settings = field(default_factory=Settings)
    dump: Path | None = None
    mirror: str | None = None
    source: str = "dumps"
    date: str | None = None
    datasets: Mapping[str, Path] = field(default_factory=dict)
    bayes_dataset: str | None = None

    def describe_source(self) -> str:
        excerpt = " (an excerpt)" if self.settings.partial else ""
        if self.dump:
            return f"{self.dump}{excerpt}"
        kind = "monthly dump" if self.source == "dumps" else "content export"
        release = f"the {kind} of {self.date}" if self.date else f"the newest {kind}"
        return f"{release} from {self.mirror or 'Wikimedia'}{excerpt}"


@dataclass(frozen=True)
class Config:
    home: Home
    languages: Mapping[str, Language]
    train_on: str = "en"
    cron: str = "0 3 * * *"
    keep_releases: int = 2
    celery_broker: str | None = None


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
        return _read_config(home, tomllib.loads(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError as error:
        raise LielError(f"{home.config_file} is not valid TOML: {error}.") from None
    except LielError as error:
        raise LielError(f"{home.config_file}: {error}") from None


def read_value(name: str, reader: values.Reader, value: Any) -> Any:
    try:
        return reader(value)
    except values.Expected as expectation:
        raise LielError(f"{name} must be {expectation}, not {value!r}.") from None


def _read_config(home: Home, document: dict[str, Any]) -> Config:
    if type(document.get("format")) is int and document["format"] > FORMAT:
        raise LielError(f"format {document['format']} is from a newer liel than this one. Upgrade liel.")
    top = _read_table(document, _HOME_KEYS | _SHARED_KEYS, "")
    shared = {key: top.pop(key) for key in _SHARED_KEYS if key in top}
    top.pop("format", None)
    languages = {
        code: _read_language(home, code, table, shared) for code, table in top.pop("languages", {}).items()
    }
    return Config(home, languages, **top)


def _read_language(home: Home, code: str, table: Any, shared: dict[str, Any]) -> Language:
    read_value("The name after `languages.`", values.language_code, code)
    place = f"languages.{code}"
    table = read_value(f"`{place}`", values.table, table)
    given = shared | _read_table(table, _LANGUAGE_KEYS | _SHARED_KEYS, f"{place}.")
    settings = Settings(
        **{item.name: given.pop(item.name) for item in fields(Settings) if item.name in given}
    )
    if "dump" in given:
        given["dump"] = _locate(home, given["dump"])
    given["datasets"] = _read_datasets(home, given.get("datasets", {}), f"{place}.datasets")
    if "bayes_dataset" in given and given["bayes_dataset"] not in given["datasets"]:
        raise LielError(f"`{place}.bayes_dataset` must be one of the names under [{place}.datasets].")
    return Language(code, settings, **given)


def _read_datasets(home: Home, table: dict[str, Any], place: str) -> dict[str, Path]:
    seen: dict[str, str] = {}
    for name in table:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,80}", name):
            raise LielError(f"rename {name!r} under [{place}], using letters, digits, - and _ only.")
        # Neither Dagster's step names nor some file systems tell such names apart.
        if (other := seen.setdefault(name.lower().replace("-", "_"), name)) != name:
            raise LielError(f"`{other}` and `{name}` under [{place}] are too alike. Rename one.")
    return {
        name: _locate(home, read_value(f"`{place}.{name}`", values.text, path))
        for name, path in table.items()
    }


def _locate(home: Home, path: str) -> Path:
    return home.root / Path(path).expanduser()


def _read_table(table: dict[str, Any], readers: dict[str, values.Reader], place: str) -> dict[str, Any]:
    for key in table:
        if key not in readers:
            raise LielError(f"{place + key!r} is not a setting. {_advise(key, table[key], readers)}")
    return {key: read_value(f"`{place}{key}`", readers[key], value) for key, value in table.items()}


def _advise(key: str, value: Any, known: Mapping[str, object]) -> str:
    if key in _HOME_KEYS:
        return "Move it to the top of the file, above every [table]."
    if key in _LANGUAGE_KEYS:
        return "Move it under a language, such as [languages.es]."
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"Did you mean `{close[0]}`?"
    if isinstance(value, dict) and "languages" in known and len(key) <= 3:
        return f"Did you mean [languages.{key}]?"
    return f"The settings here are: {', '.join(sorted(known))}."
