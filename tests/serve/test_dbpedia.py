import pytest

from liel_assets.serve.dbpedia import resource_uri


@pytest.mark.parametrize(
    ("lang", "title", "uri"),
    [
        ("en", "AC/DC (band), R&B", "http://dbpedia.org/resource/AC/DC_(band),_R&B"),
        ("en", '"100%"?', "http://dbpedia.org/resource/%22100%25%22%3F"),
        ("es", "Córdoba (España)", "http://es.dbpedia.org/resource/Córdoba_(España)"),
    ],
)
def test_uris_are_written_as_dbpedia_writes_them(lang, title, uri):
    assert resource_uri(lang, title) == uri
