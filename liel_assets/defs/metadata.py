"""What the Dagster UI and the command line show of an output."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import dagster as dg

from liel_assets.compute.progress import Facts
from liel_assets.text.grids import markdown_grid

HEADLINE_SCORES = ("joint/in_kb_accuracy", "joint/accuracy", "joint/link_f1", "prior/in_kb_accuracy")
"""Dagster plots every number across builds, so the other scores go into a table."""


def describe_output(folder: Path, facts: Facts) -> dict[str, Any]:
    scores = {name: float(value) for name, value in facts.items() if "/" in name}
    metadata: dict[str, Any] = {name: _rounded(scores[name]) for name in HEADLINE_SCORES if name in scores}
    metadata |= {name: _rounded(value) for name, value in facts.items() if name not in scores}
    metadata["dagster/row_count"] = metadata.pop("rows", 0)
    metadata["seconds"] = str(metadata["seconds"])
    if scores:
        metadata["scores"] = dg.MetadataValue.md(_score_table(scores))
        metadata |= {name: str(facts[name]) for name in ("missing_mentions", "broken_spans") if name in facts}
    if folder.exists():
        metadata["folder"] = dg.MetadataValue.path(folder)
        if preview := _preview(folder, facts["status"] == "built"):
            metadata = {"preview": dg.MetadataValue.md(preview), **metadata}  # on the first screen
    if (summary := folder / "summary.md").exists():
        metadata["summary"] = dg.MetadataValue.md(summary.read_text(encoding="utf-8"))
        metadata["report"] = dg.MetadataValue.path(folder / "report.html")
    return metadata


def describe_work(path: str, facts: Mapping[str, Any]) -> Iterator[str]:
    """The lines that `liel build` prints about an asset."""
    if facts["status"] == "built":
        rows = facts.get("rows", 0)
        result = facts.get("release") or f"{rows:,} {'row' if rows == 1 else 'rows'}"
        if "resolved_share" in facts:
            result += f"; {facts['resolved_share']:.0%} of links resolve"
        yield f"{path}: built in {float(facts['seconds']):.1f} s, {result}"
    if facts.get("note") and (facts["status"] == "built" or "release" in facts):
        yield f"{path}: {facts['note']}"


def _rounded(value: Any) -> Any:
    """Shares are shown to a tenth of a percent, and smaller numbers to three digits."""
    if not isinstance(value, float):
        return value
    return round(value, 3) if abs(value) >= 0.001 else float(f"{value:.3g}")


def _score_table(scores: Mapping[str, float]) -> str:
    """A row for each metric and a column for each model, from scores named `model/metric`."""
    models, metrics = (dict.fromkeys(name.split("/", 1)[side] for name in scores) for side in (0, 1))
    cells = {name: f"{score:.1%}" for name, score in scores.items()}
    rows = [[metric, *(cells.get(f"{model}/{metric}") for model in models)] for metric in metrics]
    return markdown_grid(["", *models], rows)


def _preview(folder: Path, is_new: bool) -> str:
    """It is kept beside the output, so that an idle build need not import Polars."""
    kept = folder.with_name(f".{folder.name}.md")
    if is_new:
        from liel_assets.build.previews import first_rows

        head = first_rows(folder)
        grid = "" if head is None or head.is_empty() else markdown_grid(head.columns, head.rows())
        kept.write_text(grid, encoding="utf-8")
    return kept.read_text(encoding="utf-8", errors="replace") if kept.exists() else ""
