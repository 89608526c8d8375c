"""A query's text as a provider gets it: within its length limit, and with `site:` operators."""

from urllib.parse import quote

from citelode.core.site_part import SiteFilter
from citelode.search.provider import Provider
from citelode.search.query import Query


def shortened(text: str, max_chars: int, max_words: int) -> str:
    """As many whole words as the limits allow."""
    text = " ".join(text.split(" ")[:max_words])
    if len(text) <= max_chars:
        return text
    whole_words = text[: max_chars + 1].rpartition(" ")[0]
    return whole_words or text[:max_chars]


def shortened_for(provider: Provider, text: str) -> str:
    return shortened(text, provider.max_query_chars, provider.max_query_words)


def with_site_operators(query: Query, provider: Provider) -> str:
    """The text with as many `site:` operators as fit. Hits are checked against `sites` either way."""
    if not query.sites:
        return query.text
    text = query.text
    for operator in _site_operators(query.site_filter, provider):
        longer = f"{text} {operator}"
        if shortened_for(provider, longer) == longer:
            text = longer
    return text


def _site_operators(sites: SiteFilter, provider: Provider) -> list[str]:
    wanted = [_site_operator(part.domain, part.folder if provider.site_paths else "") for part in sites.included]
    wanted = list(dict.fromkeys(wanted))
    if len(wanted) > 1:
        wanted = [f"({' OR '.join(wanted)})"]
    # `site:` matches any path that begins so. As an exclusion, /r/x would then also take /r/xyz away.
    unwanted = ["-" + _site_operator(part.domain) for part in sites.excluded if not part.path and not part.port]
    return wanted + unwanted


def _site_operator(domain: str, folder: str = "") -> str:
    """Escaped, so that no character of a path can end the operator or start another."""
    return f"site:{domain}{quote(folder, safe='/%@+')}"
