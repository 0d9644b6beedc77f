"""The user's files, through the server and spaCy."""

import pytest
from rdflib import Graph

from liel_assets.serve.nif import ITSRDF
from tests.liel_process import republish, run, serving

CATALOGUE = """\
id,name,description,url
a/1,Farrow Mills,<b>Flour</b>,
2,Quillfeather Press,,https://example.org/a> . <b> <c> <d
3,Norvale,,javascript:alert(1)
"""
TEXT = "Farrow Mills and Quillfeather Press left Norvale for Omaha."


@pytest.fixture
def catalogue(tmp_path):
    (tmp_path / "own.csv").write_text(CATALOGUE)
    return tmp_path / "own.csv"


def ids(client, text, **fields):
    reply = client.post("/link", json={"lang": "en", "text": text, **fields})
    return [link["entity_id"] for link in reply.json()["mentions"] if link["source"] == "own"]


def test_every_protocol_answers_from_the_files_as_they_are_now(sample_home, catalogue, tmp_path):
    fixes = tmp_path / "fixes.csv"
    fixes.write_text("text,entity\n")
    with serving(sample_home, "--entities", catalogue, "--corrections", fixes) as client:
        long = TEXT + " and so on" * 2000  # goes to a worker process
        assert ids(client, TEXT) == ids(client, long) == ["a/1", "2", "3"]
        assert (
            client.get("/entity", params={"lang": "en", "id": "a/1"}).json()["description"] == "<b>Flour</b>"
        )

        nif = (
            f'<http://d> <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#isString> "{TEXT}" .'
        )
        graph = Graph().parse(data=client.post("/en/nif", content=nif).text, format="turtle")
        uris = {
            "urn:liel:own:a%2F1",
            "https://example.org/a%3E%20.%20%3Cb%3E%20%3Cc%3E%20%3Cd",
            "urn:liel:own:3",
            "http://dbpedia.org/resource/Omaha,_Nebraska",
        }
        assert set(map(str, graph.objects(None, ITSRDF.taIdentRef))) == uris
        resources = client.get("/en/annotate", params={"text": TEXT}).json()["Resources"]
        assert {each["@URI"] for each in resources} == uris

        fixes.write_text("text,entity\nNorvale,\n")
        assert ids(client, TEXT) == ids(client, long) == ["a/1", "2"]


def test_the_last_good_files_answer_in_every_worker_while_one_is_bad(sample_home, catalogue, tmp_path):
    home, fixes = tmp_path / "home", tmp_path / "fixes.csv"
    republish(home, "en", "first", source=sample_home)
    fixes.write_text("text,entity\nNorvale,\n")
    long = TEXT + " and so on" * 2000

    def fault():
        health = client.get("/health").raise_for_status().json()
        assert health["status"] == ("degraded" if "fault" in health else "ok")
        return health.get("fault")

    with serving(home, "--entities", catalogue, "--corrections", fixes) as client:
        catalogue.write_text("id,name\n1,A\n1,B\n")  # before any worker has seen the good one
        assert ids(client, TEXT) == ids(client, long) == ["a/1", "2"]
        assert f"{catalogue}, row 3" in fault()
        assert fault() in client.log.readline()

        catalogue.write_text(CATALOGUE.replace("a/1", "1"))
        assert (ids(client, TEXT), fault()) == (["1", "2"], None)
        fixes.unlink()
        assert (ids(client, long), "no such file" in fault()) == (["1", "2"], True)

        fixes.write_text("text,entity\nNorvale,Córdoba (Argentina)\n")
        assert (ids(client, TEXT), f"{fixes}, row 2" in fault()) == (["1", "2"], True)
        republish(home, "es", "first", source=sample_home)  # which has that entity
        assert (ids(client, long), fault()) == (["1", "2", "3"], None)


def test_a_catalogue_is_served_with_nothing_built(tmp_path, catalogue):
    with serving(tmp_path / "home", "--entities", catalogue, "--no-wiki") as client:
        assert list(client.get("/health").json()["languages"]) == ["own"]
        assert ids(client, TEXT) == ["a/1", "2", "3"]
    assert not (tmp_path / "home").exists()


def test_a_bad_file_stops_the_server_from_starting(sample_home, tmp_path):
    (tmp_path / "own.csv").write_text("id,name\n1,A\n1,B\n")
    done = run("serve", "--home", sample_home, "--port", 0, "--entities", tmp_path / "own.csv")
    assert done.returncode == 1
    assert b"own.csv, row 3" in done.stderr


def test_spacy(catalogue):
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("liel", config={"entities": str(catalogue), "wiki": False, "kb_id": "entity_id"})
    assert [entity.kb_id_ for entity in nlp(TEXT).ents] == ["a/1", "2", "3"]
