"""Get one result page from the first endpoint that has it, as a hedged request."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from citelode.core.fairness import current_client
from citelode.core.tasks import cancel_all
from citelode.search import fusion
from citelode.search.filtering import filtered
from citelode.search.provider import Cursor, Endpoint, ResultPage
from citelode.search.query import Query
from citelode.search.query_text import shortened_for
from citelode.search.results import Failure
from citelode.search.sender import PassedOverError, Senders
from citelode.upstream.messages import HttpReply, HttpRequest

# How often an endpoint that was passed over is asked again, as a last resort, when no other has answered.
_MAX_RETRIES = 2


class Attempt(NamedTuple):
    """An endpoint to ask, and the page to ask it for."""

    endpoint: Endpoint
    cursor: Cursor = Cursor()
    continues_list: bool = False
    """If so, an empty page is the end of the list, and no reason to ask elsewhere."""
    retries: int = 0


class HedgeOutcome(NamedTuple):
    """A result page, or None if no endpoint answered, with the endpoints that were passed over."""

    page: ResultPage | None
    failures: tuple[Failure, ...] = ()
    id: str = ""
    """Names this very answer, so that the pages after it are never mixed with those after another."""
    private: bool = False
    """Whether it must stay in this process's memory."""
    reserved_for: str | None = None
    """The client who asked, if the provider's terms keep the page from everyone else."""
    cached: bool = False


class HedgedRequest:
    """The request for one result page, across the endpoints that can serve it.

    One is asked at a time, and the next as soon as that one fails, finds nothing or stalls. A stalled endpoint runs
    on, and the first page with results wins. Replicas that fan out start together, and all that answer within their
    timeout are merged.
    """

    def __init__(self, senders: Senders, query: Query, attempts: Sequence[Attempt], deadline: float) -> None:
        self._senders = senders
        self._query = query
        self._deadline = deadline
        self._order = [attempt.endpoint for attempt in attempts]
        self._waiting = deque(attempts)
        self._running: dict[Attempt, asyncio.Task[ResultPage]] = {}
        self._stalled: set[Attempt] = set()
        # An attempt is put here when it stalls, and when it ends.
        self._events: asyncio.Queue[Attempt] = asyncio.Queue()
        self._good_pages: dict[Endpoint, ResultPage] = {}
        self._empty_pages: dict[Endpoint, ResultPage] = {}
        self._failures: dict[Endpoint, Failure] = {}

    async def run(self) -> HedgeOutcome:
        try:
            self._start_next()
            while self._worth_waiting():
                await self._record_event(await self._events.get())
                self._start_next()
        finally:
            await cancel_all(*self._running.values())
        return self._outcome()

    def _worth_waiting(self) -> bool:
        if not self._good_pages:
            return bool(self._running)
        return any(_fan_out(attempt.endpoint, winner) for attempt in self._running for winner in self._good_pages)

    def _start_next(self) -> None:
        """Start the next attempt, with its fellow replicas, if it is due."""
        if self._empty_pages:  # that is an answer too, so no last resort is needed
            self._waiting = deque(attempt for attempt in self._waiting if not attempt.retries)
        on_time = self._running.keys() - self._stalled
        if self._good_pages or on_time or not self._waiting or time.monotonic() >= self._deadline:
            return
        first = self._waiting.popleft()
        self._start(first)
        while self._waiting and _fan_out(first.endpoint, self._waiting[0].endpoint):
            self._start(self._waiting.popleft())

    def _start(self, attempt: Attempt) -> None:
        task = self._running[attempt] = asyncio.create_task(self._ask(attempt))
        task.add_done_callback(lambda _: self._events.put_nowait(attempt))

    async def _ask(self, attempt: Attempt) -> ResultPage:
        endpoint = attempt.endpoint
        provider = endpoint.provider
        query = self._query if provider.self_hosted else self._query.public
        notes = []
        if query.text != self._query.text:
            notes.append(f"Private addresses were left out of the query for {provider.name}.")
        text = shortened_for(provider, query.text)
        if text != query.text:
            notes.append(f"{provider.name} takes no query this long, so it got the first {len(text)} characters.")
        query = query._replace(text=text)

        def read(reply: HttpReply) -> ResultPage | HttpRequest:
            page = provider.read(endpoint, query, attempt.cursor, reply)
            if isinstance(page, HttpRequest):
                return page
            if attempt.cursor.page == provider.last_page:
                page = replace(page, next=None)
            return filtered(page, self._query, endpoint, reply.request, notes)

        return await self._senders[endpoint].ask(
            provider.build(endpoint, query, attempt.cursor),
            read,
            self._deadline,
            last_resort=attempt.retries > 0 or len(self._order) == 1,
            is_search=True,
            on_stall=lambda: self._events.put_nowait(attempt),
        )

    async def _record_event(self, attempt: Attempt) -> None:
        task = self._running.get(attempt)
        if task is None:  # it stalled and ended, and the first of those two events found it done
            return
        if task.done():
            del self._running[attempt]
            self._record_result(attempt, task)
        elif len(self._order) > 1 and attempt.endpoint.settings.eager_search:  # else a stall changes nothing
            self._stalled.add(attempt)
            self._failures[attempt.endpoint] = await self._senders[attempt.endpoint].record_stall()

    def _record_result(self, attempt: Attempt, task: asyncio.Task[ResultPage]) -> None:
        endpoint = attempt.endpoint
        try:
            page = task.result()
        except PassedOverError as error:
            self._failures[endpoint] = error.failure
            if error.last_resort and attempt.retries < _MAX_RETRIES:
                self._waiting.append(attempt._replace(retries=attempt.retries + 1))
            return
        self._failures.pop(endpoint, None)
        if page.has_results or attempt.continues_list:
            self._good_pages[endpoint] = page
        else:
            self._empty_pages[endpoint] = page

    def _outcome(self) -> HedgeOutcome:
        pages = self._chosen_pages()
        for endpoint in self._empty_pages.keys() - pages.keys():
            self._failures[endpoint] = endpoint.failure("empty", "no results")
        if not pages:
            for endpoint in (attempt.endpoint for attempt in self._waiting):
                self._failures.setdefault(endpoint, endpoint.failure("busy", "no time was left to ask it"))
        return HedgeOutcome(
            page=fusion.merged_pages(list(pages.values())) if pages else None,
            failures=tuple(self._failures[endpoint] for endpoint in self._order if endpoint in self._failures),
            id=secrets.token_hex(16),
            private=any(endpoint.private for endpoint in pages),
            reserved_for=current_client() if any(endpoint.provider.single_user for endpoint in pages) else None,
        )

    def _chosen_pages(self) -> dict[Endpoint, ResultPage]:
        """Every page with results, in the endpoints' order. Failing that, the most useful empty one."""
        pages = self._good_pages or self._empty_pages
        chosen = sorted(pages, key=self._order.index)
        if chosen and not self._good_pages:
            # A page that our own filters emptied is worth paging on from.
            chosen = [max(chosen, key=lambda endpoint: (pages[endpoint].dropped, len(pages[endpoint].infoboxes)))]
        return {endpoint: pages[endpoint] for endpoint in chosen}


def _fan_out(one: Endpoint, other: Endpoint) -> bool:
    return one.fan_out and one.provider is other.provider
