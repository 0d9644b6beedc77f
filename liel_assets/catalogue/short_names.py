"""The shorter ways in which a text writes a catalogue's name."""

from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.legal_forms import legal_form_lengths
from liel_assets.catalogue.terms import Terms, shifted
from liel_assets.compute.arrays import Bools, Ints, offsets_of, owners, ranges, run_starts

_NESTED_FORMS = 3  # as in "& Co. Ltd."


class ShortNames(NamedTuple):
    """The words `first:stop` of some names. What one leaves out ends at `body_end` unless it `is_core`.

    A core lacks only what is appended to the name or put before it: a legal form, an article, or what follows
    a bracket or a dash. Any other is a mere start. `is_company` tells that the whole has a legal form.
    """

    first: Ints
    stop: Ints
    is_core: Bools
    body_end: Ints
    is_company: Bools


def short_names(terms: Terms, is_content: Bools, with_starts: Bools) -> ShortNames:
    """Of the texts of `terms`, each of which is a name. None leaves out a number that is not in brackets."""
    counts = np.diff(terms.offsets)
    longer = np.flatnonzero(counts > 1)
    name = longer.take(owners(counts.take(longer)))
    word, end = ranges(terms.offsets.take(longer), counts.take(longer)), terms.offsets.take(name + 1)
    forms = np.zeros(len(terms) + 1, np.int64)
    forms[word] = legal_form_lengths(terms, word)

    in_brackets, after_dash = _set_off(terms)
    is_appended, is_form = (
        np.append(in_brackets | after_dash | terms.is_first, True),
        np.zeros(len(word), np.bool_),
    )
    form_end = word + forms.take(word)
    is_abbreviated = terms.texts.codes.take(terms.ends.take(form_end - 1)) == ord(".")
    for _ in range(_NESTED_FORMS):
        is_form = (
            (form_end > word) & (is_appended.take(form_end) | is_abbreviated) & ~terms.is_first.take(word)
        )
        is_appended[word[is_form]] = True

    opening = terms.offsets.take(longer)
    leads = np.where(terms.is_lower.take(opening), 0, forms.take(opening))
    leads = np.where(leads < counts.take(longer), np.maximum(leads, ~is_content.take(opening)), 0)
    is_company = np.zeros(len(counts), np.bool_)
    is_company[name[is_form]] = True
    is_company[longer] |= (leads > 1) | ((leads == 1) & terms.is_upper.take(opening))
    body_end = terms.offsets[1:].copy()
    cores = np.flatnonzero(is_appended.take(word) & ~terms.is_first.take(word))
    earliest = cores.take(run_starts(name.take(cores)))
    body_end[name.take(earliest)] = word.take(earliest)

    numbers = offsets_of(
        terms.is_number & (np.maximum.accumulate(in_brackets * (terms.owner + 1)) != terms.owner + 1)
    )
    # What a common noun starts with is something else: "Lincoln" is no "Lincoln office".
    is_common_noun = terms.is_lower.take(body_end.take(name) - 1) & ~is_company.take(name)
    is_common_noun &= ~terms.is_lower.take(terms.offsets.take(name))
    is_start = (
        with_starts.take(name) & ~is_common_noun & (word < body_end.take(name)) & is_content.take(word - 1)
    )
    is_cut = (is_appended.take(word) | (is_start & terms.can_start.take(word))) & ~terms.is_first.take(word)
    cuts = np.flatnonzero(is_cut & (numbers.take(end) == numbers.take(word)))
    name, stop, is_core = name.take(cuts), word.take(cuts), is_appended.take(word.take(cuts))

    # A name that opens with an article or a legal form also goes without it, whole and as each core.
    lead = np.zeros(len(counts), np.int64)
    lead[longer] = leads
    whole, first = np.flatnonzero(lead), terms.offsets.take(name)
    again = np.flatnonzero((lead.take(name) > 0) & (first + lead.take(name) < stop))
    is_kept = first + lead.take(name) < stop
    name = np.concatenate([name[is_kept], name.take(again), whole])
    first = terms.offsets.take(name) + lead.take(name) * (np.arange(len(name)) >= is_kept.sum())
    stop = np.concatenate([stop[is_kept], stop.take(again), terms.offsets.take(whole + 1)])
    is_core = np.concatenate([is_core[is_kept], is_core.take(again), np.ones(len(whole), np.bool_)])
    return ShortNames(first, stop, is_core, body_end.take(name), is_company.take(name))


def _set_off(terms: Terms) -> tuple[Bools, Bools]:
    """Whether a bracket opens before each word, and whether a dash does, after a space."""
    codes, gap = terms.texts.codes, terms.starts - shifted(terms.ends)
    last, before = codes.take(terms.starts - 1), codes.take(terms.starts - 2, mode="wrap")
    in_brackets = (last == ord("(")) & ((gap > 1) | terms.is_ideograph)
    after_dash = (last == ord(" ")) & np.isin(before, (ord("-"), ord("–"), ord("—"))) & (gap > 2)
    return in_brackets & ~terms.is_first, after_dash & ~terms.is_first
