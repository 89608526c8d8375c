"""The sites that this package has a say about. Reading any other need not import its readers."""

from citelode.core.urls import host_of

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


_ENDINGS = tuple(f".{domain}" for domain in _DOMAINS)


def is_known_site(url: str) -> bool:
    return f".{host_of(url)}".endswith(_ENDINGS)
