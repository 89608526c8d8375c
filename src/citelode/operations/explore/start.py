"""From an entry of `sites`, as people type it, to the page that exploring starts from."""

import contextlib
import re
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.core.site_part import SitePart
from citelode.errors import ReadError
from citelode.fetch.access import OutsideError
from citelode.fetch.locations import with_scheme
from citelode.fetch.reader import Reader
from citelode.fetch.results import failure_to_read

_MAX_SHOWN_CHARS = 150
_VERSION = re.compile(r"v?\d[\d.x]*|latest|stable|current|dev|next")

ReadPage = Callable[[str], Awaitable[Page]]


def start_url_of(part: SitePart) -> str:
    """An entry without a scheme gets the one that `read_page` would give it."""
    return part.start_url if part.scheme else with_scheme(part.start_url.removeprefix("https://"))


async def read_start_page(part: SitePart, url: str, read: ReadPage, reader: Reader) -> Page:
    """The page at `url`, or else at the address that was probably meant."""
    try:
        return await read(url)
    except ReadError as error:
        # Not every server redirects `/docs` to `/docs/`, and a page that is gone still stands for its folder.
        if error.kind == "not_found" and url != folder_url(url, part.folder):
            return await read(folder_url(url, part.folder))
        # Intranets often serve only http. On the open web, whoever can block https could then forge the site.
        was_guessed = url.startswith("https:") and not part.scheme
        if error.kind in ("connection", "tls") and was_guessed and await reader.is_private(part.host):
            with contextlib.suppress(ReadError):
                return await read_start_page(part, url.replace("https:", "http:", 1), read, reader)
        raise


def failure_to_start(url: str, error: ReadError) -> ReadError:
    if isinstance(error, OutsideError):
        cause = f"{shown(url)} leads to {shown(error.target)}, which is outside `sites`"
        return ReadError(cause, advice="Give that address if it is the one that you mean.", kind=error.kind)
    return failure_to_read(shown(url), error)


def may_be_a_page(part: SitePart, start_page: Page) -> bool:
    """Whether an entry that was taken for a folder, such as `/docs/install`, could as well be a page.

    A version never could, since its neighbours are other versions. Nor could what the server ends with a slash.
    """
    name = part.path.rpartition("/")[2]
    is_named_as_page = name and part.path == part.folder and not _VERSION.fullmatch(name)
    return bool(is_named_as_page) and not urlsplit(start_page.url).path.endswith("/")


def folder_url(url: str, folder: str) -> str:
    """The address of a folder on the host of `url`."""
    origin = urlsplit(url)
    return f"{origin.scheme}://{origin.netloc}{folder}/"


def shown(url: str) -> str:
    return address_field(url, _MAX_SHOWN_CHARS)
