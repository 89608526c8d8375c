"""Run a page's JavaScript in the installed Chrome, Edge or Chromium, through the `browser` extra."""

import asyncio
import contextlib
import shutil
from typing import TYPE_CHECKING

from citelode.convert.document import Document
from citelode.core.fairness import FairSlots
from citelode.core.text import one_line
from citelode.errors import ReadError
from citelode.fetch.access import Access
from citelode.fetch.browser.programs import launch
from citelode.fetch.http.downloader import Downloader
from citelode.settings import Settings

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import BrowserContext, Playwright

    from citelode.fetch.browser.tab import Rendering

_IDLE_SECONDS = 60  # a browser holds far more memory than the server, and few pages need it
_MAX_TABS = 3  # each is a process of its own


class Browser:
    """One browser, started on first use and closed when idle. Each page gets a fresh context in it."""

    def __init__(self, settings: Settings, downloader: Downloader) -> None:
        self._settings = settings
        self._downloader = downloader
        self._driver: Playwright | None = None
        self._chromium: Chromium | None = None
        self._starting_or_closing = asyncio.Lock()
        self._tabs = FairSlots(_MAX_TABS)
        self._users = 0
        self._starting: asyncio.Task[Chromium] | None = None
        self._closing: asyncio.Task[None] | None = None

    async def render(self, document: Document, access: Access) -> "Rendering":
        """Run the scripts of a downloaded document. Whatever they ask for is fetched within `access`."""
        program = self._settings.browser
        if program and not shutil.which(str(program)):  # on Windows, Python 3.11 takes no Path
            raise ReadError(f"CITELODE_BROWSER names {program}, which is not a program", kind="needs_javascript")
        try:
            from playwright.async_api import Error

            from citelode.fetch.browser.relay import Relay
            from citelode.fetch.browser.tab import render_in
        except ImportError:
            cause = "install Citelode with its `browser` extra, and Chrome, Edge or Chromium"
            raise ReadError(cause, kind="needs_javascript") from None
        relay = Relay(self._downloader, document, access)
        self._users += 1
        try:
            async with self._tabs.hold():
                return await render_in(await self._new_context(), document.url, relay, self._settings)
        except Error as error:
            raise ReadError(f"the browser failed ({one_line(error.message, 100)})", kind="browser") from None
        finally:
            self._users -= 1
            if self._closing:
                self._closing.cancel()
            self._closing = asyncio.create_task(self._close_when_idle())

    async def aclose(self) -> None:
        if self._closing:
            self._closing.cancel()
        tasks = [task for task in (self._starting, self._closing) if task]
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._close()

    async def _new_context(self, *, retry: bool = True) -> "BrowserContext":
        if not self._starting or self._starting.done():
            self._starting = asyncio.create_task(self._start())
        chromium = await asyncio.shield(self._starting)  # a caller that gives up must not leave one half started
        try:
            return await chromium.new_context(
                user_agent=self._settings.user_agent, service_workers="block", accept_downloads=False
            )
        except Exception:  # the browser or its driver has died since the last page; the latter raises plain Exception
            if not retry:
                raise
        if self._chromium is chromium:
            await asyncio.shield(self._close())
        return await self._new_context(retry=False)

    async def _start(self) -> "Chromium":
        from playwright.async_api import async_playwright

        async with self._starting_or_closing:
            if self._driver is None:
                try:
                    self._driver = await async_playwright().start()
                except Exception as error:  # Playwright has no class for its driver's death
                    raise ReadError(f"Playwright did not start ({one_line(str(error), 100)})", kind="browser") from None
            if self._chromium is None:
                self._chromium = await launch(self._driver, self._settings.browser)
            return self._chromium

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        if not self._users:
            await asyncio.shield(self._close())

    async def _close(self) -> None:
        async with self._starting_or_closing:
            chromium, self._chromium = self._chromium, None
            driver, self._driver = self._driver, None
            if chromium:
                with contextlib.suppress(Exception):  # it may have died
                    await chromium.close()
            if driver:
                await driver.stop()
