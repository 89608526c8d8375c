"""The searches behind each depth of `deep_search`."""

import datetime
import time

import pytest

from citelode.arguments.requests import DeepSearchRequest
from citelode.core.meter import Meter
from citelode.operations.deep_search.sources.depths import find_candidates
from citelode.search.searcher import Searcher
from support.site import Reply
from support.vendors import Doc, DuckDuckGo, Parallel, Searxng, docs, settings_for

pytestmark = pytest.mark.anyio


@pytest.fixture
def using(connect):
    return lambda *vendors, **settings: connect(**settings_for(*vendors) | settings)


@pytest.fixture
def searxng(serve):
    return Searxng(serve())


def titles(search):
    return [hit.title for hit in search.hits]


async def candidates(web, query="tides", **arguments):
    searcher = Searcher(web.settings, web.network, web.storage, Meter())
    request = DeepSearchRequest(query, **arguments)
    search, _ = await find_candidates(searcher, request, web.settings, time.monotonic() + 30)
    return search


@pytest.mark.parametrize("depth", ["quick", "normal"])
async def test_the_shallow_depths_make_one_search(using, serve, depth):
    searxng = Searxng(serve(), page_size=25)
    assert len((await candidates(using(searxng), depth=depth)).hits) == 25
    assert len(searxng.searches) == 1


async def test_more_queries_are_merged_by_rank_and_may_fail(using, serve):
    a, b, c, d = docs(4)
    searxng = Searxng(serve(), {"one": [a, b, c], "two": [d, c]}.get)
    searxng.trouble = lambda asked: asked.query["q"] == "bad" and "outage"
    search = await candidates(using(searxng), "bad", more_queries=["one", "two"])
    assert (search.query, titles(search)) == ("bad", [doc.title for doc in (c, a, d, b)])
    assert search.notes == ('The search for "bad" failed.',)


@pytest.mark.parametrize(
    ("known", "settings", "arguments", "expected"),
    [
        (docs(200), {}, {}, ["1", "month 1", "2"]),
        (docs(200), {"wide_sites": 50, "wide_pages": 2}, {}, ["1", "month 1", "2", "month 2"]),
        (docs(200), {"wide_recency": "off"}, {}, ["1", "2"]),
        (docs(200), {}, {"freshness": "day"}, ["day 1", "day 2"]),
        ([Doc(f"https://{n}.one.example/") for n in range(200)], {}, {}, ["1", "month 1", "2", "month 2"]),
    ],
    ids=["enough sites", "page ceiling", "no recent pass", "own freshness", "no new site"],
)
async def test_wide_pages_on_until(using, serve, known, settings, arguments, expected):
    searxng = Searxng(serve(), known)
    search = await candidates(using(searxng, **settings), depth="wide", **arguments)
    asked = [f"{each.query.get('time_range', '')} {each.query['pageno']}".strip() for each in searxng.searches]
    assert sorted(asked) == sorted(expected)
    assert len(search.hits) == 20


async def test_deep_search_uses_the_providers_date_when_the_page_has_none(using, searxng, site):
    page = site.add("/tides", "<title>Tides</title><p>The tide is high twice a day, because the moon pulls the sea.")
    searxng.docs = [Doc(page, date=datetime.date(2024, 5, 6))]
    assert "2024-05-06" in str(await using(searxng, reranker="none").deep_search("How often is the tide high?"))


@pytest.mark.parametrize(
    "trouble",
    [
        lambda asked: "time_range" in asked.query and Reply({"results": []}),
        lambda asked: "time_range" in asked.query and "outage",
        lambda asked: asked.query["pageno"] == "2" and "slow_down",
    ],
    ids=["nothing is recent", "the recent pass fails", "a later page fails"],
)
async def test_wide_shows_a_question_that_searxng_answered_to_no_one_else(using, serve, trouble):
    duckduckgo = DuckDuckGo(serve())
    search = await candidates(using(Searxng(serve(), trouble=trouble), duckduckgo), depth="wide")
    assert len(search.hits) >= 10
    assert not duckduckgo.searches


async def test_both_passes_fall_back_if_searxng_gives_nothing_at_all(using, serve):
    duckduckgo = DuckDuckGo(serve())
    search = await candidates(using(Searxng(serve(), []), duckduckgo), depth="wide")
    assert search.provider == "duckduckgo"
    assert {asked.form.get("df") for asked in duckduckgo.searches} == {None, "m"}


async def test_wide_spends_no_recent_pass_on_a_provider_without_dates(using, serve):
    parallel = Parallel(serve())
    await candidates(using(parallel), depth="wide")
    assert len(parallel.searches) == 1
