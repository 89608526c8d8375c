"""One contract for every provider, against stand-ins that refuse what the vendors would."""

import datetime
import json
import random

import pytest

from citelode import SearchError
from citelode.search.offer import NAMES, provider_named
from citelode.search.providers import markup
from support.site import Reply
from support.vendors import VENDORS, Doc, docs
from support.vendors_hosted import brave_error

pytestmark = pytest.mark.anyio

TODAY = datetime.datetime.now(datetime.UTC).date()
TYPES = [(name, kind) for name in NAMES for kind in provider_named(name).types]
# Each provider as it runs with a key or needs none, and again in its keyless mode if it has one.
MODES = [(name, False) for name in NAMES] + [(name, True) for name in NAMES if provider_named(name).keyless_allowance]
TROUBLES = [
    (name, keyless, kind)
    for name, keyless in MODES
    for kind in (*(VENDORS[name].keyless_troubles if keyless else VENDORS[name].troubles), "outage")
]
MOST_RESULTS = {"tavily": 20, "parallel": 10}


@pytest.fixture(params=MODES, ids=lambda mode: f"keyless {mode[0]}" if mode[1] else mode[0])
def vendor(request, serve):
    name, keyless = request.param
    return VENDORS[name](serve(), keyless=keyless)


async def one(web, query="tides", **arguments):
    (search,) = (await web.search(query, **arguments)).searches
    return search


def sent(vendor):
    asked = vendor.searches[-1]
    if not asked.body.startswith(b"{"):
        return asked.query or asked.form
    return asked.json["params"]["arguments"] if "jsonrpc" in asked.json else asked.json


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


FILTER_VALUES = {
    "language": ("de", "ja", "zh", "zh-Hant", "en_US", "es-419", "pt", "no", "he", "haw"),
    "region": ("GB", "de", "IS"),
    "safesearch": ("off", "moderate", "strict"),
    "freshness": ("day", "week", "month", "year", "2020-01-01..2020-06-30"),
}


@pytest.mark.parametrize("name", FILTER_VALUES)
async def test_a_filter_is_sent_in_the_vendors_terms_or_reported(using, vendor, name):
    web = using(vendor, cache="memory")
    await one(web)
    plain = sent(vendor)
    for value in FILTER_VALUES[name]:
        search = await one(web, **{name: value})
        reported = any(name.replace("freshness", "dates") in note for note in search.notes)
        is_default = (vendor.name, value) in [("brave", "moderate"), ("brave", "en_US"), ("wikipedia", "en_US")]
        by_host = (vendor.name, name) == ("wikipedia", "language") and "//en." not in search.hits[0].url
        assert reported or is_default or by_host or sent(vendor) != plain, value
        if name != "freshness" and name not in provider_named(vendor.name).filters:
            assert reported, value
    assert not vendor.refused


async def test_hits_are_held_to_the_paths_in_sites(using, vendor):
    inside = ["https://en.wikipedia.org/wiki/Kept", "https://en.wikipedia.org/wiki/Old_news"]
    outside = ["https://en.wikipedia.org/wikis/x", "https://en.wikipedia.org/wiki/Old", "https://b.example/wiki/x"]
    if vendor.name == "wikipedia":  # its addresses follow from the titles
        outside = outside[1:2]
    vendor.docs = [Doc(url, url.rpartition("/")[2]) for url in (*outside, *inside)]
    search = await one(using(vendor), sites=["en.wikipedia.org/wiki", "-wikipedia.org/wiki/Old"])
    assert [hit.url for hit in search.hits] == inside
    assert not vendor.refused


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("brave", {"language": "ja", "freshness": "week"}, {"search_lang": "jp", "freshness": "pw"}),
        ("brave", {"language": "zh", "region": "uk"}, {"search_lang": "zh-hans", "country": "GB"}),
        ("brave", {"query": "Wie oft ist die Flut an der Nordsee?"}, {"search_lang": "de"}),
        ("brave", {"query": "Wie oft ist die Flut an der Nordsee?", "language": "en"}, {"search_lang": "en"}),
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
        ("tavily", {"language": "de-CH", "region": "GB"}, {"language": "de", "country": "united kingdom"}),
        ("brave", {"language": "el", "region": "GR"}, {"search_lang": "el", "country": "GR", "extra_snippets": "true"}),
        ("brave", {"sites": "a.org/3.11, -b.org/r/x"}, {"q": "tides site:a.org"}),
        ("serper", {"sites": "https://a.org/3.11/index.html"}, {"q": "tides site:a.org/3.11"}),
        ("serper", {"sites": "gov, wiki.corp, a.org:8443, -10.0.0.7"}, {"q": "tides site:gov"}),
        ("searxng", {"sites": "wiki.corp/hr"}, {"q": "tides site:wiki.corp/hr"}),
        ("kagi", {"query": "what does @property do"}, {"query": 'what does "@property" do'}),
        ("kagi", {"freshness": "2020-01-02..2020-01-02"}, {"filters": {"after": "2020-01-01", "before": "2020-01-03"}}),
        ("keenable", {"sites": "a.org/x, -b.org, -a.org/x/old"}, {"site": "a.org", "exclude_domains": ["b.org"]}),
        ("keenable", {"freshness": "2020-01-01.."}, {"published_after": "2020-01-01"}),
        ("parallel", {"sites": "a.org/x"}, {"objective": "tides\n\nUse only pages from a.org/x."}),
        ("wikipedia", {}, {"srqdprofile": "perfield_builder_relaxed"}),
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
    assert titles == [doc.title for doc in vendor.docs[: MOST_RESULTS.get(vendor.name)]]
    assert len({(asked.target, asked.body) for asked in vendor.searches}) == len(vendor.searches)


async def test_paging_stops_at_the_vendors_last_page(using, vendor):
    vendor.docs = docs(700)
    search = await one(using(vendor), offset=10**9)
    assert not vendor.refused
    assert (search.hits, search.next_offset) == ((), None)
    assert any(note.startswith("The list ends after") for note in search.notes)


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


@pytest.mark.parametrize(("name", "keyless", "kind"), TROUBLES)
async def test_each_refusal_is_told_apart(using, serve, name, keyless, kind):
    vendor = VENDORS[name](serve(), trouble=kind, keyless=keyless)
    spare = VENDORS["exa" if name == "tavily" else "tavily"](serve())
    web = using(vendor, spare)
    for query in ("tides", "waves"):
        search = await one(web, query)
        assert search.provider == spare.name
        assert [(each.provider, each.kind) for each in search.failures] == [(name, kind)]
    assert len(vendor.searches) == 1


async def test_a_reply_that_is_no_result_list_is_a_failure(using, vendor):
    web = using(vendor, cache="memory")
    for body in ("<html>Sign in to the Wi-Fi</html>", "", "[]", "null", b"\xff\xfe{", "[" * 100_000):
        vendor.trouble = Reply(body)
        with pytest.raises(SearchError, match="not a list of results"):
            await web.search("tides")


async def test_a_changed_api_is_told_from_an_outage_and_from_no_results(using, vendor):
    vendor.trouble = Reply({"version": 2, "documents": [{"address": "https://a.example/"}]})
    if vendor.name == "duckduckgo":
        vendor.trouble = Reply('<div id="links"><article><a href="https://a.example/">A result</a></article></div>')
    with pytest.raises(SearchError, match="no longer fits the contract") as caught:
        await using(vendor).search("tides")
    assert caught.value.searches[0].failures[0].kind == "contract"


@pytest.mark.parametrize(("name", "kind"), [each for each in TYPES if each[0] != "duckduckgo"])
async def test_one_bad_entry_loses_only_that_entry(using, serve, name, kind):
    vendor, rng = VENDORS[name](serve(), docs(4)), random.Random(3)
    junk = [None, 7, -1.5, 1e400, 10**400, True, "", "javascript:x", "http://[", "\ud800", [], [None], {}, {"a": []}]

    def spoiled(value):
        if isinstance(value, dict) and rng.random() < 0.9:
            return {key: spoiled(item) for key, item in value.items()}
        return rng.choice(junk) if rng.random() < 0.6 else value

    def spoil_the_second(value):
        if isinstance(value, str) and value.startswith("{"):  # a tool's text
            return json.dumps(spoil_the_second(json.loads(value)))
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


async def test_serper_leaves_sites_to_us_on_a_free_account(using, serve):
    serper = VENDORS["serper"](serve())
    serper.free_account = True
    search = await one(using(serper), sites="site2.example", count=1)
    assert [hit.title for hit in search.hits] == ["Title 2"]


async def test_a_places_hours_are_shown(using, serve):
    text = str(await using(VENDORS["brave"](serve())).search("coffee", type="local", count=1))
    assert "1 Example Street · 555-0100 · rated 4.5 by 120 · Mon 08:00-17:00, Tue 08:00-17:00" in text


async def test_brave_is_asked_again_without_the_excerpts_that_a_plan_lacks(using, serve):
    brave = VENDORS["brave"](serve())
    brave.trouble = lambda asked: "extra_snippets" in asked.query and brave_error(400, "OPTION_NOT_IN_PLAN")
    assert (await one(using(brave))).hits


async def test_brave_names_the_publisher_of_news(using, serve):
    assert (await one(using(VENDORS["brave"](serve())), type="news")).hits[0].source == "paper.example"


async def test_brave_finds_a_bare_city_or_street(using, serve):
    cafe = {"title": "A café", "opening_hours": {"days": [{"abbr_name": "Sun", "opens": "09:00", "closes": "12:00"}]}}
    body = {
        "type": "locations",
        "cities": [{"type": "city", "name": "Fitzroy", "country": "AU", "coordinates": [-37.8, 144.98]}],
        "streets": [{"type": "street", "name": "Rose Street", "pois": [cafe]}],
    }
    city, street, place = (await one(using(VENDORS["brave"](serve(), trouble=Reply(body))), type="local")).hits
    assert (city.title, city.latitude, street.title, place.hours) == (
        "Fitzroy",
        -37.8,
        "Rose Street",
        "Sun 09:00-12:00",
    )


async def test_kagis_wider_range_is_narrowed_again(using, serve):
    days = [datetime.date(2020, 1, day) for day in (1, 2, 3)]
    kagi = VENDORS["kagi"](serve(), [Doc(f"https://a.example/{day}", date=day) for day in days])
    search = await one(using(kagi), freshness="2020-01-02..2020-01-02")
    assert ([hit.date for hit in search.hits], search.notes) == ([days[1]], ())


async def test_wikipedia_searches_the_edition_that_sites_names(using, serve):
    search = await one(using(VENDORS["wikipedia"](serve())), sites="de.wikipedia.org")
    assert search.hits[0].url == "https://de.wikipedia.org/wiki/Title_1"


@pytest.mark.parametrize(("agent", "most_in_a_minute"), [("Citelode/1", 10), ("Citelode/1 (me@example.org)", 200)])
async def test_wikipedias_rate_limit_depends_on_a_contact(using, serve, agent, most_in_a_minute):
    (status,) = (
        await using(VENDORS["wikipedia"](serve()), rate_limit=None, search_user_agent=agent).status()
    ).providers
    assert most_in_a_minute / 2 < 60 * status.requests_per_second <= most_in_a_minute


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("<p>" + "".join(f"<b a={n}>" for n in range(3000)) + "</p>" + "<p>x" * 3000, "not a list of results"),
        ("<div>" * 200_000, "too large"),
    ],
    ids=["unclosed formatting", "deep nesting"],
)
async def test_a_providers_html_cannot_exhaust_the_parser(using, serve, page, words):
    with pytest.raises(SearchError, match=words):
        await using(VENDORS["duckduckgo"](serve(), trouble=Reply(page))).search("tides")
    assert len(markup.parse(page[:20_000].encode() + b"<p>x" * 1000).css("*")) < 10_000
