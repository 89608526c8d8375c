"""Web addresses, as a download needs them."""

import re
from urllib.parse import unquote

import httpx2

from citelode.core.secret_text import is_secret_word, may_hold_token, words_of
from citelode.core.text import one_line
from citelode.core.urls import address_without_credentials
from citelode.errors import ReadError
from citelode.net.policy import literal

_MAX_PORT = 65535
_GITHUB_FILE = re.compile(r"https?://(?:www\.)?github\.com/([^/?#]++/[^/?#]++)/(?:blob|raw)/([^/?#]++/[^?#]++)")
_HOST_PART = re.compile(r"(?:\w{1,20}://)?([^:/]*+)")
_PATH_WORD = re.compile(r"[A-Z]?[^\W_A-Z]++|[A-Z]++")
# A parameter stands in the query or a route, or in the path as Java's `;jsessionid=` does.
_PARAMETER = re.compile(r"[?&;]([^?&;=]++)=([^&;]*+)")
# The words of the names that choose a page or a view of it. Under any other name, even a plain word may be a password.
_PAGE_PARAMETER_WORD = re.compile(
    "(?:old|cur|page|article|post|topic)?id|page|per|title|article|post|topic|item|name|path|doc|section|tab|tag|[fnpqtv]"
    "|query|search|highlight|category|sort|order|limit|offset|start|date|year|view|action|type|format|version|plain"
    "|lang|language|locale|hl|utm|source|medium|campaign|ref"
)
# A number or a code that is too short to look random, where a one-time password may stand: `?c=482913`, `/verify/4829`.
_POSSIBLE_CODE = re.compile(r"[0-9]{5}|[A-Z0-9]{4}-[A-Z0-9]{4}")
# With `is_secret_word`, these say that the rest of a path is a key, however much it looks like a word.
_PERSONAL_LINK_WORD = re.compile(
    r"(?:verif|confirm|invit|activat|authori[sz]|authenticat|unsubscrib)\w*|reset|login|signin|magic|session|shared?"
)
# Under these names a long number counts pages or posts.
_NUMBERING_WORDS = {"id", "oldid", "curid", "p", "page", "t", "topic", "offset", "start", "date"}


def parse_address(text: str) -> httpx2.URL:
    """Parse an address that may be fetched, less its fragment."""
    try:
        url = httpx2.URL(text.partition("#")[0])
        is_valid = bool(url.host) and "%" not in url.host and (url.port or 0) <= _MAX_PORT
    except (httpx2.InvalidURL, ValueError) as error:
        raise _invalid(text, error) from None
    if url.scheme not in ("http", "https"):
        raise ReadError("only http and https addresses can be read", kind="address")
    if not is_valid:
        raise ReadError("not a valid address", advice="Check its host and port", kind="address")
    return url


def origin_of(url: httpx2.URL) -> str:
    """The scheme, host and port, as the `Origin` header writes them."""
    return f"{url.scheme}://{url.netloc.decode()}"


def download_address(url: str) -> str:
    """The address to download for `url`: a file on GitHub is read raw, without the page around it."""
    file = _GITHUB_FILE.match(url)
    if file:
        return f"https://raw.githubusercontent.com/{file[1]}/{file[2]}"
    return url


def may_hold_secret(address: str) -> bool:
    """Whether the page at an address may not be for everyone: it has a login, or anything that could be a token.

    Every site has its own names for secrets. So only words and everyday numbers pass, and only under the usual names.
    """
    rest = unquote(address.partition("://")[2].partition("/")[2])
    if address != address_without_credentials(address) or may_hold_token(rest):
        return True
    *words, _ = _PATH_WORD.findall(rest.partition("?")[0]) or [""]  # the last announces nothing: `/docs/tokens`
    if any(is_secret_word(word) or _PERSONAL_LINK_WORD.fullmatch(word) for word in map(str.lower, words)):
        return True
    for name, value in _PARAMETER.findall(rest):
        words = words_of(name)
        if not words or not all(map(_PAGE_PARAMETER_WORD.fullmatch, words)):
            return True
        if _POSSIBLE_CODE.search(value) and not _NUMBERING_WORDS.intersection(words):
            return True
    return False


def _invalid(text: str, error: Exception) -> ReadError:
    host = _HOST_PART.match(text)
    address = literal(host[1]) if host else None
    if address:  # such as 0177.0.0.1
        return ReadError(f"not a valid address; write its host as {address}", kind="address")
    reason = str(error).partition(":")[0]  # what follows the colon quotes the address, which may hold a password
    return ReadError(f"not a valid address ({one_line(reason, 60)})", kind="address")
