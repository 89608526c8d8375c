"""Drive the evidence stage from async code: its work runs on threads, and the models load meanwhile."""

import asyncio
import dataclasses
import functools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from citelode.arguments.requests import ReadRequest
from citelode.core.budget import largest_fitting, too_small_for_json
from citelode.core.fairness import FairSlots
from citelode.core.meter import Meter
from citelode.core.output import printed
from citelode.core.page import Page
from citelode.evidence.rank.scorers import Scorers
from citelode.evidence.result import Evidence, Verdict
from citelode.evidence.select import loaders_for, model_notes, scorers_of
from citelode.evidence.selection import Assessment, PackOptions, Selection
from citelode.inference.models import Models
from citelode.settings import Settings

T = TypeVar("T")

_THREADS = 2  # more would rank no faster, and each would take the interpreter lock from the event loop
_POLL_SECONDS = 0.02
_OVERTIME_SECONDS = 2.5  # how long after the deadline the models may still run, before keywords alone rank
_MIN_JSON_PASSAGE_CHARS = 200
_BUDGET_STEPS = 16  # each try packs anew, so the search for a budget is coarse


class RankingThreads:
    """A client's threads for ranking, shared fairly among its calls, and the models that they use."""

    def __init__(self, settings: Settings) -> None:
        self.models = Models(settings)
        self._executor = ThreadPoolExecutor(_THREADS, "citelode-evidence")
        self._slots = FairSlots(_THREADS)

    async def run(self, work: Callable[[], T]) -> T:
        """If this is cancelled, work that has not started never does."""
        slot = await self._slots.acquire()
        running = asyncio.get_running_loop().run_in_executor(self._executor, work)

        def finished(future: "asyncio.Future[T]") -> None:
            slot.release()
            if not future.cancelled():
                future.exception()  # taken, since a cancelled caller never looks at it

        running.add_done_callback(finished)
        return await asyncio.shield(running)  # a thread cannot be interrupted, and holds its slot until it ends

    async def aclose(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        self.models.close()


class Ranking:
    """The ranking of one question's pages."""

    def __init__(
        self,
        question: str,
        threads: RankingThreads,
        meter: Meter,
        *,
        expect: str = "",
        more_queries: Sequence[str] = (),
        wait_for_model: bool,
    ) -> None:
        """Without `wait_for_model`, a model that has yet to be downloaded is done without."""
        self.selection = Selection(question, more_queries, expect)
        self._threads = threads
        self._meter = meter
        self._wait_for_model = wait_for_model
        self._loaders = loaders_for(self.selection.queries, threads.models)
        for loader in self._loaders:
            loader.start()

    async def run(self, work: Callable[[], T]) -> T:
        """Do other work for this question on the ranking threads."""
        return await self._threads.run(work)

    async def add(self, page: Page, search_rank: int, *, key: str | None = None, whole_page: bool = False) -> None:
        """As `Selection.add`."""
        await self._threads.run(lambda: self.selection.add(page, search_rank, key=key, whole_page=whole_page))

    async def assess(self, deadline: float, max_chars: int | None = None) -> Assessment:
        """Rank and judge the pages so far. Asking again costs only what new pages bring into the pool."""
        await self._models_loaded(deadline)
        cancelled = threading.Event()
        scorers = scorers_of(self._threads.models, cancelled)
        # A download of the models, which a caller chose to wait for, does not count against the deadline.
        seconds_left = max(deadline - time.monotonic(), 0) + _OVERTIME_SECONDS
        try:
            async with asyncio.timeout(seconds_left):
                return await self._threads.run(lambda: self._assess_unless_cancelled(scorers, max_chars))
        except TimeoutError:
            pass
        finally:
            cancelled.set()
        return await self._threads.run(lambda: self.selection.assess(Scorers(), max_chars))

    async def verdict(self, deadline: float) -> Verdict:
        return (await self.assess(deadline)).judgement.verdict

    async def pack(self, options: PackOptions, deadline: float, write: Callable[[Evidence], str] = str) -> Evidence:
        """The evidence in the pages so far, such that `write` prints it within the budget."""
        await self._models_loaded(deadline)  # which the meter does not count as ranking
        with self._meter.timing("rank"):
            assessment = await self.assess(deadline, options.max_chars)
            notes = [*model_notes(assessment, self._loaders), *options.notes]
            return await self._threads.run(
                lambda: self._fitted(assessment, dataclasses.replace(options, notes=notes), write)
            )

    async def pack_for_reading(self, request: ReadRequest, notes: Sequence[str], deadline: float) -> Evidence:
        """For `read_page`, whose default `max_chars` is only a ceiling, and whose passages show their offsets."""
        asked_for = None if request.max_chars == ReadRequest.max_chars else request.max_chars
        options = PackOptions(max_chars=asked_for, ceiling=request.max_chars, notes=notes, offsets=True)
        return await self.pack(options, deadline, functools.partial(printed, format=request.format))

    def _assess_unless_cancelled(self, scorers: Scorers, max_chars: int | None) -> Assessment:
        try:
            return self.selection.assess(scorers, max_chars)
        except CancelledError:  # of `concurrent.futures`, which asyncio would take for its own
            raise TimeoutError from None

    def _fitted(self, assessment: Assessment, options: PackOptions, write: Callable[[Evidence], str]) -> Evidence:
        """Text always fits its budget. JSON is longer, so it may need to be packed within a smaller one."""
        budget = options.max_chars or options.ceiling

        def packed_within(steps: int) -> Evidence:
            chars = max(budget * steps // _BUDGET_STEPS, 1)
            smaller = dataclasses.replace(options, ceiling=chars, max_chars=chars if options.max_chars else None)
            return self.selection.pack(assessment, smaller)

        evidence = largest_fitting(packed_within, _BUDGET_STEPS, budget, least=0, write=write)
        if evidence is None:
            raise too_small_for_json(len(write(packed_within(0))) + _MIN_JSON_PASSAGE_CHARS)
        return evidence

    async def _models_loaded(self, deadline: float) -> None:
        for loader in self._loaders:
            # By polling, because a waiting thread cannot be cancelled and would hold up the program's exit.
            while loader.loading and (self._wait_for_model or (loader.on_disk and time.monotonic() < deadline)):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
