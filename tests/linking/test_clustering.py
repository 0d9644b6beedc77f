from dataclasses import replace

import pytest

from liel_assets import Document, Link, LinkedDocument, cluster_nils
from liel_assets.linking.answers.cluster_ids import cluster_ids
from tests.random_wiki import WORDS, unmarked


def numbered(clusters):
    """Clusters as numbers, in order of first appearance."""
    return [list(dict.fromkeys(clusters)).index(cluster) for cluster in clusters]


def linked(marked):
    """A document whose mentions are all NIL."""
    text, spans = unmarked(marked)
    names = [text[start:end] for start, end in spans]
    rows = zip(spans, names, cluster_ids(Document(text), names), strict=True)
    return LinkedDocument(
        (Link(*span, name, None, None, None, 0.5, id) for span, name, id in rows), None, text, "r"
    )


def across(*marked):
    return numbered(
        [link.cluster for each in cluster_nils([linked(text) for text in marked]) for link in each]
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Ada Grey", "Grey", "Bo Grey", "Grey's", "ADA GREY"], [0, 0, 1, 1, 0]),
        (["Quorr Metal Works", "Quorr Metal", "Quorr", "QMW"], [0, 0, 0, 0]),
        (["Grey", "Ada Grey", "Grey"], [0, 0, 0]),
        (["Quorr", "Quorr River"], [0, 1]),
        (["2008 Quorr Cup", "2008", "Zyll, Quorria", "Quorria"], [0, 1, 2, 3]),
        (["QMW", "Quorr Metal Works"], [0, 0]),
        (["迈克尔·乔丹", "乔丹", "皮蓬"], [0, 0, 1]),
    ],
)
def test_clusters_within_a_document(names, expected):
    assert numbered(cluster_ids(Document(" ".join(names)), names)) == expected


def test_ids_repeat_for_a_document_and_never_collide_between_documents():
    documents = [
        Document("Quorr"),
        Document("Quorr", id=1),
        Document("Quorr", id="1"),
        Document("Quorr\ud800"),
    ]
    ids = [cluster_ids(document, ["Quorr"])[0] for document in [*documents, documents[0]]]
    assert numbered(ids) == [0, 1, 2, 3, 0]


def test_a_full_name_is_one_thing_in_any_context_or_script():
    assert across("[Ada Grey] sings", "[Bo Grey] sings", "[ADA GREY] digs", "[張三豐]來了", "[张三丰]走") == [
        0,
        1,
        0,
        2,
        2,
    ]


def test_a_surname_joins_the_full_name_whose_document_it_resembles():
    music, mining, other = (" ".join(WORDS[first : first + 40]) for first in (0, 40, 80))
    texts = [
        f"[Grey] {mining}",
        f"[Ada Grey] {music}",
        f"[Bo Grey] {mining}",
        f"[Grey] {music}",
        f"[Ada] {other}",
    ]
    assert across(*texts) == [0, 1, 0, 1, 2]


def test_only_the_clusters_of_nil_mentions_change():
    document = linked("[Ada Grey] met [Oslo]")
    document[1] = replace(document[1], title="Oslo", cluster=None)
    empty, after = cluster_nils([linked(""), document])
    assert (empty, after) == ([], [replace(document[0], cluster="NIL1"), document[1]])
    assert (after.text, after.release) == (document.text, "r")
    assert cluster_nils([]) == []


def test_a_name_in_many_documents_stays_one_cluster():
    assert set(across(*(f"[Ada Grey] {word}" for word in WORDS))) == {0}
