"""What holds for every call that a server takes, be it of a tool or of a route: its deadline, log line and metrics."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from typing import Literal

from citelode.core.fairness import as_call
from citelode.core.meter import Meter
from citelode.errors import CitelodeError

# The manual promises an answer within 45 s. The rest of that time is for sending it.
CALL_SECONDS = 44.5

CallOutcome = Literal["ok", "error", "crash", "cancelled"]
"""`error` is a foreseen failure, and `crash` a bug."""


_log = logging.getLogger(__name__)


class Calls:
    """The calls that a server has under way. It gives each its deadline, log line and metrics."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._running: set[asyncio.Future[str]] = set()

    async def run(self, name: str, work: Awaitable[str]) -> str:
        """Whatever goes wrong, this raises only `CitelodeError`."""
        began = time.perf_counter()
        outcome: CallOutcome = "cancelled"
        try:
            text = await self._in_time(work)
            outcome = "ok"
            return text
        except CitelodeError:
            outcome = "error"
            raise
        except Exception as error:
            outcome = "crash"
            _log.exception("%s crashed", name)
            cause = f"Citelode hit a bug ({type(error).__name__}); its log has the place"
            raise CitelodeError(cause, advice="Try other arguments.", kind="crash") from None
        finally:
            seconds = time.perf_counter() - began
            _log.info("%s: %s in %.3f s", name, outcome, seconds)
            self._meter.call_ended(name, outcome, seconds)

    async def _in_time(self, work: Awaitable[str]) -> str:
        """Unlike `asyncio.timeout`, this does not wait for late work to unwind, which may itself be slow."""
        with as_call():  # however many operations it makes, they share one call's turns and workers
            task = asyncio.ensure_future(work)
        self._running.add(task)  # the event loop's own reference is weak
        task.add_done_callback(self._running.discard)
        try:
            done, _ = await asyncio.wait([task], timeout=CALL_SECONDS)
        finally:
            task.cancel()
        if not done:
            raise CitelodeError("The call timed out after 45 s", advice="Ask for less, or try again.", kind="timeout")
        return task.result()
