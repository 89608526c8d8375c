"""Run the parsers of untrusted bytes in other processes, which have limits, can be killed, and use every core."""

import asyncio
import contextlib
import functools
import gc
import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar, cast

from citelode.core.fairness import FairSlots, Slot, current_call
from citelode.errors import ReadError
from citelode.workers.crashes import report_crash
from citelode.workers.limits import return_freed_memory, usable_cores
from citelode.workers.messages import Job, JobOutcome
from citelode.workers.process import Worker

T = TypeVar("T")

_PROGRAM = "citelode.convert.workers.main"
_MAX_CORES = 16
_MAX_HEAVY_CORES = 4  # each heavy job may take `_MAX_MEMORY_BYTES`
_MAX_OVERDUE_JOBS = 8
_LOOKS_IN_IDLE_TIME = 8  # so a worker outlives its idle time by an eighth at most

# Nearly all web pages are smaller than this, and convert in under a tenth of a second.
_MAX_LIGHT_BYTES = 1_000_000
_OVERDUE_SECONDS = 0.4
# Once a call has a worker on every core, another gives it no speed. So its job waits this long before it starts one.
_PATIENCE_SECONDS = 0.4
# A cancelled light job may run this much longer, since most end sooner than a new worker would start.
_GRACE_SECONDS = 0.2
_BYTES_A_SECOND = 5_000_000  # a rough speed, good enough to let small jobs go first
_DEFAULT_SECONDS = 20

# A table of nothing but tiny cells, the worst honest case, takes about 150 times its size.
_BASE_MEMORY_BYTES = 200_000_000
_MEMORY_FOR_EACH_BYTE = 300
_MAX_MEMORY_BYTES = 2_000_000_000


class WorkerPool:
    """Warm worker processes, shared fairly among clients and calls.

    Light and heavy jobs wait in separate queues, so that no PDF stands in the way of a web page. A light job that turns
    out to be slow gives up its place in the queue and runs on.
    """

    def __init__(self, idle_seconds: float = math.inf) -> None:
        """A worker that has had no job for `idle_seconds` is ended."""
        self._idle_seconds = idle_seconds
        self._size = min(max(usable_cores(), 2), _MAX_CORES)
        """How many light jobs one call can run at once."""
        self._light = _slots_for(self._size)
        self._heavy = _slots_for(min(self._size, _MAX_HEAVY_CORES))
        self._overdue = FairSlots(_MAX_OVERDUE_JOBS)
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        """Those with no job, whether ready or still starting. The one used last is at the end."""
        self._busy: dict[Worker, object] = {}
        """The call that each of the others works for."""
        self._ending: set[Future[None]] = set()
        self._takers: dict[asyncio.Future[None], float] = {}
        self._shrinking: asyncio.TimerHandle | None = None
        self.when_idle: list[Callable[[], None]] = []
        """Called when the last worker has ended for want of work, to drop what else is large and can be made again."""

    def warm(self, count: int = 1) -> None:
        """Start workers until there are `count`, without waiting for them. Those that there are stay for longer."""
        for worker in self._idle[-count:]:
            worker.last_used = time.monotonic()
        while len(self._workers) < count:
            self._start_worker()

    async def run(
        self,
        function: Callable[..., T],
        *arguments: object,
        size: int,
        heavy: bool = False,
        seconds: float | None = _DEFAULT_SECONDS,
    ) -> T:
        """Call a module-level function in a worker. Whatever goes wrong there is a `ReadError`; cancelling stops it.

        `size` is that of the input in bytes, and sets the memory limit. `heavy` is for input whose size says little of
        its cost, such as a PDF. `seconds` counts from when the job has its worker.
        """
        memory_bytes = min(_BASE_MEMORY_BYTES + _MEMORY_FOR_EACH_BYTE * size, _MAX_MEMORY_BYTES)
        job = Job(function, arguments, _MAX_MEMORY_BYTES if heavy else memory_bytes)
        is_light = not heavy and size <= _MAX_LIGHT_BYTES
        slots = self._light if is_light else self._heavy
        async with slots.hold(size / _BYTES_A_SECOND) as slot:
            worker = await self._take(size if is_light else math.inf)
            outcome = await self._run_job(worker, job, seconds, slot if is_light else None)
        if outcome.traceback:
            raise report_crash(outcome.traceback)
        if outcome.error:
            raise outcome.error
        return cast(T, outcome.result)

    async def aclose(self) -> None:
        if self._shrinking:
            self._shrinking.cancel()
        for worker in list(self._workers):
            self._end(worker)
        for gone in list(self._ending):
            await asyncio.shield(asyncio.wrap_future(gone))

    async def _run_job(self, worker: Worker, job: Job, seconds: float | None, light_slot: Slot | None) -> JobOutcome:
        running = asyncio.wrap_future(worker.submit(job))
        self._busy[worker] = current_call()
        running.add_done_callback(functools.partial(self._job_ended, worker))

        def end_if_busy() -> None:
            if not running.done():
                self._end(worker)

        try:
            async with asyncio.timeout(seconds):
                await self._wait_for(running, light_slot)
        except TimeoutError:
            end_if_busy()
            cause = f"converting it timed out after {seconds:g} s"
            raise ReadError(cause, advice="Try another source", kind="timeout") from None
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS if light_slot else 0, end_if_busy)
            raise
        return running.result()

    async def _wait_for(self, running: asyncio.Future[JobOutcome], light_slot: Slot | None) -> None:
        await asyncio.wait([running], timeout=_OVERDUE_SECONDS)
        if running.done():
            return
        if not self._idle:  # so that the next small page need not wait for a worker to start
            self._start_worker()
        making_way = asyncio.create_task(self._make_way(light_slot)) if light_slot else None
        try:
            await asyncio.wait([running])
        finally:
            if making_way:
                making_way.cancel()

    def _job_ended(self, worker: Worker, running: asyncio.Future[JobOutcome]) -> None:
        del self._busy[worker]
        if running.exception() or running.result().retire:
            self._end(worker)
        elif worker in self._workers:
            self._idle.append(worker)
            self._wake_takers()

    async def _make_way(self, light_slot: Slot) -> None:
        """Trade a light slot for one of the overdue jobs', and hold that until cancelled."""
        async with self._overdue.hold():
            light_slot.release()
            await asyncio.Event().wait()

    async def _take(self, cost: float) -> Worker:
        """The first worker to be free, whether it has just started or just finished. The lowest `cost` goes first."""
        patient_until = time.monotonic() + _PATIENCE_SECONDS
        while True:
            worker = next((each for each in reversed(self._idle) if each.started.done()), None)
            if worker is None:
                await self._wait_for_worker(cost, patient_until - time.monotonic())
            elif worker.started.exception() or not worker.is_alive:
                self._end(worker)
                worker.started.result()  # raises if it never started, in which case another would not either
            else:
                self._idle.remove(worker)
                return worker

    async def _wait_for_worker(self, cost: float, patience_seconds: float) -> None:
        loop = asyncio.get_running_loop()
        taker = loop.create_future()
        self._takers[taker] = cost
        waits_for_itself = all(call is current_call() for call in self._busy.values())
        if waits_for_itself and len(self._workers) >= self._size and patience_seconds > 0:
            loop.call_later(patience_seconds, self._wake_takers)
        # Starting a worker costs as much as some thirty pages, so a short burst of jobs should not start one each.
        elif len(self._idle) < min(len(self._takers), self._size // 2):
            self._start_worker()

        def wake_from_thread(_: object) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._wake_takers)

        for worker in self._idle:
            worker.started.add_done_callback(wake_from_thread)
        await taker

    def _wake_takers(self) -> None:
        takers, self._takers = self._takers, {}
        for taker in sorted(takers, key=takers.__getitem__):
            if not taker.done():
                taker.set_result(None)

    def _start_worker(self) -> None:
        worker = Worker(_PROGRAM)
        self._workers.add(worker)
        self._idle.insert(0, worker)
        if not self._shrinking:
            self._shrink_later()

    def _shrink_later(self) -> None:
        self._shrinking = asyncio.get_running_loop().call_later(self._idle_seconds / _LOOKS_IN_IDLE_TIME, self._shrink)

    def _shrink(self) -> None:
        for worker in list(self._idle):
            if time.monotonic() - worker.last_used >= self._idle_seconds:
                self._end(worker)
        if self._workers:
            self._shrink_later()
        else:  # no page has come for a while, so this process also gives back what the last ones took
            self._shrinking = None
            for drop in self.when_idle:
                drop()
            gc.collect()
            return_freed_memory()

    def _end(self, worker: Worker) -> None:
        if worker not in self._workers:
            return
        self._workers.remove(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        gone = worker.end()
        self._ending.add(gone)
        gone.add_done_callback(self._ending.discard)


def _slots_for(cores: int) -> FairSlots:
    """One call can use `cores` slots. One more is kept for another call, and a last one for another client."""
    return FairSlots(cores + 2, reserved=2, reserved_for_clients=1)
