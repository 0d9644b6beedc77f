"""Metrics as the commands print them."""

from collections.abc import Mapping
from typing import Any

from liel_assets.evaluation.metrics import Tallies, values
from liel_assets.evaluation.resampling import compare, intervals, too_few
from liel_assets.text.grids import aligned_grid

DEFAULT_MODEL = "joint"

LABELS = {
    "accuracy": "Accuracy with NIL",
    "in_kb_accuracy": "In-KB accuracy",
    "covered_accuracy": "Accuracy with NIL, covered gold",
    "covered_in_kb_accuracy": "In-KB accuracy, covered gold",
    "candidate_recall": "Candidate recall",
    "nil_precision": "NIL precision",
    "nil_recall": "NIL recall",
    "bot_f1": "Bag-of-titles F1",
    "b3plus_precision": "B³+ precision",
    "b3plus_recall": "B³+ recall",
    "b3plus_f1": "B³+ F1",
    "in_kb_b3plus_precision": "B³+ precision, in-KB",
    "in_kb_b3plus_recall": "B³+ recall, in-KB",
    "in_kb_b3plus_f1": "B³+ F1, in-KB",
    "link_precision": "End-to-end precision",
    "link_recall": "End-to-end recall",
    "link_f1": "End-to-end F1",
    "entity_precision": "Precision of entities",
    "entity_recall": "Recall of entities",
    "entity_f1": "F1 of entities",
    "sure_entity_precision": "Precision of sure entities",
    "sure_entity_recall": "Recall of sure entities",
    "salience_ndcg": "nDCG by salience",
    "counting_ndcg": "nDCG by counting mentions",
    "type_accuracy": "Type accuracy, spans given",
    "typed_precision": "Typed precision",
    "typed_recall": "Typed recall",
    "typed_f1": "Typed F1",
    "person_f1": "Typed F1, persons",
    "organization_f1": "Typed F1, organizations",
    "place_f1": "Typed F1, places",
    "span_f1": "F1 on spans alone",
    "calibration_error": "Calibration error",
}

Scores = dict[str, Any]
"""Each metric by its name, and their `intervals`. With a baseline, its name is `against` and the paired tests
are `comparisons`."""


def summarise(tallies: Tallies, baseline: tuple[str, Tallies] | None = None) -> Scores:
    scores: Scores = {**values(tallies), "intervals": intervals(tallies), "too_few": too_few(tallies)}
    if baseline:
        scores |= {"against": baseline[0], "comparisons": compare(tallies, baseline[1])}
    return scores


def shown_interval(scores: Scores, metric: str) -> list[float] | None:
    return None if metric in scores.get("too_few", ()) else scores["intervals"].get(metric)


def as_table(columns: Mapping[str, Scores]) -> str:
    """A row for each metric and a column for each system, in percent, for a terminal."""
    rows = [["", *columns]]
    for metric, label in LABELS.items():
        if any(metric in scores for scores in columns.values()):
            rows.append([label, *(_cell(scores, metric) for scores in columns.values())])
    legend = "Percent, with 95% intervals where there are enough mentions."
    for baseline in {scores["against"] for scores in columns.values() if "against" in scores}:
        legend += f" p is from a paired test against {baseline}."
    return "\n".join([*aligned_grid(rows, gap="   "), legend])


def _cell(scores: Scores, metric: str) -> str:
    if metric not in scores:
        return f"{'-':>5}"
    cell = f"{100 * scores[metric]:5.1f}"
    if interval := shown_interval(scores, metric):
        cell += f" ({100 * interval[0]:.1f}-{100 * interval[1]:.1f})"
    if comparison := scores.get("comparisons", {}).get(metric):
        cell += " p<0.001" if comparison["p_value"] < 0.001 else f" p={comparison['p_value']:.3f}"
    return cell
