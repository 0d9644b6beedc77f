"""The candidates of each mention in a catalogue, with all the evidence for them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    best_first,
    find,
    maxima,
    offsets_of,
    owners,
    pack,
    rank_in_run,
    sums,
)
from liel_assets.linking.mentions.coreference import antecedents
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.models.ranking import probabilities
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.matching import Matches, match_names
from liel_assets.linking.own.passages import Mention, Passage, joined_spans
from liel_assets.linking.own.rivalry import Rivalry
from liel_assets.linking.own.weights import RANKING, log_odds
from liel_assets.store.rows import Rows
from liel_assets.text.characters import is_unspaced

SIMILAR_KEPT = 12  # entries for a mention, where none has its very words
_SURE = 0.6
_EDGE = 3  # letters
_INITIAL = re.compile(r"(?<![\w'])\w")


class Choices(NamedTuple):
    """Pairs of a mention, numbered through the passages, and an entity, sorted by the mention."""

    mention: Ints
    entity: Ints
    features: Features


def choices_for(catalogue: Catalogue, passages: Sequence[Passage], context: Context) -> Choices:
    passage = owners(np.array([len(each.mentions) for each in passages]))
    is_open = np.array(
        [not _is_settled(mention, each.reading.is_given) for each in passages for mention in each.mentions]
    )
    matches, written, asked = _matches(catalogue, passages, is_open)
    by_query = Rows(
        offsets_of(np.bincount(matches.query, minlength=int(max(asked.max(), written.max())) + 1))
    )
    mention, places = by_query.take(asked)
    # What another mention of the batch has sought must not change a settled one.
    is_wanted = is_open.take(mention) | matches.features["name: same words"].take(places)
    mention, places = mention[is_wanted], places[is_wanted]
    entity = matches.entity.take(places)
    features = {name: column.take(places) for name, column in matches.features.items()}

    starts, ends = (each.take(mention) for each in joined_spans(passages))
    is_alias = find(pack(matches.query, matches.entity), pack(written.take(mention), entity))[1]
    popularity = catalogue["entity.popularity"].take(entity)
    described = saturated(context.support(catalogue.descriptions, entity, starts, ends), 1)
    namesakes = sums(mention, features["name: same words"], len(passage)).take(mention)
    features |= {
        "name: any": np.ones(len(entity)),
        "name: the abbreviation is an alias": is_alias & (written != asked).take(mention),
        "prior: names": np.log(np.maximum(catalogue["entity.names"].take(entity), 1)),
        # Relative, since popularity comes in any unit and says nothing of whether the name matches.
        "prior: popularity": np.maximum(
            popularity - maxima(mention, popularity, len(passage)).take(mention), -4
        ),
        "context: description": described,
        # A word that fits one of a hundred namesakes says more than one that fits one of two.
        "context: description, among many": described * np.log(np.maximum(namesakes / 2, 1)),
        "labels: entity": np.log1p(catalogue["entity.uses"].take(entity)),
        "labels: context": saturated(context.support(catalogue.contexts, entity, starts, ends), 3),
    }
    choices = Choices(mention, entity, features)
    features |= Rivalry(catalogue, passages, context, mention, entity).features(features)
    features["coherence: named otherwise in the text"] = _named_otherwise(choices, passage, asked)
    return choices


def _matches(catalogue: Catalogue, passages: Sequence[Passage], is_open: Bools) -> tuple[Matches, Ints, Ints]:
    """The matches of the distinct names; and for each mention its name as written, and the one to go by."""
    numbers: dict[str, int] = {}
    rows = []
    for passage in passages:
        names = [passage.reading.name(mention) for mention in passage.mentions]
        for name, longer in zip(names, _longer_names(names), strict=True):
            forms = (name, passage.reading.spelt_out(name), longer or name)
            rows.append([numbers.setdefault(form, len(numbers)) for form in forms])
    written, spelt_out, longer = np.array(rows).T
    whole_only = np.ones(len(numbers), np.bool_)
    whole_only[spelt_out[is_open]] = whole_only[longer[is_open & (longer != written)]] = False
    matches = match_names(catalogue, Terms.of(list(numbers)), whole_only)
    is_whole = matches.features["name: same words"]
    has_whole = np.bincount(matches.query[is_whole], minlength=len(numbers)) > 0
    is_short = (spelt_out == written) & ~has_whole.take(written)

    order = best_first(matches.query, log_odds(matches.features, RANKING))
    kept = np.sort(order[(rank_in_run(matches.query) < SIMILAR_KEPT) | is_whole.take(order)])
    features = {name: column.take(kept) for name, column in matches.features.items()}
    matches = Matches(matches.query.take(kept), matches.entity.take(kept), features)
    return matches, written, np.select([is_short], [longer], spelt_out)


def _is_settled(mention: Mention, is_given: bool) -> bool:
    """Whether the link so far would beat any entry that merely resembles the name, so that none need be sought."""
    link = mention.rival
    if link is None or link.title is None or mention.confidence is not None:
        return False
    return link.score >= _SURE or not is_given


def _longer_names(names: Sequence[str]) -> list[str | None]:
    """What each name is short for. An acronym may also stand for a name in lower case, such as a disease's."""
    distinct = dict.fromkeys(names)
    acronyms = {name.replace(".", ""): name for name in distinct if name.isupper() and 1 < len(name) < 12}
    spelt = ((initials, name) for name in distinct if acronyms for initials in _initials(name))
    longer = {acronyms[initials]: name for initials, name in spelt if initials in acronyms}
    # Coreference is slow, and can only join names that start or end alike.
    edges = {name: {name[:_EDGE].lower(), name.removesuffix("'s")[-_EDGE:].lower()} for name in distinct}
    counts = Counter(edge for each in edges.values() for edge in each)
    shared = {
        name
        for name, each in edges.items()
        if is_unspaced(name[-1:]) or any(counts[edge] > 1 for edge in each)
    }
    found = iter(antecedents([name for name in names if name in shared]))
    return [(next(found) if name in shared else None) or longer.get(name) for name in names]


def _initials(name: str) -> tuple[str, str]:
    """Those of all its words, and of the capitalised ones."""
    letters = "".join(_INITIAL.findall(name))
    return letters.upper(), "".join(filter(str.isupper, letters))


def _named_otherwise(choices: Choices, passage: Ints, asked: Ints) -> Floats:
    """How sure it is that another name in the passage stands for the same entity."""
    mention, entity, features = choices
    likelihood, _ = probabilities(mention, log_odds(features, RANKING), len(passage))
    _, name, repeats = np.unique(pack(passage, asked), return_inverse=True, return_counts=True)
    _, group = np.unique(pack(passage.take(mention), entity), return_inverse=True)
    totals = sums(group, likelihood / repeats.take(name).take(mention), len(entity))
    return np.clip(totals.take(group) - likelihood, 0, 1)
