"""The candidates of each mention in a catalogue, with all the evidence for them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.arrays import (
    Floats,
    Ints,
    best_first,
    find,
    maxima,
    offsets_of,
    pack,
    rank_in_run,
    sums,
)
from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.terms import Terms
from liel_assets.linking.mentions.coreference import antecedents
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.matching import Matches, match_names
from liel_assets.linking.own.passages import Mention, Passage, joined_spans
from liel_assets.linking.own.rivalry import Rivalry
from liel_assets.linking.own.weights import RANKING, log_odds
from liel_assets.linking.results import WIKI, Candidate, Link
from liel_assets.store.rows import Rows

SIMILAR_KEPT = 12  # entries for a mention, where none has its very words
_INITIAL = re.compile(r"(?<![\w'])\w")


class Choices(NamedTuple):
    """Pairs of a mention, numbered through the passages, and an entity, sorted by the mention."""

    mention: Ints
    entity: Ints
    features: Features


def probabilities(mention: Ints, scores: Floats, size: int) -> tuple[Floats, Floats]:
    """The probability of each choice, and for each mention that of none, which scores 0."""
    highest = maxima(mention, scores, size)
    shares, none = np.exp(scores - highest.take(mention)), np.exp(-highest)
    totals = sums(mention, shares, size) + none
    return shares / totals.take(mention), none / totals


def choices_for(catalogue: Catalogue, passages: Sequence[Passage], context: Context) -> Choices:
    mentions = [mention for passage in passages for mention in passage.mentions]
    counts = np.array([len(passage.mentions) for passage in passages])
    passage = np.arange(len(passages)).repeat(counts)
    matches, written, asked = _matches(catalogue, passages)
    by_query = Rows(
        offsets_of(np.bincount(matches.query, minlength=int(max(asked.max(), written.max())) + 1))
    )
    mention, places = by_query.take(asked)
    entity = matches.entity.take(places)
    features = {name: column.take(places) for name, column in matches.features.items()}

    starts, ends = (each.take(mention) for each in joined_spans(passages))
    is_alias = find(pack(matches.query, matches.entity), pack(written.take(mention), entity))[1]
    popularity = catalogue["entity.popularity"].take(entity)
    features |= {
        "name: any": np.ones(len(entity)),
        "name: the abbreviation is an alias": is_alias & (written != asked).take(mention),
        "prior: names": np.log(np.maximum(catalogue["entity.names"].take(entity), 1)),
        # Relative, since popularity comes in any unit and says nothing of whether the name matches.
        "prior: popularity": np.maximum(
            popularity - maxima(mention, popularity, len(mentions)).take(mention), -4
        ),
        "context: description": saturated(context.support(catalogue.descriptions, entity, starts, ends), 1),
        "labels: entity": np.log1p(catalogue["entity.uses"].take(entity)),
        "labels: context": saturated(context.support(catalogue.contexts, entity, starts, ends), 3),
    }
    choices = Choices(mention, entity, features)
    features |= _against_rivals(catalogue, choices, mentions, passage, context, starts, ends)
    features["coherence: named otherwise in the text"] = _named_otherwise(choices, passage, asked)
    return choices


def twins_of(catalogue: Catalogue, links: Sequence[Link | Candidate | None]) -> Ints:
    """For each link to the wiki, the row of the entry that stands for the same entity, or -1."""
    ids = [int(link.entity_id or -1) if link and link.source == WIKI else -1 for link in links]
    return catalogue.twins_of(np.array(ids, np.int64))


def _matches(catalogue: Catalogue, passages: Sequence[Passage]) -> tuple[Matches, Ints, Ints]:
    """The matches of the distinct names; and for each mention its name as written, and the one to go by."""
    numbers: dict[str, int] = {}
    rows, is_sought = [], []
    for passage in passages:
        names = [passage.reading.name(mention) for mention in passage.mentions]
        for name, longer, mention in zip(names, _longer_names(names), passage.mentions, strict=True):
            forms = (name, passage.reading.spelt_out(name), longer or name)
            rows.append([numbers.setdefault(form, len(numbers)) for form in forms])
            # A name that the wiki found and knows is no misspelling of an entry.
            is_sought.append(
                passage.reading.is_given
                or not (mention.rival and mention.rival.title)
                or mention.confidence is not None
            )
    written, spelt_out, longer = np.array(rows).T
    whole_only = np.ones(len(numbers), np.bool_)
    whole_only[spelt_out[is_sought]] = False
    matches = match_names(catalogue, Terms.of(list(numbers)), whole_only)
    is_whole = matches.features["name: same words"]
    has_whole = np.bincount(matches.query[is_whole], minlength=len(numbers)) > 0
    is_short = (spelt_out == written) & ~has_whole.take(written)

    order = best_first(matches.query, log_odds(matches.features, RANKING))
    kept = np.sort(order[(rank_in_run(matches.query) < SIMILAR_KEPT) | is_whole.take(order)])
    features = {name: column.take(kept) for name, column in matches.features.items()}
    matches = Matches(matches.query.take(kept), matches.entity.take(kept), features)
    return matches, written, np.select([is_short], [longer], spelt_out)


def _longer_names(names: Sequence[str]) -> list[str | None]:
    """What each name is short for. An acronym may also stand for a name in lower case, such as a disease's."""
    if not any(map(str.isupper, names)):
        return antecedents(names)
    by_initials = {"".join(_INITIAL.findall(name)).upper(): name for name in dict.fromkeys(names)}
    pairs = zip(names, antecedents(names), strict=True)
    return [longer or (by_initials.get(name) if len(name) > 1 else None) for name, longer in pairs]


def _against_rivals(
    catalogue: Catalogue,
    choices: Choices,
    mentions: Sequence[Mention],
    passage: Ints,
    context: Context,
    starts: Ints,
    ends: Ints,
) -> Features:
    mention, entity, features = choices
    rivals = [each.rival if each.rival and each.rival.title else None for each in mentions]
    certainty = np.array([rival.score if rival else 0.0 for rival in rivals]).take(mention)
    of_wiki = [rival if rival and rival.source == WIKI else None for rival in rivals]
    is_twin = twins_of(catalogue, rivals).take(mention) == entity
    certainty[is_twin] = 0
    is_whole, is_in_wiki = features["name: same words"], catalogue["entity.is_in_wiki"].take(entity)

    # Context speaks against an entry only if something shows that the entry is not the wiki's entity itself.
    is_mere_acronym = features["name: acronym"] & ~features["name: main name"]
    is_described = catalogue.descriptions.lengths(entity) > 0
    is_contested = np.array([each is not None for each in of_wiki]).take(mention) & is_whole & ~is_twin
    contested = np.flatnonzero(is_contested & (is_described | is_mere_acronym | is_in_wiki))
    doubt = np.zeros(len(entity))
    if context.wiki is not None and len(contested):
        entries = [catalogue.entry(row) for row in entity.take(contested).tolist()]
        rivalry = Rivalry(context.wiki, of_wiki, passage, mention.take(contested))
        doubt[contested] = rivalry.doubts(entries, context, starts.take(contested), ends.take(contested))
    return {
        "wiki: knows the name, and the entry only resembles it": certainty * ~is_whole,
        "wiki: knows the name, and the entry has it in other words": certainty
        * is_whole
        * ~features["name: same letters"],
        "wiki: context fits its entity": doubt,
        "wiki: the entry is its entity": is_twin,
        "wiki: the entry is another of its entities": certainty * is_in_wiki,
    }


def _named_otherwise(choices: Choices, passage: Ints, asked: Ints) -> Floats:
    """How sure it is that another name in the passage stands for the same entity."""
    mention, entity, features = choices
    likelihood, _ = probabilities(mention, log_odds(features, RANKING), len(passage))
    _, name, repeats = np.unique(pack(passage, asked), return_inverse=True, return_counts=True)
    _, group = np.unique(pack(passage.take(mention), entity), return_inverse=True)
    totals = sums(group, likelihood / repeats.take(name).take(mention), len(entity))
    return np.clip(totals.take(group) - likelihood, 0, 1)
