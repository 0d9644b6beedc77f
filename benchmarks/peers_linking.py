"""The section of peers.py that times linking against spaCy's entity linker.

spaCy gets every advantage: its default model, the same aliases and priors, and documents that are tokenised and
split into sentences before the clock starts. Its weights and vectors are random, which changes no running time.
liel starts from strings. On raw text both do, and spaCy finds the names with a trained model before it links them.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import spacy
from markdown_table import Table, note
from one_core import one_core, seconds_after_warming_up
from spacy.kb import InMemoryLookupKB
from spacy.language import Language
from spacy.pipeline import EntityLinker
from spacy.tokens import Doc
from spacy.util import filter_spans
from spacy.vocab import Vocab

from liel_assets import Linker
from liel_assets.documents import Document
from liel_assets.evaluation.formats.jsonl import read_documents
from liel_assets.evaluation.gold import GoldDocument
from liel_assets.store.release import current_release

MODELS = ("joint", "liel", "bayes")
VECTOR_LENGTH = 64  # spaCy's default
RECOGNISER_BATCH = 64  # documents
TURNS = 6

Work = Callable[[Sequence[Any]], Iterable[object]]


def compare_linking(home: Path, files: Sequence[Path], posts: Path | None, recogniser: str) -> None:
    """The documents of all `files` are linked in batches, and the `posts` with a call for each."""
    nlp, names = spacy.blank("en"), spacy.load(recogniser)
    nlp.add_pipe("sentencizer")
    names.add_pipe("sentencizer")
    peer = _spacy_linker(nlp, current_release(home, "en").database)
    note(f"spaCy's KB holds liel's {peer.kb.get_size_aliases():,} aliases of {len(peer.kb):,} entities.")
    linkers = {model: Linker.open("en", home, model) for model in MODELS}

    def find_and_link(docs: Sequence[Doc]) -> Iterable[Doc]:
        return peer.pipe(names.pipe((doc.text for doc in docs), batch_size=RECOGNISER_BATCH))

    def find_and_link_one(doc: Doc) -> Doc:
        return peer(names(doc.text))

    with one_core():
        docs = [_marked(nlp, each) for file in files for each in read_documents(file)]
        batched = {model: linker.link_many for model, linker in linkers.items()}
        _compare("Given mentions, in batches", docs, peer.pipe, batched)
        answered = [span.kb_id_ != peer.NIL for doc in docs for span in doc.ents]
        note(f"spaCy found an entity for {np.mean(answered):.0%} of the mentions.")
        _compare("Raw text, in batches", docs, find_and_link, {"joint": batched["joint"]}, is_raw=True)
        if posts:
            docs = [_marked(nlp, each) for each in read_documents(posts)]
            singly = {model: partial(_one_at_a_time, linker) for model, linker in linkers.items()}
            _compare("Given mentions, a call for each post", docs, partial(map, peer), singly)
            raw = {"joint": singly["joint"]}
            _compare(
                "Raw text, a call for each post", docs, partial(map, find_and_link_one), raw, is_raw=True
            )


def _compare(
    title: str, docs: Sequence[Doc], peer: Work, models: dict[str, Work], is_raw: bool = False
) -> None:
    documents = [
        Document(doc.text, None if is_raw else tuple((span.start_char, span.end_char) for span in doc.ents))
        for doc in docs
    ]
    mentions, words = sum(len(doc.ents) for doc in docs), sum(len(doc.text.split()) for doc in docs)
    table = Table(
        f"{title}, on one core: {len(docs):,} documents, {words:,} words, {mentions:,} marked mentions",
        *("Linker", "Mentions/s", "Words/s", "ms a document", "× spaCy"),
    )

    def add(name: str, seconds: float) -> None:
        rate = "" if is_raw else mentions / seconds
        table.add(name, rate, words / seconds, 1000 * seconds / len(docs), baseline / seconds)

    # They take turns, so that the machine's changing speed affects both alike. spaCy has a share of the work in each.
    for work in models.values():
        deque(work(documents), maxlen=0)  # loads every kernel, as spaCy has loaded its model
    baseline, totals = 0.0, dict.fromkeys(models, 0.0)
    for turn in range(TURNS):
        baseline += seconds_after_warming_up(
            peer, docs[turn * len(docs) // TURNS : (turn + 1) * len(docs) // TURNS]
        )
        for model, work in models.items():
            totals[model] += seconds_after_warming_up(work, documents)
    add("spaCy", baseline)
    for model, total in totals.items():
        add(model, total / TURNS)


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
