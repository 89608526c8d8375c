"""A store in this process's memory."""

import time

from citelode.core.lru import LruCache
from citelode.store.base import next_booking


class MemoryStore:
    """A `Store` that drops the least recently used entries once it holds more than `max_entries` or `max_bytes`."""

    def __init__(self, *, max_entries: int = 10_000, max_bytes: int = 32_000_000) -> None:
        self._entries: LruCache[bytes] = LruCache(max_entries, max_bytes)

    async def get(self, key: str) -> bytes | None:
        return self._entries.get(key)

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        self._entries.set(key, value, ttl, len(value))

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        if self._entries.get(key) is not None:
            return False
        self._entries.set(key, value, ttl, len(value))
        return True

    async def delete(self, key: str) -> None:
        self._entries.delete(key)

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        now = time.monotonic()
        wait, booked_until = next_booking(float(self._entries.get(key) or 0), now, interval, burst)
        if wait <= patience:
            self._entries.set(key, repr(booked_until).encode(), booked_until - now)
        return wait

    async def clear(self) -> None:
        self._entries.clear()

    async def aclose(self) -> None:
        await self.clear()
