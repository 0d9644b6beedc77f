"""What a text shows of a run of its words, whichever name it may be."""

import numpy as np

from liel_assets.catalogue.language import commonness, shares_abroad
from liel_assets.catalogue.terms import ahead, shifted
from liel_assets.compute.arrays import Bools, Floats, Ints, pack, range_maxima, range_sums, sums
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.sources.catalogue.matching import Runs
from liel_assets.linking.sources.catalogue.wording import Wording

_LAST_LATIN = 0x24F


def span_features(wording: Wording, runs: Runs) -> Features:
    terms, (first, stop) = wording.terms, runs
    last, size = stop - 1, stop - first
    capitals = terms.characters(terms.capitals_before, first, stop)
    lower_case = terms.characters(terms.lower_case_before, first, stop)
    letters = (
        terms.ends.take(last) - terms.starts.take(first) + 2 * range_sums(terms.is_ideograph, first, stop)
    )
    rarest = 1 - range_maxima(1 - wording.commonness, first, stop)
    is_digits = (range_sums(terms.has_digit, first, stop) == size) & (capitals + lower_case == 0)
    # A script without case is as a text in which the writer used no capitals.
    has_no_capital = (
        sums(terms.owner, terms.is_capitalised, len(terms.texts)).take(terms.owner.take(first)) == 0
    )
    return {
        "span: one word": terms.segment.take(first) == terms.segment.take(last),
        "span: words": saturated(size - 1.0, 2),
        "span: letters": saturated(letters, 5),
        "span: one or two letters": letters <= 2,
        "span: only digits": is_digits,
        "span: has a digit": range_sums(terms.has_digit, first, stop) > 0,
        "span: its rarest word": rarest,
        "span: its commonest word": range_maxima(wording.commonness, first, stop),
        "span: its last word": wording.commonness.take(last),
        "span: a plain word by other languages": _stays_at_home(wording, first) * (size == 1),
        "case: lower": capitals == 0,
        "case: upper": (capitals > lower_case) & (capitals > 1),
        "case: the text has no capital": has_no_capital | ((capitals + lower_case == 0) & ~is_digits),
        "case: first word capitalised": terms.is_capitalised.take(first),
        "case: last word capitalised": terms.is_capitalised.take(last) & (size > 1),
        "case: opens a sentence": terms.opens_sentence.take(first),
        "case: a common word opens a sentence": terms.opens_sentence.take(first) * rarest * (size == 1),
        **_sentence_features(wording, runs),
        **_neighbour_features(wording, runs),
        **_other_uses(wording, runs),
        "case: the wiki gives it a capital": _capitals_in_wiki(wording, runs)
        * ~has_no_capital
        * (capitals + lower_case > 0),
    }


def _stays_at_home(wording: Wording, words: Ints) -> Floats:
    """How much commoner each word is in its language than in others. A wiki's capitals tell that better."""
    if wording.wiki is not None:
        return np.zeros(len(words))
    terms, at_home = wording.terms, wording.commonness.take(words)
    is_english = np.array([each == "en" for each in wording.languages]).take(terms.owner.take(words))
    abroad = commonness(shares_abroad(wording.tokens.take(words), is_english))
    is_latin = terms.texts.codes.take(terms.starts.take(words)) <= _LAST_LATIN
    return np.where(is_latin, np.maximum(at_home - abroad, 0), at_home * 0.6)


def _plainness(wording: Wording, words: Ints, is_asked: Bools) -> Floats:
    """Tells the verb in "Call Acme" from the first name in "Carl Acme"."""
    plainness, asked = np.zeros(len(words)), words[is_asked]
    if wording.wiki is None:
        plainness[is_asked] = saturated(_stays_at_home(wording, asked), 0.1)
    else:
        vocabulary = wording.wiki.vocabulary
        plainness[is_asked] = 1 - vocabulary.capitalised_shares(vocabulary.ids(wording.tokens.take(asked)))
    return plainness


def _sentence_features(wording: Wording, runs: Runs) -> Features:
    """Capitals mean little in a headline or a shout, and their absence little in a text that has none."""
    terms, (first, stop) = wording.terms, runs
    sentence = (terms.opens_sentence | terms.is_first).cumsum() - 1
    count, its = len(terms), sentence.take(first)

    def others(chosen: Bools) -> Floats:
        """Of the sentence's words outside the run."""
        return np.maximum(sums(sentence, chosen, count).take(its) - range_sums(chosen, first, stop), 0)

    is_telling = wording.is_content & ~terms.opens_sentence
    return {
        "case: capitals in the sentence": others(is_telling & terms.is_capitalised)
        / (others(is_telling) + 1),
        "case: the sentence is in capitals": others(terms.is_upper) / (others(terms.sizes > 1) + 0.5),
    }


def _neighbour_features(wording: Wording, runs: Runs) -> Features:
    """A part of a longer name is not that name: "Jersey" in "New Jersey"."""
    terms, (first, stop) = wording.terms, runs
    last, codes = stop - 1, terms.texts.codes
    is_joined, is_name = terms.follows_closely, terms.is_capitalised & wording.is_content
    after_name, before_name = (
        (is_joined & shifted(is_name)).take(first),
        ahead(is_joined & is_name).take(last),
    )
    connects = is_joined & ~wording.is_content
    after_dot = codes.take(terms.starts - 2, mode="wrap") == ord(".")
    longest_title = np.where(after_dot, 3, 2 * (is_joined & shifted(wording.is_content)))
    after_title = shifted(terms.is_capitalised & ~terms.is_upper) & (shifted(terms.sizes) <= longest_title)
    after_comma = (codes.take(terms.starts - 2, mode="wrap") == ord(",")) & ~terms.is_first
    after_opening, commonness_before = (
        shifted(terms.opens_sentence).take(first),
        shifted(wording.commonness).take(first),
    )
    return {
        "neighbours: capital before": after_name & ~after_opening,
        "neighbours: opening capital before": after_name & after_opening,
        "neighbours: how common the capital before is": (after_name & ~after_opening) * commonness_before,
        "neighbours: how common the opening capital is": (after_name & after_opening) * commonness_before,
        "neighbours: the opening capital is a plain word": _plainness(
            wording, first - 1, after_name & after_opening
        ),
        "neighbours: capital after": before_name,
        "neighbours: how common the capital after is": before_name * ahead(wording.commonness).take(last),
        "neighbours: capital and small word before": (
            is_joined & shifted(connects & shifted(is_name & ~terms.opens_sentence))
        ).take(first),
        "neighbours: small word and capital after": ahead(connects & ahead(is_joined & is_name)).take(last),
        "neighbours: small word before": (is_joined & shifted(~wording.is_content)).take(first),
        "neighbours: commonest word before": (is_joined * shifted(wording.shares > 0.035)).take(first),
        "neighbours: initial or short title before": (after_title & ~terms.is_first).take(first),
        "neighbours: comma and capital after": ahead(after_comma & is_name).take(last),
        "neighbours: capital and comma before": (after_comma & shifted(is_name)).take(first),
        "neighbours: number after": ahead(is_joined & terms.is_number).take(last),
        "neighbours: hyphen before": codes.take(terms.starts.take(first) - 1) == ord("-"),
        "neighbours: hyphen after": codes.take(terms.ends.take(last)) == ord("-"),
        "neighbours: apostrophe before": (codes.take(terms.starts.take(first) - 1) == ord("'"))
        & (terms.starts - shifted(terms.ends) == 1).take(first),
    }


def _other_uses(wording: Wording, runs: Runs) -> Features:
    """How the same text writes a lone word elsewhere."""
    terms, (first, stop) = wording.terms, runs
    word = np.unique(pack(terms.owner, (terms.keys >> np.uint64(33)).astype(np.int64)), return_inverse=True)[
        1
    ]
    is_inner = terms.is_capitalised & ~terms.opens_sentence
    is_joined = (
        terms.follows_closely & terms.is_capitalised & shifted(terms.is_capitalised & wording.is_content)
    )

    def elsewhere(chosen: Bools) -> Floats:
        return saturated(sums(word, chosen, len(terms)).take(word.take(first)) - chosen.take(first), 1) * (
            stop - first == 1
        )

    return {
        "repeats: in lower case": elsewhere(terms.is_lower),
        "repeats: with a capital within a sentence": elsewhere(is_inner),
        "repeats: ends a longer name": elsewhere(is_joined),
        "repeats: starts a longer name": elsewhere(ahead(is_joined)),
    }


def _capitals_in_wiki(wording: Wording, runs: Runs) -> Floats:
    if wording.wiki is None:
        return np.zeros(len(runs.first))
    vocabulary = wording.wiki.vocabulary
    return range_maxima(vocabulary.capitalised_shares(vocabulary.ids(wording.tokens)), *runs)
