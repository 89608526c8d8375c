"""Search results as compact text.

Each line opens with our own words or mark, and a provider's text is always one line, so none can pass for a result.
"""

import bisect
import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from citelode.text import one_line

if TYPE_CHECKING:
    from citelode.search.results import Hit, Infobox, Search, SearchResults

_SNIPPET_CHARS = 300
_ANSWER_CHARS = 600
_MOST_SUGGESTIONS = 5


def text(results: "SearchResults") -> str:
    return _cut("\n\n".join(_fitted(results)[1]), results.max_chars)


def shown(results: "SearchResults") -> "SearchResults":
    """Only the hits and pages that the text has room for."""
    searches, (_, *pages) = _fitted(results)
    return dataclasses.replace(results, searches=searches, pages=tuple(pages))


def _fitted(results: "SearchResults") -> tuple[tuple["Search", ...], list[str]]:
    """The lists and then the pages. Pages are cut first, then every query's last hits, down to one."""
    searches, budget = results.searches, results.max_chars
    parts = [_lists(searches)]
    if len(parts[0]) > budget:
        counts = range(1, max(len(search.hits) for search in searches))
        count = bisect.bisect(counts, budget, key=lambda count: len(_lists([each.first(count) for each in searches])))
        searches = tuple(search.first(count or 1) for search in searches)
        return searches, [_lists(searches)]
    for page in results.pages:
        if (budget := budget - len(parts[-1]) - 2) < 1:
            break
        parts.append(_cut(page, budget))
    return searches, parts


def _cut(whole: str, budget: int) -> str:
    return whole if len(whole) <= budget else whole[: budget - 1] + "…"


def _lists(searches: Sequence["Search"]) -> str:
    return "\n\n".join("\n".join(_lines(search)) for search in searches)


def _lines(search: "Search") -> Iterator[str]:
    query = f'"{one_line(search.query, 120)}"'
    if search.error:
        yield f"Search failed for {query}. {search.error}"
        return
    if search.hits:
        more = "" if search.next_offset is None else f" More: offset={search.next_offset}"
        span = f"{search.offset + 1}-{search.offset + len(search.hits)}"
        yield f"Results {span} for {query} from {search.provider}.{more}"
    else:
        yield f"No {'more ' * bool(search.offset)}results for {query} from {search.provider}."
    if search.corrections:
        yield "Did you mean: " + "; ".join(search.corrections)
    for answer in search.answers:
        yield f"Answer: {_short(answer.text, _ANSWER_CHARS)}{answer.url and f' ({answer.url})'}"
    yield from map(_infobox, search.infoboxes)
    for number, hit in enumerate(search.hits, search.offset + 1):
        yield _hit(number, hit)
    if search.suggestions:
        yield "Related: " + "; ".join(search.suggestions[:_MOST_SUGGESTIONS])
    yield from (f"Note: {note}" for note in search.notes)
    yield from (f"Passed over {failure}" for failure in search.failures)


def _hit(number: int, hit: "Hit") -> str:
    facts = (
        hit.url or "(no website)",
        hit.date and hit.date.isoformat(),
        hit.source not in hit.url and hit.source,
        hit.duration,
        hit.duration and hit.author,
        hit.views is not None and f"{hit.views:,} views",
        hit.image and f"image {hit.image}",
        hit.width and hit.height and f"{hit.width}x{hit.height}",
        hit.address and hit.category,
        hit.address,
        hit.phone,
        hit.rating is not None and f"rated {hit.rating:g}" + (f" by {hit.reviews:,}" if hit.reviews else ""),
        hit.price,
        hit.hours,
    )
    lines = f"{number}. {hit.title}\n{' · '.join([fact for fact in facts if fact])}"
    return f"{lines}\n> {_short(hit.snippet, _SNIPPET_CHARS)}" if hit.snippet else lines


def _infobox(box: "Infobox") -> str:
    facts = "; ".join(f"{label}: {value}" for label, value in box.attributes)
    parts = (box.title, _short(box.text, _ANSWER_CHARS), _short(facts, _SNIPPET_CHARS), box.url)
    return "Infobox: " + " · ".join(filter(None, parts))


def _short(line: str, limit: int) -> str:
    return line if len(line) <= limit else one_line(line, limit)
