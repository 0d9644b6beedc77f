"""Train salience without labels: an article's lead is a summary of its body, in every language."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from liel_assets.build.task import Task
from liel_assets.compute.arrays import Bools
from liel_assets.compute.progress import Facts
from liel_assets.documents import Document
from liel_assets.linking.answers.salience import EntityChains, chains_of
from liel_assets.linking.linker import Linker
from liel_assets.linking.models.network import Network
from liel_assets.linking.weights import write_weights
from liel_assets.results import Link
from liel_assets.store.index import Index
from liel_assets.text.short_forms import unqualified
from liel_assets.training.examples import origin, too_few
from liel_assets.training.held_out import read_held_out
from liel_assets.training.labelled import from_document
from liel_assets.training.network import Plan, choices_of, fit_network
from liel_assets.training.repeats import with_repeats

SALIENCE = Plan(hidden=0, steps=3000, decay=0)  # hidden units learn habits that only encyclopaedias have
MAX_PAGES, MIN_PAGES = 400, 20
STRETCHES = 4  # of each body
SHORTEST, LONGEST = 300, 8000  # characters of a stretch

Page = dict[str, Any]


class Summary(NamedTuple):
    """A lead, and the titles of the entities that it names."""

    text: str
    titles: set[str]

    def names(self, chain: Sequence[Link]) -> bool:
        if chain[0].title:
            return chain[0].title in self.titles
        return any(link.text in self.text for link in chain)


class Summarised(NamedTuple):
    """The entities that liel finds in the bodies of some pages, and whether each `is_named` in the lead."""

    chains: EntityChains
    is_named: Bools

    def log_likelihood(self, network: Network) -> float:
        signed = np.where(self.is_named, -1, 1) * network(self.chains.features)
        return -float(self.chains.sureness @ np.logaddexp(0, signed))


def build_model(task: Task) -> Facts:
    pages = pages_with_body(task.inputs["held_out"], "train")
    if len(pages) < MIN_PAGES:
        return too_few("salience")
    chains, is_named = summarised(task.inputs["index"], pages)
    if not is_named.any():
        return too_few("salience")
    # An entity counts as far as its link is right, since salience is multiplied by that afterwards.
    examples = chains.features, np.arange(len(is_named)), is_named, chains.sureness
    network = fit_network(choices_of([examples]), SALIENCE)
    write_weights(task.out, "salience", network.to_json(), origin(Index(task.inputs["index"]), len(pages)))
    return {"rows": len(is_named), "salient": int(is_named.sum())}


def pages_with_body(held_out: Path, split: str) -> list[Page]:
    pages = [page for page in read_held_out(held_out, split) if "lead" in page]  # older releases lack it
    return [page for page in pages if len(page["text"]) > page["lead"] + SHORTEST][:MAX_PAGES]


def summarised(index: Path, pages: Sequence[Page]) -> Summarised:
    """The bodies are linked from raw text with the shipped weights, so the examples have a linker's mistakes."""
    opened, stretches = Index(index), [each for page in pages for each in _stretches(page)]
    summaries = [_summary(opened, page) for page in pages]
    chains = chains_of(list(Linker(index, None).link_many(stretches)))
    of_page = zip(chains.links, (chains.document // STRETCHES).tolist(), strict=True)
    return Summarised(chains, np.array([summaries[page].names(links) for links, page in of_page], np.bool_))


def _summary(index: Index, page: Page) -> Summary:
    labels = with_repeats(index, from_document(index, page)).labels
    rows = {entity for _, end, entity in labels if end <= page["lead"] and entity >= 0}
    return Summary(page["text"][: page["lead"]], {page["id"], *map(index.titles.string, rows)})


def _stretches(page: Page) -> Iterator[Document]:
    """Parts of the body, as long as users' documents are. Half open it, and half stand under the title."""
    body, random = page["text"][page["lead"] :], Random(page["page"])
    for number in range(STRETCHES):
        length = int(SHORTEST * (LONGEST / SHORTEST) ** random.random())
        anywhere = body.rfind("\n", 0, random.randrange(max(len(body) - length, 1))) + 1
        start = 0 if number < STRETCHES / 2 else anywhere
        heading = f"{unqualified(page['id'])}\n\n" if number % 2 else ""
        yield Document(heading + body[start : start + length], held_out_page=page["page"])
