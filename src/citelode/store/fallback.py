"""Carry on with this process's memory while the shared store is down."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from citelode.store.base import SMALL_ENTRY_BYTES, Store, StoreError

T = TypeVar("T")

# How long a store that has failed is left alone. Each try can cost one caller the store's whole timeout.
_RETRY_SECONDS = 2.0
# A full or read-only store still answers reads, so only a write shows that it works. This one is the size of a page.
_PROBE_KEY = "probe"
_PROBE_BYTES = 16_384
_PROBE_TTL = 1.0

# Clearing leaves a new random marker in the shared store. Every process looks at it before it trusts its own memory,
# but at most this often, and the one that clears waits as long: so when that returns, no stale copy is served.
_MARKER_KEY = "cleared"
_MARKER_CHECK_SECONDS = 0.25
_MARKER_TTL = 30 * 86_400  # longer than anything is kept in memory

_log = logging.getLogger(__name__)


class FallbackStore:
    """A `Store` that never fails. It uses `shared`, and `local` for a short while after each failure.

    Rate limits and small entries are always kept locally too, so limits hold through the moment of failure.
    """

    def __init__(self, shared: Store, local: Store) -> None:
        self._shared = shared
        self._local = local
        self._retry_at = 0.0
        self.error: StoreError | None = None
        """Why the shared store is not in use."""

        self._marker: bytes | None = None
        """None until it has been looked at, and empty if the store has never been cleared."""
        self._marker_checked_at = -math.inf
        self._generation = 0

    async def get(self, key: str) -> bytes | None:
        return await self._use(lambda store: store.get(key))

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        await self._use(lambda store: store.set(key, value, ttl))
        if self.error or len(value) <= SMALL_ENTRY_BYTES:
            await self._local.set(key, value, ttl)
        else:
            await self._local.delete(key)  # an older value must not come back with the next failure

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        return await self._use(lambda store: store.add(key, value, ttl))

    async def delete(self, key: str) -> None:
        await self._local.delete(key)
        await self._use(lambda store: store.delete(key))

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        wait = await self._use(lambda store: store.reserve(key, interval, burst=burst, patience=patience))
        if not self.error and wait <= patience:
            await self._local.reserve(key, interval, burst=burst, patience=math.inf)
        return wait

    async def clear(self) -> None:
        """Empty the shared store, and the memory of every process that uses it."""
        await self._local.clear()
        self._generation += 1
        marker = secrets.token_bytes(8)
        try:  # with no probe first, since clearing is what mends a full store
            await self._shared.clear()
            await self._shared.set(_MARKER_KEY, marker, _MARKER_TTL)
        except StoreError as error:
            self._failed(error)
            return
        self._recovered()
        self._marker = marker
        await asyncio.sleep(_MARKER_CHECK_SECONDS)

    async def aclose(self) -> None:
        await self._shared.aclose()

    async def check(self) -> None:
        """Bring `error` up to date."""
        await self._use(_probe)

    async def generation(self) -> int:
        """A number that rises whenever any process clears the store. The local store is then emptied too."""
        now = time.monotonic()
        if now - self._marker_checked_at < _MARKER_CHECK_SECONDS:
            return self._generation
        marker = await self.get(_MARKER_KEY) or b""
        self._marker_checked_at = now
        if not self.error:
            if self._marker not in (None, marker):
                self._generation += 1
                await self._local.clear()
            self._marker = marker
        return self._generation

    async def _use(self, operation: Callable[[Store], Awaitable[T]]) -> T:
        """Apply the operation to the shared store. If that is out of use, set `error` and apply it to the local one."""
        if time.monotonic() >= self._retry_at:
            try:
                if self.error:
                    # One caller finds out whether it is back, and the others do not wait with it.
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                    await _probe(self._shared)
                    self._recovered()
                return await operation(self._shared)
            except StoreError as error:
                self._failed(error)
        return await operation(self._local)

    def _failed(self, error: StoreError) -> None:
        if not self.error:
            _log.warning("The cache is out of use, so state stays in this process (%s).", error)
        self.error = error
        self._retry_at = time.monotonic() + _RETRY_SECONDS

    def _recovered(self) -> None:
        if self.error:
            _log.warning("The cache is in use again.")
        self.error = None
        self._retry_at = 0.0


async def _probe(store: Store) -> None:
    await store.set(_PROBE_KEY, bytes(_PROBE_BYTES), _PROBE_TTL)
