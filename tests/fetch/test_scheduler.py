"""How requests reach a host: four at once, once for all callers, and as slowly as it asks."""

import asyncio
import threading
import time

import pytest

from citelode import ReadError
from support.documents import FACT, article
from support.programs import eventually
from support.site import Reply

pytestmark = pytest.mark.anyio


def gated(gate):
    """A route that answers once the gate is open."""

    def route(asked):
        gate.wait(30)
        return article()

    return route


async def arrived(site, count):
    await asyncio.to_thread(eventually, lambda: len(site.requests) >= count)


async def test_four_requests_at_once_to_a_host_and_a_small_call_passes_the_queue(web, serve):
    turns = threading.Semaphore(0)
    busy = serve({"*": lambda asked: turns.acquire(timeout=30) and article()})
    urls = [f"{busy.url}/{n}" for n in range(10)]
    large = asyncio.create_task(web.read(urls[0], more_urls=urls[1:]))
    await arrived(busy, 4)
    small = asyncio.create_task(web.read(f"{busy.url}/small"))
    assert FACT in str(await web.read(serve({"/": article()}).url))
    assert len(busy.requests) == 4
    turns.release()
    await arrived(busy, 5)
    assert busy.requests[4].path == "/small"
    turns.release(10)
    await asyncio.gather(large, small)


async def test_waiting_for_a_turn_does_not_count_as_the_sites_time(connect, site):
    site.add("*", site.after(0.3, article()))
    urls = [f"{site.url}/{n}" for n in range(20)]
    reading = await connect(page_timeout=1.45).read(urls[0], more_urls=urls[1:])
    assert [excerpt.error for excerpt in reading.excerpts] == [""] * 20


async def test_callers_share_one_download_which_outlives_the_first(web, serve, site, fetch):
    gate = threading.Event()
    url = site.add("/", gated(gate))
    first = asyncio.create_task(web.read(url))
    await arrived(site, 1)
    others = asyncio.gather(web.read(url), web.read(url, links=True), fetch(web, url, reuse_recent=True))
    await web.read(serve({"/": article()}).url)  # by the end of which the others have joined
    first.cancel()
    gate.set()
    assert all(FACT in result.page.markdown for result in await others)
    assert len(site.asked("/")) == 1


async def test_a_429_stops_its_address_and_the_pages_that_we_pick(connect, serve, site, later, fetch):
    site.add("/busy", Reply(status=429, headers={"Retry-After": "90"}))
    url = site.add("/other", article())
    web = connect()
    for read in (
        lambda: web.read(f"{site.url}/busy"),
        lambda: connect().read(f"{site.url}/busy?page=2"),
        lambda: fetch(connect(), url, picked=True),
    ):
        with pytest.raises(ReadError, match=r"429.*Try again in (8\d|90) s") as raised:
            await read()
        assert raised.value.kind == "rate_limited"
    assert len(site.requests) == 1
    assert FACT in str(await web.read(serve({"/": article()}).url))
    later(89.8)  # what is left is waited out
    assert FACT in (await fetch(web, url, picked=True)).page.markdown


async def test_a_429_slows_the_other_addresses_that_a_caller_names(web, site):
    site.add("/busy", Reply(status=429, headers={"Retry-After": "90"}))
    site.add("*", article())
    began = time.monotonic()
    with pytest.raises(ReadError, match="429"):
        await web.read(f"{site.url}/busy")
    reading = await web.read(f"{site.url}/1", more_urls=[f"{site.url}/2"])
    assert [excerpt.error for excerpt in reading.excerpts] == ["", ""]
    assert time.monotonic() - began >= 2


async def test_a_429_for_a_second_address_stops_the_host_for_every_process(connect, site):
    site.add("*", Reply(status=429, headers={"Retry-After": "90"}))
    for number in range(4):
        with pytest.raises(ReadError, match=r"429.*Try again in (8\d|90) s"):
            await connect().read(f"{site.url}/{number}")
    assert len(site.requests) == 2


async def test_crawl_delay_spaces_the_pages_that_we_pick(web, serve, fetch):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.2", "*": article()})
    await web.read(site.url)
    began = time.monotonic()
    await asyncio.gather(*(fetch(web, f"{site.url}/{n}", picked=True) for n in range(4)))
    assert time.monotonic() - began >= 0.6

    slow = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 60", "*": article()})
    await fetch(web, f"{slow.url}/1", picked=True)
    with pytest.raises(ReadError, match="one request every 60 s"):
        await fetch(web, f"{slow.url}/2", picked=True)
    assert FACT in str(await web.read(f"{slow.url}/2"))


async def test_a_few_abandoned_reads_finish_into_the_cache(web, site, fetch):
    gate, before = threading.Event(), asyncio.all_tasks()
    site.add("*", gated(gate))
    urls = [f"{site.url}/{n}" for n in range(4)]
    reads = [asyncio.create_task(fetch(web, url, finish_in_background=True)) for url in urls]
    await arrived(site, 4)
    for read in reads:
        read.cancel()
    await asyncio.wait(reads)
    gate.set()
    await asyncio.wait(asyncio.all_tasks() - before)
    await web.read(urls[0], more_urls=urls[1:])
    assert sorted(len(site.asked(f"/{n}")) for n in range(4)) == [1, 1, 2, 2]


async def test_closing_the_client_ends_an_abandoned_read(web, site, fetch):
    before = asyncio.all_tasks()
    with pytest.raises(ReadError, match="timed out"):
        await fetch(web, site.add("/", site.hang), seconds=0.1, finish_in_background=True)
    assert asyncio.all_tasks() > before
    await web.aclose()
    assert asyncio.all_tasks() == before


async def test_picked_pages_on_a_public_host_keep_a_pace_after_a_first_burst(connect, site, public, fetch, monkeypatch):
    # So slow that no turn comes within the test, which then needs no clock.
    monkeypatch.setattr("citelode.fetch.http.scheduler._PACE_SECONDS", 600)
    site.add("*", article())
    web = connect(**public)
    for number in range(12):
        await fetch(web, f"http://site.test/{number}", picked=True)
    with pytest.raises(ReadError, match="Try again in"):
        await fetch(web, "http://site.test/more", picked=True)
    assert FACT in str(await web.read("http://site.test/named"))
    own = connect()
    for number in range(14):
        await fetch(own, f"{site.url}/{number}", picked=True)
