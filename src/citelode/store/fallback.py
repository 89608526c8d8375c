"""Carry on with this process's memory while the shared store is down."""

import logging
import math
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from citelode.store.base import Store, StoreError

T = TypeVar("T")

_RETRY_SECONDS = 2.0
_MIRRORED_BYTES = 512
_log = logging.getLogger(__name__)


class FallbackStore:
    """Uses `shared`, and `local` for a short while after each failure.

    Turns and small entries (rest periods) are always kept locally too, so limits hold through the moment of failure.
    """

    def __init__(self, shared: Store, local: Store) -> None:
        self._shared, self._local = shared, local
        self._retry_at = 0.0
        self.problem = ""
        """Why the shared store is not in use, or "" while it is."""

    async def get(self, key: str) -> bytes | None:
        return (await self._either(lambda store: store.get(key)))[0]

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        _, shared = await self._either(lambda store: store.set(key, value, ttl))
        if shared and len(value) <= _MIRRORED_BYTES:
            await self._local.set(key, value, ttl)

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        return (await self._either(lambda store: store.add(key, value, ttl)))[0]

    async def delete(self, key: str) -> None:
        await self._local.delete(key)
        await self._either(lambda store: store.delete(key))

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        wait, shared = await self._either(lambda store: store.reserve(key, interval, burst=burst, patience=patience))
        if shared and wait <= patience:
            await self._local.reserve(key, interval, burst=burst, patience=math.inf)
        return wait

    async def clear(self) -> None:
        await self._local.clear()
        await self._either(lambda store: store.clear())

    async def aclose(self) -> None:
        await self._shared.aclose()

    async def _either(self, operation: Callable[[Store], Awaitable[T]]) -> tuple[T, bool]:
        """The operation's result, and whether the shared store gave it."""
        if time.monotonic() >= self._retry_at:
            if self.problem:  # one caller finds out whether it is back, and the others do not wait with it
                self._retry_at = time.monotonic() + _RETRY_SECONDS
            try:
                result = await operation(self._shared)
            except StoreError as error:
                if not self.problem:
                    _log.warning("The cache is out of use, so state stays in this process (%s).", error)
                self.problem, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
            else:
                if self.problem:
                    _log.warning("The cache is in use again.")
                self.problem, self._retry_at = "", 0.0
                return result, True
        return await operation(self._local), False
