"""Which provider is asked, and what happens when it fails or stalls."""

import asyncio
import logging
import subprocess
import sys
import time
from unittest import mock

import pytest

from citelode import Client, SearchError, Settings, SettingsError, UsageError
from citelode.arguments.requests import SearchRequest
from citelode.core.meter import Meter
from citelode.search.offer import default_order, offered
from citelode.search.searcher import Searcher
from support.site import Reply
from support.vendors import VENDORS, Brave, DuckDuckGo, Exa, Kagi, Searxng, Tavily, Wikipedia, docs

pytestmark = pytest.mark.anyio

SEARXNG = {"SEARXNG_URL": "http://127.0.0.1:1"}
GOOGLE = {"GOOGLE_SEARCH_API_KEY": "k", "GOOGLE_SEARCH_ID": "e"}
KEYLESS = "keenable exa parallel tavily duckduckgo wikipedia"


def passed_over(results):
    return [(failure.provider, failure.kind) for failure in results.searches[0].failures]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, KEYLESS),
        ({"BRAVE_API_KEY": "", "GOOGLE_SEARCH_API_KEY": "k"}, KEYLESS),
        ({"TAVILY_API_KEY": "k"}, "tavily duckduckgo"),
        ({"PARALLEL_API_KEY": "k", "KEENABLE_API_KEY": "k"}, "keenable parallel duckduckgo"),
        (GOOGLE | {"EXA_API_KEY": "k", "KAGI_API_KEY": "k"}, "kagi exa google duckduckgo"),
        (GOOGLE | SEARXNG | {"SERPER_API_KEY": "k", "KEENABLE_API_KEY": "k"}, "serper google searxng"),
        ({"EXA_API_KEY": "k", "KAGI_API_KEY": "k", "BRAVE_API_KEY": "k"}, "brave kagi exa duckduckgo"),
        (SEARXNG | {"SERPER_API_KEY": "k"}, "serper searxng"),
        (SEARXNG | {"TAVILY_API_KEY": "k", "EXA_API_KEY": "k"}, "searxng"),
        (SEARXNG | {"CITELODE_PROVIDERS": '"wikipedia, searxng, wikipedia"'}, "wikipedia searxng"),
    ],
)
def test_order(variables, expected):
    assert offered(Settings.from_environment(variables)).providers == tuple(expected.split())


def test_the_default_order_can_be_added_to():
    settings = Settings.from_environment(SEARXNG | {"CITELODE_PROVIDERS": "wikipedia"})
    assert default_order(settings) == ("searxng",)


def test_a_listed_provider_without_its_key_names_the_variable():
    with pytest.raises(SettingsError, match="names google, which needs GOOGLE_SEARCH_ID"):
        offered(Settings(providers="google", google_key="k"))


def test_the_offer_leaves_out_what_no_provider_can_use():
    offer = offered(Settings(providers="keenable"))
    assert offer.types == ("web",)
    assert offer.unusable == {"language", "region", "safesearch", "engines", "categories", "min_score"}


def test_the_offer_loads_neither_the_http_stack_nor_the_parser():
    script = """
import sys, citelode, citelode.search.offer as offer
keys = {name: "k" for name in citelode.Settings.model_fields if name.endswith("_key")}
offer.offered(citelode.Settings(providers=offer.NAMES, google_engine="e", searxng_urls="http://a", **keys))
assert not {"httpx2", "selectolax"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


async def test_only_providers_that_can_serve_the_request_are_asked(using, serve):
    wikipedia, tavily, searxng = vendors = Wikipedia(serve()), Tavily(serve()), Searxng(serve())
    web = using(*vendors)
    for arguments, expected in [
        ({}, wikipedia),
        ({"sites": "en.wikipedia.org"}, wikipedia),
        ({"sites": "site1.example"}, tavily),
        ({"sites": "-wikipedia.org"}, tavily),
        ({"type": "news"}, tavily),
        ({"type": "news", "page": 2}, searxng),
        ({"type": "video"}, searxng),
        ({"engines": "alpha"}, searxng),
    ]:
        results = await web.search("tides", **arguments)
        assert (results.searches[0].provider, passed_over(results)) == (expected.name, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"provider": "brave"}, "brave is not in use. To use it, set BRAVE_API_KEY"),
        ({"provider": "wikipedia"}, "set CITELODE_PROVIDERS=duckduckgo,tavily,wikipedia"),
        ({"type": "local"}, "duckduckgo has no local search; tavily has no local search. For brave, set BRAVE_API_KEY"),
        ({"type": "news", "provider": "ddg"}, "Use tavily"),
        ({"engines": "alpha"}, "For searxng, set SEARXNG_URL"),
    ],
)
async def test_what_cannot_be_served_says_how_it_could(using, serve, arguments, message):
    with pytest.raises(UsageError, match=message):
        await using(DuckDuckGo(serve()), Tavily(serve())).search("tides", **arguments)


async def test_a_page_past_the_vendors_last_is_not_asked_for(using, serve):
    with pytest.raises(UsageError, match="kagi has only 10 pages"):
        await using(Kagi(serve())).search("tides", page=11)


async def test_failed_providers_cost_no_sleep_and_are_listed(using, serve, monkeypatch):
    troubles = {Brave: "slow_down", Kagi: "key", Searxng: "outage", DuckDuckGo: "blocked", Exa: "quota", Tavily: None}
    web = using(*(vendor(serve(), trouble=trouble) for vendor, trouble in troubles.items()), rate_limit=None)
    sleeps, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleeps.append(seconds) or sleep(seconds))
    results = await web.search("tides")
    assert not any(sleeps)
    assert passed_over(results) == [(vendor.name, trouble) for vendor, trouble in troubles.items() if trouble]
    assert "Passed over kagi: the key was refused (Bad token). Check KAGI_API_KEY. Resting for 15 min." in str(results)
    assert [round(each.rest_seconds, -1) for each in (await web.status()).providers] == [0, 900, 30, 300, 1800, 0]


async def test_a_named_provider_has_no_fallback(using, serve):
    kagi, tavily = Kagi(serve(), trouble="outage"), Tavily(serve())
    with pytest.raises(SearchError, match=r"kagi: the service failed with HTTP 502") as caught:
        await using(kagi, tavily).search("tides", provider="kagi")
    assert not tavily.searches
    assert caught.value.searches[0].failures[0].kind == "outage"


async def test_an_empty_result_moves_on_and_earns_no_rest(using, serve):
    kagi = Kagi(serve(), [])
    web = using(kagi, Tavily(serve()))
    for query in ("tides", "waves"):
        assert passed_over(await web.search(query)) == [("kagi", "empty")]
    assert len(kagi.searches) == 2


async def test_when_nothing_can_be_reached_each_cause_is_named(connect):
    closed = {f"{name}_url": "http://127.0.0.1:1" for name in KEYLESS.split()}
    with pytest.raises(SearchError) as caught:
        await connect(**closed).search("tides", more_queries=["waves"])
    lines = str(caught.value).splitlines()
    assert [line.partition(" (")[0] for line in lines[1:-1]] == [f"- {name[:-4]}: could not connect" for name in closed]
    assert "proxy" in lines[-1]
    assert "SEARXNG_URL" in lines[-1]


async def test_a_network_that_swallows_connections_is_not_waited_for_in_full(using, serve):
    async def never(host):
        await asyncio.Event().wait()

    with pytest.raises(SearchError, match=r"could not connect \(no answer in time\)"):
        await using(Kagi(serve()), kagi_url="http://kagi.test", resolver=never).search("tides")


async def test_a_gateways_login_is_sent_as_a_header(using, serve):
    exa = Exa(serve())
    await using(exa, exa_url=exa.url.replace("//", "//ann:p#w@")).search("tides")
    assert exa.searches[0].headers["Authorization"] == "Basic YW5uOnAjdw=="


async def test_a_key_that_searxng_holds_back_is_pointed_out(connect):
    status = await connect(searxng_urls="http://127.0.0.1:1", exa_key="k").status()
    assert status.notes == ("exa has a key but is not in use: set CITELODE_PROVIDERS=searxng,exa.",)


async def test_a_failed_searxng_says_how_to_add_a_fallback(connect):
    with pytest.raises(SearchError, match="CITELODE_PROVIDERS=searxng,duckduckgo"):
        await connect(searxng_urls="http://127.0.0.1:1").search("tides")


async def test_a_proxy_before_a_loopback_searxng_is_named(using, serve):
    proxy, searxng = serve({"*": Reply("Bad gateway", 502)}), Searxng(serve())
    with pytest.raises(SearchError, match=rf"searxng: .*the proxy 127\.0\.0\.1:{proxy.port}.*NO_PROXY"):
        await using(searxng, http_proxy=proxy.url).search("tides")
    assert (await using(searxng, http_proxy=proxy.url, no_proxy="127.0.0.1").search("tides")).searches[0].hits


async def test_a_hung_replica_is_waited_for_once(using, serve):
    hung, sound = Searxng(serve(), trouble="hang"), Searxng(serve())
    web = using(hung, sound, searxng_timeout_ms=60_000)
    for query in "abcd":
        assert passed_over(await web.search(query)) == [("searxng", "stalled")]
    assert (len(hung.searches), len(sound.searches)) == (1, 4)


async def test_a_stalled_provider_still_wins_if_it_answers_first(using, serve, quick_stalls):
    kagi = Kagi(serve())
    kagi.release.clear()
    tavily = Tavily(serve(), trouble=lambda asked: kagi.release.set() or "hang")
    web = using(kagi, tavily)
    assert (await web.search("tides")).searches[0].provider == "kagi"
    assert not (await web.status()).providers[0].rest_seconds


async def test_the_deadline_ends_a_search_and_names_the_cause(using, serve):
    web = using(Kagi(serve(), trouble="hang"), Tavily(serve()))
    searcher = Searcher(web.settings, web.network, web.storage, Meter())
    with pytest.raises(SearchError, match=r"kagi: timed out.*\n- tavily: no time was left"):
        await searcher.search(SearchRequest("tides"), time.monotonic() + 0.3)
    assert not (await web.status()).providers[0].kind


async def test_queries_run_in_parallel_with_partial_success(using, serve):
    searxng = Searxng(serve(), trouble=lambda asked: asked.query["q"] == "bad" and Reply({"error": "No"}, 400))
    searxng.release.clear()
    call = asyncio.ensure_future(using(searxng).search("a", more_queries=["bad", "c", "d", "a"]))
    while len(searxng.searches) < 3:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.05)
    assert len(searxng.searches) == 3
    searxng.release.set()
    results = await call
    assert [(each.query, len(each.hits)) for each in results.searches] == [("a", 8), ("bad", 0), ("c", 8), ("d", 8)]
    assert 'Search failed for "bad". searxng: the request was rejected with HTTP 400 (No).' in str(results)


@pytest.mark.parametrize("name", [name for name, vendor in VENDORS.items() if "key" in vendor.troubles])
async def test_no_secret_reaches_an_output_a_log_or_the_cache(using, serve, tmp_path, caplog, name):
    caplog.set_level(logging.DEBUG)
    vendor = Searxng(serve(), login="ann:0123456789") if name == "searxng" else VENDORS[name](serve())
    web = using(vendor, searxng_username="ann", searxng_password="0123456789")
    seen = [await web.search("tides")]

    def echo(asked):
        words = f"0123456789 {asked.target} {vendor.sent_key(asked)}".removeprefix("0123456789" * (name != "searxng"))
        shapes = {"google": {"error": {"message": words}}, "brave": {"error": {"detail": words}}}
        return Reply(shapes.get(name) or vendor.error(words), 500)

    vendor.trouble = echo
    with pytest.raises(SearchError, match=r"\*\*\*") as caught:
        await web.search("waves")
    seen += [caught.value, caught.value.searches, caught.value.__context__, status := await web.status()]
    text = f"{seen!r} {[str(each) for each in seen]} {status.to_dict()} {caplog.text}"
    stored = b"".join(path.read_bytes() for path in (tmp_path / "cache").iterdir())
    for secret in ("0123456789", vendor.key.removeprefix("Basic "), "engine-4711"):
        assert secret not in text
        assert secret.encode() not in stored
    assert b"waves" not in stored


async def test_the_meter_hears_of_failures_and_cache_hits(serve):
    heard = []

    class Listening(Meter):
        def provider_failed(self, *what):
            heard.append(what)

        def cache_asked(self, cache, *, hit):
            heard.append((cache, hit))

        def stage_took(self, stage, seconds):
            heard.append(stage)

    both = Kagi(serve(), trouble="quota").settings | Tavily(serve(), docs(3)).settings
    async with Client(Settings(**both | {"providers": "kagi,tavily", "cache": "memory"}), meter=Listening()) as web:
        await web.search("tides")
        await web.search("tides")
    assert heard == [("kagi", "quota"), ("search", False), "search", ("search", True), "search"]


async def test_a_reply_that_trips_its_reader_costs_only_that_provider(using, serve, caplog):
    searxng = Searxng(serve(), trouble=Reply("", 302, headers={"Location": "/"}))
    web = using(searxng, Tavily(serve()))
    with mock.patch("citelode.search.providers.searxng.api.urljoin", side_effect=ValueError("embarrassing")):
        results = await web.search("tides")
    assert (results.searches[0].provider, passed_over(results)) == ("tavily", [("searxng", "contract")])
    assert "ValueError" in caplog.text
    assert "embarrassing" not in caplog.text + str(results)
