"""A store on Valkey or Redis, a single server or a cluster, which replicas share."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator
from typing import Any

from valkey.asyncio import Valkey, ValkeyCluster
from valkey.exceptions import (
    AuthenticationError,
    OutOfMemoryError,
    ReadOnlyError,
    ResponseError,
    ValkeyClusterException,
    ValkeyError,
)

from citelode.store.base import StoreError

_PREFIX = "citelode:"
# A healthy server answers within milliseconds, and a call can go on without it.
_TIMEOUT_SECONDS = 1.0
_CLEAR_TIMEOUT_SECONDS = 30.0
_KEYS_PER_BATCH = 1000
_ENDLESS_SECONDS = 1e9  # Lua cannot read Python's `inf` on every platform
# `next_booking` as one atomic step on the server's clock, since the replicas' own clocks differ.
_RESERVE = """
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local interval, burst, patience = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local start = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now)
local wait = math.max(start - now - (burst - 1) * interval, 0)
if wait <= patience then
    local ttl = math.ceil((start + interval - now) * 1000) + 1
    redis.call('SET', KEYS[1], string.format('%.6f', start + interval), 'PX', ttl)
end
return string.format('%.6f', wait)
"""


class ValkeyStore:
    """A `Store` on a server. Every key expires, so `maxmemory` with a volatile or allkeys policy bounds its size."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._server: Any = Valkey.from_url(url)
        self._chosen: Any = None
        """The client to use, once it is known whether the server is one of a cluster."""

    async def get(self, key: str) -> bytes | None:
        value: bytes | None = await self._send("GET", _PREFIX + key)
        return value

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        await self._send("SET", _PREFIX + key, value, "PX", _milliseconds(ttl))

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        return bool(await self._send("SET", _PREFIX + key, value, "PX", _milliseconds(ttl), "NX"))

    async def delete(self, key: str) -> None:
        await self._send("DEL", _PREFIX + key)

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        key_count = 1
        arguments = (interval, burst, min(patience, _ENDLESS_SECONDS))
        return float(await self._send("EVAL", _RESERVE, key_count, _PREFIX + key, *arguments))

    async def clear(self) -> None:
        async with self._client(_CLEAR_TIMEOUT_SECONDS) as client:
            keys = [key async for key in client.scan_iter(match=f"{_PREFIX}*", count=_KEYS_PER_BATCH)]
            for start in range(0, len(keys), _KEYS_PER_BATCH):
                await client.unlink(*keys[start : start + _KEYS_PER_BATCH])

    async def aclose(self) -> None:
        await self._server.aclose()
        if isinstance(self._chosen, ValkeyCluster):
            await self._chosen.aclose()

    async def _send(self, *command: object) -> Any:
        async with self._client(_TIMEOUT_SECONDS) as client:
            return await client.execute_command(*command)

    @contextlib.asynccontextmanager
    async def _client(self, timeout: float) -> AsyncIterator[Any]:
        try:
            async with asyncio.timeout(timeout):
                if self._chosen is None:
                    is_cluster = await self._is_cluster()
                    if self._chosen is None:  # another call may have chosen meanwhile
                        self._chosen = ValkeyCluster.from_url(self._url) if is_cluster else self._server
                yield self._chosen
        except (ValkeyError, ValkeyClusterException, OSError) as error:
            raise _store_error(error) from error

    async def _is_cluster(self) -> bool:
        try:
            await self._server.execute_command("CLUSTER", "SLOTS")
        except ResponseError:  # a single server refuses the command
            return False
        return True


def _store_error(error: Exception) -> StoreError:
    if isinstance(error, OutOfMemoryError):
        return StoreError("Valkey is full", advice="Set its maxmemory-policy to allkeys-lru", kind="full")
    if isinstance(error, ReadOnlyError):
        return StoreError("Valkey is a read-only replica", advice="Name its primary in CITELODE_CACHE")
    if isinstance(error, AuthenticationError):
        return StoreError("Valkey refused the password", advice="Check the credentials in CITELODE_CACHE")
    cause = f"Valkey: {str(error).rstrip('.') or 'no answer in time'}"
    return StoreError(cause, advice="Check that it is running at the address in CITELODE_CACHE")


def _milliseconds(seconds: float) -> int:
    return max(math.ceil(seconds * 1000), 1)
