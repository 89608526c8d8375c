"""Each of the workers' limits holds at its stated value. The clock stands still until a test moves it."""

import asyncio
import os
import sys
import time
from concurrent.futures import Future

import pytest

from citelode import ReadError
from citelode.convert.workers import pool as pool_module
from citelode.convert.workers.pool import WorkerPool
from citelode.core.fairness import as_call
from citelode.workers.messages import JobOutcome

pytestmark = pytest.mark.anyio
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this limit")
MB = 1_000_000


class Bench:
    """A pool whose workers start at once, and whose jobs end only when the test says so."""

    def __init__(self, monkeypatch):
        self.workers = []
        self._tasks = []
        self._now = time.monotonic()
        self._monkeypatch = monkeypatch
        monkeypatch.setattr(time, "monotonic", lambda: self._now)
        monkeypatch.setattr(pool_module, "Worker", lambda program: StandInWorker(self.workers))
        self.use_cores(2)

    def use_cores(self, count):
        self._monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(count), raising=False)
        self._monkeypatch.setattr(os, "cpu_count", lambda: count)
        self.pool = WorkerPool(idle_seconds=80)

    @property
    def running(self):
        return [worker.job for worker in self.workers if worker.job]

    async def start(self, count=1, *, size=10, **options):
        """Start jobs as part of the current call, and return the last one's task."""
        self._tasks += [asyncio.create_task(self.pool.run(print, size, size=size, **options)) for _ in range(count)]
        await self.wait(0)
        return self._tasks[-1]

    async def wait(self, seconds):
        self._now += seconds
        for _ in range(200):  # enough turns of the loop for all that is due
            await asyncio.sleep(0)

    async def aclose(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.pool.aclose()


class StandInWorker:
    is_alive = True
    job = None

    def __init__(self, workers):
        self.started = done(None)
        self.last_used = time.monotonic()
        self._workers = workers
        workers.append(self)

    def submit(self, job):
        self.job, self._outcome, self.last_used = job, Future(), time.monotonic()
        return self._outcome

    def finish(self):
        if self.job:
            self.job = None
            self._outcome.set_result(JobOutcome())

    def end(self):
        self._workers.remove(self)
        self.finish()
        return done(None)


def done(result):
    future = Future()
    future.set_result(result)
    return future


@pytest.fixture
async def bench(monkeypatch):
    bench = Bench(monkeypatch)
    yield bench
    await bench.aclose()
    monkeypatch.undo()


@pytest.mark.parametrize(("job", "at_once"), [({"size": MB}, 16), ({"size": MB + 1}, 4), ({"heavy": True}, 4)], ids=str)
async def test_one_call_on_a_large_machine_runs_16_pages_or_4_documents(bench, job, at_once):
    bench.use_cores(64)
    await bench.start(40, **job)
    assert len(bench.running) == at_once


async def test_a_slow_page_gives_up_its_place_and_eight_can(bench):
    await bench.start(30, seconds=None)
    await bench.wait(0.39)
    assert len(bench.running) == 2
    await bench.wait(0.02)
    assert len(bench.running) > 2
    for _ in range(30):
        await bench.wait(0.41)
    assert len(bench.running) == 2 + 8


async def test_a_call_with_a_worker_on_each_core_waits_before_it_starts_another(bench, monkeypatch):
    monkeypatch.setattr(pool_module, "_OVERDUE_SECONDS", 600)
    await bench.start(2)
    await bench.start(heavy=True)
    await bench.wait(0.39)
    assert len(bench.running) == 2
    await bench.wait(0.02)
    assert len(bench.running) == 3


@pytest.mark.parametrize(("size", "goes_first"), [(400_000, True), (600_000, False)])
async def test_a_new_calls_page_counts_as_a_second_for_five_megabytes(bench, size, goes_first):
    """It is weighed against a call whose page took 0.1 s. The two wait for the last slot that one client can have."""
    for _ in range(2):
        with as_call():
            await bench.start()
    with as_call():
        await bench.start(size=1)
        await bench.start(size=2)
    with as_call():
        await bench.start(size=size)
    await bench.wait(0.1)
    next(worker for worker in bench.workers if worker.job.arguments == (1,)).finish()
    await bench.wait(0)
    assert ((size,) in [job.arguments for job in bench.running]) == goes_first


async def test_a_job_has_20_seconds(bench):
    task = await bench.start()
    await bench.wait(19.9)
    assert not task.done()
    await bench.wait(0.2)
    assert task.exception().kind == "timeout"
    assert not bench.running


async def test_a_cancelled_page_gets_a_moment_to_end_by_itself(bench):
    (await bench.start()).cancel()
    await bench.wait(0)
    await bench.wait(0.19)
    assert bench.running
    await bench.wait(0.02)
    assert not bench.workers


async def test_each_worker_ends_once_it_has_had_no_job_for_the_idle_time(bench):
    await bench.start(2, seconds=None)
    first, second = bench.workers
    first.finish()
    await bench.wait(0)
    await bench.wait(79)
    assert bench.workers == [first, second]
    await bench.wait(11)
    assert first not in bench.workers
    assert second.job  # however long its job takes


@pytest.mark.parametrize(
    ("job", "megabytes"), [({"size": 0}, 200), ({"size": MB}, 500), ({"size": 9 * MB}, 2000), ({"heavy": True}, 2000)]
)
async def test_a_jobs_memory_follows_its_size(bench, job, megabytes):
    await bench.start(**job)
    assert bench.running[0].memory_bytes == megabytes * MB


@pytest.fixture
async def pool():
    pool = WorkerPool()
    yield pool
    await pool.aclose()


@linux
async def test_a_librarys_own_error_near_the_limit_is_told_as_too_large(pool):
    for megabytes, kind in [(120, "crash"), (180, "too_large")]:
        with pytest.raises(ReadError) as raised:
            await pool.run(exec, f"int(len(b'x' * {megabytes * MB}) * [].pop())", {}, size=0, seconds=None)
        assert raised.value.kind == kind


@linux
async def test_a_worker_that_keeps_400_megabytes_is_replaced(pool, monkeypatch):
    monkeypatch.setattr(pool_module, "_OVERDUE_SECONDS", 600)  # or a spare worker might get the next job
    first = await pool.run(os.getpid, size=0)
    for megabytes, stays in [(200, True), (400, False)]:
        await pool.run(exec, f"import sys; sys.kept = b'x' * {megabytes * MB}", {}, size=0, heavy=True, seconds=None)
        assert (await pool.run(os.getpid, size=0) == first) == stays
