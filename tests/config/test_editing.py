import pytest

from liel_assets.config.editing import record
from liel_assets.config.reading import load_config
from liel_assets.errors import LielError
from liel_assets.store.home import Home

TEXT = """\
# Our linkers
sigma = 1.0  # tuned

[languages.es]  # for the newsroom
dump = "old.xml"  # from the archive
partial = true  # only sport
"""


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.mark.parametrize("saved", [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig")])
def test_comments_and_line_ends_survive_an_edit_and_its_undoing(home, saved):
    home.config_file.write_bytes(saved)
    edit = record(home, {"es": {"dump": "new.xml", "partial": None}, "zh": {}})

    edited = home.config_file.read_bytes()
    assert all(line[line.index("#") :].encode() in edited for line in TEXT.splitlines() if "#" in line)
    assert edited.count(b"\r\n") == (edited.count(b"\n") if b"\r" in saved else 0)
    spanish, chinese = load_config(home).languages.values()
    assert (spanish.dump.name, spanish.settings.partial, chinese.dump) == ("new.xml", False, None)

    edit.undo(["es", "zh"])
    assert home.config_file.read_bytes() == saved


@pytest.mark.parametrize(
    "text",
    [
        "",
        "languages = { es = { dump = 'a' } }",
        "languages.es.dump = 'a'\nsigma = 1",
        "[languages]\nes = { dump = 'a' }",
        "[languages.es]\ndump = 'a'\n[languages.en]\n[languages.es.datasets]\nx = 'x'",
    ],
)
def test_every_way_of_writing_a_table_can_be_edited(home, text):
    home.config_file.write_text(text)
    record(home, {"es": {"dump": None, "partial": True}, "zh": {"dump": 'a "b" \\ 中'}, "fr": {}})
    languages = load_config(home).languages
    assert (languages["es"].dump, languages["es"].settings.partial) == (None, True)
    assert languages["zh"].dump.name == 'a "b" \\ 中'
    assert "fr" in languages


def test_undoing_one_language_keeps_the_others_and_later_edits(home):
    home.config_file.write_text(TEXT)
    edit = record(home, {"es": {"dump": "bad.xml"}, "zh": {}, "fr": {}})
    record(home, {"de": {}})
    edit.undo(["es", "zh"])
    languages = load_config(home).languages
    assert list(languages) == ["es", "fr", "de"]
    assert languages["es"].dump.name == "old.xml"


def test_undoing_the_first_edit_leaves_no_file(home):
    record(home, {"es": {}}).undo(["es"])
    assert not home.config_file.exists()


def test_a_faulty_file_is_not_rewritten(home):
    home.config_file.write_text("sigam = 1")
    with pytest.raises(LielError, match="sigma"):
        record(home, {"es": {}})
    assert home.config_file.read_text() == "sigam = 1"
