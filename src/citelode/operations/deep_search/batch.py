"""Read one batch into the ranking, several candidates at once, until all are in or the waiting rule says to stop."""

import asyncio
import dataclasses
import logging
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable

from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.evidence.verdict import ANSWERED_CONFIDENCE
from citelode.fetch.results import PageCopy
from citelode.operations.deep_search.source import Batch, Call, Candidate, Failure
from citelode.operations.deep_search.waiting import (
    FIRST_LOOK_SECONDS,
    LULL_SECONDS,
    confidence_in_hand,
    seconds_to_wait,
)
from citelode.operations.explore.addresses import scope_for

_log = logging.getLogger(__name__)

_MIN_SECONDS_FOR_A_SPARE = 1.0  # with less time left, it would be asked for and then given up


class BatchReader:
    """The reading of one batch. Whatever a page does, from its download to its chunks, costs only that page.

    `read` and `failures` are true at any time, also after `run` was cancelled.
    """

    def __init__(self, batch: Batch, call: Call) -> None:
        self.read: dict[Candidate, Page] = {}
        self.failures: list[Failure] = []
        self.oldest_copy = 0.0
        """In seconds."""
        self._batch = batch
        self._call = call
        self._queued = deque(batch.candidates)
        self._spares = deque(batch.spares)
        self._running: dict[asyncio.Task[None], Candidate] = {}
        self._arrived: set[Candidate] = set()  # in hand, although perhaps still waiting for a ranking thread
        self._replaced: set[Candidate] = set()
        self._previewed: set[Candidate] = set()

    async def run(self, report: Callable[[int], Awaitable[None]]) -> None:
        """`report` is told how many candidates are left, whenever one is done."""
        began = time.monotonic()
        next_look = first_look = math.inf if self._batch.wait_for_all else began + FIRST_LOOK_SECONDS
        try:
            while self._queued or self._running:
                if await self._wait_for_one(until=min(next_look, self._batch.deadline)):
                    await report(len(self._running) + len(self._queued))
                    next_look = max(first_look, time.monotonic() + LULL_SECONDS)
                    continue
                if time.monotonic() >= self._batch.deadline:
                    break
                next_look = began + await self._seconds_to_wait()
                if time.monotonic() >= next_look:
                    break
            await self._finish_arrived()
        finally:
            await self._give_up_the_rest()
        await self._rank_previews([])

    async def _wait_for_one(self, until: float) -> bool:
        """Start what may start, and say whether any candidate was done in time."""
        slow = len(self._replaced.intersection(self._running.values()))
        while self._queued and len(self._running) < self._call.settings.fetch_workers + slow:
            candidate = self._queued.popleft()
            self._running[asyncio.create_task(self._read(candidate))] = candidate

        done, _ = await asyncio.wait(
            self._running, timeout=until - time.monotonic(), return_when=asyncio.FIRST_COMPLETED
        )
        for task in done:
            del self._running[task]
            task.result()  # an error that is not the page's own fails the call
        return bool(done)

    async def _read(self, candidate: Candidate) -> None:
        try:
            page = await candidate.read()
            if isinstance(page, PageCopy):
                self.oldest_copy = max(self.oldest_copy, page.age)
                page = page.page
            if page:
                self._arrived.add(candidate)
                preview = candidate.preview
                page = dataclasses.replace(page, title=page.title or preview.title, date=page.date or preview.date)
                if not await self._rank(candidate, page):
                    raise ReadError("it could not be ranked, which is a bug", kind="crash")
                self.read[candidate] = page
        except ReadError as error:
            self.failures.append(Failure(candidate, error))
            self._replace(candidate)

    async def _rank(self, candidate: Candidate, page: Page) -> bool:
        whole_page = page.kind != "snippet" and scope_for(str(candidate.location)) == "page"
        try:
            await self._call.ranking.add(
                page, candidate.rank, key=str(candidate.location), whole_page=whole_page, named=candidate.is_named
            )
        except Exception:
            _log.exception("A page could not be ranked")
            return False
        return True

    async def _rank_previews(self, missing: list[Candidate]) -> None:
        """Let a provider's text stand in for each page that is missing or has failed."""
        for candidate in [*missing, *(failure.candidate for failure in self.failures)]:
            if candidate.preview.markdown and candidate not in self._previewed:
                self._previewed.add(candidate)
                await self._rank(candidate, candidate.preview)

    async def _seconds_to_wait(self) -> float:
        """Look at the evidence so far. While it does not answer, spares are read beside the slow candidates."""
        missing = [each for each in (*self._running.values(), *self._queued) if each not in self._arrived]
        await self._rank_previews(missing)
        ranking = self._call.ranking
        assessment = await ranking.assess(min(self._batch.deadline, self._call.deadline))
        confidence = confidence_in_hand(assessment, ranking.selection.question, self.read, missing)
        if confidence <= ANSWERED_CONFIDENCE and self._replaced.isdisjoint(missing):
            for candidate in missing:
                self._replace(candidate)
        return seconds_to_wait(confidence, len(missing) / len(self._batch.candidates))

    def _replace(self, candidate: Candidate) -> None:
        has_time = time.monotonic() < self._batch.deadline - _MIN_SECONDS_FOR_A_SPARE
        if self._spares and has_time and candidate not in self._replaced:
            self._replaced.add(candidate)
            self._queued.append(self._spares.popleft())

    async def _finish_arrived(self) -> None:
        """A page that has arrived is not one of the slow ones, so its ranking is waited for."""
        arrived = [task for task, candidate in self._running.items() if candidate in self._arrived]
        if arrived:
            await asyncio.wait(arrived, timeout=max(self._batch.deadline - time.monotonic(), LULL_SECONDS))

    async def _give_up_the_rest(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        given_up = [candidate for task, candidate in self._running.items() if task.cancelled()]
        too_slow = ReadError("too slow, not waited for", kind="timeout")
        self.failures += [Failure(candidate, too_slow) for candidate in [*given_up, *self._queued]]
