"""Identical queries share one request, and its results are cached."""

import asyncio
import sqlite3
import time

import pytest

from citelode import SearchError
from citelode.arguments.requests import SearchRequest
from citelode.core.meter import Meter
from citelode.search.searcher import Searcher
from support.vendors import Brave, Kagi, Searxng, Tavily, docs

pytestmark = pytest.mark.anyio


@pytest.fixture
def searxng(serve):
    return Searxng(serve())


async def asked(vendor, count=1):
    async with asyncio.timeout(30):
        while len(vendor.searches) < count:  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def on_disk(tmp_path):
    return b"".join(path.read_bytes() for path in (tmp_path / "cache").iterdir())


@pytest.mark.parametrize("store", ["off", "memory", "disk"])
async def test_twenty_identical_queries_make_one_request(using, searxng, store):
    web = using(searxng, cache=store)
    results = await asyncio.gather(*(web.search("tides", count=1 + n % 8) for n in range(20)))
    assert [len(each.searches[0].hits) for each in results] == [1 + n % 8 for n in range(20)]
    assert len(searxng.searches) == 1


@pytest.mark.parametrize("store", ["disk", "valkey"])
async def test_replicas_share_one_request(using, serve, request, store):
    searxng = Searxng(serve(), delay=0.3)
    store = request.getfixturevalue("valkey").url if store == "valkey" else store
    replicas = [using(searxng, cache=store) for _ in range(2)]
    for web in replicas:
        await web.status()
    results = await asyncio.gather(*(web.search("tides") for web in replicas * 10))
    assert len({each.searches[0].hits for each in results}) == len(searxng.searches) == 1


async def test_cancelling_one_caller_leaves_the_others_their_answer(using, searxng):
    web = using(searxng)
    searxng.release.clear()
    first, second = (asyncio.ensure_future(web.search("tides")) for _ in range(2))
    await asked(searxng)
    first.cancel()
    await asyncio.wait([first])
    searxng.release.set()
    assert (await second).searches[0].hits
    assert first.cancelled()
    assert len(searxng.searches) == 1


async def test_another_process_takes_over_from_one_that_gave_up(using, searxng):
    searxng.release.clear()
    first = asyncio.ensure_future(using(searxng).search("tides"))
    await asked(searxng)
    second = asyncio.ensure_future(using(searxng).search("tides"))
    first.cancel()
    await asked(searxng, 2)
    searxng.release.set()
    assert (await second).searches[0].hits


async def test_one_callers_deadline_is_not_anothers(using, searxng):
    web = using(searxng)
    searcher, request = Searcher(web.settings, web.network, web.storage, Meter()), SearchRequest("tides")
    searxng.release.clear()
    hurried, patient = (asyncio.ensure_future(searcher.search(request, time.monotonic() + s)) for s in (0.2, 30))
    with pytest.raises(SearchError):
        await hurried
    searxng.release.set()
    assert (await patient)[0].hits


async def test_another_process_reads_the_same_search_from_the_cache(using, searxng):
    searxng.extras = {"answers": ["42"], "infoboxes": [{"infobox": "Tide", "attributes": [{"label": "a", "value": 1}]}]}
    first, second = [(await using(searxng).search("tides", count=15)).to_dict()["searches"][0] for _ in range(2)]
    assert second == first | {"cached": True} != first
    assert len(searxng.searches) == 2


async def test_what_changes_the_results_is_part_of_the_key(using, searxng):
    web = using(searxng)
    variants = [{}, {"language": "de"}, {"type": "news"}, {"freshness": "day"}, {"safesearch": "off"}, {"page": 2}]
    for arguments in variants * 2:
        await web.search("tides", **arguments)
    await using(searxng, searxng_language="fr").search("tides")
    assert len(searxng.searches) == len(variants) + 1


@pytest.mark.parametrize("settings", [{"cache": "off"}, {"search_cache_ttl_ms": 0}, {"search_cache_entries": 0}])
async def test_caching_can_be_switched_off(using, searxng, settings):
    web = using(searxng, **settings)
    assert not any([(await web.search("tides")).searches[0].cached for _ in range(2)])
    assert len(searxng.searches) == 2


async def test_results_expire(using, searxng):
    web = using(searxng, search_cache_ttl_ms=50)
    await web.search("tides")
    await asyncio.sleep(0.2)
    assert not (await web.search("tides")).searches[0].cached


async def test_memory_keeps_only_so_many(using, searxng):
    web = using(searxng, cache="memory", search_cache_entries=2)
    assert [(await web.search(query)).searches[0].cached for query in "abacab"] == [0, 0, 1, 0, 1, 0]


async def test_a_failure_is_not_cached_even_behind_an_empty_result(using, serve):
    kagi = Kagi(serve(), trouble="outage")
    web = using(kagi, Tavily(serve(), []))
    assert not (await web.search("tides")).searches[0].hits
    kagi.trouble = None
    await web.status(refresh=True)
    assert (await web.search("tides")).searches[0].hits


@pytest.mark.parametrize("kind", ["open", "brave", "brave as a fallback", "behind a login"])
async def test_private_results_stay_in_memory(using, serve, tmp_path, kind):
    vendors = {
        "open": lambda: [Searxng(serve())],
        "brave": lambda: [Brave(serve())],
        "brave as a fallback": lambda: [Kagi(serve(), []), Brave(serve())],
        "behind a login": lambda: [Searxng(serve(), login="ann:secret")],
    }[kind]()
    web = using(*vendors, **{"searxng_username": "ann", "searxng_password": "secret"} if "login" in kind else {})
    await web.search("tides", count=30)
    assert (await web.search("tides", count=30)).searches[0].cached
    assert (b"Snippet" in on_disk(tmp_path)) == (kind == "open")


async def test_a_damaged_entry_is_fetched_anew(using, serve, tmp_path):
    searxng = Searxng(serve(), docs(3))
    await using(searxng).search("tides")
    await using(searxng).search("tides")
    with sqlite3.connect(tmp_path / "cache" / "cache.sqlite3") as database:
        assert database.execute("UPDATE entries SET value = x'5b312c'").rowcount
    database.close()
    assert (await using(searxng).search("tides")).searches[0].hits
    assert len(searxng.searches) == 2


async def test_clearing_the_cache_reaches_another_process(using, searxng):
    server = using(searxng)
    await server.search("tides")
    await using(searxng).clear_cache()
    async with asyncio.timeout(30):
        while (await server.search("tides")).searches[0].cached:  # noqa: ASYNC110 (it looks a few times a second)
            await asyncio.sleep(0.02)
    assert len(searxng.searches) == 2
