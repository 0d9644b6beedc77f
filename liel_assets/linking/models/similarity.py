"""Cosines between the index's bags of words and a batch's."""

from liel_assets.arrays import Floats, Ints, sums
from liel_assets.linking.batch import WordBags
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows


def cosines(index: Index, table: Rows, rows: Ints, *against: tuple[WordBags, Ints]) -> list[Floats]:
    """For each `(bags, bag)`, the tf-idf cosine of `table[rows[i]]` and `bags[bag[i]]`.

    Each bag is a part of the one before, so only the words that were found there are looked for again.
    """
    norms = table["sizes"].take(rows, axis=0, mode="clip")[:, 1] + 1e-9
    found: list[Floats] = []
    shared = None
    for bags, bag in against:
        if shared is None:
            shared = bags.overlap(bag, table, "word", rows)
        else:
            shared = bags.among(bag, shared.row, shared.place, table["word"].take(shared.place))
        values = index.vocabulary.tf_idf(bags.items[shared.in_bag], table["count"].take(shared.place))
        found.append(sums(shared.row, values * bags.values[shared.in_bag], len(rows)) / norms)
    return found
