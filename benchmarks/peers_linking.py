"""The section of peers.py that times linking against spaCy's entity linker.

spaCy gets every advantage: its default model, the same aliases and priors, and documents that are tokenised and
split into sentences before the clock starts. Its weights and vectors are random, which changes no running time.
liel starts from strings.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import spacy
from markdown_table import Table, note
from one_core import one_core, seconds_of_a_pass
from spacy.kb import InMemoryLookupKB
from spacy.language import Language
from spacy.pipeline import EntityLinker
from spacy.tokens import Doc
from spacy.util import filter_spans
from spacy.vocab import Vocab

from liel_assets import Linker
from liel_assets.evaluation.formats.jsonl import read_documents
from liel_assets.evaluation.gold import GoldDocument
from liel_assets.linking.documents import Document
from liel_assets.store.release import current_release

MODELS = ("joint", "liel", "bayes")
VECTOR_LENGTH = 64  # spaCy's default


def compare_linking(home: Path, files: Sequence[Path]) -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    peer = _spacy_linker(nlp, current_release(home, "en").database)
    note(f"spaCy's KB holds liel's {peer.kb.get_size_aliases():,} aliases of {len(peer.kb):,} entities.")
    linkers = [Linker.open("en", home, model) for model in MODELS]
    with one_core():
        for file in files:
            _compare(file.name, peer, linkers, [_marked(nlp, each) for each in read_documents(file)])


def _compare(name: str, peer: EntityLinker, linkers: Sequence[Linker], docs: Sequence[Doc]) -> None:
    given = [Document(doc.text, tuple((span.start_char, span.end_char) for span in doc.ents)) for doc in docs]
    raw = [Document(doc.text) for doc in docs]
    mentions, words = sum(len(doc.ents) for doc in docs), sum(len(doc.text.split()) for doc in docs)
    table = Table(
        f"Linking {name} on one core: {len(docs):,} documents, {words:,} words, {mentions:,} mentions",
        *("Linker", "Input", "Calls", "Mentions/s", "Words/s", "× spaCy"),
    )
    ways: list[tuple[str, Callable[..., Iterable[object]], Callable[..., Iterable[object]]]] = [
        ("batched", peer.pipe, Linker.link_many),
        ("one a document", partial(map, peer), _one_at_a_time),
    ]
    for calls, peer_work, work in ways:
        baseline = seconds_of_a_pass(peer_work, docs)
        table.add("spaCy", "given mentions", calls, mentions / baseline, words / baseline, 1.0)
        for linker in linkers:
            seconds = seconds_of_a_pass(partial(work, linker), given)
            table.add(
                linker.model, "given mentions", calls, mentions / seconds, words / seconds, baseline / seconds
            )
        seconds = seconds_of_a_pass(partial(work, linkers[0]), raw)
        table.add(linkers[0].model, "raw text", calls, "", words / seconds, baseline / seconds)
    answered = sum(span.kb_id_ != peer.NIL for doc in docs for span in doc.ents)
    note(f"spaCy found an entity for {answered / mentions:.0%} of the mentions.")


def _one_at_a_time(linker: Linker, documents: Sequence[Document]) -> Iterable[object]:
    return (linker.link(document.text, document.spans) for document in documents)


def _marked(nlp: Language, document: GoldDocument) -> Doc:
    """spaCy's mentions are whole tokens and never overlap. liel is then given the same ones."""
    doc = nlp.get_pipe("sentencizer")(nlp.make_doc(document.text))
    spans = (
        doc.char_span(each.start, each.end, "NAME", alignment_mode="expand") for each in document.mentions
    )
    doc.set_ents(filter_spans(span for span in spans if span))
    return doc


def _spacy_linker(nlp: Language, database: Path) -> EntityLinker:
    linker = nlp.add_pipe("entity_linker", config={"entity_vector_length": VECTOR_LENGTH})
    assert isinstance(linker, EntityLinker)
    linker.set_kb(partial(_spacy_kb, database))
    nlp.initialize()
    return linker


def _spacy_kb(database: Path, vocab: Vocab) -> InMemoryLookupKB:
    kb, rng = InMemoryLookupKB(vocab, VECTOR_LENGTH), np.random.default_rng(0)
    with duckdb.connect(database, read_only=True) as sql:
        for (entity,) in sql.sql("SELECT DISTINCT entity_id::VARCHAR FROM priors").fetchall():
            kb.add_entity(entity, 1, rng.random(VECTOR_LENGTH).tolist())
        aliases = "SELECT surface, list(entity_id::VARCHAR), list(probability) FROM priors GROUP BY surface"
        for alias in sql.sql(aliases).fetchall():
            kb.add_alias(*alias)
    return kb
