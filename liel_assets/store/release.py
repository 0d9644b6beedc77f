"""Finding a language's published release. Standard library only: every `liel link` comes through here."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from liel_assets.errors import LielError
from liel_assets.store import folders
from liel_assets.store.home import KB_NAME, Home, default_home

__all__ = ["Release", "built_languages", "current_release", "default_home"]

AUTO = "auto"
"""In place of a knowledge base's name: each document's own language."""
FORMAT = 3
HISTORY_FILE = "current.json"
DETAILS_FILE = "release.json"
LINKING_PARTS = ("index", "models", "own")
"""The folders of a release that linking reads, and that a migration replaces."""


@dataclass(frozen=True)
class Release:
    """A knowledge base, its index and its weights, published together in one folder that never changes."""

    id: str
    lang: str
    path: Path

    @property
    def index(self) -> Path:
        """Like `models` and `own`, it is always in the current format: an older release is migrated on first use."""
        return self._current_format() / "index"

    @property
    def models(self) -> Path:
        return self._current_format() / "models"

    @property
    def held_out(self) -> Path:
        """Absent from a release built with `--kb-only`."""
        return self.path / "held_out"

    @property
    def database(self) -> Path:
        return self.path / "kb.duckdb"

    @property
    def own(self) -> Path:
        """The user's catalogue, corrections and what labels taught. Absent where there are none."""
        return (self._current_format() if (self.path / "own").exists() else self.path) / "own"

    @property
    def has_wiki(self) -> bool:
        """A knowledge base may be a catalogue alone."""
        return (self.path / "index").exists() or not (self.path / "own").exists()

    @property
    def home(self) -> Path:
        return self.path.parents[2]

    @property
    def migration(self) -> Path:
        """Where the migrated parts of an older release go."""
        return self.path.with_name(f"{self.path.name}.format-{FORMAT}")

    def _current_format(self) -> Path:
        try:
            is_old = json.loads((self.path / DETAILS_FILE).read_bytes())["format"] < FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            return self.path  # still being written, or damaged, which `check` reports
        if not is_old:
            return self.path
        from liel_assets.migration.releases import migrated

        return migrated(self)

    def files(self) -> dict[str, Path]:
        """Each file by its name in the release. Of an older release, the migrated parts replace the old."""
        migrated = self._current_format()
        return {
            name: path
            for folder in dict.fromkeys((self.path, migrated))
            for path in folders.content_files(folder)
            if not (name := path.relative_to(folder).as_posix()).startswith(LINKING_PARTS)
            or folder == migrated
        }

    def check(self, *, verify: bool = False) -> Self:
        """Refuse a release in which a file that linking reads is missing, cut or rewritten.

        It takes milliseconds, since large files are sampled. `verify` reads them whole.
        """
        _refuse_damage(self.path, verify, f"Run `liel build {self.lang}`, or import the release again.")
        if (folder := self._current_format()) != self.path:
            _refuse_damage(folder, verify, f"Delete {folder}, which liel then makes again.")
        return self

    def details(self) -> dict[str, Any]:
        """When it was published, from what, and its figures."""
        return _read_record(self.path / DETAILS_FILE, self.lang)


def _refuse_damage(folder: Path, verify: bool, advice: str) -> None:
    read = (*LINKING_PARTS, DETAILS_FILE)
    if damaged := folders.damaged_files(folder, verify=verify, remember=False, only=read):
        state = "damaged" if (folder / damaged[0]).exists() else "missing, so the release is damaged"
        raise LielError(f"{folder / damaged[0]} is {state}. {advice}")


@dataclass(frozen=True)
class History:
    """The releases that are kept, the current one first, and the `origin` of each that was rolled back."""

    releases: list[Release] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    is_rolled_back: bool = False


class DamagedRecordError(LielError):
    """A release's record cannot be read. Building again replaces it."""


def _read_record(path: Path, lang: str) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        is_newer = record["format"] > FORMAT
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedRecordError(f"{path} is missing or damaged. Run `liel build {lang}`.") from error
    if is_newer:
        raise LielError(
            f"{path} has format {record['format']}, from a newer liel; this one reads format {FORMAT}. "
            "Upgrade liel."
        )
    return record


def read_history(home: Path, lang: str) -> History:
    folder = Home(Path(home)).published / lang
    if not (KB_NAME.fullmatch(lang) and (folder / HISTORY_FILE).exists()):
        return History()
    record = _read_record(folder / HISTORY_FILE, lang)
    try:
        releases = [Release(entry["id"], lang, folder / entry["folder"]) for entry in record["releases"]]
        return History(releases, record["withdrawn"], record.get("is_rolled_back", False))
    except (KeyError, TypeError) as error:
        raise DamagedRecordError(f"{folder / HISTORY_FILE} is damaged. Run `liel build {lang}`.") from error


def built_languages(home: Path) -> list[str]:
    return sorted(path.parent.name for path in Home(Path(home)).published.glob(f"*/{HISTORY_FILE}"))


def current_release(home: Path, lang: str) -> Release:
    """The release that answers for `lang` now."""
    releases = read_history(home, lang).releases
    if not releases:
        raise LielError(_describe_unbuilt(Path(home), lang))
    if releases[0].details().get("id") != releases[0].id:  # reading them also refuses a newer format
        raise DamagedRecordError(
            f"{releases[0].path / DETAILS_FILE} or the {HISTORY_FILE} above it is damaged: they name "
            f"different releases. Run `liel build {lang}`."
        )
    return releases[0]


def kept_release(home: Path, lang: str, release_id: str | None) -> Release:
    """The release with this id, or the current one for None."""
    current = current_release(home, lang)
    if release_id in (None, current.id):
        return current
    kept = {release.id: release for release in read_history(home, lang).releases}
    if release_id not in kept:
        raise LielError(f"{lang} has no release {release_id!r} in {home}. Kept there: {', '.join(kept)}.")
    kept[release_id].details()
    return kept[release_id]


def wikipedia_releases(home: Path) -> list[Release]:
    """The current releases that `auto` chooses from: those named for their language or their Wikipedia."""
    releases = [current_release(home, name) for name in built_languages(home)]
    wikipedias = list(filter(_is_wikipedia, releases))
    if not wikipedias:
        raise LielError(f"No Wikipedia is built in {home}. Run `liel build LANG`.")
    return wikipedias


def _is_wikipedia(release: Release) -> bool:
    if not release.has_wiki:
        return False
    try:
        about = json.loads((release.path / "index" / "index.json").read_bytes())
        from liel_assets.text.titles import wikipedia_url  # it loads NumPy, which an idle build does without

        return release.lang == about["lang"] or about.get("article_url") == wikipedia_url(release.lang)
    except (OSError, ValueError, KeyError):
        return True  # opening the index reports the damage


def _describe_unbuilt(home: Path, lang: str) -> str:
    built = built_languages(home)
    others = f" Built there: {', '.join(built)}." if built else ""
    if not KB_NAME.fullmatch(lang):
        return f"{lang!r} is not a language code, such as es; it is not built in {home}.{others}"
    demo = Home(home).demo.root
    sample = f" To use the sample, add `--home {demo}`." if lang in built_languages(demo) else ""
    return f"{lang} is not built in {home}. Run `liel build {lang}`.{others}{sample}"
