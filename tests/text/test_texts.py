from random import Random

import numpy as np
import pytest

from liel_assets.text import characters as chars
from liel_assets.text.hashing import SpanHasher, shortened, span_keys
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, OPENS_SENTENCE, Texts


def pieces(texts, kind="words"):
    joined, found = Texts.of(texts), [[] for _ in texts]
    cut = getattr(joined, kind)
    for text, start, end in zip(cut.text, cut.starts, cut.ends, strict=True):
        found[text].append(texts[text][start - joined.starts[text] : end - joined.starts[text]])
    return found


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        ("It's 3.5-fold,\r\nok", ["It", "s", "3", "5", "fold", "ok"]),
        ("C++ costs $5", ["C", "+", "+", "costs", "$", "5"]),
        ("😀cafe\u0301❤\ufe0fx\ud800y", ["cafe\u0301", "x", "y"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("😀𠮷，我們喜歡網球和NBA比赛", ["𠮷", "我們", "喜歡", "網球", "和", "NBA", "比赛"]),
        ("ฉันรักแมว", ["ฉัน", "รัก", "แมว"]),
    ],
)
def test_words(text, words):
    assert pieces([text]) == [words]


def test_units_are_words_or_single_ideographs():
    assert pieces(["迈克尔·Jordan 23"], "units") == [["迈", "克", "尔", "Jordan", "23"]]


def test_a_text_is_cut_alike_whatever_its_neighbours():
    random = Random(0)
    texts = [
        "".join(random.choices("ab É.\n$中国網球𠮷😀\u0301カーแมว\0", k=random.randrange(12)))
        for _ in range(300)
    ]
    assert pieces(texts) == [pieces([text])[0] for text in texts]
    assert Texts.of(texts).tokens.tolist() == [token for text in texts for token in Texts.of([text]).tokens]


@pytest.mark.parametrize(
    "spellings",
    [
        ["U.S.", "us", "ＵＳ"],
        ["Łódź", "lodz", "Lo\u0301dz\u0301"],
        ["迈克尔·乔丹", "邁克爾喬丹"],
        ["ΟΔΟΣ", "οδός"],
        ["İzmir", "izmir"],
    ],
)
def test_spellings_of_a_name_share_a_key(spellings):
    assert len(set(Texts.of(spellings).keys())) == 1


def test_different_names_have_different_keys():
    names = ["C", "C++", "C#", "ab", "ba", "!!!", "?", "한국", "항구", "かき", "かぎ", "कम", "काम"]
    assert len(set(Texts.of(names).dictionary_keys()[0])) == len(names)


def test_forms_ignore_only_the_chinese_script():
    texts = Texts.of(["網球", "网球", "US", "us", "U.S"])
    assert (len(set(texts.forms())), len(set(texts.spellings()))) == (4, 5)


def test_tokens_carry_case_and_sentence_starts():
    flags = Texts.of(["The BBC saw Oslo. it", "A"]).tokens & 7
    opening = CAPITALISED | OPENS_SENTENCE
    assert flags.tolist() == [opening, CAPITALISED | ALL_CAPS, 0, CAPITALISED, OPENS_SENTENCE, opening]


def test_spans_hash_alike_exactly_when_they_are_equal():
    text = "".join(Random(0).choices("ab😀", k=120))
    starts, ends = np.triu_indices(len(text) + 1)
    spans = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    keys = SpanHasher(chars.encode(text))(starts, ends).tolist()
    assert len(set(spans)) == len(set(keys)) == len(set(zip(spans, keys, strict=True)))


def test_changes_of_case_and_script_keep_offsets():
    assert chars.decode(chars.with_case(chars.encode("ßaİB"), np.array([True, True, False, False]))) == "ßAİb"
    assert chars.simplified("臺灣 É😀\ud800") == "台湾 É😀\ud800"


def test_a_key_is_the_same_whether_or_not_it_comes_from_running_sums():
    random = Random(0)
    texts = Texts.of(
        ["".join(random.choices("ab É.$中國\u0301", k=random.randrange(12))) for _ in range(300)]
    )
    assert texts.keys().tolist() == texts.keys(texts.starts, texts.ends).tolist()
    assert texts.dictionary_keys()[1].tolist() == shortened(texts.forms()).tolist()
    assert (texts.tokens >> 3).tolist() == (texts.keys(*texts.words[:2]) >> 35).tolist()


def test_a_key_does_not_depend_on_the_span_before_it():
    texts = Texts.of(["ab É.$中國\u0301 ba"])
    spans = [(start, end) for start in range(12) for end in (*range(start, 13), start + 1)]
    starts, ends = np.array(spans).T.copy()
    assert span_keys(texts.entries, starts, ends).tolist() == texts.keys(starts, ends).tolist()
