"""Requests to SearXNG, and its ways of refusing them."""

import dataclasses
import re
from urllib.parse import urljoin, urlsplit

from citelode.arguments.kinds import LANGUAGE
from citelode.core.urls import split_login, without_credentials
from citelode.errors import SettingsError
from citelode.net.headers import basic_token
from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.providers.searxng import json_page
from citelode.search.query import Query, locale_of
from citelode.search.query_text import with_site_operators
from citelode.search.refusals import ProviderError, by_status
from citelode.settings import Settings
from citelode.upstream.messages import HttpReply, HttpRequest

CATEGORIES = {"web": "general", "news": "news", "image": "images", "video": "videos"}
# The limiter refuses a client that accepts no HTML or names no language. Engines' errors come in that language.
HEADERS = {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "en"}
_SAFESEARCH = {"off": 0, "moderate": 1, "strict": 2}
# Words that SearXNG would take out of the query and obey: `!engine`, `!!redirect`, `:language`, `<timeout`.
_SYNTAX = re.compile(r"(?<!\S)(?:!\S+|:[^\W\d]\S*|<\d+(?!\S))")
# It redirects to another site, so it is never let through.
_EXTERNAL_BANG = re.compile(r"(?<!\S)!!\S*")
_QUERY_OR_FRAGMENT = re.compile("[?#]")


def replicas(settings: Settings) -> tuple[Endpoint, ...]:
    _default_language(settings)  # a wrong one is told now, and not in the middle of a search
    return tuple(_replica(address.get_secret_value(), settings) for address in dict.fromkeys(settings.searxng_urls))


def language_for(endpoint: Endpoint, query: Query) -> str:
    """SearXNG takes `de` or `de-CH` and nothing else. It has no region but the language's."""
    tag = query.language or _default_language(endpoint.settings)
    locale = locale_of(tag)
    if not locale.language:  # "all", "auto" or none
        return tag
    return str(dataclasses.replace(locale, region=query.region or locale.region))


def categories_for(query: Query) -> tuple[str, ...]:
    """SearXNG searches the union of engines and categories, so the type's category would undo a choice of engines."""
    if query.categories or query.engines:
        return query.categories
    return (CATEGORIES[query.type],)


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    language = language_for(endpoint, query)
    quoted_words = _EXTERNAL_BANG if query.verbatim else _SYNTAX
    params = {
        "q": quoted_words.sub(r'"\g<0>"', with_site_operators(query, PROVIDER)),
        "format": "json",
        "pageno": cursor.page,
        "categories": ",".join(categories_for(query)),
        "engines": ",".join(query.engines),
        "language": language,
        "time_range": query.window,
        "safesearch": _SAFESEARCH.get(query.safesearch or endpoint.settings.searxng_safesearch or ""),
    }
    return HttpRequest(f"{endpoint.url}/search", params, HEADERS, unapplied={"region": "-" not in language})


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage | HttpRequest:
    asked_for_json = reply.request.params["format"]
    json_seems_off = reply.status in (403, 404) or (reply.succeeded and reply.json.value is None)
    if asked_for_json and json_seems_off and endpoint.settings.searxng_html_fallback:
        return reply.request.without("format")
    page = _read_json(cursor, reply) if asked_for_json else _read_html(cursor, reply)
    if page.unresponsive_engines and not (page.has_results or page.infoboxes) and cursor.page == 1:
        reasons = ", ".join(f"{engine}: {reason}" for engine, reason in page.unresponsive_engines)
        advice = "Try later or with other engines"
        raise ProviderError("engines", "no results, and engines failed", advice=advice, detail=reasons)
    return page


def refusal(reply: HttpReply) -> ProviderError:
    if reply.status == 401:
        advice = "Give a user and password in SEARXNG_URL, or in SEARXNG_USERNAME and SEARXNG_PASSWORD"
        return ProviderError("key", "the credentials are missing or wrong: HTTP 401", advice=advice)
    if reply.status == 429:
        advice = (
            "If SearXNG's limiter is on, it allows 4 JSON searches an hour: "
            "its operator can list this client under `pass_ip` in limiter.toml"
        )
        return ProviderError("slow_down", "too many requests", advice=advice)
    if reply.status == 404:
        return ProviderError("setup", "nothing is at this address: HTTP 404", advice="Check the path in SEARXNG_URL")
    if 300 <= reply.status < 400:
        return _redirected(reply)
    return by_status(reply, reply.json.text("error"))


def _read_json(cursor: Cursor, reply: HttpReply) -> ResultPage:
    if reply.succeeded and reply.json.is_list("results"):
        return json_page.result_page(reply.json, cursor)
    if reply.status == 403:
        advice = (
            "`search.formats` in its settings.yml may lack `json`; "
            "on an instance that is not yours, SEARXNG_HTML_FALLBACK=true reads the HTML page"
        )
        raise ProviderError("setup", "JSON was refused with HTTP 403", advice=advice)
    raise refusal(reply)


def _read_html(cursor: Cursor, reply: HttpReply) -> ResultPage:
    from citelode.search.providers.searxng import html_page

    page = html_page.result_page(reply.body, cursor) if reply.succeeded else None
    if page is None:
        raise refusal(reply)
    return page


def _redirected(reply: HttpReply) -> ProviderError:
    target = _without_query(without_credentials(reply.headers.get("Location", "")))
    front_page = urljoin(reply.request.url, ".")
    if reply.status == 302 and target in ("/", front_page, urlsplit(front_page).path):
        return ProviderError("blocked", "its bot detection turned this client away", advice="Use another instance")
    advice = "Set SEARXNG_URL to the instance's own address"
    return ProviderError("setup", "it redirects elsewhere", advice=advice, detail=target)


def _replica(address: str, settings: Settings) -> Endpoint:
    url, user, password = split_login(address)
    url = _without_query(url).rstrip("/")
    has_path = "/" in url.partition("://")[2]
    if has_path:  # the host itself may be called `search`
        url = url.removesuffix("/search")
    if not (user or password):
        user = settings.secret("searxng_username")
        password = settings.secret("searxng_password")
    return Endpoint(
        PROVIDER,
        url,
        settings,
        login=basic_token(user, password),
        secrets=(password or user,),  # a user with no password is a token
        private=bool(user or password),
        timeout=settings.searxng_timeout_ms / 1000,
        replica=url.partition("://")[2] if len(settings.searxng_urls) > 1 else "",
        fan_out=settings.searxng_fanout,
        defaults=(settings.searxng_language, settings.searxng_safesearch),
        max_results=settings.searxng_max_results,
        max_snippet_chars=settings.searxng_max_result_chars,
    )


def _without_query(url: str) -> str:
    return _QUERY_OR_FRAGMENT.split(url, maxsplit=1)[0]


def _default_language(settings: Settings) -> str:
    tag = (settings.searxng_language or "").lower()
    try:
        return tag if tag in ("", "auto") else LANGUAGE.read(tag)
    except ValueError as wanted:
        raise SettingsError(f"SEARXNG_DEFAULT_LANGUAGE is wrong: it must be {wanted}.") from None


PROVIDER = Provider(
    name="searxng",
    url="",
    needs=("searxng_urls",),
    types=tuple(CATEGORIES),
    filters=("freshness", "sites", "language", "region", "safesearch", "engines", "categories", "min_score"),
    numbered_pages=True,
    rate_limit=None,
    site_paths=True,
    self_hosted=True,
    build=build,
    read=read,
    endpoints=replicas,
)
