"""The terms of NIF that datasets and the server share."""

from rdflib import Namespace

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
STRUCTURE = {NIF.Context, NIF.Paragraph, NIF.Sentence, NIF.Word}
