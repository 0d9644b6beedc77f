import threading
from concurrent.futures import ThreadPoolExecutor

from liel_assets.sample import EXAMPLES
from liel_assets.serve.scheduler import MAX_SHORT_SIZE
from liel_assets.store.publishing import roll_back
from liel_assets.store.release import current_release
from tests.liel_process import republish, serving

SHORT = EXAMPLES["en"][1].text
LONG = SHORT + " " * MAX_SHORT_SIZE


def test_releases_and_languages_change_without_a_dropped_request(sample_home, tmp_path):
    republish(tmp_path, "en", "first", source=sample_home)
    finished = threading.Event()
    with serving(tmp_path) as server, ThreadPoolExecutor(4) as crowd:

        def release(text, lang="en"):
            return (
                server.post("/link", json={"lang": lang, "text": text}).raise_for_status().json()["release"]
            )

        def keep_asking(text):
            seen = set()
            while not finished.is_set():
                seen.add(release(text))
            return seen

        askers = [crowd.submit(keep_asking, text) for text in (SHORT, SHORT, SHORT, LONG)]
        try:
            for name in ("second", "third", "fourth", "fifth"):
                republish(tmp_path, "en", name)
                assert release(SHORT) == release(LONG) == name
            roll_back(tmp_path, "en")
            assert release(SHORT) == release(LONG) == "fourth"
            assert server.post("/link", json={"lang": "es", "text": ""}).status_code == 404
            republish(tmp_path, "es", "spanish", source=sample_home)
            assert release(SHORT, "es") == "spanish"
        finally:
            finished.set()
        assert len(set().union(*(asker.result() for asker in askers))) > 1
        assert server.get("/health").json()["languages"] == {"en": "fourth", "es": "spanish"}


def test_a_damaged_language_fails_the_health_check_but_not_the_others(sample_home, tmp_path):
    for lang in ("en", "es"):
        republish(tmp_path, lang, "first", source=sample_home)
    for path in current_release(tmp_path, "es").index.iterdir():
        path.unlink()
    with serving(tmp_path) as server:
        assert server.get("/health").status_code == 503
        assert server.post("/link", json={"lang": "es", "text": "Córdoba"}).status_code == 503
        assert server.post("/link", json={"lang": "en", "text": SHORT}).status_code == 200
