"""Following edits to the served files, and keeping the last good version through a bad one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from liel_assets.serve.jobs import RefusalError
from liel_assets.serve.served import Served
from liel_assets.store.changes import Stamp, stamp
from liel_assets.store.home import Home
from liel_assets.store.release import HISTORY_FILE

_log = logging.getLogger("liel")


class Follower:
    """`fault` says why the files on disk are not those that answer. `read` reads them, in another process."""

    def __init__(self, served: Served, read: Callable[[Served], Awaitable[Served]]) -> None:
        self._good, self._read = served, read
        self._tried_files = served.version
        self._tried_releases: list[Stamp] = []
        self._reading = asyncio.Lock()
        self.fault: str | None = None

    async def current(self) -> Served:
        """The files as they are now, or else their last good version."""
        if self._has_news():
            async with self._reading:
                if self._has_news():
                    await self._try_files()
        return self._good

    def _has_news(self) -> bool:
        if self._good.version_on_disk() != self._tried_files:
            return True
        # A new release may have the entity that a correction names.
        return self.fault is not None and self._releases() != self._tried_releases

    def _releases(self) -> list[Stamp]:
        return list(map(stamp, sorted(Home(self._good.home).published.glob(f"*/{HISTORY_FILE}"))))

    async def _try_files(self) -> None:
        trying = self._good.version_on_disk(), self._releases()
        try:
            self._good, self.fault = await self._read(self._good), None
        except Exception as error:  # whatever is wrong with the new version, the old one still answers
            self.fault = error.cause if isinstance(error, RefusalError) else str(error)
            _log.error("%s The last good version of the files still answers.", self.fault)
        self._tried_files, self._tried_releases = trying
