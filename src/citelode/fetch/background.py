"""Let a read that nobody waits for any more finish into the cache, so that asking again is quick."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_READS = 16
_MAX_READS_FOR_EACH_HOST = 2  # so that some of a host's turns stay free for the pages that someone does wait for


class BackgroundReads:
    """Owns the abandoned reads, and bounds their number and their time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._hosts: dict[asyncio.Task[Any], str] = {}

    async def run(self, host: str, read: Coroutine[Any, Any, T]) -> T:
        """Await `read`. If the caller is cancelled, the read goes on for a while, provided that there is room."""
        task = asyncio.create_task(read)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            hosts = list(self._hosts.values())
            if len(hosts) < _MAX_READS and hosts.count(host) < _MAX_READS_FOR_EACH_HOST:
                self._adopt(task, host)
            else:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)
            raise

    async def aclose(self) -> None:
        tasks = list(self._hosts)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _adopt(self, task: asyncio.Task[Any], host: str) -> None:
        self._hosts[task] = host
        timer = asyncio.get_running_loop().call_later(self._seconds, task.cancel)

        def forget(_: object) -> None:
            timer.cancel()
            del self._hosts[task]
            if not task.cancelled():
                task.exception()  # nobody is left to tell, and asyncio would log an exception that was never retrieved

        task.add_done_callback(forget)
