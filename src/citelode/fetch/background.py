"""Let a read that nobody waits for any more finish into the cache, so that asking again is quick."""

import asyncio
from collections import Counter
from collections.abc import Coroutine
from typing import Any, TypeVar

from citelode.core.tasks import cancel_all
from citelode.fetch.http import REQUESTS_FOR_EACH_HOST

T = TypeVar("T")

_MAX_READS = 16  # nobody waits for them, so they must stay a small part of the load
# Half of a host's places stay free for the pages that someone does wait for.
_MAX_READS_FOR_EACH_HOST = REQUESTS_FOR_EACH_HOST // 2
_GIVE_WAY_SECONDS = 0.1  # time for a new call to find its pages in the cache, or to join an abandoned download


class BackgroundReads:
    """Owns the abandoned reads, and bounds their number and their time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._hosts: dict[asyncio.Task[Any], str] = {}
        self._awaited: Counter[str] = Counter()

    async def run(self, host: str, read: Coroutine[Any, Any, T]) -> T:
        """Await `read`. If the caller is cancelled, the read goes on for a while, provided that there is room."""
        task = asyncio.create_task(read)
        self._awaited[host] += 1
        give_way = asyncio.get_running_loop().call_later(_GIVE_WAY_SECONDS, self._give_way, host)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            if self._has_room(host):
                self._adopt(task, host)
            else:
                await cancel_all(task)
            raise
        finally:
            give_way.cancel()
            self._awaited -= Counter([host])

    async def aclose(self) -> None:
        await cancel_all(*self._hosts)

    def _give_way(self, host: str) -> None:
        """End a host's abandoned reads if they hold places that awaited ones are queueing for."""
        abandoned = [task for task, its_host in self._hosts.items() if its_host == host]
        if self._awaited[host] + len(abandoned) > REQUESTS_FOR_EACH_HOST:
            for task in abandoned:
                task.cancel()

    def _has_room(self, host: str) -> bool:
        hosts = list(self._hosts.values())
        return len(hosts) < _MAX_READS and hosts.count(host) < _MAX_READS_FOR_EACH_HOST

    def _adopt(self, task: asyncio.Task[Any], host: str) -> None:
        self._hosts[task] = host
        timer = asyncio.get_running_loop().call_later(self._seconds, task.cancel)

        def forget(_: object) -> None:
            timer.cancel()
            del self._hosts[task]
            if not task.cancelled():
                task.exception()  # nobody is left to tell, and asyncio would log an exception that was never retrieved

        task.add_done_callback(forget)
