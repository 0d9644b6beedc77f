"""The report: one HTML file that needs no other, and its summary in Markdown."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from liel_assets.compute.progress import Facts
from liel_assets.evaluation.page.render import render
from liel_assets.evaluation.page.results import Results
from liel_assets.evaluation.stored import EVALUATION, STUDY, read_results

_TITLE = b"<title>liel evaluation report</title>"


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _TITLE in file.read(1024)


def write_report(out: Path, *, evaluations: Sequence[Path], study: Path | None) -> Facts:
    """Write `report.html` and `summary.md` into `out`, from the output folders of evaluations and a study."""
    results = Results(
        [read_results(folder / EVALUATION) for folder in evaluations],
        read_results(study / STUDY) if study else None,
    )
    plot = b64encode(render("accuracy.svg", results).encode(errors="replace")).decode()
    pages = {
        "report.html": render("report.html", results),
        "summary.md": render("summary.md", results, plot=f"data:image/svg+xml;base64,{plot}"),
    }
    for name, content in pages.items():
        # JSON can spell half a surrogate pair, which UTF-8 cannot.
        (out / name).write_text(content, encoding="utf-8", errors="replace")
    return {"rows": len(results.datasets)}
