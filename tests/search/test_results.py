"""Tidying, filtering and paging results."""

import datetime

import pytest

from citelode import SearchError
from citelode.upstream.fields import Fields
from support.vendors import Doc, DuckDuckGo, Kagi, Searxng, Tavily, docs

pytestmark = pytest.mark.anyio

TODAY = datetime.datetime.now(datetime.UTC).date()


@pytest.fixture
def searxng(serve):
    return Searxng(serve())


def titles(search):
    return [hit.title for hit in search.hits]


async def test_duplicates_are_merged_across_pages(using, serve):
    spellings = ["https://www.a.example/x/?utm_medium=m", "http://a.example/x#top"]
    searxng = Searxng(serve(), [Doc(spellings[0], snippet=""), Doc(spellings[1], date=TODAY), *docs(8), *docs(12)])
    (search,) = (await using(searxng).search("tides", count=50)).searches
    assert titles(search)[1:] == [doc.title for doc in docs(12)]
    assert search.hits[0][:4] == ("https://www.a.example/x/", "A title", "A snippet.", TODAY)


async def test_sites_and_dates_are_applied_when_the_provider_does_not(using, searxng):
    searxng.docs = [
        Doc("https://docs.a.org/1", "in", date=datetime.date(2020, 1, 31)),
        Doc("https://a.org/2", "undated"),
        Doc("https://bücher.example/", "international"),
        Doc("https://a.org/3", "late", date=datetime.date(2020, 2, 1)),
        Doc("https://ads.a.org/4", "left out"),
        Doc("https://nota.org/5", "elsewhere"),
    ]
    sites = "a.org, bücher.example, -ads.a.org"
    (search,) = (await using(searxng).search("tides", sites=sites, freshness="2020-01-01..2020-01-31")).searches
    assert titles(search) == ["in", "undated", "international"]
    assert "undated ones kept" in search.notes[0]


async def test_filters_that_emptied_the_result_are_named(using, searxng):
    searxng.docs = docs(500)
    text = str(await using(searxng).search("tides", sites="other.example"))
    assert "All 30 results fell outside the filters. Try without sites." in text


async def test_a_list_that_our_filters_thin_costs_few_requests_and_can_be_continued(using, searxng):
    searxng.docs = [Doc(f"https://{'b' if n % 10 else 'a'}.example/{n}", str(n)) for n in range(200)]
    web = using(searxng)
    (first,) = (await web.search("tides", sites="a.example")).searches
    assert (titles(first), len(searxng.searches)) == (["0", "10", "20"], 3)
    assert titles((await web.search("tides", sites="a.example", offset=first.next_offset)).searches[0])[0] == "30"


async def test_a_provider_that_ignores_the_page_number_ends_the_list(using, searxng):
    searxng.page = lambda *_: (docs(6), True)
    (search,) = (await using(searxng).search("tides")).searches
    assert (len(search.hits), search.next_offset, len(searxng.searches)) == (6, None, 2)


async def test_an_offset_continues_with_the_provider_that_began_the_list(using, serve):
    kagi = Kagi(serve(), docs(40, "kagi"), trouble="outage")
    web = using(kagi, Searxng(serve()))
    await web.search("tides")
    kagi.trouble = None
    await web.status(refresh=True)
    (search,) = (await web.search("tides", offset=8)).searches
    assert (search.provider, titles(search)) == ("searxng", [f"Title {n}" for n in range(9, 17)])


async def test_another_provider_carries_a_list_on_without_repeats(using, serve):
    duckduckgo = DuckDuckGo(serve())
    web = using(duckduckgo, Tavily(serve()))
    await web.search("tides")
    duckduckgo.trouble = "blocked"
    (search,) = (await web.search("tides", offset=8)).searches
    assert titles(search) == [f"Title {n}" for n in range(9, 17)]
    assert (search.notes, search.failures[0].kind) == (("The later results are from tavily.",), "blocked")


async def test_a_later_page_that_fails_is_not_the_end_of_the_list(using, searxng):
    searxng.trouble = lambda asked: asked.query["pageno"] != "1" and "outage"
    web = using(searxng)
    (search,) = (await web.search("tides", count=15)).searches
    assert (len(search.hits), search.next_offset, search.failures[0].kind) == (10, 10, "outage")
    with pytest.raises(SearchError, match="502"):
        await web.search("tides", offset=10)


async def test_page_asks_for_the_providers_own_page(using, searxng):
    (search,) = (await using(searxng).search("tides", page=3, count=50)).searches
    assert titles(search) == [f"Title {n}" for n in range(21, 31)]
    assert len(searxng.searches) == 1
    assert "`offset` was not applied" in str(await using(searxng).search("tides", page=3, offset=5))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-04-12T00:00:00.0000000", datetime.date(2026, 4, 12)),
        ("Mon, 06 Oct 2025 11:31:51 GMT", datetime.date(2025, 10, 6)),
        ("March 30, 2018", datetime.date(2018, 3, 30)),
        ("Sept. 3, 2022", datetime.date(2022, 9, 3)),
        ("4 days ago | A paper", TODAY - datetime.timedelta(4)),
        ("0001-01-01T00:00:00Z", None),
        ("2026-13-45", None),
        ("vor 3 Tagen", None),
    ],
)
def test_dates(text, expected):
    assert Fields(text).date() == expected


async def test_a_short_page_costs_one_request_and_offset_goes_on_past_it(connect, serve):
    searxng = Searxng(serve(), page_size=3)
    web = connect(**searxng.settings)
    (first,) = (await web.search("tide")).searches
    assert (len(first.hits), len(searxng.site.asked("/search"))) == (3, 1)
    (second,) = (await web.search("tide", offset=first.next_offset)).searches
    assert len({hit.url for hit in (*first.hits, *second.hits)}) == 6


async def test_a_list_that_ends_at_our_ceiling_says_so(using, serve):
    results = await using(Searxng(serve(), docs(400))).search("tides", offset=295, count=10)
    assert "No more than 30 of the provider's pages are read." in str(results)
