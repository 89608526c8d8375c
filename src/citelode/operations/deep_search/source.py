"""What a source of candidates is, and the values that pass between one and the loop in `gathering.py`."""

import functools
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from citelode.arguments.requests import DeepSearchRequest
from citelode.convert.options import ConvertOptions
from citelode.core.framing import address_field
from citelode.core.page import Page
from citelode.errors import CitelodeError, ReadError
from citelode.fetch.access import Access
from citelode.fetch.locations import Location
from citelode.fetch.options import ReadOptions
from citelode.fetch.reader import Reader
from citelode.fetch.results import PageCopy
from citelode.operations.explore.addresses import page_key, scope_for
from citelode.operations.explore.terms import Terms
from citelode.operations.ranking import Ranking
from citelode.settings import Settings

_MAX_NAME_CHARS = 100

Read = Callable[[], Awaitable[Page | PageCopy | None]]
"""Gets a page, with its age if it may be from the cache. None says that there is no page, and that nothing is lost."""


@dataclass(frozen=True, slots=True)
class Call:
    """One call of `deep_search`: what was asked, and what its sources may use."""

    request: DeepSearchRequest
    settings: Settings
    reader: Reader
    access: Access
    """That of the addresses which the caller names. For any other, narrow it with `picking`."""
    ranking: Ranking
    """A source may read its question and use its threads. Only the loop adds pages."""
    deadline: float

    @property
    def parts(self) -> Sequence[str]:
        """Those of the request, given or found, each as a question of its own. A single question has none."""
        return self.ranking.selection.parts

    @property
    def terms(self) -> Terms:
        """For choosing among pages on this machine. They hold the caller's guess, which must not leave it."""
        return Terms.of(self.ranking.selection.question, self.request.more_queries, self.request.expect, self.parts)

    def notes_on_unused(self, *filters: str) -> list[str]:
        """For a source that makes no search: a note on those of `filters` that the caller gave."""
        unused = [name for name in filters if getattr(self.request, name)]
        return [f"Not applied, since nothing was searched: {', '.join(unused)}"] if unused else []

    def reading(self, location: Location, access: Access, **conversion: Any) -> Read:
        """A `Candidate.read` for an address or a file. `conversion` has fields of `ConvertOptions`."""
        converting = ConvertOptions(scope=scope_for(str(location)), **conversion)
        options = ReadOptions(conversion=converting, markdown_will_do=True, finish_in_background=True)
        read = self.reader.fetch if isinstance(location, str) else self.reader.read  # a file has no age
        return functools.partial(read, location, access, options, self.deadline)


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A page that may answer, and the way to get it."""

    location: Location
    """Names the page in notes. A later page of the same location takes an earlier one's place."""
    read: Read
    """A `ReadError` becomes a note."""
    rank: int = 0
    """Its place in the source's own order, from 0. The ranking has a slight preference for the first."""
    preview: Page = Page()  # noqa: RUF009 - it is frozen
    """What is known of it unread. The title and date serve if the page has none, and the text if it never comes."""
    is_named: bool = False
    """The caller asked for this very page, so it is quoted, or listed as having nothing to say."""

    @classmethod
    def in_hand(cls, name: str, page: Page, rank: int = 0) -> "Candidate":
        """A page that needs no reading."""

        async def read() -> Page:
            return page

        return cls(name, read, rank)

    @property
    def name(self) -> str:
        return address_field(str(self.location), _MAX_NAME_CHARS)


class Batch(NamedTuple):
    """Candidates to be read at the same time, best first."""

    candidates: Sequence[Candidate]
    spares: Sequence[Candidate] = ()
    """One is read for each candidate that fails or is slow."""
    wait_for_all: bool = True
    """If not, the slow ones are given up when `waiting.py` says so."""
    deadline: float = math.inf
    """When all that are left are given up."""


class Failure(NamedTuple):
    """A candidate that could not be read."""

    candidate: Candidate
    error: ReadError


@dataclass(frozen=True)
class Progress:
    """How a call stands, over all of its sources."""

    read: Mapping[Candidate, Page]
    failures: Sequence[Failure]
    answered: bool
    open_parts: Sequence[str]
    """Those of the call's `parts` that are not answered yet, weakest first."""

    def has_tried(self, url: str) -> bool:
        """Whether a page, under any of its spellings, was read or has failed."""
        return page_key(url) in self._tried

    @functools.cached_property
    def _tried(self) -> set[str]:
        tried = [*self.read, *(failure.candidate for failure in self.failures)]
        return {page_key(str(candidate.location)) for candidate in tried}


class Account(NamedTuple):
    """What a source has to tell when gathering is over."""

    name: str = ""
    """For the output's last line, as in "via searxng and site"."""
    notes: Sequence[str] = ()
    error: CitelodeError | None = None
    """Why it had no page to give. The call fails with this if no other source had one."""


class Source(Protocol):
    """Where candidates come from. One object serves one call, and may keep what it learns between batches."""

    activity: str = "Reading"
    """What the user is told while the first batch is being found."""
    grace_seconds: float = math.inf
    """For how long from its start the source is waited for, once one beside it has ended with an answer."""

    async def more(self, progress: Progress) -> Batch | None:
        """The next candidates, or None if there are no more that are worth reading. An error fails the call."""

    def account(self, progress: Progress) -> Account:
        """Asked once, at the end, if `more` was ever called."""
        return Account()
