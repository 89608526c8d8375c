"""Wikipedia's own search: the last resort when nothing is configured."""

from urllib.parse import quote

from citelode.search.provider import Cursor, Endpoint, Provider, ResultPage
from citelode.search.query import Query
from citelode.search.refusals import ProviderError, by_status, slow_down
from citelode.search.results import Hit
from citelode.upstream.fields import Fields
from citelode.upstream.limits import RateLimit
from citelode.upstream.messages import HttpReply, HttpRequest

_PAGE_SIZE = 20
_DOMAIN = "wikipedia.org"
# The language picks the host, so it comes from a closed list.
_EDITIONS = """
af ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl he hi hr hu hy id is it ja ka kk ko la lt lv mk ml
mr ms nl nn no pl pt ro ru sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh
""".split()  # noqa: SIM905
# Wikimedia allows 10 requests a minute, and 200 to a User-Agent with a contact. These keep a burst within that.
_ANONYMOUS_RATE_LIMIT = RateLimit(7, burst=3)
_RATE_LIMIT_WITH_CONTACT = RateLimit(0.3, burst=3)
_SIGNS_OF_A_CONTACT = ("@", "://")


def build(endpoint: Endpoint, query: Query, cursor: Cursor) -> HttpRequest:
    params = {
        "action": "query",
        "list": "search",
        "format": "json",
        "srsearch": query.text.rstrip("?") or query.text,
        "srqdprofile": "perfield_builder_relaxed",  # by default, every word of a question must match
        "srlimit": _PAGE_SIZE,
        "sroffset": (cursor.page - 1) * _PAGE_SIZE,
    }
    edition = _edition(query)
    url = _address_of(edition) if endpoint.url == PROVIDER.url else endpoint.url
    return HttpRequest(f"{url}/w/api.php", params, unapplied={"language": edition != _edition_in_language(query)})


def read(endpoint: Endpoint, query: Query, cursor: Cursor, reply: HttpReply) -> ResultPage:
    body = reply.json
    if reply.status != 200 or not body.at("query"):
        raise _refusal(reply, body.at("error"))
    address = _address_of(_edition(query))
    return ResultPage(
        tuple(_hit(item, address) for item in body.each("query", "search")),
        cursor.next_if(body.get("continue")),
        corrections=(body.text("query", "searchinfo", "suggestion"),),
    )


def _refusal(reply: HttpReply, error: Fields) -> ProviderError:
    if reply.status == 403:
        advice = "Set SEARCH_USER_AGENT to one with your contact"
        return ProviderError("blocked", "it refused the User-Agent", advice=advice)
    if error.text("code") == "ratelimited":
        return slow_down(error.text("info"))
    if error:
        return ProviderError("rejected", "the request was rejected", detail=error.text("info"))
    return by_status(reply)


def _edition(query: Query) -> str:
    """The one that `sites` names, else that of the language, else the English one."""
    for domain in query.included_domains:
        subdomain = domain.removesuffix(f".{_DOMAIN}")
        if subdomain != domain and subdomain in _EDITIONS:
            return subdomain
    language = _edition_in_language(query)
    return language if language in _EDITIONS else "en"


def _edition_in_language(query: Query) -> str:
    language = query.locale.language
    return "no" if language == "nb" else language


def _address_of(edition: str) -> str:
    return f"https://{edition}.{_DOMAIN}"


def _hit(item: Fields, address: str) -> Hit:
    title = item.text("title")
    path = quote(title.replace(" ", "_"), safe="/:,()")
    return Hit(
        url=f"{address}/wiki/{path}" if title else "",
        title=title,
        snippet=item.markup("snippet"),
        date=item.date("timestamp"),
    )


def _rate_limit_for(endpoint: Endpoint) -> RateLimit | None:
    has_contact = any(sign in endpoint.user_agent for sign in _SIGNS_OF_A_CONTACT)
    return _RATE_LIMIT_WITH_CONTACT if has_contact else None


PROVIDER = Provider(
    name="wikipedia",
    url=_address_of("en"),
    types=("web",),
    filters=("language",),
    numbered_pages=True,
    rate_limit=_ANONYMOUS_RATE_LIMIT,
    rate_limit_for=_rate_limit_for,
    max_query_chars=300,
    only_site=_DOMAIN,
    build=build,
    read=read,
)
