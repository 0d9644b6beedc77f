from liel_assets.linking.models.ranking import NIL
from liel_assets.store.index import Index
from liel_assets.store.lookup import row_of_title
from liel_assets.text.names import word_stems
from liel_assets.text.short_forms import acronym
from liel_assets.text.texts import Texts
from liel_assets.training.concepts import with_plain_concepts
from liel_assets.training.examples import Examples, make_examples
from liel_assets.training.labelled import Label, Labelled, from_document
from liel_assets.training.repeats import with_repeats
from tests.building import Built
from tests.random_wiki import unmarked


def plain_words(name):
    return set(word_stems(Texts.of([name])))


def named(text):
    return [(text.text[start:end], entity) for start, end, entity in text.labels]


def test_unlinked_repeats_surnames_and_the_subject_are_labelled(index):
    text, spans = unmarked(
        "Abraham Lincoln met [Ada Grey], [Bo Holt] and [Cy Holt]. So Grey, Holt and Ada Grey left by Grey Street."
    )
    subject = row_of_title(index, "Abraham Lincoln")
    page = Labelled(text, [Label(*span, entity) for entity, span in enumerate(spans, 20)], subject)
    linked = [("Ada Grey", 20), ("Bo Holt", 21), ("Cy Holt", 22)]
    assert named(with_repeats(index, page)) == [
        ("Abraham Lincoln", subject),
        *linked,
        ("Grey", 20),
        ("Ada Grey", 20),
    ]


def test_a_well_known_part_of_a_linked_name_means_itself_unless_it_is_the_subjects_surname(tmp_path):
    pages = dict.fromkeys(["France", "Air France", "Anatole France", "Paris"], "A thing.")
    index = Index(Built.of(tmp_path, pages | dict.fromkeys("ABCD", "[[France]]"), held_out_share=0).index)
    country, airline, writer, city = (row_of_title(index, title) for title in pages)
    text, (span,) = unmarked("By [Air France] came France.")
    for subject, meaning in (city, country), (writer, None):
        page = Labelled(text, [Label(*span, airline)], subject)
        assert dict(named(with_repeats(index, page))).get("France") == meaning


def test_gold_titles_become_rows_and_unknown_ones_nil(index):
    titles = ["abraham_Lincoln", "No such page", None]
    mentions = [{"start": at, "end": at + 1, "title": title} for at, title in enumerate(titles)]
    first, *others = from_document(index, {"text": "abc", "mentions": mentions[::-1]}).labels
    assert index.titles.string(first.entity) == "Abraham Lincoln"
    assert [each.entity for each in others] == [NIL, NIL]


def test_passages_keep_each_label_on_a_name_of_its_entity(english, index):
    examples = make_examples(index, english.held_out)
    full = [each for page in examples.repeats for each in named(with_plain_concepts(index, page))]
    assert examples.passages
    for name, entity in (each for passage in examples.passages for each in named(passage)):
        written = [whole for whole, other in full if other == entity]
        assert entity == NIL or any(
            name == acronym(each) or plain_words(name) & plain_words(each) for each in written
        )


def test_examples_repeat_exactly_and_never_use_development_pages(english, index, tmp_path):
    examples = make_examples(index, english.held_out)
    examples.save(tmp_path)
    assert Examples.load(tmp_path) == make_examples(index, english.held_out)
    trained_on = {text.page for text in examples.pages + examples.repeats + examples.passages}
    assert examples.dev
    assert not trained_on & {text.page for text in examples.dev}
