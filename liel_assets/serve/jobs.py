"""The work that a request asks for, in a form that can be batched or sent to another process."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from liel_assets.documents import Document
from liel_assets.errors import LielError
from liel_assets.linking.linker import AutoLinker, Linker
from liel_assets.linking.sources.overlay import Overlay
from liel_assets.results import OWN, LinkedDocument
from liel_assets.serve.served import Served, loaded_overlay
from liel_assets.store.changes import Stamp, stamp
from liel_assets.store.folders import content_files
from liel_assets.store.home import KB_NAME, Home
from liel_assets.store.release import (
    AUTO,
    HISTORY_FILE,
    Release,
    built_languages,
    kept_release,
    read_history,
    wikipedia_releases,
)
from liel_assets.tables.wire import dump_json

MAX_BODY_BYTES = 2_000_000
MAX_DOCUMENTS = 10_000
MAX_MENTIONS = 20_000
MAX_TOP = 100
MENTION_SIZE = 50  # a given mention costs about as much as a sentence of this many characters

Result = TypeVar("Result")

# For each language and pinned release: the releases last seen, and their linker for each model.
_LINKERS: dict[tuple[Served, str, str | None], tuple[list[Release], dict[str, Linker]]] = {}
# Each open release's files as they were on opening, and the releases that the work under way has used.
_STAMPS: dict[Release, dict[str, Stamp]] = {}
_USED: set[Release] = set()


class RefusalError(Exception):
    """A request that gets an HTTP error status, and the cause."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause)
        self.status = status
        self.cause = cause


def check_mention_count(count: int) -> None:
    if count > MAX_MENTIONS:
        raise RefusalError(413, f"{count:,} mentions are over the limit of {MAX_MENTIONS:,}. Split the text.")


def current_linker(served: Served, lang: str, model: str = "joint", release: str | None = None) -> Linker:
    """The linker of the release that is published at this moment, unless another is named."""
    if served.is_catalogue_alone:
        lang, release = OWN, None
    releases = [] if served.is_catalogue_alone else _releases(served.home, lang, release)
    _USED.update(releases)
    opened, linkers = _LINKERS.get((served, lang, release), (None, {}))
    if opened != releases:
        # Requests under way keep the old linkers, whose files are unmapped when the last one ends.
        for key, (others, _) in list(_LINKERS.items()):
            if key[0] != served or not all(each.path.exists() for each in others):
                _LINKERS.pop(key, None)
        for pruned in [each for each in _STAMPS if not each.path.exists()]:
            del _STAMPS[pruned]
        linkers = {}
        _LINKERS[served, lang, release] = releases, linkers
    if model not in linkers:
        if lang == AUTO:
            linkers[model] = AutoLinker([current_linker(served, each.lang, model) for each in releases])
        elif releases:
            linkers[model] = _open(releases[0], model, loaded_overlay(served))
        else:
            linkers[model] = Linker.of_catalogue(loaded_overlay(served), model=model)
    return linkers[model]


def on_steady_files(work: Callable[[Served], Result], served: Served) -> Result:
    """`work(served)`, done again on freshly opened releases if their files were written to since opening.

    Mapped arrays show such writes at once, so an answer made from them could be anything.
    """
    for _ in range(2):
        _USED.clear()
        try:
            result = work(served)
        except Exception:
            if not _forget_rewritten():
                raise
        else:
            if not _forget_rewritten():
                return result
    raise RefusalError(503, "The release's files are being overwritten. Use `liel import` to replace one.")


def _open(release: Release, model: str, overlay: Overlay) -> Linker:
    folders = {release.path, release.models.parent}
    stamps = {str(path): stamp(path) for folder in folders for path in content_files(folder)}
    linker = Linker.of(release, model, overlay)
    _STAMPS.setdefault(release, stamps)
    return linker


def _forget_rewritten() -> bool:
    """Whether a release in use has changed on disk. If so, every linker will be opened again."""
    if all(stamp(path) == opened for each in _USED for path, opened in _STAMPS.get(each, {}).items()):
        return False
    _LINKERS.clear()
    _STAMPS.clear()
    _kept_release.cache_clear()
    return True


def _releases(home: Path, lang: str, release: str | None) -> list[Release]:
    if lang == AUTO:
        if release is not None:
            raise RefusalError(422, "A 'release' belongs to one language. Name that in place of auto.")
        return wikipedia_releases(home)
    try:
        return [_kept_release(home, lang, release, stamp(_history_file(home, lang)))]
    except LielError:
        if lang not in (built := built_languages(home)):
            raise RefusalError(
                404, f"The language {lang[:40]!r} is not built. Built: {', '.join(built)}."
            ) from None
        if release not in (None, *(kept := [each.id for each in read_history(home, lang).releases])):
            raise RefusalError(
                404, f"{lang} has no release {release!r:.80}. Kept: {', '.join(kept)}."
            ) from None
        raise


def _history_file(home: Path, lang: str) -> str:
    return str(Home(home).published / lang / HISTORY_FILE) if KB_NAME.fullmatch(lang) else ""


@lru_cache(256)
def _kept_release(home: Path, lang: str, release: str | None, history: Stamp) -> Release:
    """Read again only once the list of releases, the `history`, has another stamp."""
    return kept_release(home, lang, release)


def answerer(linker: Linker, linked: LinkedDocument) -> Linker:
    """The linker that gave these links, which under `auto` is that of their language."""
    return linker.linkers[linked.kb] if isinstance(linker, AutoLinker) and linked.kb else linker


def render_document(linker: Linker, linked: LinkedDocument) -> bytes:
    return dump_json(linked.to_dict())


@dataclass(frozen=True, slots=True)
class Job:
    """A document to link with the `options` of `Linker.link`, and how to `render` the reply."""

    lang: str
    model: str
    options: Mapping[str, Any]
    document: Document
    render: Callable[[Linker, LinkedDocument], bytes] = render_document
    release: str | None = None

    @property
    def size(self) -> int:
        """The work, counted in characters."""
        return len(self.document.text) + MENTION_SIZE * len(self.document.spans or ())

    @property
    def settings(self) -> Hashable:
        """What jobs must share to be run together."""
        return self.lang, self.release, self.model, *self.options.items()

    def run(self, served: Served) -> bytes:
        return run_together(served, [self])[0]


def run_together(served: Served, jobs: Sequence[Job]) -> list[bytes]:
    """The replies to jobs that share their `settings`."""
    first = jobs[0]
    linker = current_linker(served, first.lang, first.model, first.release)
    linked = linker.link_many([job.document for job in jobs], **first.options)
    return [job.render(answerer(linker, each), each) for job, each in zip(jobs, linked, strict=True)]
