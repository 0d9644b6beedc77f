"""Which of the wiki's entities each entry is, decided once from its names, type and description."""

from collections.abc import Iterator

import numpy as np

from liel_assets.catalogue.entries import NOT_IN_WIKI
from liel_assets.catalogue.index import CAPITALS, COMPANY, CORE, LABELLED, MAIN, START, Catalogue
from liel_assets.compute.arrays import Bools, Floats, Ints, best_of_each, maxima, pack, sums, unpack
from liel_assets.compute.grouping import first_places
from liel_assets.linking.batches.word_bags import WordBags
from liel_assets.linking.models.network import Features, Network, named, saturated
from liel_assets.linking.models.ranking import probabilities
from liel_assets.linking.sources.catalogue.matching import entry_features
from liel_assets.linking.sources.catalogue.ranking import EntryChoices, gaps
from liel_assets.store import lookup, marks
from liel_assets.store.index import Index
from liel_assets.store.types import UNKNOWN
from liel_assets.text.hashing import scramble
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts

LACKING = "lacking"  # in `about`: what `same_as` names that the wiki lacks
SURE = 0.5
_ARTICLES = 6  # for a name, the most linked first
_PROFILE_WORDS = 200
_DESCRIPTION_CHARACTERS = 200
_PAIRS_AT_ONCE = 50_000
_TOP_RANKS = 20  # are all much alike
# Of popularity, only its relation to the article's fame counts: in a drawn catalogue it betrays the real entries.
_OF_THE_ENTRY = (
    *named("type", "person", "organization", "place", "other"),
    *named("catalogue", "size", "common nouns"),
    "prior: has a description",
)
_COMPARED = ("description: in its words", "description: in its title", "description: topic", "type: agrees")


def merged_with_wiki(catalogue: Catalogue, wiki: Index | None, network: Network) -> Catalogue:
    """The catalogue, knowing which articles its entries are.

    `same_as` decides where it is filled. An article is the same as one of the user's entries at most.
    """
    if wiki is None:
        return catalogue
    pairs = list(_same_as(catalogue))
    told, names = [entry for entry, _ in pairs], [name for _, name in pairs]
    titled = zip(names, lookup.rows_of_titles(wiki, names), strict=True)
    rows = [lookup.row_of_qid(wiki, name) if row is None else row for name, row in titled]
    lacking = [name for name, row in zip(names, rows, strict=True) if row is None]
    stated = np.array(
        [(entry, row) for entry, row in zip(told, rows, strict=True) if row is not None], np.int64
    )
    stated = stated.reshape(-1, 2).T

    entity, article, features = choices = article_choices(catalogue, wiki)
    starts = range(0, len(entity), _PAIRS_AT_ONCE)
    scores = [
        network({name: each[at : at + _PAIRS_AT_ONCE] for name, each in features.items()}) for at in starts
    ]
    sure, likelihood = _sure_pairs(catalogue, wiki, choices, np.concatenate([np.zeros(0), *scores]))
    entity, article = (
        np.concatenate([stated[0], entity.take(sure)]),
        np.concatenate([stated[1], article.take(sure)]),
    )
    likelihood = np.concatenate([np.ones(stated.shape[1]), likelihood])

    is_own = catalogue["entity.is_own"].take(entity)
    own = np.flatnonzero(is_own)
    best = own.take(best_of_each(article.take(own), likelihood.take(own)))
    kept = np.union1d(best, np.arange(stated.shape[1]))[::-1]
    articles = np.full(len(catalogue), -1, np.int32)
    articles[entity.take(kept)] = article.take(kept)
    merged = {
        "merged.article": article.take(best),
        "merged.entity": entity.take(best),
        "merged.score": likelihood.take(best),
    }
    return Catalogue(
        catalogue.arrays | merged | {"entity.article": articles}, catalogue.about | {LACKING: lacking}
    )


def _sure_pairs(
    catalogue: Catalogue, wiki: Index, choices: EntryChoices, scores: Floats
) -> tuple[Ints, Floats]:
    """The places of the pairs to merge, the most linked article first, and the probability of each.

    A partial build has titles without a page, which may be redirects: "Boston" and "Boston, Massachusetts".
    Where these divide an entry's probability, it is the same as each of them.
    """
    entity, article, features = choices
    likelihood, _ = probabilities(entity, scores, len(catalogue))
    best = best_of_each(entity, scores)
    its_best = best.take(entity.take(best).searchsorted(entity))
    is_qualified = (
        features["name: is its title without the qualifier"] * features["description: in its title"]
    )
    is_titled = features["name: is its title"] + features["name: core is its title"] + is_qualified > 0
    has_page = (wiki.flags.take(article) & marks.HAS_PAGE) != 0
    is_same = is_titled & is_titled.take(its_best) & ~(has_page & has_page.take(its_best)) & (scores > 0)
    is_same[best] = True
    likelihood = sums(entity, likelihood * is_same, len(catalogue)).take(entity) * is_same
    # An article whose best claimant is something else is not left to a namesake.
    own = np.flatnonzero(catalogue["entity.is_own"].take(entity))
    is_beaten = np.zeros(len(entity), np.bool_)
    is_beaten[own] = True
    is_beaten[own.take(best_of_each(article.take(own), scores.take(own)))] = False
    sure = np.flatnonzero((likelihood > SURE) & ~is_beaten)
    sure = sure.take(np.argsort(-wiki.linking_pages.take(article.take(sure)), kind="stable"))
    return sure, likelihood.take(sure)


def _same_as(catalogue: Catalogue) -> Iterator[tuple[int, str]]:
    rows = np.flatnonzero(np.diff(catalogue["entity_same_as.offsets"]))
    for row, cell in zip(rows.tolist(), catalogue.strings("same_as", rows), strict=True):
        yield from ((row, name) for name in cell.split("|") if name != NOT_IN_WIKI)


def article_choices(catalogue: Catalogue, wiki: Index) -> EntryChoices:
    """Pairs of an entry without `same_as`, in the place of a mention, and an article that has one of its names."""
    is_undecided = np.diff(catalogue["entity_same_as.offsets"]) == 0
    names = np.flatnonzero(
        ((catalogue["name.flags"] & (START | LABELLED)) == 0) & is_undecided.take(catalogue["name.entity"])
    )
    # An alias that only repeats a name says nothing more. The entry's own name comes before its aliases.
    names = names.take(((catalogue["name.flags"].take(names) & MAIN) == 0).argsort(kind="stable"))
    letters = catalogue["name.letters"].take(names)
    names = names.take(first_places(scramble(catalogue["name.entity"].take(names)) + letters))
    names = names.take(catalogue["name.letters"].take(names).argsort())
    asked, places = wiki.names.take(wiki.names.rows_of(catalogue["name.letters"].take(names)), _ARTICLES)
    links, source, article = (wiki.names[column].take(places) for column in ("count", "source", "entity"))
    prior = links / (sums(asked, links, len(names)).take(asked) + 0.5)
    name = names.take(asked)
    flags = catalogue["name.flags"].take(name)
    is_main, is_own_name = (flags & MAIN) != 0, (source & marks.OWN_NAME) != 0
    is_entity = (article != marks.NO_ENTITY) & (
        (wiki.flags.take(article) & (marks.IS_DISAMBIGUATION | marks.ONLY_HELD_OUT)) == 0
    )
    kept = np.flatnonzero(is_entity & (is_main | is_own_name))
    pairs, pair = np.unique(
        pack(catalogue["name.entity"].take(name), article).take(kept), return_inverse=True
    )
    entity, article = unpack(pairs)

    def best(values: Floats | Bools) -> Floats:
        return maxima(pair, values.take(kept).astype(np.float32), len(pairs))

    is_whole, mass = (flags & CORE) == 0, catalogue["name.mass"].take(name)
    features = {
        "name: is its title": best(is_main & is_whole & ((source & marks.TITLE) != 0)),
        "name: core is its title": best(is_main & ~is_whole & ((source & marks.TITLE) != 0)),
        "name: is one of its own": best(is_main & is_whole & is_own_name),
        "name: core is one of its own": best(is_main & ~is_whole & is_own_name),
        "name: is its title without the qualifier": best(is_main & ((source & marks.BARE_TITLE) != 0)),
        "name: share of its links": best(prior * is_main * is_whole),
        "name: share of its core's links": best(prior * is_main * ~is_whole),
        "name: links": best(saturated(links * 1.0, 3) * is_main),
        "name: an alias is one of its own": best(~is_main & is_own_name & ((flags & CAPITALS) == 0)),
        "name: weight of an alias that is its title": best(
            ~is_main * ((source & marks.TITLE) != 0) * saturated(mass, 1) * ((flags & CAPITALS) == 0)
        ),
        "name: an acronym is one of its own": best(~is_main & is_own_name & ((flags & CAPITALS) != 0)),
        "name: share of an alias's links": best(prior * ~is_main),
        "name: articles that share it": best(np.log(np.bincount(asked).take(asked)) * is_main),
        "name: how many lead to it": saturated(sums(pair, None, len(pairs)) - 1, 2),
        "name: weight": best(saturated(mass, 1)),
        "name: words": best(saturated(catalogue["name.size"].take(name) - 1.0, 1)),
        "name: has a legal form": best((flags & COMPANY) != 0),
    }
    of_entries = entry_features(catalogue, entity, True)
    features |= {name: of_entries[name] for name in _OF_THE_ENTRY} | _article_features(
        catalogue, wiki, entity, article
    )
    is_qualified = features["name: is its title without the qualifier"] * features["prior: has a description"]
    features["description: lacks its qualifier"] = is_qualified * (features["description: in its title"] == 0)
    features |= _fame_against_popularity(
        wiki.linking_pages.take(article), article, catalogue["entity.popularity"], entity
    )
    # A place is described by where it lies, and all such descriptions have one topic.
    features["description: of a place, with names not in its words"] = (
        features["description: names not in its words"] * features["type: place"]
    )
    features["description: topic"] *= ~features["type: place"]
    claimed = np.unique(pack(article, best(is_main).astype(np.int64)), return_inverse=True)[1]
    return EntryChoices(entity, article, features | _among_claimants(catalogue, entity, claimed, features))


def _article_features(catalogue: Catalogue, wiki: Index, entity: Ints, article: Ints) -> Features:
    kind, kinds = catalogue["entity.kind"].take(entity), wiki.types.probabilities(article)
    agreement = np.take_along_axis(kinds, np.minimum(kind, UNKNOWN - 1)[:, None].astype(np.int64), 1)[:, 0]
    entries, bag = np.unique(entity, return_inverse=True)
    texts = Texts.of([each[:_DESCRIPTION_CHARACTERS] for each in catalogue.strings("description", entries)])
    words = wiki.vocabulary.ids(texts.tokens)
    is_telling = wiki.vocabulary.weights.take(words) > 0
    described = WordBags(wiki, len(entries), texts.words.text[is_telling], words[is_telling])
    # What most descriptions say, such as their country, tells no entry from another.
    spread = np.bincount(described.items).take(described.items)
    values = (described.values * np.log((len(entries) + 1) / spread)) ** 2
    values /= sums(described.bag, values, len(entries)).take(described.bag)

    def share(row: Ints, in_bag: Ints, weights: Floats = values) -> Floats:
        """Of each description's weight."""
        row, in_bag = unpack(np.unique(pack(row, in_bag)))
        return sums(row, weights.take(in_bag), len(entity))

    profiles = [
        described.overlap(bag, table, "word", article, _PROFILE_WORDS)
        for table in (wiki.page_terms, wiki.link_contexts)
    ]
    row, places = wiki.title_words.take(article)
    in_title = described.among(bag, row, places, wiki.vocabulary.ids(wiki.title_words["token"].take(places)))
    has_description = np.bincount(described.bag, minlength=len(entries)).take(bag) > 0
    profile_size = saturated(wiki.page_terms.lengths(article) + wiki.link_contexts.lengths(article) * 1.0, 50)
    found_row = np.concatenate([each.row for each in profiles])
    found_in_bag = np.concatenate([each.in_bag for each in profiles])
    has_capital = (texts.tokens[is_telling] & (CAPITALISED | OPENS_SENTENCE)) == CAPITALISED
    is_name = np.maximum(
        sums(described.places, has_capital, len(values)) > 0,
        wiki.vocabulary.capitalised_shares(described.items) ** 2,
    )
    in_profile, names = share(found_row, found_in_bag), values * is_name
    other_names = sums(described.bag, names, len(entries)).take(bag) - share(found_row, found_in_bag, names)
    return {
        "type: agrees": agreement * (kind != UNKNOWN),
        "type: differs": (1 - agreement) * (kind != UNKNOWN),
        "type: the article's is unknown": 1 - kinds.max(axis=1, initial=0),
        "article: fame": saturated(wiki.linking_pages.take(article) * 1.0, 3 + wiki.articles / 1000),
        "article: words known of it": profile_size,
        "description: in its words": in_profile,
        "description: not in its words": (1 - in_profile) * has_description * profile_size,
        "description: names not in its words": other_names * profile_size,
        "description: in its title": share(in_title.row, in_title.in_bag),
        "description: topic": described.topic_cosines(bag, article) * has_description,
    }


def _fame_against_popularity(fame: Ints, article: Ints, popularities: Floats, entity: Ints) -> Features:
    """By their ranks, which have no unit. The best known of the claimed articles is seldom a minor entry."""
    popularity = popularities.take(entity)
    ranks = [
        np.log(len(every) - np.sort(every).searchsorted(its, "right") + _TOP_RANKS)
        for every, its in ((popularities, popularity), (fame.take(first_places(scramble(article))), fame))
    ]
    gap, is_given = (ranks[0] - ranks[1]).clip(0) / np.log(len(popularities) / _TOP_RANKS + 2), popularity > 0
    return {
        "article: better known than the entry is popular": is_given * gap,
        "article: well known, and the entry as popular": is_given * saturated(fame * 1.0, 10) * (1 - gap),
    }


def _among_claimants(catalogue: Catalogue, entity: Ints, claimed: Ints, features: Features) -> Features:
    """Each entry against the others that claim the same article: by their names if it does, and else by aliases."""
    popularity, size = catalogue["entity.popularity"].take(entity), len(claimed)
    others = popularity.copy()
    others[best_of_each(claimed, popularity)] = 0
    highest, second = (maxima(claimed, each, size).take(claimed) for each in (popularity, others))
    strength = np.exp(popularity - highest)  # a far less popular claimant is hardly a rival
    rivals = sums(claimed, strength, size).take(claimed) / strength.clip(1e-6)
    return {
        **gaps(claimed, {name: features[name] for name in _COMPARED}, size),
        "claimants: others": np.log(rivals.clip(1, 10)) / 2,
        "claimants: behind in popularity": np.maximum(popularity - highest, -8) / 4,
        "claimants: ahead in popularity": (popularity - second).clip(0, 6) / 4 * (second > 0),
    }
