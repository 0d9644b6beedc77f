from urllib.parse import quote_plus
from xml.sax.saxutils import quoteattr

import pytest
import spotlight

from liel_assets.sample import EXAMPLES

CITY = EXAMPLES["en"][1]


def test_pyspotlight_gets_the_links_that_python_gets(server, english):
    text = f"😀 & + {CITY.text}"
    found = spotlight.annotate(f"{server.address}/rest/annotate", text)
    links = [link for link in english.link(text) if link.title]
    assert [(each["offset"], each["surfaceForm"], each["similarityScore"]) for each in found] == [
        (link.start, link.text, link.score) for link in links
    ]
    [city] = (each for each in found if each["surfaceForm"] == CITY.name)
    assert city["URI"] == "http://dbpedia.org/resource/Lincoln,_Nebraska"
    assert city["support"] == english.entity(CITY.title).inlinks > 0
    assert 0 <= city["percentageOfSecondRank"] < 1


def test_the_path_chooses_the_language(server):
    found = spotlight.annotate(f"{server.address}/es/annotate", EXAMPLES["es"][0].text)
    assert "http://es.dbpedia.org/resource/Córdoba_(España)" in [each["URI"] for each in found]


@pytest.mark.parametrize(("parameter", "field"), [("confidence", "similarityScore"), ("support", "support")])
def test_filters_keep_what_reaches_them(server, parameter, field):
    address, text = f"{server.address}/en/annotate", " ".join(example.text for example in EXAMPLES["en"])
    everything = spotlight.annotate(address, text)
    highest = max(each[field] for each in everything)
    kept = spotlight.annotate(address, text, **{parameter: highest})
    assert kept == [each for each in everything if each[field] == highest] != everything


def test_pyspotlight_gets_ranked_candidates(server):
    forms = spotlight.candidates(f"{server.address}/rest/candidates", CITY.text)
    [ranked] = (form["resource"] for form in forms if form["name"] == CITY.name)
    assert (ranked[0]["label"], ranked[0]["uri"]) == (CITY.title, "Lincoln,_Nebraska")
    assert "Abraham Lincoln" in [each["label"] for each in ranked[1:]]


@pytest.mark.parametrize("process", ["annotate", "candidates", "spot"])
@pytest.mark.parametrize("text", [f"😀 {CITY.text}", "Omaha", "nothing here"])
def test_the_spacy_client_gets_the_links_that_python_gets(server, english, process, text):
    pytest.importorskip("spacy_dbpedia_spotlight")
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe(
        "dbpedia_spotlight", config={"dbpedia_rest_endpoint": f"{server.address}/rest", "process": process}
    )
    uri = "http://dbpedia.org/resource/{}" * (process != "spot")
    assert [(each.start_char, each.text, each.kb_id_) for each in nlp(text).ents] == [
        (link.start, link.text, uri.format(link.title.replace(" ", "_"))) for link in english.link(text)
    ]


def test_the_filters_apply_to_each_candidate(server):
    def resource(**form):
        reply = server.post("/rest/candidates", data={"text": CITY.text, **form}).json()
        return reply["annotation"]["surfaceForm"][-1]["resource"]

    best, second, *_ = resource(confidence=0)
    assert resource(confidence=second["@finalScore"])[:2] == [best, second]
    assert resource(confidence=float(second["@finalScore"]) + 0.001) == resource() == best
    assert second["@types"] == "DBpedia:Person"
    assert second["@label"] not in str(resource(confidence=0, types="Place"))


@pytest.mark.parametrize("encode_name", [quote_plus, str], ids=["later versions", "early versions"])
@pytest.mark.parametrize("text", ["Abraham Lincoln saw Omaha", '😀 "1+1" & 5%\nAbraham Lincoln, é, Omaha'])
def test_gerbil_s_url_encoded_annotation_is_read(server, text, encode_name):
    titles = {"Abraham Lincoln": "Abraham_Lincoln", "Omaha": "Omaha,_Nebraska"}
    offsets = {name: len(text[: text.index(name)].encode("utf-16-le")) // 2 for name in titles}
    forms = "".join(f'<surfaceForm name="{encode_name(name)}" offset="{offsets[name]}" />' for name in titles)
    xml = f'<?xml version="1.0" encoding="UTF-8"?><annotation text="{quote_plus(text)}">{forms}</annotation>'
    reply = server.post("/rest/disambiguate", data={"text": xml}).json()
    assert reply["@text"] == text
    assert [(each["@surfaceForm"], int(each["@offset"]), each["@URI"]) for each in reply["Resources"]] == [
        (name, offsets[name], f"http://dbpedia.org/resource/{title}") for name, title in titles.items()
    ]


@pytest.mark.parametrize(("text", "name"), [("C++", "C++"), ("a+b and 5%20", "a+b")])
def test_a_plain_text_with_a_plus_is_not_decoded(server, text, name):
    xml = f'<annotation text="{text}"><surfaceForm name="{name}" offset="0"/></annotation>'
    assert server.post("/rest/disambiguate", data={"text": xml}).json()["@text"] == text


def test_spotting_and_then_disambiguating_is_annotating(server):
    text = f"😀 <b> {CITY.text}"
    forms = server.post("/rest/spot", data={"text": text}).json()["annotation"]["surfaceForm"]
    annotated = server.post("/rest/annotate", data={"text": text}).json()

    def disambiguated(shift):
        spots = "".join(
            f'<surfaceForm name="{f["@name"]}" offset="{int(f["@offset"]) + shift}"/>' for f in forms
        )
        return server.post(
            "/rest/disambiguate", data={"text": f"<annotation text={quoteattr(text)}>{spots}</annotation>"}
        )

    def found(reply, shift=0):
        return [(each["@URI"], int(each["@offset"]) - shift) for each in reply["Resources"]]

    assert found(disambiguated(0).json()) == found(annotated)
    assert found(disambiguated(1).json(), 1) == found(annotated)  # as Java counts
    assert "is not at offset" in disambiguated(2).json()["detail"]
    marked = text.replace("Omaha", "[[Omaha]]").replace("Lincoln", "[[Lincoln]]")
    assert found(server.post("/rest/disambiguate", data={"text": marked}).json()) == found(annotated)


@pytest.mark.parametrize(
    "text", ["Omaha", "<annotation>", "<annotation/>", "<!DOCTYPE a><annotation text=''/>"]
)
def test_disambiguating_needs_marked_mentions(server, text):
    assert server.post("/rest/disambiguate", data={"text": text}).status_code == 400


def test_auto_answers_in_the_texts_language(server):
    text = EXAMPLES["es"][0].text
    assert spotlight.annotate(f"{server.address}/auto/annotate", text) == spotlight.annotate(
        f"{server.address}/es/annotate", text
    )


def test_get_answers_with_strings_and_omits_empty_resources(server):
    reply = server.get("/rest/annotate", params={"text": CITY.text}).json()
    resources = reply.pop("Resources")
    assert {type(value) for fields in (reply, *resources) for value in fields.values()} == {str}
    assert server.get("/rest/annotate", params={"text": ""}).json() == reply | {"@text": ""}


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"url": "a page"}, "fetches no pages"),
        ({"text": "a", "types": "DBpedia:Film"}, "'types'"),
        ({"text": "a", "sparql": "SELECT"}, "'sparql'"),
        ({"text": "a", "spotter": "LingPipeSpotter"}, "'spotter'"),
        ({"text": "a", "confidence": "nan"}, "'confidence'"),
        ({"text": "a", "support": "many"}, "'support'"),
        ({}, "'text' is missing"),
    ],
)
def test_what_cannot_be_honoured_is_refused(server, form, cause):
    reply = server.post("/rest/annotate", data=form)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]


def test_other_encodings_and_languages_are_refused(server):
    assert server.get("/rest/annotate?text=caf%E9").status_code == 400
    assert server.post("/rest/annotate", json={"text": "a"}).status_code == 415
    assert server.get("/fr/annotate?text=a").status_code == 404
