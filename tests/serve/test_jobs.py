import asyncio
import json
import os
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.requests import Request

from liel_assets.sample import EXAMPLES
from liel_assets.serve import routes
from liel_assets.serve.jobs import RefusalError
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


def test_the_server_outlives_a_copy_over_its_release_and_never_answers_from_half(sample_home, tmp_path):
    republish(tmp_path, "en", "first", source=sample_home)
    republish(tmp_path / "other", "en", "first", source=sample_home)
    release, copy = current_release(tmp_path, "en"), current_release(tmp_path / "other", "en")
    with serving(tmp_path) as server:

        def ask():
            replies = [server.post("/link", json={"lang": "en", "text": text}) for text in (SHORT, LONG)]
            replies.append(server.get("/entity", params={"lang": "en", "title": "Abraham Lincoln"}))
            return [reply.json() if reply.is_success else reply.status_code for reply in replies]

        before = ask()
        assert before[0]["mentions"]
        titles = release.index / "titles.bytes.npy"
        titles.write_bytes(titles.read_bytes().replace(b"a", b"o"))
        assert ask() == [503] * 3
        shutil.copytree(copy.path, release.path, dirs_exist_ok=True)
        assert ask() == before
        for path in release.index.glob("*.npy"):
            path.write_bytes(b"")  # as `cp` leaves a file for a moment
        assert ask() == [503] * 3
        shutil.copytree(copy.path, release.path, dirs_exist_ok=True)
        assert ask() == before


def test_a_stalled_client_does_not_keep_the_server_from_stopping(sample_home):
    with (
        serving(sample_home) as server,
        socket.create_connection(("127.0.0.1", server.base_url.port)) as stalled,
    ):
        stalled.sendall(b"POST /link HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{")
        assert server.get("/health").is_success
        os.kill(server.pid, signal.SIGINT)
        stalled.settimeout(60)
        while stalled.recv(1024):
            pass
        os.waitid(os.P_PID, server.pid, os.WEXITED | os.WNOWAIT)


def test_a_request_is_cancelled_when_its_client_leaves():
    messages = [
        {"type": "http.disconnect"},
        {"type": "http.request", "body": json.dumps({"lang": "en", "text": "a"}).encode()},
    ]
    cancelled = []

    class Stuck:
        async def answer(self, job):
            try:
                await asyncio.sleep(60)
            finally:
                cancelled.append(job.document.text)

    async def receive():
        return messages.pop()

    request = Request({"type": "http", "headers": [], "state": {"scheduler": Stuck()}}, receive)
    with pytest.raises(RefusalError, match="client left"):
        asyncio.run(routes.link(request))
    assert cancelled == ["a"]
