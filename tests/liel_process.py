"""Running `liel` as users do: in a process of its own, on a pipe, on a terminal, or as a server."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx

from liel_assets.store.publishing import publish
from liel_assets.store.release import current_release

LIEL = [sys.executable, "-m", "liel_assets"]
COLOUR = re.compile(r"\x1b\[\d+m")


def run(*arguments, input=b""):
    return subprocess.run([*LIEL, *map(str, arguments)], input=input, capture_output=True, timeout=300)


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


def as_lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents).encode()


def republish(home, lang, release_id, source=None):
    """Publish, under a new id, the current release of this home or of the home `source`."""
    release = current_release(source or home, lang)
    files = {"index": release.index, "database": release.database, "models": release.models}
    publish(home, lang, **files, held_out=None, release_id=release_id)


def on_terminal(command, **options):
    """The exit status, and what the command shows on a terminal."""
    import pty

    screen, terminal = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    shown = b""
    with subprocess.Popen(command, **streams, **options) as process, os.fdopen(screen, "rb", 0) as reader:
        os.close(terminal)
        with suppress(OSError):  # how Linux reports that the other end has closed
            while chunk := reader.read(65536):
                shown += chunk
    return process.returncode, shown.decode().replace("\r\n", "\n")


@contextmanager
def serving(home, *options):
    """A client of `liel serve` on a free loopback port. The server must log no traceback."""
    command = [*LIEL, "serve", "--home", str(home), "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            with httpx.Client(base_url=address[0], timeout=120, trust_env=False) as client:
                client.address, client.pid, client.log = address[0], process.pid, process.stderr
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            try:
                log = process.communicate(timeout=60)[1]
            finally:
                process.kill()
        assert "Traceback" not in log, log
        assert process.returncode == 0, log
