"""Every error that Citelode raises on purpose. A message says what happened and what to try, and holds no secret.

CitelodeError
├── UsageError       an argument is wrong
│   └── SettingsError    an environment variable is wrong
├── SearchError      no provider answered
├── ReadError        a page could not be fetched or converted
│   └── RefusedError     the address policy or robots.txt forbids the fetch
└── ModelError       the reranker could not be fetched or loaded
"""


class CitelodeError(Exception):
    """The base of every foreseen failure."""


class UsageError(CitelodeError):
    """An argument is missing, unknown or not one of its allowed values."""


class SettingsError(UsageError):
    """An environment variable holds a value that cannot be used."""


class SearchError(CitelodeError):
    """No provider answered."""


class ReadError(CitelodeError):
    """A page could not be fetched or converted."""


class RefusedError(ReadError):
    """The address policy or the site's robots.txt forbids the fetch."""


class ModelError(CitelodeError):
    """The reranker could not be fetched, converted or loaded."""
