"""Results on disk, between the step that computes them and the report."""

import json
from pathlib import Path
from typing import Any

from liel_assets.errors import LielError

FORMAT = 1
EVALUATION = "evaluation.json"
STUDY = "study.json"


def write_results(path: Path, results: Any) -> None:
    path.write_text(json.dumps({"format": FORMAT, "results": results}), encoding="utf-8")


def read_results(path: Path) -> Any:
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        raise LielError(f"{path} is damaged. Run `liel build` again.") from None
    if stored["format"] != FORMAT:
        raise LielError(f"{path} was written by another version of liel. Run `liel build` again.")
    return stored["results"]
