"""What the Dagster UI shows of an output."""

import re
from pathlib import Path
from typing import Any

import dagster as dg

from liel_assets.defs.nodes import Node, Outcome

_PREVIEW_ROWS = 5
_CELL_WIDTH = 60


def describe_output(node: Node, outcome: Outcome, folder: Path) -> dict[str, Any]:
    """Every fact, so that Dagster plots the numbers across builds, and a preview."""
    metadata: dict[str, Any] = {"status": "built" if outcome.built else "reused", **outcome.facts}
    metadata["dagster/row_count"] = metadata.pop("rows", 0)
    if folder.exists():
        metadata["folder"] = dg.MetadataValue.path(folder)
    if (table := folder / f"{node.name}.parquet").exists():
        metadata["preview"] = dg.MetadataValue.md(
            _preview(table, folder.with_name(f".{node.name}.md"), outcome)
        )
    if (summary := folder / "summary.md").exists():
        metadata["summary"] = dg.MetadataValue.md(summary.read_text(encoding="utf-8"))
        metadata["report"] = dg.MetadataValue.path(folder / "report.html")
    return metadata


def _preview(table: Path, kept: Path, outcome: Outcome) -> str:
    """The first rows as Markdown. They are kept, so that an idle build need not import Polars."""
    if outcome.built or not kept.exists():
        import polars as pl

        head = pl.read_parquet(table, n_rows=_PREVIEW_ROWS, glob=False)
        rows = [map(_cell, head.columns), ["---"] * head.width, *(map(_cell, row) for row in head.rows())]
        kept.write_text("\n".join(f"| {' | '.join(row)} |" for row in rows), encoding="utf-8")
    return kept.read_text(encoding="utf-8", errors="replace")


def _cell(value: object) -> str:
    """A wiki's text stays text: it becomes no link, image or column."""
    text = "" if value is None else " ".join(str(value).split())
    shown = text if len(text) <= _CELL_WIDTH else f"{text[:_CELL_WIDTH]}…"
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", shown)
