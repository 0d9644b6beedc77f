"""The options of `liel build` that name the user's own files, as changes to liel.toml."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from liel_assets.catalogue.columns import open_catalogue
from liel_assets.catalogue.fields import needing_columns
from liel_assets.cli.options import click_option
from liel_assets.config import values
from liel_assets.config.reading import CATALOGUE_OPTIONS, Language
from liel_assets.errors import LielError
from liel_assets.options import OpenOptions, options_of
from liel_assets.store.home import KB_NAME, Home
from liel_assets.tables.reading import open_table
from liel_assets.wiki.names import is_known_wikipedia

OWN_OPTIONS = ("entities", "corrections", "labels", "language", "no_wiki", *CATALOGUE_OPTIONS)


def own_options(command: Callable[..., Any]) -> Callable[..., Any]:
    files: dict[str, Any] = {"metavar": "NAME=FILE", "multiple": True}
    options = (
        click.option("--entities", **files, help="Keep this table of your own entities. Repeatable."),
        *(click_option(name, options_of(OpenOptions)[name]) for name in CATALOGUE_OPTIONS),
        click.option(
            "--corrections", **files, help="Keep these texts that always, or never, link. Repeatable."
        ),
        click.option("--labels", **files, help="Learn from these documents with right links. Repeatable."),
        click.option("--language", metavar="LANG", help="The language of a wiki that is not a Wikipedia."),
        click.option("--no-wiki", is_flag=True, help="Build a catalogue alone."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def read_name(name: str) -> str:
    return values.read_value("A language, or a name of your own,", values.KbName, name.strip().lower())


def recorded_path(home: Home, name: str) -> str:
    """A path for liel.toml: relative if inside the home, so that the home can move."""
    path = Path(name).expanduser().absolute()
    path = path.parent.resolve() / path.name  # a link to the latest file stays a link
    root = home.root.resolve()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def own_changes(
    home: Home, names: Sequence[str], configured: Mapping[str, Language], options: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """The keys to set for each knowledge base that the options concern. `names` are those being built."""
    changes: dict[str, dict[str, Any]] = {}
    for key in ("entities", "corrections", "labels"):
        for option in options[key]:
            name, file = _name_and_file(key, option, names)
            if key == "corrections":  # a wrong file should be refused before a wiki is built for it
                open_table(Path(file).expanduser(), ("text", "entity"))
            keys = changes.setdefault(name, {})
            path = recorded_path(home, file)
            keys[key] = list(dict.fromkeys([*keys.get(key, ()), path]))
    _choose_columns(home, names, configured, options, changes)
    concerned = list(dict.fromkeys([*names, *changes]))
    if (options["language"] or options["no_wiki"]) and len(concerned) != 1:
        raise click.UsageError("--language and --no-wiki are for one knowledge base. Name it, and no other.")
    if options["language"]:
        code = values.read_value("--language", values.LanguageCode, options["language"].strip().lower())
        changes.setdefault(concerned[0], {})["language"] = code
    if options["no_wiki"]:
        changes.setdefault(concerned[0], {})["wiki"] = False
    for name in changes.keys() & configured.keys():
        if configured[name].wiki and options["no_wiki"]:
            raise LielError(
                f"{name} has a wiki, which --no-wiki would drop. Give the catalogue another name."
            )
        if configured[name].is_downloaded and not is_known_wikipedia(name):
            changes[name]["wiki"] = True  # or its entities would make it a catalogue alone
    return changes


def _choose_columns(
    home: Home,
    names: Sequence[str],
    configured: Mapping[str, Language],
    options: Mapping[str, Any],
    changes: dict[str, dict[str, Any]],
) -> None:
    """Add the columns to the changes of the catalogues that are given, or else of those being built, and try them."""
    columns, fields = options["entity_columns"], options["entity_fields"]
    concerned = [name for name in changes if "entities" in changes[name]]
    if (columns or fields) and not concerned:
        concerned = [name for name in names if name in configured and configured[name].entities]
        if not concerned:
            raise click.UsageError(
                "--entity-column and --entity-field need --entities, or the name of a knowledge base that has some. "
                "A wiki's own fields need no build: ask for them when you link."
            )
    for name in concerned:
        keys, before = changes.setdefault(name, {}), configured.get(name, Language())
        paths = [home.root / path for path in keys.get("entities", before.entities)]
        required = needing_columns(fields or before.entity_fields, has_wiki=True)
        open_catalogue(paths, columns or before.entity_columns, required=required)
        if columns:
            roles = {role: [column for its, column in columns if its == role] for role, _ in columns}
            keys["entity_columns"] = {
                role: each[0] if len(each) == 1 else each for role, each in roles.items()
            }
        if fields:
            keys["entity_fields"] = list(fields)


def _name_and_file(key: str, option: str, names: Sequence[str]) -> tuple[str, str]:
    name, _, file = option.partition("=")
    if file and KB_NAME.fullmatch(name.strip().lower()) and not Path(option).exists():
        return read_name(name), file
    if len(names) != 1:
        raise click.UsageError(f"--{key} takes NAME=FILE, such as en={key}.csv, not {option!r}.")
    return names[0], option
