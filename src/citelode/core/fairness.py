"""Share a fixed number of slots fairly: among clients first, and then among each client's calls.

Who is calling travels in context variables, so every task that a call starts is counted as part of that call.
"""

import asyncio
import contextlib
import time
import weakref
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field


class _Call:
    """The identity of one call."""


_UNMARKED_CALL = _Call()
_current_client: ContextVar[str] = ContextVar("citelode_client", default="")
_current_call: ContextVar[_Call] = ContextVar("citelode_call", default=_UNMARKED_CALL)


@contextlib.contextmanager
def as_client(name: str) -> Iterator[None]:
    """Count what the body does against the client `name`. Unmarked work belongs to one anonymous client."""
    token = _current_client.set(name)
    try:
        yield
    finally:
        _current_client.reset(token)


def current_client() -> str:
    """The name that `as_client` gave, or "" for the process's own user."""
    return _current_client.get()


@contextlib.contextmanager
def as_call(*, joining: bool = False) -> Iterator[None]:
    """Count what the body does as one new call, or if `joining` as part of the call that is under way, if any is."""
    joins = joining and current_call() is not _UNMARKED_CALL
    token = _current_call.set(_current_call.get() if joins else _Call())
    try:
        yield
    finally:
        _current_call.reset(token)


def current_call() -> object:
    """What all the tasks of one call have in common."""
    return _current_call.get()


@dataclass(eq=False, slots=True)
class _CallShare:
    """What one call holds, has had, and waits for."""

    held: int = 0
    came_at: float = field(default_factory=lambda: time.monotonic())
    seconds_used: float = 0.0
    # Each waiter with its expected seconds. First in, first out; a cancelled one leaves in constant time.
    waiters: "OrderedDict[asyncio.Future[Slot], float]" = field(default_factory=OrderedDict)


@dataclass(eq=False, slots=True, weakref_slot=True)
class _ClientShare:
    """What one client holds, how many turns it has had, and when it had the last."""

    held: int = 0
    turns: int = 0
    last_turn: int = 0
    calls: "weakref.WeakKeyDictionary[_Call, _CallShare]" = field(default_factory=weakref.WeakKeyDictionary)


class Slot:
    """One held slot."""

    def __init__(self, give_back: Callable[[], None]) -> None:
        self._give_back: Callable[[], None] | None = give_back

    def release(self) -> None:
        """Give the slot back, on the event loop's thread. Doing so twice is harmless."""
        if self._give_back:
            give_back, self._give_back = self._give_back, None
            give_back()


class FairSlots:
    """A semaphore with fair queueing.

    A free slot goes to the waiting client that holds the fewest, and equals take turns. Within that client it goes to
    the call that holds the fewest, and among equals to the one that will have used the least time after its next job.
    So a small call passes the queues of large ones. On every other turn a call's age counts for it too, so that a
    stream of small calls starves none.

    No slot is taken away from its holder. To keep one caller from filling every slot with long jobs, the last
    `reserved` free slots go only to calls that hold none, and the last `reserved_for_clients` only to such clients.
    """

    def __init__(self, count: int, *, reserved: int = 0, reserved_for_clients: int = 0) -> None:
        self._free = count
        self._reserved = reserved
        self._reserved_for_clients = reserved_for_clients
        self._turns = 0
        # A client is forgotten once it neither holds nor awaits a slot.
        self._clients: weakref.WeakValueDictionary[str, _ClientShare] = weakref.WeakValueDictionary()
        self._waiting: dict[_CallShare, _ClientShare] = {}

    @contextlib.asynccontextmanager
    async def hold(self, expected_seconds: float = 0.0) -> AsyncIterator[Slot]:
        """Hold a slot for the length of the body."""
        slot = await self.acquire(expected_seconds)
        try:
            yield slot
        finally:
            slot.release()

    async def acquire(self, expected_seconds: float = 0.0) -> Slot:
        """Wait for a slot, which the caller must release. For work that outlives its task, such as a thread's."""
        if not self._waiting and (slot := self.acquire_if_free()):
            return slot
        client, call = self._shares()
        waiter: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        call.waiters[waiter] = expected_seconds
        self._waiting[call] = client
        self._hand_out()
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter.cancelled():
                self._stop_waiting(call, waiter)
            else:  # the slot and the cancellation came at the same moment
                waiter.result().release()
            raise

    def acquire_if_free(self) -> Slot | None:
        """A slot, if the caller would not have to wait for it."""
        client, call = self._shares()
        return self._take(client, call) if self._may_take(client, call) else None

    def _shares(self) -> tuple[_ClientShare, _CallShare]:
        client = self._clients.setdefault(_current_client.get(), _ClientShare())
        return client, client.calls.setdefault(_current_call.get(), _CallShare())

    def _hand_out(self) -> None:
        while self._free > 0:
            calls = [call for call, client in self._waiting.items() if self._may_take(client, call)]
            if not calls:
                return
            call = min(calls, key=self._place_in_line)
            client = self._waiting[call]
            waiter = next(iter(call.waiters))
            self._stop_waiting(call, waiter)
            if not waiter.cancelled():
                waiter.set_result(self._take(client, call))

    def _may_take(self, client: _ClientShare, call: _CallShare) -> bool:
        if call.held and self._free <= self._reserved:
            return False
        if client.held and self._free <= self._reserved_for_clients:
            return False
        return self._free > 0

    def _place_in_line(self, call: _CallShare) -> tuple[int, int, int, float]:
        client = self._waiting[call]
        expected_seconds = next(iter(call.waiters.values()))
        # If age always counted, a newcomer would wait for every job of the calls before it.
        came_at = call.came_at if client.turns % 2 else 0
        return client.held, client.last_turn, call.held, came_at + call.seconds_used + expected_seconds

    def _stop_waiting(self, call: _CallShare, waiter: "asyncio.Future[Slot]") -> None:
        call.waiters.pop(waiter, None)
        if not call.waiters:
            self._waiting.pop(call, None)

    def _take(self, client: _ClientShare, call: _CallShare) -> Slot:
        self._free -= 1
        self._turns += 1
        client.held += 1
        client.turns += 1
        client.last_turn = self._turns
        call.held += 1
        began = time.monotonic()

        def give_back() -> None:
            self._free += 1
            client.held -= 1
            call.held -= 1
            call.seconds_used += time.monotonic() - began
            self._hand_out()

        return Slot(give_back)
