"""A store on Valkey or Redis, which replicas share."""

import asyncio
import math
from typing import Any

from valkey.asyncio import Valkey
from valkey.exceptions import ValkeyError

from citelode.store.base import StoreError

_PREFIX = "citelode:"
_TIMEOUT_SECONDS = 1.0
# `next_turn` as one atomic step on the server's clock, since the replicas' own clocks differ.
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
    """Every key expires, so the server's `maxmemory` with a volatile or allkeys policy bounds its size."""

    def __init__(self, url: str) -> None:
        self._server = Valkey.from_url(url)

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
        return float(await self._send("EVAL", _RESERVE, 1, _PREFIX + key, interval, burst, min(patience, 1e9)))

    async def clear(self) -> None:
        cursor = None
        while cursor != 0:
            cursor, keys = await self._send("SCAN", cursor or 0, "MATCH", f"{_PREFIX}*", "COUNT", 1000)
            if keys:
                await self._send("UNLINK", *keys)

    async def aclose(self) -> None:
        await self._server.aclose()

    async def _send(self, *command: object) -> Any:
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                return await self._server.execute_command(*command)
        except (ValkeyError, OSError) as error:
            raise StoreError(f"Valkey: {str(error) or 'no answer in time'}") from error


def _milliseconds(seconds: float) -> int:
    return max(math.ceil(seconds * 1000), 1)
