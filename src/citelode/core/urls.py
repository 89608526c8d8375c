"""Addresses as text: tidying, comparing and naming their sites. No network."""

import functools
import ipaddress
import itertools
import re
from collections.abc import Iterator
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
_AUTHORITY = re.compile(r"(?<=://)[^/?#\s]*+")
_HOST_AND_PORT = re.compile(r"(?:\[[0-9a-f:.]++\]|[^:@\[]*+)(?::[0-9]{1,5})?[.,:;)'\">]*+", re.IGNORECASE)
_USER_WITHOUT_PORT = re.compile(r"[^:]*+:[.,:;)'\">]*+")
_EVIDENT_HOST = re.compile(r"localhost|\[|[\w.-]+\.[a-z]{2}|(?:[0-9]{1,3}\.){3}[0-9]|[\w.-]+:[0-9]", re.IGNORECASE)
_NEXT_ADDRESS = re.compile(r"\n|\s[(<'\"]?[a-z]{2,10}://")
# It begins only at the start of a run of spaces, so that a long run is read once.
_BEFORE_NEXT_ADDRESS = re.compile(r"(?<!\s)(?:\s*+,)?\s++(?=https?://)")
_BEFORE_AUTHORITY = re.compile(r"(?:[^:]*+:)?//")
_SCHEMELESS_LOGIN = re.compile(r"[^\s:/\\]{2,}+:(?!//)")  # two characters, since `C:` is a drive
_COLON_IN_AUTHORITY = re.compile(r"[^/?#:\\]{2,}+:")
_MAX_UNESCAPED_LOGIN_CHARS = 300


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
    kept = "&".join(_without_tracking_pairs(query))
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


def without_credentials(text: str) -> str:
    """`text` with the user and password of every address in it removed, even if the password is not escaped."""
    if "@" not in text:
        return text
    kept = []
    done = 0
    for login in _logins(text):
        kept.append(text[done : login.start])
        done = login.stop
    return "".join(kept) + text[done:]


def address_without_credentials(address: str) -> str:
    """As `without_credentials`, for one address, which may lack its scheme: `user:password@example.org`."""
    lead = _missing_separator(address)
    return without_credentials(lead + address).removeprefix(lead)


def split_addresses(text: str) -> list[str]:
    """Cut `text` where another web address begins, unless that is inside a password."""
    lead = _missing_separator(text)
    text = lead + text
    is_in_login = bytearray(len(text))
    for login in _logins(text):
        is_in_login[login.start : login.stop] = b"\1" * len(login)
    addresses = []
    start = len(lead)
    for gap in _BEFORE_NEXT_ADDRESS.finditer(text):
        if not is_in_login[gap.start()]:
            addresses.append(text[start : gap.start()])
            start = gap.end()
    return [*addresses, text[start:]]


def without_possible_credentials(address: str) -> str:
    """For an address that could not be read, where `ann.lee:123/x@example.org` may be a login as well as a path."""
    address = address_without_credentials(address)
    scheme = _BEFORE_AUTHORITY.match(address)
    start = scheme.end() if scheme else 0
    before, at_sign, after = address[start:].rpartition("@")
    if not (at_sign and _COLON_IN_AUTHORITY.match(before)):
        return address
    could_be_path = _is_host(re.split(r"[/?#]", before, maxsplit=1)[0])
    if could_be_path and not _EVIDENT_HOST.match(after[:_MAX_UNESCAPED_LOGIN_CHARS]):
        return address
    return address[:start] + after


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
    pairs = sorted(filter(None, _without_tracking_pairs(query)))
    if pairs:
        key += "?" + "&".join(pairs)
    return key + route_of(url)


def _without_tracking_pairs(query: str) -> Iterator[str]:
    return itertools.filterfalse(_TRACKING.match, query.split("&"))


def _missing_separator(address: str) -> str:
    """What an address without a scheme needs in front, so that its login follows `://` as any other does."""
    if address.startswith("//"):
        return ":"
    return "://" if _SCHEMELESS_LOGIN.match(address) else ""


def _logins(text: str) -> Iterator[range]:
    """Where the login of each address stands, with its `@`. The range is empty for an address that has none."""
    done = 0
    for authority in _AUTHORITY.finditer(text):
        if authority.start() >= done:
            done = _end_of_login(text, authority)
            yield range(authority.start(), done)


def _end_of_login(text: str, authority: re.Match[str]) -> int:
    """Where the host begins.

    A password with a raw space, `/`, `?` or `#` ends the authority early, and leaves something that is no host there.
    The login then runs to a later `@`. After a real host, an `@` is part of the path, as in `/@user` or `/pkg@1.2`.
    """
    login, at_sign, host_and_port = authority[0].rpartition("@")
    host_start = authority.start() + len(login) + len(at_sign)
    if ":" not in authority[0]:
        return host_start
    rest = text[authority.end() : authority.end() + _MAX_UNESCAPED_LOGIN_CHARS]
    # Until a host has been seen, what looks like the next address is more of the password.
    search_from = 0 if _is_host(host_and_port) else rest.find("@") + 1
    next_address = _NEXT_ADDRESS.search(rest, search_from)
    if next_address:
        rest = rest[: next_address.start()]
    before, at_sign, after = rest.rpartition("@")
    if not at_sign:
        return host_start
    if _is_host(host_and_port):
        is_evident = _EVIDENT_HOST.match(host_and_port.partition(":")[0][:_MAX_UNESCAPED_LOGIN_CHARS])
        is_address_in_path = before.endswith("/") or "=" in before or not _EVIDENT_HOST.match(after)
        if is_evident and (is_address_in_path or not login):
            return host_start
        if is_address_in_path and not login:  # a host of one word, with its port
            return host_start
    return authority.end() + len(before) + 1


def _is_host(authority: str) -> bool:
    return _HOST_AND_PORT.fullmatch(authority) is not None and not _USER_WITHOUT_PORT.fullmatch(authority)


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
