"""Where a request's work runs: short texts in batches in one worker process, long ones in others."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial

from liel_assets.compute.parallel import Processes
from liel_assets.serve.following import Follower
from liel_assets.serve.jobs import Job, RefusalError, Result, on_steady_files, run_together
from liel_assets.serve.served import ContentNeededError, Served

MAX_SHORT_SIZE = 10_000
MAX_LONG_REQUESTS = 64
_MAX_BATCH_SIZE = 50_000
_WORKERS = 2

_Waiting = tuple[Job, asyncio.Future[bytes]]


class Scheduler:
    """Runs jobs for one event loop.

    Short jobs that arrive while a batch runs form the next batch, so a lone request never waits and a crowd
    shares the linker's fixed cost. A long job would hold them up, so it has workers of its own.

    The server's own process maps no release: reading a mapped file that someone has cut kills the reader.
    Cancelling a call drops its work.
    """

    def __init__(self, served: Served) -> None:
        self.follower = Follower(served, self._read_files)
        self._waiting: deque[_Waiting] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._quick_worker = Processes(1)
        # This starts it before the first request.
        self._quick_worker.submit(on_steady_files, bool, replace(served, content=None))
        self._workers = Processes(_WORKERS)
        self._long_requests = 0

    def close(self) -> None:
        self._quick_worker.shutdown(cancel_futures=True)
        self._workers.shutdown(cancel_futures=True)

    async def answer(self, job: Job) -> bytes:
        """The body of the job's reply."""
        if job.size > MAX_SHORT_SIZE:
            return await self.in_worker(job.run)
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, reply))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await reply

    async def by_size(self, work: Callable[[Served], Result], size: int) -> Result:
        """Call `work(served)` where a job of this size would run."""
        return await (self.in_worker if size > MAX_SHORT_SIZE else self.look_up)(work)

    async def look_up(self, work: Callable[[Served], Result]) -> Result:
        """Call `work(served)`, which is quick, between the batches."""
        return await self._call(self._quick_worker, work)

    async def in_worker(self, work: Callable[[Served], Result]) -> Result:
        """Call `work(served)` in a worker for long jobs."""
        if self._long_requests >= MAX_LONG_REQUESTS:
            raise RefusalError(429, f"{MAX_LONG_REQUESTS} long requests are under way. Try again shortly.")
        self._long_requests += 1
        try:
            return await self._call(self._workers, work)
        finally:
            self._long_requests -= 1

    async def _read_files(self, served: Served) -> Served:
        return await self._send(self._quick_worker, Served.with_files_read, replace(served, content=None))

    async def _call(self, workers: Processes, work: Callable[[Served], Result]) -> Result:
        served = await self.follower.current()
        try:
            return await self._send(workers, work, replace(served, content=None))
        except ContentNeededError:
            return await self._send(workers, work, served)

    async def _send(self, workers: Processes, work: Callable[[Served], Result], served: Served) -> Result:
        call = partial(on_steady_files, work, served)
        for _ in range(2):  # a worker may have died of files that were overwritten long before
            try:
                return await asyncio.wrap_future(workers.submit(call))
            except asyncio.CancelledError:
                if workers is self._workers:
                    workers.abandon(call)
                raise
            except BrokenExecutor:
                continue
        raise RefusalError(503, "A worker process died, perhaps for lack of memory. Try again.")

    async def _drain(self) -> None:
        while self._waiting:
            groups: defaultdict[Hashable, list[_Waiting]] = defaultdict(list)
            size = 0
            while self._waiting and size < _MAX_BATCH_SIZE:
                job, reply = self._waiting.popleft()
                groups[job.settings].append((job, reply))
                size += job.size
            for group in groups.values():
                await self._run(group)

    async def _run(self, group: list[_Waiting]) -> None:
        if not (group := [(job, reply) for job, reply in group if not reply.cancelled()]):
            return
        try:
            bodies = await self.look_up(partial(run_together, jobs=[job for job, _ in group]))
        except Exception as error:
            if len(group) > 1:  # one request's failure must not fail those batched with it
                for waiting in group:
                    await self._run([waiting])
            elif not group[0][1].cancelled():
                group[0][1].set_exception(error)
        else:
            for (_, reply), body in zip(group, bodies, strict=True):
                if not reply.cancelled():
                    reply.set_result(body)
