import pytest
import wordfreq

from liel_assets.text.everyday import everyday_shares
from liel_assets.text.texts import Texts


def shares(lang, text):
    return everyday_shares(lang, Texts.of([text]).tokens).tolist()


@pytest.mark.parametrize(
    ("lang", "listed_as", "word"),
    [("en", "en", "Thanks"), ("es", "es", "HOLA"), ("no", "nb", "takk"), ("zh", "zh", "我們")],
)
def test_a_word_has_its_listed_share_in_any_case_or_script(lang, listed_as, word):
    listed = wordfreq.get_frequency_dict(listed_as, "small")[word.lower().replace("們", "们")]
    assert shares(lang, word) == [pytest.approx(listed, rel=0.1)]


def test_a_rare_word_and_a_language_without_a_list_have_no_share():
    assert shares("en", "Norvale") == [0]
    assert shares("kw", "the a yes") == [0, 0, 0]
