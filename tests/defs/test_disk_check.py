import shutil
from types import SimpleNamespace

from liel_assets.store.home import Home
from tests.defs.support import configure, export, failure_of, materialise
from tests.wikimedia_server import WikimediaServer


def test_a_dump_that_fits_is_not_downloaded_if_its_build_would_not(tmp_path, monkeypatch):
    home, dump = tmp_path / "home", export("es", tmp_path)
    home.mkdir()
    Home(home).config_file.write_text("[languages.es]\n")
    # Packed, the dump takes about a fifth of its size.
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=len(dump) // 2))
    with WikimediaServer() as server:
        server.add_dump("es", "20260101", [dump])
        configure(home, "es", mirror=server.url)
        refusal = str(failure_of(materialise(home, "es/release", "es/dump")))
        assert "Building es needs about" in refusal and str(home) in refusal
        assert not list(Home(home).downloads.rglob("*.bz2*"))
        configure(home, "es", check_disk=False)
        assert materialise(home, "es/release", "es/dump").success
