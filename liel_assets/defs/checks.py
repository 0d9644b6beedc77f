"""The checks that a release must pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from liel_assets.progress import Facts

LARGEST_DROP = 0.25
"""The share of a published figure that a new release may lose."""
FEWEST_MENTIONS = 100
"""Accuracy on fewer held-out mentions is too noisy to judge a release by."""
LARGEST_SUM_ERROR = 1e-4

Figures = Mapping[str, Facts]
"""The facts of the checked assets, by asset name."""


@dataclass(frozen=True)
class Verdict:
    passed: bool
    reason: str


class Check(Protocol):
    @property
    def asset(self) -> str: ...
    @property
    def name(self) -> str: ...
    def judge(self, facts: Facts, published: Facts) -> Verdict: ...


@dataclass(frozen=True)
class HasRows:
    asset: str
    name: str

    def judge(self, facts: Facts, published: Facts) -> Verdict:
        if facts["rows"]:
            return Verdict(True, f"{facts['rows']:,} {self.asset}")
        return Verdict(False, f"The dump yields no {self.asset}. Is it a Wikipedia's pages-articles export?")


@dataclass(frozen=True)
class SumsToOne:
    asset: str
    name: str

    def judge(self, facts: Facts, published: Facts) -> Verdict:
        error = float(facts["largest_sum_error"])
        return Verdict(
            error <= LARGEST_SUM_ERROR, f"Each name's priors are within {error:.1g} of summing to 1."
        )


@dataclass(frozen=True)
class HasNotCollapsed:
    """Compares one fact with the published release's."""

    asset: str
    name: str
    fact: str
    label: str
    fewest_rows: int = 0

    def judge(self, facts: Facts, published: Facts) -> Verdict:
        if any(self.fact not in side or int(side["rows"]) < self.fewest_rows for side in (facts, published)):
            return Verdict(True, "There is nothing to compare.")
        new, old = facts[self.fact], published[self.fact]
        change = f"{self.label} went from {_show(old)} in the published release to {_show(new)}."
        if float(new) >= float(old) * (1 - LARGEST_DROP):
            return Verdict(True, change)
        return Verdict(False, f"{change} If that is intended, repeat the build with --accept-drop.")


def _show(figure: int | float | str) -> str:
    return f"{figure:.1%}" if isinstance(figure, float) else f"{figure:,}"


CHECKS: tuple[Check, ...] = (
    HasRows("entities", "there_are_entities"),
    HasNotCollapsed("entities", "articles_have_not_collapsed", "articles", "The number of articles"),
    HasNotCollapsed("entities", "entities_have_not_collapsed", "rows", "The number of entities"),
    HasRows("anchors", "there_are_anchors"),
    HasNotCollapsed("anchors", "anchors_have_not_collapsed", "rows", "The number of anchors"),
    HasNotCollapsed(
        "links", "resolved_links_have_not_collapsed", "resolved_share", "The share of links that resolve"
    ),
    SumsToOne("priors", "priors_sum_to_one"),
    HasNotCollapsed(
        "evaluation",
        "accuracy_has_not_collapsed",
        "joint/in_kb_accuracy",
        "Accuracy on held-out pages",
        FEWEST_MENTIONS,
    ),
)


def checks_of(asset: str) -> list[Check]:
    return [check for check in CHECKS if check.asset == asset]


def judge(figures: Figures, published: Figures) -> dict[str, Verdict]:
    """The verdict of each check on an asset in `figures`, by the check's name."""
    return {
        check.name: check.judge(figures[check.asset], published.get(check.asset, {}))
        for check in CHECKS
        if check.asset in figures
    }
