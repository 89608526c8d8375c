"""One contract for every provider, against stand-ins that refuse what the vendors would."""

import datetime
import json
import random

import pytest

from citelode import SearchError
from citelode.search.offer import NAMES, provider_named
from support.site import Reply
from support.vendors import VENDORS, Doc, Tavily, docs

pytestmark = pytest.mark.anyio

TODAY = datetime.datetime.now(datetime.UTC).date()
TYPES = [(name, kind) for name in NAMES for kind in provider_named(name).types]
TROUBLES = [(name, kind) for name in NAMES for kind in (*VENDORS[name].troubles, "outage")]


@pytest.fixture(params=NAMES)
def vendor(request, serve):
    return VENDORS[request.param](serve())


async def one(web, query="tides", **arguments):
    (search,) = (await web.search(query, **arguments)).searches
    return search


def sent(vendor):
    asked = vendor.searches[-1]
    return asked.query or (asked.json if asked.body.startswith(b"{") else asked.form)


async def test_a_result_keeps_its_text_and_date(using, vendor):
    vendor.docs = [Doc("https://a.example/x?id=1&utm_source=z", "Café & Q", "Use Queue<T> if a < b.", TODAY)]
    search = await one(using(vendor))
    (hit,) = search.hits
    wikipedia = "https://en.wikipedia.org/wiki/Caf%C3%A9_%26_Q"
    assert hit.url == (wikipedia if vendor.name == "wikipedia" else "https://a.example/x?id=1")
    assert (hit.title, hit.snippet) == ("Café & Q", "Use Queue<T> if a < b.")
    assert hit.date == (None if vendor.name == "google" else TODAY)
    assert (search.provider, search.notes, search.failures) == (vendor.name, (), ())


@pytest.mark.parametrize(("name", "kind"), TYPES)
async def test_each_type_keeps_its_own_fields_under_every_filter(using, serve, name, kind):
    vendor = VENDORS[name](serve(), docs(3))
    web = using(vendor)
    hit = (await one(web, type=kind)).hits[0]
    if kind == "image":
        assert (hit.url, hit.image, hit.width, hit.height) == (vendor.docs[0].url, f"{hit.url}.jpg", 800, 600)
    if kind == "video":
        assert (hit.duration, hit.author) == ("12:34", "A channel")
    if kind == "local":
        assert (hit.address, hit.phone, hit.rating, hit.reviews) == ("1 Example Street", "555-0100", 4.5, 120)
        assert (hit.latitude, hit.longitude) == (-37.8, 144.98)
    for freshness in ("week", "2020-01-01..", "..2020-01-01", "2020-01-01..2020-01-01"):
        await one(web, type=kind, freshness=freshness, sites="-b.example", language="de", safesearch="moderate")
    assert not vendor.refused


@pytest.mark.parametrize(
    "arguments",
    [
        *({"language": tag} for tag in ("de", "ja", "zh", "zh-Hant", "en_US", "es-419", "pt", "no", "he", "haw")),
        *({"region": country} for country in ("GB", "de", "IS")),
        *({"safesearch": level} for level in ("off", "moderate", "strict")),
        *({"freshness": span} for span in ("day", "week", "month", "year", "2020-01-01..2020-06-30")),
    ],
    ids=lambda arguments: str(*arguments.values()),
)
async def test_a_filter_is_sent_in_the_vendors_terms_or_reported(using, vendor, arguments):
    web = using(vendor, cache="memory")
    await one(web)
    plain = sent(vendor)
    search = await one(web, **arguments)
    assert not vendor.refused
    ((name, value),) = arguments.items()
    reported = any(name.replace("freshness", "dates") in note for note in search.notes)
    is_default = (vendor.name, value) in [("brave", "moderate"), ("wikipedia", "en_US")]
    by_host = (vendor.name, name) == ("wikipedia", "language") and "//en." not in search.hits[0].url
    assert reported or is_default or by_host or sent(vendor) != plain
    if name != "freshness" and name not in provider_named(vendor.name).filters:
        assert reported


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("brave", {"language": "ja", "freshness": "week"}, {"search_lang": "jp", "freshness": "pw"}),
        ("brave", {"language": "zh", "region": "uk"}, {"search_lang": "zh-hans", "country": "GB"}),
        ("brave", {"language": "zh-HK"}, {"search_lang": "zh-hant"}),
        ("brave", {"freshness": "2020-01-01..2020-02-01"}, {"freshness": "2020-01-01to2020-02-01"}),
        ("brave", {"sites": "a.org, b.org, -c.org"}, {"q": "tides (site:a.org OR site:b.org) -site:c.org"}),
        ("brave", {"type": "local", "query": "coffee near Fitzroy"}, {"location": "Fitzroy"}),
        ("google", {"language": "he", "freshness": "month"}, {"lr": "lang_iw", "dateRestrict": "m1"}),
        ("kagi", {"sites": "a.org", "safesearch": 0}, {"lens": {"sites_included": ["a.org"]}, "safe_search": False}),
        ("serper", {"language": "zh-Hant", "freshness": "day"}, {"hl": "zh-tw", "tbs": "qdr:d"}),
        ("searxng", {"language": "en_US", "safesearch": "off"}, {"language": "en-US", "safesearch": "0"}),
        ("searxng", {"language": "de", "region": "CH"}, {"language": "de-CH"}),
        ("searxng", {"freshness": f"{TODAY - datetime.timedelta(10)}.."}, {"time_range": "month"}),
        ("duckduckgo", {"region": "GB", "safesearch": "strict"}, {"kl": "uk-en", "kp": "1"}),
        ("duckduckgo", {"language": "de-CH"}, {"kl": "ch-de"}),
        ("duckduckgo", {"language": "ja", "freshness": "year"}, {"kl": "jp-jp", "df": "y"}),
        ("tavily", {"type": "news", "sites": "-a.org"}, {"topic": "news", "exclude_domains": ["a.org"]}),
        ("exa", {"freshness": "..2020-02-01"}, {"endPublishedDate": "2020-02-01T23:59:59.999Z"}),
    ],
)
async def test_vocabulary(using, serve, name, arguments, expected):
    vendor = VENDORS[name](serve())
    await one(using(vendor), **arguments)
    assert {key: sent(vendor)[key] for key in expected} == expected


async def test_offsets_continue_without_gaps_or_repeats(using, vendor):
    web, rng, titles, offset = using(vendor), random.Random(7), [], 0
    while offset is not None:
        search = await one(web, offset=offset, count=rng.randint(1, 13))
        titles += [hit.title for hit in search.hits]
        offset = search.next_offset
    assert titles == [doc.title for doc in vendor.docs[: 20 if vendor.name == "tavily" else None]]
    assert len({(asked.target, asked.body) for asked in vendor.searches}) == len(vendor.searches)


async def test_paging_stops_at_the_vendors_last_page(using, vendor):
    vendor.docs = docs(700)
    search = await one(using(vendor), offset=10**9)
    assert not vendor.refused
    assert (search.hits, search.next_offset) == ((), None)
    assert "The list ends after" in search.notes[-1]


async def test_a_long_query_is_cut_to_fit_and_syntax_stays_text(using, vendor):
    web = using(vendor)
    search = await one(web, "tide " * 1000, sites=[f"-site{n}.test" for n in range(30)])
    assert "takes no query this long" in search.notes[0]
    for query in ("潮" * 3000, "!!w !g :de <3 a&b=c#d", "!a " * 400):
        assert (await one(web, query)).hits
    assert not vendor.refused


async def test_nothing_found_is_no_failure(using, vendor):
    vendor.docs = []
    web = using(vendor)
    assert str(await web.search("tides")) == f'No results for "tides" from {vendor.name}.'
    assert not (await web.status()).providers[0].kind


@pytest.mark.parametrize(("name", "kind"), TROUBLES)
async def test_each_refusal_is_told_apart(using, serve, name, kind):
    vendor = VENDORS[name](serve(), trouble=kind)
    spare = VENDORS["exa" if name == "tavily" else "tavily"](serve())
    web = using(vendor, spare)
    for query in ("tides", "waves"):
        search = await one(web, query)
        assert search.provider == spare.name
        assert [(each.provider, each.kind) for each in search.failures] == [(name, kind)]
    assert len(vendor.searches) == 1


@pytest.mark.parametrize("body", ["<html>Sign in to the Wi-Fi</html>", "", "[]", "null", b"\xff\xfe{", "[" * 100_000])
async def test_a_reply_that_is_no_result_list_is_a_failure(using, vendor, body):
    vendor.trouble = Reply(body)
    with pytest.raises(SearchError, match="not a list of results"):
        await using(vendor, cache="memory").search("tides")


@pytest.mark.parametrize(("name", "kind"), [each for each in TYPES if each[0] != "duckduckgo"])
async def test_one_bad_entry_loses_only_that_entry(using, serve, name, kind):
    vendor, rng = VENDORS[name](serve(), docs(4)), random.Random(3)
    junk = [None, 7, -1.5, 1e400, 10**400, True, "", "javascript:x", "http://[", "\ud800", [], [None], {}, {"a": []}]

    def spoiled(value):
        if isinstance(value, dict) and rng.random() < 0.9:
            return {key: spoiled(item) for key, item in value.items()}
        return rng.choice(junk) if rng.random() < 0.6 else value

    def spoil_the_second(value):
        if isinstance(value, dict):
            return {key: spoil_the_second(item) for key, item in value.items()}
        return [value[0], spoiled(value[1]), *value[2:]] if isinstance(value, list) and len(value) == 4 else value

    def reply(asked):
        answer = vendor.answer(asked)
        return Reply(spoil_the_second(answer.body if isinstance(answer, Reply) else answer))

    vendor.trouble = reply
    web = using(vendor)
    for attempt in range(12):
        results = await web.search(f"tides {attempt}", type=kind, count=3 + attempt % 2)
        assert {"Title 1", "Title 3"} <= {hit.title for hit in results.searches[0].hits}
        (str(results) + json.dumps(results.to_dict(), ensure_ascii=False, allow_nan=False)).encode()


async def test_tavily_without_a_key(using, serve):
    tavily = Tavily(serve())
    tavily.key = None
    web = using(tavily)
    assert (await one(web)).hits
    tavily.trouble = Reply({"error": {"code": "hourly_cap_reached", "message": "Cap", "retry_after_seconds": 600}}, 429)
    with pytest.raises(SearchError, match=r"Set TAVILY_API_KEY\. Resting for 10 min"):
        await web.search("waves")


async def test_serper_leaves_sites_to_us_on_a_free_account(using, serve):
    serper = VENDORS["serper"](serve())
    serper.free_account = True
    search = await one(using(serper), sites="site2.example", count=1)
    assert [hit.title for hit in search.hits] == ["Title 2"]


async def test_a_places_hours_are_shown(using, serve):
    text = str(await using(VENDORS["brave"](serve())).search("coffee", type="local", count=1))
    assert "1 Example Street · 555-0100 · rated 4.5 by 120 · Mon 08:00-17:00, Tue 08:00-17:00" in text
