"""An API's limits: how often it may be asked, and what is left of its quota."""

import math
import time
from collections.abc import Mapping
from typing import NamedTuple

from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpReply

MAX_WAIT_SECONDS = 31 * 86_400
"""No quota runs for longer than a month."""

# A limit that renews sooner than this is a rate limit, and tells nothing of a quota.
_MIN_QUOTA_SECONDS = 60
# `X-RateLimit-Reset` is seconds from now, or a Unix time in seconds or milliseconds. Only its size tells which.
_FIRST_UNIX_SECONDS = 1e9
_FIRST_UNIX_MILLISECONDS = 1e12


class RateLimit(NamedTuple):
    """Seconds between requests, and how many may go at once after a pause."""

    interval: float
    burst: int = 1
    published: bool = False
    """The vendor states it, so a brief wait that a reply asks for tells nothing new."""


class Quota(NamedTuple):
    """The requests that are left, as a reply told."""

    remaining: int
    limit: int | None = None
    renews_at: float | None = None
    """On the wall clock, which all processes share."""

    @property
    def renews_in(self) -> float | None:
        return self.renews_at - time.time() if self.renews_at else None

    def __str__(self) -> str:
        text = f"{self.remaining:,} of {self.limit:,} left" if self.limit else f"{self.remaining:,} left"
        return f"{text}, renewed in {duration_in_words(self.renews_in)}" if self.renews_in else text


def quota_in_headers(reply: HttpReply) -> Quota | None:
    """What the customary `X-RateLimit` headers tell."""
    remaining = _last_number(reply.headers, "X-RateLimit-Remaining")
    limit = _last_number(reply.headers, "X-RateLimit-Limit")
    if remaining is None or limit == 0:  # a limit of 0 is Brave's way to say that there is none
        return None
    seconds = seconds_until_reset(reply.headers)
    if seconds is not None and seconds < _MIN_QUOTA_SECONDS:
        return None
    return Quota(remaining, limit, time.time() + seconds if seconds else None)


def seconds_until_reset(headers: Mapping[str, str]) -> float | None:
    """What `X-RateLimit-Reset` says, for the longest window that it names."""
    reset: float | None = _last_number(headers, "X-RateLimit-Reset")
    if reset is None:
        return None
    if reset >= _FIRST_UNIX_MILLISECONDS:
        reset /= 1000
    if reset >= _FIRST_UNIX_SECONDS:
        reset -= time.time()
    return min(max(reset, 0.0), MAX_WAIT_SECONDS)


def duration_in_words(seconds: float) -> str:
    """In the largest unit that still gives a number above two."""
    if seconds <= 2 * 60:
        return f"{math.ceil(seconds)} s"
    if seconds <= 2 * 3600:
        return f"{round(seconds / 60)} min"
    if seconds <= 2 * 86_400:
        return f"{round(seconds / 3600)} h"
    return f"{round(seconds / 86_400)} days"


def _last_number(headers: Mapping[str, str], name: str) -> int | None:
    """A header may list several windows, from the shortest to the longest."""
    return Fields(headers[name].rpartition(",")[2]).whole() if name in headers else None
