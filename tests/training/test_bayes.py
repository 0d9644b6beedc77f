from itertools import product

import pytest

from liel_assets import Linker
from liel_assets.linking.models.bayes.model import Weights
from liel_assets.linking.weights import learnt_weights, write_weights
from liel_assets.training import bayes
from tests.random_wiki import SURNAMES, RandomWiki


def test_the_grid_is_every_way_to_share_one_in_tenths():
    grid = (bayes.exponents() * 10).round()
    assert len({tuple(row) for row in grid}) == len(grid) == 286  # 13 choose 3
    assert (grid.sum(axis=1) == 10).all()
    assert not bayes.exponents(without="P(words|e)")[:, 2].any()


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    return RandomWiki().build(tmp_path_factory.mktemp("grid"))


def gold_documents(wiki):
    """Texts that lie between the contexts of the answer and of a rival, so that the weights matter."""
    for number, title in enumerate(wiki.titles[:24]):
        name, rival = title.split()[1], wiki.titles[(number + 8) % len(wiki.titles)]
        words = [*list(wiki.link_context(title))[:5], *list(wiki.link_context(rival))[:5]]
        text = " ".join([name, *words, other := SURNAMES[number // 8]])
        mentions = [{"start": 0, "end": len(name), "title": title}]
        yield {
            "text": text,
            "mentions": [*mentions, {"start": len(text) - len(other), "end": len(text), "title": None}],
        }


def test_the_search_finds_weights_that_no_point_of_the_grid_beats(wiki, tmp_path, monkeypatch):
    grid, smoothing, documents = bayes.exponents()[:200:40], [0.9, 0.3], list(gold_documents(wiki))
    monkeypatch.setattr(bayes, "exponents", lambda without: grid)
    monkeypatch.setattr(bayes, "SMOOTHING", smoothing)

    def right(weights):
        write_weights(tmp_path, "bayes-weighted", weights, "a test")
        linked = Linker(wiki.built.index, tmp_path, "bayes-weighted").link_many(documents)
        return sum(
            links[0].title == gold["mentions"][0]["title"]
            for links, gold in zip(linked, documents, strict=True)
        )

    bayes.search_weights(wiki.built.index, documents, tmp_path)
    found = right(learnt_weights(tmp_path, "bayes-weighted"))
    scores = [
        right(Weights(*row, *rest)._asdict()) for row, *rest in product(grid.tolist(), smoothing, smoothing)
    ]
    assert found == max(scores) > min(scores)


def test_nothing_is_written_without_ambiguous_mentions(wiki, tmp_path):
    facts = bayes.search_weights(wiki.built.index, [{"text": "Hello", "mentions": []}], tmp_path)
    assert "Too few" in facts["note"]
    assert not list(tmp_path.iterdir())
