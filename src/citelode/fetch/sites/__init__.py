"""Read threads through the official APIs of their sites. A reader does no I/O: `sender.py` sends its requests."""

from citelode.core.urls import host_of, in_domain

_DOMAINS = (
    "github.com",
    "news.ycombinator.com",
    # The Stack Exchange Network
    "askubuntu.com",
    "mathoverflow.net",
    "serverfault.com",
    "stackapps.com",
    "stackexchange.com",
    "stackoverflow.com",
    "superuser.com",
    # The closed sites of `pages.py`
    "redd.it",
    "reddit.com",
    "twitter.com",
    "x.com",
    "youtu.be",
    "youtube.com",
)


def is_known_site(url: str) -> bool:
    """Whether this package may have a say about an address. For any other, its readers need not be imported."""
    host = host_of(url)
    return any(in_domain(host, domain) for domain in _DOMAINS)
