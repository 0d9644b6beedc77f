import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise
from random import Random

import pytest

from liel_assets import DocumentError, LielError, Linker
from liel_assets.linking.batches import sections
from liel_assets.linking.linker import MODELS
from liel_assets.sample import EXAMPLES, LANGUAGES
from liel_assets.training.held_out import read_held_out
from tests.building import Built
from tests.random_wiki import unmarked


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.open("en", sample_home)


@pytest.fixture(scope="module", params=MODELS)
def each_model(sample_home, request):
    return Linker.open("en", sample_home, request.param)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_context_resolves_one_name_two_ways(sample_home, lang):
    for text, name, title in EXAMPLES[lang]:
        text, spans = unmarked(text.replace(name, f"[{name}]"))
        assert Linker.open(lang, sample_home).link(text, spans)[0].title == title


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_ambiguous_name_is_also_found_in_raw_text(sample_home, lang):
    for text, name, title in EXAMPLES[lang]:
        assert (name, title) in [
            (link.text, link.title) for link in Linker.open(lang, sample_home).link(text)
        ]


@pytest.mark.parametrize(
    "before", ["😀👩‍👩‍👧 ", "e\u0301\u0301 ", "\r\n\r\n", "\ud800 ", "𠮷\0 ", "İß ", "\ufeff"]
)
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_offsets_index_the_callers_text(linker, before, case):
    text, spans = unmarked(case(f"{before}It was [Abraham Lincoln].\r\n" * 2))
    links = linker.link(text, threshold=0)
    assert [(link.start, link.end) for link in links if link.title == "Abraham Lincoln"] == spans
    assert all(link.text == text[link.start : link.end] for link in links)


@pytest.mark.parametrize("text", ["", " ", "\n\n", "...", "😀"])
def test_a_text_without_words_has_no_links(each_model, text):
    assert each_model.link(text) == each_model.link(text, []) == []


def test_spans_come_back_in_the_order_given(each_model):
    text = "Abraham Lincoln visited London."
    spans = [(24, 30), (0, 15), (8, 15), (24, 30), (0, 31), (15, 16), (2, 4)]
    links = each_model.link(text, spans)
    assert [(link.start, link.end, link.text) for link in links] == [(a, b, text[a:b]) for a, b in spans]
    assert [link.title for link in links[:2]] == ["London", "Abraham Lincoln"]
    assert set(links) == set(each_model.link(text, sorted(set(spans))))


@pytest.mark.parametrize("span", [(0, 0), (2, 1), (-1, 2), (0, 5), (0.0, 1), (False, True), (0,), "01", None])
def test_a_bad_span_is_refused(linker, span):
    with pytest.raises(DocumentError, match=r"outside its text|integer"):
        linker.link("Ohio", [span])


@pytest.mark.parametrize("options", [{"top": -1}, {"threshold": 1.5}, {"threshold": float("nan")}])
def test_a_bad_option_is_refused(linker, options):
    with pytest.raises(LielError, match=next(iter(options))):
        linker.link("Ohio", **options)


def test_an_unknown_model_is_refused(sample_home):
    with pytest.raises(LielError, match=r"no model 'best'.*joint"):
        Linker.open("en", sample_home, "best")


@pytest.mark.parametrize(
    ("content", "advice"), [('{"format": 99}', "Upgrade liel"), ('{"form', "liel build")]
)
def test_newer_or_damaged_weights_are_refused(sample_builds, tmp_path, content, advice):
    (tmp_path / "joint.json").write_text(content)
    with pytest.raises(LielError, match=rf"joint\.json.*{advice}"):
        Linker(sample_builds["en"].index, tmp_path)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_results_depend_on_neither_batch_nor_thread(sample_home, sample_builds, lang, model):
    linker, pages = (
        Linker.open(lang, sample_home, model),
        read_held_out(sample_builds[lang].held_out, "train"),
    )
    documents = [
        *pages,
        "",
        *(each.text for each in EXAMPLES[lang]),
        pages[0]["text"].lower(),
        pages[1]["text"],
    ]

    def link(some):
        return list(linker.link_many(some, top=3, explain=True))

    with ThreadPoolExecutor(3) as pool:
        alone = [links for [links] in pool.map(link, ([each] for each in documents))]
    assert link(documents) == alone == link(documents[::-1])[::-1]


@pytest.mark.parametrize("model", MODELS)
def test_any_text_and_spans_give_sound_results_in_any_batch(sample_home, model):
    random, linker = Random(0), Linker.open("zh", sample_home, model)
    pieces = [
        "李娜",
        "網球",
        "北京",
        "大学",
        "的",
        "Apple",
        "U.S.",
        "a",
        "1",
        "'s",
        *" .，·\n\r\0\u0301😀\ud800ß$",
    ]
    documents = []
    for _ in range(60):
        text = "".join(random.choices(pieces, k=random.randrange(1, 25)))
        spans = [sorted(random.sample(range(len(text) + 1), 2)) for _ in range(random.randrange(4))]
        documents.append({"text": text, "spans": spans or None})
    options = {"top": 999, "explain": True, "concepts": True, "threshold": 0}
    for document, links in zip(documents, linker.link_many(documents, **options), strict=True):
        assert links == linker.link(**document, **options)
        json.dumps(links.to_dict(), allow_nan=False)
        for link in links:
            assert (link.title is None) != (link.cluster is None)
            assert link.score * (link.title is None) + sum(each.score for each in link.candidates) < 1.01


def test_link_many_reads_lazily(linker):
    documents = ({"id": number, "text": "In London. " * 200} for number in count())
    assert [each.id for each in islice(linker.link_many(documents), 3)] == [0, 1, 2]


@pytest.mark.parametrize("filler", ["It rained.\n", "it rained ", "-"])
def test_a_long_text_is_linked_across_its_sections(linker, filler):
    padding = filler * (sections.SECTION_CHARACTERS // len(filler) // 3)
    text, spans = unmarked(f"{padding} we met [Abraham Lincoln], " * 12)
    assert [link.title for link in linker.link(text, spans)] == ["Abraham Lincoln"] * 12
    assert [(link.start, link.end) for link in linker.link(text) if link.title == "Abraham Lincoln"] == spans


def test_a_span_may_cross_a_section_or_be_the_whole_text(each_model):
    edge = sections.SECTION_CHARACTERS
    text = "-" * (edge - 3) + "London" + "-" * edge
    assert [link.title for link in each_model.link(text, [(edge - 3, edge + 3), (0, len(text))])] == [
        "London",
        None,
    ]


def test_more_mentions_than_a_section_holds(each_model):
    text, spans = unmarked("[London], [Abraham Lincoln]; " * (sections.SECTION_MENTIONS // 2 + 5))
    assert [link.title for link in each_model.link(text, spans)] == [text[start:end] for start, end in spans]


def test_found_mentions_do_not_overlap_and_a_threshold_only_drops_some(linker):
    text = " ".join(example.text for example in EXAMPLES["en"])
    loose, strict = (linker.link(text, threshold=threshold) for threshold in (0, 0.9))
    assert all(left.end <= right.start for left, right in pairwise(loose))
    assert set(strict) < set(loose)


def test_a_long_name_is_found_whole_though_a_part_of_it_is_linked_more_often(tmp_path):
    pages = {"England": "A land.", "Bank of England": "A bank."}
    pages |= {f"Town {number}": "It is a town of the south, in [[England]]." for number in range(60)}
    pages |= {f"Coin {number}": "It was made by the [[Bank of England]]." for number in range(2)}
    linker = Linker(Built.of(tmp_path, pages, held_out_share=0).index, None)
    assert [link.text for link in linker.link("It is in the Bank of England.")] == ["Bank of England"]


def test_a_surname_follows_its_full_name_even_sections_later(linker):
    text, spans = unmarked("[Abraham Lincoln] spoke.\n" + "It rained.\n" * 4000 + "Then [Lincoln] left.")
    assert [link.title for link in linker.link(text, spans)] == ["Abraham Lincoln"] * 2


def test_unknown_names_are_found_and_share_a_cluster_with_their_short_forms(linker):
    text = "The president was with Wendeline Quorr and Ottokar Zyll in London, where Quorr lives."
    quorr, zyll, again = (link for link in linker.link(text) if link.title is None)
    assert (quorr.text, zyll.text, again.text) == ("Wendeline Quorr", "Ottokar Zyll", "Quorr")
    assert quorr.cluster == again.cluster != zyll.cluster


def test_an_explanation_names_the_runner_up_and_its_evidence_favours_the_answer(each_model):
    text, name, _ = EXAMPLES["en"][0]
    [link] = each_model.link(text, [(text.index(name), text.index(name) + len(name))], top=9, explain=True)
    assert link.explanation.runner_up in {None, *(each.title for each in link.candidates[:2])} - {link.title}
    assert sum(link.explanation.evidence.values()) > 0


@pytest.mark.parametrize(
    "title", ["Abraham Lincoln", "abraham_Lincoln", "Abraham%20Lincoln#Life", " Abraham  Lincoln"]
)
def test_an_entity_is_found_as_a_link_or_url_writes_it(linker, title):
    entity = linker.entity(title)
    assert (entity.title, entity.url) == ("Abraham Lincoln", "https://en.wikipedia.org/wiki/Abraham_Lincoln")
    assert entity.description.startswith("Abraham Lincoln")


@pytest.mark.parametrize("title", ["", "ABRAHAM LINCOLN", "\ud800", "#", "No such page"])
def test_an_unknown_title_is_no_entity(linker, title):
    assert linker.entity(title) is None


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_title_and_redirect_leads_to_its_entity(sample_home, sample_builds, lang):
    titles = dict(sample_builds[lang].query("SELECT title, id FROM entities UNION ALL FROM redirects"))
    linker = Linker.open(lang, sample_home)
    assert {title: linker.entity(title).id for title in titles} == titles
    mixed = [each for title in titles for each in (title, "No such page")] * 30
    assert [entity and entity.id for entity in linker.entities(mixed)] == list(map(titles.get, mixed))


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_case_is_restored_from_the_wiki(linker, case):
    text = "the president Abraham Lincoln was in the United States"
    assert linker.restore_case(case(text))[1:] == text[1:]


@pytest.mark.parametrize("text", ["Mixed case in chicago stays", "chicago", "他在NBA 打 篮球 多年", ""])
def test_other_texts_keep_their_case(linker, text):
    assert linker.restore_case(text) == text


@pytest.mark.parametrize(
    "text", ["She works for Farrow Mills Inc.", "It was signed by Abraham L.", "We love Omaha!"]
)
def test_the_end_of_a_text_is_read_alike_whatever_text_follows(sample_home, text):
    linker = Linker.open("en", sample_home)
    alone = linker.link(text)
    assert alone
    for following in ("and so on", "Lincoln won."):
        assert next(linker.link_many([text, following])) == alone
