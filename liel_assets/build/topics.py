"""Dense topic vectors for words and entities, by latent semantic analysis of the pages.

Most entities are linked too rarely for their context words to overlap with a short text. The topics of the
pages that link to them still do.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Array, Floats, Ints, wide
from liel_assets.compute.compiling import kernel
from liel_assets.compute.parallel import ordered_map
from liel_assets.compute.prefetching import prefetch
from liel_assets.compute.progress import Facts
from liel_assets.store.rows import ArrayWriter, Rows, load, save_array
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text.hashing import scramble

DIMENSIONS = 48
MAX_FITTED_PAGES = 40_000
MAX_WORDS = 2**16 - 1  # so that a column takes two bytes
INLINKS_AVERAGED = 64
OWN_PAGE_WEIGHT = 3
_SMALL_WIKI = 1000  # pages; in a larger one, a word of a single page has no vector
_ROWS_AT_ONCE = 2**13
_CELLS_AHEAD = 8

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
    word_vectors = _word_vectors(pages.of(fitted))
    save_array(task.out / "topics.columns.npy", pages.columns)
    # Only the direction of a sum of word vectors is used, so their common scale is free.
    scale = np.iinfo(np.int16).max / np.abs(word_vectors).max(initial=1e-9)
    save_array(task.out / "topics.words.npy", np.rint(word_vectors * scale).astype(np.int16))

    def write(path: Path, vectors: Callable[[Ints], Ints], rows: Ints) -> None:
        pieces = (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))
        with ArrayWriter(path, np.int8, DIMENSIONS) as writer:
            for piece in ordered_map(vectors, pieces, task.settings.workers):
                writer.append(piece)

    # A held-out page's text stays out of every vector, since a vector cannot be masked when the page is scored.
    of_pages, with_page = task.out / "pages.npy", np.arange(len(counted))
    write(of_pages, lambda rows: _quantised(pages.of(rows) @ word_vectors) * counted[rows, None], with_page)
    firsts, shared = _linked_alike(inlinks, np.arange(len(counted), entities))
    save_array(task.out / "topics.rows.npy", np.r_[with_page, len(counted) + shared].astype(np.int32))
    write(
        task.out / "topics.entities.npy",
        partial(_entity_vectors, inlinks, load(of_pages)),
        np.r_[with_page, firsts],
    )
    of_pages.unlink()
    return {"rows": entities, "words": len(word_vectors) - 1}


class _PageMatrix:
    """Pages as unit tf-idf vectors over the commonest words of the `fitted` ones.

    `columns` maps word ids to columns. Column 0 stands for every other word, and stays empty.
    """

    def __init__(self, terms: Rows, vocabulary: Vocabulary, fitted: Ints) -> None:
        self._terms, self._vocabulary = terms, vocabulary
        pages_with = np.bincount(terms["word"].take(terms.take(fitted)[1]), minlength=len(vocabulary))
        known = np.flatnonzero(pages_with >= (2 if len(fitted) > _SMALL_WIKI else 1))
        known = np.sort(known[np.argsort(-pages_with[known], kind="stable")[:MAX_WORDS]])
        self.columns, self._width = np.zeros(len(vocabulary), np.uint16), len(known) + 1
        self.columns[known] = np.arange(1, self._width)

    def of(self, rows: Ints) -> "_Sparse":
        page, places = self._terms.take(rows)
        words = self._terms["word"].take(places)
        columns = self.columns.take(words)
        values = self._vocabulary.tf_idf(words, self._terms["count"].take(places)) * (columns > 0)
        values /= np.sqrt(np.bincount(page, values**2, len(rows)) + 1e-9).astype(np.float32).take(page)
        return _Sparse(page, wide(columns), values, len(rows), self._width)


class _Sparse(NamedTuple):
    """A matrix as its cells. A kernel multiplies it several times as fast as SciPy, which uses no wide registers."""

    rows: Ints
    columns: Ints
    values: Floats
    height: int
    width: int

    def transposed(self) -> Self:
        return type(self)(self.columns, self.rows, self.values, self.width, self.height)

    def __matmul__(self, dense: Array) -> Floats:
        product = np.zeros((self.height, dense.shape[1]), np.float32)
        _add_products(product, self.rows, self.columns, self.values, np.ascontiguousarray(dense))
        return product


@kernel(fastmath=True)
def _add_products(product: Floats, rows: Ints, columns: Ints, values: Floats, dense: Array) -> None:
    """Add `values[i] * dense[columns[i]]` to `product[rows[i]]`, for each cell `i`."""
    for cell in range(len(values)):
        row, column, value = np.uint64(rows[cell]), np.uint64(columns[cell]), values[cell]
        coming = min(cell + _CELLS_AHEAD, len(values) - 1)
        prefetch(product, rows[coming])
        prefetch(dense, columns[coming])
        for axis in range(np.uint64(product.shape[1])):
            product[row, axis] += value * np.float32(dense[column, axis])


def _linked_alike(inlinks: Rows, rows: Ints) -> tuple[Ints, Ints]:
    """Entities without a page share a vector if the same pages link to them: one of each kind, and each one's kind."""
    entity, places = inlinks.take(rows, INLINKS_AVERAGED)
    keys = np.zeros(len(rows), np.uint64)
    np.add.at(keys, entity, scramble(inlinks["entity"].take(places) + 1))
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], kinds


def _entity_vectors(inlinks: Rows, page_vectors: Ints, rows: Ints) -> Ints:
    """The direction of the pages that link to each entity, and of its own."""
    entity, places = inlinks.take(rows, INLINKS_AVERAGED)
    sources, ones = wide(inlinks["entity"].take(places)), np.ones(len(places), np.float32)
    vectors = _Sparse(entity, sources, ones, len(rows), len(page_vectors)) @ page_vectors
    has_page = rows < len(page_vectors)
    vectors[has_page] += np.float32(OWN_PAGE_WEIGHT) * page_vectors[rows[has_page]]
    return _quantised(vectors)


def _word_vectors(pages: _Sparse) -> Floats:
    """The leading right singular vectors of the page-word matrix, by randomised subspace iteration."""
    vectors, words = np.zeros((pages.width, DIMENSIONS), np.float32), pages.transposed()
    basis = np.random.default_rng(0).standard_normal((pages.height, DIMENSIONS + 16), np.float32)
    for _ in range(2):
        basis = _orthonormal(pages @ (words @ basis))
    leading = _orthonormal(words @ basis)[:, :DIMENSIONS]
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
