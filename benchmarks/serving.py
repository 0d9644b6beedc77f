"""Load `liel serve` with short texts from many clients, and print its speed and memory.

    python benchmarks/serving.py --home data --lang en --texts sentences.txt

The server is started here, on loopback. Each client keeps one connection and sends its next request as soon
as the last is answered. The clients share one process, on the same machine as the server.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import click
import numpy as np
import psutil

from liel_assets import Linker
from liel_assets.cli.options import home_option
from liel_assets.sample import EXAMPLES

HOST = "127.0.0.1"
REPLY_TIMEOUT = 30
MEMORY_SAMPLES = 12
TEXTS_IN_TURN = 25


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0


def http_request(lang: str, text: str) -> bytes:
    body = json.dumps({"lang": lang, "text": text}).encode()
    head = f"POST /link HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, request: bytes) -> None:
    # An HTTP library would cost about as much for each request as the server does.
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"content-length: (\d+)", head, re.IGNORECASE)
    if not (head.startswith(b"HTTP/1.1 200") and length):
        raise ValueError(head)
    if "mentions" not in json.loads(await reader.readexactly(int(length[1]))):
        raise ValueError("not a linked document")


async def client(port: int, requests: Iterator[bytes], deadline: float, tally: Tally) -> None:
    while time.perf_counter() < deadline:
        try:
            reader, writer = await asyncio.open_connection(HOST, port)
            try:
                while (start := time.perf_counter()) < deadline:
                    async with asyncio.timeout(REPLY_TIMEOUT):
                        await exchange(reader, writer, next(requests))
                    tally.latencies.append(time.perf_counter() - start)
            finally:
                writer.close()
        except (OSError, EOFError, ValueError):
            tally.errors += 1


async def watch_memory(server: psutil.Process, seconds: float, tally: Tally) -> None:
    print("seconds  requests  resident MB  of which mapped files")
    start = time.perf_counter()
    for moment in np.linspace(0, seconds, MEMORY_SAMPLES + 1):
        await asyncio.sleep(start + moment - time.perf_counter())
        usage = [process.memory_info() for process in (server, *server.children(recursive=True))]
        resident = sum(each.rss for each in usage) / 1e6
        mapped = sum(getattr(each, "shared", np.nan) for each in usage) / 1e6  # only Linux reports it
        print(f"{moment:7.1f}  {len(tally.latencies):8}  {resident:11.1f}  {mapped:21.1f}", flush=True)


async def load(
    server: psutil.Process, port: int, requests: list[bytes], clients: int, seconds: float
) -> bool:
    """Print the figures. Returns whether every request was answered."""
    reader, writer = await asyncio.open_connection(HOST, port)
    await exchange(reader, writer, requests[0])  # waits for the server to start
    writer.close()
    tally, shared, start = Tally(), cycle(requests), time.perf_counter()
    senders = [client(port, shared, start + seconds, tally) for _ in range(clients)]
    await asyncio.gather(watch_memory(server, seconds, tally), *senders)
    rate = len(tally.latencies) / (time.perf_counter() - start)
    p50, p99 = np.percentile(tally.latencies or [np.nan], [50, 99]) * 1000
    print(f"{rate:.0f} requests a second, p50 {p50:.1f} ms, p99 {p99:.1f} ms, {tally.errors} errors")
    return not tally.errors


async def compare_with_direct_calls(port: int, linker: Linker, lines: list[str]) -> None:
    """The two take turns, a few texts at a time, so that the machine's changing speed affects both alike."""
    reader, writer = await asyncio.open_connection(HOST, port)
    over_http, direct = [], []
    for _ in range(3):  # the first pass also loads kernels and pages
        for first in range(0, len(lines), TEXTS_IN_TURN):
            for line in lines[first : first + TEXTS_IN_TURN]:
                request, start = http_request(linker.kb, line), time.perf_counter()
                await exchange(reader, writer, request)
                over_http.append(time.perf_counter() - start)
            for line in lines[first : first + TEXTS_IN_TURN]:
                start = time.perf_counter()
                linker.link(line)
                direct.append(time.perf_counter() - start)
    writer.close()
    http, own = (1000 * np.median(each[len(lines) :]) for each in (over_http, direct))
    print(f"One by one, p50 {http:.2f} ms over HTTP and {own:.2f} ms without the server")


@click.command(help=__doc__)
@home_option
@click.option("--lang", default="en", show_default=True)
@click.option(
    "--texts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="One short text a line. Default: the sample's example sentences.",
)
@click.option("--clients", type=click.IntRange(1), default=32, show_default=True)
@click.option("--seconds", type=click.FloatRange(0, min_open=True), default=60, show_default=True)
def main(home: Path, lang: str, texts: Path | None, clients: int, seconds: float) -> None:
    lines = texts.read_text("utf-8-sig").splitlines() if texts else [e.text for e in EXAMPLES.get(lang, ())]
    lines = [line for line in lines if line.strip()]
    if not lines:
        raise click.UsageError(f"Give --texts, a file with one short text in {lang} on each line.")
    command = [sys.executable, "-m", "liel_assets", "serve", "--home", str(home), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = server.stderr.readline() if server.stderr else ""
            if not (port := re.search(rf"{HOST}:(\d+)", announcement)):
                sys.exit(announcement)
            print(f"{clients} clients, {len(lines)} texts of {np.mean([*map(len, lines)]):.0f} characters")
            requests = [http_request(lang, line) for line in lines]
            passed = asyncio.run(load(psutil.Process(server.pid), int(port[1]), requests, clients, seconds))
            if clients == 1:
                asyncio.run(compare_with_direct_calls(int(port[1]), Linker.open(lang, home), lines))
        finally:
            server.terminate()
            sys.stderr.write(server.communicate()[1])
    sys.exit(not passed)


if __name__ == "__main__":
    main()
