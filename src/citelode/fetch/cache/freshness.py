"""What a reply's headers say about keeping and reusing it (RFC 9111)."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass

from citelode.net.headers import http_date

STORED_HEADERS = ("cache-control", "expires", "pragma", "vary", "etag", "last-modified")
"""Those that a 304 may leave out, and so are kept with a copy."""

# However long a site allows, a page is not kept on the user's disk for longer without asking.
MAX_LIFETIME_SECONDS = 86_400
_GUESSED_SHARE_OF_AGE = 0.1  # a page that has just changed is likely to change again
_TEMPORARY_REDIRECTS = (302, 303, 307)  # which are not reused unless they say so (RFC 9110, 15.1)


@dataclass(frozen=True, slots=True)
class CachePolicy:
    """How one reply may be cached."""

    lifetime: float | None
    """The seconds from now for which it is fresh, or None if the site does not say."""
    storable: bool
    private: bool
    guess: float
    """The longest lifetime that may be assumed if the site gives none (4.2.2)."""


def cache_policy(headers: Mapping[str, str], *, shared: bool, status: int = 200) -> CachePolicy:
    """Read the headers of a reply just received. `shared` says that the cache serves more than one user."""
    directives = _directives(headers.get("cache-control", ""))
    lifetime = _lifetime(headers, directives, shared=shared)
    if lifetime is not None:
        lifetime = min(max(lifetime - _initial_age(headers), 0.0), MAX_LIFETIME_SECONDS)
    guess = 0.0 if status in _TEMPORARY_REDIRECTS else _guess(headers)
    return CachePolicy(lifetime, storable="no-store" not in directives, private="private" in directives, guess=guess)


def conditional_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """The request headers that ask whether the reply with `headers` has changed."""
    questions = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    return {question: headers[name] for name, question in questions.items() if headers.get(name)}


def _directives(cache_control: str) -> dict[str, str]:
    directives: dict[str, str] = {}
    for directive in cache_control.lower().replace(";", ",").split(","):  # a semicolon is a common mistake
        name, _, value = directive.partition("=")
        directives.setdefault(name.strip(), value.strip(' \t"'))  # of two values the first holds (4.2.1)
    return directives


def _lifetime(headers: Mapping[str, str], directives: Mapping[str, str], *, shared: bool) -> float | None:
    # `no-cache="Set-Cookie"` is about the named header alone (5.2.2.4).
    if directives.get("no-cache") == "" or "no-store" in directives or "*" in headers.get("vary", ""):
        return 0.0
    if shared and "s-maxage" in directives:
        return _seconds(directives["s-maxage"])
    if "max-age" in directives:
        return _seconds(directives["max-age"])
    if "expires" in headers:
        expires = http_date(headers["expires"])
        if expires is None:  # `0` and other invalid dates mean "already" (5.3)
            return 0.0
        return expires - (http_date(headers.get("date", "")) or time.time())
    if "no-cache" in headers.get("pragma", "").lower():
        return 0.0
    return None


def _guess(headers: Mapping[str, str]) -> float:
    modified = http_date(headers.get("last-modified", ""))
    if modified is None:
        return math.inf
    sent = http_date(headers.get("date", "")) or time.time()
    return max((sent - modified) * _GUESSED_SHARE_OF_AGE - _initial_age(headers), 0.0)


def _initial_age(headers: Mapping[str, str]) -> float:
    """How old the reply was when it came (4.2.3)."""
    age = _seconds(headers.get("age", "").partition(",")[0])
    date = http_date(headers.get("date", ""))
    if date is None:
        return age
    # `Date` is cut to whole seconds, which is no age.
    return max(age, time.time() - date - 1)


def _seconds(text: str) -> float:
    """A count of seconds. An invalid one is 0, which for a lifetime means stale (4.2.1)."""
    text = text.strip()
    return float(text) if text.isascii() and text.isdigit() else 0.0
