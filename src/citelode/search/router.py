"""Get one result page from the first endpoint that has it."""

import asyncio
import functools
import time
import uuid
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from citelode.search import sift, vocabulary
from citelode.search.provider import Batch, Call, Cursor, Endpoint, Query, Reply
from citelode.search.results import Failure
from citelode.search.sender import PassedOverError, Sender

_MOST_TRIES = 3


class Leg(NamedTuple):
    """An endpoint to try, and the page to ask it for."""

    endpoint: Endpoint
    cursor: Cursor = Cursor()
    final: bool = False
    """Whether an empty page is the end of a list, not a reason to ask elsewhere."""
    tries: int = 0


class Outcome(NamedTuple):
    """A result page, or None if no endpoint answered, with those that were passed over."""

    batch: Batch | None
    failures: tuple[Failure, ...] = ()
    stamp: str = ""
    """Names this very answer, so that the pages after it are never mixed with those after another."""
    private: bool = False
    cached: bool = False


class Race:
    """Asks one endpoint at a time, and the next as soon as that one fails, finds nothing or stalls.

    With fan-out, SearXNG's replicas start together, and those that answer in time are merged.
    """

    def __init__(self, sender: Sender, query: Query, legs: Sequence[Leg], deadline: float) -> None:
        self._sender, self._query, self._deadline = sender, query, deadline
        self._order = [leg.endpoint for leg in legs]
        self._waiting = deque(legs)
        self._running: dict[Leg, asyncio.Task[Batch]] = {}
        self._stalled: set[Leg] = set()
        self._events: asyncio.Queue[Leg] = asyncio.Queue()
        """A leg is put here when it stalls and when it ends."""
        self._found: dict[Endpoint, Batch] = {}
        self._empty: dict[Endpoint, Batch] = {}
        self._failures: dict[Endpoint, Failure] = {}

    async def run(self) -> Outcome:
        try:
            while self._goes_on():
                await self._note(await self._events.get())
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)
        return self._outcome()

    def _goes_on(self) -> bool:
        """Start whoever is due, and say whether there is anyone to wait for."""
        punctual = self._running.keys() - self._stalled
        if self._found:
            return any(_together(leg.endpoint, winner) for leg in punctual for winner in self._found)
        if self._empty:  # that is an answer too, so nothing is left to a last resort
            self._waiting = deque(leg for leg in self._waiting if not leg.tries)
        if self._waiting and not punctual and time.monotonic() < self._deadline:
            self._start(first := self._waiting.popleft())
            while self._waiting and _together(first.endpoint, self._waiting[0].endpoint):
                self._start(self._waiting.popleft())
        return bool(self._running)

    def _start(self, leg: Leg) -> None:
        self._running[leg] = task = asyncio.create_task(self._ask(leg))
        task.add_done_callback(lambda _: self._events.put_nowait(leg))

    async def _ask(self, leg: Leg) -> Batch:
        endpoint, provider = leg.endpoint, leg.endpoint.provider
        query = self._query._replace(text=vocabulary.shortened(self._query.text, provider))

        def read(reply: Reply) -> Batch | Call:
            batch = provider.read(endpoint, query, leg.cursor, reply)
            if isinstance(batch, Call):
                return batch
            if leg.cursor.page == provider.last_page:
                batch = batch._replace(next=None)
            if query.text != self._query.text:
                note = f"{provider.name} takes no query this long, so it got the first {len(query.text)} characters."
                batch = batch._replace(notes=(*batch.notes, note))
            return sift.sifted(batch, query, endpoint, reply.call)

        return await self._sender.ask(
            endpoint,
            provider.build(endpoint, query, leg.cursor),
            read,
            self._deadline,
            insist=leg.tries > 0 or len(self._order) == 1,
            on_stall=functools.partial(self._events.put_nowait, leg),
        )

    async def _note(self, leg: Leg) -> None:
        if not (task := self._running.get(leg)):
            return
        endpoint = leg.endpoint
        if not task.done():
            self._stalled.add(leg)
            self._failures[endpoint] = await self._sender.stalled(endpoint)
            return
        del self._running[leg]
        try:
            batch = task.result()
        except PassedOverError as passed:
            self._failures[endpoint] = passed.failure
            if passed.last_resort and leg.tries + 1 < _MOST_TRIES:
                self._waiting.append(leg._replace(tries=leg.tries + 1))
        else:
            self._failures.pop(endpoint, None)
            (self._found if batch.found or leg.final else self._empty)[endpoint] = batch

    def _outcome(self) -> Outcome:
        answers = self._found or self._empty
        chosen = [endpoint for endpoint in self._order if endpoint in answers]
        if chosen and not self._found:  # a page that our own filters emptied is worth paging on from
            chosen = [max(chosen, key=lambda each: (answers[each].dropped, len(answers[each].infoboxes)))]
        for endpoint in self._empty.keys() - chosen:
            self._failures[endpoint] = Failure(endpoint.provider.name, "empty", "no results.", endpoint.replica)
        for leg in () if chosen else self._waiting:
            late = Failure(leg.endpoint.provider.name, "busy", "no time was left to ask it.", leg.endpoint.replica)
            self._failures.setdefault(leg.endpoint, late)
        return Outcome(
            sift.merged([answers[endpoint] for endpoint in chosen]) if chosen else None,
            tuple(self._failures[endpoint] for endpoint in self._order if endpoint in self._failures),
            uuid.uuid4().hex,
            any(endpoint.private for endpoint in chosen),
        )


def _together(one: Endpoint, other: Endpoint) -> bool:
    return one.provider is other.provider and one.settings.searxng_fanout
