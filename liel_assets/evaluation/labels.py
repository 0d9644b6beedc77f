"""Teach a knowledge base from the user's labels, and keep the result only if held-out labels say it is no worse."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from liel_assets.build.task import Task
from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.progress import Facts
from liel_assets.errors import LielError
from liel_assets.evaluation.answer_key import TitleKey, answer_key
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.gold import OWN_PREFIX, Dataset, GoldDocument, GoldMention, text_digest
from liel_assets.evaluation.metrics import values
from liel_assets.linking.linker import Linker
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.overlay import NO_SUCH_ENTITY, listed
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.results import OWN
from liel_assets.store.folders import link_folder
from liel_assets.training.catalogues.exercises import Marked
from liel_assets.training.catalogues.labels import Teacher, stand_in
from liel_assets.training.labelled import Label

HELD_OUT_EVERY = 5  # documents
CHANCE_MENTIONS, MOST_CHANCE = 2, 0.02  # so small a loss on the held-out documents says nothing
METRICS = {"accuracy": "accuracy", "link_f1": "F1 from raw text"}
KNOWN_FILE = "labelled_entities.json"


def build_labels(
    task: Task, paths: Sequence[Path], entries: Sequence[Entry], models: Path | None, earlier: Sequence[Path]
) -> Facts:
    """The catalogue with what labels teach it, or as it was. `earlier` are the `own` folders of kept releases."""
    index, untaught = task.inputs.get("index"), task.inputs.get("catalogue")
    before = Linker(index, models, own=untaught)
    once_known = {
        name for each in earlier for file in each.glob(KNOWN_FILE) for name in json.loads(file.read_bytes())
    }
    labels = read_labels(paths, before, once_known)
    with TemporaryDirectory(dir=task.out) as scratch:

        def linker_of(catalogue: Catalogue) -> Linker:
            catalogue.save(Path(scratch))
            return Linker(index, models, own=Path(scratch))

        entries, texts = _marked(labels.documents, entries, TitleKey(before))
        teacher = Teacher(
            entries, task.lang, WikiSource(index, models) if index else None, CatalogueModel.load(models)
        )
        trial = try_labels(labels.documents, texts, teacher, before, linker_of)
    if trial.catalogue is not None:
        trial.catalogue.save(task.out)
    elif untaught:
        link_folder(untaught, task.out)
    (task.out / KNOWN_FILE).write_text(json.dumps(sorted(labels.known)))
    facts: Facts = {
        "rows": sum(len(each.mentions) for each in labels.documents),
        "documents": len(labels.documents),
        "held_out": trial.held_out,
        "kept": int(trial.catalogue is not None),
        "gone": len(labels.gone),
        "note": _summary(trial, labels.gone),
    }
    for moment, scores in (("before", trial.before), ("after", trial.after)):
        facts |= {f"{metric}_{moment}": round(value, 4) for metric, value in scores.items()}
    return facts


def _summary(trial: "Trial", gone: Sequence[str]) -> str:
    changes = [
        f"{label} went from {trial.before[metric]:.1%} to {trial.after[metric]:.1%}"
        for metric, label in METRICS.items()
        if metric in trial.before and metric in trial.after
    ]
    summary = "There are too few documents to hold any out, so the labels are used unchecked."
    if changes:
        verdict = (
            "The labels are used."
            if trial.catalogue is not None
            else "That is worse, so the labels are not used."
        )
        documents = f"{trial.held_out:,} held-out document{'s' * (trial.held_out > 1)}"
        summary = f"On {documents}, {' and '.join(changes)}. {verdict}"
    return (
        summary
        + f" The labels of these entities are left out, since they are gone: {listed(gone)}." * bool(gone)
    )


class Labels(NamedTuple):
    """Documents whose mentions all name an entity of the knowledge base, or NIL. `gone` have been left out."""

    documents: list[GoldDocument]
    known: set[str]
    gone: list[str]


def read_labels(paths: Sequence[Path], linker: Linker, once_known: Collection[str]) -> Labels:
    """An entity that the knowledge base lacks is an error, unless an earlier release had it."""
    key, documents, known = TitleKey(linker), {}, set()
    gone: dict[str, None] = {}
    for path in paths:
        for dataset in read_datasets(path):
            for number, document in enumerate(_by_title(dataset, linker), 1):
                place = f"{path}, " + (
                    f"line {document.line}" if document.line else f"document {document.id or number}"
                )
                mentions = {}
                for mention in document.mentions:
                    if mention.is_broken(document.text):
                        raise LielError(
                            f"{place}: the span {mention.span} is outside the text, or does not hold the "
                            "mention's `text`. Offsets count code points from 0, and the end is exclusive."
                        )
                    if mention.entity is None or key.entity(mention):
                        mentions[mention.span] = mention
                    elif mention.entity in once_known:
                        gone[mention.entity.removeprefix(OWN_PREFIX)] = None
                    else:
                        name = mention.entity.removeprefix(OWN_PREFIX)
                        raise LielError(f"{place}: {NO_SUCH_ENTITY.format(entity=name)}")
                    known.add(mention.entity or "")
                # A later copy of a document is its correction, and must not be held out from its own twin.
                documents[text_digest(document.text)] = replace(document, mentions=tuple(mentions.values()))
    return Labels([documents[digest] for digest in sorted(documents)], known - {""}, list(gone))


def _by_title(dataset: Dataset, linker: Linker) -> Sequence[GoldDocument]:
    """TAC's ids as titles, without the entities that the wiki cannot reach."""
    if dataset.tac_kb is None:
        return dataset.documents
    key = answer_key(dataset, linker)

    def titled(mentions: Sequence[GoldMention]) -> tuple[GoldMention, ...]:
        return tuple(
            replace(each, entity=each.entity and key.title(each.entity))
            for each in mentions
            if key.gold(each)[1]
        )

    return [replace(each, mentions=titled(each.mentions)) for each in dataset.documents]


class Trial(NamedTuple):
    """`METRICS` on the held-out documents. `catalogue` has learnt from all, and is None if that made it worse."""

    catalogue: Catalogue | None
    held_out: int
    before: dict[str, float]
    after: dict[str, float]


def _marked(
    documents: Sequence[GoldDocument], entries: Sequence[Entry], key: TitleKey
) -> tuple[list[Entry], list[Marked]]:
    """The entries and those that stand in for other answers; and the documents, whose labels lead to their rows."""
    own_rows, added = {entry.id: row for row, entry in enumerate(entries)}, dict[Entry, int]()

    def row_of(mention: GoldMention, text: str) -> int:
        if (entity := key.entity(mention)) and entity.source == OWN:
            return own_rows[str(entity.id)]
        return added.setdefault(
            stand_in(entity.title if entity else None, text[slice(*mention.span)]), len(entries) + len(added)
        )

    labels = [
        sorted(Label(*each.span, row_of(each, document.text)) for each in document.mentions)
        for document in documents
    ]
    texts = [
        Marked(document.text, its, [label[:2] for label in its])
        for document, its in zip(documents, labels, strict=True)
    ]
    return [*entries, *added], texts


def try_labels(
    documents: Sequence[GoldDocument],
    texts: Sequence[Marked],
    teacher: Teacher,
    before: Linker,
    linker_of: Callable[[Catalogue], Linker],
) -> Trial:
    """`texts` are the documents as the teacher takes them. `before` links without labels."""
    held_out = slice(HELD_OUT_EVERY - 1 if len(documents) >= HELD_OUT_EVERY else 1, None, HELD_OUT_EVERY)
    taught = list(texts)
    del taught[held_out]
    adjustments = teacher.fit_adjustments(taught)
    benchmark = Benchmark(Dataset("labels", documents[held_out]), before)
    scores = [_scores(benchmark, each) for each in (before, linker_of(teacher.teach(taught, adjustments)))]
    catalogue = None
    chance = min(CHANCE_MENTIONS / max(len(benchmark.dataset.mentions), 1), MOST_CHANCE)
    if all(scores[1].get(metric, 0) >= scores[0].get(metric, 0) - chance for metric in METRICS):
        catalogue = teacher.teach(texts, adjustments)
        catalogue.about["labelled"] = [text_digest(each.text) for each in documents]
    return Trial(catalogue, len(texts) - len(taught), *scores)


def _scores(benchmark: Benchmark, linker: Linker) -> dict[str, float]:
    if not benchmark.dataset.mentions:
        return {}
    tallies = benchmark.means(benchmark.link(linker, ranking_only=True)).accuracy() | benchmark.end_to_end(
        linker
    )
    return {metric: value for metric, value in values(tallies).items() if metric in METRICS}
