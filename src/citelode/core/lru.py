"""A cache in memory whose entries expire."""

import math
import time
from collections import OrderedDict
from typing import Generic, NamedTuple, TypeVar

V = TypeVar("V")


class _Entry(NamedTuple, Generic[V]):
    value: V
    expires: float
    """On `time.monotonic()`."""
    size: int


class LruCache(Generic[V]):
    """A map that drops its least recently used entries once they pass `max_entries`, or their sizes `max_size`."""

    def __init__(self, max_entries: int, max_size: float = math.inf) -> None:
        self._entries: OrderedDict[str, _Entry[V]] = OrderedDict()
        self._max_entries = max_entries
        self._max_size = max_size
        self._size = 0

    def get(self, key: str) -> V | None:
        entry = self._entries.get(key)
        if entry is None or entry.expires <= time.monotonic():
            self.delete(key)
            return None
        self._entries.move_to_end(key)
        return entry.value

    def set(self, key: str, value: V, ttl: float, size: int = 0) -> None:
        """Keep the value for `ttl` seconds."""
        self.delete(key)
        if size > self._max_size:  # it would push out everything else, and then itself
            return
        self._entries[key] = _Entry(value, time.monotonic() + ttl, size)
        self._size += size
        while len(self._entries) > self._max_entries or self._size > self._max_size:
            self.delete(next(iter(self._entries)))

    def delete(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry.size

    def clear(self) -> None:
        self._entries.clear()
        self._size = 0
