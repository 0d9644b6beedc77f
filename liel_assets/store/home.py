"""Where things are in a home folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

LANGUAGE_CODE = re.compile(r"[a-z]{2,12}(-[a-z]{1,12}){0,2}")
"""The shape of a Wikipedia's code."""
KB_NAME = re.compile(r"[a-z][a-z0-9_-]{0,38}[a-z0-9]")
"""The shape of a knowledge base's name, which also names folders. Every Wikipedia's code has it."""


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
    def report(self) -> Path:
        return self.work / "liel" / "report" / "report.html"

    def seeds(self, kb: str) -> Path:
        """Where the user may add to a knowledge base's seeds for types."""
        return self.root / "seeds" / f"{kb}.toml"

    @property
    def locks(self) -> Path:
        return self.work / ".locks"

    @property
    def run_history(self) -> Path:
        return self.root / "dagster"

    @property
    def demo(self) -> "Home":
        """The bundled sample has a home of its own, so that its weights never reach a real language."""
        return Home(self.root / "demo")
