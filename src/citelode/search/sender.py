"""Send one endpoint a request, as its rate limit and its circuit breaker allow, and record the outcome."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

import httpx2

from citelode.core.meter import Meter
from citelode.errors import SearchError
from citelode.net.failures import TransportError
from citelode.net.headers import retry_after
from citelode.net.network import Network
from citelode.search.breaker import BRIEF_WAIT_SECONDS, COOLDOWNS, BreakerState, CircuitBreaker
from citelode.search.provider import Endpoint
from citelode.search.refusals import ProviderError, broken_contract
from citelode.search.results import Failure
from citelode.store.base import Store
from citelode.upstream.account import Account
from citelode.upstream.limits import RateLimit, duration_in_words
from citelode.upstream.messages import HttpReply, HttpRequest

T = TypeVar("T")

# An endpoint has stalled when it takes longer than this, or than twice its usual time up to twice this.
STALL_SECONDS = 4.0
# Waiting for a turn must leave this much of the deadline for the request itself.
_REQUEST_SECONDS = 0.5

_log = logging.getLogger(__name__)


class PassedOverError(SearchError):
    """An endpoint gave no answer. If it is a `last_resort`, it is worth asking again when no other answers."""

    def __init__(self, failure: Failure, *, last_resort: bool = False) -> None:
        super().__init__(str(failure))
        self.failure = failure
        self.last_resort = last_resort


class Sender:
    """The only way to one endpoint."""

    def __init__(self, endpoint: Endpoint, network: Network, store: Store, meter: Meter) -> None:
        self.endpoint = endpoint
        self.account = Account(endpoint.store_key, network, store)
        self.breaker = CircuitBreaker(self.account)
        self._meter = meter
        self._usual_seconds = 0.0

    async def ask(
        self,
        request: HttpRequest,
        read: Callable[[HttpReply], T | HttpRequest],
        deadline: float,
        *,
        last_resort: bool = True,
        is_search: bool = False,
        on_stall: Callable[[], object] = lambda: None,
    ) -> T:
        """Return what `read` makes of the reply, or raise `PassedOverError`.

        A `last_resort` is asked although it has lately been down, and is worth a long wait for a turn.

        Other requests than a search tell nothing of how searches will go, so they open the breaker only when they are
        told to wait, and never close it.
        """
        while True:
            state = await self._wait_until_allowed(deadline, last_resort=last_resort)
            began = time.monotonic()
            stall_timer = asyncio.get_running_loop().call_later(self._stall_seconds, on_stall)
            reply = None
            try:
                reply = await self._send(request, deadline)
                result = _read_safely(read, reply)
            except ProviderError as error:
                raise await self._record_failure(state, error, reply, is_search=is_search) from None
            finally:
                stall_timer.cancel()
            if isinstance(result, HttpRequest):
                request = result
                continue
            if is_search:
                await self._record_answer(state, reply, time.monotonic() - began)
            return result

    async def record_stall(self) -> Failure:
        """Remember that another provider was started because this one took so long."""
        failure = self.endpoint.failure("stalled", f"no answer within {self._stall_seconds:.2g} s")
        self._meter.provider_failed(failure.provider, failure.kind)
        state = await self.breaker.state()
        if not state.seconds_left:
            await self.breaker.open(state, failure)
        return failure

    def rate_limit(self, state: BreakerState) -> RateLimit | None:
        """The user's limit, else the one that the provider told us, else its default."""
        endpoint = self.endpoint
        if endpoint.settings.rate_limit:
            return RateLimit(1 / endpoint.settings.rate_limit)
        default = endpoint.provider.rate_limit_for(endpoint) or endpoint.provider.rate_limit
        if state.interval and not (default and default.published):
            return RateLimit(state.interval)
        return default

    @property
    def _stall_seconds(self) -> float:
        return min(max(STALL_SECONDS, 2 * self._usual_seconds), 2 * STALL_SECONDS)

    async def _wait_until_allowed(self, deadline: float, *, last_resort: bool) -> BreakerState:
        """Wait for the breaker and the rate limit, or raise `PassedOverError`."""
        has_turn = False
        while True:
            state = await self.breaker.state()
            max_wait = max(deadline - time.monotonic() - _REQUEST_SECONDS, 0.0)
            if state.seconds_left and (state.strict or not last_resort):
                can_sit_out = _is_brief(state) and state.seconds_left <= max_wait
                if not (can_sit_out and last_resort):
                    raise PassedOverError(state.failure_of(self.endpoint), last_resort=can_sit_out or not state.strict)
                await asyncio.sleep(state.seconds_left)
                has_turn = False
                continue
            limit = self.rate_limit(state)
            if has_turn or limit is None:
                return state
            if not last_resort:
                max_wait = min(max_wait, STALL_SECONDS)
            wait = await self.account.take_turn(limit, max_wait)
            if wait > max_wait:
                cause = f"under its rate limit, the next free turn is in {duration_in_words(wait)}"
                raise PassedOverError(self.endpoint.failure("busy", cause), last_resort=True)
            if not wait:
                return state
            # A request ahead of this one may have been refused meanwhile, so the breaker is read again.
            has_turn = True

    async def _send(self, request: HttpRequest, deadline: float) -> HttpReply:
        endpoint = self.endpoint
        timeout = max(min(endpoint.timeout, deadline - time.monotonic()), 0.0)
        if endpoint.login:
            request = replace(request, headers={"Authorization": f"Basic {endpoint.login}", **request.headers})
        try:
            return await self.account.send(request, timeout)
        except (httpx2.InvalidURL, UnicodeError):
            raise ProviderError("rejected", "its address, with this query, is too long or not valid") from None
        except TransportError as error:
            # It is not the endpoint's fault if the caller's deadline left it too little time.
            cut_short = error.kind == "timeout" and timeout < min(endpoint.timeout, STALL_SECONDS)
            raise ProviderError("busy" if cut_short else "outage", error.cause, advice=error.advice) from None

    async def _record_answer(self, state: BreakerState, reply: HttpReply, seconds: float) -> None:
        had_stalled = seconds >= self._stall_seconds
        # An exponential moving average, in which the last answer counts for half.
        self._usual_seconds = ((self._usual_seconds or seconds) + seconds) / 2
        interval = self.endpoint.provider.advertised_interval(reply) or state.interval
        if had_stalled or state.kind or interval != state.interval:
            await self.breaker.close(interval)

    async def _record_failure(
        self, state: BreakerState, error: ProviderError, reply: HttpReply | None, *, is_search: bool
    ) -> PassedOverError:
        failure = error.failure_of(self.endpoint)
        self._meter.provider_failed(failure.provider, failure.kind)
        wait = retry_after(reply.headers) if reply else None
        if wait is None:
            wait = error.wait
        told_to_wait = failure.kind == "slow_down" or wait
        if failure.kind not in COOLDOWNS or not (is_search or told_to_wait):
            return PassedOverError(failure)
        # The provider's own words may quote the query, so they go to this caller and not to the store.
        state = await self.breaker.open(state, failure._replace(cause=error.cause), wait)
        if state.strictly_open:
            failure = failure._replace(rest_seconds=state.seconds_left)
        return PassedOverError(failure, last_resort=_is_brief(state) and self.endpoint.settings.eager_search)


Senders = Mapping[Endpoint, Sender]


def _read_safely(read: Callable[[HttpReply], T], reply: HttpReply) -> T:
    """A reply that trips a provider's reader costs only that provider, and the next is asked."""
    try:
        return read(reply)
    except ProviderError:
        raise
    except Exception as error:
        # The message is left out of the log, since it could quote the query.
        cause = f"reading the reply raised {type(error).__name__}"
        _log.error("In a search, %s:\n%s", cause, "".join(traceback.format_tb(error.__traceback__)))
        raise broken_contract(cause) from None


def _is_brief(state: BreakerState) -> bool:
    return state.kind == "slow_down" and state.seconds_left <= BRIEF_WAIT_SECONDS
