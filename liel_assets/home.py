"""Where things are in a home folder."""

import os
from dataclasses import dataclass
from pathlib import Path


def default_home() -> Path:
    """`LIEL_HOME`, else `./data`."""
    return Path(os.environ.get("LIEL_HOME") or "data")


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def config_file(self) -> Path:
        return self.root / "liel.toml"

    @property
    def published(self) -> Path:
        """A folder of releases for each language: all that linking needs."""
        return self.root / "kb"

    @property
    def work(self) -> Path:
        """Each asset's output, at the asset's key."""
        return self.root / "work"

    @property
    def downloads(self) -> Path:
        return self.root / "downloads"

    @property
    def run_history(self) -> Path:
        return self.root / "dagster"

    @property
    def demo(self) -> "Home":
        """The bundled sample has a home of its own, so that its weights never reach a real language."""
        return Home(self.root / "demo")
