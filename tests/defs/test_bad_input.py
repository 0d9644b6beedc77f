"""Bad input, as the user of `liel build` meets it."""

import bz2
import json

import pytest

from tests.defs.support import answers, build, export, has_article, liel, replace_dump
from tests.wikimedia_server import WikimediaServer


def damaged(data):
    return data[:2000] + bytes(100) + data[2100:]


BAD_DUMPS = {
    "missing.xml": None,
    "empty.xml": lambda folder: b"",
    "cut-off.xml": lambda folder: export("es", folder)[:-500],
    "cut-off.xml.bz2": lambda folder: bz2.compress(export("es", folder))[:-500],
    "corrupt.xml.bz2": lambda folder: damaged(bz2.compress(export("es", folder))),
    "no-articles.xml": lambda folder: export("es", folder, pages=slice(0)),
    "english.xml": lambda folder: export("en", folder),
}


@pytest.mark.parametrize("name", BAD_DUMPS)
def test_a_bad_dump_is_named_and_changes_nothing(spanish, tmp_path, name):
    if BAD_DUMPS[name]:
        (tmp_path / name).write_bytes(BAD_DUMPS[name](tmp_path))
    before = (spanish / "liel.toml").read_bytes(), answers(spanish, "es")
    message = liel(spanish, "build", "--kb-only", "--dump", f"es={tmp_path / name}", fails=True).stderr
    assert name in message[message.index("Error:") :]
    assert ((spanish / "liel.toml").read_bytes(), answers(spanish, "es")) == before
    assert build(spanish, "--kb-only") <= {"es/release", "es/dump", "es/page_props"}


def test_an_unknown_language_is_not_recorded(tmp_path):
    with WikimediaServer() as server:
        message = liel(tmp_path, "build", "xx", "--mirror", server.url, fails=True).stderr
    assert "no dumps for the language 'xx'" in message
    assert not (tmp_path / "liel.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "liel build es"),
        (["--dump", "es"], "LANG=PATH"),
        (["--dump", "e s=x"], "such as es"),
    ],
)
def test_a_mistyped_command_says_what_to_do(tmp_path, arguments, advice):
    assert advice in liel(tmp_path, "build", *arguments, fails=True).stderr
    assert not (tmp_path / "liel.toml").exists()


@pytest.mark.parametrize(("line", "advice"), [("sigam = 1", "`sigma`"), ('cron = "daily"', "0 3 * * *")])
def test_a_mistyped_setting_says_what_to_do(spanish, line, advice):
    file = spanish / "liel.toml"
    file.write_text(f"{line}\n{file.read_text()}")
    assert advice in liel(spanish, "build", fails=True).stderr


def test_a_wiki_too_small_to_hold_pages_out_builds_and_says_so(tmp_path):
    (tmp_path / "en.xml").write_bytes(export("en", tmp_path, pages=slice(3)))
    result = liel(tmp_path / "home", "build", "--partial", "--dump", f"en={tmp_path / 'en.xml'}")
    assert "too small" in result.stderr
    assert json.loads(liel(tmp_path / "home", "status", "--json").stdout)["en"]["partial"]


def test_the_training_language_failing_stops_no_other(home):
    (home / "dumps/en.xml").write_bytes(export("en", home.parent)[:-500])
    replace_dump(home, "es", extra="Nuevo")
    assert "en/pages failed" in liel(home, "build", fails=True).stderr
    assert has_article(home, "es", "Nuevo")


def test_the_complete_latgalian_wiki_publishes_under_defaults(tmp_path, test_data):
    dump = next((test_data / "dumps").glob("ltgwiki-complete*"))
    assert {"ltg/evaluation", "ltg/publish"} <= build(tmp_path, "--dump", f"ltg={dump}")
