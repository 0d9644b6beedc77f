from dataclasses import replace

import pytest
from pynif import NIFCollection
from rdflib import Graph, URIRef

from liel_assets.evaluation.formats.nif_terms import NIF as NIF_TERMS
from liel_assets.results import Link
from liel_assets.sample import EXAMPLES
from liel_assets.serve.dbpedia import english_uri_of

CITY = EXAMPLES["en"][1]
TEXT = f'😀 "Zorblat Quux"\r\nsaid: {CITY.text}'
URI = "http://example.org/document"
NIF = "@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .\n"


def post(server, turtle, lang="en"):
    return server.post(f"/{lang}/nif", content=turtle, headers={"Content-Type": "application/x-turtle"})


def exchange(server, collection):
    reply = post(server, collection.dumps().encode()).raise_for_status()
    assert reply.headers["content-type"].startswith("application/x-turtle")
    return NIFCollection.loads(reply.text).contexts


def test_mentions_are_found_in_each_context_without_spans(server, english):
    collection = NIFCollection()
    for number, text in enumerate([TEXT, f"{TEXT} Again.", "Omaha"]):
        collection.add_context(f"{URI}#char=0,5" if number == 2 else f"{URI}#{number}", text)
    contexts = exchange(server, collection)
    assert sorted(each.mention for each in contexts) == sorted(each.mention for each in collection.contexts)
    for context in contexts:
        assert sorted((p.beginIndex, p.endIndex, p.mention, p.score) for p in context.phrases) == [
            (link.start, link.end, link.text, link.score) for link in english.link(context.mention)
        ]
    assert any(context.phrases for context in contexts)


def test_given_spans_keep_their_uris_and_get_new_answers(server):
    collection = NIFCollection()
    context = collection.add_context(URI, TEXT)
    for name in (CITY.name, "Zorblat Quux"):
        start = TEXT.index(name)
        context.add_phrase(start, start + len(name), taIdentRef=f"{URI}/stale")
    [answered] = exchange(server, collection)
    assert {phrase.uri for phrase in answered.phrases} == {phrase.uri for phrase in context.phrases}
    answers = {phrase.mention: phrase.taIdentRef for phrase in answered.phrases}
    assert answers[CITY.name] == "http://dbpedia.org/resource/Lincoln,_Nebraska"
    assert answers["Zorblat Quux"].startswith("http://aksw.org/notInWiki/")


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize(
    "units", [len, lambda text: len(text.encode("utf-16-le")) // 2], ids=["code points, as GERBIL", "UTF-16"]
)
def test_a_client_is_read_and_answered_in_the_units_of_its_context(server, given, units):
    text = f"😀𠮷 {CITY.text} 😀"
    start = units(text[: text.index(CITY.name)])
    span = (start, start + len(CITY.name))
    turtle = (
        f'{NIF} <{URI}> a nif:Context; nif:isString "{text}"; nif:beginIndex 0; nif:endIndex {units(text)} .'
    )
    if given:
        turtle += (
            f"<{URI}#a> nif:referenceContext <{URI}>; nif:beginIndex {span[0]}; nif:endIndex {span[1]} ."
        )
    graph = Graph().parse(data=post(server, turtle.encode()).text, format="turtle")
    [phrase] = graph.subjects(object=URIRef("http://dbpedia.org/resource/Lincoln,_Nebraska"))
    assert tuple(int(graph.value(phrase, NIF_TERMS[name])) for name in ("beginIndex", "endIndex")) == span


@pytest.mark.parametrize(
    ("turtle", "status", "cause"),
    [
        ("<a> <b>", 400, "Not valid Turtle"),
        ("<a> <b> " + "(" * 100_000, 400, "nested too deeply"),
        ('<a b> nif:isString "Omaha" .', 400, "Not valid Turtle"),
        ('<a> nif:isString "\\uD800" .', 400, "Not valid Turtle"),
        ("", 422, "no context"),
        ('<a> nif:isString "a" . <b> nif:referenceContext <a> .', 422, "nif:beginIndex"),
        (
            '<a> nif:isString "a" . <b> nif:referenceContext <a>; nif:beginIndex 0; nif:endIndex 2 .',
            422,
            "outside",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_documents_name_their_cause(server, turtle, status, cause):
    reply = post(server, NIF + turtle)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_other_languages_get_english_uris_or_else_wikidatas(server):
    collection = NIFCollection()
    collection.add_context(URI, "La ciudad de Sevilla").add_phrase(13, 20)
    [context] = NIFCollection.loads(post(server, collection.dumps().encode(), "es").text).contexts
    assert context.phrases[0].taIdentRef == "http://dbpedia.org/resource/Seville"
    link = Link(0, 1, "a", "Sur", "https://es.wikipedia.org/wiki/Sur", "Q7", 1.0)
    assert english_uri_of("es", link) == "http://www.wikidata.org/entity/Q7"
    assert english_uri_of("es", replace(link, qid=None)) == "http://es.dbpedia.org/resource/Sur"


def test_an_unbuilt_language_is_refused(server):
    assert post(server, NIF, lang="fr").status_code == 404
