"""How a KB's outputs stand to its releases: what is unpublished, what was withdrawn, and what to compare with."""

from dataclasses import fields

from liel_assets.build.outputs import Outputs
from liel_assets.build.task import Settings
from liel_assets.config.reading import CATALOGUE_OPTIONS, OWN_ASSETS, Config
from liel_assets.defs.checks import Figures
from liel_assets.defs.recipes import own_versions
from liel_assets.store.changes import digest
from liel_assets.store.folders import damaged_files
from liel_assets.store.publishing import readable_details, readable_history
from liel_assets.store.release import Release

TABLES = ("index", "database")
TRAINED = ("held_out", "weights", "evaluation")
STAYS_ROLLED_BACK = (
    "stays rolled back until its dump, files or settings change, or `liel build {} --republish`"
)
_ALWAYS_IN_ORIGIN = {
    *("partial", "held_out_share", "context_links", "context_terms", "pmi_pages", "pmi_min_support", "sigma")
}


def release_in_use(config: Config, kb: str) -> Release | None:
    return next(iter(readable_history(config.home.root, kb).releases), None)


def assets_to_publish(config: Config, kb: str) -> list[str]:
    """By name. Weights and scores from another index never join this one: it goes out with the weights in use."""
    language, outputs = config.languages[kb], Outputs(config.home)
    is_trained = language.wiki and all(outputs.matches_inputs(f"{kb}/{name}") for name in TRAINED)
    return [*(TABLES if language.wiki else ()), *(TRAINED if is_trained else ()), *language.own_files]


def built_versions(config: Config, kb: str) -> dict[str, str | None]:
    """What a release made now would record of its parts. Scores are none."""
    names = [name for name in assets_to_publish(config, kb) if name != "evaluation"]
    return {name: Outputs(config.home).version(f"{kb}/{name}") for name in names}


def unpublished(config: Config, kb: str) -> set[str]:
    """The parts in which the current release differs from the outputs. If it cannot be used, that is all."""
    current, built = release_in_use(config, kb), built_versions(config, kb)
    if not current or damaged_files(current.path) or current.has_wiki != config.languages[kb].wiki:
        return {*TABLES, *built}
    published = readable_details(current).get("versions", {})
    return {name for name in (*built, *OWN_ASSETS) if built.get(name) != published.get(name)}


def recent_figures(config: Config, kb: str) -> list[Figures]:
    """The figures of recent releases, newest first."""
    if not (current := release_in_use(config, kb)):
        return []
    details = readable_details(current)
    figures = details.get("figures", {})
    if details.get("format") == 1 and current.database.exists() and not damaged_files(current.path):
        from liel_assets.migration.figures import unrecorded_figures

        for asset, facts in unrecorded_figures(current.database, current.lang).items():
            figures[asset] = {"rows": 0} | facts | figures.get(asset, {})
    return [figures, *details.get("earlier_figures", ())]


def is_withdrawn(config: Config, kb: str) -> bool:
    """Whether a rollback has withdrawn what a build would publish."""
    withdrawn = readable_history(config.home.root, kb).withdrawn
    return bool(withdrawn) and origin(config, kb) in withdrawn


def origin(config: Config, kb: str) -> str:
    """What a rollback withdraws: this dump with these settings and files, whatever the code or the weights.

    Origins are stored, so a setting that is added to liel counts only where it differs from its default.
    """
    language = config.languages[kb]
    settings = {
        field.name: value
        for field in fields(Settings)
        if (value := getattr(language, field.name)) != field.default or field.name in _ALWAYS_IN_ORIGIN
    }
    settings |= {"memory_limit": None, "threads": None, **own_versions(language.own_files)}
    settings |= {name: value for name in CATALOGUE_OPTIONS if (value := getattr(language, name))}
    source = Outputs(config.home).manifest(f"{kb}/release")
    return digest(source and (source.recipe.settings.get("lasting_version") or source.version), settings)
