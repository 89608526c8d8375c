"""Turn an exception that nobody foresaw into the failure of one page."""

import logging
import traceback

from citelode.errors import ReadError

_log = logging.getLogger(__name__)


def traceback_of(error: BaseException) -> str:
    """The traceback without the exception's message, which can quote a page or its address. No log may hold those."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}"


def report_crash(details: str) -> ReadError:
    """Log a bug, and return the error that its page fails with."""
    _log.error("A page could not be read because of a bug.\n%s", details)
    return ReadError("reading it failed on a bug in Citelode, which was logged", kind="crash")
