"""What a server answers from: a home, and one version of the user's files on top of it."""

import pickle
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from liel_assets.catalogue.index import ABOUT_FILE
from liel_assets.errors import LielError
from liel_assets.linking.linker import Linker
from liel_assets.linking.sources.overlay import NO_OVERLAY, Overlay
from liel_assets.results import OWN
from liel_assets.store.changes import Stamp, stamp, unchanged
from liel_assets.store.release import built_languages, current_release, wikipedia_releases


class ContentNeededError(Exception):
    """This worker has not yet been sent the content of this version of the files."""


@dataclass(frozen=True)
class Served:
    """`content` is what was read from the files, pickled, and `version` has their stamps at that time.

    Workers answer from the content and never from the files, which may since have been spoilt.
    """

    home: Path
    overlay: Overlay = NO_OVERLAY
    version: tuple[Stamp, ...] = ()
    content: bytes | None = field(default=None, compare=False, repr=False)

    @property
    def is_catalogue_alone(self) -> bool:
        """Whether nothing in the home is used, so that the catalogue answers for any language."""
        return bool(self.overlay.entities) and not self.overlay.wiki

    def names(self) -> list[str]:
        """The knowledge bases that answer."""
        if self.is_catalogue_alone:
            return [OWN]
        built = built_languages(self.home)
        if self.overlay.wiki:
            return built
        return [name for name in built if (current_release(self.home, name).own / ABOUT_FILE).exists()]

    def usual_name(self) -> str:
        """English if it answers, or else the first."""
        return min(self.names(), key=lambda each: each != "en", default="en")

    def wikipedias(self) -> list[str]:
        """Those that `auto` chooses among."""
        with suppress(LielError):  # none is a Wikipedia
            return [each.lang for each in wikipedia_releases(self.home) if self.overlay.wiki]
        return []

    def version_on_disk(self) -> tuple[Stamp, ...]:
        return tuple(map(stamp, self.overlay.files))

    def with_files_read(self) -> "Served":
        """With the files as they are now, once they pass every check of `Linker.open`."""
        if not self.overlay.files:
            return self
        overlay = replace(self.overlay)
        with ExitStack() as stack:
            for file in overlay.files:
                stack.enter_context(unchanged(file))
            version = self.version_on_disk()
            if self.is_catalogue_alone:
                linkers = [Linker.of_catalogue(overlay)]
            else:
                releases = [current_release(self.home, name) for name in self.names()]
                linkers = [Linker.of(release, overlay=overlay) for release in releases]
            overlay.check({linker.kb: linker.directory for linker in linkers})
        # An overlay itself pickles as its paths alone.
        return replace(self, version=version, content=pickle.dumps(vars(overlay), pickle.HIGHEST_PROTOCOL))


@lru_cache(1)
def loaded_overlay(served: Served) -> Overlay:
    """The overlay with its files' content, which a worker needs to be sent only once."""
    overlay = replace(served.overlay)
    if overlay.files:
        if served.content is None:
            raise ContentNeededError
        vars(overlay).update(pickle.loads(served.content))
    return overlay
