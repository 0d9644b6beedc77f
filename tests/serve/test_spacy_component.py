import pickle

import pytest

from liel_assets.errors import LielError
from liel_assets.sample import EXAMPLES

spacy = pytest.importorskip("spacy")
PRESIDENT, CITY = EXAMPLES["en"]
LABELS = {"person": "PERSON", "organization": "ORG", "place": "LOC"}
PATTERNS = {"Lincoln": "GPE", "Zorblat Quux": "PERSON", "1867": "DATE"}


@pytest.fixture
def pipeline(sample_home):
    def make(lang="en", /, patterns=None, **config):
        nlp = spacy.blank(lang)
        if patterns:
            rules = [{"label": label, "pattern": name, "id": "rule"} for name, label in patterns.items()]
            nlp.add_pipe("entity_ruler").add_patterns(rules)
        nlp.add_pipe("liel", config={"home": str(sample_home), **config})
        return nlp

    return make


def answers(doc):
    return [(entity.text, entity.label_, entity.kb_id_) for entity in doc.ents]


def test_spacy_s_entities_get_ids_and_keep_their_labels(pipeline):
    doc = pipeline(patterns=PATTERNS, top=2)(f"😀  {CITY.text} Zorblat Quux came in 1867.")
    assert answers(doc) == [
        ("Lincoln", "GPE", CITY.title),
        ("Zorblat Quux", "PERSON", "NIL"),
        ("1867", "DATE", "NIL"),
    ]
    city, unknown, date = doc.ents
    assert city.id_ == "rule"
    assert len(city._.liel["candidates"]) == 2
    assert unknown._.liel["cluster"]
    assert date._.liel is None


@pytest.mark.parametrize("lang", EXAMPLES)
def test_without_a_recogniser_it_finds_the_mentions(pipeline, lang):
    nlp = pipeline(lang)
    text = " ".join(example.text for example in EXAMPLES[lang])
    doc, links = nlp(text), nlp.get_pipe("liel").linker.link(text)
    assert links
    assert answers(doc) == [(link.text, LABELS.get(link.type, "MISC"), link.title or "NIL") for link in links]
    assert [entity._.liel for entity in doc.ents] == links.to_dict()["mentions"]


def test_a_recogniser_that_finds_nothing_is_believed_unless_overruled(pipeline):
    def recognised(nlp):
        doc = nlp.make_doc(CITY.text)
        doc.set_ents([], default="outside")
        return answers(nlp(doc))

    assert recognised(pipeline()) == []
    assert CITY.title in [title for _, _, title in recognised(pipeline(find_mentions=True))]


def test_mentions_within_one_token_become_one_entity(pipeline):
    nlp = pipeline()
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words=[CITY.text], spaces=[False]))
    assert [entity.text for entity in doc.ents] == [CITY.text]


def test_batches_copies_and_saved_pipelines_agree(pipeline, tmp_path):
    nlp, texts = pipeline(kb_id="url"), [PRESIDENT.text, "", CITY.text] * 3
    expected = [answers(nlp(text)) for text in texts]
    assert any(kb_id.endswith("/Omaha,_Nebraska") for _, _, kb_id in expected[2])
    nlp.to_disk(tmp_path / "pipeline")
    for copy in (nlp, pickle.loads(pickle.dumps(nlp)), spacy.load(tmp_path / "pipeline")):
        assert [answers(doc) for doc in copy.pipe(texts, batch_size=4)] == expected
    doc = nlp(CITY.text)
    assert spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes()).ents[0]._.liel["text"] == doc.ents[0].text


def test_bad_settings_fail_when_the_component_is_added(pipeline):
    with pytest.raises(LielError, match="liel build fr"):
        pipeline(lang="fr")
    with pytest.raises(LielError, match="kb_id"):
        pipeline(kb_id="name")


def test_about_is_set_on_the_doc_and_survives_saving(pipeline, english):
    nlp = pipeline(about=True)
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(CITY.text).to_bytes())
    assert (
        list(doc._.liel_about) == [each.to_dict() for each in english.link(CITY.text, about=True).about] != []
    )
    assert pipeline()(CITY.text)._.liel_about is None
