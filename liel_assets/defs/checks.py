"""The checks that a release must pass. Each judges an asset's facts, and those of recent releases."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import dagster as dg

from liel_assets.compute.progress import Facts
from liel_assets.wiki.dump_names import parse_name
from liel_assets.wiki.parts import lost_parts

LARGEST_DROP = 0.25
"""The share of a published figure that a new release may lose."""
RECENT_RELEASES = 24
"""A new release is judged against each of these, so that small losses cannot add up."""
LARGEST_FALLS = {"probe_accuracy": 0.04, "title_share": 0.08}
"""Equal excerpts of a wiki differ by up to 0.02 and 0.03."""
FALL_FOR_DOUBLING = 0.03
"""A larger wiki has more meanings for each name."""
FEWEST_MENTIONS = 100
"""Accuracy on fewer held-out mentions is too noisy to judge a release by."""
FEWEST_TO_TYPE = 1000
"""Among fewer entities, a handful of seeds decides how many get a type."""
FEWEST_OWN = 20
"""A smaller catalogue loses a quarter of its entities in everyday editing."""
LARGEST_SUM_ERROR = 1e-4
_ACCEPT = (
    "If the loss is intended, build again with --accept-drop, or in the UI open the Launchpad and set "
    "`accept_drop: true` for the resource `liel_guard`."
)
_MEND = "The {} may be cut short or damaged: put a better one in its place and build again, or re-execute the run."
_ADVICE = f"{_MEND.format('dump')} {_ACCEPT}"

Figures = Mapping[str, Facts]
"""The facts of the checked assets, by asset name."""


@dataclass(frozen=True)
class Check:
    """`judge` takes the new facts and a release's, and returns whether they pass and why."""

    asset: str
    name: str
    description: str
    judge: Callable[[Facts, Facts], tuple[bool, str]]
    blocking: bool = True
    looks_back: bool = False
    """Whether the releases before the current one count too."""


def has_rows(asset: str) -> Check:
    def judge(facts: Facts, published: Facts) -> tuple[bool, str]:
        if facts["rows"]:
            return True, f"{facts['rows']:,} {asset}"
        return False, f"The dump yields no {asset}. Is it a Wikipedia's pages-articles export?"

    description = f"Keeps a dump of the wrong kind, which yields no {asset}, from being published."
    return Check(asset, f"there_are_{asset}", description, judge)


def has_not_collapsed(asset: str, name: str, fact: str, label: str, fewest_rows: int = 0) -> Check:
    def judge(facts: Facts, published: Facts) -> tuple[bool, str]:
        if any(fact not in side or int(side["rows"]) < fewest_rows for side in (facts, published)):
            return True, "There is nothing to compare."
        old, new = (
            f"{side[fact]:{'.1%' if isinstance(side[fact], float) else ','}}" for side in (published, facts)
        )
        change = f"{label} went from {old} in a recent release to {new}."
        passed = float(facts[fact]) >= float(published[fact]) * (1 - LARGEST_DROP)
        return passed, change if passed else f"{change} {_ADVICE}"

    description = (
        f"{label} is at least {1 - LARGEST_DROP:.0%} of each recent release's, so that a cut-short or "
        "damaged dump does not replace a good one."
    )
    return Check(asset, name, description, judge, looks_back=True)


def has_not_fallen(name: str, fact: str, label: str) -> Check:
    """For a share that the probe measures."""

    def judge(facts: Facts, published: Facts) -> tuple[bool, str]:
        if fact not in facts or not published.get("probed_links"):
            return True, "There is nothing to compare."
        links, old, new = int(published["probed_links"]), float(published[fact]), float(facts[fact])
        doublings = math.log2(max(int(facts["probed_links"]) / links, 1))
        chance = 1.5 / math.sqrt(links)  # three standard errors at most
        passed = old - new <= LARGEST_FALLS[fact] + chance + FALL_FOR_DOUBLING * doublings
        change = f"{label} went from {old:.1%} in a recent release to {new:.1%}."
        return passed, change if passed else f"{change} {_ADVICE}"

    description = f"{label} is within about {LARGEST_FALLS[fact] * 100:.0f} points of each recent release's."
    return Check("priors", name, description, judge, looks_back=True)


def _has_every_part(facts: Facts, published: Facts) -> tuple[bool, str]:
    before, now = (
        [name for name in str(side.get("files", "")).split(", ") if parse_name(name).role == "pages"]
        for side in (published, facts)
    )
    if now and (lost := lost_parts(before, now)):
        return (
            False,
            f"The dump has lost {len(lost)} of the last release's parts, such as {lost[0]}. {_ADVICE}",
        )
    return True, "No part of the last release's dump is gone."


def _sums_to_one(facts: Facts, published: Facts) -> tuple[bool, str]:
    error = float(facts["largest_sum_error"])
    return error <= LARGEST_SUM_ERROR, f"Each name's priors are within {error:.1g} of summing to 1."


def _catalogue_has_not_collapsed() -> Check:
    check = has_not_collapsed(
        "catalogue", "own_entities_have_not_collapsed", "rows", "The number of own entities"
    )

    def judge(facts: Facts, published: Facts) -> tuple[bool, str]:
        passed, reason = check.judge(facts, published if int(published.get("rows", 0)) >= FEWEST_OWN else {})
        return passed, reason.replace(_MEND.format("dump"), _MEND.format("file"))

    description = check.description.replace("dump", "file").replace("each recent", "the last")
    return replace(check, judge=judge, description=description, looks_back=False)


def warns(asset: str, name: str, description: str, passes: Callable[[Facts], bool]) -> Check:
    """A check that stops nothing. The asset's note says what is amiss."""

    def judge(facts: Facts, published: Facts) -> tuple[bool, str]:
        return passes(facts), str(facts.get("note", description))

    return Check(asset, name, description, judge, blocking=False)


CHECKS = (
    _catalogue_has_not_collapsed(),
    warns(
        "corrections",
        "corrected_entities_exist",
        "Each correction's entity is in the KB.",
        lambda facts: not facts["gone"],
    ),
    warns(
        "labels",
        "labelled_entities_exist",
        "Each label's entity is in the KB.",
        lambda facts: not facts["gone"],
    ),
    warns(
        "labels",
        "labels_do_no_harm",
        "Held-out labels score no worse after learning.",
        lambda facts: bool(facts["kept"]),
    ),
    Check("dump", "no_part_is_lost", "The dump has every part that the last release's had.", _has_every_part),
    has_not_collapsed("pages", "words_have_not_collapsed", "words", "The number of words"),
    has_rows("entities"),
    has_not_collapsed(
        "entities", "wikidata_ids_have_not_collapsed", "wikidata_ids", "The number of Wikidata ids"
    ),
    has_not_collapsed("entities", "articles_have_not_collapsed", "articles", "The number of articles"),
    has_not_collapsed("entities", "entities_have_not_collapsed", "rows", "The number of entities"),
    has_rows("anchors"),
    has_not_collapsed("links", "links_have_not_collapsed", "rows", "The number of links"),
    has_not_collapsed("anchors", "anchors_have_not_collapsed", "rows", "The number of anchors"),
    has_not_collapsed(
        "links", "resolved_links_have_not_collapsed", "resolved_share", "The share of links that resolve"
    ),
    Check("priors", "priors_sum_to_one", "Each name's priors are a probability distribution.", _sums_to_one),
    has_not_fallen(
        "probe_accuracy_has_not_fallen", "probe_accuracy", "The accuracy of priors on left-out links"
    ),
    has_not_fallen(
        "links_still_name_their_targets", "title_share", "The share of links that show their target's title"
    ),
    has_not_collapsed(
        "types", "types_have_not_collapsed", "typed_share", "The share of typed entities", FEWEST_TO_TYPE
    ),
    has_not_collapsed(
        "evaluation",
        "accuracy_has_not_collapsed",
        "joint/in_kb_accuracy",
        "Accuracy on held-out pages",
        FEWEST_MENTIONS,
    ),
)


def judge(
    figures: Figures, recent: Sequence[Figures], blocking_only: bool = False
) -> dict[str, tuple[bool, str]]:
    """The verdict of each check on an asset in `figures`, by the check's name. `recent` starts with the newest."""

    def verdict(check: Check) -> tuple[bool, str]:
        releases = (recent if check.looks_back else recent[:1]) or [{}]
        verdicts = [check.judge(figures[check.asset], each.get(check.asset, {})) for each in releases]
        return min(verdicts, key=lambda each: each[0])

    return {
        check.name: verdict(check)
        for check in CHECKS
        if check.asset in figures and (check.blocking or not blocking_only)
    }


def joined(reasons: Iterable[str]) -> str:
    """The reasons of several failed checks, with the advice that they share once, at the end."""
    text = " ".join(reasons)
    return f"{text.replace(f' {_ADVICE}', '')} {_ADVICE}" if _ADVICE in text else text


def check_specs(name: str, key: dg.AssetKey) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(check.name, asset=key, description=check.description, blocking=check.blocking)
        for check in CHECKS
        if check.asset == name
    ]


def is_checked(name: str) -> bool:
    return any(check.asset == name for check in CHECKS)


def check_results(name: str, facts: Facts, recent: Sequence[Figures]) -> list[dg.AssetCheckResult]:
    severities = {
        check.name: dg.AssetCheckSeverity("ERROR" if check.blocking else "WARN") for check in CHECKS
    }
    return [
        dg.AssetCheckResult(
            check_name=check,
            passed=passed,
            description=reason,
            metadata={"verdict": reason},
            severity=severities[check],
        )
        for check, (passed, reason) in judge({name: facts}, recent).items()
    ]


def worth_keeping(recent: Sequence[Figures]) -> list[Figures]:
    """What a new release records of those before it. Releases of the same wiki count once."""
    assets = {check.asset for check in CHECKS if check.looks_back}
    kept: list[Figures] = [
        {asset: facts for asset, facts in each.items() if asset in assets} for each in recent
    ]
    return [each for at, each in enumerate(kept) if each and each not in kept[:at]][: RECENT_RELEASES - 1]
