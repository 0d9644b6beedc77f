"""How common each word is in everyday language, which an encyclopaedia does not show. The lists are `wordfreq`'s."""

from functools import cache

import numpy as np

from liel_assets.compute.arrays import Floats, value_at
from liel_assets.text.characters import Codes
from liel_assets.text.texts import NO_FLAGS, Texts

RAREST_SHARE = 1e-6  # of all words; the lists end here
_LISTS = "small"  # every language has one of this size, so a share means the same in each
# Where Wikipedia's code for a language is not wordfreq's. Its own nearest match would give Cornish the English list.
_CODES = {"simple": "en", "no": "nb", "tl": "fil", "hr": "sh", "bs": "sh"}


def everyday_shares(lang: str, tokens: Codes) -> Floats:
    """Each token's share of all words in speech, posts, news and books, whatever its case.

    It is 0 for a rare word, and for every word of a language without a list. Common names are listed too.
    """
    return value_at(*everyday_words(lang), tokens & NO_FLAGS)


@cache
def everyday_words(lang: str) -> tuple[Codes, Floats]:
    """The sorted tokens of a language's list, without flags, and their shares."""
    import wordfreq  # only building reads the lists, so the small install goes without them

    lang = _CODES.get(lang, lang)
    listed = wordfreq.get_frequency_dict(lang, _LISTS) if lang in wordfreq.available_languages(_LISTS) else {}
    # An entry may be several of liel's words, as "don't" is, and several may have one token, as "si" and "sí" do.
    texts = Texts.of(list(listed))
    tokens, token = np.unique(texts.tokens & NO_FLAGS, return_inverse=True)
    return tokens, np.bincount(token, np.array(list(listed.values()))[texts.words.text]).astype(np.float64)
