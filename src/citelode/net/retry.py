"""How long a server has asked us to wait."""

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
        if not (parts := email.utils.parsedate_tz(value)) or parts[0] > 9999:
            return None
        seconds = email.utils.mktime_tz(parts) - time.time()
    return max(seconds, 0.0) if math.isfinite(seconds) else None
