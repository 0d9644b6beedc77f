import pytest
import wordfreq

from liel_assets.text.everyday import list_files, word_bands


@pytest.mark.parametrize("size", ["small", "large"])
def test_the_lists_are_those_that_wordfreq_offers(size):
    assert {lang: str(file) for lang, file in list_files(size).items()} == wordfreq.available_languages(size)


def test_a_list_reads_as_wordfreq_reads_it():
    shares = {word: band.share for band in word_bands("en", "small") for word in band.words}
    assert shares == wordfreq.get_frequency_dict("en", "small")
