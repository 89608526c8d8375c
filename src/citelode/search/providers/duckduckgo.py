"""DuckDuckGo's HTML page. It is no official API, so we go slowly and stop at a challenge."""

import re

from citelode.search import vocabulary
from citelode.search.provider import Batch, Call, Cursor, Endpoint, Filter, Pace, Provider, Query, Reply
from citelode.search.refusals import RefusalError, by_status

_SAFESEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
_BANG = re.compile(r"(?<!\S)!\w\S*")  # it would redirect to another site
# Its markets, as country-language. The first for a language is that language's default.
_MARKETS = """
us-en uk-en de-de fr-fr es-es it-it nl-nl br-pt cn-zh tw-tzh jp-jp kr-kr ru-ru pl-pl tr-tr se-sv dk-da no-no fi-fi
cz-cs sk-sk sl-sl hu-hu ro-ro bg-bg gr-el hr-hr ee-et lv-lv lt-lt ua-uk xa-ar es-ca ar-es at-de au-en be-fr be-nl ca-en
ca-fr ch-de ch-fr cl-es co-es hk-tzh id-en ie-en il-en in-en mx-es my-en nz-en pe-es ph-en pk-en pt-pt sg-en th-en us-es
vn-en za-en
""".split()  # noqa: SIM905
_COUNTRIES = {"GB": "uk", "SA": "xa", "SI": "sl"}
_LANGUAGES = {"ja": "jp", "ko": "kr", "nb": "no", "nn": "no"}


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> Call:
    language, country = vocabulary.locale(query.language)
    language = "tzh" if (language, country) == ("zh", "TW") else _LANGUAGES.get(language, language)
    region = _COUNTRIES.get(query.region or country, query.region or country).lower()
    spoken = [market for market in _MARKETS if market.endswith(f"-{language}")]
    local = [market for market in _MARKETS if market.startswith(f"{region}-")]
    both = [market for market in local if market in spoken]
    market = (both or (local if query.region else []) or spoken or ["wt-wt"])[0]
    filters = {"kl": market, "df": vocabulary.window(query)[:1], "kp": _SAFESEARCH.get(query.safesearch, "")}
    form = {
        **(dict(cursor.form) or {"b": ""}),
        **{name: value for name, value in filters.items() if value},
        "q": vocabulary.shortened(_BANG.sub(r'"\g<0>"', vocabulary.with_sites(query, PROVIDER)), PROVIDER),
    }
    unmet: dict[Filter, bool] = {"language": market not in spoken, "region": market not in local}
    return Call(f"{endpoint.url}/html/", headers={"Accept": "text/html"}, form=form, unmet=unmet)


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: Reply) -> Batch:
    from citelode.search.providers import duckduckgo_html

    page = duckduckgo_html.Page(reply.body)
    if reply.status in (202, 403) or page.is_challenge:
        raise RefusalError(
            "blocked", "it took this client for a bot and set a challenge, which Citelode does not solve"
        )
    if reply.status != 200 or not (batch := page.batch(cursor)):
        raise by_status(reply)
    return batch


PROVIDER = Provider(
    name="duckduckgo",
    title="DuckDuckGo",
    url="https://html.duckduckgo.com",
    types=("web",),
    filters=("freshness", "sites", "language", "region", "safesearch"),
    paging="in order",
    pace=Pace(1),
    most_chars=480,
    build=build,
    read=read,
)
