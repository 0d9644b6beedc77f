"""NIF in Turtle, as GERBIL, N3 and VoxEL release it."""

import logging
import re
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote

from rdflib import RDF, Graph, Namespace
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.term import Node

from liel_assets.evaluation.formats.files import FormatError, read_text, whole_number
from liel_assets.evaluation.formats.nif_terms import NIF, STRUCTURE
from liel_assets.evaluation.gold import OWN_PREFIX, Dataset, GoldDocument, GoldMention, fit_line_ends, wiki_of

IDENTITY = Namespace("http://www.w3.org/2005/11/its/rdf#").taIdentRef
_OWN_URN = "urn:liel:own:"
_WIKIDATA = re.compile(r"https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/(Q\d+)")

# rdflib logs a traceback for each malformed number, which this reader reports in a sentence.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def read(path: Path, name: str) -> list[Dataset]:
    graph = _parse(path)
    wikis = Counter(wiki for uri in graph.objects(None, IDENTITY) if (wiki := wiki_of(str(uri))))
    wiki = max(sorted(wikis), key=wikis.__getitem__, default=None)
    texts = {context: str(text) for context, text in graph.subject_objects(NIF.isString)}
    mentions: dict[Node, list[GoldMention]] = defaultdict(list)
    for span in _spans(graph):
        context = graph.value(span, NIF.referenceContext)
        if context is None or context not in texts:
            raise FormatError(path, None, f"{str(span)!r} has no nif:referenceContext with a nif:isString.")
        mentions[context].append(_mention(path, graph, span, wiki))

    # A text whose sentences are contexts of their own would otherwise be read twice.
    wholes = set(graph.objects(None, NIF.broaderContext)) - set(mentions)
    documents = []
    # A graph has no order, and the seeded intervals depend on one.
    for context in sorted(texts.keys() - wholes, key=str):
        spans = tuple(sorted(mentions[context], key=lambda each: (each.span, each.entity or "")))
        documents.append(GoldDocument(str(context), fit_line_ends(texts[context], spans), spans))
    foreign = sum(wiki_of(each.cluster or "") is not None for spans in mentions.values() for each in spans)
    notes = (
        [f"{foreign} mentions link only to another wiki than {wiki}, and count as NIL."] if foreign else []
    )
    return [Dataset(name, documents, notes, wiki)]


def _parse(path: Path) -> Graph:
    text = read_text(path)
    try:
        return Graph().parse(data=text, format="turtle")
    except BadSyntax as error:
        # rdflib's own line count runs ahead whenever its parser backtracks.
        line = text.count("\n", 0, error._i if error._i >= 0 else None) + 1
        raise FormatError(path, line, f"this is not valid Turtle: {error._why}.") from None
    except (AssertionError, IndexError, ValueError, RecursionError):
        raise FormatError(path, None, "this is not valid Turtle. Is the file cut short?") from None


def _spans(graph: Graph) -> set[Node]:
    """Whatever has an identity, and the phrases left without one, which are NIL."""
    placed = graph.subjects(NIF.referenceContext)
    phrases = {span for span in placed if STRUCTURE.isdisjoint(graph.objects(span, RDF.type))}
    return phrases | set(graph.subjects(IDENTITY))


def _mention(path: Path, graph: Graph, span: Node, wiki: str | None) -> GoldMention:
    start, end = (
        whole_number(path, None, f"nif:{name} of {str(span)!r}", str(graph.value(span, NIF[name])))
        for name in ("beginIndex", "endIndex")
    )
    stated = next(map(str, graph.objects(span, NIF.anchorOf)), None)
    uris = sorted(map(str, graph.objects(span, IDENTITY)))
    if titles := [uri for uri in uris if wiki and wiki_of(uri) == wiki]:
        return GoldMention(start, end, titles[0], stated=stated)
    if items := [match[1] for uri in uris if (match := _WIKIDATA.fullmatch(uri))]:
        return GoldMention(start, end, items[0], stated=stated, by_qid=True)
    if ids := [unquote(uri.removeprefix(_OWN_URN)) for uri in uris if uri.startswith(_OWN_URN)]:
        return GoldMention(start, end, OWN_PREFIX + ids[0], stated=stated)
    return GoldMention(start, end, None, cluster=next(iter(uris), None), stated=stated)
