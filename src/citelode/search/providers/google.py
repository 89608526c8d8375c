"""Google's Programmable Search JSON API."""

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.query import Query, today
from citelode.search.query_text import with_site_operators
from citelode.search.refusals import ProviderError, bad_key, by_status, slow_down, spent_quota
from citelode.search.results import Hit
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

_PAGE_SIZE = 10
_MAX_RESULTS = 100
# A reply with no hits has no list, so any of these shows that it is one of Google's.
_REPLY_FIELDS = ("kind", "queries", "searchInformation", "items")
_WINDOWS = {"day": "d1", "week": "w1", "month": "m1", "year": "y1"}
_SAFESEARCH = {"off": "off", "moderate": "active", "strict": "active"}
_OLD_LANGUAGE_CODES = {"he": "iw", "nb": "no", "nn": "no"}
_LANGUAGES = """
ar bg ca cs da de el en es et fi fr hr hu id is it iw ja ko lt lv nl no pl pt ro ru sk sl sr sv tr zh-CN zh-TW
""".split()  # noqa: SIM905


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    language = _language(query)
    start = (cursor.page - 1) * _PAGE_SIZE + 1
    params = {
        "key": endpoint.key,
        "cx": endpoint.settings.secret("google_engine"),
        "q": with_site_operators(query, PROVIDER),
        "start": start,
        "num": min(_PAGE_SIZE, _MAX_RESULTS - start),
        "searchType": "image" if query.type == "image" else None,
        "dateRestrict": _date_restriction(query),
        "lr": f"lang_{language}" if language else None,
        "gl": query.region.lower(),
        "safe": _SAFESEARCH.get(query.safesearch),
    }
    return HttpRequest(f"{endpoint.url}/customsearch/v1", params, unapplied={"language": not language})


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage:
    body = reply.json
    if reply.status != 200 or body.get("error") or not body.has_any(*_REPLY_FIELDS):
        raise _refusal(endpoint, reply, body.text("error", "message"))
    return ResultPage(
        tuple(_image(item) if query.type == "image" else _hit(item) for item in body.each("items")),
        cursor.next_if(body.get("queries", "nextPage")),
        corrections=(body.text("spelling", "correctedQuery"),),
    )


def _language(query: Query) -> str:
    locale = query.locale
    code = str(locale) if locale.language == "zh" else _OLD_LANGUAGE_CODES.get(locale.language, locale.language)
    return code if code in _LANGUAGES else ""


def _date_restriction(query: Query) -> str | None:
    """It has no ranges, but takes any number of days back."""
    if not query.has_date_range:
        return _WINDOWS.get(query.freshness)
    first, _ = query.days
    if first is None:
        return None
    return f"d{max((today() - first).days, 0) + 1}"


def _refusal(endpoint: Endpoint, reply: HttpReply, message: str) -> ProviderError:
    """Only its words tell most refusals apart."""
    if message.startswith("API key"):
        return bad_key(endpoint, message)
    if reply.status == 429:  # this message holds the project's number, so it is not passed on
        if "per day" in message:
            return spent_quota("queries per day")
        return slow_down("queries per minute", wait=60)
    if reply.status == 410 or (reply.status == 403 and "not have the access" in message):
        advice = "It is closed to new customers, and its end date, 2027-01-01, has passed: use another provider"
        return ProviderError("key", "Google refuses this project the API", advice=advice)
    if reply.status == 403 and message:
        advice = "Check its project and restrictions"
        return ProviderError("key", "the key may not use this API", advice=advice, detail=message)
    if reply.status in (400, 404) and ("invalid argument" in message or "not found" in message):
        return ProviderError("setup", "the request was rejected", advice="Check GOOGLE_SEARCH_ID", detail=message)
    return by_status(reply, message)


def _hit(item: Fields) -> Hit:
    return Hit(
        url=item.link("link"),
        title=item.text("title"),
        snippet=item.text("snippet"),
        date=item.date("pagemap", "metatags", 0, "article:published_time"),
    )


def _image(item: Fields) -> Hit:
    return Hit(
        url=item.link("image", "contextLink") or item.link("link"),
        title=item.text("title"),
        source=item.text("displayLink"),
        thumbnail=item.link("image", "thumbnailLink"),
        image=item.link("link"),
        width=item.whole("image", "width"),
        height=item.whole("image", "height"),
    )


PROVIDER = Provider(
    name="google",
    url="https://customsearch.googleapis.com",
    needs=("google_key", "google_engine"),
    types=("web", "image"),
    filters=("freshness", "sites", "language", "region", "safesearch"),
    numbered_pages=True,
    last_page=_MAX_RESULTS // _PAGE_SIZE,
    rate_limit=RateLimit(0.6, burst=5),
    site_paths=True,
    precedes_self_hosted=True,
    build=build,
    read=read,
)
