"""What a call sets out to read: a search's results, or the addresses, files and folders that the caller named."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.core.urls import without_possible_credentials
from citelode.errors import UsageError
from citelode.fetch.access import Access
from citelode.fetch.local.files import list_folder
from citelode.fetch.locations import Location, location_of
from citelode.search.results import Hit

_MAX_NAMED_ADDRESSES = 50
_MAX_NAME_CHARS = 100


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """Something to read, and what the search provider said of it."""

    location: Location
    search_rank: int = 0
    title: str = ""
    date: datetime.date | None = None
    provider_text: str = ""
    in_folder: bool = False

    @classmethod
    def of_hit(cls, hit: Hit, search_rank: int) -> "Candidate":
        return cls(hit.url, search_rank, hit.title, hit.date, hit.text or hit.snippet)

    @property
    def name(self) -> str:
        return address_field(without_possible_credentials(str(self.location)), _MAX_NAME_CHARS)

    def provider_page(self) -> Page:
        url = str(self.location)
        return Page(url=url, title=self.title, date=self.date, markdown=self.provider_text, kind="snippet")


@dataclass(slots=True)
class Named:
    candidates: list[Candidate] = field(default_factory=list)
    """The addresses and files that were named one by one, the web first since it has a deadline."""
    folder_files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def resolve_named(names: Sequence[str], access: Access) -> Named:
    """Each address and file once. This lists folders, so it belongs on a thread."""
    addresses: dict[str, str] = {}
    paths: dict[Path, Path] = {}
    in_folders: dict[Path, Path] = {}
    notes = []
    for name in names:
        location = location_of(name, access)
        if isinstance(location, str):
            addresses.setdefault(location.partition("#")[0], location)
        elif location.is_dir():
            listing = list_folder(location)
            root = location.resolve()
            in_folders |= {root / file.relative_to(location): file for file in listing.files}
            notes.append(listing.note)
        else:
            paths[location.resolve()] = location
    if len(addresses) > _MAX_NAMED_ADDRESSES:
        raise UsageError(f"`urls` must hold at most {_MAX_NAMED_ADDRESSES} web addresses.")
    locations: list[Location] = [*addresses.values(), *paths.values()]
    folder_files = [file for resolved, file in in_folders.items() if resolved not in paths]
    return Named([Candidate(location) for location in locations], folder_files, list(filter(None, notes)))
