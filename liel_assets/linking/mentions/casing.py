"""Judge the capitals of each sentence, and where they say nothing, give it those that the wiki would."""

from collections.abc import Sequence

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, maxima, owners, ranges, sums
from liel_assets.linking.bags import Bags
from liel_assets.linking.mentions.keyphrases import as_written, keyphrases
from liel_assets.linking.mentions.spotting import runs, spot
from liel_assets.linking.mentions.words import Reader, Words, following, previous
from liel_assets.linking.models.network import Features, Network, named, saturated
from liel_assets.linking.sections import batched_pieces
from liel_assets.store import usage
from liel_assets.store.vocabulary import CAPITALS
from liel_assets.text import gaps
from liel_assets.text.characters import decode, is_mostly_cased, with_case
from liel_assets.text.texts import CAPITALISED, Texts

_NEVER_CAPITALISED, _ALWAYS_CAPITALISED = 0.06, 0.9  # shares of a word's uses within a sentence
_LONGEST_PHRASE = 10


def restore_case(reader: Reader, network: Network, texts: Sequence[str]) -> list[str]:
    """Each text with the case of its doubtful words restored, character for character."""
    cased = [text if is_mostly_cased(text) else "" for text in texts]
    restored: list[list[str]] = [[] for _ in texts]
    for pieces in batched_pieces(cased):
        words = reader.words([piece.text for piece in pieces])
        joined = _restored(network, words) if len(words) else None
        for piece, start in zip(pieces, words.texts.starts.tolist(), strict=True):
            restored[piece.document].append(joined[start : start + len(piece.text)] if joined else piece.text)
    return ["".join(pieces) or text for pieces, text in zip(restored, texts, strict=True)]


def _restored(network: Network, words: Words) -> str | None:
    doubtful = np.flatnonzero(doubtful_words(words))
    if not len(doubtful):
        return None
    texts, starts, letters = words.texts, words.starts[doubtful], words.letters[doubtful]
    knows_language = words.index.vocabulary.knows_language
    # The wiki cannot tell against a capital on a word that it does not know, nor for one.
    is_unknown = (words.frequency[doubtful] == 0) * np.where(
        words.starts_upper[doubtful] & knows_language, 4, -2
    )
    is_capital = network(casing_features(words, doubtful)) + is_unknown > 0
    is_capital |= (words.opens & words.starts_upper)[doubtful]
    counts = words.index.vocabulary.counts.take(words.ids[doubtful], axis=0)
    is_acronym = 2 * counts[:, CAPITALS] > words.frequency[doubtful]
    capitals = np.where(is_capital & is_acronym, letters, is_capital)
    positions, codes = ranges(starts, letters), texts.codes.copy()
    codes[positions] = with_case(codes[positions], ranges(0, letters) < capitals.repeat(letters))
    return decode(codes)


def doubtful_words(words: Words) -> Bools:
    """The words of headlines and of shouting, and the lower-case ones where names lack their capitals."""
    sentence: Ints = words.opens.cumsum()
    share, is_long = words.usually_capitalised, words.has_case & (words.letters > 1)
    is_lower = is_long & ~words.capitalised
    is_inner_capital = is_long & words.starts_upper & ~words.opens

    def in_sentence(flags: Bools) -> Floats:
        return sums(sentence, flags, 0)[sentence]

    def in_text(flags: Bools) -> Floats:
        return sums(words.text, flags, 0)[words.text]

    length, is_common = in_sentence(is_long), (share < _NEVER_CAPITALISED) | (words.is_stop & (share < 0.5))
    is_odd_capital = is_inner_capital & is_common
    is_headline, is_shouted = np.zeros((2, len(words)), np.bool_)
    if is_odd_capital.any():
        is_headline = (in_sentence(is_odd_capital & ~words.is_stop) > 0) | (in_sentence(is_odd_capital) > 1)
        is_headline &= (in_sentence(is_lower & ~words.is_stop & (words.letters > 4)) == 0) & (length >= 3)
        is_headline &= 2 * in_sentence(is_lower) < length
        # A few words that end as names do are a name, such as "Acme Widget Company" in a table's cell.
        ends_names = (words.place_rates[:, usage.LAST] > 0.2) & (share < 0.7) | words.is_suffix
        is_headline &= (length > 4) | (in_sentence(ends_names & ~words.joined[1:]) == 0)
    if words.all_caps.any():
        is_no_acronym = _is_no_acronym(words)
        is_shouted = (in_sentence(words.all_caps) == length) & (length >= 3) & words.has_case
        is_shouted &= (in_sentence(is_no_acronym) > 0) | (in_sentence(words.letters > 4) >= 3)
        is_shouted |= _in_run_of_capitals(words, is_no_acronym)

    lacks_capital = is_lower & (share > _ALWAYS_CAPITALISED)
    signs = in_text(
        lacks_capital | (is_lower & words.opens & (length > 1) & ~previous(words.is_abbreviation))
    )
    is_casual = signs > 0.2 * in_text(is_inner_capital & ~is_headline)
    is_casual &= (in_sentence(is_inner_capital) == 0) | (in_sentence(lacks_capital) > 0)
    # "McDonald" and "iPhone" were written so on purpose, and a headline keeps its acronyms.
    is_plain = words.starts_upper & ~words.all_caps & (words.count_capitals == 1)
    return (
        (is_casual & words.has_case & ~words.capitalised)
        | (is_headline & is_plain & (is_long | is_common))
        | is_shouted
    )


def _is_no_acronym(words: Words) -> Bools:
    """Words in capitals that the wiki knows well, and hardly ever writes so."""
    in_capitals = words.index.vocabulary.counts[:, CAPITALS][words.ids]
    is_bracketed = words.texts.codes[words.starts - 1] == ord("(")
    return (
        words.all_caps
        & (words.letters > 3)
        & ~is_bracketed
        & (in_capitals + 0.2 < 0.1 * words.frequency * (words.usually_capitalised + 0.05))
    )


def _in_run_of_capitals(words: Words, chosen: Bools) -> Bools:
    """Runs of capitals that hold a chosen word, as in a dateline."""
    run = np.cumsum(~(words.all_caps & previous(words.all_caps) & words.joined[:-1]))
    return words.all_caps & (np.bincount(run, chosen)[run] > 0)


def casing_features(words: Words, chosen: Ints) -> Features:
    """The evidence that the wiki would capitalise each chosen word. None of it depends on the text's own case."""
    word = np.array([chosen, chosen - 1, np.minimum(chosen + 1, len(words) - 1)])
    share, frequency = words.usually_capitalised[word], words.frequency[word]
    rates = np.sqrt(words.index.usage.counts(words.ids[word]) / (frequency + 3)[..., None])
    columns = {
        "share": share,
        "log-odds": np.log((share + 0.002) / (1.002 - share)) / 4,
        "frequency": saturated(frequency, 5),
        "stop word": words.is_stop[word],
        "one letter": words.letters[word] == 1,
        "number": words.is_number[word],
        "starts names": rates[..., usage.FIRST],
        "is inside names": rates[..., usage.INSIDE],
        "ends names": rates[..., usage.LAST],
        "precedes names": rates[..., usage.BEFORE],
        "follows names": rates[..., usage.AFTER],
    }
    table, near = np.array(list(columns.values()), np.float32), words.gaps <= gaps.APOSTROPHE
    features: Features = {
        "before: joined": near[chosen],
        "after: joined": near[chosen + 1],
        "before: tied": (words.gaps[chosen] == gaps.APOSTROPHE) | (words.gaps[chosen] == gaps.HYPHEN),
        "after: full stop": words.gaps[chosen + 1] == gaps.FULL_STOP,
    }
    sides: dict[str, Bools | bool] = {"word": True, "before": near[chosen], "after": near[chosen + 1]}
    for place, (side, present) in enumerate(sides.items()):
        features |= zip(named(side, *columns), table[:, place] * present, strict=True)
    return features | {name: values[chosen] for name, values in _phrase_features(words, chosen).items()}


def _phrase_features(words: Words, chosen: Ints) -> Features:
    """For every word, what the dictionary's phrases that hold it say: "new york" is seldom linked in lower case."""
    index, texts = words.index, words.texts
    is_chosen = np.zeros(len(words), np.bool_)
    is_chosen[chosen] = True
    # An initial's full stop ends no phrase, whatever its case.
    is_initial = previous(words.letters == 1) & (words.gaps[:-1] == gaps.FULL_STOP)
    phrase = np.cumsum((words.gaps[:-1] > gaps.LINE) & ~is_initial)
    first, size = runs(phrase, np.flatnonzero(is_chosen | following(is_chosen)), _LONGEST_PHRASE)
    worth_it = (~words.is_stop | (words.letters == 1))[first + size - 1] | (size <= 2)
    spots = spot(texts, index.names, first[worth_it], size[worth_it])
    phrases = keyphrases(words, spots)
    lowered = Texts(with_case(texts.codes, np.zeros(len(texts.codes), np.bool_)), texts.offsets)
    forms = lowered.stored_forms(words.starts[spots.first], words.ends[spots.first + spots.size - 1])
    capitalised = 1 - as_written(index, spots.row, forms).links / (phrases.links + 0.3)

    spot_of, word = owners(spots.size), ranges(spots.first, spots.size)
    in_title, has_capital = _title_case(words, phrases.entity, spot_of, word)
    is_phrase, strength = (spots.size > 1)[spot_of], np.sqrt(phrases.link_probability)[spot_of]
    name_strength = strength * (capitalised * saturated(phrases.links + 0.5, 1))[spot_of]
    values = {
        "alone: a name": name_strength * ~is_phrase,
        "alone: linked with a capital": capitalised[spot_of] * (phrases.links[spot_of] > 0) * ~is_phrase,
        "phrase: a name": name_strength * is_phrase,
        "phrase: a concept": strength * (1 - capitalised[spot_of]) * is_phrase,
        "phrase: starts a name": name_strength * is_phrase * (word == spots.first[spot_of]),
        "phrase: ends a name": name_strength * is_phrase * (word == (spots.first + spots.size - 1)[spot_of]),
        "phrase: words": saturated(spots.size - 1, 2)[spot_of] * capitalised[spot_of],
        "title: has the capital": strength * is_phrase * has_capital,
        "title: has the capital at all": is_phrase * has_capital * 1.0,
        "title: lacks the capital": strength * is_phrase * (in_title & ~has_capital),
    }
    return {name: maxima(word, each, len(words)) for name, each in values.items()}


def _title_case(words: Words, entities: Ints, spot_of: Ints, word: Ints) -> tuple[Bools, Bools]:
    """Whether each word of a spot is in the title of the spot's entity, and has a name's capital there."""
    index = words.index
    title, places = index.title_words.take(np.where(entities < 0, len(index), entities))
    tokens = index.title_words["token"].take(places)
    is_capital = tokens & CAPITALISED != 0
    # Every title starts with a capital; only a later one shows that it is a name.
    is_capital &= sums(title, is_capital, len(entities))[title] > 1
    weights = Bags(len(entities), title, index.vocabulary.ids(tokens), 1 + 100 * is_capital).weight_of(
        spot_of, words.ids[word]
    )
    return weights > 0, weights > 100
