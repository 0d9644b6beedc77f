"""Give all-lower and all-upper text the capitals that the knowledge base would."""

from collections.abc import Sequence

import numpy as np

from liel_assets.arrays import Bools, Ints, owners, ranges
from liel_assets.linking.bags import Bags
from liel_assets.linking.mentions.keyphrases import keyphrases
from liel_assets.linking.mentions.spotting import spot
from liel_assets.linking.sections import batched, cuts
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import CAPITAL, CAPITALS, LOWER_CASE
from liel_assets.text.characters import decode, with_case
from liel_assets.text.texts import CAPITALISED, Texts

MIN_WORDS = 3  # fewer are a bare name, whose case the caller may mean
MIN_LINK_PROBABILITY = 0.1  # of a phrase that is written as its entity's title is


def restore_case(index: Index, texts: Sequence[str]) -> list[str]:
    """Each text in one case with that case restored, character for character, and the others unchanged."""
    single = [number for number, text in enumerate(texts) if _is_single_case(text)]
    pieces = (
        ((number, texts[number][start:end]), end - start, 0)
        for number in single
        for start, end in cuts(texts[number])
    )
    restored: dict[int, list[str]] = {number: [] for number in single}
    for batch in batched(pieces):
        for (number, _), text in zip(
            batch, _restored(index, Texts.of([text for _, text in batch])), strict=True
        ):
            restored[number].append(text)
    return ["".join(restored.get(number, [text])) for number, text in enumerate(texts)]


def _is_single_case(text: str) -> bool:
    if not (text.islower() or text.isupper()):
        return False
    # A Chinese text with one Latin acronym in it is not in capitals.
    letters = [character for character in text[:400] if character.isalpha()]
    cased = sum(letter.islower() or letter.isupper() for letter in letters)
    return 2 * cased > len(letters) and len(text.split(maxsplit=MIN_WORDS)) >= MIN_WORDS


def _restored(index: Index, texts: Texts) -> list[str]:
    starts, ends, _ = texts.words
    words = index.vocabulary.ids(texts.tokens)
    counts, capitalised = (
        index.vocabulary.counts.take(words, axis=0),
        index.vocabulary.capitalised_shares(words) > 0.5,
    )
    capitalised[_capitalised_in_titles(index, texts)] = True
    all_capitals = counts[:, CAPITALS] > counts[:, CAPITAL] + counts[:, LOWER_CASE]
    upper: Bools = np.zeros(len(texts.codes), np.bool_)
    upper[ranges(starts, np.where(all_capitals, ends - starts, capitalised))] = True
    joined = decode(with_case(texts.codes, upper))
    return [joined[start:end] for start, end in zip(texts.starts.tolist(), texts.ends.tolist(), strict=True)]


def _capitalised_in_titles(index: Index, texts: Texts) -> Ints:
    """The words of phrases such as "new york" that are often linked, where their entity's title has capitals."""
    spots = spot(texts, index.names)
    phrases = keyphrases(index, texts, spots)
    chosen = np.flatnonzero(
        (spots.size > 1) & (phrases.link_probability > MIN_LINK_PROBABILITY) & (phrases.entity >= 0)
    )
    phrase, places = index.title_words.take(phrases.entity[chosen])
    tokens = index.title_words["token"].take(places)
    is_capital = tokens & CAPITALISED != 0
    # Every title starts with a capital; only a later one shows that it is a name.
    is_name = np.bincount(phrase, is_capital, len(chosen)) > 1
    kept = is_capital & is_name[phrase]
    capitals = Bags(len(chosen), phrase[kept], index.vocabulary.ids(tokens[kept]))
    words = ranges(spots.first[chosen], spots.size[chosen])
    return words[
        capitals.weight_of(owners(spots.size[chosen]), index.vocabulary.ids(texts.tokens[words])) > 0
    ]
