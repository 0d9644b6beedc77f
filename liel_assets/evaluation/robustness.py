"""How many right links survive when a text is written as users bring it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypedDict

from liel_assets.documents import Document
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.gold import name_of
from liel_assets.linking.linker import Linker
from liel_assets.results import LinkedDocument
from liel_assets.text.rewrites import REWRITES, Rewritten

CHARACTERS, DOCUMENT_CHARACTERS = 100_000, 3000  # that are read, since each is linked eleven times

Found = tuple[int, int, int, str | None]
"""A link's document, start, end and title."""


class Robustness(TypedDict):
    """Of the `right` links that are found in the text as it stands, how many each rewrite has `kept`."""

    right: int
    kept: dict[str, int]


def robustness(benchmark: Benchmark, linker: Linker) -> Robustness:
    documents = benchmark.dataset.documents
    texts = [each.text[:DOCUMENT_CHARACTERS] for each in documents]
    texts = texts[: bisect_left(list(accumulate(map(len, texts))), CHARACTERS) + 1]

    def found(versions: Sequence[str]) -> set[Found]:
        inputs = (Document(text, None, at, documents[at].page) for at, text in enumerate(versions))
        return _links(linker.link_many(inputs))

    gold = {(at, *span, title) for at, links in enumerate(benchmark.gold_links()) for span, title in links}
    right, kept = gold & found(texts), {}
    for kind in REWRITES:
        rewritten = [Rewritten(text, kind) for text in texts]
        moved = {(at, *rewritten[at].span(start, end), title) for at, start, end, title in right}
        kept[kind] = len(moved & found([each.text for each in rewritten]))
    return Robustness(right=len(right), kept=kept)


def _links(documents: Iterable[LinkedDocument]) -> set[Found]:
    return {
        (at, link.start, link.end, name_of(link))
        for at, links in enumerate(documents)
        for link in links
        if link.title
    }
