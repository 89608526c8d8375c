import asyncio
import random
from types import SimpleNamespace

import pytest

from citelode.core.fairness import FairSlots, as_call, as_client

pytestmark = pytest.mark.anyio

CLOCK = SimpleNamespace(now=0.0, monotonic=lambda: CLOCK.now)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """It moves only while a job runs."""
    monkeypatch.setattr("citelode.core.fairness.time", CLOCK)


def start_call(slots, served, name, jobs, client=""):
    async def job():
        async with slots.hold():
            served.append(name)
            await asyncio.sleep(0)
            CLOCK.now += 1

    with as_client(client), as_call():
        return [asyncio.create_task(job()) for _ in range(jobs)]


async def test_a_small_call_passes_the_queue_of_a_large_one():
    slots, served = FairSlots(1), []
    await asyncio.gather(*start_call(slots, served, "large", 20), *start_call(slots, served, "small", 1))
    assert served.index("small") == 1


async def test_a_client_with_many_calls_gets_no_more_than_a_client_with_one():
    slots, served = FairSlots(1), []
    tasks = [task for _ in range(10) for task in start_call(slots, served, "many", 1, client="a")]
    await asyncio.gather(*tasks, *start_call(slots, served, "one", 3, client="b"))
    assert served[:6] == ["many", "one"] * 3


async def test_a_reserved_slot_is_kept_for_a_call_that_holds_none():
    slots = FairSlots(2, reserved=1)
    with as_call():
        first = await slots.acquire()
        second = asyncio.create_task(slots.acquire())
    await asyncio.sleep(0)
    assert not second.done()
    with as_call():
        (await slots.acquire()).release()
    first.release()
    (await second).release()


@pytest.mark.parametrize("seed", range(20))
async def test_no_slot_is_lost_or_gained_whenever_jobs_are_cancelled(seed):
    chance = random.Random(seed)
    slots, running, peak = FairSlots(3), 0, 0

    async def job():
        nonlocal running, peak
        async with slots.hold() as slot:
            running += 1
            peak = max(peak, running)
            try:
                await asyncio.sleep(0)
            finally:
                running -= 1
            slot.release()

    tasks = []
    for _ in range(60):
        with as_client(chance.choice("abc")), as_call():
            tasks += [asyncio.create_task(job()) for _ in range(chance.randint(1, 4))]
        chance.choice(tasks[-8:]).cancel()
        if chance.random() < 0.5:
            await asyncio.sleep(0)
    await asyncio.gather(*tasks, return_exceptions=True)
    assert peak == 3
    async with asyncio.timeout(5), slots.hold(), slots.hold(), slots.hold():
        assert running == 0


async def test_a_client_cannot_take_the_slot_kept_for_others_by_making_more_calls():
    slots = FairSlots(2, reserved_for_clients=1)
    with as_client("greedy"):
        with as_call():
            first = await slots.acquire()
        with as_call():
            second = asyncio.create_task(slots.acquire())
    await asyncio.sleep(0)
    assert not second.done()
    with as_client("other"):
        (await slots.acquire()).release()
    first.release()
    (await second).release()


async def test_among_new_calls_the_shortest_job_goes_first():
    slots, served = FairSlots(1), []

    async def job(seconds):
        with as_call():
            async with slots.hold(seconds):
                served.append(seconds)
                await asyncio.sleep(0)

    await asyncio.gather(job(5), job(9), job(7), job(1))
    assert served == [5, 1, 7, 9]


async def test_a_stream_of_new_calls_does_not_starve_a_call_that_has_had_a_turn():
    slots, served = FairSlots(1), []
    tasks = start_call(slots, served, "old", 3)
    for _ in range(30):  # they come faster than they are served
        tasks += start_call(slots, served, "new", 1)
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    assert served[:10].count("old") == 3


async def test_a_small_call_passes_many_large_ones_that_came_long_before_it():
    slots, served = FairSlots(1), []
    tasks = [task for _ in range(10) for task in start_call(slots, served, "large", 10)]
    while len(served) < 40:  # noqa: ASYNC110
        await asyncio.sleep(0)
    await asyncio.gather(*tasks, *start_call(slots, served, "small", 1))
    assert served.index("small") < 44
