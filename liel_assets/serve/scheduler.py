"""Where a request's work runs: short texts in batches on one thread, long ones in other processes."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

from liel_assets.parallel import Processes
from liel_assets.serve.jobs import Job, RefusalError, run_together
from liel_assets.serve.served import Served

MAX_SHORT_SIZE = 10_000
MAX_LONG_REQUESTS = 64
_MAX_BATCH_SIZE = 50_000
_WORKERS = 2

_Waiting = tuple[Job, asyncio.Future[bytes]]


class Scheduler:
    """Runs jobs for one event loop.

    Short jobs that arrive while a batch runs form the next batch, so a lone request never waits and a crowd
    shares the linker's fixed cost. A long job in a thread would hold the interpreter lock against them.
    """

    def __init__(self, served: Served) -> None:
        self._served = served
        self._waiting: deque[_Waiting] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)
        self._workers = Processes(_WORKERS)
        self._long_requests = 0

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._workers.shutdown(cancel_futures=True)

    async def answer(self, job: Job) -> bytes:
        """The body of the job's reply."""
        if job.size > MAX_SHORT_SIZE:
            return await self.in_worker(job.run)
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, reply))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await asyncio.shield(reply)

    async def in_worker(self, work: Callable[[Served], bytes]) -> bytes:
        """Call `work(served)` in another process."""
        if self._long_requests >= MAX_LONG_REQUESTS:
            raise RefusalError(429, f"{MAX_LONG_REQUESTS} long requests are under way. Try again shortly.")
        self._long_requests += 1
        try:
            return await asyncio.wrap_future(self._workers.submit(work, self._served))
        except BrokenExecutor:
            raise RefusalError(503, "A worker process died, perhaps for lack of memory. Try again.") from None
        finally:
            self._long_requests -= 1

    async def _drain(self) -> None:
        while self._waiting:
            groups: defaultdict[Hashable, list[_Waiting]] = defaultdict(list)
            size = 0
            while self._waiting and size < _MAX_BATCH_SIZE:
                job, reply = self._waiting.popleft()
                groups[job.lang, job.release, job.model, *job.options.items()].append((job, reply))
                size += job.size
            for group in groups.values():
                await self._run(group)

    async def _run(self, group: list[_Waiting]) -> None:
        jobs = [job for job, _ in group]
        try:
            bodies = await asyncio.wrap_future(self._thread.submit(run_together, self._served, jobs))
        except Exception as error:
            if len(group) == 1:
                group[0][1].set_exception(error)
            else:  # one request's failure must not fail those batched with it
                for waiting in group:
                    await self._run([waiting])
        else:
            for (_, reply), body in zip(group, bodies, strict=True):
                reply.set_result(body)
