"""The values of HTTP headers: times and logins."""

import base64
import email.utils
import math
import time
from collections.abc import Mapping


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that `Retry-After` asks for, as a number or as a date (RFC 9110), or None."""
    value = headers.get("Retry-After", "")
    try:
        seconds = float(value)
    except ValueError:
        moment = http_date(value)
        if moment is None:
            return None
        seconds = moment - time.time()
    if not math.isfinite(seconds):
        return None
    return max(seconds, 0.0)


def http_date(value: str) -> float | None:
    """A header's date as a Unix time, or None if it is no date."""
    try:
        parts = email.utils.parsedate_tz(value)
        return float(email.utils.mktime_tz(parts)) if parts else None
    except (ValueError, OverflowError, IndexError):
        return None


def basic_token(user: str, password: str) -> str:
    """What follows `Basic ` in an Authorization header, or "" if there are no credentials."""
    if not user and not password:
        return ""
    return base64.b64encode(f"{user}:{password}".encode()).decode()
