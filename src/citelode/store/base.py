"""What every store does: keep bytes for a while, grant leases, and limit a rate."""

import hashlib
import json
from typing import Protocol

from citelode.errors import CitelodeError, ErrorKind

SMALL_ENTRY_BYTES = 512
"""Entries up to this size hold state, such as a rate limit or a circuit breaker. Larger ones are cached content."""


class StoreError(CitelodeError):
    """The store cannot be used just now. `FallbackStore` catches it, so no call fails for it."""

    kind: ErrorKind = "store"


class Store(Protocol):
    """A bounded map from keys to bytes. Every entry expires after its `ttl`, in seconds."""

    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, ttl: float) -> None: ...

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        """Set the key only if it is absent, and say whether it was. Of many callers, one gets True."""

    async def delete(self, key: str) -> None: ...

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        """Return the seconds until the rate limit allows a request, and book it unless they exceed `patience`.

        Requests are allowed `interval` seconds apart, and up to `burst` at once after a pause.
        """

    async def clear(self) -> None: ...

    async def aclose(self) -> None: ...


def next_booking(booked_until: float, now: float, interval: float, burst: int) -> tuple[float, float]:
    """The generic cell rate algorithm (GCRA), a token bucket whose whole state is one time.

    Returns the seconds to wait, and the state once the request is booked: its theoretical arrival time.
    """
    start = max(booked_until, now)
    tolerance = (burst - 1) * interval
    return max(start - now - tolerance, 0.0), start + interval


def key_for(kind: str, *parts: object) -> str:
    """A key that tells nothing of its parts, so that the cache is no list of queries and addresses."""
    digest = hashlib.blake2b(json.dumps(parts, default=str).encode(), digest_size=16)
    return f"{kind}:{digest.hexdigest()}"
