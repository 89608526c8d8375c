"""A store in this process's memory."""

import time
from collections import OrderedDict

from citelode.store.base import next_turn

_SWEEP_SECONDS = 60


class MemoryStore:
    """Drops the least recently used entries once it holds more than `max_entries` or `max_bytes`."""

    def __init__(self, *, max_entries: int = 10_000, max_bytes: int = 32_000_000) -> None:
        self._entries: OrderedDict[str, tuple[bytes, float]] = OrderedDict()
        self._max_entries, self._max_bytes = max_entries, max_bytes
        self._bytes = 0
        self._sweep_at = 0.0

    async def get(self, key: str) -> bytes | None:
        value, expires = self._entries.get(key, (None, 0.0))
        if expires <= time.monotonic():
            self._drop(key)
            return None
        self._entries.move_to_end(key)
        return value

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        self._drop(key)
        if len(value) > self._max_bytes:
            return
        now = time.monotonic()
        self._entries[key] = value, now + ttl
        self._bytes += len(value)
        if now >= self._sweep_at:
            self._sweep_at = now + _SWEEP_SECONDS
            for expired in [name for name, (_, expires) in self._entries.items() if expires <= now]:
                self._drop(expired)
        while len(self._entries) > self._max_entries or self._bytes > self._max_bytes:
            self._drop(next(iter(self._entries)))

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        absent = await self.get(key) is None
        if absent:
            await self.set(key, value, ttl)
        return absent

    async def delete(self, key: str) -> None:
        self._drop(key)

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        now = time.monotonic()
        wait, booked_until = next_turn(float(await self.get(key) or 0), now, interval, burst)
        if wait <= patience:
            await self.set(key, repr(booked_until).encode(), booked_until - now)
        return wait

    async def clear(self) -> None:
        self._entries.clear()
        self._bytes = 0

    async def aclose(self) -> None:
        await self.clear()

    def _drop(self, key: str) -> None:
        value, _ = self._entries.pop(key, (b"", 0.0))
        self._bytes -= len(value)
