"""Tavily, with a key or in its official keyless mode."""

import dataclasses

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.providers.page_text import joined, snippet_of
from citelode.search.query import Query
from citelode.search.refusals import ProviderError, by_account, keyless_limit, spent_quota
from citelode.search.results import Answer, Hit
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

# It has no paging, and charges by the request.
_MAX_RESULTS = 20
_CONTENT_GAP = " [...] "
_QUOTA_STATUSES = (432, 433)
# `safe_search` is for enterprise plans only, and the lists of languages and countries are closed.
_PARAMETER_REFUSED = (400, 403, 422)
# It takes a country by its English name.
_COUNTRIES = {
    "AE": "united arab emirates", "AR": "argentina", "AT": "austria", "AU": "australia", "BD": "bangladesh",
    "BE": "belgium", "BG": "bulgaria", "BR": "brazil", "CA": "canada", "CH": "switzerland", "CL": "chile",
    "CN": "china", "CO": "colombia", "CZ": "czech republic", "DE": "germany", "DK": "denmark", "EE": "estonia",
    "EG": "egypt", "ES": "spain", "FI": "finland", "FR": "france", "GB": "united kingdom", "GR": "greece",
    "HR": "croatia", "HU": "hungary", "ID": "indonesia", "IE": "ireland", "IL": "israel", "IN": "india",
    "IT": "italy", "JP": "japan", "KE": "kenya", "KR": "south korea", "LT": "lithuania", "LV": "latvia",
    "MA": "morocco", "MX": "mexico", "MY": "malaysia", "NG": "nigeria", "NL": "netherlands", "NO": "norway",
    "NZ": "new zealand", "PE": "peru", "PH": "philippines", "PK": "pakistan", "PL": "poland", "PT": "portugal",
    "RO": "romania", "RS": "serbia", "RU": "russia", "SA": "saudi arabia", "SE": "sweden", "SG": "singapore",
    "SI": "slovenia", "SK": "slovakia", "TH": "thailand", "TR": "turkey", "TW": "taiwan", "UA": "ukraine",
    "US": "united states", "VN": "vietnam", "ZA": "south africa",
}  # fmt: skip


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    first, last = query.days if query.has_date_range else (None, None)
    # Tavily refuses two equal dates, so one day gets an open end, and we check the results.
    is_one_day = first is not None and first == last
    locale = query.locale
    language = str(locale).lower() if locale.language == "zh" else locale.language
    country = _COUNTRIES.get(query.region) if query.type == "web" else None
    body = {
        "query": query.text,
        "topic": "news" if query.type == "news" else "general",
        "max_results": _MAX_RESULTS,
        "include_published_date": True,
        "time_range": None if query.has_date_range else query.freshness,
        "start_date": first,
        "end_date": None if is_one_day else last,
        "include_domains": query.included_domains,
        "exclude_domains": query.excluded_domains,
        "language": language,
        "filter_by_language": True if language else None,
        "country": country,
        "safe_search": query.safe,
    }
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {"X-Tavily-Access-Mode": "keyless"}
    unapplied = {"dates": is_one_day, "region": not country}
    return HttpRequest(f"{endpoint.url}/search", headers=headers, json=body, unapplied=unapplied)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage | HttpRequest:
    body = reply.json
    if reply.status == 200 and body.holds_results("query"):
        hits = tuple(_hit(item, query) for item in body.each("results"))
        return ResultPage(hits, answers=(Answer(body.text("answer")),))
    if reply.status in _PARAMETER_REFUSED:
        plainer = _with_fewer_parameters(reply.request)
        if plainer:
            return plainer
    raise _refusal(endpoint, reply, body)


def _with_fewer_parameters(request: HttpRequest) -> HttpRequest | None:
    """The request less its safe search, or else less its language and country. The result then says so."""
    body = dict(request.json or {})
    unapplied = dict(request.unapplied)
    if body.get("safe_search") is not None:
        unapplied["safesearch"] = bool(body.pop("safe_search"))
    elif body.get("language") or body.get("country"):
        body |= {"language": None, "filter_by_language": None, "country": None}
        unapplied |= {"language": True, "region": True}
    else:
        return None
    return dataclasses.replace(request, json=body, unapplied=unapplied)


def _refusal(endpoint: Endpoint, reply: HttpReply, body: Fields) -> ProviderError:
    detail = _reason(body)
    if endpoint.key and reply.status in _QUOTA_STATUSES:
        return spent_quota(detail)
    if not endpoint.key and reply.status in (401, 403, 429, *_QUOTA_STATUSES) and body:
        return keyless_limit(endpoint, "quota", detail, body.number("error", "retry_after_seconds"))
    return by_account(endpoint, reply, detail)


def _reason(body: Fields) -> str:
    """A refusal has one of three shapes: with a key, without one, and from the check of the parameters."""
    faults = [f"{'.'.join(fault.texts('loc'))}: {fault.text('msg')}" for fault in body.each("detail")]
    return body.text("detail", "error") or body.text("error", "message") or "; ".join(faults)


def _hit(item: Fields, query: Query) -> Hit:
    text = joined(item.prose("content").split(_CONTENT_GAP))
    return Hit(
        url=item.link("url"),
        title=item.text("title"),
        snippet=snippet_of(text, query),
        date=item.date("published_date"),
        text=text,
        score=item.number("score"),
    )


PROVIDER = Provider(
    name="tavily",
    url="https://api.tavily.com",
    keyless_allowance="a trial, with hourly, daily and monthly caps",
    types=("web", "news"),
    filters=("freshness", "dates", "sites", "language", "region", "safesearch"),
    rate_limit=RateLimit(0.6, burst=5),
    max_query_chars=1500,
    build=build,
    read=read,
)
