"""Every interface gives the types that Python gives, and filters by them."""

import json

import pytest
import spotlight
from click.testing import CliRunner
from pynif import NIFCollection

from liel_assets import to_frame
from liel_assets.cli import main

TEXT = "Abraham Lincoln won the Civil War. General Electric left Omaha."
TYPES = {
    "Abraham Lincoln": "person",
    "Civil War": "other",
    "General Electric": "organization",
    "Omaha": "place",
}
CLASSES = {"Abraham Lincoln": "Person", "General Electric": "Organisation", "Omaha": "Place"}
THE_FOUR = "person, organization, place, other"


def types_of(mentions):
    return {each["text"]: each["type"] for each in mentions}


def test_python(english):
    assert types_of(english.link(TEXT).to_dict()["mentions"]) == TYPES
    assert to_frame([english.link(TEXT, types=["place"])])["type"].to_list() == ["place"]


def test_the_command_line(sample_home):
    def link(types):
        return CliRunner().invoke(
            main, ["link", "--home", str(sample_home), "--lang", "en", "--types", types], TEXT
        )

    assert types_of(json.loads(link("place,Other").stdout)["mentions"]) == {
        "Civil War": "other",
        "Omaha": "place",
    }
    refused = link("city")
    assert refused.exit_code == 2
    assert THE_FOUR in refused.stderr


def test_http(server):
    def link(types):
        return server.post("/link", json={"lang": "en", "text": TEXT, "types": types})

    assert types_of(link(None).json()["mentions"]) == TYPES
    assert types_of(link(["person"]).json()["mentions"]) == {"Abraham Lincoln": "person"}
    assert link(["city"]).status_code == 422
    assert THE_FOUR in link(["city"]).json()["detail"]
    assert server.get("/entity", params={"lang": "en", "title": "Omaha"}).json()["type"] == "place"


def test_spotlight(server):
    def annotate(**filters):
        found = spotlight.annotate(f"{server.address}/en/annotate", TEXT, filters=filters or None)
        return {each["surfaceForm"]: each["types"] for each in found}

    assert annotate() == {name: f"DBpedia:{CLASSES[name]}" if name in CLASSES else "" for name in TYPES}
    wanted = "DBpedia:Organisation,http://dbpedia.org/ontology/Place"
    assert list(annotate(types=wanted)) == ["General Electric", "Omaha"]
    assert list(annotate(types=wanted, policy="blacklist")) == ["Abraham Lincoln", "Civil War"]


def test_nif(server):
    request = NIFCollection()
    request.add_context("http://example.org/a", TEXT)
    [context] = NIFCollection.loads(server.post("/en/nif", content=request.dumps()).text).contexts
    assert {each.mention: each.taClassRef for each in context.phrases if each.taClassRef} == {
        name: [f"http://dbpedia.org/ontology/{each}"] for name, each in CLASSES.items()
    }


def test_spacy(sample_home):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("liel", config={"home": str(sample_home)})
    doc = nlp(TEXT)
    assert [each.label_ for each in doc.ents] == ["PERSON", "MISC", "ORG", "LOC"]
    nlp.replace_pipe("liel", "liel", config={"home": str(sample_home), "types": ["place"]})
    assert [each.text for each in nlp(TEXT).ents] == ["Omaha"]
    assert [each.kb_id_ for each in nlp(doc).ents] == ["NIL", "NIL", "NIL", "Omaha, Nebraska"]
