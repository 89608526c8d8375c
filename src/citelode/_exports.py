"""The package's public names, each imported on first use (PEP 562).

That way `citelode --help` and the conversion workers load only what they need. `__init__.py` repeats the list for
type checkers, and a test keeps the two alike.
"""

from importlib import import_module

_MODULE_OF = {
    "Client": "citelode.client",
    "extract": "citelode.convert.extract",
    "Link": "citelode.core.page",
    "Page": "citelode.core.page",
    "CitelodeError": "citelode.errors",
    "ModelError": "citelode.errors",
    "ReadError": "citelode.errors",
    "RefusedError": "citelode.errors",
    "SearchError": "citelode.errors",
    "SettingsError": "citelode.errors",
    "UsageError": "citelode.errors",
    "Evidence": "citelode.evidence.result",
    "PartVerdict": "citelode.evidence.result",
    "Passage": "citelode.evidence.result",
    "Source": "citelode.evidence.result",
    "select": "citelode.evidence.select",
    "Excerpt": "citelode.operations.read_page.excerpt",
    "Reading": "citelode.operations.read_page.reading",
    "Hit": "citelode.search.results",
    "Search": "citelode.search.results",
    "SearchResults": "citelode.operations.search_web.result",
    "Status": "citelode.operations.search_status.result",
    "Settings": "citelode.settings.model",
}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'citelode' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
