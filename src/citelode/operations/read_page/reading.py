"""What `read_page` returns, and how its pages share the budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from citelode.arguments.requests import DEFAULT_READ_CHARS
from citelode.core.budget import DEFAULT_MAX_BYTES, fair_shares, largest_fitting, too_small_for_json
from citelode.core.output import as_json, printed
from citelode.core.page import Page
from citelode.operations.read_page.excerpt import Excerpt
from citelode.operations.read_page.views import View

if TYPE_CHECKING:
    from citelode.evidence.result import Evidence

SEPARATOR = "\n\n"
_LEAST_TEXT_CHARS = 40  # with less than this, the source line gives way to the text
_OFFSET_DIGITS = 4  # by which the next offset may grow with the text
_USEFUL_JSON_TEXT_CHARS = 200  # so that the size that an error suggests has room for some text


@dataclass(frozen=True, slots=True)
class Reading:
    """One excerpt for each address, in the order given. With `query`, `evidence` holds the passages instead."""

    excerpts: tuple[Excerpt, ...]
    max_chars: int
    evidence: "Evidence | None" = None
    views: tuple[View, ...] = field(default=(), compare=False, repr=False)
    """What the excerpts were cut from. JSON takes more room than text, so it is cut anew."""

    @property
    def page(self) -> Page:
        """The whole of the first page that could be read."""
        return next(excerpt.page for excerpt in self.excerpts if excerpt.page)

    def __str__(self) -> str:
        if self.evidence is not None:
            return str(self.evidence)
        return SEPARATOR.join(map(str, self.excerpts))[: self.max_chars]

    def to_dict(self) -> dict[str, Any]:
        if self.evidence is not None:
            return self.evidence.to_dict()
        return {"pages": [excerpt.to_dict() for excerpt in self.excerpts]}

    def to_json(self) -> str:
        """As `to_dict()`, within `max_chars`. Raises `ArgumentError` if that is too small for any text."""
        if self.evidence is not None:
            return printed(self.evidence, "json")
        # Each page's fields come first, since they cannot be cut. What is left is shared among the texts.
        least = [len(_as_json(view.cut(1))) for view in self.views]
        needed = len(as_json({"pages": []})) + sum(least) + len(",") * (len(least) - 1)
        if needed > self.max_chars:
            raise too_small_for_json(needed + _USEFUL_JSON_TEXT_CHARS)
        most = [len(_as_json(view.cut(self.max_chars))) for view in self.views]
        extras = fair_shares([max(a - b, 0) for a, b in zip(most, least, strict=True)], self.max_chars - needed)
        pages = []
        for view, floor, extra in zip(self.views, least, extras, strict=True):
            excerpt = largest_fitting(view.cut, min(view.size, self.max_chars), floor + extra, write=_as_json)
            pages.append((excerpt or view.cut(1)).to_dict())
        return as_json({"pages": pages})


def reading_of(views: Sequence[View], max_chars: int | None) -> Reading:
    """The views within `max_chars`. The default is less in a script that takes several bytes a character."""
    budget = max_chars or DEFAULT_READ_CHARS
    while True:
        reading = Reading(share_budget(views, budget), budget, views=tuple(views))
        text = str(reading)
        size = len(text.encode())
        if max_chars or size <= DEFAULT_MAX_BYTES:
            return reading
        budget = len(text) * DEFAULT_MAX_BYTES // size


def share_budget(views: Sequence[View], budget: int, write: Callable[[Excerpt], str] = str) -> tuple[Excerpt, ...]:
    """An excerpt of each view. Written and joined by `SEPARATOR`, they fit `budget`."""
    if len(views) == 1:
        return (_fit(views[0], budget, write),)
    needs = [len(write(view.cut(budget))) for view in views]
    shares = fair_shares(needs, budget - len(SEPARATOR) * (len(views) - 1))
    return tuple(_fit(view, share, write) for view, share in zip(views, shares, strict=True))


def _fit(view: View, budget: int, write: Callable[[Excerpt], str]) -> Excerpt:
    if view.size <= budget:
        whole = view.cut(view.size)
        if len(write(whole)) <= budget:
            return whole

    def cut_brief(chars: int) -> Excerpt:
        return replace(view.cut(chars), brief=True)

    # Starting from the room that our own lines leave, the first size tried nearly always fits.
    room = budget - len(write(view.cut(1))) - _OFFSET_DIGITS
    with_source = largest_fitting(view.cut, room, budget, least=_LEAST_TEXT_CHARS, write=write)
    return with_source or largest_fitting(cut_brief, min(view.size, budget), budget, write=write) or cut_brief(1)


def _as_json(excerpt: Excerpt) -> str:
    return as_json(excerpt.to_dict())
