"""Drive the evidence stage from async code: its work runs on threads, and the models load meanwhile."""

import asyncio
import dataclasses
import functools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from citelode.arguments.requests import DEFAULT_READ_CHARS, ReadRequest
from citelode.core.budget import DEFAULT_MAX_BYTES, largest_fitting, too_small_for_json
from citelode.core.fairness import FairSlots, as_call
from citelode.core.meter import Meter
from citelode.core.output import printed
from citelode.core.page import Page
from citelode.evidence.findings import Assessment
from citelode.evidence.pack.options import PackOptions
from citelode.evidence.rank.scorers import Scorers
from citelode.evidence.result import Evidence
from citelode.evidence.select import loaders_for, model_notes, scorers_of
from citelode.evidence.selection import Selection, pool_size_for
from citelode.inference.models import Models
from citelode.settings import Settings

T = TypeVar("T")

_THREADS = 2  # in each lane. More would rank no faster, and each would take the interpreter lock from the event loop
# A call that has had to wait this long for the models gets less of them, which lets the queue catch up.
# An agent that asks half a dozen questions at once stays under the first.
_SMALL_POOL_AFTER_SECONDS = 1
_KEYWORDS_AFTER_SECONDS = 2
_SMALL_POOL = 18  # half the work, for two answers in a hundred. Twelve is hardly better than keywords
_BUSY = "Citelode is busy"
_POLL_SECONDS = 0.02
_OVERTIME_SECONDS = 2.5  # how long after the deadline the models may still run, before keywords alone rank
_MIN_JSON_PASSAGE_CHARS = 200
_BUDGET_STEPS = 16  # each try packs anew, so the search for a budget is coarse


class RankingThreads:
    """A client's threads for ranking, and the models that they use.

    There are two lanes. Pages are chunked in one, where a small call passes the large ones. Answers are ranked and
    packed in the other, first come first served, so that a call that is nearly done never waits for a newcomer.
    """

    def __init__(self, settings: Settings) -> None:
        self.models = Models(settings)
        self._executor = ThreadPoolExecutor(2 * _THREADS, "citelode-evidence")
        self._page_slots = FairSlots(_THREADS)
        self._answer_slots = FairSlots(_THREADS)

    async def run(self, work: Callable[[], T]) -> T:
        """If this is cancelled, work that has not started never does."""
        return await self._run(work, self._page_slots)

    async def answer(self, work: Callable[[], T]) -> T:
        """As `run`, in the lane for answers."""
        with as_call():  # what the call has used before does not set it back. Clients still take turns
            return await self._run(work, self._answer_slots)

    async def aclose(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)

    async def _run(self, work: Callable[[], T], slots: FairSlots) -> T:
        slot = await slots.acquire()
        running = asyncio.get_running_loop().run_in_executor(self._executor, work)

        def finished(future: "asyncio.Future[T]") -> None:
            slot.release()
            if not future.cancelled():
                future.exception()  # taken, since a cancelled caller never looks at it

        running.add_done_callback(finished)
        return await asyncio.shield(running)  # a thread cannot be interrupted, and holds its slot until it ends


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
        parts: Sequence[str] = (),
        wait_for_model: bool,
    ) -> None:
        """Without `wait_for_model`, a model is done without while it downloads, or while its queue is long."""
        self.selection = Selection(question, more_queries, expect, parts)
        self._threads = threads
        self._meter = meter
        self._has_expect = bool(expect)
        self._wait_for_model = wait_for_model
        self._loaders = loaders_for(self.selection.queries, threads.models)
        for loader in self._loaders:
            loader.start()

    async def run(self, work: Callable[[], T]) -> T:
        """Do other work for this question on the ranking threads."""
        return await self._threads.run(work)

    async def add(
        self, page: Page, search_rank: int, *, key: str | None = None, whole_page: bool = False, named: bool = False
    ) -> None:
        """As `Selection.add`."""
        await self._threads.run(
            lambda: self.selection.add(page, search_rank, key=key, whole_page=whole_page, named=named)
        )

    async def assess(self, deadline: float, max_chars: int | None = None) -> Assessment:
        """Rank and judge the pages so far. Asking again costs only what new pages bring into the pool."""
        return await self._with_assessment(lambda assessment, _: assessment, deadline, max_chars)

    async def pack(self, options: PackOptions, deadline: float, write: Callable[[Evidence], str] = str) -> Evidence:
        """The evidence in the pages so far, such that `write` prints it within the budget."""

        def packed(assessment: Assessment, notes: Sequence[str]) -> Evidence:
            return self._fitted(assessment, dataclasses.replace(options, notes=[*notes, *options.notes]), write)

        await self._models_loaded(deadline)  # which the meter does not count as ranking
        with self._meter.timing("rank"):
            return await self._with_assessment(packed, deadline, options.max_chars)

    async def pack_for_reading(self, request: ReadRequest, notes: Sequence[str], deadline: float) -> Evidence:
        """For `read_page`, whose default `max_chars` is only a ceiling, and whose passages show their offsets."""
        options = PackOptions(max_chars=request.max_chars, ceiling=DEFAULT_READ_CHARS, notes=notes, offsets=True)
        return await self.pack(options, deadline, functools.partial(printed, format=request.format))

    async def _with_assessment(
        self, use: Callable[[Assessment, Sequence[str]], T], deadline: float, max_chars: int | None
    ) -> T:
        """Assess as well as the load and the deadline allow, and `use` that and the notes on it in the same turn."""
        await self._models_loaded(deadline)
        asked_at = time.monotonic()
        out_of_time = threading.Event()
        scorers = scorers_of(self._threads.models, out_of_time)

        def work() -> T:
            waited = 0 if self._wait_for_model else time.monotonic() - asked_at
            assessment = self._assessed(scorers, pool_size_for(max_chars), waited)
            return use(assessment, self._notes_on(assessment, pool_size_for(max_chars), waited))

        # A download of the models, which a caller chose to wait for, does not count against the deadline.
        seconds_left = max(deadline - asked_at, 0) + _OVERTIME_SECONDS
        timer = asyncio.get_running_loop().call_later(seconds_left, out_of_time.set)
        try:
            return await self._threads.answer(work)
        finally:
            timer.cancel()
            out_of_time.set()

    def _assessed(self, scorers: Scorers, pool_size: int, waited: float) -> Assessment:
        if waited > _KEYWORDS_AFTER_SECONDS:
            return self.selection.assess(Scorers(), pool_size)
        return self.selection.assess(scorers, _SMALL_POOL if waited > _SMALL_POOL_AFTER_SECONDS else pool_size)

    def _notes_on(self, assessment: Assessment, pool_size: int, waited: float) -> list[str]:
        """They go by what was done, since a call that waited long may have been ranked in full on an earlier turn."""
        if assessment.is_reranked:
            return [f"fewer passages were ranked: {_BUSY}"] if self.selection.pool_size < pool_size else []
        cause = _BUSY if waited > _KEYWORDS_AFTER_SECONDS else "there was no time left for the models"
        return model_notes(assessment, self._loaders, cause, has_expect=self._has_expect)

    def _fitted(self, assessment: Assessment, options: PackOptions, write: Callable[[Evidence], str]) -> Evidence:
        """Text always fits its budget. JSON may need a smaller one, and so may a wide script by default."""
        budget = options.max_chars or options.ceiling or DEFAULT_MAX_BYTES

        def packed_within(steps: int) -> Evidence:
            chars = max(budget * steps // _BUDGET_STEPS, 1)
            smaller = dataclasses.replace(options, ceiling=chars, max_chars=chars if options.max_chars else None)
            return self.selection.pack(assessment, smaller)

        def measured(evidence: Evidence) -> str:
            text = write(evidence)
            return text if options.max_chars else text.encode().decode("latin-1")  # a character for each byte

        evidence = largest_fitting(packed_within, _BUDGET_STEPS, budget, least=0, write=measured)
        if evidence is None:
            raise too_small_for_json(len(write(packed_within(0))) + _MIN_JSON_PASSAGE_CHARS)
        return evidence

    async def _models_loaded(self, deadline: float) -> None:
        for loader in self._loaders:
            loader.start()  # again, in case its process has ended since the call began
            # By polling, because a waiting thread cannot be cancelled and would hold up the program's exit.
            while loader.loading and (self._wait_for_model or (loader.on_disk and time.monotonic() < deadline)):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
