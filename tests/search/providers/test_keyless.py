"""A first run with nothing configured: the keyless providers, their limits, and the page text that they send."""

import asyncio
import contextlib
import json
import time

import pytest

from citelode import SearchError, Settings, UsageError
from citelode.core.fairness import as_client
from citelode.search import offer
from citelode.search.provider import Cursor
from citelode.search.providers import parallel
from citelode.search.query import Query
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpReply
from support.programs import HttpServer
from support.site import Reply
from support.vendors import VENDORS, Brave, Doc, Exa, Keenable, Parallel, Tavily
from support.vendors_keyless import event_stream, keenable_error, rpc_error, tool_reply

pytestmark = pytest.mark.anyio

ORDER = ("keenable", "exa", "parallel", "tavily", "duckduckgo", "wikipedia")
RESULTS = {"results": [{"url": "https://a.example/", "title": "One\u2028line", "highlights": ["Tides\x85turn."]}]}


@pytest.fixture
def vendors(serve):
    return {name: VENDORS[name](serve(), keyless=bool(VENDORS[name].keyless_troubles)) for name in ORDER}


@pytest.fixture
def unconfigured(connect, vendors):
    """No provider is named and no key set. Only the addresses are the stand-ins'."""
    return connect(**{f"{name}_url": vendor.url for name, vendor in vendors.items()})


async def one(web, query="tides", **arguments):
    (search,) = (await web.search(query, **arguments)).searches
    return search


async def kind_of_failure(web):
    with pytest.raises(SearchError) as caught:
        await web.search("tides")
    return caught.value.searches[0].failures[0].kind


async def test_only_the_first_provider_sees_a_query_that_it_answers(unconfigured, vendors):
    assert (await one(unconfigured)).provider == "keenable"
    assert [name for name, vendor in vendors.items() if vendor.site.requests] == ["keenable"]


async def test_with_three_at_their_limits_the_fourth_answers_at_once_and_says_why(unconfigured, vendors, monkeypatch):
    vendors["keenable"].trouble = "quota"  # 429
    vendors["exa"].trouble = "slow_down"  # 200, as a result in an event stream
    vendors["parallel"].trouble = "slow_down"  # 200, as a JSON-RPC error
    sleeps, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleeps.append(seconds) or sleep(seconds))
    lines = str(await unconfigured.search("tides")).splitlines()
    assert lines[0].startswith('Results 1-8 for "tides" from tavily.')
    assert lines[-3:] == [
        "Passed over keenable: its allowance without a key is spent. Set KEENABLE_API_KEY. Resting for 30 min.",
        "Passed over exa: its rate limit without a key is reached. Set EXA_API_KEY. Resting for 20 s.",
        "Passed over parallel: its rate limit without a key is reached. Set PARALLEL_API_KEY. Resting for 4 min.",
    ]
    assert (await one(unconfigured, "waves")).provider == "tavily"
    assert [len(vendor.searches) for vendor in vendors.values()] == [1, 1, 1, 2, 0, 0]
    assert not any(sleeps)
    status = str(await unconfigured.status())
    assert "Resting for 30 min. Quota: 0 left. Without a key: 1,000 searches an hour." in status


async def test_a_type_that_no_keyless_provider_has_is_said_once(unconfigured):
    with pytest.raises(UsageError, match=r"keenable has no video search; the same holds for .*BRAVE_API_KEY"):
        await unconfigured.search("tides", type="video")


async def test_a_filter_that_the_first_provider_lacks_names_those_that_have_it(unconfigured):
    search = await one(unconfigured, language="de")
    assert search.notes == (
        "keenable could not apply language.",
        "For language, ask the provider tavily or duckduckgo or wikipedia.",
    )


def test_exa_has_another_host_without_a_key():
    urls = [offer.endpoints(Settings(providers="exa", exa_key=key))[0].url for key in (None, "k")]
    assert urls == ["https://mcp.exa.ai", "https://api.exa.ai"]


@pytest.mark.parametrize("code", ["public_domain_requires_api_key", "public_rate_limit_domain"])
async def test_a_restricted_site_costs_keenable_only_that_query(unconfigured, vendors, code):
    vendors["keenable"].trouble = lambda asked: "site" in asked.json and keenable_error(429, code, 600)
    search = await one(unconfigured, sites="site1.example")
    assert (search.provider, search.failures[0].kind) == ("exa", "rejected")
    assert (await one(unconfigured)).provider == "keenable"


async def test_a_brief_wait_does_not_slow_keenable_for_long(unconfigured, vendors):
    vendors["keenable"].trouble = "slow_down"
    await one(unconfigured)
    assert (await unconfigured.status()).providers[0].requests_per_second == 8


@pytest.mark.parametrize(
    "reply",
    [
        Reply(tool_reply(json.dumps(RESULTS))),
        Reply(tool_reply("For people to read", structuredContent=RESULTS) | {"id": None}),
        event_stream({"method": "ping", "id": 1, "result": {}}, tool_reply(json.dumps(RESULTS, ensure_ascii=False))),
        Reply(
            "\ufeff: hello\r\n\r\n"
            + "\r".join(f"data:{line}" for line in json.dumps(tool_reply(json.dumps(RESULTS)), indent=1).split("\n")),
            type="text/event-stream",
        ),
    ],
    ids=["JSON", "structured", "a stream with line separators in its text", "an event of many lines"],
)
async def test_each_form_of_a_tools_reply_is_read(using, serve, reply):
    (hit,) = (await one(using(Exa(serve(), trouble=reply, keyless=True)))).hits
    assert (hit.title, hit.snippet) == ("One line", "Tides turn.")


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (event_stream(tool_reply("You have hit the free rate limit", isError=True)), "slow_down"),
        (Reply(rpc_error("Limited"), 429, headers={"Retry-After": 30}), "slow_down"),
        (Reply(rpc_error("Limited"), 429, headers={"X-RateLimit-Reset": int(time.time() + 9000) * 1000}), "quota"),
        (event_stream(tool_reply("Search error (500): upstream", isError=True)), "outage"),
        (event_stream(tool_reply("MCP error -32602: Tool not found", isError=True)), "contract"),
        (Reply(rpc_error("Unknown tool", -32602)), "contract"),
        (event_stream(tool_reply("Title: A page\nURL: https://a.example/")), "contract"),
        (Reply("<h1>Sign in</h1>", 401), "blocked"),
    ],
)
async def test_each_refusal_of_a_tool_is_told_apart(using, serve, reply, kind):
    assert await kind_of_failure(using(Exa(serve(), trouble=reply, keyless=True))) == kind


async def test_a_page_about_rate_limits_is_no_refusal(using, serve):
    exa = Exa(serve(), [Doc("https://a.example/", snippet="You've hit the free-tier rate limit.")], keyless=True)
    assert (await one(using(exa))).hits


def test_parallel_falls_back_on_its_old_address_once():
    (endpoint,) = offer.endpoints(Settings(providers="parallel"))
    query, cursor = Query("tides"), Cursor()
    first = parallel.build(endpoint, query, cursor)
    second = parallel.read(endpoint, query, cursor, HttpReply(first, 404, {}, b"", Fields(None)))
    assert (first.url, second.url) == ("https://mcp.parallel.ai/mcp", "https://search.parallel.ai/mcp")
    with pytest.raises(SearchError, match="404"):
        parallel.read(endpoint, query, cursor, HttpReply(second, 404, {}, b"", Fields(None)))


async def test_parallel_gets_one_session_id(using, serve):
    vendor = Parallel(serve(), keyless=True)
    await using(vendor).search(["tides", "waves"])
    assert len({asked.json["params"]["arguments"]["session_id"] for asked in vendor.searches}) == 1


@pytest.mark.parametrize("as_fallback", [False, True])
async def test_parallels_results_are_never_shared_between_users(using, serve, tmp_path, as_fallback):
    vendor = Parallel(serve(), keyless=True, delay=0.05)
    vendors = [Keenable(serve(), []), vendor] if as_fallback else [vendor]
    web = using(*vendors)

    async def search_as(client):
        with as_client(client):
            return await one(web)

    searches = await asyncio.gather(search_as("ann"), search_as("bob"), search_as(""))
    searches += [await search_as("ann"), await search_as("cat"), await one(using(*vendors))]
    assert all(search.hits and not search.cached for search in searches)
    assert len(vendor.searches) == 6
    await web.storage.shared.get("anything")  # the store works in order, so every write is then done
    assert b"Snippet" not in b"".join(path.read_bytes() for path in (tmp_path / "cache").iterdir())


def test_an_http_server_keeps_none_of_parallels_results_even_without_a_token(serve):
    vendor = Parallel(serve(), keyless=True)
    with HttpServer(**vendor.variables) as server:
        for _ in range(2):
            assert "from parallel" in server.call("search_web", query="tides")
    assert len(vendor.searches) == 2


async def test_parallels_results_are_reused_for_the_processs_own_user(using, serve):
    web = using(Parallel(serve(), keyless=True))
    await one(web)
    assert (await one(web)).cached
    with as_client("ann"):
        assert not (await one(web)).cached


async def test_other_providers_results_are_shared_although_parallel_is_in_the_order(unconfigured):
    for client, cached in (("ann", False), ("bob", True)):
        with as_client(client):
            assert (await one(unconfigured)).cached == cached


@pytest.mark.parametrize("vendor", [Exa, Parallel, Tavily, Brave])
async def test_pieces_of_a_page_are_kept_apart(using, serve, vendor):
    known = [Doc("https://a.example/", snippet="First, stop.", text=("First, stop.", "ird, start it again."))]
    (hit,) = (await one(using(vendor(serve(), known)))).hits
    assert hit.text == "First, stop.\n\n[…]\n\nird, start it again."


@pytest.mark.parametrize("vendor", [Keenable, Parallel])
async def test_a_snippet_starts_at_the_line_that_bears_on_the_query(using, serve, vendor):
    answer = "Spring tides come twice a month, when the sun and the moon pull in one line."
    text = "\n".join(
        ["Home", "Spring tides | A site", *["We use cookies, as all sites do, to make your visit better."] * 9]
    )
    known = [Doc("https://a.example/", text=f"{text}\n{answer}\nFooter")]
    (hit,) = (await one(using(vendor(serve(), known)), "when are spring tides")).hits
    assert hit.snippet == f"{answer} Footer"
    assert hit.text.startswith("Home\n")


async def test_tavily_says_so_when_the_plan_has_no_safe_search(using, serve):
    tavily = Tavily(serve(), keyless=True)
    web = using(tavily)
    assert (await one(web, safesearch="strict", language="de")).notes == ("tavily could not apply safesearch.",)
    assert tavily.searches[-1].json["language"] == "de"
    tavily.enterprise = True
    assert not (await one(web, "waves", safesearch="strict")).notes


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply({"detail": [{"loc": ["body", "query"], "msg": "Too short"}]}, 422), r"\(body\.query: Too short\)"),
        (Reply("<h1>No</h1>", 401), r"tavily: access was denied with HTTP 401\. Resting"),
        ("quota", r"Set TAVILY_API_KEY\. Resting for 10 min"),
    ],
)
async def test_tavilys_refusals_without_a_key(using, serve, reply, words):
    with pytest.raises(SearchError, match=words):
        await using(Tavily(serve(), trouble=reply, keyless=True)).search("tides")


@pytest.mark.parametrize(
    ("limit", "remaining", "reset", "quota"),
    [
        ("1, 2000", "0, 1987", "1, 1296000", "1,987 of 2,000 left, renewed in 15 days"),
        ("1000", "12", int(time.time()) + 5 * 3600, "12 of 1,000 left, renewed in 5 h"),
        ("50, 0", "49, 0", "1, 1296000", ""),
        ("5", "4", "1", ""),
        ("many", "1e999", "soon", ""),
    ],
    ids=["a month", "a Unix time", "no cap", "a rate limit", "nonsense"],
)
async def test_the_status_tells_any_process_what_is_left_of_a_quota(using, serve, limit, remaining, reset, quota):
    headers = {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": reset}
    brave = Brave(serve(), trouble=Reply({"web": {"results": []}}, headers=headers))
    await using(brave).search("tides")
    assert (await using(brave).status()).providers[0].quota == quota


@pytest.mark.parametrize(
    ("name", "reply", "kind"),
    [
        ("exa", event_stream(tool_reply(json.dumps({"requestId": "7", "searchTime": 310.2}))), ""),
        ("exa", event_stream(tool_reply(json.dumps({"costDollars": {"total": 0}, "results": None}))), ""),
        ("keenable", Reply({"query": "tides", "mode": "pro"}), ""),
        ("parallel", Reply(tool_reply(json.dumps({"search_id": "7", "warnings": None}))), ""),
        ("tavily", Reply({"query": "tides", "images": []}), ""),
        ("duckduckgo", Reply("", 303, headers={"Location": "/html/"}), ""),
        ("exa", event_stream(tool_reply(json.dumps({"requestId": "7", "hits": RESULTS["results"]}))), "contract"),
        ("keenable", Reply({"query": "tides", "error": "Down"}), "contract"),
    ],
)
async def test_a_reply_without_results_is_no_failure_unless_it_holds_something_else(using, vendors, name, reply, kind):
    vendors[name].trouble = reply
    web = using(vendors[name])
    with pytest.raises(SearchError) if kind else contextlib.nullcontext():
        assert "No results" in str(await web.search("tides"))
    assert (await web.status()).providers[0].kind == kind
