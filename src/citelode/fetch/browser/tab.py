"""One page in the browser: load it, wait until it is drawn, and take its DOM."""

import asyncio
import contextlib
import time
from dataclasses import dataclass

from playwright.async_api import BrowserContext, Error, Page

from citelode.convert.document import Document
from citelode.core.urls import without_anchor
from citelode.errors import ReadError
from citelode.fetch.browser.relay import Relay
from citelode.settings import Settings

_POLL_SECONDS = 0.1
_MIN_TEXT_CHARS = 200  # less is a spinner's "Loading", or a menu
# How long the text must stay the same before the page counts as drawn.
_QUIET_SECONDS = 0.3
_EMPTY_SECONDS = 3  # a page with no text yet may be waiting on a timer
_BUSY_SECONDS = 3  # a page with text may poll for ever
_MAX_SECONDS = 12  # a page with a clock never stops changing

_NO_PEERS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; delete window.WebTransport"
_TEXT_LENGTH = "document.body ? document.body.innerText.length : 0"
# Serialising leaves shadow trees out, so their content is moved into their hosts first.
_SERIALISE = """limit => {
    const flatten = root => root.querySelectorAll('*').forEach(host => {
        if (!host.shadowRoot) return;
        flatten(host.shadowRoot);
        host.prepend(...host.shadowRoot.childNodes);
    });
    flatten(document);
    document.querySelectorAll('noscript').forEach(element => element.remove());
    return document.documentElement.outerHTML.slice(0, limit);
}"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rendering:
    """A document once its scripts have run."""

    document: Document
    cut: bool
    """It passed the ceiling for a page, and this is its start."""
    private: bool
    """A host that is not public, credentials or a private reply had a part in it."""
    lifetime: float
    """The shortest lifetime that the site gave to the data in it, or infinity."""
    problem: str
    """Why it may be incomplete, or ""."""


async def render_in(context: BrowserContext, url: str, relay: Relay, settings: Settings) -> Rendering:
    """Render the document that `relay` holds for `url`, and close the context."""
    limit = settings.max_page_bytes
    try:
        async with asyncio.timeout(settings.page_timeout):
            await context.add_init_script(_NO_PEERS)
            await context.route("**/*", relay.answer)
            page = await context.new_page()
            await page.goto(url, wait_until="commit")
            text_length = await _wait_until_drawn(page, relay)
            if relay.navigation_error:
                raise relay.navigation_error
            failure = relay.failure(has_text=text_length >= _MIN_TEXT_CHARS)
            source = await page.evaluate(_SERIALISE, limit + 1)
    except TimeoutError:
        raise ReadError(f"its scripts timed out after {settings.page_timeout:g} s", kind="timeout") from None
    finally:
        relay.cancel()
        with contextlib.suppress(Error):
            await asyncio.shield(context.close())
    data = f"<!DOCTYPE html>{source}".encode(errors="replace")
    return Rendering(
        document=Document(data[:limit], without_anchor(page.url), "text/html; charset=utf-8"),
        cut=len(data) > limit,
        private=relay.private,
        lifetime=relay.lifetime,
        problem=f"the page may be incomplete, since a request of its scripts failed ({failure})" if failure else "",
    )


async def _wait_until_drawn(page: Page, relay: Relay) -> int:
    """Return the length of the page's text, once that has stopped changing."""
    began = last_change = time.monotonic()
    length = 0
    while time.monotonic() - began < _MAX_SECONDS and not relay.navigation_error:
        latest = await _text_length(page)
        now = time.monotonic()
        is_loading = latest < _MIN_TEXT_CHARS and bool(relay.pending)
        if latest != length or is_loading:
            length, last_change = latest, now
        elif now - last_change > _quiet_seconds(length, relay):
            break
        await asyncio.sleep(_POLL_SECONDS)
    return length


def _quiet_seconds(text_length: int, relay: Relay) -> float:
    if text_length < _MIN_TEXT_CHARS:
        return _EMPTY_SECONDS
    return _BUSY_SECONDS if relay.pending else _QUIET_SECONDS


async def _text_length(page: Page) -> int:
    try:
        length = await page.evaluate(_TEXT_LENGTH)
    except Error:  # it is between two documents
        if page.is_closed():
            raise
        return 0
    return length if isinstance(length, int) else 0  # the page's scripts can redefine anything
