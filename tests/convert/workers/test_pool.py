"""Documents are converted in processes that have limits and can be ended."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from citelode import ReadError
from citelode.convert.workers.pool import WorkerPool
from citelode.core.fairness import as_call, as_client
from support.documents import FACT, article, pdf
from support.programs import command_line, descendants, eventually, is_alive
from support.site import Reply

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")]


@pytest.fixture
def workers():
    """Lists this test's workers. A client that an earlier test never closed may still have one."""

    def running():
        return {pid for pid in descendants(os.getpid()) if "citelode.convert.workers.main" in command_line(pid)}

    earlier = running()
    return lambda: running() - earlier


@pytest.fixture
def no_spare(monkeypatch):
    """On a busy machine any job can be overdue, which starts a spare worker."""
    monkeypatch.setattr("citelode.convert.workers.pool._OVERDUE_SECONDS", 600)


@pytest.fixture
async def stuck(web, site, workers, no_spare):
    """A read whose worker has stopped, as it would on a document that never ends, and that worker."""
    url = site.add("/a.pdf", Reply(pdf([FACT]), type="application/pdf"))
    await web.read(url)
    (worker,) = workers()
    os.kill(worker, signal.SIGSTOP)
    reading = asyncio.create_task(web.read(url, refresh=True))
    await asyncio.to_thread(eventually, lambda: not web._workers._idle)  # the job has been handed to it
    assert FACT in str(await web.read(site.add("/small", article())))  # others are not held up
    return reading, worker, url


async def test_giving_up_ends_the_worker(stuck, workers):
    reading, worker, _ = stuck
    reading.cancel()
    await asyncio.to_thread(eventually, lambda: worker not in workers())
    assert reading.cancelled()


async def test_a_workers_death_costs_one_read(web, stuck):
    reading, worker, url = stuck
    os.kill(worker, signal.SIGKILL)
    with pytest.raises(ReadError, match="conversion crashed"):
        await reading
    assert FACT in str(await web.read(url, refresh=True))


async def test_even_a_small_page_goes_to_a_worker_which_ends_with_the_client(connect, site, workers, no_spare):
    web = connect()
    for path in ("/a", "/b"):
        assert FACT in str(await web.read(site.add(path, article())))
    assert len(workers()) == 1
    await web.aclose()
    assert not workers()


async def test_a_workers_error_comes_back_whole(web, site):
    with pytest.raises(ReadError, match="scanned"):
        await web.read(site.add("/", Reply(pdf([]), type="application/pdf")))


async def test_a_page_that_eats_memory_is_stopped(web, site):
    bomb = "<p>" + "".join(f"<b a={n}>" for n in range(3000)) + "</p>" + "<p>x" * 3000
    reading = await web.read(site.add("/bomb", bomb), more_urls=[site.add("/", article())])
    assert "memory" in reading.excerpts[0].error
    assert FACT in reading.excerpts[1].text


@pytest.fixture
async def pool():
    pool = WorkerPool()
    yield pool
    await pool.aclose()


async def test_each_way_in_which_a_job_fails_is_a_read_error(pool, caplog):
    failures = [
        ((int, "a page's words"), "crash"),
        ((bytearray, 900_000_000), "too_large"),
        ((bytes, 70_000_000), "too_large"),
        ((re.match, "(a+)+$", "a" * 99 + "b"), "timeout"),
    ]
    for job, kind in failures:
        with pytest.raises(ReadError) as raised:
            await pool.run(*job, size=10, seconds=0.2 if kind == "timeout" else 20)
        assert raised.value.kind == kind
    assert await pool.run(print, "this must not reach the pipe", size=10) is None
    assert re.search(r"(?s)Traceback.*ValueError", caplog.text)
    assert "words" not in caplog.text


async def test_where_the_kernel_has_no_limit_on_memory_the_parent_keeps_it(pool, workers, no_spare, monkeypatch):
    """As on Windows and macOS. The job lifts Linux's own limit."""
    monkeypatch.setattr("citelode.workers.process._KERNEL_LIMITS_MEMORY", False)
    lift = "import resource as r, sys, time; r.setrlimit(r.RLIMIT_DATA, (r.getrlimit(r.RLIMIT_DATA)[1],) * 2)"
    await pool.run(exec, f"{lift}; kept = b'x' * 150_000_000; time.sleep(0.2)", {}, size=0, seconds=None)
    with pytest.raises(ReadError, match="more than the 200 MB"):
        await pool.run(exec, f"{lift}; kept = b'x' * 300_000_000; time.sleep(600)", {}, size=0, seconds=120)
    await asyncio.to_thread(eventually, lambda: not workers())


async def test_endless_jobs_hold_up_neither_another_client_nor_a_small_page(workers, monkeypatch):
    monkeypatch.setattr("citelode.convert.workers.pool._MAX_CORES", 2)
    pool, endless = WorkerPool(), []
    for heavy in [True] * 20 + [False] * 4:
        with as_call():
            endless.append(asyncio.create_task(pool.run(time.sleep, 99, size=10, heavy=heavy, seconds=None)))
    await asyncio.sleep(0)
    async with asyncio.timeout(60):
        with as_call():
            assert await pool.run(len, "small", size=10) == 5
        with as_client("another"), as_call():
            assert await pool.run(len, "heavy", size=10, heavy=True) == 5
    for job in endless:
        job.cancel()
    await asyncio.wait(endless)
    await pool.aclose()
    assert not workers()


async def test_a_call_gets_one_worker_for_each_core_and_the_next_call_another(workers, no_spare, monkeypatch):
    monkeypatch.setattr("citelode.convert.workers.pool._MAX_CORES", 2)
    monkeypatch.setattr("citelode.convert.workers.pool._PATIENCE_SECONDS", 600)
    pool = WorkerPool()
    await asyncio.gather(*(pool.run(time.sleep, 0.1, size=size) for size in [10, 2_000_000] * 10))
    assert len(workers()) == 2

    endless = [asyncio.create_task(pool.run(time.sleep, 99, size=10, seconds=None)) for _ in range(2)]
    await asyncio.sleep(0)
    with as_call():
        assert await asyncio.wait_for(pool.run(len, "small", size=10), 60) == 5
    for job in endless:
        job.cancel()
    await asyncio.wait(endless)
    await pool.aclose()


async def test_a_worker_that_never_got_a_job_ends_too(connect, site, workers):
    with pytest.raises(ReadError):
        await connect(idle_seconds=2).read(f"{site.url}/missing")
    await asyncio.to_thread(eventually, workers)
    await asyncio.to_thread(eventually, lambda: not workers())


async def test_a_python_that_cannot_start_is_named(pool, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    with pytest.raises(ReadError, match=r"no worker process could be started.*/bin/false"):
        await pool.run(len, "", size=0)


def test_a_busy_worker_ends_when_its_parent_is_killed():
    program = """
import asyncio, os, re
from citelode.convert.workers.pool import WorkerPool
async def main():
    pool = WorkerPool()
    worker = await pool.run(os.getpid, size=0)
    asyncio.get_running_loop().call_later(0.1, lambda: print(worker, flush=True))
    await pool.run(re.match, "(a+)+$", "a" * 99 + "b", size=0)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: not is_alive(worker))


def test_a_client_that_is_never_closed_lets_the_program_end_quietly(site):
    url = site.add("/", article())
    client = "citelode.Client(citelode.Settings.from_environment(allow_private='127.0.0.1'))"
    program = f"import asyncio, citelode; print(asyncio.run({client}.read({url!r})))"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=True)
    assert FACT in ended.stdout
    assert ended.stderr == ""


async def test_a_worker_survives_a_short_job_that_is_cancelled(pool, monkeypatch):
    monkeypatch.setattr("citelode.convert.workers.pool._GRACE_SECONDS", 30)
    worker = await pool.run(os.getpid, size=0)
    job = asyncio.create_task(pool.run(time.sleep, 0.05, size=0))
    await asyncio.sleep(0)
    job.cancel()
    while await pool.run(os.getpid, size=0) != worker:
        assert is_alive(worker)
        await asyncio.sleep(0.02)
