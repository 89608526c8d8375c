"""The addresses and files that the caller named in `urls`."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from citelode.core.framing import address_field
from citelode.core.urls import without_anchor
from citelode.errors import ReadError, UsageError
from citelode.fetch.access import Access
from citelode.fetch.local.files import list_folder
from citelode.fetch.locations import Location, location_of
from citelode.fetch.results import failure_to_read_any
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source

_MAX_ADDRESSES = 50
_MAX_NAMES_IN_ERROR = 10
# The address of a site or of its manual, as opposed to a page in it.
_FRONT_PAGE = re.compile(
    r"https?://[^/?]++(?:[^?]*/(?:index\.[a-z.]{2,10}|docs?|documentation|manual|guide|latest|stable|current"
    r"|v?[0-9][0-9.x]*)?)?"
)


class Named(NamedTuple):
    """What `urls` comes to, with each address and file once."""

    addresses: Sequence[str]
    files: Sequence[Path]
    folder_files: Sequence[Path]
    notes: Sequence[str]


def resolve_named(names: Sequence[str], access: Access) -> Named:
    """This lists folders, so it belongs on a thread."""
    addresses: dict[str, str] = {}
    paths: dict[Path, Path] = {}
    in_folders: dict[Path, Path] = {}
    notes = []
    for name in names:
        location = location_of(name, access)
        if isinstance(location, str):
            addresses.setdefault(without_anchor(location), location)
        elif location.is_dir():
            listing = list_folder(location)
            root = location.resolve()
            in_folders |= {root / file.relative_to(location): file for file in listing.files}
            notes.append(listing.note)
        else:
            paths[location.resolve()] = location
    if len(addresses) > _MAX_ADDRESSES:
        raise UsageError(f"`urls` must hold at most {_MAX_ADDRESSES} web addresses.")
    folder_files = [file for resolved, file in in_folders.items() if resolved not in paths]
    return Named(list(addresses.values()), list(paths.values()), folder_files, list(filter(None, notes)))


class NamedSource(Source):
    """One batch, all of which is waited for: the addresses until the deadline, and files for as long as they need."""

    def __init__(self, call: Call, named: Named) -> None:
        self._call = call
        self._named = named
        self._unread: list[Location] = [*named.addresses, *named.files]  # the web first, since it has a deadline

    async def more(self, progress: Progress) -> Batch | None:
        call = self._call
        candidates = [
            Candidate(location, call.reading(location, call.access), is_named=True) for location in self._unread
        ]
        self._unread = []
        # The reader ends each download at the deadline, with its own reason. This is for what comes after that.
        deadline = math.inf if self._named.files else call.deadline + 1
        return Batch(candidates, deadline=deadline) if candidates else None

    def account(self, progress: Progress) -> Account:
        notes = list(self._named.notes)
        notes += self._call.notes_on_unused("freshness", "sites", "language")
        addresses = (address.partition("#")[0] for address in self._named.addresses)
        front_page = next(filter(_FRONT_PAGE.fullmatch, addresses), "")
        if front_page and not progress.answered:
            sites = f'sites=["{address_field(front_page)}"]'
            notes.append(f"Only the pages named were read. To ask the whole site, give {sites} in place of `urls`")
        return Account(notes=notes, error=self._why_nothing_was_read(progress))

    def _why_nothing_was_read(self, progress: Progress) -> ReadError:
        failures = progress.failures[:_MAX_NAMES_IN_ERROR]
        if not failures:
            names = ", ".join(self._call.request.urls[:_MAX_NAMES_IN_ERROR])
            return ReadError(" ".join([f"No document was found in {names}.", *self._named.notes]), kind="empty")
        return failure_to_read_any([(candidate.name, error) for candidate, error in failures])
