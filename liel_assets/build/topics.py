"""Dense topic vectors for words and entities, by latent semantic analysis of the pages.

Most entities are linked too rarely for their context words to overlap with a short text. The topics of the
pages that link to them still do.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from liel_assets.arrays import Floats, Ints, offsets_of
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.parallel import ordered_map
from liel_assets.progress import Facts
from liel_assets.store.rows import ArrayWriter, Rows, load, save_array
from liel_assets.store.vocabulary import Vocabulary

DIMENSIONS = 64
MAX_FITTED_PAGES = 40_000
MAX_WORDS = 2**16 - 1  # so that a column takes two bytes
INLINKS_AVERAGED = 64
OWN_PAGE_WEIGHT = 3
_SMALL_WIKI = 1000  # pages; in a larger one, a word of a single page has no vector
_ROWS_AT_ONCE = 2**13

_FITTED_PAGES = "SELECT row FROM entities WHERE has_page AND held_out IS NULL ORDER BY draw, row LIMIT ?"


def build_topics(task: Task) -> Facts:
    vocabulary = Vocabulary.open(task.inputs["words"])
    terms = Rows.open(task.inputs["page_terms"], "page_terms", "word", "count")
    inlinks = Rows.open(task.inputs["graph"], "inlinks", "entity")
    with connect(task) as sql:
        counted = (
            sql.frame("SELECT held_out IS NULL FROM entities WHERE has_page ORDER BY row")
            .to_series()
            .to_numpy()
        )
        fitted = np.sort(sql.frame(_FITTED_PAGES, [MAX_FITTED_PAGES]).to_series().to_numpy())
        (entities,) = sql.one("SELECT count(*) FROM entities")

    pages = _PageMatrix(terms, vocabulary, fitted)
    word_vectors = _word_vectors(pages.of(fitted), task.settings.workers)
    save_array(task.out / "topics.columns.npy", pages.columns)
    # Only the direction of a sum of word vectors is used, so their common scale is free.
    scale = np.iinfo(np.int16).max / np.abs(word_vectors).max(initial=1e-9)
    save_array(task.out / "topics.words.npy", np.rint(word_vectors * scale).astype(np.int16))

    def write(path: Path, vectors: Callable[[Ints], Ints], size: int) -> None:
        pieces = (
            np.arange(first, min(first + _ROWS_AT_ONCE, size)) for first in range(0, size, _ROWS_AT_ONCE)
        )
        with ArrayWriter(path, np.int8, DIMENSIONS) as writer:
            for piece in ordered_map(vectors, pieces, task.settings.workers):
                writer.append(piece)

    # A held-out page's text stays out of every vector, since a vector cannot be masked when the page is scored.
    of_pages = task.out / "pages.npy"
    write(
        of_pages, lambda rows: _quantised(pages.of(rows) @ word_vectors) * counted[rows, None], len(counted)
    )
    write(task.out / "topics.entities.npy", partial(_entity_vectors, inlinks, load(of_pages)), entities)
    of_pages.unlink()
    return {"rows": entities, "words": len(word_vectors) - 1}


class _PageMatrix:
    """Pages as unit tf-idf vectors over the commonest words of the `fitted` ones.

    `columns` maps word ids to columns. Column 0 stands for every other word, and stays empty.
    """

    def __init__(self, terms: Rows, vocabulary: Vocabulary, fitted: Ints) -> None:
        self._terms, self._vocabulary = terms, vocabulary
        pages_with = np.bincount(terms["word"].take(terms.take(fitted)[1]), minlength=2**vocabulary.bits)
        known = np.flatnonzero(pages_with >= (2 if len(fitted) > _SMALL_WIKI else 1))
        known = np.sort(known[np.argsort(-pages_with[known], kind="stable")[:MAX_WORDS]])
        self.columns, self._width = np.zeros(2**vocabulary.bits, np.uint16), len(known) + 1
        self.columns[known] = np.arange(1, self._width)

    def of(self, rows: Ints) -> sparse.csr_array:
        page, places = self._terms.take(rows)
        words = self._terms["word"].take(places)
        columns = self.columns.take(words)
        values = self._vocabulary.tf_idf(words, self._terms["count"].take(places)) * (columns > 0)
        values /= np.sqrt(np.bincount(page, values**2, len(rows)) + 1e-9).astype(np.float32).take(page)
        return sparse.csr_array(
            (values, columns, offsets_of(self._terms.lengths(rows))), (len(rows), self._width)
        )


def _entity_vectors(inlinks: Rows, page_vectors: Ints, rows: Ints) -> Ints:
    """The direction of the pages that link to each entity, and of its own."""
    sources, column = np.unique(
        inlinks["entity"].take(inlinks.take(rows, INLINKS_AVERAGED)[1]), return_inverse=True
    )
    offsets = offsets_of(np.minimum(inlinks.lengths(rows), INLINKS_AVERAGED))
    linking = sparse.csr_array((np.ones(len(column), np.float32), column, offsets), (len(rows), len(sources)))
    vectors = linking @ page_vectors.take(sources, axis=0).astype(np.float32)
    own = page_vectors[rows[0] : rows[-1] + 1]
    vectors[: len(own)] += np.float32(OWN_PAGE_WEIGHT) * own
    return _quantised(vectors)


def _word_vectors(pages: sparse.csr_array, threads: int) -> Floats:
    """The leading right singular vectors of the page-word matrix, by randomised subspace iteration."""

    def by_columns(product: Callable[[Floats], Floats], matrix: Floats) -> Floats:
        return np.hstack(list(ordered_map(product, np.array_split(matrix, threads, axis=1), threads)))

    vectors = np.zeros((pages.shape[1], DIMENSIONS), np.float32)
    basis = np.random.default_rng(0).standard_normal((pages.shape[0], DIMENSIONS + 16), np.float32)
    for _ in range(2):
        basis = _orthonormal(by_columns(lambda columns: pages @ (pages.T @ columns), basis))
    leading = _orthonormal(by_columns(lambda columns: pages.T @ columns, basis))[:, :DIMENSIONS]
    vectors[:, : leading.shape[1]] = leading
    return vectors


def _orthonormal(matrix: Floats) -> Floats:
    """An orthonormal basis of the columns, strongest direction first. For a tall matrix this beats QR."""
    squares, directions = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    kept = np.flatnonzero(squares > 1e-6 * squares.max(initial=1e-9))[::-1]
    return matrix @ (directions[:, kept] / np.sqrt(squares[kept])).astype(np.float32)


def _quantised(vectors: Floats) -> Ints:
    """Vectors scaled to a length of 127."""
    vectors *= 127 / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + np.float32(1e-9))[:, None]
    return np.rint(vectors, out=vectors).astype(np.int8)
