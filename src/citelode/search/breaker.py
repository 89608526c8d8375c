"""A circuit breaker for each endpoint, kept where every process and replica sees it.

A failure opens the breaker for a cooldown, during which the endpoint is not asked. An answer closes it.
"""

import time
from typing import NamedTuple

from citelode.errors import FailureKind
from citelode.search.provider import Endpoint, Provider
from citelode.search.results import Failure
from citelode.upstream.account import Account
from citelode.upstream.limits import MAX_WAIT_SECONDS


class Cooldown(NamedTuple):
    """How long a breaker stays open. The period doubles with each failure in a row, up to `max_seconds`."""

    first_seconds: float
    max_seconds: float
    strict: bool
    """Whether it holds even when no other provider answers."""


# The other kinds of failure say something of the query, not of the endpoint, and leave the breaker closed.
COOLDOWNS: dict[FailureKind, Cooldown] = {
    "key": Cooldown(900, 3600, strict=True),
    "quota": Cooldown(1800, 21_600, strict=True),
    "slow_down": Cooldown(20, 900, strict=True),
    "blocked": Cooldown(300, 3600, strict=True),
    "setup": Cooldown(120, 900, strict=False),
    "contract": Cooldown(120, 900, strict=False),
    "outage": Cooldown(30, 300, strict=False),
    "stalled": Cooldown(60, 600, strict=False),
}

# A provider that asks for a wait of no more than this is telling us its rate limit.
BRIEF_WAIT_SECONDS = 2.0
# Providers count requests by the second, so a shorter wait says nothing of the limit.
_MIN_LEARNED_INTERVAL = 1.0
# By then every cooldown has reached its ceiling.
_MAX_DOUBLINGS = 10
# How long a failure counts as "in a row" after its cooldown, and how long a learned rate limit is kept.
_REMEMBERED_SECONDS = 900


class BreakerState(NamedTuple):
    """An endpoint's last failure, if it has not answered since, and the rate limit that it has told us."""

    kind: FailureKind | None = None
    cause: str = ""
    advice: str = ""
    open_until: float = 0.0
    """On the wall clock, which all processes share."""
    strict: bool = False
    failures_in_a_row: int = 0
    interval: float | None = None

    @property
    def seconds_left(self) -> float:
        return max(self.open_until - time.time(), 0.0)

    @property
    def strictly_open(self) -> bool:
        return self.strict and self.seconds_left > 0

    def failure_of(self, endpoint: Endpoint) -> Failure:
        return endpoint.failure(self.kind or "outage", self.cause, self.advice, self.seconds_left)


class CircuitBreaker:
    """Reads and writes one endpoint's `BreakerState`."""

    def __init__(self, account: Account) -> None:
        self._account = account

    async def state(self) -> BreakerState:
        return await self._account.recall("breaker", BreakerState) or BreakerState()

    async def open(self, before: BreakerState, failure: Failure, wait: float | None = None) -> BreakerState:
        """Start a cooldown. `before` is the state when the request set out, and `wait` what the provider asked for."""
        state = _after_failure(before, failure, wait)
        current = await self.state()
        outlasts_current = state.strict and state.open_until > current.open_until
        if outlasts_current or not current.strictly_open:
            await self._write(state)
        return state

    async def close(self, interval: float | None) -> None:
        """Forget the endpoint's failures, unless another request has been told to wait meanwhile."""
        state = await self.state()
        if not state.strictly_open:
            await self._write(BreakerState(interval=interval))

    async def reset(self, provider: Provider) -> None:
        """End a cooldown whose cause the user may have mended."""
        state = await self.state()
        if state.kind and can_reset(provider, state.kind):
            await self._write(BreakerState(interval=state.interval))

    async def _write(self, state: BreakerState) -> None:
        await self._account.remember("breaker", state, state.seconds_left + _REMEMBERED_SECONDS)


def can_reset(provider: Provider, kind: FailureKind | None) -> bool:
    """A vendor's rate limit or block is not the user's to lift. On a server that the user runs, everything is."""
    return provider.self_hosted or kind not in ("slow_down", "blocked")


def _after_failure(before: BreakerState, failure: Failure, wait: float | None) -> BreakerState:
    cooldown = COOLDOWNS[failure.kind]
    # Counting on from `before` lets requests that fail together count once.
    in_a_row = before.failures_in_a_row + 1 if before.kind == failure.kind else 1
    if wait is None:
        doublings = min(in_a_row - 1, _MAX_DOUBLINGS)
        seconds = min(cooldown.first_seconds * 2**doublings, cooldown.max_seconds)
    else:
        seconds = min(wait, MAX_WAIT_SECONDS)
    interval = before.interval
    if failure.kind == "slow_down" and seconds <= BRIEF_WAIT_SECONDS:
        interval = max(seconds, _MIN_LEARNED_INTERVAL)
    return BreakerState(
        kind=failure.kind,
        cause=failure.cause,
        advice=failure.advice,
        open_until=time.time() + seconds,
        strict=cooldown.strict or wait is not None,
        failures_in_a_row=in_a_row,
        interval=interval,
    )
