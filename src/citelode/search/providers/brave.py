"""The Brave Search API."""

import re
from typing import NamedTuple

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.providers.page_text import joined
from citelode.search.query import Query, locale_of, today
from citelode.search.query_text import with_site_operators
from citelode.search.refusals import ProviderError, bad_key, by_account, slow_down, spent_quota
from citelode.search.results import Hit, Infobox
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest


class _Vertical(NamedTuple):
    """One type of search."""

    path: str
    page_size: int
    paged: bool
    """Those that page can also filter by date."""


_VERTICALS = {
    "web": _Vertical("web/search", 20, paged=True),
    "news": _Vertical("news/search", 50, paged=True),
    "image": _Vertical("images/search", 100, paged=False),
    "video": _Vertical("videos/search", 50, paged=True),
    "local": _Vertical("local/place_search", 50, paged=False),
}
_FRESHNESS = {"day": "pd", "week": "pw", "month": "pm", "year": "py"}
# A reply with no hits has no list, so any of these shows that it is one of Brave's.
_REPLY_FIELDS = ("type", "query", "web", "results")
# An older plan may refuse `extra_snippets` with either.
_OPTION_REFUSED = ("OPTION_NOT_IN_PLAN", "VALIDATION")
_NEAR = re.compile(r"(?i)\bnear (?!me\b)(.+)")
# Both lists are closed: any other value is refused.
_COUNTRIES = """
AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB GR HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA
""".split()  # noqa: SIM905
_LANGUAGES = """
ar bg bn ca cs da de el en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl ro ru sk sl sr sv ta
te th tr uk vi
""".split()  # noqa: SIM905
_LANGUAGE_CODES = {code: code for code in _LANGUAGES} | {
    "ja": "jp",
    "no": "nb",
    "nn": "nb",
    "en-GB": "en-gb",
    "pt": "pt-br",
    "pt-PT": "pt-pt",
    "zh-CN": "zh-hans",
    "zh-TW": "zh-hant",
}


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    vertical = _VERTICALS[query.type]
    locale = locale_of(query.language or query.likely_language)
    language = _LANGUAGE_CODES.get(str(locale)) or _LANGUAGE_CODES.get(locale.language)
    country = query.region if query.region in _COUNTRIES else None
    params: dict[str, object] = {
        "q": with_site_operators(query, PROVIDER),
        "count": vertical.page_size,
        "country": country,
        "search_lang": language,
        "safesearch": _safesearch(query),
    }
    if vertical.paged:
        params["offset"] = cursor.page - 1  # it counts pages, not results
        params["freshness"] = _freshness(query)
    if query.type in ("web", "news"):
        params["extra_snippets"] = "true"
    if query.type == "web":
        params["text_decorations"] = "false"
    if query.type == "local":
        near = _NEAR.search(query.text)
        params["q"] = query.text
        params["location"] = near[1] if near else None
    unapplied = {
        "language": not language,
        "region": not country,
        "freshness": not vertical.paged,
        "dates": not vertical.paged,
    }
    headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
    return HttpRequest(f"{endpoint.url}/res/v1/{vertical.path}", params, headers, unapplied=unapplied)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage | HttpRequest:
    body = reply.json
    if body.text("error", "code") in _OPTION_REFUSED and reply.request.params.get("extra_snippets"):
        return reply.request.without("extra_snippets")
    if reply.status != 200 or body.get("error") or not body.has_any(*_REPLY_FIELDS):
        raise _refusal(endpoint, reply, body.at("error"))
    vertical = _VERTICALS[query.type]
    if cursor.page > 1 and not vertical.paged:
        return ResultPage()
    if query.type == "local":
        return ResultPage(_places(body))
    items = body.each("web", "results") if query.type == "web" else body.each("results")
    more = body.get("query", "more_results_available")
    if more is None:  # only web search tells
        more = len(items) >= vertical.page_size
    return ResultPage(
        tuple(_hit(item, query) for item in items),
        cursor.next_if(more and vertical.paged),
        infoboxes=tuple(map(_infobox, body.each("infobox", "results"))),
        corrections=(body.text("query", "altered"),),
    )


def advertised_interval(reply: HttpReply) -> float | None:
    """Old keys allow one request a second and new ones fifty, and only a reply tells which this is."""
    per_second = _rate_header(reply, "Limit").number(0)
    return 1 / per_second if per_second and per_second >= 1 else None


def _rate_header(reply: HttpReply, name: str) -> Fields:
    """Its values: for the second, then for the month."""
    return Fields(reply.headers.get(f"X-RateLimit-{name}", "").split(","))


def _safesearch(query: Query) -> str:
    """It is always sent, since the vendor's documents differ on the default."""
    level = query.safesearch or "moderate"
    if query.type == "image" and level == "moderate":  # images have only the other two
        return "strict"
    return level


def _freshness(query: Query) -> str | None:
    if not query.has_date_range:
        return _FRESHNESS.get(query.freshness)
    first, last = query.days
    if last is None:  # a range needs both its ends, in order
        last = max(today(), first or today())
    return f"{first or '1970-01-01'}to{last}"


def _refusal(endpoint: Endpoint, reply: HttpReply, error: Fields) -> ProviderError:
    code = error.text("code")
    detail = error.text("detail")
    if code == "SUBSCRIPTION_TOKEN_INVALID":
        return bad_key(endpoint, detail)
    if code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED"):
        return spent_quota(detail)
    if code == "RATE_LIMITED":
        reset = _rate_header(reply, "Reset").number(0) or 0
        return slow_down(detail, wait=max(reset, 1))
    if code == "OPTION_NOT_IN_PLAN":
        return ProviderError("rejected", "the key's plan does not include this kind of search", detail=detail)
    return by_account(endpoint, reply, detail)


def _hit(item: Fields, query: Query) -> Hit:
    excerpts = [excerpt.markup() for excerpt in item.each("extra_snippets")]
    publisher = ""
    if query.type == "news":
        publisher = item.text("profile", "name") or item.text("meta_url", "hostname")
    return Hit(
        url=item.link("url"),
        title=item.markup("title"),
        snippet=item.markup("description"),
        date=item.date("page_age") or item.date("age"),
        text=joined([item.markup("description"), *excerpts]) if excerpts else "",
        source=item.text("source") or item.text("video", "publisher") or publisher,
        author=item.text("video", "creator"),
        thumbnail=item.link("thumbnail", "src"),
        image=item.link("properties", "url") if query.type == "image" else "",
        width=item.whole("properties", "width"),
        height=item.whole("properties", "height"),
        duration=item.duration("video", "duration"),
        views=item.whole("video", "views"),
    )


def _places(body: Fields) -> tuple[Hit, ...]:
    """A query that is a bare city, street or address is answered in a list of that name."""
    hits = [_place(item) for item in body.each("results")]
    for area in (*body.each("cities"), *body.each("addresses"), *body.each("streets")):
        address = area.text("postal_address", "displayAddress") or area.text("country")
        hits.append(_place(area)._replace(title=area.text("name"), category=area.text("type"), address=address))
        hits += map(_place, area.each("pois"))
    return tuple(hits)


def _place(item: Fields) -> Hit:
    return Hit(
        url=item.link("url"),
        title=item.text("title"),
        snippet=item.markup("description"),
        category=", ".join(item.texts("categories")),
        thumbnail=item.link("thumbnail", "src"),
        address=item.text("postal_address", "displayAddress"),
        phone=item.text("contact", "telephone"),
        hours=_opening_hours(item.at("opening_hours")),
        rating=item.number("rating", "ratingValue"),
        reviews=item.whole("rating", "reviewCount"),
        price=item.text("price_range"),
        latitude=item.number("coordinates", 0),
        longitude=item.number("coordinates", 1),
    )


def _opening_hours(hours: Fields) -> str:
    spans = hours.each("current_day")
    for day in hours.each("days"):
        spans += day.each() if day.is_list() else [day]
    texts = (f"{span.text('abbr_name')} {span.text('opens')}-{span.text('closes')}" for span in spans)
    return ", ".join(dict.fromkeys(texts))


def _infobox(item: Fields) -> Infobox:
    return Infobox(
        title=item.markup("title"),
        text=item.markup("long_desc") or item.markup("description"),
        url=item.link("url"),
        attributes=tuple((pair.markup(0), pair.markup(1)) for pair in item.each("attributes") if pair.markup(1)),
    )


PROVIDER = Provider(
    name="brave",
    url="https://api.search.brave.com",
    needs=("brave_key",),
    types=tuple(_VERTICALS),
    filters=("freshness", "dates", "sites", "language", "region", "safesearch"),
    numbered_pages=True,
    last_page=10,
    rate_limit=RateLimit(1),
    max_query_chars=400,
    max_query_words=50,
    assumes_english=True,
    storable=False,
    precedes_self_hosted=True,
    build=build,
    read=read,
    advertised_interval=advertised_interval,
)
