import pytest

from liel_assets.errors import LielError
from liel_assets.evaluation.datasets import read_datasets
from tests.evaluation.samples import write_jsonl

TEXTS = {
    "en": ("We saw Omaha, New York and the U.S. with Zed at last.", ["Omaha", "New York", "U.S.", "Zed"]),
    "zh": ("李娜在北京和上海打网球", ["李娜", "北京", "上海"]),
    "ko": ("그는 서울에서 부산과 대구를 보았다", ["서울", "부산", "대구"]),
    "hi": ("वह दिल्ली से मुंबई और पटना गया", ["दिल्ली", "मुंबई", "पटना"]),
    "he": ("הוא גר בירושלים ונסע לחיפה ומשם לאילת היום", ["ירושלים", "חיפה", "אילת"]),
    "sv": ("Stockholms gator, Lund, Malmö och Umeå.", ["Stockholm", "Lund", "Malmö", "Umeå"]),
}


def labels(folder, text, names, shift=(0, 0), is_stated=False):
    mentions = [
        {"start": text.index(name) + shift[0], "end": text.index(name) + len(name) + shift[1], "title": name}
        | ({"text": name} if is_stated else {})
        for name in names
    ]
    return write_jsonl(folder / "labels.jsonl", [{"text": text, "mentions": mentions}])


@pytest.mark.parametrize("lang", TEXTS)
def test_inclusive_ends_are_refused_and_right_ones_are_not(tmp_path, lang):
    assert read_datasets(labels(tmp_path, *TEXTS[lang]))
    with pytest.raises(
        LielError, match=r"labels\.jsonl: \d of \d spans cut through a word.*inclusive: add 1"
    ):
        read_datasets(labels(tmp_path, *TEXTS[lang], shift=(0, -1)))


@pytest.mark.parametrize(("shift", "advice"), [((1, 1), "`start` and `end`"), ((1, 0), "from `start`\\.")])
def test_offsets_that_count_from_1_are_refused(tmp_path, shift, advice):
    with pytest.raises(LielError, match=f"for 'Omaha'. They seem to count from 1.*{advice}"):
        read_datasets(labels(tmp_path, *TEXTS["en"], shift=shift))


def test_stems_are_accepted_where_their_text_is_stated(tmp_path):
    stems = "Stockholms, Lunds och Malmös gator", ["Stockholm", "Lund", "Malmö"]
    assert read_datasets(labels(tmp_path, *stems, is_stated=True))
