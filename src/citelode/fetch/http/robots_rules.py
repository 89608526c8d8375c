"""What a robots.txt says (RFC 9309). No I/O, so that a long file can be handed to a worker."""

import functools
import math
import re

from protego import Protego

_OWN_NAME = "Citelode"
_COMPATIBLE = re.compile(r"compatible; ?([\w-]+)", re.IGNORECASE)


def crawl_delay_for(rules: bytes, url: str, user_agent: str) -> float | None:
    """The seconds that the rules want between requests, or None if they forbid `url`."""
    parsed = _parse(rules)
    names = _robot_names(user_agent)
    if not parsed.can_fetch(url, names):
        return None
    delay = parsed.crawl_delay(names) or 0.0
    return delay if 0 < delay < math.inf else 0.0


def sitemaps_in(rules: bytes) -> tuple[str, ...]:
    return tuple(_parse(rules).sitemaps)


def _robot_names(user_agent: str) -> str:
    """The names that a group of rules can address us by: our own, and any that the user's `USER_AGENT` gives us."""
    if _OWN_NAME.lower() in user_agent.lower():
        return _OWN_NAME
    # Robots often write `Mozilla/5.0 (compatible; Name/1.0)`.
    compatible = _COMPATIBLE.search(user_agent)
    product = compatible[1] if compatible else user_agent.partition("/")[0]
    return f"{product} {_OWN_NAME}"


@functools.lru_cache(maxsize=32)
def _parse(rules: bytes) -> Protego:
    return Protego.parse(rules.decode("utf-8-sig", "replace"))
