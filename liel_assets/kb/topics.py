"""Dense topic vectors for words and entities, by latent semantic analysis of the pages.

Most entities are linked too rarely for their context words to overlap with a short text. The topics of the
pages that link to them still do.
"""

import numpy as np
from scipy import sparse

from liel_assets.arrays import Floats, Ints, offsets_of
from liel_assets.kb.rows import ArrayWriter, Rows
from liel_assets.kb.sql import connect
from liel_assets.kb.vocabulary import Vocabulary
from liel_assets.parallel import ordered_map
from liel_assets.steps import Facts, Task

DIMENSIONS = 96
MAX_FITTED_PAGES = 40_000
MAX_WORDS = 200_000
INLINKS_AVERAGED = 64
OWN_PAGE_WEIGHT = 3
_ENTITIES_AT_ONCE = 2**15


def build_topics(task: Task) -> Facts:
    vocabulary = Vocabulary.open(task.inputs["words"])
    terms = Rows.open(task.inputs["page_terms"], "page_terms", "word", "count")
    inlinks = Rows.open(task.inputs["graph"], "inlinks", "entity")
    with connect(task) as sql:
        pages = sql.frame(
            "SELECT draw, held_out IS NULL AS counted FROM entities WHERE has_page ORDER BY row"
        )
        (entities,) = sql.one("SELECT count(*) FROM entities")
    counted = pages["counted"].to_numpy()
    fitted = np.flatnonzero(counted)
    fitted = np.sort(fitted[np.argsort(pages["draw"].to_numpy()[fitted], kind="stable")[:MAX_FITTED_PAGES]])

    # Column 0 stands for every word outside the model, and keeps a vector of zeros.
    pages_with = np.bincount(terms["word"][terms.take(fitted)[1]], minlength=2**vocabulary.bits)
    known = np.flatnonzero(pages_with > (len(fitted) > 1000))
    known = np.sort(known[np.argsort(-pages_with[known], kind="stable")[:MAX_WORDS]])
    columns = np.zeros(2**vocabulary.bits, np.int32)
    columns[known] = np.arange(1, len(known) + 1)

    def page_matrix(rows: Ints) -> sparse.csr_array:
        owner, places = terms.take(rows)
        words = terms["word"].take(places)
        values = vocabulary.tf_idf(words, terms["count"].take(places)) * (columns.take(words) > 0)
        values /= np.sqrt(np.bincount(owner, values**2, len(rows)) + 1e-9).astype(np.float32).take(owner)
        return sparse.csr_array(
            (values, columns.take(words), offsets_of(terms.lengths(rows))), (len(rows), len(known) + 1)
        )

    word_vectors = _word_vectors(page_matrix(fitted))
    np.save(task.out / "topics.columns.npy", columns)
    np.save(task.out / "topics.words.npy", word_vectors)

    page_vectors = np.zeros((len(pages), DIMENSIONS), np.int8)
    for first in range(0, len(pages), _ENTITIES_AT_ONCE):
        rows = np.arange(first, min(first + _ENTITIES_AT_ONCE, len(pages)))
        page_vectors[rows] = _quantised(page_matrix(rows) @ word_vectors) * counted[rows, None]

    def entity_vectors(first: int) -> Ints:
        rows = np.arange(first, min(first + _ENTITIES_AT_ONCE, entities))
        sources, column = np.unique(
            inlinks["entity"].take(inlinks.take(rows, INLINKS_AVERAGED)[1]), return_inverse=True
        )
        offsets = offsets_of(np.minimum(inlinks.lengths(rows), INLINKS_AVERAGED))
        linking = sparse.csr_array(
            (np.ones(len(column), np.float32), column, offsets), (len(rows), len(sources))
        )
        vectors = linking @ page_vectors[sources].astype(np.float32)
        own = page_vectors[first : first + _ENTITIES_AT_ONCE]
        vectors[: len(own)] += np.float32(OWN_PAGE_WEIGHT) * own
        return _quantised(vectors)

    with ArrayWriter(task.out / "topics.entities.npy", np.int8, DIMENSIONS) as writer:
        for vectors in ordered_map(
            entity_vectors, range(0, entities, _ENTITIES_AT_ONCE), task.settings.threads
        ):
            writer.append(vectors)
    return {"rows": entities, "words": len(known)}


def _word_vectors(pages: sparse.csr_array) -> Floats:
    """The leading right singular vectors of the page-word matrix, by randomised subspace iteration."""
    vectors = np.zeros((pages.shape[1], DIMENSIONS), np.float32)
    basis = np.random.default_rng(0).standard_normal((pages.shape[0], DIMENSIONS + 16), np.float32)
    for _ in range(3):
        basis = _orthonormal(pages @ (pages.T @ basis))
    leading = _orthonormal(pages.T @ basis)[:, :DIMENSIONS]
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
