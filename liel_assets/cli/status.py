"""`liel status`"""

import json
from pathlib import Path
from typing import Any

import click

from liel_assets.cli.options import home_option, json_option
from liel_assets.config.reading import Language, load_config
from liel_assets.linking.weights import weights_in_words
from liel_assets.store.folders import damaged_files
from liel_assets.store.home import Home
from liel_assets.store.release import DamagedRecordError, built_languages, current_release, read_history
from liel_assets.text.grids import aligned_grid


@click.command()
@click.option("--verify", is_flag=True, help="Read every file of each release, and fail if one is damaged.")
@json_option
@home_option
def command(verify: bool, as_json: bool, home: Path) -> None:
    """Show what is built, and from what."""
    place = Home(home.absolute())
    configured = load_config(place).languages if place.config_file.exists() else {}
    langs = dict.fromkeys([*configured, *built_languages(place.root)])
    status = {lang: _describe(place, lang, configured.get(lang), verify) for lang in langs}
    if as_json:
        click.echo(json.dumps(status, indent=2))
    else:
        _show(status, home, verify)
    if verify and any(state.get("damaged") for state in status.values()):
        raise SystemExit(1)


def _show(status: dict[str, dict[str, Any]], home: Path, verify: bool) -> None:
    place = Home(home.absolute())
    for lang, state in status.items():
        click.echo("\n".join(_lines(lang, state)))
        if verify and state["release"] and not state["damaged"]:
            click.echo("  Every file has its checksum.")
    if not status:
        click.echo(f"Nothing is built in {home}. Run `liel build LANG`, or `liel demo` for the sample.")
    if built_languages(place.demo.root):
        click.echo(f"The sample has its own home: add `--home {Home(home).demo.root}`.")
    if place.report.exists():
        click.echo(f"Report: {place.report}")


def _describe(home: Home, lang: str, language: Language | None, verify: bool) -> dict[str, Any]:
    state = {"release": None, "database": None, "configured_source": language and language.describe_source()}
    try:
        return state | _describe_release(home, lang, verify)
    except DamagedRecordError:
        return state | {"damaged": ["its record"]}


def _describe_release(home: Home, lang: str, verify: bool) -> dict[str, Any]:
    history = read_history(home.root, lang)
    if not history.releases:
        return {}
    release, *older = history.releases
    details, damaged = current_release(home.root, lang).details(), damaged_files(release.path, verify=verify)
    if not damaged and (migration := release.models.parent) != release.path:
        damaged = [str(migration / name) for name in damaged_files(migration, verify=verify)]
    figures = details.get("figures", {})
    return {
        "release": release.id,
        "database": str(release.database) if release.database.exists() else None,
        "own_entities": figures.get("catalogue", {}).get("rows"),
        "corrections": figures.get("corrections"),
        "labels": figures.get("labels"),
        "published": details.get("published"),
        "source": details.get("source"),
        "partial": details.get("partial", False),
        "entities": figures.get("entities", {}).get("rows"),
        "articles": figures.get("entities", {}).get("articles"),
        "skipped_pages": figures.get("pages", {}).get("skipped_pages"),
        "resolved_share": figures.get("links", {}).get("resolved_share"),
        "typed_share": figures.get("types", {}).get("typed_share"),
        "weights": {} if damaged or not release.has_wiki else weights_in_words(release.models),
        "previous": [release.id for release in older],
        "rolled_back": history.is_rolled_back,
        "damaged": damaged,
    }


def _lines(lang: str, state: dict[str, Any]) -> list[str]:
    if state.get("damaged"):
        return [
            f"{lang}: damaged ({state['damaged'][0]}). Run `liel build {lang}` or `liel rollback {lang}`."
        ]
    if not state["release"]:
        return [f"{lang}: not built. `liel build {lang}` builds it from {state['configured_source']}."]
    rows = [("source", f"{state['source']}{' (an excerpt)' if state['partial'] else ''}")] * bool(
        state["source"]
    )
    if state["entities"] is not None:
        rows.append(("entities", f"{state['entities']:,}, of which {state['articles']:,} are articles"))
        rows.append(("links", f"{state['resolved_share']:.0%} resolve"))
    if state["typed_share"] is not None:
        rows.append(("types", f"{state['typed_share']:.0%} of entities have one"))
    if state["skipped_pages"]:
        rows.append(("skipped", f"{state['skipped_pages']:,} malformed pages"))
    if state["own_entities"]:
        rows.append(("catalogue", f"{state['own_entities']:,} own entities"))
    for name in ("corrections", "labels"):
        if facts := state[name]:
            rows.append((name, f"{facts['rows']:,}. {facts.get('note', '')}".strip(". ")))
    rows += [("database", state["database"])] * bool(state["database"])
    rows += [("weights", f"{model}: {origin}") for model, origin in state["weights"].items()]
    rows += [("previous", release) for release in state["previous"]]
    rolled_back = ", restored by a rollback" if state["rolled_back"] else ""
    heading = f"{lang}: release {state['release']}, published {state['published']}{rolled_back}"
    return [heading, *aligned_grid([("", *row) for row in rows])]
