"""Three small, model-written wikis for the demo and the tests. README.md here says how to edit them."""

from pathlib import Path

from liel_assets.sample.examples import CATALOGUE_EXAMPLE, EXAMPLES, Example
from liel_assets.sample.export import write_dump
from liel_assets.sample.sites import SITES

CATALOGUE = Path(__file__).with_name("own.csv")
COMPANIES = Path(__file__).with_name("companies.csv")
LANGUAGES = tuple(SITES)
# Far above the usual share, so that so few pages leave something to train and evaluate on.
HELD_OUT_SHARE = 0.2

__all__ = [
    "CATALOGUE",
    "CATALOGUE_EXAMPLE",
    "COMPANIES",
    "EXAMPLES",
    "HELD_OUT_SHARE",
    "LANGUAGES",
    "Example",
    "write_dump",
]
