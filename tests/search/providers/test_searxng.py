"""SearXNG in depth: replicas, credentials, its HTML page, its configuration and its ways of failing."""

import pytest

from citelode import SearchError, Settings, SettingsError, UsageError
from support.listing import CONFIG, listing
from support.site import Reply, redirect
from support.vendors import Searxng, Tavily, docs

pytestmark = pytest.mark.anyio


@pytest.fixture
def searxng(serve):
    return Searxng(serve())


async def one(web, query="tides", **arguments):
    (search,) = (await web.search(query, **arguments)).searches
    return search


async def test_replicas_are_tried_in_order_and_a_failed_one_cools_down(using, serve):
    replicas = [Searxng(serve(), trouble="outage"), Searxng(serve(), []), Searxng(serve()), Searxng(serve())]
    web = using(*replicas)
    for query in "abc":
        search = await one(web, query)
    assert [len(replica.searches) for replica in replicas] == [1, 3, 3, 0]
    assert [f"http://{failure.replica}" for failure in search.failures] == [replica.url for replica in replicas[:2]]


async def test_a_list_continues_on_the_replica_that_began_it(using, serve):
    search = await one(using(Searxng(serve(), []), Searxng(serve())), count=15)
    assert [hit.url for hit in search.hits] == [doc.url for doc in docs(15)]


async def test_a_host_may_be_called_search(connect):
    async def resolves_nothing(host):
        return []

    with pytest.raises(SearchError, match="the name search does not resolve"):
        await one(connect(searxng_urls="http://search/", resolver=resolves_nothing))


async def test_an_infobox_does_not_hide_that_the_engines_failed(using, serve):
    searxng = Searxng(serve(), [])
    searxng.unresponsive, searxng.extras = [["alpha", "CAPTCHA"]], {"infoboxes": [{"infobox": "Tide"}]}
    assert (await one(using(searxng, Tavily(serve())))).provider == "tavily"


async def test_fan_out_merges_ranks_and_waits_for_a_hung_replica_once(using, serve, quick_stalls):
    a, b, c, d = docs(4)
    first, second, hung = Searxng(serve(), [a, b, c]), Searxng(serve(), [d, c]), Searxng(serve(), trouble="hang")
    second.engines = {"gamma": "general"}
    web = using(first, second, hung, searxng_fanout=True, searxng_timeout_ms=1000)
    for query in "ab":
        search = await one(web, query)
        assert [hit.url for hit in search.hits] == [doc.url for doc in (c, a, d, b)]
        assert (search.hits[0].engines, search.hits[0].score) == (("alpha", "gamma"), 0.5)
    assert len(hung.searches) == 1


async def test_fan_out_waits_for_a_replica_that_stalls(using, serve, quick_stalls):
    quick, slow = Searxng(serve(), docs(1)), Searxng(serve(), docs(1, "slow"), delay=0.6)
    web = using(quick, slow, searxng_fanout=True)
    search = await one(web)
    assert (len(search.hits), search.failures) == (2, ())
    assert not (await web.status()).providers[1].rest_seconds


async def test_each_replica_gets_only_its_own_credentials(connect, serve):
    own, shared = Searxng(serve(), [], login="ann:p@ss:w#[ö/d", path="/searx"), Searxng(serve(), login="bob:other")
    addresses = own.url.replace("//", "//ann:p@ss:w#[ö%2Fd@") + f"/search/ ; {shared.url}/?q=x"
    web = connect(searxng_urls=addresses, searxng_username="bob", searxng_password="other")
    assert [failure.kind for failure in (await one(web)).failures] == ["empty"]
    assert [each.url for each in (await web.status()).searxng.reachable] == [own.url, shared.url]


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (Reply("Forbidden", 403), "setup", "`search.formats` in its settings.yml may lack `json`"),
        (Reply("", 401), "key", "SEARXNG_PASSWORD"),
        (Reply("", 404), "setup", "path in SEARXNG_URL"),
        (redirect("/"), "blocked", "bot detection"),
        (redirect("https://ann:pw@other.example/search?q=tides", 301), "setup", "(https://other.example/search)"),
        (Reply({"results": [], "unresponsive_engines": [["alpha", "CAPTCHA"]]}), "engines", "alpha: CAPTCHA"),
    ],
)
async def test_diagnoses(using, serve, reply, kind, words):
    search = await one(using(Searxng(serve(), trouble=reply), Tavily(serve())))
    assert (search.provider, search.failures[0].kind) == ("tavily", kind)
    assert words in search.failures[0].message


async def test_our_headers_pass_the_limiter_and_its_hourly_limit_is_explained(using, serve):
    web = using(Searxng(serve(), limiter=True))
    for query in "abcd":
        await one(web, query)
    with pytest.raises(SearchError, match=r"4 JSON searches an hour.*pass_ip"):
        await one(web, "e")
    assert "Its limiter is on" not in str(await web.status())  # not even /config is asked during the rest


async def test_engines_that_failed_beside_results_are_a_note(using, searxng):
    searxng.unresponsive = [["beta", "timeout"]]
    search = await one(using(searxng))
    assert search.unresponsive_engines == (("beta", "timeout"),)
    assert search.notes == ("Engines that failed: beta (timeout).",)


@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize(
    ("reply", "retried"),
    [
        *((Reply("<p>No</p>", status), True) for status in (403, 404, 200)),
        *((Reply("<p>No</p>", status), False) for status in (400, 401, 429, 500, 503)),
        (redirect("/"), False),
        (Reply({"other": "JSON"}), False),
    ],
)
async def test_the_html_fallback_follows_exactly_these_replies(using, searxng, enabled, reply, retried):
    searxng.trouble = lambda asked: "format" in asked.query and reply
    web = using(searxng, searxng_html_fallback=enabled)
    if enabled and retried:
        search = await one(web, count=12)
        assert search.html_fallback
        assert [hit[:3] for hit in search.hits] == [(doc.url, doc.title, doc.snippet) for doc in docs(12)]
    else:
        with pytest.raises(SearchError):
            await one(web)
        assert len(searxng.searches) == 1


async def test_when_the_html_page_fails_too_that_is_the_error(using, searxng):
    searxng.trouble = lambda asked: Reply("", 403 if "format" in asked.query else 503)
    with pytest.raises(SearchError, match="HTTP 503"):
        await one(using(searxng, searxng_html_fallback=True))


async def test_the_score_floor_and_the_operators_ceilings(using, searxng):
    assert [hit.score for hit in (await one(using(searxng), min_score=0.5)).hits] == [1, 0.5]
    assert "Try without min_score" in (await one(using(searxng), min_score=2)).notes[0]
    search = await one(using(searxng, searxng_max_results=3, searxng_max_result_chars=5), "waves", count=50)
    assert ([hit.snippet for hit in search.hits], search.next_offset) == (["Snip…"] * 3, 3)


async def test_the_operators_defaults_yield_to_the_call(using, searxng):
    web = using(searxng, searxng_language="de_CH", searxng_safesearch="2")
    await one(web)
    await one(web, language="all", safesearch="off")
    sent = [(asked.query["language"], asked.query["safesearch"]) for asked in searxng.searches]
    assert sent == [("de-CH", "2"), ("all", "0")]
    with pytest.raises(SettingsError, match="SEARXNG_DEFAULT_LANGUAGE"):
        await one(using(searxng, searxng_language="German"))


async def test_its_query_syntax_is_searched_for_and_not_obeyed(using, searxng):
    await one(using(searxng), "css !important :not a != b <3 x<3")
    assert searxng.searches[0].query["q"] == 'css "!important" ":not" a "!=" b "<3" x<3'


async def test_verbatim_lets_its_syntax_and_unlisted_names_through(using, searxng):
    search = await one(using(searxng), ":de !w tides !!g", engines="alpha,nope", verbatim=True)
    assert searxng.searches[0].query.items() >= {"q": ':de !w tides "!!g"', "engines": "alpha,nope"}.items()
    assert search.notes == ("SearXNG may have ignored nope: /config lists no such name.",)


@pytest.mark.parametrize(
    ("change", "arguments", "words"),
    [
        (lambda searxng: searxng.engines.pop("wire"), {}, "has no `news` category"),
        (lambda searxng: (searxng.engines.pop("wire"), searxng.site.add("/config", "")), {}, "which it may lack"),
        (lambda searxng: searxng.disabled.add("wire"), {}, "no enabled engine in its `news` category"),
        (lambda searxng: None, {"engines": "alpha"}, "type=news was not applied"),
    ],
    ids=["no such category", "nor a /config", "no engine", "other engines"],
)
async def test_a_type_that_it_did_not_apply_is_a_note(using, searxng, change, arguments, words):
    change(searxng)
    (note,) = (await one(using(searxng), type="news", **arguments)).notes
    assert words in note


async def test_a_type_that_it_has_costs_no_further_request(using, searxng):
    assert not (await one(using(searxng), type="news")).notes
    assert len(searxng.site.requests) == 1


async def test_named_engines_are_checked_and_used_alone(using, searxng):
    web = using(searxng)
    assert (await one(web, engines="Beta")).hits[0].engines == ("beta",)
    assert (await one(web, categories="news")).hits[0].category == "news"
    with pytest.raises(UsageError, match=r"no engine `alfa`\. Did you mean `alpha`\? It has: alpha, beta"):
        await one(web, engines="alfa")
    with pytest.raises(UsageError, match="no category `science`"):
        await one(web, categories="science")
    assert (len(searxng.searches), len(searxng.site.asked("/config"))) == (2, 1)


async def test_an_engine_is_asked_of_the_replica_that_has_it(using, serve):
    first, second = Searxng(serve()), Searxng(serve())
    first.engines["only here"], second.engines["gamma"] = "general", "general"
    web = using(first, second)
    assert (await one(web, engines="gamma")).hits[0].engines == ("gamma",)
    assert not first.searches
    assert "This one lacks gamma" in (await one(web, engines="gamma, only here")).notes[0]


async def test_without_config_the_search_goes_on_unchecked(using, searxng):
    searxng.site.add("/config", Reply("", 403))
    web = using(searxng)
    assert "not checked" in (await one(web, engines="alpha")).notes[0]
    assert not (await web.status()).providers[0].kind


async def test_a_time_filter_that_no_engine_has_is_diagnosed(using, searxng):
    search = await one(using(searxng), type="image", freshness="week")
    assert "Try without freshness" in search.notes[0]
    assert "can filter by time" in search.notes[1]


async def test_status_tells_common_from_available(using, serve):
    first, second, locked = Searxng(serve(), limiter=True), Searxng(serve()), Searxng(serve(), login="a:b")
    second.engines |= {"gamma": "general", "papers": "science"}
    web = using(first, second, locked)
    status = await web.status(category="general", disabled=True)
    data = status.to_dict()["searxng"]
    assert data["engines"] == {"common": ["alpha"], "available": ["alpha", "gamma"]}
    assert data["disabled_engines"]["common"] == ["beta"]
    assert ([each["url"] for each in data["unreachable"]], data["locales"]["de"]) == ([locked.url], "Deutsch")
    assert "Engines: alpha; on some replicas only: gamma" in str(status)
    assert str(status).count("Its limiter is on") == 1
    first.engines["papers"] = "science"
    assert "science" not in (await web.status()).searxng.categories.common
    assert "science" in (await web.status(refresh=True)).searxng.categories.common
    assert not first.searches
    with pytest.raises(UsageError, match="Did you mean `general`"):
        await web.status(category="generel")


async def test_suggestions_come_from_the_first_replica_that_answers(using, serve):
    sound = Searxng(serve())
    sound.completions = ["tide table", "tide\nchart"]
    assert await using(Searxng(serve(), login="a:b"), sound).suggest("tid", language="de") == (
        "tide table",
        "tide chart",
    )
    assert sound.site.requests[0].query == {"q": "tid", "language": "de"}
    with pytest.raises(UsageError, match="SEARXNG_URL"):
        await using(Tavily(serve())).suggest("tid")


async def test_an_infobox_is_kept_although_every_other_engine_failed(using, serve):
    searxng = Searxng(serve(), [])
    searxng.extras = {"infoboxes": [{"infobox": "Tide"}], "unresponsive_engines": [["alpha", "timeout"]]}
    search = await one(using(searxng))
    assert [infobox.title for infobox in search.infoboxes] == ["Tide"]
    assert "Engines that failed: alpha (timeout)." in search.notes


async def test_deep_search_says_that_no_engine_can_filter_by_time(using, site):
    engines = [engine | {"time_range_support": False} for engine in CONFIG["engines"]]
    site.routes |= listing([]) | {"/config": CONFIG | {"engines": engines}}
    evidence = await using(providers="searxng", searxng_urls=site.url).deep_search("tides", freshness="week")
    assert "can filter by time" in str(evidence)


def test_a_password_with_a_slash_is_refused_and_not_taken_for_a_host():
    with pytest.raises(SettingsError, match="must be written as %2F") as refusal:
        Settings.from_environment({"SEARXNG_URL": "https://ann:12/sesame@searx.example"})
    assert "sesame" not in str(refusal.value)
