"""What every store does: keep bytes for a while, grant leases, and hand out turns at a set pace."""

import hashlib
import json
from typing import Protocol


class StoreError(Exception):
    """The store cannot be used just now. `FallbackStore` catches it, so no call fails for it."""


class Store(Protocol):
    """A bounded map from keys to bytes. Every entry expires after its `ttl`, in seconds."""

    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, ttl: float) -> None: ...

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        """Set the key only if it is absent, and say whether it was. Of many callers, one gets True."""

    async def delete(self, key: str) -> None: ...

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        """Return the seconds until the next turn, and take that turn unless they exceed `patience`.

        Turns come `interval` seconds apart, and up to `burst` unused ones are saved up.
        """

    async def clear(self) -> None: ...

    async def aclose(self) -> None: ...


def key_for(kind: str, *parts: object) -> str:
    """A key that tells nothing of its parts, so that the cache is no list of queries and addresses."""
    return f"{kind}:{hashlib.blake2b(json.dumps(parts, default=str).encode(), digest_size=16).hexdigest()}"


def next_turn(booked_until: float, now: float, interval: float, burst: int) -> tuple[float, float]:
    """The wait for a turn, and `booked_until` once it is taken: the generic cell rate algorithm."""
    start = max(booked_until, now)
    return max(start - now - (burst - 1) * interval, 0.0), start + interval
