"""Addresses as text: tidying, comparing and naming their sites. No network."""

import functools
import ipaddress
import itertools
import re
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_TRACKING = re.compile(
    r"(utm_\w+|fbclid|gclid|gclsrc|gbraid|wbraid|dclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_cid|mc_eid"
    r"|mkt_tok|_hsenc|_hsmi|_ga|_gl|ref_src|vero_id|oly_anon_id|oly_enc_id)(=|$)",
    re.IGNORECASE,
)
# Host, port, path and query (RFC 3986, appendix B). `urlsplit` takes five times as long.
_URL_PARTS = re.compile(
    r"[^:/?#]*+://(?:[^/?#@]*+@)*+(\[[^\]/?#]*+\]|[^/?#:]*+)(?::([^/?#]*+))?([^?#]*+)(?:\?([^#]*+))?"
)
# `C:\mail` and `C:/mail` are paths, but `u:pw@host` and `u:/pw@host` begin with a login.
_NOT_A_DRIVE = r"(?![A-Za-z]:(?:\\|/(?![^/@]*+@)))"
# What stands before the authority, the authority, and the rest. The first is empty in `ann:pw@example.org`.
_AROUND_AUTHORITY = re.compile(rf"((?:[^/:]*+:)?//|{_NOT_A_DRIVE}(?=[^/?#:\\]++:))([^/?#]*+)(.*)", re.DOTALL)
_HOST_AND_PORT = re.compile(r"(?:\[[0-9a-f:.]++\]|[\w-]++(?:\.[\w-]++)*+\.?)(?::[0-9]{1,5})?", re.IGNORECASE)
_NO_USER_NAME = re.compile(r"(?:localhost|[0-9.]++|\[.*\])(?::[0-9]++)?", re.IGNORECASE)
# The forms in which paths and queries hold an `@`: `/@user`, `/pkg@1.2` and `?to=ann@example.org`.
_USUAL_AT_SIGN = re.compile(r"/@|@[0-9]++(?:\.[0-9]++){0,2}+(?![\w.:])|[?&][\w.-]++=[^&@=/#]++@")
_ADDRESS_IN_TEXT = re.compile(r"//\S++")
# The login of an address within another, as in an archive's path or a `?next=`. Digits alone are a port.
_INNER_LOGIN = re.compile(r"://[^\s/?#@:\[]*+:(?![0-9]++[/?#])[^\s&]{0,200}@")
# It begins only at the start of a run of spaces, so that a long run is read once.
_BEFORE_NEXT_ADDRESS = re.compile(r"(?<!\s)(?:\s*+,)?\s++(?=https?://)")
_UNFINISHED_LOGIN = re.compile(rf"{_NOT_A_DRIVE}(?:(?:[a-z]++:)?//)?+[^/?#:@\[\\]++:(?![0-9]*+(?:[/?#]|$))[^@]*+")


def host_of(url: str) -> str:
    """The lower-case host of an address, or "" if it has none."""
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def site_of(url: str) -> str:
    """The registered domain of an address: `docs.python.org` and `www.python.org` are one site."""
    return _site_of_host(host_of(url))


def in_domain(host: str, domain: str) -> bool:
    """Whether `host` is `domain` or lies under it."""
    return host == domain or host.endswith("." + domain)


def without_tracking(url: str) -> str:
    """The address less the parameters that only identify a click or a campaign."""
    address, hash_sign, fragment = url.partition("#")
    base, _, query = address.partition("?")
    if not query:
        return url
    kept = "&".join(itertools.filterfalse(_TRACKING.match, query.split("&")))
    if kept:
        base += "?" + kept
    return base + hash_sign + fragment


def route_of(url: str) -> str:
    """The fragment, with its `#`, if it names a page of a single-page app, as `#/guide` and `#!/guide` do. Else "".

    Any other fragment is an anchor within a page.
    """
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("/!") else ""


def without_anchor(url: str) -> str:
    """The address of the page itself: with its route, and with no other fragment."""
    return url.partition("#")[0] + route_of(url)


def split_login(address: str) -> tuple[str, str, str]:
    """An address without its login, then the user and the password. People paste those unescaped."""
    scheme, separator, rest = address.partition("://")
    authority, slash, path = rest.partition("/")
    login, _, host = authority.rpartition("@")
    user, _, password = login.partition(":")
    return f"{scheme}{separator}{host}{slash}{path}", unquote(user), unquote(password)


def has_unescaped_password(address: str) -> bool:
    """Whether the host is in doubt, since a later `@` may end a password that holds a raw `/`, `?` or `#`.

    In `http://ann:ab@y/z@example.org` the standard's host is `y`, which would be sent a part of the password.
    """
    parts = _AROUND_AUTHORITY.match(address)
    if not parts or ":" not in parts[2] or "@" not in parts[3]:
        return False
    login, _, host = parts[2].rpartition("@")
    if not login and _NO_USER_NAME.fullmatch(host):
        return False
    could_end_password = bool(login) and host.isalnum() and host != "localhost"
    return could_end_password or not _HOST_AND_PORT.fullmatch(host) or "@" in _USUAL_AT_SIGN.sub("", parts[3])


def address_without_credentials(address: str) -> str:
    """One address, which may lack its scheme, less all that may be its login."""
    if "@" not in address:
        return address
    if parts := _AROUND_AUTHORITY.match(address):
        if has_unescaped_password(address):
            return parts[1] + address.rpartition("@")[2]
        address = parts[1] + parts[2].rpartition("@")[2] + parts[3]
    return _INNER_LOGIN.sub("://", address)


def without_credentials(text: str) -> str:
    """`text` with the login of every address in it removed."""
    return _ADDRESS_IN_TEXT.sub(lambda address: address_without_credentials(address[0]), text)


def split_addresses(text: str) -> list[str]:
    """Cut `text` where another web address begins, unless that is inside a password."""
    addresses = []
    start = 0
    for gap in _BEFORE_NEXT_ADDRESS.finditer(text):
        if _UNFINISHED_LOGIN.fullmatch(text, start, gap.start()):
            break
        addresses.append(text[start : gap.start()])
        start = gap.end()
    return [*addresses, text[start:]]


def canonical(url: str) -> str:
    """A key that the spellings of one page share. It is for comparing, not for fetching."""
    parts = _URL_PARTS.match(url)
    if parts is None:
        return url
    host, port, path, query = parts.groups("")
    key = "//" + host.lower().rstrip(".").removeprefix("www.")
    if port not in ("", "80", "443"):
        key += f":{port}"
    key += unquote(path).rstrip("/")
    pairs = sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    if pairs:
        key += "?" + "&".join(pairs)
    return key + route_of(url)


@functools.lru_cache(maxsize=4096)
def _site_of_host(host: str) -> str:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        if host.count(".") > 1:
            return _suffixes().privatesuffix(host) or host
    return host


@functools.cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # parsing the list is slow, and many calls never need it

    return PublicSuffixList()
