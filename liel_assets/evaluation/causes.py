"""Why each wrong answer is wrong."""

import random
from collections.abc import Sequence
from typing import TypedDict

from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.gold import GoldDocument, GoldMention
from liel_assets.evaluation.metrics import Outcome

CAUSES = {
    "not_in_kb": "Not in the KB",
    "not_a_candidate": "Not a candidate",
    "ranked_wrong": "Ranked wrong",
    "wrong_nil": "Wrong NIL",
    "missed_nil": "Missed NIL",
    "broken_span": "Broken span",
}
EXAMPLES = 4
_CONTEXT = 90


class Mistake(TypedDict):
    before: str
    mention: str
    after: str
    gold: str | None
    answer: str | None
    best: str | None
    score: float


class Errors(TypedDict):
    count: int
    examples: list[Mistake]


def cause_of(outcome: Outcome, broken: bool = False) -> str:
    """The first stage at which a wrong answer was lost."""
    if broken:
        return "broken_span"
    if outcome.gold is None:
        return "missed_nil"
    if not outcome.covered:
        return "not_in_kb"
    if not outcome.gold_is_candidate:
        return "not_a_candidate"
    return "wrong_nil" if outcome.best == outcome.gold else "ranked_wrong"


def errors_by_cause(benchmark: Benchmark, outcomes: Sequence[Outcome]) -> dict[str, Errors]:
    """How many errors have each cause, with a seeded sample of them in context."""
    wrong: dict[str, list[tuple[GoldDocument, GoldMention, Outcome]]] = {cause: [] for cause in CAUSES}
    for (document, mention), outcome in zip(benchmark.dataset.mentions, outcomes, strict=True):
        if not outcome.is_right:
            wrong[cause_of(outcome, mention.is_broken(document.text))].append((document, mention, outcome))
    sample = random.Random(0).sample
    return {
        cause: Errors(
            count=len(errors),
            examples=[_example(benchmark, *each) for each in sample(errors, min(EXAMPLES, len(errors)))],
        )
        for cause, errors in wrong.items()
    }


def _example(benchmark: Benchmark, document: GoldDocument, mention: GoldMention, outcome: Outcome) -> Mistake:
    text, start, end = document.text, max(0, mention.start), max(0, mention.end)
    return Mistake(
        before=("…" if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start],
        mention=text[start:end] or mention.stated or "",
        after=text[end : end + _CONTEXT] + ("…" if end + _CONTEXT < len(text) else ""),
        gold=outcome.gold and benchmark.key.display(outcome.gold),
        answer=outcome.answer and benchmark.key.display(outcome.answer),
        best=outcome.best and benchmark.key.display(outcome.best),
        score=outcome.score,
    )
