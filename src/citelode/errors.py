"""Every error that Citelode raises on purpose. A message says what happened and what to try, and holds no secret.

CitelodeError
├── UsageError       an argument is wrong
│   ├── ArgumentError    its message names arguments, which a front end may spell in its own way
│   └── SettingsError    an environment variable is wrong
├── SearchError      no provider answered
├── ReadError        a page could not be fetched or converted
│   └── RefusedError     the address policy or robots.txt forbids the fetch
└── ModelError       the reranker could not be fetched or loaded
"""

from collections.abc import Callable
from typing import Literal

FailureKind = Literal[
    "key",
    "quota",
    "slow_down",
    "blocked",
    "setup",
    "contract",
    "outage",
    "stalled",
    "rejected",
    "engines",
    "busy",
    "empty",
]
"""Why a provider gave no results."""

ErrorKind = Literal[
    # The default of each class
    "other",
    "usage",
    "settings",
    "search",
    "read",
    "refused",
    "model",
    "store",
    # A call that cannot be made as it stands
    "conflict",
    "unsupported_search",
    "provider_not_in_use",
    "unknown_engine",
    "unknown_category",
    "private_name",
    "wrong_loop",
    "wrong_process",
    "no_host",
    # No whole reply came
    "address",
    "connection",
    "tls",
    "proxy",
    "protocol",
    "timeout",
    "redirects",
    # A site or its API said no
    "http_status",
    "not_found",
    "rate_limited",
    "unauthorized",
    "unavailable",
    "bot_wall",
    # Citelode keeps out
    "robots",
    "outside",
    "closed_site",
    "named_only",
    # The bytes give no page
    "file",
    "too_large",
    "damaged",
    "locked",
    "unsupported",
    "not_a_map",
    "missing_extra",
    "needs_ocr",
    "needs_javascript",
    "browser",
    "crash",
    # The page has no such part
    "no_section",
    "past_end",
    # A model or the cache cannot be used
    "offline",
    "network",
    "no_runtime",
    "disk",
    "full",
    # A token for `serve --http` cannot be checked, or allows too little
    "issuer",
    "scope",
    # A provider gave no results. docs/providers.md explains each; pages and APIs use `empty` and `contract` too
    FailureKind,
]
_KINDS_WITH_REMEDY: tuple[ErrorKind, ...] = (
    "refused",
    "tls",
    "too_large",
    "browser",
    "needs_javascript",
    "unauthorized",
    "rate_limited",
)


class CitelodeError(Exception):
    """The base of every foreseen failure. Code branches on its class or its `kind`, and never on its message."""

    kind: ErrorKind = "other"
    """A short, stable name for the sort of failure, such as `timeout` or `bot_wall`."""

    def __init__(self, cause: str, *, advice: str = "", kind: ErrorKind | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        """What happened."""
        self.advice = advice
        """What to try, or "" if nothing is known to help."""
        if kind:
            self.kind = kind

    def __str__(self) -> str:
        if not self.advice:
            return self.cause
        return f"{self.cause}. {self.advice}"


class UsageError(CitelodeError):
    """An argument is missing, unknown or not one of its allowed values."""

    kind: ErrorKind = "usage"


class ArgumentName(str):
    """An argument's name, among the parts of an `ArgumentError`."""


class ArgumentError(UsageError):
    """A message in parts, so that the command line can say `--max-chars` where a tool says `max_chars`."""

    def __init__(self, *parts: str, kind: ErrorKind | None = None) -> None:
        self.parts = parts
        super().__init__(self.worded(lambda name: f"`{name}`"), kind=kind)

    def worded(self, spell: Callable[[str], str]) -> str:
        """The message, with each argument's name as `spell` gives it."""
        return "".join(spell(str(part)) if isinstance(part, ArgumentName) else part for part in self.parts)


class SettingsError(UsageError):
    """An environment variable holds a value that cannot be used."""

    kind: ErrorKind = "settings"


class SearchError(CitelodeError):
    """No provider answered."""

    kind: ErrorKind = "search"


class ReadError(CitelodeError):
    """A page could not be fetched or converted."""

    kind: ErrorKind = "read"

    @property
    def has_remedy(self) -> bool:
        """Whether the advice names a setting or a call that may get the page, so that a brief note should keep it."""
        return self.kind in _KINDS_WITH_REMEDY


class RefusedError(ReadError):
    """The address policy or the site's robots.txt forbids the fetch."""

    kind: ErrorKind = "refused"


class ModelError(CitelodeError):
    """The reranker could not be fetched, converted or loaded."""

    kind: ErrorKind = "model"
