"""Google's Programmable Search JSON API."""

from citelode.search import vocabulary
from citelode.search.fields import Fields
from citelode.search.provider import Batch, Call, Cursor, Endpoint, Pace, Provider, Query, Reply
from citelode.search.refusals import RefusalError, bad_key, by_status, slow_down, spent_quota
from citelode.search.results import Hit

_PAGE_SIZE = 10
_MOST_RESULTS = 100
_OLD_CODES = {"he": "iw", "nb": "no", "nn": "no"}
_LANGUAGES = """
ar bg ca cs da de el en es et fi fr hr hu id is it iw ja ko lt lv nl no pl pt ro ru sk sl sr sv tr zh-CN zh-TW
""".split()  # noqa: SIM905
_CLOSED = (
    "Google refuses this project the API. It is closed to new customers, with an end date of 2027-01-01 for others: "
    "use another provider"
)


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> Call:
    locale = vocabulary.locale(query.language)
    language = "-".join(locale) if locale.language == "zh" else _OLD_CODES.get(locale.language, locale.language)
    first, _ = vocabulary.days(query)
    since = first and f"d{max((vocabulary.today() - first).days, 0) + 1}"
    start = (cursor.page - 1) * _PAGE_SIZE + 1
    engine = endpoint.settings.google_engine
    params = {
        "key": endpoint.key,
        "cx": engine and engine.get_secret_value(),
        "q": vocabulary.with_sites(query, PROVIDER),
        "start": start,
        "num": min(_PAGE_SIZE, _MOST_RESULTS - start),
        "searchType": "image" if query.type == "image" else None,
        "dateRestrict": since if vocabulary.is_range(query) else query.freshness and f"{query.freshness[0]}1",
        "lr": f"lang_{language}" if language in _LANGUAGES else None,
        "gl": query.region.lower(),
        "safe": query.safesearch and ("off" if query.safesearch == "off" else "active"),
    }
    return Call(f"{endpoint.url}/customsearch/v1", params, unmet={"language": not params["lr"]})


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: Reply) -> Batch:
    body = reply.json()
    if reply.status != 200 or not body or body.get("error"):
        raise _refusal(endpoint, reply, body.text("error", "message"))
    more = body.get("queries", "nextPage")
    return Batch(
        tuple(map(_image if query.type == "image" else _page, body.each("items"))),
        Cursor(cursor.page + 1) if more else None,
        corrections=tuple(filter(None, [body.text("spelling", "correctedQuery")])),
    )


def _refusal(endpoint: Endpoint, reply: Reply, message: str) -> RefusalError:
    if message.startswith("API key"):
        return bad_key(endpoint, message)
    if reply.status == 429:  # only the words tell its two limits apart; they also hold the project's number
        return spent_quota("queries per day") if "per day" in message else slow_down("queries per minute", 60)
    if reply.status == 410 or (reply.status == 403 and "not have the access" in message):
        return RefusalError("key", _CLOSED)
    if reply.status == 403 and message:
        return RefusalError("key", "the key may not use this API. Check its project and restrictions", message)
    if reply.status in (400, 404) and ("invalid argument" in message or "not found" in message):
        return RefusalError("setup", "the request was rejected. Check GOOGLE_SEARCH_ID", message)
    return by_status(reply, message)


def _page(item: Fields) -> Hit:
    date = item.date("pagemap", "metatags", 0, "article:published_time")
    return Hit(item.link("link"), item.text("title"), item.text("snippet"), date)


def _image(item: Fields) -> Hit:
    return Hit(
        item.link("image", "contextLink") or item.link("link"),
        item.text("title"),
        source=item.text("displayLink"),
        thumbnail=item.link("image", "thumbnailLink"),
        image=item.link("link"),
        width=item.whole("image", "width"),
        height=item.whole("image", "height"),
    )


PROVIDER = Provider(
    name="google",
    title="Google",
    url="https://customsearch.googleapis.com",
    needs=("google_key", "google_engine"),
    types=("web", "image"),
    filters=("freshness", "sites", "language", "region", "safesearch"),
    paging="numbered",
    last_page=_MOST_RESULTS // _PAGE_SIZE,
    pace=Pace(0.6, burst=5),
    build=build,
    read=read,
)
