"""The two linear models of a catalogue, in log-odds. These defaults are set by hand; labels refit them."""

from collections.abc import Mapping

import numpy as np

from liel_assets.compute.arrays import Floats
from liel_assets.linking.models.network import Features

Weights = Mapping[str, float]

# Whether a span that holds a name is a mention.
SPOTTING = {
    "span: any": 2.0,
    "span: several words": 1.5,
    "span: one or two letters": -0.5,
    "span: one character": -5.0,
    "span: a number": -6.0,
    "span: crosses a sentence or bracket": -10.0,
    "span: crosses a comma": -2.0,
    "span: has a comma that the name lacks": -1.5,
    "span: crosses an and": -6.0,
    "span: is a filler": -6.0,
    "name: variant": -0.5,
    "name: variant of a short name": -2.0,
    "name: words split or joined in lower case": -4.0,
    "name: typo": -0.5,
    "name: typo in a short word": -3.0,
    "name: typo in an everyday word": -3.0,
    "name: acronym among the aliases": -1.0,
    "case: acronym in lower case": -6.0,
    "case: proper name in lower case": -3.0,
    "case: long name in lower case": -1.5,
    "case: everyday word in lower case": -4.5,
    "case: everyday word opens a sentence": -1.0,
    "case: the wiki seldom gives that word a capital": -2.0,
    "context: description": 3.0,
    "labels: share of such spans": 1.0,
    "labels: never a mention": -1.0,
    "labels: name is only theirs": -0.5,
}

# Which entry a mention is. "None of them" scores 0, and leaves the mention to the wiki or to NIL.
RANKING = {
    "name: any": -11.5,
    "name: words of the mention matched": 6.0,
    "name: words of the entry matched": 6.0,
    "name: words matched by any alias": 3.0,
    "name: a capitalised word is unmatched": -1.5,
    "name: one word, alike to a part": -4.0,
    "name: a company, which the entry is not": -6.0,
    "name: same words": 0.5,
    "name: same letters": 0.5,
    "name: main name": 1.0,
    "name: acronym": -1.0,
    "name: acronym in lower case": -3.0,
    "name: acronym as a capitalised word": -3.0,
    "name: the abbreviation is an alias": 1.5,
    "prior: names": 0.3,
    "prior: popularity": 0.5,
    "context: description": 6.0,
    "context: description, among many": 2.0,
    "coherence: named otherwise in the text": 1.5,
    "wiki: knows the name, and the entry only resembles it": -5.0,
    "wiki: knows the name, and the entry has it in other words": -2.0,
    "wiki: knows the word, and the entry only resembles it": -6.0,
    "wiki: the acronym may match by chance": -6.0,
    "wiki: context fits its entity": -10.0,
    "wiki: the entry is its entity": 3.0,
    "wiki: the entry is another of its entities": -2.0,
    "labels: name": 1.5,
    "labels: name is only theirs": -0.5,
    "labels: entity": 0.3,
    "labels: context": 2.0,
}


def log_odds(features: Features, weights: Weights) -> Floats:
    return np.array([weights[name] for name in features]) @ np.array(list(features.values()), np.float64)
