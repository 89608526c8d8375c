"""Make sense of what a user gives as something to read: an address as typed, or a path."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from citelode.convert.formats import BY_SUFFIX
from citelode.convert.sniff import suffix_of
from citelode.fetch.access import Access

Location = str | Path
"""A web address or a local path."""

_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
# One letter before the colon is a drive, and digits after it are a port.
_ANY_SCHEME = re.compile(r"[a-z][a-z\d+.-]++:(?!\d+([/?#]|$))", re.IGNORECASE)
# A name of one word is a host's only before a port.
_HOST = re.compile(r"([\w-]++((\.[\w-]++)++\.?|(?=:))|localhost|\[[\da-f:]++\])(:\d++)?([/?#]|$)", re.IGNORECASE)
_HOST_WITHOUT_TLS = re.compile(r"localhost|[\d.]++(:|/|$)|\[")
_LOGIN_AFTER_SLASHES = re.compile(r"//[^/:]*+:.*@")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*+\]\((\S+)\)")
_WRAPPERS = ("<>", '""', "''")


def location_of(text: str, access: Access) -> Location:
    """Read an address with or without its scheme, or a path. Raises `RefusedError` for a path that is not open."""
    bare = _unwrapped(text)
    if _WEB_SCHEME.match(bare):
        return bare
    if path := _path(text, bare, access):
        access.check_path(path)
        return path
    bare = bare.removeprefix("//")
    return with_scheme(bare) if _HOST.match(bare) else bare  # the download refuses the latter, with the reason


def with_scheme(address: str) -> str:
    """An address that was written without its scheme, with the likely one."""
    return ("http://" if _HOST_WITHOUT_TLS.match(address) else "https://") + address


def could_be_host(text: str) -> bool:
    """Whether `text` has the form of a host name, as `docs.rs` and `main.rs` both do."""
    return bool(_HOST.fullmatch(text))


def _unwrapped(text: str) -> str:
    """The text less the brackets, quotes or Markdown that it was pasted with."""
    bare = text.strip()
    if len(bare) > 2 and bare[0] + bare[-1] in _WRAPPERS:
        bare = bare[1:-1].strip()
    link = _MARKDOWN_LINK.fullmatch(bare)
    return link[1] if link else bare


def _path(text: str, bare: str, access: Access) -> Path | None:
    if bare.lower().startswith("file:"):
        from urllib.request import url2pathname  # a slow import, for a rare form

        try:
            return Path(url2pathname(urlsplit(bare).path))
        except ValueError:  # a malformed host, which the download refuses as it does any bad address
            return None
    if _LOGIN_AFTER_SLASHES.match(bare):  # Windows would look the password up, as part of a file server's name
        return None
    # `os.path` is used since it never raises, whatever the text.
    for spelling in (text, bare, bare.rpartition("#")[0]):
        expanded = os.path.expanduser(spelling)  # noqa: PTH111
        if access.opens(expanded) and os.path.exists(expanded):  # noqa: PTH110
            return Path(expanded)
    if _is_address(bare, access):
        return None
    return Path(bare)


def _is_address(bare: str, access: Access) -> bool:
    """Whether text that names no existing file is an address, and not a mistyped path."""
    if not _HOST.match(bare):
        return bool(_ANY_SCHEME.match(bare))
    first, slash, _ = bare.partition("#")[0].partition("/")
    if slash:
        return not (access.opens(first) and os.path.isdir(first))  # noqa: PTH112
    # `notes.md` is a mistyped file far more often than a Moldovan site, and must not go out as a DNS query.
    return first.lower().startswith("www.") or suffix_of(first) not in BY_SUFFIX
