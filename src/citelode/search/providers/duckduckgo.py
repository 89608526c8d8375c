"""DuckDuckGo's HTML page. It is no official API, so we go slowly and stop at a challenge."""

import re

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.query import Query
from citelode.search.query_text import shortened_for, with_site_operators
from citelode.search.refusals import ProviderError, broken_contract, by_status
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

_SAFESEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
_WINDOWS = {"day": "d", "week": "w", "month": "m", "year": "y"}
_BANG = re.compile(r"(?<!\S)!\w\S*")  # it would redirect to another site
# Its markets, as country-language. The first for a language is that language's default.
_MARKETS = """
us-en uk-en de-de fr-fr es-es it-it nl-nl br-pt cn-zh tw-tzh jp-jp kr-kr ru-ru pl-pl tr-tr se-sv dk-da no-no fi-fi
cz-cs sk-sk sl-sl hu-hu ro-ro bg-bg gr-el hr-hr ee-et lv-lv lt-lt ua-uk xa-ar es-ca ar-es at-de au-en be-fr be-nl ca-en
ca-fr ch-de ch-fr cl-es co-es hk-tzh id-en ie-en il-en in-en mx-es my-en nz-en pe-es ph-en pk-en pt-pt sg-en th-en us-es
vn-en za-en
""".split()  # noqa: SIM905
_EVERYWHERE = "wt-wt"
# Where its codes differ from ISO's.
_COUNTRY_CODES = {"GB": "uk", "SA": "xa", "SI": "sl"}
_LANGUAGE_CODES = {"ja": "jp", "ko": "kr", "nb": "no", "nn": "no", "zh-TW": "tzh"}
_CHALLENGE_STATUSES = (202, 403)
_NOTHING_FOUND = 303  # it redirects a query that has no results


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    market, unapplied = _market(query)
    # The first page has an empty `b`, and each later one what the Next form held.
    form = dict(cursor.form) or {"b": ""}
    form["kl"] = market
    if query.window:
        form["df"] = _WINDOWS[query.window]
    if query.safesearch:
        form["kp"] = _SAFESEARCH[query.safesearch]
    quoted = _BANG.sub(r'"\g<0>"', with_site_operators(query, PROVIDER))
    form["q"] = shortened_for(PROVIDER, quoted)
    return HttpRequest(f"{endpoint.url}/html/", headers={"Accept": "text/html"}, form=form, unapplied=unapplied)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage:
    from citelode.search.providers import duckduckgo_html, markup

    if reply.status == _NOTHING_FOUND:
        return ResultPage()
    document = markup.parse(reply.body)
    if reply.status in _CHALLENGE_STATUSES or duckduckgo_html.is_challenge(document):
        cause = "it took this client for a bot and set a challenge, which Citelode does not solve"
        raise ProviderError("blocked", cause)
    page = duckduckgo_html.result_page(document, cursor)
    if reply.status == 200 and page is None and duckduckgo_html.is_search_page(document):
        raise broken_contract("its page holds no results in a known layout")
    if reply.status != 200 or page is None:
        raise by_status(reply)
    return page


def _market(query: Query) -> tuple[str, dict[str, bool]]:
    """The market that best fits the language and the region, and which of the two it misses."""
    locale = query.locale
    language = _LANGUAGE_CODES.get(str(locale)) or _LANGUAGE_CODES.get(locale.language, locale.language)
    country = query.region or locale.region
    country = _COUNTRY_CODES.get(country, country).lower()
    in_language = [market for market in _MARKETS if market.endswith(f"-{language}")]
    in_country = [market for market in _MARKETS if market.startswith(f"{country}-")]
    candidates = [market for market in in_country if market in in_language]
    if query.region:  # a region that was asked for counts for more than the language
        candidates += in_country
    candidates += in_language
    market = candidates[0] if candidates else _EVERYWHERE
    return market, {"language": market not in in_language, "region": market not in in_country}


PROVIDER = Provider(
    name="duckduckgo",
    url="https://html.duckduckgo.com",
    types=("web",),
    filters=("freshness", "sites", "language", "region", "safesearch"),
    rate_limit=RateLimit(1),
    max_query_chars=480,
    site_paths=True,
    build=build,
    read=read,
)
