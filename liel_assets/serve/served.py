"""What a server answers from: a home, and the user's files on top of it as they are at this moment."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from liel_assets.catalogue.index import ABOUT_FILE
from liel_assets.linking.linker import Linker
from liel_assets.linking.own.overlay import NO_OVERLAY, Overlay
from liel_assets.results import OWN
from liel_assets.store.release import built_languages, current_release


@dataclass(frozen=True)
class Served:
    home: Path
    overlay: Overlay = NO_OVERLAY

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

    def current_overlay(self) -> Overlay:
        """The overlay, read and checked anew once a file has changed. Every process so follows the same edit."""
        if self.overlay == NO_OVERLAY:
            return NO_OVERLAY
        stats = [file.stat() for file in self.overlay.files if file.exists()]
        return _read(self, tuple((each.st_ino, each.st_size, each.st_ctime_ns) for each in stats))


@lru_cache(4)
def _read(served: Served, stamps: tuple[tuple[int, ...], ...]) -> Overlay:
    overlay = replace(served.overlay)
    if served.is_catalogue_alone:
        linkers = [Linker.of_catalogue(overlay)]
    else:
        linkers = [Linker.of(current_release(served.home, name), overlay=overlay) for name in served.names()]
    overlay.check([linker.directory for linker in linkers])
    return overlay
