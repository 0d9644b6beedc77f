"""Scoring a system's output file against a gold file, with no KB."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.evaluation.datasets import recognise
from liel_assets.evaluation.formats.jsonl import read_documents
from liel_assets.evaluation.formats.tac_links import entity_and_cluster, read_links
from liel_assets.evaluation.gold import GoldDocument, GoldMention, plain_title
from liel_assets.evaluation.metrics import NO_ANSWER, MentionTallies, Outcome, Tallies, set_overlap


@dataclass(frozen=True)
class Scored:
    """`unanswered` gold mentions count as wrong. `unscored` answers have no gold mention."""

    tallies: Tallies
    mentions: int
    unanswered: int
    unscored: int


def score_files(gold: Path, predicted: Path) -> Scored:
    """Score two files of documents in JSON Lines, or two TAC link files."""
    formats = [recognise(path) for path in (gold, predicted)]
    if formats == ["jsonl", "jsonl"]:
        return _score_documents(gold, predicted)
    if formats == [None, None]:
        return _score_links(gold, predicted)
    raise LielError(
        f"{gold} and {predicted} must both be documents in JSON Lines, or both be TAC link files. "
        "`liel evaluate` reads the other formats."
    )


def _score_links(gold_path: Path, predicted_path: Path) -> Scored:
    """Link files name no documents, so each query is resampled by itself."""
    gold, predicted = read_links(gold_path), read_links(predicted_path)
    if gold.keys().isdisjoint(predicted):
        raise LielError(f"{gold_path} and {predicted_path} have no query id in common.")
    outcomes = []
    for position, query in enumerate(sorted(gold)):
        entity, gold_cluster = entity_and_cluster(gold[query])
        answer, cluster = entity_and_cluster(predicted.get(query, NO_ANSWER))
        outcomes.append(Outcome(position, entity, answer, gold_cluster, cluster, best=answer))
    unscored = [entity_and_cluster(link) for query, link in predicted.items() if query not in gold]
    means = MentionTallies(outcomes, len(outcomes))
    tallies = means.accuracy() | means.b_cubed(unscored)
    return Scored(tallies, len(gold), len(gold.keys() - predicted), len(unscored))


def _score_documents(gold_path: Path, predicted_path: Path) -> Scored:
    documents = read_documents(gold_path, need_text=False)
    gold = [document.mentions for document in documents]
    if not any(gold):
        raise LielError(f"{gold_path}: found no mentions with gold links.")
    predicted = _align(documents, read_documents(predicted_path, need_text=False), predicted_path)
    title = cache(lambda name: name and plain_title(name))
    outcomes, unscored = [], []
    for position, (wanted, given) in enumerate(zip(gold, predicted, strict=True)):
        answers, spans = {each.span: each for each in given}, {each.span for each in wanted}
        unscored += [(title(each.entity), each.cluster) for each in given if each.span not in spans]
        for mention in wanted:
            link = answers.get(mention.span, GoldMention(0, 0, NO_ANSWER))
            entity, answer = title(mention.entity), title(link.entity)
            ranked = [each for each in (answer, *map(title, link.candidates)) if each]
            best = next(iter(ranked), None)
            outcomes.append(
                Outcome(position, entity, answer, mention.cluster, link.cluster, best, entity in ranked)
            )

    means = MentionTallies(outcomes, len(gold))
    tallies = means.accuracy()
    if any(link.candidates for links in predicted for link in links):
        tallies |= means.candidate_recall()
    links = [
        [[(each.span, title(each.entity)) for each in mentions if each.entity] for mentions in side]
        for side in (gold, predicted)
    ]
    bags = [[[entity for _, entity in document] for document in side] for side in links]
    tallies |= set_overlap("bot", *bags) | means.b_cubed(unscored) | set_overlap("link", *links)
    return Scored(tallies, len(outcomes), sum(each.answer == NO_ANSWER for each in outcomes), len(unscored))


def _align(
    gold: Sequence[GoldDocument], predicted: Sequence[GoldDocument], path: Path
) -> list[Sequence[GoldMention]]:
    """The predicted mentions for each gold document: by id where all have their own, else by position."""
    matches: Sequence[GoldDocument | None] = predicted
    if _have_own_ids(gold) and _have_own_ids(predicted):
        by_id = {document.id: document for document in predicted}
        matches = [by_id.pop(document.id, None) for document in gold]
        if by_id:
            raise LielError(f"{path}: the gold file has no document with the id {next(iter(by_id))!r}.")
    elif len(gold) != len(predicted):
        raise LielError(
            f"{path} has {len(predicted)} documents and the gold file {len(gold)}. "
            'Give each document its own "id" in both, or list the same documents in the same order.'
        )
    for position, (document, match) in enumerate(zip(gold, matches, strict=True), 1):
        if match and match.text and document.text and match.text != document.text:
            raise LielError(
                f"{path}: document {document.id or position!r} has another text than in the gold."
            )
    return [match.mentions if match else () for match in matches]


def _have_own_ids(documents: Sequence[GoldDocument]) -> bool:
    return len({document.id for document in documents} - {None}) == len(documents)
