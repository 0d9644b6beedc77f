"""Scoring logic, against a linker whose answers are scripted so that every figure can be worked out."""

import re

import pytest

from liel_assets.documents import as_document
from liel_assets.errors import LielError
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.causes import errors_by_cause
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention
from liel_assets.evaluation.metrics import values
from liel_assets.linking.sources.directory import Directory
from liel_assets.results import Candidate, Entity, Link, LinkedDocument
from tests.evaluation import samples


class ScriptedLinker:
    """`answers` maps a name to its answer and its candidates. It finds capitalised words."""

    def __init__(self, answers, qids, redirects=(), lang="en", english_titles=()):
        self.english_titles = dict(english_titles)
        self.answers, self.qids, self.redirects, self.lang = answers, qids, dict(redirects), lang
        self.looked_up, self.linked, self.directory = [], [], Directory(None, [])

    def entity(self, name):
        self.looked_up.append(name)
        title = self.redirects.get(name, name)
        return Entity(0, title, "", self.qids[title], "", True, False, 1) if title in self.qids else None

    def language_links(self, lang):
        return self.english_titles.items()

    def own_entity(self, id):
        return None

    def entities(self, names):
        return map(self.entity, names)

    def entity_by_qid(self, qid):
        return next((self.entity(title) for title in self.qids if self.qids[title] == qid), None)

    def link_many(self, documents, top=0):
        for document in map(as_document, documents):
            found = [match.span() for match in re.finditer(r"[A-Z]\w+", document.text)]
            spans = found if document.spans is None else document.spans
            links = [self._link(document, start, end, top) for start, end in spans]
            self.linked = [link.text for link in links]
            yield LinkedDocument(links, document.id, document.text, "scripted")

    def _link(self, document, start, end, top):
        name = document.text[start:end]
        title, ranked = self.answers.get(name, (None, []))
        candidates = tuple(Candidate(each, 0.5) for each in ranked[:top])
        cluster = None if title else f"{document.id}-{name}"
        return Link(start, end, name, title, None, None, 0.5, cluster, candidates)


def dataset(*texts):
    """Each text is a list of (word, gold title) or (word, None, gold cluster)."""
    documents = []
    for words in texts:
        text = " ".join(word for word, *_ in words)
        mentions = tuple(
            GoldMention(text.index(word), text.index(word) + len(word), *gold) for word, *gold in words
        )
        documents.append(GoldDocument("same id", text, mentions))
    return Dataset("test", documents)


LINKER = {
    "Aa": ("A", ["A"]),
    "Bb": ("A", ["A"]),
    "Cc": ("A", ["A", "B"]),
    "Dd": (None, ["B"]),
    "Ee": ("B", ["B"]),
}
EACH_CAUSE = [
    ("Aa", "Old A"),
    ("Bb", "B"),
    ("Cc", "B"),
    ("Dd", "B"),
    ("Ee", None),
    ("Ff", "Gone"),
    ("Gg", None),
]


@pytest.fixture
def linker():
    return ScriptedLinker(LINKER, {"A": "Q1", "B": "Q2"}, {"Old A": "A"})


def test_each_error_has_its_cause_and_a_lacking_entity_is_never_nil(linker):
    benchmark = Benchmark(dataset(EACH_CAUSE), linker)
    outcomes = benchmark.link(linker)
    errors = errors_by_cause(benchmark, outcomes)
    assert {cause: [each["mention"] for each in found["examples"]] for cause, found in errors.items()} == {
        "not_in_kb": ["Ff"],
        "not_a_candidate": ["Bb"],
        "ranked_wrong": ["Cc"],
        "wrong_nil": ["Dd"],
        "missed_nil": ["Ee"],
        "broken_span": [],
    }
    scores = values(benchmark.tallies(outcomes))
    expected = {"accuracy": 2 / 7, "in_kb_accuracy": 2 / 5, "covered_in_kb_accuracy": 2 / 4, "bot_f1": 4 / 5}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["candidate_recall"] == 3 / 5
    assert sorted(linker.looked_up) == ["B", "Gone", "Old A"]


def test_a_span_outside_its_text_is_counted_and_wrong_even_for_nil(linker):
    document = GoldDocument("a", "Aa", (GoldMention(0, 2, "A"), GoldMention(5, 9, None)))
    benchmark = Benchmark(Dataset("test", [document]), linker)
    outcomes = benchmark.link(linker)
    assert [each.is_right for each in outcomes] == [True, False]
    assert (
        benchmark.counts()["broken_spans"]
        == errors_by_cause(benchmark, outcomes)["broken_span"]["count"]
        == 1
    )


def test_nil_is_not_a_link_end_to_end(linker):
    benchmark = Benchmark(dataset(EACH_CAUSE), linker)
    scores = values(benchmark.end_to_end(linker))
    assert (scores["link_precision"], scores["link_recall"]) == (1 / 4, 1 / 5)
    assert values(benchmark.end_to_end(linker, lower_cased=True))["lower_cased_link_f1"] == 0


def test_nils_are_clustered_across_documents(linker):
    benchmark = Benchmark(
        dataset([("Zed Quill", None, "z")], [("Zed Quill", None, "z"), ("Aa", "A")]), linker
    )
    assert values(benchmark.tallies(benchmark.link(linker)))["b3plus_f1"] == 1


def tac(folder, kb):
    queries = [("d", "Aa", "E01"), ("d", "Ee", "NIL1"), ("d", "Cc", "E09")]
    [read] = read_datasets(samples.tac(folder, {"d": "<P>Aa Bb Ee Cc</P>"}, queries, kb))
    return read


def test_tac_maps_titles_through_redirects_and_what_it_lacks_is_nil(linker, tmp_path):
    benchmark = Benchmark(tac(tmp_path, {"E01": "Old A", "E09": "Gone"}), linker)
    outcomes = benchmark.link(linker)
    assert [(each.answer, each.covered) for each in outcomes] == [("E01", True), (None, True), ("E01", False)]
    assert linker.linked == ["Aa", "Bb", "Ee", "Cc"]


@pytest.mark.parametrize("kb", [{"E02": "Old A", "E01": "A"}, {"E01": "A", "E02": "Old A"}])
def test_of_two_merged_tac_entities_the_one_that_kept_its_title_wins(kb, linker, tmp_path):
    assert Benchmark(tac(tmp_path, kb), linker).key.label("A") == "E01"


def test_tac_reaches_spanish_through_language_links_with_no_english_kb(linker, tmp_path):
    spanish = ScriptedLinker(
        {"Aa": ("La A", ["La A"])}, {"La A": None}, lang="es", english_titles={"La A": "A"}
    )
    assert Benchmark(tac(tmp_path, {"E01": "A"}), spanish).link(spanish)[0].answer == "E01"
    assert Benchmark(tac(tmp_path, {"E01": "Old A"}), spanish, linker).link(spanish)[0].answer == "E01"


def test_tac_reaches_spanish_through_wikidata_ids_or_refuses(linker, tmp_path):
    queries = tac(tmp_path, {"E01": "Old A"})
    spanish = ScriptedLinker({"Aa": ("La A", ["La A"])}, {"La A": "Q1"}, lang="es")
    assert Benchmark(queries, spanish, linker).link(spanish)[0].answer == "E01"
    with pytest.raises(LielError, match="langlinks"):
        Benchmark(queries, spanish)
    with pytest.raises(LielError, match="page_props"):
        Benchmark(queries, ScriptedLinker({}, {"La A": None}, lang="es"), linker)
