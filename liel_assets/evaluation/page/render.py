"""Filling the templates. Names and texts come from users' files, so everything is escaped."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from liel_assets.evaluation.causes import CAUSES
from liel_assets.evaluation.page import tables, verdict
from liel_assets.evaluation.page.results import Results
from liel_assets.evaluation.resampling import MIN_CASES, MIN_DOCUMENTS
from liel_assets.evaluation.summary import DEFAULT_MODEL, LABELS

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
_COLOURS = ("#8a8f98", "#e69f00", "#56b4e9", "#0072b2", "#d55e00", "#009e73", "#cc79a7")


def render(template: str, results: Results, **more: str) -> str:
    return _environment().get_template(template).render(results=results, **more)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=select_autoescape(["html", "svg"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        tables=tables,
        verdict=verdict,
        MIN_CASES=MIN_CASES,
        MIN_DOCUMENTS=MIN_DOCUMENTS,
        LABELS=LABELS,
        CAUSES=CAUSES,
        DEFAULT=DEFAULT_MODEL,
        COLOURS=_COLOURS,
    )
    environment.filters.update(percent=_percent, thousands="{:,}".format, markdown=_escape_markdown)
    return environment


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$:])", r"\\\1", " ".join(text.split()))
