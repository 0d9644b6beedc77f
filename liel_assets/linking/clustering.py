"""Group the mentions of entities that the knowledge base lacks: within a document, and across a collection."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from liel_assets.linking.coreference import antecedents
from liel_assets.linking.documents import Document
from liel_assets.linking.results import LinkedDocument
from liel_assets.linking.sections import MAX_NAME_CHARACTERS, batched
from liel_assets.text.characters import simplified
from liel_assets.text.short_forms import comparable, short_forms
from liel_assets.text.texts import Texts, word_ids

SAME_WORD_SIMILARITY = 0.03  # of two documents, for a one-word name in both to be one thing
SHORT_FORM_SIMILARITY = 0.1  # for a short form in one to mean a longer name in the other
RIVALS_COMPARED = 20  # bounds the work for a name that is everywhere
_WORD_BITS = 20


def cluster_ids(document: Document, names: Sequence[str]) -> list[str]:
    """An id for each unknown name of a document, in reading order. A name shares that of its antecedent."""
    if not names:
        return []
    names = [name[:MAX_NAME_CHARACTERS] for name in names]
    longer = antecedents(names)
    longest = dict(zip(names, longer, strict=True))
    # The id comes from the document alone, so it is the same in any batch and differs between documents.
    digest = hashlib.blake2b(
        f"{document.id!r} {document.text}".encode(errors="surrogatepass"), digest_size=8
    ).hexdigest()
    numbers: dict[str, int] = {}
    ids = []
    for name, antecedent in zip(names, longer, strict=True):
        while antecedent:
            name, antecedent = antecedent, longest[antecedent]
        ids.append(f"NIL-{digest}-{numbers.setdefault(comparable(name), len(numbers) + 1)}")
    return ids


def cluster_nils(documents: Sequence[LinkedDocument], lang: str | None = None) -> list[LinkedDocument]:
    """Merge the NIL clusters of different documents that name the same thing, and number them NIL1, NIL2, ...

    Clusters merge when they have the same full name, or when a one-word name or a short form in one fits
    the other and their documents share enough rare words.
    """
    names: dict[tuple[int, str], str] = {}
    for number, document in enumerate(documents):
        for link in document:
            if link.title is None:
                key = number, link.cluster or link.text
                names[key] = max(names.get(key, ""), link.text[:MAX_NAME_CHARACTERS], key=len)

    vectors = _tf_idf([document.text for document in documents])
    by_name: dict[str, list[tuple[int, str]]] = defaultdict(list)
    by_short_form: dict[str, list[tuple[int, str]]] = defaultdict(list)
    leader: dict[tuple[int, str], tuple[int, str]] = {}
    for key, written in sorted(names.items(), key=lambda item: -len(item[1])):
        name, forms = comparable(simplified(written)), short_forms(simplified(written))
        is_full = len(name.split()) > 1 or bool(forms)
        rivals = [
            (each, -1 if is_full else SAME_WORD_SIMILARITY) for each in by_name[name][-RIVALS_COMPARED:]
        ]
        rivals += [(each, SHORT_FORM_SIMILARITY) for each in by_short_form[name][-RIVALS_COMPARED:]]
        margins = _similarities(vectors, key[0], [each[0] for each, _ in rivals]) - [
            needed for _, needed in rivals
        ]
        leader[key] = leader[rivals[margins.argmax()][0]] if rivals and margins.max() > 0 else key
        by_name[name].append(key)
        for form in forms:
            by_short_form[form].append(key)

    numbers = {each: number for number, each in enumerate(dict.fromkeys(leader[key] for key in names), 1)}
    return [
        LinkedDocument(
            (
                link
                if link.title is not None
                else replace(link, cluster=f"NIL{numbers[leader[number, link.cluster or link.text]]}")
                for link in document
            ),
            document.id,
            document.text,
            document.release,
        )
        for number, document in enumerate(documents)
    ]


def _tf_idf(texts: Sequence[str]) -> sparse.csr_array:
    """A unit vector for each text, weighing words by their rarity in this collection."""
    pieces = [sparse.csr_array((0, 2**_WORD_BITS), dtype=np.float32)]
    for batch in batched((text, len(text), 0) for text in texts):
        joined = Texts.of(batch)
        cells = joined.words.text, word_ids(joined.tokens, _WORD_BITS)
        pieces.append(
            sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(batch), 2**_WORD_BITS))
        )
    counts = sparse.vstack(pieces, format="csr")
    spread = np.bincount(counts.indices, minlength=2**_WORD_BITS)[counts.indices]
    counts.data = (1 + np.log(counts.data)) * np.log((len(texts) + 1) / spread)
    counts.data /= np.sqrt((counts * counts).sum(axis=1)).repeat(np.diff(counts.indptr))
    return counts


def _similarities(vectors: sparse.csr_array, row: int, others: list[int]) -> np.ndarray:
    return (vectors[others] * vectors[[row]]).sum(axis=1) if others else np.zeros(0)
