"""What the models learn from."""

import json
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.store.index import Index
from liel_assets.training.concepts import with_plain_concepts
from liel_assets.training.held_out import read_held_out
from liel_assets.training.labelled import Label, Labelled, first_mentions, from_document
from liel_assets.training.passages import Passages
from liel_assets.training.repeats import with_repeats

MAX_PASSAGE_MENTIONS = 140_000
MAX_DEVELOPMENT_MENTIONS = 8_000
MAX_ROUNDS = 6  # a small wiki's pages are cut into passages several times, differently each time


class Examples(NamedTuple):
    """Training `pages` with editors' links, the same with unlinked `repeats`, `passages` of those, and `dev` pages."""

    pages: list[Labelled]
    repeats: list[Labelled]
    passages: list[Labelled]
    dev: list[Labelled]

    def save(self, folder: Path) -> None:
        (folder / "examples.json").write_text(json.dumps(self))

    @classmethod
    def load(cls, folder: Path) -> "Examples":
        stored = json.loads((folder / "examples.json").read_bytes())
        return cls(
            *(
                [Labelled(text, [Label(*each) for each in labels], page) for text, labels, page in texts]
                for texts in stored
            )
        )


def build_examples(task: Task) -> Facts:
    examples = make_examples(Index(task.inputs["index"]), task.inputs["held_out"])
    examples.save(task.out)
    return {
        "rows": mentions_in(examples.passages),
        "pages": len(examples.pages),
        "links": mentions_in(examples.pages),
    }


def make_examples(index: Index, held_out: Path) -> Examples:
    pages = [from_document(index, document) for document in read_held_out(held_out, "train")]
    repeats = first_mentions((with_repeats(index, page) for page in pages), MAX_PASSAGE_MENTIONS)
    return Examples(
        pages,
        repeats,
        passages_of(index, repeats, MAX_PASSAGE_MENTIONS),
        development_pages(index, held_out),
    )


def development_pages(index: Index, held_out: Path) -> list[Labelled]:
    documents = read_held_out(held_out, "dev")
    return first_mentions(
        (from_document(index, document) for document in documents), MAX_DEVELOPMENT_MENTIONS
    )


def passages_of(index: Index, pages: list[Labelled], limit: int) -> list[Labelled]:
    passages = Passages(index, pages)
    marked = cycle(with_plain_concepts(index, page) for page in pages)
    rounds = islice(marked, MAX_ROUNDS * len(pages))
    return first_mentions((passage for page in rounds for passage in passages.of(page)), limit)


def mentions_in(texts: list[Labelled]) -> int:
    return sum(len(text.labels) for text in texts)


def origin(index: Index, pages: int) -> str:
    """Where weights come from, in words."""
    return f"trained on {pages:,} held-out pages of a wiki in '{index.lang}' with {index.articles:,} articles"


def too_few(model: str) -> Facts:
    return {"rows": 0, "note": f"Too few held-out links to train {model}; the weights in use stay."}
