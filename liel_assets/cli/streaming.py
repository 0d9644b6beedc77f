"""Linking a stream of batches in order, in constant memory, and on several cores once it proves long."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from liel_assets.cli.inputs import Record
from liel_assets.cli.terminal import format_document, harmless
from liel_assets.errors import DocumentError, LielError
from liel_assets.linking.documents import Document
from liel_assets.linking.linker import Linker
from liel_assets.serve.wire import checked_document, dump_json
from liel_assets.store.release import Release

if TYPE_CHECKING:
    from concurrent.futures import Future

# Less input than this is linked before workers would have started.
WORKERS_AFTER_BYTES = 500_000


@dataclass(frozen=True, slots=True)
class Run:
    """What stays the same from the first document to the last. `options` are those of `Linker.link`."""

    release: Release
    model: str
    options: Mapping[str, Any]
    readable: bool

    @property
    def linker(self) -> Linker:
        return _open_linker(self.release, self.model)


@dataclass(frozen=True, slots=True)
class Output:
    """What to print for one batch, and a message for each of its records that was refused."""

    data: bytes
    errors: list[str]


@cache
def _open_linker(release: Release, model: str) -> Linker:
    return Linker.of(release, model)


def link_stream(
    run: Run, batches: Iterable[list[Record]], write: Callable[[Output], None], jobs: int
) -> None:
    """Link the batches and `write` each one's output as soon as those before it are written."""
    run.linker  # noqa: B018  (map the release before waiting for input: it may be pruned meanwhile)
    remaining = iter(batches)
    size = 0
    for batch in remaining:
        write(link_batch(run, batch))
        size += sum(len(record.data) for record in batch)
        if jobs > 1 and size >= WORKERS_AFTER_BYTES:
            _link_in_workers(run, remaining, write, jobs)


def link_batch(run: Run, batch: list[Record]) -> Output:
    """One result or one error for each record."""
    parsed = [_parse(record) for record in batch]
    linked = run.linker.link_many((each for each in parsed if isinstance(each, Document)), **run.options)
    pieces, errors = [], []
    for record, each in zip(batch, parsed, strict=True):
        if not isinstance(each, Document):
            errors.append(harmless(f"{record.place}: {each['error']}"))
            pieces.append(b"" if run.readable else dump_json(each) + b"\n")
        elif run.readable:
            pieces.append(format_document(next(linked)).encode())
        else:
            pieces.append(dump_json(next(linked).to_dict()) + b"\n")
    return Output(b"".join(pieces), errors)


def _parse(record: Record) -> Document | dict[str, Any]:
    """The record's document, or the error record that takes its place."""
    given = None
    try:
        given = record.parse()
        return checked_document(given)
    except DocumentError as error:
        id = given.get("id") if isinstance(given, dict) else None
        id = id if isinstance(id, str | int) else None
        return {"id": id, "error": str(error), "file": record.file, "line": record.line}


def _link_in_workers(
    run: Run, batches: Iterator[list[Record]], write: Callable[[Output], None], jobs: int
) -> None:
    # Imported here to keep them out of a short run's start-up.
    from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

    from liel_assets.serve.workers import start_workers

    def write_result(batch: list[Record], result: "Future[Output]") -> None:
        try:
            output = result.result()
        except (LielError, OSError):
            # The release was pruned before a worker could open it. This process still has it mapped.
            output = link_batch(run, batch)
        write(output)

    # A thread writes, so that results appear while this one waits for input.
    workers, writer = start_workers(jobs), ThreadPoolExecutor(1)
    unwritten: deque[Future[None]] = deque()
    try:
        for batch in batches:
            unwritten.append(writer.submit(write_result, batch, workers.submit(link_batch, run, batch)))
            while unwritten and (len(unwritten) > 2 * jobs or unwritten[0].done()):
                unwritten.popleft().result()
        while unwritten:
            unwritten.popleft().result()
    except BrokenExecutor:
        raise LielError("A worker process died, perhaps for lack of memory. Try fewer --jobs.") from None
    finally:
        writer.shutdown(cancel_futures=True)
        workers.shutdown(cancel_futures=True)
