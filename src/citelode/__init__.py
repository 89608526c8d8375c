"""Citelode: search the web, read any page as Markdown, and get the cited passages that answer a question."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citelode.client import Client as Client
    from citelode.convert.extract import extract as extract
    from citelode.core.page import Link as Link
    from citelode.core.page import Page as Page
    from citelode.errors import CitelodeError as CitelodeError
    from citelode.errors import ModelError as ModelError
    from citelode.errors import ReadError as ReadError
    from citelode.errors import RefusedError as RefusedError
    from citelode.errors import SearchError as SearchError
    from citelode.errors import SettingsError as SettingsError
    from citelode.errors import UsageError as UsageError
    from citelode.evidence.result import Evidence as Evidence
    from citelode.evidence.result import PartVerdict as PartVerdict
    from citelode.evidence.result import Passage as Passage
    from citelode.evidence.result import Source as Source
    from citelode.evidence.select import select as select
    from citelode.operations.read_page.excerpt import Excerpt as Excerpt
    from citelode.operations.read_page.reading import Reading as Reading
    from citelode.operations.search_status.result import Status as Status
    from citelode.operations.search_web.result import SearchResults as SearchResults
    from citelode.search.results import Hit as Hit
    from citelode.search.results import Search as Search
    from citelode.settings.model import Settings as Settings
else:
    from citelode._exports import __all__, __getattr__  # noqa: F401

__version__ = "0.3.0"
