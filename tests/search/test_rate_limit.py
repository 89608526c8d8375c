"""Requests keep to a provider's rate limit, across calls, processes and replicas."""

import asyncio

import pytest

from support.site import Reply
from support.vendors import Brave, Kagi, Searxng, Tavily

pytestmark = pytest.mark.anyio


def passed_over(results):
    return [(failure.provider, failure.kind) for failure in results.searches[0].failures]


async def test_three_searches_at_once_succeed_on_one_request_a_second(using, serve):
    brave = Brave(serve(), per_second=1)
    web = using(brave, rate_limit=None)
    await asyncio.gather(*(web.search(query) for query in "abc"))
    assert (len(brave.searches), brave.refused) == (3, [])


async def test_a_brief_wait_is_sat_out_and_sets_the_pace(using, serve):
    searxng = Searxng(serve(), per_second=1)
    searxng.troubles = {"slow_down": Reply("", 429, headers={"Retry-After": "1"})}
    web = using(searxng, rate_limit=None)
    assert (await web.status()).providers[0].requests_per_second is None
    assert all(search.hits for search in (await web.search(["a", "b", "c"])).searches)
    assert (await web.status()).providers[0].requests_per_second == 1


async def test_brave_is_asked_as_fast_as_its_plan_allows(using, serve):
    brave = Brave(serve())
    brave.plan = "50, 0"
    web = using(brave, rate_limit=None)
    await web.search("tides")
    assert (await web.status()).providers[0].requests_per_second == 50


async def test_a_long_queue_sends_a_search_to_the_next_provider(using, serve):
    web = using(Kagi(serve()), Tavily(serve()), rate_limit=0.1)
    await web.search("tides")
    assert passed_over(await web.search("waves")) == [("kagi", "busy")]


@pytest.mark.parametrize("cache", ["disk", "valkey"])
async def test_two_replicas_keep_one_pace(using, serve, request, cache):
    kagi = Kagi(serve(), per_second=4)
    shared = {"rate_limit": 2, "cache": request.getfixturevalue("valkey").url if cache == "valkey" else cache}
    one, other = using(kagi, **shared), using(kagi, **shared)
    await asyncio.gather(one.search(["a", "b"]), other.search(["c", "d"]))
    assert (len(kagi.searches), kagi.refused) == (4, [])
