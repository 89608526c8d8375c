"""The Brave Search API."""

import re

from citelode.search import vocabulary
from citelode.search.fields import Fields
from citelode.search.provider import Batch, Call, Cursor, Endpoint, Filter, Pace, Provider, Query, Reply
from citelode.search.refusals import RefusalError, bad_key, by_status, slow_down, spent_quota
from citelode.search.results import Hit, Infobox

_PATHS = {
    "web": "web/search",
    "news": "news/search",
    "image": "images/search",
    "video": "videos/search",
    "local": "local/place_search",
}
_COUNTS = {"web": 20, "news": 50, "image": 100, "video": 50, "local": 50}
_PAGED = ("web", "news", "video")
_NEAR = re.compile(r"(?i)\bnear (?!me\b)(.+)")
_COUNTRIES = """
AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA
""".split()  # noqa: SIM905
_LANGUAGES = """
ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl ro ru sk sl sr sv ta te
th tr uk vi
""".split()  # noqa: SIM905
_SPELLINGS = {code: code for code in _LANGUAGES} | {
    "ja": "jp",
    "no": "nb",
    "nn": "nb",
    "en-GB": "en-gb",
    "pt": "pt-br",
    "pt-PT": "pt-pt",
    "zh-CN": "zh-hans",
    "zh-TW": "zh-hant",
}


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> Call:
    locale, paged = vocabulary.locale(query.language), query.type in _PAGED
    language = _SPELLINGS.get("-".join(locale)) or _SPELLINGS.get(locale.language)
    safesearch = query.safesearch or "moderate"
    near = _NEAR.search(query.text) if query.type == "local" else None
    params = {
        "q": query.text if query.type == "local" else vocabulary.with_sites(query, PROVIDER),
        "location": near and near[1],
        "count": _COUNTS[query.type],
        "offset": cursor.page - 1 if paged else None,
        "country": query.region if query.region in _COUNTRIES else None,
        "search_lang": language,
        "safesearch": "strict" if (query.type, safesearch) == ("image", "moderate") else safesearch,
        "freshness": _freshness(query) if paged else None,
        "text_decorations": "false" if query.type == "web" else None,
    }
    unmet: dict[Filter, bool] = {
        "language": not language,
        "region": not params["country"],
        "freshness": not paged,
        "dates": not paged,
    }
    headers = {"X-Subscription-Token": endpoint.key, "Accept": "application/json"}
    return Call(f"{endpoint.url}/res/v1/{_PATHS[query.type]}", params, headers, unmet=unmet)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: Reply) -> Batch:
    body = reply.json()
    if reply.status != 200 or not body or body.get("error"):
        raise _refusal(endpoint, reply, body.at("error"))
    if cursor.page > 1 and query.type not in _PAGED:
        return Batch()
    items = body.each("web", "results") if query.type == "web" else body.each("results")
    more = body.get("query", "more_results_available")
    more = len(items) >= _COUNTS[query.type] if more is None else more
    return Batch(
        tuple(_place(item) if query.type == "local" else _hit(item, query) for item in items),
        Cursor(cursor.page + 1) if more and query.type in _PAGED else None,
        infoboxes=tuple(box for box in map(_infobox, body.each("infobox", "results")) if box.title),
        corrections=tuple(filter(None, [body.text("query", "altered")])),
    )


def advertised_interval(reply: Reply) -> float | None:
    """Old keys allow one request a second and new ones fifty, and only a reply tells which this is."""
    limit = _rate(reply, "Limit").number(0)
    return 1 / limit if limit and limit >= 1 else None


def _rate(reply: Reply, name: str) -> Fields:
    """A rate header's values: for the second, then for the month."""
    return Fields(reply.headers.get(f"X-RateLimit-{name}", "").split(","))


def _freshness(query: Query) -> str:
    if not vocabulary.is_range(query):
        return query.freshness and f"p{query.freshness[0]}"
    first, last = vocabulary.days(query)
    return f"{first or '1970-01-01'}to{last or max(vocabulary.today(), first or vocabulary.today())}"


def _refusal(endpoint: Endpoint, reply: Reply, error: Fields) -> RefusalError:
    code, detail = error.text("code"), error.text("detail")
    if code == "SUBSCRIPTION_TOKEN_INVALID" or reply.status == 401:
        return bad_key(endpoint, detail)
    if code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED") or reply.status == 402:
        return spent_quota(detail)
    if code == "RATE_LIMITED":
        return slow_down(detail, max(_rate(reply, "Reset").number(0) or 0, 1))
    if code == "OPTION_NOT_IN_PLAN":
        return RefusalError("rejected", "the key's plan does not include this kind of search", detail)
    return by_status(reply, detail)


def _hit(item: Fields, query: Query) -> Hit:
    return Hit(
        item.link("url"),
        item.markup("title"),
        item.markup("description"),
        item.date("page_age") or item.date("age"),
        "\n\n".join(each.markup() for each in item.each("extra_snippets")),
        source=item.text("source") or item.text("video", "publisher"),
        author=item.text("video", "creator"),
        thumbnail=item.link("thumbnail", "src"),
        image=item.link("properties", "url") if query.type == "image" else "",
        width=item.whole("properties", "width"),
        height=item.whole("properties", "height"),
        duration=item.duration("video", "duration"),
        views=item.whole("video", "views"),
    )


def _place(item: Fields) -> Hit:
    week = [span for day in item.each("opening_hours", "days") for span in day.each()]
    spans = [*item.each("opening_hours", "current_day"), *week]
    hours = (f"{span.text('abbr_name')} {span.text('opens')}-{span.text('closes')}" for span in spans)
    return Hit(
        item.link("url"),
        item.text("title"),
        item.markup("description"),
        category=", ".join(item.texts("categories")),
        thumbnail=item.link("thumbnail", "src"),
        address=item.text("postal_address", "displayAddress"),
        phone=item.text("contact", "telephone"),
        hours=", ".join(dict.fromkeys(hours)),
        rating=item.number("rating", "ratingValue"),
        reviews=item.whole("rating", "reviewCount"),
        price=item.text("price_range"),
        latitude=item.number("coordinates", 0),
        longitude=item.number("coordinates", 1),
    )


def _infobox(item: Fields) -> Infobox:
    attributes = tuple((each.markup(0), each.markup(1)) for each in item.each("attributes") if each.markup(1))
    text = item.markup("long_desc") or item.markup("description")
    return Infobox(item.markup("title"), text, item.link("url"), attributes=attributes)


PROVIDER = Provider(
    name="brave",
    title="Brave",
    url="https://api.search.brave.com",
    needs=("brave_key",),
    types=tuple(_PATHS),
    filters=("freshness", "dates", "sites", "language", "region", "safesearch"),
    paging="numbered",
    last_page=10,
    pace=Pace(1),
    most_chars=400,
    most_words=50,
    storable=False,
    build=build,
    read=read,
    advertised_interval=advertised_interval,
)
