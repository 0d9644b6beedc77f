"""All the figures for some models on one benchmark."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.calibration import Bin, calibration_error, reliability
from liel_assets.evaluation.gold import text_digest
from liel_assets.evaluation.metrics import Outcome, Tallies
from liel_assets.evaluation.names import type_tallies
from liel_assets.evaluation.summary import Scores, summarise
from liel_assets.linking.linker import Linker


@dataclass(frozen=True)
class ModelRun:
    """`reliability` has the bins over `all` mentions, and over those `covered` by the KB (or NIL)."""

    model: str
    outcomes: Sequence[Outcome]
    scores: Scores
    reliability: dict[str, list[Bin]]


def run_models(
    benchmark: Benchmark,
    linkers: Sequence[Linker],
    *,
    detect: Collection[str] = (),
    lower_cased: bool = False,
) -> Iterator[ModelRun]:
    """Score each linker, and test the later ones against the first. `detect` names those run end to end."""
    baseline: tuple[str, Tallies] | None = None
    for linker in linkers:
        outcomes = benchmark.link(linker)
        tallies = benchmark.tallies(outcomes)
        if linker.model in detect and not benchmark.is_tac:
            tallies |= benchmark.end_to_end(linker)
            if lower_cased:
                tallies |= benchmark.end_to_end(linker, lower_cased=True)
        if benchmark.dataset.has_types:
            tallies |= type_tallies(benchmark.dataset, linker, linker.model in detect)
        scores = summarise(tallies, baseline)
        bins = {
            "all": reliability(outcomes),
            "covered": reliability([each for each in outcomes if each.covered]),
        }
        for name, mentions in (("calibration_error", "all"), ("covered_calibration_error", "covered")):
            if bins[mentions]:
                scores[name] = calibration_error(bins[mentions])
        yield ModelRun(linker.model, outcomes, scores, bins)
        baseline = baseline or (linker.model, tallies)


def notes_on(benchmark: Benchmark) -> list[str]:
    """What a reader must know about the dataset before trusting its figures."""
    dataset, counts, lang = benchmark.dataset, benchmark.counts(), benchmark.linker.lang
    notes = list(dataset.notes)
    if dataset.wiki not in (None, lang):
        notes.append(f"Its gold links point to the {dataset.wiki} Wikipedia, but the KB is {lang}.")
    taught = {
        digest for each in benchmark.linker.directory.catalogues for digest in each.about.get("labelled", ())
    }
    if taught and (seen := sum(text_digest(each.text) in taught for each in dataset.documents)):
        notes.append(
            f"{seen:,} of its {len(dataset.documents):,} documents are among the labels that this knowledge base "
            "learnt from, so these figures flatter it."
        )
    broken = [(document, each) for document, each in dataset.mentions if each.is_broken(document.text)]
    if broken:
        document, mention = broken[0]
        notes.append(
            f"{counts['broken_spans']} spans do not hold their stated text, and are linked as they stand. "
            f"The first is {mention.span} in {document.id!r}."
        )
    if any(each.entity is None and each.cluster is None for _, each in dataset.mentions):
        notes.append("For B³+, each gold NIL that has no cluster id is a cluster of its own.")
    return notes
