"""Which of the wiki's entities each entry is, decided once from its names, type and description."""

from collections.abc import Iterator

import numpy as np

from liel_assets.catalogue.entries import NOT_IN_WIKI
from liel_assets.catalogue.index import CAPITALS, COMPANY, CORE, LABELLED, MAIN, START, Catalogue
from liel_assets.compute.arrays import Bools, Floats, Ints, best_of_each, maxima, pack, sums, unpack
from liel_assets.linking.batches.word_bags import WordBags
from liel_assets.linking.models.network import Features, Network, saturated
from liel_assets.linking.models.ranking import probabilities
from liel_assets.linking.sources.catalogue.matching import entry_features
from liel_assets.linking.sources.catalogue.ranking import EntryChoices
from liel_assets.store import lookup, marks
from liel_assets.store.index import Index
from liel_assets.store.types import UNKNOWN
from liel_assets.text.texts import Texts

LACKING = "lacking"  # in `about`: what `same_as` names that the wiki lacks
SURE = 0.5
_ARTICLES = 6  # for a name, the most linked first
_PROFILE_WORDS = 200
_DESCRIPTION_CHARACTERS = 200
_PAIRS_AT_ONCE = 50_000


def merged_with_wiki(catalogue: Catalogue, wiki: Index | None, network: Network) -> Catalogue:
    """The catalogue, knowing which articles its entries are.

    `same_as` decides where it is filled. An article is the same as one of the user's entries at most.
    """
    if wiki is None:
        return catalogue
    pairs = list(_same_as(catalogue))
    told, named = [entry for entry, _ in pairs], [name for _, name in pairs]
    titled = zip(named, lookup.rows_of_titles(wiki, named), strict=True)
    rows = [lookup.row_of_qid(wiki, name) if row is None else row for name, row in titled]
    lacking = [name for name, row in zip(named, rows, strict=True) if row is None]
    stated = np.array(
        [(entry, row) for entry, row in zip(told, rows, strict=True) if row is not None], np.int64
    )
    stated = stated.reshape(-1, 2).T

    entity, article, features = article_choices(catalogue, wiki)
    starts = range(0, len(entity), _PAIRS_AT_ONCE)
    scores = [
        network({name: each[at : at + _PAIRS_AT_ONCE] for name, each in features.items()}) for at in starts
    ]
    likelihood = probabilities(entity, np.concatenate([np.zeros(0), *scores]), len(catalogue))[0]
    sure = np.flatnonzero(likelihood > SURE)
    entity, article = (
        np.concatenate([stated[0], entity.take(sure)]),
        np.concatenate([stated[1], article.take(sure)]),
    )
    likelihood = np.concatenate([np.ones(stated.shape[1]), likelihood.take(sure)])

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
        "name: is one of its own": best(is_main & is_whole & is_own_name),
        "name: core is one of its own": best(is_main & ~is_whole & is_own_name),
        "name: is its title without the qualifier": best(is_main & ((source & marks.BARE_TITLE) != 0)),
        "name: share of its links": best(prior * is_main * is_whole),
        "name: share of its core's links": best(prior * is_main * ~is_whole),
        "name: links": best(saturated(links * 1.0, 3) * is_main),
        "name: an alias is one of its own": best(~is_main & is_own_name & ((flags & CAPITALS) == 0)),
        "name: an acronym is one of its own": best(~is_main & is_own_name & ((flags & CAPITALS) != 0)),
        "name: share of an alias's links": best(prior * ~is_main),
        "name: how many lead to it": saturated(sums(pair, None, len(pairs)) - 1, 2),
        "name: weight": best(saturated(mass, 1)),
        "name: words": best(saturated(catalogue["name.size"].take(name) - 1.0, 1)),
        "name: has a legal form": best((flags & COMPANY) != 0),
        "name: entries that share it": best(np.log(catalogue["name.sharers"].take(name)) / 2),
    }
    features |= entry_features(catalogue, entity, True) | _article_features(catalogue, wiki, entity, article)
    return EntryChoices(
        entity, article, features | _among_claimants(catalogue, entity, article, best(is_main) > 0)
    )


def _article_features(catalogue: Catalogue, wiki: Index, entity: Ints, article: Ints) -> Features:
    kind, kinds = catalogue["entity.kind"].take(entity), wiki.types.probabilities(article)
    agreement = np.take_along_axis(kinds, np.minimum(kind, UNKNOWN - 1)[:, None].astype(np.int64), 1)[:, 0]
    entries, bag = np.unique(entity, return_inverse=True)
    texts = Texts.of([each[:_DESCRIPTION_CHARACTERS] for each in catalogue.strings("description", entries)])
    words = wiki.vocabulary.ids(texts.tokens)
    is_telling = wiki.vocabulary.weights.take(words) > 0
    described = WordBags(wiki, len(entries), texts.words.text[is_telling], words[is_telling])
    values = described.values**2

    def share(row: Ints, in_bag: Ints) -> Floats:
        """Of each description's weight."""
        row, in_bag = unpack(np.unique(pack(row, in_bag)))
        return sums(row, values.take(in_bag), len(entity))

    profiles = [
        described.overlap(bag, table, "word", article, _PROFILE_WORDS)
        for table in (wiki.page_terms, wiki.link_contexts)
    ]
    row, places = wiki.title_words.take(article)
    in_title = described.among(bag, row, places, wiki.vocabulary.ids(wiki.title_words["token"].take(places)))
    has_description = np.bincount(described.bag, minlength=len(entries)).take(bag) > 0
    profile_size = saturated(wiki.page_terms.lengths(article) + wiki.link_contexts.lengths(article) * 1.0, 50)
    in_profile = share(
        *(np.concatenate([getattr(each, column) for each in profiles]) for column in ("row", "in_bag"))
    )
    return {
        "type: agrees": agreement * (kind != UNKNOWN),
        "type: differs": (1 - agreement) * (kind != UNKNOWN),
        "article: fame": saturated(wiki.linking_pages.take(article) * 1.0, 3 + wiki.articles / 1000),
        "article: words known of it": profile_size,
        "description: in its words": in_profile,
        "description: not in its words": (1 - in_profile) * has_description * profile_size,
        "description: in its title": share(in_title.row, in_title.in_bag),
        "description: topic": described.topic_cosines(bag, article) * has_description,
    }


def _among_claimants(catalogue: Catalogue, entity: Ints, article: Ints, is_by_name: Bools) -> Features:
    """Each entry against the others that claim the same article: by their names if it does, and else by aliases."""
    claimed = np.unique(pack(article, is_by_name.astype(np.int64)), return_inverse=True)[1]
    popularity, size = catalogue["entity.popularity"].take(entity), len(claimed)
    others = popularity.copy()
    others[best_of_each(claimed, popularity)] = 0
    highest, second = (maxima(claimed, each, size).take(claimed) for each in (popularity, others))
    return {
        "claimants: others": np.log(np.bincount(claimed).take(claimed).clip(1, 10)) / 2,
        "claimants: behind in popularity": np.maximum(popularity - highest, -8) / 4,
        "claimants: ahead in popularity": (popularity - second).clip(0, 6) / 4 * (second > 0),
    }
