"""Workers on Windows end at their limits, and with their parent."""

import os
import re
import subprocess
import sys
import time

import psutil
import pytest

from citelode import ReadError
from citelode.convert.workers.pool import WorkerPool
from support.programs import eventually

# A match holds the interpreter's lock, so the worker can do nothing about it by itself.
ENDLESS = (re.match, "(a+)+$", "a" * 99 + "b")
GREEDY = (exec, "import time; kept = b'x' * 400_000_000; time.sleep(600)", {})


@pytest.mark.anyio
@pytest.mark.parametrize(("job", "seconds", "kind"), [(ENDLESS, 0.2, "timeout"), (GREEDY, 300, "too_large")])
async def test_a_worker_is_killed_at_its_limit(job, seconds, kind, monkeypatch):
    monkeypatch.setattr("citelode.convert.workers.pool._OVERDUE_SECONDS", 600)  # or a spare worker might get the job
    pool = WorkerPool()
    worker = psutil.Process(await pool.run(os.getpid, size=0, seconds=300))
    with pytest.raises(ReadError) as raised:
        await pool.run(*job, size=0, seconds=seconds)
    assert raised.value.kind == kind
    worker.wait(120)
    assert await pool.run(time.sleep, 0, size=0, seconds=300) is None
    await pool.aclose()


@pytest.mark.anyio
async def test_a_worker_is_no_launchers_child_and_has_the_environments_packages():
    pool = WorkerPool()
    assert await pool.run(os.getppid, size=0, seconds=300) == os.getpid()
    assert await pool.run(eval, "__import__('sys').prefix", {}, size=0, seconds=300) == sys.prefix
    await pool.aclose()


def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    busy = tmp_path / "busy"
    job = f"import re; open({str(busy)!r}, 'w').close(); re.match(*{ENDLESS[1:]})"
    program = f"""
import asyncio, os
from citelode.convert.workers import pool
pool._OVERDUE_SECONDS = 600
async def main():
    workers = pool.WorkerPool()
    print(os.getpid(), await workers.run(os.getpid, size=0, seconds=None), flush=True)
    await workers.run(exec, {job!r}, {{}}, size=0, seconds=None)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as launcher:
        parent, worker = (psutil.Process(int(pid)) for pid in launcher.stdout.readline().split())
        eventually(busy.exists, seconds=120)
        parent.kill()
        worker.wait(120)
    assert not worker.is_running()
