"""Citelode: search the web, read any page as Markdown, and get the cited passages that answer a question."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citelode.client import Client as Client
    from citelode.errors import CitelodeError as CitelodeError
    from citelode.errors import ModelError as ModelError
    from citelode.errors import ReadError as ReadError
    from citelode.errors import RefusedError as RefusedError
    from citelode.errors import SearchError as SearchError
    from citelode.errors import SettingsError as SettingsError
    from citelode.errors import UsageError as UsageError
    from citelode.evidence import Evidence as Evidence
    from citelode.evidence import select as select
    from citelode.models import Page as Page
    from citelode.read.formats import extract as extract
    from citelode.settings import Settings as Settings

__version__ = "0.1.0"

# Names load on first use, so that `citelode --help` and the conversion workers import only what they need.
_HOMES = {
    "client": ("Client",),
    "errors": (
        "CitelodeError",
        "ModelError",
        "ReadError",
        "RefusedError",
        "SearchError",
        "SettingsError",
        "UsageError",
    ),
    "evidence": ("Evidence", "select"),
    "models": ("Page",),
    "read.formats": ("extract",),
    "settings": ("Settings",),
}
__all__ = [name for names in _HOMES.values() for name in names]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"citelode.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'citelode' has no attribute {name!r}")
