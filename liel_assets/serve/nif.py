"""GERBIL's protocol: a NIF document in Turtle, answered with the same document and its links."""

from urllib.parse import quote

from rdflib import RDF, XSD, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from liel_assets.documents import Span
from liel_assets.errors import DocumentError
from liel_assets.evaluation.formats.nif_terms import NIF, STRUCTURE
from liel_assets.results import Link
from liel_assets.serve.dbpedia import CLASSES, ONTOLOGY, english_uri_of
from liel_assets.serve.jobs import RefusalError, answerer, check_mention_count, current_linker
from liel_assets.serve.served import Served
from liel_assets.serve.units import Units
from liel_assets.tables.wire import checked_document
from liel_assets.text.decoding import decode

ITSRDF = Namespace("http://www.w3.org/2005/11/its/rdf#")
# GERBIL takes a URI outside the knowledge bases it knows for an unknown entity; its datasets use this one.
_UNKNOWN = "http://aksw.org/notInWiki/"
# Relative URIs would otherwise resolve against the server's working folder.
_BASE = "http://liel.invalid/"


def annotate(lang: str, turtle: bytes, served: Served) -> bytes:
    """Link each context's spans, or the mentions found in it if it has none."""
    linker = current_linker(served, lang)
    graph = _parse(turtle)
    texts = {
        context: str(text)
        for context, text in graph.subject_objects(NIF.isString)
        if graph.value(context, NIF.referenceContext, default=context) == context
    }
    if not texts:
        raise DocumentError("The NIF document has no context: nothing in it has a nif:isString.")
    units = {context: _units_of(graph, context, text) for context, text in texts.items()}
    given = {context: _given_spans(graph, context, units[context]) for context in texts}
    check_mention_count(sum(map(len, given.values())))
    documents = [
        checked_document({"id": str(context), "text": text, "mentions": [*given[context].values()] or None})
        for context, text in texts.items()
    ]
    for context, linked in zip(texts, linker.link_many(documents, titles_in="en"), strict=True):
        phrases = list(given[context]) or [
            _add_phrase(graph, context, link, units[context]) for link in linked
        ]
        for phrase, link in zip(phrases, linked, strict=True):
            uri = (
                english_uri_of(answerer(linker, linked).lang, link)
                if link.title
                else _UNKNOWN + quote(link.cluster or "")
            )
            graph.set((phrase, ITSRDF.taIdentRef, URIRef(uri)))
            if link.type in CLASSES:
                graph.set((phrase, ITSRDF.taClassRef, URIRef(ONTOLOGY + CLASSES[link.type])))
            graph.set((phrase, ITSRDF.taConfidence, Literal(link.score, datatype=XSD.double)))
    return _serialize(graph)


def _parse(turtle: bytes) -> Graph:
    text = decode(turtle)
    try:
        return Graph().parse(data=text, format="turtle", publicID=_BASE)
    except RecursionError:
        raise RefusalError(400, "The Turtle is nested too deeply.") from None
    except Exception as error:  # rdflib's parser raises many kinds
        raise RefusalError(400, f"Not valid Turtle: {str(error)[:300]}") from None


def _serialize(graph: Graph) -> bytes:
    try:
        # A triple a line is also Turtle. rdflib writes it far faster, and does not round the scores.
        return graph.serialize(format="nt", encoding="utf-8")
    except Exception as error:  # rdflib reads URIs and surrogates that it then refuses to write
        raise RefusalError(400, f"Not valid Turtle: {str(error)[:300]}") from None


def _units_of(graph: Graph, context: Node, text: str) -> Units:
    """NIF counts code points, as GERBIL and pynif do. A context's own end shows if a client counts UTF-16 units."""
    end = graph.value(context, NIF.endIndex) or str(context).rpartition(",")[2]
    utf16 = Units(text)
    return utf16 if str(end) == str(utf16.to_client(len(text))) else Units()


def _given_spans(graph: Graph, context: Node, units: Units) -> dict[Node, Span]:
    spans = {}
    for phrase in graph.subjects(NIF.referenceContext, context):
        if phrase != context and STRUCTURE.isdisjoint(graph.objects(phrase, RDF.type)):
            try:
                start, end = (int(str(graph.value(phrase, key))) for key in (NIF.beginIndex, NIF.endIndex))
            except ValueError:
                raise DocumentError(
                    f"<{str(phrase)[:200]}> needs whole numbers as nif:beginIndex and nif:endIndex."
                ) from None
            spans[phrase] = units.from_client(start), units.from_client(end)
    return dict(sorted(spans.items(), key=lambda item: item[1]))


def _add_phrase(graph: Graph, context: Node, link: Link, units: Units) -> Node:
    start, end = units.to_client(link.start), units.to_client(link.end)
    phrase: Node = URIRef(f"{str(context).partition('#')[0]}#char={start},{end}")
    if isinstance(context, BNode) or (phrase, None, None) in graph:
        # The name is taken when a mention fills its whole context, or contexts differ only after the "#".
        phrase = URIRef(f"{_BASE}{quote(str(context), safe='')}#char={start},{end}")
    for kind in (NIF.RFC5147String, NIF.String, NIF.Phrase):
        graph.add((phrase, RDF.type, kind))
    graph.add((phrase, NIF.referenceContext, context))
    graph.add((phrase, NIF.anchorOf, Literal(link.text, datatype=XSD.string)))
    graph.add((phrase, NIF.beginIndex, Literal(start, datatype=XSD.nonNegativeInteger)))
    graph.add((phrase, NIF.endIndex, Literal(end, datatype=XSD.nonNegativeInteger)))
    return phrase
