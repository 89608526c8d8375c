"""Keep connections, threads and workers to the process and event loop that made them."""

import asyncio
import os

from citelode.errors import UsageError


class LoopAffinity:
    """The loop and process that some resources belong to. Used from another, they would hang or fail obscurely."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._process_id = 0

    def check(self) -> None:
        """Bind to the running loop on first use. Raises `UsageError` in any other loop or process."""
        loop = asyncio.get_running_loop()
        if self._loop is None:
            self._loop = loop
            self._process_id = os.getpid()
        elif self._process_id != os.getpid():
            raise UsageError(
                "This Client was in use before the process forked, and its connections belong to the parent",
                advice="Make a new Client in the child.",
                kind="wrong_process",
            )
        elif self._loop is not loop:
            raise UsageError(
                "This Client's connections belong to another event loop",
                advice="Use `async with Client()` inside each `asyncio.run`.",
                kind="wrong_loop",
            )

    def release(self) -> None:
        """Nothing is held any more, so any loop may be next."""
        self._loop = None
