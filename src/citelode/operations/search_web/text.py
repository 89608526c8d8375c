"""One query's results as compact text.

Each line opens with our own words or mark, and a provider's text is always one line, so none can pass for a result.
"""

from citelode.core.budget import shorten
from citelode.core.framing import title_field
from citelode.core.text import one_line
from citelode.search.results import Hit, Infobox, Search

_MAX_QUERY_CHARS = 120
_MAX_SNIPPET_CHARS = 300
_MAX_ANSWER_CHARS = 600
_MAX_FACT_CHARS = 300
# Of answers, infoboxes, corrections and suggestions each, so that they leave the budget to the hits.
_MAX_EXTRAS = 5
_SEPARATOR = " · "


def search_text(search: Search) -> str:
    query = f'"{one_line(search.query, _MAX_QUERY_CHARS)}"'
    if search.error:
        return f"Search failed for {query}. {search.error}"
    lines = [_first_line(search, query)]
    if search.corrections:
        lines.append("Did you mean: " + "; ".join(search.corrections[:_MAX_EXTRAS]))
    for answer in search.answers[:_MAX_EXTRAS]:
        source = f" ({answer.url})" if answer.url else ""
        lines.append(f"Answer: {shorten(answer.text, _MAX_ANSWER_CHARS)}{source}")
    lines += map(_infobox_line, search.infoboxes[:_MAX_EXTRAS])
    for number, hit in enumerate(search.hits, search.offset + 1):
        lines.append(f"{number}. {hit.title}")
        lines.append(_facts_line(hit))
        if hit.snippet:
            lines.append(f"> {shorten(hit.snippet, _MAX_SNIPPET_CHARS)}")
    if search.suggestions:
        lines.append("Related: " + "; ".join(search.suggestions[:_MAX_EXTRAS]))
    lines += [f"Note: {note}" for note in search.notes]
    lines += [f"Passed over {failure}" for failure in search.failures]
    return "\n".join(lines)


def _first_line(search: Search, query: str) -> str:
    if not search.hits:
        nothing = "No more results" if search.offset else "No results"
        return f"{nothing} for {query} from {search.provider}."
    line = f"Results {search.offset + 1}-{search.offset + len(search.hits)} for {query} from {search.provider}."
    if search.next_offset is not None:
        line += f" More: offset={search.next_offset}"
    return line


def _facts_line(hit: Hit) -> str:
    facts = [hit.url or "(no website)"]
    if hit.date:
        facts.append(hit.date.isoformat())
    if hit.source not in hit.url:
        facts += _fields(hit.source)
    if hit.duration:
        facts += _fields(hit.duration, hit.author)
    if hit.views is not None:
        facts.append(f"{hit.views:,} views")
    if hit.image:
        facts.append(f"image {hit.image}")
    if hit.width and hit.height:
        facts.append(f"{hit.width}x{hit.height}")
    if hit.address:
        facts += _fields(hit.category, hit.address)
    facts += _fields(hit.phone)
    if hit.rating is not None:
        reviews = f" by {hit.reviews:,}" if hit.reviews else ""
        facts.append(f"rated {hit.rating:g}{reviews}")
    return _SEPARATOR.join(facts + _fields(hit.price, hit.hours))


def _fields(*texts: str) -> list[str]:
    """Those that are set, in a form that cannot pass for further facts."""
    return [title_field(text, _MAX_FACT_CHARS) for text in texts if text]


def _infobox_line(infobox: Infobox) -> str:
    attributes = "; ".join(f"{label}: {value}" for label, value in infobox.attributes)
    parts = (infobox.title, shorten(infobox.text, _MAX_ANSWER_CHARS), shorten(attributes, _MAX_FACT_CHARS), infobox.url)
    return "Infobox: " + _SEPARATOR.join(part for part in parts if part)
