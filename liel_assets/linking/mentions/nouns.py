"""In a language that capitalises every noun, take the capitals off those that are no names."""

import numpy as np

from liel_assets.compute.arrays import ranges
from liel_assets.linking.mentions.proposals import propose
from liel_assets.linking.mentions.words import Words
from liel_assets.text.characters import with_case
from liel_assets.text.texts import Texts

_IN_NAMES = 0.1  # of a word's uses with a capital are in a link, if it is a name's
_LINK_PROBABILITY = 0.1


def without_common_nouns(words: Words) -> Words:
    """The same words, as a language that capitalises only names would write them."""
    spans = propose(words, np.zeros(len(words.texts), np.bool_), concepts=False)
    is_linked = spans.phrases.link_probability > _LINK_PROBABILITY
    is_name = words.in_names > _IN_NAMES
    is_name[ranges(spans.first[is_linked], spans.size[is_linked])] = True
    # The wiki has seen too little of a rare word to tell, so it is a name if an unknown word would be one.
    is_name |= (
        (words.frequency < 3) & (words.usually_capitalised > 0.5) & words.index.vocabulary.knows_language
    )
    nouns = words.starts[words.starts_upper & (words.count_capitals == 1) & ~is_name & ~words.opens]
    codes = words.texts.codes.copy()
    codes[nouns] = with_case(codes[nouns], np.zeros(len(nouns), np.bool_))
    return Words(words.index, Texts(codes, words.texts.offsets))
