"""The candidates of each mention in a catalogue, with all the evidence for them."""

from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    best_first,
    find,
    maxima,
    numbered,
    offsets_of,
    owners,
    pack,
    rank_in_run,
    rows_at,
    sums,
    unpack,
    value_at,
)
from liel_assets.compute.lazy import lazy
from liel_assets.linking.models.network import Features, Network, saturated
from liel_assets.linking.models.ranking import NIL, probabilities
from liel_assets.linking.sources.catalogue.context import Context, votes
from liel_assets.linking.sources.catalogue.matching import Runs, entry_features
from liel_assets.linking.sources.catalogue.model import LABELLED_PRIOR
from liel_assets.linking.sources.catalogue.queries import match_names
from liel_assets.linking.sources.catalogue.span_features import span_features
from liel_assets.linking.sources.catalogue.wording import Wording
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.source import Mentions, SourceRanking
from liel_assets.store.rows import Rows
from liel_assets.store.types import UNKNOWN
from liel_assets.text.texts import Texts

SHORTLIST = 12  # entries for a mention, beside those with its very words
_LIKELY_ARTICLE = 0.02
_APPOSED = 1 / 3  # a description's word weighs more than this only after a comma or a bracket
# What tells a person from a town of that name, where no caller has said that the span is of the catalogue's kind.
_OF_THE_SPAN = (
    "span: one word",
    "span: its rarest word",
    "case: lower",
    "case: upper",
    "neighbours: capital before",
    "neighbours: small word before",
    "neighbours: commonest word before",
    "neighbours: initial or short title before",
    "neighbours: comma and capital after",
    "repeats: ends a longer name",
)
# Each is also given as its distance from the best candidate's.
_COMPARED = (
    "words: share of the mention",
    "words: share of the name",
    "words: weight in common",
    "letters: share of the mention",
    "letters: share of the name",
    "numbers: longest code in common",
    "name: same letters",
    "numbers: a code is spelt whole",
    "labels: name",
)


class EntryChoices(NamedTuple):
    """Pairs of a mention and an entry's row, sorted by the mention."""

    mention: Ints
    entity: Ints
    features: Features

    def take(self, places: Ints) -> "EntryChoices":
        features = {name: column.take(places) for name, column in self.features.items()}
        return EntryChoices(self.mention.take(places), self.entity.take(places), features)


def gaps(group: Ints, features: Features, size: int) -> Features:
    """Each column's distance from the highest in its group."""
    columns = {name: column.astype(np.float32) for name, column in features.items()}
    return {
        f"{name}, against the best": column - maxima(group, column, size).take(group)
        for name, column in columns.items()
    }


class Chooser:
    """Gathers the evidence for a batch of mentions in two passes. `earlier` is what the sources before say."""

    def __init__(
        self, catalogue: Catalogue, directory: Directory, mentions: Mentions, earlier: SourceRanking | None
    ) -> None:
        self.catalogue, self.directory, self.mentions, self.earlier = catalogue, directory, mentions, earlier
        sections, self.size = mentions.sections, len(mentions.each)
        self.wording = Wording(
            catalogue, mentions.readings.texts([each.text for each in sections]), directory.wiki
        )
        self.section = owners(np.array([len(each.spans) for each in sections]))
        self.is_given = np.array(
            [each.confidence is None and reading.given is not None for reading, each in mentions.each]
        )

    def candidates(self) -> EntryChoices:
        """By a mention's own name, by the longer name that it is short for, and by the wiki's articles for it."""
        queries, (own, longer, short) = self._queries
        are_cells = self.mentions.readings.are_cells
        wording = Wording(
            self.catalogue,
            Texts.of([name for name, _, _ in queries]),
            self.directory.wiki,
            [lang for _, lang, _ in queries],
        )
        matches = match_names(wording, np.array([is_open for _, _, is_open in queries]), are_cells)
        by_query = Rows(offsets_of(np.bincount(matches.query, minlength=len(queries))))
        routes = [by_query.take(each) for each in (own, longer, short)]
        by_own, by_longer, by_short = (
            pack(mention, matches.entity.take(places)) for mention, places in routes
        )
        by_article, likelihood = self._by_article()
        pairs, at = np.unique(np.concatenate([by_own, by_longer, by_article]), return_index=True)
        mention, entity = unpack(pairs)
        places = np.concatenate([routes[0][1], routes[1][1], np.full(len(by_article), -1)]).take(at)
        # A candidate that only the wiki gives has the last row, of zeros.
        features = {
            name: np.append(column, np.zeros(1, column.dtype)).take(places)
            for name, column in matches.features.items()
        }
        is_by_longer = find(by_longer, pairs)[1]
        popularity = self.catalogue["entity.popularity"].take(entity)
        is_namesake = features["name: same words"]
        features |= entry_features(self.catalogue, entity, self.directory.wiki is not None) | {
            "name: none matches": places < 0,
            "name: namesakes": np.log1p(sums(mention, is_namesake, self.size).clip(0, 40)).take(mention) / 2,
            "coreference: by the longer name alone": (at >= len(by_own)) & is_by_longer,
            "coreference: the longer name is its": is_by_longer,
            "coreference: the longer name is not its": (longer >= 0).take(mention) & ~is_by_longer,
            "coreference: the abbreviation is its alias": find(by_short, pairs)[1],
            "mention: given": self.is_given.take(mention),
            # Relative, since popularity comes in any unit and says nothing of whether the name matches.
            "prior: popularity, against its namesakes": (is_namesake & (popularity > 0))
            * np.maximum(popularity - maxima(mention, popularity * is_namesake, self.size).take(mention), -8)
            / 4,
        }
        # Among the proper names drawn for text, the number of aliases would betray the made-up entries.
        is_telling = are_cells | (features["catalogue: common nouns"] + features["catalogue: plurals"] > 0)
        aliases = self.catalogue["entity.names"].take(entity) - 1.0
        features["prior: names"] = saturated(aliases, 3).clip(0) * is_telling
        features |= self._span_features(mention, features)
        features |= self._wiki_features(mention, entity, value_at(by_article, likelihood, pairs), is_namesake)
        return EntryChoices(
            mention, entity, features | gaps(mention, {name: features[name] for name in _COMPARED}, self.size)
        )

    def shortlist(self, first: Network) -> EntryChoices:
        """The candidates that the `first` network finds worth a closer look, with the evidence of the context."""
        choices = self.candidates()
        scores = first(choices.features)
        order = best_first(choices.mention, scores)
        kept = np.sort(
            order[
                (rank_in_run(choices.mention) < SHORTLIST) | choices.features["name: same words"].take(order)
            ]
        )
        (mention, entity, features), scores = choices.take(kept), scores.take(kept)
        context, runs, catalogue = Context(self.wording.terms), rows_at(self._runs, mention), self.catalogue
        if self.mentions.readings.are_cells:  # what a cell holds beside the name is context too
            runs = Runs(runs.first, runs.first)
        near, anywhere, adjacent = context.supports(catalogue.descriptions, entity, runs)
        _, (own, _, _) = self._queries
        name = numbered(zip(self.section.tolist(), own.tolist(), strict=True))
        same = np.unique(pack(name.take(mention), entity), return_inverse=True)[1]
        likelihood = probabilities(mention, scores, self.size)[0]
        shared = likelihood / np.bincount(name).take(name).take(mention)
        # What follows a name once holds for its other uses, unless they have their own.
        apposed = adjacent * (adjacent > _APPOSED)
        is_told = maxima(mention, apposed, self.size).take(mention) > 0
        adjacent = np.maximum(adjacent, maxima(same, apposed, len(same)).take(same) * ~is_told)
        evidence = {
            "context: description": saturated(near, 1),
            "context: share of the description": anywhere,
            "context: description right after": adjacent,
            "labels: context": saturated(context.support(catalogue.contexts, entity, runs), 3),
            **votes(catalogue.descriptions, entity, self.section.take(mention), name.take(mention), shared),
        }
        uses = np.expm1(features["labels: name"]) + 0.5
        prior = np.log(
            uses / maxima(mention, uses * features["name: same words"], self.size).clip(0.5).take(mention)
        )
        features[LABELLED_PRIOR] = np.minimum(prior, 0) * features["name: same words"]
        is_fitting = features["name: same words"] & ~features["type: the mention has another"]
        others = self._other_names(name, sums(mention, is_fitting, self.size) > 0)
        others = {feature: column.take(mention) for feature, column in others.items()}
        first_pass = {
            "first pass: probability": likelihood,
            "first pass: behind the best": np.maximum(
                scores - maxima(mention, scores, self.size, -np.inf).take(mention), -8
            )
            / 4,
        }
        return EntryChoices(
            mention, entity, features | evidence | gaps(mention, evidence, self.size) | first_pass | others
        )

    def _other_names(self, name: Ints, is_listed: Bools) -> Features:
        """Beside a wiki, who marks only listed names means the entries. `name` numbers the texts' distinct names."""
        is_listed = is_listed | self.directory.are_own(self._earlier_answers)
        share = self.is_given * (self.directory.wiki is not None) / np.bincount(name).take(name)

        def others(chosen: Bools) -> Floats:
            its = share * chosen
            return sums(self.section, its, len(self.mentions.sections)).take(self.section) - sums(
                name, its, self.size
            ).take(name)

        listed, unlisted = others(is_listed), others(~is_listed)
        return {
            "coherence: other names are listed": listed / (listed + 3 * unlisted + 1),
            "coherence: other names are not listed": unlisted / (listed + unlisted + 1),
        }

    @lazy
    def _earlier_answers(self) -> Ints:
        """Of each mention. Without an earlier source, NIL."""
        earlier = self.earlier
        return (
            np.full(self.size, NIL)
            if earlier is None
            else earlier.entity.take(earlier.best).take(earlier.query)
        )

    @lazy
    def _queries(self) -> tuple[list[tuple[str, str, bool]], Ints]:
        """The distinct queries: a name, its language, and whether similar names are sought.

        With them `[3, mentions]`: the query of each one's own name, its longer name and its abbreviation, or -1.
        """
        numbers: dict[tuple[str, str, bool], int] = {}
        antecedents = (name for section in self.mentions.sections for name in section.antecedents)
        languages = map(self.wording.languages.__getitem__, self.section.tolist())
        rows = []
        for (reading, mention), longer, lang, is_open in zip(
            self.mentions.each, antecedents, languages, self._is_open.tolist(), strict=True
        ):
            forms = (
                (reading.spelt_out(mention), is_open),
                (longer, False),
                (reading.abbreviation_of(mention), False),
            )
            rows.append(
                [
                    -1 if name is None else numbers.setdefault((name, lang, sought), len(numbers))
                    for name, sought in forms
                ]
            )
        return list(numbers), np.array(rows).T

    @lazy
    def _is_open(self) -> Bools:
        """A found name that the wiki links is not taken for an entry that merely resembles it."""
        is_name = np.array([each.is_name for _, each in self.mentions.each])
        return self.is_given | ~is_name | (self._earlier_answers == NIL)

    @lazy
    def _runs(self) -> Runs:
        """Each mention's words. One without any has the word before it, and no candidates of its own."""
        terms = self.wording.terms
        spans = np.array(
            [span for each in self.mentions.sections for span in each.spans]
        ).T + terms.texts.starts.take(self.section)
        stop = np.maximum(terms.starts.searchsorted(spans[1]), 1)
        return Runs(np.minimum(terms.ends.searchsorted(spans[0], "right"), stop - 1), stop)

    def _span_features(self, mention: Ints, of_entries: Features) -> Features:
        wording = self.wording
        if not len(wording.terms):
            wording = Wording(self.catalogue, Texts.of(["a"]), self.directory.wiki)
        every = span_features(wording, self._runs)
        features = {name: (every[name] * ~self.is_given).take(mention) for name in _OF_THE_SPAN}
        is_person = of_entries["type: person"] | of_entries["coreference: the longer name is its"]
        commonness = every["span: its rarest word"].take(mention)
        return features | {
            "repeats: ends a longer name, and it is no person": features["repeats: ends a longer name"]
            * ~is_person,
            "name: start of an organization's": of_entries["name: start"]
            & (of_entries["type: organization"] | of_entries["name: has a legal form"]),
            "name: start, of common words": commonness * of_entries["name: start"],
            "name: one common word of a longer one": commonness
            * every["span: one word"].take(mention)
            * (of_entries["words: share of the mention"] > of_entries["words: share of the name"]),
        }

    def _by_article(self) -> tuple[Ints, Floats]:
        """Sorted pairs of a mention and an entry whose article the wiki offers for it, and how likely that is."""
        if self.earlier is None or self.directory.wiki is None:
            return np.zeros(0, np.int64), np.zeros(0)
        mention, places = self.earlier.options_by_mention()
        entity = self.catalogue.entries_of(self.directory.articles_of(self.earlier.entity.take(places)))
        likelihood = self.earlier.probability.take(places)
        kept = np.flatnonzero((entity != NIL) & (likelihood > _LIKELY_ARTICLE))
        pairs, pair = np.unique(pack(mention.take(kept), entity.take(kept)), return_inverse=True)
        return pairs, sums(pair, likelihood.take(kept), len(pairs))

    def _wiki_features(self, mention: Ints, entity: Ints, likelihood: Floats, is_namesake: Bools) -> Features:
        """`likelihood` is what the wiki gives to each entry's article."""
        wiki, earlier = self.directory.wiki, self.earlier
        answer, kind = np.full(len(mention), NIL), np.full(len(mention), UNKNOWN)
        certainty: Floats = np.zeros(len(mention))
        fame = np.zeros(len(mention))
        is_entry = np.zeros(len(mention), np.bool_)
        if wiki is not None and earlier is not None:
            best = earlier.best.take(earlier.query).take(mention)
            answer, kind = self.directory.articles_of(earlier.entity.take(best)), earlier.types.take(mention)
            certainty, fame = (
                earlier.probability.take(best),
                saturated(wiki.linking_pages.take(answer) * 1.0, 3 + wiki.articles / 1000),
            )
            is_entry = self.catalogue.entries_of(answer) != NIL
        is_other = (answer != NIL) & (answer != self.catalogue["entity.article"].take(entity))
        listed = self.catalogue["entity.kind"].take(entity)
        sureness = np.minimum(-np.log(1.001 - certainty), 5) / 5 * is_other
        is_typed = (kind != UNKNOWN) & (listed != UNKNOWN)
        return {
            "wiki: probability of its article": likelihood,
            "wiki: its article is the answer": (answer != NIL) & ~is_other,
            "wiki: probability of another answer": certainty * is_other,
            "wiki: is sure of another answer": sureness,
            "wiki: is sure of an answer for what only resembles it": sureness * ~is_namesake,
            "wiki: passes over its article": is_other * (self.catalogue["entity.article"].take(entity) >= 0),
            "wiki: has an answer for what only resembles it": is_other & ~is_namesake,
            "wiki: fame of that answer": fame * is_other,
            "wiki: that answer is another entry": is_entry & is_other,
            "wiki: probability of NIL": certainty * (answer == NIL),
            "type: the mention has its type": is_typed & (kind == listed),
            "type: the mention has another": is_typed & (kind != listed),
        }
