"""`liel build`"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from liel_assets.build.outputs import Outputs
from liel_assets.build.parsers import needs_processes, starting_parsers
from liel_assets.cli.options import home_option, json_option
from liel_assets.cli.own_options import OWN_OPTIONS, own_changes, own_options, read_name, recorded_path
from liel_assets.compute.parallel import seldom_collecting
from liel_assets.config import values
from liel_assets.config.editing import Changes, record, record_contact
from liel_assets.config.reading import Config, load_config
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.locks import hold_languages
from liel_assets.store.release import current_release
from liel_assets.wiki.dump_files import find_dump_files

if TYPE_CHECKING:
    from liel_assets.defs.running import Builder

_READS_THE_SOURCE = ("release", "pages", "page_props", "entities", "catalogue", "labels", "corrections")


@click.command()
@click.argument("langs", metavar="[NAME]...", nargs=-1)
@click.option(
    "--dump", "dumps", metavar="NAME=PATH", multiple=True, help="Use a local export or folder of parts."
)
@own_options
@click.option("--download", is_flag=True, help="Go back to downloading from Wikimedia.")
@click.option("--mirror", metavar="URL", help="Download from this mirror of Wikimedia's dumps.")
@click.option("--partial", is_flag=True, help="These dumps are excerpts: every link target is an entity.")
@click.option(
    "--kb-only", is_flag=True, help="Skip training and evaluation; publish with the weights in use."
)
@click.option("--study", is_flag=True, help="Add the costly transfer table and ablation to the report.")
@click.option("--force", is_flag=True, help="Rebuild even what is up to date.")
@click.option("--accept-drop", is_flag=True, help="Publish even if size or accuracy has collapsed.")
@click.option("--republish", is_flag=True, help="Publish a release that was rolled back.")
@json_option
@home_option
def command(
    langs: Sequence[str],
    dumps: Sequence[str],
    download: bool,
    mirror: str | None,
    partial: bool,
    kb_only: bool,
    study: bool,
    as_json: bool,
    home: Path,
    **flags: Any,
) -> None:
    """Bring knowledge bases up to date: by default, all that liel.toml lists.

    A NAME such as es is that language's Wikipedia, and is downloaded unless --dump names it. Any other is your
    own, made of --dump, --entities or both. New names, sources and files are recorded in liel.toml.
    """
    if kb_only and study:
        raise click.UsageError("--study needs the training that --kb-only skips. Use one or the other.")
    place = Home(home.absolute())
    own = {name: flags.pop(name) for name in OWN_OPTIONS}
    changes = _changes(place, langs, dumps, download, mirror, partial, own)

    with hold_languages(place, changes, say):
        edit = record(place, changes)
        try:
            config = _with_contact(load_config(place), changes)
            builder = build(config, list(changes), [flag for flag in flags if flags[flag]], kb_only, study)
        except LielError:
            edit.undo(changes)
            raise
        edit.undo(_with_bad_sources(builder))
    builder.follow_training(changes)
    builder.link_collections(changes)
    if as_json:
        assets = [
            {"key": key, "status": status, "seconds": seconds}
            for key, (status, seconds) in builder.assets.items()
        ]
        failures = [{"key": failure.key, "error": failure.reason} for failure in builder.failures]
        click.echo(json.dumps({"assets": assets, **({"failures": failures} if failures else {})}))
    elif not builder.failures:
        _print_result(config, builder)
    raise_failures(builder)


def _with_contact(config: Config, langs: Iterable[str]) -> Config:
    """On a terminal, ask once who is downloading. Wikimedia may block requests that do not say."""
    downloads = any(lang in config.wikis and not config.wikis[lang].dump for lang in langs)
    is_known = config.contact is not None or os.environ.get("LIEL_CONTACT")
    if is_known or not (downloads and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return config
    say(
        "Wikimedia asks for a contact with each download, and may block those without. It is kept in liel.toml."
    )
    contact = click.prompt(
        "Your email address or web page (Enter for none)", "", show_default=False, err=True
    )
    record_contact(config.home, contact.strip())
    return load_config(config.home)


def say(message: str) -> None:
    click.echo(message, err=True)


def build(
    config: Config,
    langs: Sequence[str],
    flags: Sequence[str] = (),
    kb_only: bool = False,
    study: bool = False,
) -> "Builder":
    if "?" in str(config.home.root):
        raise LielError(f"Databases cannot be kept in {config.home.root}. Use a home without ? in its path.")
    for lang in langs:
        say(f"{lang}: building from {config.languages[lang].describe_source()}")
    if config.train_on not in (*config.languages, Config.model_fields["train_on"].default):
        say(f"train_on is {config.train_on}, which is not one of the languages, so nothing is trained.")
    with seldom_collecting(), _preparing(config, langs, "force" in flags):
        from liel_assets.defs.running import Builder

        builder = Builder(config, flags, say)
        builder.build(langs, kb_only=kb_only, study=study)
    return builder


def _preparing(config: Config, langs: Sequence[str], force: bool) -> AbstractContextManager[None]:
    """Start the parsers now, if the first run will need them."""
    first = next((name for name in config.in_build_order() if name in langs), None)
    if first and (language := config.languages[first]).dump and not config.celery_broker:
        with suppress(LielError, OSError):  # the run will report it
            is_new = force or not Outputs(config.home).matches_inputs(f"{first}/pages")
            if is_new and needs_processes(find_dump_files(language.dump).parts[0], language.settings):
                return starting_parsers(language.settings)
    return nullcontext()


def raise_failures(builder: "Builder") -> None:
    lines = [
        f"{failure.key} {'was refused' if failure.is_refusal else 'failed'}: {failure.reason}"
        for failure in builder.failures
    ]
    if lines:
        raise LielError("\n".join(lines))


def _changes(
    home: Home,
    langs: Sequence[str],
    dumps: Sequence[str],
    download: bool,
    mirror: str | None,
    partial: bool,
    own: dict[str, Any],
) -> Changes:
    """What the options ask of liel.toml, for each language to build."""
    local = _read_dumps(home, dumps)
    configured = load_config(home).languages if home.config_file.exists() else {}
    named = list(dict.fromkeys([*map(read_name, langs), *local]))
    files = own_changes(home, named, configured, own)
    chosen = [*named, *files] or _configured_languages(home)
    if own["no_wiki"] and (local or download or mirror):
        raise click.UsageError("--no-wiki takes no --dump or download.")
    if mirror is not None:
        values.read_value("--mirror", values.Mirror, mirror)
    if (download or mirror) and local.keys() >= set(chosen):
        raise click.UsageError("--dump and a download are two sources for the same language. Give one.")

    def source(lang: str) -> dict[str, Any]:
        if lang in local:
            return {"dump": local[lang], "partial": partial or None, "wiki": None}
        is_excerpt = partial and not local
        if download or mirror:
            return {"dump": None, "mirror": mirror, "partial": is_excerpt or None}
        return {"partial": True} if is_excerpt else {}

    return {lang: files.get(lang, {}) | source(lang) for lang in chosen}


def _read_dumps(home: Home, dumps: Sequence[str]) -> dict[str, str]:
    """Each knowledge base's path for liel.toml."""
    found: dict[str, str] = {}
    for option in dumps:
        code, _, name = option.partition("=")
        if not name:
            raise click.UsageError(f"--dump takes LANG=PATH, such as es=eswiki.xml.bz2, not {option!r}.")
        if (lang := read_name(code)) in found:
            raise click.UsageError(f"--dump names {lang} twice. Put its parts in one folder and give that.")
        find_dump_files(name)
        found[lang] = recorded_path(home, name)
    return found


def _configured_languages(home: Home) -> list[str]:
    config = load_config(home) if home.config_file.exists() else None
    if not config or not (config.languages or config.collections):
        raise LielError(
            f"{home.config_file} lists no language yet. Name one, as in `liel build es`, or try `liel demo`."
        )
    return list(config.languages)


def _with_bad_sources(builder: "Builder") -> set[str]:
    """The languages whose source would fail every later build. A broken download or a full disk would not."""
    return {
        failure.key.partition("/")[0]
        for failure in builder.failures
        if failure.is_refusal or (failure.is_bad_input and failure.key.partition("/")[2] in _READS_THE_SOURCE)
    }


def _print_result(config: Config, builder: "Builder") -> None:
    status = {key: status for key, (status, _) in builder.assets.items()}
    built = sum(each == "built" for each in status.values())
    say(f"Built {built} {'asset' if built == 1 else 'assets'} and reused {len(status) - built}.")
    for lang in config.languages:
        if f"{lang}/publish" in status:
            state = "published" if status[f"{lang}/publish"] == "built" else "unchanged at"
            click.echo(f"{lang}: {state} release {current_release(config.home.root, lang).id}")
    for name in config.collections:
        if f"collections/{name}" in status:
            click.echo(f"{name}: {config.home.work / 'collections' / name / '*.parquet'}")
    if "liel/report" in status and status.keys() & {f"{name}/publish" for name in config.wikis}:
        click.echo(f"Report: {config.home.report}")
