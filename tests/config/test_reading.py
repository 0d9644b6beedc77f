from dataclasses import fields

import pytest

from liel_assets.build.task import Settings
from liel_assets.config.reading import load_config, parse_config
from liel_assets.errors import LielError
from liel_assets.store.home import Home

TEXT = """\
train_on = "es"
memory_limit = "3GB"
sigma = 2

[languages.es]
dump = "dumps/es.xml"
partial = true
sigma = "auto"
datasets = { news = "../news.jsonl" }

[languages.zh-yue]
date = 2026-12-01
"""


def test_a_language_overrides_the_top_of_the_file(tmp_path):
    config = parse_config(Home(tmp_path), TEXT)
    spanish, cantonese = config.languages.values()
    assert spanish.settings == Settings(partial=True, sigma="auto", memory_limit=3 * 10**9)
    assert cantonese.settings == Settings(sigma=2.0, memory_limit=3 * 10**9)
    assert (config.train_on, cantonese.date, cantonese.dump) == ("es", "20261201", None)


def test_paths_are_relative_to_the_file(tmp_path):
    spanish = parse_config(Home(tmp_path), TEXT).languages["es"]
    assert spanish.dump == tmp_path / "dumps/es.xml"
    assert spanish.datasets == {"news": tmp_path / "../news.jsonl"}


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    home = Home(tmp_path)
    home.config_file.write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_config(home) == parse_config(home, TEXT)


@pytest.mark.parametrize("setting", [item.name for item in fields(Settings)])
def test_every_setting_has_a_key(tmp_path, setting):
    with pytest.raises(LielError, match=f"`languages.es.{setting}` must be"):
        parse_config(Home(tmp_path), f"[languages.es]\n{setting} = []")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("sigam = 1", "Did you mean `sigma`"),
        ("[languages.es]\nDump = 'a'", "Did you mean `dump`"),
        ("[language.es]", "Did you mean `languages`"),
        ("[es]", r"Did you mean \[languages.es\]"),
        ("partial = true", "Move it under a language"),
        ("[languages.es]\ntrain_on = 'es'", "Move it to the top"),
        ("[languages.es]\npartial = 'yes'", "true or false"),
        ("[languages.'../es']", "such as es"),
        ("memory_limit = 3", '"3GB"'),
        ("held_out_share = 5", "such as 0.05"),
        ("date = '2026-13-01'", "a date such as"),
        ("mirror = 'example.org'", "not a base URL"),
        ("languages = ['es']", "a table"),
        ("[languages.es]\nbayes_dataset = 'aida'", "one of the names"),
        ("[languages.es.datasets]\n'a b' = 'x'", "rename it"),
        ("[languages.es.datasets]\na-b = 'x'\na_b = 'y'", "too alike"),
        ("format = 2\nnew_key = 1", "newer liel"),
        ("\n\nsigma = ", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_says_what_to_do(tmp_path, text, advice):
    with pytest.raises(LielError, match=f"liel.toml.*{advice}"):
        parse_config(Home(tmp_path), text)


@pytest.mark.parametrize(
    ("keys", "wrong"), [('context = "city"', "context"), ('match = true\nkeep = "a"', "keep")]
)
def test_a_collection_either_links_or_matches(tmp_path, keys, wrong):
    with pytest.raises(LielError, match=f"`collections.a.{wrong}` is only for a collection with"):
        parse_config(Home(tmp_path), f'[collections.a]\npath = "a.csv"\nlang = "en"\n{keys}')
