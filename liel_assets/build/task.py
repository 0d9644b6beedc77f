"""What a build step is: a function from input folders and settings to one output folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from liel_assets.compute import machine
from liel_assets.compute.progress import Progress


@dataclass(frozen=True)
class Settings:
    """The settings that steps read. `memory_limit` (bytes) and `threads` never change a result.

    Where those two are None, they follow the machine that runs the step.
    """

    partial: bool = False
    language: str | None = None
    held_out_share: float = 0.05
    context_links: int = 100
    context_terms: int = 128
    pmi_pages: int = 20_000
    pmi_min_support: int = 3
    sigma: float | Literal["auto"] = 0.5
    memory_limit: int | None = None
    threads: int | None = None

    @property
    def memory(self) -> int:
        """The bytes to plan for. By default, half is left for the disk cache and for other programs."""
        return self.memory_limit or machine.limits().memory // 2

    @property
    def parsers(self) -> int:
        """How many processes may parse a dump."""
        return self.threads_within_memory(400 * 2**20)

    @property
    def workers(self) -> int:
        """How many threads may work on tables, in DuckDB or on its batches. Each holds buffers that cannot spill."""
        return self.threads_within_memory(750 * 2**20)

    def threads_within_memory(self, each: int) -> int:
        """How many threads may run when each needs this many bytes."""
        return max(1, min(self.threads or machine.limits().cores, self.memory // each))


@dataclass(frozen=True)
class Task:
    """One run of a step. `lang` is the language, which need not be the KB's name. `out` is an empty folder.

    `inputs` holds the output folder of each input step.
    """

    lang: str
    out: Path
    inputs: Mapping[str, Path]
    settings: Settings = field(default_factory=Settings)
    progress: Progress = lambda message: None
