import numpy as np
import pytest
from scipy.special import softmax

from liel_assets import Linker
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import sections_of
from liel_assets.linking.models.liel.model import MAX_CANDIDATES, connected, describe, fast_search
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.weights import write_weights
from liel_assets.store.index import Index
from tests.building import Built
from tests.linking.models.liel.chains import components
from tests.random_wiki import SURNAMES, WORDS, unmarked


@pytest.mark.parametrize(
    ("texts", "follows"),
    [
        (["[a] one two three [b]"], [False, True]),
        (["[a] one two three four [b]"], [False, False]),
        (["[a b], [c] x x x [d] x x x x [e] [f]"], [False, True, True, False, True]),
        (["one [a]", "[b] two"], [False, False]),
        (["[a] [?] [b]"], [False, True, True]),
    ],
)
def test_mentions_fewer_than_four_words_apart_form_a_component(wiki, texts, follows):
    assert connected(wiki.batch(*texts)).tolist() == follows


def test_a_mention_is_near_a_long_one_that_holds_another(wiki):
    sections = sections_of("a b c d e f g h", [(0, 13), (0, 13), (2, 3), (14, 15)])
    assert connected(Batch(wiki.index, sections)).tolist() == [False, True, True, True]


@pytest.mark.parametrize("seed", range(3))
def test_the_answer_is_the_best_tuple_and_its_score_a_marginal(wiki, tmp_path, seed):
    text = f"{WORDS[30]} [{SURNAMES[0]}] [{SURNAMES[1]}] {WORDS[31]} [{SURNAMES[2]}] [{wiki.titles[5]}]"
    chains, entities, names = describe(wiki.batch(text))
    weights = np.random.default_rng(seed).normal(size=len(names))
    write_weights(tmp_path, "liel", dict(zip(names, weights, strict=True)), "a test")
    links = Linker(wiki.built.index, tmp_path, "liel").link(*unmarked(text))

    [vectors] = components(chains)
    tuples, probabilities = np.array(list(vectors)), softmax(np.array(list(vectors.values())) @ weights)
    best = tuples[probabilities.argmax()]
    assert [link.title for link in links] == [None if e == NIL else wiki.titles[e] for e in entities[best]]
    assert [link.score for link in links] == pytest.approx(probabilities @ (tuples == best), abs=1e-4)


def test_a_list_of_500_names_is_one_component(wiki):
    text = ", ".join(f"[{SURNAMES[number % 8]}]" for number in range(500))
    assert connected(wiki.batch(text)).sum() == 499
    links = Linker(wiki.built.index, None, "liel").link(*unmarked(text), top=50)
    assert len(links) == 500
    assert all(0 < sum(each.score for each in link.candidates) <= 1.001 for link in links)


@pytest.fixture(scope="module")
def smiths(tmp_path_factory):
    pages = {f"Smith {number}": "A person." for number in range(1, 51)}
    pages["List"] = " ".join(f"[[Smith {number}|Smith]] " * number for number in range(1, 51))
    pages |= {"Robert Nardelli": "A manager.", "World Health Organization": "An agency."}
    pages |= dict.fromkeys(["Flu", "Polio"], "See the [[World Health Organization|WHO]] or [[List|WHO]].")
    return Index(Built.of(tmp_path_factory.mktemp("smiths"), pages, held_out_share=0).index)


def titles_for(index, name):
    found = fast_search(Batch(index, sections_of(name, [(0, len(name))])))
    return [index.titles.string(entity) for entity in found.entity]


def test_candidates_are_the_forty_most_linked(smiths):
    assert titles_for(smiths, "Smith") == [f"Smith {50 - rank}" for rank in range(MAX_CANDIDATES)]


@pytest.mark.parametrize("name", ["Nardelli", "Bob Nardelli", "Robert Nardelli Jr"])
def test_an_unknown_text_is_matched_by_its_words(smiths, name):
    assert titles_for(smiths, name) == ["Robert Nardelli"]


def test_match_acronym(smiths):
    chains, entities, _ = describe(Batch(smiths, sections_of("WHO", [(0, 3)])))
    matches = {
        smiths.titles.string(e): bool(bits & 2)
        for e, bits in zip(entities[:-1], chains.booleans, strict=False)
    }
    assert matches == {"World Health Organization": True, "List": False}
