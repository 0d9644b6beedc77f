"""What a wiki says of its entities' types: the votes of seeds, and features to spread them over."""

from typing import NamedTuple

import numpy as np
import polars as pl

from liel_assets.build.sql import texts_of
from liel_assets.build.types.batches import map_names, map_pieces
from liel_assets.build.types.lexicon import DASH, OF, Lexicon
from liel_assets.build.types.mentions import KnownMentions, last_word_hashes
from liel_assets.compute.arrays import Bools, Floats, Ints, pack, rank_in_run, unpack
from liel_assets.linking.types.features import Features, context_features, hashed, name_features
from liel_assets.store.types import OTHER, PERSON, PLACE, TYPES, UNKNOWN
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.texts import Texts

# What a seed adds to the log-odds of its type.
LEAD_NOUN, CATEGORIES, TEMPLATES, QUALIFIER, LIFE_SPAN, COORDINATES = 4, 5, 3, 5, 4, 3
TITLE_HEAD, TITLE_EDGE, NOUN_BEFORE, LOWER_CASE, NUMBER = 4, 2, 2.5, 9, 4
WELL_KNOWN, CONCEPT, TOLD = 6, 15, 1000

PAGES_AT_ONCE = 2**12  # reading one takes 12 kB
_WORDS_OF_LEAD, _CATEGORIES, _TEMPLATES = 20, 10, 10
_BRACKETS = r"[(（][^()（）]*[)）]"
_YEARS = r"^[^(（]{0,80}[(（][^)）]*?([0-9]{4})[^)）]*[-–—－~][^)）]*?([0-9]{4})"


class Evidence(NamedTuple):
    """For some entities: `votes[entity, type]`, and three views of them that are learnt apart.

    `pages` has a row for each entity of `with_page`, and `contexts` one for each mention, of the entity of `linked`.
    """

    votes: Floats
    titles: Features
    with_page: Ints
    pages: Features
    linked: Ints
    contexts: Features
    is_name: Bools


def gather(
    entities: pl.DataFrame, mentions: KnownMentions, lexicon: Lexicon, told: dict[int, int], threads: int
) -> Evidence:
    """`entities` has `title`, its bare `name`, `qid`, `lower_share` of links, and what its page has.

    `mentions.entity` counts its rows, or is -1. So do the keys of `told`, which holds the types that the user set.
    """
    votes, titles, last_words = _read_titles(entities, lexicon, threads)
    lower_share = entities["lower_share"].to_numpy()
    is_name = lower_share <= 0.5
    votes[:, OTHER] += LOWER_CASE * lower_share * ~is_name
    mentions = mentions.where(np.append(is_name, False).take(mentions.entity))
    # After a noun, a name in another case is its owner: "the president of France".
    is_uninflected = mentions.last >> np.uint32(3) == last_words.take(mentions.entity)
    _vote_by_noun_before(votes, mentions, is_uninflected, lexicon)
    for column in ("title", "qid"):
        kinds = entities[column].replace_strict(lexicon.well_known, default=UNKNOWN, return_dtype=pl.Int8)
        votes[np.arange(len(votes)), kinds.to_numpy()] += WELL_KNOWN
    votes[list(told), list(told.values())] += TOLD

    with_page = entities["description"].is_not_null().arg_true().to_numpy().astype(np.int64)
    pieces = map_pieces(lambda rows: _read_pages(entities[rows], lexicon), with_page, PAGES_AT_ONCE, threads)
    page_votes, pages = map(np.concatenate, zip(*pieces, strict=True))
    votes[with_page] += page_votes * np.where(is_name[with_page], 1, 0.3)[:, None]
    contexts = context_features(mentions.around)
    return Evidence(votes[:, :UNKNOWN], titles, with_page, pages, mentions.entity, contexts, is_name)


def _no_votes(size: int) -> Floats:
    """The last column takes the votes for `UNKNOWN`."""
    return np.zeros((size, len(TYPES) + 1), np.float32)


def _read_titles(entities: pl.DataFrame, lexicon: Lexicon, threads: int) -> tuple[Floats, Features, Codes]:
    """Each title's votes, its features and its name's last word."""

    def read(names: Texts) -> tuple[Floats, Bools, Features, Codes]:
        return *_votes_of_names(names, lexicon), name_features(names), last_word_hashes(names)

    pieces = map_names(read, entities["name"], threads)
    votes, is_seed_word, features, last_words = map(np.concatenate, zip(*pieces, strict=True))
    rest = entities.select(pl.col("title").str.strip_prefix(pl.col("name"))).to_series()
    qualified = (rest != "").arg_true().to_numpy()
    qualifiers = texts_of(rest.gather(qualified).str.extract("[(（](.*)").fill_null(""))
    regions = texts_of(rest.gather(qualified).str.extract("^, ([^(（]*)").fill_null(""))
    votes[qualified, lexicon.heads(qualifiers).type] += QUALIFIER
    is_seed_word[qualified] = False  # the article River is about a concept, but Queen (band) is not
    votes[:, OTHER] += CONCEPT * is_seed_word

    # What follows a name replaces two of its features: the whole, which would be learnt by heart, and a fourth word.
    features[:, 0] = 0
    region_words = np.minimum(np.diff(regions.units.offsets), 3)
    after = hashed([np.where(region_words, _short(regions), _short(qualifiers)), region_words], [40, 41])
    features[qualified, 0], features[qualified, -1] = after.T
    return votes, features, last_words


def _short(texts: Texts) -> Codes:
    return (texts.keys() >> np.uint64(32)).astype(np.uint32)


def _votes_of_names(names: Texts, lexicon: Lexicon) -> tuple[Floats, Bools]:
    """Each name's votes, and whether it is a seed word and no more.

    The University of Oslo is an organization and Lake Erie a place, but the King of Spain is an office.
    """
    heads = lexicon.heads(names)
    at_head, at_other_end = (heads.at_end, heads.at_start) if lexicon.head_is_last else heads[1:3]
    weight = np.where(at_head, TITLE_HEAD, TITLE_EDGE * at_other_end)
    last_unit = np.append(names.units.starts, 0)[names.units.offsets[1:] - 1]
    is_seed_word = heads.at_start & heads.at_end & ~heads.is_cut
    is_surname = (heads.type == PERSON) & ~heads.is_cut & ~names.has(chars.LOWER, last_unit)
    votes = _no_votes(len(names))
    votes[np.arange(len(names)), np.where(heads.type == PERSON, OTHER, heads.type)] = weight * ~(
        is_surname | is_seed_word
    )
    votes[:, OTHER] += NUMBER * (names.codes[names.starts] - np.uint32(ord("0")) < 10)
    return votes, is_seed_word


def _vote_by_noun_before(votes: Floats, mentions: KnownMentions, counted: Bools, lexicon: Lexicon) -> None:
    """As in "the poet X" and "the city of X". A noun counts for less the more links lack one."""
    entity, kind = (
        mentions.entity.compress(counted),
        lexicon.kinds_of(mentions.around[:, 1].compress(counted)),
    )
    after_of = np.flatnonzero(kind == OF)
    far = lexicon.kinds_of(mentions.around[np.flatnonzero(counted).take(after_of), 0])
    kind[after_of[far == PLACE]] = PLACE
    has_noun = np.flatnonzero(kind < UNKNOWN)
    cells, counts = np.unique(pack(entity.take(has_noun), kind.take(has_noun)), return_counts=True)
    linked, kind = unpack(cells)
    votes[linked, kind] += NOUN_BEFORE * np.minimum(counts / np.sqrt(np.bincount(entity).take(linked)), 1.5)


def _read_pages(pages: pl.DataFrame, lexicon: Lexicon) -> tuple[Floats, Features]:
    votes = _no_votes(len(pages))
    plain = pages["description"].str.replace_all(_BRACKETS, " ").str.replace_all(_BRACKETS, " ")
    leads = texts_of(plain.str.replace(r"\s[—–-]\s", f" {DASH} ").str.replace_all('["“”«»]', ""))
    heads = lexicon.heads(leads, defined=True)
    # In "a car maker", the last word that is known is not the head.
    votes[np.arange(len(pages)), heads.type] += LEAD_NOUN * np.where(
        heads.at_end | (not lexicon.head_is_last), 1, 0.3
    )
    years = pages["description"].str.extract_groups(_YEARS).struct.unnest().cast(pl.Int32)
    votes[:, PERSON] += LIFE_SPAN * (years["2"] - years["1"]).is_between(25, 105).fill_null(False).to_numpy()

    page, categories = _exploded(pages["categories"])
    categories = categories.str.replace_all("[0-9]+", "0")
    texts = texts_of(categories.str.replace_all(_BRACKETS, ""))
    _vote_by_majority(votes, page, lexicon.heads(texts).type, CATEGORIES)
    first = np.append(texts.tokens, np.uint32(0))[texts.words.offsets[:-1]] >> np.uint32(3)
    last = last_word_hashes(texts)
    columns = [
        _padded(page, each, len(pages), _CATEGORIES, kind)
        for kind, each in enumerate((_short(texts), first, last))
    ]

    page, templates = _exploded(pages["templates"])
    votes[:, PLACE] += COORDINATES * pages["has_coordinates"].to_numpy()
    columns.append(_padded(page, _short(texts_of(templates)), len(pages), _TEMPLATES, 3))
    boxes = templates.str.extract(r"^(?:infobox|ficha de|карточка) (.+)|(.+)[- ]stub$", 0).fill_null("")
    _vote_by_majority(
        votes, page, lexicon.heads(texts_of(boxes.str.replace("infobox|ficha de", ""))).type, TEMPLATES
    )

    is_common = ~leads.has(chars.UPPER, leads.words.starts)
    words = leads.tokens[is_common] >> np.uint32(3)
    columns.append(_padded(leads.words.text[is_common], words, len(pages), _WORDS_OF_LEAD, 4))
    return votes, np.concatenate(columns, axis=1)


def _exploded(lists: pl.Series) -> tuple[Ints, pl.Series]:
    """The items of a column of lists, and the row of each."""
    frame = lists.rename("item").to_frame().with_row_index().explode("item", empty_as_null=True).drop_nulls()
    return frame["index"].to_numpy().astype(np.int64), frame["item"]


def _vote_by_majority(votes: Floats, page: Ints, kinds: Ints, weight: float) -> None:
    counts = np.bincount(page * votes.shape[1] + kinds, minlength=votes.size).reshape(votes.shape)
    votes += weight * counts / (counts[:, :UNKNOWN].sum(axis=1) + 0.3)[:, None]


def _padded(owner: Ints, values: Codes, size: int, width: int, kind: int) -> Features:
    """The first `width` values of each owner as features, and then zeros."""
    rank = rank_in_run(owner)
    features = np.zeros((size, width), np.uint32)
    features[owner[rank < width], rank[rank < width]] = hashed([values[rank < width]], [kind])[:, 0]
    return features
