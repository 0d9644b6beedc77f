"""The work that a request asks for, in a form that can be batched or sent to another process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liel_assets.errors import LielError
from liel_assets.linking.documents import Document
from liel_assets.linking.linker import Linker
from liel_assets.linking.results import LinkedDocument
from liel_assets.serve.wire import dump_json
from liel_assets.store.release import Release, built_languages, current_release

MAX_BODY_BYTES = 2_000_000
MAX_MENTIONS = 20_000
MAX_TOP = 100

# For each home and language: the release last seen, and its linker for each model in use.
_LINKERS: dict[tuple[Path, str], tuple[Release, dict[str, Linker]]] = {}


class RefusalError(Exception):
    """A request that gets an HTTP error status, and the cause."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause)
        self.status = status
        self.cause = cause


def check_mention_count(count: int) -> None:
    if count > MAX_MENTIONS:
        raise RefusalError(413, f"{count:,} mentions are over the limit of {MAX_MENTIONS:,}. Split the text.")


def current_linker(home: Path, lang: str, model: str = "joint") -> Linker:
    """The linker of the release that is published at this moment."""
    try:
        release = current_release(home, lang)
    except LielError:
        if lang in (built := built_languages(home)):
            raise
        raise RefusalError(
            404, f"The language {lang[:40]!r} is not built. Built: {', '.join(built)}."
        ) from None
    opened, linkers = _LINKERS.get((home, lang), (None, {}))
    if opened != release:
        # Requests under way keep the old linkers, whose files are unmapped when the last one ends.
        linkers = {}
        _LINKERS[home, lang] = release, linkers
    if model not in linkers:
        linkers[model] = Linker.of(release, model)
    return linkers[model]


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

    @property
    def size(self) -> int:
        """The work, counted in characters. A given mention costs about as much as a sentence."""
        return len(self.document.text) + 50 * len(self.document.spans or ())

    def run(self, home: Path) -> bytes:
        return run_together(home, [self])[0]


def run_together(home: Path, jobs: Sequence[Job]) -> list[bytes]:
    """The replies to jobs that share their language, model and options."""
    first = jobs[0]
    linker = current_linker(home, first.lang, first.model)
    linked = linker.link_many([job.document for job in jobs], **first.options)
    return [job.render(linker, document) for job, document in zip(jobs, linked, strict=True)]
