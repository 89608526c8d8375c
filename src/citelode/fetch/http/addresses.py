"""Web addresses, as a download needs them."""

import re
from urllib.parse import unquote

import httpx2

from citelode.core.text import one_line
from citelode.errors import ReadError
from citelode.net.policy import literal

_MAX_PORT = 65535
_GITHUB_FILE = re.compile(r"https?://(?:www\.)?github\.com/([^/?#]++/[^/?#]++)/(?:blob|raw)/([^/?#]++/[^?#]++)")
_HOST_PART = re.compile(r"(?:\w{1,20}://)?([^:/]*+)")
# A parameter stands in the query, or in the path as Java's `;jsessionid=` does.
_PARAMETER_NAME = re.compile(rb"[?&;]([^?&;=]++)=")
# How the name of a parameter that holds a credential ends: `access_token`, `apiKey`, `auth[token]`, `PHPSESSID`.
_SECRET_ENDINGS = (
    "token",
    "key",
    "secret",
    "signature",
    "password",
    "credential",
    "ticket",
    "sessid",
    "sessionid",
    "session_id",
)
_SECRET_NAMES = {"auth", "authorization", "code", "hmac", "jwt", "pass", "passwd", "pw", "pwd", "session", "sid", "sig"}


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


def holds_credentials(url: httpx2.URL) -> bool:
    """Whether an address has a password, or a parameter named like a token. Its page is then not for everyone."""
    if url.userinfo:
        return True
    for spelling in _PARAMETER_NAME.findall(url.raw_path):
        name = unquote(spelling).lower().rstrip("[]")
        if name in _SECRET_NAMES or name.endswith(_SECRET_ENDINGS):
            return True
    return False


def _invalid(text: str, error: Exception) -> ReadError:
    host = _HOST_PART.match(text)
    address = literal(host[1]) if host else None
    if address:  # such as 0177.0.0.1
        return ReadError(f"not a valid address; write its host as {address}", kind="address")
    reason = str(error).partition(":")[0]  # what follows the colon quotes the address, which may hold a password
    return ReadError(f"not a valid address ({one_line(reason, 60)})", kind="address")
