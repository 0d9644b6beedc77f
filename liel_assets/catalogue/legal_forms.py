"""The words that say what kind of company a name is, such as "Ltd" and "B.V."."""

from functools import cache

import numpy as np
from cleanco.termdata import terms_by_country, terms_by_type

from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Bools, Ints
from liel_assets.compute.key_search import key_filter, search
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

# cleanco's list has nearly only the Latin script.
_OTHER_SCRIPTS = (
    "株式会社 有限会社 合同会社 有限公司 股份有限公司 有限责任公司 公司 주식회사 유한회사 "
    "АО ЗАО ТОВ ПАТ ЕООД ООД АД ΑΕ ΕΠΕ בעמ ذمم จำกัด"
)
_MOST_WORDS = 6
LEGAL_FORMS = [form for listed in (*terms_by_type.values(), *terms_by_country.values()) for form in listed]


def legal_form_lengths(terms: Terms, words: Ints) -> Ints:
    """The number of words in the longest legal form that starts at each of these, or 0."""
    lengths = np.zeros(len(words), np.int64)
    within = np.flatnonzero(words < len(terms))
    first = words.take(within)
    limits = terms.offsets.take(terms.owner.take(first) + 1)
    openings, is_form, slots = _openings()
    for length in range(1, _MOST_WORDS + 1):
        is_within = first + length <= limits
        within, first, limits = within[is_within], first[is_within], limits[is_within]
        found, places = search(openings, terms.letters(first, first + length), slots)
        within, first, limits = within.take(found), first.take(found), limits.take(found)
        lengths[within[is_form.take(places)]] = length
    return lengths


@cache
def _openings() -> tuple[Keys, Bools, Bools]:
    """The sorted keys of all that a form starts with, which of them are whole forms, and their filter."""
    forms = [*LEGAL_FORMS, *_OTHER_SCRIPTS.split()]
    keys = np.unique(Texts.of([form[: end + 1] for form in forms for end in range(len(form))]).keys())
    return keys, np.isin(keys, Texts.of(forms).keys()), key_filter(keys)
