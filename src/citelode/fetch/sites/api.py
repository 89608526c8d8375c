"""What a site's reader declares, and what the readers have in common."""

import re
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import httpx2

from citelode.errors import ReadError
from citelode.fetch.sites.thread import Thread
from citelode.upstream.fields import Fields
from citelode.upstream.limits import Quota, quota_in_headers
from citelode.upstream.messages import HttpReply, HttpRequest

T = TypeVar("T")

_ID = re.compile("[0-9]{1,19}")

Steps = Generator[HttpRequest, HttpReply, T]
"""A reader's work. It yields each request, and is sent the reply or thrown the `ReadError` that came of it.

A request's `url` is a percent-encoded path from the API's root, or an address that the API gave, as for a next page.
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteApi:
    """One site's API. Its settings are `<name>_url` and the one that `secret_setting` names."""

    name: str
    label: str
    """The site's name in a sentence."""
    origin: str
    headers: Mapping[str, str] = field(default_factory=dict)

    steps_for: Callable[[httpx2.URL], Steps[Thread] | None]
    """How to read an address, or None if it is no page that this API serves."""
    probe: Callable[[], Steps[object]]
    """The cheapest requests that show whether replies still fit the contract."""
    is_throttled: Callable[[HttpReply], bool]
    error_in: Callable[[HttpReply], ReadError | None]
    """For a reply that is not throttled."""
    wait_in: Callable[[HttpReply], float] = lambda reply: 0
    """The seconds that a reply's body asks us to wait. Unless it is throttled, that holds for its method alone."""
    quota_in: Callable[[HttpReply], Quota | None] = quota_in_headers

    secret_setting: str = ""
    secret_parameter: str = ""
    """The query parameter that carries the secret. Without one, it is a bearer token."""
    html_caveat: str = ""
    """What the site's HTML lacks when it stands in for the API. Without a caveat, it may not stand in."""
    named_only_without_secret: bool = False
    """Its terms are strict about automated collection, so search results are read only for a user who has a key."""
    memory_only: bool = False
    """Its pages stay off the disk and out of a team's store."""
    no_repeat_seconds: float = 0.0
    """How long it asks that a request not be repeated, even to refresh a page."""


@dataclass(slots=True)
class Listing:
    """The items of a list that takes a request for each of its pages."""

    items: list[Fields] = field(default_factory=list)
    gap_after: int | None = None
    """How many items come before the pages that were left out, if any were."""
    error: ReadError | None = None
    """What ended it early."""


def items_in(listed: Fields) -> list[Fields]:
    """Raises `ReadError` unless it is a list."""
    if not listed.is_list():
        raise contract_error("a list was expected")
    return listed.each()


def required(item: Fields, name: str) -> str:
    """A text without which the item is of no use."""
    text = item.text(name)
    if not text:
        raise contract_error(f"`{name}` is missing")
    return text


def contract_error(detail: str) -> ReadError:
    return ReadError(f"the reply no longer fits the contract ({detail})", advice="Update Citelode", kind="contract")


def status_error(reply: HttpReply) -> ReadError | None:
    """The error of a reply that the API's own rules do not explain."""
    if reply.status >= 500:
        return ReadError(f"the API is down (HTTP {reply.status})", advice="Try again later", kind="unavailable")
    if reply.status != 200:
        return contract_error(f"HTTP {reply.status}")
    if reply.json.value is None:
        return contract_error("it is not JSON")
    return None


def id_in(text: str) -> int:
    """The number that a part of an address spells, or 0."""
    return int(text) if _ID.fullmatch(text) else 0
